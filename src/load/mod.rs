//! From a file's bytes to a [`Trajectory`]. All knowledge of Cline's formats ends here.

mod action;
mod classic;
mod classic_pairing;
mod classic_result;
mod document;
mod edit;
mod facts;
mod hook_payload;
mod locate;
mod manifest;
mod message;
mod read;
mod sdk;
mod sdk_result;
mod task_files;
mod text;
mod transcript;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub use facts::time_in_id;
pub use hook_payload::HookPayload;
pub use locate::{
    MESSAGES_SUFFIX, TASK_FILE, id_from_path, is_log_name, is_subagent_name, log_at, log_in_folder,
    name_of,
};
pub use task_files::editor_name;
pub use text::read_text;

use crate::trajectory::{Action, Format, Session, Trajectory};
use crate::words::escape;

/// A log's text, from which its trajectory borrows.
pub struct Log {
    path: PathBuf,
    text: String,
    /// Whether it came from disk, where other files may lie beside it.
    on_disk: bool,
}

impl Log {
    /// Opens a log, or the log that a folder or a manifest stands for.
    pub fn open(path: &Path) -> Result<Self> {
        let log = locate::log_at(path).with_context(|| shown(path))?;
        let text = text::read_text(&log).with_context(|| shown(&log))?;
        Ok(Self {
            path: log,
            text,
            on_disk: true,
        })
    }

    pub fn from_reader(name: &str, reader: impl std::io::Read) -> Result<Self> {
        let text = text::decode(reader, 0).with_context(|| name.to_owned())?;
        Ok(Self {
            path: name.into(),
            text,
            on_disk: false,
        })
    }

    /// `workspace` stands in if the log names none, as a sub-agent's or a hook's does not.
    pub fn trajectory(&self, workspace: Option<&str>) -> Result<Trajectory<'_>> {
        let mut run = read::all(&self.text, &self.path).with_context(|| shown(&self.path))?;
        if self.on_disk && run.session.format == Format::Task {
            task_files::read_ui_messages(&mut run);
        }
        if self.on_disk {
            add_side_files(&mut run);
        }
        run.session.workspace = run
            .session
            .workspace
            .take()
            .or(workspace.map(str::to_owned));
        run.identify_files();
        Ok(run)
    }

    /// The logs beside this one that its sub-agents and teammates wrote.
    pub fn subagent_paths(&self, run: &Trajectory) -> Vec<PathBuf> {
        // A folder of thousands of logs must not be listed once for each.
        let has_own_folder = self
            .path
            .parent()
            .is_some_and(|folder| name_of(folder) == run.session.id);
        if !self.on_disk
            || !has_own_folder
                && !run
                    .calls
                    .iter()
                    .any(|call| matches!(call.action, Action::Delegate))
        {
            return Vec::new();
        }
        let mut paths = locate::logs_beside(&self.path);
        // The id of a sub-agent, which may start others, is its lead's and a suffix.
        let is_us = |lead: &str| {
            lead.strip_prefix(&run.session.id)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with("__"))
        };
        // One that cannot be read may well be ours, and is better reported than passed over.
        let is_ours =
            |path: &Path| peek(path).map_or(true, |other| other.lead.as_deref().is_some_and(is_us));
        paths.retain(|path| *path != self.path && is_subagent_name(path) && is_ours(path));
        paths
    }
}

/// A session's facts from the start of its log and the small files beside it.
pub fn peek(path: &Path) -> Result<Session> {
    let first_message = |bytes| {
        let text = text::read_start(path, bytes)?;
        let mut run = read::first_message(&text, path)?;
        add_side_files(&mut run);
        Ok(run.session)
    };
    // A first message is longer than the first try only with attachments.
    first_message(32 << 10).or_else(|_: anyhow::Error| first_message(4 << 20))
}

fn add_side_files(run: &mut Trajectory) {
    match run.session.format {
        Format::Messages => manifest::add_facts(run),
        Format::Task => task_files::add_facts(&mut run.session),
    }
}

/// A path as an error message shows it.
pub fn shown(path: &Path) -> String {
    escape(&path.to_string_lossy())
}
