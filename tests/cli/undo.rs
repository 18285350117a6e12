//! `undo`, `undo --redo`, and the diffs that must not apply, in a real repository.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use crate::live::*;
use crate::support::*;

const LONG: &str = "1\n2\n3\n4\n5\n6\n7\n8\n9\n";

fn project() -> Home {
    let home = Home::new();
    home.write("app.py", LONG);
    home.write("db/schema.sql", "create table a;\n");
    home.write("logo.png", b"\x89PNG\0\x01");
    home.write(".gitignore", ".env\n");
    home.write(".env", "MODE=dev\n");
    home.commit();
    home
}

/// Each working file's bytes or target, and whether it can be run. A folder has no bytes.
fn tree(home: &Home) -> BTreeMap<PathBuf, (Vec<u8>, bool)> {
    let entries = walkdir::WalkDir::new(home.project()).into_iter();
    let mut tree = BTreeMap::new();
    for entry in entries.filter_entry(|it| it.file_name() != ".git") {
        let path = entry.unwrap().into_path();
        let bytes = match path.read_link() {
            Ok(target) => target.into_os_string().into_encoded_bytes(),
            Err(_) => std::fs::read(&path).unwrap_or_default(),
        };
        let can_run = path.symlink_metadata().unwrap().permissions().mode() & 0o100 != 0;
        tree.insert(path, (bytes, can_run));
    }
    tree
}

fn sh(home: &Home, line: &str) -> Ran {
    Ran::of(home.command("sh").args(["-c", line]), "")
}

fn pipe(home: &Home) -> Ran {
    sh(home, &format!("{CLINESCOPE} diff | git apply -R"))
}

fn undo(home: &Home) -> Ran {
    home.run(&["undo", "--yes"])
}

fn run(home: &Home, line: &str) {
    Live::new(home).user("Go.").run(line).store();
}

#[test]
fn every_kind_of_change_is_taken_back_put_back_and_taken_back_again() {
    let home = project();
    home.write("notes.txt", "mine\n");
    let before = tree(&home);
    home.write(
        "~/gen.sh",
        "mkdir -p new/deep; echo x > new/deep/a; rm notes.txt",
    );
    let work = "mv db database; chmod +x app.py; printf '\\0' >> logo.png; ln -s app.py link; sh ../gen.sh";
    run(&home, work);
    let (after, index) = (tree(&home), std::fs::read(home.path(".git/index")).unwrap());

    home.run(&["undo"]).exits(2).tells("add --yes");
    home.run(&["undo", "--dry-run"])
        .exits(0)
        .prints("remove  link");
    assert_eq!(tree(&home), after);
    for _ in 0..2 {
        undo(&home).exits(0).prints("took back 7 files");
        assert_eq!(tree(&home), before);
        home.run(&["undo", "--redo", "--yes"]).exits(0);
        assert_eq!(tree(&home), after);
    }
    home.run(&["undo", "--redo", "--yes"])
        .exits(2)
        .tells("no undo");
    assert_eq!(std::fs::read(home.path(".git/index")).unwrap(), index);
}

#[test]
fn what_the_user_wrote_in_between_and_after_the_turns_stays() {
    let home = project();
    let first = Live::new(&home)
        .user("Go.")
        .edit("app.py", "1\n", "one\n")
        .store();
    home.write("app.py", read(home.path("app.py")).replace('4', "mine"));
    first
        .user("Go on.")
        .edit("app.py", "7\n", "seven\n")
        .store();
    let_the_run_end();
    home.write("app.py", read(home.path("app.py")) + "later\n");
    home.write("idea.txt", "mine");
    undo(&home).exits(0).omits("idea.txt");
    assert_eq!(
        read(home.path("app.py")),
        LONG.replace('4', "mine") + "later\n"
    );
    assert!(home.path("idea.txt").exists());
}

#[test]
fn one_turn_is_taken_out_from_under_a_later_one() {
    let home = project();
    let first = Live::new(&home)
        .user("Go.")
        .edit("app.py", "1\n", "one\n")
        .store();
    first.user("Go on.").edit("app.py", "9\n", "nine\n").store();
    home.run(&["undo", "--turn", "0", "--yes"]).exits(0);
    assert_eq!(read(home.path("app.py")), LONG.replace('9', "nine"));
}

#[test]
fn a_file_that_a_command_changed_and_the_user_changed_again_is_left() {
    let home = project();
    run(&home, "echo 10 >> app.py; echo x > new.py");
    let_the_run_end();
    home.write("app.py", read(home.path("app.py")) + "mine\n");
    let before = tree(&home);
    pipe(&home).exits(128).tells("cannot be told apart");
    assert_eq!(tree(&home), before);
    undo(&home).exits(1).prints("leave   app.py");
    assert!(read(home.path("app.py")).ends_with("10\nmine\n") && !home.path("new.py").exists());
}

