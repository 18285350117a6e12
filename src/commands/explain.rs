//! `clinescope explain`: the checks' own documentation.

use anyhow::Result;

use super::{Exit, output};
use crate::checks::{self, Check};
use crate::render::explain;

#[derive(clap::Args)]
pub struct Args {
    /// A check's name. Leave it out for all of them
    #[arg(value_parser = checks::named)]
    check: Option<&'static Check>,
}

pub fn run(args: Args) -> Result<Exit> {
    output::print(args.check.map_or_else(explain::all, explain::one))?;
    Ok(Exit::Success)
}
