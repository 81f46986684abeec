//! The table of a linear MBA: what one bit place counts, for each setting of the inputs' bits there.
//!
//! Row `r` is for the setting in which input `i` has bit `i` of `r`. A constant `k` is `-k` times all
//! ones, so it counts `-k` in every row.

use super::sum::Writer;
use crate::diagnostic::listed;
use crate::eval::inputs::mix;
use crate::eval::word::Format;

/// An expression as a function of its inputs' bits.
pub type Function<'a> = &'a dyn Fn(&[u64]) -> u64;

/// How many random inputs a guess has to fit.
const TRIALS: u64 = 10;
/// A table with more inputs is too long to show.
const MOST_SHOWN: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    /// Each is wrapped to a signed number of `width` bits.
    pub counts: Vec<i64>,
    pub width: u32,
}

impl Table {
    pub fn new(counts: impl IntoIterator<Item = i64>, width: u32) -> Table {
        let wrap = |count: i64| Format::signed(width).wrap(count);
        Table {
            counts: counts.into_iter().map(wrap).collect(),
            width,
        }
    }

    /// The table of `function`, if that seems to be linear.
    pub fn fitting(function: Function, inputs: usize, width: u32) -> Option<Table> {
        let at_zero = function(&input_at(inputs, 0, 0));
        // Row 0 stands at all other places, and they add up to twice the value at zero.
        let count = |row: usize| {
            let value = function(&input_at(inputs, row, 0));
            value.wrapping_sub(at_zero.wrapping_mul(2)) as i64
        };
        let table = Table::new((0..1 << inputs).map(count), width);
        agree(function, &|input| table.value(input), inputs, width).then_some(table)
    }

    pub fn inputs(&self) -> usize {
        self.counts.len().trailing_zeros() as usize
    }

    pub fn value(&self, input: &[u64]) -> u64 {
        let mut sum = 0_u64;
        for place in 0..self.width {
            sum = sum.wrapping_add((self.counts[row_at(input, place)] as u64) << place);
        }
        sum
    }

    /// The coefficient of each conjunction: that of the inputs whose bits are set in its row.
    /// This is the Möbius transform, in which each input in turn keeps only the difference that it makes.
    pub fn coefficients(&self) -> Vec<i64> {
        let mut coefficients = self.counts.clone();
        for input in 0..self.inputs() {
            for row in (0..coefficients.len()).filter(|row| row >> input & 1 == 1) {
                coefficients[row] = coefficients[row].wrapping_sub(coefficients[row ^ 1 << input]);
            }
        }
        Table::new(coefficients, self.width).counts
    }

    /// The same, without the inputs that make no difference. It also gives the others' positions.
    fn without_idle_inputs(&self) -> (Vec<usize>, Table) {
        let matters = |&input: &usize| {
            (0..self.counts.len()).any(|row| self.counts[row] != self.counts[row ^ 1 << input])
        };
        let inputs: Vec<usize> = (0..self.inputs()).filter(matters).collect();
        let table = self.of_inputs(&inputs);
        (inputs, table)
    }

    /// The table over some of the inputs, with the others at 0.
    pub fn of_inputs(&self, inputs: &[usize]) -> Table {
        let count = |row: usize| self.counts[spread(row, inputs)];
        Table::new((0..1 << inputs.len()).map(count), self.width)
    }

    /// "Where the bits of x and y are 00, 01, 10 and 11, a place counts 0, 1, 1 and 2."
    pub fn in_words(&self, writer: &Writer) -> String {
        let (inputs, table) = self.without_idle_inputs();
        let names = listed(inputs.iter().map(|&input| writer.name(input)), "and");
        match inputs.len() {
            0 => return format!("Whatever its bits, a place counts {}.", table.counts[0]),
            1..=MOST_SHOWN => {}
            _ => return format!("The bits of {names} fix what a place counts."),
        }
        let mut settings = Vec::new();
        let mut counts = Vec::new();
        let width = inputs.len();
        for number in 0..1_usize << width {
            // The first input is written first, and is the lowest bit of a row.
            let row = number.reverse_bits() >> (usize::BITS as usize - width);
            settings.push(format!("{number:0width$b}"));
            counts.push(table.counts[row].to_string());
        }
        let settings = listed(settings, "and");
        let counts = listed(counts, "and");
        format!("Where the bits of {names} are {settings}, a place counts {counts}.")
    }

    /// The table, and the coefficients that it gives.
    pub fn derivation(&self, writer: &mut Writer) -> String {
        let sum = writer.conjunctions(self);
        let mut parts = sum.coefficients_in_words(writer);
        if sum.constant != 0 || parts.is_empty() {
            parts.push(format!("the constant {}", sum.constant));
        }
        let parts = listed(parts, "and");
        format!(
            "{} The rows' differences give {parts}.",
            self.in_words(writer)
        )
    }
}

/// The input that has the setting `row` at `place`, and zeros elsewhere.
pub fn input_at(inputs: usize, row: usize, place: u32) -> Vec<u64> {
    let bit = |input: usize| ((row >> input & 1) as u64) << place;
    (0..inputs).map(bit).collect()
}

/// The setting of the bits of `input` at `place`.
pub fn row_at(input: &[u64], place: u32) -> usize {
    let bits = input.iter().map(|value| (value >> place & 1) as usize);
    bits.rev().fold(0, |row, bit| row << 1 | bit)
}

/// A row of a table over `inputs`, as a row of one over all.
pub fn spread(row: usize, inputs: &[usize]) -> usize {
    let bits = inputs.iter().enumerate();
    bits.map(|(position, input)| (row >> position & 1) << input)
        .sum()
}

/// Whether two functions agree on some random inputs.
pub fn agree(a: Function, b: Function, inputs: usize, width: u32) -> bool {
    let mask = Format::signed(width).mask();
    (0..TRIALS).all(|trial| {
        let random = |input: u64| mix(trial << 8 | input) & mask;
        let input: Vec<u64> = (0..inputs as u64).map(random).collect();
        (a(&input) ^ b(&input)) & mask == 0
    })
}
