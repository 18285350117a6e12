//! Scoring a run against a list of things that the user expects.

use crate::checks::assessment::share;
use crate::checks::{Assessment, Cell, Finding, Reading};
use crate::privacy::Phrase;

/// `missing` names those of the `expected` things that were not found, and `what` says so.
pub fn assess(expected: usize, missing: &[String], what: &'static str) -> Assessment {
    let met = expected - missing.len();
    let reading = Reading::new(Cell::Share(share(met, expected)))
        .counting(&[("expected", expected), ("met", met)]);
    if missing.is_empty() {
        return reading.alone();
    }
    let missing = Phrase::join(missing.iter().map(|name| Phrase::name(name)), ", ");
    reading
        .because(Phrase::from("missing: ") + missing.clone())
        .with([Finding::problem(what).shown_by(missing)])
}
