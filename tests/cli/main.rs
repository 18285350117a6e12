//! The built programs, run on files. One module a command.

#[cfg(unix)]
mod action;
#[cfg(unix)]
mod arms;
#[cfg(unix)]
mod commit;
mod compare;
#[cfg(unix)]
mod daily;
mod discovery;
mod docs;
mod editor;
#[cfg(unix)]
mod eval;
#[cfg(unix)]
mod evidence;
mod extension;
mod forms;
mod gate;
mod guard;
mod history;
mod hooks;
mod input;
#[cfg(feature = "network")]
mod judge;
#[cfg(unix)]
mod launchers;
mod list;
#[cfg(unix)]
mod live;
#[cfg(feature = "network")]
mod memory;
mod money;
mod policy;
mod receipt;
mod report;
mod rules;
mod secrets;
#[cfg(feature = "network")]
mod server;
mod share;
mod show;
mod snapshots;
mod stored;
mod support;
#[cfg(unix)]
mod undo;
mod verdict;
#[cfg(unix)]
mod verify;
mod watch;
#[cfg(unix)]
mod workspace;
