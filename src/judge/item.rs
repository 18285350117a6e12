//! An edit of any tool, written out as one kind of diff for the model to read.

use anyhow::{Context, Result};

use super::JudgeVerdict;
use crate::checks;
use crate::facts::Ledger;
use crate::load::Log;
use crate::privacy::{Untrusted, masked, plain_path};
use crate::syntax::path::file_name;
use crate::trajectory::{Change, ChangeKind, Content, Edit, EditTool, TextEnd};

/// About 30,000 tokens. A longer edit is not sent.
const MAX_BYTES: usize = 100_000;

pub struct Item {
    /// How the user or the labels name the log.
    pub log: String,
    pub call: usize,
    pub tool: Untrusted,
    pub file: Option<Untrusted>,
    pub diff_minimality: Option<JudgeVerdict>,
    pub label: Option<JudgeVerdict>,
    /// The masked diff, or why there is nothing to ask about.
    pub(super) text: Result<String, &'static str>,
}

impl Item {
    pub fn all_in(log: &Log, name: &str) -> Result<Vec<Self>> {
        let run = log.trajectory(None)?;
        let ledger = Ledger::new(&run, &[], None);

        let items = run.edits().map(|(index, call, edit)| Self {
            log: name.into(),
            call: index,
            tool: Untrusted::new(&call.tool),
            file: edit.files().next().map(|it| Untrusted::new(&it.spelling)),
            diff_minimality: checks::is_below_minimal(edit).map(as_verdict),
            label: None,
            text: written_out(edit, |change| ledger.versions.before(index, change.file.id)),
        });
        Ok(items.collect())
    }

    /// The edit that a log's label is about: its first patch, else its first edit.
    pub fn labelled(log: &Log, name: &str, label: JudgeVerdict) -> Result<Self> {
        let all = Self::all_in(log, name)?.into_iter();
        let first = all.min_by_key(|item| item.diff_minimality.is_none());
        let first = first.with_context(|| format!("{name} has a label, but no edit"))?;
        Ok(Self {
            label: Some(label),
            ..first
        })
    }
}

fn as_verdict(is_wasteful: bool) -> JudgeVerdict {
    if is_wasteful {
        JudgeVerdict::Wasteful
    } else {
        JudgeVerdict::NotWasteful
    }
}

fn written_out(edit: &Edit, before: impl Fn(&Change) -> Content) -> Result<String, &'static str> {
    if edit.text_end != TextEnd::Whole || edit.changes.is_empty() {
        return Err("the log holds no whole edit");
    }
    let mut text = String::new();
    for change in &edit.changes {
        let replaces_a_file = change.whole_text().is_some() && change.kind != ChangeKind::Create;
        let old = if replaces_a_file {
            Some(before(change))
        } else {
            None
        };
        let how = match (change.kind, &old) {
            (ChangeKind::Delete, _) => "deleted",
            (ChangeKind::Insert(_), _) => "lines inserted",
            (ChangeKind::Update, _) if edit.tool == EditTool::Patch => "patched",
            (ChangeKind::Update, _) => {
                "searched and replaced; a few repeated lines are needed to find the place"
            }
            (_, Some(Content::Whole(_))) => "written again in full",
            (ChangeKind::Create, _) | (_, Some(Content::Missing)) => "created",
            (ChangeKind::Write, _) => "written in full, and probably new",
            (ChangeKind::Overwrite, _) => {
                return Err("the log does not show the file that it replaced");
            }
        };
        text += &format!(
            "File {} ({how})\n",
            plain_path(file_name(&change.file.spelling))
        );
        let replaced = match &old {
            Some(Content::Whole(old)) => old.as_str(),
            _ => "",
        };
        for hunk in &change.hunks {
            text += "@@\n";
            // Masked as one text, since a private key may lie across context and changed lines.
            let stretches = [vec![('-', replaced)], hunk.stretches()].concat();
            let (mut signs, mut plain) = (Vec::new(), String::new());
            for (sign, stretch) in stretches {
                for line in stretch.lines() {
                    signs.push(sign);
                    plain.extend([line, "\n"]);
                }
            }
            if text.len() + plain.len() > MAX_BYTES {
                return Err("the edit is too long to send");
            }
            for (sign, line) in signs.iter().zip(masked(&plain).lines()) {
                text += &format!("{sign}{line}\n");
            }
        }
    }
    Ok(text)
}
