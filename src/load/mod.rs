//! From a file's bytes to a [`Trajectory`]: one recogniser, one folder a format, and one builder that they all fill.

mod builder;
mod family;
mod hook_payload;
mod locate;
mod messages;
mod recognise;
mod session;
mod source;
mod task;
mod text;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub use builder::time_in_id;
pub use hook_payload::HookPayload;
pub use locate::{
    MESSAGES_SUFFIX, TASK_FILE, id_from_path, is_log_name, is_subagent_name, log_at, log_in_folder,
    name_of,
};
pub use task::editor_name;
pub use text::{read_json, read_text};

use self::source::{Extent, Source};
use crate::trajectory::{Form, Session, Trajectory};
use crate::words::{Untrusted, shown};

/// A log's text, from which its trajectory borrows.
pub struct Log {
    path: PathBuf,
    text: String,
    on_disk: bool,
}

impl Log {
    /// Opens a log, or the log that a folder or a manifest stands for.
    pub fn open(path: &Path) -> Result<Self> {
        let log = locate::log_at(path).with_context(|| shown(path))?;
        let text = text::read_log(&log, u64::MAX).with_context(|| shown(&log))?;
        Ok(Self {
            path: log,
            text,
            on_disk: true,
        })
    }

    pub fn from_reader(name: &str, reader: impl std::io::Read) -> Result<Self> {
        let text = text::decode_log(reader, 0).with_context(|| name.to_owned())?;
        Ok(Self {
            path: name.into(),
            text,
            on_disk: false,
        })
    }

    /// `workspace` stands in if the log names none, as a sub-agent's or a hook's does not.
    pub fn trajectory(&self, workspace: Option<&str>) -> Result<Trajectory<'_>> {
        let mut run = self
            .read(Extent::Whole)
            .with_context(|| shown(&self.path))?;
        run.session.workspace = run
            .session
            .workspace
            .take()
            .or(workspace.map(Untrusted::new));
        run.identify_files();
        Ok(run)
    }

    /// The logs beside this one that its sub-agents and teammates wrote.
    pub fn subagent_paths(&self, run: &Trajectory) -> Vec<PathBuf> {
        if !self.on_disk {
            return Vec::new();
        }
        family::subagent_paths(run, |path| Ok(peek(path)?.lead))
    }

    fn read(&self, extent: Extent) -> Result<Trajectory<'_>> {
        let source = Source {
            text: &self.text,
            path: &self.path,
            on_disk: self.on_disk,
            extent,
        };
        let builder = match recognise::form(&self.text)? {
            Form::Messages => session::read(&source)?,
            Form::Task => task::read(&source)?,
        };
        let mut run = builder.finish();
        run.session.path = self.path.clone();
        run.bytes = self.text.len();
        Ok(run)
    }
}

/// A session's facts from the start of its log and the small files beside it.
pub fn peek(path: &Path) -> Result<Session> {
    let from_start = |bytes| {
        let text = text::read_log(path, bytes)?;
        let log = Log {
            path: path.into(),
            text,
            on_disk: true,
        };
        Ok(log.read(Extent::Start)?.session)
    };
    // A first message is longer than the first try only with attachments.
    from_start(32 << 10).or_else(|_: anyhow::Error| from_start(4 << 20))
}
