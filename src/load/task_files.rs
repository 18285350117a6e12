//! The files around a classic task's log. A missing or broken one costs only its facts.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::facts::{provider_error, title};
use super::{TASK_FILE, name_of, read_text};
use crate::syntax::json::{Json, Object};
use crate::trajectory::{Ending, Session, Trajectory, Usage};

const REQUESTS: [&str; 3] = ["api_req_started", "deleted_api_reqs", "subagent_usage"];
/// Entries that may follow a fatal error without the task having got past it.
const AFTERMATH: [&str; 3] = ["api_req_retried", "resume_task", "resume_completed_task"];

/// The cost of the task, and the provider error that it died of: the history file shows neither.
pub fn read_ui_messages(run: &mut Trajectory) {
    let beside = |name| beside(&run.session.path, name);
    let Some(text) = beside("ui_messages.json").or_else(|| beside("claude_messages.json")) else {
        return;
    };
    let entries: Vec<Object> = serde_json::from_str(&text).unwrap_or_default();
    let kind = |entry: &Object| {
        entry
            .first_of(&["say", "ask"])
            .and_then(Json::string)
            .unwrap_or_default()
    };

    let requests = entries
        .iter()
        .filter(|entry| REQUESTS.contains(&kind(entry).as_str()));
    let spent: Usage = requests
        .filter_map(|entry| Some(usage(&Object::parse(&entry.string("text")?), "cost")))
        .sum();
    run.session.usage = spent.or(run.session.usage);

    let last = entries
        .iter()
        .rfind(|entry| !AFTERMATH.contains(&kind(entry).as_str()));
    match last
        .filter(|_| run.ending != Ending::CutOff)
        .map(|entry| (kind(entry), entry))
    {
        Some((kind, entry)) if kind == "api_req_failed" => {
            let text = entry.string("text").unwrap_or_default();
            run.ending = provider_error(&Object::parse(&text).string("message").unwrap_or(text));
        }
        Some((kind, _)) if kind == "mistake_limit_reached" => run.ending = Ending::MistakeLimit,
        _ => {}
    }
}

pub fn add_facts(session: &mut Session) {
    let text = beside(&session.path, "task_metadata.json").unwrap_or_default();
    let metadata = Object::parse(&text);
    let latest = |list, key| metadata.get(list)?.list()?.last()?.get(key)?.string();
    let path = std::path::absolute(&session.path).unwrap_or_default();
    let root = path
        .ancestors()
        .nth(2)
        .filter(|tasks| name_of(tasks) == "tasks")
        .and_then(Path::parent);
    let listed = root
        .and_then(|root| listed_in_history(root, &session.id))
        .unwrap_or_default();

    session.source = root
        .and_then(editor_name)
        .or_else(|| latest("environment_history", "host_name"));
    session.model = session
        .model
        .take()
        .or_else(|| latest("model_usage", "model_id"))
        .or(listed.model);
    session.title = session.title.take().or(listed.title);
    session.workspace = session.workspace.take().or(listed.workspace);
    session.usage = session.usage.or(listed.usage);
}

/// The editor that a storage root belongs to: `Code`, `Cursor`, `vscode-server`.
pub fn editor_name(root: &Path) -> Option<String> {
    let user = root
        .ancestors()
        .nth(2)
        .filter(|user| name_of(user) == "User")?;
    let name = user
        .ancestors()
        .skip(1)
        .map(name_of)
        .find(|&name| name != "data")?;
    Some(name.trim_start_matches('.').to_owned())
}

/// A task's entry in its root's `taskHistory.json`, which is read once however many tasks ask.
fn listed_in_history(root: &Path, id: &str) -> Option<Session> {
    static ROOTS: Mutex<BTreeMap<PathBuf, HashMap<String, Session>>> = Mutex::new(BTreeMap::new());
    let mut roots = ROOTS.lock().unwrap_or_else(PoisonError::into_inner);
    roots
        .entry(root.into())
        .or_insert_with(|| read_history(root))
        .get(id)
        .cloned()
}

fn read_history(root: &Path) -> HashMap<String, Session> {
    let text = read_text(&root.join("state/taskHistory.json")).unwrap_or_default();
    let entries: Vec<Object> = serde_json::from_str(&text).unwrap_or_default();
    let facts = |entry: &Object| Session {
        title: entry.string("task").and_then(|task| title(&task)),
        model: entry.string("modelId"),
        workspace: entry.string("cwdOnTaskInitialization"),
        usage: usage(entry, "totalCost"),
        ..Session::default()
    };
    entries
        .iter()
        .filter_map(|entry| Some((entry.string("id")?, facts(entry))))
        .collect()
}

fn usage(entry: &Object, cost_key: &str) -> Usage {
    Usage {
        input_tokens: entry.scalar("tokensIn"),
        output_tokens: entry.scalar("tokensOut"),
        cache_tokens: ["cacheReads", "cacheWrites"]
            .iter()
            .filter_map(|key| entry.scalar(key))
            .reduce(u64::saturating_add),
        cost: entry.scalar(cost_key),
    }
}

/// A log under another name was copied out of its folder, and its neighbours are strangers.
fn beside(log: &Path, name: &str) -> Option<String> {
    (name_of(log) == TASK_FILE).then(|| read_text(&log.with_file_name(name)).ok())?
}
