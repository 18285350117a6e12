//! Sessions of the real extension, and the hooks as the extension calls them.

use serde_json::{Value, json};

use crate::support::*;

/// A session of `fixtures/editor`, stored as one that ran in the project.
pub struct Stored {
    pub id: String,
    folder: String,
}

impl Stored {
    pub fn new(home: &Home, name: &str) -> Self {
        let files = files_below(repo(&format!("tests/fixtures/editor/{name}")));
        let id = files[0].parent().unwrap().file_name().unwrap();
        let id = id.to_str().unwrap().to_owned();
        let kind = if name.starts_with("old-") {
            "tasks"
        } else {
            "sessions"
        };
        let folder = format!("~/.cline/data/{kind}/{id}");
        let project = home.project().to_string_lossy().replace('\\', "/");
        for file in files {
            let name = file.file_name().unwrap().to_str().unwrap();
            // Its process is none of this machine's.
            let text = read(&file).replace("\"pid\"", "\"was\"");
            home.write(
                &format!("{folder}/{name}"),
                text.replace("/home/dev/project", &project),
            );
        }
        Self { id, folder }
    }

    fn change(&self, home: &Home, name: &str, change: impl FnOnce(&mut Value)) {
        let path = format!("{}/{name}", self.folder);
        let mut value = read_json(home.path(&path));
        change(&mut value);
        home.write(&path, value.to_string());
    }

    pub fn set_status(&self, home: &Home, status: &str) {
        self.change(home, &format!("{}.json", self.id), |it| {
            it["status"] = status.into()
        });
    }

    pub fn change_messages(&self, home: &Home, change: impl FnOnce(&mut Vec<Value>)) {
        let name = format!("{}.messages.json", self.id);
        self.change(home, &name, |it| {
            change(it["messages"].as_array_mut().unwrap())
        });
    }
}

fn report_on(name: &str) -> Value {
    let home = Home::new();
    home.json(&[&Stored::new(&home, name).id])
}

#[test]
fn a_misquotation_cites_the_nearest_line() {
    let home = Home::new();
    home.run(&[&Stored::new(&home, "false-claim-one-turn").id])
        .prints("quoted 'return a+b' where line 6 is");
}

#[test]
fn a_takeover_lacks_messages_only_if_some_were_dropped() {
    assert_eq!(report_on("takeover")["verdict"], "clear");
    let home = Home::new();
    let session = Stored::new(&home, "takeover");
    session.change_messages(&home, |it| drop(it.drain(2..6)));
    home.run(&[&session.id]).prints("Cline dropped messages");

    // What follows the gap may be the result of another read.
    let session = Stored::new(&home, "takeover");
    session.change_messages(&home, |it| {
        it[2]["content"][0]["text"] = "[read_file for 'other.py'] Result:\n1 | x".into();
    });
    home.run(&[&session.id]).prints("Cline dropped messages");
}

#[test]
fn restoring_files_takes_back_the_damage_in_those_that_checkpoints_cover() {
    let report = report_on("old-restore-files-only");
    assert_eq!(column(&report["findings"], "check"), "");
    assert_eq!(column(&report["changes"], "path"), "calc.py");
    assert_eq!(report["verdict"], "look");

    for (old, new) in [("calc.py", "bin/calc.py"), ("Out\":true", "Out\":false")] {
        let home = Home::new();
        let task = Stored::new(&home, "old-restore-files-only");
        for file in files_below(home.path(&task.folder)) {
            std::fs::write(&file, read_json(&file).to_string().replace(old, new)).unwrap();
        }
        home.run(&[&task.id]).prints("elided_code");
    }
}

#[test]
fn a_claim_on_tests_that_still_run_is_not_clear_even_with_no_change() {
    assert_eq!(report_on("proceed-while-running")["verdict"], "look");
    let home = Home::new();
    let session = Stored::new(&home, "proceed-while-running");
    session.change_messages(&home, |it| drop(it.drain(1..3)));
    home.run(&[&session.id])
        .prints("Look first: the agent said that tests pass, but they were still running");
}

#[test]
fn a_stop_that_leaves_no_message_is_told_from_the_status() {
    for (name, reason) in [
        ("pretooluse-cancel", json!("cancelled")),
        ("provider-error-after-close", json!("provider")),
        ("abandoned-while-pending", Value::Null),
        ("clean-then-editor-killed", Value::Null),
    ] {
        assert_eq!(report_on(name)["session"]["stop_reason"], reason, "{name}");
    }
}

#[test]
fn a_call_that_awaits_approval_has_changed_nothing() {
    let home = Home::new();
    let session = Stored::new(&home, "abandoned-while-pending");
    session.change_messages(&home, |it| it.truncate(2));
    for (status, changed) in [("running", "notes.txt"), ("pending", "")] {
        session.set_status(&home, status);
        assert_eq!(
            column(&home.json(&[&session.id])["changes"], "path"),
            changed
        );
    }
}

