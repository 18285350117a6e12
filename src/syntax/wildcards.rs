//! A path with `*`, `?`, `[…]` or `**` in it.
//!
//! `glob` is given one name at a time: across slashes it backtracks, and a few stars can take it hours.

use std::str::FromStr;

use glob::{MatchOptions, Pattern};

/// In bytes. `glob` recurses once for each star.
const MAX_LEN: usize = 1024;

#[derive(Clone, Debug)]
pub struct Wildcards {
    parts: Vec<Part>,
    options: MatchOptions,
}

#[derive(Clone, Debug)]
enum Part {
    Name(Pattern),
    AnyFolders,
}

impl Wildcards {
    pub fn in_any_case(mut self) -> Self {
        self.options.case_sensitive = false;
        self
    }

    pub fn at_any_depth(mut self) -> Self {
        self.parts.insert(0, Part::AnyFolders);
        self
    }

    /// Whether it matches the path, or a folder that the path is in.
    pub fn covers(&self, path: &str) -> bool {
        let names: Vec<&str> = path.split('/').collect();
        // How many names the parts so far can stand for, fewest first.
        let mut taken = vec![0];
        for part in &self.parts {
            let Some(&fewest) = taken.first() else {
                return false;
            };
            match part {
                Part::AnyFolders => taken = (fewest..=names.len()).collect(),
                Part::Name(pattern) => {
                    taken.retain(|&count| {
                        names
                            .get(count)
                            .is_some_and(|name| pattern.matches_with(name, self.options))
                    });
                    taken.iter_mut().for_each(|count| *count += 1);
                }
            }
        }
        !taken.is_empty()
    }
}

impl FromStr for Wildcards {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.len() > MAX_LEN {
            return Err(format!("a pattern may have {MAX_LEN} bytes at most"));
        }
        let mut parts = Vec::new();
        for name in text.split('/') {
            parts.push(match name {
                "**" => Part::AnyFolders,
                _ => Part::Name(Pattern::new(name).map_err(|it| it.msg)?),
            });
        }
        Ok(Self {
            parts,
            options: MatchOptions::new(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn covers(pattern: &str, path: &str) -> bool {
        pattern.parse::<Wildcards>().unwrap().covers(path)
    }

    #[test]
    fn agrees_with_glob_on_whole_paths() {
        let options = MatchOptions {
            require_literal_separator: true,
            ..MatchOptions::new()
        };
        let mut random = fastrand::Rng::with_seed(1);
        let mut path_of = |names: &[&'static str]| {
            let chosen = (0..random.usize(1..5)).map(|_| names[random.usize(..names.len())]);
            chosen.collect::<Vec<_>>().join("/")
        };
        let mut covered = 0;
        for _ in 0..2000 {
            let pattern = path_of(&["a", "*", "**", "*b", "a*", "?", "[!a]*"]);
            let path = path_of(&["a", "b", "ab", "A"]);
            let with_all_below = Pattern::new(&format!("{pattern}/**")).unwrap();
            let expected = with_all_below.matches_with(&format!("{path}/"), options);
            assert_eq!(covers(&pattern, &path), expected, "{pattern} {path}");
            covered += usize::from(expected);
        }
        assert!((200..1800).contains(&covered));
    }

    /// With backtracking, this would never end.
    #[test]
    fn many_stars_match_or_fail_like_few() {
        let (stars, name) = ("*a".repeat(100), "a".repeat(250));
        assert!(covers(&format!("**/{stars}/x"), &format!("src/{name}/x")));
        assert!(!covers(&format!("**/{stars}b/x"), &format!("src/{name}/x")));
        assert!(!covers(&("**/a*/".repeat(100) + "b"), &"aa/".repeat(250)));
    }

    #[test]
    fn a_pattern_past_the_limit_is_refused() {
        let refusal = "*a".repeat(MAX_LEN).parse::<Wildcards>().unwrap_err();
        assert!(refusal.contains("1024 bytes"));
    }
}
