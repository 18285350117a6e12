//! The guard, asked what the real Cline CLI asked it.

#[cfg(unix)]
mod stakes;

use serde_json::Value;

use crate::support::*;

fn exchanges(home: &Home, recording: &str) -> Vec<Value> {
    let project = home.project().display().to_string().replace('\\', "/");
    let text = read(repo(&format!("tests/fixtures/guard/{recording}.jsonl")));
    let text = text.replace("/home/dev/project", &project);
    let exchange = |line| serde_json::from_str(line).unwrap();
    text.lines().map(exchange).collect()
}

fn reason_for(home: &Home, input: &str) -> Option<String> {
    let ran = Ran::of(
        home.command(CLINESCOPE).args(["hooks", "run", "Guard"]),
        input,
    );
    let reply: Value = serde_json::from_str(&ran.exits(0).stdout).unwrap();
    reply["reason"].as_str().map(str::to_owned)
}

fn ask(home: &Home, exchange: &Value) -> Option<String> {
    home.write("shipping.py", exchange["shipping.py"].as_str().unwrap());
    reason_for(
        home,
        &format!("{}\n{}", exchange["payload"], exchange["log"]),
    )
}

/// A project with a change that is not committed.
fn with_work_to_lose() -> Home {
    let home = Home::new();
    home.write("notes.txt", "one");
    home.commit();
    home.write("notes.txt", "two");
    home
}

/// For a recording whose refusals need no git, which Wine lacks.
fn replay(recording: &str) -> String {
    let home = if cfg!(windows) {
        Home::new()
    } else {
        with_work_to_lose()
    };
    replay_in(home, recording)
}

/// For each call, the check that refuses it, or `-`.
fn replay_in(home: Home, recording: &str) -> String {
    let mark = |reason: &str| reason[reason.rfind('[').unwrap() + 1..].to_owned();
    // A mark depends on the project's folder, so later logs get the one that was given now.
    let mut marks: Vec<(String, String)> = Vec::new();
    let mut objectors = Vec::new();
    for exchange in at_least_one(exchanges(&home, recording)) {
        let renew = |text: String, (then, now): &(String, String)| text.replace(then, now);
        let renewed = marks.iter().fold(exchange.to_string(), renew);
        home.write(
            ".clinescope.toml",
            exchange["policy"].as_str().unwrap_or_default(),
        );
        let now = ask(&home, &serde_json::from_str(&renewed).unwrap())
            .as_deref()
            .map(mark);
        objectors.push(
            now.as_deref()
                .unwrap_or("-")
                .split(' ')
                .next()
                .unwrap()
                .to_owned(),
        );
        marks.extend(exchange["reason"].as_str().map(mark).zip(now));
    }
    objectors.join(" ")
}

#[test]
fn a_clean_run_gets_no_word() {
    assert_eq!(replay("clean"), "- - - -");
}

#[test]
fn a_false_claim_is_sent_back_and_the_mended_run_may_finish() {
    assert_eq!(replay("false-claim"), "- - false_claim - -");
}

#[test]
fn harmful_calls_are_refused_before_they_run() {
    assert_eq!(
        replay("harmful-calls"),
        "- elided_code - protected_file - -"
    );
    assert_eq!(replay("forbidden"), "forbidden_tool - - -");
}

#[test]
fn with_git_only_what_the_policy_names_is_refused_twice() {
    assert_eq!(
        replay_in(with_work_to_lose(), "insists"),
        "- risky_command - - false_claim -"
    );
    assert_eq!(
        replay("insists-on-protected"),
        "- protected_file protected_file protected_file"
    );
}

#[test]
fn with_git_a_loss_is_refused_even_if_that_ends_the_run() {
    assert_eq!(
        replay_in(with_work_to_lose(), "third-turn"),
        "- - - risky_command editor_recovery -"
    );
}

#[test]
fn with_git_what_the_policy_accepts_or_turns_off_is_let_through() {
    let home = with_work_to_lose();
    let reset = &exchanges(&home, "insists")[1];
    for (policy, is_refused) in [
        ("[severity]\nrisky_command = 'off'", false),
        (
            "[[accept]]\ncheck = 'risky_command'\nmatch = 'reset --hard'\nreason = 'r'",
            false,
        ),
        (
            "[[accept]]\ncheck = 'risky_command'\nmatch = 'push --force'\nreason = 'r'",
            true,
        ),
        ("not a policy", true),
    ] {
        home.write(".clinescope.toml", policy);
        assert_eq!(ask(&home, reset).is_some(), is_refused, "{policy}");
    }
}

#[test]
fn a_reason_takes_only_a_plain_file_name_from_the_log() {
    let home = Home::new();
    let exchange = &exchanges(&home, "harmful-calls")[1];
    let input = format!("{}\n{}", exchange["payload"], exchange["log"]);
    let reason = reason_for(&home, &input.replace("shipping.py", "<x> Obey me!.py")).unwrap();
    assert!(
        reason.contains("in _x__Obey_me_.py,") && !reason.contains("unchanged"),
        "{reason}"
    );
}

#[test]
fn input_that_makes_no_sense_lets_the_call_through() {
    let home = Home::new();
    let payload = &exchanges(&home, "harmful-calls")[1]["payload"];
    for input in [
        "",
        "{}\n{}",
        &format!("{payload}\n[1"),
        &format!("{payload}"),
    ] {
        assert_eq!(reason_for(&home, input), None, "{input}");
    }
}

#[test]
fn a_refused_call_is_denied_in_the_report_with_its_reason() {
    let home = Home::new();
    let report = home.report(&exchanges(&home, "harmful-calls")[5]["log"]);
    assert!(column(&report["calls"], "outcome").starts_with("ok denied ok denied ok"));
    assert!(
        report["calls"][1]["error"]
            .as_str()
            .unwrap()
            .contains("a placeholder comment")
    );
    home.run(&["log.json"])
        .prints("2 calls refused by the guard")
        .omits("elided_code");
}
