//! What a simple command is for: trying the code, or something else.

use super::Step;
use crate::syntax::file_kind::{self, FileKind, is_among};
use crate::syntax::{path, pattern};

/// A way of trying the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum VerificationKind {
    Run,
    Lint,
    Build,
    Test,
}

#[rustfmt::skip]
const TESTERS: &[&str] = &[
    "ava", "behave", "ctest", "cypress", "invoke-pester", "jasmine", "jest", "karma", "mocha", "nose2", "nosetests",
    "nox", "pest", "phpunit", "py.test", "pytest", "rspec", "tox", "unittest", "vitest",
];
#[rustfmt::skip]
const BUILDERS: &[&str] = &[
    "cc", "clang", "clang++", "cmake", "compileall", "esbuild", "g++", "gcc", "javac", "kotlinc", "latexmk", "msbuild",
    "ninja", "pdflatex", "py_compile", "rollup", "rustc", "solc", "swiftc", "tsc", "vue-tsc", "webpack", "xcodebuild",
];
#[rustfmt::skip]
const LINTERS: &[&str] = &[
    "biome", "eslint", "flake8", "golangci-lint", "mypy", "phpstan", "pre-commit", "pylint", "pyright", "rubocop",
    "ruff", "shellcheck", "stylelint",
];
#[rustfmt::skip]
const INTERPRETERS: &[&str] = &[
    "bash", "java", "julia", "lua", "node", "nodemon", "perl", "php", "powershell", "pwsh", "py", "python", "rscript",
    "ruby", "sh", "ts-node", "tsx", "zsh",
];
#[rustfmt::skip]
const SERVERS_AND_CLIENTS: &[&str] = &[
    "curl", "electron", "flask", "gunicorn", "http", "http-server", "invoke-restmethod", "invoke-webrequest", "irm",
    "iwr", "live-server", "serve", "streamlit", "uvicorn",
];
/// Their first operands name a task.
#[rustfmt::skip]
const TASK_RUNNERS: &[&str] = &[
    "bun", "cargo", "composer", "dart", "deno", "dotnet", "expo", "flutter", "forge", "go", "gradle", "gradlew",
    "hardhat", "just", "make", "mix", "mvn", "mvnw", "next", "ng", "npm", "nx", "playwright", "pnpm", "rails", "rake",
    "react-scripts", "sbt", "swift", "terraform", "turbo", "vite", "yarn",
];
/// With one of these, a program tries nothing.
#[rustfmt::skip]
const IDLE_FLAGS: &[&str] = &[
    "--co", "--collect-only", "--dry-run", "--fixtures", "--help", "--init", "--list", "--list-tests", "--listTests",
    "--markers", "--no-run", "--version", "-h", "-list", "-version",
];

impl Step {
    /// Whether it only asks for a version, for help or for a list.
    pub fn tries_nothing(&self) -> bool {
        let asks_version = matches!(&self.args[..], [flag] if is_among(flag, &["-v", "version"]))
            && (!self.is_any(TESTERS) || self.args[0] == "-V");
        asks_version
            || self.program == "make" && self.has_arg("-n")
            || self
                .args
                .iter()
                .any(|arg| IDLE_FLAGS.contains(&arg.as_str()))
    }

    pub fn verification_kind(&self) -> Option<VerificationKind> {
        if self.tries_nothing() || self.deploys() {
            return None;
        }
        let program = self.without_version();
        match program {
            "docker" | "docker-compose" | "podman" => self.kind_in_a_container(),
            _ if TASK_RUNNERS.contains(&program) => self.kind_of_a_task(),
            "node" if self.has_arg("--test") => Some(VerificationKind::Test),
            "node" | "php" | "bash" | "sh"
                if ["--check", "-l", "-n"].iter().any(|it| self.has_arg(it)) =>
            {
                Some(VerificationKind::Build)
            }
            _ if INTERPRETERS.contains(&program) => self.kind_of_a_script(),
            _ if self.opens_a_page() => Some(VerificationKind::Run),
            "curl" if self.has_short_flag('o') || self.has_short_flag('O') => None,
            "ruff" | "biome" if self.operands().next() == Some("format") => None,
            _ => {
                of_a_tool(&self.program).or_else(|| self.is_local.then(|| of_a_file(&self.program)))
            }
        }
    }

