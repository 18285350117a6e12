//! The ways in which a simple command throws work away.

use super::drafts::Base;
use crate::syntax::path;
use crate::syntax::shell::{self, Link, Step, Touch};

#[derive(Debug, PartialEq)]
pub enum Discard {
    /// A path, which may hold wildcards, with all that is below it.
    RemoveTree(String),
    /// Only the files that the path itself stands for.
    RemoveFiles(String),
    Overwrite(String),
    Mirror(Mirror),
    /// With the folder that git runs in.
    Git(String, GitDiscard),
}

#[derive(Debug, PartialEq)]
pub enum GitDiscard {
    /// Every tracked file goes back to a commit.
    Reset,
    /// So do the files of these pathspecs, to a commit or to the index.
    Restore(Vec<String>, Base),
    /// Pathspecs, of which the first may be a branch.
    Checkout(Vec<String>),
    Clean(Clean),
    /// These steps run in each submodule of the pathspecs.
    InSubmodules(Vec<String>, Vec<Step>),
    /// The entry that it names, or `None` for all.
    DropStash(Option<String>),
}

/// `rsync --delete` removes from `target` what `source` does not have.
#[derive(Debug, PartialEq)]
pub struct Mirror {
    pub source: String,
    pub target: String,
    pub spared: Vec<String>,
}

#[derive(Debug, PartialEq)]
pub struct Clean {
    pub pathspecs: Vec<String>,
    pub spared: Vec<String>,
    pub takes_untracked: bool,
    pub takes_ignored: bool,
    pub takes_folders: bool,
    pub takes_repositories: bool,
}

/// `earlier` holds the steps before it on its line.
pub fn discards(step: &Step, earlier: &[Step]) -> Vec<Discard> {
    let mut all = by_program(step, earlier);
    if !step.appends && !follows_a_look(earlier) {
        let files = step.redirects.iter().filter(|it| !it.starts_with("/dev/"));
        all.extend(files.map(|it| Discard::Overwrite(path::join(&step.folder, it))));
    }
    all
}

fn by_program(step: &Step, earlier: &[Step]) -> Vec<Discard> {
    if let Some(git) = step.git() {
        return by_git(&git);
    }
    if step.program == "rsync" {
        return Vec::from_iter(mirror(step).map(Discard::Mirror));
    }
    let trees = step.folders_removed();
    if !trees.is_empty() {
        return trees.into_iter().map(Discard::RemoveTree).collect();
    }
    let mut all = Vec::new();
    for (path, how) in step.touches().iter().cloned() {
        match how {
            Touch::Removed
                if step.program == "find"
                    && (step.has_short_flag('r') || step.has_short_flag('R')) =>
            {
                all.push(Discard::RemoveTree(path));
            }
            // Such an option picks some of the files, or asks about each.
            Touch::Removed if step.has_any_arg(&["-i", "-include", "-filter"]) => {}
            Touch::Removed => all.push(Discard::RemoveFiles(path)),
            Touch::Written | Touch::MovedHere if overwrites(step, earlier) => {
                all.push(Discard::Overwrite(path));
            }
            _ => {}
        }
    }
    all
}

/// A copy or a move that neither spares a file that is there, nor follows a look for one.
fn overwrites(step: &Step, earlier: &[Step]) -> bool {
    let is_careful = ['n', 'i', 'b', 'u']
        .iter()
        .any(|it| step.has_short_flag(*it))
        || step
            .args
            .iter()
            .any(|it| it.starts_with("--") && it != "--force")
        || follows_a_look(earlier);
    step.transfers_files() && step.redirects.is_empty() && !is_careful
}

fn follows_a_look(earlier: &[Step]) -> bool {
    earlier
        .iter()
        .any(|it| it.is_any(&["[", "[[", "test", "test-path"]) || it.then == Link::Or)
}

/// `None` also if what it spares is not on the line.
fn mirror(rsync: &Step) -> Option<Mirror> {
    let has = |start: &str| rsync.args.iter().any(|it| it.starts_with(start));
    let is_unknown = ["--exclude-from", "--filter", "--backup", "--dry-run"];
    if !has("--del") || rsync.has_short_flag('n') || is_unknown.into_iter().any(has) {
        return None;
    }
    let (mut spared, mut places, mut args) = (Vec::new(), Vec::new(), rsync.args.iter());
    while let Some(arg) = args.next() {
        match arg.strip_prefix("--exclude") {
            Some("") => spared.extend(args.next().cloned()),
            Some(pattern) => spared.push(pattern.trim_start_matches('=').to_owned()),
            None if !arg.starts_with('-') => places.push(arg),
            None => {}
        }
    }
    let [source, target] = places[..] else {
        return None;
    };
    // With no slash at its end, the source arrives as a folder in the target.
    let inner = if source.ends_with(['/', '.']) {
        "."
    } else {
        path::file_name(source)
    };
    Some(Mirror {
        source: path::join(&rsync.folder, &format!("{source}/.")),
        target: path::join(&rsync.folder, &format!("{target}/{inner}")),
        spared,
    })
}

