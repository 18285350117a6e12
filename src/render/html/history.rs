//! The page of many runs.

use maud::{Markup, html};

use super::{document, percent, tiles};
use crate::analysis::history::{Group, Grouping, History, Toll};
use crate::analysis::{Report, Unreadable};
use crate::privacy::shorten_start;
use crate::render::compare::failing_checks;
use crate::render::history::{rate, trend};
use crate::render::{UNKNOWN, cost, local_time, money, name, tokens};
use crate::words::{count, dollars};

/// With more weeks than this, the charts go by month.
const MAX_WEEKS: usize = 16;
const MAX_PERIODS: usize = 36;

/// One period in a chart: the bar's share of the height, that of its marked part, and its words.
struct Bar {
    height: f64,
    marked: f64,
    label: String,
}

pub fn history(history: &History, unreadable: &[Unreadable], by: Option<Grouping>) -> String {
    let total = &history.total;
    let is_long = history.groups(Grouping::Week).len() > MAX_WEEKS;
    let period = by.filter(|by| by.is_period()).unwrap_or(if is_long {
        Grouping::Month
    } else {
        Grouping::Week
    });
    let side_by_side = by.filter(|by| !by.is_period()).unwrap_or(Grouping::Model);
    let title = format!(
        "{}, {} with a problem",
        count(total.runs, "run"),
        total.with_problem
    );
    let waste = history
        .waste()
        .into_iter()
        .map(|(check, toll)| (check.name, toll));
    let causes = history
        .causes()
        .into_iter()
        .map(|(cause, toll)| (cause.unwrap_or("(cannot tell)"), toll));
    let content = html! {
        header {
            h1 { (title) }
            @if let Some(change) = history.trend() { p.facts { "Runs with a problem, " (trend(change)) } }
            (tiles([
                ("Cost", total.usage.cost.map(dollars)),
                ("Cost known for", Some(format!("{} of {}", total.with_cost, total.runs))),
                ("Failed or repeated", total.waste.total().map(dollars)),
                ("Turns you rejected", total.rejected_cost.map(dollars)),
                ("Edits failed", Some(format!("{} of {}", total.failed_edits, total.edits))),
                ("Tokens", total.usage.tokens().map(|_| tokens(total.usage))),
            ]))
        }
        (over_time(&history.groups(period), period))
        section #waste .pair {
            (tolls("Waste by check", ["Check", "Findings"], waste.collect()))
            (tolls("Why edits failed", ["Cause", "Edits"], causes.collect()))
        }
        section #groups {
            h2 { (crate::render::history::heading(side_by_side)) }
            (groups(&history.groups(side_by_side), side_by_side))
            p.muted { "Rates leave out runs that a sign-in or the balance stopped." }
        }
        (runs(history))
        @if !unreadable.is_empty() {
            section { h2 { "Unreadable" } @for log in unreadable { p.muted { (log.error) } } }
        }
    };
    document(
        &title,
        &[
            ("time", "Over time"),
            ("waste", "Waste"),
            ("groups", "Compared"),
            ("runs", "Runs"),
        ],
        content,
    )
}

fn over_time(all: &[Group], period: Grouping) -> Markup {
    let periods = &all[all.len().saturating_sub(MAX_PERIODS)..];
    let dearest = periods
        .iter()
        .filter_map(|it| it.tally.usage.cost)
        .fold(0.0, f64::max);
    let share = |cost: Option<f64>| {
        cost.filter(|_| dearest > 0.0)
            .map_or(0.0, |cost| cost / dearest)
    };
    let spent = |Group { tally, .. }: &Group| Bar {
        height: share(tally.usage.cost),
        marked: share(tally.waste.total()),
        label: format!(
            "{}, of which {} wasted",
            cost(tally.usage),
            money(tally.waste.total())
        ),
    };
    let troubled = |Group { tally, .. }: &Group| Bar {
        height: if tally.rate.is_telling() { 1.0 } else { 0.0 },
        marked: if tally.rate.is_telling() {
            tally.rate.share()
        } else {
            0.0
        },
        label: rate(tally.rate),
    };
    let by = period.name();
    html! {
        section #time {
            .pair {
                (chart(&format!("Cost by {by}"), &dollars(dearest), periods, spent, ["spent", "failed or repeated"]))
                (chart(&format!("Problem rate by {by}"), "100%", periods, troubled, ["runs, if three or more", "with a problem"]))
            }
            details.more { summary { "The figures" } (groups(all, period)) }
        }
    }
}

