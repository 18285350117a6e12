//! The `apply_patch` grammar, as Cline's parser takes it.
//!
//! Cline stops at the first error. This parser goes on, so that a malformed patch still names its
//! files and each part of it can be graded.

use std::collections::HashSet;

use super::hunk::Hunk;
use super::{Fault, Part};

pub const BEGIN: &str = "*** Begin Patch";
pub const END: &str = "*** End Patch";
const MOVE: &str = "*** Move to: ";
const END_OF_FILE: &str = "*** End of File";
const HEADERS: [(&str, Verb); 3] = [
    ("*** Add File:", Verb::Add),
    ("*** Update File:", Verb::Update),
    ("*** Delete File:", Verb::Delete),
];
const SHELL_WRAPPERS: [&str; 4] = ["%%bash", "apply_patch", "EOF", "```"];

#[derive(Debug, Default)]
pub struct Patch<'a> {
    pub actions: Vec<FileAction<'a>>,
    /// The first fault in each part.
    pub faults: Vec<Fault>,
    /// Files named after the first End line, where Cline stops reading without a word.
    pub dropped: Vec<&'a str>,
}

#[derive(Debug)]
pub struct FileAction<'a> {
    pub verb: Verb,
    pub path: &'a str,
    pub move_to: Option<&'a str>,
    pub hunks: Vec<Hunk>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verb {
    Add,
    Update,
    Delete,
}

pub fn parse(text: &str) -> Patch<'_> {
    let lines: Vec<&str> = text
        .split('\n')
        .map(|line| line.strip_suffix('\r').unwrap_or(line))
        .collect();
    let mut parser = PatchParser::default();
    if text.trim().is_empty() {
        parser.patch.faults.push(Fault::whole("the patch is empty"));
        return parser.patch;
    }
    let body = parser.open_envelope(&lines);
    for index in body.clone() {
        parser.at = (index + 1, lines[index]);
        parser.read_line();
    }
    for (index, line) in lines.iter().enumerate().skip(body.end) {
        if line.starts_with(BEGIN) || header(line).is_some() {
            parser.at = (index + 1, line);
            parser.fault(
                Part::ActionList,
                "Cline drops everything after the first End line",
            );
            parser
                .patch
                .dropped
                .extend(header(line).map(|(_, path)| path.trim()));
        }
    }
    if parser.patch.actions.is_empty() && parser.is_sound(Part::Whole) {
        parser
            .patch
            .faults
            .push(Fault::whole("the patch adds, updates and deletes no file"));
    }
    parser.patch
}

/// The verb of an action's first line, and all that follows its colon.
pub fn header(line: &str) -> Option<(Verb, &str)> {
    HEADERS
        .iter()
        .find_map(|&(prefix, verb)| Some((verb, line.strip_prefix(prefix)?)))
}

/// Where the parser stands in an Update action.
#[derive(Clone, Copy, Default, PartialEq)]
enum Place {
    #[default]
    AfterHeader,
    AfterMove,
    HunkStart,
    InHunk,
    AfterEndOfFile,
}

#[derive(Default)]
struct PatchParser<'a> {
    patch: Patch<'a>,
    paths: HashSet<&'a str>,
    /// The current line's number and text.
    at: (usize, &'a str),
    place: Place,
    /// Once an old line has matched, Cline insists on `@@` before each hunk.
    cursor_moved: bool,
}

