//! Why an edit failed, told from Cline's error and the file as it was then.

mod nearest;
mod quotation;

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use self::quotation::Quotation;
pub use self::quotation::{Mismatch, RealLine};
use super::{Moment, Versions};
use crate::syntax::hunk::Hunk;
use crate::syntax::path::{Style, file_name};
use crate::syntax::text::{self, squeezed};
use crate::trajectory::{
    Cause, Change, Content, Edit, EditTool, File, FileId, Rejection, TextEnd, Trajectory,
};

/// How many earlier edits of the file, and how many other files, are searched for the quoted text.
pub(super) const EARLIER_EDITS: usize = 6;
const OTHER_FILES: usize = 40;
/// Each costs a search of the file.
const MAX_HUNKS: usize = 32;
/// In bytes. A larger file is not searched for another's text.
const MAX_OTHER_FILE: usize = 128 << 10;
/// How far back the calls are searched for those files, or for a command that printed this one.
const EARLIER_CALLS: usize = 400;

/// A shorter text may be in a file by chance.
pub const TELLING_LEN: usize = 10;

pub struct Diagnosis<'a> {
    /// Absent when the log cannot tell.
    pub cause: Option<Cause>,
    /// Whether the edit was aimed at a file that does not exist.
    pub is_missing: bool,
    /// The file that does hold the quoted text.
    pub found_in: Option<&'a File>,
    /// The call, its hunk that did not match, and the file.
    missed: Option<(usize, &'a Hunk, FileId)>,
}

/// What is known when an edit fails.
pub(super) struct EditContext<'a, 'h> {
    pub run: &'a Trajectory<'a>,
    pub versions: &'h Versions<'a>,
    /// The latest accepted edits of each file, newest first, each with the text that it found.
    pub recent: &'h HashMap<FileId, VecDeque<(&'a Change<'a>, Content)>>,
    /// For each of the edit's files, the text as the agent last saw it and as the edit found it.
    pub views: Vec<[Content; 2]>,
}

/// A hunk that did not match, and all that is needed to say why.
struct Miss<'a, 'h> {
    known: &'h EditContext<'a, 'h>,
    call: usize,
    edit: &'a Edit<'a>,
    change: &'a Change<'a>,
    /// The hunk's position in the change.
    position: usize,
    hunk: &'a Hunk,
    last_seen: &'h Content,
    content: &'h Content,
}

pub(super) fn diagnose<'a>(
    known: &EditContext<'a, '_>,
    call: usize,
    edit: &'a Edit<'a>,
) -> Diagnosis<'a> {
    let miss = match edit.rejection {
        Some(Rejection::NoMatch { hunk }) => Miss::find(known, call, edit, hunk),
        _ => None,
    };
    miss.map_or(Diagnosis::of(edit.stated_cause()), |miss| miss.diagnose())
}

pub(super) fn may_have_seen(
    run: &Trajectory,
    versions: &Versions,
    call: usize,
    file: &File,
) -> bool {
    let name = file_name(&file.spelling);
    let earlier = run.calls[..call].iter().rev().take(EARLIER_CALLS);
    let mut steps = earlier
        .flat_map(|call| call.commands())
        .flat_map(|command| command.steps.iter().take(20));
    run.session.abridged
        || versions.last_event(Moment::before(call), file.id).is_some()
        || steps.any(|step| step.operands().take(20).any(|path| file_name(path) == name))
}

impl Diagnosis<'_> {
    /// Whether the edit has so little to do with the file that another may have been meant.
    pub fn is_far_off(&self) -> bool {
        matches!(
            self.cause,
            Some(Cause::OtherFile | Cause::NeverRead | Cause::Invented)
        )
    }

    /// The first quoted line that the file does not have there. It costs a search, and few are ever shown.
    pub fn mismatch(&self, versions: &Versions) -> Option<Mismatch> {
        let (call, hunk, file) = self.missed?;
        Quotation::new(&hunk.old, &versions.before(call, file)).difference()
    }

    fn of(cause: impl Into<Option<Cause>>) -> Self {
        let cause = cause.into();
        Self {
            cause,
            is_missing: cause == Some(Cause::MissingFile),
            found_in: None,
            missed: None,
        }
    }
}

