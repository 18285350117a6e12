//! The conversation by turn, in which each call opens.

use std::cell::Cell;
use std::collections::{BTreeMap, HashMap};

use jiff::tz::TimeZone;
use maud::{Markup, html};

use crate::analysis::transcript::{Passage, TextKind, Transcript};
use crate::analysis::{Analysis, CallSummary, Reported, Subagent, TurnEnd, TurnSummary};
use crate::checks::{Run, Severity};
use crate::privacy::{Excerpt, Line, LineRole, Room, Untrusted, shorten_start};
use crate::render::{clock, local_time};
use crate::trajectory::{FileId, Outcome, Voice};
use crate::words::{count, dollars};

/// In bytes. The page of a log up to this size holds all of each call's text, long stretches folded.
const WHOLE_LOG: usize = 8 << 20;
/// The calls of a larger one share about this many lines for each of their passages.
const LINES: usize = 12_000;
/// How many lines stay in view before a fold, and after it.
const AROUND_A_FOLD: (usize, usize) = (24, 10);
/// In a longer run only the first so many calls that went wrong open.
const MAX_OPENING: usize = 2000;
/// The browser lays out only the groups of calls that are in view.
const GROUP: usize = 100;

/// One agent's.
pub struct Conversation<'a, 'log> {
    /// Absent for the lead.
    agent: Option<Untrusted>,
    /// What its anchors start with.
    prefix: String,
    transcript: Transcript<'a, 'log>,
    zone: &'a TimeZone,
    pinned: HashMap<Spot, Vec<&'a Reported>>,
    opens: Vec<bool>,
    was_cut: Cell<bool>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Spot {
    Call(usize),
    /// The words after the last call of this turn.
    Closing(usize),
    Turn(usize),
}

pub fn section(all: &[Conversation]) -> Markup {
    let lead = all[0].transcript.run;
    let calls = all.iter().flat_map(|it| &it.transcript.run.log.calls);
    let ids = calls.flat_map(|call| call.files()).map(|it| it.id);
    let files: BTreeMap<&str, FileId> = ids.map(|id| (lead.log.path_in_project(id), id)).collect();
    let turns: Vec<Markup> = all.iter().map(Conversation::turns).collect();
    let is_cut = all
        .iter()
        .any(|it| it.opens.contains(&false) || it.was_cut.get());
    html! {
        section #conversation {
            h2 { "Conversation" }
            form #filters hidden data-rows=".call" data-noun="calls" {
                input #text type="search" placeholder="Filter by text ( / )" aria-label="Filter by text";
                select name="file" aria-label="Filter by file" {
                    option value="" { "All files" }
                    @for (path, id) in &files { option value=(id.number()) { (shorten_start(path, 60)) } }
                }
                label { input #problems name="wrong" value="yes" type="checkbox"; " What went wrong" }
                button type="reset" { "Clear" }
                output #shown {}
            }
            p #unsearched .muted hidden {
                "Not searched: the lines of a file that an edit left as they were"
                @if is_cut { ", and what is too long for this page and marked with …" } "."
            }
            p #none .muted hidden { "No call fits: none has that text or file, failed, or has a finding." }
            p #way-back hidden { a href="#findings" { "Back to the findings" } " · " a href="#text" { "Filter" } }
            @if all.iter().any(|it| it.opens.contains(&false)) {
                p.muted { "This run is long, so only calls that went wrong open here. " code { "clinescope show" } " opens any." }
            }
            @if all.iter().all(|it| it.opens.is_empty()) { p.muted { "The agent made no call." } }
            @for turns in turns { (turns) }
        }
    }
}

