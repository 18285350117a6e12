//! A search for a text that works on a result still in JSON's escapes.

use memchr::memmem::Finder;

use crate::syntax::text::{PROBE_LEN, head};

/// A shorter stretch is in most files.
const SHORTEST: usize = 10;

/// The first and the last stretch of a text that JSON writes as it is. An edit may have pieced one together, but hardly both.
pub struct Probe<'a>(Option<[Finder<'a>; 2]>);

impl<'a> Probe<'a> {
    pub fn of(text: &'a str) -> Self {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || " _.,:;()[]{}=+-*".contains(c);
        let stretches = text.split(|c| !is_plain(c)).map(str::trim);
        let mut stretches = stretches.filter(|it| it.len() >= SHORTEST);
        let ends = stretches.next().zip(stretches.next_back());
        Self(ends.map(|(first, last)| [first, last].map(|it| Finder::new(head(it, PROBE_LEN)))))
    }

    /// Whether the text has no two such stretches, so that nothing can be ruled out.
    pub(super) fn is_blind(&self) -> bool {
        self.0.is_none()
    }

    pub(super) fn hits(&self, stored: &str) -> bool {
        let mut ends = self.0.iter().flatten();
        ends.any(|end| end.find(stored.as_bytes()).is_some())
    }
}
