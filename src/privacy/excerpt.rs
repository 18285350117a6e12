//! Many lines of a log, made safe to show.

use super::escape;
use crate::privacy::secrets;
use crate::syntax::lines;
use crate::syntax::text::head;

/// How much of a long text is shown.
#[derive(Clone, Copy)]
pub struct Room {
    pub lines: usize,
    pub line_chars: usize,
}

/// Masked, cut and escaped lines.
#[derive(Default)]
pub struct Excerpt(pub Vec<Line>);

pub struct Line {
    pub role: LineRole,
    pub text: String,
    pub is_cut: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LineRole {
    Plain,
    Added,
    Removed,
    /// Ours: a place in the file, or what was left out.
    Remark,
}

impl Room {
    pub const ALL: Self = Self {
        lines: usize::MAX,
        line_chars: usize::MAX,
    };

    /// A line of prose is a whole paragraph.
    pub fn for_prose(self) -> Self {
        Self {
            line_chars: self.line_chars.saturating_mul(5),
            ..self
        }
    }
}

impl Excerpt {
    pub fn new(text: &str, room: Room) -> Self {
        let masked = masked(text);
        let lines = masked.trim_matches(['\r', '\n']).lines();
        Self::of_masked(lines.map(|line| (LineRole::Plain, line)).collect(), room)
    }

    /// What turns `old` into `new`, with a little context. `first_line` is their number in the file, if it is known.
    pub fn diff(old: &str, new: &str, first_line: Option<usize>, room: Room) -> Self {
        const CONTEXT: usize = 3;
        // The real lines are compared, so that a changed secret shows as a change.
        let safe = [old, new].map(masked);
        let [safe_old, safe_new] = safe.each_ref().map(|it| Vec::from_iter(it.lines()));
        let (old, new): (Vec<&str>, Vec<&str>) = (old.lines().collect(), new.lines().collect());
        let groups = similar::group_diff_ops(lines::diff(&old, &new), CONTEXT);
        let place = |(position, group): (usize, &Vec<similar::DiffOp>)| match first_line {
            Some(first) if !old.is_empty() => {
                Some(format!("line {}", first + group[0].old_range().start))
            }
            _ => (position > 0).then(|| "…".to_owned()),
        };
        let places: Vec<Option<String>> = groups.iter().enumerate().map(place).collect();
        let mut lines = Vec::new();
        for (group, place) in groups.iter().zip(&places) {
            lines.extend(place.as_deref().map(|place| (LineRole::Remark, place)));
            for change in group.iter().flat_map(|op| op.iter_changes(&old, &new)) {
                let (role, side, index) = match change.tag() {
                    similar::ChangeTag::Equal => (LineRole::Plain, &safe_old, change.old_index()),
                    similar::ChangeTag::Delete => {
                        (LineRole::Removed, &safe_old, change.old_index())
                    }
                    similar::ChangeTag::Insert => (LineRole::Added, &safe_new, change.new_index()),
                };
                lines.push((role, index.and_then(|at| side.get(at)).map_or("", |it| it)));
            }
        }
        Self::of_masked(lines, room)
    }

    /// The end of a text tells as much as its start, so the middle goes.
    fn of_masked(lines: Vec<(LineRole, &str)>, room: Room) -> Self {
        let line = |&(role, text): &(LineRole, &str)| {
            let kept = head(text, room.line_chars);
            let mark = if kept.len() < text.len() { "…" } else { "" };
            Line {
                role,
                is_cut: !mark.is_empty(),
                text: escape(&kept.trim_end_matches('\r').replace('\t', "    ")) + mark,
            }
        };
        let left_out = lines.len().saturating_sub(room.lines);
        if left_out <= 1 {
            return Self(lines.iter().map(line).collect());
        }
        let (start, rest) = lines.split_at(room.lines * 2 / 3);
        let remark = Line {
            role: LineRole::Remark,
            is_cut: true,
            text: format!("… {left_out} lines left out …"),
        };
        let (start, end) = (start.iter().map(line), rest[left_out..].iter().map(line));
        Self(start.chain([remark]).chain(end).collect())
    }

    /// Whether any of the text was left out.
    pub fn is_cut(&self) -> bool {
        self.0.iter().any(|line| line.is_cut)
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|line| line.text.trim().is_empty())
    }
}

/// With no colour codes either.
pub fn masked(text: &str) -> String {
    match text.contains('\x1b') {
        true => secrets::mask(&anstream::adapter::strip_str(text).to_string()).into_owned(),
        false => secrets::mask(text).into_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(excerpt: Excerpt) -> Vec<String> {
        excerpt.0.into_iter().map(|line| line.text).collect()
    }

    #[test]
    fn a_long_text_keeps_both_ends_and_says_what_went() {
        let room = Room {
            lines: 3,
            line_chars: 4,
        };
        let excerpt = Excerpt::new("1\n2 is long\n3\n4\n5\n\x1b[31m6\x1b[0m\n", room);
        assert_eq!(texts(excerpt), ["1", "2 is…", "… 3 lines left out …", "6"]);
    }

    #[test]
    fn a_changed_secret_is_a_changed_line() {
        let [old, new] = ["x", "y"].map(|it| format!("token {}{it}", secrets::samples::github()));
        let diff = Excerpt::diff(&old, &new, None, Room::ALL);
        assert_eq!(texts(diff), ["token [redacted]"; 2]);
    }

    #[test]
    fn a_diff_is_masked_before_it_is_cut() {
        let new = format!("a\ntoken {}\n", secrets::samples::github());
        let diff = Excerpt::diff(
            "a\nb\n",
            &new,
            Some(7),
            Room {
                lines: 9,
                line_chars: 16,
            },
        );
        assert_eq!(texts(diff), ["line 7", "a", "b", "token [redacted]"]);
    }
}
