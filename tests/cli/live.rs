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
        let home = live.home;
        let (hash, kind) = if home.git(&["status", "--porcelain"]).is_empty() {
            (home.git(&["rev-parse", "HEAD"]), "commit")
        } else {
            (stash(home), "stash")
        };
        live.checkpoints
            .push(json!({"ref": hash, "kind": kind, "createdAt": now()}));
        live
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
        let home = self.home;
        self.call("run_commands", json!({"commands": [line]}), || {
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
        let live = self.reply("Over to you.");
        let stem = format!("~/.cline/data/sessions/{ID}/{ID}");
        let log = json!({"version": 1, "sessionId": ID, "messages": live.messages});
        live.home
            .write(&format!("{stem}.messages.json"), log.to_string());
        let manifest = json!({
            "session_id": ID, "status": "completed", "cwd": live.home.project(),
            "metadata": {"checkpoint": {"history": live.checkpoints}},
        });
        live.home
            .write(&format!("{stem}.json"), manifest.to_string());
        live
    }
}

/// A commit of the working tree, made without touching a file.
fn stash(home: &Home) -> String {
    let index = home.git(&["write-tree"]);
    home.git(&["add", "."]);
    let tree = home.git(&["write-tree"]);
    home.git(&["read-tree", &index]);
    home.git(&["commit-tree", &tree, "-p", "HEAD", "-m", "checkpoint"])
}
