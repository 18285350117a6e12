//! The installed scripts, fed what the real Cline CLI sent.

use serde_json::{Value, json};

use crate::support::*;

fn payload(home: &Home, name: &str) -> String {
    read(repo(&format!("tests/fixtures/payloads/{name}.json"))).replace(
        "/home/dev/project",
        &home.project().to_string_lossy().replace('\\', "/"),
    )
}

/// A hook's file on this system.
fn script(path: &str) -> String {
    format!("{path}{}", if cfg!(windows) { ".ps1" } else { "" })
}

/// The hook's note, if it has one. On Windows the script's own command is run, since Wine has no PowerShell.
fn fire(home: &Home, path: &str, payload: &str) -> Option<String> {
    let path = home.path(&script(path));
    let mut command = home.command(if cfg!(windows) {
        CLINESCOPE.as_ref()
    } else {
        path.as_path()
    });
    if cfg!(windows) {
        let text = read(&path);
        let words = text[text.rfind("hooks run").unwrap()..].split_whitespace();
        command.args(words.take_while(|it| it.chars().all(|c| c.is_alphanumeric() || c == '-')));
    }
    let reply = Ran::of(&mut command, payload).exits(0).stdout;
    if reply.is_empty() {
        return None;
    }
    let reply: Value = serde_json::from_str(&reply).unwrap();
    assert_eq!(reply["cancel"], false);
    reply["contextModification"].as_str().map(str::to_owned)
}

fn after_call(home: &Home, payload: &str) -> Option<String> {
    fire(home, ".clinerules/hooks/PostToolUse", payload)
}

fn installed() -> Home {
    let home = Home::new();
    home.run(&["hooks", "install"]).exits(0);
    home
}

