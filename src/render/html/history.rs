//! The page of many runs: the tables of the text, between charts and a list of runs that open.

use std::collections::HashSet;

use jiff::Timestamp;
use maud::{Markup, html};

use super::chart::{self, Column};
use super::{document, findings, tiles};
use crate::analysis::Report;
use crate::analysis::history::{Group, Grouping, History};
use crate::checks;
use crate::render::history::{Names, Screen, cost_of, rate, spending, tokens_of, trend};
use crate::render::page::{self, Page};
use crate::render::report::View;
use crate::render::{UNKNOWN, local_time, money, name};
use crate::syntax::text::tail;
use crate::words::{count, dollars};

/// With more weeks than this, the charts go by month.
const MAX_WEEKS: usize = 20;
const MAX_PERIODS: usize = 60;

/// `name_log` gives the word that stands for a run's log on a command line.
pub fn history(screen: &Screen, name_log: impl Fn(&Report) -> Option<String>) -> String {
    let (history, total) = (screen.history, &screen.history.total);
    let is_long = history.every_period(Grouping::Week, MAX_WEEKS + 1).len() > MAX_WEEKS;
    let period = screen.by.filter(|by| by.is_period()).unwrap_or(if is_long {
        Grouping::Month
    } else {
        Grouping::Week
    });
    let title = format!(
        "{}, {} with a problem",
        count(total.runs, "run"),
        total.with_problem
    );
    let mut tables = Page::default();
    screen.add_tables(&mut tables, &[Grouping::Project, Grouping::Model, period]);
    screen.add_unreadable(&mut tables);
    let content = html! {
        header {
            h1 { (title) }
            p.facts { span { (screen.coverage()) } span { "made on " (local_time(Timestamp::now(), &history.zone)) } }
            @if let Some(change) = history.trend() { p.facts { "Runs with a problem, " (trend(change)) } }
            (tiles([
                ("Cost", total.usage.cost.map(|_| cost_of(total))),
                ("Edits failed", Some(format!("{} of {}", total.failed_edits, total.edits))),
                ("Tokens", total.usage.tokens().map(|_| tokens_of(total))),
            ]))
            @for line in spending(total) { p.line.indented[line.starts_with(' ')] { (line.trim()) } }
        }
        (over_time(history, period))
        section #tables { (tables.html_below()) }
        (runs(history, name_log))
    };
    document(
        &title,
        &[
            ("time", "Over time"),
            ("tables", "Tables"),
            ("runs", "Runs"),
        ],
        content,
    )
}

fn over_time(history: &History, period: Grouping) -> Markup {
    let periods = history.every_period(period, MAX_PERIODS);
    let column = |group: &Group, value, marked, words: String| {
        let date = name(group.name.as_ref(), 20);
        let words = match group.tally.runs {
            0 => format!("{date}: no run"),
            _ => format!("{date}: {words}"),
        };
        // A week is known by its month and day.
        let label = match period {
            Grouping::Week => tail(&date, 5).into(),
            _ => date,
        };
        Column {
            label,
            value,
            marked,
            words,
            link: None,
        }
    };
    let spent = |group: &Group| {
        let (tally, wasted) = (&group.tally, group.tally.waste.total());
        column(
            group,
            tally.usage.cost,
            wasted.unwrap_or(0.0),
            format!("{}, of which {} wasted", cost_of(tally), money(wasted)),
        )
    };
    let troubled = |group: &Group| {
        let share = Some(group.tally.rate)
            .filter(|it| it.has_enough_runs())
            .map(|it| it.share());
        column(group, share, share.unwrap_or(0.0), rate(group.tally.rate))
    };
    let (spent, troubled): (Vec<_>, Vec<_>) =
        periods.iter().map(|it| (spent(it), troubled(it))).unzip();
    let by = period.into_str();
    let undated = history
        .runs
        .iter()
        .filter(|run| run.session.started_at.is_none())
        .count();
    let span = periods
        .first()
        .zip(periods.last())
        .map(|(a, b)| [a, b].map(|it| name(it.name.as_ref(), 20)));
    html! {
        section #time {
            .pair {
                div {
                    h2 { "Cost by " (by) }
                    @match chart::highest(spent.iter().filter_map(|it| it.value)) {
                        Some(top) => figure.card {
                            (chart::columns("Cost over time", &spent, top, dollars))
                            figcaption { span.key.ok { "spent" } span.key.failed { "of which failed or repeated" } }
                        },
                        None => p.muted { "No run with a date records a cost." },
                    }
                }
                div {
                    h2 { "Runs with a problem, by " (by) }
                    @if troubled.iter().any(|it| it.value.is_some()) {
                        figure.card {
                            (chart::columns("Problem rate over time", &troubled, 1.0, |it| format!("{:.0}%", 100.0 * it)))
                            figcaption { "A " (by) " with fewer than three runs has no rate." }
                        }
                    } @else { p.muted { "No " (by) " has three runs, which a rate needs." } }
                }
            }
            @if let Some([first, last]) = span { p.muted {
                "The charts go from the " (by) " of " (first) " to that of " (last) "."
                @if undated > 0 { " They leave out " (count(undated, "run")) " with no date." }
            } }
        }
    }
}

fn runs(history: &History, name_log: impl Fn(&Report) -> Option<String>) -> Markup {
    let names = [Grouping::Project, Grouping::Model].map(|by| (by, Names::of(history, by)));
    let fired: HashSet<&str> = history.runs.iter().flat_map(Report::fired).collect();
    let row = |run: &Report| {
        let session = &run.session;
        let [project, model] = names
            .each_ref()
            .map(|(by, names)| names.of_run(history, run, *by));
        let view = View {
            log: name_log(run),
            ..View::new(run)
        };
        html! { details.run data-check=(Vec::from_iter(run.fired()).join(" ")) data-project=(project) data-model=(model) {
            summary.cells {
                span.searched { (session.started_at.map_or(UNKNOWN.into(), |time| local_time(time, &history.zone))) }
                span.searched { (name(session.title.as_ref(), 90)) }
                span.searched { (project) }
                span.n { (run.totals.calls) }
                span.n { (money(session.usage.cost)) }
                span.bad.searched data-key=(run.problems().count()) { (run.failing_checks().join(", ")) }
            }
            .inside {
                (findings::verdict(&view))
                p.facts { span.searched { (model) } span.searched { (session.id.shortened(80)) } }
                .searched { (findings::with_receipt(&view, &|_| None)) }
                @if let Some(log) = &view.log { p { (page::command(&format!("clinescope {log} --open"))) } }
            }
        } }
    };
    html! {
        section #runs {
            h2 { "Runs" }
            form #filters hidden data-rows=".run" data-noun="runs" {
                input #text type="search" placeholder="Filter by text ( / )" aria-label="Filter by text";
                select name="check" aria-label="Filter by check" {
                    option value="" { "Any finding or none" }
                    @for check in checks::ALL.iter().filter(|it| fired.contains(it.name)) { option { (check.name) } }
                }
                @for (by, names) in &names {
                    select name=(by.into_str()) aria-label={ "Filter by " (by.into_str()) } {
                        option value="" { "All " (by.into_str()) "s" }
                        @for name in names.all() { option value=(name) { (name) } }
                    }
                }
                button type="reset" { "Clear" }
                output #shown {}
            }
            .card.sortable {
                .cells.head { span { "Started" } span { "Task" } span { "Project" } span.n { "Calls" } span.n { "Cost" } span { "Problems" } }
                @for run in history.runs { (row(run)) }
            }
        }
    }
}
