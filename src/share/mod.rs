//! A copy of a run's files that can be shown to someone else.

mod names;
mod redactor;
mod strings;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

pub use redactor::Private;

use self::redactor::{Learner, Redactor};
use self::strings::Rewrite;
use crate::analysis::Report;
use crate::checks::Finding;
use crate::load::{self, Log, Notation, name_of};
use crate::privacy::{Phrase, shown};

pub struct Redacted {
    /// Each with its path below the output folder. The log comes first.
    pub files: Vec<(PathBuf, String)>,
    redactor: Redactor,
    notation: Notation,
}

/// `home` is this user's home folder.
pub fn redacted(log: &Log, report: &Report, home: Option<&str>) -> Result<Redacted> {
    let (notation, path) = (log.notation(), &report.session.path);
    let mut files = vec![(file_name(path, notation), log.text().to_owned())];
    for other in companions(report) {
        let text = load::read_json(&other).with_context(|| shown(&other))?;
        files.push((name_of(&other).to_owned(), text));
    }
    let mut learner = Learner::default();
    for own in [report.session.workspace(), home].into_iter().flatten() {
        learner.names.learn_own(own);
    }
    for (_, text) in &files {
        rewritten(notation, text, &mut |key, text| {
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
        let text = rewritten(notation, text, &mut |key, text| redactor.redact(key, text));
        (folder.join(redactor.redact("", name)), text)
    };
    let files = files.iter().map(copy).collect();
    Ok(Redacted {
        files,
        redactor,
        notation,
    })
}

impl Redacted {
    pub fn replaced(&self) -> Vec<(Private, usize)> {
        self.redactor.counts()
    }

    /// A finding on the original, as the copy may show it. Its evidence may be cut anywhere, so it is left out.
    pub fn finding(&mut self, original: &Finding) -> Finding {
        let file = original.file.as_ref();
        Finding {
            file: file.map(|file| self.redactor.redact("", file.raw()).into()),
            evidence: Phrase::default(),
            ..original.clone()
        }
    }

    /// Fails if something that was replaced in one place is left in another, as it is stored or once decoded.
    pub fn ensure_nothing_is_left(&self) -> Result<()> {
        for (path, text) in &self.files {
            let mut left = self
                .redactor
                .left_in(text)
                .or(self.redactor.left_in(&path.to_string_lossy()));
            if path.extension().is_none_or(|it| it != "html") {
                rewritten(self.notation, text, &mut |_, text| {
                    left = left.or_else(|| self.redactor.left_in(text));
                    text.to_owned()
                });
            }
            if let Some(kind) = left {
                bail!(
                    "nothing was written, because the copy would still hold a {} that was replaced elsewhere; \
                     take it out of a copy of the log by hand, and share that",
                    kind.into_str()
                );
            }
        }
        Ok(())
    }
}

fn rewritten(notation: Notation, text: &str, rewrite: &mut Rewrite) -> String {
    match notation {
        Notation::Markdown => rewrite("", text),
        Notation::Lines => strings::in_lines(text, rewrite),
        Notation::Json => strings::in_json(text, rewrite),
    }
}

/// Standard input has none.
fn file_name(log: &Path, notation: Notation) -> String {
    match notation {
        _ if log.is_file() => name_of(log),
        Notation::Markdown => "run.md",
        Notation::Lines => "run.jsonl",
        Notation::Json => "run.json",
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
