//! Each cause in words, and what to do about it.

use crate::checks::Advice;
use crate::facts::{Diagnosis, Ledger, Mismatch, RealLine};
use crate::privacy::Phrase;
use crate::trajectory::Cause;

/// How many characters of two lines are shown before the first in which they differ.
const LEAD_IN: usize = 50;

impl Cause {
    /// A clause that can follow "because".
    pub fn reason(self) -> &'static str {
        match self {
            Cause::ClineFault => "Cline could not open the file, through no fault of the model's",
            Cause::CutOff => "the model's reply ran out in the middle of it",
            Cause::Malformed => "it was not in the tool's format",
            Cause::TooLarge => "it was over the tool's size limit",
            Cause::MissingFile => "there is no such file",
            Cause::OutOfOrder => "its blocks overlap, or are not in the order of the file",
            Cause::Ambiguous => "the quoted text is in the file more than once",
            Cause::AlreadyApplied => "the file already had the change",
            Cause::Stale => "it quoted the file as it was before one of the agent's own edits",
            Cause::Whitespace => "the quoted text differs from the file in white space alone",
            Cause::ChangedOutside => "the file had changed since the agent last saw it",
            Cause::OtherFile => "it quoted another file",
            Cause::Misquoted => "it misquoted the file",
            Cause::NeverRead => "the agent had never read the file",
            Cause::Invented => "it quoted text of which the file has next to nothing",
        }
    }
}

impl Diagnosis<'_> {
    pub fn reason(&self) -> Option<&'static str> {
        self.cause.map(Cause::reason)
    }

    /// The reason and its evidence. Empty if the log tells nothing.
    pub fn explanation(&self, facts: &Ledger) -> Phrase {
        let reason = self.reason().map(Phrase::from).unwrap_or_default();
        Phrase::join([reason, self.evidence(facts)], ": ")
    }

    /// The quoted line beside the real one. Empty if there is nothing to show.
    pub fn evidence(&self, facts: &Ledger) -> Phrase {
        if let Some(file) = self.found_in {
            return Phrase::from("the text is in ") + Phrase::path(&file.spelling);
        }
        let Some(Mismatch { quoted, real }) = &self.mismatch(&facts.versions) else {
            return Phrase::default();
        };
        let Some(RealLine { number, text }) = real else {
            return Phrase::from("no line is like ") + Phrase::quote(quoted);
        };
        let shared = quoted.chars().zip(text.chars()).take_while(|(a, b)| a == b);
        let indent = shared
            .clone()
            .take_while(|(c, _)| c.is_whitespace())
            .count();
        let skipped = shared.count().saturating_sub(LEAD_IN).max(indent);
        let place = number.map_or(" where the file has ".into(), |number| {
            format!(" where line {number} is ")
        });
        let quoted = if quoted.trim().is_empty() {
            "a blank line".into()
        } else {
            Phrase::verbatim(quoted, skipped)
        };
        Phrase::from("quoted ") + quoted + place + Phrase::verbatim(text, skipped)
    }

    pub fn advice(&self) -> Advice {
        let Some(cause) = self.cause else {
            return Advice::Usual;
        };
        Advice::Instead(match cause {
            Cause::ClineFault => {
                return Advice::ForUser(
                    "Close the file's tabs or reload the editor, then ask again. Cline cannot write images this way.",
                );
            }
            Cause::CutOff | Cause::TooLarge => {
                "Split a large change into several small edits, each complete by itself."
            }
            Cause::Malformed => {
                "Follow the edit tool's format exactly, with every marker and argument that it needs."
            }
            Cause::MissingFile => "List the folder to confirm a file's path before you edit it.",
            Cause::OutOfOrder => {
                "Put the blocks of one edit in the order of the file, and never let two overlap."
            }
            Cause::Ambiguous => {
                "Quote enough of the lines around a change that they occur only once in the file."
            }
            Cause::AlreadyApplied => {
                "Before you send an edit again, check whether the file already has the change."
            }
            Cause::Stale => {
                "After you change a file, quote its new text in the next edit, not what you first read."
            }
            Cause::Whitespace => {
                "Copy the text to replace with its exact tabs, spaces and line breaks."
            }
            Cause::ChangedOutside => {
                "Read a file again before you edit it if a command or the user may have changed it."
            }
            Cause::OtherFile => "Check which file holds the text before you edit it.",
            Cause::Misquoted => {
                "Copy the text to replace from your latest read, in whole lines, and keep it short."
            }
            Cause::NeverRead => "Read a file before you edit it.",
            Cause::Invented => {
                "Quote only text that a read has shown you; never write it from memory."
            }
        })
    }
}
