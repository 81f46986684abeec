//! The cheapest sum with a given table.
//!
//! A table with two values is a multiple of one bitwise function, plus a constant. For a sum of two
//! or three, each function in turn is peeled off, with each coefficient that makes two rows equal,
//! until two values are left. Inputs that share no conjunction are dealt with apart, since functions
//! are only known for up to three.

use super::sum::{Sum, Writer};
use super::table::Table;
use crate::eval::word::Format;
use crate::rewrite::recipes::{Function, INPUTS, Recipes, uses_only};
use smallvec::SmallVec;

const ROWS: usize = 1 << INPUTS;
/// How many of the most promising sums are written out and weighed.
const MOST_KEPT: usize = 24;

type Counts = [i64; ROWS];
type Terms = SmallVec<[(Function, i64); 3]>;

pub fn cheapest(table: &Table, writer: &mut Writer) -> Sum {
    let mut sums = vec![Sum {
        terms: Vec::new(),
        constant: table.counts[0].wrapping_neg(),
    }];
    for inputs in linked_inputs(table) {
        let choices = sums_of_part(table, &inputs, writer);
        let joined = |sum: &Sum| {
            choices
                .iter()
                .map(|choice| sum.clone().plus(choice))
                .collect::<Vec<_>>()
        };
        sums = sums.iter().flat_map(joined).collect();
        // A later part may take the constant away, so a sum that has one stays in the running.
        sums.sort_by_cached_key(|sum| writer.cost_of_sum(sum));
        sums.truncate(MOST_KEPT);
    }
    sums.swap_remove(0)
}

/// The inputs that matter, in groups such that no conjunction has inputs of two.
fn linked_inputs(table: &Table) -> Vec<Vec<usize>> {
    let mut groups = Vec::<usize>::new();
    for (row, coefficient) in table.coefficients().into_iter().enumerate().skip(1) {
        if coefficient != 0 {
            let touched = groups.iter().filter(|&group| group & row != 0);
            let merged = touched.fold(row, |all, group| all | group);
            groups.retain(|group| group & row == 0);
            groups.push(merged);
        }
    }
    groups.sort_by_key(|group| group.trailing_zeros());
    let members = |group: usize| {
        (0..table.inputs())
            .filter(|input| group >> input & 1 == 1)
            .collect()
    };
    groups.into_iter().map(members).collect()
}

/// Some good sums for what these inputs add to the value at zero.
fn sums_of_part(table: &Table, inputs: &[usize], writer: &mut Writer) -> Vec<Sum> {
    let group: usize = inputs.iter().map(|input| 1 << input).sum();
    let added =
        (0..table.counts.len()).map(|row| table.counts[row & group].wrapping_sub(table.counts[0]));
    let mut sums = vec![writer.conjunctions(&Table::new(added, table.width))];
    if inputs.len() > INPUTS {
        return sums;
    }

    let own = table.of_inputs(inputs).counts;
    let mut peeler = Peeler::new(
        std::array::from_fn(|row| own[row % own.len()]),
        inputs.len(),
        table.width,
    );
    peeler.run();
    writer.work += peeler.work;
    for (_, terms) in peeler.found {
        let mut sum = Sum::default();
        for (function, coefficient) in terms {
            sum.terms
                .push((writer.function(function, inputs), coefficient));
            // At zero such a function is -1, which the constant has to make up for.
            if function & 1 == 1 {
                sum.constant = sum.constant.wrapping_add(coefficient);
            }
        }
        sums.push(sum);
    }
    sums
}

struct Peeler {
    counts: Counts,
    format: Format,
    /// Those that are not constant, cheapest first.
    functions: Vec<Function>,
    /// The best sums so far, by about how many operations they take.
    found: Vec<(u32, Terms)>,
    work: u64,
}

fn cost(function: Function) -> u32 {
    Recipes::for_bits().cost(function).into()
}

impl Peeler {
    fn new(counts: Counts, inputs: usize, width: u32) -> Peeler {
        let mut functions: Vec<Function> = (1..Function::MAX).collect();
        functions.retain(|&function| uses_only(function, inputs));
        functions.sort_by_key(|&function| cost(function));
        Peeler {
            counts,
            format: Format::signed(width),
            functions,
            found: Vec::new(),
            work: 0,
        }
    }

