//! What a simple command plainly does to the files that it names.

use super::Step;
use super::effects::{CONTENT_WRITERS, COPIERS, MOVERS};
use crate::syntax::file_kind::{extension, is_among};
use crate::syntax::path::{file_name, join};

/// A path may name a folder, or hold wildcards.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Touch {
    Written,
    Removed,
    /// Put back as git has it.
    Restored,
    /// The next touch is of the place that it went to.
    MovedAway,
    MovedHere,
}

const SINKS: [&str; 4] = ["", "nul", "NUL", "$null"];

impl Step {
    pub fn touches(&self) -> Vec<(String, Touch)> {
        let git = self.git();
        let step = git.as_ref().unwrap_or(self);
        let is_dry_run = ["--dry-run", "-whatif", "--cached"]
            .iter()
            .any(|flag| step.has_arg(flag))
            || git.is_some() && (step.has_short_flag('n') || step.only_unstages());
        let own = match &git {
            _ if is_dry_run => Vec::new(),
            _ if self.stashes() => all(["."], Touch::Restored),
            Some(git) => git.touches_of_git(),
            None => self.touches_of_a_tool(),
        };
        let redirected = self
            .redirects
            .iter()
            .map(|path| (join(&self.folder, path), Touch::Written));
        let is_real = |(path, _): &(String, Touch)| {
            !path.starts_with("/dev/") && !SINKS.contains(&file_name(path)) || path == "/"
        };
        let own = own
            .into_iter()
            .map(|(path, touch)| (join(&step.folder, &path), touch));
        redirected.chain(own).filter(is_real).collect()
    }

    fn only_unstages(&self) -> bool {
        (self.has_arg("--staged") || self.has_short_flag('S'))
            && !self.has_arg("--worktree")
            && !self.has_short_flag('W')
    }

    fn touches_of_git(&self) -> Vec<(String, Touch)> {
        let after_dashes = self.args.iter().position(|arg| arg == "--");
        match &*self.program {
            "checkout" if after_dashes.is_some() => all(
                self.args.iter().skip(after_dashes.unwrap_or(0) + 1),
                Touch::Restored,
            ),
            "checkout" if self.has_short_flag('b') || self.has_short_flag('B') => Vec::new(),
            "checkout" if self.has_short_flag('f') || self.has_arg("--force") => {
                all(["."], Touch::Restored)
            }
            // A branch's name rarely has an extension.
            "checkout" => all(
                self.operands().filter(|it| {
                    it.ends_with(['.', '/']) || extension(it).starts_with(char::is_alphabetic)
                }),
                Touch::Restored,
            ),
            "restore" => all(
                self.operands_but_after(&["-s", "--source"]),
                Touch::Restored,
            ),
            "reset" if self.has_arg("--hard") => all(["."], Touch::Restored),
            "clean" if self.has_short_flag('X') => Vec::new(),
            "clean" if self.operands_but_after(&["-e"]).is_empty() => all(["."], Touch::Restored),
            "clean" => all(self.operands_but_after(&["-e"]), Touch::Restored),
            "rm" | "mv" => self.touches_of_a_tool(),
            _ => Vec::new(),
        }
    }

    fn touches_of_a_tool(&self) -> Vec<(String, Touch)> {
        if let Some((sources, target)) = self.transfer() {
            return self.transfers(&sources, target);
        }
        match &*self.program {
            _ if self.removes() => all(self.operands(), Touch::Removed),
            _ if self.edits_in_place() => all(self.files_edited_in_place(), Touch::Written),
            "find" => self.touches_of_find(),
            "tee" => all(self.operands(), Touch::Written),
            "truncate" => all(self.operands_but_after(&["-s"]), Touch::Written),
            "dd" => all(
                self.args.iter().filter_map(|arg| arg.strip_prefix("of=")),
                Touch::Written,
            ),
            "curl" | "sort" => all(self.value_of(&["-o", "--output"]), Touch::Written),
            "wget" => all(
                self.value_of(&["-O"]).filter(|it| *it != "-"),
                Touch::Written,
            ),
            _ if self.is_any(CONTENT_WRITERS) => all(
                self.value_of(&["-path", "-filepath", "-literalpath"])
                    .or(self
                        .operands_but_after(&["-encoding", "-value", "-inputobject"])
                        .first()
                        .copied()),
                Touch::Written,
            ),
            _ => Vec::new(),
        }
    }

    /// The first operand is the script, unless an option gave that. BSD sed has an empty suffix before it.
    fn files_edited_in_place(&self) -> Vec<&str> {
        let mut files = self.operands_but_after(&["-e", "--expression", "-f"]);
        files.retain(|it| !it.is_empty() && *it != "inplace");
        let has_script = self.value_of(&["-e", "--expression", "-f"]).is_some();
        files.split_off(usize::from(!has_script).min(files.len()))
    }

