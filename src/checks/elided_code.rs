use std::collections::HashSet;

use super::evidence::damage::{self, Damage, Written};
use super::{Check, Finding, Logs, Method, Objection, Reach, Run, Severity};
use crate::syntax::file_kind::FileKind;
use crate::syntax::hunk::Splice;
use crate::syntax::text::lines;
use crate::syntax::{pattern, prose, source};

pub static CHECK: Check = Check {
    name: "elided_code",
    catches: "\"Rest unchanged\" in place of code",
    logs: Logs::All,
    measures: "An accepted edit put a comment such as \"rest unchanged\" where code had been.",
    limit: "It knows common English placeholders only, and stays silent if the log does not show that the file \
            existed.",
    advice: "Never stand a comment in for code that you leave unchanged. Write the code out, or make a smaller edit.",
    usual: Severity::Problem,
    reach: Reach::MidRun(
        "The code that the comment stands for is gone from the file. Put it back and remove the comment.",
    ),
    objection: Objection::Once("Write the code out in full, or make a smaller edit."),
    method: Method::Detector(|run: &Run| damage::lasting(run, inspect, damage::mark_removed)),
};

/// Each costs a search of the old text.
const MAX_PLACEHOLDERS: usize = 8;
/// Every placeholder holds one of these, which spares most comments the patterns.
const TELLTALES: [&str; 13] = [
    "rest",
    "remain",
    "exist",
    "previous",
    "original",
    "other",
    "unchanged",
    "untouched",
    "same",
    "as before",
    "as i",
    "omitted",
    "brevity",
];
const THE_REST: &str = "(?:(?:the|all|keep|your) )*(?:rest|remainder|existing|previous|original|remaining|other|unchanged)";
const CODE: &str = "(?:code|file|class|module|component|implementation|logic|body|content|script|function|method|import\
                    |route|handler|test|style|field|propert(?:y|ie)|case|config|definition|line|helper|endpoint)s?";
const KEPT: &str = "(?:(?:is|are|remains?|stays?|kept|left) )?\
                    (?:unchanged|untouched|(?:the )?same(?: as (?:before|above))?\
                    |as before|as i(?:s|t was)|omitted(?: for brevity)?)";

fn inspect(written: &Written) -> Option<Damage> {
    let (splice, line) = written.change.splices().find_map(|splice| {
        let mut placeholders = lines(splice.new)
            .filter(|line| !starts_with_a_word(line))
            .map(str::trim)
            .filter(|line| is_placeholder(line))
            .take(MAX_PLACEHOLDERS);
        Some((
            splice,
            placeholders.find(|line| !splice.old.contains(line))?,
        ))
    })?;
    let stands_for_code = !FileKind::of(written.path()).may_quote()
        && written.existed()
        && written
            .replaced(splice)
            .is_none_or(|old| loses_code(&old, splice, line))
        && !written.was_there(line);
    let finding = Finding::problem("an edit put a placeholder comment where code had been");
    stands_for_code.then(|| Damage::added(finding, line))
}

/// As most code does, and no placeholder.
fn starts_with_a_word(line: &str) -> bool {
    let first = line.trim_ascii_start().bytes().next();
    first.is_some_and(|byte| byte.is_ascii_alphanumeric())
}

fn is_placeholder(line: &str) -> bool {
    let bare = || Some(line).filter(|line| line.starts_with("... ") && line.ends_with(" ..."));
    let Some(comment) = source::comment(line)
        .or_else(bare)
        .filter(|comment| comment.len() < 120)
    else {
        return false;
    };
    if !prose::mentions_any(comment, &TELLTALES) {
        return false;
    }
    let words = comment.trim_matches(|c: char| !c.is_alphanumeric());
    let has_ellipsis = comment.contains("...") || comment.contains('…');
    // The whole comment must be the placeholder: "Keeps the rest of the options unchanged" describes code.
    #[rustfmt::skip]
    let says_kept = pattern!(
        "(?i)^(?:",
        THE_REST, r"(?: [\w.`()]+){0,5}?,? ", KEPT,
        r"|(?:[\w.]+ ){0,3}?", CODE, r"(?: \w+)?,? ", KEPT,
        "|", THE_REST, r" (?:of )?(?:\w+ ){0,2}?", CODE, " (?:(?:goes |go )?here|continues)",
        r"|(?:(?:the )?rest of|keep (?:the |all )?existing) (?:the |your )?(?:\w+ )?", CODE,
        "|(?:existing|unchanged) code|same as before|unchanged (?:below|from here(?: on)?)|everything else ", KEPT,
        r"|(?:\w+ ){0,4}(?:omitted|truncated) for brevity",
        ")$",
    );
    let trails_off = pattern!(
        "(?i)^(?:",
        THE_REST,
        r"(?: [\w.`()]+){0,5}|(?:.* )?",
        KEPT,
        ")$"
    );
    says_kept.is_match(words) || has_ellipsis && trails_off.is_match(words)
}

/// Whether more code went than a plain replacement would explain, and from where the comment stands.
fn loses_code(old: &str, splice: Splice, comment: &str) -> bool {
    let lines = |text| source::code_lines(text).filter(|line| line.contains(char::is_alphanumeric));
    let (before, after): (HashSet<&str>, HashSet<&str>) =
        (lines(old).collect(), lines(splice.new).collect());
    let (lost, added) = (
        before.difference(&after).count(),
        after.difference(&before).count(),
    );
    // A comment may merely head the code that it speaks of. Then no more went from just above that code than came.
    let (above, below) = splice.new.split_once(comment).unwrap_or_default();
    let came = lines(above)
        .rev()
        .take_while(|line| !before.contains(line))
        .count();
    let (next, mut went) = (lines(below).next(), 0);
    let is_heading = lines(old).any(|line| {
        let went_above = went;
        went = if after.contains(line) { 0 } else { went + 1 };
        Some(line) == next && went_above <= came
    });
    (lost > added || lost >= 3) && !is_heading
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
            "... rest of module ...",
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
            .overwrite("a.c", "a()\nb()\nc()\nd()\n// rest unchanged\nfive()")
            .is_silent(&CHECK);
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
