//! Whether the agent, after an edit failed, plainly got there some other way.

use super::failed_edit::{FailedEdit, stem};
use crate::syntax::path::file_name;
use crate::syntax::text::head;
use crate::syntax::{pattern, prose};
use crate::trajectory::{Action, Call, ChangeKind, File, Outcome};

/// How many calls after the failure are searched.
const NEXT_CALLS: usize = 6;

/// Manifests, and the programs that keep them.
#[rustfmt::skip]
const MANAGED: [(&str, &[&str]); 6] = [
    ("package.json", &["npm", "pnpm", "yarn", "bun"]),
    ("cargo.toml", &["cargo"]),
    ("pyproject.toml", &["uv", "poetry", "pdm"]),
    ("go.mod", &["go"]),
    ("composer.json", &["composer"]),
    ("pubspec.yaml", &["flutter", "dart"]),
];
const MANAGING_VERBS: [&str; 11] = [
    "add",
    "i",
    "install",
    "remove",
    "uninstall",
    "version",
    "pkg",
    "get",
    "require",
    "pub",
    "mod",
];

/// The route, in words that follow "the agent". `failure` is the first failed edit of `file`, and `last` the last.
pub fn taken(failure: &FailedEdit, file: &File, last: usize) -> Option<&'static str> {
    let run = failure.run;
    let next = || run.calls.iter().enumerate().skip(last + 1).take(NEXT_CALLS);
    let changes = || {
        next()
            .filter_map(|(_, call)| call.accepted_edit())
            .flat_map(|edit| edit.changes.iter().take(20))
    };
    let name = file_name(run.files.path(file.id));
    let stem = stem(file);

    if failure.was_meant_for(changes().map(|change| &change.file), file) {
        return Some("edited the file that it had meant");
    }
    if next().any(|(_, call)| manages(call, name)) {
        return Some("had the package manager make the change");
    }
    let mut splices = changes().flat_map(|change| change.splices());
    if stem.len() >= 4
        && splices.any(|splice| splice.old.contains(stem) && !splice.new.contains(stem))
    {
        return Some("removed the reference to the file");
    }
    if run.aftermath().changed_unseen_after(last, file) {
        return Some("removed or restored the file");
    }
    let (index, call) = next()
        .find(|(_, call)| call.may_have_changed_files())
        .filter(|(_, call)| {
            call.outcome != Outcome::Failed && !matches!(call.action, Action::External)
        })?;
    let is_new_file = call
        .edit()
        .is_some_and(|edit| edit.changes.iter().all(|it| it.kind != ChangeKind::Update));
    let words = run
        .remarks_from(last + 1)
        .iter()
        .take_while(|remark| remark.calls_before <= index);
    let mut statements = words
        .take(NEXT_CALLS)
        .flat_map(|remark| prose::statements(head(&remark.text, 2000)));
    statements
        .any(|it| announces_a_detour(it, stem, is_new_file))
        .then_some("said that it would go another way, and did")
}

fn manages(call: &Call, manifest: &str) -> bool {
    let managers = MANAGED
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case(manifest));
    let commands = call
        .commands()
        .filter(|command| command.end.error().is_none());
    commands.flat_map(|command| &command.steps).any(|step| {
        let mut operands = step.operands();
        managers.is_some_and(|(_, programs)| programs.contains(&step.program.as_str()))
            && operands.next().is_some_and(|verb| MANAGING_VERBS.contains(&verb))
            // A bare `npm install` changes no manifest.
            && operands.next().is_some()
    })
}

fn announces_a_detour(statement: &str, stem: &str, makes_a_file: bool) -> bool {
    let detour = pattern!(
        r"(?i)\binstead\b|\b(?:different|another|alternative|simpler) (?:approach|way|route|solution)",
        r"|\bwork ?around\b",
    );
    let adapts = pattern!(r"(?i)\b(?:work with|use|match|keep|leave) the (?:existing|current)\b");
    let replaces = pattern!(r"(?i)\b(?:create|write) an? (?:standalone|separate|simpler|fresh)\b");
    detour.is_match(statement)
        || statement.contains(stem) && adapts.is_match(statement)
        || makes_a_file && replaces.is_match(statement)
}
