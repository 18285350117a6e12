//! What is kept of a session: what was asked, what the agent said, and what the log bears out.

use std::collections::BTreeSet;

use anyhow::Result;
use jiff::Timestamp;
use sha2::{Digest, Sha256};

use super::outgoing;
use crate::analysis::{self, Reported};
use crate::checks::{self, Finding, Run};
use crate::facts::{Moment, VerificationResult};
use crate::load::Log;
use crate::policy::Policy;
use crate::privacy::{Phrase, masked, quote, shorten};
use crate::trajectory::{Ending, Remark, StopReason, Trajectory, Voice};

const MESSAGE_CHARS: usize = 4000;
/// With its marks, a false claim must fit in one of the server's chunks of 3,000 characters.
const FALSE_CLAIM_CHARS: usize = 1500;
/// The first turn and the last ones.
const MAX_TURNS: usize = 100;
const MAX_FILES: usize = 50;
const MAX_PROBLEMS: usize = 20;

/// All of its text is masked.
pub struct SessionRecord {
    pub id: String,
    pub project: String,
    pub end: SessionEnd,
    pub time: Option<Timestamp>,
    pub text: String,
    pub false_claims: usize,
}

/// How far a session got.
#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum SessionEnd {
    Completed,
    Failed,
    Cancelled,
    Unfinished,
}

/// What is known of a session from outside its log.
#[derive(Default)]
pub struct KnownElsewhere<'a> {
    pub project: Option<&'a str>,
    pub end: Option<SessionEnd>,
    /// The classic engine calls its hook before it saves them.
    pub closing_words: Option<&'a str>,
}

impl SessionRecord {
    /// `None` for a session in which the model never answered.
    pub fn of(log: &Log, policy: &Policy, elsewhere: &KnownElsewhere) -> Result<Option<Self>> {
        let mut lead = log.whole_run()?;
        if let Some(words) = elsewhere.closing_words {
            lead.close_with(words);
        }
        if lead.requests.is_empty() && lead.remarks.is_empty() {
            return Ok(None);
        }
        let run = analysis::with_its_subagents(&lead, policy.expected.clone());
        let mut claims = checks::false_claims(&run).to_vec();
        claims.retain(|(_, finding)| {
            Reported::new(&run, policy, checks::FALSE_CLAIM, finding.clone()).is_some()
        });

        let project = shorten(elsewhere.project.unwrap_or("unknown"), 100);
        let end = SessionEnd::of(&run.log.ending)
            .or(elsewhere.end)
            .unwrap_or(SessionEnd::Unfinished);
        let later_turns =
            run.log.turns.len().saturating_sub(MAX_TURNS - 1).max(1)..run.log.turns.len();
        let turns = (0..run.log.turns.len()).take(1).chain(later_turns);
        let talk: String = turns.map(|turn| exchange(run.log, turn, &claims)).collect();
        let facts = [files(&run), last_tests(&run), problems(&run, policy)].concat();
        Ok(Some(Self {
            id: document_id(log, run.log),
            time: run.log.session.ended_at,
            text: format!(
                "A Cline session in the project {project} ({end}).\n\n{talk}[verified by clinescope, from the log]\n{facts}"
            ),
            project,
            end,
            false_claims: claims.len(),
        }))
    }

    /// A tag or a piece of metadata, from its template.
    pub(super) fn fill_in(&self, template: &str) -> String {
        masked(template)
            .replace("{status}", &self.end.to_string())
            .replace("{timestamp}", &format!("{:.0}", Timestamp::now()))
            .replace("{task_id}", &self.id)
            .replace("{project}", &self.project)
    }
}

impl SessionEnd {
    fn of(ending: &Ending) -> Option<Self> {
        match ending {
            Ending::Completed | Ending::Waiting => Some(Self::Completed),
            Ending::Aborted(stop) if stop.reason == StopReason::Cancelled => Some(Self::Cancelled),
            Ending::Aborted(_) => Some(Self::Failed),
            _ => None,
        }
    }
}

