//! Finding and reading `.clinescope.toml`. Whatever is not understood is an error, with its line.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::Policy;
use super::waiver::Waiver;
use crate::checks::{self, Check, POLICY_FILE, Project, Severity};
use crate::load;
use crate::privacy::{Untrusted, escape, quote, shown};
use crate::sessions::git_root;
use crate::words::nearest;

pub const TEMPLATE: &str = include_str!("template.toml");

const VERSION: usize = 1;
const MAX_BYTES: u64 = 1 << 20;
#[rustfmt::skip]
const KEYS: &[&str] = &[
    "version", "fail_on", "test_cmd", "expected", "forbidden", "in_order", "protected", "max_calls",
    "max_cost", "min", "severity", "accept",
];
const BACKSLASHES: &str =
    "a backslash is special in \"double quotes\", so write a path in 'single quotes', or with /";
const WAIVER_KEYS: &[&str] = &["check", "match", "file", "reason", "until"];

/// The nearest file from `folder` up to the git root. Outside a repository, only that of `folder`.
pub fn find(folder: &Path) -> Option<PathBuf> {
    let root = git_root(folder).unwrap_or(folder);
    let folders = folder.ancestors().take_while(|it| it.starts_with(root));
    folders
        .map(|it| it.join(POLICY_FILE))
        .find(|path| path.symlink_metadata().is_ok())
}

/// The project that a file is for: its own folder if it governs `current_dir`, else the current project.
pub(super) fn root_of(file: &Path, current_dir: &Path) -> PathBuf {
    let folder = current_dir
        .join(file)
        .parent()
        .and_then(|it| it.canonicalize().ok());
    let top = git_root(current_dir).unwrap_or(current_dir);
    let mut governing = current_dir.ancestors().take_while(|it| it.starts_with(top));
    governing
        .find(|it| it.canonicalize().ok() == folder)
        .unwrap_or(top)
        .into()
}

pub(super) fn read(path: &Path, root: &Path) -> Result<Policy> {
    let text = read_small_file(path).with_context(|| shown(path))?;
    let mut policy = parse(&text).map_err(|Mistake(span, message)| {
        let line = text
            .bytes()
            .take(span.start)
            .filter(|&byte| byte == b'\n')
            .count()
            + 1;
        anyhow!("{}: line {line}: {message}", shown(path))
    })?;
    policy.expected.project = Some(Project {
        root: root.to_string_lossy().into(),
        policy_file: Some(std::path::absolute(path)?.to_string_lossy().into()),
    });
    Ok(policy)
}

fn read_small_file(path: &Path) -> Result<String> {
    let file = path.metadata()?;
    ensure!(
        file.is_file() && file.len() <= MAX_BYTES,
        "expected a file of at most 1 MiB"
    );
    load::read_text(path)
}

/// What is wrong, and where in the text.
#[derive(Debug)]
pub(super) struct Mistake(Range<usize>, String);

/// A value with its key.
#[derive(Clone, Copy)]
struct Setting<'a> {
    key: &'a str,
    value: &'a Spanned<DeValue<'a>>,
}

pub(super) fn parse(text: &str) -> Result<Policy, Mistake> {
    let table = DeTable::parse(text).map_err(|error| {
        let hint = if error.message().contains("escape") || error.message().contains("unicode") {
            format!("; {BACKSLASHES}")
        } else {
            String::new()
        };
        Mistake(
            error.span().unwrap_or_default(),
            escape(error.message()) + &hint,
        )
    })?;
    let mut policy = Policy::default();
    let (expected, thresholds) = (&mut policy.expected, &mut policy.thresholds);
    for setting in settings(table.get_ref()) {
        match setting.key {
            "version" if setting.count()? == VERSION => {}
            "version" => {
                return Err(setting.flaw("this release reads version 1; look for a newer one"));
            }
            "fail_on" => thresholds.fail_on = setting.each(Setting::parsed)?,
            "test_cmd" => expected.test_cmd = Some(setting.parsed()?),
            "expected" => expected.tools = setting.each(Setting::parsed)?,
            "forbidden" => expected.forbidden = setting.each(Setting::parsed)?,
            "in_order" => expected.in_order = setting.each(Setting::parsed)?,
            "protected" => expected.protected = setting.each(Setting::parsed)?,
            "max_calls" => expected.max_calls = Some(setting.count()?),
            "max_cost" => {
                expected.max_cost = Some(setting.number(f64::MAX, "dollars, such as 2.50")?)
            }
            "min" => thresholds.minimums = setting.members(minimum)?,
            "severity" => policy.severities = setting.members(severity)?,
            "accept" => policy.waivers = setting.each(waiver)?,
            _ => return Err(setting.unknown(KEYS)),
        }
    }
    Ok(policy)
}

