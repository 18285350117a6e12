//! `clinescope restore`: a file as it was before the run, or before a call, written beside the present one.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::choice::{Choice, ensure_among, no_such_file};
use super::{Exit, output};
use crate::change::{Earlier, Lack, Target};
use crate::disk;
use crate::facts::Ledger;
use crate::privacy::{Phrase, shorten_start, shown};
use crate::render::left_out;
use crate::sessions::Machine;
use crate::syntax::{lines, shell};
use crate::words::count;
use crate::workspace::{Provenance, Unknown, Workspace};

#[derive(clap::Args)]
#[command(
    allow_missing_positional = true,
    after_help = "It overwrites nothing, and never prints the file. It says how exact the copy is.\n\n\
        Exit codes: 0; 1 the log could not be read; 2 nothing was written."
)]
pub struct RestoreArgs {
    #[command(flatten)]
    choice: Choice,
    /// The file, by its path or by the end of it
    file: PathBuf,
    /// As it was before this call, and not before the run
    #[arg(long, value_name = "CALL")]
    before: Option<usize>,
    /// Where to write it [default: FILE.restored, or a private folder if git ignores FILE]
    #[arg(long, value_name = "PATH")]
    output: Option<PathBuf>,
}

pub fn run(args: RestoreArgs) -> Result<Exit> {
    args.choice
        .in_this_project()?
        .with_facts(|run| restore(&args, run))
}

fn restore(args: &RestoreArgs, run: &Ledger) -> Result<Exit> {
    let machine = Machine::current();
    let workspace = Workspace::of(run.log, &machine);
    let target = target(run, workspace.as_ref(), &args.file)?;
    let call = match args.before {
        Some(call) => ensure_among("call", call, run.log.calls.len())?,
        None => 0,
    };
    let earlier = target
        .before(run, &machine, call)
        .map_err(|lack| refusal(args, run, &target, lack))?;
    let version = &earlier.version;
    ensure!(
        !version.is_link(),
        "{} was a link, and not a file",
        shown(&args.file)
    );

    let own_place = match (&target.in_workspace, target.in_log) {
        (Some((workspace, path)), _) => path.on_disk(&workspace.root),
        (None, Some(file)) if !args.file.exists() => run.log.path_in_project(file).into(),
        (None, _) => args.file.clone(),
    };
    let is_ignored = is_ignored(&own_place);
    let written = match &args.output {
        Some(output) => output.clone(),
        None => place_for_the_copy(&args.file, is_ignored, &machine)?,
    };
    ensure!(
        written.symlink_metadata().is_err(),
        "{} is there already; choose another --output",
        shown(&written)
    );
    // Nothing says who could read a file that has gone.
    let access = version.access(&own_place, true);
    disk::create_with(&written, access, |file| version.copy_to(file).map(drop))
        .with_context(|| format!("cannot write {}", shown(&written)))?;

    let size = match version.text()? {
        Some(text) => count(lines::count(&String::from_utf8_lossy(&text)), "line"),
        None => count(version.size()? as usize, "byte"),
    };
    let own_place = own_place
        .strip_prefix(&machine.current_dir)
        .unwrap_or(&own_place);
    let [from, to] = [
        shown(&written),
        shorten_start(&own_place.to_string_lossy(), 1000),
    ]
    .map(|it| shell::quoted_path(&it));
    output::print(format!(
        "wrote {}: {size}, {}\nto put it back: mv {from} {to}\n",
        shown(&written),
        source(&earlier)
    ))?;
    if is_ignored && args.output.is_some() && would_be_added(&written) {
        output::warn(format_args!(
            "git ignores the file, but not this copy: keep {} out of a commit",
            shown(&written)
        ));
    }
    Ok(Exit::Success)
}

/// Beside the file, unless `git add -A` would take a copy of what it ignores.
fn place_for_the_copy(file: &Path, is_ignored: bool, machine: &Machine) -> Result<PathBuf> {
    let mut beside = file.to_owned();
    beside.as_mut_os_string().push(".restored");
    if !is_ignored || !would_be_added(&beside) {
        return Ok(beside);
    }
    let copies = machine.state_dir().join("restored");
    disk::create_private_folder(&copies)?;
    let folder = tempfile::Builder::new()
        .prefix("")
        .tempdir_in(copies)?
        .keep();
    Ok(folder.join(beside.file_name().unwrap_or_default()))
}

fn is_ignored(path: &Path) -> bool {
    crate::workspace::is_ignored(path) == Some(true)
}

fn would_be_added(path: &Path) -> bool {
    crate::workspace::is_ignored(path) == Some(false)
}

fn target<'w>(run: &Ledger, workspace: Option<&'w Workspace>, file: &Path) -> Result<Target<'w>> {
    let given = file.to_string_lossy();
    let here = workspace.and_then(|it| Some((it, it.path_from_here(file)?)));
    let in_log = match &here {
        Some((workspace, path)) => workspace.file_in_log(run.log, path),
        None => run.log.file_spelled(&given),
    };
    let exact = Target {
        in_workspace: here,
        in_log,
    };
    let is_in_a_checkpoint =
        || exact.in_workspace.is_some() && exact.before(run, &Machine::current(), 0).is_ok();
    if in_log.is_some() || exact.in_workspace.is_some() && file.is_file() || is_in_a_checkpoint() {
        return Ok(exact);
    }
    match run.log.files_named(&given)[..] {
        [] => Err(no_such_file(run.log, &given)),
        [only] => Ok(Target {
            in_workspace: workspace
                .and_then(|it| Some((it, it.path_of(run.log.files.spelling(only))?))),
            in_log: Some(only),
        }),
        ref several => {
            let paths = several.iter().map(|it| run.log.path_in_project(*it));
            let paths = Phrase::first_few(paths.map(Phrase::path), 5, ", ");
            bail!("{} fits {paths}; give more of the path", shown(file))
        }
    }
}

fn refusal(args: &RestoreArgs, run: &Ledger, target: &Target, lack: Lack) -> anyhow::Error {
    let moment = args
        .before
        .map_or("the run".into(), |call| format!("call {call}"));
    let reason = match lack {
        Lack::DidNotExist => format!("did not exist before {moment}"),
        Lack::NotKnown(Unknown::NotShown) => {
            format!("is not known whole as it was before {moment}")
        }
        Lack::NotKnown(why) => format!(
            "is not known whole as it was before {moment} ({})",
            left_out::unknown(why)
        ),
    };
    let mut message = format!("{} {reason}, so nothing was written", shown(&args.file));
    let offers = target.offers(run);
    if !offers.is_empty() {
        let calls = offers.iter().map(|call| call.to_string().into());
        message += &format!(
            "; --before works with {}",
            Phrase::first_few(calls, 20, ", ")
        );
    }
    anyhow!(message)
}

fn source(earlier: &Earlier) -> String {
    const ENDINGS: &str = "(their endings may differ)";
    match (earlier.version.source, earlier.shown_at) {
        (Provenance::Checkpoint | Provenance::Disk, _) => {
            "exactly as Cline's checkpoint has them".into()
        }
        (Provenance::LastCommit, _) => "as last committed".into(),
        (Provenance::Converted, _) => {
            format!("from git, which converts this file's line endings {ENDINGS}")
        }
        (Provenance::Log | Provenance::Merge, Some(call)) => {
            format!("as the log shows them at call {call} {ENDINGS}")
        }
        (Provenance::Log | Provenance::Merge, None) => format!("as the log shows them {ENDINGS}"),
    }
}
