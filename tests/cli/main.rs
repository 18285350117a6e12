//! The built programs, run on files. One module a command.

mod compare;
mod discovery;
mod docs;
#[cfg(unix)]
mod eval;
mod extension;
mod gate;
mod history;
#[cfg(unix)]
mod hooks;
mod input;
mod report;
mod rules;
mod support;
