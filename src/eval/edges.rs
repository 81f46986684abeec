//! The values at which rewrites tend to break, and a repeatable way to combine them into inputs.

use super::{Environment, Evaluation, Lanes};
use crate::ir::{Arena, Id, Op, Scalar, Value};
use std::sync::OnceLock;

/// The edge values of a type, simplest first.
pub fn edge_values(scalar: Scalar) -> &'static [Value] {
    static TABLES: [OnceLock<Vec<Value>>; Scalar::ALL.len()] =
        [const { OnceLock::new() }; Scalar::ALL.len()];
    TABLES[scalar as usize].get_or_init(|| {
        let mut unique = Vec::new();
        for value in list_edges(scalar) {
            if !unique.contains(&value) {
                unique.push(value);
            }
        }
        unique
    })
}

fn list_edges(scalar: Scalar) -> Vec<Value> {
    if scalar.is_complex() {
        let parts = &edge_values(scalar.part())[..11];
        return parts
            .iter()
            .flat_map(|&imag| parts.iter().map(move |&real| Value::from_parts(real, imag)))
            .collect();
    }
    if scalar.is_float() {
        let (greatest, tiniest) = (
            Value::greatest(scalar).float(),
            Value::from_bits(scalar, 1).float(),
        );
        let last_exact = f64::from(scalar.precision()).exp2();
        let plain = [
            0.0,
            1.0,
            -0.0,
            -1.0,
            2.0,
            3.0,
            0.1,
            f64::INFINITY,
            f64::NEG_INFINITY,
            f64::NAN,
            greatest,
        ];
        let sizes = [
            0.5,
            2.0,
            1.5,
            2.5,
            7.0,
            10.0,
            49.0,
            1.0 + 2.0 / last_exact,
            1.0 - 1.0 / last_exact,
            last_exact,
            tiniest,
            tiniest * last_exact / 2.0,
            greatest,
        ];
        return plain
            .into_iter()
            .chain(sizes.into_iter().flat_map(|size| [size, -size]))
            .map(|float| Value::from_float(scalar, float))
            .collect();
    }
    let (width, top) = (i128::from(scalar.bits()), 1 << (scalar.bits() - 1));
    let values = [
        0,
        1,
        -1,
        2,
        3,
        top - 1,
        top,
        -2,
        4,
        5,
        7,
        8,
        -3,
        -4,
        -8,
        width - 1,
        width,
        width + 1,
        top + 1,
        top / 2,
        top - 2,
        0x5555_5555_5555_5555,
    ];
    values
        .into_iter()
        .map(|value| Value::from_int(scalar, value))
        .collect()
}

/// One round of SplitMix64: nearby seeds give unrelated bits, the same on every machine.
pub fn mix(seed: u64) -> u64 {
    let bits = seed.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

/// An edge value, a small number or random bits, as `seed` decides.
pub fn pick(scalar: Scalar, seed: u64) -> Value {
    let (choice, bits) = (mix(seed), mix(!seed));
    if scalar.is_complex() {
        return Value::from_parts(pick(scalar.part(), choice), pick(scalar.part(), bits));
    }
    let (edges, small) = (edge_values(scalar), (bits % 81) as i32 - 16);
    match choice % 8 {
        0..=2 => edges[(bits % edges.len() as u64) as usize],
        3 | 4 => Value::whole(scalar, small),
        5 if scalar.is_float() => Value::from_float(scalar, f64::from(small) / 7.0),
        5 => Value::from_bits(scalar, 1 << (bits % u64::from(scalar.bits()))),
        6 if scalar.is_int() => Value::from_bits(
            scalar,
            (u128::from(bits) & scalar.mask()) >> ((choice >> 8) % u64::from(scalar.bits())),
        ),
        _ => Value::from_bits(scalar, bits.into()),
    }
}

/// Runs expressions on a repeatable series of inputs: edge values in order of simplicity, then a seeded mix.
pub struct Trials<'a> {
    arena: &'a Arena,
    order: Vec<Id>,
    variables: Vec<Id>,
    /// The expressions' own constants, whose neighbours are edges too.
    constants: Vec<Value>,
}

