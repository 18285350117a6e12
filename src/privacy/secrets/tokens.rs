//! Cuts what follows a name into words, strings and signs, in no language in particular.
//!
//! The text may be escaped for JSON, a URL or a page, and its lines may be numbered or be those of a diff.

use std::ops::Range;

/// No token is longer, so that a line of any length takes linear time.
pub const MAX_LEN: usize = 1024;

/// Longest first.
#[rustfmt::skip]
const SIGNS: &[(&str, &str)] = &[
    ("&quot;", "\""), ("===", "=="), ("!==", "=="), ("||=", "="), ("??=", "="), ("%3D", "="), ("%3A", ":"),
    ("%22", "\""), ("%20", " "), ("==", "=="), ("!=", "=="), ("=>", "="), (":=", "="), ("?=", "="), ("<-", "="),
    (":-", "||"), ("??", "||"), ("||", "||"), ("?:", ":"), ("::", "."), ("->", "."), ("?.", "."), ("&'", "&"),
    ("**", "*"), ("：", ":"),
];

#[derive(Clone, Debug, PartialEq)]
pub enum Token<'a> {
    Word(Range<usize>),
    /// What is between the quotes.
    Text(Range<usize>),
    /// In its usual spelling: `=>` is `=`.
    Sign(&'a str),
    LineBreak,
}

#[derive(Clone)]
pub struct Tokens<'a> {
    text: &'a str,
    pub at: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str, at: usize) -> Self {
        Self { text, at }
    }

    pub fn rest(&self) -> &'a str {
        let rest = &self.text[self.at..];
        let end = (0..=MAX_LEN.min(rest.len())).rfind(|&end| rest.is_char_boundary(end));
        &rest[..end.unwrap_or(0)]
    }

    /// Up to a line break, be it real or escaped.
    pub fn rest_of_line(&self) -> &'a str {
        let rest = self.rest();
        let breaks = |(at, byte): (usize, u8)| {
            matches!(byte, b'\n' | b'\r') || byte == b'\\' && line_break(&rest[at..]).is_some()
        };
        &rest[..rest
            .bytes()
            .enumerate()
            .position(breaks)
            .unwrap_or(rest.len())]
    }

    /// Passes a quote that comes next, and says whether there was one.
    pub fn pass_quote(&mut self) -> bool {
        let length = quote(self.rest()).map_or(0, str::len);
        self.at += length;
        length > 0
    }

    pub fn pass_spaces(&mut self) {
        while let Some(space) = [" ", "\t", r"\t"]
            .iter()
            .find(|it| self.text[self.at..].starts_with(**it))
        {
            self.at += space.len();
        }
    }

    fn pass_line_start(&mut self) {
        let rest = self.rest();
        let after_number = rest.trim_start_matches(|c: char| c == ' ' || c.is_ascii_digit());
        let rest_of_it = after_number.strip_prefix("| ").or(rest.strip_prefix('+'));
        self.at += rest.len() - rest_of_it.unwrap_or(rest).len();
    }

    fn string(&mut self, opening: &str) -> Token<'a> {
        self.at += opening.len();
        let (start, rest) = (self.at, self.rest());
        let line = rest.split('\n').next().unwrap_or(rest);
        let mut ends = line.match_indices(opening).map(|(at, _)| at);
        match ends.find(|&at| !line[..at].ends_with('\\')) {
            Some(length) => {
                self.at += length + opening.len();
                Token::Text(start..start + length)
            }
            None => Token::Sign("\""),
        }
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        self.pass_spaces();
        let (start, rest) = (self.at, self.rest());
        let first = rest.chars().next()?;
        if let Some(length) = line_break(rest) {
            self.at += length;
            self.pass_line_start();
            return Some(Token::LineBreak);
        }
        if first.is_ascii_alphanumeric() || first == '_' {
            let is_inside = |c: char| c.is_ascii_alphanumeric() || "_-+/.".contains(c);
            let word = &rest[..rest.find(|c| !is_inside(c)).unwrap_or(rest.len())];
            self.at += word.trim_end_matches(['.', '-']).len();
            return Some(Token::Word(start..self.at));
        }
        if let Some(opening) = quote(rest) {
            return Some(self.string(opening));
        }
        let own = &rest[..first.len_utf8()];
        let known = SIGNS
            .iter()
            .copied()
            .find(|(sign, _)| rest.starts_with(sign));
        let (spelling, sign) = known.unwrap_or((own, own));
        self.at += spelling.len();
        Some(Token::Sign(sign))
    }
}

/// With the backslashes that escape it.
fn quote(text: &str) -> Option<&str> {
    let bare = text.trim_start_matches('\\');
    let quotes = ["\"\"\"", "'''", "\"", "'", "`", "&quot;", "%22"];
    let quote = quotes.into_iter().find(|quote| bare.starts_with(quote))?;
    Some(&text[..text.len() - bare.len() + quote.len()])
}

fn line_break(text: &str) -> Option<usize> {
    let breaks = ["\r\n", "\n", "\r", r"\r\n", r"\n", r"\\r\\n", r"\\n"];
    breaks
        .into_iter()
        .find(|it| text.starts_with(it))
        .map(str::len)
}
