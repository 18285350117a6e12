//! From a file's bytes to a [`Trajectory`]: a container unpacks the messages, a dialect reads them, and both fill one builder.

mod builder;
mod containers;
mod dialects;
mod family;
mod hook_payload;
mod journal;
mod locate;
mod messages;
#[cfg(test)]
mod properties;
mod recognise;
mod refusal;
mod source;
mod text;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result};

pub use builder::time_in_id;
pub use hook_payload::HookPayload;
pub use journal::{editor_name, listed_facts};
pub use locate::{
    MESSAGES_SUFFIX, TASK_FILE, files_of, id_from_path, is_log_name, is_subagent_name,
    log_in_folder, logs_in_folder, missing_log_of, name_of, named_in,
};
pub use refusal::EXPECTED;
pub use text::{TooLarge, read_json, read_text};

use self::containers::{export, session, stream, task, ui};
use self::source::{Extent, Source};
use crate::privacy::{Untrusted, shown};
use crate::trajectory::{Form, Session, Trajectory};

/// A log's text, from which its trajectory borrows.
pub struct Log {
    path: PathBuf,
    text: String,
    form: Form,
    on_disk: bool,
    subagents: OnceLock<Vec<Result<Self>>>,
}

/// How a log's text is written, for rewriting it.
#[derive(Clone, Copy)]
pub enum Notation {
    Json,
    /// Lines of JSON, among others.
    Lines,
    Markdown,
}

impl Log {
    /// Opens a log, or the log that a folder or a manifest stands for.
    pub fn open(path: &Path) -> Result<Self> {
        let log = log_at(path).with_context(|| shown(path))?;
        Self::from_file(&log, u64::MAX).with_context(|| shown(&log))
    }

    fn from_file(path: &Path, at_most_bytes: u64) -> Result<Self> {
        let log = Self::new(path, text::read_log(path, at_most_bytes)?);
        let log =
            log.inspect_err(|error| log::debug!("{} is no log: {error:#}", path.display()))?;
        log::debug!(
            "read {} bytes of {}, in the form {:?}",
            log.text.len(),
            path.display(),
            log.form
        );
        Ok(Self {
            on_disk: true,
            ..log
        })
    }

    pub fn from_reader(name: &str, reader: impl std::io::Read) -> Result<Self> {
        let log = text::decode_log(reader, 0).and_then(|text| Self::new(name.as_ref(), text));
        log.with_context(|| name.to_owned())
    }

    fn new(path: &Path, text: String) -> Result<Self> {
        let form = recognise::form(&text)?;
        Ok(Self {
            path: path.into(),
            text: match form {
                Form::Export => export::as_written(text),
                _ => text,
            },
            form,
            on_disk: false,
            subagents: OnceLock::new(),
        })
    }

    /// For the live messages of a session, whose manifest lies beside its stored log.
    pub fn standing_for(self, stored: Option<&Path>) -> Self {
        match stored {
            Some(path) => Self {
                path: path.into(),
                on_disk: true,
                ..self
            },
            None => self,
        }
    }

    pub fn form(&self) -> Form {
        self.form
    }

    pub fn text(&self) -> &str {
        &self.text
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
        for agent in &mut run.subagents {
            agent.session.path = self.path.clone();
        }
        Ok(run)
    }

    /// The run with all its sub-agents.
    pub fn whole_run(&self) -> Result<Trajectory<'_>> {
        let mut lead = self.trajectory(None)?;
        let others = self.subagents(&lead).iter().map(|log| {
            let log = log.as_ref().map_err(|error| format!("{error:#}"))?;
            log.trajectory(lead.session.workspace())
                .map_err(|error| format!("{error:#}"))
        });
        let others = others.collect();
        lead.take_in_subagents(others);
        Ok(lead)
    }

    /// The logs beside this one that its sub-agents and teammates wrote.
    pub fn subagents(&self, run: &Trajectory) -> &[Result<Self>] {
        self.subagents.get_or_init(|| {
            if !self.on_disk || self.form != Form::Messages {
                return Vec::new();
            }
            let paths = family::subagent_paths(run, |path| Ok(peek(path)?.lead));
            paths.iter().map(|path| Self::open(path)).collect()
        })
    }

    pub fn notation(&self) -> Notation {
        match self.form {
            Form::Export => Notation::Markdown,
            Form::Stream => Notation::Lines,
            Form::Messages | Form::Task | Form::Ui => Notation::Json,
        }
    }

    fn read(&self, extent: Extent) -> Result<Trajectory<'_>> {
        let source = Source {
            text: &self.text,
            path: &self.path,
            on_disk: self.on_disk,
            extent,
        };
        let builder = match self.form {
            Form::Messages => session::read(&source)?,
            Form::Task => task::read(&source)?,
            Form::Stream => stream::read(&source)?,
            Form::Export => export::read(&source)?,
            Form::Ui => ui::read(&source)?,
        };
        let mut run = builder.finish();
        run.leave_out_own_call();
        run.session.path = self.path.clone();
        run.bytes = self.text.len();
        Ok(run)
    }
}

/// The log that a folder or one of its side files stands for. Any other file stands for itself.
pub fn log_at(path: &Path) -> Result<PathBuf> {
    locate::log_at(path, holds_a_run)
}

/// Whether a file that may be anything holds a run, and is not a side file of another that does.
pub fn holds_a_run(path: &Path) -> bool {
    // An export's form is proof enough, and any JSON has the form of a log.
    let is_a_run = |log: Log| log.form == Form::Export || log.read(Extent::Whole).is_ok();
    let opens = || Log::from_file(path, u64::MAX).is_ok_and(is_a_run);
    locate::may_be_a_log(path) && opens()
}

/// A session's facts from the start of its log and the small files beside it.
pub fn peek(path: &Path) -> Result<Session> {
    let from_start = |bytes| Ok(Log::from_file(path, bytes)?.read(Extent::Start)?.session);
    // A first message is longer than the first try only with attachments.
    from_start(32 << 10).or_else(|_: anyhow::Error| from_start(4 << 20))
}

/// Where a session ran, for the least reading.
pub fn workspace_of(log: &Path) -> Option<Untrusted> {
    // With no manifest, a session names its workspace only at the end of its log.
    let in_whole_log = || {
        if name_of(log) == TASK_FILE {
            return None;
        }
        let log = Log::open(log).ok()?;
        log.read(Extent::Whole).ok()?.session.workspace
    };
    session::workspace_in_manifest(log)
        .or_else(|| peek(log).ok()?.workspace)
        .or_else(in_whole_log)
}
