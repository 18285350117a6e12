//! The settings of `hindsight-cline`: its file, and the variables that outrank it.

use std::collections::BTreeMap;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::http::{BaseUrl, Server};
use crate::load;
use crate::privacy::{escape, shown};
use crate::sessions::Machine;

#[derive(Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    hindsight_api_url: String,
    api_port: u16,
    hindsight_api_token: String,
    bank_id: String,
    bank_id_prefix: String,
    dynamic_bank_id: bool,
    dynamic_bank_granularity: Vec<String>,
    agent_name: String,
    #[serde(skip)]
    user: String,
    pub auto_recall: bool,
    pub auto_retain: bool,
    pub debug: bool,
    pub(super) recall_budget: String,
    pub(super) recall_max_tokens: usize,
    pub(super) recall_types: Vec<String>,
    pub(super) recall_max_query_chars: usize,
    pub(super) recall_context_turns: usize,
    pub(super) recall_prompt_preamble: String,
    recall_timeout: f64,
    retain_timeout: f64,
    pub(super) retain_context: String,
    pub(super) retain_tags: Vec<String>,
    pub(super) retain_metadata: BTreeMap<String, Value>,
    pub(super) bank_mission: Option<String>,
    pub(super) retain_mission: Option<String>,
}

/// Where a run took place, which a dynamic bank's id is made of.
#[derive(Clone, Copy)]
pub struct Origin<'a> {
    pub project: Option<&'a str>,
    pub session: Option<&'a str>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            hindsight_api_url: String::new(),
            api_port: 9077,
            hindsight_api_token: String::new(),
            bank_id: "cline".into(),
            bank_id_prefix: String::new(),
            dynamic_bank_id: false,
            dynamic_bank_granularity: Vec::new(),
            agent_name: "cline".into(),
            user: "anonymous".into(),
            auto_recall: true,
            auto_retain: true,
            debug: false,
            recall_budget: "mid".into(),
            recall_max_tokens: 1024,
            recall_types: vec!["world".into(), "experience".into()],
            recall_max_query_chars: 800,
            recall_context_turns: 1,
            recall_prompt_preamble: "Notes from earlier sessions follow. Use what bears on this task, and trust the newer of two that differ.".into(),
            recall_timeout: 10.0,
            retain_timeout: 15.0,
            retain_context: "cline".into(),
            retain_tags: vec!["{task_id}".into()],
            retain_metadata: BTreeMap::new(),
            bank_mission: None,
            retain_mission: None,
        }
    }
}

impl Settings {
    /// A broken file is an error: the defaults might send a run to the wrong bank.
    pub fn read(machine: &Machine, url: Option<&BaseUrl>) -> Result<Self> {
        let path = machine.home.join(".hindsight").join("cline.json");
        let mut settings = Self::default();
        if path.exists() {
            let parsed = load::read_json(&path).and_then(|text| Self::parse(&text));
            settings = parsed.with_context(|| shown(&path))?;
        }
        settings.take_variables(|name| machine.var(&format!("HINDSIGHT_{name}")));
        if let Some(url) = url {
            settings.hindsight_api_url = url.to_string();
        }
        Ok(settings)
    }

    /// No message repeats a value, which may be the token.
    fn parse(text: &str) -> Result<Self> {
        let Value::Object(mut all) = serde_json::from_str(text)? else {
            bail!("expected a JSON object");
        };
        all.retain(|_, value| !value.is_null());
        for (key, value) in &all {
            let alone = Map::from_iter([(key.clone(), value.clone())]);
            if Self::deserialize(alone).is_err() {
                bail!("{} has a value of the wrong type", escape(key));
            }
        }
        Ok(Self::deserialize(all)?)
    }

