//! For tests: tells a run once, writes it in both formats, and holds a check to the same answer in each.

use serde_json::{Value, json};

use super::{Assessment, Cell, Check, Expectations, Run, Severity};
use crate::load::Log;

#[derive(Clone, Default)]
pub struct Story {
    sdk: Vec<Value>,
    classic: Vec<Value>,
    pub expected: Expectations,
}

const SAVED: &str = "The content was successfully saved to the file.";

fn classic_error(error: &str) -> String {
    format!("The tool execution failed with the following error:\n<error>\n{error}\n</error>")
}

fn verdict(result: Result<&str, &str>) -> Value {
    json!({"query": "", "result": result.unwrap_or(""), "error": result.err(), "success": result.is_ok()})
}

impl Story {
    pub fn new() -> Self {
        Self::asked("Get on with it.")
    }

    pub fn asked(task: &str) -> Self {
        let classic = format!(
            "<task>\n{task}\n</task><environment_details># Current Working Directory (/w/app) Files\n</environment_details>"
        );
        Self::default().message("user", json!(task), &classic)
    }

    pub fn planning() -> Self {
        let classic = "<task>Plan it.</task><environment_details># Current Mode\nPLAN MODE\n\
                       # Current Working Directory (/w/app) Files\n</environment_details>";
        Self::default().message(
            "user",
            json!("<user_input mode=\"plan\">Plan it.</user_input>"),
            classic,
        )
    }

    fn message(mut self, role: &str, sdk: Value, classic: &str) -> Self {
        self.sdk.push(json!({"role": role, "content": sdk}));
        self.classic
            .push(json!({"role": role, "content": [{"type": "text", "text": classic}]}));
        self
    }

    /// Each side is a tool, its input and its result.
    fn call(self, sdk: (&str, Value, Value), classic: (&str, &[(&str, &str)], &str)) -> Self {
        let (tool, parameters, result) = classic;
        let parameters: String = parameters
            .iter()
            .map(|(name, value)| format!("<{name}>\n{value}\n</{name}>\n"))
            .collect();
        let call = json!([{"type": "tool_use", "id": "a", "name": sdk.0, "input": sdk.1}]);
        let answer = json!([{"type": "tool_result", "tool_use_id": "a", "content": sdk.2, "is_error": sdk.2.is_string().then_some(true)}]);
        self.message(
            "assistant",
            call,
            &format!("<{tool}>\n{parameters}</{tool}>"),
        )
        .message("user", answer, &format!("[{tool}] Result:\n{result}"))
    }

    pub fn user(self, words: &str) -> Self {
        self.message(
            "user",
            json!(words),
            &format!("<feedback>\n{words}\n</feedback>"),
        )
    }

    /// A message with no call.
    pub fn reply(self, text: &str) -> Self {
        self.message("assistant", json!(text), text)
    }

    pub fn finish(self, words: &str) -> Self {
        self.message(
            "assistant",
            json!(words),
            &format!("<attempt_completion><result>{words}</result></attempt_completion>"),
        )
    }

    pub fn read(self, path: &str, text: &str) -> Self {
        self.call(
            (
                "read_files",
                json!({"files": [path]}),
                json!([verdict(Ok(text))]),
            ),
            ("read_file", &[("path", path)], text),
        )
    }

    fn replace(self, path: &str, (old, new): (&str, &str), sdk: Value, classic: &str) -> Self {
        let diff = format!("------- SEARCH\n{old}\n=======\n{new}\n+++++++ REPLACE");
        let input = json!({"path": path, "old_text": old, "new_text": new});
        self.call(
            ("editor", input, sdk),
            (
                "replace_in_file",
                &[("path", path), ("diff", &diff)],
                classic,
            ),
        )
    }

    pub fn edit(self, path: &str, old: &str, new: &str) -> Self {
        self.replace(path, (old, new), verdict(Ok("Edited")), SAVED)
    }

    pub fn failed_edit(self, path: &str, error: &str) -> Self {
        self.replace(path, ("a", "b"), verdict(Err(error)), &classic_error(error))
    }

    /// An edit whose quoted text Cline does not find.
    pub fn miss(self, path: &str, old: &str, new: &str) -> Self {
        let classic = format!("The SEARCH block:\n{old}\n...does not match anything in the file.");
        self.replace(
            path,
            (old, new),
            verdict(Err("text not found")),
            &classic_error(&classic),
        )
    }

    pub fn denied_edit(self, path: &str) -> Self {
        self.replace(
            path,
            ("a", "b"),
            json!("Tool execution denied by user."),
            "The user denied this operation.",
        )
    }

    pub fn create(self, path: &str, text: &str) -> Self {
        let sdk = (
            "editor",
            json!({"path": path, "new_text": text}),
            verdict(Ok("File created successfully at: x")),
        );
        self.call(
            sdk,
            ("write_to_file", &[("path", path), ("content", text)], SAVED),
        )
    }

    /// Replaces a whole file, which only the classic tools can.
    pub fn overwrite(self, path: &str, text: &str) -> Self {
        let sdk = (
            "write_to_file",
            json!({"path": path, "content": text}),
            verdict(Ok("")),
        );
        self.call(
            sdk,
            ("write_to_file", &[("path", path), ("content", text)], SAVED),
        )
    }

