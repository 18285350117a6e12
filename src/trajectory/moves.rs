//! Where each file goes when a command moves its folder, or moves it by a pattern.

use std::collections::{BTreeMap, HashSet};

use super::{Action, Call, Command, CommandEnd, FileId, Files};
use crate::syntax::path::{self, file_name};
use crate::syntax::shell::Touch;
use crate::syntax::wildcards::Wildcards;

/// In all, so many files are followed. Each move of a folder names all of them anew.
const MAX_FOLLOWED: usize = 20_000;

struct Mover<'f> {
    files: &'f mut Files,
    /// The files that the calls have named so far, by path.
    named: BTreeMap<String, FileId>,
    /// The names that `mkdir` was given.
    made_folders: HashSet<String>,
    left: usize,
}

/// Names the places that such files arrive at, and fills in [`super::Touched::carries`].
pub(super) fn follow(calls: &mut [Call], files: &mut Files) {
    let Some(last) = calls.iter().rposition(moves_something) else {
        return;
    };
    let mut mover = Mover {
        files,
        named: BTreeMap::new(),
        made_folders: HashSet::new(),
        left: MAX_FOLLOWED,
    };
    for call in &mut calls[..=last] {
        if let Action::Run(commands) = &mut call.action {
            commands.iter_mut().for_each(|it| mover.run(it));
        } else {
            call.files().iter().for_each(|it| mover.name(it.id));
        }
    }
}

fn moves_something(call: &Call) -> bool {
    let mut touches = call.commands().flat_map(|command| &command.touches);
    touches.any(|it| it.how == Touch::MovedAway)
}

impl Mover<'_> {
    fn name(&mut self, file: FileId) {
        self.named.insert(self.files.path(file).into(), file);
    }

    fn run(&mut self, command: &mut Command) {
        for step in command.steps.iter().filter(|it| it.program == "mkdir") {
            let names = step.operands().map(|it| file_name(it).to_lowercase());
            self.made_folders.extend(names);
        }
        for at in 0..command.touches.len() {
            let (file, how) = (command.touches[at].file.id, command.touches[at].how);
            if let (Touch::MovedAway, Some(arrival)) = (how, command.touches.get(at + 1)) {
                command.touches[at].carries = self.carry(file, arrival.file.id);
            }
            // It may be tried again.
            if matches!(command.end, CommandEnd::Failure(_)) {
                continue;
            }
            match how {
                Touch::Written | Touch::MovedHere => self.name(file),
                Touch::Removed | Touch::MovedAway => self.forget_folder(file),
                Touch::Restored => {}
            }
            command.touches[at]
                .carries
                .iter()
                .for_each(|it| self.name(it.1));
        }
    }

    fn forget_folder(&mut self, folder: FileId) {
        let path = self.files.path(folder);
        self.made_folders.remove(&file_name(path).to_lowercase());
        for file in Vec::from_iter(self.below(&format!("{path}/"))) {
            self.named.remove(self.files.path(file));
        }
    }

    fn below(&self, start: &str) -> impl Iterator<Item = FileId> {
        let from = self.named.range(start.to_owned()..);
        from.take_while(move |(path, _)| path.starts_with(start))
            .map(|(_, file)| *file)
    }

    fn carry(&mut self, source: FileId, arrival: FileId) -> Vec<(FileId, FileId)> {
        let (source, name) = (self.files.path(source), file_name(self.files.path(source)));
        let parent = &source[..source.len().saturating_sub(name.len())];
        let is_a_pattern = name.contains(['*', '?']);
        let to = self.files.path(arrival);
        // The part of each path that is replaced, and the way from the arrival to what replaces it.
        let (start, way) = if is_a_pattern {
            (parent.to_owned(), "../".to_owned())
        } else if file_name(to) != name && self.is_a_folder(to) {
            (format!("{source}/"), format!("{name}/"))
        } else {
            (format!("{source}/"), String::new())
        };
        let mut moved = Vec::from_iter(self.below(&start).take(self.left));
        self.left -= moved.len();
        if is_a_pattern {
            let pattern = source.parse::<Wildcards>().ok();
            moved.retain(|&it| {
                pattern
                    .as_ref()
                    .is_some_and(|p| p.covers(self.files.path(it)))
            });
        }
        let mut pairs = Vec::new();
        for from in moved {
            let rest = format!("{way}{}", &self.files.path(from)[start.len()..]);
            let [path, spelling] = [self.files.path(arrival), self.files.spelling(arrival)]
                .map(|it| path::normalise(&path::join(it, &rest), path::Style::Unix));
            pairs.push((from, self.files.add(path, spelling)));
        }
        pairs
    }

    /// What is moved to a folder that is there already goes into it.
    fn is_a_folder(&self, path: &str) -> bool {
        self.made_folders.contains(&file_name(path).to_lowercase())
            || self.below(&format!("{path}/")).next().is_some()
    }
}
