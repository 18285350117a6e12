//! Which programs only look, which move files about, and which may do anything.

use super::{Role, Step};
use crate::syntax::path;

/// The verbs of `git stash` that do not put the working tree away.
const STASH_VERBS: &[&str] = &[
    "apply", "branch", "clear", "create", "drop", "list", "pop", "show", "store",
];
/// With only these, `find` deletes all that is in its folders.
const FIND_ALL: &[&str] = &["-delete", "-depth", "-mindepth", "1", "-type", "f"];

impl Step {
    pub fn removes(&self) -> bool {
        self.is(Role::Removes)
    }

    pub fn transfers_files(&self) -> bool {
        self.is(Role::Moves) || self.is(Role::Copies)
    }

    /// Those that it removes with all that is in them, or empties.
    pub fn folders_removed(&self) -> Vec<String> {
        let is_recursive = self.has_short_flag('r')
            || self.has_short_flag('R')
            || self.has_any_arg(&["--recursive", "-recurse", "/s"]);
        let mut folders = Vec::new();
        if self.removes() && is_recursive && !self.has_any_arg(&["-whatif", "-include", "-filter"])
        {
            folders.extend(self.operands());
        } else if self.program == "find" && self.has_arg("-delete") {
            let args = self.args.iter().map(String::as_str);
            folders.extend(args.clone().take_while(|it| !it.starts_with('-')));
            if !args.skip(folders.len()).all(|it| FIND_ALL.contains(&it)) {
                return Vec::new();
            }
        }
        folders
            .iter()
            .map(|it| path::join(&self.folder, it))
            .collect()
    }

    /// Whether the step can have changed no file.
    pub fn only_reads(&self) -> bool {
        let reads = self.is(Role::Reads) && !self.runs_others() && !self.has_arg("-delete")
            || self.git().is_some_and(|git| git.is(Role::Reads))
            || matches!(self.stash_verb().as_deref(), Some("list" | "show"));
        reads && self.touches.is_empty()
    }

    /// Whether the step is `ls`, `cat`, `mkdir` or their like, which cannot have been a test.
    pub fn is_housekeeping(&self) -> bool {
        (self.is(Role::Reads) || self.is(Role::Tidies)) && !self.runs_others()
    }

    pub fn stashes(&self) -> bool {
        self.stash_verb()
            .is_some_and(|verb| !STASH_VERBS.contains(&verb.as_str()))
    }

    pub fn unstashes(&self) -> bool {
        matches!(self.stash_verb().as_deref(), Some("pop" | "apply"))
    }

    fn stash_verb(&self) -> Option<String> {
        let stash = self.git().filter(|git| git.program == "stash")?;
        Some(stash.operands().next().unwrap_or("push").to_owned())
    }

    /// Whether the step is there to change files, and does not name them.
    pub fn changes_unnamed_files(&self) -> bool {
        if self.only_checks() {
            return false;
        }
        if let Some(git) = self.git() {
            let changes_branch = git.program == "checkout" && self.touches.is_empty();
            return (git.is(Role::Rewrites) || changes_branch) && !git.has_any_arg(&["-b", "-c"]);
        }
        let mut verbs = self.operands().take(2);
        self.is(Role::Rewrites)
            || self.has_any_arg(&["--fix", "--write"])
            || verbs.any(|it| it == "fmt" || it == "format") && !self.is_housekeeping()
            || self.unpacks()
            || self.edits_its_input()
    }

    fn unpacks(&self) -> bool {
        let first = self
            .args
            .first()
            .map_or("", |it| it.trim_start_matches('-'));
        let extracts = match &*self.program {
            "tar" => first.starts_with('x') || first == "extract",
            "unzip" => !self.has_short_flag('l') && !self.has_short_flag('p'),
            program => program == "expand-archive",
        };
        extracts
            && !self
                .value_of("-C -d -destinationpath")
                .is_some_and(path::is_temporary)
    }

    /// `… | xargs sed -i`, which changes files that only the output of an earlier step names.
    fn edits_its_input(&self) -> bool {
        // The program comes after a few options of `xargs`.
        let mut commands = (0..self.args.len().min(8)).filter_map(|at| self.command_from(at));
        self.program == "xargs" && commands.any(|it| it.edits_in_place())
    }

    pub fn applies_a_patch(&self) -> bool {
        self.git().as_ref().unwrap_or(self).is(Role::AppliesPatch) && !self.only_checks()
    }

    fn only_checks(&self) -> bool {
        self.has_any_arg(&["--check", "--dry-run", "--stat", "--diff"])
    }

    fn runs_others(&self) -> bool {
        self.program == "find" && self.args.iter().any(|arg| arg.starts_with("-exec"))
    }

    pub fn edits_in_place(&self) -> bool {
        let mut flags = self
            .known
            .words(Role::EditsInPlace)
            .split_ascii_whitespace();
        flags.any(|flag| self.args.iter().any(|arg| arg.starts_with(flag)))
    }
}

#[cfg(test)]
mod tests {
    use crate::syntax::shell::parse;

    #[test]
    fn tells_reading_from_housekeeping_from_the_rest() {
        let sort = |line| {
            parse(line)
                .first()
                .map(|step| (step.only_reads(), step.is_housekeeping()))
        };
        assert_eq!(
            ["sed -n 1p a", "git diff"].map(sort),
            [Some((true, true)); 2]
        );
        assert_eq!(
            ["sed -i s/a/b/ a", "echo > a", "git pull"].map(sort),
            [Some((false, true)); 3]
        );
        assert_eq!(
            ["python a.py", "find . -exec sh {} +"].map(sort),
            [Some((false, false)); 2]
        );
    }
}
