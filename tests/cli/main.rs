//! The built programs, run on files. One module a command.

mod cases;
mod compare;
mod discovery;
mod docs;
#[cfg(unix)]
mod eval;
mod extension;
mod forms;
mod gate;
mod guard;
mod history;
#[cfg(unix)]
mod hooks;
mod input;
mod list;
mod money;
mod policy;
mod report;
mod rules;
mod secrets;
mod share;
mod show;
mod snapshots;
mod stored;
mod support;
mod watch;
