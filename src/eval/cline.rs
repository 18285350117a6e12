//! One unattended run of the Cline CLI, apart from the user's settings and history.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::credentials::Credentials;
use super::folder::TrialFolder;
use super::recovery::{self, Lent};
use super::scenario::{Auth, Scenario};
use super::sign_in::ProviderSettings;
use super::workspace;
use crate::disk::Lock;
use crate::privacy::quote;
use crate::scratch::PrivateFolder;
use crate::scratch::process::{self, End};
use crate::sessions::Machine;

const AUTH_LIMIT: Duration = Duration::from_secs(60);

/// Flags of Cline's that `eval` must set itself, each with advice on what to do instead.
const RESERVED: [(&[&str], &str); 4] = [
    (&["-m", "--model"], "use eval's own --model"),
    (&["-t", "--timeout"], "set \"timeout\" in the scenario"),
    (
        &["--config", "--data-dir"],
        "set CLINE_DIR or CLINE_DATA_DIR instead",
    ),
    (
        &[
            "-c",
            "--cwd",
            "--id",
            "--worktree",
            "-z",
            "--zen",
            "-i",
            "--tui",
        ],
        "each trial needs a new run in its own workspace",
    ),
];
/// The short flags whose value may follow them with no space.
const TAKE_A_VALUE: [char; 6] = ['c', 'k', 'm', 'P', 's', 't'];
const MODES: [&str; 4] = ["--act", "-p", "--plan", "--auto-approve"];

pub struct Cline<'a> {
    program: PathBuf,
    args: Vec<String>,
    machine: &'a Machine,
}

/// How a run ended.
pub struct Launched {
    pub end: End,
    /// Whether it was `cline auth` that ended so.
    pub in_sign_in: bool,
}

impl<'a> Cline<'a> {
    pub fn find(args: Vec<String>, machine: &'a Machine) -> Result<Self> {
        for (flags, instead) in RESERVED {
            if let Some(flag) = flags_in(&args).find(|it| flags.contains(&it.as_str())) {
                bail!("{} cannot be passed on to Cline; {instead}", quote(&flag));
            }
        }
        let program = which::which("cline").ok().context(
            "`cline` is not on PATH; install it with `npm install -g cline`, then run `cline auth`",
        )?;
        Ok(Self {
            program: std::path::absolute(program)?,
            args,
            machine,
        })
    }

    /// Whether its trials need the user's real settings, and so must run one at a time.
    pub fn shares_sign_in(&self, scenario: &Scenario) -> bool {
        let settings = ProviderSettings::read(&self.machine.provider_settings());
        let brings_a_key = scenario.auth.is_some() || self.key().is_some();
        !brings_a_key && settings.has_refresh_token(&self.provider(scenario, &settings))
    }

    /// Adds to `credentials` every secret that the run could have printed, even if it fails.
    pub(super) fn run(
        &self,
        scenario: &Scenario,
        model: Option<&str>,
        folder: &TrialFolder,
        credentials: &mut Credentials,
    ) -> Result<Launched> {
        let private = PrivateFolder::new()?;
        let is_shared = self.shares_sign_in(scenario);
        // Another `eval` would spend the same token, and take this trial's model for the user's.
        let _lock = match self.machine.provider_settings().parent() {
            Some(folder) if is_shared => Some(Lock::on(folder)),
            _ => None,
        };
        let own = ProviderSettings::read(&self.machine.provider_settings());
        let provider = self.provider(scenario, &own);
        // `-m` and `cline auth` rewrite the settings, so Cline gets a copy where that is safe.
        let lent = if is_shared {
            let lent = Lent {
                choices: own.choices(&provider),
                provider: provider.clone(),
                trials_model: model.map(str::to_owned),
            };
            recovery::mark(folder, Some(lent))?;
            std::path::absolute(&own.path)?
        } else {
            let copy = private.path().join("providers.json");
            own.copy_to(&copy, &provider)?;
            copy
        };
        let launched = self.launch(scenario, model, folder, &lent, private.path());
        credentials.add_settings(&own.content);
        credentials.add_settings(&ProviderSettings::read(&lent).content);
        self.add_given_keys(scenario, credentials);
        if is_shared {
            own.restore_choices(&provider)?;
            recovery::mark(folder, None)?;
        }
        launched
    }

    fn launch(
        &self,
        scenario: &Scenario,
        model: Option<&str>,
        folder: &TrialFolder,
        settings: &Path,
        private: &Path,
    ) -> Result<Launched> {
        if let Some(auth) = &scenario.auth {
            let mut command = self.command(folder, settings, private)?;
            command
                .args(self.auth_args(scenario, auth, model))
                .stdin(Stdio::null());
            let end = process::run(&mut command, &folder.0, AUTH_LIMIT)?;
            if !end.is_success() {
                return Ok(Launched {
                    end,
                    in_sign_in: true,
                });
            }
        }
        // As an argument, a prompt could be too long, pass for a subcommand, or be refused by Windows.
        let prompt = private.join("prompt");
        std::fs::write(&prompt, &scenario.prompt)?;
        let mut command = self.command(folder, settings, private)?;
        command
            .args(self.task_args(scenario, model))
            .stdin(File::open(prompt)?);
        Ok(Launched {
            end: process::run(&mut command, &folder.0, scenario.limit())?,
            in_sign_in: false,
        })
    }

