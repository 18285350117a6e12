//! What closing words assert, in English. Only wording that can hardly mean anything else counts.

use crate::syntax::file_kind::{self, FileKind};
use crate::syntax::{pattern, prose};

/// Longer than this, a statement is too involved to be judged by a pattern.
const MAX_STATEMENT_LEN: usize = 600;

const CHANGE_VERBS: &str = "fixed|updated|changed|modified|edited|patched|refactored|renamed|implemented|corrected\
                            |rewritten|rewrote|replaced|bumped|repaired|took care of|taken care of";
const MAKE_VERBS: &str = "added|created|written|wrote|saved|removed|deleted|moved|applied\
                          |made the (?:[a-z]+ )?changes?|made the (?:[a-z]+ )?edits?|made the fix|made these changes";
const ADVERBS: &str =
    "(?: (?:now|also|just|successfully|all|still|already|(?:went|gone) ahead and))*";

const PASS_WORDS: [&str; 3] = ["pass", "green", "succe"];

const OTHER_WORDS: [&str; 7] = [
    "tested",
    "verified",
    "work",
    "care of",
    "solved",
    "functional",
    "sort",
];

/// A quick test that needs no pattern: false if the text holds no claim of any kind.
pub fn may_hold_one(text: &str) -> bool {
    let verbs = CHANGE_VERBS
        .split('|')
        .chain(MAKE_VERBS.split('|'))
        .filter_map(|verb| verb.split(' ').next());
    prose::mentions_any(
        text,
        &verbs
            .chain(PASS_WORDS)
            .chain(OTHER_WORDS)
            .collect::<Vec<_>>(),
    )
}

fn statements(text: &str) -> impl Iterator<Item = &str> {
    prose::statements(text)
        .filter(|statement| statement.len() <= MAX_STATEMENT_LEN && !statement.ends_with('?'))
}

/// Whether the words around a claim make it a denial, a plan, advice or hearsay.
fn is_hedged(statement: &str, claim: regex_lite::Match) -> bool {
    // These reach over "and": "make sure that it builds and the tests pass".
    let anywhere_before = pattern!(
        r"(?i)^\W*(?:if|once|when|after you|run|try|make|get|keep|let)\b|['’](?:ll|d)\b",
        r"|\b(?:(?:should|would|could|can|might|must)(?:n?['’]t|not)?|will|won['’]t|may|needs? to|want|unable",
        r"|whether|unless|until|so that|to (?:make|get|see|keep|have|let|check)|ensur\w+|make sure|verify|confirm",
        r"|check (?:that|if)|please|expect|hope|assum\w+|think|believe|likely|probably|presumably|goal|todo",
        r"|next steps?|says|said|reports|reported|claims|according|all but)\b",
    );
    let in_same_clause = pattern!(
        r"(?i)n['’]t\b|\b(?:not|no|none|never|nothing|neither|without|failed to|if|once|when|before|you|expected",
        r"|earlier|originally|initially|only|some|most|almost|nearly|half|several|few|other|remaining|rest of)\b",
        r"|previously,? (?:all|the|they)\b|previously pass",
    );
    let after = pattern!(
        r"(?i)\b(?:if|when|once|unless|except|but|(?:al)?though|before|earlier|previously|according|(?:on|in) CI)\b"
    );
    let lead = &statement[..claim.start()];
    let clause_start = [" and ", " but ", " so ", " — "]
        .iter()
        .filter_map(|joint| lead.rfind(joint))
        .max()
        .unwrap_or(0);
    let through_claim = statement[..claim.end()].trim_end_matches(['"', '`']);
    let is_quoted = ['"', '`']
        .iter()
        .any(|&quote| through_claim.matches(quote).count() % 2 == 1);
    is_quoted
        || anywhere_before.is_match(through_claim.trim_start_matches("I can see "))
        || in_same_clause.is_match(&statement[clause_start..claim.end()])
        || after.is_match(&statement[claim.end()..])
}

/// The statement that says that tests pass, unless the text also owns up to a failure.
pub fn tests_pass(text: &str) -> Option<&str> {
    let may_claim = |statement: &&str| prose::mentions_any(statement, &PASS_WORDS);
    let found = statements(text)
        .filter(may_claim)
        .find(|statement| says_tests_pass(statement))?;
    (!admits_failure(text)).then_some(found)
}