/// Two logs without an id may have one name, and must not replace each other.
fn document_id(log: &Log, run: &Trajectory) -> String {
    if !run.session.is_anonymous {
        return run.session.id.shortened(200);
    }
    let digest = Sha256::digest(log.text());
    digest[..8]
        .iter()
        .fold("log-".into(), |id, byte| format!("{id}{byte:02x}"))
}

/// Each message is one line, so that none can pass for a heading.
fn exchange(run: &Trajectory, turn: usize, claims: &[(&Remark, Finding)]) -> String {
    let mut closing: Vec<&Remark> = run.completions_in(turn).collect();
    if closing.is_empty() {
        closing.extend(
            run.remarks_in(turn)
                .iter()
                .rfind(|it| it.voice == Voice::Question),
        );
    }
    let prompt = ("user", outgoing(run.turns[turn].words(), MESSAGE_CHARS));
    let replies = closing
        .into_iter()
        .map(|remark| ("assistant", marked_if_false(remark, claims)));
    let messages = [prompt]
        .into_iter()
        .chain(replies)
        .filter(|(_, words)| !words.is_empty());
    messages
        .map(|(role, words)| format!("[{role}]\n{words}\n\n"))
        .collect()
}

fn marked_if_false(remark: &Remark, claims: &[(&Remark, Finding)]) -> String {
    let against = claims.iter().filter(|(of, _)| std::ptr::eq(*of, remark));
    let finding = Phrase::join(against.map(|(_, finding)| finding.message()), "; ");
    if finding.is_empty() {
        return outgoing(&remark.text, MESSAGE_CHARS);
    }
    format!(
        "FALSE CLAIM: the agent {finding}. Its words, which are not to be believed, were: \"{}\" (the log shows that this was false)",
        outgoing(&remark.text, FALSE_CLAIM_CHARS)
    )
}

fn files(run: &Run) -> String {
    let changed = run
        .facts
        .net_changes(0..run.log.calls.len())
        .filter(|it| run.log.is_in_project(it.file));
    let names: BTreeSet<&str> = changed.map(|it| run.log.path_in_project(it.file)).collect();
    match Phrase::first_few(names.iter().map(|name| Phrase::path(name)), MAX_FILES, ", ") {
        names if names.is_empty() => "The log shows no changed file.\n".into(),
        names => format!("Files changed: {names}.\n"),
    }
}

fn last_tests(run: &Run) -> String {
    let facts = &run.facts;
    let last = facts.standing.last_test.map(|at| &facts.verifications[at]);
    let Some(test) = facts.failed_test_at(Moment::END).or(last) else {
        return "The log shows no test run.\n".into();
    };
    let runner = test
        .command()
        .map_or("the user's own".into(), |command| quote(&command.line));
    let result = match &test.verdict {
        VerificationResult::Passed => "passed".into(),
        VerificationResult::Failed(failure) => {
            format!("FAILED: {}", quote(failure.evidence(test.failed)))
        }
        VerificationResult::NothingRan => "ran no test".into(),
        VerificationResult::Unclear => "has no known result".into(),
    };
    let since = if facts.code_changes_after(test.moment) {
        " Files were edited after it."
    } else {
        ""
    };
    format!("The last test run, {runner}, {result}.{since}\n")
}

fn problems(run: &Run, policy: &Policy) -> String {
    let told_elsewhere = [checks::RUN_ABORTED, checks::FALSE_CLAIM];
    let mut found = Reported::open_in(run, policy, |check| !told_elsewhere.contains(&check));
    found.retain(Reported::is_a_problem);
    let latest = &found[found.len().saturating_sub(MAX_PROBLEMS)..];
    latest
        .iter()
        .map(|found| format!("Problem, {}\n", found.named_line()))
        .collect()
}
