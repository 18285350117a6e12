//! What a save took out of a file, that the run never wrote again.

use std::cell::OnceCell;
use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};

use crate::checks::Run;
use crate::facts::{Moment, Save, Verification};
use crate::syntax::file_kind::{self, FileKind};
use crate::syntax::{definitions, source, text};
use crate::trajectory::FileId;

/// A shorter line, less its punctuation, is in any file.
const MIN_LETTERS: usize = 8;
/// Each costs a search of the files that the log shows.
const MAX_NAMES: usize = 12;
const MAX_FILES: usize = 64;

pub struct Loss<'s> {
    /// Of the definitions that the file had.
    pub names: Vec<&'s str>,
    pub names_before: usize,
    pub names_gained: usize,
    pub lines: Vec<&'s str>,
    /// Whether the save wrote nothing new.
    pub only_deletes: bool,
}

/// A sign that a removed name is still needed.
#[derive(Clone, Copy)]
pub enum Harm<'r, 'a> {
    UsedIn(FileId),
    NamedBy(&'r Verification<'a>),
}

/// All that the run's edits wrote, so that code which moved or came back is not taken for lost.
#[derive(Default)]
pub struct Written(OnceCell<HashMap<u32, LastWritten>>);

#[derive(Clone, Copy)]
struct LastWritten {
    /// Its position among the saves.
    save: u32,
    is_in_another_file_too: bool,
}

impl Written {
    fn lives_on(&self, run: &Run, save: &Save, alphanumerics_only: &str) -> bool {
        let last = self
            .0
            .get_or_init(|| by_digest(&run.facts.saves))
            .get(&digest(alphanumerics_only));
        last.is_some_and(|last| {
            let other = &run.facts.saves[last.save as usize];
            last.is_in_another_file_too
                || other.call() > save.call()
                || other.file().id != save.file().id
        })
    }
}

fn by_digest(saves: &[Save]) -> HashMap<u32, LastWritten> {
    let mut all: HashMap<u32, LastWritten> = HashMap::default();
    all.reserve(saves.iter().map(|it| it.difference().added.len()).sum());
    for (position, save) in (0..).zip(saves) {
        let added = save.difference().added;
        let names = definitions::names(added.iter().copied(), save.path())
            .into_iter()
            .map(definition);
        for key in added
            .iter()
            .map(|line| source::alphanumerics_only(line))
            .chain(names)
        {
            let last = all.entry(digest(&key)).or_insert(LastWritten {
                save: position,
                is_in_another_file_too: false,
            });
            last.is_in_another_file_too |= saves[last.save as usize].file().id != save.file().id;
            last.save = position;
        }
    }
    all
}

/// Short, because there is one for each line. A rare clash only takes a lost line for kept.
fn digest(alphanumerics_only: &str) -> u32 {
    FixedState::default().hash_one(alphanumerics_only) as u32
}

fn definition(name: &str) -> String {
    format!("={name}")
}

impl<'s> Loss<'s> {
    pub fn of(run: &Run, save: &'s Save, written: &Written) -> Self {
        let difference = save.difference();
        let path = save.path();
        let (end, after) = (
            run.facts.at_the_end(save.file().id),
            run.facts.versions.after(save.call(), save.file().id),
        );
        let texts = [&end, &after].map(|it| it.text().unwrap_or_default());
        let kept = definitions::names(text::lines(texts[1]), path);
        let mut present: HashSet<&str> = definitions::names(text::lines(texts[0]), path)
            .into_iter()
            .collect();
        present.extend(&kept);
        present.extend(texts.into_iter().flat_map(source::bound_names));
        let gained = definitions::names(difference.added.iter().copied(), path);
        let mut names = definitions::names(difference.removed.iter().copied(), path);
        let names_gained = gained.iter().filter(|name| !names.contains(name)).count();
        names.retain(|name| !present.contains(name));
        let names_before = kept.len() + names.len() - names_gained.min(kept.len());
        names.retain(|name| !written.lives_on(run, save, &definition(name)));

        let distinct: HashSet<&str> = texts.into_iter().flat_map(text::lines).collect();
        let still_there: HashSet<String> = distinct
            .into_iter()
            .map(source::alphanumerics_only)
            .collect();
        let is_lost = |line: &&str| {
            let alphanumerics_only = source::alphanumerics_only(line);
            source::comment(line).is_none()
                && alphanumerics_only.len() >= MIN_LETTERS
                && !still_there.contains(&alphanumerics_only)
                && !written.lives_on(run, save, &alphanumerics_only)
        };
        Self {
            names,
            names_before,
            names_gained,
            lines: difference.removed.iter().copied().filter(is_lost).collect(),
            only_deletes: difference.added.is_empty() && !save.change.kind.is_whole(),
        }
    }

    /// The first lost name that is still needed.
    pub fn harm<'r, 'a>(&self, run: &'r Run<'a>, save: &Save) -> Option<(&'s str, Harm<'r, 'a>)> {
        let mut names = self.names.clone();
        names
            .retain(|name| name.len() > 3 && name.chars().all(|c| c.is_alphanumeric() || c == '_'));
        names.truncate(MAX_NAMES);
        if names.is_empty() || FileKind::of(save.path()) != FileKind::Code {
            return None;
        }
        for later in run
            .facts
            .verifications_in(save.moment, Moment::END)
            .iter()
            .take(MAX_NAMES)
        {
            if let Some(error) = later.failure().and_then(|it| it.error.as_deref())
                && let Some(name) = names.iter().find(|name| source::holds_word(error, name))
            {
                return Some((name, Harm::NamedBy(later)));
            }
        }
        let others = run.log.files.iter().map(|(file, _)| file).take(MAX_FILES);
        [save.file().id]
            .into_iter()
            .chain(others)
            .find_map(|file| Some((used_in(run, save, file, &names)?, Harm::UsedIn(file))))
    }
}

/// The first of the names that the file still calls, and does not define.
fn used_in<'s>(run: &Run, save: &Save, file: FileId, names: &[&'s str]) -> Option<&'s str> {
    let (path, content) = (run.log.files.path(file), run.facts.at_the_end(file));
    if FileKind::of(path) != FileKind::Code {
        return None;
    }
    let (text, stem) = (content.text()?, file_kind::stem(save.path()));
    let is_own = file == save.file().id;
    let name = names.iter().find(|name| {
        source::calls(text, name, is_own)
            && (is_own && content.whole_text().is_some()
                || source::code_lines(text).any(|line| source::imports(line, name, stem)))
    })?;
    if definitions::names(text::lines(text), path).contains(name) {
        return None;
    }
    Some(name)
}
