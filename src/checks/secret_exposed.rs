use std::collections::HashSet;
use std::ops::Range;

use rayon::prelude::*;

use super::{Check, Finding, Logs, Method, Objection, Reach, Run, Severity};
use crate::privacy::Phrase;
use crate::privacy::secrets::{self, Secret, SecretKind};
use crate::syntax::file_kind::{self, FileKind};
use crate::syntax::path::file_name;
use crate::syntax::prose;
use crate::syntax::text::tail;
use crate::trajectory::tools::ToolKind;
use crate::trajectory::{Action, Call, File, LogText, Read};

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
    method: Method::Detector(detect),
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Exposure {
    Sent,
    Written,
}

/// A text that may hold a secret.
struct Place<'r> {
    exposure: Exposure,
    text: LogText<'r>,
    file: Option<&'r File>,
    origin: Origin,
}

#[derive(Clone, Copy)]
enum Origin {
    Turn(usize),
    Call(usize),
}

/// Fewer texts than this are not worth another thread.
const MANY: usize = 128;

fn detect(run: &Run) -> Vec<Finding> {
    let mut places = Vec::new();
    for (index, turn) in run.turns.iter().enumerate() {
        let origin = Origin::Turn(index);
        places.push(Place::sent(turn.words().into(), None, origin));
        places.extend(in_reads(&turn.attachments, origin));
        for call in turn.calls.clone() {
            places.extend(in_call(&run.calls[call], Origin::Call(call)));
        }
    }
    places.retain(|it| {
        it.file
            .is_none_or(|file| !holds_only_examples(&file.spelling))
    });
    let search = |place: &Place| live_secrets(&place.text.read());
    // With many logs the threads are busy already, and one that waited here would open another.
    let found: Vec<_> = match places.len() < MANY || rayon::current_thread_index().is_some() {
        true => places.iter().map(search).collect(),
        false => places.par_iter().map(search).collect(),
    };

    // Each is reported once for each exposure.
    let mut seen = HashSet::new();
    let report = |(place, secrets): (&Place, Vec<(String, &'static str)>)| {
        let mut kinds = Vec::new();
        for (value, kind) in secrets {
            if seen.insert((place.exposure, value)) && !kinds.contains(&kind) {
                kinds.push(kind);
            }
        }
        (!kinds.is_empty()).then(|| place.finding(run, &kinds))
    };
    places.iter().zip(found).filter_map(report).collect()
}

fn in_reads<'r>(reads: &'r [Read], origin: Origin) -> Vec<Place<'r>> {
    let shown = |read: &'r Read| {
        Some(Place::sent(
            read.content.as_ref()?.text.clone(),
            Some(&read.file),
            origin,
        ))
    };
    reads.iter().filter_map(shown).collect()
}

fn in_call<'r>(call: &'r Call, origin: Origin) -> Vec<Place<'r>> {
    match &call.action {
        Action::Read(reads) => in_reads(reads, origin),
        Action::Edit(_) => {
            let changes = call
                .accepted_edit()
                .into_iter()
                .flat_map(|edit| &edit.changes);
            let in_source =
                changes.filter(|change| FileKind::of(&change.target().spelling) == FileKind::Code);
            let written = in_source.flat_map(|change| {
                change.splices().map(move |splice| Place {
                    exposure: Exposure::Written,
                    text: splice.new.into(),
                    file: Some(change.target()),
                    origin,
                })
            });
            written.collect()
        }
        // The answer is the next turn's prompt.
        _ if matches!(call.kind, Some(ToolKind::Converse | ToolKind::Finish)) => Vec::new(),
        _ => call
            .response
            .iter()
            .map(|text| Place::sent(text.clone(), None, origin))
            .collect(),
    }
}

impl<'r> Place<'r> {
    fn sent(text: LogText<'r>, file: Option<&'r File>, origin: Origin) -> Self {
        Self {
            exposure: Exposure::Sent,
            text,
            file,
            origin,
        }
    }

    fn finding(&self, run: &Run, kinds: &[&str]) -> Finding {
        let verb = if kinds.len() == 1 { "was" } else { "were" };
        let fate = match self.exposure {
            Exposure::Sent => "sent to the model",
            Exposure::Written => "written into source",
        };
        let finding =
            Finding::note(format!("{} {verb} {fate}", kinds.join(" and "))).in_file(self.file);
        let finding = match (self.origin, self.file) {
            (_, Some(_)) => finding,
            (Origin::Turn(_), None) => finding.shown_by("in the user's message".into()),
            (Origin::Call(call), None) => {
                let call = &run.calls[call];
                let subject = call
                    .commands()
                    .next()
                    .map_or(Phrase::name(&call.tool), |it| Phrase::quote(&it.line));
                finding.shown_by(Phrase::from("in the result of ") + subject)
            }
        };
        match self.origin {
            Origin::Turn(turn) => Finding {
                turn: Some(turn),
                ..finding
            },
            Origin::Call(call) => finding.at(call),
        }
    }
}

/// Each that may be live, with the name of its kind.
fn live_secrets(text: &str) -> Vec<(String, &'static str)> {
    // A web app's Firebase or Maps key is public by design.
    let is_public = |value: &str| {
        value.starts_with("AIza") && prose::mentions_any(text, &["firebase", "maps.google"])
    };
    // A signed token that a server handed out expires by itself.
    let is_a_session = |at: &Range<usize>| {
        text[at.clone()].starts_with("eyJ")
            && !prose::mentions_any(tail(&text[..at.start], 40), &["key"])
    };
    let live = |secret: Secret| {
        let (value, kind) = (&text[secret.range.clone()], name(secret.kind)?);
        (!is_a_session(&secret.range) && secrets::looks_real(value) && !is_public(value))
            .then(|| (value.into(), kind))
    };
    secrets::find(text).into_iter().filter_map(live).collect()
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
