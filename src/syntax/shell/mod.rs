//! Command lines cut into simple commands: POSIX shells, and the common forms of PowerShell and cmd.
//!
//! Nothing is expanded. Quotes, heredocs and `$(…)` only decide what is a word and what is a command.

mod effects;
mod filters;
mod parser;
mod programs;
mod purpose;
mod touches;

pub use parser::parse;
pub use purpose::VerificationKind;
pub use touches::Touch;

use super::path;

/// One simple command.
#[derive(Debug, Default, PartialEq)]
pub struct Step {
    /// In lower case, without its folder or `.exe`.
    pub program: String,
    /// Whether it was given by a relative path, and so is the project's own.
    pub is_local: bool,
    /// Whether a `!` turns its status round.
    pub is_negated: bool,
    pub args: Vec<String>,
    /// The targets of `>` and `>>`.
    pub redirects: Vec<String>,
    /// Where an earlier `cd` on the line led; empty if none did.
    pub folder: String,
    pub then: Link,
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
    /// The program and its arguments, with a space between.
    pub fn words(&self) -> String {
        [std::slice::from_ref(&self.program), &self.args]
            .concat()
            .join(" ")
    }

    pub fn has_arg(&self, wanted: &str) -> bool {
        self.args.iter().any(|arg| arg.eq_ignore_ascii_case(wanted))
    }

    /// Whether a cluster of short options, such as `-rf`, holds this letter.
    pub fn has_short_flag(&self, letter: char) -> bool {
        let clusters = self.args.iter().filter_map(|arg| arg.strip_prefix('-'));
        clusters
            .filter(|flags| flags.len() <= 4 && !flags.starts_with('-'))
            .any(|flags| flags.contains(letter))
    }

    /// The arguments that are no options. cmd writes its options as `/s`.
    pub fn operands(&self) -> impl Iterator<Item = &str> {
        let is_cmd = matches!(
            &*self.program,
            "copy" | "del" | "erase" | "move" | "rd" | "rmdir"
        );
        let is_option = move |arg: &str| {
            arg.starts_with('-')
                || is_cmd && arg.len() == 2 && arg.starts_with('/')
                || self.program == "cd" && arg == "/d"
        };
        self.args
            .iter()
            .map(String::as_str)
            .filter(move |arg| !is_option(arg))
    }

    pub fn changes_folder(&self) -> bool {
        matches!(
            &*self.program,
            "cd" | "chdir" | "pushd" | "popd" | "set-location" | "push-location" | "sl"
        )
    }

    /// The command that its arguments hold from this one on, as those of `xargs` and `find -exec` do.
    fn command_from(&self, at: usize) -> Option<Step> {
        let (program, args) = self.args[at..].split_first()?;
        Some(Step {
            program: program.clone(),
            args: args.to_vec(),
            ..Step::default()
        })
    }

    /// A git command as a step of its own, whose program is the subcommand.
    pub fn git(&self) -> Option<Step> {
        let mut args = self.args.iter().filter(|_| self.program == "git");
        let mut folder = self.folder.clone();
        loop {
            match args.next()?.as_str() {
                "-C" => folder = path::join(&folder, args.next()?),
                "-c" => drop(args.next()),
                option if option.starts_with('-') => {}
                name => {
                    return Some(Step {
                        program: name.into(),
                        args: args.cloned().collect(),
                        folder,
                        ..Step::default()
                    });
                }
            }
        }
    }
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
