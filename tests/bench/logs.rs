//! Synthetic logs: the usual mix of calls, and shapes that tempt a check into quadratic work.

use std::path::Path;

use serde_json::{Value, json};

pub const LOG: &str = "log.messages.json";
const TEST_FILE: &str = "tests/test_all.py";

/// A call and its result.
type Exchange = [Value; 2];

fn code(first: usize, lines: usize) -> String {
    let line = |n| format!("    field_{n} = lookup(\"item_{n}\", table)\n");
    (first..first + lines).map(line).collect()
}

fn store_session(path: &Path, lead: Option<&str>, exchanges: impl Iterator<Item = Exchange>) {
    let messages: Value = exchanges.flatten().collect();
    let id = path
        .file_name()
        .unwrap()
        .to_str()
        .unwrap()
        .split('.')
        .next();
    let origin = json!({"parentThreadId": lead});
    let log = json!({"version": 1, "sessionId": id, "origin": origin, "messages": messages});
    std::fs::write(path, format!("{log:#}")).unwrap();
}

fn store_task(folder: &Path, exchanges: impl Iterator<Item = Exchange>) {
    let messages: Value = exchanges.flatten().collect();
    std::fs::write(folder.join(LOG), messages.to_string()).unwrap();
}

fn native(tool: &str, input: Value, result: Value) -> Exchange {
    let call = json!({"type": "tool_use", "id": "a", "name": tool, "input": input});
    let result = json!({"type": "tool_result", "tool_use_id": "a", "content": result});
    [
        json!({"role": "assistant", "content": [call]}),
        json!({"role": "user", "content": [result]}),
    ]
}

fn run(line: &str, output: &str) -> Exchange {
    native(
        "run_commands",
        json!({"commands": [line]}),
        json!([{"result": output, "success": true}]),
    )
}

fn edit(path: &str, n: usize, result: Value) -> Exchange {
    let input = json!({"path": path, "old_text": code(n, 6), "new_text": code(n + 6, 8)});
    native("editor", input, result.to_string().into())
}

fn xml(tool: &str, parameters: &str, result: &str) -> Exchange {
    let message = |role, text| json!({"role": role, "content": [{"type": "text", "text": text}]});
    [
        message("assistant", format!("<{tool}>{parameters}</{tool}>")),
        message("user", format!("[{tool}] Result:\n{result}")),
    ]
}

const SAVED: &str = "The content was successfully saved to it.";
const NOT_FOUND: &str = "The tool execution failed with the following error:\n<error>\nThe SEARCH block does not match anything in the file.\n</error>";

fn read(path: &str, text: &str) -> Exchange {
    xml("read_file", &format!("<path>{path}</path>"), text)
}

fn replace(path: &str, old: &str, new: &str, result: &str) -> Exchange {
    let diff = format!("------- SEARCH\n{old}=======\n{new}+++++++ REPLACE");
    xml(
        "replace_in_file",
        &format!("<path>{path}</path><diff>\n{diff}\n</diff>"),
        result,
    )
}

fn write(path: &str, text: &str) -> Exchange {
    xml(
        "write_to_file",
        &format!("<path>{path}</path><content>\n{text}</content>"),
        SAVED,
    )
}

/// Read, edit, edit, test, over and over.
fn usual_work(calls: usize) -> impl Iterator<Item = Exchange> {
    (0..calls).map(|n| {
        let path = format!("/project/src/module_{}.py", n / 4 % 40);
        let text = || json!([{"result": code(n, 250), "success": true}]);
        match n % 4 {
            0 => native("read_files", json!({"files": [path]}), text()),
            3 => run("pytest -q", "9 passed"),
            _ => edit(&path, n, json!({"result": "Edited", "success": true})),
        }
    })
}

pub fn session(folder: &Path, calls: usize) {
    store_session(&folder.join(LOG), None, usual_work(calls));
}

/// Every line holds a word that a secret may stand beside.
pub fn names_of_secrets(folder: &Path, lines: usize) {
    let output = code(0, lines).replace("item_", "key_");
    store_session(
        &folder.join(LOG),
        None,
        [run("cat a.py", &output)].into_iter(),
    );
}

pub fn task(folder: &Path, calls: usize) {
    let step = |n| {
        let path = format!("src/module_{}.py", n / 4 % 40);
        match n % 4 {
            0 => read(&path, &code(n, 250)),
            3 => xml(
                "execute_command",
                "<command>pytest -q</command>",
                "Command executed.\nOutput:\n9 passed",
            ),
            _ => replace(&path, &code(n, 6), &code(n + 6, 8), SAVED),
        }
    };
    store_task(folder, (0..calls).map(step));
}