    /// The sources and the target of a step that moves or copies files.
    pub fn transfer(&self) -> Option<(Vec<&str>, &str)> {
        let transfers =
            self.is_any(MOVERS) || self.is_any(COPIERS) || self.is_any(&["install", "ln", "rsync"]);
        if !transfers {
            return None;
        }
        let mut sources = self.operands_but_after(&["-t", "-m"]);
        let target = self.value_of(&["-t"]).or_else(|| sources.pop())?;
        Some((sources, target))
    }

    fn transfers(&self, sources: &[&str], target: &str) -> Vec<(String, Touch)> {
        let mut touches = Vec::new();
        for source in sources {
            let is_into_a_folder = self.value_of(&["-t"]).is_some()
                || sources.len() > 1
                || target.ends_with(['/', '\\', '.'])
                || source.contains('*')
                || extension(target).is_empty() && file_name(source).rfind('.') > Some(0);
            let arrival = if is_into_a_folder {
                join(target.trim_end_matches('/'), file_name(source))
            } else {
                target.to_owned()
            };
            if self.is_any(MOVERS) {
                touches.extend([
                    ((*source).to_owned(), Touch::MovedAway),
                    (arrival, Touch::MovedHere),
                ]);
            } else {
                touches.push((arrival, Touch::Written));
            }
        }
        touches
    }

    fn touches_of_find(&self) -> Vec<(String, Touch)> {
        let executed = self
            .args
            .iter()
            .position(|arg| arg.starts_with("-exec"))
            .and_then(|at| self.command_from(at + 1));
        let touch = match executed {
            _ if self.has_arg("-delete") => Touch::Removed,
            Some(step) if step.removes() => Touch::Removed,
            Some(step) if step.edits_in_place() => Touch::Written,
            _ => return Vec::new(),
        };
        let name = self.value_of(&["-name", "-iname"]);
        // Any other test leaves open which files it picks.
        let is_selective = [
            "-empty", "-mtime", "-newer", "-path", "-regex", "-size", "-not", "!",
        ]
        .iter()
        .any(|it| self.has_arg(it));
        let folders = self
            .args
            .iter()
            .take_while(|arg| !arg.starts_with(['-', '(', '!']))
            .filter(|_| !is_selective);
        all(
            folders.map(|folder| join(folder, &format!("**/{}", name.unwrap_or("*")))),
            touch,
        )
    }

    pub fn value_of(&self, options: &[&str]) -> Option<&str> {
        let at = self.args.iter().position(|arg| is_option(arg, options))?;
        self.args.get(at + 1).map(String::as_str)
    }

    /// Less the values of these options.
    pub fn operands_but_after(&self, options: &[&str]) -> Vec<&str> {
        let pairs = self
            .args
            .windows(2)
            .filter(|pair| is_option(&pair[0], options));
        let values: Vec<&str> = pairs.map(|pair| &*pair[1]).take(16).collect();
        self.operands()
            .filter(|it| !values.iter().any(|value| std::ptr::eq(*value, *it)))
            .collect()
    }
}

/// PowerShell's long options may be in any case.
fn is_option(arg: &str, options: &[&str]) -> bool {
    options.contains(&arg) || arg.len() > 2 && is_among(arg, options)
}

fn all(paths: impl IntoIterator<Item = impl AsRef<str>>, touch: Touch) -> Vec<(String, Touch)> {
    paths
        .into_iter()
        .map(|path| (path.as_ref().to_owned(), touch))
        .collect()
}

#[cfg(test)]
mod tests {
    use crate::syntax::shell::parse;

    fn touched(line: &str) -> String {
        let touches = parse(line).into_iter().flat_map(|step| step.touches());
        touches
            .map(|(path, touch)| format!("{touch:?} {path}"))
            .collect::<Vec<_>>()
            .join(", ")
    }

    #[test]
    fn names_the_files_that_plainly_change() {
        for (line, expected) in [
            (
                "cd src && sed -i '' 's/a/b/' x.py 2>/dev/null",
                "Written src/x.py",
            ),
            ("sed -i -e s/a/b/ -e s/c/d/ x.py", "Written x.py"),
            ("echo hi | tee -a x.py", "Written x.py"),
            ("cat <<EOF >x.py\na > b\nEOF", "Written x.py"),
            ("Set-Content -Value hi -Path x.py", "Written x.py"),
            (
                "cp /tmp/x.py y.py lib",
                "Written lib/x.py, Written lib/y.py",
            ),
            ("git mv a.py b.py", "MovedAway a.py, MovedHere b.py"),
            ("rm -f a src/*.py", "Removed a, Removed src/*.py"),
            (
                "git checkout HEAD -- d; git reset --hard",
                "Restored d, Restored .",
            ),
            (
                "find db -name '*.sql' -exec sed -i s/a/b/ {} +",
                "Written db/**/*.sql",
            ),
        ] {
            assert_eq!(touched(line), expected, "{line}");
        }
    }

    #[test]
    fn a_look_or_a_dry_run_changes_none() {
        let line = "git stash list; git clean -nd; git restore --staged a; rm a -WhatIf; git rm --cached a; git checkout main";
        assert_eq!(touched(line), "");
    }
}
