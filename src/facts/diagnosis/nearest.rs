//! The stretch of a file that a failed edit most nearly quoted.

use std::collections::{BTreeMap, HashMap};

use crate::facts::Ledger;

/// A line that the file has more often than this does not tell where.
const COMMON: usize = 8;

pub struct NearestLines<'a> {
    pub quoted: &'a str,
    pub real: String,
    /// From 1. Absent if the file is known only in part.
    pub first_line: Option<usize>,
}

impl<'a> Ledger<'a> {
    pub fn nearest_lines(&self, call: usize) -> Option<NearestLines<'a>> {
        let diagnosis = self.diagnosis(call)?;
        let (_, hunk, file) = diagnosis.missed?;
        let content = self.versions.before(call, file);
        let lines: Vec<&str> = content.text()?.lines().collect();
        let mut places: HashMap<&str, Vec<usize>> = HashMap::new();
        for (at, line) in lines.iter().enumerate() {
            places.entry(line.trim()).or_default().push(at);
        }
        // Each quoted line that the file has, or has a twin of, votes for where the quotation starts.
        let mismatch = diagnosis.mismatch(&self.versions);
        let twin = mismatch
            .as_ref()
            .and_then(|it| Some((it.quoted.trim(), it.real.as_ref()?.text.trim())));
        let mut votes: BTreeMap<usize, usize> = BTreeMap::new();
        for (offset, line) in hunk.old.lines().map(str::trim).enumerate() {
            let line = twin
                .filter(|(quoted, _)| *quoted == line)
                .map_or(line, |(_, real)| real);
            for at in places
                .get(line)
                .filter(|all| all.len() <= COMMON)
                .into_iter()
                .flatten()
            {
                *votes.entry(at.saturating_sub(offset)).or_default() += line.len();
            }
        }
        let (start, _) = votes
            .into_iter()
            .rev()
            .filter(|(_, weight)| *weight > 3)
            .max_by_key(|(_, weight)| *weight)?;
        let end = lines.len().min(start + hunk.old.lines().count());
        Some(NearestLines {
            quoted: &hunk.old,
            real: lines[start..end].join("\n"),
            first_line: content.whole_text().map(|_| start + 1),
        })
    }
}
