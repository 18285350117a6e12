//! The page of many runs: the tables of the text, between charts and a list of runs that open.

use jiff::Timestamp;
use maud::{Markup, html};

use super::chart::{self, Column};
use super::{document, filters, findings, select, tiles};
use crate::analysis::Report;
use crate::analysis::digest::Digest;
use crate::analysis::history::{Group, Grouping, History};
use crate::render::history::{
    CAUSE, FINDING, Names, PROBLEM, Screen, cost_of, name_of_cause, rate, spending, tokens_of,
    trend, waste_of,
};
use crate::render::page::{self, Page, choice};
use crate::render::report::View;
use crate::render::{UNKNOWN, local_time, money, name};
use crate::syntax::text::tail;
use crate::words::{count, dollars};

/// With more weeks than this, the charts go by month.
const MAX_WEEKS: usize = 20;
const MAX_PERIODS: usize = 60;

/// `reports` are those of the history's runs. `name_log` gives the word that stands for a run's log on a command line.
pub fn history(
    screen: &Screen,
    reports: &[Report],
    name_log: impl Fn(&Report) -> Option<String>,
) -> String {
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
        (runs(history, reports, name_log))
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
            gap: if group.tally.runs > 0 { "?" } else { "" },
            marked,
            words,
            link: None,
        }
    };
    let spent = |group: &Group| {
        let tally = &group.tally;
        let (cost, wasted) = (cost_of(tally), waste_of(tally));
        if cost == UNKNOWN {
            return column(group, None, 0.0, "the cost is not known".into());
        }
        let words = format!("{cost}, of which {wasted} wasted");
        column(
            group,
            tally.usage.cost,
            tally.waste.total().unwrap_or(0.0),
            words,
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
                            figcaption { span.key.ok { "spent" } span.key.failed { "of which failed or repeated" } span { "? not known" } }
                        },
                        None => p.muted { "No run with a date records a cost." },
                    }
                }
                div {
                    h2 { "Runs with a problem, by " (by) }
                    @if troubled.iter().any(|it| it.value.is_some()) {
                        figure.card {
                            (chart::columns("Problem rate over time", &troubled, 1.0, |it| format!("{:.0}%", 100.0 * it)))
                            figcaption { span.key.ok { "no problem" } span { "? fewer than three runs" } }
                        }
                    } @else { p.muted { "No " (by) " has three runs, which a rate needs." } }
                }
            }
            @if let Some([first, last]) = span { p.muted {
                "The charts go from the " (by) " of " (first) " to that of " (last) "."
                " A gap is a " (by) " with no run."
            } }
        }
    }
}

/// The choice of each fault, with the runs that the tables count for it.
fn faults(history: &History) -> Vec<(String, Vec<usize>)> {
    let mut all = Vec::new();
    for (filter, checks) in [(PROBLEM, history.problems()), (FINDING, history.findings())] {
        all.extend(
            checks
                .into_iter()
                .map(|it| (choice(filter, it.kind.name), it.runs)),
        );
    }
    let causes = history.causes().into_iter();
    all.extend(causes.map(|it| (choice(CAUSE, name_of_cause(&it)), it.runs)));
    all
}

fn runs(
    history: &History,
    reports: &[Report],
    name_log: impl Fn(&Report) -> Option<String>,
) -> Markup {
    let (mut fits, mut options) = (vec![String::new(); history.runs.len()], Vec::new());
    for (fault, runs) in faults(history) {
        runs.iter()
            .for_each(|&run| fits[run] += &format!("{fault}\n"));
        options.push((fault.clone(), fault));
    }
    let mut controls = vec![select("fault", "Any fault or none", options)];
    let names = [Grouping::Project, Grouping::Model].map(|by| {
        let (groups, noun) = (history.groups(by), by.into_str());
        let names = Names::of(&groups, by);
        let options = groups.iter().map(|it| names.get(&it.name));
        let options = options.map(|name| (choice(noun, name), name.into()));
        controls.push(select(noun, &format!("All {noun}s"), options.collect()));
        (by, names)
    });
    let row = |run: &Report, digest: &Digest, mut fits: String| {
        let session = &run.session;
        let [project, model] = names.each_ref().map(|(by, names)| {
            let name = names.get(&history.key(digest, *by));
            fits += &(choice(by.into_str(), name) + "\n");
            name
        });
        let view = View {
            log: name_log(run),
            ..View::new(run)
        };
        html! { details.run data-fits=(fits) {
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
            (filters(".run", "runs", html! { @for control in controls { (control) } }))
            .card.sortable {
                .cells.head { span { "Started" } span { "Task" } span { "Project" } span.n { "Calls" } span.n { "Cost" } span { "Problems" } }
                @for ((run, digest), fits) in reports.iter().zip(history.runs).zip(fits) { (row(run, digest, fits)) }
            }
        }
    }
}
