//! Cline's folders on a machine, computed from values that are passed in.

use std::collections::HashMap;
use std::path::PathBuf;
use std::process::Command;

const EXTENSION_STORAGE: &str = "User/globalStorage/saoudrizwan.claude-dev";
/// Editors that run on the far side of SSH, WSL or a container, below the home folder.
const REMOTE_EDITORS: [&str; 8] = [
    ".vscode-server/data",
    ".vscode-server-insiders/data",
    ".vscode-remote/data",
    ".codeoss/data",
    ".cursor-server/data",
    ".windsurf-server/data",
    ".vscodium-server/data",
    ".local/share/code-server",
];

/// Set in every process of a trial.
pub const TRIAL_VARIABLE: &str = "CLINESCOPE_TRIAL";

#[derive(Clone)]
pub struct Machine {
    pub os: Os,
    pub home: PathBuf,
    pub current_dir: PathBuf,
    pub temp_dir: PathBuf,
    pub vars: HashMap<String, String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Os {
    Linux,
    Mac,
    Windows,
}

#[derive(Debug, PartialEq)]
pub enum Root {
    /// Holds a folder for each session or task.
    Sessions(PathBuf),
    /// Holds a folder for each editor, any of which may have the extension.
    Editors(PathBuf),
}

impl Machine {
    pub fn current() -> Self {
        let vars = std::env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        });
        let os = match std::env::consts::OS {
            "windows" => Os::Windows,
            "macos" => Os::Mac,
            _ => Os::Linux,
        };
        let mut machine = Self {
            os,
            home: PathBuf::new(),
            current_dir: std::env::current_dir().unwrap_or_default(),
            temp_dir: std::env::temp_dir(),
            vars: vars.collect(),
        };
        machine.home = match machine.var("HOME").or(machine.var("USERPROFILE")) {
            Some(home) => home.into(),
            None => dirs::home_dir().unwrap_or_default(),
        };
        machine
    }

    /// Like Cline, ignores a blank variable. On Windows a name's case does not count.
    pub fn var(&self, name: &str) -> Option<&str> {
        let mut value = self.vars.get(name);
        if value.is_none() && self.os == Os::Windows {
            let found = self
                .vars
                .iter()
                .find(|(it, _)| it.eq_ignore_ascii_case(name));
            value = found.map(|(_, value)| value);
        }
        Some(value?.trim()).filter(|value| !value.is_empty())
    }

    /// The repository that the user stands in, or else their folder.
    pub fn project(&self) -> &std::path::Path {
        super::git_root(&self.current_dir).unwrap_or(&self.current_dir)
    }

    /// Whether this process was started from within a trial of `eval`.
    pub fn is_in_trial(&self) -> bool {
        self.var(TRIAL_VARIABLE).is_some()
    }

    /// The path in a variable, or the usual one if that is not set.
    fn path_or(&self, variable: &str, usual: PathBuf) -> PathBuf {
        self.var(variable).map_or(usual, PathBuf::from)
    }

    pub fn cline_dir(&self) -> PathBuf {
        self.path_or("CLINE_DIR", self.home.join(".cline"))
    }

    /// Where clinescope keeps what its hooks remember.
    pub fn state_dir(&self) -> PathBuf {
        let (variable, usual) = match self.os {
            Os::Linux => ("XDG_STATE_HOME", ".local/state"),
            Os::Mac => ("XDG_STATE_HOME", "Library/Application Support"),
            Os::Windows => ("LOCALAPPDATA", "AppData/Local"),
        };
        let base = self.path_or(variable, self.home.join(usual));
        base.join("clinescope")
    }

    pub fn cache_dir(&self) -> PathBuf {
        let (variable, usual) = match self.os {
            Os::Linux => ("XDG_CACHE_HOME", ".cache"),
            Os::Mac => ("XDG_CACHE_HOME", "Library/Caches"),
            Os::Windows => ("LOCALAPPDATA", "AppData/Local"),
        };
        let base = self.path_or(variable, self.home.join(usual));
        base.join("clinescope")
    }

    /// The CLI's folder for global rules and hooks, then the extension's if that is another.
    pub fn global_folders(&self) -> Vec<PathBuf> {
        let mut documents = vec![self.home.join("Documents")];
        documents.extend(self.own_documents().filter(|own| own.is_absolute()));
        documents.dedup();
        documents
            .iter()
            .map(|folder| folder.join("Cline"))
            .collect()
    }

    /// The user's Documents folder, which may have a translated name, or lie in OneDrive.
    fn own_documents(&self) -> Option<PathBuf> {
        // The extension asks this program, which may answer with the home folder itself.
        if self.os == Os::Linux
            && let Ok(answer) = Command::new("xdg-user-dir").arg("DOCUMENTS").output()
            && let Ok(folder) = String::from_utf8(answer.stdout)
        {
            return Some(folder.trim().into());
        }
        if self.os == Os::Mac || dirs::home_dir()? != self.home {
            return None;
        }
        dirs::document_dir()
    }

    fn data_dir(&self) -> PathBuf {
        self.path_or("CLINE_DATA_DIR", self.cline_dir().join("data"))
    }

    /// The file that holds the saved provider, model and credentials.
    pub fn provider_settings(&self) -> PathBuf {
        self.path_or(
            "CLINE_PROVIDER_SETTINGS_PATH",
            self.data_dir().join("settings/providers.json"),
        )
    }

    fn sessions_dir(&self) -> PathBuf {
        if self.var("CLINE_SANDBOX") == Some("1") {
            return self
                .path_or(
                    "CLINE_SANDBOX_DATA_DIR",
                    self.temp_dir.join("cline-sandbox"),
                )
                .join("sessions");
        }
        self.path_or("CLINE_SESSION_DATA_DIR", self.data_dir().join("sessions"))
    }

    /// The SDK's sessions come first, because they outrank a classic task of the same id.
    pub fn roots(&self) -> Vec<Root> {
        let mut all = self.roots_of_this_home();
        // Git Bash and its like set HOME, and the CLI does not heed that on Windows.
        if let (Os::Windows, Some(profile)) = (self.os, self.var("USERPROFILE")) {
            let home = profile.into();
            all.extend(
                Self {
                    home,
                    ..self.clone()
                }
                .roots_of_this_home(),
            );
        }
        let mut roots = Vec::new();
        for root in all {
            if !roots.contains(&root) {
                roots.push(root);
            }
        }
        roots
    }

    fn roots_of_this_home(&self) -> Vec<Root> {
        let editors = match self.os {
            Os::Linux => self.path_or("XDG_CONFIG_HOME", self.home.join(".config")),
            Os::Mac => self.home.join("Library/Application Support"),
            Os::Windows => self.path_or("APPDATA", self.home.join("AppData/Roaming")),
        };
        let remote = REMOTE_EDITORS
            .iter()
            .map(|editor| self.home.join(editor))
            .chain(
                self.var("XDG_DATA_HOME")
                    .map(|it| PathBuf::from(it).join("code-server")),
            )
            .map(|editor| editor.join(EXTENSION_STORAGE));
        let standalone = [
            self.data_dir(),
            self.cline_dir().join("data"),
            self.current_dir.join(".cline_storage"),
        ];
        let mut roots = vec![Root::Sessions(self.sessions_dir()), Root::Editors(editors)];
        roots.extend(
            remote
                .chain(standalone)
                .map(|storage| Root::Sessions(storage.join("tasks"))),
        );
        let flatpaks = super::children(&self.home.join(".var/app"));
        roots.extend(flatpaks.map(|app| Root::Editors(app.join("config"))));
        roots
    }
}

