//! Lending a trial the user's provider settings, without signing them out or changing their model.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::disk::{self, Access};
use crate::load;
use crate::privacy::shown;

const LAST_USED: &str = "lastUsedProvider";

/// Cline's `providers.json`, as it was when it was read.
pub struct ProviderSettings {
    pub path: PathBuf,
    pub content: Value,
}

impl ProviderSettings {
    /// Like Cline, it takes a missing or broken file for an empty one.
    pub fn read(path: &Path) -> Self {
        let text = load::read_text(path).unwrap_or_default();
        Self {
            path: path.into(),
            content: serde_json::from_str(&text).unwrap_or_default(),
        }
    }

    /// The provider that a run uses.
    pub fn provider(&self, asked_for: Option<&str>) -> String {
        asked_for
            .or(self.content[LAST_USED].as_str())
            .unwrap_or("cline")
            .trim()
            .into()
    }

    /// A refresh token works once, so using it from a copy would sign the user out.
    pub fn has_refresh_token(&self, provider: &str) -> bool {
        let auth = &self.content["providers"][provider]["settings"]["auth"];
        auth["refreshToken"].is_string()
            || provider == "cline-pass" && self.has_refresh_token("cline")
    }

    /// Writes a copy from which nothing can be refreshed. It holds no sign-in but that of `provider`.
    pub fn copy_to(&self, path: &Path, provider: &str) -> Result<()> {
        let mut content = self.content.clone();
        let providers = content.get_mut("providers").and_then(Value::as_object_mut);
        for (id, entry) in providers.into_iter().flatten() {
            let is_needed = id == provider && !self.has_refresh_token(id);
            if !is_needed && let Some(Value::Object(settings)) = entry.get_mut("settings") {
                settings.shift_remove("auth");
            }
        }
        if !content.is_null() {
            disk::put(path, format!("{content:#}\n").as_bytes(), Access::Owner)?;
        }
        Ok(())
    }

    pub fn model_of(&self, provider: &str) -> &Value {
        &self.content["providers"][provider]["settings"]["model"]
    }

    /// The settings, with only the two fields that a run changes.
    pub fn choices(&self, provider: &str) -> Value {
        let settings = json!({"settings": {"model": self.model_of(provider)}});
        json!({LAST_USED: self.content[LAST_USED], "providers": {provider: settings}})
    }

    /// Puts back the two fields that a run changes. All else stays as it is now, new tokens above all.
    pub fn restore_choices(&self, provider: &str) -> Result<()> {
        let now = Self::read(&self.path).content;
        let mut restored = now.clone();

        put_back(Some(&mut restored), &self.content, LAST_USED);
        let settings = restored.pointer_mut(&format!("/providers/{provider}/settings"));
        put_back(
            settings,
            &self.content["providers"][provider]["settings"],
            "model",
        );
        if restored == now {
            return Ok(());
        }
        let real = self.path.canonicalize()?;
        disk::put(&real, format!("{restored:#}\n").as_bytes(), Access::Owner)
            .with_context(|| format!("cannot put back your saved model in {}", shown(&self.path)))
    }
}

/// Gives `key` the value that it has in `before`, or removes it if it has none there.
fn put_back(object: Option<&mut Value>, before: &Value, key: &str) {
    if let Some(Value::Object(object)) = object {
        match before.get(key).filter(|it| !it.is_null()) {
            Some(value) => object.insert(key.into(), value.clone()),
            None => object.shift_remove(key),
        };
    }
}
