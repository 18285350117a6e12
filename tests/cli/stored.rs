//! What the releases `400a07d`, `60d6093` and `6256b67` stored, kept in `fixtures/released`, still opens.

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

#[test]
fn the_second_releases_policy_file_still_fails_a_run_with_a_problem() {
    let home = Home::new();
    home.write(".clinescope.toml", read(released("60d6093/policy.toml")));
    home.gate(&[&example("demo")]).exits(1);
    home.gate(&[&example("clean")]).exits(0);
}

#[test]
fn its_plugins_and_its_lines_in_gits_exclude_file_are_still_known_as_ours() {
    let home = Home::new();
    home.copy(&released("60d6093/plugins"), ".cline/plugins");
    let exclude = home.write(".git/info/exclude", read(released("60d6093/exclude")));
    home.run(&["hooks", "status"])
        .prints("another copy")
        .omits("edited by you");
    home.run(&["hooks", "uninstall"]).exits(0);
    assert_eq!(
        files_below(home.project()),
        [home.path(".git/info/exclude")]
    );
    assert_eq!(read(exclude), "mine.txt\n");
}

#[test]
fn its_hooks_records_still_say_when_a_hook_ran() {
    let home = Home::new();
    home.run(&["hooks", "install"]).exits(0);
    home.run(&["hooks", "run", "PostToolUse"]).exits(0);
    let is_the_record = |path: &std::path::PathBuf| path.ends_with("PostToolUse.json");
    let record = files_below(&home.root)
        .into_iter()
        .find(is_the_record)
        .unwrap();
    std::fs::copy(released("60d6093/record.json"), record).unwrap();
    home.run(&["hooks", "status"])
        .prints("last ran 2026-12-29 17:34");
}

#[test]
fn the_third_releases_stand_in_plugin_is_still_known_as_ours() {
    let home = Home::new();
    std::fs::create_dir(home.path(".git")).unwrap();
    home.run(&["hooks", "install", "--guard"]).exits(0);
    let [stand_in] = &files_below(home.path("~/.cline/plugins"))[..] else {
        panic!("a project has one stand-in");
    };
    let sample = read(released("6256b67/stand-in.js"));
    std::fs::write(stand_in, &sample).unwrap();
    home.run(&["hooks", "install", "--guard"]).exits(0);
    assert_ne!(read(stand_in), sample);
    std::fs::write(stand_in, &sample).unwrap();
    home.run(&["hooks", "uninstall"]).exits(0);
    assert!(!stand_in.exists());
}

#[test]
fn its_judges_cache_still_answers() {
    let home = Home::new();
    let cache = home.write("cache.jsonl", read(released("60d6093/judge-cache.jsonl")));
    home.run(&[
        "judge",
        &example("clean"),
        "--cache",
        &cache,
        "--report-only",
    ])
    .exits(0)
    .prints("Only the changed line is there.");
}
