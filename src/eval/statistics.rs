//! The difference between two pass rates, and how sure one can be of it.

/// For a 95% interval.
const Z: f64 = 1.959_963_984_540_054;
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
    fn margins(self) -> (f64, f64) {
        let (p, n) = (self.value(), self.trials as f64);
        let centre = (p + Z * Z / (2.0 * n)) / (1.0 + Z * Z / n);
        let half = Z * (p * (1.0 - p) / n + Z * Z / (4.0 * n * n)).sqrt() / (1.0 + Z * Z / n);
        (p - (centre - half), centre + half - p)
    }

    /// Newcombe's hybrid score interval.
    pub fn less(self, other: Self) -> Option<Difference> {
        let value = self.value() - other.value();
        let ((below, above), (other_below, other_above)) = (self.margins(), other.margins());
        (self.trials > 0 && other.trials > 0).then(|| Difference {
            value,
            low: (value - combined(below, other_above)).max(-1.0),
            high: (value + combined(above, other_below)).min(1.0),
        })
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
            let found = rate(a, n).less(rate(b, m)).unwrap();
            assert!(
                (found.low - low).abs() < 1e-9 && (found.high - high).abs() < 1e-9,
                "{a}/{n} {b}/{m}: {found:?}"
            );
        }
        assert_eq!(rate(0, 0).less(rate(1, 2)), None);
    }

    #[test]
    fn equal_arms_get_a_verdict_about_one_time_in_twenty() {
        const RUNS: usize = 2000;
        let mut rng = fastrand::Rng::with_seed(1);
        let mut shares = Vec::new();
        for trials in [1, 3, 5, 10, 30, 100] {
            for chance in [0.1, 0.3, 0.5, 0.7, 0.9] {
                let mut arm = || rate((0..trials).filter(|_| rng.f64() < chance).count(), trials);
                let differences = (0..RUNS).filter_map(|_| arm().less(arm()));
                shares.push(
                    differences
                        .filter(|it| it.low > 0.0 || it.high < 0.0)
                        .count() as f64
                        / RUNS as f64,
                );
            }
        }
        let mean = shares.iter().sum::<f64>() / shares.len() as f64;
        assert!(
            mean > 0.01 && mean < 0.05 && shares.iter().all(|&it| it < 0.08),
            "{shares:?}"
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
