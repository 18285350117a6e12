//! Arguments that several commands share.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{CommandFactory, ValueEnum};

use super::output;
use crate::checks::{Expectations, ExpectedInput};
use crate::eval;
use crate::feedback::Scope;
use crate::http::BaseUrl;
use crate::load::{self, Log};
use crate::policy::{self, Policies, Policy};
use crate::render::page::Page;
use crate::sessions::{self, Machine};
use crate::syntax::path_pattern::PathPattern;
use crate::trajectory::tools;
use crate::words::{Phrase, escape, nearest, quote, shown};

#[derive(clap::Args)]
#[command(next_help_heading = "What the run should have done")]
pub struct Expected {
    /// Tools that it should have called (see --list-tools)
    #[arg(long = "expected", value_name = "TOOL", num_args = 1..)]
    tools: Vec<String>,
    /// An input that some call should carry, such as `editor path=src/app.py`. Repeatable
    #[arg(long = "expected-input", value_names = ["TOOL", "KEY=VALUE"], num_args = 2)]
    inputs: Vec<String>,
    /// Text in the test command that should have run after the last edit
    #[arg(long, value_name = "TEXT")]
    test_cmd: Option<String>,
    /// Tools that it must not call
    #[arg(long, value_name = "TOOL", num_args = 1..)]
    forbidden: Vec<String>,
    /// Tools whose first uses must come in this order
    #[arg(long, value_name = "TOOL", num_args = 1..)]
    in_order: Vec<String>,
    /// Files that it must not change, as patterns in quotes, such as 'migrations/**'
    #[arg(long, value_name = "GLOB", num_args = 1..)]
    protected: Vec<PathPattern>,
    /// The most calls that it may make
    #[arg(long, value_name = "N")]
    max_calls: Option<usize>,
    /// The most that it may cost
    #[arg(long, value_name = "DOLLARS", value_parser = amount)]
    max_cost: Option<f64>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "The policy file")]
pub struct ConfigFlags {
    /// Use this file, and not the nearest .clinescope.toml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Use none
    #[arg(long, conflicts_with = "config")]
    no_config: bool,
}

impl ConfigFlags {
    pub fn under(&self, flags: Policy) -> Result<Policies> {
        let here = std::env::current_dir().unwrap_or_default();
        let nearest = || policy::find(&here).filter(|_| !self.no_config);
        let file = self.config.clone().or_else(nearest);
        let given = flags.expected.tool_names().cloned().collect::<Vec<_>>();
        let policies = Policies::new(flags, file.as_deref(), &here)?;
        let in_file = policies
            .named()
            .expected
            .tool_names()
            .filter(|name| !given.contains(name));
        in_file.for_each(|name| warn_if_unknown(name));
        Ok(policies)
    }
}

impl Expected {
    pub fn resolve(self) -> Result<Expectations> {
        ensure!(
            self.test_cmd
                .as_ref()
                .is_none_or(|text| !text.trim().is_empty()),
            "--test-cmd is blank; give text from your test command, such as pytest"
        );
        let input = |pair: &[String]| {
            let (key, value) = pair[1].split_once('=').filter(|(key, _)| !key.is_empty()).with_context(|| {
                format!(
                    "--expected-input needs KEY=VALUE after the tool, such as path=src/app.py, not {}",
                    quote(&pair[1])
                )
            })?;
            Ok(ExpectedInput {
                tool: pair[0].clone(),
                key: key.into(),
                value: value.into(),
            })
        };
        let inputs = self
            .inputs
            .chunks_exact(2)
            .map(input)
            .collect::<Result<_>>()?;
        let expected = Expectations {
            tools: self.tools.into_iter().collect(),
            inputs,
            test_cmd: self.test_cmd,
            forbidden: self.forbidden.into_iter().collect(),
            in_order: self.in_order,
            protected: self.protected,
            max_calls: self.max_calls,
            max_cost: self.max_cost,
            project: None,
        };
        for name in expected.tool_names() {
            ensure!(
                !name.ends_with(".json"),
                "{} was taken for a tool's name; put the log before the flags",
                quote(name)
            );
            warn_if_unknown(name);
        }
        Ok(expected)
    }
}

