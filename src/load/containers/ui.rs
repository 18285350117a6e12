//! A `ui_messages.json` with no history beside it.

use anyhow::{Result, bail};

use crate::load::builder::Builder;
use crate::load::journal::{self, Journal, read_entries};
use crate::load::locate::{self, JOURNAL_FILE, name_of};
use crate::load::source::Source;
use crate::syntax::json::Cursor;
use crate::trajectory::{Ending, Form};

pub fn read<'log>(source: &Source<'log>) -> Result<Builder<'log>> {
    let text = source.text.trim_end_matches('\0');
    let flaw = Cursor::read_all(text, Cursor::value).err();
    if let Some(flaw) = flaw.as_ref().and_then(|it| it.in_syntax_of(text)) {
        bail!("not valid JSON ({flaw})");
    }
    let is_cut_off = flaw.is_some();
    let mut builder = Builder::default();
    let session = &mut builder.run.session;
    session.id = locate::id_from_path(source.path).into();
    session.form = Form::Ui;
    session.is_anonymous = name_of(source.path) != JOURNAL_FILE;
    let models = match session.is_anonymous {
        true => Vec::new(),
        false => journal::add_facts(source, session),
    };
    let journal = Journal::parse(text);
    let by_calls = read_entries(&mut builder, &journal.0, &models)?;
    builder.run.ending = if is_cut_off {
        Ending::CutOff
    } else {
        journal.ending(by_calls)
    };
    Ok(builder)
}
