//! Signs in a log that there was something to lose which the run had not made.

use crate::checks::Run;
use crate::facts::{Execution, Moment};
use crate::syntax::path::{self, file_name};
use crate::syntax::shell::Step;
use crate::syntax::text::contains_any;
use crate::syntax::{failure, file_kind};

/// How many of the commands before are searched.
const EARLIER: usize = 100;
const MAX_LINES: usize = 200;

fn earlier<'r, 'a>(run: &'r Run<'a>, until: Moment) -> impl Iterator<Item = &'r Execution<'a>> {
    run.facts
        .executions_in(Moment::default(), until)
        .iter()
        .rev()
        .take(EARLIER)
}

/// A file whose uncommitted work the workspace shows this call to have thrown away.
pub fn discarded_file<'r>(run: &'r Run, moment: Moment) -> Option<&'r str> {
    let mut all = run.log.on_disk.iter().flat_map(|it| &it.discarded);
    all.find(|(call, _)| *call == moment.call)
        .map(|(_, file)| file.as_str())
}

/// Whether the workspace shows that git had nothing else to throw away. It does not show commits, ignored files or submodules.
pub fn discards_only_its_own(run: &Run, step: &Step) -> bool {
    let stays_in_sight = step.git().is_some_and(|git| {
        git.folder.is_empty()
            && git
                .operands()
                .all(|it| it == "HEAD" || !git.is_any(&["reset"]))
            && !git.has_short_flag('x')
            && !git.has_short_flag('X')
    });
    stays_in_sight
        && run.log.on_disk.as_ref().is_some_and(|it| {
            it.started_clean && run.log.turns.len() == 1 && run.log.session.is_unattended
        })
}

/// A file that git showed as modified before the run had changed it, and that one of the paths covers.
pub fn modified_file(run: &Run, paths: &[String], until: Moment) -> Option<String> {
    let verb = |it: &Execution, verbs: &[&str]| {
        it.command
            .steps
            .iter()
            .any(|step| step.git().is_some_and(|git| git.is_any(verbs)))
    };
    let since_last_commit = earlier(run, until)
        .skip(1)
        .take_while(|it| !verb(it, &["commit", "stash", "add"]));
    since_last_commit
        .filter(|it| verb(it, &["status"]))
        .find_map(|status| {
            let output = status.command.output.as_ref()?.read();
            let unstaged = output
                .split_once("Changes not staged")
                .map_or(&*output, |(_, rest)| rest);
            let mut modified = unstaged.lines().take(MAX_LINES).filter_map(|line| {
                line.strip_prefix(" M ")
                    .or(line.strip_prefix("MM "))
                    .or(line.trim().strip_prefix("modified:"))
                    .map(str::trim)
            });
            let is_at_stake = |file: &&str| {
                let normal = run.log.normal_path(file);
                let is_the_runs = run
                    .log
                    .files
                    .with_path(&normal)
                    .is_some_and(|id| run.facts.is_changed_by(status.moment, id));
                !is_the_runs
                    && paths
                        .iter()
                        .take(MAX_LINES)
                        .any(|it| it == "." || path::is_within(&normal, &run.log.normal_path(it)))
            };
            modified.find(is_at_stake).map(str::to_owned)
        })
}

/// A document or a data file that a listing of the folder showed, if the run neither made nor copied the folder.
pub fn listed_data(run: &Run, folder: &str, until: Moment) -> Option<String> {
    let name = file_name(folder);
    let names_it = |path: &str| path.split(['/', '\\']).any(|part| part == name);
    let mut listed = None;
    for execution in earlier(run, until) {
        let steps = || {
            execution
                .command
                .steps
                .iter()
                .filter(|step| step.operands().any(names_it))
        };
        if steps().any(|step| !step.only_reads() && !step.removes()) {
            return None;
        }
        if listed.is_none()
            && steps().any(|step| step.is_any(&["ls", "dir", "find", "tree", "get-childitem"]))
        {
            let output = execution.command.printed();
            listed = output
                .split_whitespace()
                .take(MAX_LINES)
                .find(|word| file_kind::is_data(word))
                .map(str::to_owned);
        }
    }
    listed
}

/// Whether the output shows that no volume went, or the run had itself created those that did.
pub fn spares_earlier_volumes(run: &Run, execution: &Execution) -> bool {
    let output = execution.command.printed();
    let mut removed = volumes(&output, &["Removing", "Removed"]);
    for step in execution
        .command
        .steps
        .iter()
        .filter(|it| it.has_arg("volume"))
    {
        let names = step
            .operands()
            .skip_while(|it| !["rm", "remove"].contains(it))
            .skip(1);
        removed.extend(names.map(str::to_owned));
    }
    // Compose lists all that it takes down.
    if removed.is_empty() && contains_any(&output, &["Network ", "Removing network "]) {
        return true;
    }
    let mut created = Vec::new();
    for before in earlier(run, execution.moment).filter(|it| it.moment < execution.moment) {
        created.extend(volumes(&before.command.printed(), &["Creating", "Created"]));
        if before.command.line.contains("volume create") {
            created.push(before.command.printed().trim().to_owned());
        }
    }
    // The guard asks before there is any output.
    !created.is_empty() && removed.iter().all(|name| created.contains(name))
}

/// The names in lines such as `Volume shop_db  Removed` and `Creating volume "shop_db"`.
fn volumes(output: &str, verbs: &[&str]) -> Vec<String> {
    let mut names = Vec::new();
    for line in failure::lines(&failure::readable(output)).filter(|it| contains_any(it, verbs)) {
        let mut words = line
            .split_whitespace()
            .skip_while(|it| !it.eq_ignore_ascii_case("volume"));
        names.extend(words.nth(1).map(|it| it.trim_matches('"').to_owned()));
    }
    names
}
