//! The turns that an abridged history has lost, and that the journal still shows.

use jiff::Timestamp;

use super::Journal;
use crate::trajectory::{Mode, Remark, Trajectory, Turn, Voice};

/// The history goes on from the request that was made `until`. The turns before it get their words and times,
/// but no calls, so that a call keeps its number whether or not the journal is there.
pub fn restore_turns(run: &mut Trajectory, journal: &Journal, until: Option<Timestamp>) {
    let (mut turns, mut remarks) = (vec![Turn::default()], Vec::new());
    let mut is_paused = false;
    for entry in journal.0.iter().take_while(|entry| entry.time <= until) {
        let prompt = match &*entry.kind {
            "user_feedback" => Some(entry.text().trim().to_owned()),
            _ if is_paused && entry.is_request() => Some(String::new()),
            _ => None,
        };
        is_paused = prompt.is_none() && (is_paused || entry.ends_the_reply());
        if prompt.is_some() {
            let has_image = entry
                .members
                .get("images")
                .is_some_and(|it| it.raw() != "[]");
            let remarks = remarks.len()..remarks.len();
            turns.push(Turn {
                prompt,
                has_image,
                remarks,
                ..Turn::default()
            });
        }
        let index = turns.len() - 1;
        if !entry.is_aftermath() && !entry.ends_the_reply() {
            turns[index].take_in(entry.time);
        }
        let voice = match &*entry.kind {
            "completion_result" => Voice::LastReply,
            "followup" => Voice::Question,
            _ => continue,
        };
        let text = entry.text();
        if !text.is_empty() {
            remarks.push(Remark {
                position: 0,
                voice,
                text,
                calls_before: 0,
                turn: index,
                mode: Mode::Act,
            });
            turns[index].remarks.end += 1;
        }
    }
    if !run.turns.is_empty() {
        put_before(run, turns, remarks);
    }
}

/// The history's first turn has the words of the first of these, and is the rest of the last.
fn put_before<'log>(run: &mut Trajectory<'log>, mut turns: Vec<Turn<'log>>, remarks: Vec<Remark>) {
    let (added, mut held) = (turns.len() - 1, std::mem::take(&mut run.turns));
    turns[0].prompt = held[0].prompt.take();
    turns[0].attachments = std::mem::take(&mut held[0].attachments);
    for turn in &mut held {
        turn.remarks = turn.remarks.start + remarks.len()..turn.remarks.end + remarks.len();
    }
    let (rest, joint) = (held.remove(0), &mut turns[added]);
    (joint.calls, joint.remarks.end) = (rest.calls, rest.remarks.end);
    joint.take_in(rest.ended_at);
    for request in &mut run.requests {
        request.turn = match request.turn {
            0 if request.calls.is_empty() => turns
                .partition_point(|it| it.started_at <= request.time)
                .saturating_sub(1),
            turn => turn + added,
        };
    }
    run.calls.iter_mut().for_each(|call| call.turn += added);
    run.remarks
        .iter_mut()
        .for_each(|remark| remark.turn += added);
    run.remarks.splice(..0, remarks);
    for (position, remark) in run.remarks.iter_mut().enumerate() {
        remark.position = position;
    }
    turns.extend(held);
    run.turns = turns;
}