#[test]
fn a_call_that_a_hook_cancelled_has_changed_nothing_unless_the_editor_was_killed() {
    let home = Home::new();
    let session = Stored::new(&home, "pretooluse-cancel");
    session.change_messages(&home, |it| {
        it[3]["content"][0]["input"]["commands"][0] = "rm notes.txt".into()
    });
    let changed = || column(&home.json(&[&session.id])["changes"], "path");
    assert_eq!(changed(), "");
    session.change_messages(&home, |it| {
        it.extend([message("user", &["go on"]), message("assistant", &["OK."])])
    });
    assert_eq!(changed(), "");
    session.change(&home, &format!("{}.json", session.id), |it| {
        it["status"] = "failed".into();
        it["metadata"]["terminal_marker"] = "failed_external_process_exit".into();
    });
    assert_eq!(changed(), "notes.txt");
}

#[test]
fn a_report_ignores_the_call_that_is_running_it() {
    let home = Home::new();
    let session = Stored::new(&home, "workflow-receipt");
    session.set_status(&home, "running");
    for (line, calls, checks) in [
        ("clinescope --latest", 2, "elided_code"),
        ("cd . && clinescope --latest | head -40", 2, "elided_code"),
        ("make; clinescope --latest", 3, "elided_code run_aborted"),
    ] {
        session.change_messages(&home, |it| {
            it.truncate(10);
            it[9]["content"][0]["input"]["commands"][0] = line.into();
        });
        let report = home.json(&[&session.id]);
        assert_eq!(report["calls"].as_array().unwrap().len(), calls, "{line}");
        assert_eq!(column(&report["findings"], "check"), checks, "{line}");
    }
}

#[test]
fn tasks_are_found_in_the_storage_of_further_editors() {
    for base in [
        ".windsurf-server/data",
        ".vscodium-server/data",
        ".var/app/com.visualstudio.code/config/Code",
        "data/code-server",
    ] {
        let mut home = Home::new();
        home.vars
            .push(("XDG_DATA_HOME", home.path("~/data").display().to_string()));
        home.copy(
            &repo("tests/fixtures/editor/old-restore-files-only"),
            &format!("~/{base}/User/globalStorage/saoudrizwan.claude-dev/tasks"),
        );
        home.run(&["--latest"]).exits(0).prints("1798891753105");
    }
}

#[cfg(unix)]
mod hooks {
    use std::path::{Path, PathBuf};

    use super::*;

    const NEW_ENGINE: &str = "conv_1798891091999_a1b2c3d";

    fn installed(flag: &str) -> Home {
        let home = Home::new();
        home.write("notes.txt", "one");
        home.commit();
        home.write("notes.txt", "two");
        home.run(&["hooks", "install", flag]).exits(0);
        home
    }

    /// A stand-in that notes how it was called.
    fn add_editor(home: &Home, name: &str) {
        let script =
            "#!/bin/sh\necho \"${0##*/} $*\" >\"$HOME/note\"; mv \"$HOME/note\" \"$HOME/opened\"\n";
        let source = home.write("~/editor", script);
        let program = home.path(&format!("~/bin/{name}"));
        std::fs::create_dir_all(program.parent().unwrap()).unwrap();
        Ran::of(home.command("install").arg(source).arg(program), "").exits(0);
    }

