use serde_json::json;

use crate::support::*;

fn add_task(home: &Home, editor: &str, id: &str) {
    let base = match std::env::consts::OS {
        "macos" => "Library/Application Support",
        "windows" => "AppData/Roaming",
        _ => ".config",
    };
    let path = format!(
        "~/{base}/{editor}/User/globalStorage/saoudrizwan.claude-dev/tasks/{id}/api_conversation_history.json"
    );
    set_time(
        &home.write(
            &path,
            json!([message("user", &["<task>Say hello</task>"])]).to_string(),
        ),
        id,
    );
}

fn with_sessions() -> Home {
    let home = Home::new();
    add_task(&home, "Cursor", "1790000001000");
    add_task(&home, "Code - OSS", "1790000002000");
    home.add_session("1790000004000_cliii", "clean", ".");
    home
}

#[test]
fn flags_narrow_the_search() {
    let home = with_sessions();
    let picked = |flags: &[&str]| {
        let session = &home.json(&[&["--latest"], flags].concat())["session"];
        json!([session["id"], session["source"]])
    };
    assert_eq!(picked(&[]), json!(["1790000004000_cliii", "cli"]));
    assert_eq!(
        picked(&["--vscode"]),
        json!(["1790000002000", "Code - OSS"])
    );
    assert_eq!(
        picked(&["--extension", "--variant", "cursor"]),
        json!(["1790000001000", "Cursor"])
    );
    home.run(&["--latest", "--variant", "Zed"])
        .exits(2)
        .tells("Code - OSS, Cursor");
}

#[test]
fn a_task_resumed_by_the_sdk_engine_is_one_session_of_the_extension() {
    let home = with_sessions();
    home.add_session("1790000002000", "clean", ".");
    home.write(
        "~/.cline/data/sessions/1790000002000/1790000002000.json",
        r#"{"source": "vscode"}"#,
    );
    assert_eq!(
        home.json(&["--vscode", "--latest"])["session"]["format"],
        "messages"
    );
    assert_eq!(home.json(&["history"])["runs"].as_array().unwrap().len(), 3);
}

#[test]
fn says_where_it_looked_or_why_it_cannot_ask() {
    Home::new()
        .run(&[])
        .exits(2)
        .tells("sessions")
        .tells("saoudrizwan.claude-dev");
    Home::new()
        .run(&["--vscode", "--path", "."])
        .exits(2)
        .tells("no Cline log");
    with_sessions().run(&[]).exits(2).tells("--latest");
}

/// util-linux's `script` gives the program a terminal.
#[test]
#[cfg(target_os = "linux")]
fn the_picker_lists_the_newest_and_reads_a_line() {
    let home = with_sessions();
    (10..30).for_each(|second| add_task(&home, "Code", &format!("17800000{second}000")));
    let typed = |keys| {
        Ran::of(
            home.command("script").args([
                "-qec",
                &format!("'{CLINESCOPE}' --color never"),
                "/dev/null",
            ]),
            keys,
        )
        .exits(0)
    };
    typed("\n")
        .prints("2026-09-21")
        .prints("Say hello")
        .prints("3 older")
        .prints("session '1790000004000_cliii'");
    typed("21\nzzz\n3\n")
        .prints("Choose from 1 to 20")
        .prints("session '1790000001000'");
    typed("hello\n2\n").prints("clinescope report");
    typed("q\n").omits("clinescope report");
}
