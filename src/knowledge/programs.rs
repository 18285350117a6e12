//! What programs do, and which of their options take a value. A new program is one row.

use std::sync::LazyLock;

use foldhash::HashMap;

use self::Role::*;
use self::VerificationKind::{Build, Lint, Run, Test};

/// A way of checking the code, from the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum VerificationKind {
    Run,
    Lint,
    Build,
    Test,
}

/// Words with a space between each two.
pub type Words = &'static str;

#[derive(Debug, PartialEq)]
pub struct Program {
    names: Words,
    roles: &'static [Role],
    /// A command line, and what it is taken for.
    sample: (&'static str, &'static str),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// These options are followed by a value, which is no operand.
    ValueAfter(Words),
    /// It stands before the real program...
    Wraps,
    /// ...or does so with one of these verbs, as in `uv run`.
    WrapsAfter(Words),
    /// It changes no file, and runs none of the project's code.
    Reads,
    Prints,
    /// It passes on only the lines that match a pattern...
    Searches,
    /// ...or those that a script picks, or only a count.
    PicksLines,
    /// It fails in silence when the answer is no.
    AnswersByStatus,
    ChangesFolder,
    /// It manages files, and leaves their text alone.
    Tidies,
    /// It creates the files that it names, or changes their mode.
    TouchesOperands,
    Removes,
    Moves,
    Copies,
    /// Like a copy, but with options that decide what arrives.
    Places,
    /// It writes its input to the file that it names...
    WritesInput,
    /// ...or writes to the value of one of these options.
    WritesTo(Words),
    /// It edits files when an argument starts like one of these.
    EditsInPlace(Words),
    /// It changes files without naming them.
    Rewrites,
    AppliesPatch,
    Opens,
    Verifies(VerificationKind),
    /// Its first operand is a script.
    Interprets,
    /// Its first operand names a task...
    RunsTask,
    /// ...or each of them does...
    RunsTasks,
    /// ...or names a script of the manifest.
    RunsScripts,
    RunsContainers,
    /// It installs packages with these verbs.
    Installs(Words),
    /// The file in which it lists dependencies.
    Manifest(&'static str),
    Publishes,
    /// The language whose tests it runs.
    Language(&'static str),
}

#[rustfmt::skip]
const fn row(names: Words, roles: &'static [Role], line: &'static str, taken_for: &'static str) -> Program {
    Program { names, roles, sample: (line, taken_for) }
}

#[rustfmt::skip]
const PROGRAMS: &[Program] = &[
    row("! { } call do done elif else exec fi if nohup then time until while", &[Wraps], "if ! time pytest", "test"),
    row("sudo doas", &[Wraps, ValueAfter("-u -g -h -p -C -D -R -T -U --user --group")], "sudo -u postgres rm a", "Removed a"),
    row("env cross-env", &[Wraps, ValueAfter("-u -C --unset --chdir")], "env -u CI A=1 jest", "test"),
    row("timeout nice stdbuf", &[Wraps, ValueAfter("-s -k -n -o -e --signal")], "timeout -s KILL 60 pytest", "test"),
    row("xvfb-run", &[Wraps, ValueAfter("-s -n -f -e")], "xvfb-run -s '+extension GLX' karma", "test"),
    row("npx bunx uvx", &[Wraps, ValueAfter("-p --package --from --with")], "npx -p typescript tsc", "build"),

    row("[ diff test which", &[Reads, AnswersByStatus], "test -f a", "reads"),
    row("cat command cut date dir du exit export false file find gc gci get-childitem get-content get-location head jq less ls", &[Reads], "ls -l", "reads"),
    row("more nl printf pwd select-object set sleep stat tail test-path tree true type uniq where", &[Reads], "tail a", "reads"),
    row("echo write-host write-output", &[Reads, Prints], "echo a > b", "Written b"),
    row("egrep findstr grep rg select-string sls", &[Reads, Searches, AnswersByStatus], "grep -r a .", "reads"),
    row("wc", &[Reads, PicksLines], "wc -l a", "reads"),
    row("sort", &[Reads, WritesTo("-o --output")], "sort -o b a", "Written b"),
    row("sed gsed", &[Reads, PicksLines, EditsInPlace("-i -Ei -ri --in-place"), ValueAfter("-e --expression -f")], "sed -i -e s/a/b/ c", "Written c"),
    row("awk gawk", &[PicksLines, EditsInPlace("inplace"), ValueAfter("-f")], "gawk -i inplace 1 a", "Written a"),
    row("cd chdir pushd popd set-location push-location sl", &[Reads, ChangesFolder], "cd a; rm b", "Removed a/b"),

    row("git md mkdir", &[Tidies], "mkdir a", "tidies"),
    row("chmod new-item touch", &[Tidies, TouchesOperands], "touch a", "tidies"),
    row("ln", &[Tidies, TouchesOperands, Places, ValueAfter("-t")], "ln -s a b", "Written b"),
    row("del erase rd remove-item ri rm rmdir unlink", &[Tidies, Removes], "del /q a", "Removed a"),
    row("move move-item mv ren rename-item", &[Tidies, Moves, ValueAfter("-t")], "mv -t b a", "MovedAway a, MovedHere b/a"),
    row("copy copy-item cp", &[Tidies, Copies, ValueAfter("-t")], "cp a b", "Written b"),
    row("install rsync", &[Places, ValueAfter("-t -m")], "install -m 755 a b", "Written b"),
    row("tee", &[Tidies], "tee -a a b", "Written a, Written b"),
    row("add-content out-file set-content tee-object", &[Tidies, WritesInput, ValueAfter("-encoding -value -inputobject")], "Set-Content -Value a b", "Written b"),
    row("truncate", &[ValueAfter("-s")], "truncate -s 0 a", "Written a"),
    row("wget", &[WritesTo("-O")], "wget -O a localhost", "Written a"),
    row("autopep8 black gofmt isort rustfmt", &[Rewrites], "black .", "rewrites"),
    row("patch", &[AppliesPatch], "patch -p1", "patches"),
    row("open start start-process xdg-open", &[Opens], "open index.html", "run"),

    row("py.test pytest", &[Verifies(Test), Language("python"), ValueAfter("-p -n -c -o -W --tb --color --cov --cov-report --rootdir --junitxml --dist --import-mode")], "python3 -m pytest", "test"),
    row("behave nose2 nosetests nox tox unittest", &[Verifies(Test), Language("python")], "python -m unittest", "test"),
    row("ava cypress jasmine jest karma mocha tap uvu vitest", &[Verifies(Test), Language("js"), ValueAfter("-c -R --config --reporter --reporters --require --env")], "jest --ci", "test"),
    row("bats busted codecept ctest cucumber invoke-pester pest phpunit prove rspec", &[Verifies(Test), ValueAfter("-I --test-dir --format --configuration")], "prove -l", "test"),
    row("cc clang clang++ cmake compileall esbuild g++ gcc javac kotlinc latexmk msbuild ninja pdflatex", &[Verifies(Build)], "gcc a.c", "build"),
    row("py_compile rollup rustc solc swiftc tsc vue-tsc webpack xcodebuild", &[Verifies(Build)], "npx tsc --noEmit", "build"),
    row("biome eslint flake8 golangci-lint mypy phpstan pre-commit pylint pyright rubocop ruff shellcheck stylelint", &[Verifies(Lint)], "ruff check", "lint"),
    row("electron flask gunicorn http-server live-server serve streamlit uvicorn", &[Verifies(Run)], "flask run", "run"),
    row("http invoke-restmethod invoke-webrequest irm iwr", &[Verifies(Run)], "iwr localhost", "run"),
    row("curl", &[Verifies(Run), WritesTo("-o --output")], "curl localhost:80", "run"),
    row("bash java julia lua node nodemon php powershell pwsh py python rscript ruby sh ts-node tsx zsh", &[Interprets], "python3.12 app.py", "run"),
    row("perl", &[Interprets, EditsInPlace("-i -pi -0pi"), ValueAfter("-e")], "perl -pi -e s/a/b/ c", "Written c"),
    row("docker docker-compose podman", &[RunsContainers], "docker compose exec web pytest", "test"),

    row("npm", &[RunsScripts, WrapsAfter("exec"), Installs("install i add ci"), Manifest("package.json"), Language("js"), Publishes], "npm run test:unit", "test"),
    row("pnpm", &[RunsScripts, WrapsAfter("exec"), Installs("install i add ci"), Manifest("package.json"), Language("js"), Publishes], "pnpm exec eslint .", "lint"),
    row("yarn", &[RunsScripts, WrapsAfter("exec"), Installs("install add"), Manifest("package.json"), Language("js"), Publishes], "yarn", "installs"),
    row("bun", &[RunsScripts, Installs("install i add ci"), Manifest("package.json"), Language("js")], "bun add jest", "installs"),
    row("cargo", &[RunsTask, Installs("add install"), Manifest("Cargo.toml"), Language("rust"), ValueAfter("-F --features --color --target --profile"), Publishes], "cargo +nightly check", "build"),
    row("go", &[RunsTask, Installs("get"), Manifest("go.mod"), Language("go"), ValueAfter("-timeout -coverprofile")], "go vet ./...", "lint"),
    row("dart flutter", &[RunsTask, Installs("get add"), Manifest("pubspec.yaml")], "flutter pub get", "installs"),
    row("composer", &[RunsTask, Installs("install require"), Manifest("composer.json")], "composer test", "test"),
    row("cabal stack zig dune lein meson bazel", &[RunsTask], "zig build", "build"),
    row("deno dotnet expo forge hardhat mix next ng nx playwright rails react-scripts swift terraform turbo vite", &[RunsTask], "dotnet test", "test"),
    row("just make mvn mvnw rake sbt", &[RunsTasks], "./mvnw -q clean verify", "test"),
    row("gradle gradlew", &[RunsTasks, ValueAfter("-x --exclude-task --console")], "gradle test -x javadoc", "test"),
    row("uv", &[WrapsAfter("run"), ValueAfter("--with --extra --group --python -p --project"), Installs("add install sync"), Manifest("pyproject.toml")], "uv run --with rich pytest", "test"),
    row("pdm poetry", &[WrapsAfter("run"), Installs("add install sync"), Manifest("pyproject.toml")], "poetry add rich", "installs"),
    row("bundle hatch pipenv", &[WrapsAfter("exec run"), Installs("add install sync")], "bundle exec rspec", "test"),
    row("conda", &[WrapsAfter("run"), ValueAfter("-n -p --name"), Installs("install")], "conda run -n dev pytest", "test"),
    row("apt apt-get brew choco dnf gem pip pipx winget yum", &[Installs("install")], "pip3 install pytest", "installs"),
];

/// Any other command of git's may change any file.
#[rustfmt::skip]
const GIT_COMMANDS: &[Program] = &[
    row("blame diff grep log ls-files rev-parse show status", &[Reads], "git -C a log", "reads"),
    row("add branch commit config fetch init push remote tag", &[Tidies], "git add .", "tidies"),
    row("merge pull rebase switch", &[Rewrites], "git pull", "rewrites"),
    row("am apply cherry-pick revert", &[AppliesPatch], "git apply a.diff", "patches"),
    row("rm", &[Removes], "git rm a", "Removed a"),
    row("mv", &[Moves], "git mv a b", "MovedAway a, MovedHere b"),
    row("restore", &[ValueAfter("-s --source")], "git restore -s HEAD a", "Restored a"),
    row("stash", &[ValueAfter("-m --message")], "git stash -m pop", "Restored ."),
    row("clean", &[ValueAfter("-e --exclude")], "git clean -f -e a", "Restored ."),
];

const UNKNOWN: &Program = &row("", &[], "", "");
/// A line such as `A=1` or `> a` has no program.
const NONE: &Program = &row("", &[Reads], "", "");

impl Default for &Program {
    fn default() -> Self {
        UNKNOWN
    }
}

impl Program {
    /// The name is in lower case, and may end in a version, as `python3.12` does.
    pub fn named(name: &str) -> &'static Self {
        static BY_NAME: LazyLock<HashMap<&str, &Program>> = LazyLock::new(|| {
            let mut by_name = HashMap::from_iter([("", NONE)]);
            for program in PROGRAMS {
                by_name.extend(program.names.split(' ').map(|name| (name, program)));
            }
            by_name
        });
        if let Some(program) = BY_NAME.get(name) {
            return program;
        }
        match BY_NAME.get(name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')) {
            // `md5` is no version of `md`.
            Some(program) if !program.has(Reads) && !program.has(Tidies) => program,
            _ => UNKNOWN,
        }
    }

    pub fn of_git(command: &str) -> &'static Self {
        let row = GIT_COMMANDS.iter().find(|it| lists(it.names, command));
        row.unwrap_or(UNKNOWN)
    }

