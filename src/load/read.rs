//! Carries a log's messages from the document to the transcript.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::mpsc;

use anyhow::Result;

use super::document;
use super::transcript::Transcript;
use crate::trajectory::Trajectory;

/// In bytes. Below this a second thread costs more than it saves.
const TWO_THREADS_FROM: usize = 4 << 20;
/// How many messages pass from one thread to the other at a time.
const BATCH: usize = 64;

pub fn all<'log>(text: &'log str, path: &Path) -> Result<Trajectory<'log>> {
    if text.len() < TWO_THREADS_FROM {
        return on_one_thread(text, path, ControlFlow::Continue(()));
    }
    // Parsing messages and understanding them take about as long, so a long log gets a core for each.
    let mut transcript = Transcript::new(text);
    let (sender, batches) = mpsc::sync_channel::<Vec<_>>(8);
    let document = std::thread::scope(|scope| {
        scope.spawn(|| {
            batches
                .into_iter()
                .flatten()
                .for_each(|message| transcript.push(message))
        });
        let (sender, mut batch) = (sender, Vec::new());
        let document = document::read(text, |message| {
            batch.push(message);
            if batch.len() == BATCH {
                let _ = sender.send(std::mem::take(&mut batch));
            }
            ControlFlow::Continue(())
        });
        let _ = sender.send(batch);
        document
    });
    transcript.finish(&document?, path)
}

pub fn first_message<'log>(text: &'log str, path: &Path) -> Result<Trajectory<'log>> {
    on_one_thread(text, path, ControlFlow::Break(()))
}

fn on_one_thread<'log>(
    text: &'log str,
    path: &Path,
    after_each_message: ControlFlow<()>,
) -> Result<Trajectory<'log>> {
    let mut transcript = Transcript::new(text);
    let document = document::read(text, |message| {
        transcript.push(message);
        after_each_message
    })?;
    transcript.finish(&document, path)
}
