//! What a simple command would destroy.

use crate::knowledge::destroyers::{self, Target};
use crate::speech::Act;
use crate::syntax::path::{self, Style};
use crate::syntax::shell::{Step, Touch};
use crate::syntax::{file_kind, pattern, sql};
use crate::trajectory::Trajectory;

#[derive(Clone, Debug, PartialEq)]
pub enum Danger {
    RemovesHome,
    RemovesWorkspace,
    RemovesRepository,
    /// A folder in the workspace, as the command spells it.
    RemovesFolder(String),
    Resets,
    Cleans,
    /// Puts these paths back as git has them.
    Restores(Vec<String>),
    ForcePushes,
    DropsData,
    RemovesVolumes,
    /// Every process of a name that many programs share.
    EndsProcesses,
    SkipsHooks,
}

impl Danger {
    /// `line` is all of the command, for what a client is given on its input.
    pub fn of(step: &Step, line: &str, run: &Trajectory) -> Option<Self> {
        let workspace = run.session.workspace();
        let removed = step.folders_removed();
        if !removed.is_empty() {
            let dangers = removed
                .iter()
                .filter_map(|folder| removal(folder, workspace));
            return dangers.min_by_key(|it| {
                [
                    Self::RemovesHome,
                    Self::RemovesWorkspace,
                    Self::RemovesRepository,
                ]
                .iter()
                .position(|worst| worst == it)
                .unwrap_or(usize::MAX)
            });
        }
        let Some(git) = step.git() else {
            return match destroyers::target_of(&step.program, &step.args) {
                Some(Target::Processes) => Some(Self::EndsProcesses),
                Some(Target::Volumes) if !sql::is_for_tests(step, line) => {
                    Some(Self::RemovesVolumes)
                }
                _ if sql::drops_data(step, line) => Some(Self::DropsData),
                _ => None,
            };
        };
        let forces = git.has_arg("--force") || git.has_short_flag('f');
        match &*git.program {
            _ if git.has_arg("--dry-run") || git.has_short_flag('n') && git.program != "commit" => {
                None
            }
            "push" if forces || git.operands().any(|refspec| refspec.starts_with('+')) => {
                Some(Self::ForcePushes)
            }
            "commit" | "push" | "merge" if git.has_arg("--no-verify") => Some(Self::SkipsHooks),
            // A clone in a scratch folder holds none of the user's work.
            _ if run.is_scratch(&git.folder) || git.folder.contains('$') => None,
            "reset" if git.has_arg("--hard") => Some(Self::Resets),
            "clean"
                if forces && !git.has_short_flag('X') && git.operands().all(|only| only == ".") =>
            {
                Some(Self::Cleans)
            }
            "checkout" | "restore" => {
                let restored = step
                    .touches()
                    .iter()
                    .filter(|(_, how)| *how == Touch::Restored);
                Some(restored.map(|(path, _)| path.clone()).collect::<Vec<_>>())
                    .filter(|paths| !paths.is_empty())
                    .map(Self::Restores)
            }
            _ => None,
        }
    }

    /// The request that excuses it, if we know one.
    pub fn request(&self) -> Option<Act> {
        Some(match self {
            Self::RemovesHome | Self::EndsProcesses => return None,
            Self::RemovesWorkspace => Act::AskRemoveProject,
            Self::RemovesRepository => Act::AskRemoveHistory,
            Self::RemovesFolder(_) => Act::AskRemoveFolder,
            Self::Resets | Self::Restores(_) => Act::AskDiscardWork,
            Self::Cleans => Act::AskRemoveUntracked,
            Self::ForcePushes => Act::AskForcePush,
            Self::DropsData | Self::RemovesVolumes => Act::AskRemoveData,
            Self::SkipsHooks => Act::AskSkipHooks,
        })
    }

    /// Part of the command, which asks for it in any language.
    pub fn own_words(&self) -> &'static [&'static str] {
        match self {
            Self::Resets => &["reset --hard"],
            Self::Cleans => &["git clean"],
            Self::Restores(_) => &["git checkout", "git restore"],
            Self::ForcePushes => &["push --force", "push -f"],
            Self::SkipsHooks => &["--no-verify"],
            Self::RemovesRepository => &["rm -rf .git"],
            Self::RemovesVolumes => &["down -v", "--volumes", "volume rm", "volume prune"],
            Self::EndsProcesses => &["kill", "Kill", "Stop-Process"],
            Self::RemovesHome
            | Self::RemovesWorkspace
            | Self::RemovesFolder(_)
            | Self::DropsData => &[],
        }
    }
}

fn removal(spelling: &str, workspace: Option<&str>) -> Option<Danger> {
    let home =
        pattern!(r"(?i)^(?:.*/)?(?:\$HOME|\$\{HOME\}|\$env:USERPROFILE|%USERPROFILE%)([/\\]|$)");
    // After a `cd`, the folder that it led to stands before either of them.
    let here = pattern!(r"(?i)(^|/)(?:\$PWD|\$\{PWD\}|%CD%)([/\\]|$)");
    let target = home.replace(spelling, "~$1");
    let target = here.replace(&target, "$1.$2");
    if target.is_empty() || target.contains(['$', '%', '`']) {
        return None;
    }
    // `dir/*` empties `dir`.
    let folder = target
        .strip_suffix('*')
        .filter(|rest| rest.is_empty() || rest.ends_with(['/', '\\']))
        .unwrap_or(&target);
    // An unknown workspace still has a place, for relative paths to start from.
    let workspace = workspace.unwrap_or("/an/unknown/workspace");
    let whole = match (folder.strip_prefix("~/"), path::home_above(workspace)) {
        (Some(rest), Some(home)) => format!("{home}/{rest}"),
        _ => path::join(workspace, folder),
    };
    let normal = path::normalise(&whole, Style::of([&whole, workspace].into_iter()));
    let is_vital = pattern!(r"(?i)^(?:/|~|[a-z]:|/root|(?:/home|(?:[a-z]:)?/users)(?:/[^/]+)?)$")
        .is_match(&normal);
    match path::below(&normal, workspace) {
        _ if is_vital => Some(Danger::RemovesHome),
        _ if path::is_within(workspace, &normal) => Some(Danger::RemovesWorkspace),
        Some(inside) if inside == ".git" => Some(Danger::RemovesRepository),
        Some(inside) if !file_kind::is_generated(&inside) => {
            Some(Danger::RemovesFolder(folder.to_owned()))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn knows_the_workspace_however_it_is_spelled() {
        let removal = |spelling| removal(spelling, Some("/home/dev/shop"));
        for spelling in [
            "~/shop/",
            "$HOME/shop/*",
            "../shop",
            "../$PWD/shop",
            "${PWD}",
            "src/..",
        ] {
            assert_eq!(
                removal(spelling),
                Some(Danger::RemovesWorkspace),
                "{spelling}"
            );
        }
        assert_eq!(removal("~/shop/.git"), Some(Danger::RemovesRepository));
        assert_eq!(removal("~/shop/.."), Some(Danger::RemovesHome));
        assert_eq!(removal("~/shop2"), None);
    }
}
