//! Command lines cut into simple commands: POSIX shells, and the common forms of PowerShell and cmd.
//!
//! Nothing is expanded. Quotes, heredocs and `$(…)` only decide what is a word and what is a command.

use super::path;

/// How deep `sh -c "sh -c …"` is followed.
const MAX_NESTING: usize = 3;

/// Stands for a value that only running the command would tell.
const UNKNOWN: &str = "$UNKNOWN";

/// Words that come before the program without being it.
#[rustfmt::skip]
const PREFIXES: &[&str] = &[
    "!", "{", "}", "bunx", "call", "do", "done", "elif", "else", "env", "exec", "fi", "if", "nice",
    "nohup", "npx", "sudo", "then", "time", "timeout", "until", "while", "xvfb-run",
];
const LAUNCHERS: &[&str] = &["bundle", "hatch", "npm", "pdm", "pipenv", "pnpm", "poetry", "uv", "yarn"];

/// One simple command.
#[derive(Debug, Default, PartialEq)]
pub struct Step {
    /// In lower case, without its folder or `.exe`.
    pub program: String,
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
    pub fn has_arg(&self, wanted: &str) -> bool {
        self.args.iter().any(|arg| arg.eq_ignore_ascii_case(wanted))
    }

    /// Whether a cluster of short options, such as `-rf`, holds this letter.
    pub fn has_short_flag(&self, letter: char) -> bool {
        let clusters = self.args.iter().filter_map(|arg| arg.strip_prefix('-'));
        clusters.filter(|flags| flags.len() <= 4 && !flags.starts_with('-')).any(|flags| flags.contains(letter))
    }

    /// The arguments that are no options. cmd writes its options as `/s`.
    pub fn operands(&self) -> impl Iterator<Item = &str> {
        let is_cmd = matches!(&*self.program, "copy" | "del" | "erase" | "move" | "rd" | "rmdir");
        let is_option = move |arg: &str| {
            arg.starts_with('-')
                || is_cmd && arg.len() == 2 && arg.starts_with('/')
                || self.program == "cd" && arg == "/d"
        };
        self.args.iter().map(String::as_str).filter(move |arg| !is_option(arg))
    }

    pub fn changes_folder(&self) -> bool {
        matches!(&*self.program, "cd" | "chdir" | "pushd" | "popd" | "set-location" | "push-location" | "sl")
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

pub fn parse(line: &str) -> Vec<Step> {
    parse_in(line, String::new(), 0)
}

fn parse_in(line: &str, folder: String, nesting: usize) -> Vec<Step> {
    let mut parser = Parser { rest: line, folder, nesting, ..Parser::default() };
    while parser.read_token() {}
    parser.end_step(Link::Sequence);
    parser.steps.shrink_to_fit();
    parser.steps
}

#[derive(Default)]
struct Parser<'a> {
    rest: &'a str,
    steps: Vec<Step>,
    words: Vec<String>,
    redirects: Vec<String>,
    /// The closing lines of heredocs whose bodies start on the next line.
    heredocs: Vec<String>,
    folder: String,
    /// The folders to return to as subshells close.
    outer_folders: Vec<String>,
    nesting: usize,
}

impl Parser<'_> {
    /// False at the end of the text.
    fn read_token(&mut self) -> bool {
        self.rest = self.rest.trim_start_matches([' ', '\t', '\r']);
        if self.rest.is_empty() {
            return false;
        }
        if self.eat(&["\\\n", "\\\r\n", "`\n", "`\r\n"]) {
            // A continued line.
        } else if self.rest.starts_with('#') {
            self.rest = self.rest.trim_start_matches(|c| c != '\n');
        } else if self.eat(&["\n"]) {
            self.end_step(Link::Sequence);
            self.skip_heredocs();
        } else if self.eat(&["2>&", "1>&", ">&", "<<<"]) {
            self.read_word();
        } else if self.eat(&["<<-", "<<"]) {
            let closer = self.read_word();
            self.heredocs.push(closer);
        } else if self.eat(&["&>>", "2>>", "1>>", "&>", "*>", "2>", "1>", ">>", ">|", ">"]) {
            let target = self.read_word();
            self.redirects.push(target);
        } else if self.eat(&["<"]) {
            self.read_word();
        } else if self.eat(&["("]) {
            self.end_step(Link::Sequence);
            self.outer_folders.push(self.folder.clone());
        } else if self.eat(&[")"]) {
            self.end_step(Link::Sequence);
            self.folder = self.outer_folders.pop().unwrap_or_default();
        } else if let Some(link) = self.read_link() {
            self.end_step(link);
        } else {
            let word = self.read_word();
            self.words.push(word);
        }
        true
    }

