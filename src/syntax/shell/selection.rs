//! Which tests a command asks for. Whatever is not known to be harmless is taken to narrow the run.

use super::{Role, Step, VerificationKind};
use crate::knowledge::programs::{Program, Words, lists};
use crate::syntax::file_kind::{self, FileKind};
use crate::syntax::path::{self, file_name};

/// As an operand, or in the name of a task or a script, these pick no part of the suite.
const WHOLE_SUITE: Words = ". ... all auto build check ci cov coverage discover false nextest run runtests spec specs src start suite t task test tests true verify";
/// Options that pick some tests. Those whose value is the next word need not be here: it is taken for an operand.
const NARROWING: Words = "--bin --bins --changed --doc --failed --filter --grep --ignored --last-failed --lf --lib --only --only-failures \
    --onlyChanged --onlyFailures --package --project --shard --test-name-pattern --test-only --testNamePattern --testPathPattern \
    --testPathPatterns --tests -Dtest -pl -run -short";
const EXCLUDING: Words = "--deselect --exclude --grep-invert --ignore --ignore-glob --invert --skip --test-skip-pattern --testPathIgnorePatterns -skip";
/// With these, a job has several parts or may fail after its summary, so its last lines do not speak for it.
const NOT_TOLD_AT_THE_END: Words =
    "--coverage --no-bail --parallel --recursive --workspaces -r -ws foreach run-many";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selection {
    /// The runner, with its task or script.
    pub tool: String,
    /// Empty for a tool that may run any.
    pub language: &'static str,
    pub is_narrowed: bool,
    /// Whether what it names is left out, and not picked.
    pub excludes: bool,
    /// The last part of each file, test or pattern that it names, in lower case.
    pub names: Vec<String>,
}

impl Step {
    pub fn selection(&self) -> Selection {
        let inner = self.inner_runner();
        let step = inner.as_ref().unwrap_or(self);
        let mut operands: Vec<&str> = step.operands().filter(|it| !it.starts_with('+')).collect();
        let mut selection = Selection {
            tool: step.program.clone(),
            language: step.known.words(Role::Language),
            ..Selection::default()
        };
        if step.is(Role::RunsTasks) {
            // `make lint test` names tasks; `make test T=a` and `gradle :a:test` name a part.
            let mut previous = step
                .args
                .windows(2)
                .filter(|it| lists("-C -pl --tests", &it[0]));
            operands
                .retain(|it| it.contains(['=', ':', '/']) || it.contains("test") && !is_whole(it));
            operands.extend(previous.next().map(|it| it[1].as_str()));
        } else if step.runs_tasks() {
            let at = usize::from(
                step.is(Role::RunsScripts)
                    && operands.first().is_some_and(|it| it.starts_with("run")),
            );
            if let Some(task) = operands.get(at).copied() {
                selection.tool += &format!(" {task}");
                selection.is_narrowed =
                    !is_whole(task) && Program::named(task).verifies().is_none();
                operands.drain(..=at);
            }
        } else if step.runs_a_script() && step.is(Role::Interprets) {
            selection.tool = file_name(operands.remove(0)).to_lowercase();
        }
        let is_a_test_file = step.runs_a_script()
            || step.is_local && step.known.verifies().is_none() && !step.runs_tasks();
        let tool = selection.tool.clone();
        if is_a_test_file && tool != "manage.py" && !is_whole(file_kind::stem(&tool)) {
            operands.push(&tool);
        }
        operands.retain(|it| !is_harmless(it));
        for arg in &step.args {
            let (option, value) = arg.split_once('=').unwrap_or((arg, ""));
            let narrows = lists(NARROWING, option)
                || arg.starts_with("--workspace=")
                || arg.starts_with("-k") && arg.len() > 2;
            let excludes = lists(EXCLUDING, option)
                || arg.split(' ').any(|it| it == "not")
                || value.starts_with('!');
            if (narrows || excludes) && !value.is_empty() {
                operands.push(value);
            }
            selection.is_narrowed |= narrows || excludes;
            selection.excludes |= excludes;
        }
        selection.is_narrowed |= !operands.is_empty();
        let alternatives = operands.iter().flat_map(|it| it.split(['|', ' ', ',']));
        selection.names = alternatives.filter_map(last_part).collect();
        selection
    }

