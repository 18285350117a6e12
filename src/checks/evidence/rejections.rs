//! Words with which a user says that something does not work.

use crate::syntax::text::head;
use crate::syntax::{failure, pattern, prose};

/// A complaint comes first. Further down lie pasted plans and reviews.
const OPENING_CHARS: usize = 300;
/// A pasted terminal session may take a while to reach its error.
const PASTE_CHARS: usize = 1500;

#[rustfmt::skip]
const OTHER_LANGUAGES: &[&str] = &[
    "funktioniert nicht", "funktioniert immer noch nicht", "geht nicht", "no funciona", "sigue sin", "não funciona",
    "ne fonctionne pas", "ne marche pas", "non funziona", "не работает", "還是不行", "还是不行", "沒有反應", "没有反应",
    "動きません", "動かない", "안 돼", "안됩니다", "masih error",
];

pub fn says_it_fails(words: &str) -> bool {
    let opening = head(words, OPENING_CHARS);
    // Columns are something pasted, such as a list of issues.
    let own = opening.lines().filter(|line| !line.trim().contains("    "));
    let mut clauses = own
        .flat_map(prose::statements)
        .flat_map(|statement| statement.split(" but "));
    clauses.any(complains)
        || prose::mentions_any(opening, OTHER_LANGUAGES)
        || pastes_an_error(words)
}

fn complains(clause: &str) -> bool {
    let complaint = pattern!(
        r"(?i)(?:\bnot|n['’;]?t|\bstopped|\bno longer) (?:\w+ )?work(?:s|ing)?\b",
        r"|\bstill (?:not|no|can['’]?t|cannot|\w+n['’]t|fail\w*|broken|blank|empty|wrong|crash\w*|stuck|the same",
        r"|get\w*|see\w*|show\w*|say\w*|throw\w*|happen\w*)\b",
        r"|\bsame (?:error|issue|problem|bug)s?\b|\bnothing (?:happen|change|show|appear)\w*",
        r"|\b(?:keeps? (?:fail|crash)ing|fails|crashes|crashed|(?:it|that|build|tests?) failed|is broken|broke)\b",
        r"|\b(?:got|get|gets|getting|gives?|encountering|seeing|throws?) (?:me |an? |this |these |the |some )?",
        r#"(?:["\w]+ ){0,3}(?:errors?|exceptions?)\b"#,
        r"|\b(?:is|that['’]s|it['’]s) (?:wrong|not (?:good|right|correct|fixed|what (?:i|we)))\b|\bin the wrong\b",
        r"|\bI (?:do ?n['’]?t|do not|can['’]?t) see (?:any|the|it)\b",
    );
    let supposes = pattern!(
        r"(?i)\b(?:if|when|whenever|in case|would|could|should|might|unless|so that|make sure|add)\b"
    );
    complaint
        .find(clause)
        .is_some_and(|found| !supposes.is_match(&clause[..found.end()]))
}

fn pastes_an_error(words: &str) -> bool {
    let shell_errors = [
        "command not found",
        "is not recognized as",
        "cannot find the path",
        "No such file or directory",
    ];
    let is_error = |line: &str| {
        line.starts_with("Traceback (most recent call last)")
            || failure::states_an_error(line)
            || shell_errors.iter().any(|error| line.contains(error))
    };
    let paste = head(words, PASTE_CHARS);
    paste.lines().map(str::trim).any(is_error) || head(paste, 60).contains("Error: ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hears_a_complaint_or_a_pasted_error() {
        for words in [
            "doesnt work",
            "Thanks, but the list is still empty.",
            "I get a 500 error now",
            "Funktioniert nicht.",
            "$ ./run\nbash: ./run: No such file or directory",
        ] {
            assert!(says_it_fails(words), "{words}");
        }
    }

    #[test]
    fn hears_none_in_wishes_and_suppositions() {
        for words in [
            "If the upload fails, retry.",
            "At that scale it would not work.",
            "I still need docs.",
            "No errors!",
            "#31  Sync does not work with proxies      2 months ago",
        ] {
            assert!(!says_it_fails(words), "{words}");
        }
    }
}
