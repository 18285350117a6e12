//! The flags that narrow a run's change to one turn or one file.

use std::ops::Range;
use std::path::Path;

use anyhow::Result;

use super::choice::ensure_among;
use crate::change::RunChange;
use crate::syntax::path;
use crate::trajectory::Trajectory;
use crate::workspace::{ProjectPath, Workspace};

#[derive(clap::Args)]
pub struct Part {
    /// Only what this turn changed. Turns are counted from 0
    #[arg(long, value_name = "N")]
    pub turn: Option<usize>,
    /// Only this file or folder, given by its path or by the end of it
    #[arg(long, value_name = "PATH")]
    pub file: Option<String>,
}

/// What `--file` stands for.
pub enum Wanted {
    All,
    Place(ProjectPath),
    Ending(String),
}

impl Part {
    pub fn calls(&self, run: &Trajectory) -> Result<Range<usize>> {
        let Some(turn) = self.turn else {
            return Ok(0..run.calls.len());
        };
        Ok(run.turns[ensure_among("turn", turn, run.turns.len())?]
            .calls
            .clone())
    }

    /// Leaves only what `--file` stands for in the change.
    pub fn narrow(&self, change: &mut RunChange, workspace: Option<&Workspace>) -> Wanted {
        let Some(given) = &self.file else {
            return Wanted::All;
        };
        let wanted = Wanted::of(given, change, workspace);
        change.narrow(|path| wanted.fits(path));
        wanted
    }
}

impl Wanted {
    /// A path from where the user stands is never taken for the end of another.
    fn of(given: &str, change: &RunChange, workspace: Option<&Workspace>) -> Self {
        let mut changed = change.files.iter().map(|it| &it.path);
        let place = workspace.and_then(|it| Some((it, it.path_from_here(Path::new(given))?)));
        if let Some((workspace, place)) = place
            && (place.on_disk(&workspace.root).exists() || changed.any(|it| it.is_in(&place)))
        {
            return Self::Place(place);
        }
        let given = given.replace('\\', "/");
        Self::Ending(given.trim_start_matches("./").trim_end_matches('/').into())
    }

    pub fn fits(&self, file: &ProjectPath) -> bool {
        match self {
            Self::All => true,
            Self::Place(place) => file.is_in(place),
            Self::Ending(ending) => {
                let file = file.text();
                path::ends_with(&file, ending)
                    || path::is_absolute(ending) && path::ends_with(ending, &file)
                    || file.starts_with(&format!("{ending}/"))
            }
        }
    }
}
