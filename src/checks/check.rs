//! What a check is: its name, what it says about itself, and how it looks at a run.

use super::{Assessment, Expectation, Finding, Run, Severity};

pub struct Check {
    pub name: &'static str,
    /// A few words, for the table of checks.
    pub catches: &'static str,
    pub logs: Logs,
    pub measures: &'static str,
    /// How it can be wrong.
    pub limit: &'static str,
    /// One instruction for the agent. It must hold no text from a log, because it goes into prompts.
    pub advice: &'static str,
    /// What the user can do about a finding now.
    pub fix: &'static str,
    /// The severity of its findings, unless something excuses or worsens one.
    pub usual: Severity,
    pub reach: Reach,
    pub objection: Objection,
    pub method: Method,
}

/// The logs in which a check can find something, in the order of the table of checks.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Logs {
    Extension,
    All,
    WithTokens,
    WithPatches,
    /// Any, once the user has said what to hold the run to.
    Expecting(Expectation),
}

/// How far a check's advice travels.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// The report only: it concerns one run, or one user's expectations.
    Report,
    /// The rules file too, once it recurs.
    Rules,
    /// The running agent too, straight after the call, with this instruction.
    MidRun(&'static str),
}

/// What the guard does about a check's problems. Each text is an instruction for the agent.
#[derive(Clone, Copy, PartialEq)]
pub enum Objection {
    None,
    /// It refuses the call every time, because the user's policy says so.
    Always(&'static str),
    /// It refuses the call once, because that is only its own judgement.
    Once(&'static str),
    /// It sends the agent back once, if the problem is still open when the work is handed in.
    AtSubmit,
}

pub enum Method {
    /// A value from 0 to 1 that the gate can hold to a minimum.
    Score(fn(&Run) -> Assessment),
    /// A word in the report.
    Status(fn(&Run) -> Assessment),
    /// Silent unless it fires.
    Detector(fn(&Run) -> Vec<Finding>),
}

impl Check {
    /// The gate's flag for a score, less its dashes.
    pub fn minimum_flag(&self) -> String {
        format!("min-{}", self.name.replace('_', "-"))
    }

    /// How to put right what it found, where that differs from how to avoid it.
    pub fn mend(&self) -> Option<&'static str> {
        match self.reach {
            Reach::MidRun(mend) => Some(mend),
            Reach::Report | Reach::Rules => None,
        }
    }

    pub fn expectation(&self) -> Option<Expectation> {
        match self.logs {
            Logs::Expecting(expectation) => Some(expectation),
            _ => None,
        }
    }

    pub fn assess(&self, run: &Run) -> Assessment {
        let assessment = match self.method {
            Method::Score(assess) | Method::Status(assess) => assess(run),
            Method::Detector(detect) => Assessment {
                reading: None,
                findings: detect(run),
            },
        };
        assessment.with_turns(run.log)
    }
}

impl PartialEq for Check {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}
