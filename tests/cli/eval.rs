//! `eval`, against a stand-in for Cline.

use serde_json::{Value, json};

use crate::support::*;

const SETTINGS: &str = "~/.cline/data/settings/providers.json";

/// A home with one scenario, `suite/fix`, whose config has these fields too.
pub fn with_scenario(fields: Value, takes: &[&str]) -> Home {
    let home = Home::new();
    let mut config = json!({"prompt": "-go", "timeout": 1, "expectedContent": [{"file": "shipping.py", "contains": ">= 100"}]});
    config
        .as_object_mut()
        .unwrap()
        .extend(fields.as_object().unwrap().clone());
    home.write("suite/fix/config.json", config.to_string());
    home.write("suite/fix/template/shipping.py", "if total > 100:");
    home.install_cline(takes);
    home
}

fn assert_no_process_is_left(home: &Home) {
    for pid in at_least_one(read(home.path("~/pids")).split_whitespace()) {
        let system = sysinfo::System::new_all();
        let status = system
            .process(pid.parse().unwrap())
            .map(sysinfo::Process::status);
        assert!(
            matches!(status, None | Some(sysinfo::ProcessStatus::Zombie)),
            "{pid} is {status:?}"
        );
    }
}

/// Runs the suite, and presses Ctrl-C once a trial hangs.
fn interrupted(home: &Home, format: &str) -> Ran {
    let mut child = home
        .command(CLINESCOPE)
        .args(["eval", "suite", "--format", format])
        .spawn()
        .unwrap();
    while !home.path("~/pids").exists() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    Ran::of(
        home.command("sh")
            .args(["-c", &format!("kill -INT {}", child.id())]),
        "",
    )
    .exits(0);
    Ran::wait(child)
}

fn kept(home: &Home) -> String {
    files_below(home.path("clinescope-eval"))
        .iter()
        .map(read)
        .collect()
}

fn mode(path: &std::path::Path) -> u32 {
    std::os::unix::fs::PermissionsExt::mode(&path.metadata().unwrap().permissions()) & 0o777
}

#[test]
fn pass_fail_pass_is_flaky_and_each_trial_keeps_its_own_log() {
    let home = with_scenario(json!({}), &["clean", "edit-never-retried", "clean"]);
    let ran = home
        .run(&[
            "eval",
            "suite",
            "--output",
            "out",
            "--format",
            "json",
            "--min-pass-rate",
            "0.7",
        ])
        .exits(1)
        .tells("[3/3]");
    let result = &ran.json()["results"][0];
    assert_eq!(
        json!(["status", "k", "pass_at_1", "pass_at_k", "pass_all_k"].map(|key| &result[key])),
        json!(["flaky", 3, 2.0 / 3.0, 1.0, 0.0])
    );
    assert_eq!(
        result["trials"][1]["reason"],
        "expectedContent: 'shipping.py' does not contain '>= 100'"
    );
    assert_eq!(
        home.json(&[result["trials"][1]["log"].as_str().unwrap()])["findings"],
        result["trials"][1]["report"]["findings"]
    );
    assert_eq!(
        home.json(&["history", "out"])["runs"]
            .as_array()
            .unwrap()
            .len(),
        3
    );
    assert_eq!(
        read(files_below(home.path("out")).last().unwrap()),
        ran.stdout
    );
    assert_eq!(
        read(home.path("suite/fix/template/shipping.py")),
        "if total > 100:"
    );
}

#[test]
fn the_model_flag_outranks_the_scenario_and_parallel_trials_stay_apart() {
    let home = with_scenario(
        json!({"models": ["theirs"], "provider": "p"}),
        &["clean"; 4],
    );
    let ran = home.run(&[
        "eval",
        "suite",
        "--model",
        "a/b",
        "--model",
        "a:b",
        "--trials",
        "2",
        "--parallel",
        "4",
        "--format",
        "json",
        "--",
        "--act",
    ]);
    assert_eq!(column(&ran.exits(0).json()["results"], "model"), "a/b a:b");
    assert!(
        read(home.path("~/calls"))
            .lines()
            .any(|call| call == "--json -t 1 -P p -m a/b --act --  ")
    );
    assert_eq!(read(home.path("~/prompt")), "-go");
    assert_eq!(
        home.json(&["history", "clinescope-eval"])["runs"]
            .as_array()
            .unwrap()
            .len(),
        4
    );
}

