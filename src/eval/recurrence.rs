//! The value of a chain of recurrences in one iteration of its loop.
//!
//! `{a, +, b, +, c}` starts at `a`, and each iteration adds to every term the one after it.
//! Newton's forward difference formula gives its value after `n` iterations at once:
//!
//! ```text
//! a * C(n, 0) + b * C(n, 1) + c * C(n, 2)        where C(n, k) is n choose k
//! ```
//!
//! `{0, +, 1, +, 2}` runs 0, 1, 4, 9, and indeed `C(3, 1) + 2 * C(3, 2)` is 9. The formula also
//! holds modulo 2⁶⁴, so it is right for integers that wrap. Floats round at each addition, so for
//! them the loop is run.

use crate::ir::{Op, Value};

/// The additions that evaluating one float recurrence may take.
pub const FLOAT_ITERATION_LIMIT: u64 = 10_000_000;

/// `{terms[0], +, terms[1], …}` after `iteration` steps, or `None` past [`FLOAT_ITERATION_LIMIT`].
pub(super) fn at(terms: &[Value], iteration: u64) -> Option<Value> {
    if terms[0].scalar.is_int() {
        Some(by_formula(terms, iteration))
    } else {
        by_running(terms, iteration)
    }
}

fn by_formula(terms: &[Value], iteration: u64) -> Value {
    let mut sum: u64 = 0;
    for (term, binomial) in terms.iter().zip(binomials(iteration)) {
        sum = sum.wrapping_add(binomial.wrapping_mul(term.bits as u64));
    }
    Value::from_bits(terms[0].scalar, sum.into())
}

fn by_running(terms: &[Value], iteration: u64) -> Option<Value> {
    let additions = iteration.saturating_mul(terms.len() as u64 - 1);
    if additions > FLOAT_ITERATION_LIMIT {
        return None;
    }
    let scalar = terms[0].scalar;
    let mut terms = terms.to_vec();
    for _ in 0..iteration {
        for k in 1..terms.len() {
            terms[k - 1] = super::apply(Op::Add, scalar, &[terms[k - 1], terms[k]]);
        }
    }
    Some(terms[0])
}

/// `n` choose `k`, modulo 2⁶⁴.
pub fn binomial(n: u64, k: usize) -> u64 {
    binomials(n).nth(k).unwrap_or(0)
}

/// `n` choose 0, 1, 2, …, modulo 2⁶⁴.
pub fn binomials(n: u64) -> impl Iterator<Item = u64> {
    Binomials {
        n,
        k: 0,
        odd_part: 1,
        twos: 0,
    }
}

/// Steps from `C(n, k)` to `C(n, k + 1)`, which is `C(n, k) * (n - k) / (k + 1)`.
///
/// Modulo a power of two only odd numbers can be divided by, so `C(n, k)` is kept as
/// `odd_part * 2 ** twos`, and the factors of two are counted apart.
struct Binomials {
    n: u64,
    k: u64,
    odd_part: u64,
    twos: u32,
}

impl Iterator for Binomials {
    type Item = u64;

    fn next(&mut self) -> Option<u64> {
        let current = self.odd_part.unbounded_shl(self.twos);
        if self.k == self.n {
            // There is no way to choose more than `n`.
            self.odd_part = 0;
            return Some(current);
        }

        let factor = self.n - self.k;
        let divisor = self.k + 1;
        let odd_factor = factor >> factor.trailing_zeros();
        let odd_divisor = divisor >> divisor.trailing_zeros();
        self.odd_part = self.odd_part.wrapping_mul(odd_factor);
        self.odd_part = self.odd_part.wrapping_mul(inverse(odd_divisor));
        self.twos = self.twos + factor.trailing_zeros() - divisor.trailing_zeros();
        self.k += 1;
        Some(current)
    }
}

/// The multiplicative inverse of an odd number modulo 2⁶⁴, by Newton's method.
///
/// An odd number is its own inverse modulo 8, and each step doubles the bits that are right:
/// 3, 6, 12, 24, 48 and then all.
pub fn inverse(odd: u64) -> u64 {
    let mut guess = odd;
    for _ in 0..5 {
        let correction = 2u64.wrapping_sub(odd.wrapping_mul(guess));
        guess = guess.wrapping_mul(correction);
    }
    guess
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::Scalar;

    #[test]
    fn the_closed_form_equals_running_the_loop_under_wrap_around() {
        for scalar in [Scalar::U8, Scalar::I16, Scalar::I64] {
            let start = [77, -3, 0x1234_5678_9abc_def1, 129, -128]
                .map(|term| Value::from_int(scalar, term));
            let mut running = start;
            for iteration in 0..3000 {
                assert_eq!(
                    at(&start, iteration),
                    Some(running[0]),
                    "{scalar} at {iteration}"
                );
                for k in 1..running.len() {
                    running[k - 1] =
                        Value::from_bits(scalar, running[k - 1].bits + running[k].bits);
                }
            }
        }
    }

    #[test]
    fn binomials_of_huge_counts_are_right() {
        let n = u64::MAX - 5;
        assert_eq!(
            binomial(n, 2),
            (u128::from(n) * u128::from(n - 1) / 2) as u64
        );
    }
}
