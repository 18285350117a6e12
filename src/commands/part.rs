//! The flags that narrow a run's change to one turn or one file.

use std::ops::Range;
use std::path::Path;

use anyhow::Result;

use super::choice::ensure_among;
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

    /// A path from where the user stands is never taken for the end of another.
    pub fn wanted<'p>(
        &self,
        workspace: Option<&Workspace>,
        mut changed: impl Iterator<Item = &'p ProjectPath>,
    ) -> Wanted {
        let Some(given) = &self.file else {
            return Wanted::All;
        };
        let place = workspace.and_then(|it| Some((it, it.path_from_here(Path::new(given))?)));
        if let Some((workspace, place)) = place
            && (place.on_disk(&workspace.root).exists() || changed.any(|it| it.is_in(&place)))
        {
            return Wanted::Place(place);
        }
        Wanted::Ending(
            given
                .replace('\\', "/")
                .trim_start_matches("./")
                .trim_end_matches('/')
                .into(),
        )
    }
}

impl Wanted {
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
