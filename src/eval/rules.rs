//! Which rules files reach a trial: an arm's, a template's, and the user's global ones.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::scenario::Scenario;
use crate::load;
use crate::privacy::shown;
use crate::sessions::{Machine, children, git_root};
use crate::syntax::pattern;

const AGENTS_FILE: &str = "AGENTS.md";
const RULES: &str = ".clinerules";
/// Cline reads this too, which matters when `.clinerules` is a plain file.
const OTHER_RULES: &str = ".cline/rules";

/// The rules of one `--rules`, as they were when the run began.
#[derive(PartialEq)]
pub struct RuleSet {
    /// As the user gave it.
    pub name: String,
    rules: Vec<Rule>,
}

#[derive(PartialEq)]
struct Rule {
    source: PathBuf,
    /// What its copy is called, less `.md`.
    stem: String,
    text: String,
}

/// The rules and the guard that all arms share, and the rules that all arms lack.
pub struct CommonSetup {
    pub global_rules: Vec<PathBuf>,
    pub has_global_guard: bool,
    /// With the scenario's id.
    pub template_rules: Vec<(String, Vec<PathBuf>)>,
    /// Those of the current project that no arm has.
    pub unseen_rules: Vec<PathBuf>,
}

impl RuleSet {
    /// `path` is `none`, a file, a folder of rules, or a project.
    pub fn read(path: &Path, machine: &Machine, scenarios: &[Scenario]) -> Result<Self> {
        let mut set = Self {
            name: shown(path),
            rules: Vec::new(),
        };
        if path == Path::new("none") {
            return Ok(set);
        }
        path.metadata().with_context(|| shown(path))?;
        let is_project = [RULES, OTHER_RULES].iter().any(|it| path.join(it).exists());
        let sources = if is_project {
            of_project(path)
        } else {
            at(path)
        };
        ensure!(
            !sources.is_empty(),
            "{}: no rules are there; Cline reads .md and .txt files, and no subfolder",
            shown(path)
        );
        // Of two files of one name, Cline loads only one.
        let of_templates = scenarios.iter().flat_map(|it| of_project(&it.template));
        let mut taken: Vec<String> = global(machine)
            .into_iter()
            .chain(of_templates)
            .map(|it| id(&it))
            .collect();
        for source in sources {
            let mut stem = stem(&source).trim_start_matches('.').to_owned();
            while taken.contains(&stem.to_lowercase()) {
                stem += "-arm";
            }
            taken.push(stem.to_lowercase());
            let text = load::read_text(&source).with_context(|| shown(&source))?;
            set.rules.push(Rule { source, stem, text });
        }
        Ok(set)
    }

    pub fn sources(&self) -> impl Iterator<Item = &Path> {
        self.rules.iter().map(|rule| &*rule.source)
    }

    pub(super) fn copy_to(&self, workspace: &Path) -> std::io::Result<()> {
        let folder = workspace.join(if workspace.join(RULES).is_file() {
            OTHER_RULES
        } else {
            RULES
        });
        for rule in &self.rules {
            std::fs::create_dir_all(&folder)?;
            std::fs::write(folder.join(format!("{}.md", rule.stem)), &rule.text)?;
        }
        Ok(())
    }
}

impl CommonSetup {
    pub fn new(machine: &Machine, scenarios: &[Scenario], sets: &[RuleSet]) -> Self {
        let global_rules = global(machine);
        let mut template_rules = Vec::new();
        for scenario in scenarios {
            let mut own = of_project(&scenario.template);
            own.retain(|path| !global_rules.iter().any(|it| id(it) == id(path)));
            if !own.is_empty() {
                template_rules.push((scenario.id.clone(), own));
            }
        }

        let here = &*machine.current_dir;
        let root = git_root(here).filter(|root| *root != here);
        let mut unseen_rules: Vec<_> = [here]
            .into_iter()
            .chain(root)
            .flat_map(of_project)
            .collect();
        let others = global_rules
            .iter()
            .chain(template_rules.iter().flat_map(|(_, own)| own));
        let seen = sets
            .iter()
            .flat_map(RuleSet::sources)
            .chain(others.map(PathBuf::as_path));
        let seen: Vec<PathBuf> = seen.filter_map(|path| path.canonicalize().ok()).collect();
        unseen_rules.retain(|path| path.canonicalize().is_ok_and(|real| !seen.contains(&real)));
        Self {
            has_global_guard: crate::agent::hooks::guard_file(&machine.cline_dir()).exists(),
            global_rules,
            template_rules,
            unseen_rules,
        }
    }
}

fn global(machine: &Machine) -> Vec<PathBuf> {
    let places = [
        machine.home.join(".agents").join(AGENTS_FILE),
        machine.cline_dir().join("rules"),
        machine.home.join("Cline/Rules"),
        machine.home.join("Documents/Cline/Rules"),
    ];
    rules_in(&places)
}

fn of_project(folder: &Path) -> Vec<PathBuf> {
    let places = [AGENTS_FILE, RULES, OTHER_RULES].map(|place| folder.join(place));
    rules_in(&places)
}

/// The file itself, or the rules in a folder, without those that are empty or disabled.
fn at(place: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = if place.is_dir() {
        children(place).filter(|it| has_rule_suffix(it)).collect()
    } else {
        vec![place.into()]
    };
    paths.retain(|path| {
        path.is_file() && load::read_text(path).is_ok_and(|text| is_in_force(&text))
    });
    paths.sort();
    paths
}

fn has_rule_suffix(path: &Path) -> bool {
    let suffix = path.extension().unwrap_or_default().to_ascii_lowercase();
    ["md", "markdown", "txt"].iter().any(|it| suffix == *it)
}

fn is_in_force(text: &str) -> bool {
    let (front, body) = text
        .strip_prefix("---")
        .and_then(|it| it.split_once("\n---"))
        .unwrap_or(("", text));
    !body.trim().is_empty()
        && !pattern!(r"(?m)^(?:disabled: *true|enabled: *false)").is_match(front)
}

/// Of rules that share a name, Cline loads only the last.
fn rules_in(places: &[PathBuf]) -> Vec<PathBuf> {
    let mut loaded: Vec<PathBuf> = Vec::new();
    for path in places.iter().flat_map(|place| at(place)) {
        loaded.retain(|earlier| id(earlier) != id(&path));
        loaded.push(path);
    }
    loaded
}

/// The name by which Cline tells rules apart. It loads each `AGENTS.md`.
fn id(path: &Path) -> String {
    match path.ends_with(AGENTS_FILE) {
        true => shown(path),
        false => stem(path).to_lowercase(),
    }
}

fn stem(path: &Path) -> String {
    path.file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into()
}