#[test]
fn a_redo_leaves_a_file_that_has_changed_since_and_says_where_its_copy_is() {
    let home = project();
    run(&home, "echo 10 >> app.py");
    undo(&home).exits(0);
    home.write("app.py", "mine\n");
    let ran = home.run(&["undo", "--redo", "--yes"]).exits(1);
    let (_, copy) = ran.stdout.split_once("the saved version is ").unwrap();
    assert_eq!(
        read(copy.trim_end().trim_end_matches(')')),
        format!("{LONG}10\n")
    );
    assert_eq!(read(home.path("app.py")), "mine\n");
}

#[test]
fn the_only_copy_of_a_file_is_never_removed() {
    for line in [
        "mv .env dev.cfg",
        "cp .env dev.cfg && rm .env",
        "mv ../outside.txt dev.cfg",
        "mv .env app.py",
        "sh ../move.sh",
    ] {
        let home = project();
        home.write("~/outside.txt", "MODE=dev\n");
        home.write("~/move.sh", "mv .env dev.cfg");
        run(&home, line);
        let after = tree(&home);
        pipe(&home).exits(128).tells("may be the only copy");
        undo(&home).exits(1);
        assert_eq!(tree(&home), after, "{line}");
    }
}

#[test]
fn a_file_that_was_ignored_is_not_taken_for_a_new_one() {
    let home = project();
    run(
        &home,
        ": > .gitignore; sed -i.old s/dev/test/ .env; rm .env.old",
    );
    undo(&home).exits(1).prints("leave   .env (git ignores it");
    assert_eq!(read(home.path(".env")), "MODE=test\n");
}

#[test]
fn what_the_user_saves_while_a_call_waits_for_approval_stays() {
    for line in ["echo 10 >> app.py", "sh ../gen.sh"] {
        let home = project();
        home.write("~/gen.sh", "echo 10 >> app.py");
        let meanwhile = || {
            home.write("idea.txt", "mine");
            let_the_run_end();
        };
        Live::new(&home)
            .user("Go.")
            .run_after(line, meanwhile)
            .store();
        undo(&home);
        assert_eq!(read(home.path("app.py")), LONG, "{line}");
        assert!(home.path("idea.txt").exists(), "{line}");
    }
}

#[test]
fn a_line_of_the_users_in_an_edited_file_stays_though_a_script_ran_before() {
    let home = project();
    home.write("~/gen.sh", "echo x > new.py");
    let live = Live::new(&home).user("Go.").run("sh ../gen.sh");
    home.write("app.py", format!("{LONG}mine\n"));
    live.edit("app.py", "1\n", "one\n").store();
    undo(&home).exits(1).prints("may not be the run's");
    assert_eq!(read(home.path("app.py")), format!("{LONG}mine\n"));
}

#[test]
fn a_file_that_another_session_edits_meanwhile_is_not_the_runs() {
    let home = project();
    home.write("~/gen.sh", "echo x > new.py");
    let meanwhile = || {
        drop(
            Live::new(&home)
                .user("Other.")
                .edit("app.py", "1", "one")
                .store_as("1790000000000_other"),
        )
    };
    Live::new(&home)
        .user("Go.")
        .run_after("sh ../gen.sh", meanwhile)
        .store();
    home.run(&["undo", ID, "--yes"])
        .exits(1)
        .prints("leave   app.py");
    assert!(read(home.path("app.py")).starts_with("one") && !home.path("new.py").exists());
}

#[test]
fn a_checkpoint_that_is_only_head_does_not_serve_when_the_tree_was_dirty() {
    let home = project();
    let live = Live::new(&home);
    home.write("app.py", format!("{LONG}mine\n"));
    home.write("notes.txt", "mine\n");
    live.user_with_only_head("Go.")
        .run("echo 10 >> app.py")
        .store();
    undo(&home).exits(1).prints("lacks what was not committed");
    home.run(&["restore", "app.py"]).exits(2);
    assert!(read(home.path("app.py")).contains("mine") && home.path("notes.txt").exists());
}

#[test]
fn line_endings_that_git_converts_come_back_as_they_were() {
    let home = project();
    home.git(&["config", "core.autocrlf", "true"]);
    home.write("dos.txt", "a\r\nb\r\n");
    home.write("gone.txt", "a\r\n");
    home.commit();
    let before = tree(&home);
    run(
        &home,
        "echo 10 >> app.py; printf 'c\\r\\n' >> dos.txt; rm gone.txt",
    );
    home.run(&["restore", "dos.txt", "--output", "../copy"])
        .exits(0)
        .omits("exact");
    undo(&home).exits(0);
    assert_eq!(tree(&home), before);
}

