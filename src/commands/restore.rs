//! `clinescope restore`: a file as it was before the run, or before a call, written beside the present one.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::choice::{Choice, ensure_among, no_such_file};
use super::{Exit, output};
use crate::analysis::earlier::{Earlier, Lack, Target, Witness};
use crate::disk::{self, Access};
use crate::facts::Ledger;
use crate::privacy::{Phrase, shorten_start, shown};
use crate::sessions::Machine;
use crate::syntax::{lines, shell};
use crate::words::count;
use crate::workspace::{Mode, Origin, Workspace};

#[derive(clap::Args)]
#[command(
    allow_missing_positional = true,
    after_help = "It overwrites nothing, and never prints the file. From a checkpoint the bytes are exact; from the log, the lines.\n\n\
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
    /// Where to write it [default: FILE.restored]
    #[arg(long, value_name = "PATH")]
    output: Option<PathBuf>,
}

pub fn run(args: RestoreArgs) -> Result<Exit> {
    args.choice.with_facts(|run| {
        let machine = Machine::current();
        let workspace = Workspace::of(run, &machine).ok();
        let target = target(run, workspace.as_ref(), &args.file)?;
        let call = args
            .before
            .map(|call| ensure_among("call", call, run.calls.len()))
            .transpose()?;
        let earlier = target
            .before(run, call.unwrap_or(0))
            .map_err(|lack| refusal(&args, run, &target, lack))?;
        ensure!(
            earlier.mode != Mode::Link,
            "{} was a link, and not a file",
            shown(&args.file)
        );

        let written = args.output.clone().unwrap_or_else(|| {
            let mut name = args.file.clone().into_os_string();
            name.push(".restored");
            name.into()
        });
        match disk::create(&written, &earlier.bytes, access(&earlier, &args.file)) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => bail!(
                "{} is there already; choose another --output",
                shown(&written)
            ),
            result => result.with_context(|| format!("cannot write {}", shown(&written)))?,
        }
        let lines = count(
            lines::count(&String::from_utf8_lossy(&earlier.bytes)),
            "line",
        );
        let home = match (&target.in_git, target.in_log) {
            _ if args.file.exists() => shown(&args.file),
            (Some((workspace, path)), _) => {
                let whole = workspace.root().join(path);
                shown(whole.strip_prefix(&machine.current_dir).unwrap_or(&whole))
            }
            (None, file) => file.map_or(shown(&args.file), |it| {
                shorten_start(run.path_in_project(it), 1000)
            }),
        };
        let [from, to] = [shown(&written), home].map(|it| shell::quoted_path(&it));
        output::print(format!(
            "wrote {}: {lines}, {}\nto put it back: mv {from} {to}\n",
            shown(&written),
            source(&earlier.witness)
        ))?;
        Ok(Exit::Success)
    })
}

fn target<'w>(
    run: &Ledger,
    workspace: Option<&'w Workspace<'w, 'w>>,
    file: &Path,
) -> Result<Target<'w>> {
    let given = file.to_string_lossy();
    let here = workspace.and_then(|it| Some((it, it.path_from_here(file)?)));
    let exact = match &here {
        Some((workspace, path)) => workspace.file_at(path),
        None => run.files.with_path(&run.normal_path(&given)),
    };
    let is_known_to_git = || {
        here.as_ref()
            .is_some_and(|(workspace, path)| workspace.has_ever_had(path))
    };
    if exact.is_some() || is_known_to_git() {
        return Ok(Target {
            in_git: here,
            in_log: exact,
        });
    }
    match run.files_named(&given)[..] {
        [] => Err(no_such_file(run, &given)),
        [only] => Ok(Target {
            in_git: workspace.and_then(|it| Some((it, it.path_of(only)?))),
            in_log: Some(only),
        }),
        ref several => {
            let paths = Phrase::first_few(
                several
                    .iter()
                    .map(|it| Phrase::path(run.path_in_project(*it))),
                5,
                ", ",
            );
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
        Lack::NotKnownWhole => format!("is not known whole as it was before {moment}"),
    };
    let offers = Phrase::first_few(
        target
            .offers(run)
            .into_iter()
            .map(|call| call.to_string().into()),
        20,
        ", ",
    );
    let offer = if offers.is_empty() {
        String::new()
    } else {
        format!("; --before works with {offers}")
    };
    anyhow!(
        "{} {reason}, so nothing was written{offer}",
        shown(&args.file)
    )
}

/// A copy of a private file is private.
fn access(earlier: &Earlier, present: &Path) -> Access {
    match earlier.mode {
        _ if disk::is_private(present) => Access::Owner,
        Mode::Executable => Access::Program,
        Mode::Plain | Mode::Link => Access::Usual,
    }
}

fn source(witness: &Witness) -> String {
    const ENDINGS: &str = "(their endings may differ)";
    match witness {
        Witness::Git(Origin::LastCommit) => "as last committed".into(),
        Witness::Git(_) => "exactly as Cline's checkpoint has them".into(),
        Witness::Replay => format!("from Cline's checkpoint and the log's edits since {ENDINGS}"),
        Witness::Log(Some(call)) => format!("as the log shows them at call {call} {ENDINGS}"),
        Witness::Log(None) => format!("as you attached them {ENDINGS}"),
    }
}
