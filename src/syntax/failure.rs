//! The lines in a program's output that say how it went.

use std::borrow::Cow;

use super::runner_line;
use super::tally::without_prefix;
use super::text::{contains_any, head, starts_with_any, tail};
use crate::knowledge::runners::Says;

/// Longer than this, a line is data.
const MAX_LINE_CHARS: usize = 400;
/// How much of a long output is read at its start, and at its end, where verdicts are.
const EDGES: [usize; 2] = [8_000, 32_000];

const TRACEBACK: &str = "Traceback (most recent call last)";

/// Windows PowerShell makes such an error of any line that a program writes to standard error.
pub const WRAPPED_BY_POWERSHELL: &str = "NativeCommandError";

/// The part of an output that is worth reading, without colour codes.
pub fn readable(output: &str) -> Cow<'_, str> {
    let (start, rest) = output.split_at(head(output, EDGES[0]).len());
    let kept: Cow<str> = match rest.len() > 2 * EDGES[1] {
        true => format!("{start}\n{}", tail(rest, EDGES[1])).into(),
        false => output.into(),
    };
    match kept.contains('\x1b') {
        true => anstream::adapter::strip_str(&kept).to_string().into(),
        false => kept,
    }
}

pub fn lines(readable: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    readable
        .split(['\n', '\r'])
        .map(|line| head(line.trim(), MAX_LINE_CHARS))
        .filter(|line| !line.is_empty())
}

/// Whether a line names an error, or a test that failed.
pub fn tells_of_a_failure(line: &str) -> bool {
    states_an_error(line)
        || starts_with_any(
            line,
            &["FAIL", "ERROR", "not ok", "--- FAIL", "●", "✕", "✗", "×"],
        )
}

/// The line that says why a program failed, unless it went on to say that all is well.
pub fn last_error(readable: &str) -> Option<&str> {
    let mut closing = None;
    for line in lines(readable).rev() {
        let is_a_verdict = |it| matches!(it, Says::JobFailed | Says::JobPassed);
        let says = runner_line::read_if(without_prefix(line), is_a_verdict).map(|it| it.row.says);
        let is_an_error = states_an_error(line);
        let closes = says == Some(Says::JobFailed) || line.contains(TRACEBACK);
        if is_an_error && !closes && !line.starts_with("[ERROR]") {
            return Some(line);
        }
        if closing.is_none() && says == Some(Says::JobPassed) {
            return None;
        }
        if is_an_error || closes {
            closing = Some(line);
        }
    }
    closing
}

pub fn closes_a_failed_job(line: &str) -> bool {
    says(line, Says::JobFailed) || line.contains(TRACEBACK)
}

fn says(line: &str, what: Says) -> bool {
    runner_line::read_if(without_prefix(line), |it| it == what).is_some()
}

/// The last line that says this, by the runners' table.
pub fn last_that_says(what: Says, readable: &str) -> Option<&str> {
    lines(readable).rfind(|line| says(line, what))
}

/// As compilers, runtimes and servers word one.
pub fn states_an_error(line: &str) -> bool {
    // `KeyError: 'rate'`, `Uncaught java.io.IOException: closed`, `api-1 | Error [ERR_X]: …`
    let colons = line.match_indices(':').map(|(at, _)| at);
    let mut colons = colons.filter(|at| line[at + 1..].starts_with(' ')).take(3);
    let is_an_exception = contains_any(line, &["Error", "Exception"])
        && colons.any(|at| {
            let before = line[..at].split(" [").next().unwrap_or_default();
            let (lead, name) = before.rsplit_once(' ').unwrap_or(("", before));
            (name.ends_with("Error") || name.ends_with("Exception"))
                && !name.contains(['(', '"', '\''])
                && (lead.is_empty()
                    || lead.ends_with(['|', ':', ']', ')'])
                    || ["E", "Uncaught"].contains(&lead.trim_end()))
        });
    is_an_exception
        || starts_with_any(
            line,
            &[
                "error: ",
                "error[E",
                "ERROR: ",
                "ERROR in ",
                "[ERROR] ",
                "✘ [ERROR]",
                "fatal: ",
                "panic: ",
                "FAILED ",
                "curl: (",
            ],
        )
        || line.starts_with('{') && contains_any(line, &["\"error\":\"", "\"error\": \""])
        || line.starts_with("\"error\": \"")
        || line.contains("FullyQualifiedErrorId") && !line.contains(WRAPPED_BY_POWERSHELL)
        || line.starts_with('✖') && !line.contains("(0 errors")
        || contains_any(
            line,
            &[
                ": error: ",
                "error TS",
                " error CS",
                " panicked at ",
                "Segmentation fault",
                ": No module named ",
                " - error: ",
                "Fatal error: ",
                "Cannot GET /",
                "Cannot POST /",
                "Internal Server Error",
            ],
        )
}

/// The line with its numbers left out, because timings, ports and line numbers make one failure look like many.
pub fn without_numbers(line: &str) -> String {
    line.replace(|c: char| c.is_ascii_digit(), "")
}

/// For a message of the editor's.
pub fn is_about_syntax(message: &str) -> bool {
    let syntax = super::pattern!(
        r"^(?:'?[^\w\s]{1,2}'? expected|(?:Expression|Identifier|Declaration or statement|End of file|Value) expected",
        r"|Unterminated|Unexpected (?:end of|indent)|Unindent|Syntax ?[Ee]rror|syntax error|unclosed delimiter",
        r"|Expected (?:comma|colon|expression|indented block|to find))",
        r"|was not closed$|is unterminated$|no corresponding closing tag",
    );
    syntax.is_match(message)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cause_outranks_the_line_that_closes_the_job() {
        let output = "a.ts(3,1): error TS2304: Cannot find name 'x'.\nnpm ERR! code 2";
        assert_eq!(last_error(output), output.lines().next());
        assert_eq!(last_error("npm ERR! code 2"), Some("npm ERR! code 2"));
        assert_eq!(
            last_error("api-1 | KeyError: 'rate'\nbye"),
            Some("api-1 | KeyError: 'rate'")
        );
    }

    #[test]
    fn words_about_errors_and_errors_that_were_overcome_are_none() {
        for output in [
            "raise ValueError('a: b')",
            "0 errors",
            "TypeError: x\nCompiled successfully!",
        ] {
            assert_eq!(last_error(output), None, "{output}");
        }
    }
}
