//! Fourier–Motzkin elimination, which looks for a contradiction among linear inequalities.
//!
//! To eliminate a variable, each of its lower bounds is paired with each of its upper bounds.
//! `x - y >= 0` and `3 - x >= 0` add up to `3 - y >= 0`. With `y - 5 >= 0`, eliminating `y` then
//! leaves `-2 >= 0`, which is false. An inequality in whole numbers is also tightened, which is a
//! Chvátal–Gomory cut: `2x - 1 >= 0` becomes `x - 1 >= 0`.
//!
//! Each new inequality follows from the old ones, so a false one shows that they have no solution.
//! Their number can grow exponentially, and where it would, the simplex method takes over.

use super::simplex;
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};
use std::collections::btree_map::{BTreeMap, Entry};

/// Past this many inequalities the simplex method takes over.
const ROW_LIMIT: usize = 80;

/// Variables with their coefficients, in the order of the variables. No coefficient is zero.
pub type Sum = Vec<(usize, BigInt)>;

/// The inequality `sum + constant >= 0`, or `> 0` if it is strict.
pub struct Row {
    pub sum: Sum,
    pub constant: BigInt,
    pub is_strict: bool,
}

/// The inequalities have no solution.
pub struct Contradiction;

/// Looks for a contradiction. `is_whole` says of each variable whether it is a whole number, and
/// `work` counts the rows that were made.
pub fn check(rows: Vec<Row>, is_whole: &[bool], work: &mut u64) -> Result<(), Contradiction> {
    let mut system = System {
        tightest: BTreeMap::new(),
        is_whole,
    };
    *work += rows.len() as u64;
    for row in rows {
        system.insert(row)?;
    }

    while let Some(variable) = system.cheapest_variable() {
        let BoundsOn { lower, upper } = system.take_bounds_on(variable);
        let pairs = lower.len() * upper.len();
        let grows = pairs > lower.len() + upper.len();
        if grows && system.tightest.len() + pairs > ROW_LIMIT {
            let mut rows: Vec<Row> = system.tightest.into_iter().map(Row::of_entry).collect();
            rows.extend(lower);
            rows.extend(upper);
            return simplex::check(&rows, is_whole.len(), work);
        }

        *work += pairs as u64;
        for low in &lower {
            for high in &upper {
                system.insert(eliminate(variable, low, high))?;
            }
        }
    }
    Ok(())
}

/// The sum of multiples of a lower and an upper bound on `variable`, in which it cancels.
fn eliminate(variable: usize, lower: &Row, upper: &Row) -> Row {
    let lower_weight = -upper.coefficient(variable);
    let upper_weight = lower.coefficient(variable);

    let mut sum = Sum::with_capacity(lower.sum.len() + upper.sum.len());
    for (other, coefficient) in &lower.sum {
        sum.push((*other, coefficient * &lower_weight));
    }
    for (other, coefficient) in &upper.sum {
        let weighted = coefficient * upper_weight;
        match find(&sum, *other) {
            Ok(position) => sum[position].1 += weighted,
            Err(position) => sum.insert(position, (*other, weighted)),
        }
    }
    sum.retain(|(_, coefficient)| !coefficient.is_zero());

    Row {
        sum,
        constant: &lower.constant * lower_weight + &upper.constant * upper_weight,
        is_strict: lower.is_strict || upper.is_strict,
    }
}

/// The position of `variable` in `sum`, or as the error the position where it would go.
fn find(sum: &Sum, variable: usize) -> Result<usize, usize> {
    sum.binary_search_by_key(&variable, |&(other, _)| other)
}

/// Whether `constant >= 0`, or `constant > 0` for a strict inequality, is false.
pub fn is_false(constant: &BigInt, is_strict: bool) -> bool {
    constant.is_negative() || (is_strict && constant.is_zero())
}

/// The greatest common divisor. The library's binary algorithm takes a step for each bit of the
/// larger number, so one step of Euclid's first brings that below the smaller.
pub fn gcd(a: &BigInt, b: &BigInt) -> BigInt {
    if a.magnitude() > b.magnitude() {
        gcd(b, a)
    } else if a.is_zero() {
        b.abs()
    } else {
        a.gcd(&(b % a))
    }
}

