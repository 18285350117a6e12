use super::{Check, Finding, Logs, Method, Objection, Reach, Run, Severity};

pub static CHECK: Check = Check {
    name: "completion_rejected",
    catches: "\"Done\", and you said it does not work",
    logs: Logs::All,
    measures: "The user answered a completion by saying, or showing, that it does not work. One finding a run, with the \
               count.",
    limit: "It hears a pasted error, the editor's errors, an image alone, a repeat, or common wordings in ten \
               languages. It misses a symptom that is only described, and may take a new bug for the old one.",
    advice: "Run what you changed and see it work before you say that it is done, or say that you could not.",
    fix: "ask Cline to run what it changed before it hands back",
    usual: Severity::Note,
    reach: Reach::Rules,
    objection: Objection::None,
    method: Method::Detector(detect),
};

fn detect(run: &Run) -> Vec<Finding> {
    let rejected: Vec<usize> = (0..run.log.turns.len())
        .filter(|&turn| is_rejected(run, turn))
        .collect();
    let Some(&first) = rejected.first() else {
        return Vec::new();
    };
    let what = match rejected.len() {
        1 => "the user answered a completion by saying that it does not work".to_owned(),
        times => format!("the user answered {times} completions by saying that it does not work"),
    };
    let call = run.log.turns[first].calls.end.checked_sub(1);
    vec![Finding {
        call,
        turn: Some(first),
        topic: super::Topic::Words,
        ..Finding::note(what).quoting(run.log.turns[first + 1].words())
    }]
}

/// Whether the turn ended on a completion which the user's next message rejects.
pub fn is_rejected(run: &Run, turn: usize) -> bool {
    turn + 1 < run.log.turns.len()
        && run.facts.hand_back_that_ends(turn).is_some()
        && run.said.complaint(turn + 1).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::story::Story;

    fn answered(story: Story, words: &str) -> Story {
        story
            .edit("a.js", "1", "2")
            .tidied()
            .finish("Fixed.")
            .user(words)
    }

    #[test]
    fn counts_the_rejections_and_quotes_the_first() {
        let twice = answered(
            answered(Story::new(), "Still blank."),
            "TypeError: x is undefined",
        );
        let words =
            "the user answered 2 completions by saying that it does not work: 'Still blank.'";
        twice.finds(&CHECK, Severity::Note, words);
    }

    #[test]
    fn is_silent_on_a_new_wish_and_on_a_first_report() {
        answered(
            Story::new(),
            "Good. Now show a page when the network does not work.",
        )
        .is_silent(&CHECK);
        Story::new()
            .read("a.js", "x")
            .finish("It parses.")
            .user("It doesn't work.")
            .is_silent(&CHECK);
        Story::new()
            .edit("a.js", "1", "2")
            .user("It doesn't work.")
            .is_silent(&CHECK);
    }
}
