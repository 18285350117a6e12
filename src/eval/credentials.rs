//! Keeping credentials out of a trial's files, while changing nothing else in them.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};
use memchr::memmem;
use serde_json::Value;

use super::folder::TrialFolder;
use crate::syntax::secrets::{self, MASK, Secret, SecretKind};
use crate::words::shown;

/// A shorter value, or a plain word, may as well be ordinary text.
const MIN_DISTINCT_LEN: usize = 8;
const SETTING_NAMES: [&str; 5] = ["key", "token", "secret", "password", "authorization"];

/// The values that a trial was trusted with.
#[derive(Default)]
pub struct Credentials(BTreeSet<String>);

#[derive(Clone, Copy, PartialEq)]
enum Material {
    /// What Cline wrote, or a command printed.
    Log,
    /// Code, in which `token = next1()` is no secret.
    Work,
}

impl Credentials {
    pub fn add(&mut self, value: &str) {
        self.0.insert(value.trim_start_matches("Bearer ").into());
    }

    /// Adds what the masker would hide of this variable, unless it only looks random, as a commit's hash does.
    pub fn add_variable(&mut self, name: &str, value: &str) {
        let line = format!("{name}={value}");
        for secret in secrets::find(&line)
            .into_iter()
            .filter(|it| it.kind != SecretKind::Opaque)
        {
            self.add(&line[secret.range]);
        }
    }

    pub fn add_settings(&mut self, settings: &Value) {
        for (name, value) in settings.as_object().into_iter().flatten() {
            let is_credential = SETTING_NAMES
                .iter()
                .any(|it| name.to_lowercase().ends_with(it));
            match value.as_str() {
                Some(text) if is_credential => self.add(text),
                Some(text) => self.add_variable(name, text),
                None => self.add_settings(value),
            }
        }
    }

    pub fn hide(&self, text: &str) -> String {
        let masked = self.masked(text.as_bytes(), Material::Log);
        masked.map_or(text.into(), |bytes| String::from_utf8_lossy(&bytes).into())
    }

    /// Masks every file of a trial, and says whether its logs changed. Links are not followed.
    pub fn hide_in(&self, folder: &TrialFolder) -> Result<bool> {
        let (workspace, sessions) = (folder.workspace(), folder.sessions());
        let mut has_changed_logs = false;
        let entries = walkdir::WalkDir::new(&folder.0).into_iter().flatten();
        for entry in entries.filter(|entry| entry.file_type().is_file()) {
            let path = entry.path();
            let content = if path.starts_with(&workspace) {
                Material::Work
            } else {
                Material::Log
            };
            if let Some(masked) = std::fs::read(path)
                .ok()
                .and_then(|bytes| self.masked(&bytes, content))
            {
                replace(path, &masked).with_context(|| {
                    format!("cannot mask a credential in {}; delete it", shown(path))
                })?;
                has_changed_logs |= path.starts_with(&sessions);
            }
        }
        Ok(has_changed_logs)
    }

    /// `None` if there is nothing to mask.
    fn masked(&self, bytes: &[u8], content: Material) -> Option<Vec<u8>> {
        let is_distinct = |value: &&String| {
            value.len() >= MIN_DISTINCT_LEN && !value.chars().all(|c| c.is_ascii_lowercase())
        };
        let mut ranges = Vec::new();
        for value in self.0.iter().filter(is_distinct) {
            ranges.extend(memmem::find_iter(bytes, value).map(|at| at..at + value.len()));
        }
        ranges.extend(
            str::from_utf8(bytes)
                .iter()
                .flat_map(|text| self.found_by_masker(text, content)),
        );
        ranges.sort_by_key(|range| range.start);
        ranges.first()?;
        let (mut masked, mut from) = (Vec::new(), 0);
        for range in ranges {
            if range.start >= from {
                masked.extend([&bytes[from..range.start], MASK.as_bytes()].concat());
            }
            from = from.max(range.end);
        }
        masked.extend(&bytes[from..]);
        Some(masked)
    }

    fn found_by_masker(&self, text: &str, content: Material) -> Vec<Range<usize>> {
        // An escaped line break must not run into the next word. Each place stays where it was.
        let spaced = || text.replace(r"\n", " \n").replace(r"\t", "  ");
        let found = match content {
            Material::Log => secrets::find(&spaced()),
            Material::Work if secrets::may_hold_a_key(text) => secrets::find_keys(&spaced()),
            Material::Work => Vec::new(),
        };
        let is_sure = |secret: &Secret| {
            let value = &text[secret.range.clone()];
            self.0.contains(value)
                || secret.kind != SecretKind::Opaque && secrets::looks_real(value)
        };
        found
            .into_iter()
            .filter(is_sure)
            .map(|secret| secret.range)
            .collect()
    }
}

/// With a new file of the same mode, because the old one may be a hard link to the user's own.
fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let file = tempfile::NamedTempFile::new_in(path.parent().context("it has no folder")?)?;
    std::fs::write(&file, bytes)?;
    std::fs::set_permissions(&file, path.metadata()?.permissions())?;
    file.persist(path)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::syntax::secrets::samples;

    #[test]
    fn an_ordinary_word_is_masked_only_where_it_is_a_password() {
        let mut credentials = Credentials::default();
        for (name, value) in [
            ("CACHE_KEY", "production"),
            ("DB_PASSWORD", "postgres"),
            ("A_TOKEN", "t0ps3cret"),
            ("BUILD", samples::RANDOM),
        ] {
            credentials.add_variable(name, value);
        }
        let plain = format!("production postgres {}", samples::RANDOM);
        assert_eq!(credentials.hide(&plain), plain);
        assert_eq!(
            credentials.hide("DB_PASSWORD=postgres, t0ps3cret"),
            "DB_PASSWORD=[redacted], [redacted]"
        );
    }

    #[test]
    fn a_log_stays_json() {
        let output = format!(
            "keys:\n{}\n{}\nend",
            samples::github(),
            samples::private_key()
        );
        let masked = Credentials::default().hide(&json!({"output": output}).to_string());
        assert!(!masked.contains(samples::RANDOM), "{masked}");
        assert!(
            serde_json::from_str::<Value>(&masked).unwrap()["output"]
                .as_str()
                .unwrap()
                .ends_with("\nend")
        );
    }
}
