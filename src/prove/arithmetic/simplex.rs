//! Finds a Farkas certificate by the simplex method.
//!
//! By Farkas' lemma, linear inequalities have no real solution exactly when there are weights, none
//! negative, under which they add up to a falsehood. `x - 2y >= 0`, `y - 1 >= 0` and `1 - x >= 0`
//! add up, with the weights 1, 2 and 1, to `-1 >= 0`.
//!
//! Finding the weights is a linear program: every variable has to cancel, and the sum has to be
//! false. Any positive multiple of a certificate is one too, so there is one exactly when that
//! program is unbounded. The weights are then checked by adding the rows up. Only that check is
//! trusted, and a mistake in the search could only cost a proof.

use super::fourier_motzkin::{Contradiction, Row, gcd, is_false};
use num_bigint::BigInt;
use num_traits::{One, Signed, Zero};

const PIVOT_LIMIT: usize = 300;
/// The entries that a pivot changes for one unit of work.
const ENTRIES_PER_WORK: usize = 10;

/// Looks for a contradiction among the rows, read as inequalities between real numbers.
pub fn check(rows: &[Row], variables: usize, work: &mut u64) -> Result<(), Contradiction> {
    match Tableau::new(rows, variables).find_weights(work) {
        Some(weights) if is_certificate(&weights, rows, variables) => Err(Contradiction),
        _ => Ok(()),
    }
}

/// Whether the rows of positive weight add up to a falsehood with no variable in it.
fn is_certificate(weights: &[BigInt], rows: &[Row], variables: usize) -> bool {
    let mut sum = vec![BigInt::zero(); variables];
    let mut constant = BigInt::zero();
    let mut is_strict = false;
    for (row, weight) in rows.iter().zip(weights) {
        if !weight.is_positive() {
            continue;
        }
        for (variable, coefficient) in &row.sum {
            sum[*variable] += coefficient * weight;
        }
        constant += &row.constant * weight;
        is_strict |= row.is_strict;
    }
    sum.iter().all(BigInt::is_zero) && is_false(&constant, is_strict)
}

/// The linear program. It has a column for each row's weight, and a last one for the slack, which
/// is how far below zero the weighted constants add up.
struct Tableau {
    /// The coefficients of sums that have to be zero: one for each variable, and one that defines
    /// the slack. They stay whole, since an equation may be scaled.
    equations: Vec<Vec<BigInt>>,
    /// The sum to make positive: the slack, plus the weights of the strict rows.
    objective: Vec<BigInt>,
    /// The column that each equation is solved for. An equation that is all zeros has none.
    basis: Vec<Option<usize>>,
}

impl Tableau {
    fn new(rows: &[Row], variables: usize) -> Tableau {
        let mut equations = vec![vec![BigInt::zero(); rows.len() + 1]; variables];
        let mut constants = Vec::new();
        let mut objective = Vec::new();
        for (column, row) in rows.iter().enumerate() {
            for (variable, coefficient) in &row.sum {
                equations[*variable][column] = coefficient.clone();
            }
            constants.push(row.constant.clone());
            objective.push(BigInt::from(u8::from(row.is_strict)));
        }

        // The column of the slack.
        constants.push(BigInt::one());
        objective.push(BigInt::one());
        equations.push(constants);
        Tableau {
            basis: vec![None; equations.len()],
            equations,
            objective,
        }
    }

    fn find_weights(mut self, work: &mut u64) -> Option<Vec<BigInt>> {
        self.choose_first_basis(work);

        // Every pivot is degenerate, since each equation has zero on its right. Bland's rule
        // keeps them from cycling: of the columns that may enter or leave, it takes the first.
        for _ in 0..PIVOT_LIMIT {
            let entering = self.objective.iter().position(BigInt::is_positive)?;
            let blocks = |&equation: &usize| self.equations[equation][entering].is_positive();
            let blocking = (0..self.equations.len()).filter(blocks);
            match blocking.min_by_key(|&equation| self.basis[equation]) {
                Some(leaving) => self.pivot(leaving, entering, work),
                None => return Some(self.unbounded_ray(entering)),
            }
        }
        None
    }

    /// All weights zero is a solution, so any basis will do. A small entry keeps the numbers small.
    fn choose_first_basis(&mut self, work: &mut u64) {
        for equation in 0..self.equations.len() {
            let entries = &self.equations[equation];
            let usable = (0..entries.len()).filter(|&column| !entries[column].is_zero());
            if let Some(column) = usable.min_by_key(|&column| entries[column].bits()) {
                self.pivot(equation, column, work);
            }
        }
    }

    /// Solves `equation` for `column`, and clears that column everywhere else.
    fn pivot(&mut self, equation: usize, column: usize, work: &mut u64) {
        let mut pivot_line = std::mem::take(&mut self.equations[equation]);
        if pivot_line[column].is_negative() {
            for entry in &mut pivot_line {
                *entry = -std::mem::take(entry);
            }
        }

        let lines = self.equations.iter_mut().chain([&mut self.objective]);
        for (index, line) in lines.enumerate() {
            if index != equation && !line[column].is_zero() {
                clear_column(line, &pivot_line, column);
                *work += (line.len() / ENTRIES_PER_WORK) as u64;
            }
        }
        self.equations[equation] = pivot_line;
        self.basis[equation] = Some(column);
    }

    /// The weights in the direction in which `entering` can grow for ever: each basic column
    /// follows it by its own equation. They are scaled to be whole.
    fn unbounded_ray(&self, entering: usize) -> Vec<BigInt> {
        let mut followers = Vec::new();
        let mut scale = BigInt::one();
        for (entries, &basic) in self.equations.iter().zip(&self.basis) {
            if let Some(basic) = basic
                && !entries[entering].is_zero()
            {
                followers.push((entries, basic));
                scale *= &entries[basic];
            }
        }

        let mut weights = vec![BigInt::zero(); self.objective.len()];
        for (entries, basic) in followers {
            weights[basic] = -&entries[entering] * &scale / &entries[basic];
        }
        weights[entering] = scale;
        weights
    }
}

/// Subtracts a multiple of `pivot_line` from `line`, so that `column` becomes zero. `line` is only
/// ever scaled by a positive number, so its signs keep their meaning.
fn clear_column(line: &mut [BigInt], pivot_line: &[BigInt], column: usize) {
    let scale = &pivot_line[column];
    let multiple = line[column].clone();

    let mut common = BigInt::zero();
    for (entry, pivot_entry) in line.iter_mut().zip(pivot_line) {
        if !scale.is_one() {
            *entry *= scale;
        }
        if !pivot_entry.is_zero() {
            *entry -= pivot_entry * &multiple;
        }
        if !common.is_one() {
            common = gcd(&common, entry);
        }
    }

    if common > BigInt::one() {
        for entry in line {
            *entry /= &common;
        }
    }
}
