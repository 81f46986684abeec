//! Fourier and Motzkin's elimination, with each monomial as a variable of its own.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};
use std::collections::BTreeMap;

/// Past this many inequalities the simplex method takes over.
const ROW_LIMIT: usize = 80;

/// Coefficients by variable, in order. None is zero.
pub type Sum = Vec<(usize, BigInt)>;

/// `sum + constant` is positive, or if not `is_strict` may be zero.
pub struct Row {
    pub sum: Sum,
    pub constant: BigInt,
    pub is_strict: bool,
}

/// The tightest inequality for each sum.
#[derive(Default)]
struct System(BTreeMap<Sum, (BigInt, bool)>);

struct Contradiction;

/// Whether the rows are shown to have no solution. `work` counts the rows that were made.
pub fn is_contradictory(rows: Vec<Row>, is_whole: &[bool], work: &mut u64) -> bool {
    eliminate(rows, is_whole, work).is_err()
}

fn eliminate(rows: Vec<Row>, is_whole: &[bool], work: &mut u64) -> Result<(), Contradiction> {
    let mut system = System::default();
    *work += rows.len() as u64;
    rows.into_iter()
        .try_for_each(|row| system.insert(row, is_whole))?;
    while let Some(variable) = system.cheapest_variable(is_whole.len()) {
        let (mut lower, mut upper) = (Vec::new(), Vec::new());
        let factor_in = |sum: &Sum| {
            sum.iter()
                .find(|(known, _)| *known == variable)
                .map(|(_, factor)| factor.clone())
        };
        for (sum, (constant, is_strict)) in system
            .0
            .extract_if(.., |sum, _| sum.iter().any(|(at, _)| *at == variable))
        {
            let factor = factor_in(&sum).unwrap_or_default();
            let side = if factor.is_positive() {
                &mut lower
            } else {
                &mut upper
            };
            side.push((
                factor.abs(),
                Row {
                    sum,
                    constant,
                    is_strict,
                },
            ));
        }
        if lower.len() * upper.len() > lower.len() + upper.len()
            && system.0.len() + lower.len() * upper.len() > ROW_LIMIT
        {
            let kept = system
                .0
                .into_iter()
                .map(|(sum, (constant, is_strict))| Row {
                    sum,
                    constant,
                    is_strict,
                });
            let rows: Vec<Row> = kept
                .chain(lower.into_iter().chain(upper).map(|(_, row)| row))
                .collect();
            return if super::simplex::is_contradictory(&rows, is_whole.len(), work) {
                Err(Contradiction)
            } else {
                Ok(())
            };
        }
        *work += (lower.len() * upper.len()) as u64;
        for (low_factor, low) in &lower {
            for (high_factor, high) in &upper {
                system.insert(combine(low, high_factor, high, low_factor), is_whole)?;
            }
        }
    }
    Ok(())
}

fn combine(a: &Row, a_factor: &BigInt, b: &Row, b_factor: &BigInt) -> Row {
    let mut sum: Sum = a
        .sum
        .iter()
        .map(|(variable, own)| (*variable, own * a_factor))
        .collect();
    for (variable, own) in &b.sum {
        match sum.binary_search_by_key(variable, |(known, _)| *known) {
            Ok(at) => sum[at].1 += own * b_factor,
            Err(at) => sum.insert(at, (*variable, own * b_factor)),
        }
    }
    sum.retain(|(_, factor)| !factor.is_zero());
    Row {
        sum,
        constant: &a.constant * a_factor + &b.constant * b_factor,
        is_strict: a.is_strict || b.is_strict,
    }
}

/// The library's algorithm takes a step a bit, which is slow for a large number and a small one.
pub fn gcd(a: BigInt, b: &BigInt) -> BigInt {
    let (mut a, mut b) = (a, b.abs());
    while !a.is_zero() {
        (a, b) = (b % &a, a);
    }
    b
}

impl System {
    fn insert(&mut self, row: Row, is_whole: &[bool]) -> Result<(), Contradiction> {
        let Row {
            mut sum,
            mut constant,
            mut is_strict,
        } = row;
        if sum.is_empty() {
            return if constant.is_negative() || is_strict && constant.is_zero() {
                Err(Contradiction)
            } else {
                Ok(())
            };
        }
        let mut divisor = sum
            .iter()
            .fold(BigInt::zero(), |divisor, (_, factor)| gcd(divisor, factor));
        // A whole number above zero is at least 1, and a bound on a whole number can be rounded inwards.
        if sum.iter().all(|(variable, _)| is_whole[*variable]) {
            constant -= u8::from(std::mem::take(&mut is_strict));
        } else {
            divisor = gcd(divisor, &constant);
        }
        if !divisor.is_one() {
            sum.iter_mut().for_each(|(_, factor)| *factor /= &divisor);
            constant = constant.div_floor(&divisor);
        }
        let known = self
            .0
            .entry(sum)
            .or_insert_with(|| (constant.clone(), is_strict));
        if (&constant, !is_strict) < (&known.0, !known.1) {
            *known = (constant, is_strict);
        }
        Ok(())
    }

    /// The variable whose elimination adds the fewest rows. One whose factors are all 1 or -1 goes first, since
    /// eliminating another forgets that it is whole.
    fn cheapest_variable(&self, variables: usize) -> Option<usize> {
        let mut uses = vec![(0isize, 0isize, false); variables];
        for (variable, factor) in self.0.keys().flatten() {
            let (lower, upper, is_scaled) = &mut uses[*variable];
            *(if factor.is_positive() { lower } else { upper }) += 1;
            *is_scaled |= !factor.magnitude().is_one();
        }
        let cost = |&variable: &usize| {
            let (lower, upper, is_scaled) = uses[variable];
            (
                is_scaled && lower * upper > 0,
                lower * upper - lower - upper,
            )
        };
        (0..variables)
            .filter(|&variable| uses[variable].0 + uses[variable].1 > 0)
            .min_by_key(cost)
    }
}
