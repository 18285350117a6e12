//! Running scenarios against the real Cline, and telling whether one set-up does better than another.

mod arm;
mod baseline;
mod cline;
mod comparison;
mod credentials;
mod folder;

mod recovery;
mod repositories;
mod results;
mod rules;
pub mod scenario;
mod schedule;
mod series;
mod sign_in;
mod statistics;
mod trial;
mod workspace;

pub use arm::{Arm, Variations};
pub use baseline::Baseline;
pub use cline::Cline;
pub use comparison::{Comparison, Conclusion, Means, Side};
pub use folder::{DEFAULT_OUTPUT, RESULTS_FILE, find_trial, new_run_folder};

pub use recovery::finish_killed_trials;
pub use results::{Cutoff, Results};
pub use rules::{CommonSetup, RuleSet};
pub use schedule::Schedule;
pub use series::{Consistency, Series, Skipped};
pub use trial::{Trial, TrialResult};
