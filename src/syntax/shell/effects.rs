//! What a simple command plainly does to files.

use super::Step;
use crate::syntax::file_kind::is_among;
use crate::syntax::path::{file_name, join};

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
const MOVERS: &[&str] = &["move", "move-item", "mv", "ren", "rename-item"];
const COPIERS: &[&str] = &["copy", "copy-item", "cp"];
const CONTENT_WRITERS: &[&str] = &[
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

    /// Whether the step can have changed no file.
    pub fn only_reads(&self) -> bool {
        let reads = self.is_any(READERS) && !self.runs_others() && !self.has_arg("-delete")
            || self.changes_folder()
            || self.git().is_some_and(|git| git.is_any(GIT_READERS))
            || self
                .stash_verb()
                .is_some_and(|verb| verb == "list" || verb == "show");
        reads && self.written().is_empty()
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

    /// The files that the step gives new content.
    pub fn written(&self) -> Vec<String> {
        let mut files: Vec<String> = self.redirects.clone();
        if self.edits_in_place() {
            // The first operand is the script, or BSD sed's empty backup suffix and then the script.
            files.extend(
                self.operands()
                    .filter(|arg| !arg.is_empty())
                    .skip(1)
                    .map(str::to_owned),
            );
        } else if self.program == "tee" {
            files.extend(self.operands().map(str::to_owned));
        } else if self.is_any(CONTENT_WRITERS) {
            files.extend(self.powershell_path().map(str::to_owned));
        } else if (self.is_any(MOVERS) || self.is_any(COPIERS))
            && let [source, target] = self.operands().collect::<Vec<_>>()[..]
        {
            let is_folder = target == "." || target.ends_with(['/', '\\']);
            files.push(if is_folder {
                join(target, file_name(source))
            } else {
                target.to_owned()
            });
        }
        let is_sink =
            |file: &str| file.starts_with("/dev/") || ["", "nul", "NUL", "$null"].contains(&file);
        files
            .iter()
            .filter(|file| !is_sink(file))
            .map(|file| join(&self.folder, file))
            .collect()
    }

    /// The files and folders that the step removes, moves away or restores. A path may hold wildcards.
    pub fn discarded(&self) -> Vec<String> {
        let git = self.git();
        let step = git.as_ref().unwrap_or(self);
        let mut paths: Vec<&str> = step.operands().collect();
        let is_dry_run = ["--dry-run", "-whatif", "--cached", "--staged"]
            .iter()
            .any(|flag| step.has_arg(flag))
            || git.is_some() && step.has_short_flag('n');
        match (&*step.program, git.is_some()) {
            _ if is_dry_run => paths.clear(),
            ("checkout" | "restore", true) => {}
            ("reset", true) if step.has_arg("--hard") => paths = vec!["."],
            ("clean", true) if !step.has_short_flag('X') && paths.is_empty() => paths = vec!["."],
            ("clean", true) if !step.has_short_flag('X') => {}
            _ if self.stashes() => paths = vec!["."],
            _ if step.removes() => {}
            _ if step.is_any(MOVERS) => drop(paths.pop()),
            _ => paths.clear(),
        }
        paths.iter().map(|path| join(&step.folder, path)).collect()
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

    /// Whether all that the step can print was there before: a file, a history or a log.
    pub fn shows_the_past(&self) -> bool {
        let shows_a_log = self.operands().take(3).any(|word| word == "logs")
            || self.is_any(&["gh", "journalctl"]);
        self.is_housekeeping() || shows_a_log
    }

    /// Whether the step can have run any of the project's code.
    pub fn may_try_the_code(&self) -> bool {
        let is_packager = self.is_any(&["npm", "pnpm", "yarn", "pip", "pip3", "conda"]);
        let lists = is_packager
            && matches!(
                self.operands().next(),
                Some("list" | "ls" | "show" | "view" | "freeze")
            );
        let asks_version = matches!(&self.args[..], [flag] if flag == "--version");
        !(self.is_housekeeping() || lists || asks_version || is_packager && self.installs())
    }

    pub fn installs(&self) -> bool {
        self.operands()
            .take(3)
            .any(|word| matches!(word, "install" | "uninstall" | "add" | "i"))
    }

    fn is_any(&self, programs: &[&str]) -> bool {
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
    }

    fn powershell_path(&self) -> Option<&str> {
        let is_path_flag = |arg: &String| is_among(arg, &["-path", "-filepath", "-literalpath"]);
        match self.args.iter().position(is_path_flag) {
            Some(flag) => self.args.get(flag + 1).map(String::as_str),
            None => self.operands().next(),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::syntax::shell::{Step, parse};

    #[test]
    fn names_the_files_that_are_plainly_written() {
        for (line, file) in [
            ("cd src && sed -i '' 's/a/b/' x.py 2>/dev/null", "src/x.py"),
            ("echo hi | tee -a x.py", "x.py"),
            ("cat <<EOF >x.py\na > b\nEOF", "x.py"),
            ("Set-Content -Value hi -Path x.py", "x.py"),
            ("cp /tmp/x.py lib/", "lib//x.py"),
        ] {
            assert_eq!(
                parse(line)
                    .iter()
                    .flat_map(Step::written)
                    .collect::<Vec<_>>(),
                [file],
                "{line}"
            );
        }
    }

    #[test]
    fn names_what_is_discarded() {
        let steps =
            parse("rm -f a src/*.py; git mv b c; git checkout -- d; git status; git reset --hard");
        assert_eq!(
            steps.iter().flat_map(Step::discarded).collect::<Vec<_>>(),
            ["a", "src/*.py", "b", "d", "."]
        );
        let routine = parse(
            "git stash list; git clean -nd; git restore --staged a; rm a -WhatIf; git rm --cached a",
        );
        assert_eq!(routine.iter().flat_map(Step::discarded).count(), 0);
    }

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
