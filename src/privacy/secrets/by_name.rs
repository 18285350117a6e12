//! The general rule: a literal that stands near a secret's name is a secret, whatever the syntax between them.
//!
//! Three things vouch for it: the name's weight, the value's look, and how closely the two are tied. The less that
//! one of them says, the more the others must.

use std::ops::Range;

use super::name::{self, Name, Weight};
use super::tokens::{Token, Tokens};
use super::value::{self, Look};
use super::{Secret, SecretKind, bare};
use crate::syntax::file_kind::is_among;
use crate::syntax::pattern;
use crate::syntax::text::tail;

/// How many tokens may lie between a name and its value.
const REACH: usize = 16;
/// In a header, these come before the credentials.
const SCHEMES: &[&str] = &[
    "apikey", "basic", "bearer", "bot", "digest", "jwt", "key", "token",
];
/// The attribute or member that holds the value, where the name is itself a value.
const HOLDERS: &[&str] = &["content", "default", "defaultValue", "string", "value"];

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Tie {
    /// In the same statement or sentence.
    Near,
    /// Somewhere in the expression that the name is given.
    Within,
    /// The name's own value, or its fallback.
    Direct,
}

/// A walk from a name to the end of its statement.
struct Walk<'a> {
    text: &'a str,
    name: &'a Name,
    tokens: Tokens<'a>,
    is_quoted: bool,
    tie: Tie,
    is_bound: bool,
    /// Whether anything but closing brackets and types has followed the name.
    has_strayed: bool,
    /// The brackets that were opened since the name.
    depth: usize,
    previous: Option<Token<'a>>,
    found: Vec<Secret>,
}

pub fn find(text: &str) -> Vec<Secret> {
    let (mut secrets, mut done) = (Vec::new(), (0, Weight::Hint));
    for name in name::find(text) {
        if name.range.start < done.0 && name.weight <= done.1 {
            continue;
        }
        let found = Walk::new(text, &name).values();
        done = found.last().map_or(done, |it| (it.range.end, name.weight));
        secrets.extend(value_before(text, &name).map(|at| Secret::new(at, SecretKind::Named)));
        secrets.extend(found);
    }
    secrets
}

pub fn is_the_value_of(name: &str, value: &str) -> bool {
    let Some(name) = name::find(name)
        .last()
        .filter(|it| it.weight > Weight::Hint)
    else {
        return false;
    };
    // What is given as a setting is no label, whatever its words.
    let is_a_setting = name.is_setting && value.contains(' ') && !value.contains(['\n', '/']);
    let look = value::look(without_scheme(value)).or(is_a_setting.then_some(Look::Plain));
    look.is_some_and(|look| is_secret(name.weight, look, Tie::Direct))
}

/// Less `Bearer` and the like.
pub fn without_scheme(value: &str) -> &str {
    match value.split_once(' ') {
        Some((scheme, rest)) if is_among(scheme, SCHEMES) && !rest.contains(' ') => rest,
        _ => value,
    }
}

fn is_secret(weight: Weight, look: Look, tie: Tie) -> bool {
    match look {
        Look::Random => weight > Weight::Hint || tie > Tie::Near,
        Look::Mixed => weight > Weight::Hint && tie > Tie::Near,
        Look::Plain => weight == Weight::Sure && tie == Tie::Direct,
    }
}