fn chart(
    title: &str,
    top: &str,
    periods: &[Group],
    column: impl Fn(&Group) -> Bar,
    keys: [&str; 2],
) -> Markup {
    let slot = 1.0 / periods.len().max(1) as f64;
    let width = (0.76 * slot).min(0.12);
    let label = |group: Option<&Group>| name(group.and_then(|group| group.name.as_ref()), 20);
    html! {
        div {
            h2 { (title) }
            figure.card {
                .bar.muted { span { (top) } }
                svg.columns width="100%" height="130" role="img" aria-label=(title) {
                    line x2="100%" {} line x2="100%" y1="50%" y2="50%" {} line x2="100%" y1="100%" y2="100%" {}
                    @for (position, group) in periods.iter().enumerate() {
                        @let (bar, x) = (column(group), percent((position as f64 + 0.5) * slot - width / 2.0));
                        g {
                            title { (label(Some(group))) ": " (bar.label) }
                            @for (class, height) in [("ok", bar.height), ("failed", bar.marked)] {
                                rect class=(class) x=(x) width=(percent(width)) y=(percent(1.0 - height)) height=(percent(height)) {}
                            }
                        }
                    }
                }
                .bar.muted { span { (label(periods.first())) } @if periods.len() > 1 { span { (label(periods.last())) } } }
                figcaption { span.key.ok { (keys[0]) } span.key.failed { (keys[1]) " (the lower part)" } }
            }
        }
    }
}

fn tolls(title: &str, columns: [&str; 2], rows: Vec<(&str, Toll)>) -> Markup {
    let dearest = rows
        .iter()
        .filter_map(|(_, toll)| toll.cost)
        .fold(0.0, f64::max);
    html! {
        div {
            h2 { (title) }
            @if rows.is_empty() { p.muted { "None is known." } } @else {
                .scroll { table {
                    thead { tr { th { (columns[0]) } th.n { (columns[1]) } th.n { "Cost" } td {} } }
                    tbody { @for (name, toll) in rows { tr {
                        td { (name) } td.n { (toll.times) } td.n { (money(toll.cost)) }
                        td.gauge { (gauge(toll.cost.filter(|_| dearest > 0.0).map(|cost| cost / dearest))) }
                    } } }
                } }
            }
        }
    }
}

fn gauge(share: Option<f64>) -> Markup {
    html! { @if let Some(share) = share {
        svg width="100%" height="8" aria-hidden="true" { rect.failed width=(percent(share)) height="8" rx="2" {} }
    } }
}

/// A cell that is sorted by a figure other than its text.
fn figure(key: Option<f64>, text: String) -> Markup {
    html! { td.n data-key=(key.unwrap_or(-1.0)) { (text) } }
}

fn groups(groups: &[Group], by: Grouping) -> Markup {
    html! {
        .scroll { table.sortable {
            thead { tr {
                th.capital { (by.name()) }
                @for name in ["Runs", "With a problem", "Edits failed", "Tokens", "Cost", "Wasted"] { th.n { (name) } }
            } }
            tbody { @for Group { name, tally } in groups { tr {
                td { (name.as_ref().map_or("(not recorded)".into(), |name| shorten_start(name.raw(), 60))) }
                td.n { (tally.runs) }
                (figure(Some(tally.rate.share()), rate(tally.rate)))
                (figure(Some(tally.failed_edits as f64), format!("{} of {}", tally.failed_edits, tally.edits)))
                (figure(tally.usage.tokens().map(|it| it as f64), tokens(tally.usage)))
                (figure(tally.usage.cost, cost(tally.usage)))
                (figure(tally.waste.total(), money(tally.waste.total())))
            } } }
        } }
    }
}

fn runs(history: &History) -> Markup {
    let row = |run: &Report| {
        let (session, problems) = (&run.session, run.problems().count());
        html! { tr {
            td { (session.started_at.map_or(UNKNOWN.into(), |time| local_time(time, &history.zone))) }
            td.wide { (name(session.title.as_ref(), 70)) code.muted { (session.id.shortened(60)) } }
            td { (name(session.model.as_ref(), 28)) }
            td.n { (run.totals.calls) }
            (figure(session.usage.cost, cost(session.usage)))
            (figure(run.totals.waste.total(), money(run.totals.waste.total())))
            td.wrap.bad[problems > 0] data-key=(problems) { (failing_checks(run)) }
        } }
    };
    html! {
        section #runs {
            h2 { "Runs" }
            .scroll { table.sortable {
                thead { tr { th { "Started" } th { "Task" } th { "Model" } th.n { "Calls" } th.n { "Cost" } th.n { "Wasted" } th { "Problems" } } }
                tbody { @for run in history.runs { (row(run)) } }
            } }
        }
    }
}
