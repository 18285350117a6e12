//! Installing, inspecting and removing the files through which Cline calls this program.

mod git_exclude;
mod places;
mod script;
mod stand_in;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::ValueEnum;

pub use places::Hosts;
pub use script::{Event, Hindsight, Setup};

use self::places::Site;
use super::own_file::{self, Language, Owner};
use super::{Scope, lessons};
use crate::sessions::{Machine, Os};

/// One scope's hooks.
pub struct Hooks<'a> {
    scope: &'a Scope,
    machine: &'a Machine,
    sites: Vec<Site>,
    program: String,
    pub setup: Setup,
}

pub struct Hook {
    pub event: Event,
    pub path: PathBuf,
    pub state: State,
    pub hosts: Hosts,
}

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Missing,
    Current,
    /// It calls this program, but not as this release would write it.
    Earlier,
    /// Ours, but for a program in another place.
    Outdated,
    /// Ours, but with CRLF line endings, which no shell runs.
    BrokenByCrlf,
    Edited,
    /// Every name that Cline would run holds a hook of the user's.
    NoFreeName,
}

/// The guard's plugin, in a project's `.cline` folder or the user's.
pub fn guard_file(cline_folder: &Path) -> PathBuf {
    places::plugin_file(cline_folder, script::GUARD)
}

/// The guard alone, for a workspace that is no user's project.
pub fn install_guard(workspace: &Path, program: &Path) -> Result<()> {
    let text = script::text(
        Event::Guard,
        Language::JavaScript,
        path_for_script(program)?,
        Vec::new(),
    );
    own_file::write(
        &guard_file(&workspace.join(super::CLINE_FOLDER)),
        &text,
        Language::JavaScript,
    )
}

fn has_crlf(path: &Path) -> bool {
    std::fs::read(path).is_ok_and(|bytes| bytes.contains(&b'\r'))
}

fn path_for_script(program: &Path) -> Result<&str> {
    let path = program
        .to_str()
        .filter(|path| !path.contains(char::is_control));
    path.context(
        "this program's path cannot be written into a script; install it in another folder",
    )
}

impl<'a> Hooks<'a> {
    /// What `asked` leaves open stays as it is installed.
    pub fn new(
        scope: &'a Scope,
        machine: &'a Machine,
        program: &Path,
        asked: Setup,
    ) -> Result<Self> {
        let mut hooks = Self {
            scope,
            machine,
            sites: places::sites(scope, machine),
            program: path_for_script(program)?.into(),
            setup: asked,
        };
        for (event, path) in hooks.slots(&hooks.sites) {
            if let Owner::Us(text) = own_file::owner(&path) {
                hooks.setup.fill_in(event, &text);
            }
        }
        // After `git clean -X`, only the stand-in still tells what was asked for.
        if let Some(Owner::Us(text)) = hooks.stand_in_file().map(|path| own_file::owner(&path)) {
            hooks.setup.fill_in(Event::TaskComplete, &text);
            hooks.setup.guard |= text.contains("\"guard\":true");
        }
        Ok(hooks)
    }

    /// The hooks that the setup calls for, and any of ours that the user has edited.
    pub fn all(&self) -> Vec<Hook> {
        let mut all = Vec::new();
        for site in &self.sites {
            for &event in Event::value_variants() {
                all.extend(self.find_at(site, event));
            }
        }
        all.retain(|hook| self.setup.wants(hook.event) || hook.state == State::Edited);
        all
    }

    /// Our file for this event, else the first name that is free.
    fn find_at(&self, site: &Site, event: Event) -> Option<Hook> {
        let slots = site.slots(event, self.language(event)).into_iter();
        let hooks = slots.map(|(path, hosts)| Hook {
            event,
            state: self.state_of(&path, event),
            path,
            hosts,
        });
        hooks.min_by_key(|hook| {
            (
                hook.state == State::NoFreeName,
                hook.state == State::Missing,
            )
        })
    }

    fn state_of(&self, path: &Path, event: Event) -> State {
        let is_shell = self.language(event) == Language::Shell;
        match own_file::owner(path) {
            Owner::Us(_) if is_shell && has_crlf(path) => State::BrokenByCrlf,
            Owner::Us(stored) if stored == self.text(event) => State::Current,
            Owner::Us(stored)
                if stored.contains(&script::quoted(&self.program, self.language(event))) =>
            {
                State::Earlier
            }
            Owner::Us(_) => State::Outdated,
            Owner::EditedByUser => State::Edited,
            Owner::Nobody => State::Missing,
            Owner::User => State::NoFreeName,
        }
    }

