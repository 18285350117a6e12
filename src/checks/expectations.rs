//! What the user says that a run should and should not have done.

use std::collections::BTreeSet;

use crate::syntax::path_pattern::PathPattern;

pub const POLICY_FILE: &str = ".clinescope.toml";

#[derive(Clone, Debug, Default)]
pub struct Expectations {
    pub tools: BTreeSet<String>,
    pub inputs: BTreeSet<ExpectedInput>,
    pub test_cmd: Option<String>,
    pub forbidden: BTreeSet<String>,
    pub in_order: Vec<String>,
    pub protected: Vec<PathPattern>,
    pub max_calls: Option<usize>,
    pub max_cost: Option<f64>,
    /// Present where clinescope is known to be set up.
    pub project: Option<Project>,
}

#[derive(Clone, Debug)]
pub struct Project {
    /// The folder that patterns of paths start from.
    pub root: String,
    pub policy_file: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ExpectedInput {
    pub tool: String,
    pub key: String,
    pub value: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Expectation {
    Tools,
    Inputs,
    TestCommand,
    Forbidden,
    Order,
    Protected,
    Budget,
}

impl Expectation {
    pub fn flag(self) -> &'static str {
        match self {
            Self::Tools => "--expected",
            Self::Inputs => "--expected-input",
            Self::TestCommand => "--test-cmd",
            Self::Forbidden => "--forbidden",
            Self::Order => "--in-order",
            Self::Protected => "--protected",
            Self::Budget => "--max-calls or --max-cost",
        }
    }
}

impl Expectations {
    pub fn has(&self, expectation: Expectation) -> bool {
        match expectation {
            Expectation::Tools => !self.tools.is_empty(),
            Expectation::Inputs => !self.inputs.is_empty(),
            Expectation::TestCommand => self.test_cmd.is_some(),
            Expectation::Forbidden => !self.forbidden.is_empty(),
            Expectation::Order => !self.in_order.is_empty(),
            Expectation::Protected => !self.protected.is_empty(),
            Expectation::Budget => self.max_calls.is_some() || self.max_cost.is_some(),
        }
    }

    pub fn tool_names(&self) -> impl Iterator<Item = &String> {
        let with_inputs = self.inputs.iter().map(|input| &input.tool);
        let named = self
            .tools
            .iter()
            .chain(&self.forbidden)
            .chain(&self.in_order);
        named.chain(with_inputs)
    }

    pub fn root(&self) -> Option<&str> {
        Some(&self.project.as_ref()?.root)
    }

    /// The bans bind every agent. The rest is expected of the run as a whole.
    pub fn of_a_subagent(&self) -> Self {
        Self {
            forbidden: self.forbidden.clone(),
            protected: self.protected.clone(),
            project: self.project.clone(),
            ..Self::default()
        }
    }

    /// Each of ours, else that of `other`.
    pub fn or(self, other: Self) -> Self {
        fn given<T>(ours: T, other: T) -> T
        where
            for<'a> &'a T: IntoIterator,
        {
            let is_given = (&ours).into_iter().next().is_some();
            if is_given { ours } else { other }
        }
        Self {
            tools: given(self.tools, other.tools),
            inputs: given(self.inputs, other.inputs),
            test_cmd: self.test_cmd.or(other.test_cmd),
            forbidden: given(self.forbidden, other.forbidden),
            in_order: given(self.in_order, other.in_order),
            protected: given(self.protected, other.protected),
            max_calls: self.max_calls.or(other.max_calls),
            max_cost: self.max_cost.or(other.max_cost),
            project: self.project.or(other.project),
        }
    }
}