pub fn failures(folder: &Path, calls: usize) {
    let result = || json!({"error": "text not found", "success": false});
    let step = |n| edit(&format!("/project/src/module_{n}.py"), n, result());
    store_session(&folder.join(LOG), None, (0..calls).map(step));
}

pub fn history(folder: &Path, runs: usize) {
    for n in 0..runs {
        store_session(
            &folder.join(format!("{n}.messages.json")),
            None,
            usual_work(60),
        );
    }
}

/// One long file, and edits from its end to its start, each of which adds a line that the file has elsewhere.
fn edits_of_a_long_file(folder: &Path, path: &str, edits: usize, line: fn(usize) -> String) {
    let text = code(0, 10 * edits) + &(0..edits).map(line).collect::<String>();
    let step = |n| replace(path, &code(10 * n, 4), &(code(10 * n, 1) + &line(n)), SAVED);
    store_task(
        folder,
        [read(path, &text)]
            .into_iter()
            .chain((0..edits).rev().map(step)),
    );
}

pub fn small_edits(folder: &Path, edits: usize) {
    edits_of_a_long_file(folder, "all.py", edits, |_| String::new());
}

pub fn placeholders(folder: &Path, edits: usize) {
    edits_of_a_long_file(folder, "all.py", edits, |n| {
        format!("# ... rest of step {n} ...\n")
    });
}

pub fn markers(folder: &Path, edits: usize) {
    edits_of_a_long_file(folder, TEST_FILE, edits, |n| {
        format!("*** Add File: {n}.py\n")
    });
}

pub fn marker_in_a_big_edit(folder: &Path, lines: usize) {
    let (old, new) = (code(0, lines), code(lines, lines) + "*** End Patch\n");
    store_task(
        folder,
        [read(TEST_FILE, &old), replace(TEST_FILE, &old, &new, SAVED)].into_iter(),
    );
}

pub fn failed_searches(folder: &Path, edits: usize) {
    let step = |n| {
        let quoted = match n % 3 {
            0 => code(10 * n, 4).replace("    ", "  "),
            1 => code(10 * n, 4).replacen("lookup", "look_up", 1),
            _ => format!("invented({n})\n"),
        };
        replace("all.py", &quoted, "pass\n", NOT_FOUND)
    };
    let first = read("all.py", &code(0, 10 * edits));
    store_task(folder, [first].into_iter().chain((0..edits).map(step)));
}

pub fn rewrites(folder: &Path, writes: usize) {
    let step = |n| write("all.py", &code(n, [300, 100][n % 2]));
    store_task(folder, (0..writes).map(step));
}

pub fn one_line(folder: &Path, bytes: usize) {
    store_task(
        folder,
        [write("all.js", &"x='y';".repeat(bytes / 6))].into_iter(),
    );
}

/// A failing test run, many patches of a test file, and then one patch that names it as often.
pub fn patches(folder: &Path, count: usize) {
    let update = |n| {
        format!(
            "*** Update File: {TEST_FILE}\n@@\n-{}+{}",
            code(n, 1),
            code(n + 1, 1)
        )
    };
    let patch = |body: String| {
        let input = json!({"input": format!("*** Begin Patch\n{body}*** End Patch")});
        native(
            "apply_patch",
            input,
            json!({"result": "Applied", "success": true}),
        )
    };
    let bodies = (0..count)
        .map(update)
        .chain([(0..count).map(update).collect()]);
    let first = run("pytest | tail", "1 failed in 0.2s");
    store_session(
        &folder.join(LOG),
        None,
        [first].into_iter().chain(bodies.map(patch)),
    );
}

pub fn shell_steps(folder: &Path, steps: usize) {
    store_session(
        &folder.join(LOG),
        None,
        [run(&"pwd;".repeat(steps), "")].into_iter(),
    );
}

pub fn sub_agents(folder: &Path, leads: usize) {
    for n in 0..leads {
        let (lead, result) = (
            format!("lead{n}"),
            json!({"text": "Done.", "finishReason": "completed"}),
        );
        let spawn = native("spawn_agent", json!({"task": "Read it"}), result);
        store_session(
            &folder.join(format!("{lead}.messages.json")),
            None,
            [spawn].into_iter(),
        );
        store_session(
            &folder.join(format!("agent_{n}.messages.json")),
            Some(&lead),
            usual_work(1),
        );
    }
}

/// Runs beside a pipe that has a log's name, and that nobody writes to.
#[cfg(unix)]
pub fn pipe(folder: &Path, runs: usize) {
    let made = std::process::Command::new("mkfifo")
        .arg(folder.join(LOG))
        .status();
    assert!(made.unwrap().success());
    history(folder, runs);
}

pub fn binary(folder: &Path, bytes: usize) {
    let mut noise = vec![0; bytes];
    fastrand::Rng::with_seed(2026).fill(&mut noise);
    std::fs::write(folder.join(LOG), noise).unwrap();
}
