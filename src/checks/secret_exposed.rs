use std::collections::HashSet;

use super::assessment::describe_call;
use super::{Check, Finding, Logs, Method, Objection, Reach, Run, Severity};
use crate::knowledge::tools::ToolKind;
use crate::privacy::Phrase;
use crate::privacy::secrets::{self, SecretKind};
use crate::syntax::file_kind::{self, FileKind};
use crate::syntax::path::file_name;
use crate::syntax::prose;
use crate::trajectory::{Action, Call, File, LogText, Trajectory};

pub static CHECK: Check = Check {
    name: "secret_exposed",
    catches: "A key sent to the model or put in code",
    logs: Logs::All,
    measures: "A real-looking key, token or private key was sent to the model, or written into source. It says which kind \
               and where, so that you can change it, and never the value.",
    limit: "It knows a key by its issuer's prefix or by the name beside it. It passes over stock values, passwords with no \
            digit, tests and examples, and cannot tell whether a key is live.",
    advice: "Do not read files that hold secrets or write a secret into code; refer to it by an environment variable.",
    fix: "the provider has seen it: replace the secret, and keep its file out of Cline's reach",
    usual: Severity::Note,
    reach: Reach::MidRun(
        "Take the secret out of the file, and read it from an environment variable.",
    ),
    objection: Objection::None,
    method: Method::Detector(|run: &Run| secrets_in(run.log)),
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Exposure {
    Sent,
    Written,
}

/// The secrets that were reported, so that each is reported once for each exposure.
#[derive(Default)]
struct Seen(HashSet<(Exposure, String)>);

/// It needs no ledger, so it can go on while that is made.
pub fn secrets_in(log: &Trajectory) -> Vec<Finding> {
    let (mut seen, mut findings) = (Seen::default(), Vec::new());
    for (index, turn) in log.turns.iter().enumerate() {
        let in_prompt = seen.first_seen(Exposure::Sent, turn.words(), None);
        let attached = turn
            .attachments
            .iter()
            .filter_map(|read| seen.in_result(&read.content.as_ref()?.text, Some(&read.file)));
        let of_the_user = in_prompt
            .map(|it| it.shown_by("in the user's message".into()))
            .into_iter()
            .chain(attached);
        findings.extend(of_the_user.map(|finding| Finding {
            turn: Some(index),
            ..finding
        }));
        for call in turn.calls.clone() {
            findings.extend(
                seen.in_call(&log.calls[call])
                    .into_iter()
                    .map(|finding| finding.at(call)),
            );
        }
    }
    findings
}

impl Seen {
    fn in_call(&mut self, call: &Call) -> Vec<Finding> {
        match &call.action {
            Action::Read(reads) => {
                let shown = reads
                    .iter()
                    .filter_map(|read| Some((&read.content.as_ref()?.text, &read.file)));
                shown
                    .filter_map(|(text, file)| self.in_result(text, Some(file)))
                    .collect()
            }
            Action::Edit(_) => {
                let changes = call
                    .accepted_edit()
                    .into_iter()
                    .flat_map(|edit| &edit.changes);
                let in_source = changes
                    .filter(|change| FileKind::of(&change.target().spelling) == FileKind::Code);
                let written = in_source.flat_map(|change| {
                    change.splices().map(|splice| (splice.new, change.target()))
                });
                written
                    .filter_map(|(text, file)| self.first_seen(Exposure::Written, text, Some(file)))
                    .collect()
            }
            // The answer is the next turn's prompt.
            _ if matches!(call.kind, Some(ToolKind::Converse | ToolKind::Finish)) => Vec::new(),
            _ => {
                let findings = call
                    .response
                    .iter()
                    .filter_map(|text| self.in_result(text, None));
                findings
                    .map(|finding| {
                        finding.shown_by(Phrase::from("in the result of ") + describe_call(call))
                    })
                    .collect()
            }
        }
    }

    fn in_result(&mut self, text: &LogText, file: Option<&File>) -> Option<Finding> {
        // The search sees through JSON's escapes, so only a text that holds a secret is decoded.
        if text
            .undecoded()
            .is_some_and(|it| !secrets::holds_a_real_one(it))
        {
            return None;
        }
        self.first_seen(Exposure::Sent, &text.read(), file)
    }

    fn first_seen(
        &mut self,
        exposure: Exposure,
        text: &str,
        file: Option<&File>,
    ) -> Option<Finding> {
        if file.is_some_and(|file| holds_only_examples(&file.spelling))
            || !secrets::holds_a_real_one(text)
        {
            return None;
        }
        // A web app's Firebase or Maps key is public by design.
        let is_public = |value: &str| {
            value.starts_with("AIza") && prose::mentions_any(text, &["firebase", "maps.google"])
        };
        let mut kinds: Vec<&str> = Vec::new();
        for secret in secrets::find_real(text) {
            let (value, kind) = (&text[secret.range], name(secret.kind));
            let is_new = !is_public(value) && self.0.insert((exposure, value.into()));
            kinds.extend(kind.filter(|kind| is_new && !kinds.contains(kind)));
        }
        let verb = if kinds.len() == 1 { "was" } else { "were" };
        let place = if exposure == Exposure::Sent {
            "sent to the model"
        } else {
            "written into source"
        };
        if kinds.is_empty() {
            return None;
        }
        Some(Finding::note(format!("{} {verb} {place}", kinds.join(" and "))).in_file(file))
    }
}

fn name(kind: SecretKind) -> Option<&'static str> {
    match kind {
        SecretKind::Issued(name) => Some(name),
        SecretKind::PrivateKey => Some("a private key"),
        SecretKind::UrlPassword => Some("a password in a URL"),
        SecretKind::Named => Some("a password or token"),
        SecretKind::Doubtful | SecretKind::Opaque => None,
    }
}