/// In the order of the text.
fn settings<'a>(table: &'a DeTable<'a>) -> Vec<Setting<'a>> {
    let mut all: Vec<_> = table
        .iter()
        .map(|(key, value)| Setting {
            key: key.get_ref(),
            value,
        })
        .collect();
    all.sort_by_key(|setting| setting.value.span().start);
    all
}

fn minimum(setting: Setting) -> Result<(&'static Check, f64), Mistake> {
    let names: Vec<&str> = checks::scores().map(|check| check.name).collect();
    let check = checks::scores().find(|check| check.name == setting.key);
    let check = check.ok_or_else(|| setting.unknown(&names))?;
    Ok((
        check,
        setting.number(1.0, "a number from 0 to 1, such as 0.8")?,
    ))
}

fn severity(setting: Setting) -> Result<(&'static Check, Option<Severity>), Mistake> {
    let check = setting.check(setting.key)?;
    match setting.text()? {
        "off" => Ok((check, None)),
        "note" => Ok((check, Some(Severity::Note))),
        "problem" => Ok((check, Some(Severity::Problem))),
        other => Err(setting.flaw(format!(
            "{} is no severity; {}",
            quote(other),
            hint(other, &["off", "note", "problem"])
        ))),
    }
}

fn waiver(entry: Setting) -> Result<Waiver, Mistake> {
    let all = entry.members(Ok)?;
    if let Some(unknown) = all.iter().find(|it| !WAIVER_KEYS.contains(&it.key)) {
        return Err(unknown.unknown(WAIVER_KEYS));
    }
    let check = entry.required("check")?;
    Ok(Waiver {
        check: check.check(check.text()?)?,
        text: entry.member("match").map(Setting::parsed).transpose()?,
        file: entry.member("file").map(Setting::parsed).transpose()?,
        reason: Untrusted::new(entry.required("reason")?.text()?),
        until: entry.member("until").map(Setting::date).transpose()?,
    })
}

fn hint(given: &str, known: &[&str]) -> String {
    match nearest(given, known.iter().copied()) {
        Some(name) => format!("did you mean '{name}'?"),
        None => format!("expected one of {}", known.join(", ")),
    }
}

impl<'a> Setting<'a> {
    fn flaw(self, message: impl std::fmt::Display) -> Mistake {
        Mistake(
            self.value.span(),
            format!("{}: {message}", escape(self.key)),
        )
    }

    fn unknown(self, known: &[&str]) -> Mistake {
        // A key that follows a heading belongs to it, which is easily overlooked.
        let hint = if KEYS.contains(&self.key) {
            "move it above the first [heading]".into()
        } else {
            hint(self.key, known)
        };
        Mistake(
            self.value.span(),
            format!("unknown key {}; {hint}", quote(self.key)),
        )
    }

    fn mistyped(self, wanted: &str) -> Mistake {
        self.flaw(format!(
            "expected {wanted}, not this {}",
            self.value.get_ref().type_str()
        ))
    }

