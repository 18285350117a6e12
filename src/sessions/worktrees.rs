//! A project's git folder, and the other checkouts that share it, such as those of `cline --worktree`.

use std::path::{Path, PathBuf};

/// The top of the repository that holds `folder`.
pub fn git_root(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|it| it.join(".git").exists())
}

/// The git folder that all worktrees share. A submodule or a worktree has a file that points to it.
pub fn git_folder(root: &Path) -> Option<PathBuf> {
    let own = own_git_folder(root);
    dunce::canonicalize(pointed_to(&own, "commondir").unwrap_or(own))
        .ok()
        .filter(|it| it.is_dir())
}

/// Where git keeps this checkout's index and `HEAD`.
pub fn own_git_folder(root: &Path) -> PathBuf {
    pointed_to(root, ".git").unwrap_or(root.join(".git"))
}

/// The folder that a file of git's in `from` names.
fn pointed_to(from: &Path, file: &str) -> Option<PathBuf> {
    let text = std::fs::read_to_string(from.join(file)).ok()?;
    Some(from.join(text.trim_start_matches("gitdir:").trim()))
}

/// The main checkout first. Git remembers a worktree for a while after its folder has gone.
pub fn worktrees(root: &Path) -> Vec<PathBuf> {
    let Some(folder) = git_folder(root) else {
        return Vec::new();
    };
    let linked = super::children(&folder.join("worktrees")).filter_map(|own| {
        let text = std::fs::read_to_string(own.join("gitdir")).ok()?;
        Some(own.join(text.trim_end()))
    });
    let main = Some(folder.clone()).filter(|it| it.ends_with(".git"));
    let trees = main
        .into_iter()
        .chain(linked)
        .filter_map(|it| Some(it.parent()?.to_owned()));
    trees
        .map(|tree| dunce::canonicalize(&tree).unwrap_or(tree))
        .collect()
}

/// The folder, then the same folder in each worktree.
pub fn in_each_worktree(folder: &Path) -> Vec<PathBuf> {
    let root = git_root(folder).unwrap_or(folder);
    let below = folder.strip_prefix(root).unwrap_or(Path::new(""));
    let others = worktrees(root)
        .into_iter()
        .map(|tree| tree.join(below).components().collect());
    [folder.to_owned()].into_iter().chain(others).collect()
}

/// The same folder in the main checkout, or `folder` itself if it is not in a linked worktree.
pub fn in_main_checkout(folder: &Path) -> PathBuf {
    let is_linked = git_root(folder)
        .and_then(|root| Some(root.join(".git").is_file() && git_folder(root)?.ends_with(".git")));
    let main = in_each_worktree(folder)
        .into_iter()
        .nth(1)
        .filter(|it| is_linked == Some(true) && it.is_dir());
    main.unwrap_or(folder.into())
}
