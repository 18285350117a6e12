//! `clinescope handoff`: a message that starts a new task where this one stopped.

use anyhow::Result;

use super::choice::Choice;
use super::options::ConfigFlags;
use super::options::Evidence;
use super::{Exit, output};
use crate::policy::Policy;
use crate::render;

#[derive(clap::Args)]
#[command(
    after_help = "Paste it into a new task, or run: cline \"$(clinescope handoff)\"\n\n\
    Exit codes: 0; 1 the log could not be read; 2 no such session."
)]
pub struct HandoffArgs {
    #[command(flatten)]
    choice: Choice,
    #[command(flatten)]
    config: ConfigFlags,
    #[command(flatten)]
    evidence: Evidence,
}

pub fn run(args: HandoffArgs) -> Result<Exit> {
    let policies = args.config.under(Policy::default())?;
    args.choice
        .in_this_project()?
        .analysed(&policies, args.evidence, |analysis| {
            output::print(render::handoff::message(&analysis)).map(|()| Exit::Success)
        })
}