pub fn warn_if_unknown(tool: &str) {
    let is_mcp = tool.contains("__") || tool.contains("0mcp0");
    if tools::kind(tool).is_none() && !is_mcp {
        let hint = nearest(tool, tools::names())
            .map_or("--list-tools has the known ones".into(), |name| {
                format!("did you mean '{name}'?")
            });
        output::warn(format_args!("unknown tool {} - {hint}", quote(tool)));
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Text,
    Json,
    Markdown,
    Csv,
    Junit,
    Html,
}

impl Format {
    /// Takes the three that every command has, and `more`.
    pub fn with(more: &[Self]) -> impl TypedValueParser<Value = Self> + use<> {
        let all = [Self::Text, Self::Json, Self::Markdown].iter().chain(more);
        PossibleValuesParser::new(all.filter_map(Self::to_possible_value))
            .try_map(|name| Self::from_str(&name, false))
    }

    pub fn print(self, page: impl FnOnce() -> Page, json: impl FnOnce() -> String) -> Result<()> {
        output::print(match self {
            Self::Json => json(),
            Self::Markdown => page().markdown(),
            _ => page().text(output::width()),
        })
    }
}

#[derive(clap::Args)]
pub struct OpenFlag {
    /// Write the HTML page to a private temporary file, and open it in the browser
    #[arg(long)]
    open: bool,
}

impl OpenFlag {
    pub fn format(&self, asked_for: Format) -> Result<Format> {
        ensure!(
            !self.open || matches!(asked_for, Format::Text | Format::Html),
            "--open shows the HTML page; leave out --format"
        );
        Ok(if self.open { Format::Html } else { asked_for })
    }

    pub fn deliver(&self, page: String) -> Result<()> {
        if self.open {
            output::open_in_browser(&page)
        } else {
            output::print(page)
        }
    }
}

#[derive(clap::Args)]
pub struct ScopeFlag {
    /// For all workspaces, not only this one
    #[arg(long, global = true)]
    pub global: bool,
}

impl ScopeFlag {
    pub fn resolve(&self, project: &Path) -> Scope {
        if self.global {
            Scope::Global
        } else {
            Scope::Project(project.into())
        }
    }
}

/// Unlike clap's own parser, it does not repeat a URL that it refuses, which may hold a password.
#[derive(Clone)]
pub struct UrlParser;

impl TypedValueParser for UrlParser {
    type Value = BaseUrl;

    fn parse_ref(
        &self,
        _: &clap::Command,
        _: Option<&clap::Arg>,
        text: &OsStr,
    ) -> Result<BaseUrl, clap::Error> {
        let refusal = |reason| clap::Error::raw(ErrorKind::InvalidValue, format!("{reason}\n"));
        text.to_string_lossy().parse().map_err(refusal)
    }
}

/// A number from 0 to 1.
pub fn fraction(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|value| (0.0..=1.0).contains(value))
        .ok_or("expected a number from 0 to 1, such as 0.8 for 80/100")
}

pub fn amount(text: &str) -> Result<f64, &'static str> {
    let dollars = text.trim_start_matches('$').parse().ok();
    dollars
        .filter(|it: &f64| it.is_finite() && *it >= 0.0)
        .ok_or("expected an amount in dollars, such as 2.50")
}

/// The error for a LOG that can only be a session's id, and is not that of one.
#[derive(Debug)]
pub enum NoSuchSession {
    None,
    Several,
}

impl std::fmt::Display for NoSuchSession {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::None => {
                "no session on this machine has that id; give the path of its log or folder"
            }
            Self::Several => "give more of the id",
        })
    }
}

/// Opens a LOG argument: a file, a folder, a manifest, a session's id, or `-`.
pub fn open(log: &Path) -> Result<Log> {
    if log == Path::new("-") {
        return Log::from_reader("standard input", std::io::stdin().lock());
    }
    Log::open(&locate(log)?)
}

/// The file or folder that a LOG argument stands for.
pub fn locate(log: &Path) -> Result<PathBuf> {
    if log.exists() {
        return Ok(log.into());
    }
    let id = log.to_str().filter(|id| *id == load::name_of(log));
    match (id, id.map(stored_session).transpose()?.flatten()) {
        (_, Some(path)) => Ok(path),
        (Some(id), None) if load::time_in_id(id).is_some() && !id.contains('.') => {
            Err(anyhow::Error::msg(NoSuchSession::None).context(shown(log)))
        }
        _ => {
            let cli = super::Cli::command();
            let commands = cli.get_subcommands().map(clap::Command::get_name);
            let hint = match id
                .filter(|id| !id.contains('.'))
                .and_then(|id| nearest(id, commands))
            {
                Some(command) => {
                    format!("did you mean `clinescope {command}`, with its options after it?")
                }
                None => "run `clinescope` alone to pick from your sessions".into(),
            };
            bail!("{}: no such file or session; {hint}", shown(log))
        }
    }
}

/// The session with this id, or the only one whose id starts so.
fn stored_session(id: &str) -> Result<Option<PathBuf>> {
    let machine = Machine::current();
    let roots = machine.roots();
    if let Some(path) = sessions::with_id(&roots, id) {
        return Ok(Some(path));
    }
    let mut found = sessions::with_id_starting(&roots, id);
    if found.len() > 1 {
        let ids = Phrase::first_few(found.iter().map(|found| Phrase::name(&found.id)), 4, ", ");
        return Err(anyhow::Error::msg(NoSuchSession::Several)
            .context(format!("{} starts {ids}", quote(id))));
    }
    let of_a_trial = || load::time_in_id(id).and_then(|_| eval::find_trial(id, &machine));
    Ok(found.pop().map(|found| found.path).or_else(of_a_trial))
}

/// A folder stands for every log below it. One that holds none is left to be refused as a log.
pub fn with_folders_opened(logs: Vec<PathBuf>) -> Result<Vec<PathBuf>> {
    let mut all = Vec::new();
    for log in logs {
        let (found, mut errors) = match log.is_dir() {
            true => sessions::below(std::slice::from_ref(&log)),
            false => Default::default(),
        };
        if let Some(error) = errors.pop() {
            bail!(
                "not every log below {} can be read: {}",
                shown(&log),
                escape(&error.to_string())
            );
        }
        all.extend(found.is_empty().then_some(log));
        all.extend(found.into_iter().map(|found| found.path));
    }
    Ok(all)
}
