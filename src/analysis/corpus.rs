//! Manifests of labelled logs, in the format of the Python clinescope, and how a report measures up to a label.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;

use super::{Report, Reported};
use crate::checks::{self, Cell, Check};
use crate::load;
use crate::privacy::{quote, shown};
use crate::syntax::json::{Cursor, Json};

/// The Python tool's names for the findings of five checks.
const FAILURE_LABELS: [(&str, &str); 5] = [
    ("missing_tools", "tool_selection"),
    ("malformed_patch", "diff_coherence"),
    ("blind_rewrite", "diff_minimality"),
    ("no_apply_recovery", "apply_recovery"),
    ("no_editor_recovery", "editor_recovery"),
];

pub struct LabelledLog {
    pub log: PathBuf,
    pub label: Label,
}

#[derive(Deserialize)]
pub struct Label {
    pub display: Option<String>,
    pub expected_tools: Option<Vec<String>>,
    kind: Option<LabelKind>,
    scorers: Option<BTreeMap<String, Scorer>>,
    expected_failure_labels: Option<Vec<String>>,
    evidence_tokens: Option<Vec<String>>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum LabelKind {
    Clean,
    Failing,
}

#[derive(Deserialize)]
struct Scorer {
    expected_cell: Option<String>,
    score_is_none: Option<bool>,
    applicable: Option<bool>,
}

/// The entries, in the order written.
pub fn read(manifest: &Path) -> Result<Vec<LabelledLog>> {
    let entries = load::read_json(manifest).and_then(|text| parse(&text));
    let mut entries = entries.with_context(|| shown(manifest))?;
    for entry in &mut entries {
        entry.log = load::named_in(manifest, &entry.log);
    }
    Ok(entries)
}

/// Each log's path is left as it is written.
pub fn parse(text: &str) -> Result<Vec<LabelledLog>> {
    let labels = Cursor::read_all(text, Cursor::object).map_err(|flaw| {
        let place = flaw.in_syntax_of(text).map(|it| format!(": {it}"));
        let place = place.unwrap_or_default();
        anyhow!("expected a JSON object that maps each log's path to its label{place}")
    })?;
    let entry = |(key, label): (Cow<str>, Json)| {
        Ok(LabelledLog {
            label: Label::parse(label).with_context(|| format!("the label of {}", quote(&key)))?,
            log: PathBuf::from(&*key),
        })
    };
    labels.0.into_iter().map(entry).collect()
}

impl Label {
    fn parse(json: Json) -> Result<Self> {
        ensure!(json.raw().starts_with('{'), "expected an object");
        let label: Self = serde_json::from_str(json.raw())?;
        let scorers = label.scorers.iter().flat_map(BTreeMap::keys);
        for name in scorers.chain(label.expected_failure_labels.iter().flatten()) {
            check_for(name).map_err(|error| anyhow!(error))?;
        }
        Ok(label)
    }

    /// Each way in which the report departs from the label.
    pub fn mismatches(&self, report: &Report) -> Vec<String> {
        let mut mismatches = Vec::new();
        for (name, scorer) in self.scorers.iter().flatten() {
            let cell = check_for(name).ok().and_then(|check| report.cell(check));
            let cell = cell.unwrap_or(Cell::NotApplicable);
            let text = cell.text();
            if let Some(wanted) = scorer.expected_cell.as_ref().filter(|it| **it != text) {
                mismatches.push(format!("{name} is {text}, labelled {}", quote(wanted)));
            } else if scorer.score_is_none == Some(cell.value().is_some())
                || scorer.applicable == Some(cell.gated_value().is_none())
            {
                let against = "against its score_is_none or applicable";
                mismatches.push(format!("{name} is {text}, {against}"));
            }
        }
        for label in self.expected_failure_labels.iter().flatten() {
            if !check_for(label).is_ok_and(|check| report.fired().contains(check.name)) {
                mismatches.push(format!("no finding for {label}"));
            }
        }
        for token in self.evidence_tokens.iter().flatten() {
            if !report.findings.iter().any(|found| mentions(found, token)) {
                mismatches.push(format!("no finding mentions {}", quote(token)));
            }
        }
        if self.kind == Some(LabelKind::Clean) {
            for check in report.failing_checks() {
                mismatches.push(format!("labelled clean, but {check} found a problem"));
            }
        }
        mismatches
    }
}

fn mentions(found: &Reported, token: &str) -> bool {
    let file = found.finding.file.as_ref();
    found.line().to_string().contains(token) || file.is_some_and(|it| it.raw().contains(token))
}

fn check_for(label: &str) -> Result<&'static Check, String> {
    let renamed = FAILURE_LABELS.iter().find(|(old, _)| *old == label);
    checks::named(renamed.map_or(label, |(_, name)| name))
}
