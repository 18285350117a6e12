//! The plugin that stands in for a project's files where they are missing: in its worktrees, and after `git clean -X`.
//!
//! It has to lie outside the project, among the user's own plugins, and does nothing in any other project.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::{Event, Hooks, places, script};
use crate::agent::own_file::{self, Language};
use crate::agent::{lessons, records};
use crate::sessions;

const IMPORTS: &str = "import { existsSync, readFileSync, realpathSync, statSync } from \"node:fs\";\n\
                       import { join as joinPath, resolve as resolvePath } from \"node:path\";\n\n";

impl Hooks<'_> {
    /// `None` outside a repository, and for the user's own hooks, which hold everywhere.
    pub fn stand_in_file(&self) -> Option<PathBuf> {
        Some(places::plugin_file(
            &self.machine.cline_dir(),
            &self.stand_in_name()?,
        ))
    }

    /// A linked worktree's own install leaves the main checkout's plugin alone.
    fn stand_in_name(&self) -> Option<String> {
        let root = self
            .scope
            .root()
            .filter(|root| sessions::in_main_checkout(root) == *root)?;
        Some(format!(
            "clinescope-project-{}",
            records::key(&sessions::git_folder(root)?)
        ))
    }

    pub(super) fn stand_in_text(&self) -> Option<String> {
        let root = self.scope.root()?;

        let hook = self
            .all()
            .into_iter()
            .find(|hook| hook.event == Event::PostToolUse)?;
        let project = json!({
            "git": sessions::git_folder(root)?.to_str()?,
            "root": root.to_str()?,
            "guard": self.setup.guard,
            "hook": relative(&hook.path, root)?,
            "lessons": relative(lessons::paths(self.scope, self.machine).first()?, root)?,
        });
        let own = include_str!("stand_in.js")
            .replacen("NAME", &json!(self.stand_in_name()?).to_string(), 1)
            .replacen("PROJECT", &project.to_string(), 1);
        let head = script::plugin_head(&self.program, self.setup.flags(Event::TaskComplete));
        Some(own_file::sealed(
            &[&head, IMPORTS, script::GUARDING, &own].concat(),
            Language::JavaScript,
        ))
    }
}

fn relative(path: &Path, root: &Path) -> Option<String> {
    Some(path.strip_prefix(root).ok()?.to_str()?.to_owned())
}
