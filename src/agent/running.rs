//! The session that a hook or a plugin was called from, and how to speak to its agent.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::analysis::in_workspace;
use crate::checks::{Expectations, Finding, POLICY_FILE, Project, Run};
use crate::load::{self, HookPayload, Log};
use crate::policy::{self, Policy};
use crate::privacy::plain_path;
use crate::sessions::{self, Machine};
use crate::syntax::path::{self, file_name};
use crate::trajectory::{File, Trajectory};
use crate::workspace::Workspace;

/// A larger file is no source code, and the run is waiting.
const MAX_FILE_BYTES: u64 = 4 << 20;
/// How many of the newest sessions are tried, when the payload names none.
const SESSIONS_TRIED: usize = 3;

pub struct Running {
    pub log: Option<PathBuf>,
    /// The session's own, which may lie below the root that the payload names.
    pub folder: PathBuf,
    pub policy: Policy,
    pub home: PathBuf,
}

impl Running {
    pub fn new(payload: &HookPayload, machine: &Machine) -> Self {
        let log = payload
            .session_id()
            .and_then(|id| sessions::with_id(&machine.roots(), id));
        let of_session = log.as_deref().and_then(load::workspace_of);
        let mut folders = of_session
            .iter()
            .map(|it| it.raw())
            .chain(payload.workspace());
        let folder = folders.find(|it| path::is_local(it) && Path::new(it).is_dir());
        let folder = folder.map_or(machine.current_dir.clone(), PathBuf::from);
        // A worktree lacks a policy file that is not committed.
        let governing = if policy::find(&folder).is_some() {
            folder.clone()
        } else {
            sessions::in_main_checkout(&folder)
        };

        // A trial's workspace may lie in a project whose policy is not meant for it.
        let is_meant = !machine.is_in_trial() || folder.join(POLICY_FILE).exists();
        let mut policy = match Policy::of_folder(&governing) {
            Ok(policy) if is_meant => policy,
            // A broken file must not harm the run. `hooks status` reports it.
            _ => Policy::default(),
        };
        policy.expected.project.get_or_insert_with(|| Project {
            root: folder.to_string_lossy().into(),
            policy_file: None,
        });
        if payload.is_from_subagent() {
            policy.expected = Expectations::of_a_subagent(&policy.expected);
        }
        Self {
            log,
            folder,
            policy,
            home: machine.home.clone(),
        }
    }

    /// The session's log, or else those that may be it, the likeliest first.
    pub(super) fn possible_logs(&self, machine: &Machine) -> Vec<PathBuf> {
        match &self.log {
            Some(log) => vec![log.clone()],
            None => sessions::latest_in(&machine.roots(), &self.folder, SESSIONS_TRIED),
        }
    }

    /// After Ctrl-C, and in the extension's new engine, the payload names no log.
    pub fn log_that_ended(&self, payload: &HookPayload, machine: &Machine) -> Option<Result<Log>> {
        let names_a_log =
            payload.session_id().is_some() && !payload.is_from_extensions_new_engine();
        if names_a_log {
            return Some(Log::open(self.log.as_ref()?));
        }
        let paths = self.possible_logs(machine);
        // Another session in this folder may have written since.
        if let Some(words) = payload.closing_words() {
            let stored = serde_json::Value::from(words).to_string();
            let mut logs = paths.iter().filter_map(|path| Log::open(path).ok());
            if let Some(log) = logs.find(|log| log.text().contains(&stored)) {
                return Some(Ok(log));
            }
        }
        Some(Log::open(paths.first()?))
    }

    pub(super) fn run<'a>(&self, trajectory: &'a Trajectory<'a>) -> Run<'a> {
        Run::new(trajectory, &[], self.policy.expected.clone())
    }

    /// Adds what the run's commands really changed.
    pub(super) fn take_in_the_workspace(&self, run: &mut Trajectory) {
        let machine = Machine::current();
        if let Some(workspace) = Workspace::around(&self.folder, &machine) {
            in_workspace::look_and_take_in(run, &workspace, &machine, &self.policy.expected);
        }
    }

    /// The file's text as it is on disk now.
    pub(super) fn read(&self, file: &File) -> Option<String> {
        let spelling = &file.spelling;
        if path::is_absolute(spelling) && !path::is_local(spelling) {
            return None;
        }
        let path = self.folder.join(spelling);
        path.metadata()
            .ok()
            .filter(|it| it.is_file() && it.len() <= MAX_FILE_BYTES)?;
        Some(load::read_text(&path).ok()?.replace("\r\n", "\n"))
    }
}

/// A finding in our own words. A file's name is all that it takes from the log.
pub(super) fn clause(finding: &Finding) -> String {
    let file = finding
        .file
        .as_ref()
        .map(|file| file_name(&plain_path(file.raw())).to_owned());
    let place = file.map(|name| format!("in {name}, ")).unwrap_or_default();
    place + &finding.to_the_agent()
}
