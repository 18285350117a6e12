//! Where the CLI and the extension look for hooks, which is not always the same place.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::Event;
use crate::agent::own_file::Language;
use crate::agent::{CLINE_FOLDER, RULES_FOLDER, Scope};
use crate::sessions::Machine;

/// Large, and never a folder that someone works in.
const NOT_SEARCHED: [&str; 4] = ["node_modules", "target", "venv", "__pycache__"];

/// Who runs a hook.
#[derive(Clone, Copy, PartialEq)]
pub enum Hosts {
    Both,
    Cli,
    Extension,
}

/// A place that needs one hook for each event.
pub struct Site {
    /// The hooks folder that the extension reads, unless a file of the user's is in its way.
    of_extension: Option<PathBuf>,
    /// The CLI's own folder. Where there is one, the CLI reads the extension's too.
    of_cli: Option<PathBuf>,
}

/// The CLI's site first.
pub fn sites(scope: &Scope, machine: &Machine) -> Vec<Site> {
    let (folders, of_cli) = match (scope, scope.root()) {
        // The extension looks in the folder that is open, and never above it.
        (Scope::Project(folder), Some(root)) => {
            let mut folders = vec![root, folder];
            folders.dedup();
            (
                folders.into_iter().map(hooks_folder).collect(),
                root.join(CLINE_FOLDER),
            )
        }
        _ => {
            let folders = machine.global_folders().into_iter();
            (
                folders.map(|it| Some(it.join("Hooks"))).collect::<Vec<_>>(),
                machine.cline_dir(),
            )
        }
    };
    let mut of_cli = Some(of_cli);
    let mut sites = Vec::new();
    for of_extension in folders {
        sites.push(Site {
            of_extension,
            of_cli: of_cli.take(),
        });
    }
    sites
}

pub fn plugin_file(cline_folder: &Path, name: &str) -> PathBuf {
    cline_folder.join(format!("plugins/{name}.js"))
}

fn hooks_folder(project: &Path) -> Option<PathBuf> {
    let rules = project.join(RULES_FOLDER);
    if rules.is_file() {
        return None;
    }
    Some(rules.join("hooks"))
}

/// The folders of a project that may hold files of ours. Another project within it keeps its own.
pub fn folders_below(root: &Path) -> Vec<PathBuf> {
    let is_in_repository = is_repository(root);
    let walk = WalkDir::new(root)
        .same_file_system(true)
        .sort_by_file_name();
    walk.into_iter()
        .filter_entry(|entry| entry.depth() == 0 || is_searched(entry, is_in_repository))
        .flatten()
        .map(DirEntry::into_path)
        .collect()
}

fn is_repository(folder: &Path) -> bool {
    folder.join(".git").exists()
}

fn is_searched(entry: &DirEntry, is_in_repository: bool) -> bool {
    let (name, path) = (entry.file_name().to_string_lossy(), entry.path());
    entry.file_type().is_dir()
        && !name.starts_with('.')
        && !NOT_SEARCHED.contains(&&*name)
        && !is_repository(path)
        && (is_in_repository || !has_hooks(path))
}

fn has_hooks(folder: &Path) -> bool {
    hooks_folder(folder).is_some_and(|it| it.exists()) || folder.join(".cline/hooks").exists()
}

impl Site {
    /// The site of a folder below the root, which only the extension reads.
    pub fn of_package(folder: &Path) -> Self {
        Self {
            of_extension: hooks_folder(folder),
            of_cli: None,
        }
    }

    /// The files that Cline would run for an event, best first. The extension runs only its first.
    pub fn slots(&self, event: Event, language: Language) -> Vec<(PathBuf, Hosts)> {
        if let Some((name, _)) = event.plugin() {
            let folders = self.of_cli.iter();
            return folders
                .map(|it| (plugin_file(it, name), Hosts::Cli))
                .collect();
        }
        let suffixes: &[&str] = match language {
            Language::PowerShell => &[".ps1"],
            _ => &["", ".sh", ".bash"],
        };
        if event.serves_only_the_extension() {
            let name = event.name() + suffixes[0];
            let folders = self.of_extension.iter();
            return folders
                .map(|it| (it.join(&name), Hosts::Extension))
                .collect();
        }
        let of_cli = self.of_cli.as_ref().map(|folder| folder.join("hooks"));
        let mut slots = Vec::new();
        for folder in self.of_extension.iter().chain(&of_cli) {
            slots.extend(
                suffixes
                    .iter()
                    .map(|suffix| (folder.join(event.name() + suffix), Hosts::Cli)),
            );
        }
        if self.of_cli.is_none() {
            slots.truncate(usize::from(event != Event::SessionShutdown));
        }
        if self.of_extension.is_some()
            && let Some((_, hosts)) = slots.first_mut()
        {
            *hosts = if self.of_cli.is_some() {
                Hosts::Both
            } else {
                Hosts::Extension
            };
        }
        slots
    }
}
