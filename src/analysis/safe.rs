//! For `#[serde(serialize_with)]`. A log's text has no `Serialize`, so it reaches JSON only masked, cut and escaped.

use std::path::Path;

use serde::{Serialize, Serializer};

use crate::privacy::{Untrusted, shorten_start, shown};

pub fn name<S: Serializer>(name: &Untrusted, to: S) -> Result<S::Ok, S::Error> {
    name.shortened(100).serialize(to)
}

pub fn path<S: Serializer>(path: &Untrusted, to: S) -> Result<S::Ok, S::Error> {
    shorten_start(path.raw(), 1000).serialize(to)
}

pub fn optional_path<S: Serializer>(text: &Option<Untrusted>, to: S) -> Result<S::Ok, S::Error> {
    match text {
        Some(text) => path(text, to),
        None => to.serialize_none(),
    }
}

pub fn local_path<S: Serializer>(path: &Path, to: S) -> Result<S::Ok, S::Error> {
    shown(path).serialize(to)
}
