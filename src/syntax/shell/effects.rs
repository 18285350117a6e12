//! Which programs only look, which move files about, and which may do anything.

use super::Step;
use crate::syntax::path;

/// Programs that neither change a file nor run the project's code.
#[rustfmt::skip]
const READERS: &[&str] = &[
    "", "[", "cat", "command", "cut", "date", "diff", "dir", "du", "echo", "exit", "export", "false", "file", "find",
    "findstr", "gc", "gci", "get-childitem", "get-content", "get-location", "grep", "head", "jq", "less", "ls",
    "more", "nl", "printf", "pwd", "rg", "sed", "select-object", "select-string", "set", "sleep", "sort", "stat",
    "tail", "test", "test-path", "tree", "true", "type", "uniq", "wc", "where", "which", "write-host",
    "write-output",
];
/// Programs that only shuffle files about.
const FILE_TOOLS: &[&str] = &["chmod", "git", "ln", "md", "mkdir", "new-item", "touch"];
const GIT_READERS: &[&str] = &[
    "blame",
    "diff",
    "grep",
    "log",
    "ls-files",
    "rev-parse",
    "show",
    "status",
];
/// Those that do not put the working tree away.
const STASH_VERBS: &[&str] = &[
    "apply", "branch", "clear", "create", "drop", "list", "pop", "show", "store",
];
const REMOVERS: &[&str] = &[
    "del",
    "erase",
    "rd",
    "remove-item",
    "ri",
    "rm",
    "rmdir",
    "unlink",
];
pub(super) const MOVERS: &[&str] = &["move", "move-item", "mv", "ren", "rename-item"];
pub(super) const COPIERS: &[&str] = &["copy", "copy-item", "cp"];
pub(super) const CONTENT_WRITERS: &[&str] = &[
    "add-content",
    "out-file",
    "set-content",
    "tee",
    "tee-object",
];

impl Step {
    pub fn removes(&self) -> bool {
        self.is_any(REMOVERS)
    }

    pub fn transfers_files(&self) -> bool {
        self.is_any(MOVERS) || self.is_any(COPIERS)
    }

    /// Those that it removes with all that is in them, or empties.
    pub fn folders_removed(&self) -> Vec<String> {
        const PICK_ALL: &[&str] = &["-delete", "-depth", "-mindepth", "1", "-type", "f"];
        let folders: Vec<&str> = match self.args.iter().position(|arg| arg.starts_with('-')) {
            _ if self.removes_recursively() => self.operands().collect(),
            Some(tests)
                if self.program == "find"
                    && self.has_arg("-delete")
                    && self.args[tests..]
                        .iter()
                        .all(|it| PICK_ALL.contains(&&**it)) =>
            {
                self.args[..tests].iter().map(String::as_str).collect()
            }
            _ => Vec::new(),
        };
        folders
            .into_iter()
            .map(|it| path::join(&self.folder, it))
            .collect()
    }

    fn removes_recursively(&self) -> bool {
        let is_recursive = self.has_short_flag('r')
            || self.has_short_flag('R')
            || ["--recursive", "-recurse", "/s"]
                .iter()
                .any(|flag| self.has_arg(flag));
        self.removes()
            && is_recursive
            && !["-whatif", "-include", "-filter"]
                .iter()
                .any(|flag| self.has_arg(flag))
    }

    /// Whether the step can have changed no file.
    pub fn only_reads(&self) -> bool {
        let reads = self.is_any(READERS) && !self.runs_others() && !self.has_arg("-delete")
            || self.changes_folder()
            || self.git().is_some_and(|git| git.is_any(GIT_READERS))
            || self
                .stash_verb()
                .is_some_and(|verb| verb == "list" || verb == "show");
        reads && self.touches().is_empty()
    }

    /// Whether the step is `ls`, `cat`, `mkdir` or their like, which cannot have been a test.
    pub fn is_housekeeping(&self) -> bool {
        let groups = [
            READERS,
            FILE_TOOLS,
            REMOVERS,
            MOVERS,
            COPIERS,
            CONTENT_WRITERS,
        ];
        self.changes_folder()
            || groups.iter().any(|group| self.is_any(group)) && !self.runs_others()
    }

    pub fn stashes(&self) -> bool {
        self.stash_verb()
            .is_some_and(|verb| !STASH_VERBS.contains(&verb.as_str()))
    }

    pub fn unstashes(&self) -> bool {
        self.stash_verb()
            .is_some_and(|verb| verb == "pop" || verb == "apply")
    }

    fn stash_verb(&self) -> Option<String> {
        let stash = self.git().filter(|git| git.program == "stash")?;
        Some(stash.operands().next().unwrap_or("push").to_owned())
    }

    /// Whether the step is there to change files, and does not name them.
    pub fn changes_unnamed_files(&self) -> bool {
        let by_git = |git: Step| {
            let moves_on = git.is_any(&["merge", "pull", "rebase", "switch"])
                || git.program == "checkout" && self.touches().is_empty();
            moves_on && !git.has_arg("-c") && !git.has_arg("-b")
        };
        let formats = self.is_any(&["autopep8", "black", "gofmt", "isort", "rustfmt"])
            || self.has_arg("--fix")
            || self.has_arg("--write")
            || self
                .operands()
                .take(2)
                .any(|it| it == "fmt" || it == "format")
                && !self.is_housekeeping();
        !self.only_checks()
            && (self.git().is_some_and(by_git)
                || formats
                || self.unpacks()
                || self.edits_its_input())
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
                .value_of(&["-C", "-d", "-destinationpath"])
                .is_some_and(path::is_temporary)
    }

    /// `… | xargs sed -i`, which changes files that only the output of an earlier step names.
    fn edits_its_input(&self) -> bool {
        let editor = || {
            let at = self
                .args
                .iter()
                .position(|it| ["sed", "gsed", "perl"].contains(&&**it))?;
            self.command_from(at)
        };
        self.program == "xargs" && editor().is_some_and(|it| it.edits_in_place())
    }

    pub fn applies_a_patch(&self) -> bool {
        let by_git = |git: Step| git.is_any(&["am", "apply", "cherry-pick", "revert"]);
        !self.only_checks() && (self.program == "patch" || self.git().is_some_and(by_git))
    }

    fn only_checks(&self) -> bool {
        ["--check", "--dry-run", "--stat", "--diff"]
            .iter()
            .any(|it| self.has_arg(it))
    }

    pub fn is_any(&self, programs: &[&str]) -> bool {
        programs.contains(&self.program.as_str())
    }

    fn runs_others(&self) -> bool {
        self.program == "find" && self.args.iter().any(|arg| arg.starts_with("-exec"))
    }

    pub fn edits_in_place(&self) -> bool {
        let asks = |arg: &String| {
            ["-i", "-pi", "-Ei", "-ri", "-0pi", "--in-place"]
                .iter()
                .any(|flag| arg.starts_with(flag))
        };
        matches!(&*self.program, "sed" | "gsed" | "perl") && self.args.iter().any(asks)
            || matches!(&*self.program, "awk" | "gawk") && self.has_arg("inplace")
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
