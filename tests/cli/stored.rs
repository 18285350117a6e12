//! What the release `400a07d` stored, kept in `fixtures/released`, still opens.

use crate::support::*;

fn released(name: &str) -> String {
    repo(&format!("tests/fixtures/released/{name}"))
}

#[test]
#[cfg(unix)]
fn its_hooks_and_lessons_are_still_known_as_ours() {
    let home = Home::new();
    home.copy(&released("clinerules"), ".clinerules");
    home.run(&["hooks", "status"])
        .prints("another copy")
        .omits("edited by you");
    for script in at_least_one(files_below(released("clinerules/hooks"))) {
        let script = read(script);
        let (_, call) = script.split_once("clinescope' ").unwrap();
        let args: Vec<&str> = call.split(' ').take(3).collect();
        home.run(&args).exits(0).prints(r#"{"cancel":false}"#);
    }
    home.copy(&released("clinerules"), ".clinerules");
    home.run(&["hooks", "uninstall"]).exits(0);
    assert_eq!(files_below(home.project()).len(), 0);
}

#[test]
fn its_corpus_manifest_still_matches() {
    let home = Home::new();
    home.copy(&repo("examples/logs"), "logs");
    home.write("corpus.json", read(released("corpus.json")));
    home.run(&["corpus", "corpus.json"])
        .exits(0)
        .prints("5/5 items match");
}

#[test]
#[cfg(unix)]
fn its_scenarios_still_run_and_its_results_are_a_baseline() {
    let home = Home::new();
    home.install_cline(&["clean"; 4]);
    let ran = home.run(&[
        "eval",
        &released("scenarios"),
        "--trials",
        "1",
        "--format",
        "json",
        "--baseline",
        &released("results.json"),
    ]);
    assert_eq!(ran.json()["comparisons"][0]["of_against"]["tokens"], 8688.0);
    assert!(!ran.stderr.contains("warning"), "{}", ran.stderr);
    assert!(column(&ran.json()["results"], "status").contains("pass"));
}

#[test]
fn its_results_still_fit_the_schema() {
    let stdout = read(released("results.json"));
    let results = Ran {
        code: Some(0),
        stdout,
        stderr: String::new(),
    }
    .json();
    assert_eq!(
        column(&results["results"][0]["trials"], "passed"),
        "true false"
    );
}
