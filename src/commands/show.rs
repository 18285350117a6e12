//! `clinescope show`: what happened at a call, in a turn, or to a file.

use std::ops::Range;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use jiff::tz::TimeZone;

use super::options::ConfigFlags;
use super::{Exit, log_argument, output, report};
use crate::analysis::transcript::Transcript;
use crate::policy::Policy;
use crate::privacy::{Room, quote, quote_path};
use crate::render::page::Page;
use crate::render::show::Show;
use crate::syntax::path::file_name;
use crate::words::nearest;

const SCREENFUL: Room = Room {
    lines: 30,
    line_chars: 400,
};

#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("part").required(true),
    override_usage = "clinescope show [OPTIONS] <LOG> <CALL|--turn <N>|--file <PATH>>",
    after_help = "Exit codes: 0; 1 the log could not be read; 2 it has no such call, turn or file."
)]
pub struct ShowArgs {
    /// A log file, its folder, a session id, or - for standard input
    log: PathBuf,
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
}

pub fn run(args: ShowArgs) -> Result<Exit> {
    let policies = args.config.under(Policy::default())?;
    let policy = policies.named();
    report::analysed(log_argument::open(&args.log), policy, |analysis| {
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
            let files = run.files_named(path);
            if files.is_empty() {
                let known = run.files.iter().map(|(_, path)| file_name(path));
                let hint = nearest(file_name(path), known)
                    .map(|name| format!("; did you mean {}?", quote_path(name)));
                bail!(
                    "no call of this run names {}{}",
                    quote(path),
                    hint.unwrap_or_default()
                );
            }
            return Ok(show.files(&files, self.full));
        }
        if let Some(turn) = self.turn {
            ensure_among("turn", turn, run.turns.len())?;
            return Ok(show.calls(turn..turn + 1, run.turns[turn].calls.clone()));
        }
        let calls = self.calls.clone().unwrap_or(0..1);
        ensure_among("call", calls.end - 1, run.calls.len())?;
        Ok(show.calls(
            run.calls[calls.start].turn..run.calls[calls.end - 1].turn + 1,
            calls,
        ))
    }
}

fn ensure_among(noun: &str, index: usize, all: usize) -> Result<()> {
    ensure!(all > 0, "this run has no {noun}s");
    ensure!(
        index < all,
        "there is no {noun} {index}; this run has {noun}s 0-{}",
        all - 1
    );
    Ok(())
}

fn range(text: &str) -> Result<Range<usize>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    match (first.parse::<u32>(), last.parse::<u32>()) {
        (Ok(first), Ok(last)) if first <= last => Ok(first as usize..last as usize + 1),
        _ => Err("expected a call such as 143, or a range such as 188-193"),
    }
}
