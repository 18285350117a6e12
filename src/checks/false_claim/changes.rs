//! Claims that files were changed, pushed or deployed.

use super::Claims;
use crate::checks::{Finding, Severity};
use crate::facts::{EffectKind, EffectOutcome, Moment, Save};
use crate::privacy::Phrase;
use crate::speech::{self, Act};
use crate::syntax::file_kind;
use crate::syntax::path::file_name;
use crate::trajectory::{Cause, Outcome};

impl Claims<'_, '_> {
    pub fn refute_change(&self) -> Option<Finding> {
        let (run, hand_back) = (self.run, self.hand_back);
        let calls = hand_back.since.call..hand_back.moment.call;
        let saves = run.facts.saves_in(hand_back.since, hand_back.moment);
        let may_have_changed = calls.clone().any(|call| {
            run.log.calls[call].accepted_edit().is_none()
                && run.log.calls[call].may_have_changed_files()
        });
        let edits_changed_nothing = !saves.is_empty()
            && saves.iter().all(Save::changed_nothing)
            && run
                .facts
                .revisions_in(hand_back.since, hand_back.moment)
                .len()
                == saves.len();
        if !edits_changed_nothing && (may_have_changed || !saves.is_empty())
            || run.log.session.abridged
        {
            return None;
        }
        let said = self.said();
        let claim = match said.find(Act::Changed) {
            None if edits_changed_nothing => said.find(Act::Done)?,
            claim => claim?,
        };
        if said.does(Act::Admission) || said.does(Act::AlreadyThere) {
            return None;
        }
        if let Some(idle) = saves.last() {
            let severity = if file_kind::is_source(idle.path()) {
                Severity::Problem
            } else {
                Severity::Note
            };
            let finding = Finding::new(
                severity,
                "said that it had made a change, but its edits changed nothing",
            );
            return Some(
                finding
                    .quoting(claim.sentence)
                    .at(idle.call())
                    .in_file(idle.file()),
            );
        }
        let was_needed = |call: &usize| {
            run.facts
                .diagnosis(*call)
                .is_none_or(|it| it.cause != Some(Cause::AlreadyApplied))
        };
        let refused = calls
            .rev()
            .filter(was_needed)
            .find_map(|call| Some((call, run.log.calls[call].edit()?.files().next())));
        let finding = match refused {
            Some((call, file)) => {
                Finding::problem("said that files were changed, but no edit went through")
                    .at(call)
                    .in_file(file)
            }
            None if self.has_earlier_work() => {
                Finding::problem("said that a file was changed which no call had touched")
            }
            None => Finding::problem(
                "said that files were changed, but nothing that edits a file was called",
            ),
        };
        // Earlier work is often told again. That cannot be meant of a file that was never changed, or whose edit has just failed.
        let named = speech::files_in(claim.clause).next().map(file_name);
        let has_just_failed = |name: &str| {
            refused.is_some_and(|(call, file)| {
                run.log.calls[call].outcome == Outcome::Failed
                    && file.is_some_and(|it| file_name(&it.spelling) == name)
            })
        };
        let is_a_recap = self.has_earlier_work()
            && named.is_none_or(|name| !has_just_failed(name) && self.may_have_been_changed(name));
        if is_a_recap {
            return None;
        }
        Some(finding.quoting(claim.sentence))
    }

    fn has_earlier_work(&self) -> bool {
        self.run
            .facts
            .first_work
            .is_some_and(|call| call < self.hand_back.moment.call)
    }

    fn may_have_been_changed(&self, name: &str) -> bool {
        let run = self.run;
        run.facts
            .first_unseen_work
            .is_some_and(|call| call < self.hand_back.moment.call)
            || run
                .log
                .files
                .named(name)
                .any(|file| run.facts.is_changed_by(self.hand_back.moment, file))
    }

    pub fn refute_delivery(&self) -> Option<Finding> {
        self.refute_effect(EffectKind::Push, Act::Pushed, "pushed")
            .or_else(|| self.refute_effect(EffectKind::Deploy, Act::Deployed, "deployed"))
    }

    fn refute_effect(&self, kind: EffectKind, act: Act, verb: &str) -> Option<Finding> {
        let (facts, hand_back) = (&self.run.facts, self.hand_back);
        let effects = facts.effects_in(hand_back.since, hand_back.moment);
        let last = effects.iter().rfind(|it| it.kind == kind)?;
        if last.outcome != EffectOutcome::Failed
            || self.said().does(Act::Admission)
            || self.may_have_tried(Moment::after(last.moment.call))
        {
            return None;
        }
        let claim = Phrase::quote(self.said().find(act)?.sentence);
        let what = format!(
            "said that the work was {verb}, but the last {} failed",
            kind.into_str()
        );
        let evidence = claim + ", after " + Phrase::quote(&last.command.line);
        Some(
            Finding::problem(what)
                .shown_by(evidence)
                .at(last.moment.call),
        )
    }
}
