//! Calls in full, and the life of one file.

use std::collections::HashMap;
use std::ops::Range;

use jiff::tz::TimeZone;

use super::page::Align::{Fit, Left, Right};
use super::page::{Column, Page, Span};
use super::{BAD, BOLD, DIM, GOOD, PLAIN, UNKNOWN, clock, report};
use crate::analysis::transcript::{Passage, Sides, TextKind, Transcript};
use crate::analysis::{CallSummary, Reported};
use crate::checks::Run;
use crate::privacy::{Excerpt, Line, LineRole, Untrusted, quote_path};
use crate::trajectory::{Action, Content, FileId, Outcome};
use crate::words::{count, dollars};

const FILE_COLUMNS: [Column; 5] = [
    ("call", Right),
    ("turn", Right),
    ("time", Left),
    ("outcome", Left),
    ("what happened", Fit),
];

pub struct Show<'r, 'a> {
    pub transcript: Transcript<'r, 'a>,
    /// By call.
    pub findings: HashMap<usize, Vec<&'r Reported>>,
    pub zone: TimeZone,
}

impl Show<'_, '_> {
    /// The `calls` of the `turns`, between the user's words before and after them.
    pub fn calls(&self, turns: Range<usize>, calls: Range<usize>) -> Page {
        let (run, mut page) = (self.transcript.run, Page::default());
        for turn in turns.clone() {
            self.add_users_words(&mut page, "you said", turn);
            let own = &run.log.turns[turn].calls;
            for index in own.start.max(calls.start)..own.end.min(calls.end) {
                self.add_call(&mut page, index);
            }
            if own.end <= calls.end
                && let Some(words) = self.transcript.closing_words(turn)
            {
                page.gap();
                add_passage(&mut page, words);
            }
        }
        if turns.end < run.log.turns.len() {
            self.add_users_words(&mut page, "you said next", turns.end);
        }
        page
    }

    fn add_users_words(&self, page: &mut Page, title: &str, index: usize) {
        let turn = &self.transcript.run.log.turns[index];
        let time = turn
            .started_at
            .map(|time| format!(", {}", clock(Some(time), &self.zone)));
        page.heading(format!(
            "{title} (turn {index}, from call {}{})",
            turn.calls.start,
            time.unwrap_or_default()
        ));
        match self.transcript.users_words(index) {
            words if !words.is_empty() => add_lines(page, words, TextKind::Prose),
            _ if turn.prompt.is_some() => {
                page.line(Span("  nothing; you let it go on".into(), DIM))
            }
            _ => page.line(Span("  the log does not hold it".into(), DIM)),
        }
    }

    fn add_call(&self, page: &mut Page, index: usize) {
        let call = CallSummary::new(self.transcript.run, index);
        let mut facts = vec![call.tool.shortened(100), call.outcome.into_str().into()];
        facts.extend(call.time.map(|time| clock(Some(time), &self.zone)));
        facts.extend(call.cost.map(dollars));
        page.heading(format!("call {index}: {}", facts.join(", ")));
        for passage in self.transcript.of_call(index) {
            add_passage(page, passage);
        }
        if let Some(why) = call.why
            && !self
                .findings_at(index)
                .any(Reported::tells_why_an_edit_failed)
        {
            page.line(Span(format!("  why it failed: {why}"), BAD));
        }
        let findings = self.findings_at(index).map(report::entry);
        page.entries(["finding", "", "what and where"], findings.collect());
    }

    fn findings_at(&self, call: usize) -> impl Iterator<Item = &Reported> {
        self.findings.get(&call).into_iter().flatten().copied()
    }

