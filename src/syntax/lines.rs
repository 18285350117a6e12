//! How two texts differ, line by line.

use foldhash::HashMap;
use similar::{Algorithm, DiffOp, DiffTag};

use super::text;

/// The lines that one text has and the other lacks, wherever they stand. Indentation and blank lines do not count.
#[derive(Debug, Default, PartialEq)]
pub struct Difference<'a> {
    pub removed: Vec<&'a str>,
    pub added: Vec<&'a str>,
}

impl<'a> Difference<'a> {
    pub fn between(old: &'a str, new: &'a str) -> Self {
        let (removed, added) = gone_and_new(old, new);
        Self { removed, added }
    }

    pub fn of_lines(
        old: impl Iterator<Item = &'a str>,
        new: impl Iterator<Item = &'a str>,
    ) -> Self {
        let (removed, added) = unmatched(old, new);
        Self { removed, added }
    }
}

/// The two sides of a [`Difference`], for texts that do not live equally long.
pub fn gone_and_new<'o, 'n>(old: &'o str, new: &'n str) -> (Vec<&'o str>, Vec<&'n str>) {
    let (old, new) = without_common_ends(old, new);
    unmatched(text::lines(old), text::lines(new))
}

fn unmatched<'o, 'n>(
    old: impl Iterator<Item = &'o str>,
    new: impl Iterator<Item = &'n str>,
) -> (Vec<&'o str>, Vec<&'n str>) {
    let mut removed: Vec<&str> = old.map(str::trim).filter(|it| !it.is_empty()).collect();
    let mut left: HashMap<&str, usize> = HashMap::default();
    for line in &removed {
        *left.entry(line).or_default() += 1;
    }
    let mut take = |line: &str| {
        left.get_mut(line)
            .filter(|it| **it > 0)
            .map(|it| *it -= 1)
            .is_some()
    };
    let added = new
        .map(str::trim)
        .filter(|line| !line.is_empty() && !take(line))
        .collect();
    removed.retain(|line| take(line));
    (removed, added)
}

/// How many lines a diff would add, and how many it would remove.
pub fn changed(old: &str, new: &str) -> (usize, usize) {
    let (old, new) = without_common_ends(old, new);
    let (old, new): (Vec<&str>, Vec<&str>) =
        (text::lines(old).collect(), text::lines(new).collect());
    let same = diff(&old, &new)
        .into_iter()
        .filter(|op| op.tag() == DiffTag::Equal);
    let same: usize = same.map(|op| op.old_range().len()).sum();
    (new.len() - same, old.len() - same)
}

pub fn diff<T: Eq + std::hash::Hash>(old: &[T], new: &[T]) -> Vec<DiffOp> {
    // Myers' algorithm gives a less readable diff, but bounds its own work by the size of its input.
    const MAX_LINES_FOR_HISTOGRAM: usize = 5_000;
    let algorithm = if old.len() + new.len() <= MAX_LINES_FOR_HISTOGRAM {
        Algorithm::Histogram
    } else {
        Algorithm::Myers
    };
    similar::capture_diff_slices(algorithm, old, new)
}

pub fn count(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
        + usize::from(!text.is_empty() && !text.ends_with('\n'))
}

/// Less the whole lines that both start with, and those that both end with.
fn without_common_ends<'o, 'n>(old: &'o str, new: &'n str) -> (&'o str, &'n str) {
    let same = |a: &[u8], b: &[u8]| a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let shared = same(old.as_bytes(), new.as_bytes());
    let start = memchr::memrchr(b'\n', &old.as_bytes()[..shared]).map_or(0, |at| at + 1);
    let (old, new) = (&old[start..], &new[start..]);
    let shared = old
        .bytes()
        .rev()
        .zip(new.bytes().rev())
        .take_while(|(a, b)| a == b)
        .count();
    let ending = &old.as_bytes()[old.len() - shared..];
    let cut = memchr::memchr(b'\n', ending).map_or(0, |at| shared - at - 1);
    (&old[..old.len() - cut], &new[..new.len() - cut])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_that_only_moved_is_no_difference_but_a_diff_counts_it() {
        let (old, new) = ("a\nb\nc\n}\n}\nz", "a\n  c\nb\n}\né\nz");
        let Difference { removed, added } = Difference::between(old, new);
        assert_eq!((removed, added), (vec!["}"], vec!["é"]));
        assert_eq!(changed("a\nb\nc\n", "a\nc\nb\nd"), (2, 1));
    }
}
