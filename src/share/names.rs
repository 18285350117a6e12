//! The names of the homes in a run, and the places where each stands for the person.

use std::collections::BTreeMap;
use std::ops::Range;

use aho_corasick::{AhoCorasick, MatchKind};
use anyhow::Result;

use crate::privacy::Flat;
use crate::privacy::personal::{self, without_first_slash, without_last_slash};
use crate::syntax::pattern;
use crate::syntax::text::{head, tail};

/// A shorter name, such as `max` or `mark`, is also a word of code.
const DISTINCT_LEN: usize = 6;

/// How widely a name is replaced.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Spread {
    /// Straight below `home` or `Users`.
    Homes,
    /// Also where a shell names an account: in a prompt, in `ls -l`, in `$USER`.
    Accounts,
    /// Also as any folder.
    Paths,
    Everywhere,
}

#[derive(Default)]
pub struct NameLearner(BTreeMap<String, Spread>);

pub struct Names {
    search: AhoCorasick,
    spreads: Vec<Spread>,
}

impl NameLearner {
    pub fn learn(&mut self, text: &str) {
        let plain = Flat::without_colours(text);
        for home in personal::homes(&plain.text) {
            self.add(&plain.text[home.name], home.is_sure);
        }
        let unwrapped = Flat::unwrapped(text);
        for home in personal::homes(&unwrapped.text) {
            // Only a slash shows that the next line went on with the name.
            let goes_on = without_first_slash(&unwrapped.text[home.name.end..]).is_some();
            if goes_on || !unwrapped.is_cut_within(&home.name) {
                let is_sure = home.is_sure && !unwrapped.is_cut_within(&home.name);
                self.add(&unwrapped.text[home.name], is_sure);
            }
        }
    }

    /// For a path that is known to be on the user's machine.
    pub fn learn_own(&mut self, path: &str) {
        for home in personal::homes(path) {
            self.add(&path[home.name], true);
        }
    }

    fn add(&mut self, name: &str, is_sure: bool) {
        let spread = match name.len() {
            _ if personal::is_a_common_account(name) => Spread::Homes,
            _ if !is_sure => Spread::Accounts,
            ..DISTINCT_LEN => Spread::Paths,
            _ => Spread::Everywhere,
        };
        let name = plain_name(name);
        for space in [" ", "%20", r"\ "] {
            let known = self.0.entry(name.replace(' ', space)).or_insert(spread);
            *known = if spread > *known { spread } else { *known };
        }
    }

    pub fn finish(self) -> Result<Names> {
        let mut builder = AhoCorasick::builder();
        builder
            .match_kind(MatchKind::LeftmostLongest)
            .ascii_case_insensitive(true);
        Ok(Names {
            search: builder.build(self.0.keys())?,
            spreads: self.0.into_values().collect(),
        })
    }
}

/// The same for every spelling of a name.
pub fn plain_name(name: &str) -> String {
    name.replace("%20", " ")
        .replace(r"\ ", " ")
        .to_ascii_lowercase()
}

impl Names {
    pub fn find<'a>(&'a self, flat: &'a Flat) -> impl Iterator<Item = Range<usize>> + 'a {
        let found = self.search.find_iter(&*flat.text);
        let persons = found.filter(|it| {
            let needed = spread_needed(flat, &it.range());
            needed.is_some_and(|needed| self.spreads[it.pattern()] >= needed)
        });
        persons.map(|it| it.range())
    }
}

/// How widely a name must be replaced for this place to count. `None` inside a longer word.
fn spread_needed(flat: &Flat, name: &Range<usize>) -> Option<Spread> {
    let (before, after) = (
        tail(&flat.text[..name.start], 80),
        head(&flat.text[name.end..], 80),
    );
    let above = without_last_slash(before);
    let follows_an_escape =
        pattern!(r"(?:\\[nrt]|%[0-9A-F]{2}|\[[\d;]*m)$").is_match(tail(before, 12));
    let starts = !before.ends_with(|c: char| c.is_ascii_alphanumeric())
        || above.is_some()
        || follows_an_escape
        || flat.is_cut_at(name.start);
    let ends = !after.starts_with(|c: char| c.is_ascii_alphanumeric()) || flat.is_cut_at(name.end);
    if !starts || !ends {
        return None;
    }
    let is_whole = !after.starts_with(['_', '-']) && !before.ends_with(['_', '-']);
    let ends_with =
        |folder: &str| above.is_some_and(|it| tail(it, folder.len()).eq_ignore_ascii_case(folder));
    Some(if !is_whole {
        if before.ends_with("-Users-") || before.ends_with("-home-") {
            Spread::Homes
        } else {
            Spread::Everywhere
        }
    } else if (ends_with("home") || ends_with("users")) && is_in_a_home(flat, name) {
        Spread::Homes
    } else if names_an_account(before, after) {
        Spread::Accounts
    } else if above
        .is_some_and(|it| it.ends_with(|c: char| c.is_alphanumeric() || ".:".contains(c)))
    {
        // At the root, as in `/dev/null`, it is not the user's.
        Spread::Paths
    } else {
        Spread::Everywhere
    })
}

/// Not in a route or a folder of the project that happens to be called the same.
fn is_in_a_home(flat: &Flat, name: &Range<usize>) -> bool {
    let lead = tail(&flat.text[..name.start], 240).len();
    let around = &flat.text[name.start - lead..name.end + head(&flat.text[name.end..], 20).len()];
    personal::homes(around).any(|home| home.name.start == lead)
}

fn names_an_account(before: &str, after: &str) -> bool {
    let lead = pattern!(
        r"(?:[-dlcbps][-rwxsStT]{9}[@+.]? +\d+ +(?:\S+ +)?|~|\b[ug]id=\d+\(|\bchown (?:-R )?(?:\S+:)?",
        r#"|(?i:\b(?:user|username|logname|whoami)["']? ?[=:] ?["']?))$"#,
    );
    let is_a_prompt = pattern!(r"^@[\w.-]+(?::[~/]| [^\s]+ ?[%$#\]]| MINGW| ~)").is_match(after);
    is_a_prompt || lead.is_match(before)
}
