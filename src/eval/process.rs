//! Running a program so that nothing that it started outlives it.
//!
//! Cline gives each shell command a session of its own, so killing a process group is not enough.
//! Processes are found instead by a variable that all of them inherit.

use std::ffi::OsString;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;
use sysinfo::{
    Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, Signal, System, UpdateKind,
};

/// Set in every process of a trial.
pub const TRIAL_VARIABLE: &str = "CLINESCOPE_TRIAL";

const POLL: Duration = Duration::from_millis(25);
/// How long processes get to end by themselves once asked, and then to be gone once killed.
const PATIENCE: Duration = Duration::from_secs(2);

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub enum End {
    Exited(ExitStatus),
    Killed,
    Interrupted,
}

impl End {
    pub fn is_success(&self) -> bool {
        matches!(self, Self::Exited(status) if status.success())
    }
}

/// From now on, Ctrl-C or a request to terminate stops the running programs instead of this one.
pub fn watch_for_interrupt() -> Result<()> {
    Ok(ctrlc::set_handler(|| {
        INTERRUPTED.store(true, Ordering::Relaxed)
    })?)
}

pub fn is_interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

pub fn run(command: &mut Command, limit: Duration) -> Result<End> {
    static STARTED: AtomicUsize = AtomicUsize::new(0);
    let tag = format!(
        "{}-{}-{}",
        std::process::id(),
        jiff::Timestamp::now().as_millisecond(),
        STARTED.fetch_add(1, Ordering::Relaxed)
    );
    // Out of the terminal's group, Cline does not get Ctrl-C, on which it would exit as if it had succeeded.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    let mut child = command
        .env(TRIAL_VARIABLE, &tag)
        .stdin(Stdio::null())
        .spawn()?;
    let started = Instant::now();
    let end = loop {
        match child.try_wait()? {
            _ if is_interrupted() => break End::Interrupted,
            Some(status) => break End::Exited(status),
            None if started.elapsed() > limit => break End::Killed,
            None => std::thread::sleep(POLL),
        }
    };
    stop_all(&format!("{TRIAL_VARIABLE}={tag}").into());
    let _ = child.kill();
    child.wait()?;
    Ok(end)
}

fn stop_all(tag: &OsString) {
    let mut system = System::new();
    let wanted = ProcessRefreshKind::nothing()
        .without_tasks()
        .with_environ(UpdateKind::Always);
    // A process that cleared its environment is known by its parent, and remembered after that has gone.
    let mut known = std::collections::HashSet::new();
    let started = Instant::now();
    for round in 0.. {
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
        let lineage = |process| {
            std::iter::successors(Some(process), |child: &&Process| {
                system.process(child.parent()?)
            })
            .take(64)
        };
        let is_ours = |process: &Process| {
            process.environ().contains(tag)
                || known.contains(&(process.pid(), process.start_time()))
        };
        let alive = system
            .processes()
            .values()
            .filter(|process| process.status() != ProcessStatus::Zombie);
        let ours: Vec<&Process> = alive
            .filter(|&process| lineage(process).any(is_ours))
            .collect();
        if ours.is_empty() || started.elapsed() > 2 * PATIENCE {
            return;
        }
        for process in ours {
            known.insert((process.pid(), process.start_time()));
            // Windows has no way to ask.
            if round == 0 && process.kill_with(Signal::Term).is_none()
                || started.elapsed() > PATIENCE
            {
                process.kill();
            }
        }
        std::thread::sleep(2 * POLL);
    }
}
