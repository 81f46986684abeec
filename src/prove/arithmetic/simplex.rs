//! Looks for weights under which inequalities add up to a falsehood, where there are too many to eliminate.
//!
//! The simplex method finds the weights. They are then checked, so the search is not trusted.

use super::linear::{Row, gcd};
use num_bigint::BigInt;
use num_traits::{One, Signed, Zero};

const PIVOT_LIMIT: usize = 300;
/// The entries of a pivot that count as one row of work.
const ENTRIES_A_ROW: usize = 10;

/// Whether the rows are shown to have no solution among the real numbers.
pub fn is_contradictory(rows: &[Row], variables: usize, work: &mut u64) -> bool {
    find_weights(rows, variables, work)
        .is_some_and(|weights| add_up_to_a_falsehood(rows, &weights, variables))
}

fn add_up_to_a_falsehood(rows: &[Row], weights: &[BigInt], variables: usize) -> bool {
    let (mut sum, mut constant, mut is_strict) =
        (vec![BigInt::zero(); variables], BigInt::zero(), false);
    for (row, weight) in rows
        .iter()
        .zip(weights)
        .filter(|(_, weight)| weight.is_positive())
    {
        row.sum
            .iter()
            .for_each(|(variable, factor)| sum[*variable] += factor * weight);
        constant += &row.constant * weight;
        is_strict |= row.is_strict;
    }
    sum.iter().all(BigInt::is_zero) && (constant.is_negative() || constant.is_zero() && is_strict)
}

fn find_weights(rows: &[Row], variables: usize, work: &mut u64) -> Option<Vec<BigInt>> {
    // The columns are a weight for each row, and by how much the constants fall short of zero.
    // The equations say that each variable cancels, and what the shortfall is. The last line is to be made positive:
    // the shortfall, and the weights of the strict rows.
    let (shortfall, columns) = (rows.len(), rows.len() + 1);
    let mut table = vec![vec![BigInt::zero(); columns]; variables + 2];
    for (at, row) in rows.iter().enumerate() {
        row.sum
            .iter()
            .for_each(|(variable, factor)| table[*variable][at] = factor.clone());
        table[variables][at] = row.constant.clone();
        table[variables + 1][at] = u8::from(row.is_strict).into();
    }
    table[variables..]
        .iter_mut()
        .for_each(|line| line[shortfall] = BigInt::one());
    let goal = table.len() - 1;
    let mut basis = vec![None; goal];
    for equation in 0..goal {
        let usable = (0..columns).filter(|&column| !table[equation][column].is_zero());
        basis[equation] = usable.min_by_key(|&column| table[equation][column].bits());
        if let Some(column) = basis[equation] {
            pivot(&mut table, equation, column, work);
        }
    }
    // Every equation has a right side of zero. Bland's rule keeps such pivots from cycling.
    for _ in 0..PIVOT_LIMIT {
        let column = (0..columns).find(|&column| table[goal][column].is_positive())?;
        let blocking = (0..goal).filter(|&equation| table[equation][column].is_positive());
        let Some(equation) = blocking.min_by_key(|&equation| basis[equation]) else {
            let used = || {
                (0..goal)
                    .filter(|&at| !table[at][column].is_zero())
                    .filter_map(|at| Some((&table[at], basis[at]?)))
            };
            let scale: BigInt = used().map(|(entries, own)| &entries[own]).product();
            let mut weights = vec![BigInt::zero(); columns];
            used().for_each(|(entries, own)| {
                weights[own] = -&entries[column] * &scale / &entries[own]
            });
            weights[column] = scale;
            return Some(weights);
        };
        pivot(&mut table, equation, column, work);
        basis[equation] = Some(column);
    }
    None
}

/// Clears `column` from every other equation, which is only ever scaled by a positive number.
fn pivot(table: &mut [Vec<BigInt>], equation: usize, column: usize, work: &mut u64) {
    let mut own = std::mem::take(&mut table[equation]);
    if own[column].is_negative() {
        own.iter_mut()
            .for_each(|entry| *entry = -std::mem::take(entry));
    }
    for other in table
        .iter_mut()
        .filter(|other| other.get(column).is_some_and(|entry| !entry.is_zero()))
    {
        let (factor, mut common) = (other[column].clone(), BigInt::zero());
        for (entry, own_entry) in other.iter_mut().zip(&own) {
            if !own[column].is_one() {
                *entry *= &own[column];
            }
            if !own_entry.is_zero() {
                *entry -= own_entry * &factor;
            }
            if !common.is_one() {
                common = gcd(common, entry);
            }
        }
        if common > BigInt::one() {
            other.iter_mut().for_each(|entry| *entry /= &common);
        }
        *work += (own.len() / ENTRIES_A_ROW) as u64;
    }
    table[equation] = own;
}
