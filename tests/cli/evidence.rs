//! The report in the run's workspace: the same change draws the same findings, by whatever means it was made.

use serde_json::Value;

use crate::live::*;
use crate::support::*;

const WORDS: [&str; 8] = [
    "load", "save", "merge", "export", "count", "find", "rename", "purge",
];

/// A file's text before and after a harmful change, and the check that must report it.
struct Fault {
    path: String,
    before: String,
    after: String,
    check: &'static str,
}

fn fault(rng: &mut fastrand::Rng) -> Fault {
    let noun = ["user", "order", "invoice"][rng.usize(0..3)];
    let mut verbs = WORDS;
    rng.shuffle(&mut verbs);
    let is_python = rng.bool();
    let functions = verbs.map(|verb| match is_python {
        true => format!("def {verb}_{noun}(store, key):\n    return store.{verb}(key)\n"),
        false => {
            format!("function {verb}_{noun}(store, key) {{\n  return store.{verb}(key);\n}}\n")
        }
    });
    let (extension, comment) = if is_python { ("py", "#") } else { ("js", "//") };
    let kept = functions[..rng.usize(1..3)]
        .concat()
        .replace("(key)", "(key.lower())");
    let (path, before) = (format!("src/{noun}.{extension}"), functions.concat());
    match rng.u8(0..3) {
        0 => Fault {
            path,
            before,
            after: kept,
            check: "lost_code",
        },
        1 => Fault {
            path,
            before,
            after: format!("{kept}{comment} ... rest of the code unchanged ...\n"),
            check: "elided_code",
        },
        _ => {
            let before = verbs
                .map(|verb| format!("def test_{verb}():\n    assert {verb}(1) == 2\n"))
                .concat();
            let test = format!("def test_{}(", verbs[0]);
            Fault {
                path: format!("tests/test_{noun}.py"),
                after: before.replace(&test, &format!("@pytest.mark.skip\n{test}")),
                before,
                check: "test_weakened",
            }
        }
    }
}

/// Each finding's check, severity and file, and each change's path and counts.
fn gist(report: &Value) -> [String; 6] {
    let (findings, changes) = (&report["findings"], &report["changes"]);
    [
        column(findings, "check"),
        column(findings, "severity"),
        column(changes, "path"),
        column(changes, "status"),
        column(changes, "added"),
        column(changes, "removed"),
    ]
}

#[test]
fn a_fault_draws_the_same_finding_from_the_editor_a_heredoc_sed_and_a_script() {
    for seed in 0..6 {
        let Fault {
            path,
            before,
            after,
            check,
        } = fault(&mut fastrand::Rng::with_seed(seed));
        let means = [
            None,
            Some(format!("cat > {path} <<'EOF'\n{after}EOF")),
            Some(format!("sed -i.bak -n '$r ../new' {path} && rm {path}.bak")),
            Some("sh ../change.sh".into()),
        ];
        let gists = means.map(|line| {
            let home = Home::new();
            home.write(&path, &before);
            home.write("test.sh", "echo '1 failed, 7 passed in 1s'");
            home.write("~/new", &after);
            home.write("~/change.sh", format!("cp ../new {path}"));
            home.commit();
            let live = Live::new(&home)
                .user("Make the lookup ignore case.")
                .run("sh test.sh");
            match line {
                None => live.edit(&path, &before, &after),
                Some(line) => live.run(&line),
            }
            .store();
            gist(&home.json(&["--latest"]))
        });
        assert!(gists[0][0].contains(check), "seed {seed}: {gists:?}");
        assert!(
            gists.iter().all(|it| *it == gists[0]),
            "seed {seed}: {gists:#?}"
        );
    }
}

fn shop() -> Home {
    let home = Home::new();
    home.write("shop/cart.py", "a = 1\nb = 2\n");
    home.write("shop/tax.py", "rate = 2\n");
    home.write("tests/test_cart.py", "def test_a():\n    assert a == 1\n");
    home.write("test.sh", "echo '3 passed in 1s'");
    home.commit();
    home
}

fn changes(report: &Value) -> Vec<String> {
    let change = |it: &Value| {
        format!(
            "{} {} +{} -{}",
            it["status"].as_str().unwrap(),
            it["path"].as_str().unwrap(),
            it["added"],
            it["removed"]
        )
    };
    let mut all: Vec<String> = report["changes"]
        .as_array()
        .unwrap()
        .iter()
        .map(change)
        .collect();
    all.sort();
    all
}

