//! Inlining: a call is replaced by a copy of the function that it calls.
//!
//! The copy starts by assigning the arguments to the parameters, and each `return` assigns the result and jumps to what
//! followed the call. That saves the call, but the real gain is that the other passes now see both sides at once:
//! `scale(x, 1)` can become `x`. The price is size, so only small functions are copied, larger ones inside loops.
//!
//! Invariant: each variable of the copy is new, so nothing of the caller's is overwritten.

use super::work::Work;
use crate::diagnostic::counted;
use crate::ir::Id;
use crate::program::block::{BlockId, ENTRY, End, Site, Statement, Var};
use crate::program::function::{Function, copy_expression};
use crate::program::graph::{Graph, Shape};
use rustc_hash::FxHashMap;

/// The most instructions of a function that is copied anywhere, and of one that is copied into a loop.
const SMALL: usize = 16;
const SMALL_IN_LOOP: usize = 60;
/// The same for a function that has one call and goes away, so that the program does not grow.
const LARGEST_MOVED: usize = 2000;

pub fn run(work: &mut Work) {
    if work.function.callees().is_empty() {
        return;
    }
    let shape = Shape::of(&work.function);
    let before = work.changes;
    for &block in &shape.graph.order {
        let is_in_loop = shape.loops.around(block).is_some();
        // From the last call on, so that what follows a call is moved only once.
        for site in work.function.sites(block).rev() {
            if let Some(Statement::Call { callee, .. }) = work.function.statement(site) {
                consider(work, site, &callee.clone(), is_in_loop);
            }
        }
    }
    if work.changes != before {
        work.remove_unreachable();
        work.enter_ssa();
    }
}

/// Inlines the call at `site` if that pays.
fn consider(work: &mut Work, site: Site, name: &str, is_in_loop: bool) {
    let callee = work.callees.program.callee(name);
    let may_lack_result = callee.result.is_some()
        && Graph::of(callee)
            .order
            .iter()
            .any(|&own| callee.blocks[own].end == End::Return(None));
    if callee.language != work.function.language || !callee.unassigned.is_empty() || may_lack_result
    {
        return;
    }
    if name == &*work.function.name || callee.callees().contains(&callee.name) {
        work.hold_if_asked(|_| format!("{name} is not inlined, because it is recursive."));
        return;
    }
    let size = callee.size();
    let is_moved = work.callees.called_once.contains(name) && size <= LARGEST_MOVED;
    let limit = if is_in_loop { SMALL_IN_LOOP } else { SMALL };
    if !is_moved && size > limit {
        work.hold(|_| format!("{name} is not inlined, because it has {size} instructions, and the limit here is {limit}."));
        return;
    }
    if !is_moved && !work.can_afford(size) {
        work.hold(|function| {
            format!(
                "{name} is not inlined, because {} has grown as much as it may.",
                function.name
            )
        });
        return;
    }

    inline(&mut work.function, site, callee);
    work.step("inline", |_| {
        let reason = if is_moved { "This is the only call of".to_owned() } else { format!("There are only {} in", counted(size, "instruction")) };
        format!("{reason} {name}, so its body takes the place of the call. The arguments are assigned to its parameters.")
    });
}

/// Copies variables and expressions from a callee into its caller.
struct Copier<'a> {
    callee: &'a Function,
    variables: FxHashMap<Var, Var>,
}

impl Copier<'_> {
    fn variable(&mut self, caller: &mut Function, own: Var) -> Var {
        let callee = self.callee;
        let make = || {
            caller.declare_like(
                callee.arena.name(callee.origin(own)),
                callee.declared(own).clone(),
            )
        };
        *self.variables.entry(own).or_insert_with(make)
    }

    fn expression(&mut self, caller: &mut Function, root: Id) -> Id {
        for variable in self.callee.variables_in(&[root]) {
            self.variable(caller, variable);
        }
        copy_expression(&self.callee.arena, root, &mut caller.arena, |_, own| {
            self.variables[&own]
        })
    }
}

fn inline(caller: &mut Function, site: Site, callee: &Function) {
    let Statement::Call {
        target: result,
        arguments,
        ..
    } = caller.replace(site, Statement::Gap)
    else {
        unreachable!("a call is inlined")
    };
    let order = Graph::of(callee).order;
    let copies: FxHashMap<BlockId, BlockId> = order
        .iter()
        .map(|&own| (own, caller.add_block(End::Removed)))
        .collect();
    let rest = caller.split_block(site.block, site.position + 1);
    caller.blocks[site.block].end = End::Jump(copies[&ENTRY]);

    let mut copier = Copier {
        callee,
        variables: FxHashMap::default(),
    };
    for (&parameter, value) in callee.parameters.iter().zip(arguments) {
        let target = copier.variable(caller, parameter);
        caller.append(site.block, Statement::Assign { target, value });
    }
    for own in order {
        let mut block = callee.blocks[own].clone();
        block.name = caller.blocks[copies[&own]].name.clone();
        block.falls_through = false;
        for phi in &mut block.phis {
            phi.target = copier.variable(caller, phi.target);
            for (from, input) in std::mem::take(&mut phi.inputs) {
                if let Some(&from) = copies.get(&from) {
                    phi.inputs.insert(from, copier.expression(caller, input));
                }
            }
        }
        for statement in &mut block.statements {
            for operand in statement.operands_mut() {
                *operand = copier.expression(caller, *operand);
            }
            if let Some(target) = statement.target_mut() {
                *target = copier.variable(caller, *target);
            }
        }
        if let Some(operand) = block.end.operand_mut() {
            *operand = copier.expression(caller, *operand);
        }
        for target in block.end.targets_mut() {
            *target = copies[target];
        }
        if let End::Return(value) = block.end {
            block.statements.extend(
                result
                    .zip(value)
                    .map(|(target, value)| Statement::Assign { target, value }),
            );
            block.end = End::Jump(rest);
        }
        caller.blocks[copies[&own]] = block;
    }
}
