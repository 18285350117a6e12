use super::{Blame, Check, Finding, Kind, Reach, Run, Severity};
use crate::trajectory::Ending;

pub static CHECK: Check = Check {
    name: "run_aborted",
    measures: "The run ended on a provider error, the mistake limit or a loop stop; the model never replied; or the \
               log is cut off. A note for a sub-agent, a cancelled run, or a log that just stops.",
    limit: "Cline stores no stop reason, so it is inferred. A run that is still going looks like one that stopped.",
    advice: "The last run stopped before it finished. Check the state of the files that it touched, then go on in \
             smaller steps.",
    reach: Reach::Report,
    kind: Kind::Detector(detect),
};

fn detect(run: &Run) -> Vec<Finding> {
    let mut finding = match &run.ending {
        Ending::Normal => return Vec::new(),
        Ending::ProviderError(error) => Finding {
            blame: Blame::Cline,
            ..Finding::problem("the run ended on a provider error").quoting(error)
        },
        Ending::OutputLimit => {
            Finding::problem("the run ended because the model kept reaching its output token limit")
        }
        Ending::MistakeLimit => {
            Finding::problem("Cline stopped the run after too many mistakes in a row")
        }
        Ending::LoopStop => Finding::problem("Cline stopped the run for repeating one call"),
        Ending::NoReply => Finding::problem("the model never replied"),
        Ending::CutOff => Finding::problem("the log is cut off in mid-write"),
        Ending::Cancelled => Finding::note("the run was cancelled or timed out"),
        Ending::Unfinished => {
            Finding::note("the log stops in mid-work: the run was killed, or is still going")
        }
    };
    finding.call = run.calls.len().checked_sub(1);
    if run.session.lead.is_some() {
        finding.severity = Severity::Note;
    }
    vec![finding]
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
        Story::new().sdk(error()).fires(&CHECK, "'402 No credit'");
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
    fn a_task_may_wait_for_its_user_but_a_session_that_stops_is_a_note() {
        Story::new()
            .classic("<read_file><path>a</path></read_file>", "")
            .is_silent(&CHECK);
        Story::new().read("a", "x").sdk(json!([])).finds(
            &CHECK,
            Severity::Note,
            "stops in mid-work",
        );
    }
}
