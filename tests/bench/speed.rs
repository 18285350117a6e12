//! `cargo bench [SHAPE]`: times the whole program, start-up included, on synthetic logs of growing size.

mod daily;
mod logs;

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

struct Shape {
    name: &'static str,
    /// Fills a folder with a log of the given size, in the shape's own unit.
    write: fn(&Path, usize),
    sizes: &'static [usize],
    job: Job,
}

#[derive(Clone, Copy, PartialEq)]
enum Job {
    Report,
    History,
    Refusal,
}

const CALLS: &[usize] = &[4, 300, 3000, 30_000];

macro_rules! shape {
    ($name:ident, $sizes:expr, $job:ident) => {
        Shape {
            name: stringify!($name),
            write: logs::$name,
            sizes: $sizes,
            job: Job::$job,
        }
    };
}

const SHAPES: &[Shape] = &[
    shape!(session, CALLS, Report),
    shape!(task, CALLS, Report),
    shape!(failures, CALLS, Report),
    shape!(history, &[50, 500], History),
    shape!(small_edits, &[2000, 20_000], Report),
    shape!(placeholders, &[300, 3000, 30_000], Report),
    shape!(markers, &[300, 3000, 30_000], Report),
    shape!(marker_in_a_big_edit, &[1500, 15_000], Report),
    shape!(failed_searches, &[1000, 10_000], Report),
    shape!(rewrites, &[200, 2000], Report),
    shape!(names_of_secrets, &[20_000, 200_000], Report),
    shape!(one_line, &[5_000_000, 50_000_000], Report),
    shape!(patches, &[4000, 40_000], Report),
    shape!(shell_steps, &[100_000, 1_000_000], Report),
    shape!(sub_agents, &[50, 500], History),
    #[cfg(unix)]
    shape!(pipe, &[10, 100], History),
    shape!(binary, &[20_000_000, 200_000_000], Refusal),
];

fn main() {
    let wanted = std::env::args().skip(1).find(|it| !it.starts_with('-'));
    let is_wanted = |shape: &&Shape| wanted.as_ref().is_none_or(|name| name == shape.name);
    println!(
        "{:<20} {:>10} {:>8} {:>10}",
        "shape", "size", "kB", "median ms"
    );
    for shape in SHAPES.iter().filter(is_wanted) {
        for &size in shape.sizes {
            let folder = tempfile::tempdir().unwrap();
            (shape.write)(folder.path(), size);
            let files = folder.path().read_dir().unwrap().flatten();
            let bytes: u64 = files.map(|file| file.metadata().unwrap().len()).sum();
            let ms = median_ms(shape.job, folder.path());
            println!(
                "{:<20} {size:>10} {:>8} {ms:>10.1}",
                shape.name,
                bytes / 1000
            );
        }
    }
    if wanted.is_none_or(|name| name == "daily") {
        daily::print_times();
    }
}

fn median_ms(job: Job, folder: &Path) -> f64 {
    let mut command = clinescope(folder);
    command.args(match job {
        Job::Report | Job::Refusal => ["--advice", logs::LOG],
        Job::History => ["history", "."],
    });
    // No cache can be kept below a file.
    command.env("XDG_CACHE_HOME", std::env::current_exe().unwrap());
    timed(|| assert_eq!(command.status().unwrap().success(), job != Job::Refusal))
}

/// `CLINESCOPE` names another build to time.
fn clinescope(home: &Path) -> Command {
    let program = std::env::var("CLINESCOPE").unwrap_or(env!("CARGO_BIN_EXE_clinescope").into());
    let mut command = Command::new(program);
    command.current_dir(home).env("HOME", home);
    command.env("XDG_CACHE_HOME", home.join("cache"));
    command.stdout(Stdio::null()).stderr(Stdio::null());
    command
}

/// The median of nine runs, in milliseconds.
fn timed(mut run: impl FnMut()) -> f64 {
    let time = |_| {
        let started = Instant::now();
        run();
        started.elapsed().as_secs_f64() * 1000.0
    };
    let mut times: Vec<f64> = (0..9).map(time).collect();
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}
