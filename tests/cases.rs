//! The small logs in `fixtures/cases`, each with the result that is right for it.

// The helpers are shared with `cli`, which uses them all.
#[allow(dead_code)]
#[path = "cli/support.rs"]
mod support;

use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};
use regex_lite::Regex;
use serde_json::Value;

use crate::support::*;

/// Each folder is a test named `GROUP::CASE`.
fn main() -> ExitCode {
    let folders = walkdir::WalkDir::new(repo("tests/fixtures/cases"))
        .min_depth(2)
        .max_depth(2)
        .sort_by_file_name();
    let mut tests = Vec::new();
    for entry in at_least_one(folders) {
        let folder = entry.unwrap().into_path();
        let group = folder.parent().unwrap().file_name().unwrap();
        let name = format!(
            "{}::{}",
            group.display(),
            folder.file_name().unwrap().display()
        );
        tests.push(Trial::test(name, move || {
            check_case(&folder);
            Ok(())
        }));
    }
    libtest_mimic::run(&Arguments::from_args(), tests).exit_code()
}

fn check_case(folder: &Path) {
    let home = Home::with_case(folder);
    let case = read_json(home.path("case.json"));
    let log = [case["log"].as_str().unwrap()];
    let args = [&log[..], &words(&case["args"])].concat();
    if let Some(pattern) = case["refused"].as_str() {
        let refusal = home.run(&args).exits(1).stderr;
        assert!(
            Regex::new(&format!("(?i){pattern}"))
                .unwrap()
                .is_match(&refusal),
            "{refusal}"
        );
    } else if ["problems", "finds", "never", "innocent", "json"]
        .iter()
        .any(|key| case.get(key).is_some())
    {
        check_report(&case, &home.json(&args));
    }
    if let Some(wanted) = case.get("history") {
        check_values(wanted, &home.json(&["history", "."]));
    }
    if ["hidden", "private", "kept"]
        .iter()
        .any(|key| case.get(key).is_some())
    {
        check_copy(&home, &case);
    }
    if let Some(gate) = case.get("gate") {
        let ran = home.gate(&[&log[..], &words(&gate["args"])].concat());
        assert!(
            gate["exits"].as_array().unwrap().contains(&ran.code.into()),
            "{ran:#?}"
        );
    }
    for secret in words(&case["hidden"]) {
        for format in ["text", "json", "markdown", "html"] {
            let ran = home
                .run(&[log[0], "--advice", "--verbose", "--format", format])
                .exits(0);
            ran.omits(ending(secret));
        }
        home.run(&["show", log[0], "--turn", "0", "--full"])
            .exits(0)
            .omits(ending(secret));
    }
}

fn check_copy(home: &Home, case: &Value) {
    let elsewhere = Home::new();
    let shared = elsewhere.path("shared");
    home.run(&[
        "share",
        case["log"].as_str().unwrap(),
        "--output",
        shared.to_str().unwrap(),
    ])
    .exits(0);
    let copy: String = at_least_one(files_below(&shared).iter().map(read)).concat();
    let holds = |text: &str| {
        copy.contains(text) || copy.contains(Value::from(text).to_string().trim_matches('"'))
    };
    for secret in words(&case["hidden"]) {
        assert!(!holds(ending(secret)), "{secret} is left");
    }
    words(&case["private"])
        .iter()
        .for_each(|text| assert!(!holds(text), "{text} is left"));
    words(&case["kept"])
        .iter()
        .for_each(|text| assert!(holds(text), "{text} is damaged"));
}

/// A secret that is only cut short is not hidden.
fn ending(secret: &str) -> &str {
    &secret[secret.len().saturating_sub(12)..]
}

fn check_report(case: &Value, report: &Value) {
    let findings = report["findings"].as_array().unwrap();
    let problems: Vec<_> = findings
        .iter()
        .filter(|it| it["severity"] == "problem")
        .cloned()
        .collect();
    let has = |among: &[Value], check: &str| among.iter().any(|found| found["check"] == check);
    let is_right = words(&case["problems"])
        .iter()
        .all(|check| has(&problems, check))
        && words(&case["finds"])
            .iter()
            .all(|check| has(findings, check))
        && !words(&case["never"])
            .iter()
            .any(|check| has(findings, check))
        && (case["innocent"] != true || problems.is_empty());
    assert!(is_right, "{case:#}\n{findings:#?}");
    check_values(&case["json"], report);
}

fn check_values(wanted: &Value, document: &Value) {
    for (path, wanted) in wanted.as_object().into_iter().flatten() {
        let found = at(document, &path.split('.').collect::<Vec<_>>());
        let is_it = |it: &Value| {
            it == wanted
                || it
                    .as_f64()
                    .zip(wanted.as_f64())
                    .is_some_and(|(a, b)| (a - b).abs() < 1e-9)
        };
        assert!(
            found.iter().any(is_it),
            "{path} is {found:?}, and not {wanted}"
        );
    }
}

/// Every value that the keys lead to. `#` is a length, `*` any item, and a negative number counts from the end.
fn at(value: &Value, keys: &[&str]) -> Vec<Value> {
    match (keys, value.as_array()) {
        ([], _) => vec![value.clone()],
        (["#"], Some(items)) => vec![items.len().into()],
        (["*", rest @ ..], Some(items)) => items.iter().flat_map(|it| at(it, rest)).collect(),
        ([index, rest @ ..], Some(items)) => {
            let index = index
                .parse::<isize>()
                .unwrap()
                .rem_euclid(items.len() as isize);
            at(&items[index as usize], rest)
        }
        ([key, rest @ ..], None) => value.get(key).map(|it| at(it, rest)).unwrap_or_default(),
    }
}

fn words(list: &Value) -> Vec<&str> {
    list.as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
        .collect()
}