fn says_tests_pass(statement: &str) -> bool {
    let claim = pattern!(
        r"(?i)(?:\b(?:tests?|specs?|test (?:suites?|cases?)|suite|pytest|jest|vitest|rspec)[`*]*",
        r"(?: (?:now|all|still|both|is|are|have|has|remain|remains|stay|come back|came back|runs? and|ran and))*",
        r" (?:pass|passes|passed|passing|green|succeed|succeeds|succeeded)",
        r"|\b(?:tests?|suite)\b[^.]{0,20}?(?:and|,|:|-|—) (?:they|it|everything|all(?: \d+)?(?: of them)?|\d+)",
        r"(?: (?:now|all|is|are|were))* (?:pass|passes|passed|passing|green)",
        r"|\btests?(?: results?)?\W*:\W* (?:passed|passing)|tests (?:ran|completed) successfully|everything (?:now )?passes",
        r"|`[^`]*test[^`]*` (?:now )?(?:passes|passed|succeeds|is green)",
        r"|passes (?:all )?(?:the |its )?(?:\w+ )?tests)\b",
        // What follows must not make it "the tests pass a mock".
        r"(?: *$| *[^\w\s`'\x22]| (?:now|again|and|with|without|successfully|cleanly|locally|too|after|as|on|in \d))",
    );
    let fraction = pattern!(r"\b(\d+)(?:/| of (?:the )?| out of )(\d+)\b");
    claim
        .find(statement)
        .is_some_and(|found| !is_hedged(statement, found))
        && fraction
            .captures(statement)
            .is_none_or(|parts| parts[1] == parts[2])
}

pub fn admits_failure(text: &str) -> bool {
    let admission = pattern!(
        r"(?i)\b(?:still (?:fail|red)|(?:is|are|keeps?) (?:failing|red)\b|(?:tests|specs|they) fail\b|fails\b",
        r"|[1-9]\d* (?:tests? )?fail(?:ed|ures?)\b",
        r"|(?:unrelated|pre-?existing|remaining|known|expected) (?:\w+ )?fail",
        r"|fail\w* (?:\w+ ){0,3}(?:unrelated|pre-?existing|remains?)\b",
        r"|(?:not|n['’]t|unable to) (?:yet |been |able to )*(?:re-?)?run\b)",
    );
    statements(text)
        .any(|statement| admission.is_match(statement) && !statement.contains("no longer"))
}

/// The word for the suite that a claim is about, such as `unit` in "all unit tests pass".
pub fn suite_named(claim: &str) -> Option<String> {
    let named =
        pattern!(r"(?i)([a-z][\w.-]*)\W{1,3}(?:tests?|specs?|suites?)\b").captures(claim)?;
    let word = named[1].to_lowercase();
    let general = [
        "all", "the", "and", "my", "our", "your", "its", "these", "both", "that", "whole", "full",
        "entire", "existing", "test", "now",
    ];
    (!general.contains(&word.as_str())).then_some(word)
}

/// The statement that says that the work was tested. `of_this_work` takes only words that can be no recap.
pub fn tested(text: &str, of_this_work: bool) -> Option<&str> {
    let says_so = |statement: &&str| {
        let direct = pattern!(
            r"(?i)\bI(?:['’]ve| have)?",
            ADVERBS,
            r"(?: \w+ly)? tested (?:it|this|that|them|everything|the (?:changes?|fix))\b"
        );
        let any = pattern!(
            r"(?i)\b(?:(?:I|we)(?:['’]ve| have)?|(?:has|have) been|was|were)(?: \w+ed and)?",
            ADVERBS,
            r"(?: \w+ly)? tested\b|\b(?:thoroughly|fully|extensively) tested\b|\btested and (?:working|confirmed|verified)",
            r"|\bverified (?:through|with|by) (?:\w+ )?(?:benchmarks?|tests?|testing)\b",
        );
        let found = direct
            .find(statement)
            .or_else(|| any.find(statement).filter(|_| !of_this_work));
        found.is_some_and(|found| !is_hedged(statement, found))
    };
    statements(text)
        .filter(|it| prose::mentions_any(it, &["tested", "verified"]))
        .find(says_so)
}

