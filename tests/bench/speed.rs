//! `cargo bench`: times the whole program, start-up included, on synthetic logs.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::{Value, json};

/// The call with this number, and its result.
type Step = fn(usize) -> [Value; 2];

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let shapes: [(&str, Step); 3] = [
        ("session", session_step),
        ("task", task_step),
        ("failures", failed_step),
    ];
    println!(
        "{:<10} {:>7} {:>10} {:>10}",
        "log", "calls", "kB", "median ms"
    );
    for (name, step) in shapes {
        for calls in [4, 300, 3000, 30_000] {
            let path = folder.path().join("log.json");
            let bytes = write_log(&path, calls, step);
            println!(
                "{name:<10} {calls:>7} {:>10} {:>10.1}",
                bytes / 1000,
                median_ms("--advice", &path)
            );
        }
    }
    let bytes: usize = (0..500)
        .map(|n| {
            write_log(
                &folder.path().join(format!("{n}.messages.json")),
                60,
                session_step,
            )
        })
        .sum();
    println!(
        "{:<10} {:>7} {:>10} {:>10.1}",
        "history",
        "500x60",
        bytes / 1000,
        median_ms("history", folder.path())
    );
}

fn median_ms(argument: &str, path: &Path) -> f64 {
    let time = |_| {
        let started = Instant::now();
        let mut command = Command::new(env!("CARGO_BIN_EXE_clinescope"));
        assert!(
            command
                .arg(argument)
                .arg(path)
                .stdout(Stdio::null())
                .status()
                .unwrap()
                .success()
        );
        started.elapsed().as_secs_f64() * 1000.0
    };
    let mut times: Vec<f64> = (0..9).map(time).collect();
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

/// Returns the file's size.
fn write_log(path: &Path, calls: usize, step: Step) -> usize {
    let messages: Value = (0..calls).flat_map(step).collect();
    let is_task = messages[0]["content"][0]["type"] == "text";
    let text = if is_task {
        messages.to_string()
    } else {
        format!("{:#}", json!({"version": 1, "messages": messages}))
    };
    std::fs::write(path, &text).unwrap();
    text.len()
}

fn code(seed: usize, lines: usize) -> String {
    (0..lines)
        .map(|line| format!("    field_{line} = lookup(\"key_{seed}\", {line})\n"))
        .collect()
}

fn native(tool: &str, input: Value, result: Value) -> [Value; 2] {
    [
        json!({"role": "assistant", "content": [{"type": "tool_use", "id": "a", "name": tool, "input": input}]}),
        json!({"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "content": result}]}),
    ]
}

fn edit(path: &str, n: usize, result: Value) -> [Value; 2] {
    native(
        "editor",
        json!({"path": path, "old_text": code(n, 6), "new_text": code(n + 1, 8)}),
        result.to_string().into(),
    )
}

/// Read, edit, edit, test, over and over.
fn session_step(n: usize) -> [Value; 2] {
    let path = format!("/project/src/module_{}.py", n / 4 % 40);
    match n % 4 {
        0 => native(
            "read_files",
            json!({"files": [path]}),
            json!([{"result": code(n, 250), "success": true}]),
        ),
        3 => native(
            "run_commands",
            json!({"commands": ["pytest -q"]}),
            json!([{"result": "9 passed", "success": true}]),
        ),
        _ => edit(&path, n, json!({"result": "Edited", "success": true})),
    }
}

fn failed_step(n: usize) -> [Value; 2] {
    edit(
        &format!("/project/src/module_{n}.py"),
        n,
        json!({"error": "text not found", "success": false}),
    )
}

fn task_step(n: usize) -> [Value; 2] {
    let path = format!("<path>src/module_{}.py</path>", n / 4 % 40);
    let diff = format!(
        "<diff>\n------- SEARCH\n{}=======\n{}+++++++ REPLACE\n</diff>",
        code(n, 6),
        code(n + 1, 8)
    );
    let (tool, parameters, result) = match n % 4 {
        0 => ("read_file", path, code(n, 250)),
        3 => (
            "execute_command",
            "<command>pytest -q</command>".into(),
            "Command executed.\nOutput:\n9 passed".into(),
        ),
        _ => (
            "replace_in_file",
            path + &diff,
            "The content was successfully saved to it.".into(),
        ),
    };
    let message = |role, text| json!({"role": role, "content": [{"type": "text", "text": text}]});
    [
        message("assistant", format!("<{tool}>{parameters}</{tool}>")),
        message("user", format!("[{tool}] Result:\n{result}")),
    ]
}
