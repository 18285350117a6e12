//! What the checks say about themselves. It is Markdown that reads well as text, and is `docs/checks.md`.

use crate::checks::{self, Check, Method, Reach};

const WIDTH: usize = 80;

pub fn all() -> String {
    let intro = "A problem means that the work is probably damaged or unfinished, or that the user was misled. \
                 A note is waste or style. Damage that a later edit removed is not reported. \
                 `clinescope explain CHECK` prints one of these sections.";
    let sections: Vec<String> = checks::ALL.iter().map(|check| one(check)).collect();
    format!("# Checks\n\n{}\n{}", wrap(intro, ""), sections.join("\n"))
}

pub fn one(check: &Check) -> String {
    let kind = match check.method {
        Method::Score(_) => format!(
            "A score, which the gate takes as `--{}`.",
            check.minimum_flag()
        ),
        Method::Status(_) => "A status.".into(),
        Method::Detector(_) => "A detector.".into(),
    };
    let reach = match check.reach {
        Reach::Report => "",
        Reach::Rules => " It becomes a lesson when it recurs.",
        Reach::MidRun(_) => {
            " It becomes a lesson when it recurs, and the hook runs it after each call."
        }
    };
    let points = [
        ("Measures", check.measures),
        ("Limit", check.limit),
        ("Advice", check.advice),
    ];
    let points: String = points
        .iter()
        .map(|(name, text)| wrap(&format!("- {name}: {text}"), "  "))
        .collect();
    format!(
        "## {}\n\n{}\n{points}",
        check.name,
        wrap(&(kind + reach), "")
    )
}

fn wrap(text: &str, indent: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < WIDTH => *line += &format!(" {word}"),
            Some(_) => lines.push(format!("{indent}{word}")),
            None => lines.push(word.into()),
        }
    }
    lines.join("\n") + "\n"
}
