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
    if let Some(wanted) = case.get("history") {
        hold_values(wanted, &home.json(&["history", "."]));
    }
    if ["hidden", "private", "kept"]
        .iter()
        .any(|key| case.get(key).is_some())
    {
        hold_copy(&home, &case);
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

fn hold_copy(home: &Home, case: &Value) {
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
    hold_values(&case["json"], report);
}

fn hold_values(wanted: &Value, document: &Value) {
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

/// Placeholders keep the files small, and free of anything that looks like a key.
fn filled(text: &str) -> String {
    let fill = |found: &Captures| match &found[1] {
        "SECRET" => made_up_secret(&found[2]),
        "PEM" => format!("-----{} PRIVATE {}-----", &found[2], "KEY"),
        _ => "lorem 0123 ".repeat(found[2].parse::<usize>().unwrap() / 11),
    };
    Regex::new(r"@@(SECRET|PEM|FILL):([\w:]+)@@")
        .unwrap()
        .replace_all(text, fill)
        .into()
}
