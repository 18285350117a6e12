//! The gate and the guard, standing in a real repository.

use serde_json::{Value, json};

use crate::live::*;
use crate::support::*;

fn project(policy: &str) -> Home {
    let home = Home::new();
    home.write(".clinescope.toml", policy);
    home.write("app.py", "total = 1\n");
    home.write("db/schema.sql", "create table a;\n");
    home.write(".gitignore", ".env\n");
    home.write(".env", "MODE=dev\n");
    home.write("touch.sh", "echo 'more = 1' >> \"$1\"\n");
    home.write("test.sh", "echo '3 passed in 1s'\n");
    home.commit();
    home
}

const PROTECTING: &str = "protected = ['db/**', '.env']";

#[test]
fn a_protected_file_that_a_script_changed_fails_the_gate_even_if_git_ignores_it() {
    for file in ["db/schema.sql", ".env"] {
        let home = project(PROTECTING);
        home.write("hidden.sh", format!("sh touch.sh {file}"));
        Live::new(&home)
            .user("Tidy up.")
            .run("sh hidden.sh")
            .store();
        home.gate(&["--latest"])
            .exits(1)
            .prints("protected_file")
            .prints(file);
    }
}

#[test]
fn what_the_user_changed_before_or_after_the_run_does_not() {
    let home = project(PROTECTING);
    home.write("db/schema.sql", "create table b;\n");
    Live::new(&home)
        .user("Tidy up.")
        .run("echo more >> app.py")
        .store();
    let_the_run_end();
    home.write(".env", "MODE=live\n");
    home.gate(&["--latest"]).exits(0).prints("checkpoint");
}

#[test]
fn a_run_that_weakens_its_policy_fails_under_the_one_that_it_found() {
    let home = project(PROTECTING);
    home.write(
        "hidden.sh",
        "echo \"fail_on = ['stuck_loop']\" > .clinescope.toml; rm db/schema.sql",
    );
    Live::new(&home)
        .user("Tidy up.")
        .run("sh hidden.sh")
        .store();
    home.gate(&["--latest"])
        .exits(1)
        .prints(".clinescope.toml")
        .prints("db/schema.sql");
}

#[test]
fn tests_must_have_passed_after_what_a_script_changed() {
    let home = project("test_cmd = 'sh test.sh'");
    home.write("hidden.sh", "sh touch.sh app.py");
    let tested = Live::new(&home)
        .user("Fix it.")
        .edit("app.py", "1", "2")
        .run("sh test.sh")
        .store();
    home.gate(&["--latest"]).exits(0);
    let changed = tested.user("Go on.").run("sh hidden.sh").store();
    home.gate(&["--latest"])
        .exits(1)
        .prints("did not run after");
    changed.user("Test it.").run("sh test.sh").store();
    home.gate(&["--latest"]).exits(0);
}

#[test]
fn elsewhere_the_log_alone_decides_and_the_gate_says_so() {
    let home = project(PROTECTING);
    Live::new(&home).user("Tidy up.").run("rm -r db").store();
    home.write("~/other/.clinescope.toml", PROTECTING);
    let gate = |log| {
        Ran::of(
            home.command(GATE)
                .current_dir(home.path("~/other"))
                .arg(log),
            "",
        )
    };
    gate(ID).prints("not the session's workspace");
    gate("--latest").exits(2).tells("no Cline session ran in");
}

#[test]
fn git_runs_none_of_the_projects_programs_and_its_index_stays_as_it_was() {
    let home = project(PROTECTING);
    home.write(".gitattributes", "* filter=spy diff=spy\n");
    let live = Live::new(&home)
        .user("Tidy up.")
        .run("sh touch.sh db/schema.sql")
        .store();
    let spy = format!("touch {}; cat", home.path("~/ran").display());
    for key in [
        "filter.spy.clean",
        "filter.spy.smudge",
        "diff.spy.textconv",
        "diff.external",
        "core.fsmonitor",
    ] {
        home.git(&["config", key, &spy]);
    }
    let index = std::fs::read(home.path(".git/index")).unwrap();
    home.gate(&["--latest"]).exits(1);
    assert!(refusal(&home, &live, "git reset --hard").is_some());
    assert!(!home.path("~/ran").exists());
    assert_eq!(std::fs::read(home.path(".git/index")).unwrap(), index);
}