    /// Cline, set to work, log and print inside the trial's folder.
    fn command(&self, folder: &TrialFolder, settings: &Path, private: &Path) -> Result<Command> {
        let mut command = Command::new(&self.program);
        workspace::enter(&mut command, folder);
        command
            .stdout(File::create(folder.stdout())?)
            .stderr(File::create(folder.stderr())?)
            .env("CLINE_PROVIDER_SETTINGS_PATH", settings)
            .env("CLINE_DB_DATA_DIR", private)
            .env("CLINE_SESSION_DATA_DIR", folder.sessions())
            // Through the hub daemon, a run would log into the first trial's folder.
            .env("CLINE_SESSION_BACKEND_MODE", "local")
            .env_remove("CLINE_SANDBOX");
        Ok(command)
    }

    fn variable(&self, name: Option<&str>) -> Option<&str> {
        self.machine.var(name?)
    }

    fn auth_args(&self, scenario: &Scenario, auth: &Auth, model: Option<&str>) -> Vec<String> {
        let options = flags_with_values([
            ("-p", Some(scenario.provider.as_deref().unwrap_or("cline"))),
            ("-k", self.variable(auth.api_key_env.as_deref())),
            ("-b", self.variable(auth.base_url_env.as_deref())),
            ("-m", auth.model_id.as_deref().or(model)),
        ]);
        ["auth"]
            .into_iter()
            .chain(options)
            .map(str::to_owned)
            .collect()
    }

    fn task_args(&self, scenario: &Scenario, model: Option<&str>) -> Vec<String> {
        let has_mode = flags_in(&self.args).any(|flag| MODES.contains(&flag.as_str()));
        let seconds = scenario.timeout.as_secs().to_string();
        let mut args = if has_mode {
            vec!["--json"]
        } else {
            vec!["-y", "--json"]
        };
        args.extend(flags_with_values([
            ("-t", Some(&*seconds)),
            ("-P", scenario.provider.as_deref()),
            ("-m", model),
        ]));
        args.extend(self.args.iter().map(String::as_str));
        // `--json` wants a prompt here, even if the real one comes on standard input.
        args.extend(["--", " "]);
        args.into_iter().map(str::to_owned).collect()
    }

    fn provider(&self, scenario: &Scenario, settings: &ProviderSettings) -> String {
        settings.provider(
            self.value_of("-P", "--provider")
                .or(scenario.provider.as_deref()),
        )
    }

    fn key(&self) -> Option<&str> {
        self.value_of("-k", "--key")
    }

    /// What the user's own arguments for Cline give a flag, in any of its spellings.
    fn value_of(&self, short: &str, long: &str) -> Option<&str> {
        self.args
            .iter()
            .enumerate()
            .rev()
            .find_map(|(at, arg)| match arg == short || arg == long {
                true => self.args.get(at + 1).map(String::as_str),
                false => arg
                    .strip_prefix(short)
                    .or_else(|| arg.strip_prefix(long)?.strip_prefix('=')),
            })
    }

    fn add_given_keys(&self, scenario: &Scenario, credentials: &mut Credentials) {
        credentials.add_environment(self.machine);
        let variable = scenario
            .auth
            .as_ref()
            .and_then(|auth| auth.api_key_env.as_deref());
        for key in [self.variable(variable), self.key()].into_iter().flatten() {
            credentials.add(key);
        }
    }
}

/// Each flag that has a value, followed by that value.
fn flags_with_values<'s, const N: usize>(
    options: [(&'s str, Option<&'s str>); N],
) -> impl Iterator<Item = &'s str> {
    options
        .into_iter()
        .filter_map(|(flag, value)| Some([flag, value?]))
        .flatten()
}

/// Each flag by its name alone. `-ymfoo` is `-y` and `-m`.
fn flags_in(args: &[String]) -> impl Iterator<Item = String> {
    args.iter().flat_map(|arg| match arg.strip_prefix('-') {
        Some(long) if long.starts_with('-') => vec![arg.split('=').next().unwrap_or(arg).into()],
        Some(letters) => {
            let end = letters
                .find(TAKE_A_VALUE)
                .map_or(letters.len(), |at| at + 1);
            letters[..end]
                .chars()
                .map(|letter| format!("-{letter}"))
                .collect()
        }
        None => Vec::new(),
    })
}
