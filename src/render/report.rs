//! The report on one run. People grep its lines, so each starts as the Python tool's does.

use std::collections::HashMap;
use std::fmt::{self, Display, Formatter};

use super::page::Align::{Left, Right};
use super::page::{Page, Span};
use super::{
    BAD, BOLD, DIM, GOOD, PLAIN, WARN, cell_style, cell_with_verdict, cost, severity_style, tokens,
};
use crate::checks::{self, Cell, Check, Reading};
use crate::report::{CallSummary, Report, Reported};
use crate::trajectory::{Form, Outcome};
use crate::words::{Phrase, Untrusted, count};

/// The width of a line's name. The Python tool's is the same.
const NAME: usize = 15;
const LINES_PER_CHECK: usize = 5;

pub struct View<'a> {
    pub report: &'a Report,
    pub advice: bool,
    pub verbose: bool,
}

impl Display for View<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let report = self.report;
        writeln!(f, "{}", BOLD.style(self.title()))?;
        if self.verbose {
            self.facts().iter().try_for_each(|(name, value)| {
                writeln!(f, "  {} {value}", DIM.style(format!("{name:<13}")))
            })?;
        }
        for preface in report
            .readings
            .iter()
            .flat_map(|(_, reading)| &reading.preface)
        {
            writeln!(f, "{}", DIM.style(format!("note: {preface}")))?;
        }
        for (check, reading) in &report.readings {
            self.write_reading(f, check, reading)?;
        }
        for &check in checks::ALL {
            self.write_findings(f, check)?;
        }
        if self.verbose && report.totals.calls > 0 {
            self.write_timeline(f)?;
        }
        if self.advice && !report.findings.is_empty() {
            writeln!(
                f,
                "\n{}",
                BOLD.style("advice (what to tell the agent next time):")
            )?;
            for (check, advice) in self.advice() {
                writeln!(
                    f,
                    "  {}\n    {}",
                    BOLD.style(format!("[{}]", check.name)),
                    advice.join("\n    ")
                )?;
                writeln!(f, "    {}", DIM.style(format!("Limit: {}", check.limit)))?;
            }
        }
        self.footer().map_or(Ok(()), |Span(text, style)| {
            writeln!(f, "{}", style.style(text))
        })
    }
}

