//! `task_metadata.json` and the list of tasks. A missing or broken one costs only its facts.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use jiff::Timestamp;

use crate::load::builder::timestamp;
use crate::load::dialects::old::tokens;
use crate::load::locate::{id_from_path, name_of};
use crate::load::source::Source;
use crate::load::text::read_json;
use crate::privacy::Untrusted;
use crate::syntax::json::{self, Json, Object};
use crate::trajectory::Session;

/// A model that the task switched to.
pub struct ModelUse {
    pub since: Option<Timestamp>,
    pub model: Arc<Untrusted>,
    pub provider: Option<String>,
}

/// Returns the models that the task used, in order.
pub fn add_facts(source: &Source, session: &mut Session) -> Vec<ModelUse> {
    let text = source.beside("task_metadata.json").unwrap_or_default();
    let metadata = Object::parse(&text);
    let list = |key| metadata.get(key).and_then(Json::list).unwrap_or_default();
    let models: Vec<ModelUse> = list("model_usage")
        .into_iter()
        .filter_map(model_use)
        .collect();
    let host = || {
        list("environment_history")
            .last()?
            .get("host_name")?
            .string()
    };

    let path = std::path::absolute(source.path).unwrap_or_default();
    let root = storage_root(&path);
    let listed = root.and_then(|root| listed_in_history(root, session.id.raw()));
    let listed = listed.unwrap_or_default();

    session.source = root
        .and_then(editor_name)
        .or_else(host)
        .map(Untrusted::from);
    session.model = models.last().map(|it| (*it.model).clone()).or(listed.model);
    session.workspace = session.workspace.take().or(listed.workspace);
    session.usage = listed.usage;
    models
}

fn storage_root(log: &Path) -> Option<&Path> {
    let tasks = log.ancestors().nth(2).filter(|it| name_of(it) == "tasks");
    tasks?.parent()
}

/// What the list of tasks says of the one with this log, only to tell whether that has changed.
pub fn listed_facts(log: &Path) -> Option<String> {
    let listed = listed_in_history(storage_root(log)?, &id_from_path(log))?;
    Some(format!(
        "{:?}",
        (listed.model, listed.workspace, listed.usage)
    ))
}

fn model_use(record: Json) -> Option<ModelUse> {
    let record = record.object();
    Some(ModelUse {
        since: record.scalar("ts").and_then(timestamp),
        model: Arc::new(record.string("model_id")?.into()),
        provider: record.string("model_provider_id"),
    })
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
    let path = root.join("state/taskHistory.json");
    let text = path
        .is_file()
        .then(|| read_json(&path).ok())
        .flatten()
        .unwrap_or_default();
    let facts = |entry: &Object| {
        let session = Session {
            model: entry.string("modelId").map(Untrusted::from),
            workspace: entry.string("cwdOnTaskInitialization").map(Untrusted::from),
            usage: tokens::usage(entry, "totalCost", None),
            ..Session::default()
        };
        Some((entry.string("id")?, session))
    };
    json::objects_so_far(&text)
        .iter()
        .filter_map(facts)
        .collect()
}
