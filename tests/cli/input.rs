//! Files as people have them.

use serde_json::{Value, json};

use crate::support::*;

fn scored(mut report: Value) -> Value {
    report["session"]["path"].take();
    report
}

#[test]
fn other_encodings_and_unknown_parts_read_like_the_clean_file() {
    let home = Home::new();
    let text = read(example("edit-never-retried"));
    let clean = scored(home.json(&[&example("edit-never-retried")]));
    let mut extended: Value = serde_json::from_str(&text).unwrap();
    extended["messages"][0]["content"] = extended["messages"][0]["content"][0]["text"].clone();
    let strange =
        json!({"type": "hologram", "text": {"a": [1]}, "id": 7, "content": 1.5, "name": null});
    extended["messages"][1]["content"]
        .as_array_mut()
        .unwrap()
        .extend([strange, json!(true)]);
    let with_bom = format!("\u{feff}{text}");
    for bytes in [
        with_bom.clone().into_bytes(),
        with_bom.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        with_bom.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        text.replace('\n', "\r\n")
            .replace("\": ", "\" : ")
            .into_bytes(),
        text.replace(r#""new_text": ""#, r#""new_text": "\ud83d"#)
            .replace(r#"\"result\":\""#, r#"\"result\":\"\\ud83d"#)
            .into_bytes(),
        extended.to_string().into_bytes(),
    ] {
        assert_eq!(scored(home.json(&[&home.write("log.json", bytes)])), clean);
    }
    assert_eq!(
        scored(
            Ran::of(
                home.command(CLINESCOPE).args(["-", "--format", "json"]),
                &text
            )
            .json()
        ),
        clean
    );
}

#[test]
fn a_long_log_reads_the_same_on_two_threads() {
    let home = Home::new();
    let mut log = read_json(example("edit-never-retried"));
    let turn = log["messages"].as_array().unwrap().clone();
    log["messages"] = turn.iter().cycle().take(turn.len() * 50).cloned().collect();
    let short = home.report(&log);
    log["padding"] = " ".repeat(5 << 20).into();
    assert_eq!(
        (home.report(&log), &short["call_count"]),
        (short.clone(), &json!(100))
    );
}

#[test]
fn a_log_is_named_by_its_folder_its_manifest_or_its_id() {
    let home = Home::new();
    home.add_session("1790000000000_abcde", "clean", ".");
    let folder = "../.cline/data/sessions/1790000000000_abcde";
    for name in [
        folder,
        &format!("{folder}/1790000000000_abcde.json"),
        "1790000000000_abcde",
    ] {
        assert_eq!(home.json(&[name])["session"]["id"], "1790000000000_abcde");
    }
    home.run(&["1790000000001_other"])
        .exits(2)
        .tells("no session");
    home.run(&["absent.json"]).exits(1).tells("absent.json");
    home.run(&["histroy"])
        .exits(1)
        .tells("`clinescope history`");
}

#[test]
fn a_log_cut_anywhere_is_scored_so_far_or_refused_and_never_passes_the_gate() {
    let home = Home::new();
    let text = read(example("clean"));
    let mut calls = Vec::new();
    for end in (1..text.len() - 2).step_by(211) {
        home.write("cut.json", &text[..end]);
        let ran = home.run(&["cut.json", "--format", "json"]).tells("cut off");
        calls.extend((ran.code == Some(0)).then(|| ran.json()["call_count"].as_u64().unwrap()));
        home.gate(&["cut.json", "--min-edit-format", "0"]).exits(2);
    }
    assert!(
        calls.is_sorted() && calls.first() == Some(&0) && calls.last() == Some(&3),
        "{calls:?}"
    );
}

#[test]
fn refusals_name_the_file_and_the_cause_on_one_line() {
    let home = Home::new();
    let roo = json!([message(
        "user",
        &[
            "<task>x</task>",
            "<environment_details>\n# Current Mode\n<slug>code</slug>"
        ]
    )]);
    let deep = format!(r#"[{{"role": "user", "content": {}"#, "[".repeat(100_000));
    for (content, cause) in [
        (" \n", "empty"),
        ("[]", "empty"),
        ("hello", "not a Cline log"),
        ("{hello", "not valid JSON"),
        ("PK\0\x01", "binary"),
        (&deep, "cut off"),
        (r#"{"name": "app", "version": "1.0.0"}"#, "not a Cline log"),
        (r#"[{"role": "system", "content": "x"}]"#, "not a Cline log"),
        (r#"{"version": 2, "messages": {}}"#, "unknown log version 2"),
        (
            r#"{"version": 1, "source_message_count": 3, "messages": []}"#,
            "compaction",
        ),
        (r#"{"version": 1, "session_id": "a"}"#, "manifest"),
        (&roo.to_string(), "Roo Code"),
    ] {
        home.write("bad.json", content);
        for ran in [
            home.run(&["bad.json"]).exits(1),
            home.gate(&["bad.json", "--fail-on", "note"]).exits(2),
        ] {
            let ran = ran.tells("bad.json").tells(cause);
            assert_eq!((ran.stdout.as_str(), ran.stderr.lines().count()), ("", 1));
        }
    }
}

#[test]
#[cfg(unix)]
fn a_file_over_the_limit_is_refused_unread() {
    let home = Home::new();
    std::fs::File::create(home.path("huge.json"))
        .unwrap()
        .set_len((1 << 30) + 1)
        .unwrap();
    home.run(&["huge.json"]).exits(1).tells("1 GiB");
}

#[test]
fn a_key_may_be_spelt_with_escapes() {
    let home = Home::new();
    let text = read(example("edit-never-retried")).replace(r#""text":"#, r#""te\u0078t":"#);
    let report = home.json(&[&home.write("log.json", text)]);
    assert_eq!(
        scored(report),
        scored(home.json(&[&example("edit-never-retried")]))
    );
}

#[test]
fn an_exported_page_is_refused_by_name_with_the_way_to_its_session() {
    let home = Home::new();
    let page = home.write(
        "run.html",
        "<!DOCTYPE html>\n<html><title>Cline Conversation</title>\n**User:**\n</html>",
    );
    home.run(&[&page])
        .exits(1)
        .tells("cline history export")
        .tells(".cline/data/sessions");
}
