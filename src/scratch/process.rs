//! Running a program so that nothing that it started outlives it.
//!
//! Cline gives each shell command a session of its own, so killing a process group is not enough.
//! Processes are found instead by a variable that they inherit, by their parents, and as orphans.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;
use sysinfo::{
    Pid, Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, Signal, System, UpdateKind,
};

use crate::sessions::TRIAL_VARIABLE;

const POLL: Duration = Duration::from_millis(25);
/// How long processes get to end by themselves once asked, and then to be gone once killed.
const GRACE_PERIOD: Duration = Duration::from_secs(2);
/// By how many seconds the system may be off about when a process started.
const CLOCK_SLACK: u64 = 2;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);
static RUNNING: Mutex<Vec<Launch>> = Mutex::new(Vec::new());
/// What ran before the first trial. After `server & exec clinescope`, such a process is our child.
static RUNNING_BEFORE: LazyLock<HashSet<Pid>> = LazyLock::new(|| {
    let mut system = System::new();
    system.refresh_processes_specifics(
        ProcessesToUpdate::All,
        true,
        ProcessRefreshKind::nothing().without_tasks(),
    );
    system.processes().keys().copied().collect()
});

pub enum End {
    Exited(ExitStatus),
    Killed,
    Interrupted,
}

/// A program that we started, and have not yet waited for.
#[derive(Clone)]
struct Launch {
    pid: Pid,
    /// `NAME=value` of the variable that it and its children carry.
    tag: OsString,
    /// When it was started, in Unix time.
    second: u64,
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

/// `folder` is one that only this program works in.
pub fn run(command: &mut Command, folder: &Path, limit: Duration) -> Result<End> {
    static STARTED: AtomicUsize = AtomicUsize::new(0);
    let now = Timestamp::now();
    let number = STARTED.fetch_add(1, Ordering::Relaxed);
    let value = format!("{}-{}-{number}", std::process::id(), now.as_millisecond());
    // Out of the terminal's group, Cline does not get Ctrl-C, on which it would exit as if it had succeeded.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    LazyLock::force(&RUNNING_BEFORE);
    orphans::adopt();

    let mut launches = running();
    let mut child = command.env(TRIAL_VARIABLE, &value).spawn()?;
    let launch = Launch {
        pid: Pid::from_u32(child.id()),
        tag: format!("{TRIAL_VARIABLE}={value}").into(),
        second: now.as_second().unsigned_abs(),
    };
    launches.push(launch.clone());
    drop(launches);

    let started = Instant::now();
    let end = loop {
        match child.try_wait()? {
            _ if is_interrupted() => break End::Interrupted,
            Some(status) => break End::Exited(status),
            None if started.elapsed() > limit => break End::Killed,
            None => std::thread::sleep(POLL),
        }
    };
    stop_all(&launch, folder);
    let _ = child.kill();
    child.wait()?;
    running().retain(|it| it.pid != launch.pid);
    // Of two that end at once, each may have left an orphan to the other.
    stop_all(&launch, folder);
    Ok(end)
}

#[cfg(not(windows))]
pub fn in_shell(line: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", line]);
    command
}

#[cfg(windows)]
pub fn in_shell(line: &str) -> Command {
    let mut command = Command::new("cmd");
    std::os::windows::process::CommandExt::raw_arg(
        command.args(["/S", "/C"]),
        format!("\"{line}\""),
    );
    command
}

fn running() -> MutexGuard<'static, Vec<Launch>> {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

fn stop_all(launch: &Launch, folder: &Path) {
    let folder = folder.canonicalize().unwrap_or(folder.into());
    let wanted = ProcessRefreshKind::nothing().without_tasks();
    let wanted = wanted
        .with_environ(UpdateKind::Always)
        .with_cwd(UpdateKind::Always);
    let mut system = System::new();
    // A process that cleared its environment is known by its parent, and remembered after that has gone.
    let mut known = HashSet::new();
    let started = Instant::now();
    while started.elapsed() < 2 * GRACE_PERIOD {
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
        let launches = running().clone();
        let mut alive = Vec::new();
        for process in system.processes().values() {
            if process.status() == ProcessStatus::Zombie {
                if is_orphan(process, &launches) {
                    orphans::reap(process.pid());
                }
            } else if with_ancestors(process, &system).any(|it| {
                it.environ().contains(&launch.tag)
                    || known.contains(&(it.pid(), it.start_time()))
                    || is_orphan(it, &launches) && launch.owns_orphan(it, &folder, &launches)
            }) {
                alive.push(process);
            }
        }
        if alive.is_empty() {
            return;
        }
        for process in alive {
            let is_new = known.insert((process.pid(), process.start_time()));
            // Windows has no SIGTERM, so there it is killed at once.
            if is_new && process.kill_with(Signal::Term).is_none()
                || started.elapsed() > GRACE_PERIOD
            {
                process.kill();
            }
        }
        std::thread::sleep(2 * POLL);
    }
}

fn is_orphan(process: &Process, launches: &[Launch]) -> bool {
    process.parent() == Some(orphans::adopter())
        && !RUNNING_BEFORE.contains(&process.pid())
        && !launches.iter().any(|it| it.pid == process.pid())
}

/// The depth is limited, because reused ids can make parents form a circle.
fn with_ancestors<'a>(
    process: &'a Process,
    system: &'a System,
) -> impl Iterator<Item = &'a Process> {
    std::iter::successors(Some(process), |child| system.process(child.parent()?)).take(64)
}

impl Launch {
    /// Whether the orphan works in our folder, or no other running launch could have started it.
    fn owns_orphan(&self, orphan: &Process, folder: &Path, launches: &[Self]) -> bool {
        let mut others = launches.iter().filter(|it| it.pid != self.pid);
        let is_unclaimed =
            orphans::ARE_OURS && others.all(|it| it.second > orphan.start_time() + CLOCK_SLACK);
        is_unclaimed || orphan.cwd().is_some_and(|cwd| cwd.starts_with(folder))
    }
}

/// Linux can hand us every process below us that loses its parent.
#[cfg(target_os = "linux")]
mod orphans {
    use rustix::process::{self, WaitOptions};
    use sysinfo::Pid;

    pub const ARE_OURS: bool = true;

    pub fn adopt() {
        let _ = process::set_child_subreaper(Some(process::getpid()));
    }

    pub fn adopter() -> Pid {
        Pid::from_u32(std::process::id())
    }

    pub fn reap(pid: Pid) {
        if let Some(pid) = process::Pid::from_raw(pid.as_u32().cast_signed()) {
            let _ = process::waitpid(Some(pid), WaitOptions::NOHANG);
        }
    }
}

/// Elsewhere they go to the first process, along with everyone else's.
#[cfg(not(target_os = "linux"))]
mod orphans {
    use sysinfo::Pid;

    pub const ARE_OURS: bool = false;

    pub fn adopt() {}

    pub fn adopter() -> Pid {
        Pid::from_u32(1)
    }

    pub fn reap(_: Pid) {}
}
