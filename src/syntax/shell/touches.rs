//! What a simple command plainly does to the files that it names.

use super::{Role, Step};
use crate::syntax::file_kind::extension;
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
    pub(super) fn find_touches(&self) -> Vec<(String, Touch)> {
        let git = self.git();
        let step = git.as_ref().unwrap_or(self);
        let is_dry_run = step.has_any_arg(&["--dry-run", "-whatif", "--cached"])
            || git.is_some() && (step.has_short_flag('n') || step.only_unstages());
        let own = match &git {
            _ if is_dry_run => Vec::new(),
            _ if self.stashes() => all(["."], Touch::Restored),
            Some(git) => git.touches_of_git(),
            None => self.touches_of_a_tool(),
        };
        let mut touches = all(
            self.redirects.iter().map(|it| join(&self.folder, it)),
            Touch::Written,
        );
        touches.extend(
            own.iter()
                .map(|(path, how)| (join(&step.folder, path), *how)),
        );
        touches.retain(|(path, _)| {
            !path.starts_with("/dev/") && !SINKS.contains(&file_name(path)) || path == "/"
        });
        touches
    }

    fn only_unstages(&self) -> bool {
        (self.has_arg("--staged") || self.has_short_flag('S'))
            && !self.has_arg("--worktree")
            && !self.has_short_flag('W')
    }

    fn touches_of_git(&self) -> Vec<(String, Touch)> {
        let paths: Vec<&str> = match &*self.program {
            "checkout" if self.has_arg("--") => {
                let args = self.args.iter().map(String::as_str);
                args.skip_while(|it| *it != "--").skip(1).collect()
            }
            "checkout" if self.has_short_flag('b') || self.has_short_flag('B') => Vec::new(),
            "checkout" if self.has_short_flag('f') || self.has_arg("--force") => vec!["."],
            "checkout" => self.operands().filter(|it| is_no_branch(it)).collect(),
            "reset" if self.has_arg("--hard") => vec!["."],
            "clean" if self.has_short_flag('X') => Vec::new(),
            "clean" if self.operands().next().is_none() => vec!["."],
            "clean" | "restore" => self.operands().collect(),
            _ => return self.touches_of_a_tool(),
        };
        all(paths, Touch::Restored)
    }

    fn touches_of_a_tool(&self) -> Vec<(String, Touch)> {
        if let Some((sources, target)) = self.transfer() {
            return self.transfers(&sources, target);
        }
        let written: Vec<&str> = match &*self.program {
            _ if self.removes() => return all(self.operands(), Touch::Removed),
            "find" => return self.touches_of_find(),
            "tee" | "truncate" => self.operands().collect(),
            "dd" => self
                .args
                .iter()
                .filter_map(|it| it.strip_prefix("of="))
                .collect(),
            _ if self.edits_in_place() => self.files_edited_in_place(),
            _ if self.is(Role::WritesInput) => {
                let path = self.value_of("-path -filepath -literalpath");
                Vec::from_iter(path.or(self.operands().next()))
            }
            _ => Vec::from_iter(self.value_of(self.known.words(Role::WritesTo))),
        };
        all(written.into_iter().filter(|it| *it != "-"), Touch::Written)
    }

    /// The first operand is the script, unless an option gave that. BSD sed has an empty suffix before it.
    fn files_edited_in_place(&self) -> Vec<&str> {
        let has_script = self.value_of("-e --expression -f").is_some();
        let operands = self
            .operands()
            .filter(|it| !it.is_empty() && *it != "inplace");
        operands.skip(usize::from(!has_script)).collect()
    }

    /// The sources and the target of a step that moves or copies files.
    pub fn transfer(&self) -> Option<(Vec<&str>, &str)> {
        if !self.transfers_files() && !self.is(Role::Places) {
            return None;
        }
        let mut sources: Vec<&str> = self.operands().collect();
        let target = self.value_of("-t").or_else(|| sources.pop())?;
        Some((sources, target))
    }

    fn transfers(&self, sources: &[&str], target: &str) -> Vec<(String, Touch)> {
        let mut touches = Vec::new();
        for source in sources {
            let is_into_a_folder = self.value_of("-t").is_some()
                || sources.len() > 1
                || target.ends_with(['/', '\\', '.'])
                || source.contains('*')
                || extension(target).is_empty() && file_name(source).rfind('.') > Some(0);
            let arrival = if is_into_a_folder {
                join(target.trim_end_matches('/'), file_name(source))
            } else {
                target.to_owned()
            };
            if self.is(Role::Moves) {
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
        // Any test but the name leaves open which files it picks.
        if self.has_any_arg(&[
            "-empty", "-mtime", "-newer", "-path", "-regex", "-size", "-not", "!",
        ]) {
            return Vec::new();
        }
        let pattern = format!("**/{}", self.value_of("-name -iname").unwrap_or("*"));
        let folders = self
            .args
            .iter()
            .take_while(|it| !it.starts_with(['-', '(']));
        all(folders.map(|it| join(it, &pattern)), touch)
    }
}

/// A branch's name rarely has an extension.
fn is_no_branch(word: &str) -> bool {
    word.ends_with(['.', '/']) || extension(word).starts_with(char::is_alphabetic)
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
        let touches = parse(line).into_iter().flat_map(|step| step.touches);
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