impl<'a, 'log> Conversation<'a, 'log> {
    /// The lead's comes first.
    pub fn all(analysis: &'a Analysis<'log>, zone: &'a TimeZone) -> Vec<Self> {
        let runs = || [&analysis.run].into_iter().chain(&analysis.subagents);
        let (bytes, calls) = runs().fold((0, 0), |(bytes, calls), run| {
            (bytes + run.log.bytes, calls + run.log.calls.len())
        });
        let room = match bytes {
            ..=WHOLE_LOG => Room {
                lines: usize::MAX,
                line_chars: 2000,
            },
            _ => Room {
                lines: (LINES / calls.max(1)).clamp(6, 120),
                line_chars: 200,
            },
        };
        let of = |(position, run): (usize, &'a Run<'log>)| {
            let (mut agent, mut prefix) = (None, String::new());
            if position > 0 {
                agent = Some(Subagent::new(run.log).agent);
                prefix = format!("agent-{position}-");
            }
            let mut pinned: HashMap<Spot, Vec<&Reported>> = HashMap::new();
            let findings = analysis.report.findings.iter();
            for found in findings.filter(|it| it.agent == agent) {
                let repeats = found.finding.repeats.iter().map(|&call| Spot::Call(call));
                for spot in spot(run, found).into_iter().chain(repeats) {
                    pinned.entry(spot).or_default().push(found);
                }
            }
            let mut opens = vec![calls <= MAX_OPENING; run.log.calls.len()];
            let went_wrong = run.log.calls.iter().enumerate().filter(|(index, call)| {
                pinned.contains_key(&Spot::Call(*index)) || call.outcome == Outcome::Failed
            });
            for (index, _) in went_wrong.take(MAX_OPENING) {
                opens[index] = true;
            }
            Self {
                agent,
                prefix,
                transcript: Transcript { run, room },
                zone,
                pinned,
                opens,
                was_cut: Cell::new(false),
            }
        };
        runs().enumerate().map(of).collect()
    }

    /// Where a finding is pinned, if it is of this agent.
    pub fn anchor(&self, found: &Reported) -> Option<String> {
        if found.agent != self.agent {
            return None;
        }
        Some(self.id(spot(self.transcript.run, found)?))
    }

    fn id(&self, spot: Spot) -> String {
        match spot {
            Spot::Call(index) => format!("{}call-{index}", self.prefix),
            Spot::Closing(turn) => format!("{}end-{turn}", self.prefix),
            Spot::Turn(turn) => format!("{}turn-{turn}", self.prefix),
        }
    }

    fn findings(&self, spot: Spot) -> &[&Reported] {
        self.pinned.get(&spot).map_or(&[], Vec::as_slice)
    }

    fn turns(&self) -> Markup {
        html! {
            @if let Some(agent) = &self.agent { h2.later { "Sub-agent " (shorten_start(agent.raw(), 60)) } }
            @for (number, turn) in TurnSummary::all(self.transcript.run).iter().enumerate() { (self.turn(number, turn)) }
        }
    }

    fn passage(&self, passage: &Passage) -> Markup {
        self.was_cut
            .set(self.was_cut.get() || passage.body.is_cut());
        html! { h4 { (passage.title) } (lines(&passage.body, passage.kind)) }
    }

    fn turn(&self, number: usize, turn: &TurnSummary) -> Markup {
        let words = self.transcript.users_words(number);
        let calls: Vec<usize> = turn.calls.clone().collect();
        html! {
            article.turn.card id=(self.id(Spot::Turn(number))) {
                h3 {
                    "Turn " (number)
                    @if let Some(time) = turn.started_at { span { (local_time(time, self.zone)) } }
                    span { (count(calls.len(), "call")) }
                    @if let Some(cost) = turn.cost { span { (dollars(cost)) } }
                    @if turn.end == TurnEnd::Rejected { span.tag.note { "you rejected it" } }
                }
                @if !words.is_empty() { .said.you { h4 { "you said" } (lines(&words, TextKind::Prose)) } }
                @for group in calls.chunks(GROUP) {
                    .group.long[self.opens.len() > MAX_OPENING] { @for &index in group { (self.call(index)) } }
                }
                @if let Some(words) = self.transcript.closing_words(number) {
                    .said id=(self.id(Spot::Closing(number))) { (found(self.findings(Spot::Closing(number)))) (self.passage(&words)) }
                }
            }
        }
    }

