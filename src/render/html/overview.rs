//! Pictures of a whole run: its calls along time under the curve of its context, and its cost.

use jiff::tz::TimeZone;
use maud::{Markup, html};

use super::chart::{self, Column};
use super::percent;
use crate::analysis::{Report, TurnEnd};
use crate::checks::Run;
use crate::render::report::findings::Anchor;
use crate::render::{call_range, clock, local_time, money, token_count};
use crate::trajectory::{Outcome, total_cost};
use crate::words::dollars;

/// No screen shows more marks side by side, so further calls share one.
const MAX_MARKS: usize = 600;
/// The cost of a run of one turn is drawn in at most so many stretches of calls.
const STRETCHES: usize = 20;
/// In seconds. A longer wait is the user's, and would squeeze the work out of the picture.
const LONGEST_CALL: f64 = 90.0;
const SHORTEST_CALL: f64 = 3.0;
/// In pixels from the top.
const CURVES: (u32, u32) = (20, 96);
const FLAGS: u32 = 130;
const BASELINE: u32 = 170;

pub fn section(report: &Report, run: &Run, anchor: Anchor, zone: &TimeZone) -> Markup {
    if run.log.calls.is_empty() {
        return html! {};
    }
    let edges = edges(run);
    let step = run.log.calls.len().div_ceil(MAX_MARKS);
    let contexts = contexts(run);
    let ends = run
        .log
        .time_of(0)
        .zip(run.log.time_of(run.log.calls.len() - 1));
    let spans_days = ends.is_some_and(|(first, last)| {
        zone.to_datetime(first).date() != zone.to_datetime(last).date()
    });
    let when = |time| {
        if spans_days {
            local_time(time, zone)
        } else {
            clock(Some(time), zone)
        }
    };
    let peak = chart::highest(contexts.iter().copied());
    let has_curves = peak.is_some();
    let mut flagged: Vec<_> = report
        .findings
        .iter()
        .filter(|found| found.agent.is_none())
        .collect();
    flagged.sort_by_key(|found| !found.is_a_problem());
    flagged.truncate(MAX_MARKS);
    html! {
        section #overview {
            @if report.session.abridged {
                h2 { "Part of the run" }
                p.muted { "Cline dropped messages from the log, so this starts part-way or has gaps." }
            } @else { h2 { "The whole run" } }
            figure.card {
                svg.run width="100%" height=(if has_curves { BASELINE + 4 } else { 74 }) role="img"
                    aria-label="The calls along time, with turns, findings and context size" {
                    (borders(run, &edges))
                    g.raised[!has_curves] {
                        svg y=(CURVES.0) height=(CURVES.1) width="100%" viewBox="0 0 1000 100" preserveAspectRatio="none" {
                            @if let Some(peak) = peak { (curve(&contexts, peak, &edges, step)) }
                        }
                        @for first in (0..run.log.calls.len()).step_by(step) { (mark(run, first, step, &edges)) }
                        @for found in flagged.iter().rev() {
                            @if let Some(id) = anchor(found) {
                                a href={ "#" (id) } tabindex="-1" {
                                    title { (found.check.name) " " (found.place_in(found.finding.turn)) }
                                    svg y=(FLAGS) x=(percent(match found.finding.call {
                                        Some(call) => f64::midpoint(edges[call], edges[call + 1]),
                                        None => found.finding.turn.map_or(1.0, |turn| edges[run.log.turns[turn].calls.start]),
                                    })) {
                                        @if found.is_a_problem() { path.problem d="M-6-5H6L0 6Z" {} }
                                        @else { circle.note r="3.5" {} }
                                    }
                                }
                            }
                        }
                    }
                }
                @if let Some((first, last)) = ends {
                    .bar.muted { span { (when(first)) } span { "pauses left out" } span { (when(last)) } }
                }
                figcaption {
                    @if let Some(peak) = peak { span.key.context { "context, up to " (token_count(peak as u64)) " tokens" } }
                    span.key.ok { "ok" } span.key.failed { "failed" } span.key.unknown { "not run, or unknown" }
                    span { i.bad { "▼" } " problem" } span { i.warn { "○" } " note" }
                }
            }
            (costs(report, run))
        }
    }
}

/// Where each call starts, from 0, and the last ends, at 1.
fn edges(run: &Run) -> Vec<f64> {
    let mut edges = vec![0.0];
    for call in 0..run.log.calls.len() {
        let mut seconds = 0.0;
        if call + 1 < run.log.calls.len()
            && let Some((start, end)) = run.log.time_of(call).zip(run.log.time_of(call + 1))
        {
            seconds = end.duration_since(start).as_secs_f64();
        }
        edges.push(edges[call] + seconds.clamp(SHORTEST_CALL, LONGEST_CALL));
    }
    let whole = edges[run.log.calls.len()];
    edges.iter().map(|edge| edge / whole).collect()
}

fn by_turn(report: &Report) -> Vec<Column> {
    let turns = report.turns.iter().take(MAX_MARKS).enumerate();
    let columns = turns.map(|(number, turn)| Column {
        label: number.to_string(),
        value: turn.cost,
        gap: "?",
        marked: match turn.end {
            TurnEnd::Rejected => turn.cost.unwrap_or(0.0),
            _ => 0.0,
        },
        words: format!("turn {number}: {}", money(turn.cost)),
        link: Some(format!("#turn-{number}")),
    });
    columns.collect()
}