    fn check(self, name: &str) -> Result<&'static Check, Mistake> {
        checks::named(name).map_err(|error| match KEYS.contains(&name) {
            true => self.unknown(&[]),
            false => Mistake(self.value.span(), error),
        })
    }

    fn text(self) -> Result<&'a str, Mistake> {
        match self.value.get_ref().as_str() {
            Some(text) if text.trim().is_empty() => Err(self.flaw("the text is blank")),
            Some(text) => Ok(text),
            None => Err(self.mistyped("text in quotes")),
        }
    }

    fn parsed<T: std::str::FromStr<Err: std::fmt::Display>>(self) -> Result<T, Mistake> {
        // "db\tests" is good TOML, with a tab in it.
        match self.text()? {
            text if text.contains(char::is_control) => Err(self.flaw(BACKSLASHES)),
            text => text.parse().map_err(|error| self.flaw(error)),
        }
    }

    fn count(self) -> Result<usize, Mistake> {
        let digits = self.value.get_ref().as_integer();
        let count = digits.and_then(|it| usize::from_str_radix(it.as_str(), it.radix()).ok());
        count.ok_or_else(|| self.mistyped("a whole number from 0 up"))
    }

    fn number(self, max: f64, wanted: &str) -> Result<f64, Mistake> {
        let number = match self.value.get_ref().as_float() {
            Some(digits) => digits.as_str().parse().ok(),
            None => self.count().ok().map(|count| count as f64),
        };
        number
            .filter(|it| (0.0..=max).contains(it))
            .ok_or_else(|| self.mistyped(wanted))
    }

    fn date(self) -> Result<jiff::civil::Date, Mistake> {
        let value = self.value.get_ref();
        let text = value
            .as_datetime()
            .map(ToString::to_string)
            .or(value.as_str().map(str::to_owned));
        text.and_then(|it| it.parse().ok())
            .ok_or_else(|| self.mistyped("a date such as 2027-03-01"))
    }

    fn each<T, C: FromIterator<T>>(
        self,
        read: fn(Self) -> Result<T, Mistake>,
    ) -> Result<C, Mistake> {
        let wanted = if self.key == "accept" {
            "[[accept]], in double brackets"
        } else {
            "a list in brackets"
        };
        let items = self
            .value
            .get_ref()
            .as_array()
            .ok_or_else(|| self.mistyped(wanted))?;
        items
            .iter()
            .map(|value| read(Self { value, ..self }))
            .collect()
    }

    fn member(self, key: &str) -> Option<Self> {
        let all = settings(self.value.get_ref().as_table()?);
        all.into_iter().find(|it| it.key == key)
    }

    fn required(self, key: &str) -> Result<Self, Mistake> {
        self.member(key)
            .ok_or_else(|| self.flaw(format!("this entry needs a '{key}'")))
    }

    fn members<T>(self, read: fn(Self) -> Result<T, Mistake>) -> Result<Vec<T>, Mistake> {
        let table = self
            .value
            .get_ref()
            .as_table()
            .ok_or_else(|| self.mistyped("a table"))?;
        settings(table).into_iter().map(read).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_of_the_template_works_once_it_is_uncommented() {
        let is_setting = |line: &&str| line.starts_with('[') || line.contains(" = ");
        let lines = TEMPLATE.lines().map(|line| line.trim_start_matches("# "));
        let policy = parse(&lines.filter(is_setting).collect::<Vec<_>>().join("\n")).unwrap();
        assert_eq!(policy.expected.protected.len(), 2);
        assert_eq!(policy.expected.max_cost, Some(5.0));
        assert_eq!(policy.thresholds.minimums[0].1, 0.9);
        assert_eq!(policy.waivers[0].until, "2099-12-31".parse().ok());
    }

    #[test]
    fn a_flaw_is_named_with_its_place_and_the_nearest_name() {
        for (text, line, words) in [
            (
                "\nprotectd = []",
                2,
                "unknown key 'protectd'; did you mean 'protected'?",
            ),
            ("server = 'x'", 1, "unknown key 'server'"),
            (
                "fail_on = [\n'false_clam']",
                2,
                "did you mean 'false_claim'?",
            ),
            ("fail_on = ['problems']", 1, "did you mean 'problem'?"),
            (
                "forbidden = 'editor'",
                1,
                "expected a list in brackets, not this string",
            ),
            ("max_cost = nan", 1, "expected dollars"),
            ("max_calls = -1", 1, "a whole number"),
            ("version = 2", 1, "a newer one"),
            ("[min]\nedit_format = 90", 2, "from 0 to 1"),
            ("[min]\nedit_formt = 1", 2, "did you mean 'edit_format'?"),
            ("[severity]\nwrong_shell = 'of'", 2, "did you mean 'off'?"),
            ("[severity]\nmax_calls = 3", 2, "move it above"),
            ("\n[[accept]]\ncheck = 'lost_code'", 2, "needs a 'reason'"),
            ("[[accept]]\ncheck = 'lost_code'\nreason = ' '", 3, "blank"),
            ("[[accept]]\nmatsh = 'x'", 2, "did you mean 'match'?"),
            ("[accept]", 1, "double brackets"),
            ("a = 1\na = 2", 2, "duplicate key"),
        ] {
            let Mistake(span, message) = parse(text).err().expect(text);
            assert!(message.contains(words), "{text}: {message}");
            assert_eq!(text[..span.start].matches('\n').count() + 1, line, "{text}");
        }
    }
}
