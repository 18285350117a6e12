//! `clinescope explain`: the checks' own documentation.

use anyhow::Result;

use super::{Exit, output};
use crate::checks::{self, Check};
use crate::render::explain;

#[derive(clap::Args)]
pub struct ExplainArgs {
    /// A check's name. Leave it out for a table of them all
    #[arg(value_parser = checks::named)]
    check: Option<&'static Check>,
    /// Print the table and every check's details, as Markdown
    #[arg(long, conflicts_with = "check")]
    all: bool,
}

pub fn run(args: ExplainArgs) -> Result<Exit> {
    output::print(match args.check {
        Some(check) => explain::one(check),
        None if args.all => explain::all(),
        None => explain::table().text(None),
    })?;
    Ok(Exit::Success)
}
