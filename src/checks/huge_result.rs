use std::collections::{BTreeMap, HashSet};

use super::{Check, Finding, Logs, Method, Objection, Reach, Run, Severity};
use crate::privacy::Phrase;
use crate::trajectory::{Action, Ending, Engine, LogText, Voice};

pub static CHECK: Check = Check {
    name: "huge_result",
    catches: "A result that floods the context",
    logs: Logs::All,
    measures: "One result of 200,000 characters or more, which every later request pays for again. A problem from \
               500,000, when the model never replied after it.",
    limit: "Some models can take that much. With the new engine it counts only if the next request grew to match.",
    advice: "Check the size of a file or of a command's output first, and take in only the part that you need.",
    fix: "start a new task with `clinescope handoff`, and keep that file or output out of it",
    usual: Severity::Note,
    reach: Reach::Rules,
    objection: Objection::None,
    method: Method::Detector(detect),
};

const HUGE: usize = 200_000;
const FATAL: usize = 500_000;
const MAX_CHARS_PER_TOKEN: usize = 10;

fn detect(run: &Run) -> Vec<Finding> {
    let results = run
        .log
        .calls
        .iter()
        .enumerate()
        .map(|(index, call)| (index, index, &call.response[..]));
    let late = run.log.late_outputs.iter().filter_map(|late| {
        let after = late.calls_before.checked_sub(1)?;
        Some((
            late.call.unwrap_or(after),
            after,
            std::slice::from_ref(&late.text),
        ))
    });
    let mut sizes: BTreeMap<usize, Vec<(usize, &LogText)>> = BTreeMap::new();
    for (source, after, texts) in results.chain(late) {
        let large = texts.iter().filter(|text| text.stored_len() >= HUGE / 20);
        large.for_each(|text| sizes.entry(after).or_default().push((source, text)));
    }
    let mut named = HashSet::new();
    let finding = |(after, texts): (usize, Vec<(usize, &LogText)>)| {
        if texts
            .iter()
            .map(|(_, text)| text.stored_len())
            .sum::<usize>()
            < HUGE
        {
            return None;
        }
        let chars: usize = texts
            .iter()
            .map(|(_, text)| text.read().chars().count())
            .sum();
        let (source, _) = *texts.iter().max_by_key(|(_, text)| text.stored_len())?;
        let is_fatal = chars >= FATAL && is_the_end(run, after);
        if chars < HUGE
            || !reached_the_model(run, after, chars)
            || !named.insert(source) && !is_fatal
        {
            return None;
        }
        let size = format!("a result of {},000 characters", thousands(chars));
        let finding = match is_fatal {
            true => Finding::problem(format!(
                "{size} flooded the context, and the model never replied"
            )),
            false => Finding::note(format!("{size} flooded the context")),
        };
        let call = &run.log.calls[source];
        let subject = call
            .commands()
            .next()
            .map_or(Phrase::name(&call.tool), |it| Phrase::quote(&it.line));
        let lead = if source == after {
            String::new()
        } else {
            format!("the terminal of call {source}, ")
        };
        Some(
            finding
                .shown_by(Phrase::from(lead) + subject)
                .at(after)
                .in_file(call.files().first().copied()),
        )
    };
    sizes.into_iter().filter_map(finding).collect()
}

/// The new engine stores more than it sends. The next request's size tells, and else its limit on what it sends.
fn reached_the_model(run: &Run, call: usize, chars: usize) -> bool {
    let request = run.log.calls[call].request;
    let size = |index: usize| {
        run.log
            .requests
            .get(index)
            .filter(|it| !it.is_a_sum)?
            .usage
            .prompt_tokens()
    };
    match (run.log.session.engine, size(request).zip(size(request + 1))) {
        (Engine::Old, _) => true,
        (Engine::New, Some((before, after))) => {
            after.saturating_sub(before) >= (chars / MAX_CHARS_PER_TOKEN) as u64
        }
        (Engine::New, None) => !matches!(
            run.log.calls[call].action,
            Action::Run(_) | Action::External
        ),
    }
}

/// `2,450` for 2,450,677.
fn thousands(chars: usize) -> String {
    match chars / 1000 {
        small @ ..1000 => small.to_string(),
        large => format!("{},{:03}", large / 1000, large % 1000),
    }
}

fn is_the_end(run: &Run, index: usize) -> bool {
    let request = run.log.calls[index].request;
    let mut later_words = run
        .log
        .remarks_from(run.log.requests[request].calls.end)
        .iter();
    run.log.ending != Ending::Running
        && run
            .log
            .calls
            .last()
            .is_some_and(|last| last.request == request)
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
