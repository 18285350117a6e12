//! The commands of a working day, in a large repository and on a machine with many sessions.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::{clinescope, logs, timed};

const FILES: usize = 50_000;
const OTHER_SESSIONS: usize = 2000;
/// About 5 MB.
const CALLS_BEFORE_A_HOOK: usize = 1300;

pub fn print_times() {
    let home = tempfile::tempdir().unwrap();
    let home = home.path();
    fs::write(
        home.join(".gitconfig"),
        "[user]\nname = dev\nemail = dev@example.com\n",
    )
    .unwrap();
    for n in 0..OTHER_SESSIONS {
        store(
            home,
            &format!("17900000{n:05}_other"),
            json!([]),
            json!({"cwd": home.join("other")}),
        );
    }
    for files in [500, FILES] {
        let project = home.join(format!("project-{files}"));
        repository(&project, files);
        run_that_edits(home, &project);
        git(&project, &["add", "-A"]);
        println!("\n{files} files, beside {OTHER_SESSIONS} sessions of other projects");
        row("git status", timed(|| drop(git(&project, &["status"]))));
        for line in [
            "--latest",
            "gate --latest --fail-on stop",
            "gate --staged",
            "--base HEAD",
            "diff",
            "undo --dry-run",
        ] {
            let mut command = clinescope(home);
            command.current_dir(&project).args(line.split(' '));
            row(
                line,
                timed(|| assert!(command.status().unwrap().success(), "{line}")),
            );
        }
    }
    println!("\na session of 5 MB, in the repository of 500 files");
    time_hooks(home, &home.join("project-500"));
}

fn row(name: &str, ms: f64) {
    println!("{name:<40} {ms:>10.1}");
}

fn git(project: &Path, args: &[&str]) -> String {
    let mut git = Command::new("git");
    git.args([
        "-c",
        "user.name=dev",
        "-c",
        "user.email=dev@example.com",
        "-c",
        "gc.auto=0",
    ]);
    let output = git.current_dir(project).args(args).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8_lossy(&output.stdout).trim().into()
}

fn repository(project: &Path, files: usize) {
    for n in 0..files {
        let folder = project.join(format!("part_{}", n / 100));
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join(format!("file_{n}.py")), format!("x = {n}\n")).unwrap();
    }
    // Git reads each file again that is as new as its index.
    sleep(Duration::from_millis(1100));
    git(project, &["init", "-q"]);
    git(project, &["add", "-A"]);
    git(project, &["commit", "-qm", "start"]);
}

fn store(home: &Path, id: &str, messages: Value, mut manifest: Value) {
    let folder = home.join(".cline/data/sessions").join(id);
    fs::create_dir_all(&folder).unwrap();
    let log = json!({"version": 1, "sessionId": id, "messages": messages});
    fs::write(folder.join(format!("{id}.messages.json")), log.to_string()).unwrap();
    manifest["session_id"] = id.into();
    fs::write(folder.join(format!("{id}.json")), manifest.to_string()).unwrap();
}

fn run_that_edits(home: &Path, project: &Path) {
    let now = || {
        sleep(Duration::from_millis(30));
        Timestamp::now().as_millisecond()
    };
    let say = |role, block| json!({"role": role, "content": [block], "ts": now()});
    let id = format!("{}_bench", now());
    let prompt = say("user", json!({"type": "text", "text": "Raise x."}));
    let checkpoint =
        json!({"ref": git(project, &["rev-parse", "HEAD"]), "kind": "commit", "createdAt": now()});
    let line = "sed -i s/0/9/ part_0/file_0.py";
    let call = say(
        "assistant",
        json!({"type": "tool_use", "id": "a", "name": "run_commands", "input": {"commands": [line]}}),
    );
    now();
    fs::write(project.join("part_0/file_0.py"), "x = 9\n").unwrap();
    let result = say(
        "user",
        json!({"type": "tool_result", "tool_use_id": "a", "content": [{"result": "", "success": true}]}),
    );
    let reply = say("assistant", json!({"type": "text", "text": "Done."}));
    let manifest = json!({"status": "completed", "cwd": project, "metadata": {"checkpoint": {"history": [checkpoint]}}});
    store(home, &id, json!([prompt, call, result, reply]), manifest);
}

fn time_hooks(home: &Path, project: &Path) {
    const ID: &str = "1790000000000_hooks";
    logs::session(home, CALLS_BEFORE_A_HOOK);
    let log = fs::read_to_string(home.join(logs::LOG)).unwrap();
    let messages = serde_json::from_str::<Value>(&log).unwrap()["messages"].take();
    store(
        home,
        ID,
        messages,
        json!({"cwd": project, "status": "running"}),
    );
    let reset = json!({"name": "run_commands", "input": {"commands": ["git reset --hard"]}});
    let submit = json!({"name": "submit_and_exit", "input": {"summary": "All tests pass."}});
    let edit = json!({"name": "editor", "input": {"path": "a.py", "new_text": "x = 1"}, "output": {"result": "Edited", "success": true}});
    for (name, event, key, call) in [
        (
            "the guard, on git reset --hard",
            "Guard",
            "tool_call",
            reset,
        ),
        ("the guard, on a submit", "Guard", "tool_call", submit),
        ("the note after an edit", "PostToolUse", "tool_result", edit),
    ] {
        let question = json!({key: call, "workspaceRoots": [project], "sessionContext": {"rootSessionId": ID}});
        let live = if event == "Guard" { &*log } else { "" };
        let input = home.join("input");
        fs::write(&input, format!("{question}\n{live}")).unwrap();
        let mut command = clinescope(home);
        command.current_dir(project).args(["hooks", "run", event]);
        let answer = || {
            command.stdin(Stdio::from(File::open(&input).unwrap()));
            assert!(command.status().unwrap().success());
        };
        row(name, timed(answer));
    }
}
