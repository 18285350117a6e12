//! `api_conversation_history.json` and the files around it: what the extension's classic engine stores.

mod dialect;
mod environment;
mod flat;
mod journal;
mod ledger;
mod markers;
mod message;
mod pairing;
mod result;
mod saved;
mod side_files;
mod tokens;
mod user;

use anyhow::{Result, ensure};

pub use dialect::{NativeCall, TaskReader};
pub use flat::results_in;
pub use journal::{Journal, JournalEntry};
pub use ledger::add_request;
pub use markers::TASK_OPENINGS;
pub use side_files::{ModelUse, add_facts, editor_name};

use super::builder::Builder;
use super::locate::{self, JOURNAL_FILE, TASK_FILE, name_of};
use super::messages::relay;
use super::refusal::EXPECTED;
use super::source::{Extent, Source};
use crate::trajectory::{Ending, Form};

pub fn read<'log>(source: &Source<'log>) -> Result<Builder<'log>> {
    let mut builder = Builder::default();
    let mut reader = TaskReader::default();
    let document = relay::each_message(source, |message| reader.read(&mut builder, message))?;
    reader.ensure_not_roo()?;
    // A log under another name was copied out of its folder, and its neighbours are strangers.
    let is_in_place = name_of(source.path) == TASK_FILE;
    let is_clines =
        is_in_place || source.extent == Extent::Start || reader.has_clines_marks(&builder.run);
    ensure!(
        is_clines,
        "not a Cline log: a chat with no task, and none of Cline's tools; {EXPECTED}"
    );

    let run = &mut builder.run;
    run.session.id = locate::id_from_path(source.path).into();
    run.session.form = Form::Task;
    run.ending = reader.ending();
    if is_in_place {
        let models = side_files::add_facts(source, &mut run.session);
        let beside = |name| (source.extent == Extent::Whole).then(|| source.beside(name))?;
        let text = beside(JOURNAL_FILE).or_else(|| beside("claude_messages.json"));
        let journal = Journal::parse(text.as_deref().unwrap_or_default());
        ledger::merge(run, &journal, &reader.layout, &models);
        run.ending = journal.ending(std::mem::take(&mut run.ending));
    }
    if document.cut_off {
        run.ending = Ending::CutOff;
    }
    Ok(builder)
}
