//! The JSON formats. Keys are promises: one may be added, never removed or retyped.

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::analysis::history::{Group, Grouping, History, Recurrence, Tally};
use crate::analysis::{
    CallSummary, ChangedFile, EffectSummary, Report, Reported, Subagent, TurnSummary, Unreadable,
    VerificationSummary,
};
use crate::checks::{self, Cell, Method, Status};
use crate::policy::{Verdict, Waived};
use crate::privacy::{Untrusted, shorten_start, shown};
use crate::trajectory::Usage;

const SCHEMA: u32 = 1;

#[derive(Serialize)]
struct WithSchema<T> {
    schema: u32,
    #[serde(flatten)]
    body: T,
}

pub fn document(body: impl Serialize) -> String {
    serde_json::to_string_pretty(&with_schema(body)).unwrap_or_default() + "\n"
}

fn with_schema<T>(body: T) -> WithSchema<T> {
    WithSchema {
        schema: SCHEMA,
        body,
    }
}

#[derive(Serialize)]
struct ReportJson<'a> {
    verdict: Verdict,
    reasons: Vec<String>,
    basis: crate::analysis::Basis,
    session: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    calls: Option<Each<'a, CallSummary, Value>>,
    turns: Each<'a, TurnSummary, Value>,
    changes: &'a [ChangedFile],
    verifications: Each<'a, VerificationSummary, Value>,
    effects: &'a [EffectSummary],
    call_count: usize,
    scores: Value,
    #[serde(flatten)]
    statuses: Value,
    findings: Vec<Value>,
    subagents: &'a [Subagent],
    clean: bool,
}

fn body(report: &Report) -> ReportJson<'_> {
    let scores = checks::scores().map(|it| (it.name, report.cell(it).and_then(Cell::value)));
    let statuses = checks::ALL
        .iter()
        .filter(|it| matches!(it.method, Method::Status(_)));
    let findings = report.findings.iter().chain(&report.accepted);
    ReportJson {
        verdict: report.verdict(),
        basis: report.work.basis,
        reasons: report
            .reasons()
            .iter()
            .map(|it| it.words.to_string())
            .collect(),
        session: session(report),
        calls: report.calls.as_ref().map(|calls| Each(calls, call)),
        turns: Each(&report.turns, turn),
        changes: &report.work.changes,
        verifications: Each(&report.work.verifications, verification),
        effects: &report.work.effects,
        call_count: report.totals.calls,
        scores: scores.collect(),
        statuses: statuses
            .map(|it| (it.name, status(report.cell(it))))
            .collect(),
        findings: findings.map(|it| finding(it, report.stands(it))).collect(),
        subagents: &report.subagents,
        clean: report.is_clean(),
    }
}

/// A list that makes each item's JSON only as it is written.
pub struct Each<'a, T, J>(pub &'a [T], pub fn(usize, &'a T) -> J);

impl<T, J: Serialize> Serialize for Each<'_, T, J> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let items = self.0.iter().enumerate();
        serializer.collect_seq(items.map(|(index, item)| self.1(index, item)))
    }
}

pub fn report(report: &Report) -> String {
    document(body(report))
}

/// A report as a member of a larger document.
pub fn nested(report: &Report) -> impl Serialize {
    with_schema(body(report))
}

/// For `compare`, and with its summary for `history`.
pub fn runs(
    runs: &[Report],
    unreadable: &[Unreadable],
    history: Option<(&History, Grouping)>,
) -> String {
    #[derive(Serialize)]
    struct Runs<R, U> {
        runs: R,
        unreadable: U,
        #[serde(flatten)]
        summary: Option<Value>,
    }
    document(Runs {
        runs: Each(runs, |_, run| nested(run)),
        unreadable,
        summary: history.map(summary),
    })
}

fn summary((history, by): (&History, Grouping)) -> Value {
    let groups = |by: Grouping| -> Value {
        let named = |group: Group| {
            let mut object = tally(&group.tally);
            object[by.into_str()] = json!(text(&group.name, 1000));
            object
        };
        history.groups(by).into_iter().map(named).collect()
    };
    let costly = history
        .findings()
        .into_iter()
        .filter(|it| it.cost > Some(0.0));
    let waste =
        costly.map(|it| json!({"check": it.kind.name, "findings": it.priced, "cost": it.cost}));
    let causes = history.causes().into_iter();
    let causes = causes.map(|it| json!({"cause": it.kind, "edits": it.times, "cost": it.cost}));
    json!({
        "total": tally(&history.total),
        "checks": recurrences(&history.problems()),
        "waste": waste.collect::<Value>(),
        "causes": causes.collect::<Value>(),
        "models": groups(Grouping::Model),
        "weeks": groups(Grouping::Week),
        "groups": groups(by),
    })
}

