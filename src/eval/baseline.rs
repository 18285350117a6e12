//! The `results.json` of an earlier run, read to compare with.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::comparison::Sample;
use super::folder::RESULTS_FILE;
use super::scenario::Scenario;
use super::trial::TrialResult;
use crate::load;
use crate::privacy::{shorten, shown};

pub struct Baseline(Vec<SavedArm>);

pub(super) struct SavedArm {
    pub name: String,
    model: Option<String>,
    pub samples: Vec<Sample>,
}

#[derive(Deserialize)]
struct SavedRun {
    schema: u32,
    results: Vec<SavedSeries>,
}

#[derive(Deserialize)]
struct SavedSeries {
    scenario: String,
    /// The first release had no arms but models.
    arm: Option<String>,
    model: Option<String>,
    trials: Vec<SavedTrial>,
}

#[derive(Deserialize)]
struct SavedTrial {
    verdict: TrialResult,
    seconds: f64,
    report: Option<SavedReport>,
}

#[derive(Deserialize)]
struct SavedReport {
    session: SavedUsage,
    findings: Vec<IgnoredAny>,
}

#[derive(Deserialize)]
struct SavedUsage {
    input_tokens: Option<f64>,
    output_tokens: Option<f64>,
    cache_tokens: Option<f64>,
    cost: Option<f64>,
}

impl Baseline {
    /// `path` is the file, or the folder of its run.
    pub fn read(path: &Path, scenarios: &[Scenario]) -> Result<Self> {
        let path = if path.is_dir() {
            &path.join(RESULTS_FILE)
        } else {
            path
        };
        let text = load::read_json(path);
        text.and_then(|text| Self::parse(&text, scenarios))
            .with_context(|| shown(path))
    }

    fn parse(text: &str, scenarios: &[Scenario]) -> Result<Self> {
        let run: SavedRun = serde_json::from_str(text)
            .ok()
            .context("expected the results.json of a run of eval")?;
        ensure!(run.schema == 1, "a later clinescope wrote it");
        let mut arms: Vec<SavedArm> = Vec::new();
        for series in run.results {
            if !scenarios.iter().any(|it| it.id == series.scenario) {
                continue;
            }
            let name = series.arm.as_ref().or(series.model.as_ref());
            let name = shorten(name.map_or(super::arm::CONFIGURED, |it| it), 400);
            let samples: Vec<_> = series
                .trials
                .iter()
                .map(|trial| trial.sample(&series.scenario))
                .collect();
            match arms.iter_mut().find(|arm| arm.name == name) {
                Some(arm) => arm.samples.extend(samples),
                None => arms.push(SavedArm {
                    name,
                    model: series.model,
                    samples,
                }),
            }
        }
        ensure!(!arms.is_empty(), "it shares no scenario with this run");
        Ok(Self(arms))
    }

    /// The arm of the same name, else the first with the same model, else the first.
    pub(super) fn counterpart(&self, name: &str, model: Option<&str>) -> Option<&SavedArm> {
        self.0
            .iter()
            .min_by_key(|arm| (arm.name != name, arm.model.as_deref() != model))
    }
}

impl SavedTrial {
    fn sample(&self, scenario: &str) -> Sample {
        let usage = self.report.as_ref().map(|report| &report.session);
        let tokens = usage
            .iter()
            .flat_map(|it| [it.input_tokens, it.cache_tokens, it.output_tokens]);
        Sample {
            scenario: scenario.into(),
            result: self.verdict,
            cost: usage.and_then(|it| it.cost),
            tokens: tokens.flatten().reduce(|sum, it| sum + it),
            seconds: self.seconds,
            findings: self.report.as_ref().map(|it| it.findings.len() as f64),
        }
    }
}
