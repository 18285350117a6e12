//! Why a file is not in a diff, or was not taken back.

use crate::analysis::diff::{Diff, Hazard, Omission};
use crate::change::{Basis, Caveat, Doubt, Obstacle, RunChange};
use crate::privacy::Phrase;
use crate::workspace::{ProjectPath, Unknown};

const NAMES_SHOWN: usize = 20;

pub fn obstacle(obstacle: Obstacle) -> &'static str {
    match obstacle {
        Obstacle::NotTheRuns => "someone else's change",
        Obstacle::InDoubt(Doubt::DuringTheRun) => {
            "nothing tells whether the run changed it, or someone else"
        }
        Obstacle::InDoubt(Doubt::WrittenLater) => {
            "someone else wrote it last, and the run may have changed it too"
        }
        Obstacle::NotKnown(why) => unknown(why),
        Obstacle::Caveat(Caveat::MayHoldOthersWork) => {
            "it may also hold an edit of yours, made while Cline waited"
        }
        Obstacle::Caveat(Caveat::PartInDoubt) => {
            "it has a further change, which may not be the run's"
        }
        Obstacle::Caveat(Caveat::OnlyCopy) => "it was moved here, and may be the only copy",
        Obstacle::Caveat(Caveat::Entangled) => {
            "it has changed again, and the run's part cannot be told apart"
        }
    }
}

pub fn unknown(why: Unknown) -> &'static str {
    match why {
        Unknown::Ignored => "git ignores it, so no checkpoint has it",
        Unknown::OtherRepository => {
            "no checkpoint has what is in a submodule or a nested repository"
        }
        Unknown::Filtered => "git holds it only as a filter or an encoding changed it",
        Unknown::MayHaveBeenUncommitted => "the checkpoint lacks what was not committed",
        Unknown::NotShown => "a version of it is not known whole",
        Unknown::Unreadable => "it cannot be read",
    }
}

/// What the files were compared with, unless that is a full checkpoint.
pub fn basis(basis: &Basis) -> Option<String> {
    match basis {
        Basis::Checkpoint => None,
        Basis::LastCommit => Some(
            "this is against the files as last committed, since Cline kept no more of them".into(),
        ),
        Basis::Log(why) => Some(format!("{why}, so this is what the log shows")),
    }
}

/// What the run changed, or may have, besides the files that are known.
pub fn beyond_the_files(change: &RunChange) -> Vec<String> {
    let mut sentences = Vec::new();
    if !change.outside.is_empty() {
        let names = few(change.outside.iter().map(|it| Phrase::path(it)));
        sentences.push(format!(
            "left out, since they lie outside the project: {names}"
        ));
    }
    if !change.unseen_commands.is_empty() {
        let commands = few(change.unseen_commands.iter().map(|it| Phrase::quote(it)));
        sentences.push(format!(
            "the log does not show what these commands changed: {commands}"
        ));
    } else if change.ran_a_script && matches!(change.basis, Basis::Log(_)) {
        sentences.push("the log does not show what the run's programs changed".into());
    }
    sentences
}

pub fn omissions(diff: &Diff) -> Vec<String> {
    by_reason(&diff.left_out, |omission| {
        let reason = match omission {
            Omission::Obstacle(it) => obstacle(*it),
            Omission::NotText => "binary, or over 64 MB",
            Omission::Unreadable(error) => error,
        };
        format!("left out ({reason})")
    })
}

pub fn hazards(diff: &Diff) -> Vec<String> {
    by_reason(&diff.hazards, |hazard| {
        let reason = match hazard {
            Hazard::Caveat(it) => obstacle(Obstacle::Caveat(*it)),
            Hazard::GuessedEndings => "the log does not keep its line endings",
            Hazard::Masked => "a secret is masked in it",
            Hazard::OutsideThisFolder => {
                "git would pass over what is outside this folder; go to the top of the project"
            }
        };
        format!("this diff will not apply ({reason})")
    })
}

/// A sentence for each reason, with its files.
fn by_reason<R: Ord>(files: &[(R, ProjectPath)], words: impl Fn(&R) -> String) -> Vec<String> {
    let mut sorted: Vec<&(R, ProjectPath)> = files.iter().collect();
    sorted.sort();
    sorted.dedup();
    let mut sentences = Vec::new();
    for same in sorted.chunk_by(|a, b| a.0 == b.0) {
        let names = few(same.iter().map(|(_, path)| Phrase::path(&path.text())));
        sentences.push(format!("{}: {names}", words(&same[0].0)));
    }
    sentences
}

fn few(names: impl ExactSizeIterator<Item = Phrase>) -> Phrase {
    Phrase::first_few(names, NAMES_SHOWN, ", ")
}
