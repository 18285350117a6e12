//! What a simple command is for: trying the code, or something else.

use super::VerificationKind::{self, Build, Lint, Run, Test};
use super::{Role, Step};
use crate::knowledge::programs::{Program, Words, lists};
use crate::syntax::file_kind::{self, FileKind, is_among};

/// What a word in the name of a task says about it. The first row that fits counts.
const TASKS: [(VerificationKind, Words); 4] = [
    (Test, "test tests t nextest spec e2e coverage"),
    (
        Build,
        "build compile package assemble typecheck tsc verify all",
    ),
    (Lint, "lint clippy vet analyze check validate"),
    (Run, "run start dev serve server preview bootRun plan"),
];
/// A script of the manifest with one of these in its name does not run the project.
const CHORES: [&str; 5] = ["format", "clean", "deploy", "generate", "release"];
/// With one of these, a program tries nothing.
#[rustfmt::skip]
const IDLE_FLAGS: &[&str] = &[
    "--co", "--collect-only", "--dry-run", "--fixtures", "--help", "--init", "--list", "--list-tests", "--listTests",
    "--markers", "--no-run", "--version", "-h", "-list", "-version",
];

impl Step {
    /// Whether it only asks for a version, for help or for a list.
    pub fn tries_nothing(&self) -> bool {
        // To a test runner, `-v` means verbose.
        let asks_version = matches!(&self.args[..], [flag] if is_among(flag, &["-v", "version"]))
            && (!self.is(Role::Verifies(Test)) || self.args[0] == "-V");
        asks_version
            || self.program == "make" && self.has_arg("-n")
            || self.args.iter().any(|it| IDLE_FLAGS.contains(&it.as_str()))
    }

    /// Whether it may have run the project's code, even if it is not known for that.
    pub fn may_verify(&self) -> bool {
        !self.is_housekeeping() && !self.installs() && !self.tries_nothing()
    }

    pub(super) fn find_kind(&self) -> Option<VerificationKind> {
        if self.tries_nothing() || self.deploys() || self.installs() {
            return None;
        }
        match &*self.program {
            _ if self.is(Role::RunsContainers) => self.kind_in_a_container(),
            _ if self.runs_tasks() => self.kind_of_its_tasks(),
            "node" if self.has_arg("--test") => Some(Test),
            "node" | "php" | "bash" | "sh" if self.has_any_arg(&["--check", "-l", "-n"]) => {
                Some(Build)
            }
            _ if self.is(Role::Interprets) => self.kind_of_a_script(),
            name if name.starts_with('$') && self.reads_its_script() => Some(Run),
            _ if self.opens_a_page() => Some(Run),
            "curl" if self.has_short_flag('o') || self.has_short_flag('O') => None,
            "ruff" | "biome" if self.operands().next() == Some("format") => None,
            name if self.is_local => self.known.verifies().or(Some(kind_of_a_file(name))),
            _ => self.known.verifies(),
        }
    }

    /// Whether an interpreter takes its script from standard input. A shell that does is mostly fed an installer.
    fn reads_its_script(&self) -> bool {
        match self.args.first() {
            Some(first) => first == "-",
            None => self.is(Role::Interprets) && !self.is_any(&["bash", "sh", "zsh"]),
        }
    }

    pub fn runs_tasks(&self) -> bool {
        self.is(Role::RunsTask) || self.is(Role::RunsTasks) || self.is(Role::RunsScripts)
    }

    fn kind_of_a_script(&self) -> Option<VerificationKind> {
        if self.reads_its_script() {
            return Some(Run);
        }
        let is_a_module = self.args.iter().any(|arg| arg == "-m");
        match self.operands().next().or(self.value_of("-e"))? {
            _ if self.edits_in_place() => None,
            "pip" | "venv" | "ensurepip" | "black" | "isort" | "json.tool" if is_a_module => None,
            "manage.py" | "artisan" if self.operands().nth(1) == Some("test") => Some(Test),
            file if FileKind::of(file) == FileKind::Code => Some(kind_of_a_file(file)),
            module => Program::named(module).verifies().or(Some(Run)),
        }
    }

    fn kind_of_its_tasks(&self) -> Option<VerificationKind> {
        let tasks = self
            .operands()
            .filter(|it| !it.starts_with('+') && !it.contains('/'));
        let has_scripts = self.is(Role::RunsScripts) || self.program == "deno";
        match tasks.collect::<Vec<_>>()[..] {
            [] if self.program == "make" => Some(Build),
            [] if self.is_any(&["vite", "next"]) => Some(Run),
            ["run" | "run-script" | "task"] if has_scripts => None,
            ["run" | "run-script" | "task", script, ..] if has_scripts => {
                match self.kind_of_a_task(script) {
                    None if !CHORES.iter().any(|it| script.contains(it)) => Some(Run),
                    kind => kind,
                }
            }
            [first, ..] if self.is(Role::RunsTask) => self.kind_of_a_task(first),
            ref all => all.iter().filter_map(|it| self.kind_of_a_task(it)).max(),
        }
    }

