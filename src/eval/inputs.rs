//! The generator of inputs, for every search that looks for one: random testing with feedback.
//!
//! Uniformly random bits would miss most faults: `x + 1 > x` fails at one `i32` in four billion,
//! and `x == y` almost never holds. So the generator takes turns among four strategies:
//!
//! 1. Change one value of an input that the caller has [remembered](Generator::remember), as a
//!    mutation fuzzer does. Where few inputs meet a premise, this is the way to more.
//! 2. Count through the [edge values](edge_values).
//! 3. Draw each value afresh, often from next to another value or a constant of the expression.
//! 4. The same, but now and then with one pattern in all the bytes or halves of wide integers.
//!
//! The series depends on nothing but the caller's arguments, so a search is repeatable.

mod edges;
mod random;
mod shrink;
mod stock;

pub use edges::{edge_combinations, edge_values};
pub use random::{SAMPLE_COUNT, mix, pick, sample_words};
pub use shrink::simpler_values;
pub use stock::fill_from_stock;

use super::convert;
use crate::ir::{Scalar, Value};
use edges::COMMON_EDGES;

/// The most inputs that are remembered. A new one then takes the place of a random one.
const POOL_SIZE: usize = 32;

/// The ends of the signed types of 8, 16 and 32 bits, side by side in 64.
const PACKED_EDGES: [u64; 5] = [
    0x8000_8000_8000_8000,
    0x8080_8080_8080_8080,
    0x7fff_7fff_7fff_7fff,
    0x7f7f_7f7f_7f7f_7f7f,
    0x8000_0000_8000_0000,
];

/// One of the values that make up an input, such as a variable or one lane of it.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub scalar: Scalar,
    pub domain: Domain,
}

impl Slot {
    /// A slot for any value of `scalar`.
    pub fn any(scalar: Scalar) -> Slot {
        Slot {
            scalar,
            domain: Domain::Any,
        }
    }
}

/// Which values of its type a slot may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    Any,
    /// A float stands for a real number, so it is finite, and neither huge nor tiny.
    Real,
    /// A loop's iteration below 64, since a float recurrence is evaluated by running its loop.
    FewIterations,
}

/// An endless and repeatable series of inputs.
pub struct Generator {
    slots: Vec<Slot>,
    /// The expression's own constants. If it tests `x < 100`, then 99, 100 and 101 are edges too.
    constants: Vec<Value>,
    /// The inputs that the caller has remembered.
    pool: Vec<Vec<Value>>,
    /// The input that is being made, or was made last.
    input: Vec<Value>,
    /// The number of inputs so far.
    count: usize,
    /// The number of random draws so far, which is the seed of the latest.
    draws: u64,
}

impl Generator {
    pub fn new(slots: Vec<Slot>, constants: Vec<Value>) -> Generator {
        Generator {
            input: slots.iter().map(|slot| Value::zero(slot.scalar)).collect(),
            slots,
            constants,
            pool: Vec::new(),
            count: 0,
            draws: 0,
        }
    }

    /// Asks for more inputs like this one, which has a value for each slot.
    pub fn remember(&mut self, input: &[Value]) {
        if self.pool.len() < POOL_SIZE {
            self.pool.push(input.to_vec());
        } else {
            let replaced = self.random_below(POOL_SIZE);
            self.pool[replaced].copy_from_slice(input);
        }
    }

    /// The next input: a value for each slot.
    pub fn next_input(&mut self) -> &[Value] {
        let turn = self.count % 4;
        let round = self.count / 4;
        self.count += 1;
        match turn {
            0 if !self.pool.is_empty() => self.mutate_remembered(round),
            1 => self.count_through_edges(round),
            3 => self.draw_all(packed_edge(round)),
            _ => self.draw_all(None),
        }
        &self.input
    }

    fn mutate_remembered(&mut self, round: usize) {
        let chosen = self.random_below(self.pool.len());
        self.input.copy_from_slice(&self.pool[chosen]);
        // The first round tries a starting point just as it is.
        if round > 0 && !self.slots.is_empty() {
            let slot = self.random_below(self.slots.len());
            let value = self.draw(slot);
            self.set(slot, value);
        }
    }

    /// Reads `round` as a number with a digit for each slot, and gives the slot that edge value. So
    /// every pair of edges has its round. More than two slots have too many combinations for that,
    /// and get common edges at random.
    fn count_through_edges(&mut self, round: usize) {
        let is_counting = self.slots.len() <= 2 || round == 0;
        let mut digits = round;
        for slot in 0..self.slots.len() {
            let edges = edge_values(self.slots[slot].scalar);
            let chosen = if is_counting {
                digits % edges.len()
            } else {
                self.random_below(edges.len().min(COMMON_EDGES))
            };
            digits /= edges.len();
            self.set(slot, edges[chosen]);
        }
    }