    /// `result` is what follows Cline's success line, or its error.
    pub fn patch(self, body: &str, result: Result<&str, &str>) -> Self {
        let text = format!("*** Begin Patch\n{body}\n*** End Patch");
        let applied = format!(
            "Successfully applied patch to the following files:\n{}",
            result.unwrap_or("")
        );
        let classic = result.map_or_else(classic_error, |_| applied.clone());
        let sdk = (
            "apply_patch",
            json!({"input": text}),
            verdict(result.map(|_| applied.as_str())),
        );
        self.call(sdk, ("apply_patch", &[("input", &text)], &classic))
    }

    pub fn run(self, command: &str, code: u8, output: &str) -> Self {
        let item = json!([{"result": output, "error": format!("Command exited with code {code}"), "success": code == 0}]);
        let status = if code == 0 {
            "executed successfully (exit code 0)".into()
        } else {
            format!("failed with exit code {code}")
        };
        let classic = format!("Command {status}.\nOutput:\n{output}");
        self.call(
            ("run_commands", json!({"commands": [command]}), item),
            ("execute_command", &[("command", command)], &classic),
        )
    }

    /// Routine commands, none of which changes a file of the project.
    pub fn tidied(self) -> Self {
        let looked = self
            .run("rm -f *.pyc", 0, "")
            .run("git stash list", 0, "")
            .run("git clean -n", 0, "");
        looked.run("rm -r *", 1, "rm: cannot remove: Permission denied")
    }

    pub fn mcp(self) -> Self {
        self.call(
            (
                "files__write",
                json!({}),
                json!([{"type": "text", "text": "ok"}]),
            ),
            ("use_mcp_tool", &[], "ok"),
        )
    }

    /// Messages that only the SDK format has.
    pub fn sdk(mut self, messages: Value) -> Self {
        self.sdk.extend(messages.as_array().unwrap().clone());
        self.classic.clear();
        self
    }

    /// A message and its answer that only the classic format has.
    pub fn classic(self, assistant: &str, user: &str) -> Self {
        Self {
            sdk: Vec::new(),
            ..self
                .message("assistant", Value::Null, assistant)
                .message("user", Value::Null, user)
        }
    }

    /// Adds the editor's state to the last answer, in the classic format.
    pub fn with_details(mut self, details: &str) -> Self {
        let text = format!("<environment_details>\n{details}\n</environment_details>");
        let blocks = self.classic.last_mut().unwrap()["content"].as_array_mut();
        blocks.unwrap().push(json!({"type": "text", "text": text}));
        self
    }

    /// A last message that only the classic format has.
    pub fn classic_reply(self, text: &str) -> Self {
        Self {
            sdk: Vec::new(),
            ..self.reply(text)
        }
    }

    /// What `look` sees in each format that can tell the story.
    pub fn in_each_format<T>(&self, look: impl Fn(&Run) -> T) -> Vec<T> {
        let prompt = "<env>\nWorking Directory: /w/app\n</env>";
        let sdk = json!({"version": 1, "messages": self.sdk, "system_prompt": prompt});
        let told = [(sdk, &self.sdk), (json!(self.classic), &self.classic)].into_iter();
        let whole = told.filter(|(_, messages)| {
            messages
                .first()
                .is_some_and(|first| first["role"] == "user")
        });
        let seen = whole.map(|(log, _)| {
            let log = Log::from_reader("story", log.to_string().as_bytes()).unwrap();
            look(&Run::new(
                &log.trajectory(None).unwrap(),
                &[],
                self.expected.clone(),
            ))
        });
        seen.collect()
    }

    /// The cause of the last call's failure, or nothing, and the evidence for it.
    pub fn last_diagnosis(&self) -> (&'static str, String) {
        let mut all = self.in_each_format(|run| {
            let diagnosis = run.facts.diagnosis(run.log.calls.len() - 1).unwrap();
            (
                diagnosis.cause.map_or("", |cause| cause.into_str()),
                diagnosis.evidence(&run.facts).to_string(),
            )
        });
        assert_eq!(all.first(), all.last(), "the formats disagree");
        all.swap_remove(0)
    }

    /// The assessment, once every format that can tell the story has agreed on it.
    pub fn assess(&self, check: &Check) -> Assessment {
        let mut assessments = self.in_each_format(|run| check.assess(run));
        let gist = |of: &Assessment| {
            let findings: Vec<_> = of
                .findings
                .iter()
                .map(|finding| (finding.severity, finding.file.clone()))
                .collect();
            (of.reading.as_ref().map(|reading| reading.cell), findings)
        };
        assert_eq!(
            assessments.first().map(gist),
            assessments.last().map(gist),
            "the formats disagree"
        );
        assessments.swap_remove(0)
    }

    pub fn cell(&self, check: &Check) -> Option<Cell> {
        self.assess(check).reading.map(|reading| reading.cell)
    }

    /// Asserts exactly one finding, of this severity, whose place and message hold `words`.
    #[track_caller]
    pub fn finds(&self, check: &Check, severity: Severity, words: &str) {
        let findings = self.assess(check).findings;
        let [finding] = &findings[..] else {
            panic!("wanted one finding with {words:?}, got {findings:?}")
        };
        let line = format!("{} {}", finding.place(), finding.message());
        assert!(
            finding.severity == severity && line.contains(words),
            "wanted a {severity:?} with {words:?}, got {finding:?}"
        );
    }

    #[track_caller]
    pub fn fires(&self, check: &Check, words: &str) {
        self.finds(check, Severity::Problem, words);
    }

    #[track_caller]
    pub fn is_silent(&self, check: &Check) {
        let findings = self.assess(check).findings;
        assert!(findings.is_empty(), "{findings:?}");
    }
}
