//! The conversation by turn, in which each call opens.

use std::cell::Cell;
use std::collections::{BTreeSet, HashMap};

use jiff::tz::TimeZone;
use maud::{Markup, html};

use super::{filters, select};
use crate::analysis::transcript::{Passage, TextKind, Transcript};
use crate::analysis::{Analysis, CallSummary, Reported, Subagent, TurnEnd, TurnSummary};
use crate::checks::Run;
use crate::facts::{Actor, NetChange};
use crate::privacy::{Excerpt, Line, LineRole, Room, Untrusted, shorten_start};
use crate::render::page::choice;
use crate::render::{clock, local_time};
use crate::syntax::path::file_name;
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
/// The choice of "What went wrong".
const WRONG: &str = "wrong";

/// One agent's.
pub struct Conversation<'a, 'log> {
    /// Absent for the lead.
    agent: Option<Untrusted>,
    /// What its anchors start with.
    prefix: String,
    transcript: Transcript<'a, 'log>,
    zone: &'a TimeZone,
    pinned: HashMap<Spot, Vec<&'a Reported>>,
    /// For each call, the files that it named or changed.
    files: Vec<BTreeSet<FileId>>,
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

pub fn section(all: &[Conversation], changes: &[NetChange]) -> Markup {
    let lead = all[0].transcript.run;
    let calls = all.iter().flat_map(|it| &it.transcript.run.log.calls);
    let ids = calls.flat_map(|call| call.files()).map(|it| it.id);
    let files = BTreeSet::from_iter(ids.chain(changes.iter().map(|it| it.file)));
    let options = files
        .into_iter()
        .map(|it| (choice_of(it), name_first(lead.log.path_in_project(it))));
    let turns: Vec<Markup> = all.iter().map(Conversation::turns).collect();
    let is_cut = all
        .iter()
        .any(|it| it.opens.contains(&false) || it.was_cut.get());
    html! {
        section #conversation {
            h2 { "Conversation" }
            (filters(".call", "calls", html! {
                (select("file", "All files", options.collect()))
                label { input #problems name=(WRONG) value=(WRONG) type="checkbox"; " What went wrong" }
            }))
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

pub fn choice_of(file: FileId) -> String {
    choice("file", file.number())
}

/// A narrow list shows only the start of a label.
fn name_first(path: &str) -> String {
    let path = shorten_start(path, 80);
    match path.strip_suffix(file_name(&path)) {
        Some("") | None => path,
        Some(folder) => format!("{} in {folder}", file_name(&path)),
    }
}

/// `changes` has a file's calls under its earlier names too.
fn files_by_call(run: &Run, changes: &[NetChange]) -> Vec<BTreeSet<FileId>> {
    let calls = run.log.calls.iter();
    let mut all: Vec<BTreeSet<_>> = calls
        .map(|call| call.files().iter().map(|it| it.id).collect())
        .collect();
    let own = run
        .facts
        .revisions
        .iter()
        .filter(|it| it.actor == Actor::Own);
    let mut changed = Vec::from_iter(own.filter_map(|it| Some((it.moment.call, it.file?))));
    for change in changes {
        changed.extend(change.calls.iter().map(|&call| (call, change.file)));
    }
    for (call, file) in changed {
        if let Some(files) = all.get_mut(call) {
            files.insert(file);
        }
    }
    all
}

impl<'a, 'log> Conversation<'a, 'log> {
    /// The lead's comes first.
    pub fn all(
        analysis: &'a Analysis<'log>,
        changes: &[NetChange],
        zone: &'a TimeZone,
    ) -> Vec<Self> {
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
            let findings = analysis
                .report
                .findings
                .iter()
                .chain(&analysis.report.accepted);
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
                files: files_by_call(run, if position == 0 { changes } else { &[] }),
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
            Spot::Turn(turn) => format!("{}start-{turn}", self.prefix),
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
            article.turn.card id={ (self.prefix) "turn-" (number) } {
                h3 {
                    "Turn " (number)
                    @if let Some(time) = turn.started_at { span { (local_time(time, self.zone)) } }
                    span { (count(calls.len(), "call")) }
                    @if let Some(cost) = turn.cost { span { (dollars(cost)) } }
                    @if turn.end == TurnEnd::Rejected { span.tag.note { "you rejected it" } }
                }
                (self.said(Spot::Turn(number), Some(words).filter(|it| !it.is_empty()).map(|words| html! { h4 { "you said" } (lines(&words, TextKind::Prose)) })))
                @for group in calls.chunks(GROUP) {
                    .group.long[self.opens.len() > MAX_OPENING] { @for &index in group { (self.call(index)) } }
                }
                (self.said(Spot::Closing(number), self.transcript.closing_words(number).map(|it| self.passage(&it))))
            }
        }
    }

    /// The words that open or close a turn, and the findings that sit there.
    fn said(&self, spot: Spot, words: Option<Markup>) -> Markup {
        let (findings, is_the_users) = (self.findings(spot), matches!(spot, Spot::Turn(_)));
        html! { @if words.is_some() || !findings.is_empty() {
            .said.you[is_the_users] id=(self.id(spot)) data-fits=(if findings.is_empty() { "" } else { WRONG }) {
                (found(findings)) (words.unwrap_or_default())
            }
        } }
    }

    fn call(&self, index: usize) -> Markup {
        let run = self.transcript.run;
        let call = CallSummary::new(run, index);
        let findings = self.findings(Spot::Call(index));
        let has_problem = findings.iter().any(|it| it.is_a_problem());
        let mut fits = Vec::from_iter(self.files[index].iter().copied().map(choice_of));
        if !findings.is_empty() || call.outcome == Outcome::Failed {
            fits.push(WRONG.into());
        }
        let row = html! {
            i { (index) }
            em class=(call.outcome.into_str()) { (call.outcome.into_str()) }
            b.searched { (call.tool.shortened(40)) }
            span.searched.paths[call.commands.is_empty()] { (subject(run, index, &call)) }
            @for found in findings { mark class={ "searched tag " (grade(found)) } { (found.check.name) } }
            @if let Some(cost) = call.cost { small { (dollars(cost)) } }
        };
        let is_explained = findings
            .iter()
            .any(|found| found.tells_why_an_edit_failed());
        let (id, fits) = (self.id(Spot::Call(index)), fits.join("\n"));
        if !self.opens[index] {
            return html! { .call.row id=(id) data-fits=(fits) { (row) } };
        }
        // A finishing call is its words, so they are in view.
        let speaks = run.log.remarks_beside(index).any(|it| it.is_for_the_user());
        html! {
            details.call id=(id) data-fits=(fits) open[has_problem || speaks] {
                summary.row { (row) }
                .inside {
                    (found(findings))
                    @if let (Some(why), false) = (&call.why, is_explained) { p.found.searched { b.ours { "Why it failed: " } (why) } }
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

/// A finding about words is pinned to those words, which may come after its call. One about the whole run is at its end.
fn spot(run: &Run, found: &Reported) -> Option<Spot> {
    let finding = &found.finding;
    match finding.remark.and_then(|at| run.log.remarks.get(at)) {
        Some(words) if words.voice == Voice::Postscript && finding.call.is_some() => {
            finding.call.map(Spot::Call)
        }
        Some(words) if words.calls_before < run.log.turns[words.turn].calls.end => {
            Some(Spot::Call(words.calls_before))
        }
        Some(words) => Some(Spot::Closing(words.turn)),
        None => finding
            .call
            .map(Spot::Call)
            .or(finding.turn.map(Spot::Turn))
            .or(run.log.turns.len().checked_sub(1).map(Spot::Closing)),
    }
}

fn grade(found: &Reported) -> &'static str {
    match found.accepted() {
        Some(_) => "accepted",
        None => found.finding.severity.into_str(),
    }
}

fn found(all: &[&Reported]) -> Markup {
    html! { @for found in all {
        p class={ "found searched " (grade(found)) } {
            b { span.ours { (grade(found)) ", " } (found.check.name) ": " } (found.what())
            @if !found.finding.evidence.is_empty() { ": " (found.finding.evidence) }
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
