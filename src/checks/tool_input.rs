use super::evidence::expectation;
use super::{
    Assessment, Check, Expectation, ExpectedInput, Logs, Method, Objection, Reach, Run, Severity,
};
use crate::syntax::path;
use crate::trajectory::Call;

pub static CHECK: Check = Check {
    name: "tool_input",
    catches: "An expected input never sent",
    logs: Logs::Expecting(Expectation::Inputs),
    measures: "The share of the `--expected-input` pairs that some call carried. A path matches on its ending, \
               anything else as exact text.",
    limit: "It looks at what was sent, not at whether the call worked.",
    advice: "Use the exact files and values that the task names.",
    fix: "check that the right files and values were used",
    usual: Severity::Problem,
    reach: Reach::Report,
    objection: Objection::None,
    method: Method::Score(assess),
};

const PATH_KEYS: [&str; 7] = [
    "path",
    "paths",
    "files",
    "file_path",
    "file_paths",
    "filePath",
    "absolutePath",
];

fn assess(run: &Run) -> Assessment {
    let expected = &run.expected.inputs;
    if expected.is_empty() {
        return Assessment::default();
    }
    let missing = expected
        .iter()
        .filter(|input| !run.log.calls.iter().any(|call| carries(run, call, input)));
    let missing: Vec<String> = missing
        .map(|input| format!("{} {}={}", input.tool, input.key, input.value))
        .collect();
    expectation::assess(expected.len(), &missing, "no call carried these inputs")
}

fn carries(run: &Run, call: &Call, input: &ExpectedInput) -> bool {
    if call.tool != input.tool {
        return false;
    }
    let mut values = call.arguments.values(&input.key);
    if PATH_KEYS.contains(&input.key.as_str()) {
        values.extend(
            call.files()
                .iter()
                .flat_map(|file| [&file.spelling, run.log.files.path(file.id)])
                .map(str::to_owned),
        );
        return values
            .iter()
            .any(|value| path::ends_with(value, &input.value));
    }
    values.contains(&input.value)
        || input.key == "command" && call.commands().any(|command| command.line == input.value)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::checks::story::Story;

    fn score(mut story: Story, tool: &str, key: &str, value: &str) -> Option<f64> {
        story.expected.inputs = [ExpectedInput {
            tool: tool.into(),
            key: key.into(),
            value: value.into(),
        }]
        .into();
        story.cell(&CHECK)?.value()
    }

    #[test]
    fn a_path_matches_on_whole_components_of_its_ending() {
        let story = Story::new().patch("*** Delete File: src/calc.py", Ok(""));
        let scores = ["calc.py", "app/src/calc.py", "alc.py"]
            .map(|path| score(story.clone(), "apply_patch", "path", path));
        assert_eq!(scores, [1.0, 1.0, 0.0].map(Some));
    }

    #[test]
    fn other_values_match_exactly_in_lists_too() {
        let input = json!({"requests": [{"url": "u", "depth": 2}], "tags": ["a", "b"]});
        let story = Story::new()
            .sdk(json!([{"role": "assistant", "content": [{"type": "tool_use", "name": "t", "input": input}]}]));
        let scores = [("url", "u"), ("depth", "2"), ("tags", "b"), ("url", "U")]
            .map(|(key, value)| score(story.clone(), "t", key, value));
        assert_eq!(scores, [1.0, 1.0, 1.0, 0.0].map(Some));
    }
}