impl<'a> PatchParser<'a> {
    /// The lines that Cline reads as actions.
    fn open_envelope(&mut self, lines: &[&'a str]) -> std::ops::Range<usize> {
        let find =
            |marker, from| (from..lines.len()).find(|&index| lines[index].starts_with(marker));
        match (find(BEGIN, 0), find(END, 0)) {
            (Some(begin), _) => {
                let end = find(END, begin).unwrap_or_else(|| {
                    self.at = (begin + 1, lines[begin]);
                    self.fault(Part::Whole, "no '*** End Patch' line follows");
                    lines.len()
                });
                begin + 1..end
            }
            (None, Some(end)) => {
                self.at = (end + 1, lines[end]);
                self.fault(Part::Whole, "no '*** Begin Patch' line comes before");
                0..end
            }
            (None, None) => {
                let is_wrapper =
                    |line: &str| SHELL_WRAPPERS.iter().any(|start| line.starts_with(start));
                let mut body = 0..lines.len();
                for is_edge in [is_wrapper, str::is_empty] {
                    body.start += lines[body.clone()]
                        .iter()
                        .take_while(|line| is_edge(line))
                        .count();
                    body.end -= lines[body.clone()]
                        .iter()
                        .rev()
                        .take_while(|line| is_edge(line))
                        .count();
                }
                body
            }
        }
    }

    fn read_line(&mut self) {
        let line = self.at.1;
        if let Some((verb, rest)) = header(line) {
            return self.start_action(verb, rest);
        }
        let verb = self.patch.actions.last().map(|action| action.verb);
        if let Some(target) = line.strip_prefix(MOVE) {
            self.read_move(verb, target.trim());
        } else if line.starts_with(BEGIN) {
            self.fault(Part::ActionList, "a second Begin line inside the patch");
        } else if line.starts_with("***") && !line.starts_with(END_OF_FILE) {
            self.fault(Part::Whole, "unknown '***' line");
        } else {
            match verb {
                Some(Verb::Add) => self.read_added_line(),
                Some(Verb::Update) => self.read_update_line(),
                Some(Verb::Delete) | None => {
                    self.fault(
                        Part::ActionList,
                        "expected an Add, Update or Delete File line",
                    );
                }
            }
        }
    }

    fn start_action(&mut self, verb: Verb, rest: &'a str) {
        let path = rest.trim();
        if path.is_empty() || !rest.starts_with(' ') {
            self.fault(Part::Whole, "a space and a path must follow the colon");
        } else if !self.paths.insert(path) {
            self.fault(Part::ActionList, "a second action on the same file");
        }
        let hunks = if verb == Verb::Add {
            vec![Hunk::default()]
        } else {
            Vec::with_capacity(1)
        };
        self.patch.actions.push(FileAction {
            verb,
            path,
            move_to: None,
            hunks,
        });
        (self.place, self.cursor_moved) = (Place::AfterHeader, false);
    }

    fn read_move(&mut self, verb: Option<Verb>, target: &'a str) {
        match self.patch.actions.last_mut() {
            Some(action) if verb == Some(Verb::Update) && self.place == Place::AfterHeader => {
                action.move_to = Some(target).filter(|target| !target.is_empty());
                self.place = Place::AfterMove;
            }
            _ => self.fault(
                Part::MovePlacement,
                "a move must come straight after its Update File line",
            ),
        }
        if verb == Some(Verb::Add) {
            self.read_added_line();
        }
    }

    fn read_added_line(&mut self) {
        match (self.at.1.strip_prefix('+'), self.hunk()) {
            (Some(content), Some(hunk)) => hunk.new.extend([content, "\n"]),
            _ => self.fault(
                Part::AddBodies,
                "every line of an added file must start with '+'",
            ),
        }
    }

    fn read_update_line(&mut self) {
        let line = self.at.1;
        if line.is_empty() {
            self.hunk_fault("an empty line in an update (a blank context line is one space)");
        } else if line.starts_with("@@") {
            if line != "@@" && !line.starts_with("@@ ") {
                self.hunk_fault("a space must follow '@@'");
            }
            self.place = Place::HunkStart;
        } else if line.starts_with(END_OF_FILE) {
            if line != END_OF_FILE || !matches!(self.place, Place::HunkStart | Place::InHunk) {
                self.fault(
                    Part::UpdateHunks,
                    "this marker must end a hunk, alone on its line",
                );
            }
            self.place = Place::AfterEndOfFile;
        } else {
            self.read_body_line(line);
        }
    }

    fn read_body_line(&mut self, line: &str) {
        if self.place == Place::AfterEndOfFile && self.cursor_moved {
            self.fault(Part::UpdateHunks, "expected '@@' before another hunk");
        }
        if self.place != Place::InHunk
            && let Some(action) = self.patch.actions.last_mut()
        {
            action.hunks.push(Hunk::default());
            self.place = Place::InHunk;
        }
        self.cursor_moved |= !line.starts_with('+');
        if let Some(hunk) = self.hunk() {
            hunk.push_diff_line(line);
        }
    }

    fn hunk(&mut self) -> Option<&mut Hunk> {
        self.patch.actions.last_mut()?.hunks.last_mut()
    }

    /// A line on which Cline's parser makes no progress: an error once its cursor has moved, else a hang.
    fn hunk_fault(&mut self, reason: &str) {
        let hang = if self.cursor_moved {
            ""
        } else {
            ", which can hang Cline"
        };
        self.fault(Part::UpdateHunks, &format!("{reason}{hang}"));
    }

    fn is_sound(&self, part: Part) -> bool {
        self.patch.faults.iter().all(|fault| fault.part != part)
    }

    fn fault(&mut self, part: Part, reason: &str) {
        if self.is_sound(part) {
            let (number, line) = self.at;
            self.patch.faults.push(Fault {
                part,
                line: Some(number),
                reason: reason.into(),
                text: line.into(),
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn faults(body: &str) -> Vec<(Part, Option<usize>)> {
        let text = format!("{BEGIN}\n{body}\n{END}");
        parse(&text)
            .faults
            .iter()
            .map(|fault| (fault.part, fault.line))
            .collect()
    }

    #[test]
    fn reads_a_move_and_each_hunk_with_its_context() {
        let patch = parse("*** Update File: a\n*** Move to: b\n x\n-1\n+2\n@@ f\n y\n+4");
        assert_eq!(patch.faults, []);
        assert_eq!(patch.actions[0].move_to, Some("b"));
        let hunks = patch.actions[0].hunks.iter();
        let sides: Vec<_> = hunks.map(|hunk| [&hunk.old, &hunk.new]).collect();
        assert_eq!(sides, [["x\n1\n", "x\n2\n"], ["y\n", "y\n4\n"]]);
    }

    #[test]
    fn goes_on_after_a_fault_and_gives_its_line() {
        let found = faults(
            "*** Add File: a\nx\n*** Update File: b\n-1\n\n*** Move to: c\n*** Delete File: a",
        );
        let parts = [
            Part::AddBodies,
            Part::UpdateHunks,
            Part::MovePlacement,
            Part::ActionList,
        ];
        assert_eq!(
            found,
            parts
                .into_iter()
                .zip([3, 6, 7, 8].map(Some))
                .collect::<Vec<_>>()
        );
    }

    #[test]
    fn a_header_is_needed_after_end_of_file_once_a_line_has_matched() {
        assert_eq!(faults("*** Update File: a\n+1\n*** End of File\n+2"), []);
        assert_eq!(
            faults("*** Update File: a\n-1\n*** End of File\n+2"),
            [(Part::UpdateHunks, Some(5))]
        );
    }

    #[test]
    fn a_broken_envelope_still_names_its_files() {
        let patch = parse("*** Begin Patch\n*** Update File: a.py\n-1");
        assert_eq!(
            (patch.faults[0].part, patch.actions[0].path),
            (Part::Whole, "a.py")
        );
    }

    #[test]
    fn lists_the_files_of_a_second_envelope_apart() {
        let text =
            format!("{BEGIN}\n*** Delete File: a\n{END}\n{BEGIN}\n*** Delete File: b\n{END}");
        let patch = parse(&text);
        assert_eq!((patch.actions.len(), patch.dropped), (1, vec!["b"]));
    }
}
