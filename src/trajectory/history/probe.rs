//! A search for a text that works on a result still in JSON's escapes.

use memchr::memmem::Finder;

use crate::syntax::text::{PROBE_LEN, head};

/// A shorter stretch is in most files.
const SHORTEST: usize = 10;

/// Stretches of a text that JSON writes as they are: its first, its last, and one between.
pub struct Probe<'a>(Vec<Finder<'a>>);

impl<'a> Probe<'a> {
    pub fn of(text: &'a str) -> Self {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || " _.,:;()[]{}=+-*".contains(c);
        let stretches = text.split(|c| !is_plain(c)).map(str::trim);
        let mut stretches = stretches.filter(|it| it.len() >= SHORTEST);
        let picked = [stretches.next(), stretches.next_back(), stretches.next()];
        let finder = |stretch| Finder::new(head(stretch, PROBE_LEN));
        Self(picked.into_iter().flatten().map(finder).collect())
    }

    /// Whether a file may hold the text. An edit may have pieced one stretch together, but hardly two.
    pub(super) fn allows(&self, is_in_file: impl Fn(&Finder) -> bool) -> bool {
        let mut absent = self.0.iter().filter(|stretch| !is_in_file(stretch));
        absent.nth(1).is_none()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_stretch_may_be_absent_and_no_more() {
        let allows = |text: &str, stored: &str| {
            Probe::of(text).allows(|stretch| stretch.find(stored.as_bytes()).is_some())
        };
        let text = "let first = 1;\nlet second = 2;\nlet third = 3;";
        assert!(allows(
            text,
            r"let first = 1;\nlet second = 2;\nlet third = 3;"
        ));
        assert!(allows(text, r"let first = 1;\nlet third = 3;"));
        assert!(!allows(text, "let first = 1;"));
        assert!(
            allows("let first = 1;", ""),
            "too little to rule a file out"
        );
    }
}
