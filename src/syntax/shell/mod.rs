//! Command lines cut into simple commands: POSIX shells, and the common forms of PowerShell and cmd.
//!
//! Nothing is expanded. Quotes, heredocs and `$(…)` only decide what is a word and what is a command.

mod effects;
mod filters;
mod parser;
mod programs;
mod purpose;
mod selection;
mod touches;

pub use parser::parse;
pub use selection::Selection;
pub use touches::Touch;

pub use crate::knowledge::programs::{Role, VerificationKind};

use super::file_kind::is_among;
use super::path;
use crate::knowledge::programs::{Program, Words};

/// One simple command.
#[derive(Debug, Default, PartialEq)]
pub struct Step {
    /// In lower case, without its folder or `.exe`.
    pub program: String,
    /// Whether it was given by a path, and is no installed program.
    pub is_local: bool,
    /// Whether a `!` turns its status round.
    pub is_negated: bool,
    pub args: Vec<String>,
    /// The targets of `>` and `>>`.
    pub redirects: Vec<String>,
    /// Whether one of them is that of `>>`.
    pub appends: bool,
    pub heredoc: Option<Box<Heredoc>>,
    /// Where an earlier `cd` on the line led; empty if none did.
    pub folder: String,
    pub then: Link,
    /// The program's row in the table.
    known: &'static Program,
    kind: Option<VerificationKind>,
    touches: Vec<(String, Touch)>,
}

/// The lines that `<<EOF` feeds to a step.
#[derive(Clone, Debug, PartialEq)]
pub struct Heredoc {
    pub text: String,
    /// Whether the shell passes them on as they are.
    pub is_literal: bool,
}

/// What joins a step to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Link {
    #[default]
    Sequence,
    And,
    Or,
    Pipe,
    Background,
}

impl Step {
    pub fn is(&self, role: Role) -> bool {
        self.known.has(role)
    }

    pub fn is_any(&self, programs: &[&str]) -> bool {
        programs.contains(&self.program.as_str())
    }

    pub fn verification_kind(&self) -> Option<VerificationKind> {
        self.kind
    }

    /// What it plainly does to the files that it names.
    pub fn touches(&self) -> &[(String, Touch)] {
        &self.touches
    }

    /// The program and its arguments, with a space between.
    pub fn words(&self) -> String {
        [std::slice::from_ref(&self.program), &self.args]
            .concat()
            .join(" ")
    }

    /// The same, with the path that the line gives the program, and with quotes where they are needed.
    pub fn as_written(&self, line: &str) -> String {
        let mut words = line.split([' ', '\n', ';', '&', '|', '(']);
        let spelling = words.find(|it| self.is_local && programs::program_name(it) == self.program);
        let args = self.args.iter().map(|it| {
            if it.contains(char::is_whitespace) {
                quoted(it)
            } else {
                it.clone()
            }
        });
        let program = spelling.unwrap_or(&self.program).to_owned();
        [program]
            .into_iter()
            .chain(args)
            .collect::<Vec<_>>()
            .join(" ")
    }

    pub fn has_arg(&self, wanted: &str) -> bool {
        self.args.iter().any(|arg| arg.eq_ignore_ascii_case(wanted))
    }

    pub fn has_any_arg(&self, wanted: &[&str]) -> bool {
        self.args.iter().any(|arg| is_among(arg, wanted))
    }

    /// The argument after the first of these options.
    fn value_of(&self, options: Words) -> Option<&str> {
        let at = self.args.iter().position(|arg| is_option(arg, options))?;
        self.args.get(at + 1).map(String::as_str)
    }

    /// Whether a cluster of short options, such as `-rf`, holds this letter.
    pub fn has_short_flag(&self, letter: char) -> bool {
        let clusters = self.args.iter().filter_map(|arg| arg.strip_prefix('-'));
        clusters
            .filter(|flags| flags.len() <= 4 && !flags.starts_with('-'))
            .any(|flags| flags.contains(letter))
    }

    /// The arguments that are neither options nor their values.
    pub fn operands(&self) -> impl Iterator<Item = &str> {
        let valued = self.known.words(Role::ValueAfter);
        // cmd writes its options as `/s`.
        let is_cmds = self.is_any(&["cd", "copy", "del", "erase", "move", "rd", "rmdir"]);
        let mut previous = "";
        self.args.iter().map(String::as_str).filter(move |arg| {
            let is_a_value = is_option(std::mem::replace(&mut previous, arg), valued);
            let is_a_switch = is_cmds && arg.len() == 2 && arg.starts_with('/');
            !is_a_value && !is_a_switch && !arg.starts_with('-')
        })
    }

    pub fn changes_folder(&self) -> bool {
        self.is(Role::ChangesFolder)
    }

    /// The command that its arguments hold from this one on, as those of `xargs` and `find -exec` do.
    fn command_from(&self, at: usize) -> Option<Step> {
        let (program, args) = self.args[at..].split_first()?;
        Some(Step {
            program: program.clone(),
            known: Program::named(program),
            args: args.to_vec(),
            ..Step::default()
        })
    }

    /// A git command as a step of its own, whose program is the subcommand.
    pub fn git(&self) -> Option<Step> {
        if self.program != "git" {
            return None;
        }
        let mut args = self.args.iter();
        let mut folder = self.folder.clone();
        loop {
            match args.next()?.as_str() {
                "-C" => folder = path::join(&folder, args.next()?),
                "-c" => drop(args.next()),
                option if option.starts_with('-') => {}
                name => {
                    return Some(Step {
                        program: name.into(),
                        known: Program::of_git(name),
                        args: args.cloned().collect(),
                        folder,
                        ..Step::default()
                    });
                }
            }
        }
    }
}

/// PowerShell's long options may be in any case.
fn is_option(arg: &str, options: Words) -> bool {
    let mut options = options.split_ascii_whitespace();
    options.any(|it| it == arg || arg.len() > 2 && it.eq_ignore_ascii_case(arg))
}

/// A word as a shell must be given it.
pub fn quoted(word: &str) -> String {
    let is_safe = |c: char| c.is_alphanumeric() || "-_./=:,@+".contains(c);
    if !word.is_empty() && word.chars().all(is_safe) {
        return word.to_owned();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// A path as one word for this system's shell, which no program takes for an option.
pub fn quoted_path(path: &str) -> String {
    let path = format!("{}{path}", if path.starts_with('-') { "./" } else { "" });
    match quoted(&path) {
        word if !cfg!(windows) => word,
        _ if !quoted(&path.replace('\\', "/")).starts_with('\'') => path,
        // PowerShell takes curly quotes for straight ones.
        _ => format!("'{}'", path.replace(['\'', '‘', '’', '‚', '‛'], "''")),
    }
}
