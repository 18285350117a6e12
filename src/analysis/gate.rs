//! Holds reports to minimum scores and to the absence of findings.

use super::protected::Uncertainty;
use super::report::UNVERIFIED_LIMIT;
use super::{Attempt, Report, Reported};
use crate::change;
use crate::checks::{self, Cell, Status};
use crate::policy::{FailOn, Thresholds, Verdict};
use crate::privacy::{Phrase, quote_path};
use crate::trajectory::{Ending, Gap};
use crate::workspace::NoCheckpoint;

#[derive(Clone)]
pub struct Gatekeeper {
    pub thresholds: Thresholds,
    /// Whether a run that did not finish is judged as it stands.
    pub allow_unfinished: bool,
    /// Whether a policy file is looked for, which the run could have changed or removed.
    pub trusts_a_file: bool,
}

/// In order of precedence among several runs.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr, serde::Serialize,
)]
#[strum(serialize_all = "snake_case", const_into_str)]
#[serde(into = "&str")]
pub enum GateResult {
    Pass,
    /// Nothing was verified.
    Error,
    Fail,
}

pub struct Gate {
    pub name: &'static str,
    pub test: Test,
}

pub enum Test {
    /// `actual` is absent when the score does not apply.
    Minimum { minimum: f64, actual: Option<f64> },
    /// A line for each finding, or nothing if there was no call to look at.
    NoFindings(Option<Vec<Phrase>>),
    /// With those of its reasons that fail the gate.
    Verdict(Verdict, Vec<Phrase>),
}

pub struct GatedRun {
    pub attempt: Attempt,
    pub gates: Vec<Gate>,
    pub verdict: GateResult,
    /// Why nothing was verified.
    pub error: Option<String>,
    pub basis: GateBasis,
}

/// What the gate had to go by, besides the log.
#[derive(Clone, Default)]
pub struct GateBasis {
    /// Absent if nothing that was gated depends on the workspace.
    pub files: Option<change::Basis>,
    pub uncertainty: Option<Uncertainty>,
}

impl GateBasis {
    pub fn words(&self) -> Option<String> {
        Some(match self.files.as_ref()? {
            change::Basis::Log(why @ NoCheckpoint::Elsewhere) => {
                format!("judged by the log alone, because {why}")
            }
            change::Basis::Log(why) => {
                format!("judged by the log and the files' times, because {why}")
            }
            change::Basis::LastCommit => {
                "files were compared with the project as last committed".into()
            }
            change::Basis::Checkpoint => "files were compared with Cline's checkpoint".into(),
        })
    }
}

impl Gatekeeper {
    pub fn judge(&self, attempt: Attempt, basis: GateBasis) -> GatedRun {
        let gates = attempt
            .as_ref()
            .map(|report| self.gates(report))
            .unwrap_or_default();
        let failed = gates.iter().any(|gate| gate.passed() == Some(false));
        let error = match &attempt {
            Err(unreadable) => Some(unreadable.error.clone()),
            Ok(report) if report.is_cut_off() => {
                Some("the log is cut off; gate it once Cline has finished".into())
            }
            Ok(_) if failed => None,
            Ok(report) => self.left_unverified(report, &gates, &basis),
        };
        let verdict = match (&error, failed) {
            (Some(_), _) => GateResult::Error,
            (None, true) => GateResult::Fail,
            (None, false) => GateResult::Pass,
        };
        GatedRun {
            attempt,
            gates,
            verdict,
            error,
            basis,
        }
    }

