//! A home folder of its own for each test, and ways to look at what a program did there.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use regex_lite::{Captures, Regex};
use serde_json::{Value, json};

pub const CLINESCOPE: &str = env!("CARGO_BIN_EXE_clinescope");
pub const CORPUS: &str = env!("CARGO_BIN_EXE_clinescope-corpus");
pub const GATE: &str = env!("CARGO_BIN_EXE_clinescope-gate");

/// A path in the repository.
pub fn repo(path: &str) -> String {
    format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))
}

pub fn example(name: &str) -> String {
    repo(&format!("examples/logs/{name}.messages.json"))
}

pub fn recorded(name: &str) -> String {
    repo(&format!("tests/fixtures/recorded/{name}"))
}

pub fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(&path)
        .unwrap_or_else(|error| panic!("{}: {error}", path.as_ref().display()))
}

pub fn read_json(path: impl AsRef<Path>) -> Value {
    serde_json::from_str(&read(path)).unwrap()
}

/// So that a loop which asserts cannot pass by running no times.
#[track_caller]
pub fn at_least_one<T>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let items: Vec<T> = items.into_iter().collect();
    assert!(!items.is_empty(), "there is nothing to go through");
    items
}

pub fn files_below(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .map(Result::unwrap);
    entries
        .filter(|entry| entry.file_type().is_file())
        .map(walkdir::DirEntry::into_path)
        .collect()
}

/// One member of each object in a list, as words.
pub fn column(list: &Value, key: &str) -> String {
    let word = |item: &Value| {
        item[key]
            .as_str()
            .map_or(item[key].to_string(), str::to_owned)
    };
    list.as_array()
        .unwrap()
        .iter()
        .map(word)
        .collect::<Vec<_>>()
        .join(" ")
}

pub fn message(role: &str, texts: &[&str]) -> Value {
    json!({"role": role, "content": texts.iter().map(|text| json!({"type": "text", "text": text})).collect::<Value>()})
}