    /// Draws every value, but gives integers of 32 bits or more the bits `packed` if there are any.
    fn draw_all(&mut self, packed: Option<u64>) {
        for slot in 0..self.slots.len() {
            let scalar = self.slots[slot].scalar;
            let mut value = self.draw(slot);
            if let Some(bits) = packed
                && scalar.is_int()
                && scalar.bits() >= 32
            {
                value = Value::from_bits(scalar, bits.into());
            }
            self.set(slot, value);
        }
    }

    /// A value for `slot`, which may be related to that of an earlier slot or to a constant.
    fn draw(&mut self, slot: usize) -> Value {
        let scalar = self.slots[slot].scalar;
        let bits = self.random();
        let related = match self.random_below(8) {
            0 | 1 if slot > 0 => {
                let earlier = self.random_below(slot);
                self.input[earlier]
            }
            2 if !self.constants.is_empty() => {
                self.constants[(bits % self.constants.len() as u64) as usize]
            }
            // A float of ordinary size that uses every bit of its precision.
            3 if scalar.is_float() => {
                let scale = 1u64 << (48 + self.random_below(16));
                return Value::from_float(scalar, bits as i64 as f64 / scale as f64);
            }
            _ => return pick(scalar, bits),
        };
        if scalar.is_complex() || related.scalar.is_complex() {
            return pick(scalar, bits);
        }
        self.neighbour(related, scalar)
    }

    /// `value` in the type `scalar`, or a value next to it, its complement or its negation.
    fn neighbour(&mut self, value: Value, scalar: Scalar) -> Value {
        let bits = if value.scalar.bits() == scalar.bits() {
            value.bits
        } else {
            convert(value, scalar).bits
        };
        let changed = match self.random_below(6) {
            0 | 1 => bits,
            2 => bits + 1,
            3 => bits.wrapping_sub(1),
            4 => !bits,
            _ if scalar.is_float() => bits ^ Value::sign_bit(scalar),
            _ => bits.wrapping_neg(),
        };
        Value::from_bits(scalar, changed)
    }

    /// Gives `slot` the value, or another if that is outside its domain.
    fn set(&mut self, slot: usize, value: Value) {
        let is_extreme = |float: f64| float != 0.0 && !(1e-20..1e20).contains(&float.abs());
        self.input[slot] = match self.slots[slot].domain {
            Domain::FewIterations => Value::from_bits(value.scalar, value.bits % 64),
            Domain::Real if value.any_float(is_extreme) => {
                let quarters = self.random_below(41) as f64 - 20.0;
                Value::from_float(value.scalar, quarters / 4.0)
            }
            Domain::Real | Domain::Any => value,
        };
    }

    fn random(&mut self) -> u64 {
        self.draws += 1;
        mix(self.draws)
    }

    fn random_below(&mut self, bound: usize) -> usize {
        (self.random() % bound as u64) as usize
    }
}

/// Every eighth round takes the next of [`PACKED_EDGES`], until each has had its turn.
fn packed_edge(round: usize) -> Option<u64> {
    if round % 8 != 7 {
        return None;
    }
    PACKED_EDGES.get(round / 8).copied()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn finds(generator: &mut Generator, wanted: impl Fn(&[Value]) -> bool) -> bool {
        (0..2000).any(|_| wanted(generator.next_input()))
    }

    #[test]
    fn it_reaches_what_random_bits_would_miss() {
        let constant = Value::from_int(Scalar::I32, 123_456);
        let mut generator = Generator::new(vec![Slot::any(Scalar::I32); 2], vec![constant]);
        assert!(finds(&mut generator, |input| input[0].int() == 123_457));
        assert!(finds(&mut generator, |input| {
            input[0] == input[1] && !edge_values(Scalar::I32).contains(&input[0])
        }));
    }

    #[test]
    fn values_stay_in_their_domains() {
        let real = Slot {
            scalar: Scalar::F32,
            domain: Domain::Real,
        };
        let iteration = Slot {
            scalar: Scalar::U64,
            domain: Domain::FewIterations,
        };
        let mut generator = Generator::new(vec![real, iteration], Vec::new());
        assert!(!finds(&mut generator, |input| {
            !input[0].float().is_finite() || input[1].bits >= 64
        }));
    }

    #[test]
    fn each_combination_of_edges_comes_once_and_the_simplest_first() {
        let numbers = |input: Vec<Value>| [input[0].int(), input[1].int()];
        let mut all: Vec<_> = edge_combinations(&[Scalar::I8, Scalar::Bool])
            .map(numbers)
            .collect();
        assert_eq!(all[..5], [[0, 0], [1, 0], [0, 1], [1, 1], [-1, 0]]);

        let count = all.len();
        all.sort();
        all.dedup();
        assert_eq!(all.len(), count);
        assert_eq!(count, 2 * edge_values(Scalar::I8).len());
    }
}
