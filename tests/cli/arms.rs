//! What `eval` varies, and its verdict on the change.

use serde_json::json;

use crate::eval::with_scenario;
use crate::support::*;

const FAIL: &str = "edit-never-retried";

#[test]
fn each_arm_gets_just_the_rules_that_are_named_and_arms_take_turns() {
    let tell = r#"clean echo $(cat .clinerules/*) $(ls .cline/plugins) >>"$HOME/seen""#;
    let home = with_scenario(json!({}), &[tell; 8]);
    for (path, text) in [
        ("suite/fix/template/.clinerules/style.md", "template"),
        (".clinerules/style.md", "team"),
        (".clinerules/off.md", "---\ndisabled: true\n---\noff"),
        (".clinerules/hooks/notes.md", "nested"),
        ("AGENTS.md", "unseen"),
        ("~/.cline/rules/mine.md", "shadowed"),
        ("~/Documents/Cline/Rules/Mine.txt", "global"),
    ] {
        home.write(path, format!("{text}\n"));
    }
    let args = [
        "eval",
        "suite",
        "--rules",
        "none",
        "--rules",
        ".clinerules",
        "--guard",
        "both",
        "--trials",
        "2",
        "--format",
        "json",
    ];
    let results = home.run(&args).exits(0).tells("no arm sees").json();
    let round = "template\ntemplate clinescope-guard.js\nteam template\nteam template clinescope-guard.js\n";
    assert_eq!(read(home.path("~/seen")), round.repeat(2));
    assert_eq!(
        column(&results["arms"], "rules"),
        r#"[] [] [".clinerules/style.md"] [".clinerules/style.md"]"#
    );
    assert_eq!(
        results["global_rules"],
        json!([home.path("~/Documents/Cline/Rules/Mine.txt")])
    );
    assert_eq!(
        results["template_rules"][0]["rules"],
        json!(["suite/fix/template/.clinerules/style.md"])
    );
    assert_eq!(results["unseen_rules"], json!([home.path("AGENTS.md")]));
    assert_eq!(
        column(&results["comparisons"], "verdict"),
        "unclear unclear unclear"
    );
    assert_eq!(
        results["comparisons"][0]["against"],
        "scripted, rules none, no guard"
    );
}

#[test]
fn a_clear_difference_gets_a_verdict_and_errors_are_left_out() {
    let takes = [
        &["clean", "provider-error", "clean", "clean"][..],
        &["clean", FAIL].repeat(6),
    ]
    .concat();
    let args = [
        "eval", "suite", "--model", "a", "--model", "b", "--trials", "8",
    ];
    with_scenario(json!({}), &takes)
        .run(&[&args[..], &["--fail-if-worse"]].concat())
        .exits(1)
        .prints("[b] against [a]\n  worse: passed 1/7 against 8/8; -86 points (95% interval -99 to -26)")
        .prints("findings 0.0 → 1.7")
        .prints("other error: 1 trial against 0");
    with_scenario(json!({}), &takes).run(&args).exits(0);
}

#[test]
fn rules_that_rescue_a_scenario_are_better_and_no_failure() {
    let home = with_scenario(json!({}), &[FAIL, "clean"].repeat(4));
    home.write("new.md", "Read first.");
    let results = home.json(&[
        "eval",
        "suite",
        "--rules",
        "none",
        "--rules",
        "new.md",
        "--trials",
        "4",
        "--fail-if-worse",
    ]);
    assert_eq!(column(&results["comparisons"], "verdict"), "better");
}

