//! Over random trees and changes, an undo and a redo give back every byte, wherever the undo is stopped.
#![cfg(unix)]

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use bstr::ByteSlice;
use fastrand::Rng;

use super::{Direction, Entry, Plan, Replacement, Scope, Store};
use crate::disk::{self, Access};
use crate::workspace::{ProjectPath, State};

#[derive(Clone, Debug, PartialEq)]
enum Node {
    File(Vec<u8>, u32),
    Link(String),
    Folder,
}

type Tree = BTreeMap<ProjectPath, Node>;

/// Few names, so that files, folders and links often take each other's place.
fn grow(root: &Path, rng: &mut Rng) {
    let odd_name: &[u8] = if cfg!(target_os = "linux") {
        b"caf\xe9"
    } else {
        b"cafe"
    };
    let names: [&[u8]; 4] = [b"a", b"b c", b"100%\n", odd_name];
    for _ in 0..rng.usize(0..14) {
        let parts: Vec<&[u8]> = (0..rng.usize(1..4))
            .map(|_| names[rng.usize(0..4)])
            .collect();
        let path = ProjectPath::new(bstr::join("/", parts)).unwrap();
        let place = path.on_disk(root);
        let is_blocked = path.folders().any(|it| {
            it.on_disk(root)
                .symlink_metadata()
                .is_ok_and(|it| !it.is_dir())
        });
        if is_blocked || place.symlink_metadata().is_ok() {
            continue;
        }
        fs::create_dir_all(place.parent().unwrap()).unwrap();
        if rng.u8(0..5) == 0 {
            std::os::unix::fs::symlink(["a", "..", "gone"][rng.usize(0..3)], place).unwrap();
        } else {
            let length = [0, 1, 20, 20_000][rng.usize(0..4)];
            fs::write(
                &place,
                (0..length).map(|_| rng.u8(0..3)).collect::<Vec<u8>>(),
            )
            .unwrap();
            disk::set_permissions(&place, [0o644, 0o600, 0o755, 0o444][rng.usize(0..4)]).unwrap();
        }
    }
}

fn read(root: &Path) -> Tree {
    let mut tree = Tree::new();
    for entry in walkdir::WalkDir::new(root).min_depth(1) {
        let place = entry.unwrap().into_path();
        let node = match place.read_link() {
            Ok(target) => Node::Link(target.to_string_lossy().into()),
            Err(_) if place.is_dir() => Node::Folder,
            Err(_) => Node::File(
                fs::read(&place).unwrap(),
                disk::permissions(&place).unwrap(),
            ),
        };
        tree.insert(ProjectPath::below(root, &place).unwrap(), node);
    }
    tree
}

/// All that git would keep.
fn without_permissions(mut tree: Tree) -> Tree {
    for node in tree.values_mut() {
        if let Node::File(_, bits) = node {
            *bits &= 0o100;
        }
    }
    tree
}

/// Saves an undo that would turn `project` into `earlier`.
fn save(store: &Store, project: &Path, earlier: &Path) -> Entry {
    let paths: BTreeSet<ProjectPath> = read(project)
        .into_keys()
        .chain(read(earlier).into_keys())
        .collect();
    let mut plan = Plan::default();
    for path in paths {
        let target = State::on_disk(earlier, &path);
        plan.add(Replacement {
            present: State::on_disk(project, &path),
            access: target
                .version()
                .map_or(Access::Usual, |it| it.access(&path.on_disk(earlier), false)),
            target,
            path,
            caveat: None,
            keeps_others_work: false,
        });
    }
    let scope = Scope {
        session: "s".into(),
        turn: None,
    };
    let _lock = store.lock().unwrap();
    store.save(project, scope, None, &mut plan).unwrap()
}

fn folders() -> [tempfile::TempDir; 3] {
    [(); 3].map(|()| tempfile::tempdir().unwrap())
}

#[test]
fn undo_and_then_redo_give_back_every_byte_wherever_the_undo_stops() {
    for seed in 0..150 {
        let rng = &mut Rng::with_seed(seed);
        let folders = folders();
        let [project, earlier, state] = folders.each_ref().map(|it| it.path());
        grow(project, rng);
        grow(earlier, rng);
        let (as_the_run_left_it, store) = (read(project), Store::in_state_folder(state));

        let entry = save(&store, project, earlier);
        let operations = entry.operations(Direction::Undo);
        let done = if seed % 3 == 0 {
            operations.len()
        } else {
            rng.usize(0..=operations.len())
        };
        let is_whole = done == operations.len();
        for operation in operations.into_iter().take(done) {
            assert_eq!(entry.perform(project, operation), None, "seed {seed}");
        }
        if is_whole {
            assert_eq!(
                without_permissions(read(project)),
                without_permissions(read(earlier)),
                "seed {seed}"
            );
        }

        let stored = store.newest(|_| true).unwrap().unwrap();
        assert_eq!(stored.carry_out(Direction::Redo), [], "seed {seed}");
        assert_eq!(read(project), as_the_run_left_it, "seed {seed}");
    }
}

#[test]
fn the_store_is_private_and_drops_the_oldest_but_never_the_newest() {
    let folders = folders();
    let [project, earlier, state] = folders.each_ref().map(|it| it.path());
    let store = Store::in_state_folder(state);
    fs::write(project.join("a"), "text").unwrap();
    let entries = [(); 3].map(|()| save(&store, project, earlier));
    let kept = || entries.each_ref().map(|it| it.folder().exists());
    for entry in walkdir::WalkDir::new(state).min_depth(1) {
        assert_eq!(disk::permissions(entry.unwrap().path()).unwrap() & 0o077, 0);
    }
    store.drop_the_oldest(2, u64::MAX);
    assert_eq!(kept(), [false, true, true]);
    store.drop_the_oldest(2, 0);
    assert_eq!(kept(), [false, false, true]);
    assert!(
        fs::read(entries[2].folder().join("entry.json"))
            .unwrap()
            .contains_str("\"version\": 1")
    );
}
