//! A run's net change as a unified diff, in the form that `git apply` takes.

use bstr::ByteSlice;
use owo_colors::Style;
use similar::ChangeTag;

use super::{BAD, BOLD, GOOD, PLAIN};
use crate::analysis::diff::{Diff, FileDiff, Side};
use crate::privacy::{escape, secrets, shorten_start};
use crate::render::page::Align::{Fit, Right};
use crate::render::page::{Page, Span};
use crate::syntax::lines;
use crate::words::count;
use crate::workspace::{Mode, ProjectPath};

const CONTEXT: usize = 3;
const PLACE: Style = Style::new().cyan();

/// A hunk that ends too soon. `git apply` and `patch` both give up on it, before they have written anything.
const DOES_NOT_APPLY: &str = "\
--- a/THIS-DIFF-IS-FOR-READING-ONLY
+++ b/THIS-DIFF-IS-FOR-READING-ONLY
@@ -1,1 +1,1 @@
Applying it could lose work. Run `clinescope undo` instead.
";

/// The lines of a diff, with its secrets masked and its other bytes as they were.
#[derive(Default)]
pub struct Patch {
    lines: Vec<(Style, Vec<u8>)>,
    /// The files in which a secret was masked.
    pub masked: Vec<ProjectPath>,
}

impl Patch {
    pub fn of(files: &[FileDiff]) -> Self {
        let mut patch = Self::default();
        for file in files {
            let (before, after) = (file.before.as_ref(), file.after.as_ref());
            // Git takes a change of type only as a deletion and a new file.
            if let Some((old, new)) = before.zip(after)
                && (old.mode == Mode::Link) != (new.mode == Mode::Link)
            {
                patch.add(&file.path, before, None);
                patch.add(&file.path, None, after);
            } else {
                patch.add(&file.path, before, after);
            }
        }
        patch
    }

    pub fn keep_from_applying(&mut self) {
        let lines = DOES_NOT_APPLY.lines().map(|line| (BAD, line.into()));
        self.lines.splice(0..0, lines);
    }

    /// For a pipe or a file.
    pub fn bytes(&self) -> Vec<u8> {
        self.lines
            .iter()
            .flat_map(|(_, line)| line.iter().chain(b"\n"))
            .copied()
            .collect()
    }

    /// For people: in colour, and with nothing that a terminal would act on.
    pub fn spans(&self) -> impl Iterator<Item = Span> {
        self.lines.iter().map(|(style, line)| {
            let text = String::from_utf8_lossy(line);
            Span(
                escape(&text.trim_end_matches('\r').replace('\t', "    ")),
                *style,
            )
        })
    }

    fn add_line(&mut self, style: Style, line: String) {
        self.lines.push((style, line.into_bytes()));
    }

    fn add(&mut self, path: &ProjectPath, before: Option<&Side>, after: Option<&Side>) {
        let text = path.text();
        let masked = secrets::mask(&text);
        let mut name = path.bytes();
        if masked != text {
            name = masked.as_bytes();
            self.masked.push(path.clone());
        }
        let [old_name, new_name] =
            [b"a/", b"b/"].map(|side| in_quotes_if_needed(&[side, name].concat()));
        self.add_line(BOLD, format!("diff --git {old_name} {new_name}"));
        match (
            before.map(|it| it.mode.in_git()),
            after.map(|it| it.mode.in_git()),
        ) {
            (None, Some(mode)) => self.add_line(BOLD, format!("new file mode {mode}")),
            (Some(mode), None) => self.add_line(BOLD, format!("deleted file mode {mode}")),
            (Some(old), Some(new)) if old != new => {
                self.add_line(BOLD, format!("old mode {old}"));
                self.add_line(BOLD, format!("new mode {new}"));
            }
            _ => {}
        }
        let bytes = [before, after].map(bytes_of);
        if bytes[0] == bytes[1] {
            return;
        }
        for (mark, name, side) in [("---", old_name, before), ("+++", new_name, after)] {
            self.add_line(
                BOLD,
                format!("{mark} {}", side.map_or("/dev/null", |_| &name)),
            );
        }
        if self.add_hunks(bytes) {
            self.masked.push(path.clone());
        }
    }

