//! What was said and done at a call, ready to be shown.

use crate::checks::Run;
use crate::knowledge::tools::ToolKind;
use crate::privacy::{Excerpt, Phrase, Room};
use crate::syntax::lines;
use crate::trajectory::{
    Action, Arguments, Call, Change, ChangeKind, Content, LogText, Outcome, Remark, Voice,
};

/// One stretch of a log under a title.
pub struct Passage {
    pub title: Phrase,
    pub body: Excerpt,
    pub kind: TextKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum TextKind {
    Prose,
    Code,
    Diff,
}

pub struct Transcript<'r, 'a> {
    pub run: &'r Run<'a>,
    pub room: Room,
}

impl Transcript<'_, '_> {
    pub fn users_words(&self, turn: usize) -> Excerpt {
        Excerpt::new(self.run.log.turns[turn].words(), self.room.for_prose())
    }

    /// The agent's words that came after the last call of a turn.
    pub fn closing_words(&self, turn: usize) -> Option<Passage> {
        let end = self.run.log.turns[turn].calls.end;
        let remarks = self.run.log.remarks_in(turn).iter();
        self.words(remarks.filter(|it| it.calls_before == end && it.voice != Voice::Postscript))
    }

    /// The agent's words, the input and the result, each if there is one.
    pub fn of_call(&self, index: usize) -> Vec<Passage> {
        let call = &self.run.log.calls[index];
        let beside = self.run.log.remarks_beside(index);
        let mut passages = Vec::from_iter(
            self.words(beside.filter(|it| it.turn == call.turn && it.voice != Voice::Postscript)),
        );
        match &call.action {
            Action::Edit(edit)
                if edit.changes.iter().any(|it| !it.hunks.is_empty())
                    || call.outcome == Outcome::Ok =>
            {
                passages.extend(edit.changes.iter().map(|change| self.change(index, change)));
            }
            Action::Run(commands) if !commands.is_empty() => {
                passages.extend(commands.iter().map(|it| self.code("command", &it.line)));
            }
            // The input is the agent's words.
            _ if matches!(call.kind, Some(ToolKind::Finish | ToolKind::Converse)) => {}
            _ => passages.push(self.code("input", &readable(&call.arguments))),
        }
        let next = self.run.log.remarks_beside(index + 1);
        let postscript = next.filter(|it| it.voice == Voice::Postscript);
        passages.extend(self.words(postscript).map(|words| Passage {
            title: "the agent went on, before it had the result".into(),
            ..words
        }));
        passages.extend(self.misquoted_lines(index));
        passages.push(self.code("result", &result(call)));
        if !call.commands_asked_for().is_empty() {
            let late = self.run.log.late_outputs.iter();
            for output in late.filter(|it| it.call == Some(index)) {
                passages.push(self.code("its terminal later printed", &output.text.read()));
            }
        }
        passages.retain(|passage| !passage.body.is_empty() || passage.kind == TextKind::Diff);
        passages
    }

    fn words<'r>(&self, remarks: impl Iterator<Item = &'r Remark>) -> Option<Passage> {
        let texts: Vec<&str> = remarks.map(|it| it.text.trim()).collect();
        let body = Excerpt::new(&texts.join("\n\n"), self.room.for_prose());
        if body.is_empty() {
            return None;
        }
        let (title, kind) = ("the agent said".into(), TextKind::Prose);
        Some(Passage { title, body, kind })
    }

    fn code(&self, title: &'static str, text: &str) -> Passage {
        Passage {
            title: title.into(),
            body: Excerpt::new(text, self.room),
            kind: TextKind::Code,
        }
    }

    fn change(&self, index: usize, change: &Change) -> Passage {
        let sides = Sides::of(self.run, index, change);
        let verb = match change.kind {
            ChangeKind::Delete => "delete ",
            kind if kind.is_whole() => "write ",
            _ => "edit ",
        };
        let mut title = Phrase::from(verb) + Phrase::path(&change.file.spelling);
        if let Some(to) = &change.moved_to {
            title = title + ", moved to " + Phrase::path(&to.spelling);
        }
        let basis = match self.run.log.calls[index].outcome {
            Outcome::Ok if sides.is_whole => "against the file as it was",
            Outcome::Ok => "as sent",
            Outcome::Unknown | Outcome::Interrupted => "as sent, with no sign that it was saved",
            Outcome::Failed | Outcome::Denied | Outcome::Skipped | Outcome::NotStarted => {
                "as sent, and not saved"
            }
        };
        let first_line = if sides.is_whole { Some(1) } else { None };
        Passage {
            title: title + ", " + basis,
            body: Excerpt::diff(&sides.old, &sides.new, first_line, self.room),
            kind: TextKind::Diff,
        }
    }

    fn misquoted_lines(&self, index: usize) -> Option<Passage> {
        let nearest = self.run.facts.nearest_lines(index)?;
        let body = Excerpt::diff(nearest.quoted, &nearest.real, nearest.first_line, self.room);
        let title = "what it quoted (-), against the nearest real lines (+)".into();
        (!body.is_empty()).then_some(Passage {
            title,
            body,
            kind: TextKind::Diff,
        })
    }
}

/// The text before and after a change: all of the file if that is known, else the parts that were sent.
pub struct Sides {
    old: String,
    new: String,
    is_whole: bool,
}

impl Sides {
    pub fn of(run: &Run, index: usize, change: &Change) -> Self {
        let history = &run.facts.versions;
        let before = history.before(index, change.file.id);
        let after = match run.log.calls[index].outcome {
            Outcome::Ok => history.after(index, change.target().id),
            _ => Content::Unknown,
        };
        let new = after
            .whole_text()
            .or((after == Content::Missing).then_some(""));
        if let Some((old, new)) = before.whole_text().zip(new) {
            return Self {
                old: old.into(),
                new: new.into(),
                is_whole: true,
            };
        }
        let sent = |side: fn(&crate::syntax::hunk::Hunk) -> &str| {
            let hunks = change
                .hunks
                .iter()
                .map(|hunk| side(hunk).trim_end_matches('\n'));
            hunks.collect::<Vec<_>>().join("\n⋮\n")
        };
        Self {
            old: sent(|hunk| &hunk.old),
            new: sent(|hunk| &hunk.new),
            is_whole: false,
        }
    }

    /// Added and removed.
    pub fn lines_changed(&self) -> (usize, usize) {
        lines::changed(&self.old, &self.new)
    }
}

fn readable(arguments: &Arguments) -> String {
    let Arguments::Json(json) = arguments else {
        return arguments.text();
    };
    let members = json.object().0;
    if members.is_empty() {
        return arguments.text();
    }
    members
        .into_iter()
        .map(|(name, value)| format!("{name}: {}\n", value.plain()))
        .collect()
}

/// After an edit, Cline repeats the file, which the diff has already shown.
fn result(call: &Call) -> String {
    let mut text = LogText::join(call.response.clone(), "\n")
        .read()
        .into_owned();
    let echoes = [
        "\n\nHere is the full, updated content",
        "\n\nThis is likely because",
        "\n\nThe file was reverted",
    ];
    if let Some(edit) = call.edit()
        && let Some(at) = echoes.iter().filter_map(|start| text.find(start)).min()
    {
        text.truncate(at);
        for error in &edit.diagnostics {
            text += &format!(
                "\nThe editor listed an error in {}, line {}: {}",
                error.file.spelling,
                error.line,
                error.message.raw()
            );
        }
    }
    text
}