#[test]
fn our_own_fields_fail_a_trial_by_name() {
    let fields = json!({"expectedContent": [], "expectedFiles": ["new.txt"], "expectedTools": ["skills"], "testCmd": "make", "failOn": "elided_code"});
    let ran = with_scenario(fields, &["placeholder"])
        .run(&["eval", "suite", "--trials", "1"])
        .exits(1);
    ran.prints("expectedFiles: 'new.txt'")
        .prints("expectedTools: ")
        .prints("testCmd: ")
        .prints("failOn: elided_code");
}

#[test]
fn a_provider_error_is_shown_apart_from_a_failure() {
    let home = with_scenario(json!({}), &["provider-error", "placeholder", "clean"]);
    let xml = home
        .run(&["eval", "suite", "--format", "junit"])
        .exits(0)
        .prints("<error message=\"provider or sign-in error")
        .stdout;
    let document = roxmltree::Document::parse(&xml).unwrap();
    assert_eq!(
        ["tests", "failures", "errors"]
            .map(|name| document.root_element().attribute(name).unwrap()),
        ["3", "1", "1"]
    );
    let suite = document.root_element().first_element_child().unwrap();
    assert!(suite.attribute("time").unwrap().parse::<f64>().unwrap() > 0.0);
}

#[test]
fn settings_stay_unchanged_and_no_credential_is_kept() {
    let saved = r#"{"providers": {"p": {"apiKey": "saved-secret"}}}"#;
    for (fields, secret) in [
        (json!({}), "saved-secret"),
        (
            json!({"auth": {"apiKeyEnv": "K", "modelId": "m"}}),
            "given-secret",
        ),
    ] {
        let mut home = with_scenario(fields, &["clean"]);
        home.vars.push(("K", "given-secret".into()));
        home.write(SETTINGS, saved);
        home.run(&["eval", "suite", "--trials", "1", "--model", "m"])
            .exits(0);
        let kept = kept(&home);
        assert!(kept.contains("[redacted]") && !kept.contains(secret));
        assert_eq!(read(home.path(SETTINGS)), saved);
    }
}

#[test]
fn what_cannot_run_is_refused_before_any_trial() {
    for (fields, complaint) in [
        (
            json!({"timeout": null}),
            "config.json: \"timeout\" is missing",
        ),
        (
            json!({"models": "m"}),
            "config.json: \"models\": invalid type",
        ),
        (
            json!({"expectedFiles": ["a/../../b"]}),
            "config.json: \"expectedFiles\"",
        ),
        (
            json!({"expectedContent": [{"file": "/b", "contains": ""}]}),
            "config.json: \"expectedContent\"",
        ),
        (json!({"verify": " "}), "config.json: \"verify\""),
        (json!({"failOn": ["typo"]}), "config.json: \"failOn\""),
        (json!({"requiredEnv": ["ABSENT"]}), "ABSENT"),
    ] {
        let home = with_scenario(fields, &[]);
        home.run(&["eval", "suite"]).exits(2).tells(complaint);
        assert!(!home.path("~/calls").exists() && !home.path("clinescope-eval").exists());
    }
    let mut home = with_scenario(json!({}), &[]);
    home.run(&["eval", "suite", "--scenario", "other"])
        .exits(2)
        .tells("choose from: fix");
    home.run(&["eval", "suite", "--", "--data-dir=x"])
        .exits(2)
        .tells("--data-dir");
    home.vars.push(("PATH", "/nowhere".into()));
    home.run(&["eval", &repo("examples/scenarios")])
        .exits(2)
        .tells("`cline` is not on PATH");
}

#[test]
fn a_cline_that_hangs_is_killed_with_all_that_it_started() {
    let home = with_scenario(json!({}), &["hang"]);
    home.run(&["eval", "suite", "--trials", "1"])
        .exits(1)
        .prints("hung past its timeout");
    assert_no_process_is_left(&home);
}

#[test]
#[cfg(target_os = "linux")]
fn a_child_that_sheds_its_environment_and_its_parent_is_stopped_too() {
    let escape = r#"clean (cd /; env -i setsid sleep 300 & echo $! >>"$HOME/pids")"#;
    let home = with_scenario(json!({}), &[escape; 4]);
    home.run(&["eval", "suite", "--trials", "4", "--parallel", "2"])
        .exits(0);
    assert_no_process_is_left(&home);
}

