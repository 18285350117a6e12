//! `clinescope [LOG]`: the report on one run.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use jiff::tz::TimeZone;

use super::choice::analysed;
use super::log_argument::{self, NotFound};
use super::options::{ConfigFlags, Evidence, ExpectedFlags, Format, OpenFlag};
use super::{Exit, branch, examples, help, output, picker};
use crate::analysis::Analysis;
use crate::knowledge::tools;
use crate::load::Log;
use crate::policy::Policy;
use crate::render::{
    self,
    report::{Reader, View},
};

#[derive(clap::Args)]
pub struct ReportArgs {
    /// A log file, its folder, a session id, or - for standard input. Leave it out to pick a session
    #[arg(conflicts_with_all = ["vscode", "path"])]
    log: Option<PathBuf>,
    /// Report on all that this branch has gained since it left REF, with the sessions that made it
    #[arg(long, value_name = "REF", conflicts_with_all = ["log", "Search", "advice", "verbose", "prompt", "open", "demo"])]
    base: Option<String>,
    /// Add what to tell the agent next time
    #[arg(long, visible_alias = "details")]
    advice: bool,
    /// Add the session's facts, each score's counts, and a timeline of the calls
    #[arg(long)]
    verbose: bool,
    /// Print only a message to paste to Cline now, naming the files to mend
    #[arg(long, conflicts_with_all = ["advice", "verbose", "format", "open"])]
    prompt: bool,
    /// The form of the report
    #[arg(long, aliases = ["f", "fo", "for"], default_value = "text", value_parser = Format::with(&[Format::Html]))]
    format: Format,
    #[command(flatten)]
    open: OpenFlag,
    /// Score a built-in log, with advice
    #[arg(long)]
    demo: bool,
    /// Print the names of Cline's tools
    #[arg(long)]
    list_tools: bool,
    #[command(flatten)]
    expected: ExpectedFlags,
    #[command(flatten)]
    config: ConfigFlags,
    #[command(flatten)]
    evidence: Evidence,
    #[command(flatten)]
    search: picker::Search,
}

pub fn run(args: ReportArgs) -> Result<Exit> {
    let format = args.open.format(args.format)?;
    if args.list_tools {
        output::print(Vec::from_iter(tools::names()).join("\n") + "\n")?;
        return Ok(Exit::Success);
    }
    let flags = Policy::expecting(args.expected.clone().resolve()?);
    let policies = args.config.under(flags.clone())?;
    if let Some(base) = &args.base {
        return branch::run(base, policies.named(), args.evidence, format);
    }
    let (log, policy) = match args.log.as_deref() {
        _ if args.demo => {
            output::tell(
                "A built-in log: real Cline, with a scripted model at made-up prices. Run `clinescope` to pick one of yours.\n",
            );
            (examples::open(examples::DEMO.as_ref()), &flags)
        }
        Some(log) => (open(log), policies.named()),
        None => match args.search.choose(&policies)? {
            Some(path) if args.search.names_a_path() => (Log::open(&path), policies.named()),
            Some(path) => (Log::open(&path), policies.of_session(&path)),
            None => return Ok(Exit::Success),
        },
    };
    let evidence = if args.demo {
        Evidence::LOG_ONLY
    } else {
        args.evidence
    };
    analysed(log, policy, evidence, |analysis| {
        match args.verbose || format == Format::Json {
            true => print(&args, format, &analysis.with_calls()),
            false => print(&args, format, &analysis),
        }
    })
}

fn print(args: &ReportArgs, format: Format, analysis: &Analysis) -> Result<Exit> {
    let report = &analysis.report;
    let view = View {
        advice: args.advice,
        verbose: args.verbose,
        is_demo: args.demo,
        ..View::new(report)
    };
    let named = args.log.as_deref().unwrap_or(&report.session.path);
    let view = output::view(view, Some(named).filter(|_| !args.demo));
    match format {
        _ if args.prompt => match render::prompt::message(&view) {
            Some(message) => output::print(message)?,
            None => output::tell("There is nothing to tell the agent.\n"),
        },
        Format::Html => {
            args.open
                .deliver(render::html::run(analysis, view.log, &TimeZone::system()))?
        }
        // A pull request's readers do not have the log.
        Format::Markdown => output::print(
            View {
                log: None,
                reader: Reader::Document,
                ..view
            }
            .page()
            .markdown(),
        )?,
        Format::Json => output::print(render::json::report(report))?,
        _ => output::print_page(&view.page())?,
    }
    Ok(Exit::Success)
}

/// A word that names no log may be a mistyped command.
fn open(log: &Path) -> Result<Log> {
    log_argument::open(log).map_err(|error| match help::suggestion(&log) {
        Some(suggestion) if error.downcast_ref() == Some(&NotFound::File) => anyhow!(suggestion),
        _ => error,
    })
}
