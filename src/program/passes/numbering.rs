//! Value numbering: a value that some variable holds already is not computed again.
//!
//! Each expression gets a *value*: its operation on its operands' values, with commutative operands in a fixed order.
//! The arena hash-conses those, so an id serves as the value number. After `t = b + c; u = b`, both `c + u` and `b + c`
//! have the value of `t`. *Local* numbering (`lvn`) forgets its table at the end of each block. *Global* numbering
//! (`gvn`) keeps it down the dominator tree. A part of a larger expression gets a name when it is needed again.
//!
//! Invariant: whatever is in the table was computed on every path to the statement in hand.

use super::work::Work;
use crate::analysis::sharing::can_be_named;
use crate::ir::{Arena, Id, Ids, Op, Table};
use crate::program::block::{BlockId, Site, Statement, Var};
use crate::program::function::Function;
use crate::program::graph::{Dominators, Graph, Visit};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::rc::Rc;

/// Only this many parts of one statement are remembered.
const MOST_PARTS: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Block,
    Dominators,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Value(Id),
    /// A call of a pure function, with the values of its arguments.
    Call(Rc<str>, Ids),
}

#[derive(Clone, Copy)]
enum Holder {
    Variable {
        variable: Var,
        block: BlockId,
    },
    /// It is a part of the statement at `owner`, and the gap at `gap` is kept for its own assignment.
    Part {
        gap: Site,
        owner: Site,
    },
}

#[derive(Default)]
struct Numbering {
    /// The value of each variable that is not just itself.
    values: Table<Option<Id>>,
    holders: FxHashMap<Key, Holder>,
    /// The keys that each block on the way down has added.
    added: Vec<Vec<Key>>,
}

/// The operation of `id` on `args`, which are put in a fixed order if the operation has a mirror image.
pub(super) fn canonical(arena: &mut Arena, id: Id, mut args: Ids) -> Id {
    let node = arena[id];
    match node.op.mirrored() {
        Some(mirrored) if args[0] > args[1] => {
            args.swap(0, 1);
            arena.detailed(mirrored, node.ty, node.detail, &args)
        }
        _ => arena.with_args(id, &args),
    }
}

/// The parts of the expressions at `site` that could have a variable of their own, operands first.
fn parts(function: &Function, site: Site) -> Vec<Id> {
    let mut parts = function.arena.walk_all(&function.operands(site));
    if let Some(Statement::Assign { .. }) = function.statement(site) {
        parts.pop();
    }
    parts.retain(|&id| can_be_named(&function.arena, id) && function.arena.is_operation(id));
    parts.truncate(MOST_PARTS);
    parts
}

/// Puts a gap before each statement for each of its parts.
fn make_room(function: &mut Function, block: BlockId) {
    let mut statements = Vec::new();
    for site in function.sites(block) {
        statements.extend(std::iter::repeat_n(
            Statement::Gap,
            parts(function, site).len(),
        ));
        statements.extend(function.statement(site).cloned());
    }
    function.blocks[block].statements = statements;
}

pub fn run(work: &mut Work, scope: Scope) {
    let dominators = Dominators::of(&Graph::of(&work.function));
    let mut numbering = Numbering::default();
    for &visit in &dominators.tour {
        match visit {
            Visit::Enter(block) => {
                numbering.added.push(Vec::new());
                if scope == Scope::Dominators {
                    merge_equal_phis(work, block);
                }
                numbering.number_block(work, block);
                if scope == Scope::Block {
                    numbering.leave_block();
                }
            }
            Visit::Leave(_) if scope == Scope::Dominators => numbering.leave_block(),
            Visit::Leave(_) => {}
        }
    }
}

/// Of two phis with the same inputs, the second becomes a copy of the first.
fn merge_equal_phis(work: &mut Work, block: BlockId) {
    let mut seen = BTreeMap::new();
    let mut position = 0;
    while let Some(phi) = work.function.blocks[block].phis.get(position) {
        let target = phi.target;
        let first = *seen.entry(phi.inputs.clone()).or_insert(target);
        if first == target || phi.inputs.len() == 1 {
            position += 1;
            continue;
        }
        work.function.blocks[block].phis.remove(position);
        work.function.blocks[block].statements.insert(
            0,
            Statement::Assign {
                target,
                value: first,
            },
        );
        work.step("same-phi", |function| {
            format!(
                "{} takes the same value as {} from each predecessor.",
                function.show(target),
                function.show(first)
            )
        });
    }
}

impl Numbering {
    fn leave_block(&mut self) {
        for key in self.added.pop().unwrap_or_default() {
            self.holders.remove(&key);
        }
    }

    fn remember(&mut self, key: Key, holder: Holder) {
        if !self.holders.contains_key(&key) {
            self.holders.insert(key.clone(), holder);
            if let Some(added) = self.added.last_mut() {
                added.push(key);
            }
        }
    }

