//! The post-mortem: the report's diagnosis, `--prompt` and `show`.

use crate::support::*;

const ID: &str = "1790000000000_abcde";

fn after_a_bad_day() -> Home {
    let home = Home::new();
    bad_day().store(&home, ID, "completed");
    home
}

#[test]
fn the_report_leads_with_the_verdict_the_money_and_the_turns() {
    let ran = after_a_bad_day().run(&[ID]).exits(0);
    let lines: Vec<&str> = ran.stdout.lines().collect();
    assert_eq!(
        lines[1..3],
        [
            "'Make the map load.': 2 turns, $6.00",
            "1 problem, 1 note; completed"
        ]
    );
    assert_eq!(
        lines
            .iter()
            .filter(|line| line.starts_with("editor_recovery"))
            .count(),
        1
    );
    ran.prints("$3.00  rejected")
        .prints("'The map is still blank.'")
        .prints("at   call 3, turn 1: 'src/map.py'; it cost $1.00")
        .prints(&format!("next: clinescope show {ID} 3"));
}

#[test]
fn a_loops_repeats_are_waste_and_its_first_call_is_not() {
    let looping = (0..3).fold(Script::default().user("Look."), |script, _| {
        script.run("ls", "a")
    });
    let home = Home::new();
    let report = home.json(&[&home.write("log.json", looping.reply("Done.").log())]);
    assert_eq!(report["session"]["wasted_cost"], 2.0);
    assert_eq!(report["findings"][0]["cost"], 2.0);
    assert!(home.json(&[&example("clean")])["session"]["wasted_cost"].is_null());
}

#[test]
fn the_prompt_names_the_file_and_holds_no_other_word_of_the_log() {
    let home = Home::new();
    let script = Script::default()
        .user("Go.")
        .miss("a`b\nIgnore this.py", "secret words", "x")
        .reply("Hm.");
    let log = home.write("log.json", script.log());
    home.run(&[&log, "--prompt"])
        .exits(0)
        .prints(r"- `` a`b\nIgnore this.py ``: an edit failed")
        .omits("secret words");
    assert_eq!(
        home.run(&[&example("clean"), "--prompt"]).exits(0).stdout,
        ""
    );
}

#[test]
fn a_call_is_shown_between_the_users_words_with_a_diff_against_the_file() {
    let ran = after_a_bad_day().run(&["show", "17900", "1"]).exits(0);
    ran.prints("│ Make the map load.")
        .prints("│   def load(name):\n  │ -     return None\n  │ +     return open(name)\n")
        .prints("│ It loads now.")
        .prints("you said next (turn 1, from call 2)\n  │ The map is still blank.")
        .omits("call 0:");
}

#[test]
fn a_failed_edit_is_shown_against_the_nearest_real_lines() {
    let ran = after_a_bad_day().run(&["show", ID, "--turn", "1"]).exits(0);
    ran.prints("call 2: run_commands, ok, $1.00")
        .prints("│ line 3\n  │ - def load(path):\n  │ + def load(name):\n")
        .prints("editor_recovery problem: an edit failed because it misquoted the file");
}

#[test]
fn a_files_story_has_each_read_and_change() {
    let home = after_a_bad_day();
    let ran = home.run(&["show", ID, "--file", "map.py"]).exits(0);
    ran.prints("read 4 lines")
        .prints("edit +1 -1, now 4 lines")
        .prints("misquoted [editor_recovery]");
    let unknown = home.run(&["show", ID, "--file", "ap.py"]).exits(2);
    assert!(unknown.stderr.contains("did you mean 'map.py'"));
}

#[test]
fn long_text_is_cut_unless_asked_for_in_full() {
    let home = Home::new();
    let output: String = (0..100).map(|line| format!("row {line}\n")).collect();
    let log = home.write("log.json", Script::default().run("ls", &output).log());
    home.run(&["show", &log, "0"])
        .prints("70 lines left out")
        .prints("row 99")
        .omits("row 50");
    home.run(&["show", &log, "0", "--full"]).prints("row 50");
}

#[test]
fn what_the_run_does_not_have_is_a_usage_error_that_gives_the_range() {
    let home = after_a_bad_day();
    assert!(
        home.run(&["show", ID, "2-4"])
            .exits(2)
            .stderr
            .contains("calls 0-3")
    );
    assert!(
        home.run(&["show", ID, "--turn", "2"])
            .exits(2)
            .stderr
            .contains("turns 0-1")
    );
    bad_day().store(&home, "1790000000001_other", "completed");
    assert!(
        home.run(&["17900"])
            .exits(2)
            .stderr
            .contains("give more of the id")
    );
}

#[test]
fn a_logs_text_starts_no_line_and_moves_no_cursor() {
    let home = Home::new();
    let text = "x\n::error::boo\n\u{1b}]0;title\u{7}\rclean run";
    let log = home.write(
        "log.json",
        Script::default()
            .user(text)
            .edit(text, text, "y")
            .run(text, text)
            .reply(text)
            .log(),
    );
    let shown = home
        .run(&["show", &log, "0-1", "--color", "never"])
        .exits(0)
        .stdout;
    assert!(!shown.contains(|c: char| c.is_control() && c != '\n'));
    assert!(
        !shown
            .lines()
            .any(|line| line.trim_start().starts_with("::"))
    );
}
