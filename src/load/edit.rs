//! From each edit tool's arguments and result to an [`Edit`].

use crate::syntax::json::{Json, Object};
use crate::syntax::patch::{self, Verb};
use crate::syntax::{Fault, Hunk, Part, Splice, search_replace};
use crate::trajectory::{Cause, Change, ChangeKind, Edit, EditTool, File, Mishap};

/// In UTF-16 units, as Cline counts.
const EDITOR_LIMIT: usize = 6000;

/// What each hunk's match adds to a patch's fuzz factor: at most this for a difference in white space...
const FUZZ_WHITESPACE: usize = 101;
/// ...this for lines that are only similar...
const FUZZ_SIMILAR: usize = 1000;
/// ...and this for a harmless `*** End of File`.
const FUZZ_END_OF_FILE: usize = 10_000;

const NO_SUCH_FILE: [&str; 7] = [
    "File not found",
    "Missing File",
    "ENOENT",
    "ENOTDIR",
    "does not exist",
    "must stay within",
    ", mkdir '",
];
/// The errors of the stricter SEARCH/REPLACE parser of 3.13 to 3.17.
const STRICT_GRAMMAR: [&str; 4] = [
    "Invalid state transition",
    "File processing incomplete",
    "Malformed ",
    "Invalid REPLACE marker",
];

pub fn read(tool: EditTool, input: &Object) -> Edit {
    let mut edit = Edit {
        tool,
        changes: Vec::new(),
        faults: Vec::new(),
        mishap: None,
        cause: Cause::Text,
        amended: false,
    };
    match tool {
        EditTool::Patch => edit.read_patch(input),
        EditTool::Editor => edit.read_editor(input),
        EditTool::SearchReplace => {
            let blocks = search_replace::parse(&edit.required(input, "diff"));
            edit.faults.extend(blocks.fault);
            edit.change(
                input,
                ChangeKind::Update,
                blocks
                    .splices
                    .into_iter()
                    .map(|splice| vec![splice])
                    .collect(),
            );
        }
        EditTool::WholeFile => {
            let new = edit.required(input, "content");
            edit.change(
                input,
                ChangeKind::Write,
                vec![vec![Splice {
                    old: String::new(),
                    new,
                }]],
            );
        }
    }
    edit
}

impl Edit {
    fn read_patch(&mut self, input: &Object) {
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
        for action in patch
            .actions
            .into_iter()
            .filter(|action| !action.path.is_empty())
        {
            let kind = match action.verb {
                Verb::Add => ChangeKind::Create,
                Verb::Update => ChangeKind::Update,
                Verb::Delete => ChangeKind::Delete,
            };
            let (file, moved_to) = (File::new(action.path), action.move_to.map(File::new));
            self.changes.push(Change {
                file,
                moved_to,
                kind,
                hunks: action.hunks,
            });
        }
    }

    fn read_editor(&mut self, input: &Object) {
        let new = self.required(input, "new_text");
        let old = input
            .get("old_text")
            .map(|_| self.required(input, "old_text"));
        let line = input.get("insert_line");
        let whole_number = |line: Json| {
            line.text()
                .unwrap_or(line.raw().into())
                .trim()
                .parse::<f64>()
                .is_ok_and(|n| n.fract() == 0.0)
        };
        if line.is_some_and(|line| !whole_number(line)) {
            self.faults
                .push(Fault::whole("'insert_line' is not a whole number"));
        }
        let kind = if old.is_some() || line.is_some() {
            ChangeKind::Update
        } else {
            ChangeKind::Create
        };
        // An insertion ignores `old_text`.
        let splice = Splice {
            old: old.filter(|_| line.is_none()).unwrap_or_default(),
            new,
        };
        for (key, text) in [("old_text", &splice.old), ("new_text", &splice.new)] {
            if text.len() > EDITOR_LIMIT && text.encode_utf16().count() > EDITOR_LIMIT {
                self.faults.push(Fault::whole(format!(
                    "'{key}' is over Cline's limit of {EDITOR_LIMIT} characters"
                )));
            }
        }
        self.change(input, kind, vec![vec![splice]]);
    }

