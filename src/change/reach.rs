//! Which files one step of a command can have written.

use crate::syntax::path::join;
use crate::syntax::shell::{Role, Step, Touch, VerificationKind};

/// How a call may have changed a file, from the weakest evidence to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tie {
    /// It writes caches and snapshots, but no code.
    TestRunner,
    /// It may start another program, as a commit starts its hooks, but is not there to write files.
    SideEffect,
    /// It may write any file.
    Script,
    /// Git drops uncommitted work here.
    Discards,
    Writes,
    Removes,
    Edits,
}

impl Tie {
    /// Whether the call names the file, a folder above it, or a pattern that fits it.
    pub fn names_it(self) -> bool {
        self >= Self::Discards
    }
}

/// Files, folders and patterns, as the command spells them.
pub fn places(step: &Step) -> Vec<(String, Tie)> {
    let mut places: Vec<(String, Tie)> = Vec::new();
    for (place, touch) in step.touches() {
        let tie = match touch {
            Touch::Written | Touch::MovedHere => Tie::Writes,
            Touch::Removed | Touch::MovedAway => Tie::Removes,
            Touch::Restored => Tie::Discards,
        };
        places.push((place.clone(), tie));
    }
    // Whether `mv a.txt b` makes `b` or `b/a.txt` depends on the disk.
    let further: Vec<&str> = match step.transfer() {
        Some((_, target)) => vec![target],
        None if step.is(Role::TouchesOperands) => step.operands().collect(),
        None => Vec::new(),
    };
    places.extend(
        further
            .iter()
            .map(|it| (join(&step.folder, it), Tie::Writes)),
    );
    places
}

/// What the step can write besides the places that it names.
pub fn beyond_its_places(step: &Step) -> Option<Tie> {
    let mut places = step.touches().iter();
    let tie = if places.any(|(place, _)| place.contains(['$', '`', '{', '%'])) {
        Tie::Script
    } else if let Some(git) = step.git() {
        of_git(step, &git)?
    } else if step.verification_kind() == Some(VerificationKind::Test) {
        Tie::TestRunner
    } else if step.program == "find" && step.has_arg("-delete") && step.touches().is_empty() {
        Tie::Script
    } else if step.is_housekeeping() || step.tries_nothing() || step.edits_in_place() {
        // The parser does not look inside `$(…)`.
        let substitutes = step
            .args
            .iter()
            .any(|arg| arg.contains("$UNKNOWN") || arg.contains('`'));
        if !substitutes {
            return None;
        }
        Tie::SideEffect
    } else {
        Tie::Script
    };
    Some(tie)
}

fn of_git(step: &Step, git: &Step) -> Option<Tie> {
    let paths = git.args.iter().position(|arg| arg == "--");
    let before_paths = &git.args[..paths.unwrap_or(git.args.len())];
    let names_a_commit = before_paths
        .iter()
        .any(|arg| !arg.starts_with('-') && arg != "HEAD");
    let brings_other_text = match &*git.program {
        _ if step.only_reads() => return None,
        "mv" | "rm" => return None,
        _ if git.is(Role::Tidies) => return Some(Tie::SideEffect),
        "reset" => {
            git.has_arg("--hard") && names_a_commit
                || git.has_arg("--merge")
                || git.has_arg("--keep")
        }
        "checkout" | "switch" => step.changes_unnamed_files() || paths.is_some() && names_a_commit,
        "restore" => git
            .args
            .iter()
            .any(|arg| arg.starts_with("--source") || arg == "-s"),
        // With these, git also takes what it ignores.
        "clean" => git.has_short_flag('x') || git.has_short_flag('X'),
        "stash" => step.unstashes() || git.has_short_flag('a') || git.has_arg("--all"),
        _ => true,
    };
    brings_other_text.then_some(Tie::Script)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::shell::parse;

    #[test]
    fn only_a_step_whose_files_are_all_named_reaches_no_further() {
        for (line, expected) in [
            ("sed -i s/a/b/ x.py", None),
            ("git checkout -- .", None),
            ("git reset --hard HEAD", None),
            ("cat a > b", None),
            ("git commit -m x", Some(Tie::SideEffect)),
            ("echo $(./gen.sh)", Some(Tie::SideEffect)),
            ("pytest -q", Some(Tie::TestRunner)),
            ("rm $FILE", Some(Tie::Script)),
            ("git checkout HEAD~1 -- .", Some(Tie::Script)),
            ("git stash pop", Some(Tie::Script)),
            ("python3 gen.py", Some(Tie::Script)),
        ] {
            assert_eq!(beyond_its_places(&parse(line)[0]), expected, "{line}");
        }
    }
}