    fn call(&self, index: usize) -> Markup {
        let run = self.transcript.run;
        let call = CallSummary::new(run, index);
        let findings = self.findings(Spot::Call(index));
        let has_problem = findings
            .iter()
            .any(|found| found.finding.severity == Severity::Problem);
        let files: Vec<String> = run.log.calls[index]
            .files()
            .iter()
            .map(|file| file.id.number().to_string())
            .collect();
        let is_last = run.log.turns[call.turn].calls.end == index + 1;
        let leads_to_a_finding = is_last && !self.findings(Spot::Closing(call.turn)).is_empty();
        let wrong = (!findings.is_empty() || leads_to_a_finding || call.outcome == Outcome::Failed)
            .then_some("yes");
        let row = html! {
            i { (index) }
            em class=(call.outcome.into_str()) { (call.outcome.into_str()) }
            b.searched { (call.tool.shortened(40)) }
            span.searched { (subject(run, index, &call)) }
            @for found in findings { mark class={ "tag " (found.finding.severity.into_str()) } { (found.check.name) } }
            @if let Some(cost) = call.cost { small { (dollars(cost)) } }
        };
        let is_explained = findings
            .iter()
            .any(|found| found.tells_why_an_edit_failed());
        let (id, files) = (
            self.id(Spot::Call(index)),
            (!files.is_empty()).then(|| files.join(" ")),
        );
        if !self.opens[index] {
            return html! { .call.row id=(id) data-file=[files] data-wrong=[wrong] { (row) } };
        }
        // A finishing call is its words, so they are in view.
        let speaks = run.log.remarks_beside(index).any(|it| it.is_for_the_user());
        html! {
            details.call id=(id) data-file=[files] data-wrong=[wrong] open[has_problem || speaks] {
                summary.row { (row) }
                .inside {
                    (found(findings))
                    @if let (Some(why), false) = (&call.why, is_explained) { p.found { b { "Why it failed: " } (why) } }
                    @for part in self.transcript.of_call(index) { (self.passage(&part)) }
                    @if call.time.is_some() { small { (clock(call.time, self.zone)) } }
                }
            }
        }
    }
}

fn subject(run: &Run, index: usize, call: &CallSummary) -> String {
    let mut parts = Vec::from_iter(call.commands.iter().take(3).map(|it| it.shortened(120)));
    if parts.is_empty() {
        for file in run.log.calls[index].files().iter().take(3) {
            parts.push(shorten_start(run.log.path_in_project(file.id), 70));
        }
    }
    parts.join("; ")
}

/// A finding about words is pinned to those words, which may come after its call.
fn spot(run: &Run, found: &Reported) -> Option<Spot> {
    let finding = &found.finding;
    match finding.remark.and_then(|at| run.log.remarks.get(at)) {
        Some(words) if words.voice == Voice::Postscript => finding.call.map(Spot::Call),
        Some(words) if words.calls_before < run.log.turns[words.turn].calls.end => {
            Some(Spot::Call(words.calls_before))
        }
        Some(words) => Some(Spot::Closing(words.turn)),
        None => finding
            .call
            .map(Spot::Call)
            .or(finding.turn.map(Spot::Turn)),
    }
}

fn found(all: &[&Reported]) -> Markup {
    html! { @for found in all {
        p class={ "found " (found.finding.severity.into_str()) } {
            b { (found.finding.severity.into_str()) ", " (found.check.name) ": " } (found.finding.message())
        }
    } }
}

/// Prose is never folded, since a claim may stand anywhere in it.
pub fn lines(excerpt: &Excerpt, kind: TextKind) -> Markup {
    let margin = if kind == TextKind::Diff { "  " } else { "" };
    let run_of = |lines: &[Line]| {
        html! { @for line in lines {
            @match line.role {
                LineRole::Plain => { (margin) (line.text) "\n" },
                LineRole::Added => ins { "+ " (line.text) "\n" },
                LineRole::Removed => del { "- " (line.text) "\n" },
                LineRole::Remark => small.ours { (line.text) "\n" },
            }
        } }
    };
    let (all, (start, end)) = (&excerpt.0[..], AROUND_A_FOLD);
    html! {
        pre.searched.prose[kind == TextKind::Prose] {
            @if kind == TextKind::Prose || all.len() <= start + 2 * end { (run_of(all)) } @else {
                (run_of(&all[..start]))
                details.fold { summary.ours { (all.len() - start - end) " more lines" } (run_of(&all[start..all.len() - end])) }
                (run_of(&all[all.len() - end..]))
            }
        }
    }
}