    pub fn install(&self) -> Result<()> {
        for Hook {
            event, path, state, ..
        } in self.all()
        {
            if matches!(
                state,
                State::Missing | State::Earlier | State::Outdated | State::BrokenByCrlf
            ) {
                own_file::write(&path, &self.text(event), self.language(event))?;
            }
        }
        if let Some((path, text)) = self.stand_in_file().zip(self.stand_in_text())
            && matches!(own_file::owner(&path), Owner::Nobody | Owner::Us(_))
        {
            own_file::write(&path, &text, Language::JavaScript)?;
        }
        Ok(())
    }

    /// Our files are not for committing: they name this machine's paths, and the lessons are one user's.
    pub fn hide_from_git(&self) -> Result<()> {
        let Some(root) = self.scope.root() else {
            return Ok(());
        };
        let ours = self
            .all()
            .into_iter()
            .filter(|hook| hook.state == State::Current);
        let mut patterns: Vec<_> = ours
            .filter_map(|hook| git_exclude::pattern(root, &hook.path))
            .collect();
        patterns.push(lessons::FILE_NAME.into());
        git_exclude::add(root, &patterns)
    }

    /// Removes our unedited files, lessons included, and returns their paths.
    pub fn uninstall(&self) -> Result<Vec<PathBuf>> {
        let folders = self
            .scope
            .root()
            .map(places::folders_below)
            .unwrap_or_default();
        let packages: Vec<Site> = folders.iter().map(|it| Site::of_package(it)).collect();
        let scopes: Vec<Scope> = folders.into_iter().map(Scope::Project).collect();
        let scopes = scopes.iter().chain([self.scope]);
        let mut paths: Vec<PathBuf> = scopes
            .flat_map(|it| lessons::paths(it, self.machine))
            .collect();
        let slots = [self.slots(&self.sites), self.slots(&packages)].concat();
        paths.extend(slots.into_iter().map(|(_, path)| path));

        paths.extend(self.stand_in_file());

        let mut removed = Vec::new();
        for path in paths {
            if matches!(own_file::owner(&path), Owner::Us(_)) {
                own_file::remove(&path)?;
                self.remove_empty_folders(&path);
                removed.push(path);
            }
        }
        if let Some(root) = self.scope.root() {
            git_exclude::remove(root)?;
        }
        Ok(removed)
    }

    /// Removes the file's folder if it is empty, and then the project's `.cline` or `.clinerules` if that is.
    fn remove_empty_folders(&self, file: &Path) {
        let above = file.ancestors().nth(2).filter(|it| {
            self.scope.root().is_some_and(|root| it.starts_with(root))
                && (it.ends_with(super::RULES_FOLDER) || it.ends_with(super::CLINE_FOLDER))
        });
        for folder in file.parent().into_iter().chain(above) {
            // This fails, as it should, on a folder that holds anything.
            let _ = std::fs::remove_dir(folder);
        }
    }

    fn slots(&self, sites: &[Site]) -> Vec<(Event, PathBuf)> {
        let mut all = Vec::new();
        for site in sites {
            for &event in Event::value_variants() {
                let slots = site.slots(event, self.language(event));
                all.extend(slots.into_iter().map(|(path, _)| (event, path)));
            }
        }
        all
    }

    fn language(&self, event: Event) -> Language {
        match (event.plugin(), self.machine.os) {
            (Some(_), _) => Language::JavaScript,
            (None, Os::Windows) => Language::PowerShell,
            (None, Os::Linux | Os::Mac) => Language::Shell,
        }
    }

    fn text(&self, event: Event) -> String {
        let mut flags = self.setup.flags(event);
        if self.scope.root().is_none() {
            flags.push("--global".into());
        }
        script::text(event, self.language(event), &self.program, flags)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_gets_powershell_scripts_with_the_path_quoted() {
        let folder = tempfile::tempdir().unwrap();
        let machine = Machine {
            os: Os::Windows,
            home: folder.path().into(),
            current_dir: "".into(),
            temp_dir: "".into(),
            vars: [].into(),
        };
        let program = Path::new(r"C:\O'Neil ’$x\clinescope.exe");
        let hooks = Hooks::new(&Scope::Global, &machine, program, Setup::default()).unwrap();
        hooks.install().unwrap();
        let hook = &hooks.all()[0];
        assert!(hook.path.ends_with("Documents/Cline/Hooks/PostToolUse.ps1"));
        let script = std::fs::read_to_string(&hook.path).unwrap();
        assert!(
            script.contains(r"& 'C:\O''Neil ’’$x\clinescope.exe' hooks run PostToolUse --global"),
            "{script}"
        );
        assert!(hook.state == State::Current);
    }
}
