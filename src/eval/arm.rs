//! An arm: one set-up under test, which is a model, with rules, with or without the guard.

use super::rules::RuleSet;
use crate::privacy::escape;

/// Stands for the user's own model, until a log names it.
pub(super) const CONFIGURED: &str = "(configured)";

/// What the user asked to vary. An empty list is not varied.
pub struct Variations {
    pub models: Vec<String>,
    pub rules: Vec<RuleSet>,
    pub guards: Vec<bool>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Arm<'a> {
    pub model: Option<&'a str>,
    pub rules: Option<&'a RuleSet>,
    pub guard: Option<bool>,
}

impl Variations {
    /// Every combination. `models` are the scenario's, and are used only if the user named none.
    pub(super) fn arms<'a>(&'a self, models: &'a [String]) -> Vec<Arm<'a>> {
        let models = if self.models.is_empty() {
            models
        } else {
            &self.models
        };
        let mut arms = Vec::new();
        for model in each_or_none(models) {
            for rules in each_or_none(&self.rules) {
                for guard in each_or_none(&self.guards) {
                    let arm = Arm {
                        model: model.map(String::as_str),
                        rules,
                        guard: guard.copied(),
                    };
                    if !arms.contains(&arm) {
                        arms.push(arm);
                    }
                }
            }
        }
        arms
    }
}

impl Arm<'_> {
    /// `logged` is the model that ran, for an arm that names none.
    pub fn name(&self, logged: Option<&str>) -> String {
        let model = self
            .model
            .map_or(logged.unwrap_or(CONFIGURED).into(), escape);
        let rules = self.rules.map(|rules| format!(", rules {}", rules.name));
        let guard = self
            .guard
            .map(|is_on| if is_on { ", guard" } else { ", no guard" });
        model + &rules.unwrap_or_default() + guard.unwrap_or_default()
    }
}

/// Each item, or a single `None` if there are no items.
fn each_or_none<T>(all: &[T]) -> Vec<Option<&T>> {
    if all.is_empty() {
        vec![None]
    } else {
        all.iter().map(Some).collect()
    }
}
