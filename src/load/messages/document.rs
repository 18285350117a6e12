//! The outer shape of a log: its header and its list of messages, or why it is refused.
//!
//! Messages are handed on one at a time, so none is kept longer than needed, and a file that stops in
//! mid-write has already given up its whole ones.

use anyhow::{Result, bail, ensure};

use super::Message;
use crate::load::refusal::EXPECTED;
use crate::load::source::{Extent, Source};
use crate::privacy::shorten;
use crate::syntax::json::{Cursor, Flaw, Object, Shape};

#[derive(Default)]
pub struct Document<'a> {
    /// The top-level members other than `messages`.
    pub header: Object<'a>,
    pub cut_off: bool,
}

pub fn read<'a>(source: &Source<'a>, on_message: impl FnMut(Message<'a>)) -> Result<Document<'a>> {
    // A crash can leave the unwritten end of a file filled with zeros.
    let text = source.text.trim_end_matches('\0');
    let mut reader = Reader {
        document: Document::default(),
        on_message,
        messages: None,
        extent: source.extent,
        stopped: false,
    };
    let flaw = Cursor::read_all(text, |cursor| reader.read(cursor)).err();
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
    if let Some(flaw) = flaw.as_ref().and_then(|it| it.in_syntax_of(text)) {
        bail!("not valid JSON ({flaw}); {EXPECTED}");
    }
    match flaw.filter(|_| !stopped) {
        Some(Flaw::CutOff) if messages.unwrap_or(0) > 0 => document.cut_off = true,
        Some(Flaw::CutOff) => {
            bail!(
                "the JSON is cut off before its first whole message; if Cline is still writing, try again"
            )
        }
        Some(_) => bail!("not a Cline log; {EXPECTED}"),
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
    extent: Extent,
    stopped: bool,
}

impl<'a, F: FnMut(Message<'a>)> Reader<'a, F> {
    fn read(&mut self, cursor: &mut Cursor<'a>) -> Result<(), Flaw> {
        if cursor.shape()? == Shape::List {
            return cursor.items(|cursor| self.read_message(cursor));
        }
        cursor.members(|cursor, key| {
            if key != "messages" {
                return cursor
                    .value()
                    .map(|value| self.document.header.0.push((key, value)));
            }
            self.messages = Some(0);
            cursor.items(|cursor| self.read_message(cursor))
        })
    }

    fn read_message(&mut self, cursor: &mut Cursor<'a>) -> Result<(), Flaw> {
        let message = Message::read(cursor)?;
        let read = self.messages.get_or_insert(0);
        if message.role().is_some() {
            *read += 1;
            (self.on_message)(message);
            self.stopped = self.extent == Extent::Start;
        }
        let is_foreign = *read == 0 && self.document.header.get("version").is_none();
        if self.stopped || is_foreign {
            Err(Flaw::Unwanted)
        } else {
            Ok(())
        }
    }
}
