//! Asking which session. What is typed narrows the list, and a number picks a row.

use std::io::{IsTerminal, stderr, stdin};

use anyhow::{Context, Result};
use inquire::{InquireError, Select};
use jiff::tz::TimeZone;

use super::output;
use crate::analysis::Attempt;
use crate::render::list;
use crate::words::count;

const SCREENFUL: usize = 20;
const QUIT: &str = "(quit)";

/// The rows as they are shown, and all that can be typed to find each.
struct Menu {
    header: String,
    rows: Vec<String>,
    searched: Vec<String>,
}

/// Whether the terminal can redraw the list at each key.
fn is_live() -> bool {
    stderr().is_terminal()
        && (cfg!(windows) || std::env::var("TERM").is_ok_and(|term| term != "dumb"))
}

/// How many sessions to offer.
pub fn length() -> usize {
    if is_live() { 5 * SCREENFUL } else { SCREENFUL }
}

/// The position of the chosen one among `runs`, which are the newest of `total`. `None` if the user quit.
pub fn choose(runs: &[Attempt], total: usize) -> Result<Option<usize>> {
    let menu = Menu::new(runs);
    let mut title = format!("{}, newest first", count(total, "Cline session"));
    if total > runs.len() {
        title += &format!("; --all lists the {} older too", total - runs.len());
    }
    output::tell(title + "\n");
    if is_live() {
        menu.ask_key_by_key()
    } else {
        menu.ask_line_by_line()
    }
}

impl Menu {
    fn new(runs: &[Attempt]) -> Self {
        let lines = |width: Option<usize>| {
            let page = list::numbered(
                runs,
                &TimeZone::system(),
                width.is_some_and(list::is_narrow),
            );
            let text = anstream::adapter::strip_str(&page.text(width)).to_string();
            text.lines().map(str::to_owned).collect::<Vec<_>>()
        };
        // The cursor takes two columns.
        let mut rows = lines(output::width_of(stderr().is_terminal()).map(|width| width - 3));
        let searched = lines(None)
            .into_iter()
            .skip(1)
            .map(|row| row.to_lowercase())
            .collect();
        Self {
            header: rows.remove(0),
            rows,
            searched,
        }
    }

    fn fits(&self, typed: &str, position: usize) -> bool {
        match typed.trim().parse::<usize>() {
            // A longer number is the start of an id, or a year.
            Ok(number) if number <= self.rows.len().max(999) => number == position + 1,
            _ => typed
                .to_lowercase()
                .split_whitespace()
                .all(|word| self.searched[position].contains(word)),
        }
    }

    fn ask_key_by_key(&self) -> Result<Option<usize>> {
        let options = self.rows.iter().map(String::as_str).chain([QUIT]).collect();
        let rank = |typed: &str, row: &&str, _: &str, position: usize| match *row {
            QUIT => is_quit(typed).then_some(1),
            _ => self.fits(typed, position).then_some(-(position as i64)),
        };
        let select = Select::new("Type to narrow:", options)
            .with_scorer(&rank)
            .with_page_size(15);
        output::tell(format_args!("  {}\n", self.header));
        let select = select
            .with_formatter(&|_| String::new())
            .with_help_message("↑↓ move, Enter opens, Esc quits");
        match select.raw_prompt() {
            Ok(chosen) => Ok((chosen.value != QUIT).then_some(chosen.index)),
            Err(InquireError::OperationCanceled | InquireError::OperationInterrupted) => Ok(None),
            Err(error) => Err(error).context("cannot read your answer"),
        }
    }

    fn ask_line_by_line(&self) -> Result<Option<usize>> {
        let mut shown: Vec<usize> = (0..self.rows.len()).collect();
        loop {
            output::tell(format_args!("{}\n", self.header));
            shown
                .iter()
                .for_each(|&at| output::tell(format_args!("{}\n", self.rows[at])));
            shown = loop {
                output::tell(
                    "Which one? (a number, words to look for, Enter for the first, q to quit) ",
                );
                let mut typed = String::new();
                let read = stdin().read_line(&mut typed);
                if read.context("cannot read your answer")? == 0 || is_quit(&typed) {
                    return Ok(None);
                }
                let fitting: Vec<usize> = (0..self.rows.len())
                    .filter(|&at| self.fits(&typed, at))
                    .collect();
                match fitting[..] {
                    _ if typed.trim().is_empty() => return Ok(Some(shown[0])),
                    [] => output::tell(format_args!("Choose from 1 to {}.\n", self.rows.len())),
                    [only] => return Ok(Some(only)),
                    _ => break fitting,
                }
            };
        }
    }
}

fn is_quit(typed: &str) -> bool {
    matches!(typed.trim(), "q" | "Q" | "quit")
}