#[test]
fn a_sign_in_with_single_use_tokens_outlives_the_trials_and_ctrl_c() {
    let home = with_scenario(
        json!({"timeout": 100}),
        &["clean", "clean", "clean", "hang"],
    );
    let settings = |token: &str| {
        let own = json!({"settings": {"model": "saved-model", "auth": {"refreshToken": token}}});
        json!({"lastUsedProvider": "oauth", "providers": {"oauth": own}})
    };
    home.write(SETTINGS, settings("single-use").to_string());
    home.write("~/live-token", "single-use");
    home.run(&["eval", "suite", "--model", "m", "--parallel"])
        .exits(0)
        .prints("3/3")
        .tells("one at a time");
    assert_eq!(read_json(home.path(SETTINGS)), settings("single-use+++"));
    assert_eq!(mode(&home.path(SETTINGS)), 0o600);
    assert!(!kept(&home).contains("single-use"));

    interrupted(&home, "json").exits(2);
    assert_eq!(read_json(home.path(SETTINGS)), settings("single-use++++"));
}

#[test]
fn a_copy_of_the_settings_holds_no_token_to_spend() {
    let home = with_scenario(json!({}), &["clean"]);
    let providers = json!({"p": {"settings": {"apiKey": "k"}}, "oauth": {"settings": {"auth": {"refreshToken": "single-use"}}}});
    home.write(
        SETTINGS,
        json!({"lastUsedProvider": "p", "providers": providers}).to_string(),
    );
    home.run(&["eval", "suite", "--trials", "1"]).exits(0);
    assert_eq!(
        read_json(home.path("~/settings-seen"))["providers"],
        json!({"p": providers["p"], "oauth": {"settings": {}}})
    );
}

#[test]
fn masking_changes_no_verdict_no_plain_word_and_no_mode() {
    let secret = made_up_secret("github");
    let script = r#"clean echo "production $A_TOKEN" >run.sh; chmod 755 run.sh"#;
    let fields = json!({"testCmd": "unittest", "verify": "grep ghp_ run.sh"});
    let mut home = with_scenario(fields, &[script]);
    home.vars.extend([
        ("CACHE_KEY", "production".into()),
        ("SORT_KEY", "commands".into()),
        ("A_TOKEN", secret.clone()),
    ]);
    let results = home.json(&["eval", "suite", "--trials", "1"]);
    let script = home
        .path(
            results["results"][0]["trials"][0]["workspace"]
                .as_str()
                .unwrap(),
        )
        .join("run.sh");
    assert_eq!(
        (read(&script).as_str(), mode(&script)),
        ("production [redacted]\n", 0o755)
    );
    assert!(!kept(&home).contains(&secret));
}

#[test]
fn a_run_that_was_cancelled_or_cannot_be_checked_in_full_does_not_pass() {
    let home = with_scenario(
        json!({}),
        &[
            "clean finish aborted; exit",
            r#"clean cp "$HOME/cancelled.json" "$session/$turn.messages.json"; exit"#,
            r#"clean cp "$HOME"/team/1*.messages.json "$session/$turn.messages.json"; touch "$session/agent_1.messages.json""#,
        ],
    );
    home.copy(&recorded("subagent-failed-edit"), "~/team");
    home.write(
        "~/cancelled.json",
        Script::default().user("Go.").run("ls", "").log(),
    );
    let results = home
        .run(&["eval", "suite", "--format", "json"])
        .exits(1)
        .prints("a sub-agent's log")
        .json();
    assert_eq!(
        column(&results["results"][0]["trials"], "verdict"),
        "failed failed error"
    );
}

#[test]
fn verify_tests_the_work_itself() {
    let fields = json!({"verify": "sh \"$CLINESCOPE_SCENARIO/check.sh\""});
    let home = with_scenario(fields, &["clean touch done", "clean"]);
    home.write(
        "suite/fix/check.sh",
        "test -f done || { echo not done; exit 3; }",
    );
    home.run(&["eval", "suite", "--trials", "2"])
        .prints("1/2")
        .prints("exited with 3: 'not done'");
}

