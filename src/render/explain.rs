//! What the checks say about themselves. Its Markdown reads well as text, and its table is `docs/checks.md`.

use super::page::{Align::Left, Page};
use crate::checks::{self, Check, Logs, Method, Objection, Reach};

const WIDTH: usize = 80;
const COLUMNS: [&str; 4] = ["check", "severity", "what it catches", "which logs"];

const TERMS: &str = "\
- A problem means that the work is probably damaged or unfinished, or that you
  were misled. Damage that a later edit removed is not reported.
- A note is waste, style or a doubt. The table gives the usual severity.
- A call is one use of a tool. Calls and turns are counted from 0.
- A turn runs from one message of yours to the next. Resuming a task, or
  switching modes, starts one too.";

pub fn table() -> Page {
    let mut page = Page::default();
    let rows = in_table_order()
        .into_iter()
        .map(|check| row(check).map(Into::into).into());
    page.table(&COLUMNS.map(|name| (name, Left)), rows);
    page.gap();
    page.lines(TERMS.lines());
    page.gap();
    page.line("`clinescope explain CHECK` says more about one.");
    page
}

pub fn all() -> String {
    let mut text = format!(
        "# Checks\n\n| {} |\n|---|---|---|---|\n",
        COLUMNS.join(" | ")
    );
    for check in in_table_order() {
        let [name, rest @ ..] = row(check);
        text += &format!("| [{name}](#{name}) | {} |\n", rest.join(" | "));
    }
    let sections: Vec<String> = in_table_order().into_iter().map(one).collect();
    format!("{text}\n{TERMS}\n\n{}", sections.join("\n"))
}

pub fn one(check: &Check) -> String {
    let uses = uses(check).join(", ");
    let points = [
        ("Measures", check.measures),
        ("Limit", check.limit),
        ("Fix", check.fix),
        ("Advice", check.advice),
        ("Used by", &uses),
    ];
    let layout = textwrap::Options::new(WIDTH)
        .subsequent_indent("  ")
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    let mut section = format!("## {}\n\n", check.name);
    for (name, text) in points.into_iter().filter(|(_, text)| !text.is_empty()) {
        section += &(textwrap::fill(&format!("- {name}: {text}"), &layout) + "\n");
    }
    section
}

fn in_table_order() -> Vec<&'static Check> {
    let mut all = checks::ALL.to_vec();
    all.sort_by_key(|check| (check.logs, std::cmp::Reverse(check.usual)));
    all
}

fn row(check: &Check) -> [String; 4] {
    let severity = match (&check.method, check.expectation()) {
        // A status that is held to nothing finds nothing.
        (Method::Status(_), None) => "none",
        _ => check.usual.into_str(),
    };
    let logs = match check.logs {
        Logs::Extension => "the extension's".into(),
        Logs::All => "all".into(),
        Logs::WithTokens => "with token counts".into(),
        Logs::WithPatches => "with apply_patch".into(),
        Logs::Expecting(expectation) => format!("given {}", expectation.flag()),
    };
    [
        check.name.into(),
        severity.into(),
        check.catches.into(),
        logs,
    ]
}

/// What else than the report and `--fail-on` takes the check up.
fn uses(check: &Check) -> Vec<String> {
    let minimum = format!("the gate's `--{}`", check.minimum_flag());
    let uses = [
        (matches!(check.method, Method::Score(_)), &*minimum),
        (check.reach != Reach::Report, "lessons"),
        (check.mend().is_some(), "the hook after each call"),
        (check.objection != Objection::None, "the guard"),
    ];
    let used = uses.into_iter().filter(|(is_used, _)| *is_used);
    used.map(|(_, by)| by.to_owned()).collect()
}
