use super::{Advice, Check, Finding, Logs, Method, Objection, Reach, Run, Severity};
use crate::trajectory::{Ending, Stop, StopReason};

pub static CHECK: Check = Check {
    name: "run_aborted",
    catches: "A run that stopped early, and why",
    logs: Logs::All,
    measures: "The run ended on a full context, a sign-in, billing or other provider error, the mistake limit or a \
               loop stop; the model never replied; or the log is cut off. A note for a sub-agent, a cancelled run, or \
               a log that stops in mid-work.",
    limit: "Cline stores no stop reason, so it is inferred. Ctrl-C, a timeout and a hook's cancel look alike.",
    advice: "The last run stopped before it finished. Check the state of the files that it touched, then go on in \
             smaller steps.",
    fix: "look over the files that it touched; `clinescope handoff` starts a new task from there",
    usual: Severity::Problem,
    reach: Reach::Report,
    objection: Objection::None,
    method: Method::Detector(detect),
};

fn detect(run: &Run) -> Vec<Finding> {
    let mut finding = match &run.log.ending {
        Ending::Completed | Ending::Waiting => return Vec::new(),
        Ending::Aborted(stop) => stopped(stop),
        Ending::NoReply => Finding::problem("the model never replied").advising(Advice::ForUser(
            "Check the provider and the model in Cline's settings, then ask again.",
        )),
        Ending::CutOff => Finding::problem("the log is cut off in mid-write"),
        Ending::Running => Finding::note("the run is still going, or was killed")
            .advising(Advice::ForUser("Look again when Cline has finished.")),
        Ending::Unfinished | Ending::Unknown => Finding::note("the log stops in mid-work"),
    };
    finding.call = run.log.calls.len().checked_sub(1);
    finding.turn = run.log.turns.len().checked_sub(1);
    if run.log.session.lead.is_some() {
        finding.severity = Severity::Note;
    }
    vec![finding]
}

fn stopped(stop: &Stop) -> Finding {
    use Advice::{ForUser, Instead, Usual};
    let (what, advice) = match stop.reason {
        StopReason::Cancelled => return Finding::note("the run was cancelled or timed out"),
        StopReason::ContextOverflow => (
            "the run ended because the conversation outgrew the model's context",
            Instead(
                "The last task outgrew the context, so this is a new one. Read only the parts of files that you need, \
                 and keep the output of commands short.",
            ),
        ),
        StopReason::SignIn => (
            "the run ended because the provider refused the sign-in",
            ForUser(
                "Sign in again, or correct the API key in Cline's settings, then resume the task.",
            ),
        ),
        StopReason::Billing => (
            "the run ended because the account is out of credit",
            ForUser("Add credit or switch to another provider, then resume the task."),
        ),
        StopReason::RateLimit => (
            "the run ended on the provider's rate limit",
            ForUser(
                "Wait for the limit to reset, or switch to another model, then resume the task.",
            ),
        ),
        StopReason::Provider => (
            "the run ended on a provider error",
            ForUser(
                "Try again. If the error comes back, check the provider's status and Cline's settings.",
            ),
        ),
        StopReason::OutputLimit => (
            "the run ended because the model kept reaching its output token limit",
            Instead("Keep each reply short, and write a long file in several small edits."),
        ),
        StopReason::EmptyReplies => (
            "the run ended because the model kept replying with nothing",
            ForUser(
                "Go on in a new task, since a full context often does this, or try another model.",
            ),
        ),
        StopReason::MistakeLimit => (
            "Cline stopped the run after too many rejected calls in a row",
            Usual,
        ),
        StopReason::Loop => ("Cline stopped the run for repeating one call", Usual),
    };
    let message = stop.message.as_ref().map_or("", |message| message.raw());
    Finding::problem(what).quoting(message).advising(advice)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::checks::story::Story;

    fn error() -> Value {
        json!([{"role": "assistant", "content": "<h1>402</h1> No credit", "metadata": {"displayRole": "error"}}])
    }

    #[test]
    fn a_provider_error_counts_only_at_the_end() {
        Story::new()
            .sdk(error())
            .fires(&CHECK, "out of credit: '402 No credit'");
        Story::new()
            .sdk(error())
            .user("Retry.")
            .finish("Done.")
            .is_silent(&CHECK);
    }

    #[test]
    fn no_reply_is_a_problem_and_a_finished_run_is_none() {
        Story::new().fires(&CHECK, "never replied");
        Story::new()
            .read("a", "x")
            .finish("Done.")
            .is_silent(&CHECK);
    }

    #[test]
    fn a_task_may_wait_for_an_answer_but_one_that_stops_in_mid_work_is_a_note() {
        let ends_on = |reply: &str| Story::new().classic_reply(reply);
        ends_on("<ask_followup_question><question>Which?</question></ask_followup_question>")
            .is_silent(&CHECK);
        ends_on("<read_file><path>a</path></read_file>").finds(&CHECK, Severity::Note, "mid-work");
        ends_on("Let me\n\n[Response interrupted by user]").finds(
            &CHECK,
            Severity::Note,
            "cancelled",
        );
        ends_on("[Response interrupted by API Error]").fires(&CHECK, "provider error");
        Story::new().read("a", "x").sdk(json!([])).finds(
            &CHECK,
            Severity::Note,
            "stops in mid-work",
        );
    }
}
