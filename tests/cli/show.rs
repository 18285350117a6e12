//! The post-mortem: the report's diagnosis, `--prompt` and `show`.

use insta::assert_snapshot;

use crate::support::*;

const ID: &str = "1790000000000_abcde";

fn after_a_bad_day() -> Home {
    let home = Home::new();
    bad_day().store(&home, ID, "completed");
    home
}

#[test]
fn the_report_leads_with_the_verdict_the_money_and_the_turns() {
    assert_snapshot!(after_a_bad_day().screen(&[ID]));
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
    assert_snapshot!(after_a_bad_day().screen(&["show", "17900", "1"]));
}

#[test]
fn a_failed_edit_is_shown_against_the_nearest_real_lines() {
    assert_snapshot!(after_a_bad_day().screen(&["show", ID, "--turn", "1"]));
}

#[test]
fn a_files_story_has_each_read_and_change() {
    let home = after_a_bad_day();
    assert_snapshot!(home.screen(&["show", ID, "--file", "map.py"]));
    let unknown = home.run(&["show", ID, "--file", "ap.py"]).exits(2);
    assert!(unknown.stderr.contains("did you mean 'map.py'"));
}

#[test]
fn long_text_is_cut_unless_asked_for_in_full() {
    let home = Home::new();
    let output: String = (0..100).map(|line| format!("row {line}\n")).collect();
    home.write("log.json", Script::default().run("ls", &output).log());
    assert_snapshot!(home.screen(&["show", "log.json", "0"]));
    home.run(&["show", "log.json", "0", "--full"])
        .prints("row 50");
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
