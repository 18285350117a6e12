//! What the shell, git and the tools that shuffle files say of a step.

use crate::syntax::failure;
use crate::syntax::path::file_name;
use crate::syntax::shell::Step;
use crate::syntax::text::{contains_any, starts_with_any};

/// On a line that names the program, these say that there is none.
#[rustfmt::skip]
const NO_SUCH_PROGRAM: &[&str] = &[
    "command not found", ": not found", "is not recognized as", "ObjectNotFound", "No such file or directory: ./",
];
/// The program started, and did not find what it was to run.
#[rustfmt::skip]
const NO_SUCH_TASK: &[&str] = &[
    "Missing script", "missing script", "No rule to make target", "can't open file", "Could not read package.json",
    "could not find `Cargo.toml`", "no such command", "could not determine executable",
];
const GIT_FAILURES: &[&str] = &[
    "fatal: ",
    "error: ",
    "! [rejected]",
    "! [remote rejected]",
    "nothing to commit",
    "no changes added to commit",
];
/// Only so many steps of a line are looked for in its output.
pub const MAX_STEPS: usize = 32;

/// What a line printed, as far as it tells of the steps.
pub struct Printed<'o> {
    pub text: &'o str,
    complaints: Vec<&'o str>,
}

impl<'o> Printed<'o> {
    pub fn new(text: &'o str) -> Self {
        let may_complain = |line: &&str| {
            line.contains(": ") || line.contains("not ") || starts_with_any(line, GIT_FAILURES)
        };
        let mut complaints = failure::lines(text).filter(may_complain);
        let mut kept: Vec<&str> = complaints.by_ref().take(MAX_STEPS).collect();
        kept.extend(complaints.rev().take(MAX_STEPS));
        Self {
            text,
            complaints: kept,
        }
    }

    pub fn finds_nothing_to_run(&self, step: &Step) -> bool {
        let names = |line: &str, name: &str| {
            let mut words = line.split([' ', ':', '\'', '"', '(', ')']);
            !name.is_empty() && words.any(|word| file_name(word).eq_ignore_ascii_case(name))
        };
        let lacks_its_module = |line: &str| {
            let module = line
                .split_once(": No module named ")
                .filter(|(before, _)| !before.ends_with("Error"));
            module.is_some_and(|(_, name)| step.has_arg(name.trim_matches('\'')))
        };
        self.complaints.iter().any(|line| {
            contains_any(line, NO_SUCH_PROGRAM) && names(line, &step.program)
                || (contains_any(line, NO_SUCH_TASK) || lacks_its_module(line))
                    && step.verification_kind().is_some()
        })
    }

    /// Whether the step's own complaint is there. A tool that shuffles files starts one with its name.
    pub fn blames(&self, step: &Step) -> bool {
        match step.git() {
            Some(git)
                if self.confirms(step)
                    || git.is_any(&["add", "status", "diff", "log"])
                        && !self.text.contains("not a git repo") =>
            {
                false
            }
            Some(git) => self.complaints.iter().any(|line| match &*git.program {
                _ if line.contains("push") || line.starts_with("! [") => {
                    git.program == "push" && starts_with_any(line, GIT_FAILURES)
                }
                "commit" if line.starts_with("no") => starts_with_any(line, GIT_FAILURES),
                _ => starts_with_any(
                    line,
                    &[
                        "fatal: ",
                        "error: pathspec",
                        "error: patch",
                        "error: Your local",
                    ],
                ),
            }),
            None if step.is_housekeeping() && !step.program.is_empty() => {
                self.complaints.iter().any(|line| {
                    let mut speakers = line.split(':').take(3).map(str::trim);
                    speakers.any(|it| it.eq_ignore_ascii_case(&step.program))
                        || step.changes_folder() && line.contains("cannot find the path")
                })
            }
            None => false,
        }
    }

    /// Whether git says that it did what the step asks.
    pub fn confirms(&self, step: &Step) -> bool {
        let Some(git) = step.git() else {
            return false;
        };
        match &*git.program {
            "reset" => self.text.contains("HEAD is now at "),
            "clean" => self.text.contains("Removing "),
            "commit" => contains_any(self.text, &[" file changed", " files changed"]),
            "push" => {
                contains_any(self.text, &[" -> ", "Everything up-to-date"])
                    && !self.text.contains("rejected]")
            }
            _ => false,
        }
    }
}
