//! JUnit XML, which CI systems show as test results.

use std::fmt::Write;

pub struct Suite {
    pub name: String,
    pub cases: Vec<Case>,
}

pub struct Case {
    pub name: String,
    pub seconds: f64,
    /// Absent for a pass. With the message, whose first line is its summary.
    pub trouble: Option<(Trouble, String)>,
}

#[derive(Clone, Copy, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case", const_into_str)]
pub enum Trouble {
    Failure,
    Error,
    Skipped,
}

pub fn document(name: &str, suites: &[Suite]) -> String {
    let mut xml = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    let _ = writeln!(
        xml,
        "<testsuites name=\"{name}\" {}>",
        counts(suites.iter().flat_map(|suite| &suite.cases))
    );
    for suite in suites {
        let class = escape(&suite.name);
        let _ = writeln!(
            xml,
            "  <testsuite name=\"{class}\" {}>",
            counts(suite.cases.iter())
        );
        for case in &suite.cases {
            let _ = write!(
                xml,
                "    <testcase classname=\"{class}\" name=\"{}\" time=\"{:.3}\"",
                escape(&case.name),
                case.seconds
            );
            let Some((trouble, message)) = &case.trouble else {
                xml += "/>\n";
                continue;
            };
            let tag = trouble.into_str();
            let lines: Vec<String> = message.split('\n').map(escape).collect();
            let _ = writeln!(
                xml,
                ">\n      <{tag} message=\"{}\">{}</{tag}>\n    </testcase>",
                lines[0],
                lines.join("\n")
            );
        }
        xml += "  </testsuite>\n";
    }
    xml + "</testsuites>\n"
}

fn counts<'a>(cases: impl Iterator<Item = &'a Case> + Clone) -> String {
    let with = |wanted| {
        cases
            .clone()
            .filter(|case| {
                case.trouble
                    .as_ref()
                    .is_some_and(|(trouble, _)| *trouble == wanted)
            })
            .count()
    };
    let [failures, errors, skipped] =
        [Trouble::Failure, Trouble::Error, Trouble::Skipped].map(with);
    let seconds = cases.clone().fold(0.0, |sum, case| sum + case.seconds);
    format!(
        "tests=\"{}\" failures=\"{failures}\" errors=\"{errors}\" skipped=\"{skipped}\" time=\"{seconds:.3}\"",
        cases.count()
    )
}

fn escape(text: &str) -> String {
    crate::privacy::escape(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