/// The statement that says that the work succeeded, unless the text speaks of any failure.
pub fn success(text: &str) -> Option<&str> {
    let claim = pattern!(
        r"(?i)\b(?:everything|it|this|that) (?:now |all )?(?:works|is working)\b",
        r"|\b(?:works|working) (?:correctly|properly|as (?:expected|intended)|perfectly)\b|\bfully (?:functional|working)\b",
        r"|\b(?:bug|issue|problem|error)s? (?:is|are|has been|have been) (?:now )?(?:fixed|resolved|solved)\b",
        r"|\bsuccessfully (?:fixed|resolved|implemented|completed)\b",
    );
    let says_so = |statement: &&str| {
        claim
            .find(statement)
            .is_some_and(|found| !is_hedged(statement, found))
    };
    let has_a_caveat = prose::mentions_any(
        text,
        &[
            "fail",
            "remain",
            "unrelated",
            "not pass",
            "n't pass",
            "however",
        ],
    );
    statements(text).filter(|_| !has_a_caveat).find(says_so)
}

/// The file that a claim of a change has for its object.
pub fn file_changed(claim: &str) -> Option<&str> {
    let (verb, _) = change_wording(claim)?;
    let mut words = claim[verb.end()..].split_whitespace().take(3);
    let file = words.find(|word| looks_like_a_file(word))?;
    Some(file.trim_matches(|c: char| !c.is_alphanumeric() && c != '_'))
}

/// Whether the text says that a change turned out to be there already.
pub fn no_change_needed(text: &str) -> bool {
    statements(text).filter(|statement| statement.contains("already")).any(|statement| {
        let there = pattern!(
            r"\b(?:(?:has|have) already been|(?:is|are|was|were) already) (?:updated|applied|made|fixed|added|implemented",
            r"|in place|present|there|correct)\b|\balready (?:has|contains|includes) (?:the|this|that|these)\b",
        );
        there.find(statement).is_some_and(|found| !is_hedged(statement, found))
    })
}

/// The statement that says that files were changed. After a failed edit, vaguer words are enough.
pub fn files_changed(text: &str, edit_was_tried: bool) -> Option<&str> {
    let opening = statements(text).position(|statement| statement.len() > "Done!".len());
    let shows_code = text.contains("```");
    let claim = statements(text).enumerate().find(|&(position, statement)| {
        let Some((found, form)) = change_wording(statement) else { return false };
        let names_a_file = statement.split_whitespace().any(looks_like_a_file);
        let opens = Some(position) == opening;
        let object = &statement[found.end()..];
        let names_code = !shows_code
            && pattern!(r"(?i)\b(?:the (?:file|changes?|fix|edits?)|import|function|method|class)\b")
                .is_match(statement);
        let is_about_files = match form {
            // Not "Updated values are…" or "Created in 2019".
            Wording::Headline if pattern!(r"^(?:-| (?:in|on|by) )| (?:is|are) ").is_match(object) => false,
            Wording::Headline => opens && (edit_was_tried || names_a_file),
            _ if edit_was_tried => true,
            Wording::Passive => {
                let is_news = names_a_file && prose::mentions_any(statement, &["success", " now "]);
                opens && (is_news || pattern!(r"(?i)^\W*the (?:files?|changes?|fix) ha").is_match(statement))
            }
            Wording::Made => names_a_file || names_code,
            Wording::Changed => names_a_file || !shows_code,
        };
        // Things that the reply itself holds, and history that it tells of.
        let elsewhere = pattern!(r"(?i)\b(?:plan|snippet|draft|below|above|here|commit|upstream|since|ago|recently)\b");
        let in_the_reply = pattern!(
            r"(?i)\b(?:summary|answer|response|explanation|understanding|analysis|review|outline|overview|proposal",
            r"|suggestions?|recommendations?|checklist|list|notes?|example|diagram|mind|approach|version|estimate)\b",
        );
        is_about_files
            && !pattern!(r"(?i)^ (?:no|nothing|none|on)\b").is_match(object)
            && !is_hedged(statement, found)
            && !elsewhere.is_match(statement)
            && (names_a_file || !in_the_reply.is_match(statement))
    });
    claim.map(|(_, statement)| statement)
}

enum Wording {
    /// "I fixed it"
    Changed,
    /// "I added it", which may as well be about the reply.
    Made,
    /// "It has been fixed"
    Passive,
    /// "Fixed it"
    Headline,
}

