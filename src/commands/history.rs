//! `clinescope history`: what keeps going wrong, and where the money goes.

use anyhow::Result;
use jiff::tz::TimeZone;

use super::options::{Format, OpenFlag};
use super::selection::Selection;
use super::{Exit, output};
use crate::analysis::history::{Grouping, History};
use crate::render::{self, history::Screen};
use crate::sessions::Machine;

#[derive(clap::Args)]
#[command(after_help = "Exit codes: 0 if any log was read, else 2.")]
pub struct HistoryArgs {
    /// Show one table of groups, in place of the models and the weeks
    #[arg(long, value_name = "GROUP")]
    by: Option<Grouping>,
    /// Cut no list short
    #[arg(long)]
    all: bool,
    /// The form of the summary. CSV has a row for each group
    #[arg(long, default_value = "text", value_parser = Format::with(&[Format::Csv, Format::Html]))]
    format: Format,
    #[command(flatten)]
    open: OpenFlag,
    #[command(flatten)]
    selection: Selection,
}

pub fn run(args: HistoryArgs) -> Result<Exit> {
    let format = args.open.format(args.format)?;
    let shows_each_run = matches!(format, Format::Json | Format::Html);
    let (selected, reports) = if shows_each_run || !args.selection.takes_digests() {
        args.selection.read(args.selection.limit())?.digested()
    } else {
        (args.selection.read_digests()?, Vec::new())
    };
    let (runs, unreadable) = (&selected.runs, &selected.unreadable);
    let history = History::new(runs, TimeZone::system());
    let screen = Screen {
        history: &history,
        unreadable,
        by: args.by,
        is_whole: args.all || format == Format::Html,
        scope: args.selection.scope(),
    };
    let roots = Machine::current().roots();
    let by = args.by.unwrap_or(Grouping::Week);
    match format {
        Format::Json => output::print(render::json::runs(
            &reports,
            unreadable,
            Some((&history, by)),
        ))?,
        _ if runs.is_empty() => {}
        Format::Html => args
            .open
            .deliver(render::html::history(&screen, &reports, |run| {
                let path = std::path::absolute(&run.session.path).ok()?;
                Some(output::name_of_log(run, &path, || &roots))
            }))?,
        Format::Markdown => output::print(screen.page().markdown())?,
        Format::Csv => {
            unreadable.iter().for_each(|log| output::warn(&log.error));
            output::print(render::csv::groups(&history, by)?)?;
        }
        _ => output::print_page(&screen.page())?,
    }
    selected.ensure_any().map(|()| Exit::Success)
}
