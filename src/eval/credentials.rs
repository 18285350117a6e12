//! Keeping credentials out of a trial's files, while changing nothing else in them.

use std::collections::BTreeSet;
use std::ops::Range;

use anyhow::{Context, Result};
use serde_json::Value;

use super::folder::TrialFolder;
use super::repositories;
use crate::disk;
use crate::privacy::secrets::{self, Known, MASK, Secret};
use crate::privacy::shown;
use crate::sessions::Machine;

/// The secrets that a trial could read.
#[derive(Default)]
pub struct Credentials(BTreeSet<String>);

struct Masker<'a> {
    trusted: &'a BTreeSet<String>,
    known: Known,
}

impl Credentials {
    pub fn add(&mut self, value: &str) {
        self.0.insert(value.into());
    }

    /// Adds what is secret in this variable, unless it only looks random, as a commit's hash does.
    pub fn add_variable(&mut self, name: &str, value: &str) {
        for secret in secrets::find_under(name, value) {
            if secret.kind.is_vouched_for() {
                self.add(&value[secret.range]);
            }
        }
    }

    pub fn add_environment(&mut self, machine: &Machine) {
        for (name, value) in &machine.vars {
            self.add_variable(name, value);
        }
    }

    pub fn add_settings(&mut self, settings: &Value) {
        for (name, value) in settings.as_object().into_iter().flatten() {
            match value.as_str() {
                Some(text) => self.add_variable(name, text),
                None => self.add_settings(value),
            }
        }
    }

    pub fn hide(&self, text: &str) -> String {
        match self.masker().map(|masker| masker.masked(text.as_bytes())) {
            Ok(Some(bytes)) => String::from_utf8_lossy(&bytes).into(),
            Ok(None) => text.into(),
            Err(_) => MASK.into(),
        }
    }

    /// Masks every file of a trial, and says whether its logs changed. Links are not followed.
    pub fn hide_in(&self, folder: &TrialFolder) -> Result<bool> {
        let (masker, mut has_changed_logs) = (self.masker()?, false);
        repositories::remove_if(folder, |objects| !masker.places(objects).is_empty())?;
        let entries = walkdir::WalkDir::new(&folder.0).into_iter().flatten();
        for entry in entries.filter(|entry| entry.file_type().is_file()) {
            let path = entry.path();
            if let Some(masked) = std::fs::read(path).ok().and_then(|it| masker.masked(&it)) {
                // With a new file, because the old one may be a hard link to the user's own.
                disk::replace(path, &masked).with_context(|| {
                    format!("cannot mask a credential in {}; delete it", shown(path))
                })?;
                has_changed_logs |= path.starts_with(folder.sessions());
            }
        }
        Ok(has_changed_logs)
    }

    fn masker(&self) -> Result<Masker<'_>> {
        let values = self.0.iter().map(String::as_str);
        Ok(Masker {
            trusted: &self.0,
            known: Known::new(values.filter(|it| secrets::is_distinct(it)))?,
        })
    }
}

impl Masker<'_> {
    /// `None` if there is nothing to mask.
    fn masked(&self, bytes: &[u8]) -> Option<Vec<u8>> {
        let mut places = self.places(bytes);
        if places.is_empty() {
            return None;
        }
        places.sort_by_key(|place| place.start);
        let (mut masked, mut from) = (Vec::new(), 0);
        for place in places {
            if place.start >= from {
                masked.extend([&bytes[from..place.start], MASK.as_bytes()].concat());
            }
            from = from.max(place.end);
        }
        masked.extend(&bytes[from..]);
        Some(masked)
    }

    fn places(&self, bytes: &[u8]) -> Vec<Range<usize>> {
        let (mut places, mut start) = (Vec::from_iter(self.known.find(bytes)), 0);
        for chunk in bytes.utf8_chunks() {
            let text = chunk.valid();
            for Secret { range, kind, .. } in secrets::find(text) {
                let value = &text[range.clone()];
                if self.trusted.contains(value)
                    || kind.is_vouched_for() && secrets::looks_real(value)
                {
                    places.push(start + range.start..start + range.end);
                }
            }
            start += text.len() + chunk.invalid().len();
        }
        places
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::privacy::secrets::samples;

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
