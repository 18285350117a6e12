use super::assessment::describe_call;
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
    // For each call, the texts that followed it, each with the call that printed it.
    let mut received: Vec<Vec<(usize, &LogText)>> = Vec::new();
    for (index, call) in run.log.calls.iter().enumerate() {
        received.push(call.response.iter().map(|text| (index, text)).collect());
    }
    for late in &run.log.late_outputs {
        if let Some(after) = late.calls_before.checked_sub(1) {
            received[after].push((late.call.unwrap_or(after), &late.text));
        }
    }
    let all = received.iter().enumerate();
    all.filter_map(|(after, texts)| flood(run, after, texts))
        .collect()
}

fn flood(run: &Run, after: usize, texts: &[(usize, &LogText)]) -> Option<Finding> {
    // Counting characters means decoding, and there are never more of them than bytes.
    if texts.iter().map(|(_, it)| it.stored_len()).sum::<usize>() < HUGE {
        return None;
    }
    let chars: usize = texts.iter().map(|(_, it)| it.read().chars().count()).sum();
    if chars < HUGE || !reached_the_model(run, after, chars) {
        return None;
    }
    let what = format!(
        "a result of {},000 characters flooded the context",
        thousands(chars)
    );
    let finding = if chars >= FATAL && is_the_end(run, after) {
        Finding::problem(what + ", and the model never replied")
    } else {
        Finding::note(what)
    };
    let (source, _) = *texts.iter().max_by_key(|(_, text)| text.stored_len())?;
    let call = &run.log.calls[source];
    let mut subject = describe_call(call);
    if source != after {
        subject = Phrase::from(format!("the terminal of call {source}, ")) + subject;
    }
    Some(
        finding
            .shown_by(subject)
            .at(after)
            .in_file(call.files().first().copied()),
    )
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
