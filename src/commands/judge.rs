//! `clinescope judge`: a model's opinion of each edit.

use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::options::{Format, UrlParser};
use super::{Exit, log_argument, output};
use crate::http::{BaseUrl, Server};
use crate::judge::{Cache, Item, Judge, Judged, Model, gold};
use crate::privacy::shown;
use crate::render::judge::Verdicts;
use crate::sessions::Machine;
use crate::words::count;

#[derive(clap::Args)]
#[command(after_help = "\
The edits, with secrets masked, go to the server. A key for it is read from CLINESCOPE_JUDGE_KEY.

Exit codes: 0, whatever the verdicts; 2 if a file could not be read, or the server failed.")]
pub struct JudgeArgs {
    /// Log files, session ids, or folders of logs
    #[arg(
        value_name = "LOG",
        required_unless_present = "gold",
        conflicts_with = "gold"
    )]
    logs: Vec<PathBuf>,
    /// Measure the model and diff_minimality against these labels
    #[arg(long, value_name = "FILE")]
    gold: Option<PathBuf>,
    /// The model's name on the server
    #[arg(long, default_value = "gpt-oss:20b")]
    model: String,
    /// A server that speaks the OpenAI chat protocol, with or without /v1
    #[arg(long, value_name = "URL", default_value = "http://localhost:11434", value_parser = UrlParser)]
    base_url: BaseUrl,
    /// Keep the answers in this file, and ask only for what it lacks
    #[arg(long, value_name = "FILE")]
    cache: Option<PathBuf>,
    /// Ask nothing, and report what the cache holds
    #[arg(long, requires = "cache")]
    report_only: bool,
    /// Ask this many times about each edit, to see how often the verdict flips
    #[arg(long, value_name = "N", default_value = "1", value_parser = clap::value_parser!(u8).range(1..=100))]
    draws: u8,
    /// The form of the report
    #[arg(long, default_value = "text", value_parser = Format::with(&[]))]
    format: Format,
}

pub fn run(args: JudgeArgs) -> Result<Exit> {
    let items = match &args.gold {
        Some(file) => gold::items(file)?,
        None => items_in(args.logs)?,
    };
    let cache = args
        .cache
        .as_deref()
        .map(Cache::open)
        .transpose()?
        .unwrap_or_default();
    ensure!(
        !(args.report_only && cache.is_empty()),
        "the cache holds no answer; run once without --report-only"
    );
    let token = Machine::current()
        .var("CLINESCOPE_JUDGE_KEY")
        .map(str::to_owned);
    let server = Server {
        url: args.base_url,
        token,
    };
    let mut judge = Judge::new(
        Model {
            name: args.model,
            server,
        },
        cache,
        !args.report_only,
    );

    let (draws, total) = (usize::from(args.draws), items.len());
    let line_end = if std::io::stderr().is_terminal() {
        '\r'
    } else {
        '\n'
    };
    let mut all = Vec::new();
    for item in items {
        if judge.may_ask {
            output::tell(format_args!(
                "judging edit {}/{total}{line_end}",
                all.len() + 1
            ));
        }
        let answers = (0..draws)
            .map(|draw| judge.answer(&item, draw))
            .collect::<Result<_>>()?;
        all.push(Judged { item, answers });
    }
    let verdicts = Verdicts {
        model: &judge.model.name,
        all: &all,
        draws,
    };
    args.format.print(|| verdicts.page(), || verdicts.json())?;
    ensure!(
        judge.failures == 0,
        "the server failed on {}; run it again",
        count(judge.failures, "question")
    );
    Ok(Exit::Success)
}

fn items_in(logs: Vec<PathBuf>) -> Result<Vec<Item>> {
    let mut items = Vec::new();
    for log in log_argument::with_folders_opened(logs)? {
        items.extend(Item::all_in(&log_argument::open(&log)?, &shown(&log))?);
    }
    Ok(items)
}