impl<'a, 'h> Miss<'a, 'h> {
    /// The hunk that Cline named, or else the first that the file does not have in its place.
    fn find(
        known: &'h EditContext<'a, 'h>,
        call: usize,
        edit: &'a Edit<'a>,
        named: Option<u32>,
    ) -> Option<Self> {
        let misses =
            edit.changes
                .iter()
                .zip(&known.views)
                .flat_map(|(change, [last_seen, content])| {
                    let hunks = change.hunks.iter().enumerate();
                    hunks.map(move |(position, hunk)| Self {
                        known,
                        call,
                        edit,
                        change,
                        position,
                        hunk,
                        last_seen,
                        content,
                    })
                });
        let (skipped, tried) = named.map_or((0, MAX_HUNKS), |at| (at as usize, 1));
        let mut first = None;
        for miss in misses
            .skip(skipped)
            .take(tried)
            .filter(|it| !it.hunk.old.trim().is_empty())
        {
            if !miss.holds(miss.content, &miss.hunk.old) || miss.is_out_of_order() {
                return Some(miss);
            }
            first.get_or_insert(miss);
        }
        first
    }

    fn diagnose(&self) -> Diagnosis<'a> {
        match self.content {
            Content::Untracked => return Diagnosis::of(None),
            Content::Missing => return Diagnosis::of(Cause::MissingFile),
            // The extension shows a missing file as an empty one.
            Content::Whole(text) if text.trim().is_empty() => {
                let had_text = self
                    .last_seen
                    .text()
                    .is_some_and(|text| !text.trim().is_empty());
                if had_text {
                    return Diagnosis::of(Cause::ChangedOutside);
                }
                let found_in = self.other_file();
                let cause = found_in.map_or(Cause::MissingFile, |_| Cause::OtherFile);
                return Diagnosis {
                    found_in,
                    is_missing: true,
                    ..Diagnosis::of(cause)
                };
            }
            content if self.holds(content, &self.hunk.old) => {
                return Diagnosis::of(self.despite_a_match());
            }
            _ => {}
        }
        if self.is_already_applied() {
            return Diagnosis::of(Cause::AlreadyApplied);
        }
        let comparison = Quotation::new(&self.hunk.old, self.content);
        let mut found_in = None;
        let cause = if self.is_stale() {
            Some(Cause::Stale)
        } else if self.differs_only_in_white_space() {
            Some(Cause::Whitespace)
        } else if self.change.before.is_some() && self.holds(self.last_seen, &self.hunk.old) {
            Some(Cause::ChangedOutside)
        } else if let Some(other) = self.other_file() {
            found_in = Some(other);
            Some(Cause::OtherFile)
        } else if comparison.is_close() || self.content.contains(self.hunk.old.trim()) {
            Some(Cause::Misquoted)
        } else if !may_have_seen(
            self.known.run,
            self.known.versions,
            self.call,
            &self.change.file,
        ) {
            Some(Cause::NeverRead)
        } else {
            (comparison.is_far() && self.content.whole_text().is_some()).then_some(Cause::Invented)
        };
        Diagnosis {
            missed: Some((self.call, self.hunk, self.change.file.id)),
            found_in,
            ..Diagnosis::of(cause)
        }
    }

    /// Whether Cline would find `quoted` there.
    fn holds(&self, content: &Content, quoted: &str) -> bool {
        content
            .text()
            .is_some_and(|text| self.place(text, quoted).is_some())
    }

    /// The line on which Cline would find `quoted`. All tools but `editor` let indentation differ.
    fn place(&self, text: &str, quoted: &str) -> Option<usize> {
        let line_at = |text: &str, at: usize| text[..at].matches('\n').count();
        if let Some(at) = text::find(text, quoted) {
            return Some(line_at(text, at));
        }
        let trimmed = |text: &str| -> String {
            text.lines()
                .flat_map(|line| ["\n", line.trim()])
                .chain(["\n"])
                .collect()
        };
        if self.edit.tool == EditTool::Editor {
            return None;
        }
        let text = trimmed(text);
        Some(line_at(&text, text::find(&text, &trimmed(quoted))?))
    }

    /// Whether the text is only above where the hunk before it ends.
    fn is_out_of_order(&self) -> bool {
        let (Some(text), Some(previous)) =
            (self.content.whole_text(), self.position.checked_sub(1))
        else {
            return false;
        };
        let previous = &self.change.hunks[previous].old;
        let end = self
            .place(text, previous)
            .map(|line| line + previous.lines().count());
        let rest = end.map(|end| text.split_inclusive('\n').skip(end).collect::<String>());
        rest.is_some_and(|rest| self.place(&rest, &self.hunk.old).is_none())
    }

    /// The quoted text is in the file as it is known, and yet Cline did not find it.
    fn despite_a_match(&self) -> Option<Cause> {
        let is_shown = self.change.before.is_some();
        if self.position > 0 && (is_shown || self.is_out_of_order()) {
            return Some(Cause::OutOfOrder);
        }
        // A read hides carriage returns, which may be all that differs.
        let may_be_crlf = self.hunk.old.trim().contains('\n')
            && Style::of(self.known.run.session.workspace().into_iter()) == Style::Windows;
        (!is_shown && !may_be_crlf && self.content.whole_text().is_some())
            .then_some(Cause::ChangedOutside)
    }

    fn earlier_edits(&self) -> impl Iterator<Item = &(&'a Change<'a>, Content)> {
        self.known
            .recent
            .get(&self.change.file.id)
            .into_iter()
            .flatten()
    }

    fn is_already_applied(&self) -> bool {
        let Hunk { old, new, .. } = self.hunk;
        let is_whole =
            self.edit.text_end == TextEnd::Whole || self.position + 1 < self.change.hunks.len();
        // What a deletion leaves was there before it too.
        let adds_text =
            squeezed(new).len() >= TELLING_LEN && !squeezed(old).contains(&squeezed(new));
        let was_sent = || {
            self.earlier_edits()
                .any(|(change, _)| change.hunks.contains(self.hunk))
        };
        is_whole && (adds_text && self.holds(self.content, new) || was_sent())
    }

    fn is_stale(&self) -> bool {
        let quoted = &self.hunk.old;
        let was_replaced = |(change, before): &(&Change, Content)| {
            change.hunks.iter().any(|hunk| hunk.old.contains(quoted)) || self.holds(before, quoted)
        };
        // Text that outlived the agent's edits went some other way.
        self.earlier_edits().any(was_replaced) && !self.holds(self.last_seen, quoted)
    }

    fn differs_only_in_white_space(&self) -> bool {
        let (quoted, text) = (
            self.hunk.old.trim(),
            self.content.text().unwrap_or_default(),
        );
        // A quotation that stops in mid-line is there word for word, and is misquoted.
        let stops_in_mid_line = self.edit.tool != EditTool::Editor && self.content.contains(quoted);
        !stops_in_mid_line && text::find(&squeezed(text), &squeezed(quoted)).is_some()
    }

    /// A single line, such as an import, may be in any file.
    fn other_file(&self) -> Option<&'a File> {
        let quoted = self.hunk.old.trim();
        let is_distinct = quoted
            .lines()
            .filter(|line| line.contains(char::is_alphanumeric))
            .count()
            > 1;
        let mut seen = HashSet::from_iter([self.change.file.id]);
        let earlier = self.known.run.calls[..self.call]
            .iter()
            .rev()
            .take(EARLIER_CALLS);
        let others = earlier
            .flat_map(|call| call.files())
            .filter(|file| seen.insert(file.id));
        let mut holders = others.take(OTHER_FILES).filter(|file| {
            let content = self.known.versions.as_last_seen(self.call, file.id);
            content
                .text()
                .is_some_and(|text| text.len() <= MAX_OTHER_FILE)
                && content.contains(quoted)
        });
        let holder = holders.next()?;
        let is_plain =
            || !text::starts_with_any(quoted, &["import ", "from ", "use ", "using ", "#include"]);
        (is_distinct || quoted.len() >= 20 && is_plain() && holders.next().is_none())
            .then_some(holder)
    }
}

