//! A copy of a run's files that can be shown to someone else.

mod redactor;
mod strings;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub use redactor::Private;

use self::redactor::Learner;
use self::strings::Rewrite;
use crate::load::{self, Log, name_of};
use crate::report::Report;
use crate::trajectory::Form;
use crate::words::shown;

pub struct Redacted {
    /// Each with its path below the output folder. The log comes first.
    pub files: Vec<(PathBuf, String)>,
    pub replaced: Vec<(Private, usize)>,
}

/// `home` is this user's home folder.
pub fn redacted(log: &Log, report: &Report, home: Option<&str>) -> Result<Redacted> {
    let (form, path) = (report.session.form, &report.session.path);
    let mut files = vec![(file_name(path, form), log.text().to_owned())];
    for other in companions(report) {
        let text = load::read_json(&other).with_context(|| shown(&other))?;
        files.push((name_of(&other).to_owned(), text));
    }
    let rewritten = |text: &str, rewrite: &mut Rewrite| match form {
        Form::Export => rewrite("", text),
        Form::Stream => strings::in_lines(text, rewrite),
        Form::Messages | Form::Task | Form::Ui => strings::in_json(text, rewrite),
    };

    let mut learner = Learner::default();
    for (_, text) in &files {
        rewritten(text, &mut |key, text| {
            learner.learn(key, text);
            text.to_owned()
        });
    }
    let mut redactor = learner.finish(home)?;
    // A task's id is its folder's name, and a session finds its sub-agents in a folder of its own.
    let own_folder = std::path::absolute(path)?
        .parent()
        .map(|folder| name_of(folder).to_owned());
    let folder = own_folder
        .filter(|name| name == report.session.id.raw())
        .unwrap_or_default();
    let folder = PathBuf::from(redactor.redact("", &folder));
    let copy = |(name, text): &(String, String)| {
        let text = rewritten(text, &mut |key, text| redactor.redact(key, text));
        (folder.join(redactor.redact("", name)), text)
    };
    let files = files.iter().map(copy).collect();
    Ok(Redacted {
        files,
        replaced: redactor.counts(),
    })
}

/// Standard input has none.
fn file_name(log: &Path, form: Form) -> String {
    match form {
        _ if log.is_file() => name_of(log),
        Form::Export => "run.md",
        Form::Stream => "run.jsonl",
        Form::Messages | Form::Task | Form::Ui => "run.json",
    }
    .to_owned()
}

/// The other files that a report is made from.
fn companions(report: &Report) -> Vec<PathBuf> {
    let log = &report.session.path;
    let mut all = load::files_of(log);
    all.extend(report.subagents.iter().map(|agent| agent.path.clone()));
    all.retain(|path| path != log && path.is_file());
    all
}