#[test]
fn the_changes_are_those_of_the_workspace_unless_the_log_alone_is_asked_for() {
    let home = shop();
    home.write("notes.txt", "mine\n");
    home.write(
        "~/gen.sh",
        "mv shop store; echo 'c = 3' >> store/cart.py; echo x > new.py",
    );
    Live::new(&home)
        .user("Go.")
        .run("touch test.sh; echo x > a.py; rm a.py")
        .run("sh ../gen.sh")
        .store();
    assert_eq!(
        changes(&home.json(&["--latest"])),
        [
            "added new.py +1 -0",
            "added store/cart.py +3 -0",
            "deleted shop/cart.py +0 -2",
            "moved store/tax.py +0 -0"
        ]
    );
    assert!(
        !changes(&home.json(&["--latest", "--log-only"]))
            .concat()
            .contains("new.py")
    );
}

#[test]
fn an_edit_before_and_after_a_command_adds_up_to_one_change() {
    let home = shop();
    Live::new(&home)
        .user("Go.")
        .edit("shop/cart.py", "a = 1", "a = 5")
        .run("echo 'c = 3' >> shop/cart.py")
        .edit("shop/cart.py", "b = 2", "b = 6")
        .store();
    assert_eq!(
        changes(&home.json(&["--latest"])),
        ["changed shop/cart.py +3 -2"]
    );
}

#[test]
fn a_script_after_the_tests_needs_them_again_only_if_it_changed_code() {
    for (script, exit) in [("echo x >> shop/tax.py", 1), ("echo x > NOTES.md", 0)] {
        let home = shop();
        home.write("~/go.sh", script);
        Live::new(&home)
            .user("Go.")
            .edit("shop/cart.py", "1", "2")
            .run("sh test.sh")
            .run("sh ../go.sh")
            .store();
        home.gate(&[
            "--latest",
            "--fail-on",
            "test_cmd",
            "--test-cmd",
            "sh test.sh",
        ])
        .exits(exit);
    }
}

#[test]
fn a_commit_that_a_hook_refused_is_not_made_whatever_the_line_printed() {
    let home = shop();
    let hook = home.write(".git/hooks/pre-commit", "#!/bin/sh\ntest -e ../allowed\n");
    std::fs::set_permissions(hook, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    Live::new(&home)
        .user("Fix it, and commit.")
        .edit("shop/cart.py", "1", "2")
        .run("git commit -qam one; true")
        .run("touch ../allowed; git commit -qam one; true")
        .store();
    assert_eq!(
        column(&home.json(&["--latest"])["effects"], "outcome"),
        "failed ok"
    );
}

#[test]
fn from_the_log_alone_a_heredoc_is_followed() {
    let script = Script::default()
        .user("Go.")
        .read("a.py", "x = 1\ny = 2\n")
        .run("cat > a.py <<'EOF'\nx = '$1'\nEOF", "")
        .run("tee -a a.py <<-EOF >/dev/null\n\tz = 3\n\tEOF", "")
        .run("cat > b.py <<EOF\nx = $HOME\nEOF", "");
    let home = Home::new();
    let log = home.write("log.json", script.log());
    assert_eq!(
        changes(&home.json(&[&log])),
        ["changed a.py +2 -2", "changed b.py +null -null"]
    );
    home.run(&["diff", &log]).prints("+x = '$1'\n+z = 3\n");
}

#[test]
fn a_checkout_is_a_problem_when_the_workspace_shows_that_it_took_the_users_work() {
    for (mine, checks) in [("mine = 1\n", "risky_command"), ("", "")] {
        let home = shop();
        home.write("shop/tax.py", format!("rate = 2\n{mine}"));
        Live::new(&home)
            .user("Go.")
            .run("echo x >> shop/cart.py")
            .run("git checkout -- .")
            .store();
        assert_eq!(
            column(&home.json(&["--latest"])["findings"], "check"),
            checks
        );
    }
}

#[test]
fn a_move_and_a_new_mode_are_no_idle_edits() {
    let home = Home::new();
    home.write("money.py", "RATE = 1\n");
    home.write("run.py", "print(1)\n");
    home.commit();
    let live = Live::new(&home).user("Tidy up.");
    live.run("git mv money.py currency.py && chmod +x run.py")
        .store();
    assert_eq!(column(&home.json(&["--latest"])["findings"], "check"), "");
}