#[cfg(test)]
mod tests {
    use crate::checks::story::Story;

    const FILE: &str =
        "def total(cart):\n\tprice = sum(cart.prices)\n\treturn price - cart.discount\n";

    fn read() -> Story {
        Story::new().read("a.py", FILE)
    }

    #[track_caller]
    fn assert_cause(story: Story, cause: &str, words: &str) {
        let (found, explanation) = story.last_diagnosis();
        assert_eq!(found, cause, "{explanation}");
        assert!(explanation.contains(words), "{explanation}");
    }

    #[test]
    fn a_near_miss_is_shown_beside_the_real_line() {
        assert_cause(
            read().miss("a.py", "price = sum(cart.price)", "x"),
            "misquoted",
            r"quoted 'price = sum(cart.price)' where line 2 is '\tprice = sum(cart.prices)'",
        );
        assert_cause(
            read().miss("a.py", "def total( cart ):", "x"),
            "whitespace",
            "line 1 is 'def total(cart):'",
        );
        assert_cause(
            read().miss("a.py", "returnprice - cart.discount", "x"),
            "whitespace",
            "return price - cart.discount",
        );
    }

    #[test]
    fn the_agents_own_edits_are_followed() {
        let (old, new) = ("\treturn price - cart.discount", "\treturn max(price, 0)");
        let edited = || read().edit("a.py", old, new);
        assert_cause(edited().miss("a.py", old, new), "already_applied", "");
        assert_cause(edited().miss("a.py", old, "\treturn 0"), "stale", "");
        assert_cause(
            edited().miss("a.py", "\treturn max(price, 1)", "x"),
            "misquoted",
            "max(price, 0)",
        );
    }