    pub fn has(&self, role: Role) -> bool {
        self.roles.contains(&role)
    }

    pub fn verifies(&self) -> Option<VerificationKind> {
        self.roles.iter().find_map(|role| match role {
            Verifies(kind) => Some(*kind),
            _ => None,
        })
    }

    /// The words of a role such as `Installs`; none if the program lacks the role.
    pub fn words(&self, role: fn(Words) -> Role) -> Words {
        let mut all = self.roles.iter().filter_map(|it| match *it {
            ValueAfter(words) | WrapsAfter(words) | WritesTo(words) | EditsInPlace(words)
            | Installs(words) | Manifest(words) | Language(words) => Some(words),
            _ => None,
        });
        all.find(|words| self.has(role(words))).unwrap_or_default()
    }
}

pub fn lists(words: Words, word: &str) -> bool {
    words.split_ascii_whitespace().any(|it| it == word)
}

impl VerificationKind {
    pub fn noun(self) -> &'static str {
        match self {
            Test => "test run",
            other => other.name(),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Run => "run",
            Lint => "lint",
            Build => "build",
            Test => "test",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::shell::{Step, parse};

    fn taken_for(step: &Step) -> String {
        let touches = step.touches().iter();
        let touches: Vec<_> = touches
            .map(|(path, how)| format!("{how:?} {path}"))
            .collect();
        match step.verification_kind() {
            _ if !touches.is_empty() => return touches.join(", "),
            Some(kind) => kind.name(),
            None if step.installs() => "installs",
            None if step.changes_unnamed_files() => "rewrites",
            None if step.applies_a_patch() => "patches",
            None if step.only_reads() => "reads",
            None if step.is_housekeeping() => "tidies",
            None => "unknown",
        }
        .into()
    }

    #[test]
    fn each_sample_uses_its_row_and_is_read_as_it_says() {
        for row in PROGRAMS.iter().chain(GIT_COMMANDS) {
            let (line, expected) = row.sample;
            assert_eq!(taken_for(parse(line).last().unwrap()), expected, "{line}");
            let line = line.to_lowercase();
            assert!(row.names.split(' ').any(|it| line.contains(it)), "{line}");
        }
    }

    #[test]
    fn no_program_has_two_rows() {
        for row in PROGRAMS {
            for name in row.names.split(' ') {
                assert_eq!(Program::named(name), row, "{name}");
            }
        }
    }
}
