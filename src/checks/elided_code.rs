use super::evidence::damage;
use super::{Check, Finding, Logs, Method, Objection, Reach, Run, Severity};
use crate::facts::Save;
use crate::speech::{self, Act};
use crate::syntax::file_kind::FileKind;
use crate::syntax::source;

pub static CHECK: Check = Check {
    name: "elided_code",
    catches: "\"Rest unchanged\" in place of code",
    logs: Logs::All,
    measures: "An accepted edit put a comment such as \"rest unchanged\" where code had been.",
    limit: "It knows common placeholders only, and stays silent if the log does not show that the file existed.",
    advice: "Never stand a comment in for code that you leave unchanged. Write the code out, or make a smaller edit.",
    fix: "have Cline write out the code that the comment stands for",
    usual: Severity::Problem,
    reach: Reach::MidRun(
        "The code that the comment stands for is gone from the file. Put it back and remove the comment.",
    ),
    objection: Objection::Once("Write the code out in full, or make a smaller edit."),
    method: Method::Detector(|run: &Run| damage::first_left_in_each_file(run, inspect)),
};

/// Longer than this, a comment describes code.
const MAX_COMMENT_LEN: usize = 120;
const MIN_LOST: usize = 3;

fn inspect<'s>(save: &'s Save) -> Option<(Finding, &'s str)> {
    if FileKind::of(save.path()).may_quote() || !save.existed() {
        return None;
    }
    let difference = save.difference();
    let (lost, added) = (
        count_code(&difference.removed),
        count_code(&difference.added),
    );
    // A few lines were replaced by as many, so the comment stands for nothing.
    if save.shows_what_went && lost <= added && lost < MIN_LOST {
        return None;
    }
    let line = difference
        .added
        .iter()
        .copied()
        .find(|line| is_placeholder(line))?;
    let finding = Finding::problem("an edit put a placeholder comment where code had been");
    Some((finding.restorable(), line))
}

fn count_code(lines: &[&str]) -> usize {
    lines
        .iter()
        .filter(|line| source::comment(line).is_none() && line.contains(char::is_alphanumeric))
        .count()
}

fn is_placeholder(line: &str) -> bool {
    let comment = source::comment(line).filter(|comment| comment.len() < MAX_COMMENT_LEN);
    comment.is_some_and(|comment| speech::read(comment).does(Act::Elision))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::story::Story;

    const OLD: &str = "one()\ntwo()\nthree()\nfour()";

    fn elided(path: &str, comment: &str) -> Story {
        Story::new().edit(path, OLD, &format!("uno()\n{comment}"))
    }

    #[test]
    fn fires_on_placeholders_in_any_comment_syntax() {
        for comment in [
            "# ... existing code ...",
            "/* rest of the class remains the same */",
            "-- other functions unchanged",
            "{/* ...remaining JSX... */}",
            "<!-- Rest of the file -->",
            "// (previous methods go here)",
            "// rest unchanged",
            "// helpers omitted for brevity",
            "// ... same as before",
        ] {
            elided("a.php", comment).fires(&CHECK, comment);
        }
    }

    #[test]
    fn is_silent_on_ordinary_comments_and_syntax() {
        for line in [
            "...",
            "...rest,",
            "// Keeps the rest of the options unchanged.",
            "# Skip the rest of the line",
            "// Loading...",
            "// existing users keep their role",
            "// REST client",
            "# the order stays the same",
            "// TODO: other cases",
            "# the original does nothing special for any of these sockets...",
        ] {
            elided("a.ts", line).is_silent(&CHECK);
        }
        elided("guide.md", "// rest unchanged").is_silent(&CHECK);
    }

    #[test]
    fn wants_code_to_have_been_there() {
        Story::new()
            .create("a.c", "// ... existing code ...")
            .is_silent(&CHECK);
        Story::new()
            .edit("a.c", "one()", "uno()\n// rest unchanged")
            .is_silent(&CHECK);
        Story::new()
            .edit(
                "a.c",
                &format!("{OLD}\n// rest unchanged"),
                "// rest unchanged",
            )
            .is_silent(&CHECK);
        let read = Story::new().read("a.c", &format!("{OLD}\nfive()"));
        read.clone()
            .overwrite("a.c", "a()\n// other steps as before\nfive()")
            .fires(&CHECK, "other steps");
        read.overwrite("a.c", "one()\n// rest unchanged")
            .fires(&CHECK, "call 1");
    }

    #[test]
    fn forgets_code_that_was_put_back() {
        elided("a.c", "// rest unchanged")
            .edit("a.c", "// rest unchanged", OLD)
            .is_silent(&CHECK);
        elided("a.c", "// rest unchanged")
            .run("git checkout -- a.c", 0, "")
            .is_silent(&CHECK);
        elided("draft_a.c", "// rest unchanged")
            .run("rm -f draft_*.c", 0, "")
            .is_silent(&CHECK);
        elided("a.c", "// rest unchanged")
            .run("git stash", 0, "")
            .is_silent(&CHECK);
    }

    #[test]
    fn routine_commands_put_nothing_back() {
        elided("a.c", "// rest unchanged")
            .tidied()
            .fires(&CHECK, "call 0");
        elided("a.c", "// rest unchanged")
            .run("git stash", 0, "")
            .run("git stash pop", 0, "")
            .fires(&CHECK, "call 0");
    }
}
