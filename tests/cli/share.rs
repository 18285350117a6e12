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
fn the_cost_of_a_turn_includes_a_last_reply_that_makes_no_call() {
    let log = repo("tests/fixtures/two-turns.messages.json");
    let page = Home::new().run(&[&log, "--format", "html"]);
    page.prints(": $0.09").prints(": $0.06");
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

#[test]
fn a_home_is_replaced_however_a_terminal_or_a_shell_shows_it() {
    let home = Home::new();
    let padding = "at ".repeat(20);
    let shown = format!(
        "![](data:image/png;base64,AAAABBBB) \x1b[32m/home/quimby/a\x1b[0m\n\
         -rw-r--r-- 1 quimby staff 212 a.js\nquimby@box:~/a$ ls\n{padding}/home/qui\r\nmby/b"
    );
    let code = "C = A@B.transpose(); <Link to=\"/home/settings\"> src/pages/settings/a.tsx";
    let script = Script::default().user("Go.").run("ls", &shown).reply(code);
    let log = home.write("log.json", script.log());
    home.run(&["share", &log, "--output", "out"]).exits(0);
    let copy = read(home.path("out/log.json"));
    assert!(!copy.contains("qui") && !copy.contains("mby"), "{copy}");
    assert!(copy.contains(&json!(code).to_string()), "{copy}");
}

#[test]
fn the_page_keeps_its_note_that_a_secret_was_exposed() {
    let home = Home::new();
    let key = made_up_secret("github");
    let script = Script::default()
        .user("Go.")
        .read("/home/quimby/mcp.json", &key);
    home.run(&[
        "share",
        &home.write("log.json", script.log()),
        "--output",
        "out",
    ])
    .exits(0);
    let page = read(home.path("out/report.html"));
    assert!(page.contains("a GitHub token was sent to the model"));
    assert!(!page.contains(&key) && !page.contains("quimby"));
}

#[test]
fn nothing_is_written_if_a_secret_would_be_left() {
    let home = Home::new();
    // A number cannot give way to a mark and leave the copy valid JSON.
    let log = one_call(
        "login",
        json!({"pin": 83920174}),
        json!("DB_PASSWORD=83920174"),
    );
    home.run(&[
        "share",
        &home.write("log.json", log.to_string()),
        "--output",
        "out",
    ])
    .exits(2)
    .tells("would still hold a secret");
    assert!(!home.path("out").exists());
}

#[test]
#[cfg(unix)]
fn a_full_disk_leaves_no_file_to_block_the_next_try() {
    let home = Home::new();
    for args in [
        vec!["init"],
        vec!["share", &example("clean"), "--output", "out"],
    ] {
        let mut shell = home.command("sh");
        shell.args([
            "-c",
            r#"trap '' XFSZ; ulimit -f 0; exec "$@""#,
            "sh",
            CLINESCOPE,
        ]);
        Ran::of(shell.args(&args), "").exits(2);
        assert_eq!(
            files_below(home.project()),
            [""; 0].map(std::path::PathBuf::from)
        );
    }
}

#[cfg(unix)]
#[test]
fn the_scratch_folder_is_private_and_goes_on_ctrl_c() {
    use std::os::unix::fs::PermissionsExt;
    use std::process::{Command, Stdio};

    let home = Home::new();
    let mut script = Script::default().user("Look around.");
    for number in 0..200 {
        script = script.run(&format!("cat {number}"), &"a line of text\n".repeat(200));
    }
    let log = home.write("log.json", script.log());
    let temporary = home.path("scratch");
    std::fs::create_dir(&temporary).unwrap();
    let mut share = home.command(env!("CARGO_BIN_EXE_clinescope"));
    share.args(["share", &log, "--output", "out"]);
    share.env("TMPDIR", &temporary).stderr(Stdio::piped());
    let mut child = share.spawn().unwrap();
    let folder = loop {
        if let Some(entry) = temporary.read_dir().unwrap().next() {
            break entry.unwrap();
        }
        assert!(child.try_wait().unwrap().is_none(), "no folder was made");
    };
    let mode = folder.metadata().unwrap().permissions().mode();
    let id = child.id().to_string();
    Command::new("kill").args(["-INT", &id]).status().unwrap();
    Ran::wait(child).exits(2).tells("interrupted");
    assert_eq!(mode & 0o777, 0o700);
    assert!(!folder.path().exists() && !home.path("out").exists());
}
