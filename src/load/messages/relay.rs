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

pub fn each_message<'log>(
    source: &Source<'log>,
    mut read: impl FnMut(Message<'log>) + Send,
) -> Result<Document<'log>> {
    let text = source.text;
    if source.extent == Extent::Start || text.len() < TWO_THREADS_FROM {
        return document::read(text, |message| {
            read(message);
            match source.extent {
                Extent::Start => ControlFlow::Break(()),
                Extent::Whole => ControlFlow::Continue(()),
            }
        });
    }
    // Parsing messages and understanding them take about as long, so a long log gets a core for each.
    let (sender, batches) = mpsc::sync_channel::<Vec<_>>(4);
    std::thread::scope(|scope| {
        scope.spawn(|| batches.into_iter().flatten().for_each(read));
        let (sender, mut batch) = (sender, Vec::with_capacity(BATCH));
        let document = document::read(text, |message| {
            batch.push(message);
            if batch.len() == BATCH {
                let _ = sender.send(std::mem::replace(&mut batch, Vec::with_capacity(BATCH)));
            }
            ControlFlow::Continue(())
        });
        let _ = sender.send(batch);
        document
    })
}
