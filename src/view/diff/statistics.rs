//! Textbook statistics that know nothing of profiles.

use statrs::function::beta::{checked_beta_reg, inv_beta_reg};
use statrs::function::erf::erfc;

/// Past this many trials the binomial tail is slow to sum, and the normal curve is as good.
const MANY_TRIALS: f64 = 2000.0;

/// The estimate of a variance, and the degrees of freedom behind it.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Variance {
    pub value: f64,
    pub freedom: f64,
}

impl Variance {
    /// The chance that an error with this variance comes to `excess` or more, by Student's t.
    pub fn chance_of(self, excess: f64) -> f64 {
        if self.value == 0.0 {
            return if excess > 0.0 { 0.0 } else { 1.0 };
        }
        let point = self.freedom / (self.freedom + excess * excess / self.value);
        let tail = checked_beta_reg(self.freedom / 2.0, 0.5, point).map_or(0.5, |both| both / 2.0);
        if excess > 0.0 { tail } else { 1.0 - tail }
    }

    /// The error that is exceeded, in either direction, with this chance.
    pub fn margin(self, chance: f64) -> f64 {
        if !self.value.is_normal() {
            return 0.0;
        }
        let point = inv_beta_reg(self.freedom / 2.0, 0.5, chance);
        (self.value * self.freedom * (1.0 - point) / point).sqrt()
    }
}

/// The chance of `hits` or more, beside `misses`, if each trial hits with the chance `share`.
pub(super) fn binomial_tail(hits: f64, misses: f64, share: f64) -> f64 {
    let trials = hits + misses;
    if trials > MANY_TRIALS {
        return erfc((hits - 0.5 - trials * share) / (2.0 * trials * share * (1.0 - share)).sqrt()) / 2.0;
    }
    checked_beta_reg(hits, misses + 1.0, share).unwrap_or(1.0)
}

/// The median of (value, weight) pairs.
pub(super) fn weighted_median(pairs: impl Iterator<Item = (f64, f64)>) -> Option<f64> {
    let mut pairs: Vec<(f64, f64)> = pairs.collect();
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = pairs.iter().map(|(_, weight)| weight).sum::<f64>() / 2.0;
    for (value, weight) in pairs {
        left -= weight;
        if left <= 0.0 {
            return Some(value);
        }
    }
    None
}

/// One of many tests that share an allowance for false alarms.
pub(super) struct Test {
    pub chance: f64,
    pub weight: f64,
}

/// Holm's weighted method: the indexes of the tests that pass, such that the chance of any false alarm is at most
/// `allowance`. Each test has a part of the allowance by its weight, and one that passes leaves it to the rest.
pub(super) fn holm(tests: &[Test], allowance: f64) -> Vec<usize> {
    let demand = |index: usize| tests[index].chance / tests[index].weight;
    let mut hopeful: Vec<usize> =
        (0..tests.len()).filter(|&index| tests[index].chance <= allowance).collect();
    hopeful.sort_by(|&a, &b| demand(a).total_cmp(&demand(b)));
    let mut weight_left: f64 = tests.iter().map(|test| test.weight).sum();
    let mut passed = Vec::new();
    for index in hopeful {
        if tests[index].chance * weight_left > allowance * tests[index].weight {
            break;
        }
        weight_left -= tests[index].weight;
        passed.push(index);
    }
    passed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn students_t_agrees_with_the_tables() {
        let unit = |freedom| Variance { value: 1.0, freedom };
        for (freedom, critical) in [(1.0, 12.706), (4.0, 2.776), (8.0, 2.306), (120.0, 1.980)] {
            assert!((unit(freedom).margin(0.05) - critical).abs() < 1e-3);
            assert!((unit(freedom).chance_of(critical) - 0.025).abs() < 1e-4);
            assert!((unit(freedom).chance_of(-critical) - 0.975).abs() < 1e-4);
        }
    }

    #[test]
    fn nine_heads_in_ten_have_a_chance_of_11_in_1024() {
        assert!((binomial_tail(9.0, 1.0, 0.5) - 11.0 / 1024.0).abs() < 1e-12);
        assert_eq!(binomial_tail(0.0, 3.0, 0.5), 1.0);
    }

    #[test]
    fn a_test_that_passes_leaves_its_allowance_to_the_rest() {
        let tests =
            |first| [(first, 8.0), (0.02, 1.0), (0.9, 1.0)].map(|(chance, weight)| Test { chance, weight });
        // The second has 0.5% while the first is open, and 2.5% once that has passed.
        assert_eq!(holm(&tests(0.039), 0.05), [0, 1]);
        assert!(holm(&tests(0.041), 0.05).is_empty());
    }
}
