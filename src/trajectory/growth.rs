//! A run that is still going, joined with a call or with words that its log does not hold in full.

use super::{Call, Ending, Mode, Remark, Trajectory, Voice};
use crate::syntax::shell::Step;

impl<'log> Trajectory<'log> {
    /// The place of the call, if the latest reply asked for it and it has no result yet.
    pub fn awaited(&self, call: &Call) -> Option<usize> {
        let mut latest = self.requests.last()?.calls.clone();
        latest.find(|&at| self.calls[at].is_unanswered() && asks_the_same(&self.calls[at], call))
    }

    /// Puts the call in its place, or else last, and returns its index.
    pub fn take_in(&mut self, call: Call<'log>) -> Option<usize> {
        let awaited = self.awaited(&call);
        let (request, turn) = (
            self.requests.len().checked_sub(1)?,
            self.turns.len().checked_sub(1)?,
        );
        let call = Call {
            request,
            turn,
            ..call
        };
        if let Some(index) = awaited {
            self.calls[index] = call;
        } else {
            self.requests[request].calls.end += 1;
            self.turns[turn].calls.end += 1;
            self.calls.push(call);
        }
        self.identify_files();
        Some(awaited.unwrap_or(self.calls.len() - 1))
    }

    /// When the agent runs clinescope, that call is no part of the work, and the run stands still for it.
    pub fn leave_out_own_call(&mut self) {
        let Some(call) = self.calls.last() else {
            return;
        };
        let (request, turn) = (call.request, call.turn);
        let is_alone = self.requests[request].calls.len() == 1 && turn + 1 == self.turns.len();
        let is_running = self.ending == Ending::Running && call.is_unanswered();
        if !(is_running && is_alone && only_runs_clinescope(call)) {
            return;
        }
        self.calls.pop();
        self.requests[request].calls.end -= 1;
        self.turns[turn].calls.end -= 1;
        self.remarks.truncate(
            self.remarks
                .partition_point(|it| it.calls_before <= self.calls.len()),
        );
        self.turns[turn].remarks.end = self.remarks.len();
        self.ending = Ending::Waiting;
    }

    /// Ends the last turn on these words of the agent's, unless it holds them already.
    pub fn close_with(&mut self, words: &str) {
        let Some(turn) = self.turns.len().checked_sub(1) else {
            return;
        };
        if self
            .remarks_in(turn)
            .iter()
            .any(|it| it.text.trim() == words.trim())
        {
            return;
        }
        self.remarks.push(Remark {
            voice: Voice::LastReply,
            text: words.into(),
            position: self.remarks.len(),
            calls_before: self.calls.len(),
            turn,
            mode: Mode::Act,
        });
        self.turns[turn].remarks.end = self.remarks.len();
        self.ending = Ending::Completed;
    }
}

fn only_runs_clinescope(call: &Call) -> bool {
    let steps = call.commands().flat_map(|command| &command.steps);
    let others: Vec<&Step> = steps.filter(|step| !step.only_reads()).collect();
    !others.is_empty()
        && others
            .iter()
            .all(|step| step.program.starts_with("clinescope"))
}

/// Hooks and logs spell the same arguments differently, so their meaning is compared.
fn asks_the_same(a: &Call, b: &Call) -> bool {
    fn gist<'a>(call: &'a Call) -> Vec<&'a str> {
        let files = call.files().into_iter().map(|file| &file.spelling);
        let changes = call.edit().into_iter().flat_map(|edit| &edit.changes);
        let hunks = changes
            .flat_map(|change| &change.hunks)
            .flat_map(|hunk| [&hunk.old, &hunk.new]);
        let commands = call
            .commands_asked_for()
            .iter()
            .map(|command| &command.line);
        files
            .chain(hunks)
            .chain(commands)
            .map(|text| text.trim())
            .collect()
    }
    a.tool == b.tool && gist(a) == gist(b)
}
