//! A scenario in the format of Cline's smoke tests: `ID/config.json`, and an optional `ID/template/`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::checks::Expectations;
use crate::load;
use crate::policy::FailOn;
use crate::privacy::{escape, quote, shown};
use crate::sessions::Machine;
use crate::syntax::path::{self, Style};

const CONFIG: &str = "config.json";
const MAX_TIMEOUT_SECONDS: f64 = 7.0 * 24.0 * 3600.0;

pub struct Scenario {
    pub id: String,
    pub folder: PathBuf,
    pub template: PathBuf,
    pub prompt: String,
    pub timeout: Duration,
    pub expected_files: Vec<String>,
    pub expected_content: Vec<ExpectedContent>,
    /// A command line that must succeed in the workspace, once Cline is done.
    pub verify: Option<String>,
    pub models: Vec<String>,
    pub provider: Option<String>,
    pub auth: Option<Auth>,
    required_env: Vec<String>,
    pub expected: Expectations,
    pub fail_on: Vec<FailOn>,
    pub unknown_fields: Vec<String>,
}

#[derive(Deserialize)]
pub struct ExpectedContent {
    pub file: String,
    pub contains: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Auth {
    pub api_key_env: Option<String>,
    pub base_url_env: Option<String>,
    pub model_id: Option<String>,
}

/// The scenario folders in `folder`, by name; or `folder` itself, if it is one.
pub fn folders_in(folder: &Path) -> Result<Vec<PathBuf>> {
    if folder.join(CONFIG).is_file() {
        return Ok(vec![folder.canonicalize()?]);
    }
    let entries = folder.read_dir().with_context(|| shown(folder))?;
    let mut found: Vec<_> = entries
        .flatten()
        .map(|entry| entry.path())
        .filter(|path| path.join(CONFIG).is_file())
        .collect();
    ensure!(
        !found.is_empty(),
        "{}: no scenario here; each is a folder that holds a {CONFIG}",
        shown(folder)
    );
    found.sort();
    Ok(found)
}

impl Scenario {
    pub fn read(folder: &Path) -> Result<Self> {
        let config = folder.join(CONFIG);
        Self::from_config(folder, &config).with_context(|| shown(&config))
    }

    fn from_config(folder: &Path, config: &Path) -> Result<Self> {
        let text = load::read_json(config)?;
        let mut fields = Fields(serde_json::from_str(&text).context("expected a JSON object")?);
        let _for_people: [Option<String>; 3] = [
            fields.take("id")?,
            fields.take("name")?,
            fields.take("description")?,
        ];
        let prompt = fields
            .text("prompt", "the task for Cline")?
            .context("\"prompt\" is missing; give the task for Cline")?;
        let seconds: f64 = fields
            .take("timeout")?
            .context("\"timeout\" is missing; give the seconds that a trial may take")?;
        ensure!(
            seconds > 0.0 && seconds <= MAX_TIMEOUT_SECONDS,
            "\"timeout\" must be in seconds, above 0 and at most a week"
        );
        let expected_files: Vec<String> = fields.list("expectedFiles")?;
        expected_files
            .iter()
            .try_for_each(|file| ensure_inside("expectedFiles", file))?;
        let expected_content: Vec<ExpectedContent> = fields.list("expectedContent")?;
        expected_content
            .iter()
            .try_for_each(|content| ensure_inside("expectedContent", &content.file))?;

        let expected = Expectations {
            tools: fields.list("expectedTools")?.into_iter().collect(),
            test_cmd: fields.text("testCmd", "text from the test command")?,
            ..Expectations::default()
        };

        let fail_on: Vec<String> = match fields.0.get("failOn") {
            Some(Value::String(words)) => words.split(',').map(str::to_owned).collect(),
            _ => fields.list("failOn")?,
        };
        fields.0.remove("failOn");
        let fail_on = fail_on
            .iter()
            .map(|word| word.parse().map_err(|error| anyhow!("\"failOn\": {error}")))
            .collect::<Result<_>>()?;

        let verify = fields.text("verify", "a command that tests the work")?;

        let template = folder.join("template");
        ensure!(
            !template.is_file(),
            "\"template\" beside it must be a folder"
        );
        Ok(Self {
            id: escape(load::name_of(folder)),
            folder: folder.into(),
            template,
            verify,
            prompt,
            timeout: Duration::from_secs(seconds.ceil() as u64),
            expected_files,
            expected_content,
            models: fields.list("models")?,
            provider: fields.take("provider")?,
            auth: fields.take("auth")?,
            required_env: fields.list("requiredEnv")?,
            expected,
            fail_on,
            unknown_fields: fields
                .0
                .keys()
                .filter(|key| !key.starts_with('$'))
                .cloned()
                .collect(),
        })
    }

    /// When a program is killed. Cline's own timeout leaves out its start-up and shutdown.
    pub(super) fn limit(&self) -> Duration {
        self.timeout + Duration::from_secs(10)
    }

    /// The first variable that the scenario needs and the machine lacks.
    pub fn missing_variable(&self, machine: &Machine) -> Option<&str> {
        let for_auth = self
            .auth
            .iter()
            .flat_map(|auth| auth.api_key_env.iter().chain(&auth.base_url_env));
        self.required_env
            .iter()
            .chain(for_auth)
            .map(String::as_str)
            .find(|name| machine.var(name).is_none())
    }
}

/// A config's members, taken one by one so that an error names its field.
struct Fields(Map<String, Value>);

impl Fields {
    fn take<T: DeserializeOwned>(&mut self, name: &str) -> Result<Option<T>> {
        serde_json::from_value(self.0.remove(name).unwrap_or_default())
            .with_context(|| format!("\"{name}\""))
    }

    /// `wanted` says what to give in place of a blank.
    fn text(&mut self, name: &str, wanted: &str) -> Result<Option<String>> {
        let text: Option<String> = self.take(name)?;
        let is_blank = text.as_ref().is_some_and(|it| it.trim().is_empty());
        ensure!(!is_blank, "\"{name}\" is blank; give {wanted}");
        Ok(text)
    }

    fn list<T: DeserializeOwned>(&mut self, name: &str) -> Result<Vec<T>> {
        Ok(self.take(name)?.unwrap_or_default())
    }
}

fn ensure_inside(field: &str, file: &str) -> Result<()> {
    let normal = path::normalise(file, Style::Unix);
    let is_inside = !path::is_absolute(file)
        && normal
            .split('/')
            .next()
            .is_some_and(|first| !first.is_empty() && first != "..");
    ensure!(
        is_inside,
        "\"{field}\": {} is not a path inside the workspace; make it relative, without '..'",
        quote(file)
    );
    Ok(())
}
