//! From each edit tool's arguments, and Cline's answer, to an [`Edit`].

use super::Input;
use crate::syntax::hunk::Hunk;
use crate::syntax::patch::{self, Verb};
use crate::syntax::text::{contains_any, starts_with_any};
use crate::syntax::{Fault, Part, pattern, search_replace};
use crate::trajectory::{
    Cause, Change, ChangeKind, Edit, EditTool, File, Mishap, Rejection, TextEnd,
};

/// In UTF-16 units, as Cline counts.
const EDITOR_LIMIT: usize = 6000;

/// What each hunk's match adds to a patch's fuzz factor: at most this for a difference in white space...
const FUZZ_WHITESPACE: usize = 101;
/// ...this for lines that are only similar...
const FUZZ_SIMILAR: usize = 1000;
/// ...and this for a harmless `*** End of File`.
const FUZZ_END_OF_FILE: usize = 10_000;

/// Words in an error's first line that give the cause.
#[rustfmt::skip]
const STATED: [(Cause, &[&str]); 4] = [
    (Cause::ClineFault, &["Failed to open diff editor", "User closed text editor", "EISDIR"]),
    (Cause::TooLarge, &["Editor input too large"]),
    (Cause::Ambiguous, &["multiple occurrences", "matches of the string to replace"]),
    (Cause::MissingFile, &[
        "File not found", "Missing File", "ENOENT", "ENOTDIR", "does not exist", "must stay within", ", mkdir '",
    ]),
];
const NO_MATCH: [&str; 5] = [
    "String to replace not found",
    "The SEARCH block",
    "text not found",
    "did not match",
    "does not match",
];
const BAD_ARGUMENTS: [&str; 5] = [
    "✖",
    "Missing value for",
    "parameter was empty",
    "`old_text`",
    "invalid JSON",
];
/// The errors of the stricter SEARCH/REPLACE parser of 3.13 to 3.17.
const STRICT_GRAMMAR: [&str; 4] = [
    "Invalid state transition",
    UNFINISHED_BLOCK,
    "Malformed ",
    "Invalid REPLACE marker",
];
const UNFINISHED_BLOCK: &str = "File processing incomplete";

pub fn read<'log>(tool: EditTool, input: &Input) -> Edit<'log> {
    let mut edit = Edit::new(tool, Vec::new());
    edit.replaces_all = input.plain("replace_all").as_deref() == Some("true");
    match tool {
        EditTool::Patch => edit.read_patch(input),
        EditTool::Editor => edit.read_editor(input),
        EditTool::SearchReplace => {
            let blocks = search_replace::parse(&edit.required(input, "diff"));
            edit.faults.extend(blocks.fault);
            edit.change(input, ChangeKind::Update, blocks.hunks);
        }
        EditTool::WholeFile | EditTool::Heredoc | EditTool::Observed => {
            let new = edit.required(input, "content");
            edit.change(
                input,
                ChangeKind::Write,
                vec![Hunk::new(String::new(), new)],
            );
        }
    }
    edit
}

