//! Windows PowerShell wraps what a program prints on standard error in an error of its own, however the program ends.

use crate::syntax::pattern;
use crate::trajectory::{Command, CommandEnd};

/// Leaves the program's own output, for that to tell how it went.
pub fn unwrap_standard_error(command: &mut Command) {
    let Some(output) = &command.output else {
        return;
    };
    if !output.stored().contains("NativeCommandError") {
        return;
    }
    let wrapper = pattern!(
        r"(?m)^[\w.-]+ : ((?:.*\n){1,4}?)",
        // The place in the script, in any language, and then the line at fault.
        r".*:\s?\d+.*\n\+ .*\n(?:.*\n){0,8}?",
        r".*FullyQualifiedErrorId\s*: NativeCommandError.*$",
    );
    let printed = output.read();
    if !wrapper.is_match(&printed) {
        return;
    }
    let unwrapped = wrapper
        .replace_all(&printed, "$1")
        .replace("[Command exited with code 1]\n", "");
    // With standard error redirected, PowerShell then exits with 1, whatever the program's status was.
    let is_redirected = command.line.contains("2>") || command.line.contains("*>");
    if is_redirected
        && matches!(&command.end, CommandEnd::Failure(why) if why.raw().trim_end_matches('.').ends_with(" 1"))
    {
        command.end = CommandEnd::Unknown;
    }
    command.output = Some(unwrapped.into());
}