    fn run(&mut self) {
        for terms in 1..=3 {
            self.peel(self.counts, terms, &mut Terms::new());
        }
    }

    /// No sum is kept that takes more operations than this.
    fn bound(&self) -> u32 {
        self.found.first().map_or(u32::MAX, |(least, _)| least + 1)
    }

    /// Looks for `left` more terms that make `rest`, apart from a constant.
    fn peel(&mut self, rest: Counts, left: u32, terms: &mut Terms) {
        let values = distinct(rest);
        self.work += 16;
        if left == 1 {
            if let [first, second] = values[..] {
                self.finish(rest, first, second, terms);
                self.finish(rest, second, first, terms);
            }
            return;
        }
        if values.len() > 1 << left {
            return;
        }

        let spent: u32 = terms.iter().map(|&(function, _)| cost(function) + 1).sum();
        let least_cost = terms.last().map_or(0, |&(function, _)| cost(function));
        for position in 0..self.functions.len() {
            let function = self.functions[position];
            // The cheapest term is peeled first, so each that is left costs at least as much.
            if spent + left * (cost(function) + 1) - 1 > self.bound()
                || (left == 3 && cost(function) > 2)
            {
                return;
            }
            if cost(function) < least_cost {
                continue;
            }
            for coefficient in self.coefficients(rest, function) {
                let less = |row: usize| coefficient.wrapping_mul((function >> row & 1).into());
                let rest =
                    std::array::from_fn(|row| self.format.wrap(rest[row].wrapping_sub(less(row))));
                terms.push((function, coefficient));
                self.peel(rest, left - 1, terms);
                terms.pop();
            }
        }
    }

    /// The coefficients of `function` that make one of its rows equal to another row, or to 0.
    fn coefficients(&self, rest: Counts, function: Function) -> SmallVec<[i64; 20]> {
        let rows_where = |bit: Function| (0..ROWS).filter(move |row| function >> row & 1 == bit);
        let mut coefficients = SmallVec::new();
        for inside in rows_where(1) {
            for other in rows_where(0).map(|row| rest[row]).chain([0]) {
                let coefficient = self.format.wrap(rest[inside].wrapping_sub(other));
                if coefficient != 0 && !coefficients.contains(&coefficient) {
                    coefficients.push(coefficient);
                }
            }
        }
        coefficients
    }

    /// Completes `terms` with the function that is 1 where `rest` is `inside`.
    fn finish(&mut self, rest: Counts, inside: i64, outside: i64, terms: &Terms) {
        let rows = (0..ROWS).filter(|&row| rest[row] == inside);
        let function = rows.map(|row| 1 << row).sum();
        let mut terms = terms.clone();
        terms.push((function, self.format.wrap(inside.wrapping_sub(outside))));
        terms.sort_by_key(|&(function, _)| (cost(function), function));

        let estimate = estimate(&terms, outside != 0);
        let entry = (estimate, terms);
        if estimate <= self.bound() && !self.found.contains(&entry) {
            let position = self.found.partition_point(|(own, _)| *own <= estimate);
            self.found.insert(position, entry);
            self.found.truncate(MOST_KEPT);
        }
    }
}

/// The operations of a sum, if its terms share none.
fn estimate(terms: &Terms, has_constant: bool) -> u32 {
    let mut sizes = distinct(
        terms
            .iter()
            .map(|(_, coefficient)| coefficient.wrapping_abs()),
    );
    sizes.retain(|size| *size != 1);
    let needs_negation = terms.iter().all(|&(_, coefficient)| coefficient == -1);
    let with_signs: u32 = terms.iter().map(|&(function, _)| cost(function) + 1).sum();
    with_signs - 1 + sizes.len() as u32 + u32::from(has_constant || needs_negation)
}

fn distinct(numbers: impl IntoIterator<Item = i64>) -> SmallVec<[i64; ROWS]> {
    let mut distinct = SmallVec::new();
    for number in numbers {
        if !distinct.contains(&number) {
            distinct.push(number);
        }
    }
    distinct
}
