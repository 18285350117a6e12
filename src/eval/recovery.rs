//! Finishing what an `eval` that was killed outright left undone: masking its trial, and putting the saved model back.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::credentials::Credentials;
use super::folder::{self, TrialFolder};
use super::sign_in::ProviderSettings;
use crate::disk::{self, Access, Lock};
use crate::load;
use crate::sessions::Machine;

/// It lies in a trial's folder until that has been masked.
const MARKER: &str = "unfinished.json";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Marker {
    version: u32,
    /// Present if the trial ran on the user's own settings.
    lent: Option<Lent>,
}

#[derive(Serialize, Deserialize)]
pub struct Lent {
    pub provider: String,
    pub trials_model: Option<String>,
    /// The settings, with only what [`ProviderSettings::restore_choices`] puts back.
    pub choices: Value,
}

pub fn mark(folder: &TrialFolder, lent: Option<Lent>) -> Result<()> {
    let marker = json!(Marker {
        version: VERSION,
        lent
    })
    .to_string();
    Ok(disk::put(
        &marker_in(folder),
        marker.as_bytes(),
        Access::Owner,
    )?)
}

pub fn unmark(folder: &TrialFolder) {
    let _ = std::fs::remove_file(marker_in(folder));
}

fn marker_in(folder: &TrialFolder) -> PathBuf {
    folder.0.join(MARKER)
}

/// A trial that is still going holds a lock on its folder.
pub fn finish_killed_trials(machine: &Machine) -> Result<()> {
    for folder in folder::known_trials(machine) {
        let text = load::read_text(&marker_in(&folder)).unwrap_or_default();
        let Ok(Marker { lent, .. }) = serde_json::from_str(&text) else {
            continue;
        };
        if Lock::is_held_on(&folder.0) {
            continue;
        }
        let settings = ProviderSettings::read(&machine.provider_settings());
        let mut credentials = Credentials::default();
        credentials.add_settings(&settings.content);
        credentials.add_environment(machine);
        credentials.hide_in(&folder)?;
        // A model that the user has chosen since stays.
        if let Some(lent) = lent
            && settings.model_of(&lent.provider).as_str() == lent.trials_model.as_deref()
        {
            let before = ProviderSettings {
                content: lent.choices,
                ..settings
            };
            before.restore_choices(&lent.provider)?;
        }
        unmark(&folder);
    }
    Ok(())
}
