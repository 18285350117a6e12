//! How alike two lines are, cheaply enough to compare one with every line of a file.

use super::text::head;

/// Two lines this alike are one line, misremembered.
pub const NEAR_TWIN: f64 = 0.7;
/// Only this much of a line is compared, so that minified code costs no more than other code.
const COMPARED_CHARS: usize = 200;

/// From 0 to 1, by edit distance.
pub fn likeness(a: &str, b: &str) -> f64 {
    let [a, b] = [a, b].map(|it| head(it, COMPARED_CHARS).chars());
    rapidfuzz::distance::levenshtein::normalized_similarity(a, b)
}

/// The pairs of neighbouring bytes in a line, as a set of bits.
#[derive(Clone, Copy, Default)]
pub struct Sketch([u64; 4]);

impl Sketch {
    pub fn of(line: &str) -> Self {
        Self::default().with(head(line, COMPARED_CHARS))
    }

    pub fn with(mut self, text: &str) -> Self {
        for pair in text.as_bytes().windows(2) {
            let bit = pair[0].wrapping_mul(37).wrapping_add(pair[1]);
            self.0[usize::from(bit / 64)] |= 1 << (bit % 64);
        }
        self
    }

    /// False only if the other's text cannot be a part of this one's.
    pub fn may_hold(self, other: Self) -> bool {
        let mut pairs = self.0.into_iter().zip(other.0);
        pairs.all(|(own, others)| others & !own == 0)
    }

    /// A rough stand-in for [`likeness`], in thousandths.
    pub fn overlap(self, other: Self) -> u32 {
        let pairs = || self.0.into_iter().zip(other.0);
        let shared: u32 = pairs().map(|(a, b)| (a & b).count_ones()).sum();
        let all: u32 = pairs().map(|(a, b)| (a | b).count_ones()).sum();
        1000 * shared / all.max(1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sketch_ranks_a_near_twin_above_a_stranger() {
        let line = "total = price * quantity";
        let (twin, stranger) = ("total = price * qty", "return render(request)");
        let overlap = |other| Sketch::of(line).overlap(Sketch::of(other));
        assert!(overlap(twin) > 2 * overlap(stranger));
        assert!(likeness(line, twin) > NEAR_TWIN && likeness(line, stranger) < 0.3);
    }
}
