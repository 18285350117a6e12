//! `clinescope memory`: seeing what Cline would recall, and storing past sessions.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::options::UrlParser;
use super::{Exit, log_argument, output};
use crate::agent::memory::{Bank, KnownElsewhere, Origin, SessionRecord, Settings};
use crate::http::BaseUrl;
use crate::policy::Policy;
use crate::privacy::shown;
use crate::sessions::{Machine, git_root};
use crate::syntax::path::{self, file_name};
use crate::trajectory::Engine;
use crate::words::count;

#[derive(clap::Args)]
#[command(after_help = "\
Text goes to the server with secrets masked. Its token, the bank and all else come from
~/.hindsight/cline.json and the HINDSIGHT_ variables.

Exit codes: 0 done, even with nothing to recall; 2 a log could not be read, or the server failed.")]
pub struct MemoryArgs {
    #[command(subcommand)]
    action: MemoryCommand,
    /// The Hindsight server [default: that of your Hindsight settings]
    #[arg(long, global = true, value_name = "URL", value_parser = UrlParser)]
    hindsight: Option<BaseUrl>,
}

#[derive(clap::Subcommand)]
enum MemoryCommand {
    /// Show what Cline would be reminded of, given this prompt
    Recall {
        #[arg(required = true)]
        query: Vec<String>,
    },
    /// Store past sessions, with what their logs verify. Storing one again replaces it
    Retain {
        /// Log files, session ids, or folders of logs
        #[arg(value_name = "LOG", required = true)]
        logs: Vec<PathBuf>,
    },
}

pub fn run(args: MemoryArgs) -> Result<Exit> {
    let machine = Machine::current();
    let settings = Settings::read(&machine, args.hindsight.as_ref())?;
    match args.action {
        MemoryCommand::Recall { query } => recall(&query.join(" "), &settings, &machine),
        MemoryCommand::Retain { logs } => retain(logs, &settings),
    }
}

/// The bank of a run in the current folder.
pub fn bank_here<'a>(settings: &'a Settings, machine: &Machine) -> Result<Bank<'a>> {
    Bank::new(
        settings,
        Origin {
            project: machine.project().to_str().map(file_name),
            session: None,
        },
    )
}

fn recall(query: &str, settings: &Settings, machine: &Machine) -> Result<Exit> {
    ensure!(!query.trim().is_empty(), "the query is empty");
    let bank = bank_here(settings, machine)?;
    if settings.debug {
        output::tell(format_args!("asking {bank}\n"));
    }
    match bank.recall(query, &[], None).context("cannot recall")? {
        Some(block) => output::print(block + "\n")?,
        None => output::tell(format_args!("No memories of that in {bank}.\n")),
    }
    Ok(Exit::Success)
}

/// A log that cannot be read does not stop the rest. A server that fails does.
fn retain(logs: Vec<PathBuf>, settings: &Settings) -> Result<Exit> {
    let (mut exit, mut with_missions) = (Exit::Success, HashSet::new());
    for log in log_argument::with_folders_opened(logs)? {
        match record(&log) {
            Ok(Some(record)) => {
                let origin = Origin {
                    project: Some(&record.project),
                    session: Some(&record.id),
                };
                let bank = Bank::new(settings, origin)?;
                if with_missions.insert(bank.to_string()) {
                    bank.set_missions();
                }
                bank.retain(&record)
                    .with_context(|| format!("cannot store {}", shown(&log)))?;
                let marks = match record.false_claims {
                    0 => String::new(),
                    n => format!(", with {} marked", count(n, "false claim")),
                };
                output::print(format!("stored {} in {bank}{marks}\n", record.id))?;
            }
            Ok(None) => output::print(format!(
                "skipped {}: it holds no work of a session's own\n",
                shown(&log)
            ))?,
            Err(error) => {
                output::error(format_args!("{error:#}"));
                exit = Exit::Trouble;
            }
        }
    }
    Ok(exit)
}

fn record(log: &Path) -> Result<Option<SessionRecord>> {
    let log = log_argument::open(log)?;
    let session = log.trajectory(None)?.session;
    if session.lead.is_some() {
        return Ok(None);
    }
    let folder = session
        .workspace()
        .filter(|it| path::is_local(it))
        .map(Path::new)
        .filter(|it| it.is_dir());
    let policy = folder
        .map(Policy::of_folder)
        .transpose()?
        .unwrap_or_default();
    // The CLI tells its hooks of the git root, and the classic engine of the folder that is open.
    let root = match folder {
        Some(folder) if session.engine == Engine::New => git_root(folder),
        _ => None,
    };
    let project = root
        .and_then(Path::to_str)
        .or(session.workspace())
        .map(file_name);
    SessionRecord::of(
        &log,
        &policy,
        &KnownElsewhere {
            project,
            ..KnownElsewhere::default()
        },
    )
}