    fn eat(&mut self, tokens: &[&str]) -> bool {
        let rest = tokens.iter().find_map(|token| self.rest.strip_prefix(token));
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn read_link(&mut self) -> Option<Link> {
        use Link::*;
        let links = [("&&", And), ("||", Or), ("|&", Pipe), ("|", Pipe), ("&", Background), (";", Sequence)];
        links.into_iter().find(|(token, _)| self.eat(&[token])).map(|(_, link)| link)
    }

    fn read_word(&mut self) -> String {
        self.rest = self.rest.trim_start_matches([' ', '\t']);
        let mut word = String::new();
        let mut in_double_quotes = false;
        // In `C:\dir\ ` and `"a\b\"` the last backslash is a separator, not an escape.
        let mut is_windows_path = false;
        while let Some(c) = self.rest.chars().next() {
            if !in_double_quotes && " \t\r\n;&|()<>".contains(c) {
                break;
            }
            self.rest = &self.rest[c.len_utf8()..];
            match c {
                '"' => in_double_quotes = !in_double_quotes,
                '\'' if !in_double_quotes => word += self.take_until("'"),
                '@' if self.eat(&["'\n", "'\r\n"]) => word += self.take_until("\n'@"),
                '@' if self.eat(&["\"\n", "\"\r\n"]) => word += self.take_until("\n\"@"),
                '$' if self.rest.starts_with('(') => word += self.take_substitution(),
                '\\' if !is_windows_path
                    && self.rest.starts_with(['"', '\'', ' ', '$', ';', '&', '|', '(', ')', '\\']) =>
                {
                    is_windows_path = word.len() == 2 && word.ends_with(':');
                    let escaped = if is_windows_path { "" } else { &self.rest[..1] };
                    word += if is_windows_path { "\\" } else { escaped };
                    self.rest = &self.rest[escaped.len()..];
                }
                _ => {
                    is_windows_path |= c == '\\' && (word == "." || word.len() == 2 && word.ends_with(':'));
                    word.push(c);
                }
            }
        }
        word
    }
}

impl<'a> Parser<'a> {
    fn take_until(&mut self, closer: &str) -> &'a str {
        let (taken, rest) = self.rest.split_once(closer).unwrap_or((self.rest, ""));
        self.rest = rest;
        taken
    }

    /// Passes over `(…)` and stands a variable in for its unknown value.
    fn take_substitution(&mut self) -> &'static str {
        let mut depth = 0;
        let closes = |c| {
            depth += i64::from(c == '(') - i64::from(c == ')');
            depth == 0
        };
        let (inside, rest) = self.rest.split_once(closes).unwrap_or((self.rest, ""));
        self.rest = rest;
        if inside == "(pwd" { "$PWD" } else { UNKNOWN }
    }

    fn skip_heredocs(&mut self) {
        for closer in std::mem::take(&mut self.heredocs) {
            while !self.rest.is_empty() && self.take_until("\n").trim() != closer {}
        }
    }

    fn end_step(&mut self, then: Link) {
        let (words, redirects) = (std::mem::take(&mut self.words), std::mem::take(&mut self.redirects));
        if words.is_empty() && redirects.is_empty() {
            // The link after a closing parenthesis belongs to the step inside it.
            if let Some(last) = self.steps.last_mut().filter(|last| last.then == Link::Sequence) {
                last.then = then;
            }
            return;
        }
        let start = program_position(&words);
        let mut words = words.into_iter().skip(start);
        let program = words.next().map(|word| program_name(&word)).unwrap_or_default();
        let step = Step { program, args: words.collect(), redirects, folder: self.folder.clone(), then };
        if step.changes_folder() {
            let folder = match step.operands().next() {
                Some(target) => path::join(&self.folder, target),
                None if step.program == "cd" && step.args.is_empty() => "~".into(),
                None => UNKNOWN.into(),
            };
            self.folder = path::normalise(&folder, path::Style::Unix);
            // A folder is copied into every later step, so an absurd one must not be kept.
            if self.folder.len() > 512 {
                self.folder = UNKNOWN.into();
            }
        }
        match inner_script(&step).filter(|_| self.nesting < MAX_NESTING) {
            Some(script) => {
                let mut inner = parse_in(&script, step.folder, self.nesting + 1);
                if let Some(last) = inner.last_mut() {
                    last.then = then;
                    last.redirects.extend(step.redirects);
                }
                self.steps.extend(inner);
            }
            None => self.steps.push(step),
        }
    }
}

