//! `share` and the HTML pages. What a browser does with those is in `tests/browser`.

use serde_json::json;

use crate::support::*;

#[test]
fn one_value_gets_one_mark_in_the_copy_and_on_the_page() {
    let home = Home::new();
    let password = ["x7Kp", "9qLm", "2vRt"].concat();
    let script = Script::default()
        .user("Ask ann@mail.example.org about it.")
        .run(
            "cat /home/annika/app/.env 2>/dev/null",
            &format!("DB_PASSWORD={password}"),
        )
        .run(
            r"type C:\Users\Annika\a.txt /srv/annika/b",
            "data:image/png;base64,AAAABBBB",
        )
        .reply(&format!(
            "It is {password}. I told bo@mail.example.org and ann@mail.example.org."
        ));
    let log = home.write("log.json", script.log());
    let ran = home.run(&["share", &log, "--output", "out"]).exits(0);
    ran.prints("replaced 1 user name\nreplaced 2 e-mails\nreplaced 1 image")
        .prints("Read the files");
    assert_eq!(read(&log), script.log());
    for text in ["out/log.json", "out/report.html"].map(|name| read(home.path(name))) {
        for expected in [
            "cat /home/user1/app/.env 2",
            "/dev/null",
            "/srv/user1/b",
            "base64,[image-1]",
            "It is [redacted-1]. I told person2@example.com and person1@example.com.",
        ] {
            assert!(text.contains(expected), "{expected}");
        }
        assert!(!text.to_lowercase().contains("annika") && !text.contains(&password));
    }
}

#[test]
fn the_copy_of_every_form_loads_with_the_same_findings() {
    let home = Home::new();
    let cases = [
        "export-renamed-with-preamble/loan limit.md",
        "stream-noise/build.log",
        "stream-say-ask/run.jsonl",
        "ui-failed-edit",
    ];
    let cases = cases.map(|case| repo(&format!("tests/fixtures/cases/formats/{case}")));
    for (number, log) in cases
        .iter()
        .chain([&repo("examples/logs/1790000000000")])
        .enumerate()
    {
        let output = format!("out{number}");
        home.run(&["share", log, "--output", &output]).exits(0);
        let (original, copy) = (home.json(&[log]), home.json(&[&output]));
        for (list, key) in [("findings", "check"), ("calls", "outcome")] {
            assert_eq!(
                column(&copy[list], key),
                column(&original[list], key),
                "{log}"
            );
        }
    }
}

#[test]
fn a_secret_in_nested_json_or_in_a_cut_off_string_stays_behind() {
    let home = Home::new();
    let password = ["x7Kp", "9qLm", "2vRt"].concat();
    let nested = json!({"settings": {"password": password}}).to_string();
    let whole = Script::default()
        .user("Go.")
        .run("cat a.json", &nested)
        .reply(&format!("So {password}"))
        .log();
    let log = home.write("log.json", &whole[..whole.rfind("2vRt").unwrap()]);
    home.run(&["share", &log, "--output", "out"]).exits(0);
    assert!(!read(home.path("out/log.json")).contains("x7Kp"));
}

#[test]
fn nothing_is_written_if_a_file_is_there_already() {
    let home = Home::new();
    home.write("out/report.html", "mine");
    let ran = home
        .run(&["share", &example("clean"), "--output", "out"])
        .exits(2);
    assert!(ran.stderr.contains("is there already"));
    assert_eq!(
        files_below(home.path("out"))
            .iter()
            .map(read)
            .collect::<Vec<_>>(),
        ["mine"]
    );
}

#[test]
fn in_a_long_run_only_the_calls_that_went_wrong_open() {
    let home = Home::new();
    let long = (0..2100).fold(bad_day(), |script, n| {
        script.run(&format!("echo {n}"), "ok")
    });
    let page = home
        .run(&[&home.write("log.json", long.log()), "--format", "html"])
        .exits(0);
    page.prints("only calls that went wrong open")
        .prints(r#"<details class="call" id="call-3""#)
        .prints(r#"<div class="call row" id="call-2000""#);
}

#[test]
fn the_curve_of_cost_includes_a_last_reply_that_makes_no_call() {
    let home = Home::new();
    home.run(&["--demo"]).prints("2 turns, $0.15");
    home.run(&["--demo", "--format", "html"])
        .prints("cost, to $0.15");
}

#[test]
#[cfg(unix)]
fn open_keeps_the_page_in_a_file_that_only_its_owner_can_read() {
    use std::os::unix::fs::PermissionsExt;
    let home = Home::new();
    let mut command = home.command(CLINESCOPE);
    // With no PATH, no browser can start.
    command
        .args(["--demo", "--open"])
        .env("PATH", "")
        .env("TMPDIR", home.project());
    let ran = Ran::of(&mut command, "").exits(0);
    let page = ran
        .stderr
        .lines()
        .find_map(|line| line.strip_prefix("The page is "))
        .unwrap();
    assert_eq!(
        std::fs::metadata(page).unwrap().permissions().mode() & 0o777,
        0o600
    );
    assert!(read(page).contains("default-src 'none'"));
    assert_eq!(ran.stdout, "");
}