fn by_stretch(run: &Run) -> Vec<Column> {
    let all = run.log.calls.len();
    let step = all.div_ceil(STRETCHES);
    let columns = (0..all).step_by(step).map(|first| {
        let calls = first..all.min(first + step);
        let cost = total_cost(calls.clone().map(|it| run.log.cost_of(it)));
        let noun = if calls.len() > 1 { "calls" } else { "call" };
        Column {
            label: first.to_string(),
            value: cost,
            gap: "?",
            marked: 0.0,
            words: format!("{noun} {}: {}", call_range(&calls), money(cost)),
            link: Some(format!("#call-{first}")),
        }
    });
    columns.collect()
}

fn costs(report: &Report, run: &Run) -> Markup {
    let (title, columns) = match report.turns.iter().filter(|it| it.cost > Some(0.0)).count() {
        2.. => ("Cost by turn", by_turn(report)),
        _ => ("Cost by call", by_stretch(run)),
    };
    let mut costliest: Vec<&Column> = columns.iter().filter(|it| it.value > Some(0.0)).collect();
    costliest.sort_by(|a, b| b.value.unwrap_or(0.0).total_cmp(&a.value.unwrap_or(0.0)));
    let values = columns.iter().filter_map(|it| it.value);
    let rest = report.session.usage.cost.unwrap_or(0.0) - values.clone().sum::<f64>();
    html! { @if let Some(top) = chart::highest(values) {
        h2.later { (title) }
        figure #costs .card {
            p.facts { "Dearest:" @for column in costliest.iter().take(3) { a href=[&column.link] { (column.words) } } }
            (chart::columns(title, &columns, top, dollars))
            figcaption {
                @if columns.iter().any(|it| it.marked > 0.0) { span.key.failed { "you rejected its result" } }
                @if rest >= 0.005 { span #rest { (dollars(rest)) " is in no column: sub-agents, or requests that have no call in the log" } }
            }
        }
    } }
}

/// The size of the context at each call. Where the log has none, the last known one stands in.
fn contexts(run: &Run) -> Vec<f64> {
    let (mut sizes, mut known) = (Vec::new(), 0);
    for call in &run.log.calls {
        let request = &run.log.requests[call.request];
        if let (Some(size @ 1..), false) = (request.usage.prompt_tokens(), request.is_a_sum) {
            known = size;
        }
        sizes.push(known as f64);
    }
    sizes
}

fn curve(values: &[f64], peak: f64, edges: &[f64], step: usize) -> Markup {
    let height = |call: usize| 100.0 - 98.0 * values[call] / peak;
    let point = |call: usize| format!("L{:.1} {:.1}", 1000.0 * edges[call + 1], height(call));
    let points: String = (0..values.len())
        .step_by(step)
        .chain([values.len() - 1])
        .map(point)
        .collect();
    html! {
        path.context d={ "M0 100V" (height(0).round()) (points) "V100Z" } {}
    }
}

/// A line at each turn, and its number where there is room.
fn borders(run: &Run, edges: &[f64]) -> Markup {
    let (mut drawn, mut named) = (f64::MIN, f64::MIN);
    let mut borders = Vec::new();
    for (number, turn) in run
        .log
        .turns
        .iter()
        .enumerate()
        .filter(|(_, turn)| !turn.calls.is_empty())
    {
        let at = edges[turn.calls.start];
        let has_name = at - named > 0.07 && at < 0.95;
        if has_name || at - drawn > 0.004 {
            (drawn, named) = (at, if has_name { at } else { named });
            borders.push(html! {
                line x1=(percent(at)) x2=(percent(at)) y1=(if has_name { 0 } else { CURVES.0 }) y2="100%" {}
                @if has_name && run.log.turns.len() > 1 { text x=(percent(at)) dx="3" y="11" { "t" (number) } }
            });
        }
    }
    html! { @for border in borders { (border) } }
}

/// The mark of `count` calls is that of the worst. Its height tells the outcome as well as its colour does.
fn mark(run: &Run, first: usize, count: usize, edges: &[f64]) -> Markup {
    let end = run.log.calls.len().min(first + count);
    let failed = (first..end).find(|&call| run.log.calls[call].outcome == Outcome::Failed);
    let (index, room) = (failed.unwrap_or(first), edges[end] - edges[first]);
    let call = &run.log.calls[index];
    let (class, height) = match call.outcome {
        Outcome::Ok => ("ok", 16),
        Outcome::Failed => ("failed", 30),
        _ => ("unknown", 8),
    };
    html! {
        a href={ "#call-" (index) } tabindex="-1" {
            title { "call " (index) ": " (crate::privacy::shorten(&call.tool, 40)) ", " (call.outcome.into_str()) }
            rect class=(class) x=(percent(edges[first] + 0.07 * room)) width=(percent(0.86 * room))
                y=(BASELINE - height) height=(height) {}
        }
    }
}
