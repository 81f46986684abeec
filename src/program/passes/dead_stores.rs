//! Dead-store elimination: a store goes if nothing can read what it wrote.
//!
//! That is so if the block stores to the same element again first, as in `a[i] = 1; a[i] = 2`. A block is read from its
//! end, with a list of the elements that are about to be overwritten. It is also so if the array is freed first, and for
//! all stores to an array that the function makes, never loads from, and lets nobody else see.
//!
//! Invariant: an element leaves the list at anything that *may* read it.

use super::work::Work;
use crate::ir::{Id, Type};
use crate::program::block::{BlockId, Site, Statement, Var};
use crate::program::facts::{Aliases, Overlap};
use crate::program::function::Function;
use crate::program::graph::Shape;
use crate::program::ssa::Definitions;
use rustc_hash::FxHashSet;

/// How many later stores are kept in mind.
const MOST_PENDING: usize = 16;

pub fn run(work: &mut Work) {
    let definitions = Definitions::of(&work.function);
    let mut aliases = Aliases::default();
    for block in work.function.block_ids() {
        remove_overwritten(work, &definitions, &mut aliases, block);
    }
    remove_stores_before_free(work, &definitions, &mut aliases);
    remove_unread_arrays(work, &definitions, &mut aliases);
}

fn remove_overwritten(
    work: &mut Work,
    definitions: &Definitions,
    aliases: &mut Aliases,
    block: BlockId,
) {
    let mut overwritten: Vec<Id> = Vec::new();
    for site in work.function.sites(block).rev() {
        let function = &mut work.function;
        match function.statement(site).cloned() {
            Some(Statement::Load { address, .. }) => {
                overwritten.retain(|&later| {
                    aliases.overlap(function, definitions, later, address) == Overlap::Apart
                });
            }
            Some(Statement::Call {
                callee, arguments, ..
            }) if work.callees.effects.of_callee(&callee).loads => {
                overwritten
                    .retain(|&later| !aliases.is_passed(function, definitions, &arguments, later));
            }
            Some(Statement::Store { address, .. }) => {
                if overwritten.iter().any(|&later| {
                    aliases.overlap(function, definitions, later, address) == Overlap::Same
                }) {
                    function.replace(site, Statement::Gap);
                    work.step("dead-store", |function| {
                        format!(
                            "{} is stored to again before anything can read it.",
                            function.writer().element(address)
                        )
                    });
                } else {
                    overwritten.insert(0, address);
                    overwritten.truncate(MOST_PENDING);
                }
            }
            _ => {}
        }
    }
}

fn remove_stores_before_free(work: &mut Work, definitions: &Definitions, aliases: &mut Aliases) {
    let mut statements = work
        .function
        .blocks
        .0
        .iter()
        .flat_map(|block| &block.statements);
    if !statements.any(|statement| matches!(statement, Statement::Free(_))) {
        return;
    }
    let shape = Shape::of(&work.function);
    let is_reducible = shape.irreducible_edges(&work.function).is_empty();
    for &block in &shape.graph.order {
        for site in work.function.sites(block) {
            // An `alloc` that runs again makes another array, and the one that is freed might not be this one.
            if let Some(&Statement::Store { address, .. }) = work.function.statement(site)
                && let Some(array) = aliases.allocation(&mut work.function, definitions, address)
                && is_reducible
                && shape.loops.around(definitions.home(array)).is_none()
                && is_freed_unread(work, definitions, aliases, site, array)
            {
                work.function.replace(site, Statement::Gap);
                work.step("dead-store", |function| {
                    format!(
                        "On every path {} is freed before anything can read it.",
                        function.show(array)
                    )
                });
            }
        }
    }
}

/// Whether each path from the store at `site` frees `array` before anything can load from it.
fn is_freed_unread(
    work: &mut Work,
    definitions: &Definitions,
    aliases: &mut Aliases,
    site: Site,
    array: Var,
) -> bool {
    const MOST_LOOKS: usize = 128;
    let function = &mut work.function;
    let mut seen = FxHashSet::default();
    let mut pending = vec![site];
    for _ in 0..MOST_LOOKS {
        let Some(here) = pending.pop() else {
            return true;
        };
        let may_read = match function.statement(here).cloned() {
            Some(Statement::Free(freed))
                if aliases.allocation(function, definitions, freed) == Some(array) =>
            {
                continue;
            }
            Some(Statement::Load { address, .. }) => {
                aliases.may_share_array(function, definitions, address, array)
            }
            Some(Statement::Call { arguments, .. }) => {
                aliases.is_passed(function, definitions, &arguments, array)
            }
            Some(_) => false,
            None => function.blocks[here.block].end.successors().is_empty(),
        };
        if may_read {
            return false;
        }
        if function.statement(here).is_some() {
            pending.push(Site {
                position: here.position + 1,
                ..here
            });
            continue;
        }
        for block in function.blocks[here.block].end.successors() {
            if seen.insert(block) {
                pending.push(Site { block, position: 0 });
            }
        }
    }
    false
}

fn remove_unread_arrays(work: &mut Work, definitions: &Definitions, aliases: &mut Aliases) {
    let Some(visible) = visible_arrays(&mut work.function, definitions, aliases) else {
        return;
    };
    for block in work.function.block_ids() {
        for site in work.function.sites(block) {
            if let Some(&(Statement::Store { address, .. } | Statement::Free(address))) =
                work.function.statement(site)
                && let Some(array) = aliases.allocation(&mut work.function, definitions, address)
                && !visible.contains(&array)
            {
                work.function.replace(site, Statement::Gap);
                work.step("unread-array", |function| {
                    format!(
                        "Nothing loads from {}, and it never leaves this function.",
                        function.show(array)
                    )
                });
            }
        }
    }
}

/// The allocations that are loaded from, or that a pointer of unknown origin may come from. `None` if there are no
/// allocations at all.
fn visible_arrays(
    function: &mut Function,
    definitions: &Definitions,
    aliases: &mut Aliases,
) -> Option<FxHashSet<Var>> {
    let mut statements = function.blocks.0.iter().flat_map(|block| &block.statements);
    statements.find(|statement| matches!(statement, Statement::Allocate { .. }))?;

    let mut exposed: Vec<Id> = Vec::new();
    for block in function.block_ids() {
        for phi in function.blocks[block].phis.clone() {
            if function.arena.ty(phi.target) == Type::AGGREGATE
                && aliases
                    .allocation(function, definitions, phi.target)
                    .is_none()
            {
                exposed.extend(phi.inputs.values());
            }
        }
        for site in function.sites(block) {
            match function.statement(site).cloned() {
                Some(Statement::Store { value, .. }) => exposed.push(value),
                Some(Statement::Free(_)) => {}
                Some(Statement::Assign { target, .. })
                    if function.arena.ty(target) != Type::AGGREGATE
                        || aliases.allocation(function, definitions, target).is_some() => {}
                _ => exposed.extend(function.reads(site)),
            }
        }
    }
    exposed.retain(|&id| function.arena.ty(id) == Type::AGGREGATE);
    Some(
        exposed
            .into_iter()
            .filter_map(|pointer| aliases.allocation(function, definitions, pointer))
            .collect(),
    )
}
