//! One unattended run of the Cline CLI, apart from the user's settings and history.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::folder::Folder;
use super::process::{self, End};
use super::scenario::{Auth, Scenario};
use super::secrets::Secrets;
use crate::sessions::Machine;
use crate::syntax::json::Object;
use crate::words::quote;

/// Cline's own timeout leaves out its start-up and shutdown.
const GRACE: Duration = Duration::from_secs(10);
const AUTH_LIMIT: Duration = Duration::from_secs(60);

/// Flags that would take a trial out of our hands, and what to do instead.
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
const MODES: [&str; 4] = ["--act", "-p", "--plan", "--auto-approve"];

pub struct Cline<'a> {
    program: PathBuf,
    args: Vec<String>,
    machine: &'a Machine,
}

/// How a run ended.
pub struct Ran {
    pub end: End,
    /// Whether it was `cline auth` that ended so.
    pub in_sign_in: bool,
    pub secrets: Secrets,
}

impl<'a> Cline<'a> {
    pub fn find(args: Vec<String>, machine: &'a Machine) -> Result<Self> {
        for (flags, instead) in RESERVED {
            if let Some(arg) = args.iter().find(|arg| flags.contains(&flag_name(arg))) {
                bail!(
                    "{} cannot be passed on to Cline; {instead}",
                    quote(flag_name(arg))
                );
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

    pub fn run(&self, scenario: &Scenario, model: Option<&str>, folder: &Folder) -> Result<Ran> {
        // `-m` and `cline auth` rewrite the settings, so Cline gets a copy, outside the output folder.
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let private = builder.prefix("clinescope-").tempdir()?;
        let (original, settings) = (
            self.machine.provider_settings(),
            private.path().join("providers.json"),
        );
        if original.exists() {
            std::fs::copy(&original, &settings).context("cannot copy Cline's provider settings")?;
        }
        let command = || -> Result<Command> {
            let mut command = Command::new(&self.program);
            command
                .current_dir(folder.workspace())
                .stdout(File::create(folder.stdout())?)
                .stderr(File::create(folder.stderr())?);
            command
                .env("CLINE_PROVIDER_SETTINGS_PATH", &settings)
                .env("CLINE_DB_DATA_DIR", private.path());
            // Through the hub daemon, a run would log into the first trial's folder.
            command
                .env("CLINE_SESSION_BACKEND_MODE", "local")
                .env("CLINE_SESSION_DATA_DIR", folder.sessions());
            // The output folder may lie in a repository, which the agent's git commands must not find.
            command
                .env("GIT_CEILING_DIRECTORIES", &folder.0)
                .env("PWD", folder.workspace());
            command
                .env_remove("CLINE_SANDBOX")
                .env_remove("GIT_DIR")
                .env_remove("GIT_WORK_TREE");
            Ok(command)
        };
        let ran = |end, in_sign_in| Ran {
            end,
            in_sign_in,
            secrets: self.secrets(scenario, [&original, &settings]),
        };

        if let Some(auth) = &scenario.auth {
            let end = process::run(
                command()?.args(self.auth_args(scenario, auth, model)),
                AUTH_LIMIT,
            )?;
            if !end.is_success() {
                return Ok(ran(end, true));
            }
        }
        Ok(ran(
            process::run(
                command()?.args(self.task_args(scenario, model)),
                scenario.timeout + GRACE,
            )?,
            false,
        ))
    }

    fn auth_args<'s>(
        &'s self,
        scenario: &'s Scenario,
        auth: &'s Auth,
        model: Option<&'s str>,
    ) -> impl Iterator<Item = &'s str> {
        let variable = |name: &Option<String>| self.machine.var(name.as_deref()?);
        let options = [
            ("-p", Some(scenario.provider.as_deref().unwrap_or("cline"))),
            ("-k", variable(&auth.api_key_env)),
            ("-b", variable(&auth.base_url_env)),
            ("-m", auth.model_id.as_deref().or(model)),
        ];
        ["auth"].into_iter().chain(given(options))
    }

    fn task_args(&self, scenario: &Scenario, model: Option<&str>) -> Vec<String> {
        let yolo = (!self.args.iter().any(|arg| MODES.contains(&flag_name(arg)))).then_some("-y");
        let seconds = scenario.timeout.as_secs().to_string();
        // Without the space, Cline takes a one-word prompt for a subcommand.
        let prompt = format!("{} ", scenario.prompt);
        let options = given([
            ("-t", Some(&*seconds)),
            ("-P", scenario.provider.as_deref()),
            ("-m", model),
        ]);
        let extra = self.args.iter().map(String::as_str);
        yolo.into_iter()
            .chain(["--json"])
            .chain(options)
            .chain(extra)
            .chain(["--", &prompt])
            .map(str::to_owned)
            .collect()
    }

    fn secrets(&self, scenario: &Scenario, settings: [&Path; 2]) -> Secrets {
        let mut secrets = Secrets::default();
        settings
            .into_iter()
            .for_each(|path| secrets.add_from_settings(path));
        self.machine
            .vars
            .iter()
            .for_each(|(name, value)| secrets.add_named(name, value));
        let from_auth = scenario
            .auth
            .as_ref()
            .and_then(|auth| self.machine.var(auth.api_key_env.as_deref()?));
        let after_flag = self
            .args
            .windows(2)
            .filter(|pair| pair[0] == "-k" || pair[0] == "--key")
            .map(|pair| &*pair[1]);
        let joined = self
            .args
            .iter()
            .filter_map(|arg| arg.strip_prefix("--key="));
        from_auth
            .into_iter()
            .chain(after_flag)
            .chain(joined)
            .for_each(|key| secrets.add(key));
        secrets
    }
}

/// The last line of one type in what `cline --json` printed, and the member of it that is wanted.
pub fn last_event(output: &str, kind: &str, member: &str) -> Option<String> {
    output
        .lines()
        .rev()
        .map(Object::parse)
        .find(|event| event.string("type").as_deref() == Some(kind))?
        .string(member)
}

fn given<'s, const N: usize>(
    options: [(&'s str, Option<&'s str>); N],
) -> impl Iterator<Item = &'s str> {
    options
        .into_iter()
        .filter_map(|(flag, value)| Some([flag, value?]))
        .flatten()
}

fn flag_name(arg: &str) -> &str {
    arg.split('=').next().unwrap_or(arg)
}