fn tally(tally: &Tally) -> Value {
    let counts = json!({
        "runs": tally.runs,
        "runs_with_problem": tally.with_problem,
        "rated_runs": tally.rate.runs,
        "rated_with_problem": tally.rate.with_problem,
        "edits": tally.edits,
        "failed_edits": tally.failed_edits,
        "runs_with_cost": tally.with_cost,
        "uncached_cost": tally.uncached_cost,
        "wasted_cost": tally.waste.total(),
    });
    with_usage(tally.usage, counts)
}

pub fn recurrences(all: &[Recurrence]) -> Value {
    all.iter()
        .map(|it| json!({"check": it.kind.name, "runs": it.runs.len(), "findings": it.times}))
        .collect()
}

pub fn session(report: &Report) -> Value {
    let (session, usage) = (&report.session, report.session.usage);
    let facts = json!({
        "id": (!session.is_anonymous).then(|| session.id.shortened(200)),
        "path": shown(&session.path),
        "format": session.form,
        "source": text(&session.source, 60),
        "cut_off": report.is_cut_off(),
        "abridged": session.abridged,
        "compactions": session.compactions,
        "checked": report.work.checked,
        "ending": report.ending.name(),
        "stop_reason": report.ending.stop_reason(),
        "title": text(&session.title, 200),
        "model": text(&session.model, 100),
        "workspace": text(&session.workspace, 1000),
        "started_at": time(session.started_at),
        "seconds": session.seconds(),
        "wasted_cost": report.totals.waste.total(),
        "prompt_tokens": usage.prompt_tokens(),
        "cache_read_tokens": usage.cache_read_tokens,
        "cache_write_tokens": usage.cache_write_tokens,
    });
    with_usage(usage, facts)
}

fn text(text: &Option<Untrusted>, max_chars: usize) -> Option<String> {
    text.as_ref().map(|text| text.shortened(max_chars))
}

fn path(path: &Untrusted) -> String {
    shorten_start(path.raw(), 1000)
}

fn time(time: Option<jiff::Timestamp>) -> Option<String> {
    time.map(|time| time.to_string())
}

pub fn with_usage(usage: Usage, mut object: Value) -> Value {
    object["input_tokens"] = json!(usage.input_tokens);
    object["output_tokens"] = json!(usage.output_tokens);
    object["cache_tokens"] = json!(usage.cache_tokens);
    object["cost"] = json!(usage.cost);
    object
}

fn turn(index: usize, turn: &TurnSummary) -> Value {
    json!({
        "index": index,
        "prompt": text(&turn.prompt, 500),
        "started_at": time(turn.started_at),
        "seconds": turn.seconds,
        "first_call": (!turn.calls.is_empty()).then_some(turn.calls.start),
        "call_count": turn.calls.len(),
        "cost": turn.cost,
        "end": turn.end,
        "complaint": turn.is_a_complaint,
    })
}

fn call(index: usize, call: &CallSummary) -> Value {
    json!({
        "index": index,
        "tool": call.tool.shortened(100),
        "outcome": call.outcome,
        "files": call.files.iter().map(path).collect::<Value>(),
        "error": text(&call.error, 300),
        "cause": call.cause,
        "why": call.why.as_ref().map(ToString::to_string),
        "turn": call.turn,
        "time": time(call.time),
        "cost": call.cost,
    })
}

fn verification(_: usize, run: &VerificationSummary) -> Value {
    json!({
        "call": run.call,
        "kind": run.kind.name(),
        "source": run.source,
        "command": text(&run.command, 300),
        "result": run.verdict.name(),
        "passed": run.passed,
        "failed": run.failed,
        "skipped": run.skipped,
        "scope": run.scope,
    })
}

fn finding(found: &Reported, stands: bool) -> Value {
    json!({
        "check": found.check.name,
        "severity": found.finding.severity.into_str(),
        "stands": stands,
        "call": found.finding.call,
        "last_call": found.finding.last_call,
        "turn": found.finding.turn,
        "file": found.finding.file.as_ref().map(path),
        "agent": text(&found.agent, 100),
        "message": found.finding.message().to_string(),
        "advice": found.advice(),
        "remedy": found.remedy(),
        "fix": found.fix(),
        "cost": found.cost,
        "accepted": found.accepted().map(|reason| reason.shortened(300)),
        "waiver_expired": match found.waived {
            Some(Waived::Expired(last_day)) => Some(last_day.to_string()),
            _ => None,
        },
    })
}

fn status(cell: Option<Cell>) -> Value {
    let Some(Cell::Status(status)) = cell else {
        return Value::Null;
    };
    match status {
        Status::Applied => json!("applied"),
        Status::Rejected => json!("rejected"),
        Status::NoVerdict => json!("no_verdict"),
        Status::Ran { success } => json!({"status": "ran", "success": success}),
        Status::NotRun => json!({"status": "not_run", "success": null}),
        Status::NotApplicable => json!({"status": "not_applicable", "success": null}),
    }
}
