//! The JSON formats. They are spelled out here, apart from the internal types, because keys are promises:
//! one may be added, never removed or retyped.

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::{Value, json};

use crate::checks::{self, Cell, Status};
use crate::load;
use crate::report::history::{History, Recurrence, Tally};
use crate::report::{CallSummary, Report, Reported, Unreadable};
use crate::trajectory::{Format, Usage};

const SCHEMA: u32 = 1;

#[derive(serde::Serialize)]
struct Document<T> {
    schema: u32,
    #[serde(flatten)]
    body: T,
}

pub fn document(body: impl Serialize) -> String {
    serde_json::to_string_pretty(&Document {
        schema: SCHEMA,
        body,
    })
    .unwrap_or_default()
        + "\n"
}

/// A report's members, less `schema`.
struct Body<'a>(&'a Report);

impl Serialize for Body<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let report = self.0;
        let statuses = || {
            report
                .readings
                .iter()
                .filter_map(|(check, reading)| match reading.cell {
                    Cell::Status(status) => Some((check.name, status_value(status))),
                    _ => None,
                })
        };
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("session", &session(report))?;
        if let Some(calls) = &report.calls {
            map.serialize_entry("calls", &Each(calls, call))?;
        }
        map.serialize_entry("call_count", &report.totals.calls)?;
        let scores =
            checks::scores().map(|check| (check.name, report.cell(check).and_then(Cell::value)));
        map.serialize_entry("scores", &scores.collect::<Value>())?;
        for check in checks::ALL
            .iter()
            .filter(|check| matches!(check.kind, checks::Kind::Status(_)))
        {
            map.serialize_entry(
                check.name,
                &statuses()
                    .find(|(name, _)| *name == check.name)
                    .map(|(_, value)| value),
            )?;
        }
        map.serialize_entry("findings", &Each(&report.findings, finding))?;
        map.serialize_entry(
            "subagents",
            &Each(
                &report.subagents,
                |_, other| json!({"agent": other.agent, "path": other.path}),
            ),
        )?;
        map.serialize_entry("clean", &report.is_clean())?;
        map.end()
    }
}

/// A list that makes each item's JSON only as it is written.
pub struct Each<'a, T, J>(pub &'a [T], pub fn(usize, &'a T) -> J);

impl<T, J: Serialize> Serialize for Each<'_, T, J> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(
            self.0
                .iter()
                .enumerate()
                .map(|(index, item)| self.1(index, item)),
        )
    }
}

pub fn report(report: &Report) -> String {
    document(Body(report))
}

/// A report as a member of a larger document.
pub fn nested(report: &Report) -> impl Serialize {
    Document {
        schema: SCHEMA,
        body: Body(report),
    }
}

/// For `compare`, and with its summary for `history`.
pub fn runs(runs: &[Report], unreadable: &[Unreadable], history: Option<&History>) -> String {
    #[derive(serde::Serialize)]
    struct Runs<R, U> {
        runs: R,
        unreadable: U,
        #[serde(flatten)]
        summary: Option<Value>,
    }
    document(Runs {
        runs: Each(runs, |_, run| nested(run)),
        unreadable: Each(
            unreadable,
            |_, log| json!({"path": log.path, "error": log.error}),
        ),
        summary: history.map(summary),
    })
}

fn summary(history: &History) -> Value {
    let tally = |key: &str, name: Value, tally: &Tally| {
        with_usage(
            tally.usage,
            json!({
                key: name,
                "runs": tally.runs,
                "runs_with_problem": tally.with_problem,
                "edits": tally.edits,
                "failed_edits": tally.failed_edits,
            }),
        )
    };
    let models = history
        .models
        .iter()
        .map(|(model, of)| tally("model", json!(model), of));
    let weeks = history
        .weeks
        .iter()
        .map(|(monday, of)| tally("week", json!(monday.to_string()), of));
    json!({
        "checks": recurrences(&history.checks),
        "models": models.collect::<Value>(),
        "weeks": weeks.collect::<Value>(),
    })
}

pub fn recurrences(all: &[Recurrence]) -> Value {
    all.iter()
        .map(|it| json!({"check": it.check.name, "runs": it.runs, "findings": it.findings}))
        .collect()
}

fn session(report: &Report) -> Value {
    let session = &report.session;
    with_usage(
        session.usage,
        json!({
            "id": session.id,
            "path": load::shown(&session.path),
            "format": if session.format == Format::Task { "task" } else { "messages" },
            "source": session.source,
            "cut_off": report.is_cut_off(),
            "title": session.title,
            "model": session.model,
            "workspace": session.workspace,
            "started_at": session.started_at.map(|time| time.to_string()),
        }),
    )
}

pub fn with_usage(usage: Usage, mut object: Value) -> Value {
    object["input_tokens"] = json!(usage.input_tokens);
    object["output_tokens"] = json!(usage.output_tokens);
    object["cache_tokens"] = json!(usage.cache_tokens);
    object["cost"] = json!(usage.cost);
    object
}

fn call(index: usize, call: &CallSummary) -> Value {
    json!({"index": index, "tool": call.tool, "outcome": call.outcome.name(), "files": call.files, "error": call.error})
}

fn finding(_: usize, found: &Reported) -> Value {
    json!({
        "check": found.check.name,
        "severity": found.finding.severity.name(),
        "call": found.finding.call,
        "file": found.finding.file,
        "agent": found.agent,
        "message": found.finding.message(),
        "advice": found.advice(),
    })
}

fn status_value(status: Status) -> Value {
    match status {
        Status::Applied => json!("applied"),
        Status::Rejected => json!("rejected"),
        Status::NoVerdict => json!("no_verdict"),
        Status::Ran { success } => json!({"status": "ran", "success": success}),
        Status::NotRun => json!({"status": "not_run", "success": null}),
        Status::NotApplicable => json!({"status": "not_applicable", "success": null}),
    }
}
