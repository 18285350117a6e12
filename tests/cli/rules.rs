use insta::assert_snapshot;
use serde_json::json;

use crate::support::*;

const LESSONS: &str = ".clinerules/clinescope-lessons.md";

fn with_two_failures() -> Home {
    let home = Home::new();
    home.add_session("1790000001000_a", "edit-never-retried", ".");
    home.add_session("1790000002000_b", "patch-never-retried", ".");
    home
}

#[test]
fn only_what_recurs_here_is_a_lesson_and_the_most_frequent_comes_first() {
    let home = with_two_failures();
    home.add_session("1790000003000_c", "edit-never-retried", "~/elsewhere");
    assert_snapshot!(home.screen(&["rules"]));
    let global = home.run(&["rules", "--global", "--write"]).stdout;
    assert!(global.find("Report only").unwrap() < global.find("When an edit fails").unwrap());
    assert_eq!(
        read(home.path("~/Documents/Cline/Rules/clinescope-lessons.md")),
        global
    );
    assert!(!home.path(LESSONS).exists());
}

#[test]
fn a_lesson_is_forgotten_after_fifty_sessions() {
    let home = with_two_failures();
    (10..58).for_each(|second| home.add_session(&format!("17900001{second}000_x"), "clean", "."));
    home.run(&["rules", "--write"]).tells("Wrote");
    home.add_session("1790000200000_y", "clean", ".");
    assert_eq!(
        home.run(&["rules", "--write"])
            .exits(0)
            .tells("Removed")
            .stdout,
        ""
    );
    assert!(!home.path(LESSONS).exists());
}

#[test]
fn a_plain_clinerules_file_is_left_alone() {
    let home = with_two_failures();
    home.write(".clinerules", "Be brief.");
    home.run(&["rules", "--write"]).exits(0);
    assert!(home.path(".cline/rules/clinescope-lessons.md").is_file());
    assert_eq!(read(home.path(".clinerules")), "Be brief.");
}

#[test]
fn the_users_own_words_are_never_lost_but_line_endings_are_not_theirs() {
    let home = with_two_failures();
    let ours = home.run(&["rules"]).stdout;
    for theirs in ["Mine.\n".to_owned(), format!("{ours}- Mine.\n")] {
        home.write(LESSONS, &theirs);
        home.run(&["rules", "--write", "--min-runs", "9"])
            .exits(2)
            .tells("left alone");
        assert_eq!(read(home.path(LESSONS)), theirs);
    }
    home.write(LESSONS, ours.replace('\n', "\r\n"));
    home.run(&["rules", "--write", "--min-runs", "1"])
        .exits(0)
        .tells("Wrote");
}

#[test]
fn a_check_of_notes_teaches_too_in_the_words_of_its_finding() {
    let home = Home::new();
    let refusal = "'rm' is not recognized as an internal or external command";
    let log = one_call(
        "run_commands",
        json!(["rm -rf a"]),
        json!({"query": "", "result": refusal, "success": false}),
    );
    for id in ["1", "2"] {
        home.write(
            &format!("~/.cline/data/sessions/{id}/{id}.messages.json"),
            log.to_string(),
        );
    }
    home.run(&["rules", "--global"])
        .prints("- The shell here is cmd")
        .omits("stopped before");
}
