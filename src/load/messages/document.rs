//! The outer shape of a log: its header and its list of messages, or why it is refused.
//!
//! Messages are handed on one at a time, so none is kept longer than needed, and a file that stops in
//! mid-write has already given up its whole ones.

use std::fmt;
use std::ops::ControlFlow;

use anyhow::{Result, bail, ensure};
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::error::Category;

use super::Message;
use crate::load::recognise::EXPECTED;
use crate::syntax::json::{Object, Str};
use crate::words::shorten;

#[derive(Default)]
pub struct Document<'a> {
    /// The top-level members other than `messages`.
    pub header: Object<'a>,
    pub cut_off: bool,
}

pub fn read<'a>(
    text: &'a str,
    on_message: impl FnMut(Message<'a>) -> ControlFlow<()>,
) -> Result<Document<'a>> {
    // A crash can leave the unwritten end of a file filled with zeros.
    let text = text.trim_end_matches('\0');
    let mut reader = Reader {
        document: Document::default(),
        on_message,
        messages: None,
        stopped: false,
    };
    let mut json = serde_json::Deserializer::from_str(text);
    let error = json
        .deserialize_any(&mut reader)
        .and_then(|()| json.end())
        .err();
    let Reader {
        mut document,
        messages,
        stopped,
        ..
    } = reader;
    let header = &document.header;

    if header.get("source_message_count").is_some() {
        bail!("this is a compaction file, not a whole log; use the .messages.json beside it");
    }
    if let Some(version) = header
        .get("version")
        .filter(|version| messages.is_some() && version.scalar() != Some(1.0))
    {
        bail!(
            "unknown log version {}; this release reads version 1, so look for a newer one",
            shorten(version.raw(), 20)
        );
    }
    match error
        .filter(|_| !stopped)
        .map(|error| (error.classify(), error))
    {
        Some((Category::Eof, _)) if messages.unwrap_or(0) > 0 => document.cut_off = true,
        Some((Category::Eof, _)) => {
            bail!(
                "the JSON is cut off before its first whole message; if Cline is still writing, try again"
            )
        }
        Some((Category::Data, _)) => bail!("not a Cline log; {EXPECTED}"),
        Some((_, error)) => bail!("not valid JSON ({error}); {EXPECTED}"),
        None if messages.is_none() && header.get("session_id").is_some() => {
            bail!(
                "this is a session's manifest, and its .messages.json is not beside it; name that file instead"
            )
        }
        None if text.trim_start().starts_with('[') => {
            ensure!(
                messages > Some(0),
                "the log is empty: it holds no Cline message"
            );
        }
        None => {
            let is_clines = stopped || header.first_of(&["version", "sessionId"]).is_some();
            ensure!(
                messages.is_some() && is_clines,
                "not a Cline log; {EXPECTED}"
            );
        }
    }
    Ok(document)
}

struct Reader<'a, F> {
    document: Document<'a>,
    on_message: F,
    /// How many were read, once their list has opened.
    messages: Option<usize>,
    stopped: bool,
}

impl<'a, F: FnMut(Message<'a>) -> ControlFlow<()>> Visitor<'a> for &mut Reader<'a, F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a Cline log")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(Str(key)) = map.next_key()? {
            if key == "messages" {
                self.messages = Some(0);
                map.next_value_seed(&mut *self)?;
            } else {
                self.document.header.0.push((key, map.next_value()?));
            }
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut list: A) -> Result<(), A::Error> {
        while let Some(message) = list.next_element::<Message>()? {
            let read = self.messages.get_or_insert(0);
            if message.role().is_some() {
                *read += 1;
                self.stopped = (self.on_message)(message).is_break();
            }
            if self.stopped || *read == 0 && self.document.header.get("version").is_none() {
                return Err(A::Error::custom("no need to read on"));
            }
        }
        Ok(())
    }
}

impl<'a, F: FnMut(Message<'a>) -> ControlFlow<()>> DeserializeSeed<'a> for &mut Reader<'a, F> {
    type Value = ();

    fn deserialize<D: Deserializer<'a>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_seq(self)
    }
}
