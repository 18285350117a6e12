//! Bytes to JSON text.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Result, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::syntax::json::mend_half_emoji;

const MAX_BYTES: u64 = 1 << 30;
const TOO_LARGE: &str = "over the limit of 1 GiB; check that this is the log of a single run";

pub fn read_text(path: &Path) -> Result<String> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    ensure!(size <= MAX_BYTES, TOO_LARGE);
    decode(file, size)
}

pub fn read_start(path: &Path, bytes: u64) -> Result<String> {
    decode(File::open(path)?.take(bytes), 0)
}

/// Reads UTF-8, or whatever a byte-order mark announces.
pub fn decode(reader: impl Read, expected_size: u64) -> Result<String> {
    let mut limited = reader.take(MAX_BYTES + 1);
    let mut text = String::with_capacity(expected_size as usize);
    DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding_rs::UTF_8))
        .bom_override(true)
        .build_with_buffer(&mut limited, vec![0; 64 << 10])?
        .read_to_string(&mut text)?;
    ensure!(limited.limit() > 0, TOO_LARGE);
    mend_half_emoji(&mut text);
    Ok(text)
}
