//! The five forms in which a run is kept. Each unpacks its messages, and hands them to a dialect.

pub mod export;
pub mod session;
pub mod stream;
pub mod task;
pub mod ui;