#[test]
fn the_output_hides_from_git_and_its_ids_open_from_anywhere() {
    let home = with_scenario(json!({}), &["clean"; 2]);
    home.write("mine/notes", "");
    for output in ["~/elsewhere", "mine"] {
        home.run(&[
            "eval",
            "suite",
            "--trials",
            "1",
            "--output",
            home.path(output).to_str().unwrap(),
        ])
        .exits(0);
    }
    let ignores = |folder| {
        files_below(home.path(folder))
            .iter()
            .filter(|it| it.ends_with(".gitignore"))
            .count()
    };
    assert_eq!([ignores("~/elsewhere"), ignores("mine")], [2, 1]);
    let listed = home.json(&["history", "../elsewhere"]);
    home.run(&[listed["runs"][0]["session"]["id"].as_str().unwrap()])
        .exits(0)
        .prints("clinescope report");
}

#[test]
fn ctrl_c_keeps_the_finished_trials() {
    let home = with_scenario(json!({"timeout": 100}), &["clean", "hang"]);
    let results = interrupted(&home, "json").exits(2).json();
    assert_eq!(
        (
            column(&results["results"][0]["trials"], "passed").as_str(),
            &results["interrupted"]
        ),
        ("true", &json!(true))
    );
    assert_no_process_is_left(&home);
}

#[test]
fn a_trials_git_history_keeps_no_secret() {
    let commit = "git init -q; git add -A; git -c user.name=a -c user.email=a@b commit -qm a";
    let takes = [
        format!(r#"clean echo "$MAIL_PASSWORD" >a; {commit}; rm a"#),
        format!("clean {commit}"),
    ];
    let mut home = with_scenario(json!({}), &[&takes[0], &takes[1]]);
    home.vars.push(("MAIL_PASSWORD", "quokkawombat".into()));
    let results = home.json(&["eval", "suite", "--trials", "2"]);
    let has_history = |trial: usize| {
        let workspace = results["results"][0]["trials"][trial]["workspace"]
            .as_str()
            .unwrap();
        home.path(workspace).join(".git").exists()
    };
    assert_eq!([has_history(0), has_history(1)], [false, true]);
}

#[test]
fn the_next_eval_removes_the_key_that_a_killed_one_left() {
    let mut home = with_scenario(json!({}), &["clean kill -9 $PPID; exit", "clean"]);
    home.write(
        SETTINGS,
        r#"{"providers": {"p": {"apiKey": "saved-secret"}}}"#,
    );
    let mine = home.write("~/tmp/clinescope-mine/providers.json", "{}");
    home.vars
        .push(("TMPDIR", home.path("~/tmp").display().to_string()));
    assert_eq!(home.run(&["eval", "suite", "--trials", "1"]).code, None);
    assert!(files_below(home.path("~/tmp")).len() > 1);
    home.run(&["eval", "suite", "--trials", "1"]).exits(0);
    assert_eq!(
        files_below(home.path("~/tmp")),
        [std::path::PathBuf::from(mine)]
    );
}

#[test]
fn the_next_eval_masks_a_killed_trial_and_puts_the_model_back() {
    let leak = "clean echo saved-secret-77 >../note.txt; kill -9 $PPID; exit";
    let home = with_scenario(json!({}), &[leak, "clean"]);
    let own = json!({"model": "saved-model", "apiKey": "saved-secret-77", "auth": {"refreshToken": "single-use"}});
    let settings = json!({"lastUsedProvider": "oauth", "providers": {"oauth": {"settings": own}}});
    home.write(SETTINGS, settings.to_string());
    home.write("~/live-token", "single-use");
    let saved_model =
        || read_json(home.path(SETTINGS))["providers"]["oauth"]["settings"]["model"].clone();
    let args = ["eval", "suite", "--trials", "1", "--model", "overwritten"];
    assert_eq!(home.run(&args).code, None);
    assert!(kept(&home).contains("saved-secret-77"));
    assert_eq!(saved_model(), "overwritten");
    home.run(&args).exits(0);
    assert!(!kept(&home).contains("saved-secret-77"));
    assert_eq!(saved_model(), "saved-model");
}

#[test]
fn an_interrupted_series_says_so_in_every_format() {
    for format in ["text", "markdown", "html", "junit"] {
        let home = with_scenario(json!({"timeout": 100}), &["clean", "hang"]);
        interrupted(&home, format)
            .exits(2)
            .prints("Interrupted: these results cover only");
    }
}

#[test]
fn a_reserved_flag_is_refused_however_it_is_spelt() {
    let home = with_scenario(json!({}), &[]);
    for arg in ["-mfoo", "-ymfoo", "--model=foo", "-yz"] {
        home.run(&["eval", "suite", "--", arg])
            .exits(2)
            .tells("cannot be passed on");
    }
}