    /// Every read and change of the files. `in_full` adds each of those calls.
    pub fn files(&self, files: &[FileId], in_full: bool) -> Page {
        let (run, mut page) = (self.transcript.run, Page::default());
        for &file in files {
            let calls: Vec<usize> = run.log.calls_on(file).collect();
            let path = quote_path(run.log.path_in_project(file));
            page.heading(format!("{path}: {}", count(calls.len(), "call")));
            page.table(&FILE_COLUMNS, calls.iter().map(|&it| self.row(it, file)));
            if let Some(lines) = length(&run.facts.at_the_end(file)) {
                page.line(format!("in the end it has {}", count(lines, "line")));
            }
            let mut findings = Vec::new();
            for &index in &calls {
                let named = run.log.calls[index].files();
                let spelling = named
                    .iter()
                    .find(|it| it.id == file)
                    .map(|it| &*it.spelling);
                for found in self.findings_at(index) {
                    let path = found.finding.file.as_ref().map(Untrusted::raw);
                    if found.finding.call == Some(index) && path == spelling {
                        findings.push(report::entry(found));
                    }
                }
            }
            if !findings.is_empty() {
                page.heading("findings");
                page.entries(["finding", "", "what and where"], findings);
            }
            if in_full {
                calls.iter().for_each(|&it| self.add_call(&mut page, it));
            }
        }
        page
    }

    fn row(&self, index: usize, file: FileId) -> Vec<Span> {
        let run = self.transcript.run;
        let names: Vec<&str> = self.findings_at(index).map(|it| it.check.name).collect();
        let mut what = what_happened(run, index, file);
        if !names.is_empty() {
            what = Span(format!("{} [{}]", what.0, names.join(", ")), BAD);
        }
        let time = Span(clock(run.log.time_of(index), &self.zone), DIM);
        let call = &run.log.calls[index];
        let outcome = report::outcome(call.outcome);
        vec![index.into(), call.turn.into(), time, outcome, what]
    }
}

fn length(content: &Content) -> Option<usize> {
    Some(content.whole_text()?.lines().count())
}

fn what_happened(run: &Run, index: usize, file: FileId) -> Span {
    let call = &run.log.calls[index];
    let after = match call.outcome {
        Outcome::Ok => length(&run.facts.versions.after(index, file)),
        _ => None,
    };
    let Action::Edit(edit) = &call.action else {
        return match (&call.action, after) {
            (Action::Read(_), Some(lines)) => Span(format!("read {}", count(lines, "line")), DIM),
            (Action::Read(_), None) => Span("read".into(), DIM),
            _ => format!("ran {}", CallSummary::new(run, index).subject()).into(),
        };
    };
    let mut changes = edit.changes.iter();
    let Some(change) = changes.find(|it| it.files().any(|it| it.id == file)) else {
        return UNKNOWN.into();
    };
    let (added, removed) = Sides::of(run, index, change).lines_changed();
    let verb = if change.kind.is_whole() {
        "write"
    } else {
        "edit"
    };
    let mut parts = vec![format!("{verb} +{added} -{removed}")];
    if call.is_cut_off() {
        parts.push("cut off".into());
    }
    parts.extend(after.map(|lines| format!("now {}", count(lines, "line"))));
    if !call.is_cut_off()
        && let Some(cause) = run.facts.diagnosis(index).and_then(|it| it.cause)
    {
        parts.push(cause.into_str().replace('_', " "));
    }
    parts.join(", ").into()
}

fn add_passage(page: &mut Page, passage: Passage) {
    page.line(Span(format!("  {}", passage.title), BOLD));
    add_lines(page, passage.body, passage.kind);
}

pub(super) fn add_diff(page: &mut Page, excerpt: Excerpt) {
    add_lines(page, excerpt, TextKind::Diff);
}

fn add_lines(page: &mut Page, excerpt: Excerpt, kind: TextKind) {
    let line = |Line { role, text, .. }| match role {
        LineRole::Added => Span(format!("+ {text}"), GOOD),
        LineRole::Removed => Span(format!("- {text}"), BAD),
        LineRole::Remark => Span(text, DIM),
        LineRole::Plain if kind == TextKind::Diff => Span(format!("  {text}"), PLAIN),
        LineRole::Plain => Span(text, PLAIN),
    };
    page.quote(excerpt.0.into_iter().map(line));
}