impl Row {
    fn of_entry((sum, bound): (Sum, Bound)) -> Row {
        Row {
            sum,
            constant: bound.constant,
            is_strict: bound.is_strict,
        }
    }

    fn coefficient(&self, variable: usize) -> &BigInt {
        let position = find(&self.sum, variable).expect("the row has the variable");
        &self.sum[position].1
    }

    /// Divides by the common factor, so that multiples of one sum get the same coefficients.
    fn reduce(&mut self, is_whole: &[bool]) {
        let mut divisor = BigInt::zero();
        for (_, coefficient) in &self.sum {
            divisor = gcd(&divisor, coefficient);
        }

        let has_whole_sum = self.sum.iter().all(|&(variable, _)| is_whole[variable]);
        if !has_whole_sum {
            // Only a bound on a whole number may be rounded, so this division has to be exact.
            divisor = gcd(&divisor, &self.constant);
        } else if self.is_strict {
            // A whole number above zero is at least 1.
            self.constant -= 1;
            self.is_strict = false;
        }

        if !divisor.is_one() {
            for (_, coefficient) in &mut self.sum {
                *coefficient /= &divisor;
            }
            self.constant = self.constant.div_floor(&divisor);
        }
    }
}

/// A row without its sum.
struct Bound {
    constant: BigInt,
    is_strict: bool,
}

impl Bound {
    fn is_at_least_as_tight_as(&self, other: &Bound) -> bool {
        self.constant < other.constant || (self.constant == other.constant && self.is_strict)
    }
}

struct System<'a> {
    /// The tightest inequality on each sum.
    tightest: BTreeMap<Sum, Bound>,
    is_whole: &'a [bool],
}

/// The rows in which a variable has a positive coefficient, and those where it has a negative one.
struct BoundsOn {
    lower: Vec<Row>,
    upper: Vec<Row>,
}

/// How a variable stands in the rows.
#[derive(Clone, Copy, Default)]
struct Uses {
    lower_bounds: isize,
    upper_bounds: isize,
    /// Whether it has a coefficient other than 1 and -1.
    is_scaled: bool,
}

impl System<'_> {
    fn insert(&mut self, mut row: Row) -> Result<(), Contradiction> {
        if row.sum.is_empty() {
            if is_false(&row.constant, row.is_strict) {
                return Err(Contradiction);
            }
            return Ok(());
        }

        row.reduce(self.is_whole);
        let bound = Bound {
            constant: row.constant,
            is_strict: row.is_strict,
        };
        match self.tightest.entry(row.sum) {
            Entry::Vacant(entry) => {
                entry.insert(bound);
            }
            Entry::Occupied(mut entry) => {
                if bound.is_at_least_as_tight_as(entry.get()) {
                    entry.insert(bound);
                }
            }
        }
        Ok(())
    }

    fn take_bounds_on(&mut self, variable: usize) -> BoundsOn {
        let has_variable = |sum: &Sum, _: &mut Bound| find(sum, variable).is_ok();
        let rows = self
            .tightest
            .extract_if(.., has_variable)
            .map(Row::of_entry);
        let (lower, upper) = rows.partition(|row| row.coefficient(variable).is_positive());
        BoundsOn { lower, upper }
    }

    /// The variable whose elimination adds the fewest rows. One whose coefficients are all 1 or -1
    /// goes first, since eliminating any other forgets that it is whole.
    fn cheapest_variable(&self) -> Option<usize> {
        let mut uses = vec![Uses::default(); self.is_whole.len()];
        for (variable, coefficient) in self.tightest.keys().flatten() {
            let uses = &mut uses[*variable];
            if coefficient.is_positive() {
                uses.lower_bounds += 1;
            } else {
                uses.upper_bounds += 1;
            }
            uses.is_scaled |= !coefficient.magnitude().is_one();
        }

        let rows_with = |variable: usize| uses[variable].lower_bounds + uses[variable].upper_bounds;
        let cost = |&variable: &usize| {
            let pairs = uses[variable].lower_bounds * uses[variable].upper_bounds;
            let forgets = uses[variable].is_scaled && pairs > 0;
            (forgets, pairs - rows_with(variable))
        };
        let used = (0..uses.len()).filter(|&variable| rows_with(variable) > 0);
        used.min_by_key(cost)
    }
}
