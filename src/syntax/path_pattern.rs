//! Patterns for the files of a project, read as `.gitignore` reads them, but in any case of letters.

use std::str::FromStr;

use glob::{MatchOptions, Pattern};

use super::path::{self, Style};

const OPTIONS: MatchOptions = MatchOptions {
    case_sensitive: false,
    require_literal_separator: true,
    require_literal_leading_dot: false,
};

#[derive(Clone, Debug)]
pub struct PathPattern {
    /// As the user wrote it.
    pub text: String,
    /// Each pair matches the path itself, and all that is below it.
    from_root: [Pattern; 2],
    at_any_depth: [Pattern; 2],
}

impl PathPattern {
    /// Whether it covers a path from a log. It starts from `root` if the path lies there, else
    /// from the workspace, since a log may come from a clone in another place.
    pub fn covers(&self, spelling: &str, workspace: Option<&str>, root: Option<&str>) -> bool {
        let whole = path::join(workspace.unwrap_or_default(), spelling.trim());
        let normal = path::normalise(&whole, Style::of([&*whole].into_iter()));
        let fits = |patterns: &[Pattern; 2], path: &str| {
            patterns.iter().any(|it| it.matches_with(path, OPTIONS))
        };
        let mut bases = root.into_iter().chain(workspace);
        match bases.find_map(|base| path::below(&whole, base)) {
            _ if path::is_absolute(&self.text)
                && fits(&self.from_root, normal.trim_start_matches('/')) =>
            {
                true
            }
            Some(relative) => fits(&self.from_root, &relative),
            None if !path::is_absolute(&normal) => fits(&self.from_root, &normal),
            None => workspace.is_none() && fits(&self.at_any_depth, &normal),
        }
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
        let start = if whole.contains('/') { "" } else { "**/" };
        let core = whole.trim_start_matches("./").trim_start_matches('/');
        let core = core.strip_suffix("/**").unwrap_or(core);
        if core.is_empty() || core.starts_with('!') {
            return Err("expected a pattern such as migrations/** or .env, with no `!`".into());
        }
        let pair = |start: &str| -> Result<[Pattern; 2], String> {
            let compile = |end| {
                Pattern::new(&format!("{start}{core}{end}")).map_err(|error| error.msg.to_owned())
            };
            Ok([compile("")?, compile("/**")?])
        };
        Ok(Self {
            text: text.trim().to_owned(),
            from_root: pair(start)?,
            at_any_depth: pair("**/")?,
        })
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