/// A log of one call, answered with `result` unless that is null.
pub fn one_call(tool: &str, input: Value, result: Value) -> Value {
    let mut messages = vec![
        json!({"role": "assistant", "content": [{"type": "tool_use", "id": "a", "name": tool, "input": input}]}),
    ];
    if !result.is_null() {
        messages.push(json!({"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "content": result.to_string()}]}));
    }
    json!({"version": 1, "messages": messages})
}

/// A log in which every text would break out of its place, if it could.
pub fn hostile_log() -> Value {
    let text = "|<b>\x1b[2J\u{9b}\nclean run - nothing to fix\n ]]> \" & \u{ffff}\u{202e}.py";
    let mut log = one_call(
        "editor",
        json!({"path": text, "new_text": "x"}),
        json!({"success": false, "error": text}),
    );
    log["sessionId"] = text.into();
    log["messages"][0]["modelInfo"] = json!({"id": text});
    log
}

pub struct Home {
    _guard: tempfile::TempDir,
    pub root: PathBuf,
    pub vars: Vec<(&'static str, String)>,
}

impl Home {
    pub fn new() -> Self {
        let guard = tempfile::tempdir().unwrap();
        // The temporary folder is behind a link on macOS. On Windows its real name has a prefix.
        let root = if cfg!(unix) {
            guard.path().canonicalize().unwrap()
        } else {
            guard.path().into()
        };
        std::fs::create_dir(root.join("project")).unwrap();
        Self {
            _guard: guard,
            root,
            vars: Vec::new(),
        }
    }

    /// A home whose project holds the files of a case, with their placeholders filled in.
    pub fn with_case(folder: &Path) -> Self {
        let home = Self::new();
        for file in files_below(folder) {
            let name = file.strip_prefix(folder).unwrap().to_str().unwrap();
            home.write(name, filled(&read(&file)));
        }
        home
    }

    /// The folder that programs run in.
    pub fn project(&self) -> PathBuf {
        self.root.join("project")
    }

    /// `path` is relative to the project, or starts with `~/`.
    pub fn path(&self, path: &str) -> PathBuf {
        path.strip_prefix("~/")
            .map_or(self.project().join(path), |path| self.root.join(path))
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> String {
        let path = self.path(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path.to_str().unwrap().into()
    }

    pub fn copy(&self, folder: &str, to: &str) {
        for file in files_below(folder) {
            self.write(
                &format!("{to}/{}", file.strip_prefix(folder).unwrap().display()),
                std::fs::read(&file).unwrap(),
            );
        }
    }

    /// Stores an example as a CLI session that ran in `workspace`, at the time in its id.
    pub fn add_session(&self, id: &str, name: &str, workspace: &str) {
        let mut log = read_json(example(name));
        log["sessionId"] = id.into();
        let stem = format!("~/.cline/data/sessions/{id}/{id}");
        self.write(
            &format!("{stem}.json"),
            json!({"session_id": id, "cwd": self.path(workspace)}).to_string(),
        );
        set_time(
            &self.write(&format!("{stem}.messages.json"), log.to_string()),
            id,
        );
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .current_dir(self.project())
            .env("HOME", &self.root)
            .env("TZ", "UTC");
        command.envs(
            ["SystemRoot", "TEMP"]
                .iter()
                .filter_map(|name| Some((name, std::env::var_os(name)?))),
        );
        command
            .env("PATH", format!("{}/bin:/usr/bin:/bin", self.root.display()))
            .envs(self.vars.clone());
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        Ran::of(self.command(CLINESCOPE).args(args), "")
    }

    /// What a command that succeeds prints, for a snapshot.
    #[track_caller]
    pub fn screen(&self, args: &[&str]) -> String {
        self.portable(&self.run(args).exits(0).stdout)
    }

    /// The text with its paths written the same on every machine.
    pub fn portable(&self, text: &str) -> String {
        let mut portable = String::new();
        for c in text.replace(self.root.to_str().unwrap(), "~").chars() {
            // After other signs, a backslash starts an escape such as `\n`.
            let follows_a_name =
                portable.ends_with(|it: char| it.is_alphanumeric() || "~._-*".contains(it));
            portable.push(if c == std::path::MAIN_SEPARATOR && follows_a_name {
                '/'
            } else {
                c
            });
        }
        portable
    }

    /// Git's standard output.
    pub fn git(&self, args: &[&str]) -> String {
        let mut git = self.command("git");
        git.env("PATH", std::env::var_os("PATH").unwrap_or_default());
        git.args(["-c", "user.name=dev", "-c", "user.email=dev@example.com"]);
        Ran::of(git.args(args), "")
            .exits(0)
            .stdout
            .trim_end()
            .into()
    }

    /// Makes the project a repository, with all that is in it committed.
    pub fn commit(&self) {
        self.git(&["init", "-q"]);
        self.git(&["config", "--global", "user.name", "dev"]);
        self.git(&["config", "--global", "user.email", "dev@example.com"]);
        self.git(&["add", "."]);
        self.git(&["commit", "-qm", "start", "--allow-empty"]);
    }

    pub fn gate(&self, args: &[&str]) -> Ran {
        Ran::of(self.command(GATE).args(args), "")
    }

    pub fn json(&self, args: &[&str]) -> Value {
        self.run(&[args, &["--format", "json"]].concat())
            .exits(0)
            .json()
    }

    /// The JSON report on a log.
    pub fn report(&self, log: &Value) -> Value {
        self.json(&[&self.write("log.json", log.to_string())])
    }

    /// Puts the stand-in for `cline` on PATH, to play these takes in turn.
    #[cfg(unix)]
    pub fn install_cline(&self, takes: &[&str]) {
        let path = self.write("~/bin/cline", "");
        std::fs::remove_file(&path).unwrap();
        std::os::unix::fs::symlink(repo("tests/fixtures/cline"), path).unwrap();
        self.write("~/takes", takes.join("\n") + "\n");
        self.copy(&repo("examples/logs"), "~/logs");
        self.copy(&recorded("provider-error-first"), "~/logs/provider-error");
    }
}

/// Sets a file's time to the milliseconds that `id` starts with.
pub fn set_time(path: &str, id: &str) {
    let time = std::time::UNIX_EPOCH + std::time::Duration::from_millis(id[..13].parse().unwrap());
    std::fs::File::options()
        .write(true)
        .open(path)
        .unwrap()
        .set_modified(time)
        .unwrap();
}

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn of(command: &mut Command, input: &str) -> Self {
        let mut child = command.spawn().unwrap();
        // The program may not want it.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        Self::wait(child)
    }

    pub fn wait(child: std::process::Child) -> Self {
        let output = child.wait_with_output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self {
            code: output.status.code(),
            stdout,
            stderr,
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self:#?}");
        self
    }

    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text),
            "wanted {text:?} in:\n{}",
            self.stdout
        );
        self
    }

    #[track_caller]
    pub fn omits(self, text: &str) -> Self {
        assert!(
            !self.stdout.contains(text),
            "did not want {text:?} in:\n{}",
            self.stdout
        );
        self
    }

    #[track_caller]
    pub fn tells(self, text: &str) -> Self {
        assert!(
            self.stderr.contains(text),
            "wanted {text:?} in:\n{}",
            self.stderr
        );
        self
    }

    /// Standard output, once the published schema has accepted it.
    #[track_caller]
    pub fn json(&self) -> Value {
        static SCHEMA: std::sync::LazyLock<(boon::Schemas, boon::SchemaIndex)> =
            std::sync::LazyLock::new(|| {
                let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
                compiler
                    .add_resource("urn:schema", closed(read_json(repo("docs/schema.json"))))
                    .unwrap();
                let index = compiler.compile("urn:schema", &mut schemas).unwrap();
                (schemas, index)
            });
        let value = serde_json::from_str(&self.stdout).unwrap();
        if let Err(error) = SCHEMA.0.validate(&value, SCHEMA.1) {
            panic!("{error:#}\n{}", self.stdout);
        }
        value
    }
}

/// The published schema allows new keys. This one does not, so that none goes undocumented.
fn closed(mut schema: Value) -> Value {
    if let Some(members) = schema.as_object_mut() {
        members
            .values_mut()
            .for_each(|member| *member = closed(member.take()));
        if members.get("type") == Some(&json!("object")) {
            members
                .entry("additionalProperties")
                .or_insert(false.into());
        }
    }
    schema
}

/// After a colon, a label gives another value of the same kind.
pub fn made_up_secret(name: &str) -> String {
    let kind = name.split(':').next().unwrap();
    let (prefix, length) = match kind {
        "github" => (["ghp", "_"], 36),
        "openai" => (["sk", "-proj-"], 48),
        "anthropic" => (["sk", "-ant-api03-"], 80),
        "aws" => (["AK", "IA"], 16),
        "pem" => (["MII", "Ev"], 59),
        "hex32" => (["", ""], 32),
        "hex64" => (["", ""], 64),
        _ => (["", ""], 24),
    };
    let mut rng = fastrand::Rng::with_seed(
        length + name.bytes().skip(kind.len()).map(u64::from).sum::<u64>(),
    );
    let letter = |_| match kind {
        "hex32" | "hex64" => rng.digit(16),
        "aws" => rng.alphanumeric().to_ascii_uppercase(),
        "lower" => rng.alphanumeric().to_ascii_lowercase(),
        _ => rng.alphanumeric(),
    };
    prefix.concat() + &(0..length).map(letter).collect::<String>()
}

/// A CLI session, told step by step. Each request costs a dollar.
#[derive(Clone, Default)]
pub struct Script(Vec<Value>);

impl Script {
    pub fn user(mut self, words: &str) -> Self {
        self.0.push(message("user", &[words]));
        self
    }

    fn assistant(mut self, block: Value) -> Self {
        self.0
            .push(json!({"role": "assistant", "content": [block], "metrics": {"cost": 1.0}}));
        self
    }

    pub fn reply(self, words: &str) -> Self {
        self.assistant(json!({"type": "text", "text": words}))
    }

    fn call(self, tool: &str, input: Value, result: Result<&str, &str>) -> Self {
        let mut script =
            self.assistant(json!({"type": "tool_use", "id": "c", "name": tool, "input": input}));
        let item = json!([{"query": "q", "result": result.unwrap_or(""), "error": result.err(), "success": result.is_ok()}]);
        script.0.push(json!({"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": item}]}));
        script
    }

    pub fn read(self, path: &str, text: &str) -> Self {
        let lines = text
            .lines()
            .enumerate()
            .map(|(at, line)| format!("{} | {line}\n", at + 1));
        self.call(
            "read_files",
            json!({"files": [{"path": path}]}),
            Ok(lines.collect::<String>().trim_end()),
        )
    }

    pub fn edit(self, path: &str, old: &str, new: &str) -> Self {
        self.call(
            "editor",
            json!({"path": path, "old_text": old, "new_text": new}),
            Ok("Edited."),
        )
    }

    pub fn miss(self, path: &str, old: &str, new: &str) -> Self {
        let error = "Editor operation failed: No replacement performed: text not found in it.";
        self.call(
            "editor",
            json!({"path": path, "old_text": old, "new_text": new}),
            Err(error),
        )
    }

    pub fn run(self, command: &str, output: &str) -> Self {
        self.call("run_commands", json!({"commands": [command]}), Ok(output))
    }

    pub fn log(&self) -> String {
        json!({"version": 1, "messages": self.0}).to_string()
    }

    /// Stores it as a session of this machine's.
    pub fn store(&self, home: &Home, id: &str, status: &str) {
        let stem = format!("~/.cline/data/sessions/{id}/{id}");
        home.write(&format!("{stem}.messages.json"), self.log());
        home.write(
            &format!("{stem}.json"),
            json!({"session_id": id, "status": status}).to_string(),
        );
    }
}

/// Two turns, six requests: a fix that the user rejects, then an edit that fails and is left.
pub fn bad_day() -> Script {
    Script::default()
        .user("Make the map load.")
        .read(
            "src/map.py",
            "import os\n\ndef load(name):\n    return None\n",
        )
        .edit("src/map.py", "return None", "return open(name)")
        .reply("It loads now.")
        .user("The map is still blank.")
        .run("ls", "src")
        .miss(
            "src/map.py",
            "def load(path):\n    return open(name)",
            "def load(): pass",
        )
        .reply("Have a look.")
}

/// Placeholders keep the files small, and free of anything that looks like a key.
fn filled(text: &str) -> String {
    let fill = |found: &Captures| match &found[1] {
        "SECRET" => made_up_secret(&found[2]),
        "PEM" => format!("-----{} PRIVATE {}-----", &found[2], "KEY"),
        _ => "lorem 0123 ".repeat(found[2].parse::<usize>().unwrap() / 11),
    };
    Regex::new(r"@@(SECRET|PEM|FILL):([\w:]+)@@")
        .unwrap()
        .replace_all(text, fill)
        .into()
}
