//! Runs one command of `clinescope`. It does not link the library, so the launchers stay small.

use std::env::consts::EXE_SUFFIX;
use std::io::{Error, ErrorKind};
use std::path::PathBuf;
use std::process::{Command, ExitCode};

/// The exit code for "could not do the job". A gate's 0 and 1 are verdicts.
const TROUBLE: u8 = 2;

/// Returns only if `clinescope` cannot be started.
pub fn launch(subcommand: &str) -> ExitCode {
    // A bare name is looked up on PATH.
    let program = program_beside_this_one().unwrap_or("clinescope".into());
    let mut command = Command::new(&program);
    command.arg(subcommand).args(std::env::args_os().skip(1));
    let error = hand_over(&mut command);
    if error.kind() == ErrorKind::NotFound && !program.is_absolute() {
        eprintln!(
            "error: clinescope-{subcommand} runs the program `clinescope`, which is neither beside it nor on PATH; install the two together"
        );
    } else {
        eprintln!("error: cannot start {program:?}: {error}");
    }
    ExitCode::from(TROUBLE)
}

fn program_beside_this_one() -> Option<PathBuf> {
    // A package manager may have put only a link to the launcher on PATH.
    let launcher = std::env::current_exe().ok()?.canonicalize().ok()?;
    let program = launcher.with_file_name(format!("clinescope{EXE_SUFFIX}"));
    if program.is_file() {
        Some(program)
    } else {
        None
    }
}

/// The program takes over this process, so signals and the exit code need no passing on.
#[cfg(unix)]
fn hand_over(command: &mut Command) -> Error {
    std::os::unix::process::CommandExt::exec(command)
}

/// Windows cannot replace a process, but it sends Ctrl-C to both.
#[cfg(not(unix))]
fn hand_over(command: &mut Command) -> Error {
    match command.status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(TROUBLE.into())),
        Err(error) => error,
    }
}
