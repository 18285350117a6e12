//! Memory as the hooks use it: never for long, and with a failure only noted for `hooks status`.

use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Bank, KnownElsewhere, Origin, SessionEnd, SessionRecord, Settings, outgoing};
use crate::agent::own_file::checksum;
use crate::agent::records::Records;
use crate::agent::{Running, Scope};
use crate::disk::Lock;
use crate::http::BaseUrl;
use crate::load::{HookPayload, Log};
use crate::sessions::{self, Machine};
use crate::syntax::path::file_name;
use crate::trajectory::Trajectory;

/// Cline waits three seconds for a plugin.
const TIME_LIMIT: Duration = Duration::from_millis(2300);
/// "ok" and "yes" recall nothing of use.
const MIN_QUERY_CHARS: usize = 5;
const FAILURE_RECORD: &str = "memory-failure";
const PROMPTS_RECORD: &str = "memory-prompts";
const PROMPTS_KEPT: usize = 32;
const PROMPT_CHARS: usize = 2000;

pub struct HookMemory<'a> {
    pub url: Option<&'a BaseUrl>,
    pub payload: &'a HookPayload,
    pub running: &'a Running,
    pub machine: &'a Machine,
    pub records: &'a Records,
    pub started: Instant,
}

#[derive(Serialize, Deserialize)]
pub struct LastError {
    pub second: i64,
    pub message: String,
    /// Whether a later call worked.
    pub is_over: bool,
}

/// A prompt that an extension's hook told of.
#[derive(Serialize, Deserialize)]
struct SeenPrompt {
    task: String,
    checksum: u32,
    /// The masked words, until memories for them can be delivered.
    waiting: Option<String>,
}

impl LastError {
    pub fn last(records: &Records) -> Option<Self> {
        records.read(FAILURE_RECORD)
    }
}

impl HookMemory<'_> {
    /// For the plugin, which asks before each request. Only a new prompt recalls anything.
    pub fn before_request(&self, live: &Log) -> Option<String> {
        let run = live.trajectory(None).ok()?;
        let latest = run.turns.len().checked_sub(1)?;
        let is_new = run
            .requests
            .last()
            .is_none_or(|request| request.turn < latest);
        if !is_new {
            return None;
        }
        self.recall(run.turns[latest].words(), Some(&run))
    }

    /// For the extension, which may tell of one prompt through two hooks.
    pub fn on_prompt(&self) -> Option<String> {
        let (task, words) = (self.payload.session_id()?, self.payload.prompt()?);
        let lock = self.lock_prompts();
        let (mut all, checksum) = (self.prompts(), checksum(&words));
        if all
            .iter()
            .rfind(|it| it.task == task)
            .is_some_and(|it| it.checksum == checksum)
        {
            return None;
        }
        // That engine drops what a prompt's hook says.
        let must_wait = self.payload.is_from_extensions_new_engine();
        let waiting = if must_wait {
            Some(outgoing(&words, PROMPT_CHARS))
        } else {
            None
        };
        all.retain(|it| it.task != task);
        all.push(SeenPrompt {
            task: task.into(),
            checksum,
            waiting,
        });
        self.keep_prompts(&all[all.len().saturating_sub(PROMPTS_KEPT)..]);
        drop(lock);
        if must_wait {
            return None;
        }
        self.recall_with_log(&words)
    }

    /// For the extension's SDK engine, which passes on only what a tool's hook says.
    pub fn after_call(&self) -> Option<String> {
        if !self.payload.is_from_extensions_new_engine() {
            return None;
        }
        let task = self.payload.session_id()?;
        let lock = self.lock_prompts();
        let mut all = self.prompts();
        let words = all.iter_mut().find(|it| it.task == task)?.waiting.take()?;
        self.keep_prompts(&all);
        drop(lock);
        self.recall_with_log(&words)
    }

    pub fn retain(&self, end: SessionEnd) {
        self.attempt(|settings| {
            if !settings.auto_retain {
                return Ok(None);
            }
            let Some(log) = self.running.log_that_ended(self.payload, self.machine) else {
                return Ok(None);
            };
            let elsewhere = KnownElsewhere {
                project: self.origin().project,
                end: Some(end),
                closing_words: self.payload.closing_words(),
            };
            let Some(record) = SessionRecord::of(&log?, &self.running.policy, &elsewhere)? else {
                return Ok(None);
            };
            // Only the extension waits for these hooks.
            let deadline = if self.payload.is_from_extension() {
                Some(self.started + TIME_LIMIT)
            } else {
                None
            };
            let session = self.payload.session_id().or(Some(&record.id));
            let bank = Bank::new(
                settings,
                Origin {
                    session,
                    ..self.origin()
                },
            )?
            .until(deadline);
            bank.set_missions();
            bank.retain(&record).map(Some)
        });
    }

    fn recall_with_log(&self, words: &str) -> Option<String> {
        let log = self
            .running
            .log
            .as_ref()
            .and_then(|path| Log::open(path).ok());
        let run = log.as_ref().and_then(|log| log.trajectory(None).ok());
        self.recall(words, run.as_ref())
    }

    fn recall(&self, words: &str, run: Option<&Trajectory>) -> Option<String> {
        self.attempt(|settings| {
            if !settings.auto_recall || words.trim().chars().count() < MIN_QUERY_CHARS {
                return Ok(None);
            }
            let bank = Bank::new(settings, self.origin())?.until(Some(self.started + TIME_LIMIT));
            let earlier = run.map(answered_turns).unwrap_or_default();
            bank.recall(words, &earlier, self.payload.session_id())
                .map(Some)
        })?
    }

    /// Notes how the call went, for `hooks status`. `call` gives `None` if it did not contact the server.
    fn attempt<T>(&self, call: impl FnOnce(&Settings) -> Result<Option<T>>) -> Option<T> {
        let outcome = Settings::read(self.machine, self.url).and_then(|settings| call(&settings));
        let failure = match &outcome {
            Ok(None) => None,
            Ok(Some(_)) => LastError::last(self.records).map(|it| LastError {
                is_over: true,
                ..it
            }),
            Err(error) => Some(LastError {
                second: Timestamp::now().as_second(),
                message: format!("{error:#}"),
                is_over: false,
            }),
        };
        if let Some(failure) = failure {
            self.records.write(FAILURE_RECORD, &failure);
        }
        outcome.ok()?
    }

    fn origin(&self) -> Origin<'_> {
        let folder = &self.running.folder;
        let root = sessions::git_root(folder).unwrap_or(folder);
        Origin {
            project: self.payload.workspace().or(root.to_str()).map(file_name),
            session: self.payload.session_id(),
        }
    }

    fn lock_prompts(&self) -> Lock {
        Records::of(&Scope::Global, self.machine).lock()
    }

    fn prompts(&self) -> Vec<SeenPrompt> {
        let records = Records::of(&Scope::Global, self.machine);
        records.read(PROMPTS_RECORD).unwrap_or_default()
    }

    fn keep_prompts(&self, all: &[SeenPrompt]) {
        Records::of(&Scope::Global, self.machine).write(PROMPTS_RECORD, &all);
    }
}

fn answered_turns(run: &Trajectory) -> Vec<String> {
    let answered = run.requests.last().map_or(0, |request| request.turn + 1);
    let mut turns = Vec::new();
    for turn in 0..answered {
        let reply = run
            .completions_in(turn)
            .next_back()
            .map_or("", |it| &it.text);
        turns.push(format!("{} {reply}", run.turns[turn].words()));
    }
    turns
}