impl<'a> Trials<'a> {
    pub fn new(arena: &'a Arena, roots: &[Id]) -> Trials<'a> {
        let order = arena.walk_until(roots, |_| false);
        let variables = order
            .iter()
            .copied()
            .filter(|&id| arena.op(id) == Op::Var && arena.ty(id).lanes > 0)
            .collect();
        let constants = order
            .iter()
            .filter_map(|&id| arena.value(id))
            .filter(|value| !value.scalar.is_complex())
            .collect();
        Trials {
            arena,
            order,
            variables,
            constants,
        }
    }

    pub fn variables(&self) -> &[Id] {
        &self.variables
    }

    /// The nodes that one trial evaluates.
    pub fn cost(&self) -> usize {
        self.order.len()
    }

    /// The first of `count` inputs for which `wanted` holds, with its evaluation.
    pub fn find(
        &self,
        count: usize,
        mut wanted: impl FnMut(&Evaluation) -> bool,
    ) -> Option<(Environment, Evaluation)> {
        let in_order = self.edge_combinations().take(count / 2);
        in_order
            .chain((0..).map(|seed| self.seeded(seed)))
            .take(count)
            .find_map(|inputs| {
                let evaluation = Evaluation::run(self.arena, &self.order, &inputs).ok()?;
                wanted(&evaluation).then_some((inputs, evaluation))
            })
    }

    /// All combinations of the first edge value, then those that need the second, and so on.
    fn edge_combinations(&self) -> impl Iterator<Item = Environment> + '_ {
        let edges: Vec<&[Value]> = self
            .variables
            .iter()
            .map(|&id| edge_values(self.arena.scalar(id)))
            .collect();
        let levels = edges.iter().map(|edges| edges.len()).max().unwrap_or(1);
        (0..levels).flat_map(move |level| {
            let edges = edges.clone();
            let total = edges.iter().fold(1usize, |total, edges| {
                total.saturating_mul(edges.len().min(level + 1))
            });
            (0..total).filter_map(move |number| {
                let (mut rest, mut is_new) = (number, level == 0);
                let inputs = self.environment(number as u64, |at, lanes| {
                    let choices = edges[at].len().min(level + 1);
                    let choice = rest % choices;
                    (rest, is_new) = (rest / choices, is_new || choice == level);
                    smallvec::smallvec![edges[at][choice]; lanes.into()]
                });
                is_new.then_some(inputs)
            })
        })
    }

    fn seeded(&self, seed: u64) -> Environment {
        let mut state = mix(seed);
        let mut earlier = self.constants.clone();
        self.environment(seed, |at, lanes| {
            let scalar = self.arena.scalar(self.variables[at]);
            let mut lane = || {
                state = mix(state);
                let borrowed = earlier
                    .get((state >> 16) as usize % earlier.len().max(1))
                    .filter(|_| state.is_multiple_of(4));
                let value = match borrowed {
                    Some(&other) => neighbour(super::convert(other, scalar), state >> 8),
                    None => pick(scalar, state),
                };
                earlier.extend((!scalar.is_complex()).then_some(value));
                value
            };
            (0..lanes).map(|_| lane()).collect()
        })
    }

    fn environment(&self, seed: u64, mut value_of: impl FnMut(usize, u8) -> Lanes) -> Environment {
        let variables = self
            .variables
            .iter()
            .enumerate()
            .map(|(at, &id)| (id, value_of(at, self.arena.ty(id).lanes)))
            .collect();
        let iteration = |index: u32| (index, mix(seed ^ u64::from(index) << 32) % (seed % 40 + 1));
        Environment {
            variables,
            iterations: (0..self.arena.loops().len() as u32)
                .map(iteration)
                .collect(),
            opaque_seed: Some(seed),
            cancel: None,
        }
    }
}

/// `value` itself, the value next to it, or its complement.
fn neighbour(value: Value, choice: u64) -> Value {
    let bits = [
        value.bits,
        value.bits,
        value.bits.wrapping_add(1),
        value.bits.wrapping_sub(1),
        !value.bits,
    ];
    Value::from_bits(value.scalar, bits[(choice % 5) as usize])
}
