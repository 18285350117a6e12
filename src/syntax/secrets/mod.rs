//! Credentials in text. Masking errs towards hiding, and [`looks_real`] towards silence.

mod by_context;
mod by_shape;
mod secret;

use std::borrow::Cow;
use std::collections::HashSet;

pub use by_shape::{find_keys, may_hold_a_key};
pub use secret::{Secret, SecretKind};

use super::prose;

pub const MASK: &str = "[redacted]";

/// Parts of a value that someone typed for an example.
#[rustfmt::skip]
const MADE_UP: &[&str] = &[
    "xxxx", "0000", "12345", "abcde", "a1b2c3", "example", "your", "dummy", "fake", "sample",
    "placeholder", "changeme", "redacted", "test", "password",
];

/// The secrets in `text`, in order and apart from each other.
pub fn find(text: &str) -> Vec<Secret> {
    let mut all = by_shape::find(text);
    all.extend(by_context::find(text));
    all.sort_by_key(|secret| secret.range.start);
    all.dedup_by(|next, kept| {
        let overlaps = next.range.start < kept.range.end;
        if overlaps {
            kept.range.end = kept.range.end.max(next.range.end);
            if kept.kind == SecretKind::Opaque {
                kept.kind = next.kind;
            }
        }
        overlaps
    });
    all
}

/// Whether a value can be a live credential, and not a dummy or a word.
pub fn looks_real(value: &str) -> bool {
    let variety = value.chars().collect::<HashSet<_>>().len();
    // A key of many lines holds every short word by chance.
    let is_made_up = prose::mentions_any(super::text::head(value, 200), MADE_UP);
    variety >= 10 && value.contains(|c: char| c.is_ascii_digit()) && !is_made_up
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

#[cfg(test)]
mod tests {
    use super::samples::*;
    use super::*;

    #[test]
    fn masks_each_kind_and_keeps_what_is_around_it() {
        for (before, secret, after) in [
            ("gh auth ", &*github(), "."),
            ("echo ", RANDOM, " | login"),
            ("psql postgres://app:", "s3cr@t", "@db/shop"),
            ("redis://:", "hunter", "@cache"),
            ("DB_PASSWORD=", "letmein", " ./start"),
            ("{\"apiKey\": \"", "0f3a9c1e77b2", "\"}"),
            ("password = '", "two words", "'"),
            ("secret_key: ", "9f8e7d6c5b", ""),
            ("/v1?access_token=", "5ab1c9d2e8", "&page=2"),
            ("/v1?key=", "5ab1c9d2e8f7a6b5c4", ""),
            ("deploy --token ", "77aa88bb99", " --prod"),
            ("-H 'Authorization: Bearer ", "abc.def-77", "'"),
            ("curl -u admin:", "opensesame", " host"),
            ("mysql -u root -p", "opensesame", " shop"),
            ("sshpass -p '", "opensesame", "' ssh host"),
            ("my password is ", "hunter2!", " by the way"),
        ] {
            let text = format!("{before}{secret}{after}");
            assert_eq!(mask(&text), format!("{before}{MASK}{after}"));
        }
    }

    #[test]
    fn masks_a_private_key_even_without_its_end() {
        let key = private_key();
        for text in [&key, &key[..60], &key.replace('\n', r"\n")] {
            assert!(!mask(text).contains(&RANDOM[..8]), "{text}");
        }
        assert_eq!(mask(&key).lines().count(), key.lines().count());
    }

    #[test]
    fn leaves_look_alikes() {
        for text in [
            "commit 6406510c31e0c9925733c7f21414bf6428333ed2",
            "7d3f1c52-90ab-4e6d-8c21-5b0e9a47f3d8",
            &format!("sha512-{RANDOM}+{RANDOM}=="),
            "pip install sk-learn-extras-for-pipelines task-runner-2",
            "token = ${GITHUB_TOKEN}; password: string; max_tokens=4096",
            "password = os.environ['DB_PASSWORD']; token = next_token(2)",
            "src/components/UserProfile2FactorSettingsV2Panel.tsx",
            "Unexpected token: expected a value",
            "http://localhost:8080/a@b and git@host:me/repo",
            "mkdir -pv build; docker run -u 1000:1000 app; cd $PWD",
        ] {
            assert_eq!(mask(text), text);
        }
    }
}
