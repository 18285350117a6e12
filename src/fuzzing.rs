//! What the fuzz targets call.

pub use crate::syntax::{
    definitions, json, patch, path, prose, search_replace, secrets, shell, source, test_run,
    xml_calls,
};

use crate::checks::Expectations;
use crate::load::Log;
use crate::render::{self, report::View};
use crate::report::{Detail, Report};

/// The report on a log in each format, or nothing if it is refused.
pub fn reports(bytes: &[u8]) -> Vec<String> {
    let expected = Expectations {
        test_cmd: Some("t".into()),
        ..Expectations::default()
    };
    let report = Log::from_reader("fuzz", bytes)
        .and_then(|log| Report::new(&log, &expected, Detail::WithCalls));
    let Ok(report) = &report else {
        return Vec::new();
    };
    let view = View {
        advice: true,
        verbose: true,
        ..View::new(report)
    };
    vec![
        view.page().text(Some(80)),
        view.page().markdown(),
        render::json::report(report),
    ]
}
