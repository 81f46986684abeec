//! Constant propagation, in Kildall's plain form: for each variable, the one value that it has, if it has only one.
//!
//! The lattice is *flat*. A variable has no value yet, or one constant, or it varies, and two different constants
//! meet in "varies". Both sides of every branch count, even where the condition is constant. `sccp` does better.

use super::solver::{Description, Direction, Problem};
use crate::eval::{fold_all, substitute};
use crate::ir::Id;
use crate::program::block::{BlockId, Statement, Var};
use crate::program::function::Function;
use std::collections::BTreeMap;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Known {
    Constant(Id),
    Varies,
}

/// A variable that has no value yet is left out.
type Values = BTreeMap<Var, Known>;

/// It has a copy of the function, since folding makes nodes.
pub struct Constants(Function);

impl Constants {
    pub fn new(function: &Function) -> Constants {
        Constants(function.clone())
    }

    fn evaluate(&mut self, root: Id, values: &Values) -> Option<Known> {
        let function = &mut self.0;
        let known: Vec<Option<&Known>> = function
            .variables_in(&[root])
            .iter()
            .map(|variable| values.get(variable))
            .collect();
        if known.contains(&Some(&Known::Varies)) {
            return Some(Known::Varies);
        }
        if known.contains(&None) {
            return None;
        }
        let constant = |id: Id| match values.get(&id) {
            Some(&Known::Constant(literal)) => Some(literal),
            _ => None,
        };
        let closed = substitute(&mut function.arena, root, constant);
        let folded = fold_all(&mut function.arena, closed);
        let is_constant = function.arena.is_literal(folded) && !function.can_fail(closed);
        Some(if is_constant {
            Known::Constant(folded)
        } else {
            Known::Varies
        })
    }
}

fn assign(values: &mut Values, variable: Var, value: Option<Known>) {
    match value {
        Some(value) => values.insert(variable, value),
        None => values.remove(&variable),
    };
}

impl Problem for Constants {
    type Fact = Values;

    fn description(&self) -> Description {
        Description {
            title: "constants",
            meaning: "A variable is constant where every path gives it the same value. `x = ?` says that it varies.",
            direction: Direction::Forward,
            lattice: "for each variable: no value yet (left out), then one constant, then ?",
            meet: "IN keeps a constant only if all the predecessors that have a value agree",
            transfer: "an assignment is computed if all its variables are constant, and else gives ?",
        }
    }

    fn top(&self) -> Values {
        Values::new()
    }

    fn boundary(&self) -> Values {
        self.0
            .parameters
            .iter()
            .chain(&self.0.unassigned)
            .map(|&input| (input, Known::Varies))
            .collect()
    }

    fn meet(&self, mut one: Values, other: &Values) -> Values {
        for (&variable, &value) in other {
            let own = one.entry(variable).or_insert(value);
            if *own != value {
                *own = Known::Varies;
            }
        }
        one
    }

    fn transfer(&mut self, block: BlockId, fact: &Values) -> Values {
        let mut values = fact.clone();
        for statement in self.0.blocks[block].statements.clone() {
            let value = match statement {
                Statement::Assign { value, .. } => self.evaluate(value, &values),
                _ => Some(Known::Varies),
            };
            if let Some(target) = statement.target() {
                assign(&mut values, target, value);
            }
        }
        values
    }

    fn along_edge(&mut self, from: BlockId, to: BlockId, fact: &Values) -> Values {
        let mut values = fact.clone();
        for phi in self.0.blocks[to].phis.clone() {
            assign(
                &mut values,
                phi.target,
                self.evaluate(phi.inputs[&from], fact),
            );
        }
        values
    }

    fn show(&self, fact: &Values) -> Vec<String> {
        let mut texts = Vec::new();
        for (&variable, &value) in fact {
            let value = match value {
                Known::Constant(literal) => self.0.show(literal),
                Known::Varies => "?".to_owned(),
            };
            texts.push(format!("{} = {value}", self.0.arena.name(variable)));
        }
        texts.sort();
        texts
    }
}