    fn kind_of_a_script(&self) -> Option<VerificationKind> {
        let target = self.operands().next()?;
        let is_a_module = self.args.iter().any(|arg| arg == "-m");
        match target {
            _ if self.edits_in_place() => None,
            "pip" | "venv" | "ensurepip" | "black" | "isort" | "json.tool" if is_a_module => None,
            "manage.py" | "artisan" if self.operands().nth(1) == Some("test") => {
                Some(VerificationKind::Test)
            }
            _ if FileKind::of(target) == FileKind::Code => Some(of_a_file(target)),
            _ => of_a_tool(target).or(Some(VerificationKind::Run)),
        }
    }

    fn kind_of_a_task(&self) -> Option<VerificationKind> {
        let is_script_runner = self.is_any(&["npm", "pnpm", "yarn", "bun"]);
        let skips_tests = self.has_arg("-DskipTests") || self.has_arg("-x") && !is_script_runner;
        let of_task = |task: &str| {
            let has = |names: &[&str]| {
                task.split([':', '-', '_'])
                    .any(|word| names.contains(&word))
            };
            match task {
                "check" if self.program == "cargo" => Some(VerificationKind::Build),
                "check" | "verify" if !is_script_runner && !skips_tests => {
                    Some(VerificationKind::Test)
                }
                "install" if self.is_any(&["mvn", "mvnw"]) => Some(VerificationKind::Build),
                _ if has(&["test", "tests", "t", "nextest", "spec", "e2e", "coverage"])
                    && !skips_tests =>
                {
                    Some(VerificationKind::Test)
                }
                _ if has(&[
                    "build",
                    "compile",
                    "package",
                    "assemble",
                    "typecheck",
                    "tsc",
                    "verify",
                    "all",
                ]) =>
                {
                    Some(VerificationKind::Build)
                }
                _ if has(&["lint", "clippy", "vet", "analyze", "check", "validate"]) => {
                    Some(VerificationKind::Lint)
                }
                _ if has(&[
                    "run", "start", "dev", "serve", "server", "preview", "bootRun", "plan",
                ]) =>
                {
                    Some(VerificationKind::Run)
                }
                _ => of_a_tool(task),
            }
        };
        let mut tasks = self
            .operands()
            .filter(|it| !it.starts_with('+') && !it.contains('/'));
        let Some(first) = tasks.next() else {
            return match &*self.program {
                "make" => Some(VerificationKind::Build),
                "vite" | "next" => Some(VerificationKind::Run),
                _ => None,
            };
        };
        match first {
            _ if self.installs() => None,
            "run" | "run-script" | "task" if is_script_runner || self.program == "deno" => {
                let script = tasks.next()?;
                let is_a_chore = ["format", "clean", "deploy", "generate", "release"]
                    .iter()
                    .any(|it| script.contains(it));
                of_task(script).or((!is_a_chore).then_some(VerificationKind::Run))
            }
            _ if self.is_any(&[
                "make", "just", "rake", "mvn", "mvnw", "gradle", "gradlew", "sbt",
            ]) || is_script_runner =>
            {
                [first].into_iter().chain(tasks).filter_map(of_task).max()
            }
            _ => of_task(first),
        }
    }

    fn kind_in_a_container(&self) -> Option<VerificationKind> {
        let verb = self
            .operands()
            .find(|it| ["build", "exec", "run", "up", "down", "logs", "ps"].contains(it))?;
        let inside = self.operands().skip_while(|it| *it != verb).skip(1);
        match verb {
            "build" => Some(VerificationKind::Build),
            "up" => Some(VerificationKind::Run),
            "exec" | "run" => inside
                .filter_map(|word| {
                    of_a_tool(word).or((word == "test").then_some(VerificationKind::Test))
                })
                .max(),
            _ => None,
        }
    }

    fn without_version(&self) -> &str {
        self.program
            .trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
    }

    /// In the user's browser, out of the log's sight.
    pub fn opens_a_page(&self) -> bool {
        let is_a_page = |it: &str| it.ends_with(".html") || it.contains("://localhost");
        self.is_any(&["open", "start", "xdg-open", "start-process"])
            && self.operands().any(is_a_page)
    }

