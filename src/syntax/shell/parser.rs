//! From a command line to its steps.

use super::programs::{inner_script, is_the_projects, program_name, program_position};
use super::{Heredoc, Link, Step};
use crate::knowledge::programs::Program;
use crate::syntax::path;

/// How deep `sh -c "sh -c …"` is followed.
const MAX_NESTING: usize = 3;

/// How many steps of one line are read. The rest count as one, which may have done anything.
const MAX_STEPS: usize = 10_000;

/// Stands for a value that only running the command would tell.
const UNKNOWN: &str = "$UNKNOWN";

pub fn parse(line: &str) -> Vec<Step> {
    let mut steps = parse_in(line, String::new(), 0);
    for step in &mut steps {
        step.kind = step.find_kind();
        step.touches = step.find_touches();
    }
    steps
}

fn parse_in(line: &str, folder: String, nesting: usize) -> Vec<Step> {
    let mut parser = Parser {
        rest: line,
        folder,
        nesting,
        ..Parser::default()
    };
    while parser.read_token() {
        if parser.steps.len() >= MAX_STEPS {
            parser.words = vec![UNKNOWN.into()];
            break;
        }
    }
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
    appends: bool,
    /// Those whose bodies start on the next line.
    heredocs: Vec<OpenHeredoc>,
    folder: String,
    /// The folders to return to as subshells close.
    outer_folders: Vec<String>,
    nesting: usize,
}

struct OpenHeredoc {
    closer: String,
    is_quoted: bool,
    drops_tabs: bool,
    /// The position of the step that it feeds.
    step: usize,
}

impl<'a> Parser<'a> {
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
            self.read_heredocs();
        } else if self.eat(&["2>&", "1>&", ">&", "<<<"]) {
            self.read_word();
        } else if self.eat(&["<<"]) {
            let drops_tabs = self.eat(&["-"]);
            let is_quoted = self.rest.trim_start().starts_with(['\'', '"', '\\']);
            let closer = self.read_word().trim_start_matches('\\').into();
            self.heredocs.push(OpenHeredoc {
                closer,
                is_quoted,
                drops_tabs,
                step: self.steps.len(),
            });
        } else if self.eat(&["&>>", "2>>", "1>>", ">>"]) {
            let target = self.read_word();
            self.appends |= target != "/dev/null";
            self.redirects.push(target);
        } else if self.eat(&["&>", "*>", "2>", "1>", ">|", ">"]) {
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
        let rest = tokens
            .iter()
            .find_map(|token| self.rest.strip_prefix(token));
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn read_link(&mut self) -> Option<Link> {
        use Link::*;
        let links = [
            ("&&", And),
            ("||", Or),
            ("|&", Pipe),
            ("|", Pipe),
            ("&", Background),
            (";", Sequence),
        ];
        links
            .into_iter()
            .find(|(token, _)| self.eat(&[token]))
            .map(|(_, link)| link)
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
                    && self
                        .rest
                        .starts_with(['"', '\'', ' ', '$', ';', '&', '|', '(', ')', '\\']) =>
                {
                    is_windows_path = word.len() == 2 && word.ends_with(':');
                    let escaped = if is_windows_path { "" } else { &self.rest[..1] };
                    word += if is_windows_path { "\\" } else { escaped };
                    self.rest = &self.rest[escaped.len()..];
                }
                _ => {
                    is_windows_path |=
                        c == '\\' && (word == "." || word.len() == 2 && word.ends_with(':'));
                    word.push(c);
                }
            }
        }
        word
    }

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

    fn read_heredocs(&mut self) {
        for open in std::mem::take(&mut self.heredocs) {
            let mut text = String::new();
            while !self.rest.is_empty() {
                let line = self.take_until("\n");
                if line.trim() == open.closer {
                    break;
                }
                text += if open.drops_tabs {
                    line.trim_start_matches('\t')
                } else {
                    line
                };
                text.push('\n');
            }
            let is_literal = open.is_quoted || !text.contains(['$', '`', '\\']);
            if let Some(step) = self.steps.get_mut(open.step) {
                step.heredoc = Some(Box::new(Heredoc { text, is_literal }));
            }
        }
    }

    fn end_step(&mut self, then: Link) {
        let (words, redirects) = (
            std::mem::take(&mut self.words),
            std::mem::take(&mut self.redirects),
        );
        if words.is_empty() && redirects.is_empty() {
            // The link after a closing parenthesis belongs to the step inside it.
            if let Some(last) = self
                .steps
                .last_mut()
                .filter(|last| last.then == Link::Sequence)
            {
                last.then = then;
            }
            return;
        }
        let start = program_position(&words);
        let is_negated = words[..start].iter().any(|word| word == "!");
        let mut words = words.into_iter().skip(start);
        let program = words.next().unwrap_or_default();
        let name = program_name(&program);
        let step = Step {
            is_local: is_the_projects(&program),
            known: Program::named(&name),
            program: name,
            is_negated,
            args: words.collect(),
            redirects,
            appends: std::mem::take(&mut self.appends),
            heredoc: None,
            folder: self.folder.clone(),
            then,
            ..Step::default()
        };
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
        match inner_script(&step) {
            Some(script) if self.nesting < MAX_NESTING => {
                let mut inner = parse_in(&script, step.folder, self.nesting + 1);
                if let Some(last) = inner.last_mut() {
                    last.then = then;
                    last.redirects.extend(step.redirects);
                }
                self.steps.extend(inner);
            }
            _ => self.steps.push(step),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(line: &str) -> Vec<String> {
        parse(line)
            .iter()
            .map(|step| format!("{}[{}]", step.program, step.args.join(",")))
            .collect()
    }

    #[test]
    fn quotes_comments_and_heredocs_hide_commands() {
        assert_eq!(
            words(r#"echo "a; \"b\"" 'c && d' e\ f # ; rm x"#),
            [r#"echo[a; "b",c && d,e f]"#]
        );
        assert_eq!(
            words("cat > a <<'END' && ls\nrm -rf /\nEND\npwd"),
            ["cat[]", "ls[]", "pwd[]"]
        );
        assert_eq!(
            words("echo $(a; (b)) @'\nit's; x\n'@"),
            ["echo[$UNKNOWN,it's; x]"]
        );
    }

    #[test]
    fn looks_through_wrappers() {
        assert_eq!(
            words("CI=1 sudo -E timeout 60 uv run .venv/bin/pytest -q"),
            ["pytest[-q]"]
        );
        assert_eq!(
            words(r#"bash -lc "a && b"; cmd /c rd /s x"#),
            ["a[]", "b[]", "rd[/s,x]"]
        );
    }

    #[test]
    fn keeps_windows_paths() {
        assert_eq!(
            words(r#"& "C:\Py 3\Python.EXE" C:\ "D:\a\" .\b\ c"#),
            [r"python[C:\,D:\a\,.\b\,c]"]
        );
    }

    #[test]
    fn follows_links_folders_and_redirects() {
        let steps = parse("(cd a && cd ../b; x 2>&1 >out) | y || z");
        let x = &steps[2];
        assert_eq!(
            (&*x.folder, &x.redirects[..], x.then),
            ("b", &["out".to_owned()][..], Link::Pipe)
        );
        assert_eq!((&*steps[3].folder, steps[3].then), ("", Link::Or));
    }
}
