//! The text of the scripts and the plugins. Each only passes its input to this program.

use clap::ValueEnum;
use serde_json::json;

use crate::agent::lessons::DEFAULT_MIN_RUNS;
use crate::agent::own_file::{self, Language};
use crate::http::BaseUrl;
use crate::syntax::pattern;

pub(super) const GUARDING: &str = include_str!("guarding.js");
pub(super) const GUARD: &str = "clinescope-guard";

/// Installed files pass these names, so they must stay.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
#[value(rename_all = "verbatim")]
pub enum Event {
    PostToolUse,
    TaskComplete,
    TaskError,
    /// How the extension reports an abort.
    TaskCancel,
    /// How the CLI reports one.
    SessionShutdown,
    /// The plugin that is asked before each call.
    Guard,
    /// The guard in the extension, which runs no plugins.
    PreToolUse,
    /// The plugin that is asked before each request to the model.
    Memory,
    /// These two bring the user's words, in the extension only.
    TaskStart,
    UserPromptSubmit,
    /// The guard's plugin asks this for `/clinescope`. It has no file of its own.
    Receipt,
}

/// What `install` was asked for. It is kept in the installed files themselves.
#[derive(Clone, Default)]
pub struct Setup {
    pub min_runs: Option<usize>,
    pub guard: bool,
    pub receipt: bool,
    pub hindsight: Option<Hindsight>,
}

/// The server for memory. With no URL, the user's Hindsight settings name it.
#[derive(Clone)]
pub struct Hindsight(pub Option<BaseUrl>);

impl Event {
    pub fn name(self) -> String {
        format!("{self:?}")
    }

    /// The name of its plugin, and that plugin's own code, unless it is a script's.
    pub(super) fn plugin(self) -> Option<(&'static str, &'static str)> {
        match self {
            Self::Guard => Some((
                GUARD,
                concat!(include_str!("guarding.js"), include_str!("guard.js")),
            )),
            Self::Memory => Some(("clinescope-memory", include_str!("memory.js"))),
            _ => None,
        }
    }

    pub fn is_a_script(self) -> bool {
        self.plugin().is_none()
    }

    pub fn serves_only_the_extension(self) -> bool {
        matches!(
            self,
            Self::PreToolUse | Self::TaskStart | Self::UserPromptSubmit
        )
    }

    fn guards(self) -> bool {
        matches!(self, Self::Guard | Self::PreToolUse)
    }

    pub fn ends_a_task(self) -> bool {
        matches!(
            self,
            Self::TaskComplete | Self::TaskError | Self::TaskCancel | Self::SessionShutdown
        )
    }
}

impl Setup {
    /// Takes what was not asked for from a file that is installed.
    pub(super) fn fill_in(&mut self, event: Event, text: &str) {
        let min_runs = pattern!(r#"[ "]--min-runs[ ",]+(\d+)"#).captures(text);
        self.min_runs = self.min_runs.or(min_runs.and_then(|it| it[1].parse().ok()));
        self.guard |= event.guards();
        self.receipt |= pattern!(r#"[ "]--receipt[ "]"#).is_match(text);
        let hindsight = pattern!(r#"[ "]--hindsight(?:[ ",]+(http[^\s"]+)|[ "])"#).captures(text);
        if self.hindsight.is_none()
            && let Some(found) = hindsight
        {
            let url = found.get(1).and_then(|url| url.as_str().parse().ok());
            self.hindsight = Some(Hindsight(url));
        }
    }

    pub(super) fn wants(&self, event: Event) -> bool {
        match event {
            Event::Guard | Event::PreToolUse => self.guard,
            Event::Receipt => false,
            Event::Memory | Event::TaskStart | Event::UserPromptSubmit => self.hindsight.is_some(),
            _ => true,
        }
    }

    /// The arguments after the event. None needs quotes.
    pub(super) fn flags(&self, event: Event) -> Vec<String> {
        let min_runs = self
            .min_runs
            .filter(|&it| it != DEFAULT_MIN_RUNS && event.ends_a_task());
        let mut flags = Vec::new();
        if let Some(min_runs) = min_runs {
            flags.extend(["--min-runs".into(), min_runs.to_string()]);
        }
        if self.receipt && event.ends_a_task() {
            flags.push("--receipt".into());
        }
        if !event.guards()
            && let Some(Hindsight(url)) = &self.hindsight
        {
            flags.push("--hindsight".into());
            flags.extend(url.as_ref().map(BaseUrl::to_string));
        }
        flags
    }
}

/// What all plugins start with.
pub(super) fn plugin_head(program: &str, flags: Vec<String>) -> String {
    let command = json!([vec![program.to_owned()], flags].concat());
    include_str!("plugin.js").replace("COMMAND", &command.to_string())
}

/// The program's path, as a file in this language holds it.
pub(super) fn quoted(program: &str, language: Language) -> String {
    match language {
        // A quote is escaped by doubling it. PowerShell also ends a string at a curly one.
        Language::PowerShell => format!("'{}'", pattern!("['‘’‚‛]").replace_all(program, "$0$0")),
        Language::JavaScript => json!(program).to_string(),
        Language::Shell | Language::Markdown => format!("'{}'", program.replace('\'', r"'\''")),
    }
}

pub(super) fn text(event: Event, language: Language, program: &str, flags: Vec<String>) -> String {
    let args = [
        vec!["hooks".into(), "run".into(), event.name()],
        flags.clone(),
    ]
    .concat();
    let about = "# Written by `clinescope hooks install`; `clinescope hooks uninstall` removes it.";
    let (quoted, call) = (quoted(program, language), args.join(" "));
    let body = if let Some((_, own_code)) = event.plugin() {
        plugin_head(program, flags) + own_code
    } else if language == Language::PowerShell {
        format!(
            "{about}\n\
             $OutputEncoding = New-Object System.Text.UTF8Encoding $false\n\
             $payload = (New-Object System.IO.StreamReader ([Console]::OpenStandardInput())).ReadToEnd()\n\
             try {{ $reply = $payload | & {quoted} {call} 2>$null }} catch {{ $reply = $null }}\n\
             if ($reply) {{ $reply }}\n\
             exit 0\n"
        )
    } else {
        format!(
            "#!/bin/sh\n{about}\n\
             reply=$({quoted} {call} 2>/dev/null) || {{ cat >/dev/null; reply=; }}\n\
             printf '%s' \"$reply\"\n"
        )
    };
    own_file::sealed(&body, language)
}