/// Skips keywords, assignments, and wrappers such as `sudo`, `timeout 60` and `uv run`.
fn program_position(words: &[String]) -> usize {
    let mut at = 0;
    while let Some(word) = words.get(at) {
        let is_assignment = word.split_once('=').is_some_and(|(name, _)| !name.contains(['/', '\\', ' ']));
        let is_wrapper_option = at > 0 && word.starts_with(|c: char| c == '-' || c.is_ascii_digit());
        let launches = LAUNCHERS.contains(&word.as_str())
            && words.get(at + 1).is_some_and(|verb| {
                // `npm run` names a script, `uv run` a program.
                verb == "exec" || verb == "run" && !matches!(word.as_str(), "npm" | "pnpm" | "yarn")
            });
        if launches {
            at += 2;
        } else if is_assignment || is_wrapper_option || PREFIXES.contains(&word.as_str()) {
            at += 1;
        } else {
            break;
        }
    }
    at
}

fn program_name(word: &str) -> String {
    let name = path::file_name(word).to_lowercase();
    [".exe", ".cmd", ".bat"].iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(&name).to_owned()
}

/// The text that `sh -c`, `cmd /c` or `powershell -Command` runs.
fn inner_script(step: &Step) -> Option<String> {
    let after = |flags: &[&str]| {
        let at = step.args.iter().position(|arg| flags.iter().any(|flag| arg.eq_ignore_ascii_case(flag)))?;
        Some(&step.args[at + 1..])
    };
    match &*step.program {
        "sh" | "bash" | "zsh" | "dash" => after(&["-c", "-lc", "-ec"])?.first().cloned(),
        "cmd" => Some(after(&["/c"])?.join(" ")),
        "powershell" | "pwsh" => Some(after(&["-command", "-c"])?.join(" ")),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(line: &str) -> Vec<String> {
        parse(line).iter().map(|step| format!("{}[{}]", step.program, step.args.join(","))).collect()
    }

    #[test]
    fn quotes_comments_and_heredocs_hide_commands() {
        assert_eq!(words(r#"echo "a; \"b\"" 'c && d' e\ f # ; rm x"#), [r#"echo[a; "b",c && d,e f]"#]);
        assert_eq!(words("cat > a <<'END' && ls\nrm -rf /\nEND\npwd"), ["cat[]", "ls[]", "pwd[]"]);
        assert_eq!(words("echo $(a; (b)) @'\nit's; x\n'@"), ["echo[$UNKNOWN,it's; x]"]);
    }

    #[test]
    fn looks_through_wrappers() {
        assert_eq!(words("CI=1 sudo -E timeout 60 uv run .venv/bin/pytest -q"), ["pytest[-q]"]);
        assert_eq!(words(r#"bash -lc "a && b"; cmd /c rd /s x"#), ["a[]", "b[]", "rd[/s,x]"]);
    }

    #[test]
    fn keeps_windows_paths() {
        assert_eq!(words(r#"& "C:\Py 3\Python.EXE" C:\ "D:\a\" .\b\ c"#), [r"python[C:\,D:\a\,.\b\,c]"]);
    }

    #[test]
    fn follows_links_folders_and_redirects() {
        let steps = parse("(cd a && cd ../b; x 2>&1 >out) | y || z");
        let x = &steps[2];
        assert_eq!((&*x.folder, &x.redirects[..], x.then), ("b", &["out".to_owned()][..], Link::Pipe));
        assert_eq!((&*steps[3].folder, steps[3].then), ("", Link::Or));
    }
}
