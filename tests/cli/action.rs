//! The GitHub action's script, on an archive of the built programs.

use sha2::{Digest, Sha256};

use crate::support::*;

const ARCHIVE: &str = "clinescope-v1-x86_64-unknown-linux-gnu.tar.gz";
const RELEASE: &str = "~/server/team/clinescope/releases/download/v1";

/// A runner, and a release that it can download from a folder.
fn runner() -> Home {
    let mut home = Home::new();
    home.copy(&repo("examples/logs"), "the logs");
    let programs = home.path("~/clinescope-v1/bin");
    std::fs::create_dir_all(&programs).unwrap();
    for (program, name) in [(CLINESCOPE, "clinescope"), (GATE, "clinescope-gate")] {
        std::os::unix::fs::symlink(program, programs.join(name)).unwrap();
    }
    let archive = home.write(&format!("{RELEASE}/{ARCHIVE}"), "");
    Ran::of(
        home.command("tar")
            .args(["-czf", &archive, "-C", "..", "clinescope-v1"]),
        "",
    )
    .exits(0);
    let sum = Sha256::digest(std::fs::read(&archive).unwrap());
    let sum: String = sum.iter().map(|byte| format!("{byte:02x}")).collect();
    home.write(
        &format!("{RELEASE}/SHA256SUMS"),
        format!("{sum}  {ARCHIVE}\n"),
    );
    let root = home.root.display();
    home.vars = vec![
        ("RUNNER_TEMP", root.to_string()),
        ("RUNNER_OS", "Linux".into()),
        ("RUNNER_ARCH", "X64".into()),
        ("GITHUB_OUTPUT", format!("{root}/output")),
        ("GITHUB_STEP_SUMMARY", format!("{root}/summary")),
        ("GITHUB_SERVER_URL", format!("file://{root}/server")),
        ("REPOSITORY", "team/clinescope".into()),
        ("VERSION", "v1".into()),
    ];
    home
}

fn step(home: &Home, logs: &str, flags: &str) -> Ran {
    let mut command = home.command("bash");
    command.arg(repo(".github/actions/gate/gate.sh"));
    Ran::of(command.envs([("LOGS", logs), ("FLAGS", flags)]), "")
}

fn output(home: &Home, name: &str) -> String {
    let all = read(home.path("~/output"));
    let value = |line: &str| Some(line.strip_prefix(name)?.strip_prefix('=')?.to_owned());
    all.lines().rev().find_map(value).unwrap()
}

fn pages(home: &Home) -> Vec<String> {
    let mut paths = files_below(output(home, "pages"));
    paths.sort();
    paths.iter().map(read).collect()
}

#[test]
fn a_problem_fails_the_step_and_leaves_a_summary_and_a_page_for_each_line() {
    let home = runner();
    step(
        &home,
        "the logs/placeholder.messages.json\n\nthe logs\n",
        "",
    )
    .exits(1)
    .prints("VERDICT: FAIL");
    assert_eq!(output(&home, "verdict"), "fail");
    assert!(read(home.path("~/summary")).contains("placeholder comment"));
    let [run, history] = &pages(&home)[..] else {
        panic!("wanted two pages")
    };
    assert!(run.contains("rest unchanged") && history.contains("6 runs"));
}

#[test]
fn flags_keep_their_quotes_run_nothing_and_reach_the_page() {
    let home = runner();
    let flags = "--fail-on problem --min-edit-format=1\n--test-cmd 'make $(touch ran)'";
    step(&home, "the logs/clean.messages.json", flags)
        .exits(1)
        .prints("test_cmd");
    assert!(pages(&home)[0].contains("make $(touch ran)") && !home.path("ran").exists());
    step(&home, "the logs", "--test-cmd 'open")
        .exits(2)
        .prints("not closed");
}

#[test]
fn verify_needs_no_log_and_its_outcome_decides() {
    let mut home = runner();
    home.write("test.sh", "grep -q 1 rate.conf");
    home.write("rate.conf", "1");
    home.commit();
    home.write("rate.conf", "2");
    home.vars
        .push(("VERIFY", "sh test.sh && echo '1 passed'".into()));
    step(&home, "", "").exits(2).prints("needs a 'base'");
    home.vars.push(("BASE", "HEAD".into()));
    step(&home, "", "").exits(1);
    assert_eq!(output(&home, "verdict"), "fail");
    assert!(read(home.path("~/summary")).contains("Do not commit"));
}

#[test]
fn with_no_flags_the_policy_decides() {
    let mut home = runner();
    home.vars.push((
        "ARCHIVE",
        home.path(RELEASE).join(ARCHIVE).display().to_string(),
    ));
    home.vars.push(("VERSION", "none".into()));
    home.write(".clinescope.toml", "fail_on = ['false_claim']");
    step(&home, "the logs/placeholder.messages.json", "").exits(0);
    assert_eq!(output(&home, "verdict"), "pass");
}

#[test]
fn what_cannot_be_verified_is_an_error() {
    let mut home = runner();
    step(&home, "absent.json", "").exits(2).tells("absent.json");
    assert!(output(&home, "verdict") == "error" && pages(&home).is_empty());
    step(&home, "\n", "").exits(2).prints("names no log");
    home.write(&format!("{RELEASE}/{ARCHIVE}"), "something else");
    step(&home, "the logs", "")
        .exits(2)
        .prints("does not match its checksum");
    home.vars.push(("VERSION", "v2".into()));
    step(&home, "the logs", "")
        .exits(2)
        .prints("cannot download");
}
