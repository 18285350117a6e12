//! `--debug`: what was read, what git answered, and why something was passed over.

use log::{LevelFilter, Log, Metadata, Record};

use super::output;
use crate::privacy::shorten;

const MAX_CHARS: usize = 1000;

struct ToStandardError;

pub fn switch_on() {
    if log::set_logger(&ToStandardError).is_ok() {
        log::set_max_level(LevelFilter::Debug);
    }
}

impl Log for ToStandardError {
    /// The HTTP libraries log their headers, which hold keys.
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target().starts_with(env!("CARGO_CRATE_NAME"))
    }

    fn log(&self, record: &Record) {
        if self.enabled(record.metadata()) {
            output::tell(format_args!(
                "debug: {}\n",
                shorten(&record.args().to_string(), MAX_CHARS)
            ));
        }
    }

    fn flush(&self) {}
}