/// `"…" == password`, and `"…"  # the API key`.
fn value_before(text: &str, name: &Name) -> Option<Range<usize>> {
    let before = tail(&text[..name.range.start], 160);
    let line = before.rsplit('\n').next()?;
    let has_sign = line.contains('#') || line.contains("//") || line.contains("==");
    if name.weight < Weight::Sure || !has_sign {
        return None;
    }
    let shape = pattern!(r#"["']([^\s"']{8,})["'][,;)]* *(===?|#|//)[ A-Za-z]{0,30}$"#);
    let found = shape.captures(line)?;
    let (literal, start) = (found.get(1)?, name.range.start - line.len());
    let least = if found[2].starts_with('=') {
        Look::Mixed
    } else {
        Look::Random
    };
    (value::look(literal.as_str())? >= least)
        .then(|| start + literal.start()..start + literal.end())
}

impl<'a> Walk<'a> {
    fn new(text: &'a str, name: &'a Name) -> Self {
        let mut tokens = Tokens::new(text, name.range.end);
        Self {
            is_quoted: tokens.pass_quote(),
            text,
            name,
            tokens,
            tie: Tie::Near,
            is_bound: false,
            has_strayed: false,
            depth: 0,
            previous: None,
            found: Vec::new(),
        }
    }

    fn values(mut self) -> Vec<Secret> {
        // One arm of `shown ? "text" : "password"`.
        if self.before_name().ends_with(" ?") {
            return Vec::new();
        }
        if self.is_followed_by_its_value() {
            self.bind();
        }
        let mut steps = 0;
        while steps < REACH
            && let Some(token) = self.tokens.next()
        {
            let known = self.found.len();
            let goes_on = match token.clone() {
                Token::Word(at) => self.word(at),
                Token::Text(at) => self.string(at),
                Token::Sign(sign) => self.sign(sign),
                Token::LineBreak => self.line_break(),
            };
            if !goes_on {
                break;
            }
            steps = if self.found.len() > known {
                0
            } else {
                steps + 1
            };
            self.previous = Some(token);
        }
        self.found
    }

    /// Less its quote and any space.
    fn before_name(&self) -> &'a str {
        tail(&self.text[..self.name.range.start], 40).trim_end_matches(['"', '\'', '\\', ' '])
    }

    /// With only a space between: after a flag or `Bearer`, in a Dockerfile, in SQL, in a `.netrc`.
    fn is_followed_by_its_value(&self) -> bool {
        let (name, rest) = (&self.text[self.name.range.clone()], self.tokens.rest());
        let Some(next) = rest.strip_prefix([' ', '\t']).map(str::trim_start) else {
            return false;
        };
        let line = self.before_name().rsplit('\n').next().unwrap_or_default();
        let is_an_argument = name.starts_with('-')
            || is_among(name, &["bearer", "requirepass"])
            || ["ENV", "setenv", "setx"]
                .iter()
                .any(|it| line.ends_with(it))
            || name == "password" && line.contains("login ") && self.text.contains("machine ");
        // A quote that a sign follows closes the string that the name is in.
        let opens_a_string = next
            .strip_prefix(['"', '\''])
            .is_some_and(|it| it.starts_with(char::is_alphanumeric));
        !self.is_quoted
            && (opens_a_string && self.name.weight == Weight::Sure
                || is_an_argument && next.starts_with(char::is_alphanumeric)
                || next.starts_with(['"', '\'']) && (is_an_argument || self.name.is_setting))
    }

    /// What comes next is the name's value.
    fn bind(&mut self) {
        (self.is_bound, self.tie) = (true, Tie::Direct);
        let mut ahead = self.tokens.clone();
        if let Some(Token::Word(at)) = ahead.next()
            && is_among(&self.text[at], SCHEMES)
            && ahead.rest().starts_with(' ')
        {
            self.tokens = ahead;
        }
        if let Some((at, look)) = bare::literal(self.text, self.name, &self.tokens)
            && is_secret(self.weight_at(&at), look, Tie::Direct)
        {
            self.tokens.at = at.end;
            self.take(at, look);
        }
    }

    /// After `Bearer` and the like, anything with a digit is a credential.
    fn weight_at(&self, value: &Range<usize>) -> Weight {
        let word_before = tail(&self.text[..value.start], 8)
            .strip_suffix(' ')
            .and_then(|it| name::words(it).last());
        let has_digit = self.text[value.clone()].contains(|c: char| c.is_ascii_digit());
        match word_before {
            Some("Bearer" | "bearer" | "Basic") if has_digit && value.len() >= 8 => Weight::Sure,
            _ => self.name.weight,
        }
    }

    fn loosen(&mut self) {
        self.tie = if self.is_bound {
            Tie::Within
        } else {
            Tie::Near
        };
    }

    fn word(&mut self, at: Range<usize>) -> bool {
        let (word, next) = (&self.text[at.clone()], self.tokens.clone().next());
        let is_labelled = matches!(next, Some(Token::Sign("=" | ":" | ">")));
        if is_labelled
            && is_among(word, HOLDERS)
            && (self.is_quoted || !self.is_bound || self.depth > 0)
        {
            self.tokens.next();
            self.bind();
            return true;
        }
        if value::is_random(word) {
            self.take(at, Look::Random);
        } else if name::labels_something_public(word) {
            return false;
        } else if word == "or" && matches!(next, Some(Token::Text(_))) {
            self.tie = Tie::Direct;
        } else if word == "is" && !self.is_bound {
            self.said_to_be();
        } else if !self.wraps_a_literal(word, next.as_ref()) {
            // The next attribute, member or setting has a name of its own.
            let is_another = is_labelled
                && (self.is_quoted
                    || !self.found.is_empty()
                    || self.previous == Some(Token::LineBreak));
            self.has_strayed |= !value::is_keyword(word) && word != "As";
            self.loosen();
            return !is_another;
        }
        true
    }

    /// In "the password is wrong", a plain word is no value.
    fn said_to_be(&mut self) {
        let mut ahead = self.tokens.clone();
        if ahead.next() == Some(Token::Sign(":")) {
            self.tokens = ahead;
        }
        (self.is_bound, self.tie) = (true, Tie::Direct);
        if let Some((at, look)) = bare::literal(self.text, self.name, &self.tokens)
            && look > Look::Plain
        {
            self.tokens.at = at.end;
            self.take(at, look);
        }
    }

    /// `new`, a string's prefix, or a constructor such as `SecretStr(` or `String::from(`.
    fn wraps_a_literal(&self, word: &str, next: Option<&Token>) -> bool {
        let is_a_prefix = word.len() <= 2 && self.tokens.rest().starts_with(['"', '\'']);
        let is_a_wrapper = ["Some", "String", "from"].contains(&word) || word.starts_with("Secret");
        is_a_prefix
            || ["new", "ConvertTo-SecureString", "CDATA"].contains(&word)
            || is_a_wrapper && matches!(next, Some(Token::Sign("(" | ".")))
    }

    fn string(&mut self, at: Range<usize>) -> bool {
        let literal = &self.text[at.clone()];
        let is_a_label = self.tokens.rest().starts_with(':');
        if is_a_label && is_among(literal, HOLDERS) && self.is_quoted {
            self.tokens.next();
            self.bind();
            return true;
        }
        let credentials = without_scheme(literal);
        match value::look(credentials) {
            _ if is_a_label => return false,
            Some(look) if look == Look::Random || !self.only_names_something(literal) => {
                self.take(at.end - credentials.len()..at.end, look);
            }
            _ => self.loosen(),
        }
        true
    }

    /// `ACCESS_TOKEN = "access_token"`, `password = getenv("DB_PW2")`, and a field's label.
    fn only_names_something(&self, literal: &str) -> bool {
        let own = &self.text[self.name.range.clone()];
        let lower = |text| name::words(text).map(str::to_lowercase).collect::<Vec<_>>();
        let is_a_variable = name::is_in_capitals(literal) && literal.contains('_');
        let is_looked_up = self.tie < Tie::Direct
            && (name::is_a_name(literal) && !value::is_stock(literal)
                || literal.len() < 8
                || name::words(literal).count() > 1
                    && value::changes(literal) == 2
                    && literal.starts_with(char::is_lowercase)
                || !literal.contains(|c: char| c.is_ascii_digit()));
        is_looked_up
            || is_a_variable && name::is_a_name(literal) && !literal.starts_with("YOUR")
            || literal != "password" && literal != "secret" && lower(own).ends_with(&lower(literal))
    }

    fn take(&mut self, at: Range<usize>, look: Look) {
        let kind = match (self.weight_at(&at), look, self.tie) {
            (weight, look, tie) if !is_secret(weight, look, tie) => None,
            // It may as well be an id.
            (Weight::Hint, ..) | (Weight::Likely, _, Tie::Near) => Some(SecretKind::Opaque),
            (Weight::Likely, Look::Mixed, Tie::Within) => Some(SecretKind::Doubtful),
            _ => Some(SecretKind::Named),
        };
        self.found.extend(kind.map(|kind| Secret::new(at, kind)));
        self.loosen();
    }

    fn sign(&mut self, sign: &str) -> bool {
        let is_first = !self.is_bound && !self.has_strayed;
        match sign {
            "=" | ":" | "==" if is_first => self.bind(),
            // After a type.
            "=" if self.depth == 0 && self.found.is_empty() && self.is_bound => {
                self.tie = Tie::Direct
            }
            ":" if !self.is_bound => self.tie = Tie::Within,
            ">" if is_first && self.is_an_element() => self.bind(),
            "|" if is_first && self.before_name().ends_with(['|', '*', '`']) => self.bind(),
            "||" if self.text[..self.tokens.at].ends_with('-') => self.bind(),
            "||" => self.tie = Tie::Direct,
            "+" if !self.found.is_empty() => self.tie = Tie::Direct,
            "(" | "[" => self.open(sign),
            ")" | "]" if self.depth > 0 => self.depth -= 1,
            "," if self.depth > 0 => self.loosen(),
            "," if is_first && self.is_quoted => self.is_an_argument(),
            "," | ";" | "{" | "}" | "?" => return self.is_before_a_holder(),
            _ => {}
        }
        true
    }

    /// `<password>`, or `<property name="password">`.
    fn is_an_element(&self) -> bool {
        let ends_here = self.tokens.rest_of_line().split_once('<');
        (self.is_quoted || self.before_name().ends_with(['<', ':']))
            && ends_here.is_some_and(|(_, tag)| tag.starts_with(['/', '!']))
    }

    fn open(&mut self, bracket: &str) {
        self.depth += 1;
        if self.previous.is_none() && bracket == "(" {
            let is_a_setter = self.text[self.name.range.clone()].split('.').next_back();
            let is_a_setter = is_a_setter.and_then(|it| name::words(it).next());
            self.is_bound = true;
            self.tie = match is_a_setter {
                Some("set" | "with" | "password") => Tie::Direct,
                _ => Tie::Within,
            };
        }
        let bytes = pattern!(r"^(?:\s*(?:0x)?[0-9a-fA-F]{1,3},){31,}\s*(?:0x)?[0-9a-fA-F]{1,3}");
        if self
            .tokens
            .rest()
            .trim_start()
            .starts_with(|c: char| c.is_ascii_digit())
            && let Some(bytes) = bytes.find(self.tokens.rest())
        {
            self.take(self.tokens.at..self.tokens.at + bytes.end(), Look::Random);
        }
    }

    /// `getenv("DB_PASSWORD", …)` gives its value next, and `["password", "email"]` does not.
    fn is_an_argument(&mut self) {
        let name = &self.text[self.name.range.clone()];
        let is_first_argument = self.before_name().trim_end().ends_with('(');
        self.is_bound = is_first_argument;
        self.has_strayed = true;
        if is_first_argument && (self.name.is_setting || name.contains('.')) {
            self.tie = Tie::Direct;
        } else {
            self.loosen();
        }
    }

    fn line_break(&mut self) -> bool {
        let is_a_block = matches!(self.previous, Some(Token::Sign("|" | ">" | "-")));
        if is_a_block && self.tie == Tie::Direct {
            self.bind();
            return false;
        }
        let is_open = matches!(
            self.previous,
            Some(Token::Sign("=" | ":" | "||" | "\\" | "+"))
        );
        let mut ahead = self.tokens.clone();
        let goes_on = match ahead.find(|token| {
            !matches!(
                token,
                Token::Sign("-" | "<" | "`" | "\"") | Token::LineBreak
            )
        }) {
            Some(Token::Sign(sign)) => ["||", "+"].contains(&sign),
            Some(Token::Text(_)) => is_open || self.depth > 0,
            Some(Token::Word(at)) => {
                (is_open || self.depth > 0) && value::is_random(&self.text[at])
            }
            _ => false,
        };
        goes_on || self.is_before_a_holder()
    }

    /// `name: DB_PASSWORD`, with `value: …` on the next line.
    fn is_before_a_holder(&self) -> bool {
        let next = self
            .tokens
            .clone()
            .find(|token| !matches!(token, Token::LineBreak | Token::Sign("<")));
        !self.is_bound
            && matches!(next, Some(Token::Word(at) | Token::Text(at)) if is_among(&self.text[at.clone()], HOLDERS))
    }
}
