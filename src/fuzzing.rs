//! What the fuzz targets call.

pub use crate::syntax::{
    definitions, json, patch, path, prose, search_replace, secrets, shell, source, test_run,
    xml_calls,
};

use crate::checks::{Expectations, Run};
use crate::load::Log;
use crate::policy::Policy;
use crate::render::{self, report::View};
use crate::report::{Detail, Report};

/// The report on a log in each format, or nothing if it is refused.
pub fn reports(bytes: &[u8]) -> Vec<String> {
    let expected = Expectations {
        test_cmd: Some("t".into()),
        ..Expectations::default()
    };
    let Ok(log) = Log::from_reader("fuzz", bytes) else {
        return Vec::new();
    };
    let (Ok(report), Ok(run)) = (
        &Report::new(
            &log,
            &Policy::expecting(expected.clone()),
            Detail::WithCalls,
        ),
        log.trajectory(None),
    ) else {
        return Vec::new();
    };
    std::hint::black_box(crate::share::redacted(&log, report, None).is_ok());
    let view = View {
        advice: true,
        verbose: true,
        ..View::new(report)
    };
    vec![
        view.page().text(Some(80)),
        view.page().markdown(),
        render::json::report(report),
        render::html::run(report, &Run::new(&run, &expected), &jiff::tz::TimeZone::UTC),
    ]
}
