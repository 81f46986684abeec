//! A form that a search proposes, before it is worth making into nodes.

use super::samples::Samples;
use crate::ir::{Arena, Id, Ids, Scalar, Value};
use crate::search::enumerate::{Bank, Gate, Number, Prices, Recipe};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Form {
    Entry(Number),
    Constant(Scalar, u64),
    Gate(Gate, Vec<Form>),
}

impl Form {
    pub fn of_entries(gate: Gate, operands: &[Number]) -> Form {
        Form::Gate(gate, operands.iter().copied().map(Form::Entry).collect())
    }

    /// `gate` on this form and a constant.
    pub fn with_constant(self, gate: Gate, bits: u64) -> Form {
        Form::Gate(gate, vec![self, Form::Constant(gate.reads, bits)])
    }

    /// An entry that stands in it several times counts once.
    pub fn cost(&self, bank: &Bank) -> u64 {
        let mut entries = Vec::new();
        let mut cost = self.price_of_gates(&mut entries);
        let mut leaves = Vec::new();
        let mut next = 0;
        while let Some(&number) = entries.get(next) {
            let is_repeat = entries[..next].contains(&number);
            next += 1;
            match bank.parts(&bank.entry(number).recipe) {
                _ if is_repeat => {}
                Some((gate, operands)) => {
                    cost += gate.price;
                    entries.extend(operands);
                }
                None => leaves.push(number),
            }
        }
        cost + bank.cost(&leaves)
    }

    /// The price of what is not in the bank. What is in it is added to `entries`.
    fn price_of_gates(&self, entries: &mut Vec<Number>) -> u64 {
        match self {
            Form::Entry(number) => entries.push(*number),
            Form::Constant(..) => {}
            Form::Gate(gate, operands) => {
                let prices = operands.iter().map(|form| form.price_of_gates(entries));
                return gate.price + prices.sum::<u64>();
            }
        }
        0
    }

    /// Its bits in these rows of `samples`.
    pub fn values(
        &self,
        bank: &Bank,
        arena: &Arena,
        samples: &Samples,
        rows: &[usize],
    ) -> Vec<u64> {
        match self {
            Form::Constant(_, bits) => vec![*bits; rows.len()],
            Form::Entry(number) => match Form::of_recipe(bank, &bank.entry(*number).recipe) {
                Ok(form) => form.values(bank, arena, samples, rows),
                Err(node) => samples.values(arena, node, rows),
            },
            Form::Gate(gate, operands) => {
                let values = |form: &Form| form.values(bank, arena, samples, rows);
                let columns: Vec<Vec<u64>> = operands.iter().map(values).collect();
                let columns: Vec<&[u64]> = columns.iter().map(Vec::as_slice).collect();
                let mut out = vec![0; rows.len()];
                gate.apply(&columns, &mut out);
                out
            }
        }
    }

    /// The gate of a recipe on its operands, or else the node of its leaf.
    pub fn of_recipe(bank: &Bank, recipe: &Recipe) -> Result<Form, Id> {
        match (recipe, bank.parts(recipe)) {
            (_, Some((&gate, operands))) => Ok(Form::of_entries(gate, operands)),
            (Recipe::Leaf(node), None) => Err(*node),
            (Recipe::Gate(..), None) => unreachable!("a gate has parts"),
        }
    }

    pub fn build(&self, bank: &Bank, arena: &mut Arena, prices: &Prices) -> Id {
        match self {
            Form::Entry(number) => bank.build(arena, *number, prices),
            Form::Constant(scalar, bits) => {
                arena.constant(Value::from_bits(*scalar, (*bits).into()), 1)
            }
            Form::Gate(gate, operands) => {
                let build = |form: &Form| form.build(bank, arena, prices);
                let operands: Ids = operands.iter().map(build).collect();
                gate.build(arena, &operands, prices)
            }
        }
    }
}