impl Edit<'_> {
    fn read_patch(&mut self, input: &Input) {
        let text = self.required(input, "input");
        if !self.faults.is_empty() {
            return;
        }
        let patch = patch::parse(&text);
        self.faults = patch.faults;
        if !patch.dropped.is_empty() {
            self.mishap = Some(Mishap::Dropped(
                patch.dropped.into_iter().map(File::new).collect(),
            ));
        }
        self.changes.reserve_exact(patch.actions.len());
        for mut action in patch
            .actions
            .into_iter()
            .filter(|action| !action.path.is_empty())
        {
            let kind = match action.verb {
                Verb::Add => ChangeKind::Create,
                Verb::Update => ChangeKind::Update,
                Verb::Delete => ChangeKind::Delete,
            };
            action.hunks.iter_mut().for_each(Hunk::shrink_to_fit);
            self.changes.push(Change {
                moved_to: action.move_to.map(File::new),
                ..Change::new(File::new(action.path), kind, action.hunks)
            });
        }
    }

    fn read_editor(&mut self, input: &Input) {
        let [old_key, new_key] = match input.has("new_string") {
            true => ["old_string", "new_string"],
            false => ["old_text", "new_text"],
        };
        let new = self.required(input, new_key);
        let old = input.has(old_key).then(|| self.required(input, old_key));
        let line = input.plain("insert_line").map(|line| {
            let number = line.trim().parse::<f64>().ok().filter(|n| n.fract() == 0.0);
            if number.is_none() {
                self.faults
                    .push(Fault::whole("'insert_line' is not a whole number"));
            }
            number.unwrap_or_default() as u32
        });
        let (kind, old) = match (line, old) {
            (Some(line), _) => (ChangeKind::Insert(line), String::new()),
            (None, Some(old)) => (ChangeKind::Update, old),
            (None, None) => (ChangeKind::Create, String::new()),
        };
        for (key, text) in [("old_text", &old), ("new_text", &new)] {
            if input.has(key)
                && text.len() > EDITOR_LIMIT
                && text.encode_utf16().count() > EDITOR_LIMIT
            {
                self.faults.push(Fault::whole(format!(
                    "'{key}' is over Cline's limit of {EDITOR_LIMIT} characters"
                )));
            }
        }
        self.change(input, kind, vec![Hunk::new(old, new)]);
    }

    fn required(&mut self, input: &Input, key: &str) -> String {
        input.string(key).unwrap_or_else(|| {
            let reason = if input.is_empty() {
                format!("the arguments are not a JSON object with '{key}'")
            } else {
                format!("'{key}' is missing or is not text")
            };
            self.faults.push(Fault::whole(reason));
            String::new()
        })
    }

    fn change(&mut self, input: &Input, kind: ChangeKind, mut hunks: Vec<Hunk>) {
        let path = ["path", "absolutePath", "file_path"]
            .iter()
            .find_map(|key| input.string(key));
        hunks.shrink_to_fit();
        match path.filter(|path| !path.is_empty()) {
            Some(path) => self.changes = vec![Change::new(File::new(path), kind, hunks)],
            None => self
                .faults
                .push(Fault::whole("'path' is missing or is not text")),
        }
    }

    /// Notes that the model's reply ran out before `closer`.
    pub(in crate::load) fn cut_off(&mut self, closer: &str) {
        self.text_end = TextEnd::CutOff;
        self.faults
            .insert(0, Fault::whole(format!("the text ends before {closer}")));
    }

    /// Notes that Cline or the user stopped the reply, so that what is missing is no fault of the model's.
    pub(in crate::load) fn broken_off(&mut self) {
        self.text_end = TextEnd::BrokenOff;
        self.faults.clear();
    }

    /// Notes that the log does not hold the edit's text. At most it names the file.
    pub(in crate::load) fn unrecorded(&mut self, path: Option<&str>) {
        self.text_end = TextEnd::Unrecorded;
        self.faults.clear();
        let change = |path| Change::new(File::new(path), ChangeKind::Update, Vec::new());
        self.changes = path.map(change).into_iter().collect();
    }

    /// Takes in the result of an edit that Cline accepted.
    pub(in crate::load) fn accepted(&mut self, result: &str) {
        if self.tool == EditTool::SearchReplace {
            // What Cline took was well formed, in the grammar of its day.
            self.faults.clear();
        }
        let mut mishap = None;
        let is_sound = self.text_end != TextEnd::Unrecorded
            && self.faults.iter().all(|fault| fault.part == Part::Whole);
        if result.starts_with("File created successfully")
            && let Some(change) = self.changes.first_mut()
        {
            let replaces = change.splices().any(|splice| !splice.old.is_empty());
            mishap = replaces.then_some(Mishap::CreatedFromReplacement);
            change.kind = ChangeKind::Create;
        } else if self.tool == EditTool::Patch && self.matched_by_similarity(result) {
            mishap = Some(Mishap::MatchedBySimilarity);
        } else if is_sound && self.changes.iter().all(changes_nothing) {
            mishap = (self.tool == EditTool::Patch || !self.changes.is_empty())
                .then_some(Mishap::ChangedNothing);
        }
        self.mishap = self.mishap.take().or(mishap);
    }

    /// Takes in the error of an edit that Cline rejected.
    pub(in crate::load) fn rejected(&mut self, error: &str) {
        // Later lines quote the file, which may hold any words.
        let (reason, details) = error.split_once('\n').unwrap_or((error, ""));
        let is_bad_block = reason == "The SEARCH block:" && quoted_block(details).is_none();
        if self.faults.is_empty() && (starts_with_any(reason, &STRICT_GRAMMAR) || is_bad_block) {
            self.faults
                .push(Fault::whole(if reason.starts_with(UNFINISHED_BLOCK) {
                    "the last block has no REPLACE marker"
                } else {
                    "Cline's parser refused the order of the SEARCH/REPLACE markers"
                }));
        }
        if let (TextEnd::Unrecorded, [change], Some(block)) =
            (self.text_end, &mut self.changes[..], quoted_block(details))
        {
            change.hunks = vec![Hunk::new(block.to_owned(), String::new())];
        }
        let stated = STATED.iter().find(|(_, signs)| contains_any(reason, signs));
        self.rejection = match stated {
            Some(&(cause, _)) => Some(Rejection::Stated(cause)),
            None if contains_any(reason, &NO_MATCH) && !is_bad_block => Some(Rejection::NoMatch {
                hunk: self.hunk_named_in(details),
            }),
            None if self.text_end == TextEnd::CutOff => Some(Rejection::Stated(Cause::CutOff)),
            None if reason.contains("AI_NoSuchToolError") => None,
            None => (!self.faults.is_empty() || contains_any(reason, &BAD_ARGUMENTS))
                .then_some(Rejection::Stated(Cause::Malformed)),
        };
    }

    /// The hunk that an error's later lines quote or number, counted through all files.
    fn hunk_named_in(&self, details: &str) -> Option<u32> {
        let mut hunks = self.changes.iter().flat_map(|change| {
            let numbered = change.hunks.iter().enumerate();
            numbered.map(move |(index, hunk)| (change, index, hunk))
        });
        let position = if self.tool == EditTool::Patch {
            let named = pattern!(r"^(.+): hunk (\d+): ").captures(details.lines().next()?)?;
            let number: usize = named[2].parse().ok()?;
            hunks.position(|(change, index, _)| {
                change.file.spelling == named[1] && index + 1 == number
            })
        } else {
            let quoted = quoted_block(details)?.trim_end();
            hunks.position(|(.., hunk)| hunk.old.trim_end() == quoted)
        };
        position?.try_into().ok()
    }

    fn matched_by_similarity(&self, result: &str) -> bool {
        let note = result.rsplit_once("with fuzz factor ");
        let factor = note.and_then(|(_, rest)| rest.split_whitespace().next()?.parse().ok());
        let fuzz = factor.unwrap_or(0) % FUZZ_END_OF_FILE;
        let hunks: usize = self.changes.iter().map(|change| change.hunks.len()).sum();
        fuzz >= FUZZ_SIMILAR && fuzz > hunks * FUZZ_WHITESPACE
    }
}

/// The SEARCH text that the extension says it did not find.
fn quoted_block(details: &str) -> Option<&str> {
    Some(details.split_once("\n...does not match")?.0)
}

fn changes_nothing(change: &Change) -> bool {
    change.kind == ChangeKind::Update
        && change.moved_to.is_none()
        && change.splices().all(|splice| splice.old == splice.new)
}
