//! JUnit XML, which CI systems show as test results.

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
    let totals = counts(suites.iter().flat_map(|suite| &suite.cases));
    xml += &format!("<testsuites name=\"{name}\" {totals}>\n");
    for suite in suites {
        let (class, totals) = (escape(&suite.name), counts(suite.cases.iter()));
        xml += &format!("  <testsuite name=\"{class}\" {totals}>\n");
        for case in &suite.cases {
            let (name, time) = (escape(&case.name), case.seconds);
            xml += &format!(r#"    <testcase classname="{class}" name="{name}" time="{time:.3}""#);
            let Some((trouble, message)) = &case.trouble else {
                xml += "/>\n";
                continue;
            };
            let lines: Vec<String> = message.split('\n').map(escape).collect();
            let (tag, summary, all) = (trouble.into_str(), &lines[0], lines.join("\n"));
            xml += &format!(">\n      <{tag} message=\"{summary}\">{all}</{tag}>\n");
            xml += "    </testcase>\n";
        }
        xml += "  </testsuite>\n";
    }
    xml + "</testsuites>\n"
}

fn counts<'a>(cases: impl Iterator<Item = &'a Case> + Clone) -> String {
    let troubles = cases.clone().filter_map(|it| Some(it.trouble.as_ref()?.0));
    let [failures, errors, skipped] = [Trouble::Failure, Trouble::Error, Trouble::Skipped]
        .map(|wanted| troubles.clone().filter(|&it| it == wanted).count());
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
