//! Copy propagation: after `y = x`, whatever reads `y` reads `x` instead.
//!
//! In SSA form neither can be assigned again, so that is always right. A phi whose inputs are all one value, or the
//! phi itself, is a copy too. The copy stays where it is, for `dce` to remove once nothing reads it.
//!
//! Invariant: a copy's source is defined wherever the copy is.

use super::work::{Work, some_of};
use crate::ir::Id;
use crate::program::block::{BlockId, Phi, Statement, Var};
use crate::program::function::Function;
use crate::program::graph::Graph;
use rustc_hash::FxHashMap;

/// For each variable that is a copy, what it is a copy of.
#[derive(Default)]
struct Sources(FxHashMap<Var, Id>);

impl Sources {
    /// The start of the chain of copies that ends in `id`.
    fn original(&self, mut id: Id) -> Id {
        while let Some(&source) = self.0.get(&id) {
            id = source;
        }
        id
    }

    /// The one value that `phi` can have, if it has only one.
    fn only_input(&self, phi: &Phi) -> Option<Id> {
        let mut inputs = phi
            .inputs
            .values()
            .map(|&input| self.original(input))
            .filter(|&input| input != phi.target);
        let first = inputs.next()?;
        inputs.all(|input| input == first).then_some(first)
    }

    fn of(function: &Function, graph: &Graph) -> Sources {
        /// A phi of a loop can turn out to be a copy once those of the loops inside it have.
        const MOST_SWEEPS: usize = 8;
        let mut sources = Sources::default();
        for _ in 0..MOST_SWEEPS {
            let known = sources.0.len();
            for &block in &graph.order {
                sources.add_block(function, block);
            }
            if sources.0.len() == known {
                break;
            }
        }
        sources
    }

    fn add_block(&mut self, function: &Function, block: BlockId) {
        for phi in &function.blocks[block].phis {
            if let Some(source) = self.only_input(phi) {
                self.0.insert(phi.target, source);
            }
        }
        for statement in &function.blocks[block].statements {
            if let Statement::Assign { target, value } = *statement
                && function.is_variable(value)
            {
                self.0.insert(target, self.original(value));
            }
        }
    }

    fn note(&self, function: &Function, copies: &[Var]) -> String {
        let each = copies.iter().map(|&copy| {
            format!(
                "{} is a copy of {}",
                function.show(copy),
                function.show(self.original(copy))
            )
        });
        format!("{}, so the original will do.", some_of(each.collect()))
    }
}

pub fn run(work: &mut Work) {
    let graph = Graph::of(&work.function);
    let sources = Sources::of(&work.function, &graph);
    if sources.0.is_empty() {
        return;
    }
    for &block in &graph.order {
        for position in 0..work.function.blocks[block].phis.len() {
            let phi = &mut work.function.blocks[block].phis[position];
            let mut copies = Vec::new();
            for input in phi
                .inputs
                .values_mut()
                .filter(|input| sources.0.contains_key(input))
            {
                copies.push(*input);
                *input = sources.original(*input);
            }
            copies.dedup();
            if !copies.is_empty() {
                work.step("copy", |function| sources.note(function, &copies));
            }
        }
        for site in work.function.sites(block) {
            let mut copies = work.function.variables_in(&work.function.operands(site));
            copies.retain(|variable| sources.0.contains_key(variable));
            if !copies.is_empty() {
                work.function
                    .substitute_at(site, |id| sources.0.get(&id).map(|_| sources.original(id)));
                work.step("copy", |function| sources.note(function, &copies));
            }
        }
    }
}
