//! The line in a program's output that says what went wrong.

use super::text::{contains_any, head, starts_with_any};

/// Longer than this, a line is data.
const MAX_LINE_CHARS: usize = 400;

/// The first line that states an error, as compilers, runtimes and test runners word one.
pub fn error_line(output: &str) -> Option<String> {
    if !contains_any(
        output,
        &["rror", "RROR", "xception", "FAILED", "panicked", "fatal"],
    ) {
        return None;
    }
    let output = anstream::adapter::strip_str(output).to_string();
    let mut lines = output
        .split(['\n', '\r'])
        .map(|line| head(line.trim(), MAX_LINE_CHARS));
    lines.find(|line| states_an_error(line)).map(str::to_owned)
}

pub fn states_an_error(line: &str) -> bool {
    let named = line
        .trim_start_matches("E ")
        .trim_start_matches("Uncaught ")
        .trim_start();
    // `KeyError: 'rate'`, `java.io.IOException: closed`, `Error [ERR_X]: …`
    let is_exception = named.split_once(": ").is_some_and(|(name, _)| {
        let name = name.split(" [").next().unwrap_or(name);
        (name.ends_with("Error") || name.ends_with("Exception")) && !name.contains([' ', '(', '"'])
    });
    is_exception
        || starts_with_any(
            line,
            &["error: ", "error[E", "ERROR: ", "fatal: ", "FAILED "],
        )
        || line.starts_with('{') && line.contains("\"error\":\"")
        || contains_any(
            line,
            &[": error: ", " error TS", " error CS", " panicked at "],
        )
}

/// The line with its numbers left out, because timings, ports and line numbers make one failure look like many.
pub fn without_numbers(line: &str) -> String {
    line.replace(|c: char| c.is_ascii_digit(), "")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_line_that_states_the_error() {
        for line in [
            "ModuleNotFoundError: No module named 'x'",
            "E   KeyError: 'rate'",
            "src/a.ts(3,1): error TS1005: ';' expected.",
            "error[E0308]: mismatched types",
        ] {
            let output =
                format!("building\n  raise ValueError(x)\n\x1b[31m{line}\x1b[0m\nError: later");
            assert_eq!(error_line(&output).as_deref(), Some(line));
        }
        assert_eq!(
            error_line("0 errors\nexcept KeyError: pass\nconsole.error: x"),
            None
        );
    }
}
