//! Use-def links: in SSA form a variable has one definition, so a table from variables to places is all they take.

use crate::eval::substitute;
use crate::ir::{Id, Op, Table, Type};
use crate::program::block::{BlockId, ENTRY, Phi, Site, Statement, Var};
use crate::program::function::Function;
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Definition {
    /// It has its value when the function starts.
    #[default]
    Outside,
    /// The site's position counts the block's phis.
    Phi(Site),
    Statement(Site),
}

#[derive(Clone, Debug)]
pub struct Definitions(Table<Definition>);

/// Which variables to look behind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Only those of type `bool`.
    Conditions,
    Values,
}

/// An expression with definitions put in place of some of its variables.
#[derive(Clone, Debug)]
pub struct Expansion {
    pub root: Id,
    /// Each variable that was replaced, with all that stands in its place. Definitions come before their users.
    pub replaced: Vec<(Var, Id)>,
}

impl Definitions {
    pub fn of(function: &Function) -> Definitions {
        let mut definitions = Definitions(Table::default());
        for block in function.blocks.ids() {
            definitions.note_block(function, block);
        }
        definitions
    }

    /// Takes in where the phis and statements of `block` stand now.
    pub fn note_block(&mut self, function: &Function, block: BlockId) {
        self.note_phis(function, block);
        for site in function.sites(block) {
            self.note(function, site);
        }
    }

    pub fn note_phis(&mut self, function: &Function, block: BlockId) {
        for (position, phi) in function.blocks[block].phis.iter().enumerate() {
            self.0[phi.target] = Definition::Phi(Site { block, position });
        }
    }

    /// Takes in a statement that is new at `site`.
    pub fn note(&mut self, function: &Function, site: Site) {
        if let Some(target) = function.statement(site).and_then(Statement::target) {
            self.0[target] = Definition::Statement(site);
        }
    }

    pub fn of_variable(&self, variable: Var) -> Definition {
        self.0[variable]
    }

    /// The block in which `variable` gets its value.
    pub fn home(&self, variable: Var) -> BlockId {
        match self.0[variable] {
            Definition::Outside => ENTRY,
            Definition::Phi(site) | Definition::Statement(site) => site.block,
        }
    }

    /// The statement that assigns `variable`, if it is still where it was seen.
    pub fn statement<'a>(&self, function: &'a Function, variable: Var) -> Option<&'a Statement> {
        match self.0[variable] {
            Definition::Statement(site) => function
                .statement(site)
                .filter(|own| own.target() == Some(variable)),
            _ => None,
        }
    }

    pub fn phi<'a>(&self, function: &'a Function, variable: Var) -> Option<&'a Phi> {
        match self.0[variable] {
            Definition::Phi(site) => function.blocks[site.block]
                .phis
                .get(site.position)
                .filter(|own| own.target == variable),
            _ => None,
        }
    }

    /// The expression that `variable` is assigned, if it gets its value that way.
    pub fn value(&self, function: &Function, variable: Var) -> Option<Id> {
        match *self.statement(function, variable)? {
            Statement::Assign { value, .. } => Some(value),
            _ => None,
        }
    }

    /// `root` with some definitions put in, the nearest first. After `t = x + 1`, `t - x` is `x + 1 - x`.
    pub fn expand(&self, function: &mut Function, root: Id, reach: Reach) -> Expansion {
        const MOST_DEFINITIONS: usize = 6;
        /// A larger definition stays behind its name.
        const LARGEST_DEFINITION: usize = 24;

        let mut chosen = FxHashMap::<Var, Id>::default();
        let mut queue: VecDeque<Var> = function.variables_in(&[root]).into_iter().collect();
        while chosen.len() < MOST_DEFINITIONS
            && let Some(variable) = queue.pop_front()
        {
            if let Some(value) = self.value(function, variable)
                && !chosen.contains_key(&variable)
                && (reach == Reach::Values || function.arena.ty(variable) == Type::BOOL)
                && function.arena.op(value) != Op::Index
                && has_at_most(function, value, LARGEST_DEFINITION)
            {
                chosen.insert(variable, value);
                queue.extend(function.variables_in(&[value]));
            }
        }
        let mut replaced = Vec::new();
        let root = put_in(function, root, &chosen, &mut replaced);
        Expansion { root, replaced }
    }
}

/// Whether `root` has no more than `most` nodes. It looks at no more than that.
fn has_at_most(function: &Function, root: Id, most: usize) -> bool {
    let mut looked_at = 0;
    function.arena.walk_until(&[root], |_| {
        looked_at += 1;
        looked_at > most
    });
    looked_at <= most
}

/// It recurses no deeper than there are definitions in `chosen`.
fn put_in(
    function: &mut Function,
    root: Id,
    chosen: &FxHashMap<Var, Id>,
    replaced: &mut Vec<(Var, Id)>,
) -> Id {
    for variable in function.variables_in(&[root]) {
        if let Some(&value) = chosen.get(&variable)
            && replaced.iter().all(|&(done, _)| done != variable)
        {
            let expanded = put_in(function, value, chosen, replaced);
            replaced.push((variable, expanded));
        }
    }
    let replacement = |id: Id| Some(replaced.iter().find(|&&(variable, _)| variable == id)?.1);
    substitute(&mut function.arena, root, replacement)
}

/// For each variable, the number of statements, terminators and inputs of phis that read it.
pub fn count_reads(function: &Function) -> Table<usize> {
    let mut counts = Table::default();
    for block in function.block_ids() {
        for site in function.sites(block) {
            for variable in function.reads(site) {
                counts[variable] += 1;
            }
        }
        for variable in function.phi_reads(block) {
            counts[variable] += 1;
        }
    }
    counts
}