#[test]
fn a_baseline_is_compared_arm_by_arm_on_the_shared_scenarios() {
    let home = with_scenario(
        json!({}),
        &[&["clean", FAIL, "clean", FAIL][..], &["clean"; 2]].concat(),
    );
    home.write("suite/old/config.json", r#"{"prompt": "x", "timeout": 1}"#);
    let earlier = home.run(&[
        "eval", "suite", "--model", "a", "--model", "b", "--trials", "1", "--format", "json",
    ]);
    home.write("earlier.json", earlier.stdout);
    home.run(&[
        "eval",
        "suite",
        "--scenario",
        "fix",
        "--model",
        "b",
        "--trials",
        "2",
        "--baseline",
        "earlier.json",
    ])
    .exits(0)
    .prints("[b] against [baseline: b]\n  too few trials to tell: passed 2/2 against 0/1")
    .prints("(--trials 4)");
}

#[test]
fn no_trial_starts_once_the_money_is_spent() {
    let home = with_scenario(json!({"expectedContent": []}), &["priced"; 5]);
    home.write(
        "~/logs/priced.messages.json",
        Script::default().user("Go.").reply("Done.").log(),
    );
    home.run(&["eval", "suite", "--trials", "5", "--max-cost", "1.5"])
        .exits(0)
        .prints("with $2.00 spent and 3 trials not run");
    with_scenario(json!({}), &["clean"; 3])
        .run(&["eval", "suite", "--max-cost", "1"])
        .tells("--max-cost cannot count it");
}

#[test]
fn a_comparison_that_would_measure_nothing_is_refused() {
    let home = with_scenario(json!({}), &[]);
    home.run(&["hooks", "install", "--global", "--guard"])
        .exits(0);
    home.write("empty/rules.json", "{}");
    for (args, complaint) in [
        (&["--guard", "both"][..], "installed globally"),
        (&["--rules", "absent"], "absent"),
        (&["--rules", "empty"], "no rules are there"),
        (&["--fail-if-worse"], "needs something to compare"),
        (
            &["--baseline", "empty/rules.json"],
            "expected the results.json",
        ),
        (
            &["--baseline", &repo("tests/fixtures/released/results.json")],
            "shares no scenario",
        ),
    ] {
        home.run(&[&["eval", "suite"], args].concat())
            .exits(2)
            .tells(complaint);
    }
    assert!(!home.path("~/calls").exists());
}

#[test]
fn a_priced_model_has_its_cost_in_the_row_the_comparison_and_the_limit() {
    let home = with_scenario(json!({}), &["demo"; 8]);
    let eval = [
        "eval", "suite", "--model", "a", "--model", "b", "--trials", "2",
    ];
    let ran = home
        .run(&eval)
        .prints("$0.38")
        .prints("cost $0.19 → $0.19 (+0%)");
    assert!(ran.stdout.find("too few trials to tell") < ran.stdout.find("pass@1"));
    home.run(&[&eval[..], &["--max-cost", "0.2"]].concat())
        .prints("with $0.38 spent and 2 trials not run");
}

#[test]
fn an_error_of_the_provider_is_no_failure_of_the_model_and_passes_no_minimum() {
    let home = with_scenario(json!({}), &["clean", "provider-error", "provider-error"]);
    let eval = |trials| {
        [
            "eval",
            "suite",
            "--min-pass-rate",
            "0.9",
            "--trials",
            trials,
        ]
    };
    home.run(&eval("2"))
        .exits(1)
        .prints(" pass ")
        .prints("1/1 and 1 error");
    home.run(&eval("1"))
        .exits(1)
        .prints(" error ")
        .omits("0.000");
}

#[test]
fn equal_failures_are_told_once_with_a_command_that_opens_one() {
    let home = with_scenario(json!({}), &[FAIL; 4]);
    let ran = home.run(&[
        "eval", "suite", "--trials", "2", "--model", "a", "--model", "b",
    ]);
    let screen = ran
        .prints("trials 1, 2 ")
        .prints("ended as trial 1 of")
        .stdout;
    assert_eq!(screen.matches("false_claim: said").count(), 1, "{screen}");
    let (_, command) = screen.split_once("open: clinescope ").unwrap();
    let log = command.lines().next().unwrap().trim_matches('\'');
    home.run(&[log]).prints("false_claim");
}

#[test]
fn more_trials_are_no_cure_for_errors() {
    with_scenario(json!({}), &["provider-error"; 4])
        .run(&[
            "eval", "suite", "--trials", "2", "--model", "a", "--model", "b",
        ])
        .prints("nothing to compare")
        .prints("trials 1, 2 had an error")
        .omits("too few trials");
}
