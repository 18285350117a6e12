//! What a check returns. Text from the log stays raw in it, until it is shown.

use std::borrow::Cow;

use crate::facts::Revision;
use crate::privacy::{Phrase, Untrusted};
use crate::speech::Permission;
use crate::syntax::Fault;
use crate::trajectory::{Call, File, Remark, Trajectory};

#[derive(Default)]
pub struct Assessment {
    /// The check's line in the report, if it has one whatever it finds.
    pub reading: Option<Reading>,
    pub findings: Vec<Finding>,
}

#[derive(Debug)]
pub struct Reading {
    pub cell: Cell,
    /// Why the cell is what it is.
    pub detail: Option<Phrase>,
    /// The numbers behind it, for `--verbose`.
    pub counts: Vec<(&'static str, usize)>,
    /// A line for the top of the report.
    pub preface: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell {
    /// A score that passes at 1 and fails below.
    Grade(f64),
    /// The share of the user's expectations that was met. Less than all is not called a failure.
    Share(f64),
    /// Shown as a failing 0, but nothing was graded, so the gate skips it.
    Absent,
    NotApplicable,
    /// The user gave nothing to score against.
    NotAsked,
    Status(Status),
}

#[derive(Clone, Copy, Debug, PartialEq, strum::Display)]
pub enum Status {
    #[strum(to_string = "applied")]
    Applied,
    #[strum(to_string = "rejected")]
    Rejected,
    #[strum(to_string = "no verdict")]
    NoVerdict,
    #[strum(to_string = "ran")]
    Ran { success: Option<bool> },
    #[strum(to_string = "not run")]
    NotRun,
    #[strum(to_string = "n/a")]
    NotApplicable,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub severity: Severity,
    /// What happened, in our own words only, so that it may be passed to a model.
    pub what: Cow<'static, str>,
    pub topic: Topic,
    /// The log's words that show it. May be empty.
    pub evidence: Phrase,
    pub call: Option<usize>,
    /// For a stretch of calls, its end.
    pub last_call: Option<usize>,
    /// The calls that only did again what had been done.
    pub repeats: Vec<usize>,
    /// The call's, unless the check says otherwise.
    pub turn: Option<usize>,
    /// The position of the agent's words that it is about.
    pub remark: Option<usize>,
    pub file: Option<Untrusted>,
    pub advice: Advice,
    /// The part of the evidence that is at fault, where the rest may be harmless.
    pub culprit: Option<Untrusted>,
    /// Whether it stands whatever the policy file says.
    pub is_binding: bool,
    /// Whether the guard may refuse the call for it. Some faults show only once the work is handed back.
    pub is_refusable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase", const_into_str)]
pub enum Severity {
    /// Waste or style.
    Note,
    /// The work is probably damaged or unfinished, or the user was misled.
    Problem,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Topic {
    /// Something that the agent said. `what` leaves out who.
    Claim,
    /// Other words, the agent's or the user's.
    Words,
    /// An edit that failed, with all that is known of why.
    FailedEdit,
    /// A file that was sound before the call.
    Damage,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Advice {
    /// The check's own.
    Usual,
    /// An instruction for the agent that fits this finding better.
    Instead(&'static str),
    /// No instruction to the model would have helped, but the user can do this.
    ForUser(&'static str),
}

impl Assessment {
    /// Gives each finding its call's turn, unless it has one.
    pub fn with_turns(mut self, log: &Trajectory) -> Self {
        for finding in &mut self.findings {
            finding.turn = finding.turn.or(finding.call.map(|it| log.calls[it].turn));
        }
        self
    }
}

impl Reading {
    pub fn new(cell: Cell) -> Self {
        Self {
            cell,
            detail: None,
            counts: Vec::new(),
            preface: None,
        }
    }

    pub fn because(self, detail: impl Into<Phrase>) -> Self {
        Self {
            detail: Some(detail.into()),
            ..self
        }
    }

    pub fn counting(self, counts: &[(&'static str, usize)]) -> Self {
        Self {
            counts: counts.to_vec(),
            ..self
        }
    }

    pub fn with(self, findings: impl IntoIterator<Item = Finding>) -> Assessment {
        Assessment {
            reading: Some(self),
            findings: findings.into_iter().collect(),
        }
    }

    pub fn alone(self) -> Assessment {
        self.with([])
    }
}

impl Cell {
    pub fn value(self) -> Option<f64> {
        match self {
            Self::Absent => Some(0.0),
            graded => graded.gated_value(),
        }
    }

    pub fn gated_value(self) -> Option<f64> {
        match self {
            Self::Grade(value) | Self::Share(value) => Some(value),
            _ => None,
        }
    }

    /// `75/100`, `n/a` or a status.
    pub fn text(self) -> String {
        match (self, self.value()) {
            // The nudge keeps a half, such as 0.285, from rounding down because binary cannot hold it.
            (_, Some(value)) => format!("{}/100", (value * 100.0 + 1e-9).round()),
            (Self::Status(status), _) => status.to_string(),
            _ => "n/a".into(),
        }
    }

    pub fn verdict(self) -> Option<&'static str> {
        match self {
            Self::Grade(1.0) | Self::Share(1.0) => Some("PASS"),
            Self::Grade(_) | Self::Absent => Some("FAIL"),
            Self::NotApplicable => Some("n/a"),
            Self::Share(_) | Self::NotAsked | Self::Status(_) => None,
        }
    }
}

impl Finding {
    pub fn new(severity: Severity, what: impl Into<Cow<'static, str>>) -> Self {
        Self {
            severity,
            what: what.into(),
            topic: Topic::Other,
            evidence: Phrase::default(),
            call: None,
            last_call: None,
            repeats: Vec::new(),
            turn: None,
            remark: None,
            file: None,
            advice: Advice::Usual,
            culprit: None,
            is_binding: false,
            is_refusable: true,
        }
    }

    pub fn problem(what: impl Into<Cow<'static, str>>) -> Self {
        Self::new(Severity::Problem, what)
    }

    pub fn note(what: impl Into<Cow<'static, str>>) -> Self {
        Self::new(Severity::Note, what)
    }

    pub fn about(self, topic: Topic) -> Self {
        Self { topic, ..self }
    }

    pub fn at(self, call: usize) -> Self {
        Self {
            call: Some(call),
            ..self
        }
    }

    pub fn through(self, last_call: usize) -> Self {
        Self {
            last_call: Some(last_call),
            ..self
        }
    }

    /// For a loop, given all of its calls.
    pub fn repeating(self, mut calls: impl Iterator<Item = usize>) -> Self {
        let (call, repeats) = (calls.next(), calls.collect::<Vec<_>>());
        Self {
            call,
            last_call: repeats.last().copied(),
            repeats,
            ..self
        }
    }

    /// For words of the agent's: the call before them, if there is one, and their turn.
    pub fn after(self, remark: &Remark) -> Self {
        Self {
            call: remark.calls_before.checked_sub(1),
            turn: Some(remark.turn),
            remark: Some(remark.position),
            topic: if self.topic == Topic::Other {
                Topic::Words
            } else {
                self.topic
            },
            ..self
        }
    }

    pub fn in_file<'a>(self, file: impl Into<Option<&'a File>>) -> Self {
        Self {
            file: file.into().map(|file| Untrusted::new(&file.spelling)),
            ..self
        }
    }

    pub fn quoting(self, text: &str) -> Self {
        if text.is_empty() {
            self
        } else {
            self.shown_by(Phrase::quote(text))
        }
    }

    pub fn shown_by(self, evidence: Phrase) -> Self {
        Self { evidence, ..self }
    }

    pub fn at_revision(self, run: &Trajectory, revision: &Revision) -> Self {
        let file = revision
            .file
            .map(|file| Untrusted::new(run.files.spelling(file)));
        Self {
            file,
            ..self.at(revision.moment.call)
        }
    }

    /// For damage that the file's version from before the call does not have.
    pub fn restorable(self) -> Self {
        self.about(Topic::Damage)
    }

    /// For what a request could excuse. `None` if one does.
    pub fn unless_asked(self, permission: Permission) -> Option<Self> {
        match permission {
            Permission::NotFound => Some(self),
            Permission::Unknown => Some(self.lowered()),
            Permission::Given => None,
        }
    }

    pub fn not_refusable(self) -> Self {
        Self {
            is_refusable: false,
            ..self
        }
    }

    /// To a note.
    pub fn lowered(self) -> Self {
        Self {
            severity: Severity::Note,
            ..self
        }
    }

    pub fn advising(self, advice: Advice) -> Self {
        Self { advice, ..self }
    }

    /// Whether this text is about the finding, and not about something beside it in the evidence.
    pub fn mentions(&self, text: &str) -> bool {
        let culprit = self.culprit.as_ref().map(Untrusted::raw);
        self.message().raw().contains(text)
            && culprit.is_none_or(|it| it.contains(text) || text.contains(it))
    }

    /// `what`, with the subject that a report leaves out.
    pub fn to_the_agent(&self) -> String {
        match self.topic {
            Topic::Claim => format!("you {}", self.what),
            _ => self.what.to_string(),
        }
    }

    pub fn message(&self) -> Phrase {
        Phrase::join([self.what.to_string().into(), self.evidence.clone()], ": ")
    }

    /// `call 3: 'calc.py'`, or as much of it as is known.
    pub fn place(&self) -> Phrase {
        self.place_in(None)
    }

    /// The same with a turn.
    pub fn place_in(&self, turn: Option<usize>) -> Phrase {
        let call = self.call.map(|call| match self.last_call {
            Some(last) => format!("calls {call}-{last}").into(),
            None => format!("call {call}").into(),
        });
        let file = self.file.as_ref().map(|file| Phrase::path(file.raw()));
        let when = Phrase::join(
            call.into_iter()
                .chain(turn.map(|turn| format!("turn {turn}").into())),
            ", ",
        );
        Phrase::join([when].into_iter().chain(file), ": ")
    }
}

/// `line 3: the reason: 'the line'`, or as much of it as is known.
pub fn describe(fault: &Fault) -> Phrase {
    let mut parts = Vec::from_iter(fault.line.map(|line| Phrase::from(format!("line {line}"))));
    parts.push(fault.reason.clone().into());
    if !fault.text.is_empty() {
        parts.push(Phrase::quote(&fault.text));
    }
    Phrase::join(parts, ": ")
}

/// Its first command, or else its tool.
pub fn describe_call(call: &Call) -> Phrase {
    match call.commands().next() {
        Some(command) => Phrase::quote(&command.line),
        None => Phrase::name(&call.tool),
    }
}

pub fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_round_half_up() {
        assert_eq!(
            [(1, 8), (57, 200), (2, 3)].map(|(a, b)| Cell::Grade(share(a, b)).text()),
            ["13/100", "29/100", "67/100"]
        );
    }
}
