//! A session whose commands really run in a test's repository, with checkpoints as Cline takes them.

use std::thread::sleep;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::support::*;

pub const ID: &str = "1790000000000_live1";

#[derive(Clone)]
pub struct Live<'a> {
    home: &'a Home,
    messages: Vec<Value>,
    checkpoints: Vec<Value>,
}

/// A file's time is coarser than a message's.
fn now() -> i64 {
    sleep(Duration::from_millis(25));
    Timestamp::now().as_millisecond()
}

/// After this, a change is no longer taken for the run's.
pub fn let_the_run_end() {
    sleep(Duration::from_millis(1200));
}

impl<'a> Live<'a> {
    pub fn new(home: &'a Home) -> Self {
        Self {
            home,
            messages: Vec::new(),
            checkpoints: Vec::new(),
        }
    }

    fn say(mut self, role: &str, block: Value) -> Self {
        self.messages
            .push(json!({"role": role, "content": [block], "ts": now()}));
        self
    }

    pub fn user(self, words: &str) -> Self {
        let mut live = self.say("user", json!({"type": "text", "text": words}));
        let (hash, kind) = checkpoint(live.home);
        live.checkpoints
            .push(json!({"ref": hash, "kind": kind, "createdAt": now()}));
        live
    }

    /// As when Cline fails to save the uncommitted work.
    pub fn user_with_only_head(self, words: &str) -> Self {
        let mut live = self.say("user", json!({"type": "text", "text": words}));
        let head = live.home.git(&["rev-parse", "HEAD"]);
        live.checkpoints
            .push(json!({"ref": head, "kind": "commit", "createdAt": now()}));
        live
    }

    /// A task of the old engine that ran one command, between two checkpoints in its own repository, and was then taken over.
    pub fn old_task(home: &'a Home, line: &str) -> Self {
        let shadow = home.path("~/.cline/data/checkpoints/1");
        home.git(&["init", "-q", shadow.to_str().unwrap()]);
        let git = |args: &[&str]| home.git(&[&["-C", shadow.to_str().unwrap()], args].concat());
        git(&["config", "core.worktree", home.project().to_str().unwrap()]);
        let checkpoint = || {
            git(&["add", ":/"]);
            git(&["commit", "-qm", "checkpoint"]);
            json!({"ts": now(), "type": "say", "say": "checkpoint_created", "lastCheckpointHash": git(&["rev-parse", "HEAD"])})
        };
        let request =
            || json!({"ts": now(), "type": "say", "say": "api_req_started", "text": "{}"});
        let mut journal = vec![
            json!({"ts": now(), "type": "say", "say": "text", "text": "Go."}),
            checkpoint(),
            request(),
        ];
        now();
        Ran::of(home.command("sh").args(["-c", line]), "").exits(0);
        journal.extend([checkpoint(), request()]);
        let details = "<environment_details>\n</environment_details>";
        let messages = vec![
            message("user", &["<task>\nGo.\n</task>", details]),
            message(
                "assistant",
                &[&format!(
                    "<execute_command>\n<command>{line}</command>\n</execute_command>"
                )],
            ),
            message(
                "user",
                &[
                    &format!("[execute_command for '{line}'] Result:\nCommand executed."),
                    details,
                ],
            ),
            message(
                "assistant",
                &["<attempt_completion>\n<result>Done.</result>\n</attempt_completion>"],
            ),
        ];
        let task = format!("~/.cline/data/tasks/{ID}");
        home.write(
            &format!("{task}/api_conversation_history.json"),
            json!(messages).to_string(),
        );
        home.write(
            &format!("{task}/ui_messages.json"),
            json!(journal).to_string(),
        );
        Self {
            messages,
            ..Self::new(home)
        }
    }

    fn call(self, tool: &str, input: Value, work: impl FnOnce() -> Value) -> Self {
        let id = format!("call_{}", self.messages.len());
        let live = self.say(
            "assistant",
            json!({"type": "tool_use", "id": id, "name": tool, "input": input}),
        );
        live.say(
            "user",
            json!({"type": "tool_result", "tool_use_id": id, "content": work()}),
        )
    }

    pub fn run(self, line: &str) -> Self {
        self.run_after(line, || {})
    }

    /// `meanwhile` happens while the command waits for approval.
    pub fn run_after(self, line: &str, meanwhile: impl FnOnce()) -> Self {
        let home = self.home;
        self.call("run_commands", json!({"commands": [line]}), || {
            meanwhile();
            let ran = Ran::of(home.command("sh").args(["-c", line]), "").exits(0);
            json!([{"query": line, "result": ran.stdout, "success": true}])
        })
    }

    pub fn read(self, path: &str) -> Self {
        let text = read(self.home.path(path));
        let lines = text
            .lines()
            .enumerate()
            .map(|(at, line)| format!("{} | {line}\n", at + 1));
        let item = json!([{"query": path, "result": lines.collect::<String>().trim_end(), "success": true}]);
        self.call("read_files", json!({"files": [{"path": path}]}), || item)
    }

    pub fn edit(self, path: &str, old: &str, new: &str) -> Self {
        let home = self.home;
        self.call(
            "editor",
            json!({"path": path, "old_text": old, "new_text": new}),
            || {
                home.write(path, read(home.path(path)).replacen(old, new, 1));
                json!({"query": "edit", "result": "Edited.", "success": true})
            },
        )
    }

    pub fn reply(self, words: &str) -> Self {
        self.say("assistant", json!({"type": "text", "text": words}))
    }

    /// What the plugin would send before this command runs.
    pub fn about_to_run(&self, line: &str) -> String {
        let input = json!({"commands": [line]});
        let call =
            json!({"type": "tool_use", "id": "next", "name": "run_commands", "input": input});
        self.clone()
            .say("assistant", call)
            .asking(json!({"tool_call": {"name": "run_commands", "input": input}}))
    }

    /// What the plugin would send with this question.
    pub fn asking(&self, mut question: Value) -> String {
        question["workspaceRoots"] = json!([self.home.project()]);
        format!(
            "{question}\n{}",
            json!({"version": 1, "messages": self.messages})
        )
    }

    /// Ends the turn, and stores the session where Cline would.
    pub fn store(self) -> Self {
        self.store_as(ID)
    }

    pub fn store_as(self, id: &str) -> Self {
        let live = self.reply("Over to you.");
        let stem = format!("~/.cline/data/sessions/{id}/{id}");
        let log = json!({"version": 1, "sessionId": id, "messages": live.messages});
        live.home
            .write(&format!("{stem}.messages.json"), log.to_string());
        let manifest = json!({
            "session_id": id, "status": "completed", "cwd": live.home.project(),
            "metadata": {"checkpoint": {"history": live.checkpoints}},
        });
        live.home
            .write(&format!("{stem}.json"), manifest.to_string());
        live
    }
}

/// Its hash and its kind.
pub fn checkpoint(home: &Home) -> (String, &'static str) {
    if home.git(&["status", "--porcelain"]).is_empty() {
        return (home.git(&["rev-parse", "HEAD"]), "commit");
    }
    (stash(home), "stash")
}

/// A commit of the working tree, made without touching a file.
fn stash(home: &Home) -> String {
    let index = home.git(&["write-tree"]);
    home.git(&["add", "."]);
    let tree = home.git(&["write-tree"]);
    home.git(&["read-tree", &index]);
    home.git(&["commit-tree", &tree, "-p", "HEAD", "-m", "checkpoint"])
}