impl Root {
    /// The places that a storage root, or the folder above or below one, may keep its sessions in.
    pub fn within(folder: &std::path::Path) -> Vec<Self> {
        ["sessions", "tasks", "saoudrizwan.claude-dev/tasks", ""]
            .map(|name| Self::Sessions(folder.join(name)))
            .into()
    }

    pub fn session_folders(&self) -> Vec<PathBuf> {
        match self {
            Self::Sessions(folder) => vec![folder.clone()],
            Self::Editors(base) => super::children(base)
                .map(|editor| editor.join(EXTENSION_STORAGE).join("tasks"))
                .collect(),
        }
    }

    /// For telling the user where we looked.
    pub fn pattern(&self) -> PathBuf {
        match self {
            Self::Sessions(folder) => folder.clone(),
            Self::Editors(base) => base.join("*").join(EXTENSION_STORAGE).join("tasks"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn roots(os: Os, vars: &[(&str, &str)]) -> Vec<Root> {
        let vars = vars
            .iter()
            .map(|&(name, value)| (name.into(), value.into()))
            .collect();
        Machine {
            os,
            home: "/h".into(),
            current_dir: "/w".into(),
            temp_dir: "/t".into(),
            vars,
        }
        .roots()
    }

    #[test]
    fn each_system_has_its_place_for_editors() {
        for (os, vars, base) in [
            (Os::Linux, &[][..], "/h/.config"),
            (Os::Linux, &[("XDG_CONFIG_HOME", "/x")], "/x"),
            (
                Os::Mac,
                &[("XDG_CONFIG_HOME", "/x")],
                "/h/Library/Application Support",
            ),
            (Os::Windows, &[("APPDATA", "/a")], "/a"),
            (Os::Windows, &[], "/h/AppData/Roaming"),
        ] {
            assert_eq!(roots(os, vars)[1], Root::Editors(base.into()));
        }
    }

    #[test]
    fn the_first_override_that_is_not_blank_wins() {
        let all = [
            ("CLINE_SANDBOX", "1"),
            ("CLINE_SESSION_DATA_DIR", "/s"),
            ("CLINE_DATA_DIR", "/d"),
            ("CLINE_DIR", "/c"),
            ("CLINE_DATA_DIR", " "),
        ];
        for (vars, sessions) in [
            (&all[..4], "/t/cline-sandbox/sessions"),
            (&all[1..4], "/s"),
            (&all[2..4], "/d/sessions"),
            (&all[3..], "/c/data/sessions"),
            (&all[4..], "/h/.cline/data/sessions"),
        ] {
            assert_eq!(roots(Os::Linux, vars)[0], Root::Sessions(sessions.into()));
        }
    }

    #[test]
    fn classic_tasks_are_also_sought_outside_editors() {
        let roots = roots(Os::Mac, &[("CLINE_DIR", "/c")]);
        for tasks in [
            "/c/data/tasks",
            "/w/.cline_storage/tasks",
            &format!("/h/.vscode-server/data/{EXTENSION_STORAGE}/tasks"),
        ] {
            assert_eq!(
                roots
                    .iter()
                    .filter(|root| **root == Root::Sessions(tasks.into()))
                    .count(),
                1,
                "{tasks}"
            );
        }
    }

    #[test]
    fn only_windows_has_a_second_home() {
        let sessions = Root::Sessions("/p/.cline/data/sessions".into());
        let finds_it = |os| roots(os, &[("USERPROFILE", "/p")]).contains(&sessions);
        assert_eq!([finds_it(Os::Windows), finds_it(Os::Linux)], [true, false]);
        assert_eq!(
            roots(Os::Windows, &[("USERPROFILE", "/h")]),
            roots(Os::Windows, &[])
        );
    }

    #[test]
    fn only_windows_takes_a_variable_in_any_case() {
        let finds_it =
            |os| roots(os, &[("cline_session_data_dir", "/s")])[0] == Root::Sessions("/s".into());
        assert_eq!([finds_it(Os::Windows), finds_it(Os::Linux)], [true, false]);
    }
}
