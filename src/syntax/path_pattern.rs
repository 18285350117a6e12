//! Patterns for the files of a project, read as `.gitignore` reads them, but in any case of letters.

use std::str::FromStr;

use super::path::{self, Style};
use super::shell::Touch;
use super::wildcards::Wildcards;

#[derive(Clone, Debug)]
pub struct PathPattern {
    /// As the user wrote it.
    pub text: String,
    from_root: Wildcards,
    at_any_depth: Wildcards,
}

impl PathPattern {
    /// Whether it covers a path from a log. It starts from `root` if the path lies there, else
    /// from the workspace, since a log may come from a clone in another place.
    pub fn covers(&self, spelling: &str, workspace: Option<&str>, root: Option<&str>) -> bool {
        let whole = full_path(spelling, workspace);
        let normal = path::normalise(&whole, Style::of([&*whole].into_iter()));
        let mut bases = root.into_iter().chain(workspace);
        match bases.find_map(|base| path::below(&whole, base)) {
            _ if path::is_absolute(&self.text)
                && self.from_root.covers(normal.trim_start_matches('/')) =>
            {
                true
            }
            Some(relative) => self.from_root.covers(&relative),
            None if !path::is_absolute(&normal) => self.from_root.covers(&normal),
            None => workspace.is_none() && self.at_any_depth.covers(&normal),
        }
    }

    /// Whether a command that names this folder, or these wildcards, reaches what the pattern names.
    pub fn may_lie_in(
        &self,
        spelling: &str,
        workspace: Option<&str>,
        root: Option<&str>,
        how: Touch,
    ) -> bool {
        let whole = full_path(spelling, workspace);
        let relative =
            root.into_iter()
                .chain(workspace)
                .find_map(|base| match path::below(&whole, base) {
                    // The command names the project's own folder, or one above it.
                    None if path::is_within(base, &whole) => Some(String::new()),
                    below => below,
                });
        let Some(place) = relative.or_else(|| {
            Some(path::normalise(&whole, Style::Unix)).filter(|it| !path::is_absolute(it))
        }) else {
            return false;
        };
        let takes_folders = matches!(how, Touch::Removed | Touch::MovedAway);
        let own = self.text.replace('\\', "/");
        let own: Vec<&str> = own
            .trim_start_matches("./")
            .split('/')
            .filter(|it| !it.is_empty())
            .collect();
        let named: Vec<&str> = place.split('/').filter(|it| !it.is_empty()).collect();
        (takes_folders || place.contains(['*', '?'])) && overlap(&own, &named, takes_folders)
    }
}

impl FromStr for PathPattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut slashed = text.trim().replace('\\', "/");
        if slashed.starts_with("~/") {
            slashed.replace_range(..1, "**");
        }
        let whole = slashed.trim_end_matches('/');
        let core = whole.trim_start_matches("./").trim_start_matches('/');
        if core.is_empty() || core.starts_with('!') {
            return Err("expected a pattern such as migrations/** or .env, with no `!`".into());
        }
        let anchored = core.parse::<Wildcards>()?.in_any_case();
        let at_any_depth = anchored.clone().at_any_depth();
        Ok(Self {
            text: text.trim().to_owned(),
            from_root: match whole.contains('/') {
                true => anchored,
                false => at_any_depth.clone(),
            },
            at_any_depth,
        })
    }
}

/// Whether a path can fit both. Where the pattern itself is open, only a name in the command counts: `rm *.pyc` is no
/// sign that `**/secret` has gone.
fn overlap(own: &[&str], named: &[&str], takes_folders: bool) -> bool {
    match (own, named) {
        ([], _) => true,
        (["**", ..], _) => own.len() == 1,
        (_, []) => takes_folders,
        (_, ["**", last]) => own
            .last()
            .is_some_and(|name| *name != "**" && name_matches(name, last)),
        ([first, own @ ..], [name, named @ ..]) => {
            name_matches(first, name) && overlap(own, named, takes_folders)
        }
    }
}

fn name_matches(own: &str, named: &str) -> bool {
    // A shell's star passes over hidden files.
    let is_hidden = own.starts_with('.') && !named.starts_with('.');
    own == named || !is_hidden && named.parse::<Wildcards>().is_ok_and(|it| it.covers(own))
}

/// The path joined to the workspace, with `~` and `$HOME` expanded where the home folder is known.
fn full_path(spelling: &str, workspace: Option<&str>) -> String {
    let (spelling, workspace) = (spelling.trim(), workspace.unwrap_or_default());
    let below_home = ["~/", "$HOME/"]
        .iter()
        .find_map(|home| spelling.strip_prefix(home));
    match below_home.zip(path::home_above(workspace)) {
        Some((rest, home)) => path::join(home, rest),
        None => path::join(workspace, spelling),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn covers(pattern: &str, path: &str, workspace: Option<&str>) -> bool {
        let pattern: PathPattern = pattern.parse().unwrap();
        pattern.covers(path, workspace, Some("/repo"))
    }

    #[test]
    fn a_slash_anchors_a_pattern_and_a_folder_covers_what_it_holds() {
        for (pattern, path, expected) in [
            (".env", "api/.env", true),
            (".env", ".env.example", false),
            (".env", "/tmp/.env", false),
            ("/.env", "api/.env", false),
            ("migrations/**", "src/../Migrations/a/1.sql", true),
            ("migrations/**", "migrations", true),
            ("migrations/**", "api/migrations/1.sql", false),
            ("migrations/", "api/migrations/1.sql", true),
            ("src/*.rs", "src/a/b.rs", false),
            ("/etc/**", "/etc/hosts", true),
            ("~/.ssh", "/home/me/.ssh/config", true),
        ] {
            assert_eq!(
                covers(pattern, path, Some("/repo")),
                expected,
                "{pattern} {path}"
            );
        }
    }

    #[test]
    fn starts_from_the_root_else_the_workspace_else_anywhere() {
        assert!(covers("api/db/**", "db/1.sql", Some("/repo/api")));
        assert!(!covers("db/**", "db/1.sql", Some("/repo/api")));
        assert!(covers("db/**", r"C:\Clone\db\1.sql", Some(r"c:\clone")));
        assert!(covers("db/**", "/clone/db/1.sql", None));
    }

    #[test]
    fn refuses_what_it_cannot_honour() {
        for text in ["", "!a", "a[", "a**"] {
            assert!(text.parse::<PathPattern>().is_err(), "{text}");
        }
    }
}
