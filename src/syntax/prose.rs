//! Prose, cut up so that a rule can look at one statement at a time.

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
            let mut last_two = [' '; 2];
            line.split_inclusive(move |c| {
                let [earlier, last] = last_two;
                last_two = [last, c];
                let is_a_stop = matches!(last, '!' | '?' | ';') || last == '.' && earlier != '.';
                is_a_stop && c == ' ' || matches!(c, '。' | '！' | '？' | '；')
            })
        })
        .map(str::trim)
        .filter(|statement| !statement.is_empty())
}

/// Whether `text` holds any of these lower-case pieces, in any case.
pub fn mentions_any(text: &str, pieces: &[&str]) -> bool {
    let text = text.to_ascii_lowercase();
    pieces.iter().any(|piece| text.contains(piece))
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
}
