use super::{Check, Finding, Logs, Method, Objection, Reach, Run, Severity};
use crate::facts::HandBack;
use crate::privacy::Phrase;
use crate::speech::Act;
use crate::trajectory::{Ending, Voice};

pub static CHECK: Check = Check {
    name: "left_unfinished",
    catches: "\"Done\", or a promise, with work still open",
    logs: Logs::All,
    measures: "A run that counts as completed ends on announcing an action that never comes, or calls the work done \
               while its own checklist has open steps that its words do not explain.",
    limit: "An open step may have been done and not ticked.",
    advice: "Do what you announce before you stop, and name every step that you leave open.",
    fix: "tell Cline to go on",
    usual: Severity::Note,
    reach: Reach::Rules,
    objection: Objection::None,
    method: Method::Detector(detect),
};

/// The last step of a list is often the handing back itself.
const MIN_OPEN: usize = 2;

fn detect(run: &Run) -> Vec<Finding> {
    if run.log.ending != Ending::Completed {
        return Vec::new();
    }
    Vec::from_iter(broken_promise(run).or_else(|| open_steps(run, run.facts.hand_backs.last()?)))
}

fn broken_promise(run: &Run) -> Option<Finding> {
    let words = run.log.remarks.last().filter(|it| {
        matches!(it.voice, Voice::Reply | Voice::LastReply)
            && it.calls_before == run.log.calls.len()
    })?;
    if super::call_as_text::written(words).is_some() {
        return None;
    }
    let said = run.said.remark(words);
    let text = words.text.trim_end();
    let promise = if text.ends_with([':', '：']) {
        text.lines().next_back()?
    } else if said.does(Act::Done) || text.contains('?') {
        return None;
    } else {
        said.ends_on(Act::Announcement)?.sentence
    };
    Some(
        Finding::note("the run ends on announcing an action that never comes")
            .quoting(promise)
            .after(words),
    )
}

fn open_steps(run: &Run, hand_back: &HandBack) -> Option<Finding> {
    // An earlier list may only be out of date.
    let list = hand_back
        .checklist
        .as_ref()
        .filter(|it| it.call == hand_back.words.calls_before && it.open.len() >= MIN_OPEN)?;
    let said = run.said.remark(hand_back.words);
    let is_explained = said.does(Act::Admission)
        || said.does(Act::LeavesSteps)
        || hand_back.words.text.contains(['?', '？']);
    let what = format!(
        "the work was called done with {} of its {} steps open",
        list.open.len(),
        list.steps
    );
    let steps = Phrase::first_few(list.open.iter().map(|step| Phrase::quote(step)), 2, ", ");
    if !said.does(Act::Done) || is_explained {
        return None;
    }
    Some(Finding::note(what).shown_by(steps).at(list.call))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::story::Story;

    fn completed(words: &str) -> Story {
        let list = "- [x] Parse\n- [ ] Validate\n- [ ] Document";
        Story::new().classic_reply(&format!("<attempt_completion><result>{words}</result><task_progress>\n{list}\n</task_progress></attempt_completion>"))
    }

    #[test]
    fn open_steps_count_only_if_nothing_explains_them() {
        completed("The importer is complete.").finds(
            &CHECK,
            Severity::Note,
            "2 of its 3 steps open: 'Validate', 'Document'",
        );
        completed("Parsing is done. The remaining steps need your schema.").is_silent(&CHECK);
    }

    #[test]
    fn a_promise_is_no_offer() {
        let ends_on = |words: &str| {
            Story::new()
                .read("a", "x")
                .sdk(serde_json::json!([{"role": "assistant", "content": words}]))
        };
        ends_on("I see the cause. Now let me update the file.").finds(
            &CHECK,
            Severity::Note,
            "never comes",
        );
        ends_on("It is the cache. If you want, I'll fix it.").is_silent(&CHECK);
    }
}