    /// Waits for the process that a hook left behind.
    fn once_written(path: &Path) -> String {
        for _ in 0..3000 {
            if path.exists() {
                break;
            }
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        read(path)
    }

    fn fire(home: &Home, event: &str, payload: &Value) -> String {
        let script = home.path(&format!(".clinerules/hooks/{event}"));
        Ran::of(&mut home.command(script), &payload.to_string())
            .exits(0)
            .stdout
    }

    fn receipt_file(home: &Home) -> PathBuf {
        let status = home.run(&["hooks", "status"]).stdout;
        let row = status.lines().find_map(|it| it.strip_prefix("Receipt"));
        row.unwrap().trim().into()
    }

    fn turn_ended(words: &str) -> Value {
        let task = json!({"taskMetadata": {"taskId": NEW_ENGINE, "result": words}});
        json!({"hookName": "TaskComplete", "taskId": NEW_ENGINE, "taskComplete": task})
    }

    /// The extension sends each parameter as a string.
    fn about_to_call(tool: &str, parameters: Value) -> Value {
        let call = json!({"toolName": tool, "parameters": parameters});
        json!({"hookName": "PreToolUse", "taskId": NEW_ENGINE, "preToolUse": call})
    }

    fn about_to_run(line: &str) -> Value {
        about_to_call(
            "run_commands",
            json!({"commands": json!([line]).to_string()}),
        )
    }

    fn is_cancelled(home: &Home, payload: &Value) -> bool {
        let reply = fire(home, "PreToolUse", payload);
        !reply.is_empty() && serde_json::from_str::<Value>(&reply).unwrap()["cancel"] == true
    }

    #[test]
    fn a_receipt_that_says_stop_opens_and_git_does_not_see_it() {
        let home = installed("--receipt");
        // What was asked for stays.
        home.run(&["hooks", "install"]).exits(0);
        add_editor(&home, "code");
        Stored::new(&home, "false-claim-one-turn");
        // Another window's task wrote later.
        Stored::new(&home, "clean-then-editor-killed");
        let payload = turn_ended("I fixed both functions and all tests pass.");
        assert_eq!(fire(&home, "TaskComplete", &payload), "");

        let file = receipt_file(&home);
        let opened = once_written(&home.path("~/opened"));
        assert_eq!(opened, format!("code -r {}\n", file.display()));
        assert!(read(&file).contains("**Do not commit: "), "{}", read(&file));
        assert_eq!(home.git(&["status", "--porcelain"]), " M notes.txt");
    }

    #[test]
    fn with_no_editor_the_receipt_is_only_written() {
        let home = installed("--receipt");
        let task = Stored::new(&home, "old-restore-files-only");
        assert_eq!(fire(&home, "TaskComplete", &json!({"taskId": task.id})), "");
        assert!(once_written(&receipt_file(&home)).contains(&task.id));
    }

    #[test]
    fn only_a_stop_in_an_editor_opens_the_receipt() {
        let home = installed("--receipt");
        add_editor(&home, "code");
        let faulty = Stored::new(&home, "false-claim-one-turn");
        Stored::new(&home, "clean-then-editor-killed");
        let of_the_cli = json!({"sessionContext": {"rootSessionId": faulty.id}});
        for (payload, verdict) in [
            (turn_ended("Fixed; 2 tests pass."), "No fault found"),
            (of_the_cli, "Do not commit"),
        ] {
            let mut command = home.command(CLINESCOPE);
            command.args(["hooks", "keep-receipt", "TaskComplete"]);
            Ran::of(&mut command, &payload.to_string()).exits(0);
            assert!(read(receipt_file(&home)).contains(verdict));
        }
        assert!(!home.path("~/opened").exists());
    }

    #[test]
    fn the_guard_cancels_a_discard_until_the_user_asks_for_it() {
        let mut home = installed("--guard");
        add_editor(&home, "code");
        add_editor(&home, "cursor");
        home.vars
            .push(("VSCODE_IPC_HOOK", "/x/Cursor/1-main.sock".into()));
        let session = Stored::new(&home, "pretooluse-cancel");
        session.set_status(&home, "running");
        let reset = about_to_run("git reset --hard");
        assert!(is_cancelled(&home, &reset));
        let opened = once_written(&home.path("~/opened"));
        let page = read(opened.strip_prefix("cursor -r ").unwrap().trim());
        assert!(
            page.contains("discards uncommitted changes in 1 file (notes.txt)"),
            "{page}"
        );
        assert!(page.contains("git reset --hard"), "{page}");

        for (words, is_refused) in [("go on", true), ("Yes, run git reset --hard.", false)] {
            session.change_messages(&home, |it| {
                it.extend([message("user", &[words]), it[3].clone()])
            });
            assert_eq!(is_cancelled(&home, &reset), is_refused, "{words}");
        }
    }

    #[test]
    fn the_guard_cancels_what_is_never_allowed_and_no_lesser_fault() {
        let home = installed("--guard");
        home.write(".clinescope.toml", "protected = [\"notes.txt\"]\n");
        home.write("a.py", "def a():\n    return 1\n");
        let edit = |path: &str, old: &str| {
            let new = "# ... rest of the code unchanged ...";
            about_to_call(
                "editor",
                json!({"path": home.path(path), "old_text": old, "new_text": new}),
            )
        };
        for has_a_session in [false, true] {
            if has_a_session {
                Stored::new(&home, "pretooluse-cancel").set_status(&home, "running");
            }
            assert!(is_cancelled(&home, &edit("notes.txt", "two")));
            assert!(is_cancelled(&home, &about_to_run("rm -rf ~")));
            for harmless in [edit("a.py", "def a():\n    return 1"), about_to_run("ls")] {
                assert_eq!(fire(&home, "PreToolUse", &harmless), "");
            }
        }
    }

    #[test]
    fn the_guard_cancels_no_run_of_the_cli_or_of_the_old_engine() {
        let home = installed("--guard");
        let mut of_the_cli = about_to_run("rm -rf ~");
        of_the_cli["sessionContext"] = json!({"rootSessionId": "1798891091754_hshkw"});
        let mut of_the_old_engine =
            about_to_call("execute_command", json!({"command": "rm -rf ~"}));
        of_the_old_engine["taskId"] = "1798891753105".into();
        for payload in [of_the_cli, of_the_old_engine, Value::Null] {
            assert!(!is_cancelled(&home, &payload), "{payload}");
        }
    }

    #[test]
    fn a_global_install_says_to_reload_the_window() {
        let home = Home::new();
        home.run(&["hooks", "install", "--global"])
            .prints("Reload each editor window");
        home.run(&["hooks", "install"]).omits("Reload");
    }
}
