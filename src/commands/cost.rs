//! `clinescope cost`: where the tokens and the money went.

use anyhow::Result;

use super::Exit;
use super::choice::Choice;
use super::options::{ConfigFlags, Format};
use crate::analysis::bill::Bill;
use crate::policy::Policy;
use crate::render::cost::CostReport;

#[derive(clap::Args)]
#[command(
    after_help = "The totals are Cline's own. The shares are estimates, from how much each request grew.\n\n\
    Exit codes: 0; 1 the log could not be read; 2 no such session."
)]
pub struct CostArgs {
    #[command(flatten)]
    choice: Choice,
    /// The form of the bill
    #[arg(long, default_value = "text", value_parser = Format::with(&[]))]
    format: Format,
    #[command(flatten)]
    config: ConfigFlags,
}

pub fn run(args: CostArgs) -> Result<Exit> {
    let policies = args.config.under(Policy::default())?;
    args.choice
        .resolve()?
        .analysed(&policies, super::options::Evidence::LOG_ONLY, |analysis| {
            let cost_report = CostReport {
                bill: Bill::of(analysis.run.log),
                analysis: &analysis,
            };
            args.format
                .print(|| cost_report.page(), || cost_report.json())?;
            Ok(Exit::Success)
        })
}
