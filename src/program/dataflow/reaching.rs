//! Reaching definitions: the assignments whose values a variable may still hold.
//!
//! An assignment generates itself, and kills every other one of its variable. After `d1: x = 1; if c { d2: x = 2 }`
//! both reach, so a read of `x` there depends on both.

use super::sets::{GenKill, Local, Paths};
use super::solver::{Description, Direction, MOST_FACTS, too_large};
use crate::program::block::{BlockId, ENTRY, Var};
use crate::program::function::Function;
use rustc_hash::{FxHashMap, FxHashSet};

const DESCRIPTION: Description = Description {
    title: "reaching definitions",
    meaning: "An assignment reaches a place if some path leads there from it, with no other assignment to its variable on the way.",
    direction: Direction::Forward,
    lattice: "sets of assignments, which start empty and only grow",
    meet: "IN is the union of the predecessors' OUT, since one path is enough",
    transfer: "OUT = gen ∪ (IN − kill)",
};

struct Definition {
    variable: Var,
    /// `None` for a parameter.
    block: Option<BlockId>,
    text: String,
}

fn definitions(function: &Function) -> Vec<Definition> {
    let writer = function.writer();
    let mut all = Vec::new();
    for id in function.block_ids() {
        let block = &function.blocks[id];
        let mut add = |variable: Var, text: String| {
            all.push(Definition {
                variable,
                block: Some(id),
                text: format!("{text}, in {}", block.name),
            })
        };
        for phi in &block.phis {
            add(phi.target, writer.phi(phi));
        }
        for statement in &block.statements {
            if let Some(target) = statement.target() {
                add(target, writer.statement(statement));
            }
        }
    }
    // A parameter that is never assigned reaches everywhere, which is not worth a column.
    let assigned: FxHashSet<Var> = all.iter().map(|own| own.variable).collect();
    for &variable in function
        .parameters
        .iter()
        .filter(|own| assigned.contains(own))
    {
        all.push(Definition {
            variable,
            block: None,
            text: format!("the value that {} comes in with", function.show(variable)),
        });
    }
    all
}

pub fn problem(function: &Function) -> Result<GenKill, String> {
    let all = definitions(function);
    let mut by_variable = FxHashMap::<Var, Vec<usize>>::default();
    for (number, definition) in all.iter().enumerate() {
        by_variable
            .entry(definition.variable)
            .or_default()
            .push(number);
    }
    if by_variable
        .values()
        .map(|numbers| numbers.len().pow(2))
        .sum::<usize>()
        > MOST_FACTS
    {
        return Err(too_large());
    }

    let mut locals = function.blocks.table(Local::default());
    for (number, definition) in all.iter().enumerate() {
        let Some(block) = definition.block else {
            locals[ENTRY].on_arrival.insert(number);
            continue;
        };
        for &other in &by_variable[&definition.variable] {
            locals[block].kill(other);
        }
        locals[block].generated.insert(number);
    }
    let names: Vec<String> = (1..=all.len()).map(|number| format!("d{number}")).collect();
    let legend = names
        .iter()
        .cloned()
        .zip(all.into_iter().map(|own| own.text))
        .collect();
    Ok(GenKill {
        description: DESCRIPTION,
        paths: Paths::Some,
        names,
        set_names: ["gen", "kill"],
        locals,
        legend,
    })
}