    fn required(&mut self, input: &Object, key: &str) -> String {
        input.string(key).unwrap_or_else(|| {
            let reason = if input.0.is_empty() {
                format!("the arguments are not a JSON object with '{key}'")
            } else {
                format!("'{key}' is missing or is not text")
            };
            self.faults.push(Fault::whole(reason));
            String::new()
        })
    }

    fn change(&mut self, input: &Object, kind: ChangeKind, hunks: Vec<Hunk>) {
        match input
            .first_of(&["path", "absolutePath"])
            .and_then(Json::string)
            .filter(|path| !path.is_empty())
        {
            Some(path) => {
                self.changes = vec![Change {
                    file: File::new(path),
                    moved_to: None,
                    kind,
                    hunks,
                }]
            }
            None => self
                .faults
                .push(Fault::whole("'path' is missing or is not text")),
        }
    }

    /// Notes that the text of an XML call ran out inside `parameter`.
    pub(super) fn left_open(&mut self, parameter: &str) {
        if self.tool == EditTool::WholeFile && parameter == "content" {
            self.faults
                .insert(0, Fault::whole("the text ends before </content>"));
            self.mishap = Some(Mishap::Truncated);
        }
    }

    /// Takes in the result of an edit that Cline accepted.
    pub(super) fn accepted(&mut self, result: &str) {
        if self.tool == EditTool::SearchReplace {
            // What Cline took was well formed, in the grammar of its day.
            self.faults.clear();
        }
        let mut mishap = None;
        if result.starts_with("File created successfully")
            && let Some(change) = self.changes.first_mut()
        {
            mishap = change
                .splices()
                .any(|splice| !splice.old.is_empty())
                .then_some(Mishap::CreatedFromReplacement);
            change.kind = ChangeKind::Create;
        } else if self.tool == EditTool::Patch && self.matched_by_similarity(result) {
            mishap = Some(Mishap::MatchedBySimilarity);
        } else if self.faults.iter().all(|fault| fault.part == Part::Whole)
            && self.changes.iter().all(changes_nothing)
        {
            mishap = (self.tool == EditTool::Patch || !self.changes.is_empty())
                .then_some(Mishap::ChangedNothing);
        }
        self.mishap = self.mishap.take().or(mishap);
    }

    /// Takes in the error of an edit that Cline rejected.
    pub(super) fn rejected(&mut self, error: &str) {
        if self.tool != EditTool::Patch {
            // No check reads text that never reached a file, except to grade a patch.
            self.changes
                .iter_mut()
                .for_each(|change| change.hunks = Vec::new());
        }
        // Later lines quote the file, which may hold any words.
        let reason = error.lines().next().unwrap_or_default();
        // The extension shows a missing file as an empty one.
        let shown = error
            .split_once("<file_content path=")
            .and_then(|(_, rest)| rest.split_once('\n'));
        let shown_empty =
            shown.is_some_and(|(_, content)| content.trim_start().starts_with("</file_content>"));
        if reason.contains("Failed to open diff editor") {
            self.cause = Cause::Cline;
        } else if shown_empty || NO_SUCH_FILE.iter().any(|sign| reason.contains(sign)) {
            self.cause = Cause::NoSuchFile;
        }
        if self.faults.is_empty() && STRICT_GRAMMAR.iter().any(|start| reason.starts_with(start)) {
            self.faults.push(Fault::whole(
                "Cline's parser refused the order of the SEARCH/REPLACE markers",
            ));
        }
    }

    fn matched_by_similarity(&self, result: &str) -> bool {
        let factor = result
            .rsplit_once("with fuzz factor ")
            .and_then(|(_, rest)| rest.split_whitespace().next()?.parse().ok());
        let fuzz = factor.unwrap_or(0) % FUZZ_END_OF_FILE;
        fuzz >= FUZZ_SIMILAR && fuzz > self.hunks().count() * FUZZ_WHITESPACE
    }
}

fn changes_nothing(change: &Change) -> bool {
    change.kind == ChangeKind::Update
        && change.moved_to.is_none()
        && change.splices().all(|splice| splice.old == splice.new)
}
