//! Files of labels: a line an item, as the Python tool has them, or one map from path to label.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::{Deserializer, Map, Value};

use super::{Item, JudgeVerdict};
use crate::load::{self, Log};
use crate::privacy::{quote, shorten_start, shown};

pub fn items(file: &Path) -> Result<Vec<Item>> {
    let mut items = Vec::new();
    for (name, label) in labels(file).with_context(|| shown(file))? {
        let log = Log::open(&load::named_in(file, name.as_ref()))?;
        items.push(Item::labelled(&log, &shorten_start(&name, 200), label)?);
    }
    Ok(items)
}

fn labels(file: &Path) -> Result<Vec<(String, JudgeVerdict)>> {
    let text = load::read_json(file)?;
    let mut labels = Vec::new();
    for object in Deserializer::from_str(&text).into_iter::<Map<String, Value>>() {
        let object =
            object.context("expected one JSON object of paths and labels, or an item a line")?;
        let pairs = match object.get("source").and_then(|it| it["trace"].as_str()) {
            Some(log) => vec![(log, object.get("label").unwrap_or(&Value::Null))],
            None => object.iter().map(|(log, label)| (&**log, label)).collect(),
        };
        // An item that waits for its label has null.
        for (log, label) in pairs.into_iter().filter(|(_, label)| !label.is_null()) {
            let Ok(label) = JudgeVerdict::deserialize(label) else {
                let log = quote(log);
                bail!("the label of {log} is neither WASTEFUL nor NOT-WASTEFUL");
            };
            labels.push((log.into(), label));
        }
    }
    ensure!(!labels.is_empty(), "it holds no label");
    Ok(labels)
}