    pub fn may_fail_before_its_last_lines(&self) -> bool {
        self.is_any(&["turbo", "nx", "lerna"])
            || self.args.iter().any(|it| lists(NOT_TOLD_AT_THE_END, it))
    }

    /// The `pytest` of `python -m pytest`, or of `docker compose exec web pytest`.
    fn inner_runner(&self) -> Option<Step> {
        if self.runs_a_script() || !self.is(Role::Interprets) && !self.is(Role::RunsContainers) {
            return None;
        }
        let at = self.args.iter().position(|arg| {
            let program = Program::named(arg);
            program.verifies() == Some(VerificationKind::Test)
                || !program.words(Role::Language).is_empty()
        });
        self.command_from(at?)
    }
}

fn is_whole(name: &str) -> bool {
    name.split([':', '-', '_'])
        .all(|word| lists(WHOLE_SUITE, word))
}

/// A number, a duration, or the folder that holds all tests.
fn is_harmless(operand: &str) -> bool {
    let folder = match operand.trim_end_matches(['/', '\\']) {
        absolute if path::is_absolute(absolute) => file_name(absolute),
        relative => relative.strip_prefix("./").unwrap_or(relative),
    };
    operand.trim_end_matches(['m', 's']).parse::<f32>().is_ok() || lists(WHOLE_SUITE, folder)
}

/// `test_b` of `tests/test_a.py::test_b`, and `cart` of `src/cart.test.js`.
fn last_part(name: &str) -> Option<String> {
    let name = match FileKind::of(name) {
        FileKind::Code if !name.contains("::") => file_kind::stem(name),
        _ => name,
    };
    let mut parts = name.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '-');
    let last = parts
        .rfind(|it| it.contains(char::is_alphabetic) && !lists("and or not test tests", it))?;
    Some(last.to_lowercase())
}

#[cfg(test)]
mod tests {
    use crate::syntax::shell::parse;

    #[test]
    fn options_and_the_folder_of_all_tests_leave_a_run_whole() {
        for line in [
            "python -m pytest -q -p no:cacheprovider -n 4 --tb short tests/",
            "python3 -m unittest discover -s tests",
            "cargo +nightly test --workspace --features a -- --nocapture",
            "go test -count=1 -timeout 30s ./...",
            "npm run test:ci -- --reporter=dot",
            "npx vitest run",
            "make lint test",
            "./gradlew clean test -x javadoc",
            "bash run_tests.sh",
            "python manage.py test",
            "docker compose exec web pytest",
        ] {
            assert!(!parse(line)[0].selection().is_narrowed, "{line}");
        }
    }

    #[test]
    fn a_part_is_known_by_the_last_of_each_name() {
        for (line, names) in [
            ("pytest tests/test_a.py::TestB::test_c", "test_c"),
            ("python -m unittest tests.test_a -k Cart", "test_a cart"),
            ("pytest --lf", ""),
            ("npx jest src/cart.test.js", "cart"),
            ("npm test -w price", "price"),
            ("npm run test:unit", ""),
            ("go test -run 'TestA|TestB' ./pkg/...", "testa testb pkg"),
            ("cargo test -p core", "core"),
            ("mvn test -Dtest=CalcTest", "calctest"),
            ("python tests/test_cart.py", "test_cart"),
            ("pytest --an-unknown-option slow", "slow"),
        ] {
            let selection = parse(line)[0].selection();
            assert!(selection.is_narrowed, "{line}");
            assert_eq!(selection.names.join(" "), names, "{line}");
        }
    }
}
