//! The value of a recurrence in one iteration of its loop.

use crate::ir::{Op, Value};

/// The additions that evaluating one float recurrence may take.
pub const FLOAT_ITERATION_LIMIT: u64 = 10_000_000;

/// `{terms[0], +, terms[1], …}` after `iteration` steps, or `None` past [`FLOAT_ITERATION_LIMIT`].
pub(super) fn at(terms: &[Value], iteration: u64) -> Option<Value> {
    let scalar = terms[0].scalar;
    if scalar.is_int() {
        let products = terms
            .iter()
            .zip(binomials(iteration))
            .map(|(term, factor)| (term.bits as u64).wrapping_mul(factor));
        return Some(Value::from_bits(
            scalar,
            products.fold(0, u64::wrapping_add).into(),
        ));
    }
    if iteration.saturating_mul(terms.len() as u64 - 1) > FLOAT_ITERATION_LIMIT {
        return None;
    }
    let mut terms = terms.to_vec();
    for _ in 0..iteration {
        for at in 1..terms.len() {
            terms[at - 1] = super::apply(Op::Add, scalar, &terms[at - 1..=at]);
        }
    }
    Some(terms[0])
}

/// `n` choose `k`, modulo 2⁶⁴.
pub fn binomial(n: u64, k: usize) -> u64 {
    binomials(n).nth(k).unwrap_or(0)
}

/// `n` choose 0, 1, 2, …, modulo 2⁶⁴.
///
/// Only odd numbers can be divided by modulo a power of two, so the factors of two are counted apart.
pub fn binomials(n: u64) -> impl Iterator<Item = u64> {
    let (mut odd, mut twos) = (1u64, 0u32);
    (0..=u64::MAX).map(move |k| {
        if k > n {
            return 0;
        }
        if k > 0 {
            let factor = n - (k - 1);
            odd = odd
                .wrapping_mul(factor >> factor.trailing_zeros())
                .wrapping_mul(inverse(k >> k.trailing_zeros()));
            twos = twos + factor.trailing_zeros() - k.trailing_zeros();
        }
        odd.checked_shl(twos).unwrap_or(0)
    })
}

/// The inverse of an odd number modulo 2⁶⁴. Each of Newton's steps doubles the bits that are right.
pub fn inverse(odd: u64) -> u64 {
    (0..5).fold(odd, |guess, _| {
        guess.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(guess)))
    })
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