    /// Whether a line had to be masked. The real lines are compared, so a changed secret shows as a change.
    fn add_hunks(&mut self, bytes: [&[u8]; 2]) -> bool {
        let real = bytes.map(split);
        let texts = bytes.map(String::from_utf8_lossy);
        let masked = [0, 1].map(|side| secrets::mask(&texts[side]));
        let [plain, safe] =
            [&texts, &masked].map(|both| [0, 1].map(|side| split(both[side].as_bytes())));
        let mut has_masked = false;
        for group in similar::group_diff_ops(lines::diff(&real[0], &real[1]), CONTEXT) {
            let (first, last) = (&group[0], &group[group.len() - 1]);
            let old = hunk_range(first.old_range().start, last.old_range().end);
            let new = hunk_range(first.new_range().start, last.new_range().end);
            self.add_line(PLACE, format!("@@ -{old} +{new} @@"));
            for change in group
                .iter()
                .flat_map(|op| op.iter_changes(&real[0], &real[1]))
            {
                let (mark, style, side, index) = match change.tag() {
                    ChangeTag::Equal => (b' ', PLAIN, 0, change.old_index()),
                    ChangeTag::Delete => (b'-', BAD, 0, change.old_index()),
                    ChangeTag::Insert => (b'+', GOOD, 1, change.new_index()),
                };
                let at = index.unwrap_or_default();
                let safe = safe[side].get(at).copied().unwrap_or_default();
                let is_masked = safe != plain[side][at];
                has_masked |= is_masked;
                let line = if is_masked { safe } else { change.value() };
                self.lines.push((
                    style,
                    [&[mark], line.strip_suffix(b"\n").unwrap_or(line)].concat(),
                ));
                if !change.value().ends_with(b"\n") {
                    self.add_line(PLAIN, r"\ No newline at end of file".into());
                }
            }
        }
        has_masked
    }
}

fn hunk_range(start: usize, end: usize) -> String {
    format!("{},{}", start + usize::from(end > start), end - start)
}

fn bytes_of(side: Option<&Side>) -> &[u8] {
    side.map_or(&[], |it| &it.bytes)
}

fn split(bytes: &[u8]) -> Vec<&[u8]> {
    bytes.split_inclusive(|&byte| byte == b'\n').collect()
}

/// As git quotes a name.
fn in_quotes_if_needed(name: &[u8]) -> String {
    let mut escaped = String::new();
    for (start, end, c) in name.char_indices() {
        if c.is_control() || matches!(c, '"' | '\\' | char::REPLACEMENT_CHARACTER) {
            escaped.extend(name[start..end].iter().map(|byte| format!("\\{byte:03o}")));
        } else {
            escaped.push(c);
        }
    }
    if escaped.contains(['\\', ' ']) {
        return format!("\"{escaped}\"");
    }
    escaped
}

pub fn stat(diff: &Diff) -> Page {
    let (mut rows, mut all_added, mut all_removed) = (Vec::new(), 0, 0);
    for file in &diff.files {
        let sides = [&file.before, &file.after];
        let [old, new] = sides.map(|side| String::from_utf8_lossy(bytes_of(side.as_ref())));
        let (added, removed) = lines::changed(&old, &new);
        all_added += added;
        all_removed += removed;
        let remark = match sides {
            [None, _] => " (new)",
            [_, None] => " (deleted)",
            _ => "",
        };
        rows.push(vec![
            Span(format!("+{added}"), GOOD),
            Span(format!("-{removed}"), BAD),
            (shorten_start(&file.path.text(), 200) + remark).into(),
        ]);
    }
    let mut page = Page::default();
    page.table(&[("added", Right), ("removed", Right), ("file", Fit)], rows);
    let files = count(diff.files.len(), "file");
    page.line(format!("{files}, +{all_added} -{all_removed}"));
    page
}
