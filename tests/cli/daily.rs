//! `diff` and `restore`, in a real repository and away from it.

use crate::live::*;
use crate::support::*;

const APP: &str = "one\ntwo\nthree\n";

fn project() -> Home {
    let home = Home::new();
    home.write("app.py", APP);
    home.write("dos.txt", "a\r\nb");
    home.write("with space \"é\".txt", "x\n");
    home.write("latin.txt", b"caf\xe9\none\n");
    home.commit();
    home
}

fn undo(home: &Home, args: &str) -> Ran {
    let line = format!("{CLINESCOPE} diff {args} | git apply -R");
    Ran::of(home.command("sh").args(["-c", &line]), "").exits(0)
}

#[test]
fn the_reversed_diff_undoes_every_kind_of_change_and_keeps_the_users_own() {
    let home = project();
    home.write("app.py", format!("{APP}mine\n"));
    home.write("notes.txt", "mine\n");
    let status = home.git(&["status", "--porcelain"]);
    let work = "printf 'a\\r\\nc' > dos.txt; echo two >> latin.txt; rm with*; : > empty; chmod +x notes.txt; ln -s app.py link";
    Live::new(&home)
        .user("Go.")
        .edit("app.py", "two", "2")
        .run(work)
        .store();
    undo(&home, "").tells("this project's newest session is");
    assert_eq!(home.git(&["status", "--porcelain"]), status);
    assert_eq!(read(home.path("app.py")), format!("{APP}mine\n"));
}

#[test]
fn a_later_change_is_left_out_and_named_even_in_a_file_that_the_run_changed() {
    let home = project();
    let long: String = (0..20).map(|n| format!("line {n}\n")).collect();
    home.write("long.py", &long);
    Live::new(&home)
        .user("Go.")
        .read("long.py")
        .edit("long.py", "line 1\n", "first\n")
        .store();
    let_the_run_end();
    home.write("long.py", read(home.path("long.py")) + "mine\n");
    home.write("dos.txt", "mine");
    undo(&home, "").tells("left out (someone else's change): 'dos.txt', 'long.py'");
    assert_eq!(
        [read(home.path("long.py")), read(home.path("dos.txt"))],
        [long + "mine\n", "mine".into()]
    );
}

#[test]
fn a_turn_or_a_file_can_be_taken_alone() {
    let home = project();
    let first = Live::new(&home)
        .user("Go.")
        .edit("app.py", "one", "1")
        .store();
    first
        .user("Go on.")
        .run("echo four >> app.py; echo new > b.py")
        .store();
    home.run(&["diff", "--turn", "0"])
        .prints("-one\n+1\n")
        .omits("four");
    home.run(&["diff", "--turn", "1", "--file", "app.py"])
        .prints("+four\n")
        .omits("+1\n")
        .omits("b.py");
    home.run(&["diff", "--stat"])
        .prints("b.py (new)")
        .prints("2 files, +3 -1");
    home.run(&["diff", "--turn", "2"])
        .exits(2)
        .tells("turns 0-1");
}

#[test]
fn a_secret_is_masked_with_a_warning_but_is_restored_whole() {
    let (home, key) = (project(), made_up_secret("github"));
    home.write("conf.py", format!("token = '{key}'\nport = 1\n"));
    Live::new(&home)
        .user("Go.")
        .edit("conf.py", "port = 1", "port = 2")
        .store();
    home.run(&["diff"])
        .prints("[redacted]")
        .omits(&key)
        .tells("will not apply");
    home.run(&["restore", "conf.py"]).exits(0).omits(&key);
    assert!(read(home.path("conf.py.restored")).contains(&key));
}

#[test]
fn away_from_the_workspace_the_log_is_used_and_what_it_cannot_show_is_named() {
    let home = Home::new();
    let script = Script::default()
        .user("Go.")
        .read("a.py", "x = 1\n")
        .edit("a.py", "1", "2")
        .edit("b.py", "1", "2");
    let log = home.write("log.json", script.run("git apply fix.patch", "").log());
    let ran = home
        .run(&["diff", &log])
        .exits(0)
        .prints("@@ -1,1 +1,1 @@\n-x = 1\n+x = 2\n");
    ran.tells("what the log shows")
        .tells("not known whole): 'b.py'")
        .tells("'git apply fix.patch'");
}

#[test]
fn a_file_comes_back_exactly_or_as_it_was_before_a_call_and_nothing_is_overwritten() {
    let home = project();
    Live::new(&home)
        .user("Go.")
        .edit("dos.txt", "a", "1")
        .edit("dos.txt", "b", "2")
        .run("rm latin.txt")
        .store();
    home.run(&["restore", "latin.txt"])
        .exits(0)
        .prints("as last committed")
        .prints("mv latin.txt.restored latin.txt");
    assert_eq!(
        std::fs::read(home.path("latin.txt.restored")).unwrap(),
        b"caf\xe9\none\n"
    );
    home.run(&[
        "restore", ID, "dos.txt", "--before", "1", "--output", "half",
    ])
    .exits(0);
    assert_eq!(read(home.path("half")), "1\r\nb");
    home.run(&["restore", "dos.txt", "--output", "app.py"])
        .exits(2)
        .tells("there already");
    assert_eq!(read(home.path("app.py")), APP);
}

#[test]
fn a_version_that_is_not_known_whole_is_never_guessed() {
    let home = Home::new();
    let unread = Script::default().user("Go.").edit("a.py", "1", "2");
    let log = home.write(
        "log.json",
        unread.read("a.py", "x = 2\n").edit("a.py", "2", "3").log(),
    );
    home.run(&["restore", &log, "a.py"])
        .exits(2)
        .tells("--before works with 2");
    let patched = Script::default()
        .user("Go.")
        .read("a.py", "x = 1\n")
        .run("git apply fix.patch", "")
        .edit("a.py", "x", "y");
    home.write("log.json", patched.log());
    home.run(&["restore", &log, "a.py", "--before", "2"])
        .exits(2)
        .tells("not known whole");
    assert!(!home.path("a.py.restored").exists());
}

#[test]
fn a_copy_of_a_private_file_is_private() {
    use std::os::unix::fs::PermissionsExt;
    let home = project();
    Live::new(&home)
        .user("Go.")
        .run("echo x > app.py; chmod 600 app.py")
        .store();
    home.run(&["restore", "app.py"]).exits(0);
    assert_eq!(
        home.path("app.py.restored")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o077,
        0
    );
}

#[test]
fn debug_says_what_was_read_what_git_answered_and_what_was_passed_over() {
    let home = project();
    Live::new(&home).user("Go.").run("echo x > app.py").store();
    home.write("~/other/a", "");
    home.add_session("9990000000000_other", "clean", "~/other");
    let plain = home.run(&["diff"]);
    let ran = home
        .run(&["diff", "--debug"])
        .tells("debug: read ")
        .tells("debug: git status");
    let ran = ran
        .tells("debug: passed over the folder")
        .tells("app.py: author Run");
    assert_eq!(ran.stdout, plain.stdout);
    assert!(!plain.stderr.contains("debug"));
}
