//! Credentials in text. Masking errs towards hiding, and [`looks_real`] towards silence.

mod bare;
mod by_name;
mod by_place;
mod by_shape;
mod known;
mod name;
mod secret;
#[cfg(test)]
mod tests;
mod tokens;
mod value;

use std::borrow::Cow;

pub use known::Known;
pub use secret::{Secret, SecretKind};
pub use value::{is_distinct, looks_real};

use super::Flat;

pub const MASK: &str = "[redacted]";

/// The secrets in `text`, in order and apart from each other.
pub fn find(text: &str) -> Vec<Secret> {
    // A colour code inside a secret, or between it and its name, must not hide it.
    let flat = Flat::without_colours(text);
    let rules = [
        by_shape::find,
        by_place::in_urls,
        by_place::in_arguments,
        by_name::find,
    ];
    let mut all: Vec<Secret> = rules.iter().flat_map(|rule| rule(&flat.text)).collect();
    for secret in &mut all {
        secret.range = flat.original(secret.range.clone());
    }
    all.sort_by_key(|secret| secret.range.start);
    all.dedup_by(|next, kept| {
        let overlaps = next.range.start < kept.range.end;
        if overlaps {
            kept.range.end = kept.range.end.max(next.range.end);
            if !kept.kind.is_vouched_for() {
                kept.kind = next.kind;
            }
        }
        overlaps
    });
    all
}

/// The secrets in the value of a variable or a JSON member, whose name may be all that gives them away.
pub fn find_under(name: &str, value: &str) -> Vec<Secret> {
    let mut all = find(value);
    if by_name::is_the_value_of(name, value) {
        let kind = all.iter().map(|it| it.kind).find(|it| it.is_vouched_for());
        if kind != Some(SecretKind::PrivateKey) {
            let start = value.len() - by_name::without_scheme(value).len();
            all = vec![Secret::new(
                start..value.len(),
                kind.unwrap_or(SecretKind::Named),
            )];
        }
    }
    all
}

pub fn mask(text: &str) -> Cow<'_, str> {
    let secrets = find(text);
    if secrets.is_empty() {
        return text.into();
    }
    let (mut masked, mut from) = (String::new(), 0);
    for Secret { range, .. } in secrets {
        masked.extend([&text[from..range.start], MASK]);
        // Line numbers and diffs stay right when a key of many lines goes.
        masked.extend(text[range.clone()].matches('\n'));
        from = range.end;
    }
    (masked + &text[from..]).into()
}

#[cfg(test)]
pub mod samples {
    //! Made-up keys, put together at run time so that no scanner takes the source for a leak.

    pub const RANDOM: &str = "q7VzR2mXk9TfB4wLp8NcY3hJd6GsK5uE";

    pub fn github() -> String {
        format!("ghp{}{RANDOM}Zt41", '_')
    }

    pub fn private_key() -> String {
        let line = |word| format!("-----{word} RSA PRIVATE {}-----", "KEY");
        format!("{}\n{RANDOM}{RANDOM}\nAb==\n{}", line("BEGIN"), line("END"))
    }
}
