//! `clinescope corpus`, which is also the program `clinescope-corpus`: labelled logs as a regression test.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::{Exit, compare, examples, output};
use crate::analysis::corpus;
use crate::load::Log;
use crate::policy::Policy;
use crate::privacy::shown;
use crate::render::{self, compare::Row};

#[derive(clap::Args)]
#[command(
    version,
    after_help = "Exit codes: 0 all match; 1 a label does not; 2 the manifest or a log could not be read."
)]
pub struct CorpusArgs {
    /// A JSON object that maps each log's path to its label. Leave it out for the built-in logs
    manifest: Option<PathBuf>,
    /// The Python tool's flag for the output that is always printed here
    #[arg(long, hide = true)]
    details: bool,
}

pub fn run(args: CorpusArgs) -> Result<Exit> {
    let (entries, open): (_, fn(&Path) -> Result<Log>) = match &args.manifest {
        Some(manifest) => (corpus::read(manifest)?, Log::open),
        None => (corpus::parse(examples::MANIFEST)?, examples::open),
    };
    if let (Some(manifest), []) = (&args.manifest, &entries[..]) {
        bail!(
            "{}: the manifest lists no log, so nothing was checked; add one",
            shown(manifest)
        );
    }
    let logs: Vec<_> = entries
        .iter()
        .map(|entry| (entry.log.as_path(), Some(&entry.label)))
        .collect();
    let scored = compare::score_all(&logs, &Policy::default(), open);

    let (mut rows, mut items) = (Vec::new(), Vec::new());
    for ((name, attempt), entry) in scored.iter().zip(&entries) {
        rows.extend(attempt.iter().map(|report| Row {
            name: name.clone(),
            report,
        }));
        let mismatches = attempt.as_ref().map_or_else(
            |_| vec!["the log could not be read".into()],
            |report| entry.label.mismatches(report),
        );
        items.push((name.clone(), mismatches));
    }
    let mut page = render::compare::page(&rows);
    render::compare::add_corpus_verdict(&mut page, &items);
    output::print(page.text(output::width()))?;
    Ok(
        match items.iter().all(|(_, mismatches)| mismatches.is_empty()) {
            _ if rows.len() < entries.len() => Exit::Trouble,
            true => Exit::Success,
            false => Exit::Failure,
        },
    )
}
