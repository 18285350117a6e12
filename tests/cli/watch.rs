//! `watch`, on a session that the test writes step by step.

use std::io::{BufRead, BufReader, Read};

use crate::editor::Stored;
use crate::support::*;

const ID: &str = "1790000000000_abcde";

fn read_up_to(stream: &mut impl BufRead, words: &str) -> String {
    let mut text = String::new();
    while !text.contains(words) {
        assert!(
            stream.read_line(&mut text).unwrap() > 0,
            "wanted {words:?} in:\n{text}"
        );
    }
    text
}

#[test]
fn it_follows_the_next_session_to_its_end_and_tells_each_finding_once() {
    let home = Home::new();
    bad_day().store(&home, "1780000000000_older", "completed");
    let mut watch = home
        .command(CLINESCOPE)
        .args(["watch", "--max-cost", "2.5"])
        .spawn()
        .unwrap();
    let mut stdout = BufReader::new(watch.stdout.take().unwrap());
    let mut stderr = BufReader::new(watch.stderr.take().unwrap());
    read_up_to(&mut stderr, "Waiting");

    let script = Script::default()
        .user("Go.")
        .miss("a.py", "x", "y")
        .run("git reset --hard", "HEAD is now at 1");
    script.store(&home, ID, "running");
    let mut told = read_up_to(&mut stdout, "[$2.00 so far]");
    home.run(&[ID]).prints("still going");

    home.write(
        &format!("~/.cline/data/sessions/{ID}/{ID}.messages.json"),
        "{\"vers",
    );
    let script = script.run("ls", "a.py");
    script.store(&home, ID, "running");
    told += &read_up_to(&mut stdout, "past the limit of $2.50");
    assert!(!told.contains("editor_recovery"), "{told}");

    script
        .edit("a.py", "z", "y")
        .reply("Done.")
        .store(&home, ID, "completed");
    told += &read_up_to(&mut stdout, "clinescope report");
    assert_eq!(told.matches("risky_command").count(), 1);
    read_up_to(&mut stdout, "1/1 failed edits recovered");
    assert!(watch.wait().unwrap().success());
    let mut rest = String::new();
    stderr.read_to_string(&mut rest).unwrap();
    assert_eq!(rest.matches('\x07').count(), 2);
}

#[test]
fn in_the_editor_it_rings_for_approval_and_goes_on_to_the_next_task() {
    let home = Home::new();
    let first = Stored::new(&home, "abandoned-while-pending");
    first.change_messages(&home, |it| it.truncate(2));
    first.set_status(&home, "pending");
    let mut watch = home.command(CLINESCOPE).arg("watch").spawn().unwrap();
    let mut stdout = BufReader::new(watch.stdout.take().unwrap());
    let mut stderr = BufReader::new(watch.stderr.take().unwrap());
    read_up_to(&mut stderr, "\x07Cline is waiting for your approval");

    first.set_status(&home, "cancelled");
    read_up_to(&mut stdout, "clinescope report");
    read_up_to(&mut stderr, "Waiting for the next");
    let second = Stored::new(&home, "false-claim-one-turn");
    read_up_to(&mut stderr, &second.id);
    read_up_to(&mut stdout, "false_claim");
    watch.kill().unwrap();
    watch.wait().unwrap();
}

#[test]
fn it_refuses_a_log_over_the_size_limit() {
    let home = Home::new();
    let log = home.write("big.messages.json", "{");
    let file = std::fs::File::options().write(true).open(&log).unwrap();
    file.set_len((1 << 30) + 1).unwrap();
    home.run(&["watch", &log]).exits(2).tells("over the limit");
}