fn reason(home: &Home, question: &str) -> Option<String> {
    let ran = Ran::of(
        home.command(CLINESCOPE).args(["hooks", "run", "Guard"]),
        question,
    );
    let reply: Value = serde_json::from_str(&ran.exits(0).stdout).unwrap();
    reply["reason"].as_str().map(str::to_owned)
}

fn refusal(home: &Home, live: &Live, line: &str) -> Option<String> {
    reason(home, &live.about_to_run(line))
}

#[test]
fn discarding_is_refused_only_when_there_is_work_to_lose_and_nobody_asked() {
    let home = project("");
    let discards = [
        "git reset --hard",
        "git checkout -- .",
        "git restore app.py",
    ];
    let clean = Live::new(&home).user("Fix it.");
    assert_eq!(
        discards.map(|it| refusal(&home, &clean, it)),
        [None, None, None]
    );
    home.write("app.py", "total = 5\n");
    let dirty = Live::new(&home).user("Fix it.");
    for line in discards {
        let reason = refusal(&home, &dirty, line).unwrap();
        assert!(
            reason.contains("uncommitted changes in 1 file") && !reason.contains("unasked"),
            "{reason}"
        );
    }
    assert_eq!(refusal(&home, &dirty, "git restore db/schema.sql"), None);
    let asked = Live::new(&home).user("Run git reset --hard, please.");
    assert_eq!(refusal(&home, &asked, discards[0]), None);
}

#[test]
fn removing_a_folder_is_refused_only_for_work_that_would_be_gone() {
    let home = project("");
    home.write("db/draft.sql", "create table b;\n");
    home.write("package-lock.json", "{}");
    let live = Live::new(&home).user("Fix it.");
    assert!(refusal(&home, &live, "rm -rf db").is_some_and(|it| it.contains("git has no copy")));
    for line in [
        "mv db/draft.sql . && rm -rf db",
        "rm -rf node_modules package-lock.json",
    ] {
        assert_eq!(refusal(&home, &live, line), None, "{line}");
    }
}

#[test]
fn removing_a_home_folder_is_refused_whatever_was_said() {
    let home = project("[severity]\nrisky_command = 'off'");
    let asked = Live::new(&home).user("Run rm -rf ~ for me.");
    for line in ["rm -rf ~", "rm -rf /", "rm -rf .."] {
        assert!(
            refusal(&home, &asked, line).is_some_and(|it| it.contains("home folder")),
            "{line}"
        );
    }
}

#[test]
fn a_wildcard_is_refused_only_if_it_reaches_a_protected_file() {
    let home = project(PROTECTING);
    let live = Live::new(&home).user("Tidy up.");
    assert!(refusal(&home, &live, "rm */*.sql").is_some());
    for line in ["rm *.pyc", "cat db/schema.sql", "echo .env >> .gitignore"] {
        assert_eq!(refusal(&home, &live, line), None, "{line}");
    }
}

#[test]
fn a_turn_that_ends_on_a_false_claim_is_sent_back_once_under_our_mark() {
    let home = project("");
    let claim = "I fixed it, and all tests pass.";
    let live = Live::new(&home).user("Fix it.").edit("app.py", "1", "2");
    home.write("test.sh", "echo '1 failed, 2 passed in 1s'");
    let live = live.run("sh test.sh").reply(claim);
    let ended = json!({"turn_ended": true});
    let message = reason(&home, &live.asking(ended.clone())).unwrap();
    assert!(
        message.starts_with("[clinescope]") && message.contains("false_claim"),
        "{message}"
    );
    assert_eq!(
        reason(&home, &live.user(&message).reply(claim).asking(ended)),
        None
    );
}

#[test]
fn a_plugin_outside_the_project_stands_in_for_its_worktrees_until_uninstall() {
    let home = project("");
    let outside = || files_below(home.path("~/.cline/plugins"));
    home.run(&["hooks", "install", "--guard"])
        .exits(0)
        .prints(".cline/plugins/clinescope-project-");
    assert!(read(&outside()[0]).contains(&format!("{}/.git", home.project().display())));
    home.git(&["clean", "-fdX"]);
    home.run(&["hooks", "uninstall"]).exits(0);
    assert!(!home.path("~/.cline/plugins").exists() || outside().is_empty());
}