    /// Whether it runs a file of the project, and no tool.
    pub fn runs_a_script(&self) -> bool {
        let is_given_one = INTERPRETERS.contains(&self.without_version())
            && self
                .operands()
                .next()
                .is_some_and(|it| FileKind::of(it) == FileKind::Code);
        is_given_one && !self.has_arg("--test")
            || self.is_local && FileKind::of(&self.program) == FileKind::Code
    }

    /// A script on the command line itself, which is how a model gets round having no editor.
    pub fn runs_a_script_that_writes(&self, line: &str) -> bool {
        let writes = || {
            pattern!(r#"\.write_(?:text|bytes)\(|writeFileSync\(|File\.write\(|open\([^()]*, ?["'][wa]b?["']"#).is_match(line)
        };
        let names_a_scratch_file =
            || line.split(['"', '\'', ' ']).any(path::is_temporary) || line.contains("tempfile");
        INTERPRETERS.contains(&self.without_version())
            && !self.runs_a_script()
            && (line.contains("rite") || line.contains("open("))
            && writes()
            && !names_a_scratch_file()
    }

    /// Whether a package manager is told to change the manifest of this name. A bare `npm install` changes none.
    pub fn keeps_manifest(&self, name: &str) -> bool {
        let managers: &[&str] = match &*name.to_ascii_lowercase() {
            "package.json" => &["npm", "pnpm", "yarn", "bun"],
            "cargo.toml" => &["cargo"],
            "pyproject.toml" => &["uv", "poetry", "pdm"],
            "go.mod" => &["go"],
            "composer.json" => &["composer"],
            "pubspec.yaml" => &["flutter", "dart"],
            _ => &[],
        };
        self.is_any(managers)
            && self.verification_kind().is_none()
            && self.operands().nth(1).is_some()
    }

    pub fn deploys(&self) -> bool {
        let is_the_verb = |word: &str| {
            word == "deploy"
                || word.starts_with("deploy:")
                || word == "publish" && self.is_any(&["npm", "cargo", "pnpm", "yarn"])
        };
        !self.is_housekeeping()
            && (self.program.starts_with("deploy")
                || self.program == "vercel" && self.has_arg("--prod")
                || self.operands().take(3).any(is_the_verb))
    }

    /// Whether it shows what a program that runs elsewhere has printed.
    pub fn shows_a_log(&self) -> bool {
        self.operands().take(4).any(|word| word == "logs") && !self.is_housekeeping()
            || self.program == "journalctl"
    }

    pub fn installs(&self) -> bool {
        let mut words = self
            .operands()
            .skip_while(|word| word.starts_with("pip") || *word == "pub");
        let verb = words.next().unwrap_or_default();
        match self.without_version() {
            "npm" | "pnpm" | "bun" => ["install", "i", "add", "ci"].contains(&verb),
            "yarn" => ["", "install", "add"].contains(&verb) && !self.has_arg("--version"),
            "python" | "py" => self.operands().next() == Some("pip") && verb == "install",
            "pip" | "pipx" | "conda" | "gem" | "brew" | "apt" | "apt-get" | "dnf" | "yum"
            | "choco" | "winget" => verb == "install",
            "uv" | "poetry" | "pdm" | "pipenv" | "cargo" | "bundle" => {
                ["add", "install", "sync"].contains(&verb)
            }
            "go" | "flutter" | "dart" => ["get", "add"].contains(&verb),
            "composer" => ["install", "require"].contains(&verb),
            "dotnet" => verb == "add" && words.any(|it| it == "package"),
            _ => false,
        }
    }
}

fn of_a_tool(name: &str) -> Option<VerificationKind> {
    let groups = [
        (TESTERS, VerificationKind::Test),
        (BUILDERS, VerificationKind::Build),
        (LINTERS, VerificationKind::Lint),
        (SERVERS_AND_CLIENTS, VerificationKind::Run),
    ];
    groups
        .into_iter()
        .find_map(|(tools, trial)| tools.contains(&name).then_some(trial))
}

fn of_a_file(path: &str) -> VerificationKind {
    if file_kind::is_test(path) {
        VerificationKind::Test
    } else {
        VerificationKind::Run
    }
}

impl VerificationKind {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Test => "test run",
            other => other.name(),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Run => "run",
            Self::Lint => "lint",
            Self::Build => "build",
            Self::Test => "test",
        }
    }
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