    /// Why a run that failed no gate has still not passed.
    fn left_unverified(
        &self,
        report: &Report,
        gates: &[Gate],
        basis: &GateBasis,
    ) -> Option<String> {
        const ALLOW: &str = "--allow-unfinished judges it as it stands";
        // Scores are the lead's alone, so only findings depend on the sub-agents.
        let is_excused = |gap: &Gap| self.allow_unfinished && matches!(gap, Gap::Unfinished(_));
        let reason = if report.ending == Ending::Running && !self.allow_unfinished {
            format!("the run is still going; gate it once Cline has finished, or {ALLOW}")
        } else if report.ending.is_unfinished() && !self.allow_unfinished {
            let reason = report
                .ending
                .stop_reason()
                .map(|it| format!(" ({})", it.into_str()));
            format!(
                "the run stopped before it finished{}; {ALLOW}",
                reason.unwrap_or_default()
            )
        } else if !self.thresholds.fail_on.is_empty() && !report.gaps.iter().all(is_excused) {
            "part of the run, such as a sub-agent's work, could not be checked".into()
        } else if report.has_unverified_limit && self.thresholds.covers(checks::OVER_BUDGET) {
            UNVERIFIED_LIMIT.into()
        } else if let Some(Uncertainty::InDoubt(path)) = &basis.uncertainty {
            format!(
                "the protected file {} has changed, and nothing tells whether the run changed it; look at it yourself",
                quote_path(path)
            )
        } else if let Some(Uncertainty::GitFailed(error)) = &basis.uncertainty {
            format!("nothing tells whether the run changed a protected file, because {error}")
        } else if self.thresholds.covers(checks::TEST_CMD)
            && report.cell(checks::TEST_CMD) == Some(Cell::Status(Status::Ran { success: None }))
        {
            "the test command ran, but nothing shows that the tests passed; let it print its summary, or its exit code".into()
        } else if gates.iter().any(|gate| gate.passed().is_some()) {
            return None;
        } else if report.totals.calls == 0 {
            "the run made no tool call; --expected TOOL with --min-tool-selection 1 fails such a run".into()
        } else {
            "every gated score is n/a on this run; add --fail-on stop, which applies to any run"
                .into()
        };
        Some(reason)
    }

    fn gates(&self, report: &Report) -> Vec<Gate> {
        let minimums = self.thresholds.minimums.iter().map(|&(check, minimum)| {
            let actual = report.cell(check).and_then(Cell::gated_value);
            Gate {
                name: check.name,
                test: Test::Minimum { minimum, actual },
            }
        });
        let fail_on = &self.thresholds.fail_on;
        // A run must not pass by having taken its own fault out of the file.
        let tampering = report.findings.iter().find(|found| {
            self.trusts_a_file && found.finding.is_binding && !self.thresholds.covers(found.check)
        });
        let tampering = tampering.map(|found| FailOn::Check(found.check));
        let findings = fail_on.iter().chain(&tampering).map(|&fail_on| Gate {
            name: fail_on.name(),
            test: Test::of(report, fail_on),
        });
        minimums.chain(findings).collect()
    }
}

impl Test {
    fn of(report: &Report, fail_on: FailOn) -> Self {
        let lines: Vec<Phrase> = if let FailOn::Verdict(limit) = fail_on {
            let reasons = report.reasons().into_iter();
            reasons
                .filter(|it| it.verdict >= limit)
                .map(|it| match it.call {
                    Some(call) => it.words + format!(" (call {call})"),
                    None => it.words,
                })
                .collect()
        } else {
            let findings = report.findings.iter();
            findings
                .filter(|it| fail_on.matches(it.check, &it.finding))
                .map(Reported::named_line)
                .collect()
        };
        match fail_on {
            _ if report.totals.calls == 0 && lines.is_empty() => Self::NoFindings(None),
            FailOn::Verdict(_) => Self::Verdict(report.verdict(), lines),
            FailOn::AtLeast(_) | FailOn::Check(_) => Self::NoFindings(Some(lines)),
        }
    }
}

impl Gate {
    /// `None` if the gate was skipped.
    pub fn passed(&self) -> Option<bool> {
        match &self.test {
            Test::Minimum { minimum, actual } => actual.map(|actual| actual >= *minimum),
            Test::NoFindings(lines) => lines.as_ref().map(Vec::is_empty),
            Test::Verdict(_, reasons) => Some(reasons.is_empty()),
        }
    }

    pub fn verdict(&self) -> &'static str {
        self.passed()
            .map_or("skip", |passed| if passed { "pass" } else { "fail" })
    }
}

impl GateResult {
    /// There is no run only where nothing that is staged came from one.
    pub fn overall(runs: &[GatedRun]) -> Self {
        runs.iter()
            .map(|run| run.verdict)
            .max()
            .unwrap_or(Self::Pass)
    }
}
