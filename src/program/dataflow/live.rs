//! Live variables: those whose present value may still be read.
//!
//! A read makes a variable live above it, and an assignment ends that, so the facts flow backward. In `y = x + 1;
//! return y`, `x` is live at the start, and `y` only in between. An assignment to a variable that is not live is dead.

use super::sets::{GenKill, Local, Paths};
use super::solver::{Description, Direction};
use crate::program::block::{End, Statement, Var};
use crate::program::function::Function;
use rustc_hash::FxHashMap;

const DESCRIPTION: Description = Description {
    title: "live variables",
    meaning: "A variable is live where some path leads on to a read of it, with no assignment on the way.",
    direction: Direction::Backward,
    lattice: "sets of variables, which start empty and only grow",
    meet: "OUT is the union of the successors' IN, since one path is enough",
    transfer: "IN = use ∪ (OUT − def)",
};

pub fn problem(function: &Function) -> GenKill {
    let arena = &function.arena;
    let mut variables: Vec<Var> = arena
        .ids_from(0)
        .filter(|&id| function.is_variable(id))
        .collect();
    variables.sort_by_key(|&variable| arena.name(variable));
    let numbers: FxHashMap<Var, usize> = variables.iter().copied().zip(0..).collect();

    let mut locals = function.blocks.table(Local::default());
    for block in function.block_ids() {
        let local = &mut locals[block];
        local.on_arrival.extend(
            function
                .phi_reads(block)
                .iter()
                .map(|variable| numbers[variable]),
        );
        for site in function.sites(block).rev() {
            if let Some(target) = function.statement(site).and_then(Statement::target) {
                local.kill(numbers[&target]);
            }
            // A bare block's outputs are read after its end.
            let is_exit = function.statement(site).is_none()
                && matches!(function.blocks[block].end, End::Exit(_));
            let set = if is_exit {
                &mut local.on_arrival
            } else {
                &mut local.generated
            };
            set.extend(
                function
                    .reads(site)
                    .iter()
                    .map(|variable| numbers[variable]),
            );
        }
        for phi in &function.blocks[block].phis {
            local.kill(numbers[&phi.target]);
        }
    }
    GenKill {
        description: DESCRIPTION,
        paths: Paths::Some,
        names: variables
            .iter()
            .map(|&variable| arena.name(variable).to_owned())
            .collect(),
        set_names: ["use", "def"],
        locals,
        legend: Vec::new(),
    }
}
