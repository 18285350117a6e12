//! `clinescope show`: what happened at a call, in a turn, or to a file.

use std::ops::Range;

use anyhow::Result;
use jiff::tz::TimeZone;

use super::choice::{Choice, ensure_among, no_such_file};
use super::options::ConfigFlags;
use super::options::Evidence;
use super::{Exit, output};
use crate::analysis::transcript::Transcript;
use crate::policy::Policy;
use crate::privacy::Room;
use crate::render::page::Page;
use crate::render::report::View;
use crate::render::show::Show;

const SCREENFUL: Room = Room {
    lines: 30,
    line_chars: 400,
};

#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("part"),
    override_usage = "clinescope show [OPTIONS] [LOG|--latest] [CALL|--turn <N>|--file <PATH>]",
    after_help = "With no call, turn or file, it lists the turns.\n\nExit codes: 0; 1 the log could not be read; 2 it has no such call, turn or file."
)]
pub struct ShowArgs {
    #[command(flatten)]
    choice: Choice,
    /// A call, such as 143, or a range, such as 188-193. Calls are counted from 0
    #[arg(group = "part", value_name = "CALL", value_parser = range)]
    calls: Option<Range<usize>>,
    /// Every call of this turn
    #[arg(long, group = "part", value_name = "N")]
    turn: Option<usize>,
    /// List every read and change of a file, given by the end of its path
    #[arg(long, group = "part", value_name = "PATH")]
    file: Option<String>,
    /// Cut no text. With --file, show each of the calls too
    #[arg(long)]
    full: bool,
    #[command(flatten)]
    config: ConfigFlags,
    #[command(flatten)]
    evidence: Evidence,
}

pub fn run(mut args: ShowArgs) -> Result<Exit> {
    // With --latest, the first word is the call.
    if let Some(word) = args
        .choice
        .log
        .take_if(|_| args.choice.latest && args.calls.is_none())
    {
        args.calls = Some(range(&word.to_string_lossy()).map_err(anyhow::Error::msg)?);
    }
    let policies = args.config.under(Policy::default())?;
    args.choice
        .resolve()?
        .analysed(&policies, args.evidence, |analysis| {
            if args.calls.is_none() && args.turn.is_none() && args.file.is_none() {
                let view = View {
                    verbose: true,
                    ..View::new(&analysis.report)
                };
                return output::print_page(&view.turns()).map(|()| Exit::Success);
            }
            let show = Show {
                transcript: Transcript {
                    run: &analysis.run,
                    room: if args.full { Room::ALL } else { SCREENFUL },
                },
                findings: analysis.report.findings_by_call(),
                zone: TimeZone::system(),
            };
            output::print_page(&args.page(&show)?)?;
            Ok(Exit::Success)
        })
}

impl ShowArgs {
    fn page(&self, show: &Show) -> Result<Page> {
        let run = show.transcript.run;
        if let Some(path) = &self.file {
            let files = run.log.files_named(path);
            if files.is_empty() {
                return Err(no_such_file(run.log, path));
            }
            return Ok(show.files(&files, self.full));
        }
        if let Some(turn) = self.turn {
            ensure_among("turn", turn, run.log.turns.len())?;
            return Ok(show.calls(turn..turn + 1, run.log.turns[turn].calls.clone()));
        }
        let calls = self.calls.clone().unwrap_or(0..1);
        ensure_among("call", calls.end - 1, run.log.calls.len())?;
        Ok(show.calls(
            run.log.calls[calls.start].turn..run.log.calls[calls.end - 1].turn + 1,
            calls,
        ))
    }
}

fn range(text: &str) -> Result<Range<usize>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    match (first.parse::<u32>(), last.parse::<u32>()) {
        (Ok(first), Ok(last)) if first <= last => Ok(first as usize..last as usize + 1),
        _ => Err("expected a call such as 143, or a range such as 188-193"),
    }
}
