//! `api_conversation_history.json` and the files around it: what the old engine stores.

use anyhow::{Result, ensure};

use crate::load::builder::Builder;
use crate::load::dialects::old::TaskReader;
use crate::load::journal::{self, Journal};
use crate::load::locate::{self, JOURNAL_FILE, TASK_FILE, name_of};
use crate::load::messages::document;
use crate::load::refusal::EXPECTED;
use crate::load::source::{Extent, Source};
use crate::trajectory::{Ending, Engine, Form};

pub fn read<'log>(source: &Source<'log>) -> Result<Builder<'log>> {
    let mut builder = Builder::default();
    let mut reader = TaskReader::default();
    let document = document::read(source, |message| reader.read(&mut builder, message))?;
    reader.ensure_not_roo()?;
    // A log under another name was copied out of its folder, so the files beside it may be another task's.
    let is_in_place = name_of(source.path) == TASK_FILE;
    let is_clines =
        is_in_place || source.extent == Extent::Start || reader.has_clines_marks(&builder.run);
    ensure!(
        is_clines,
        "not a Cline log: a chat with no task, and none of Cline's tools; {EXPECTED}"
    );

    let ending = reader.ending(&mut builder);
    let run = &mut builder.run;
    run.session.id = locate::id_from_path(source.path).into();
    run.session.form = Form::Task;
    run.session.engine = Engine::Old;
    run.ending = ending;
    if is_in_place {
        let models = journal::add_facts(source, &mut run.session);
        let beside = |name| (source.extent == Extent::Whole).then(|| source.beside(name))?;
        let text = beside(JOURNAL_FILE).or_else(|| beside("claude_messages.json"));
        let journal = Journal::parse(text.as_deref().unwrap_or_default());
        journal::merge(run, &journal, &reader.layout, &models);
        run.ending = journal.ending(std::mem::take(&mut run.ending));
        run.session.awaits_approval = journal.awaits_approval();
        run.files_restored_before = journal.calls_before_restore(run);
    }
    if document.cut_off {
        run.ending = Ending::CutOff;
    }
    Ok(builder)
}