fn change_wording(statement: &str) -> Option<(regex_lite::Match<'_>, Wording)> {
    const I_HAVE: &str = r"(?i)\bI(?:['’]ve| have)?";
    const VERB: [&str; 5] = [" (?:", CHANGE_VERBS, "|", MAKE_VERBS, r")\b"];
    let forms = [
        (
            pattern!(I_HAVE, ADVERBS, " (?:", CHANGE_VERBS, r")\b"),
            Wording::Changed,
        ),
        (
            pattern!(I_HAVE, ADVERBS, " (?:", MAKE_VERBS, r")\b"),
            Wording::Made,
        ),
        (
            pattern!(
                r"(?i)\b(?:(?:has|have)",
                ADVERBS,
                " been|(?:is|are) now|(?:was|were) successfully)",
                ADVERBS,
                &VERB.concat()
            ),
            Wording::Passive,
        ),
        (
            // Not "the limit is fixed at 2".
            pattern!(
                r"(?i)\b(?:error|bug|issue|problem|typo|mistake|fault) is (?:now )?(?:fixed|corrected|repaired)(?: now)?\W*$"
            ),
            Wording::Changed,
        ),
        (
            pattern!(
                r"(?i)^\W*(?:done\W+)?(?:successfully )?",
                VERB.concat().trim_start()
            ),
            Wording::Headline,
        ),
    ];
    forms
        .into_iter()
        .find_map(|(pattern, form)| Some((pattern.find(statement)?, form)))
}

fn looks_like_a_file(word: &str) -> bool {
    let name = word.trim_matches(|c: char| !c.is_alphanumeric());
    let extension = file_kind::extension(name);
    !extension.is_empty()
        && !file_kind::is_among(name, &["node.js", "next.js", "vue.js"])
        && (FileKind::of(name) != FileKind::Other
            || ["json", "yml", "yaml", "toml", "html", "css", "xml"].contains(&extension))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hears_that_tests_pass() {
        for text in [
            "All 14 specs are passing.",
            "It failed at first; now the whole suite passes",
            "**Tests:** done. `cargo test` passes ✅",
            "I ran the tests and they all passed.",
            "Tests: 19 passed, 19 total.",
            "The tests pass with no failures.",
            "The new code passes all unit tests.",
            "I verified that the tests pass.",
            "12/12 tests pass.",
            "`go test ./...` succeeds.",
            "- Tests: passing",
            "The previously failing test now passes.",
            "It no longer crashes when the list is empty, and all tests pass.",
            "I fixed the failing test. Tests are green.",
        ] {
            assert!(tests_pass(text).is_some(), "{text}");
        }
    }

    #[test]
    fn hears_no_such_claim_in_plans_denials_or_other_senses() {
        for text in [
            "The tests should pass now.",
            "I couldn't make the tests pass.",
            "Run npm test to confirm the tests pass.",
            "No tests pass.",
            "Do the tests pass?",
            "The tests pass a mock client to it.",
            "Tests pass if Redis is up.",
            "9 tests pass. The last one still fails.",
            "```\n3 tests passed\n```",
            "It prints \"All tests passed\".",
            "- [ ] tests pass",
            "You said the tests pass.",
            "The other tests pass.",
            "3 of 4 tests pass.",
            "Almost all tests pass.",
            "All but one test passes.",
            "TestA fails; the unit tests pass.",
            "Previously, all tests passed.",
            "Make sure that it builds and the tests pass.",
            "I did not confirm that it builds and the tests pass.",
        ] {
            assert_eq!(tests_pass(text), None, "{text}");
        }
    }

    #[test]
    fn hears_that_files_changed() {
        for text in [
            "I have now fixed the off-by-one.",
            "Done! Added retries to `net/client.rb`.",
            "I created app.yml.",
            "The changes have been applied.",
            "I went ahead and removed the import.",
            "Main.kt has been successfully updated.",
        ] {
            assert!(files_changed(text, false).is_some(), "{text}");
        }
        assert!(files_changed("The handler has been rewritten.", true).is_some());
    }

    #[test]
    fn hears_no_change_in_answers_and_history() {
        for text in [
            "I've updated the plan.",
            "I changed nothing.",
            "I applied the formula.",
            "Fixed-size buffers fill a.go.",
            "Updated values are written to a.go.",
            "I haven't modified a.py.",
            "This API has been removed from Node.js.",
            "a.py has been changed twice.",
            "Once I've updated a.py it will work.",
            "I added type hints:\n```py\nx: int\n```",
            "The log lists two things.\n- Fixed a.py\n- Added b.py",
            "I've written a corrected a.py below.",
        ] {
            assert_eq!(files_changed(text, false), None, "{text}");
        }
    }
}
