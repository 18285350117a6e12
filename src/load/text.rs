//! Bytes to text.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Result, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::refusal;
use crate::syntax::json::mend_half_emoji;

const MAX_BYTES: u64 = 1 << 30;

/// The error for a file of more than that.
#[derive(Debug)]
pub struct TooLarge;

impl std::fmt::Display for TooLarge {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("over the limit of 1 GiB; check that this is the log of a single run")
    }
}

pub fn read_text(path: &Path) -> Result<String> {
    let (file, size) = open(path)?;
    decode(file, size)
}

pub fn read_json(path: &Path) -> Result<String> {
    read_text(path).map(mended)
}

/// At most `limit` bytes of a log.
pub fn read_log(path: &Path, limit: u64) -> Result<String> {
    let (file, size) = open(path)?;
    decode_log(file.take(limit), size.min(limit))
}

pub fn decode_log(reader: impl Read, expected_size: u64) -> Result<String> {
    let mut reader = BufReader::new(reader);
    refusal::ensure_text(reader.fill_buf()?)?;
    decode(reader, expected_size).map(mended)
}

fn open(path: &Path) -> Result<(File, u64)> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    ensure!(size <= MAX_BYTES, TooLarge);
    Ok((file, size))
}

/// Reads UTF-8, or whatever a byte-order mark announces.
fn decode(reader: impl Read, expected_size: u64) -> Result<String> {
    let mut limited = reader.take(MAX_BYTES + 1);
    let mut text = String::with_capacity(expected_size as usize);
    let buffer_size = text.capacity().clamp(8 << 10, 64 << 10);
    DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding_rs::UTF_8))
        .bom_override(true)
        .build_with_buffer(&mut limited, vec![0; buffer_size])?
        .read_to_string(&mut text)?;
    ensure!(limited.limit() > 0, TooLarge);
    Ok(text)
}

fn mended(mut json: String) -> String {
    mend_half_emoji(&mut json);
    json
}