    #[test]
    fn text_from_nowhere_depends_on_what_was_seen() {
        let quoted = "class Mailer:\n\tdef send(self): ...";
        assert_cause(
            read().miss("a.py", quoted, "x"),
            "invented",
            "class Mailer:",
        );
        assert_cause(Story::new().miss("a.py", quoted, "x"), "never_read", "");
        assert_cause(
            read().read("b.py", quoted).miss("a.py", quoted, "x"),
            "other_file",
            "'b.py'",
        );
        assert_cause(
            Story::new()
                .run("cat a.py", 0, FILE)
                .miss("a.py", quoted, "x"),
            "",
            "",
        );
        assert_cause(
            Story::new()
                .read("a.py", "7 | x = 1")
                .miss("a.py", quoted, "x"),
            "",
            "",
        );
        assert_cause(
            read()
                .run("sed -i s/a/b/ a.py", 0, "")
                .miss("a.py", quoted, "x"),
            "",
            "",
        );
    }

    #[test]
    fn a_file_that_no_longer_holds_what_was_read() {
        assert_cause(
            read().miss("a.py", "def total(cart):", "x"),
            "changed_outside",
            "",
        );
    }

    #[test]
    fn clines_error_comes_before_any_test_of_the_file() {
        for (error, cause) in [
            ("Failed to open diff editor", "cline_fault"),
            ("Editor input too large: 9000", "too_large"),
            ("multiple occurrences of text", "ambiguous"),
            ("File not found: a.py", "missing_file"),
            ("EACCES: permission denied", ""),
        ] {
            assert_cause(read().failed_edit("a.py", error), cause, "");
        }
    }

    #[test]
    fn blocks_out_of_order_and_a_reply_that_cline_stopped() {
        let block = |old: &str| format!("<<<<<<< SEARCH\n{old}\n=======\nx\n");
        let diff = block("\treturn price - cart.discount")
            + ">>>>>>> REPLACE\n"
            + &block("def total(cart):");
        let call = format!("<replace_in_file><path>a.py</path><diff>\n{diff}");
        let failed = |error: &str| {
            format!(
                "[replace_in_file] Result:\nThe tool execution failed with the following error:\n<error>\n{error}\n\
                 <file_content path=\"a.py\">\n{FILE}\n</file_content>\n</error>"
            )
        };
        let stopped = format!("{call}\n\n[Response interrupted by a tool use result.]");
        let no_match =
            failed("The SEARCH block:\ndef total(cart):\n...does not match anything in the file.");
        assert_cause(
            Story::new().classic(&stopped, &no_match),
            "out_of_order",
            "",
        );
        assert_cause(
            Story::new().classic(&call, &failed("File processing incomplete")),
            "cut_off",
            "",
        );
        assert_cause(
            Story::new().classic(&stopped, &failed("Invalid state transition.")),
            "malformed",
            "",
        );
    }
}