fn holds_only_examples(path: &str) -> bool {
    let name = file_name(path);
    file_kind::is_test(path)
        || prose::mentions_any(name, &["example", "sample", "template", ".test"])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::story::Story;
    use crate::privacy::secrets::samples::{RANDOM, github, private_key};

    #[test]
    fn says_which_kind_and_where_once() {
        let settings = format!("{{\n\"a\":\n\"{}\"}}", github());
        let read_twice = Story::new()
            .read("mcp.json", &settings)
            .tidied()
            .read("mcp.json", &settings);
        read_twice.finds(
            &CHECK,
            Severity::Note,
            "call 0: 'mcp.json' a GitHub token was sent to the model",
        );
        Story::new().run("cat id", 0, &private_key()).finds(
            &CHECK,
            Severity::Note,
            "in the result of 'cat id'",
        );
        Story::new()
            .create("a.py", &settings)
            .finds(&CHECK, Severity::Note, "written into source");
        Story::new()
            .create(
                "a.js",
                &format!("const key = process.env.MAPS_KEY || '{RANDOM}'"),
            )
            .finds(
                &CHECK,
                Severity::Note,
                "a password or token was written into source",
            );
        Story::asked(&github()).finds(&CHECK, Severity::Note, "in the user's message");
        Story::new()
            .read(".env", &format!("DB_PASSWORD={RANDOM}"))
            .finds(&CHECK, Severity::Note, "a password or token");
    }

    #[test]
    fn is_silent_on_made_up_and_public_values() {
        let firebase = format!("firebase.init({{apiKey: 'AI{}{RANDOM}Xk9'}})", "za");
        Story::new()
            .read("a.test.js", &github())
            .read("README.md", &github().replace("R2mX", "xxxx"))
            .read(".env", "DB_PASSWORD=changeme\nPORT=1")
            .read("a.py", &format!("build = '{RANDOM}'"))
            .read("app.js", &firebase)
            .is_silent(&CHECK);
    }
}
