//! The small logs in `fixtures/cases`, each with the result that is right for it.

use std::path::Path;

use regex_lite::{Captures, Regex};
use serde_json::Value;

use crate::support::*;

macro_rules! groups {
    ($($group:ident),*) => {$(
        #[test]
        fn $group() {
            hold_group(stringify!($group));
        }
    )*};
}

groups!(
    causes, detectors, formats, gate, precision, reading, secrets
);

fn hold_group(group: &str) {
    let folders = std::fs::read_dir(repo(&format!("tests/fixtures/cases/{group}"))).unwrap();
    for folder in at_least_one(folders.map(|entry| entry.unwrap().path())) {
        println!("{}", folder.display());
        hold(&folder);
    }
}

/// A home whose project holds the case, filled in.
pub fn home_with(folder: &Path) -> Home {
    let home = Home::new();
    for file in files_below(folder) {
        home.write(
            file.strip_prefix(folder).unwrap().to_str().unwrap(),
            filled(&read(&file)),
        );
    }
    home
}

fn hold(folder: &Path) {
    let home = home_with(folder);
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
        hold_report(&case, &home.json(&args));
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
            ran.omits(&secret[secret.len() - 8..]).omits(&secret[..16]);
        }
        home.run(&["show", log[0], "--turn", "0", "--full"])
            .exits(0)
            .omits(&secret[secret.len() - 8..]);
        let elsewhere = Home::new();
        let shared = elsewhere.path("shared");
        home.run(&["share", log[0], "--output", shared.to_str().unwrap()])
            .exits(0);
        for text in at_least_one(files_below(&shared).iter().map(read)) {
            assert!(!text.contains(&secret[secret.len() - 8..]) && !text.contains(&secret[..16]));
        }
    }
}

fn hold_report(case: &Value, report: &Value) {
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
    for (path, wanted) in case["json"].as_object().into_iter().flatten() {
        let at = |path: &str| {
            report
                .pointer(&format!("/{}", path.replace('.', "/")))
                .unwrap()
        };
        match path.strip_suffix(".#") {
            Some(list) => assert_eq!(at(list).as_array().unwrap().len(), *wanted, "{path}"),
            None => assert_eq!(at(path), wanted, "{path}"),
        }
    }
}

fn words(list: &Value) -> Vec<&str> {
    list.as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
        .collect()
}

/// Placeholders keep the files small, and free of anything that looks like a key.
fn filled(text: &str) -> String {
    let fill = |found: &Captures| match &found[1] {
        "SECRET" => made_up_secret(&found[2]),
        "PEM" => format!("-----{} PRIVATE {}-----", &found[2], "KEY"),
        _ => "lorem 0123 ".repeat(found[2].parse::<usize>().unwrap() / 11),
    };
    Regex::new(r"@@(SECRET|PEM|FILL):(\w+)@@")
        .unwrap()
        .replace_all(text, fill)
        .into()
}
