//! Dead-code elimination: a statement goes if it has no effect and nothing needs its result.
//!
//! Removing one may leave its operands unread, so counts of readers are kept, and a variable is looked at again when
//! its count falls to zero. That misses a cycle such as `i = phi(0, j); j = i + 1`, whose members read each other.
//! So what is needed is then *marked*, from the effects and the terminators backwards, and the rest is *swept*.
//!
//! Invariant: every branch counts as needed, so a loop that may not end is never removed here.

use super::work::{Work, names};
use crate::ir::{Ids, Table};
use crate::program::block::{Statement, Var};
use crate::program::ssa::{Definition, Definitions, count_reads};

pub fn run(work: &mut Work) {
    let mut definitions = Definitions::of(&work.function);
    remove_unread(work, &mut definitions);
    sweep_cycles(work, &definitions);
}

/// Whether all that `statement` does is give its variable a value. An error that it might stop with may go.
fn is_removable(work: &Work, statement: &Statement) -> bool {
    match statement {
        Statement::Call { callee, .. } => work
            .callees
            .effects
            .of_callee(callee)
            .reason_to_keep()
            .is_none(),
        _ => statement.target().is_some(),
    }
}

fn remove_unread(work: &mut Work, definitions: &mut Definitions) {
    let mut readers = count_reads(&work.function);
    let mut unread: Vec<Var> = work
        .function
        .blocks
        .0
        .iter()
        .flat_map(|block| block.targets())
        .collect();
    unread.retain(|&variable| readers[variable] == 0);
    unread.reverse();
    while let Some(variable) = unread.pop() {
        let Some(operands) = remove_definition(work, definitions, variable) else {
            continue;
        };
        work.step("dead", |function| {
            let name = function.show(variable);
            match function.outputs {
                Some(_) => format!("Nothing reads {name}, and it is not live at the end."),
                None => format!("Nothing reads {name}."),
            }
        });
        for operand in operands {
            readers[operand] -= 1;
            if readers[operand] == 0 {
                unread.push(operand);
            }
        }
    }
}

/// Removes what assigns `variable` if that may go, and returns the variables that it read.
fn remove_definition(work: &mut Work, definitions: &mut Definitions, variable: Var) -> Option<Ids> {
    match definitions.of_variable(variable) {
        Definition::Outside => None,
        Definition::Phi(site) => {
            let phi = work.function.blocks[site.block].phis.remove(site.position);
            definitions.note_phis(&work.function, site.block);
            Some(
                phi.inputs
                    .into_values()
                    .filter(|&input| work.function.is_variable(input))
                    .collect(),
            )
        }
        Definition::Statement(site) => {
            let statement = work.function.statement(site)?;
            if is_removable(work, statement) {
                let operands = work.function.reads(site);
                work.function.replace(site, Statement::Gap);
                return Some(operands);
            }
            if let Statement::Call { callee, .. } = statement.clone()
                && let Some(reason) = work.callees.effects.of_callee(&callee).reason_to_keep()
            {
                work.hold(|_| format!("Nothing reads the result of {callee}, but the call stays, because it {reason}."));
            }
            None
        }
    }
}

fn sweep_cycles(work: &mut Work, definitions: &Definitions) {
    let function = &work.function;
    let mut pending: Vec<Var> = Vec::new();
    for block in function.block_ids() {
        for site in function.sites(block) {
            if !function
                .statement(site)
                .is_some_and(|statement| is_removable(work, statement))
            {
                pending.extend(function.reads(site));
            }
        }
    }
    let mut is_needed = Table::<bool>::default();
    while let Some(variable) = pending.pop() {
        if std::mem::replace(&mut is_needed[variable], true) {
            continue;
        }
        match definitions.of_variable(variable) {
            Definition::Outside => {}
            Definition::Phi(site) => pending.extend(
                function.blocks[site.block].phis[site.position]
                    .inputs
                    .values(),
            ),
            Definition::Statement(site) => pending.extend(function.reads(site)),
        }
    }

    let mut dead = Vec::new();
    for block in work.function.block_ids() {
        let phis = &mut work.function.blocks[block].phis;
        dead.extend(
            phis.extract_if(.., |phi| !is_needed[phi.target])
                .map(|phi| phi.target),
        );
        for site in work.function.sites(block) {
            if let Some(statement) = work.function.statement(site)
                && let Some(target) = statement.target()
                && !is_needed[target]
                && is_removable(work, statement)
            {
                work.function.replace(site, Statement::Gap);
                dead.push(target);
            }
        }
    }
    if !dead.is_empty() {
        work.step("dead-cycle", |function| {
            format!(
                "Nothing that is printed, stored, returned or branched on depends on {}.",
                names(function, &dead)
            )
        });
    }
}
