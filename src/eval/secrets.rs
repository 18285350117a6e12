//! Keeping credentials out of the output folder, even when the agent or an error message prints one.

use std::path::Path;

use anyhow::{Context, Result};
use memchr::memmem;
use serde_json::Value;

use crate::load;
use crate::words::shown;

/// Shorter values, such as `none`, are placeholders, and would match ordinary text.
const MIN_LEN: usize = 8;
const MASK: &[u8] = b"[redacted]";

#[derive(Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    pub fn add(&mut self, secret: &str) {
        if secret.len() >= MIN_LEN && !self.0.iter().any(|known| known == secret) {
            self.0.push(secret.to_owned());
        }
    }

    /// Adds `value` if `name` is that of a credential.
    pub fn add_named(&mut self, name: &str, value: &str) {
        let name = name.to_lowercase();
        if ["key", "token", "secret", "password", "authorization"]
            .iter()
            .any(|word| name.ends_with(word))
        {
            self.add(value.trim_start_matches("Bearer "));
        }
    }

    pub fn add_from_settings(&mut self, path: &Path) {
        let settings = load::read_text(path)
            .ok()
            .and_then(|text| serde_json::from_str(&text).ok());
        self.add_members("", &settings.unwrap_or_default());
    }

    fn add_members(&mut self, name: &str, value: &Value) {
        match value {
            Value::String(text) => self.add_named(name, text),
            Value::Object(members) => members
                .iter()
                .for_each(|(name, value)| self.add_members(name, value)),
            _ => {}
        }
    }

    /// Masks the secrets in every file below `folder`. Links are not followed.
    pub fn scrub(&self, folder: &Path) -> Result<()> {
        for file in walkdir::WalkDir::new(folder)
            .into_iter()
            .flatten()
            .filter(|entry| entry.file_type().is_file())
        {
            let Ok(bytes) = std::fs::read(file.path()) else {
                continue;
            };
            if self
                .0
                .iter()
                .any(|secret| memmem::find(&bytes, secret.as_bytes()).is_some())
            {
                let masked = self
                    .0
                    .iter()
                    .fold(bytes, |bytes, secret| mask(&bytes, secret));
                // A new file, because the old one may be a hard link to the user's own.
                let replaced = std::fs::remove_file(file.path())
                    .and_then(|()| std::fs::write(file.path(), masked));
                replaced.with_context(|| {
                    format!(
                        "cannot mask a credential in {}; delete it",
                        shown(file.path())
                    )
                })?;
            }
        }
        Ok(())
    }
}

fn mask(bytes: &[u8], secret: &str) -> Vec<u8> {
    let mut masked = Vec::with_capacity(bytes.len());
    let mut from = 0;
    for at in memmem::find_iter(bytes, secret) {
        masked.extend([&bytes[from..at], MASK].concat());
        from = at + secret.len();
    }
    masked.extend(&bytes[from..]);
    masked
}