fn by_git(git: &Step) -> Vec<Discard> {
    let forces = git.has_arg("--force") || git.has_short_flag('f');
    let words: Vec<String> = git.operands().map(str::to_owned).collect();
    let discard = match (&*git.program, words.first().map(String::as_str)) {
        _ if git.has_any_arg(&["--dry-run", "--patch", "-p"]) => None,
        ("reset", _) if git.has_arg("--hard") => Some(GitDiscard::Reset),
        ("switch", _) if forces || git.has_arg("--discard-changes") => Some(GitDiscard::Reset),
        ("checkout", _) => checkout(git, words, forces),
        ("restore", Some(_)) => restore(git, words),
        ("rm", Some(_)) if forces && !git.has_arg("--cached") && !git.has_short_flag('n') => {
            Some(GitDiscard::Restore(words, Base::LastCommit))
        }
        ("clean", _) => clean(git).map(GitDiscard::Clean),
        ("stash", Some("clear")) => Some(GitDiscard::DropStash(None)),
        ("stash", Some("drop")) => {
            let entry = words.get(1).map_or("0", String::as_str);
            let number = entry.trim_start_matches("stash@{").trim_end_matches('}');
            Some(GitDiscard::DropStash(Some(format!("stash@{{{number}}}"))))
        }
        ("submodule", Some("update" | "deinit")) if forces => Some(reset_submodules(&words[1..])),
        ("submodule", Some("foreach")) => {
            let script = git
                .args
                .iter()
                .skip_while(|it| it.starts_with('-') || *it == "foreach");
            let script = script.cloned().collect::<Vec<_>>().join(" ");
            Some(GitDiscard::InSubmodules(Vec::new(), shell::parse(&script)))
        }
        ("worktree", Some("remove")) if forces => {
            let folders = words[1..].iter().map(|it| path::join(&git.folder, it));
            return folders.map(Discard::RemoveTree).collect();
        }
        _ => None,
    };
    let mut all = Vec::from_iter(discard);
    if all == [GitDiscard::Reset] && git.has_arg("--recurse-submodules") {
        all.push(reset_submodules(&[]));
    }
    all.into_iter()
        .map(|it| Discard::Git(git.folder.clone(), it))
        .collect()
}

fn reset_submodules(pathspecs: &[String]) -> GitDiscard {
    GitDiscard::InSubmodules(pathspecs.into(), shell::parse("git reset --hard"))
}

fn checkout(git: &Step, words: Vec<String>, forces: bool) -> Option<GitDiscard> {
    let dashes = git.args.iter().position(|it| it == "--");
    let pathspecs = dashes.map_or(&[][..], |at| &git.args[at + 1..]);
    let makes_a_branch = git.has_any_arg(&["-b", "--orphan"]);
    match words.len() {
        count if !pathspecs.is_empty() => {
            let base = if count > pathspecs.len() {
                Base::LastCommit
            } else {
                Base::Index
            };
            Some(GitDiscard::Restore(pathspecs.into(), base))
        }
        count if forces && (count == 0 || makes_a_branch) => Some(GitDiscard::Reset),
        count if count == 0 || makes_a_branch => None,
        _ => Some(GitDiscard::Checkout(words)),
    }
}

fn restore(git: &Step, pathspecs: Vec<String>) -> Option<GitDiscard> {
    let in_the_index = git.has_arg("--staged") || git.has_short_flag('S');
    let in_the_files = git.has_arg("--worktree") || git.has_short_flag('W');
    match (in_the_index, in_the_files) {
        (true, false) => None,
        (true, true) => Some(GitDiscard::Restore(pathspecs, Base::LastCommit)),
        (false, _) => Some(GitDiscard::Restore(pathspecs, Base::Index)),
    }
}

fn clean(git: &Step) -> Option<Clean> {
    let short = git
        .args
        .iter()
        .filter(|it| it.starts_with('-') && !it.starts_with("--") && !it.starts_with("-e"));
    let letters: String = short.map(String::as_str).collect();
    let force =
        letters.matches('f').count() + git.args.iter().filter(|it| *it == "--force").count();
    if force == 0 || letters.contains(['n', 'i']) {
        return None;
    }
    let (mut spared, mut args) = (Vec::new(), git.args.iter());
    while let Some(arg) = args.next() {
        match arg.strip_prefix("--exclude").or(arg.strip_prefix("-e")) {
            Some("") => spared.extend(args.next().cloned()),
            Some(pattern) => spared.push(pattern.trim_start_matches('=').to_owned()),
            None => {}
        }
    }
    let only_ignored = letters.contains('X');
    // A pattern adds to what is ignored, so with `-X` only its opposite spares a file.
    spared.retain(|it| it.starts_with('!') == only_ignored);
    let pathspecs: Vec<String> = git.operands().map(str::to_owned).collect();
    Some(Clean {
        spared: spared
            .iter()
            .map(|it| it.trim_start_matches('!').to_owned())
            .collect(),
        takes_untracked: !only_ignored,
        takes_ignored: letters.contains(['x', 'X']),
        takes_folders: letters.contains('d') || !pathspecs.is_empty(),
        takes_repositories: force > 1,
        pathspecs,
    })
}