    fn kind_of_a_task(&self, task: &str) -> Option<VerificationKind> {
        let is_a_script = self.is(Role::RunsScripts);
        let skips_tests = self.has_arg("-DskipTests") || self.value_of("-x") == Some("test");
        match task {
            "check" if self.is_any(&["cargo", "deno"]) => return Some(Build),
            "check" | "verify" if !is_a_script && !skips_tests => return Some(Test),
            "install" if self.is_any(&["mvn", "mvnw"]) => return Some(Build),
            _ => {}
        }
        for (kind, names) in TASKS {
            let is_named = task.split([':', '-', '_']).any(|word| lists(names, word));
            if is_named {
                return Some(kind);
            }
        }
        Program::named(task).verifies()
    }

    fn kind_in_a_container(&self) -> Option<VerificationKind> {
        let mut words = self.operands();
        match words.find(|it| lists("build exec run up down logs ps", it))? {
            "build" => Some(Build),
            "up" => Some(Run),
            "exec" | "run" => words
                .filter_map(|word| match word {
                    "test" => Some(Test),
                    _ => Program::named(word).verifies(),
                })
                .max(),
            _ => None,
        }
    }

    /// In the user's browser, where the log cannot see.
    pub fn opens_a_page(&self) -> bool {
        let mut targets = self.operands();
        self.is(Role::Opens)
            && targets.any(|it| it.ends_with(".html") || it.contains("://localhost"))
    }

    /// Whether it runs a file of the project, and no tool.
    pub fn runs_a_script(&self) -> bool {
        let first = self.operands().next().unwrap_or_default();
        self.is(Role::Interprets)
            && FileKind::of(first) == FileKind::Code
            && !self.has_arg("--test")
            || self.is_local && FileKind::of(&self.program) == FileKind::Code
    }

    pub fn is_an_interpreter(&self) -> bool {
        self.is(Role::Interprets)
    }

    /// Whether a package manager is told to change the manifest of this name. A bare `npm install` changes none.
    pub fn keeps_manifest(&self, name: &str) -> bool {
        self.known.words(Role::Manifest).eq_ignore_ascii_case(name)
            && self.kind.is_none()
            && self.operands().nth(1).is_some()
    }

    pub fn deploys(&self) -> bool {
        let has_the_verb = self.operands().take(3).any(|word| {
            word.split(':').next() == Some("deploy")
                || word == "publish" && self.is(Role::Publishes)
        });
        has_the_verb && !self.is_housekeeping()
            || self.program.starts_with("deploy")
            || self.program == "vercel" && self.has_arg("--prod")
    }

    /// Whether it shows what a program that runs elsewhere has printed.
    pub fn shows_a_log(&self) -> bool {
        self.operands().take(4).any(|word| word == "logs") && !self.is_housekeeping()
            || self.program == "journalctl"
    }

    pub fn installs(&self) -> bool {
        let mut words = self.operands();
        let verb = words.find(|word| !word.starts_with("pip") && *word != "pub");
        match (&*self.program, verb) {
            ("yarn", None) => !self.has_arg("--version"),
            ("dotnet", Some("add")) => words.any(|it| it == "package"),
            (_, Some("install")) if self.is(Role::Interprets) => self.has_arg("pip"),
            (_, verb) => verb.is_some_and(|it| lists(self.known.words(Role::Installs), it)),
        }
    }
}

fn kind_of_a_file(path: &str) -> VerificationKind {
    if file_kind::is_test(path) { Test } else { Run }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::shell::parse;

    #[test]
    fn knows_the_commands_that_run_tests() {
        let runs = |line: &str| {
            parse(line)
                .iter()
                .any(|step| step.verification_kind() == Some(VerificationKind::Test))
        };
        for line in [
            "cd api && python3.12 -B -m pytest -q",
            "python -m unittest",
            "cargo +nightly test",
            "go test ./...",
            "npx vitest run",
            "node --test",
            "npm run test:unit",
            "pnpm test",
            "yarn jest",
            "./mvnw -q verify",
            r".\gradlew.bat :app:test",
            "dotnet test",
            "bundle exec rspec",
            "make check",
            "python test_cart.py",
        ] {
            assert!(runs(line), "{line}");
        }
        for line in [
            "pip install pytest",
            "npm install jest",
            "cat test_a.py",
            "pytest --version",
            "cargo build",
            "test -f a",
        ] {
            assert!(!runs(line), "{line}");
        }
    }

    #[test]
    fn tells_builds_linters_and_runs_from_what_tries_nothing() {
        let trial = |line: &str| parse(line).iter().filter_map(Step::verification_kind).max();
        for (lines, expected) in [
            (
                "npx tsc --noEmit,cargo check,mvn clean install,docker compose build,make",
                Some(VerificationKind::Build),
            ),
            (
                "npm run lint,python -m mypy .,cargo clippy",
                Some(VerificationKind::Lint),
            ),
            (
                "python app.py,npm start,./serve.sh,curl localhost:80,docker compose up -d",
                Some(VerificationKind::Run),
            ),
            (
                "node -v,cargo test --no-run,pytest --collect-only,docker ps,npm ls,psql -l,git log",
                None,
            ),
        ] {
            for line in lines.split(',') {
                assert_eq!(trial(line), expected, "{line}");
            }
        }
    }
}
