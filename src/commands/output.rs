//! Standard output carries the result alone; all else goes to standard error.

use std::fmt::Display;
use std::io::{ErrorKind, IsTerminal, Write};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anstream::AutoStream;
use anstream::adapter::strip_str;
use anyhow::{Context, Result};
use clap::ColorChoice;
use owo_colors::OwoColorize;

use crate::analysis::Report;
use crate::privacy::shown;
use crate::render::page::Page;
use crate::render::report::{Reader, View};
use crate::sessions::{self, Machine, Root};
use crate::syntax::shell;

pub fn set_color(choice: ColorChoice) {
    match choice {
        ColorChoice::Auto => {}
        ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
        ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
    }
}

pub fn print(text: impl AsRef<str>) -> Result<()> {
    let (text, stdout) = (text.as_ref(), std::io::stdout());
    match AutoStream::choice(&stdout) {
        // Stripped on the way, each line would be a write of its own.
        anstream::ColorChoice::Never => print_bytes(strip_str(text).to_string().as_bytes()),
        choice => write(AutoStream::new(stdout.lock(), choice), text.as_bytes()),
    }
}

pub fn print_bytes(bytes: &[u8]) -> Result<()> {
    write(std::io::stdout().lock(), bytes)
}

/// A reader that has gone is no error, and must not change a verdict.
fn write(mut stdout: impl Write, bytes: &[u8]) -> Result<()> {
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

/// Whether standard output is a terminal, or colour was asked for.
pub fn is_for_people() -> bool {
    std::io::stdout().is_terminal()
        || anstream::ColorChoice::global() == anstream::ColorChoice::Always
}

pub fn print_page(page: &Page) -> Result<()> {
    print(page.text(width()))
}

/// In columns, if standard output is a terminal.
pub fn width() -> Option<usize> {
    width_of(std::io::stdout().is_terminal())
}

pub fn width_of(is_terminal: bool) -> Option<usize> {
    if !is_terminal {
        return None;
    }
    let size = terminal_size::terminal_size();
    Some(size.map_or(80, |(width, _)| usize::from(width.0)).max(40))
}

pub fn reader() -> Reader {
    match width() {
        Some(_) => Reader::Terminal,
        None => Reader::Pipe,
    }
}

/// Suits a report to where it goes. `log` is the path by which its log was named.
pub fn view<'a>(view: View<'a>, log: Option<&Path>) -> View<'a> {
    let roots = || Machine::current().roots();
    let log = log.filter(|log| *log != Path::new("-"));
    View {
        reader: reader(),
        log: log.map(|log| name_of_log(view.report, log, roots)),
        ..view
    }
}

/// The word for a log on a command line: its id, if it is one of this machine's sessions.
pub fn name_of_log<R: AsRef<[Root]>>(
    report: &Report,
    log: &Path,
    roots: impl FnOnce() -> R,
) -> String {
    let (id, path) = (&report.session.id, &report.session.path);
    let is_stored = log.is_absolute()
        && path
            .parent()
            .is_some_and(|folder| folder.ends_with(id.raw()))
        && sessions::with_id(roots().as_ref(), id.raw()).as_ref() == Some(path);
    shell::quoted_path(&if is_stored {
        id.shortened(200)
    } else {
        shown(log)
    })
}

pub fn open_in_browser(page: &str) -> Result<()> {
    // Only this user can read it. It stays, because the browser opens it in its own time.
    let mut file = tempfile::Builder::new()
        .prefix("clinescope-")
        .suffix(".html")
        .tempfile()?;
    file.write_all(page.as_bytes())?;
    let (_, path) = file.keep()?;
    tell(format_args!("The page is {}\n", shown(&path)));
    if open::that_detached(&path).is_err() {
        warn("no browser could be started; open that file yourself");
    }
    Ok(())
}

/// Asks on the terminal. Anything but a yes is a no.
pub fn confirm(question: &str) -> bool {
    let prompt = inquire::Confirm::new(question).with_default(false);
    prompt.prompt().unwrap_or(false)
}

pub fn ring() {
    // Past the stream that strips colours, which would strip this too.
    let _ = std::io::stderr().write_all(b"\x07");
}

/// Writes to standard error, with no line break added.
pub fn tell(text: impl Display) {
    let _ = anstream::stderr().write_all(text.to_string().as_bytes());
}

pub fn error(message: impl Display) {
    tell(format_args!("{} {message}\n", "error:".red().bold()));
}

pub fn note(message: impl Display) {
    tell(format_args!("{} {message}\n", "note:".bold()));
}

pub fn warn(message: impl Display) {
    tell(format_args!("{} {message}\n", "warning:".yellow().bold()));
}

pub fn warn_of_unread_parts(report: &Report) {
    report.warnings().for_each(warn);
}

/// A counter on the terminal, for work that turns out to take a while.
pub struct Progress {
    started: Instant,
    done: AtomicUsize,
    total: usize,
}

impl Progress {
    const PATIENCE: Duration = Duration::from_secs(1);

    pub fn new(total: usize) -> Self {
        Self {
            started: Instant::now(),
            done: AtomicUsize::new(0),
            total,
        }
    }

    pub fn advance(&self) {
        let done = self.done.fetch_add(1, Ordering::Relaxed) + 1;
        if done.is_multiple_of(1 + self.total / 200) && self.is_shown() {
            tell(format_args!("\rreading logs: {done}/{}", self.total));
        }
    }

    fn is_shown(&self) -> bool {
        self.started.elapsed() > Self::PATIENCE && std::io::stderr().is_terminal()
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.is_shown() {
            tell(format_args!("\r{:40}\r", ""));
        }
    }
}
