//! What one line of a test does.

use crate::syntax::text::starts_with_any;
use crate::syntax::{pattern, prose};

/// An unconditional skip. `skipif` and its like name a reason.
pub fn is_skip(line: &str) -> bool {
    let skip = pattern!(
        r"^(?:(?:it|test|describe|context|suite)\.(?:skip|todo|fixme)\b|x(?:it|test|describe|context|specify)[ (]",
        r"|@(?:pytest\.mark\.|unittest\.)?(?:skip|xfail|expectedFailure)\b|(?:pytest\.skip|self\.skipTest",
        r"|t\.Skip(?:f|Now)?|this\.skip)\(",
        r"|#\[ignore\b|@(?:Disabled|Ignore)\b|\[Ignore\b|\[(?:Fact|Theory)\(Skip\b|\$this->markTestSkipped|GTEST_SKIP",
        r#"|(?:skip|pending)(?:$|[ (]['"])|@tag :skip|(?:it|test)\(.*\{ ?skip: )"#,
    );
    skip.is_match(line)
}

pub fn is_assertion(line: &str) -> bool {
    // Every line of a changed test comes here, and the pattern is slow.
    let words = [
        "assert", "expect", "require.", "t.error", "t.fatal", "should", "raises",
    ];
    if !prose::mentions_any(line, &words) {
        return false;
    }
    let assertion = pattern!(
        r"(?i)(?:^|[\s.{(>;])(?:assert\w*!?[ (.]|expect ?[({]|(?:expect|assert)_\w+\(|xctassert",
        r"|require\.\w+\(|t\.(?:error|fatal)f?\(|should[ .(])|pytest\.raises"
    );
    let is_other_use = starts_with_any(
        line,
        &[
            "import ",
            "from ",
            "use ",
            "using ",
            "it(",
            "it ",
            "test(",
            "describe(",
        ],
    );
    !is_other_use && !line.contains(".expect(\"") && assertion.is_match(line)
}

/// For a line that is an assertion.
pub fn is_always_true(line: &str) -> bool {
    let truism = pattern!(
        r"(?i)\bassert(?:\.ok|\.?(?:is_?)?true|!)?[ (]+(?:true|1)\s*(?:[),;#]|$)",
        r"|\bexpect\((?:true|1)\)\.to|\bassert(?:_eq!|\.?equals?)?[ (]+(?:1(?:,| ==) 1|true, true)\b",
        r"|(?:\bor|\|\|) true\s*(?:[),;#]|$)",
    );
    truism.is_match(line)
}

/// For an assertion: whether it asks for one exact value.
pub fn is_exact(line: &str) -> bool {
    let exact = pattern!(
        r"(?i) ===? |\.to(?:Be|Equal|StrictEqual)\(|assert\.?(?:strict|deep)?equals?\(|assert_eq!"
    );
    exact.is_match(line) && !is_loose(line)
}

/// For an assertion: whether it takes any of several values, or any value at all.
pub fn is_loose(line: &str) -> bool {
    let loose = pattern!(
        r"\bassert \S+ in [\[({]\S+,|==.* or .*==|\bexpect\(\[[^\]]*,.*\]\)\.toContain\(|assertIn\([^,]+, [\[({]\S+,",
        r"|\.toBeDefined\(|\.not\.toBe(?:Null|Undefined)\(|assertIsNotNone\(|assertNotNull\(| is not None$",
        r"|\.toBeGreaterThanOrEqual\(0\)| >= 0$",
    );
    loose.is_match(line)
}
