//! What the fuzz targets call.

pub use crate::privacy::{personal, secrets};
pub use crate::syntax::{
    definitions, failure, garbling, hunk, json, patch, path, path_pattern, prose, search_replace,
    shell, source, sql, tally, written_call, xml_calls,
};

pub use crate::speech::read as speech;

use crate::agent::{Running, guard};
use crate::analysis::{Analysis, bill::Bill, diff::Diff};
use crate::change::RunChange;
use crate::checks::Expectations;
use crate::load::{HookPayload, Log};
use crate::policy::Policy;
use crate::render::{self, cost::CostReport, diff::Patch, report::View};

/// The report on a log in each format, or nothing if it is refused.
pub fn reports(bytes: &[u8]) -> Vec<String> {
    let expected = Expectations {
        test_cmd: Some("t".into()),
        ..Expectations::default()
    };
    let Ok(log) = Log::from_reader("fuzz", bytes) else {
        return Vec::new();
    };
    let Ok(run) = log.whole_run() else {
        return Vec::new();
    };
    let analysis = Analysis::new(&run, &Policy::expecting(expected)).with_calls();
    let report = &analysis.report;
    std::hint::black_box(crate::share::redacted(&log, report, None).is_ok());
    let change = RunChange::in_log(&analysis.run.facts, 0..run.calls.len());
    let diff = Diff::of(&change, &Default::default());
    let view = View {
        advice: true,
        verbose: true,
        ..View::new(report)
    };
    vec![
        view.page().text(Some(80)),
        view.page().markdown(),
        render::json::report(report),
        render::html::run(&analysis, None, &jiff::tz::TimeZone::UTC),
        render::handoff::message(&analysis),
        CostReport {
            bill: Bill::of(analysis.run.log),
            analysis: &analysis,
        }
        .json(),
        Patch::of(&diff.files)
            .spans()
            .map(|it| it.0 + "\n")
            .collect(),
    ]
}

/// Why a policy file is refused, if it is.
pub fn policy_error(bytes: &[u8]) -> Option<String> {
    let folder = tempfile::tempdir().ok()?;
    std::fs::write(folder.path().join(crate::checks::POLICY_FILE), bytes).ok()?;
    Policy::of_folder(folder.path())
        .err()
        .map(|error| format!("{error:#}"))
}

/// The guard's answer to what its plugin sends.
pub fn refusal(bytes: &[u8]) -> Option<String> {
    let (payload, live) = HookPayload::read_with_log(bytes).ok()?;
    std::hint::black_box(payload.prompt());
    let running = Running {
        log: None,
        folder: "/no/such/project".into(),
        policy: Policy::default(),
        home: "/no/such/home".into(),
    };
    guard::objection(&payload, &live, &running)
}
