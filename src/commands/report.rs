//! `clinescope [LOG]`: the report on one run.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use jiff::tz::TimeZone;

use super::log_argument::{self, NotFound};
use super::options::{ConfigFlags, ExpectedFlags, Format, OpenFlag};
use super::{Exit, examples, output, picker};
use crate::checks::{Expectations, Run};
use crate::load::Log;
use crate::policy::Policy;
use crate::privacy::shown;
use crate::render::{self, report::View};
use crate::report::{Detail, Report};
use crate::trajectory::tools;

#[derive(clap::Args)]
pub struct ReportArgs {
    /// A log file, its folder, a session id, or - for standard input. Leave it out to pick a session
    #[arg(conflicts_with_all = ["vscode", "path"])]
    log: Option<PathBuf>,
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
    search: picker::Search,
}

pub fn run(args: ReportArgs, nearest_command: fn(&str) -> Option<String>) -> Result<Exit> {
    let format = args.open.format(args.format)?;
    if args.list_tools {
        output::print(
            tools::names()
                .iter()
                .map(|name| format!("{name}\n"))
                .collect::<String>(),
        )?;
        return Ok(Exit::Success);
    }
    let flags = Policy::expecting(args.expected.resolve()?);
    let policies = args.config.under(flags.clone())?;
    let (log, policy) = match args.log.as_deref() {
        _ if args.demo => {
            output::tell(
                "A built-in log: real Cline, with a scripted model at made-up prices. Run `clinescope` to pick one of yours.\n",
            );
            (examples::open(examples::DEMO.as_ref()), &flags)
        }
        Some(log) => (open(log, nearest_command), policies.named()),
        None => match args.search.choose(&policies)? {
            Some(path) if args.search.names_a_path() => (Log::open(&path), policies.named()),
            Some(path) => (Log::open(&path), policies.of_session(&path)),
            None => return Ok(Exit::Success),
        },
    };
    let detail = if args.verbose || format == Format::Json {
        Detail::WithCalls
    } else {
        Detail::WithoutCalls
    };
    let Some((report, log)) = read(log, policy, detail)? else {
        return Ok(Exit::Failure);
    };
    if args.prompt {
        match render::prompt::message(&report) {
            Some(message) => output::print(message)?,
            None => output::tell("There is nothing to tell the agent.\n"),
        }
        return Ok(Exit::Success);
    }
    let view = View {
        advice: args.advice || args.demo,
        verbose: args.verbose,
        ..View::new(&report)
    };
    let has_advice = view.advice;
    let named = args.log.as_deref().unwrap_or(&report.session.path);
    match format {
        Format::Html => args.open.deliver(html(&log, &report, &policy.expected)?)?,
        Format::Markdown => output::print(view.page().markdown())?,
        Format::Json => output::print(render::json::report(&report))?,
        _ => output::print_page(&output::view(view, Some(named).filter(|_| !args.demo)).page())?,
    }
    if format == Format::Text
        && !has_advice
        && !report.findings.is_empty()
        && std::io::stdout().is_terminal()
    {
        output::tell(
            "Add --prompt for a message to paste to Cline, or --verbose for every call.\n",
        );
    }
    Ok(Exit::Success)
}

/// A word that names no log may be a mistyped command.
fn open(log: &Path, nearest_command: fn(&str) -> Option<String>) -> Result<Log> {
    log_argument::open(log).map_err(|error| {
        let is_missing = error.downcast_ref() == Some(&NotFound::File);
        let word = log.to_str().filter(|word| is_missing && !word.contains(['.', '/']));
        match word.and_then(nearest_command) {
            Some(command) => anyhow!("{}: no such file or session; did you mean `clinescope {command}`, with its options after it?", shown(log)),
            None => error,
        }
    })
}

/// `None`, with the reason on standard error, if the log cannot be read.
pub fn read(log: Result<Log>, policy: &Policy, detail: Detail) -> Result<Option<(Report, Log)>> {
    match log.and_then(|log| Ok((Report::new(&log, policy, detail)?, log))) {
        Ok((report, log)) => {
            output::warn_of_unread_parts(&report);
            Ok(Some((report, log)))
        }
        Err(error)
            if matches!(
                error.downcast_ref(),
                Some(NotFound::Session | NotFound::OneSession)
            ) =>
        {
            Err(error)
        }
        Err(error) => {
            output::error(format_args!("{error:#}"));
            Ok(None)
        }
    }
}

pub fn html(log: &Log, report: &Report, expected: &Expectations) -> Result<String> {
    let trajectory = log.trajectory(None)?;
    Ok(render::html::run(
        report,
        &Run::new(&trajectory, expected),
        &TimeZone::system(),
    ))
}