    fn take_variables<'a>(&mut self, var: impl Fn(&str) -> Option<&'a str>) {
        fn set<T: FromStr>(setting: &mut T, text: Option<&str>) {
            if let Some(value) = text.and_then(|text| text.parse().ok()) {
                *setting = value;
            }
        }
        set(&mut self.hindsight_api_url, var("API_URL"));
        set(&mut self.api_port, var("API_PORT"));
        set(&mut self.hindsight_api_token, var("API_TOKEN"));
        set(&mut self.bank_id, var("BANK_ID"));
        set(&mut self.agent_name, var("AGENT_NAME"));
        set(&mut self.user, var("USER_ID"));
        set(&mut self.recall_budget, var("RECALL_BUDGET"));
        set(&mut self.recall_max_tokens, var("RECALL_MAX_TOKENS"));
        set(
            &mut self.recall_max_query_chars,
            var("RECALL_MAX_QUERY_CHARS"),
        );
        set(&mut self.recall_context_turns, var("RECALL_CONTEXT_TURNS"));
        set(&mut self.recall_timeout, var("RECALL_TIMEOUT"));
        self.bank_mission = var("BANK_MISSION")
            .map(str::to_owned)
            .or(self.bank_mission.take());

        for (switch, name) in [
            (&mut self.dynamic_bank_id, "DYNAMIC_BANK_ID"),
            (&mut self.auto_recall, "AUTO_RECALL"),
            (&mut self.auto_retain, "AUTO_RETAIN"),
            (&mut self.debug, "DEBUG"),
        ] {
            if let Some(text) = var(name) {
                *switch = matches!(&*text.to_lowercase(), "true" | "1" | "yes");
            }
        }
    }

    pub(super) fn server(&self) -> Result<Server> {
        let url = match self.hindsight_api_url.trim() {
            "" => format!("http://localhost:{}", self.api_port),
            url => url.to_owned(),
        };
        let token = self.hindsight_api_token.trim();
        Ok(Server {
            url: url
                .parse()
                .map_err(|flaw| anyhow!("the Hindsight server's address: {flaw}"))?,
            token: Some(token.to_owned()).filter(|it| !it.is_empty()),
        })
    }

    pub(super) fn bank(&self, origin: Origin) -> String {
        let id = match &self.dynamic_bank_granularity[..] {
            _ if !self.dynamic_bank_id && self.bank_id.is_empty() => "cline".into(),
            _ if !self.dynamic_bank_id => self.bank_id.clone(),
            [] => self.dynamic_id(&["agent".into(), "project".into()], origin),
            parts => self.dynamic_id(parts, origin),
        };
        match &*self.bank_id_prefix {
            "" => id,
            prefix => format!("{prefix}-{id}"),
        }
    }

    fn dynamic_id(&self, parts: &[String], origin: Origin) -> String {
        let values = parts.iter().map(|part| match part.as_str() {
            "agent" => &self.agent_name,
            "project" => origin.project.unwrap_or("unknown"),
            "session" => origin.session.unwrap_or("unknown"),
            "user" => &self.user,
            _ => "unknown",
        });
        values.collect::<Vec<&str>>().join("::")
    }

    pub(super) fn recall_timeout(&self) -> Duration {
        timeout(self.recall_timeout)
    }

    pub(super) fn retain_timeout(&self) -> Duration {
        timeout(self.retain_timeout)
    }
}

fn timeout(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds.clamp(0.1, 3600.0)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settings(file: &str, vars: &[(&str, &'static str)]) -> Settings {
        let mut settings = Settings::parse(file).unwrap();
        settings.take_variables(|name| Some(vars.iter().find(|it| it.0 == name)?.1));
        settings
    }

    #[test]
    fn a_bank_is_named_as_hindsight_cline_names_it() {
        let origin = Origin {
            project: Some("shop"),
            session: Some("t1"),
        };
        let dynamic = [("DYNAMIC_BANK_ID", "Yes"), ("USER_ID", "ann")];
        for (file, vars, bank) in [
            ("{}", &[][..], "cline"),
            (r#"{"bankId": null, "unheardOf": 1}"#, &[], "cline"),
            (
                r#"{"bankId": "a", "bankIdPrefix": "p"}"#,
                &[("BANK_ID", "b")],
                "p-b",
            ),
            (r#"{"bankIdPrefix": "p"}"#, &dynamic, "p-cline::shop"),
            (
                r#"{"dynamicBankGranularity": ["user", "session", "moon"]}"#,
                &dynamic,
                "ann::t1::unknown",
            ),
            (
                r#"{"dynamicBankId": true}"#,
                &[("DYNAMIC_BANK_ID", "no")],
                "cline",
            ),
        ] {
            assert_eq!(settings(file, vars).bank(origin), bank, "{file}");
        }
    }

    #[test]
    fn the_server_is_local_unless_one_is_named() {
        let url = |file, vars| settings(file, vars).server().unwrap().url.to_string();
        assert_eq!(url("{}", &[]), "http://localhost:9077");
        assert_eq!(
            url(r#"{"apiPort": 1}"#, &[("API_PORT", "many")]),
            "http://localhost:1"
        );
        assert_eq!(
            url(r#"{"hindsightApiUrl": "https://a/"}"#, &[("API_PORT", "2")]),
            "https://a"
        );
    }

    #[test]
    fn a_flaw_names_its_key_and_not_its_value() {
        let flaw = Settings::parse(r#"{"hindsightApiToken": ["s3cret"]}"#)
            .err()
            .unwrap();
        assert_eq!(
            flaw.to_string(),
            "hindsightApiToken has a value of the wrong type"
        );
    }
}