#[test]
fn a_change_in_a_nested_repository_is_taken_back_if_the_log_has_it_and_else_named() {
    let home = project();
    home.write("lib/a.py", "a\n");
    home.write("lib/b.py", "b\n");
    sh(
        &home,
        "cd lib; git init -q; git add .; git -c user.name=a -c user.email=a@b commit -qm a",
    )
    .exits(0);
    home.write("~/gen.sh", "echo x >> lib/b.py");
    Live::new(&home)
        .user("Go.")
        .read("lib/a.py")
        .edit("lib/a.py", "a", "A")
        .run("sh ../gen.sh")
        .store();
    undo(&home)
        .exits(1)
        .prints("leave   lib/b.py (no checkpoint has what is in a submodule");
    assert_eq!(read(home.path("lib/a.py")), "a\n");
}

#[test]
fn a_masked_diff_applies_neither_with_git_nor_with_patch() {
    let home = project();
    home.write("z.py", format!("token = '{}'\n", made_up_secret("github")));
    let before = tree(&home);
    run(&home, "rm z.py; echo 10 >> app.py");
    let after = tree(&home);
    for program in ["git apply -R", "git apply -R --reject", "patch -R -p1 -f"] {
        assert_ne!(
            sh(&home, &format!("{CLINESCOPE} diff | {program}")).code,
            Some(0)
        );
        assert_eq!(tree(&home), after, "{program}");
    }
    undo(&home).exits(0);
    assert_eq!(tree(&home), before);
    assert_eq!(
        home.path("z.py").metadata().unwrap().permissions().mode() & 0o077,
        0
    );
}

#[test]
fn the_copy_of_an_ignored_file_is_private_and_out_of_gits_reach() {
    let home = project();
    Live::new(&home)
        .user("Go.")
        .read(".env")
        .run("rm .env")
        .store();
    home.run(&["restore", ".env"]).exits(0).prints("/restored/");
    assert_eq!(home.git(&["status", "--porcelain"]), "");
    let copy = &files_below(home.path("~/.local/state"))[0];
    assert_eq!(read(copy), "MODE=dev\n");
    assert_eq!(copy.metadata().unwrap().permissions().mode() & 0o077, 0);
}

#[test]
fn another_projects_session_is_never_taken() {
    let home = project();
    run(&home, "echo 10 >> app.py");
    home.write("~/other/app.py", format!("{LONG}10\n"));
    for folder in ["~/other", "~/"] {
        for args in [
            &["diff"][..],
            &["undo", "--yes"],
            &["restore", "app.py"],
            &["handoff"],
        ] {
            let mut command = home.command(CLINESCOPE);
            Ran::of(command.current_dir(home.path(folder)).args(args), "")
                .exits(2)
                .tells("no Cline session ran in");
        }
    }
}

#[test]
fn gits_own_error_is_shown_and_the_gate_does_not_pass_without_git() {
    let home = project();
    home.write("~/gen.sh", "rm db/schema.sql");
    run(&home, "sh ../gen.sh");
    home.write(
        ".git/index",
        "garbage, and long enough for git to look at its first bytes",
    );
    home.run(&["diff"]).tells("failed: error: bad signature");
    home.gate(&["--latest", "--protected", "db/**", "--fail-on", "problem"])
        .exits(2)
        .tells("bad signature");
}

#[test]
fn a_protected_file_in_doubt_never_passes_the_gate() {
    let home = project();
    home.write("~/gen.sh", "echo x >> db/schema.sql");
    run(&home, "sh ../gen.sh");
    let gate = || home.gate(&["--latest", "--protected", "db/**", "--fail-on", "problem"]);
    gate().exits(1);
    let_the_run_end();
    sh(&home, "git stash -q && git stash pop -q").exits(0);
    gate().exits(2).tells("'db/schema.sql' has changed");
}

#[test]
fn a_task_that_the_new_engine_took_over_is_taken_back_to_its_first_checkpoint() {
    let home = project();
    let before = tree(&home);
    Live::old_task(&home, "sed -i.old s/a/b/ db/schema.sql; rm app.py db/*.old")
        .user("Go on.")
        .run("echo x > new.py")
        .store();
    home.run(&["restore", "app.py", "--output", "../copy"])
        .exits(0)
        .prints("exactly");
    undo(&home).exits(0);
    assert_eq!(tree(&home), before);
}

#[test]
fn a_store_of_the_first_version_still_opens() {
    let home = Home::new();
    let entry = "~/.local/state/clinescope/undo/1";
    home.copy(&repo("tests/fixtures/released/undo-1"), entry);
    let list = format!("{entry}/entry.json");
    home.write(
        &list,
        read(home.path(&list)).replace("PROJECT", home.project().to_str().unwrap()),
    );
    home.write("app.py", "one\n");
    home.run(&["undo", "--redo", "--yes"]).exits(0);
    assert_eq!(
        [read(home.path("app.py")), read(home.path("lib/new.py"))],
        ["one\ntwo\n", "new\n"]
    );
}