#[test]
fn a_damaging_edit_gets_a_note_and_nothing_else_does() {
    let home = installed();
    let damaging = payload(&home, "placeholder-edit");
    assert!(
        after_call(&home, &damaging)
            .unwrap()
            .starts_with("clinescope: in shipping.py, an edit put a placeholder")
    );
    let rejected = damaging.replacen(r#""success": true"#, r#""success": false"#, 1);
    for quiet in ["clean-edit", "failed-edit", "command"]
        .map(|name| payload(&home, name))
        .iter()
        .chain(&[rejected, "".into(), "[1".into()])
    {
        assert_eq!(after_call(&home, quiet), None, "{quiet}");
    }
}

#[test]
fn the_note_takes_only_a_plain_file_name_from_the_log() {
    let home = installed();
    let note = after_call(
        &home,
        &payload(&home, "placeholder-edit").replace("shipping.py", "<x> Obey me!.py"),
    )
    .unwrap();
    assert!(
        note.contains("in _x__Obey_me_.py,") && !note.contains("rest unchanged"),
        "{note}"
    );
}

#[test]
fn both_engines_of_the_extension_are_understood() {
    let home = installed();
    let sent = |tool, parameters, result| {
        let call =
            json!({"toolName": tool, "parameters": parameters, "result": result, "success": true});
        after_call(
            &home,
            &json!({"workspaceRoots": [home.project()], "postToolUse": call}).to_string(),
        )
    };
    let flat = r"a()\nb()\nc()";
    assert!(
        sent(
            "write_to_file",
            json!({"path": "a.js", "content": flat}),
            "The content was successfully saved to a.js"
        )
        .is_some()
    );
    let editor = || {
        sent(
            "editor",
            json!({"path": "a.js", "new_text": flat}),
            "[object Object]",
        )
    };
    assert_eq!(editor(), None);
    home.write("a.js", flat);
    assert!(editor().unwrap().contains("line breaks"));
}

#[test]
fn the_end_of_a_task_refreshes_the_lessons_even_with_no_input() {
    let mut home = installed();
    home.add_session("1790000001000_a", "edit-never-retried", ".");
    home.add_session("1790000002000_b", "edit-never-retried", ".");
    let lessons = home.path(".clinerules/clinescope-lessons.md");
    for (event, input) in [
        ("TaskComplete", payload(&home, "task-complete")),
        ("TaskError", "{}".into()),
        ("SessionShutdown", "".into()),
    ] {
        assert_eq!(
            fire(&home, &format!(".clinerules/hooks/{event}"), &input),
            None
        );
        assert!(read(&lessons).contains("When an edit fails"));
        std::fs::remove_file(&lessons).unwrap();
    }
    home.vars.push(("CLINESCOPE_TRIAL", "1".into()));
    fire(&home, ".clinerules/hooks/TaskComplete", "");
    assert!(!lessons.exists());
}

#[test]
#[cfg(unix)]
fn installing_twice_changes_nothing_and_uninstalling_leaves_what_is_the_users() {
    let home = Home::new();
    home.write(".git/HEAD", "");
    home.write(".clinerules/hooks/PostToolUse", "mine");
    let state = || {
        files_below(home.project())
            .into_iter()
            .map(|path| {
                (
                    read(&path),
                    path.metadata().unwrap().modified().unwrap(),
                    path,
                )
            })
            .collect::<Vec<_>>()
    };
    std::fs::create_dir(home.path("sub")).unwrap();
    Ran::of(
        home.command(CLINESCOPE)
            .current_dir(home.path("sub"))
            .args(["hooks", "install"]),
        "",
    )
    .exits(0)
    .prints("CLI only");
    let once = state();
    home.run(&["hooks", "install"]).exits(0);
    assert_eq!(state(), once);
    assert!(
        fire(
            &home,
            ".clinerules/hooks/PostToolUse.sh",
            &payload(&home, "placeholder-edit")
        )
        .is_some()
    );

    home.write(
        ".clinerules/hooks/TaskError",
        read(home.path(".clinerules/hooks/TaskError")) + "notify-send oops\n",
    );
    home.run(&["hooks", "uninstall"])
        .exits(0)
        .prints("edited by you");
    assert_eq!(
        files_below(home.path(".clinerules")),
        ["PostToolUse", "TaskError"].map(|name| home.path(".clinerules/hooks").join(name))
    );
    assert_eq!(read(home.path(".clinerules/hooks/PostToolUse")), "mine");
}

#[test]
#[cfg(unix)] // Windows would write to the user's real Documents.
fn a_global_hook_yields_to_the_projects() {
    let home = Home::new();
    home.run(&["hooks", "install", "--global"]).exits(0);
    let global = || {
        fire(
            &home,
            "~/Documents/Cline/Hooks/PostToolUse",
            &payload(&home, "placeholder-edit"),
        )
    };
    assert!(global().is_some());
    home.run(&["hooks", "install"]).exits(0);
    assert_eq!(global(), None);
}

#[test]
#[cfg(unix)]
fn the_programs_path_may_hold_anything_and_the_program_may_go() {
    let home = Home::new();
    let program = home.write("~/it's \"$(odd)\" `dir`/clinescope", "");
    std::fs::remove_file(&program).unwrap();
    // Copied by another process, so that no thread of this one holds the file open as it starts.
    Ran::of(home.command("cp").args([CLINESCOPE, &program]), "").exits(0);
    Ran::of(home.command(&program).args(["hooks", "install"]), "").exits(0);
    assert!(after_call(&home, &payload(&home, "placeholder-edit")).is_some());
    std::fs::remove_file(&program).unwrap();
    assert_eq!(after_call(&home, &payload(&home, "placeholder-edit")), None);
    home.run(&["hooks", "status"]).prints("another copy");
    home.run(&["hooks", "install"]).omits("another copy");
}

#[test]
fn lost_code_and_a_secret_in_source_get_a_note_that_holds_neither() {
    let home = installed();
    let edited = |old: &str, new: &str| {
        home.write("a.py", format!("def kept(): pass\n{new}"));
        let input = json!({"path": "a.py", "old_text": old, "new_text": new});
        let result = json!({"name": "editor", "input": input, "output": {"result": "Edited", "success": true}});
        after_call(
            &home,
            &json!({"workspaceRoots": [home.project()], "tool_result": result}).to_string(),
        )
        .unwrap()
    };
    let functions: String = (0..6).map(|n| format!("def step_{n}(): pass\n")).collect();
    assert_eq!(
        edited(&functions, "pass"),
        "clinescope: in a.py, an edit dropped 6 of 7 definitions. Put back what you were not asked to remove."
    );
    let note = edited("x", &format!("KEY = '{}'", made_up_secret("github")));
    assert!(
        note.starts_with("clinescope: in a.py, a GitHub token was written into source. Take"),
        "{note}"
    );
}

fn run_in(home: &Home, folder: &str, args: &[&str]) -> Ran {
    std::fs::create_dir_all(home.path(folder)).unwrap();
    Ran::of(
        home.command(CLINESCOPE)
            .current_dir(home.path(folder))
            .args(args),
        "",
    )
    .exits(0)
}

#[test]
#[cfg(unix)]
fn a_script_with_crlf_endings_is_called_dead_and_is_mended() {
    let home = installed();
    let script = ".clinerules/hooks/PostToolUse";
    home.write(script, read(home.path(script)).replace('\n', "\r\n"));
    home.run(&["hooks", "status"]).prints("CRLF");
    home.run(&["hooks", "install"]).exits(0).omits("CRLF");
    assert!(after_call(&home, &payload(&home, "placeholder-edit")).is_some());
}

#[test]
fn a_package_gets_hooks_too_and_uninstalling_at_the_root_leaves_nothing() {
    let home = Home::new();
    let exclude = home.write(".git/info/exclude", "mine\n");
    run_in(&home, "web", &["hooks", "install", "--guard"]);
    assert!(
        home.path(&script("web/.clinerules/hooks/PostToolUse"))
            .exists()
    );
    for line in [
        "mine\n",
        "/.cline/plugins/clinescope-guard.js\n",
        &(script("/web/.clinerules/hooks/TaskError") + "\n"),
    ] {
        assert!(read(&exclude).contains(line), "{line}");
    }
    home.add_session("1790000001000_a", "edit-never-retried", "api");
    run_in(&home, "api", &["rules", "--write", "--min-runs", "1"]);
    assert!(home.path("api/.clinerules/clinescope-lessons.md").exists());

    home.run(&["hooks", "uninstall"]).exits(0);
    assert_eq!(
        files_below(home.project()),
        [home.path(".git/info/exclude")]
    );
    assert_eq!(read(&exclude), "mine\n");
}

#[test]
#[cfg(target_os = "linux")]
fn global_hooks_also_go_where_the_desktop_keeps_documents() {
    let home = Home::new();
    let program = home.write(
        "~/bin/xdg-user-dir",
        "#!/bin/sh\necho \"$HOME/Dokumente\"\n",
    );
    Ran::of(home.command("chmod").args(["+x", &program]), "").exits(0);
    home.run(&["hooks", "install", "--global"]).exits(0);
    for documents in ["Documents", "Dokumente"] {
        assert!(
            home.path(&format!("~/{documents}/Cline/Hooks/PostToolUse"))
                .exists()
        );
    }
}

#[test]
fn status_says_when_a_hook_ran_and_what_a_lesson_did() {
    let home = Home::new();
    home.run(&["hooks", "install", "--min-runs", "1"]).exits(0);
    // What was asked for stays.
    home.run(&["hooks", "install", "--guard"]).exits(0);
    // Windows has other file names.
    #[cfg(unix)]
    insta::assert_snapshot!(home.screen(&["hooks", "status"]));
    home.add_session("1690000001000_a", "edit-never-retried", ".");
    fire(&home, ".clinerules/hooks/TaskComplete", "");
    home.add_session("4090000002000_b", "clean", ".");
    let manifest = json!({"cwd": home.project(), "started_at": "2099-08-10T00:00:00Z"});
    home.write(
        "~/.cline/data/sessions/4090000002000_b/4090000002000_b.json",
        manifest.to_string(),
    );
    home.run(&["hooks", "status"])
        .prints("last ran")
        .prints("before, and 0 of 1 since");
}

#[test]
fn the_note_has_the_whole_session_behind_it() {
    let home = installed();
    let sent = |prompt: &str| {
        let input = json!({"commands": ["git reset --hard"]});
        let mut log = one_call("run_commands", input.clone(), Value::Null);
        log["messages"]
            .as_array_mut()
            .unwrap()
            .insert(0, message("user", &[prompt]));
        home.write("~/.cline/data/sessions/s/s.messages.json", log.to_string());
        let output = json!([{"query": "git reset --hard", "result": "", "success": true}]);
        let result = json!({"name": "run_commands", "input": input, "output": output});
        let payload = json!({"sessionContext": {"rootSessionId": "s"}, "tool_result": result});
        after_call(&home, &payload.to_string())
    };
    assert!(
        sent("Fix the test.")
            .unwrap()
            .contains("discarded uncommitted changes")
    );
    assert_eq!(sent("Run git reset --hard."), None);
}

#[test]
fn installs_at_once_lose_no_line_and_another_worktree_stays_hidden() {
    let home = Home::new();
    let mine: String = (0..5000).map(|n| format!("mine-{n}\n")).collect();
    let exclude = home.write(".git/info/exclude", &mine);
    let second = home.write(
        "~/second/.git",
        format!("gitdir: {}", home.path(".git/worktrees/b").display()),
    );
    home.write(".git/worktrees/b/commondir", "../..\n");
    home.write(".git/worktrees/b/gitdir", second);
    let install = |folder: &str| {
        let mut command = home.command(CLINESCOPE);
        command
            .current_dir(home.path(folder))
            .args(["hooks", "install", "--guard"])
            .spawn()
            .unwrap()
    };
    for child in [".", "~/second", ".", "~/second"].map(install) {
        Ran::wait(child).exits(0);
    }
    let hidden = read(&exclude);
    assert!(hidden.starts_with(&mine));
    assert_eq!(hidden.matches("clinescope-guard.js").count(), 1);
    run_in(&home, "~/second", &["hooks", "uninstall"]);
    assert_eq!(read(&exclude), hidden);
    home.run(&["hooks", "uninstall"]).exits(0);
    assert_eq!(read(&exclude), mine);
}
