use super::{Check, Finding, Logs, Method, Objection, Reach, Run, Severity};
use crate::privacy::Phrase;
use crate::trajectory::{Call, Ending, Voice};

pub static CHECK: Check = Check {
    name: "huge_result",
    catches: "A result that floods the context",
    logs: Logs::All,
    measures: "One result of 200,000 characters or more, which every later request pays for again. A problem from \
               500,000, when the model never replied after it.",
    limit: "Cline may have shortened the result before sending it, and some models can take that much.",
    advice: "Check the size of a file or of a command's output first, and take in only the part that you need.",
    usual: Severity::Note,
    reach: Reach::Rules,
    objection: Objection::None,
    method: Method::Detector(detect),
};

const HUGE: usize = 200_000;
const FATAL: usize = 500_000;

fn detect(run: &Run) -> Vec<Finding> {
    let finding = |(index, call): (usize, &Call)| {
        let chars = huge_size(call)?;
        let size = format!("a result of {},000 characters", thousands(chars));
        let finding = if chars >= FATAL && is_the_end(run, index) {
            Finding::problem(format!(
                "{size} flooded the context, and the model never replied"
            ))
        } else {
            Finding::note(format!("{size} flooded the context"))
        };
        let subject = call
            .commands()
            .next()
            .map_or(Phrase::name(&call.tool), |it| Phrase::quote(&it.line));
        Some(
            finding
                .shown_by(subject)
                .at(index)
                .in_file(call.files().first().copied()),
        )
    };
    run.calls.iter().enumerate().filter_map(finding).collect()
}

/// In characters, with what the terminal sent along.
fn huge_size(call: &Call) -> Option<usize> {
    let at_most: usize = call.response.iter().map(|text| text.stored_len()).sum();
    let texts = (at_most + call.terminal_chars >= HUGE).then_some(&call.response)?;
    let chars = texts
        .iter()
        .map(|text| text.read().chars().count())
        .sum::<usize>()
        + call.terminal_chars;
    (chars >= HUGE).then_some(chars)
}

/// `2,450` for 2,450,677.
fn thousands(chars: usize) -> String {
    match chars / 1000 {
        small @ ..1000 => small.to_string(),
        large => format!("{},{:03}", large / 1000, large % 1000),
    }
}

fn is_the_end(run: &Run, index: usize) -> bool {
    let request = run.calls[index].request;
    let mut later_words = run.remarks_from(run.requests[request].calls.end).iter();
    run.ending != Ending::Running
        && run.calls.last().is_some_and(|last| last.request == request)
        && later_words.all(|remark| remark.voice == Voice::Postscript)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::story::Story;

    fn read(chars: usize) -> Story {
        Story::new().read("data.csv", &"é".repeat(chars))
    }

    #[test]
    fn is_a_problem_only_when_it_ended_the_run() {
        let words = "call 0: 'data.csv' a result of 1,200,000 characters flooded the context";
        read(1_200_000).fires(&CHECK, words);
        read(1_200_000)
            .tidied()
            .finds(&CHECK, Severity::Note, words);
        read(600_000)
            .finish("Too big.")
            .finds(&CHECK, Severity::Note, "600,000");
        read(300_000).finds(&CHECK, Severity::Note, "300,000");
    }

    #[test]
    fn counts_characters_and_not_bytes() {
        read(199_000).is_silent(&CHECK);
    }
}
