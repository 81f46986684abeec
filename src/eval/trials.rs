//! Random testing, one input at a time: evaluates expressions on a series of inputs until one has
//! a wanted property. It handles every kind of node. [`Batch`](super::batch::Batch) is many times
//! quicker, but handles real scalars only.

use super::inputs::{Generator, Slot, edge_combinations, mix};
use super::{Environment, Evaluation, Lanes};
use crate::ir::{Arena, Id, Op, Scalar, Value};
use smallvec::smallvec;

/// No loop is tried at this iteration or a later one.
const ITERATIONS: u64 = 40;

/// Runs some expressions on a repeatable series of inputs.
pub struct Trials<'a> {
    arena: &'a Arena,
    order: Vec<Id>,
    variables: Vec<Id>,
}

impl<'a> Trials<'a> {
    pub fn new(arena: &'a Arena, roots: &[Id]) -> Trials<'a> {
        let order = arena.walk_all(roots);
        let has_value = |&id: &Id| arena.op(id) == Op::Var && arena.ty(id).lanes > 0;
        Trials {
            arena,
            variables: order.iter().copied().filter(has_value).collect(),
            order,
        }
    }

    /// The variables that an input gives values to, from left to right.
    pub fn variables(&self) -> &[Id] {
        &self.variables
    }

    /// Every node of the expressions, operands first.
    pub fn nodes(&self) -> &[Id] {
        &self.order
    }

    /// The number of nodes that one trial evaluates.
    pub fn cost(&self) -> usize {
        self.order.len()
    }

    /// The first of `count` inputs for which `wanted` holds, with its evaluation. Up to half of
    /// them are combinations of edge values, simplest first, and the rest are the generator's.
    pub fn find(
        &self,
        count: usize,
        mut wanted: impl FnMut(&Evaluation) -> bool,
    ) -> Option<(Environment, Evaluation)> {
        let scalar_of = |&variable: &Id| self.arena.scalar(variable);
        let scalars: Vec<Scalar> = self.variables.iter().map(scalar_of).collect();
        let mut edges = edge_combinations(&scalars).take(count / 2);
        let mut generator = self.generator();

        let mut input = Environment::default();
        for trial in 0..count {
            match edges.next() {
                Some(values) => self.set_variables(&mut input, &values),
                None => self.set_lanes(&mut input, generator.next_input()),
            }
            self.set_loops_and_reads(&mut input, trial as u64);
            if let Ok(evaluation) = Evaluation::run(self.arena, &self.order, &input)
                && wanted(&evaluation)
            {
                return Some((input, evaluation));
            }
        }
        None
    }

    /// A generator with a slot for each lane of each variable.
    pub fn generator(&self) -> Generator {
        let mut slots = Vec::new();
        for &variable in &self.variables {
            let ty = self.arena.ty(variable);
            slots.extend(std::iter::repeat_n(Slot::any(ty.scalar), ty.lanes.into()));
        }
        let constants = self.order.iter().filter_map(|&id| self.arena.value(id));
        Generator::new(slots, constants.collect())
    }

    /// Gives each variable one of `values`, in all its lanes.
    fn set_variables(&self, input: &mut Environment, values: &[Value]) {
        for (&variable, &value) in self.variables.iter().zip(values) {
            let count = self.arena.ty(variable).lanes.into();
            input.variables.insert(variable, smallvec![value; count]);
        }
    }

    /// Gives each lane of each variable one of `values`.
    fn set_lanes(&self, input: &mut Environment, mut values: &[Value]) {
        for &variable in &self.variables {
            let (own, rest) = values.split_at(self.arena.ty(variable).lanes.into());
            input.variables.insert(variable, Lanes::from_slice(own));
            values = rest;
        }
    }

    /// Lets `seed` decide the loops' iterations and what opaque reads give. Seed 0 has every loop
    /// at its start.
    fn set_loops_and_reads(&self, input: &mut Environment, seed: u64) {
        let bound = seed % ITERATIONS + 1;
        for number in 0..self.arena.loops().len() as u32 {
            let iteration = mix(seed ^ u64::from(number) << 32) % bound;
            input.iterations.insert(number, iteration);
        }
        input.opaque_seed = Some(seed);
    }
}
