//! The difference between two pass rates, and how sure one can be of it.

/// For a 95% interval, where there are many trials.
const Z: f64 = 1.959_963_984_540_054;
/// How often equal arms may be called different. The hair below one in twenty covers the pass rates between those tried.
const FALSE_VERDICTS: f64 = 0.0499;
const RATES_TRIED: usize = 400;
/// The interval is widened in steps of this, in units of `Z`.
const WIDENING: f64 = 0.002;
/// For finding a real difference four times in five.
const Z_POWER: f64 = 0.841_621_233_572_914;
/// A smaller difference would take more trials than anyone runs.
const LEAST_SOUGHT: f64 = 0.1;
/// The approximation fails where all of one side pass and none of the other.
const FEWEST_TRIALS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PassRate {
    pub passes: usize,
    pub trials: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Difference {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

/// How many trials each side needs, to show a difference of this size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Need {
    pub trials: usize,
    pub size: f64,
}

impl PassRate {
    fn value(self) -> f64 {
        self.passes as f64 / self.trials as f64
    }

    /// How far Wilson's score interval reaches below the rate, and above it.
    fn margins(self, z: f64) -> (f64, f64) {
        let (p, n) = (self.value(), self.trials as f64);
        let centre = (p + z * z / (2.0 * n)) / (1.0 + z * z / n);
        let half = z * (p * (1.0 - p) / n + z * z / (4.0 * n * n)).sqrt() / (1.0 + z * z / n);
        (p - (centre - half), centre + half - p)
    }

    /// Newcombe's hybrid score interval, made as much wider as it takes to hold for these numbers of trials.
    pub fn less(self, other: Self) -> Option<Difference> {
        (self.trials > 0 && other.trials > 0)
            .then(|| self.less_at(other, z_for(self.trials, other.trials)))
    }

    fn less_at(self, other: Self, z: f64) -> Difference {
        let value = self.value() - other.value();
        let ((below, above), (other_below, other_above)) = (self.margins(z), other.margins(z));
        Difference {
            value,
            low: (value - combined(below, other_above)).max(-1.0),
            high: (value + combined(above, other_below)).min(1.0),
        }
    }

    /// By the normal approximation, for the difference that was seen.
    pub fn need_against(self, other: Self) -> Need {
        let size = (self.value() - other.value()).abs().max(LEAST_SOUGHT);
        let middle = self
            .value()
            .midpoint(other.value())
            .clamp(size / 2.0, 1.0 - size / 2.0);
        let variance = |p: f64| p * (1.0 - p);
        let if_equal = (2.0 * variance(middle)).sqrt();
        let if_apart = (variance(middle - size / 2.0) + variance(middle + size / 2.0))
            .max(0.0)
            .sqrt();
        let trials = ((Z * if_equal + Z_POWER * if_apart) / size).powi(2).ceil() as usize;
        Need {
            trials: trials
                .max(self.trials.min(other.trials) + 1)
                .max(FEWEST_TRIALS),
            size,
        }
    }
}

/// The least at which equal arms get a verdict no more often than is promised, whatever their pass rate.
fn z_for(trials: usize, other_trials: usize) -> f64 {
    // The test treats passes and failures alike, so rates up to a half do. They lie closer near zero.
    let rates = (1..=RATES_TRIED).map(|step| (step as f64 / RATES_TRIED as f64).powi(2) / 2.0);
    let chances: Vec<[Vec<f64>; 2]> = rates
        .map(|rate| [trials, other_trials].map(|n| binomial(n, rate)))
        .collect();
    let is_too_sure = |&z: &f64| {
        let outcomes: Vec<usize> = (0..=other_trials).collect();
        let unclear = |passes| {
            let against = |&other: &usize| {
                PassRate { passes, trials }.less_at(
                    PassRate {
                        passes: other,
                        trials: other_trials,
                    },
                    z,
                )
            };
            outcomes.partition_point(|it| against(it).low > 0.0)
                ..outcomes.partition_point(|it| against(it).high >= 0.0)
        };
        let unclear: Vec<_> = (0..=trials).map(unclear).collect();
        chances.iter().any(|[ours, theirs]| {
            let no_verdict = ours
                .iter()
                .zip(&unclear)
                .map(|(chance, range)| chance * theirs[range.clone()].iter().sum::<f64>());
            1.0 - no_verdict.sum::<f64>() > FALSE_VERDICTS
        })
    };
    let widths: Vec<f64> = (0..1000)
        .map(|step| Z + f64::from(step) * WIDENING)
        .collect();
    widths[widths.partition_point(is_too_sure).min(widths.len() - 1)]
}

/// The chance of each number of passes. It starts from the likeliest, so that nothing that matters underflows.
fn binomial(trials: usize, rate: f64) -> Vec<f64> {
    let (mut weights, likeliest) = (vec![1.0; trials + 1], (trials as f64 * rate) as usize);
    let ratio =
        |passes: usize| (trials - passes) as f64 / (passes + 1) as f64 * rate / (1.0 - rate);
    (likeliest..trials).for_each(|passes| weights[passes + 1] = weights[passes] * ratio(passes));
    (0..likeliest)
        .rev()
        .for_each(|passes| weights[passes] = weights[passes + 1] / ratio(passes));
    let sum: f64 = weights.iter().sum();
    weights.iter().map(|it| it / sum).collect()
}

/// `hypot` would have every start of the program load the maths library.
fn combined(a: f64, b: f64) -> f64 {
    (a * a + b * b).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rate(passes: usize, trials: usize) -> PassRate {
        PassRate { passes, trials }
    }

    /// From `confint_proportions_2indep(method="newcomb")`.
    #[test]
    fn the_intervals_are_those_of_statsmodels() {
        #[rustfmt::skip]
        let table = [
            (24, 30, 12, 30, 0.1526021847, 0.5864380640),
            (12, 30, 24, 30, -0.5864380640, -0.1526021847),
            (0, 10, 0, 10, -0.2775327999, 0.2775327999),
            (10, 10, 10, 10, -0.2775327999, 0.2775327999),
            (10, 10, 0, 10, 0.6075093504, 1.0000000000),
            (0, 3, 3, 3, -1.0000000000, -0.2059232825),
            (1, 1, 0, 1, -0.1221087207, 1.0000000000),
            (0, 20, 1, 7, -0.5131278293, 0.0563710866),
            (5, 5, 56, 70, -0.2412445082, 0.3081664450),
            (9, 10, 3, 10, 0.1705227239, 0.8090179735),
            (500, 1000, 499, 1000, -0.0427448531, 0.0447394412),
        ];
        for (a, n, b, m, low, high) in table {
            let found = rate(a, n).less_at(rate(b, m), Z);
            assert!(
                (found.low - low).abs() < 1e-9 && (found.high - high).abs() < 1e-9,
                "{a}/{n} {b}/{m}: {found:?}"
            );
        }
        assert_eq!(rate(0, 0).less(rate(1, 2)), None);
    }

    /// The most often that equal arms get a verdict, by going through every outcome at 999 pass rates.
    fn false_verdicts(n: usize, m: usize, z: f64) -> f64 {
        let outcomes = (0..=n).flat_map(|a| (0..=m).map(move |b| (a, b)));
        let is_a_verdict = |&(a, b): &(usize, usize)| {
            let found = rate(a, n).less_at(rate(b, m), z);
            found.low > 0.0 || found.high < 0.0
        };
        let choose = |n: usize, k: usize| {
            (0..k)
                .map(|i| (n - i) as f64 / (i + 1) as f64)
                .product::<f64>()
        };
        let mut ways = vec![0.0; n + m + 1];
        outcomes
            .filter(is_a_verdict)
            .for_each(|(a, b)| ways[a + b] += choose(n, a) * choose(m, b));
        let at = |p: f64| {
            ways.iter()
                .zip(0..)
                .map(|(ways, passes)| {
                    ways * p.powi(passes) * (1.0 - p).powi((n + m) as i32 - passes)
                })
                .sum::<f64>()
        };
        (1..1000)
            .map(|it| at(f64::from(it) / 1000.0))
            .fold(0.0, f64::max)
    }

    #[test]
    fn equal_arms_get_a_verdict_at_most_one_time_in_twenty_and_no_narrower_interval_would_do() {
        let unequal = [(1, 30), (2, 5), (3, 10), (7, 29), (29, 30)];
        for (n, m) in (1..=30).map(|n| (n, n)).chain(unequal) {
            let z = z_for(n, m);
            assert!(false_verdicts(n, m, z) <= 0.05, "{n} against {m}");
            assert!(
                z == Z || false_verdicts(n, m, z - WIDENING) > 0.0498,
                "{n} against {m}"
            );
        }
    }

    #[test]
    fn a_clear_difference_is_still_one_and_two_trials_show_none() {
        let is_better = |a, b, n| rate(a, n).less(rate(b, n)).unwrap().low > 0.0;
        assert_eq!(
            [
                is_better(5, 0, 5),
                is_better(24, 12, 30),
                is_better(2, 0, 2)
            ],
            [true, true, false]
        );
    }

    #[test]
    fn the_trials_needed_are_those_of_a_power_calculation() {
        assert_eq!(rate(4, 5).need_against(rate(2, 5)).trials, 23);
        assert_eq!(
            rate(3, 3).need_against(rate(3, 3)),
            Need {
                trials: 74,
                size: 0.1
            }
        );
        assert_eq!(rate(1, 1).need_against(rate(0, 1)).trials, 4);
    }
}
