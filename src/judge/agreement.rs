//! How well verdicts agree with labels: the confusion table, and Cohen's kappa with its interval.

use super::{JudgeVerdict, Judged};

const RESAMPLES: usize = 10_000;
const SEED: u64 = 0;

/// Counts by label, then by verdict, each with "wasteful" first.
type Table = [[usize; 2]; 2];

#[derive(serde::Serialize)]
pub struct Agreement {
    pub rated: usize,
    pub agreed: usize,
    #[serde(rename = "confusion")]
    pub table: Table,
    /// Undefined when labels and verdicts all say one thing.
    pub kappa: Option<f64>,
    /// The middle 95% of the kappas of resampled items.
    pub low: Option<f64>,
    pub high: Option<f64>,
}

impl Agreement {
    /// Over the items that have both a label and a verdict.
    pub fn of(all: &[Judged], verdict: impl Fn(&Judged) -> Option<JudgeVerdict>) -> Self {
        let pairs = all.iter().filter_map(|it| it.item.label.zip(verdict(it)));
        Self::of_pairs(&pairs.collect::<Vec<_>>())
    }

    fn of_pairs(pairs: &[(JudgeVerdict, JudgeVerdict)]) -> Self {
        let mut rng = fastrand::Rng::with_seed(SEED);
        let mut kappas = Vec::new();
        for _ in 0..RESAMPLES {
            let drawn = (0..pairs.len()).map(|_| pairs[rng.u32(..pairs.len() as u32) as usize]);
            kappas.extend(kappa(tally(drawn)));
        }
        kappas.sort_by(f64::total_cmp);
        let tail = kappas.len() / 40;

        let table = tally(pairs.iter().copied());
        Self {
            rated: pairs.len(),
            agreed: table[0][0] + table[1][1],
            table,
            kappa: kappa(table),
            low: kappas.get(tail).copied(),
            high: kappas.iter().nth_back(tail).copied(),
        }
    }
}

fn tally(pairs: impl Iterator<Item = (JudgeVerdict, JudgeVerdict)>) -> Table {
    let mut table = Table::default();
    for (label, verdict) in pairs {
        table[label as usize][verdict as usize] += 1;
    }
    table
}

fn kappa(table: Table) -> Option<f64> {
    let [[a, b], [c, d]] = table.map(|row| row.map(|count| count as f64));
    let denominator = (a + b) * (b + d) + (a + c) * (c + d);
    if denominator == 0.0 {
        return None;
    }
    Some(2.0 * (a * d - b * c) / denominator)
}

#[cfg(test)]
mod tests {
    use super::JudgeVerdict::{NotWasteful as No, Wasteful as Yes};
    use super::*;

    fn agreement(counts: [usize; 4]) -> Agreement {
        let cells = [(Yes, Yes), (Yes, No), (No, Yes), (No, No)]
            .into_iter()
            .zip(counts);
        Agreement::of_pairs(
            &cells
                .flat_map(|(pair, n)| vec![pair; n])
                .collect::<Vec<_>>(),
        )
    }

    fn interval(counts: [usize; 4]) -> Option<(f64, f64)> {
        let found = agreement(counts);
        found.low.zip(found.high)
    }

    #[test]
    fn kappa_is_cohens() {
        for (counts, kappa) in [
            ([20, 5, 10, 15], 0.4),
            ([3, 0, 0, 2], 1.0),
            ([0, 4, 4, 0], -1.0),
            ([6, 0, 4, 0], 0.0),
        ] {
            assert!(
                (agreement(counts).kappa.unwrap() - kappa).abs() < 1e-12,
                "{counts:?}"
            );
        }
    }

    #[test]
    fn kappa_is_undefined_with_no_variety() {
        for counts in [[5, 0, 0, 0], [0; 4]] {
            assert_eq!((agreement(counts).kappa, interval(counts)), (None, None));
        }
    }

    #[test]
    fn the_interval_is_seeded_and_near_the_large_sample_one() {
        let (low, high) = interval([20, 5, 10, 15]).unwrap();
        assert_eq!(interval([20, 5, 10, 15]), Some((low, high)));
        assert!(
            (low - 0.15).abs() < 0.03 && (high - 0.65).abs() < 0.03,
            "{low} {high}"
        );
    }
}
