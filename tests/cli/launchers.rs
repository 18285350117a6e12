//! `clinescope-gate` and `clinescope-corpus`, which only start `clinescope`.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use crate::support::*;

/// A launcher with no `clinescope` beside it. `cp` makes it, because a file that a thread of this
/// process has written may still be busy when it is run.
fn lone_gate(home: &Home) -> PathBuf {
    Ran::of(home.command("cp").args([GATE, "."]), "").exits(0);
    std::fs::create_dir(home.path("~/bin")).unwrap();
    home.path("clinescope-gate")
}

fn run_with_own_path(home: &Home, program: &Path, args: &[&str]) -> Ran {
    let mut command = home.command(program);
    Ran::of(command.env("PATH", home.path("~/bin")).args(args), "")
}

#[test]
fn a_launcher_prints_and_exits_as_its_command_does() {
    let home = Home::new();
    let failing = example("demo");
    for (launcher, command, args, code) in [
        (GATE, "gate", &["--help"][..], 0),
        (GATE, "gate", &["--version"], 0),
        (GATE, "gate", &[&failing, "--fail-on", "problem"], 1),
        (GATE, "gate", &["--no-such-flag"], 2),
        (CORPUS, "corpus", &["--version"], 0),
        (CORPUS, "corpus", &["missing.json"], 2),
    ] {
        let launched = Ran::of(home.command(launcher).args(args), "").exits(code);
        let direct = home.run(&[&[command], args].concat());
        assert_eq!(launched.stdout, direct.stdout);
        assert_eq!(launched.stderr, direct.stderr);
    }
}

#[test]
fn a_lone_launcher_uses_the_program_on_path_or_says_that_there_is_none() {
    let home = Home::new();
    let gate = lone_gate(&home);
    run_with_own_path(&home, &gate, &["--version"])
        .exits(2)
        .tells("neither beside it nor on PATH");
    symlink(CLINESCOPE, home.path("~/bin/clinescope")).unwrap();
    run_with_own_path(&home, &gate, &["--version"]).exits(0);
}

#[test]
fn the_program_beside_a_launcher_comes_first_even_if_it_cannot_start() {
    let home = Home::new();
    let gate = lone_gate(&home);
    symlink(CLINESCOPE, home.path("~/bin/clinescope")).unwrap();
    home.write("clinescope", "not a program");
    run_with_own_path(&home, &gate, &["--version"])
        .exits(2)
        .tells("cannot start");
}
