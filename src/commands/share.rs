//! `clinescope share`: a page and a copy of the log, with what is private replaced.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::choice::Choice;
use super::{Exit, output};
use crate::analysis::{Analysis, Report};
use crate::disk;
use crate::load::Log;
use crate::policy::Policy;
use crate::privacy::shown;
use crate::render;
use crate::scratch::{self, PrivateFolder, process};
use crate::share::{self, Private};
use crate::words::count;
use jiff::tz::TimeZone;

const PAGE: &str = "report.html";

#[derive(clap::Args)]
#[command(after_help = "Nothing is uploaded or overwritten.\n\n\
    Exit codes: 0; 1 the copy was written, but other checks fire on it; 2 nothing could be written.")]
pub struct ShareArgs {
    #[command(flatten)]
    choice: Choice,
    /// The folder to write to. It is made if need be
    #[arg(long, value_name = "DIR")]
    output: PathBuf,
}

pub fn run(args: ShareArgs) -> Result<Exit> {
    let policy = Policy::default();
    let log = args.choice.resolve()?.open()?;
    let original = Report::of(&log, &policy)?;
    output::warn_of_unread_parts(&original);
    let home = dirs::home_dir();
    let mut redacted = share::redacted(&log, &original, home.as_deref().and_then(Path::to_str))?;

    // The copy is tried in a private folder, so that nothing half made is left behind. From here on Ctrl-C
    // ends the command by an error, which removes that folder.
    process::watch_for_interrupt()?;
    scratch::remove_abandoned();
    let scratch = PrivateFolder::new()?;
    write_new(scratch.path(), &redacted.files)?;
    let copy =
        Log::open(&scratch.path().join(&redacted.files[0].0)).context("the copy does not load")?;
    let run = copy.whole_run().context("the copy does not load")?;
    stop_if_interrupted()?;
    let mut analysis = Analysis::new(&run, &policy);
    analysis
        .report
        .take_secrets_from(&original, |finding| redacted.finding(finding));
    redacted.files.push((
        PAGE.into(),
        render::html::run(&analysis, None, &TimeZone::system()),
    ));
    stop_if_interrupted()?;
    redacted.ensure_nothing_is_left()?;
    stop_if_interrupted()?;
    write_new(&args.output, &redacted.files)?;

    let written = redacted
        .files
        .iter()
        .map(|(path, _)| format!("wrote {}\n", shown(&args.output.join(path))));
    output::print(written.collect::<String>() + &replaced(&redacted.replaced()))?;
    let mut differing = Vec::from_iter(&original.fired() ^ &analysis.report.fired());
    differing.sort();
    if differing.is_empty() {
        output::print("the copy loads, and the same checks fire on it\n")?;
    } else {
        output::warn(format_args!(
            "the copy and the original differ in {}",
            differing.join(", ")
        ));
    }
    output::print(
        "Code and prose remain, and may be private too. Read the files before you send them.\n",
    )?;
    Ok(Exit::success_if(differing.is_empty()))
}

fn stop_if_interrupted() -> Result<()> {
    ensure!(
        !process::is_interrupted(),
        "interrupted; nothing was written"
    );
    Ok(())
}

fn replaced(counts: &[(Private, usize)]) -> String {
    let lines = counts
        .iter()
        .map(|&(kind, values)| format!("replaced {}\n", count(values, kind.into_str())));
    if counts.is_empty() {
        "found nothing to replace\n".into()
    } else {
        lines.collect()
    }
}

/// Writes all or none.
fn write_new(folder: &Path, files: &[(PathBuf, String)]) -> Result<()> {
    for path in files.iter().map(|(path, _)| folder.join(path)) {
        ensure!(
            path.symlink_metadata().is_err(),
            "{} is there already; choose another --output",
            shown(&path)
        );
    }
    for (done, (path, text)) in files.iter().enumerate() {
        let path = folder.join(path);
        if let Err(error) = disk::create(&path, text.as_bytes(), disk::Access::Usual) {
            // They would stand in the way of the next try.
            for (written, _) in &files[..done] {
                let _ = std::fs::remove_file(folder.join(written));
            }
            return Err(error).with_context(|| format!("cannot write {}", shown(&path)));
        }
    }
    Ok(())
}
