//! Tail-recursion elimination: a function that ends by calling itself assigns its parameters and starts over.
//!
//! `return gcd(b, a % b)` becomes a jump, and the recursion a loop. `return n * f(n - 1)` is no tail call, since the
//! product comes after it. But a product of integers can be taken in any order, so an *accumulator* collects the factors
//! on the way down, and each other `return` multiplies by it.
//!
//! Invariant: the result of the first call is the accumulator combined with the result of the call in hand.

use super::work::Work;
use crate::eval::substitute;
use crate::ir::{Id, Op};
use crate::program::block::{BlockId, ENTRY, End, Phi, Site, Statement, Var};
use crate::program::function::Function;
use std::collections::BTreeMap;

/// What is still done to the result of a call: `result op operand`.
#[derive(Clone, Copy)]
struct Pending {
    op: Op,
    operand: Id,
}

struct TailCall {
    site: Site,
    pending: Option<Pending>,
}

pub fn run(work: &mut Work) {
    let function = &work.function;
    if !function.callees().contains(&function.name) {
        return;
    }
    let mut calls = Vec::new();
    let mut op = None;
    for block in function.block_ids() {
        let Some(site) = last_own_call(&work.function, block) else {
            continue;
        };
        match read(&mut work.function, site) {
            Some(call)
                if call
                    .pending
                    .is_none_or(|pending| *op.get_or_insert(pending.op) == pending.op) =>
            {
                calls.push(call)
            }
            _ => work.hold(|function| {
                format!(
                    "`{}` stays a call, because the function has more to do after it.",
                    function.source_writer().site(site)
                )
            }),
        }
    }
    if calls.is_empty() {
        return;
    }

    let accumulator = make_loop(&mut work.function, &calls, op);
    work.step(if op.is_some() { "accumulator" } else { "tail-call" }, |function| {
        let jump = "so the parameters can take the new arguments, and the call can be a jump to the start";
        match op.zip(accumulator) {
            None => format!("Nothing is left to do after {} calls itself, {jump}.", function.name),
            Some((op, accumulator)) => format!(
                "All that is left after {} calls itself is a `{}` of integers, whose order does not matter. {} collects those, {jump}.",
                function.name,
                op.spelling(),
                function.show(accumulator)
            ),
        }
    });
    work.remove_unreachable();
    work.enter_ssa();
}

fn last_own_call(function: &Function, block: BlockId) -> Option<Site> {
    let is_own_call = |site: &Site| matches!(function.statement(*site), Some(Statement::Call { callee, .. }) if *callee == function.name);
    function.sites(block).rev().find(is_own_call)
}

/// What the function returns once it leaves `block`, if it returns without doing anything more.
fn returned_after(function: &Function, block: BlockId) -> Option<Option<Id>> {
    match function.blocks[block].end {
        End::Return(value) => Some(value),
        End::Jump(next) if function.blocks[next].statements.is_empty() => {
            let End::Return(value) = function.blocks[next].end else {
                return None;
            };
            let phis = &function.blocks[next].phis;
            let Some(value) = value else {
                return Some(None);
            };
            match phis.iter().find(|phi| phi.target == value) {
                Some(phi) => Some(Some(phi.inputs[&block])),
                None if phis.is_empty() => Some(Some(value)),
                None => None,
            }
        }
        _ => None,
    }
}

fn read(function: &mut Function, site: Site) -> Option<TailCall> {
    let returned = returned_after(function, site.block)?;
    let result = function.statement(site)?.target();
    // Write out what is returned, back to the call. What comes in between has to be harmless.
    let mut value = returned;
    for statement in function.blocks[site.block].statements[site.position + 1..]
        .iter()
        .rev()
    {
        let Statement::Assign {
            target,
            value: assigned,
        } = *statement
        else {
            return None;
        };
        if function.can_fail(assigned) || function.arena.op(assigned) == Op::Index {
            return None;
        }
        value = value.map(|root| {
            substitute(&mut function.arena, root, |id| {
                (id == target).then_some(assigned)
            })
        });
    }
    if value == result {
        return Some(TailCall {
            site,
            pending: None,
        });
    }

    let arena = &function.arena;
    let value = value?;
    let op = arena.op(value);
    let [left, right] = arena.as_op(value, op)?;
    let operand = if Some(left) == result { right } else { left };
    let can_accumulate = matches!(op, Op::Add | Op::Mul)
        && arena.scalar(value).is_machine_int()
        && [left, right].contains(&result?)
        && !function.can_fail(operand)
        && !function.variables_in(&[operand]).contains(&result?);
    can_accumulate.then_some(TailCall {
        site,
        pending: Some(Pending { op, operand }),
    })
}

/// Turns the calls into jumps, and returns the accumulator if there is one.
fn make_loop(function: &mut Function, calls: &[TailCall], op: Option<Op>) -> Option<Var> {
    let start = function.split_block(ENTRY, 0);
    let mut phis: Vec<Phi> = function
        .parameters
        .iter()
        .map(|&own| Phi {
            target: own,
            inputs: BTreeMap::from([(ENTRY, own)]),
        })
        .collect();
    let mut accumulator = None;
    if let Some((op, result)) = op.zip(function.result.clone()) {
        let target = function.declare_like("acc", result);
        let value = function
            .arena
            .int(function.arena.ty(target), if op == Op::Mul { 1 } else { 0 });
        function.append(ENTRY, Statement::Assign { target, value });
        accumulator = Some(target);
    }

    for call in calls {
        let block = if call.site.block == ENTRY {
            start
        } else {
            call.site.block
        };
        let arguments = function.blocks[block].statements[call.site.position].operands();
        function.blocks[block]
            .statements
            .truncate(call.site.position);
        function.narrow_end(block, End::Removed);
        function.blocks[block].end = End::Jump(start);
        for (phi, mut value) in phis.iter_mut().zip(arguments) {
            if !function.is_atom(value) {
                let target = function.new_version(phi.target);
                function.append(block, Statement::Assign { target, value });
                value = target;
            }
            phi.inputs.insert(block, value);
        }
        if let Some((Pending { op, operand }, target)) = call.pending.zip(accumulator) {
            let value = function.arena.apply(op, &[target, operand]);
            function.append(block, Statement::Assign { target, value });
        }
    }
    function.blocks[start].phis = phis;

    if let Some((op, accumulator)) = op.zip(accumulator) {
        for block in &mut function.blocks.0 {
            if let End::Return(Some(value)) = &mut block.end {
                *value = function.arena.apply(op, &[accumulator, *value]);
            }
        }
    }
    accumulator
}
