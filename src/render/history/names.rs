//! Short names for projects and models, no two of which are alike.

use std::collections::{BTreeMap, HashMap};

use crate::analysis::history::{Group, Grouping};
use crate::privacy::{Untrusted, shorten_start};
use crate::syntax::text::tail;

const NOT_RECORDED: &str = "(not recorded)";
const MAX_CHARS: usize = 26;

pub struct Names(BTreeMap<Option<Untrusted>, String>);

impl Names {
    pub fn of(groups: &[Group], by: Grouping) -> Self {
        let keys = Vec::from_iter(groups.iter().map(|it| it.name.clone()));
        let safe = |key: &Option<Untrusted>| {
            key.as_ref()
                .map_or(NOT_RECORDED.into(), |it| shorten_start(it.raw(), 1000))
        };
        let whole: Vec<String> = keys.iter().map(safe).collect();
        let mut paths_with_ending: HashMap<&str, usize> = HashMap::new();
        for ending in whole.iter().flat_map(|it| endings(it)) {
            *paths_with_ending.entry(ending).or_default() += 1;
        }
        let mut taken: HashMap<String, usize> = HashMap::new();
        let names = whole.iter().map(|path| {
            let own = endings(path)
                .find(|it| by == Grouping::Project && paths_with_ending[it] == 1)
                .unwrap_or(path);
            let name = match tail(own, MAX_CHARS) {
                end if end.len() < own.len() => format!("…{end}"),
                _ => own.to_owned(),
            };
            let times = taken.entry(name.clone()).or_default();
            *times += 1;
            if *times > 1 {
                format!("{name} ({times})")
            } else {
                name
            }
        });
        Self(keys.into_iter().zip(names).collect())
    }

    pub fn get(&self, key: &Option<Untrusted>) -> &str {
        self.0.get(key).map_or(NOT_RECORDED, String::as_str)
    }
}

/// Shortest first.
fn endings(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices(['/', '\\'])
        .map(|(at, _)| &path[at + 1..])
        .filter(|it| !it.is_empty())
        .chain([path])
}
