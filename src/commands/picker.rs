//! Finding the session to report on when no LOG is given.

use std::collections::BTreeSet;
use std::io::{IsTerminal, stdin};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use rayon::prelude::*;

use super::choice::{self, nothing_found};
use super::menu;
use crate::analysis::{Attempt, Report};
use crate::load::{self, Log};
use crate::policy::Policies;
use crate::privacy::{escape, quote, shown};
use crate::sessions::{self, Found, Machine, Root};

#[derive(clap::Args)]
#[command(next_help_heading = "Finding a session")]
pub struct Search {
    /// Take this project's newest session, or else the machine's
    #[arg(long)]
    latest: bool,
    /// List every session, not only the newest
    #[arg(long)]
    all: bool,
    /// Only sessions of the editor extension
    #[arg(long, visible_alias = "extension")]
    vscode: bool,
    /// Only the tasks that one editor stores, such as Code or Cursor
    #[arg(long, value_name = "EDITOR")]
    variant: Option<String>,
    /// A task's folder or file, or a storage root, whose newest task is taken
    #[arg(long, alias = "p")]
    path: Option<PathBuf>,
}

impl Search {
    pub fn names_a_path(&self) -> bool {
        self.path.is_some()
    }

    /// `None` if the user quit.
    pub fn choose(&self, policies: &Policies) -> Result<Option<PathBuf>> {
        if let Some(path) = &self.path {
            ensure!(
                path.exists(),
                "{}: no such file or folder; --path takes a task's folder or file, or a storage root",
                shown(path)
            );
            if load::log_in_folder(path).is_none()
                && let Some(newest) = sessions::list(&Root::within(path)).into_iter().next()
            {
                return Ok(Some(newest.path));
            }
            return load::log_at(path).with_context(|| shown(path)).map(Some);
        }
        let roots = Machine::current().roots();
        let mut found = sessions::list(&roots);
        if let Some(variant) = &self.variant {
            let editors: BTreeSet<String> = found.iter().filter_map(Found::editor).collect();
            found.retain(|found| {
                found
                    .editor()
                    .is_some_and(|editor| editor.eq_ignore_ascii_case(variant))
            });
            let editors = escape(&Vec::from_iter(editors).join(", "));
            ensure!(
                !found.is_empty() || editors.is_empty(),
                "no task is stored by {}; these editors have some: {editors}",
                quote(variant)
            );
        }
        let is_wanted = |found: &Found| !self.vscode || found.is_from_extension();
        let found: Vec<Found> = found.into_par_iter().filter(is_wanted).collect();
        if self.latest {
            return choice::newest(found, &roots).map(Some);
        }
        if found.is_empty() {
            return Err(nothing_found(&roots));
        }
        ensure!(
            stdin().is_terminal(),
            "cannot ask which session, because standard input is no terminal; give a LOG, or --latest"
        );
        self.ask(&found, policies)
    }

    fn ask(&self, found: &[Found], policies: &Policies) -> Result<Option<PathBuf>> {
        let shown = if self.all {
            found.len()
        } else {
            menu::length()
        };
        let read = |found: &Found| {
            Report::attempt(
                &found.path,
                Log::open(&found.path),
                policies.of_session(&found.path),
            )
        };
        let runs: Vec<Attempt> = found.par_iter().take(shown).map(read).collect();
        let chosen = menu::choose(&runs, found.len())?;
        Ok(chosen.map(|position| found[position].path.clone()))
    }
}
