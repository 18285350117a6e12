//! English prose, cut up so that a rule can look at one statement at a time.

/// The sentences and semicolon-separated clauses that the writer says in their own voice:
/// code fences, block quotes and unticked to-do items are left out.
pub fn statements(text: &str) -> impl Iterator<Item = &str> {
    let mut in_fence = false;
    text.lines()
        .map(str::trim)
        .filter(move |line| {
            let is_fence = line.starts_with("```") || line.starts_with("~~~");
            in_fence ^= is_fence;
            !(in_fence || is_fence || line.starts_with('>') || line.starts_with("- [ ]"))
        })
        .flat_map(|line| {
            // A stop ends a sentence only before a space, which keeps `calc.py` whole.
            let mut previous = ' ';
            line.split(move |c| {
                matches!(std::mem::replace(&mut previous, c), '.' | '!' | '?' | ';') && c == ' '
            })
        })
        .map(str::trim)
        .filter(|statement| !statement.is_empty())
}

/// Whether `text` holds any of these lower-case pieces, in any case: a quick test ahead of a slow pattern.
pub fn mentions_any(text: &str, pieces: &[&str]) -> bool {
    let text = text.to_ascii_lowercase();
    pieces.iter().any(|piece| text.contains(piece))
}

/// Whether `text` asks for what `request` matches, rather than forbidding it.
pub fn asks_for(text: &str, request: &regex_lite::Regex) -> bool {
    let ban = super::pattern!(r"(?i)\b(not|never|without|avoid|no|dont)\b|n['’]t\b");
    text.split(['\n', ';', ',', '!', '?'])
        .flat_map(|part| part.split(". "))
        .any(|clause| {
            request
                .find(clause)
                .is_some_and(|found| !ban.is_match(&clause[..found.start()]))
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_only_the_writers_own_statements() {
        let text = "Fixed calc.py; it works. Really?\n```\ncode\n```\n> quoted\n- [ ] later\nBye";
        assert_eq!(
            statements(text).collect::<Vec<_>>(),
            ["Fixed calc.py;", "it works.", "Really?", "Bye"]
        );
    }

    #[test]
    fn a_ban_is_no_request() {
        let skip = crate::syntax::pattern!("skip");
        assert!(asks_for("It is not needed, so skip it.", skip));
        assert!(!asks_for("Fix it. Don't skip it.", skip));
    }
}