    /// The value of each node of the expressions at `site`.
    fn values_at(&self, function: &mut Function, site: Site) -> FxHashMap<Id, Id> {
        let mut values = FxHashMap::default();
        for id in function.arena.walk_all(&function.operands(site)) {
            let args = function
                .arena
                .args(id)
                .iter()
                .map(|arg| values[arg])
                .collect();
            let value = self.values[id].unwrap_or_else(|| canonical(&mut function.arena, id, args));
            values.insert(id, value);
        }
        values
    }

    fn number_block(&mut self, work: &mut Work, block: BlockId) {
        make_room(&mut work.function, block);
        for site in work.function.sites(block) {
            if work.function.statement(site) != Some(&Statement::Gap) {
                self.reuse_parts(work, site);
                self.reuse_call(work, site);
                self.remember_statement(&mut work.function, site);
            }
        }
    }

    /// Replaces the largest parts at `site` whose values are in the table.
    fn reuse_parts(&mut self, work: &mut Work, site: Site) {
        let function = &mut work.function;
        let values = self.values_at(function, site);
        let is_assignment = matches!(function.statement(site), Some(Statement::Assign { .. }));
        let mut known = Vec::new();
        function.arena.walk_until(&function.operands(site), |id| {
            // The address of a load or a store costs nothing of its own.
            let is_worth_reusing =
                !function.is_atom(id) && (is_assignment || function.arena.op(id) != Op::Index);
            let is_known = is_worth_reusing && self.holders.contains_key(&Key::Value(values[&id]));
            if is_known && !known.contains(&id) {
                known.push(id);
            }
            is_known
        });

        for part in known {
            let (variable, home) = self.variable_for(work, values[&part]);
            if work
                .function
                .substitute_at(site, |id| (id == part).then_some(variable))
            {
                work.step("reuse", |function| {
                    let name = function.show(variable);
                    let part = function.show(part);
                    if home == site.block {
                        format!("{name} already holds the value of {part}.")
                    } else {
                        let [home, here] = [home, site.block].map(|block| function.label(block));
                        format!("{name} already holds the value of {part}: it is computed in {home}, which every path to {here} goes through.")
                    }
                });
            }
        }
    }

    /// The variable that holds `value`, and its block. If only a part of a statement has it, that gets a name now.
    fn variable_for(&mut self, work: &mut Work, value: Id) -> (Var, BlockId) {
        let (gap, owner) = match self.holders[&Key::Value(value)] {
            Holder::Variable { variable, block } => return (variable, block),
            Holder::Part { gap, owner } => (gap, owner),
        };
        let function = &mut work.function;
        // Other parts of that statement may have moved into their gaps, and have taken this one along.
        let sites = (gap.position + 1..=owner.position).map(|position| Site { position, ..owner });
        let mut spellings = Vec::new();
        for site in sites.clone() {
            let values = self.values_at(function, site);
            spellings.extend(
                function
                    .arena
                    .walk_all(&function.operands(site))
                    .into_iter()
                    .filter(|id| values[id] == value),
            );
        }
        let part = spellings[0];
        let variable = function.temporary_for(part);
        function.replace(
            gap,
            Statement::Assign {
                target: variable,
                value: part,
            },
        );
        for site in sites {
            function.substitute_at(site, |id| spellings.contains(&id).then_some(variable));
        }

        self.values[variable] = Some(value);
        self.holders.insert(
            Key::Value(value),
            Holder::Variable {
                variable,
                block: gap.block,
            },
        );
        work.step("name", |function| {
            format!(
                "{} is needed again further down, so it gets a name.",
                function.show(part)
            )
        });
        (variable, gap.block)
    }

    fn reuse_call(&mut self, work: &mut Work, site: Site) {
        let Some(Statement::Call {
            target: Some(target),
            callee,
            arguments,
        }) = work.function.statement(site).cloned()
        else {
            return;
        };
        if !work.callees.effects.of_callee(&callee).is_pure() {
            return;
        }
        let values = self.values_at(&mut work.function, site);
        let key = Key::Call(
            callee.clone(),
            arguments.iter().map(|argument| values[argument]).collect(),
        );
        let Some(&Holder::Variable { variable, .. }) = self.holders.get(&key) else {
            return self.remember(
                key,
                Holder::Variable {
                    variable: target,
                    block: site.block,
                },
            );
        };
        work.function.replace(
            site,
            Statement::Assign {
                target,
                value: variable,
            },
        );
        work.step("reuse-call", |function| {
            format!("{callee} only computes a result from its arguments, and {} holds the result for these.", function.show(variable))
        });
    }

    fn remember_statement(&mut self, function: &mut Function, site: Site) {
        let values = self.values_at(function, site);
        let parts = parts(function, site);
        // Reuse has only taken parts away, so there are gaps enough.
        for (number, part) in parts.iter().enumerate() {
            let gap = Site {
                position: site.position - parts.len() + number,
                ..site
            };
            self.remember(Key::Value(values[part]), Holder::Part { gap, owner: site });
        }
        if let Some(&Statement::Assign { target, value }) = function.statement(site) {
            self.values[target] = Some(values[&value]);
            if !function.is_atom(value) {
                self.remember(
                    Key::Value(values[&value]),
                    Holder::Variable {
                        variable: target,
                        block: site.block,
                    },
                );
            }
        }
    }
}
