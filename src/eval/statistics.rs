//! The difference between two pass rates, and how sure one can be of it.

/// For a 95% interval.
const Z: f64 = 1.959_963_984_540_054;
/// For finding a real difference four times in five.
const Z_POWER: f64 = 0.841_621_233_572_914;
/// A smaller difference would take more trials than anyone runs.
const SMALLEST_DIFFERENCE: f64 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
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
pub struct TrialsNeeded {
    pub trials: usize,
    pub size: f64,
}

impl PassRate {
    fn value(self) -> f64 {
        self.passes as f64 / self.trials as f64
    }

    /// How far Wilson's score interval, with the continuity correction, reaches below the rate.
    fn margin_below(self) -> f64 {
        if self.passes == 0 {
            return 0.0;
        }
        let n = self.trials as f64;
        let p = (self.passes as f64 - 0.5) / n;
        let spread = Z * (variance(p) / n + Z * Z / (4.0 * n * n)).sqrt();
        self.value() - (p + Z * Z / (2.0 * n) - spread) / (1.0 + Z * Z / n)
    }

    fn margin_above(self) -> f64 {
        let passes = self.trials - self.passes;
        Self { passes, ..self }.margin_below()
    }

    /// Newcombe's score interval. Without the continuity correction, equal arms with few trials
    /// would get a verdict more often than one time in twenty.
    pub fn minus(self, other: Self) -> Option<Difference> {
        if self.trials == 0 || other.trials == 0 {
            return None;
        }
        let value = self.value() - other.value();
        Some(Difference {
            value,
            low: value - self.margin_below().hypot(other.margin_above()),
            high: value + self.margin_above().hypot(other.margin_below()),
        })
    }

    /// By the normal approximation with the continuity correction, for the difference that was seen.
    pub fn trials_needed_against(self, other: Self) -> TrialsNeeded {
        let size = (self.value() - other.value())
            .abs()
            .max(SMALLEST_DIFFERENCE);
        let middle = self
            .value()
            .midpoint(other.value())
            .clamp(size / 2.0, 1.0 - size / 2.0);

        let if_equal = (2.0 * variance(middle)).sqrt();
        let if_apart = (variance(middle - size / 2.0) + variance(middle + size / 2.0))
            .max(0.0)
            .sqrt();
        let trials = ((Z * if_equal + Z_POWER * if_apart) / size).powi(2) + 2.0 / size;
        let already_run = self.trials.min(other.trials);
        TrialsNeeded {
            trials: (trials.ceil() as usize).max(already_run + 1),
            size,
        }
    }
}

/// Of one trial that passes at this rate.
fn variance(rate: f64) -> f64 {
    rate * (1.0 - rate)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rate(passes: usize, trials: usize) -> PassRate {
        PassRate { passes, trials }
    }

    /// Method 11 in Newcombe (1998), "Interval estimation for the difference between independent proportions".
    #[test]
    fn the_intervals_are_newcombes() {
        let table = [
            (56, 70, 48, 80, 0.0428, 0.3422),
            (9, 10, 3, 10, 0.1013, 0.8387),
            (6, 7, 2, 7, -0.0290, 0.8423),
            (5, 56, 0, 29, -0.0667, 0.2037),
            (0, 10, 0, 20, -0.2005, 0.3445),
            (10, 10, 0, 20, 0.6014, 1.0),
        ];
        for (a, n, b, m, low, high) in table {
            let found = rate(a, n).minus(rate(b, m)).unwrap();
            assert!(
                (found.low - low).abs() < 1e-4 && (found.high - high).abs() < 1e-4,
                "{a}/{n} {b}/{m}: {found:?}"
            );
        }
        assert_eq!(rate(0, 0).minus(rate(1, 2)), None);
    }

    /// The most often that equal arms get a verdict, by going through every outcome at 999 pass rates.
    fn false_verdicts(n: usize, m: usize) -> f64 {
        let outcomes = (0..=n).flat_map(|a| (0..=m).map(move |b| (a, b)));
        let is_a_verdict = |&(a, b): &(usize, usize)| {
            let found = rate(a, n).minus(rate(b, m)).unwrap();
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
    fn equal_arms_get_a_verdict_at_most_one_time_in_twenty() {
        let unequal = [(1, 30), (2, 5), (3, 10), (7, 29), (29, 30)];
        for (n, m) in (1..=30).map(|n| (n, n)).chain(unequal) {
            assert!(false_verdicts(n, m) <= 0.05, "{n} against {m}");
        }
    }

    #[test]
    fn a_clear_difference_is_still_one_and_two_trials_show_none() {
        let is_better = |a, b, n| rate(a, n).minus(rate(b, n)).unwrap().low > 0.0;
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
        assert_eq!(rate(4, 5).trials_needed_against(rate(2, 5)).trials, 28);
        assert_eq!(
            rate(3, 3).trials_needed_against(rate(3, 3)),
            TrialsNeeded {
                trials: 94,
                size: 0.1
            }
        );
        assert_eq!(rate(1, 1).trials_needed_against(rate(0, 1)).trials, 4);
    }
}
