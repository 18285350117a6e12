//! `clinescope --base REF`: one report on all that a branch has gained.

use anyhow::Result;

use super::options::{Evidence, Format};
use super::{Exit, choice, output};
use crate::analysis::Report;
use crate::analysis::branch::Branch;
use crate::analysis::contribution::{Attribution, Contribution};
use crate::change::GitDiff;
use crate::load::Log;
use crate::policy::Policy;
use crate::render::{self, report::Reader};
use crate::sessions::{Found, Machine};

pub fn run(base: &str, policy: &Policy, evidence: Evidence, format: Format) -> Result<Exit> {
    anyhow::ensure!(
        format != Format::Html,
        "a branch has no HTML page; use --format markdown"
    );
    let machine = Machine::current();
    let diff = GitDiff::since_the_merge_base(base, &machine)?;
    let attribution = Attribution::new(&diff, &machine);
    let examine = |found: &Found| -> Result<(Report, Contribution)> {
        let log = Log::open(&found.path)?;
        let mut lead = log.whole_run()?;
        let analysis = choice::analyse(&mut lead, policy, evidence);
        let part = attribution.part_of(&analysis.run.facts, found);
        Ok((analysis.report, part))
    };
    let (runs, unreadable) = attribution.runs(examine, |report| report);
    let branch = Branch::new(diff, base, runs, unreadable);
    branch.runs.iter().for_each(output::warn_of_unread_parts);
    branch
        .unreadable
        .iter()
        .for_each(|it| output::warn(&it.error));
    let reader = match format {
        Format::Markdown => Reader::Document,
        _ => output::reader(),
    };
    format.print(
        || render::branch::page(&branch, reader),
        || render::branch::json(&branch),
    )?;
    Ok(Exit::Success)
}
