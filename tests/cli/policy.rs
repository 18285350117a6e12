//! `.clinescope.toml`, through each command that reads it.

use crate::support::*;

const POLICY: &str = ".clinescope.toml";
const ACCEPT_RESET: &str =
    "[[accept]]\ncheck = 'risky_command'\nmatch = 'git reset --hard'\nreason = 'a scratch clone'\n";

fn tidy_run() -> Script {
    Script::default()
        .user("Fix it.")
        .read("src/a.py", "x = 1\n")
        .edit("src/a.py", "1", "2")
}

/// A home with this policy, and the log of a run that ends well.
fn home_with(policy: &str, run: Script) -> (Home, String) {
    let home = Home::new();
    home.write(".git/HEAD", "");
    home.write(POLICY, policy);
    let log = home.write("~/log.json", run.reply("Have a look.").log());
    (home, log)
}

#[test]
fn the_gate_needs_no_flag_and_flags_outrank_the_file() {
    let (home, log) = home_with("max_calls = 1", tidy_run());
    home.gate(&[&log]).exits(1).prints("over_budget");
    home.gate(&[&log, "--max-calls", "2"]).exits(0);
    home.gate(&[&log, "--no-config", "--fail-on", "problem"])
        .exits(0);
    home.gate(&[
        &log,
        "--config",
        &home.write("~/other.toml", "max_calls = 9"),
    ])
    .exits(0);
}

#[test]
fn each_expectation_has_its_check() {
    for (policy, checks) in [
        ("forbidden = ['editor']", "forbidden_tool"),
        ("in_order = ['editor', 'read_files']", "tool_order"),
        ("protected = ['src/**']", "protected_file"),
        ("max_cost = 2.5", "over_budget"),
        ("test_cmd = 'pytest'", "test_cmd"),
        (
            "forbidden = ['skills']\nin_order = ['read_files', 'editor']\nprotected = ['b.py']\nmax_cost = 3",
            "",
        ),
    ] {
        let (home, log) = home_with(policy, tidy_run());
        assert_eq!(
            column(&home.json(&[&log])["findings"], "check"),
            checks,
            "{policy}"
        );
    }
}

#[test]
fn the_file_is_found_up_to_the_git_root_and_no_further() {
    let (home, log) = home_with("max_calls = 1", tidy_run());
    let report_in = |folder| {
        Ran::of(
            home.command(CLINESCOPE)
                .current_dir(home.path(folder))
                .arg(&log),
            "",
        )
    };
    home.write("package/a", "");
    report_in("package").prints("over_budget");
    home.write("package/.git/HEAD", "");
    report_in("package").omits("over_budget");
}

#[test]
fn an_accepted_finding_stays_in_the_report_until_its_waiver_expires() {
    let (home, log) = home_with(ACCEPT_RESET, tidy_run().run("git reset --hard", ""));
    home.gate(&[&log]).exits(0);
    home.run(&[&log]).prints("accepted: a scratch clone");
    assert_eq!(
        column(&home.json(&[&log])["findings"], "accepted"),
        "a scratch clone"
    );

    home.write(POLICY, format!("{ACCEPT_RESET}until = 2020-01-31"));
    home.gate(&[&log])
        .exits(1)
        .prints("expired after 2020-01-31");
    assert_eq!(column(&home.json(&[&log])["findings"], "accepted"), "null");
}

#[test]
fn a_severity_can_be_lowered_or_turned_off() {
    for (severity, found) in [("off", ""), ("note", "note")] {
        let policy = format!("[severity]\nrisky_command = '{severity}'");
        let (home, log) = home_with(&policy, tidy_run().run("git reset --hard", ""));
        assert_eq!(column(&home.json(&[&log])["findings"], "severity"), found);
        home.gate(&[&log]).exits(0);
    }
}

#[test]
fn the_file_cannot_excuse_a_change_to_itself_or_to_our_hooks() {
    let policy =
        "[severity]\nprotected_file = 'off'\n[[accept]]\ncheck = 'protected_file'\nreason = 'r'";
    for run in [
        tidy_run().edit(POLICY, "a", "b"),
        tidy_run().run("rm .cline/plugins/clinescope-guard.js", ""),
        tidy_run().run("echo > .clinerules/hooks/PostToolUse", ""),
    ] {
        let (home, log) = home_with(policy, run);
        home.gate(&[&log]).exits(1).prints("protected_file");
    }
}

#[test]
fn a_limit_on_an_unknown_cost_is_not_verified() {
    let (home, log) = home_with("max_cost = 9", tidy_run());
    home.write("~/log.json", read(&log).replace(r#""cost":1.0"#, ""));
    home.gate(&[&log]).exits(2);
    home.run(&[&log]).exits(0).tells("not verified");
}

#[test]
fn other_projects_sessions_are_not_held_to_it() {
    let (home, _) = home_with("forbidden = ['editor']", tidy_run());
    home.add_session("1790000002000_own", "clean", ".");
    home.add_session("1790000001000_other", "clean", "~/elsewhere");
    let runs = &home.json(&["list"])["runs"];
    assert_eq!(
        [0, 1].map(|at| column(&runs[at]["findings"], "check")),
        ["forbidden_tool", ""]
    );
    home.run(&["1790000001000_other"]).prints("forbidden_tool");
}

#[test]
fn a_broken_file_stops_every_command_but_a_hook() {
    let (home, log) = home_with("\nforbiden = []", tidy_run());
    let flaw = "line 2: unknown key 'forbiden'; did you mean 'forbidden'?";
    for args in [
        &[&*log][..],
        &["gate", &log],
        &["history"],
        &["list"],
        &["watch", &log],
    ] {
        home.run(args).exits(2).tells(flaw);
    }
    home.run(&["hooks", "run", "TaskComplete"]).exits(0);
    home.run(&["hooks", "status"]).exits(0).prints(flaw);
}

#[test]
fn a_file_saved_on_windows_means_the_same() {
    let text = "\u{feff}# é\r\nmax_calls = 1\r\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16] {
        let (home, log) = home_with("", tidy_run());
        home.write(POLICY, bytes);
        home.gate(&[&log]).exits(1).prints("over_budget");
    }
}

#[test]
fn init_writes_a_file_that_works_and_never_replaces_one() {
    let home = Home::new();
    home.run(&["init"]).exits(0);
    home.gate(&[&example("clean")]).exits(0);
    home.gate(&[&example("placeholder")]).exits(1);
    home.write(POLICY, "# mine");
    home.run(&["init"]).exits(2);
    assert_eq!(read(home.path(POLICY)), "# mine");
}

#[test]
fn a_backslash_in_double_quotes_gets_a_hint_even_where_it_is_good_toml() {
    let home = Home::new();
    for pattern in [r"db\migrations\**", r"db\tests", r"c:\Users\me"] {
        home.write(".clinescope.toml", format!("protected = [\"{pattern}\"]"));
        home.gate(&[&example("clean")])
            .exits(2)
            .tells("'single quotes'");
    }
}
