//! The model's answers, a JSON object a line, each saved as it comes.

use std::collections::HashMap;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::Answer;
use crate::load;
use crate::privacy::{shorten, shown};

const VERSION: u32 = 1;

#[derive(Default)]
pub struct Cache {
    path: Option<PathBuf>,
    answers: HashMap<String, Answer>,
    /// A run that was killed may have left half a line.
    is_in_mid_line: bool,
}

#[derive(Serialize, Deserialize)]
struct CacheLine {
    judge_cache: u32,
    key: String,
    #[serde(flatten)]
    answer: Answer,
}

impl Cache {
    pub fn open(path: &Path) -> Result<Self> {
        let text = if path.exists() {
            load::read_text(path).with_context(|| shown(path))?
        } else {
            String::new()
        };
        let start = format!(r#"{{"judge_cache":{VERSION},"#);

        ensure!(
            text.lines()
                .all(|line| line.starts_with(&start) || start.starts_with(line)),
            "{} is no cache that this clinescope wrote, so it was left alone; name another file",
            shown(path)
        );
        let mut answers = HashMap::new();
        for line in text.lines() {
            if let Ok(CacheLine {
                key, mut answer, ..
            }) = serde_json::from_str(line)
            {
                // The file may have been edited, so its text is escaped again.
                answer.reason = shorten(&answer.reason, usize::MAX);
                answers.insert(key, answer);
            }
        }
        Ok(Self {
            path: Some(path.into()),
            answers,
            is_in_mid_line: !text.is_empty() && !text.ends_with('\n'),
        })
    }

    /// The request holds the model, the instructions and the edit, so a change to any asks anew.
    pub(super) fn key(request: &Value, draw: usize) -> String {
        BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(format!("{draw} {request}")))
    }

    pub fn is_empty(&self) -> bool {
        self.answers.is_empty()
    }

    pub(super) fn get(&self, key: &str) -> Option<&Answer> {
        self.answers.get(key)
    }

    pub(super) fn add(&mut self, key: String, answer: &Answer) -> Result<()> {
        let row = CacheLine {
            judge_cache: VERSION,
            key,
            answer: answer.clone(),
        };
        if let Some(path) = &self.path {
            let lead = if std::mem::take(&mut self.is_in_mid_line) {
                "\n"
            } else {
                ""
            };
            let line = format!("{lead}{}\n", serde_json::to_string(&row)?);
            let file = File::options().create(true).append(true).open(path);
            file.and_then(|mut it| it.write_all(line.as_bytes()))
                .with_context(|| shown(path))?;
        }
        self.answers.insert(row.key, row.answer);
        Ok(())
    }
}