impl View<'_> {
    pub fn markdown(&self) -> String {
        let report = self.report;
        let mut page = Page::default();
        page.heading(self.title());
        if self.verbose {
            page.table(
                &[("session", Left), ("", Left)],
                self.facts()
                    .into_iter()
                    .map(|(name, value)| vec![name.into(), value.into()]),
            );
        }
        let reading = |(check, reading): &(&Check, Reading)| {
            vec![
                check.name.into(),
                cell_with_verdict(reading.cell).into(),
                reading.detail.clone().unwrap_or_default().into(),
            ]
        };
        page.table(
            &[("check", Left), ("result", Left), ("why", Left)],
            report.readings.iter().map(reading),
        );
        let finding = |found: &Reported| {
            vec![
                found.check.name.into(),
                found.finding.severity.name().into(),
                found.line().into(),
            ]
        };
        page.table(
            &[
                ("finding", Left),
                ("severity", Left),
                ("what and where", Left),
            ],
            report.findings.iter().map(finding),
        );
        if self.verbose {
            let row = |(index, call): (usize, &CallSummary)| {
                vec![
                    index.into(),
                    call.tool.shortened(100).into(),
                    call.outcome.name().into(),
                    subject(call).into(),
                ]
            };
            page.table(
                &[
                    ("call", Right),
                    ("tool", Left),
                    ("outcome", Left),
                    ("subject", Left),
                ],
                report.calls.iter().flatten().enumerate().map(row),
            );
        }
        if self.advice {
            let row = |(check, advice): (&Check, Vec<String>)| {
                vec![
                    check.name.into(),
                    advice.join(" ").into(),
                    check.limit.into(),
                ]
            };
            page.table(
                &[("advice", Left), ("tell the agent", Left), ("limit", Left)],
                self.advice().map(row),
            );
        }
        self.footer()
            .into_iter()
            .for_each(|footer| page.line(footer));
        page.markdown()
    }

    fn title(&self) -> String {
        let (session, calls) = (
            &self.report.session,
            count(self.report.totals.calls, "tool call"),
        );
        let kind = match session.form {
            Form::Task | Form::Export | Form::Ui => "extension session",
            Form::Messages | Form::Stream => "session",
        };
        format!(
            "clinescope report - {kind} '{}' ({calls})",
            session.id.shortened(200)
        )
    }

    fn facts(&self) -> Vec<(&'static str, String)> {
        let session = &self.report.session;
        let facts = [
            ("title", session.title.as_ref().map(Untrusted::quoted)),
            ("model", session.model.as_ref().map(|it| it.shortened(200))),
            (
                "workspace",
                session.workspace.as_ref().map(|it| it.shortened(200)),
            ),
            (
                "source",
                session.source.as_ref().map(|it| it.shortened(200)),
            ),
            (
                "started",
                session.started_at.map(|time| format!("{time:.0}")),
            ),
            (
                "tokens",
                session.usage.tokens().map(|_| tokens(session.usage)),
            ),
            ("cost", session.usage.cost.map(|_| cost(session.usage))),
        ];
        let subagents = self
            .report
            .subagents
            .iter()
            .map(|other| ("sub-agent", other.agent.shortened(100)));
        facts
            .into_iter()
            .filter_map(|(name, value)| Some((name, value?)))
            .chain(subagents)
            .collect()
    }

    fn write_reading(
        &self,
        f: &mut Formatter<'_>,
        check: &Check,
        reading: &Reading,
    ) -> fmt::Result {
        let cell = reading.cell;
        let value = match (cell, cell.verdict()) {
            (Cell::Status(status), _) => status.word().to_owned(),
            (_, Some(verdict)) => format!("{:>7}  {verdict}", cell.text()),
            (_, None) => format!("{:>7}", cell.text()),
        };
        write!(f, "{:<NAME$} {}", check.name, cell_style(cell).style(value))?;
        if let Some(detail) = &reading.detail {
            let style = if cell_style(cell) == BAD { PLAIN } else { DIM };
            write!(f, "   {}", style.style(format!("({detail})")))?;
        }
        writeln!(f)?;
        let own = self
            .report
            .findings
            .iter()
            .filter(|found| found.check == check && found.agent.is_none());
        for found in own
            .filter(|found| found.finding.advice != checks::Advice::Usual)
            .take(LINES_PER_CHECK)
        {
            writeln!(f, "{:NAME$} {}", "", found.line())?;
        }
        if self.verbose && !reading.counts.is_empty() {
            let counts: Vec<String> = reading
                .counts
                .iter()
                .map(|(name, n)| format!("{name}: {n}"))
                .collect();
            writeln!(f, "{:NAME$} {}", "", DIM.style(counts.join(", ")))?;
        }
        Ok(())
    }

    /// The findings that the check's own line does not already cover.
    fn write_findings(&self, f: &mut Formatter<'_>, check: &Check) -> fmt::Result {
        let has_line = self.report.cell(check).is_some();
        let mut findings = self
            .report
            .findings
            .iter()
            .filter(|found| found.check == check && (!has_line || found.agent.is_some()));
        for found in findings.by_ref().take(if self.verbose {
            usize::MAX
        } else {
            LINES_PER_CHECK
        }) {
            let severity = found.finding.severity;
            let mark = if severity == checks::Severity::Note {
                "note: "
            } else {
                ""
            };
            writeln!(
                f,
                "{} {mark}{}",
                severity_style(severity).style(format!("{:<NAME$}", check.name)),
                found.line()
            )?;
        }
        match findings.count() {
            0 => Ok(()),
            more => writeln!(
                f,
                "{:NAME$} {}",
                "",
                DIM.style(format!("and {more} more; --verbose lists them"))
            ),
        }
    }

    fn write_timeline(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut pinned: HashMap<usize, Vec<&Reported>> = HashMap::new();
        for found in self
            .report
            .findings
            .iter()
            .filter(|found| found.agent.is_none())
        {
            found
                .finding
                .call
                .into_iter()
                .for_each(|call| pinned.entry(call).or_default().push(found));
        }
        let calls = self.report.calls.as_deref().unwrap_or_default();
        let width = calls
            .iter()
            .map(|call| call.tool.raw().len())
            .max()
            .unwrap_or(0)
            .min(26);
        writeln!(f, "\n{}", BOLD.style("timeline:"))?;
        for (index, call) in calls.iter().enumerate() {
            let style = match call.outcome {
                Outcome::Ok => GOOD,
                Outcome::Failed => BAD,
                Outcome::Denied => WARN,
                Outcome::Skipped | Outcome::Interrupted | Outcome::Unknown => DIM,
            };
            let row = format!(
                "{index:>5}  {}  {:<width$}  {}",
                style.style(format!("{:<7}", call.outcome.name())),
                call.tool.shortened(100),
                subject(call)
            );
            writeln!(f, "{}", row.trim_end())?;
            for found in pinned.get(&index).into_iter().flatten() {
                let name =
                    severity_style(found.finding.severity).style(format!("^ {}", found.check.name));
                writeln!(f, "{:7}{name}: {}", "", found.finding.message())?;
            }
        }
        Ok(())
    }

    fn advice(&self) -> impl Iterator<Item = (&'static Check, Vec<String>)> {
        checks::ALL.iter().filter_map(|&check| {
            let mut all: Vec<String> = Vec::new();
            for found in self
                .report
                .findings
                .iter()
                .filter(|found| found.check == check)
            {
                let remedy = found
                    .remedy()
                    .map(|remedy| format!("For you, not the agent: {remedy}"));
                let advice = remedy.or(found.advice().map(str::to_owned))?;
                all.extend((!all.contains(&advice)).then_some(advice));
            }
            (!all.is_empty()).then_some((check, all))
        })
    }

    fn footer(&self) -> Option<Span> {
        match (self.report.findings.is_empty(), self.report.is_clean()) {
            (false, _) => None,
            (true, true) => Some(Span("clean run - nothing to fix".into(), GOOD)),
            (true, false) => Some(Span("no tool calls - nothing was checked".into(), WARN)),
        }
    }
}

/// What a call was about, and Cline's complaint.
fn subject(call: &CallSummary) -> Phrase {
    let subject = if call.commands.is_empty() {
        Phrase::first_few(
            call.files.iter().map(|file| Phrase::path(file.raw())),
            3,
            "; ",
        )
    } else {
        Phrase::first_few(
            call.commands.iter().map(|line| Phrase::quote(line.raw())),
            3,
            "; ",
        )
    };
    let error = call.error.as_ref().map(|error| Phrase::quote(error.raw()));
    Phrase::join(
        [subject].into_iter().chain(call.why.clone().or(error)),
        " -> ",
    )
}
