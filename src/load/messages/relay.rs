//! Carries a log's messages from the JSON parser to a format's reader.

use std::ops::ControlFlow;
use std::sync::mpsc;

use anyhow::Result;

use super::Message;
use super::document::{self, Document};
use crate::load::source::{Extent, Source};

/// In bytes. Below this a second thread costs more than it saves.
const TWO_THREADS_FROM: usize = 4 << 20;
/// How many messages pass from one thread to the other at a time.
const BATCH: usize = 256;

/// `read` may take a message in a form of its own. The parser's thread, which has less to do, converts it.
pub fn each_message<'log, M: From<Message<'log>> + Send>(
    source: &Source<'log>,
    mut read: impl FnMut(M) + Send,
) -> Result<Document<'log>> {
    let text = source.text;
    if source.extent == Extent::Start || text.len() < TWO_THREADS_FROM {
        return document::read(text, |message| {
            read(message.into());
            match source.extent {
                Extent::Start => ControlFlow::Break(()),
                Extent::Whole => ControlFlow::Continue(()),
            }
        });
    }
    // A long log gets one core to parse its messages, and one to understand them.
    let (sender, batches) = mpsc::sync_channel::<Vec<_>>(4);
    std::thread::scope(|scope| {
        scope.spawn(|| batches.into_iter().flatten().for_each(read));
        let (sender, mut batch) = (sender, Vec::with_capacity(BATCH));
        let document = document::read(text, |message| {
            batch.push(message.into());
            if batch.len() == BATCH {
                let _ = sender.send(std::mem::replace(&mut batch, Vec::with_capacity(BATCH)));
            }
            ControlFlow::Continue(())
        });
        let _ = sender.send(batch);
        document
    })
}
