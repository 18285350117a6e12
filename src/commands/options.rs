//! Arguments that several commands share.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;

use super::output;
use crate::agent::Scope;
use crate::checks::{Expectations, ExpectedInput};
use crate::http::BaseUrl;
use crate::knowledge::tools;
use crate::policy::{self, Policies, Policy};
use crate::privacy::quote;
use crate::render::page::Page;
use crate::sessions::Machine;
use crate::syntax::path_pattern::PathPattern;
use crate::trajectory::Trajectory;
use crate::words::nearest;
use crate::workspace::Workspace;

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "What the run should have done")]
pub struct ExpectedFlags {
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
    pub fn is_off(&self) -> bool {
        self.no_config
    }

    pub fn under(&self, flags: Policy) -> Result<Policies> {
        let here = std::env::current_dir().unwrap_or_default();
        let file = match &self.config {
            None if !self.no_config => policy::find(&here),
            named => named.clone(),
        };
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

impl ExpectedFlags {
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

#[derive(clap::Args, Clone, Copy, Default)]
pub struct Evidence {
    /// Read the log alone, even in the session's workspace
    #[arg(long, help_heading = None)]
    pub log_only: bool,
}

impl Evidence {
    pub const LOG_ONLY: Self = Self { log_only: true };

    /// The run's workspace, if the user stands in it and wants it looked at.
    pub fn workspace(self, run: &Trajectory, machine: &Machine) -> Option<Workspace> {
        if self.log_only {
            return None;
        }
        Workspace::of(run, machine)
    }
}

pub fn warn_if_unknown(tool: &str) {
    let is_mcp = tool.contains("__") || tools::is_mcp(tool);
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
