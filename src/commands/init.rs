//! `clinescope init`: a policy file to start from.

use anyhow::{Context, Result, bail};

use super::{Exit, output};
use crate::checks::POLICY_FILE;
use crate::privacy::shown;
use crate::{disk, policy, sessions};

pub fn run() -> Result<Exit> {
    let here = std::env::current_dir()?;
    if let Some(path) = policy::find(&here) {
        bail!("{} is there already, and was left alone", shown(&path));
    }
    let path = sessions::git_root(&here).unwrap_or(&here).join(POLICY_FILE);
    disk::create(&path, policy::TEMPLATE.as_bytes(), disk::Access::Usual)
        .with_context(|| format!("cannot write {}", shown(&path)))?;
    output::print(format!("wrote {}\n", shown(&path)))?;
    Ok(Exit::Success)
}
