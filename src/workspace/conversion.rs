//! Git may store other bytes than the working file has. This finds the working file again, where that can be done.

use bstr::ByteSlice;

use super::version::{has_crlf, with_crlf};
use super::{Mode, Provenance, State, Unknown, Version};

/// The attributes that [`Conversion::of`] takes, in its order.
pub const ATTRIBUTES: [&str; 5] = ["filter", "working-tree-encoding", "ident", "text", "eol"];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Conversion {
    #[default]
    None,
    /// Stored with LF, whichever endings the file had.
    LineEndings { checks_out_crlf: bool },
    /// Only a program of the project's, or another encoding, would give the file back.
    Opaque,
}

/// The repository's settings that bear on a file's bytes and mode.
pub struct Settings {
    converts_all_text: bool,
    checks_out_crlf: bool,
    pub keeps_modes: bool,
}

impl Settings {
    /// From the entries of `git config -z`, of which a later one outranks an earlier.
    pub(super) fn of(entries: &[bstr::BString]) -> Self {
        let value = |key: &str| {
            let mut entries = entries.iter().rev();
            entries.find_map(|entry| match entry.split_once_str("\n") {
                Some((name, value)) if name == key.as_bytes() => {
                    Some(value.to_str_lossy().to_lowercase())
                }
                None if entry == key => Some("true".into()),
                _ => None,
            })
        };
        let is_true = |value: &str| ["true", "yes", "on", "1"].contains(&value);
        let autocrlf = value("core.autocrlf").unwrap_or_default();
        Self {
            converts_all_text: autocrlf == "input" || is_true(&autocrlf),
            checks_out_crlf: match value("core.eol").as_deref() {
                _ if is_true(&autocrlf) => true,
                _ if autocrlf == "input" => false,
                Some("crlf") => true,
                Some("lf") => false,
                _ => cfg!(windows),
            },
            keeps_modes: value("core.filemode").is_none_or(|it| is_true(&it)) && !cfg!(windows),
        }
    }
}

impl Conversion {
    /// From what `git check-attr` says of each of [`ATTRIBUTES`].
    pub(super) fn of(values: [&[u8]; 5], settings: &Settings) -> Self {
        let is_set = |value: &[u8]| value != b"unspecified" && value != b"unset";
        let [filter, encoding, ident, text, eol] = values;
        if is_set(filter) || is_set(encoding) || is_set(ident) {
            return Self::Opaque;
        }
        if text == b"unset" || !(is_set(text) || is_set(eol) || settings.converts_all_text) {
            return Self::None;
        }
        Self::LineEndings {
            checks_out_crlf: eol == b"crlf" || eol != b"lf" && settings.checks_out_crlf,
        }
    }

    /// The working file that `stored` was made from. `present` is the file on disk now.
    pub fn undo(self, stored: Version, present: &State) -> State {
        let checks_out_crlf = match self {
            _ if stored.mode == Mode::Link => return State::File(stored),
            Self::None => return State::File(stored),
            // A filter that is named but not installed changes nothing.
            Self::Opaque
                if present
                    .version()
                    .is_some_and(|it| it.has_the_bytes_of(&stored)) =>
            {
                return State::File(stored);
            }
            Self::Opaque => return State::Unknown(Unknown::Filtered),
            Self::LineEndings { checks_out_crlf } => checks_out_crlf,
        };
        let Ok(Some(text)) = stored.text() else {
            return State::File(stored);
        };
        let checked_out = |has_crlf: bool| {
            if has_crlf {
                with_crlf(&text)
            } else {
                text.clone()
            }
        };
        let bytes = match present.text() {
            Some(now) if now.replace("\r\n", "\n") == text => now,
            // An edit keeps a file's endings, which need not be those of a checkout.
            Some(now) if share_a_line(&now, &text) => checked_out(has_crlf(&now)),
            _ => checked_out(checks_out_crlf),
        };
        State::of_bytes(bytes, stored.mode, Provenance::Converted)
    }
}

fn share_a_line(one: &[u8], other: &[u8]) -> bool {
    let lines: foldhash::HashSet<&[u8]> = one.lines().filter(|it| !it.is_empty()).collect();
    other.lines().any(|line| lines.contains(line))
}
