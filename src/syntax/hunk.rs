//! One stretch of a file that an edit replaces, in the same terms for every edit tool.

use std::ops::Range;

/// Text that an edit finds in a file by one match, and what it puts there.
#[derive(Debug, Default, PartialEq)]
pub struct Hunk {
    /// What must be in the file, context included.
    pub old: String,
    pub new: String,
    /// Where each splice lies in `old` and in `new`. Absent for a tool that marks no context.
    changed: Option<Vec<[Range<usize>; 2]>>,
}

/// Text that a hunk took out, and what it put in its place, without context.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Splice<'a> {
    pub old: &'a str,
    pub new: &'a str,
}

impl Hunk {
    pub fn new(old: String, new: String) -> Self {
        let changed = None;
        Self { old, new, changed }
    }

    /// Adds a line of a diff: removed, added or context, by its sign.
    pub fn push_diff_line(&mut self, line: &str) {
        let changed = self.changed.get_or_insert_with(|| Vec::with_capacity(1));
        let (removed, added) = (line.strip_prefix('-'), line.strip_prefix('+'));
        if removed.or(added).is_none() {
            let context = line.strip_prefix(' ').unwrap_or(line);
            self.old.extend([context, "\n"]);
            self.new.extend([context, "\n"]);
            return;
        }
        let ends = [self.old.len(), self.new.len()];
        let goes_on = |[old, new]: &[Range<usize>; 2]| {
            [old.end, new.end] == ends && (added.is_some() || new.is_empty())
        };
        if !changed.last().is_some_and(goes_on) {
            changed.push(ends.map(|end| end..end));
        }
        self.old
            .extend(removed.into_iter().flat_map(|text| [text, "\n"]));
        self.new
            .extend(added.into_iter().flat_map(|text| [text, "\n"]));
        if let Some([old, new]) = changed.last_mut() {
            (old.end, new.end) = (self.old.len(), self.new.len());
        }
    }

    /// Each stretch with its sign in a diff: context, removed or added.
    pub fn stretches(&self) -> Vec<(char, &str)> {
        let (mut all, mut done) = (Vec::new(), 0);
        for [old, new] in self.changed_ranges() {
            all.push((' ', &self.old[done..old.start]));
            done = old.end;
            all.extend([('-', &self.old[old]), ('+', &self.new[new])]);
        }
        all.push((' ', &self.old[done..]));
        all
    }

    pub fn shrink_to_fit(&mut self) {
        self.old.shrink_to_fit();
        self.new.shrink_to_fit();
    }

    pub fn splices(&self) -> impl Iterator<Item = Splice<'_>> {
        self.changed_ranges().map(|[old, new]| Splice {
            old: &self.old[old],
            new: &self.new[new],
        })
    }

    fn changed_ranges(&self) -> impl Iterator<Item = [Range<usize>; 2]> {
        let all = [0..self.old.len(), 0..self.new.len()];
        let marked = self.changed.iter().flatten().cloned();
        marked.chain(self.changed.is_none().then_some(all))
    }
}

/// The text that a unified diff started from, given the text that it led to.
pub fn before_diff(after: &str, diff: &str) -> Option<String> {
    let mut lines = after.lines().enumerate().peekable();
    let mut before = String::new();
    for line in diff.lines().skip_while(|line| !line.starts_with("@@ ")) {
        if let Some(header) = line.strip_prefix("@@ ") {
            let (_, new_side) = header.split_once('+')?;
            let first: usize = new_side.split([',', ' ']).next()?.parse().ok()?;
            while let Some((_, kept)) = lines.next_if(|(index, _)| index + 1 < first) {
                before.extend([kept, "\n"]);
            }
            continue;
        }
        if let Some(old) = line.strip_prefix(['-', ' ']) {
            before.extend([old, "\n"]);
        }
        if line.starts_with(['+', ' ']) {
            lines.next();
        }
    }
    before.extend(lines.flat_map(|(_, kept)| [kept, "\n"]));
    Some(before)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_diff_keeps_its_context_apart_from_its_splices() {
        let mut hunk = Hunk::default();
        for line in [" x", "-1", "+2", "-3", "y", "+4"] {
            hunk.push_diff_line(line);
        }
        assert_eq!([&hunk.old, &hunk.new], ["x\n1\n3\ny\n", "x\n2\ny\n4\n"]);
        let splices: Vec<_> = hunk.splices().map(|it| [it.old, it.new]).collect();
        assert_eq!(splices, [["1\n", "2\n"], ["3\n", ""], ["", "4\n"]]);
    }

    #[test]
    fn a_unified_diff_is_played_backwards() {
        let diff = "@@ -2,3 +2,2 @@\n b\n-c\n-d\n+x\n\\ No newline at end of file\n";
        assert_eq!(before_diff("a\nb\nx\ne", diff).unwrap(), "a\nb\nc\nd\ne\n");
    }
}
