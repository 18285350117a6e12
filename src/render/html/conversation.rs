//! The conversation by turn, in which each call opens.

use std::collections::{BTreeMap, HashMap};

use jiff::tz::TimeZone;
use maud::{Markup, html};

use crate::analysis::transcript::{Genre, Passage, Transcript};
use crate::analysis::{CallSummary, Report, Reported, TurnEnd, TurnSummary};
use crate::checks::{Run, Severity};
use crate::privacy::{Excerpt, LineRole, Room, shorten_start};
use crate::render::{clock, local_time};
use crate::trajectory::{File, FileId, Outcome};
use crate::words::{count, dollars};

/// The calls share about this many lines for each of their passages, which keeps a page near 2 MB.
const LINES: usize = 12_000;
/// In a longer run only the first so many calls that went wrong open.
const MAX_OPENING: usize = 2000;
/// The browser lays out only the groups of calls that are in view.
const GROUP: usize = 100;

pub struct Conversation<'a, 'log> {
    report: &'a Report,
    transcript: Transcript<'a, 'log>,
    zone: &'a TimeZone,
    pinned: HashMap<usize, Vec<&'a Reported>>,
    /// The path of each file that a call names, and its number in the filter.
    files: BTreeMap<(&'a str, FileId), usize>,
    opens: Vec<bool>,
}

impl<'a, 'log> Conversation<'a, 'log> {
    pub fn new(report: &'a Report, run: &'a Run<'log>, zone: &'a TimeZone) -> Self {
        let pinned = report.findings_by_call();
        let mut files = BTreeMap::new();
        for file in run.calls.iter().flat_map(|call| call.files()) {
            let number = files.len();
            files
                .entry((run.path_in_project(file.id), file.id))
                .or_insert(number);
        }
        let mut opens = vec![run.calls.len() <= MAX_OPENING; run.calls.len()];
        let went_wrong = |index: &usize| {
            pinned.contains_key(index) || run.calls[*index].outcome == Outcome::Failed
        };
        (0..run.calls.len())
            .filter(went_wrong)
            .take(MAX_OPENING)
            .for_each(|index| opens[index] = true);
        let room = Room {
            lines: (LINES / run.calls.len().max(1)).clamp(6, 120),
            line_chars: 200,
        };
        Self {
            report,
            transcript: Transcript { run, room },
            zone,
            pinned,
            files,
            opens,
        }
    }

    pub fn section(&self) -> Markup {
        html! {
            section #conversation {
                h2 { "Conversation" }
                form #filters hidden {
                    input #text type="search" placeholder="Filter by text" aria-label="Filter by text";
                    select #file aria-label="Filter by file" {
                        option value="" { "All files" }
                        @for ((path, _), number) in &self.files { option value=(number) { (shorten_start(path, 60)) } }
                    }
                    label { input #problems type="checkbox"; " Problems only" }
                    output #shown {}
                }
                @if self.opens.contains(&false) {
                    p.muted { "This run is long, so only calls that went wrong open here. " code { "clinescope show" } " opens any." }
                }
                @for (number, turn) in self.report.turns.iter().enumerate() { (self.turn(number, turn)) }
            }
        }
    }

    fn turn(&self, number: usize, turn: &TurnSummary) -> Markup {
        let words = self.transcript.users_words(number);
        let calls: Vec<usize> = turn.calls.clone().collect();
        html! {
            article.turn.card id={ "turn-" (number) } {
                h3 {
                    "Turn " (number)
                    @if let Some(time) = turn.started_at { span { (local_time(time, self.zone)) } }
                    span { (count(calls.len(), "call")) }
                    @if let Some(cost) = turn.cost { span { (dollars(cost)) } }
                    @if turn.end == TurnEnd::Rejected { span.tag.note { "you rejected it" } }
                }
                @if !words.is_empty() { .said.you { h4 { "you said" } (lines(&words, Genre::Prose)) } }
                @for group in calls.chunks(GROUP) {
                    .group.long[self.opens.len() > MAX_OPENING] { @for &index in group { (self.call(index)) } }
                }
                @if let Some(words) = self.transcript.closing_words(number) { .said { (passage(&words)) } }
            }
        }
    }

    fn call(&self, index: usize) -> Markup {
        let run = self.transcript.run;
        let call = CallSummary::new(run, index);
        let findings = self.pinned.get(&index).map_or(&[][..], Vec::as_slice);
        let has_problem = findings
            .iter()
            .any(|found| found.finding.severity == Severity::Problem);
        let number =
            |file: &&File| self.files[&(run.path_in_project(file.id), file.id)].to_string();
        let files: Vec<String> = run.calls[index].files().iter().map(number).collect();
        let row = html! {
            i { (index) }
            em class=(call.outcome.name()) { (call.outcome.name()) }
            b { (call.tool.shortened(40)) }
            span { (subject(run, index, &call)) }
            @for found in findings { mark class={ "tag " (found.finding.severity.name()) } { (found.check.name) } }
            @if let Some(cost) = call.cost { small { (dollars(cost)) } }
        };
        let is_told = findings
            .iter()
            .any(|found| found.tells_why_an_edit_failed());
        let (id, files) = (
            format!("call-{index}"),
            (!files.is_empty()).then(|| files.join(" ")),
        );
        if !self.opens[index] {
            return html! { .call.row id=(id) data-files=[files] data-problem[has_problem] { (row) } };
        }
        // A finishing call is its words, so they are in view.
        let speaks = run.remarks_beside(index).any(|it| it.is_for_the_user());
        html! {
            details.call id=(id) data-files=[files] data-problem[has_problem] open[has_problem || speaks] {
                summary.row { (row) }
                .inside {
                    @for found in findings {
                        p class={ "found " (found.finding.severity.name()) } {
                            b { (found.finding.severity.name()) ", " (found.check.name) ": " } (found.finding.message())
                        }
                    }
                    @if let Some(why) = call.why.as_ref().filter(|_| !is_told) { p.found { b { "Why it failed: " } (why) } }
                    @for part in self.transcript.of_call(index) { (passage(&part)) }
                    @if call.time.is_some() { small { (clock(call.time, self.zone)) } }
                }
            }
        }
    }
}

fn subject(run: &Run, index: usize, call: &CallSummary) -> String {
    let files = run.calls[index].files();
    let parts: Vec<String> = match &call.commands[..] {
        [] => files
            .iter()
            .take(3)
            .map(|file| shorten_start(run.path_in_project(file.id), 70))
            .collect(),
        commands => commands
            .iter()
            .take(3)
            .map(|line| line.shortened(120))
            .collect(),
    };
    parts.join("; ")
}

fn passage(passage: &Passage) -> Markup {
    html! { h4 { (passage.title) } (lines(&passage.body, passage.genre)) }
}

fn lines(excerpt: &Excerpt, genre: Genre) -> Markup {
    let margin = if genre == Genre::Diff { "  " } else { "" };
    html! {
        pre.prose[genre == Genre::Prose] {
            @for line in &excerpt.0 {
                @match line.role {
                    LineRole::Plain => { (margin) (line.text) "\n" },
                    LineRole::Added => ins { "+ " (line.text) "\n" },
                    LineRole::Removed => del { "- " (line.text) "\n" },
                    LineRole::Remark => small { (line.text) "\n" },
                }
            }
        }
    }
}
