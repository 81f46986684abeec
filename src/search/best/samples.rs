//! The inputs at which the superoptimizer knows the value of each part of the expression.
//!
//! They all meet the user's facts and keep the promises, so a form that is right only under those
//! can be found. Counterexamples join them as the prover finds them.

use crate::eval::batch::{self, Batch, Rows, each_row};
use crate::eval::inputs::{Generator, Slot, mix};
use crate::ir::{Arena, Assumptions, Id, Op, Value};
use crate::search::enumerate::bits_of;
use rustc_hash::FxHashMap;

const BLOCK: usize = Rows::BITS as usize;
/// The inputs that are kept of those that the generator makes, and the most that it is asked for.
const WANTED: usize = 512;
const MOST_DRAWN: usize = 4096;

/// Which inputs count.
#[derive(Clone, Copy)]
pub struct Premise {
    /// The expression that the promises are about.
    pub input: Id,
    pub condition: Option<Id>,
    pub assumptions: Assumptions,
}

impl Premise {
    pub fn is_empty(&self) -> bool {
        self.condition.is_none() && self.assumptions.is_empty()
    }

    fn roots(&self) -> Vec<Id> {
        self.condition.into_iter().chain([self.input]).collect()
    }
}

pub struct Samples {
    variables: Vec<Id>,
    /// A value for each variable, in each row.
    inputs: Vec<Vec<Value>>,
    /// The rows that came from the prover.
    pub counterexamples: Vec<usize>,
    columns: FxHashMap<Id, Vec<u64>>,
}

impl Samples {
    pub fn new(arena: &Arena, root: Id, premise: Premise) -> Samples {
        let nodes = arena.walk_all(&[premise.roots(), vec![root]].concat());
        let is_variable = |&id: &Id| arena.op(id) == Op::Var;
        let variables: Vec<Id> = nodes.iter().copied().filter(is_variable).collect();
        let slots = variables.iter().map(|&id| Slot::any(arena.scalar(id)));
        let constants = nodes.iter().filter_map(|&id| arena.value(id));
        let constants = constants.filter(|value| !value.scalar.is_weak());
        let mut generator = Generator::new(slots.collect(), constants.collect());

        let mut samples = Samples {
            variables,
            inputs: Vec::new(),
            counterexamples: Vec::new(),
            columns: FxHashMap::default(),
        };
        // Random bits tell most forms apart at once, so they come first.
        let mut block = samples.random_bits(arena);
        for _ in 0..MOST_DRAWN / BLOCK {
            block.resize_with(BLOCK, || generator.next_input().to_vec());
            for row in each_row(samples.rows_that_count(arena, premise, &block)) {
                generator.remember(&block[row]);
                samples.inputs.push(std::mem::take(&mut block[row]));
            }
            block.clear();
            if samples.inputs.len() >= WANTED {
                break;
            }
        }
        samples.evaluate(arena, root);
        samples
    }

    fn random_bits(&self, arena: &Arena) -> Vec<Vec<Value>> {
        let input = |row: usize| {
            let value = |(position, &id): (usize, &Id)| {
                let bits = mix((row as u64) << 32 | position as u64);
                Value::from_bits(arena.scalar(id), bits.into()).canonical()
            };
            self.variables.iter().enumerate().map(value).collect()
        };
        (0..BLOCK / 2).map(input).collect()
    }

    fn rows_that_count(&self, arena: &Arena, premise: Premise, block: &[Vec<Value>]) -> Rows {
        let nodes = arena.walk_all(&premise.roots());
        let batch = self.run(arena, &nodes, block);
        let mut rows = Rows::MAX >> (BLOCK - block.len());
        if let Some(condition) = premise.condition {
            rows &= batch.rows_where(condition);
        }
        batch.rows_that_keep(premise.input, premise.assumptions, rows)
    }

    fn run<'a>(&self, arena: &'a Arena, nodes: &[Id], block: &[Vec<Value>]) -> Batch<'a> {
        let mut batch = Batch::new(arena, nodes, BLOCK).expect("every node has a column");
        for &node in nodes.iter().filter(|&&id| arena.op(id) == Op::Var) {
            let position = self.variables.iter().position(|&own| own == node);
            let position = position.expect("a search makes no variable");
            for (entry, input) in batch.column_mut(node).iter_mut().zip(block) {
                *entry = batch::entry(input[position]);
            }
        }
        batch.run(block.len());
        batch
    }

    /// Computes the column of each node under `root`, and forgets all others.
    pub fn evaluate(&mut self, arena: &Arena, root: Id) {
        self.columns.clear();
        self.evaluate_from(arena, root, 0);
    }

    fn evaluate_from(&mut self, arena: &Arena, root: Id, first_row: usize) {
        let nodes = arena.walk(root);
        for block in self.inputs[first_row..].chunks(BLOCK) {
            let batch = self.run(arena, &nodes, block);
            for &id in nodes.iter().filter(|&&id| !arena.scalar(id).is_weak()) {
                let scalar = arena.scalar(id);
                let bits = batch.column(id).iter().map(|&entry| bits_of(entry, scalar));
                self.columns.entry(id).or_default().extend(bits);
            }
        }
    }

    pub fn rows(&self) -> usize {
        self.inputs.len()
    }

    /// The bits of a constant, or of a node that has been evaluated, in these rows.
    pub fn values(&self, arena: &Arena, id: Id, rows: &[usize]) -> Vec<u64> {
        if let Some(constant) = arena.value(id) {
            return vec![constant.bits as u64; rows.len()];
        }
        rows.iter().map(|&row| self.columns[&id][row]).collect()
    }

    /// The bits of a node that is no constant, in every row.
    pub fn column(&self, id: Id) -> &[u64] {
        self.columns.get(&id).map_or(&[], Vec::as_slice)
    }

    /// Adds a counterexample, and inputs near it: what is rare there is likely to happen in them too.
    /// Returns its row, unless it breaks the premise.
    pub fn add(
        &mut self,
        arena: &Arena,
        root: Id,
        premise: Premise,
        found: &[(Id, Value)],
    ) -> Option<usize> {
        const NEIGHBOURS: u64 = 31;
        let value = |&variable: &Id| match found.iter().find(|(own, _)| *own == variable) {
            Some(&(_, value)) => value.canonical(),
            None => Value::zero(arena.scalar(variable)),
        };
        let input: Vec<Value> = self.variables.iter().map(value).collect();
        let row = self.inputs.len();
        let mut block = vec![input.clone()];
        if !input.is_empty() {
            block.extend((0..NEIGHBOURS).map(|n| neighbour(&input, n + (row << 8) as u64)));
        }

        let counted = self.rows_that_count(arena, premise, &block);
        if counted & 1 == 0 {
            return None;
        }
        for kept in each_row(counted) {
            self.inputs.push(std::mem::take(&mut block[kept]));
        }
        self.counterexamples.push(row);
        self.evaluate_from(arena, root, row);
        Some(row)
    }
}

/// `input` with one value changed, as `seed` decides.
fn neighbour(input: &[Value], seed: u64) -> Vec<Value> {
    let [which, how, place, ..] = mix(seed).to_le_bytes();
    let mut changed = input.to_vec();
    let value = &mut changed[usize::from(which) % input.len()];
    let bits = match how % 4 {
        0 => value.bits + 1,
        1 => value.bits.wrapping_sub(1),
        2 => value.bits ^ 1 << (u32::from(place) % value.scalar.bits()),
        _ => mix(!seed).into(),
    };
    *value = Value::from_bits(value.scalar, bits).canonical();
    changed
}
