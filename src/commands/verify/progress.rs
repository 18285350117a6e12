//! What `verify` shows while it works: the stage and its time on a terminal, or with `--verbose` the tests' own output.

use std::fs::File;
use std::io::{IsTerminal, Read};
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::commands::output;
use crate::privacy::{escape, masked};
use crate::render;
use crate::verify::Stage;

const POLL: Duration = Duration::from_millis(100);

/// Shows the stage until `work` is done.
pub fn during(
    stage: Stage,
    printed: &Path,
    is_verbose: bool,
    work: &mut dyn FnMut() -> Result<()>,
) -> Result<()> {
    let name = render::verify::stage(stage);
    let mut follower = None;
    if is_verbose && !matches!(stage, Stage::Copying) {
        output::tell(format_args!("--- {name}\n"));
        follower = Some(Follower {
            file: File::open(printed)?,
            held: Vec::new(),
        });
    } else if is_verbose || !std::io::stderr().is_terminal() {
        return work();
    }
    let (working, ended) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let started = Instant::now();
            while ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                match &mut follower {
                    Some(follower) => follower.show_whole_lines(),
                    None => {
                        output::tell(format_args!("\r{name}: {} s", started.elapsed().as_secs()))
                    }
                }
            }
            match follower {
                Some(follower) => follower.show_the_rest(),
                None => output::tell(format_args!("\r{:60}\r", "")),
            }
        });
        let result = work();
        drop(working);
        result
    })
}

struct Follower {
    file: File,
    held: Vec<u8>,
}

impl Follower {
    /// A secret can be masked only when all of it is there, and a private key takes many lines.
    fn show_whole_lines(&mut self) {
        let _ = self.file.read_to_end(&mut self.held);
        let end = memchr::memrchr(b'\n', &self.held).map_or(0, |at| at + 1);
        let last = |mark: &str| memchr::memmem::rfind(&self.held[..end], mark.as_bytes());
        if last("-----BEGIN") <= last("-----END") {
            show(self.held.drain(..end).as_slice());
        }
    }

    fn show_the_rest(mut self) {
        let _ = self.file.read_to_end(&mut self.held);
        show(&self.held);
    }
}

fn show(bytes: &[u8]) {
    let text = masked(&String::from_utf8_lossy(bytes));
    let lines = text
        .lines()
        .map(|line| escape(&line.replace('\t', "    ")) + "\n");
    output::tell(lines.collect::<String>());
}
