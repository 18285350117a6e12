//! Text from a log never shows a secret, and never starts a line.

use serde_json::{Value, json};

use crate::support::*;

/// Each command that prints anything from the log `a.messages.json`, in each of its formats.
fn all_output(home: &Home) -> Vec<String> {
    let commands = [
        "a.messages.json --verbose --advice",
        "gate a.messages.json --fail-on note",
        "compare a.messages.json",
        "history .",
    ];
    let in_format = |command: &str, format| {
        let ran = home.run(
            &command
                .split(' ')
                .chain(["--format", format])
                .collect::<Vec<_>>(),
        );
        assert!(!ran.stdout.is_empty(), "{command}: {ran:#?}");
        ran.stdout + &ran.stderr
    };
    let outputs = commands
        .map(|command| ["text", "json", "markdown"].map(|format| in_format(command, format)));
    let junit = in_format(commands[1], "junit");
    let daily =
        ["diff", "cost", "handoff", "show"].map(|command| home.run(&[command, "a.messages.json"]));
    let daily = daily.map(|ran| ran.stdout + &ran.stderr);
    outputs
        .into_iter()
        .flatten()
        .chain([junit])
        .chain(daily)
        .collect()
}

/// A log with `text` in every place that holds text.
fn log_full_of(text: &str) -> Value {
    let edit = json!({"path": text, "old_text": text, "new_text": "x"});
    let mut log = one_call("editor", edit, json!({"success": false, "error": text}));
    let mut run = one_call(
        "run_commands",
        json!([text]),
        json!({"query": "", "success": false, "error": text}),
    );
    let messages = log["messages"].as_array_mut().unwrap();
    messages[0]["modelInfo"] = json!({"id": text});
    messages.insert(0, message("user", &[text]));
    messages.append(run["messages"].as_array_mut().unwrap());
    messages
        .push(json!({"role": "assistant", "content": text, "metadata": {"displayRole": "error"}}));
    log["sessionId"] = text.into();
    log["origin"] = json!({"source": text});
    log["system_prompt"] = format!("<env>\nWorking Directory: {text}\n</env>").into();
    log
}

#[test]
fn no_command_prints_a_secret_wherever_the_text_is_cut() {
    let home = Home::new();
    let (key, password) = (made_up_secret("anthropic"), "quokkawombat");
    for padding in [0, 70, 170] {
        let text = format!("{} db://me:{password}@host {key}", "a".repeat(padding));
        home.write("a.messages.json", log_full_of(&text).to_string());
        for output in all_output(&home) {
            for part in [&password[..4], &key[13..18], &key[key.len() - 5..]] {
                assert!(!output.contains(part), "{output}");
            }
        }
    }
}

#[test]
fn no_text_from_a_log_starts_a_line() {
    let home = Home::new();
    home.write("a.messages.json", log_full_of("::error::x").to_string());
    for output in all_output(&home) {
        assert!(
            !output
                .lines()
                .any(|line| line.trim_start().starts_with("::")),
            "{output}"
        );
    }
}

#[test]
fn markdown_shows_no_home_folder_and_links_no_issue() {
    let home = Home::new();
    let text = r"Fix GH-12 in /home/annika/shop and C:\Users\annika\shop";
    home.write("a.messages.json", log_full_of(text).to_string());
    for command in [&["--verbose"][..], &["gate", "--fail-on", "note"]] {
        let ran = home.run(&[command, &["a.messages.json", "--format", "markdown"]].concat());
        ran.prints("~/shop").omits("annika").omits("GH-12");
    }
}
