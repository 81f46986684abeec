//! Loop-invariant code motion (LICM): what does not change in a loop is computed once, before it.
//!
//! A part is *invariant* if none of the varying names occurs in it, and the largest such parts get names. But
//! `base + i + offset` has no invariant operation as it is written, since it means `(base + i) + offset`. So
//! *reassociation* comes first, and brings the invariant operands of each chain together: `i + (base + offset)`.
//!
//! The value stays the same, since a chain is regrouped only if its operation is associative and commutative.
//! Float sums and products are not, and are regrouped only where rounding may change.

use super::sharing::{Program, count_uses, name_parts};
use crate::algebra::chain::{self, Summand, Summands};
use crate::ir::{Arena, Id, Op, Table};
use rustc_hash::FxHashMap;

/// Names the largest parts of `roots` in which no name of `varying` occurs, after regrouping them. Also returns the
/// regrouped expressions. `may_round` allows regrouping that changes how floats round.
pub fn hoist(
    arena: &mut Arena,
    roots: &[Id],
    varying: &[&str],
    may_round: bool,
) -> (Program, Vec<Id>) {
    let regrouped = Reassociation::new(arena, roots, varying, may_round).run(arena, roots);
    let is_hoisted = largest_invariants(arena, &regrouped, varying);
    let program = name_parts(arena, &regrouped, "k", |id| is_hoisted[id]);
    (program, regrouped)
}

/// Whether a name of `varying` occurs in each node under `roots`.
fn varying_parts(arena: &Arena, roots: &[Id], varying: &[&str]) -> Table<bool> {
    let mut varies = Table::<bool>::default();
    for id in arena.walk_all(roots) {
        let has_name = matches!(arena.op(id), Op::Var | Op::Recurrence);
        let is_varying_name = has_name && varying.contains(&arena.name(id));
        varies[id] = is_varying_name || arena.args(id).iter().any(|&arg| varies[arg]);
    }
    varies
}

/// Marks the invariant operands of what varies, and each root that is invariant itself.
fn largest_invariants(arena: &Arena, roots: &[Id], varying: &[&str]) -> Table<bool> {
    let varies = varying_parts(arena, roots, varying);
    let mut is_largest = Table::<bool>::default();
    for &root in roots {
        is_largest[root] = !varies[root];
    }

    for id in arena.walk_all(roots).into_iter().rev() {
        // A broadcast has no text to name, so its scalar is named.
        let passes_it_on = is_largest[id] && arena.op(id) == Op::Splat;
        if varies[id] || passes_it_on {
            for &arg in arena.args(id) {
                is_largest[arg] = !varies[arg];
            }
        }
    }
    is_largest
}

/// The chains of an expression that vary, ready to be regrouped.
struct Reassociation {
    varies: Table<bool>,
    /// For each link of a varying chain, the chain's operation. A subtraction is a link of a sum.
    chain_of: Table<Option<Op>>,
    /// The links that belong to their one user's chain.
    is_inner_link: Table<bool>,
}

impl Reassociation {
    fn new(arena: &Arena, roots: &[Id], varying: &[&str], may_round: bool) -> Reassociation {
        let varies = varying_parts(arena, roots, varying);
        let uses = count_uses(arena, roots);
        let mut chain_of = Table::<Option<Op>>::default();
        let mut is_inner_link = Table::<bool>::default();

        for id in arena.walk_all(roots) {
            let chain = associative_operation(arena, id, may_round);
            if !varies[id] || chain.is_none() {
                continue;
            }
            chain_of[id] = chain;
            for &arg in arena.args(id) {
                if chain_of[arg] == chain && uses[arg] == 1 {
                    is_inner_link[arg] = true;
                }
            }
        }

        Reassociation {
            varies,
            chain_of,
            is_inner_link,
        }
    }

    /// `roots` with each chain regrouped.
    fn run(&self, arena: &mut Arena, roots: &[Id]) -> Vec<Id> {
        let mut results = FxHashMap::<Id, Id>::default();
        arena.transform_all(roots, |arena, old, new| {
            let result = self.regrouped(arena, old, &results).unwrap_or(new);
            results.insert(old, result);
            result
        })
    }

    /// The chain that starts at `top` with its invariant operands joined last, if it has more than one.
    /// `results` says what each operand has become.
    fn regrouped(&self, arena: &mut Arena, top: Id, results: &FxHashMap<Id, Id>) -> Option<Id> {
        let op = self.chain_of[top]?;
        if self.is_inner_link[top] {
            return None;
        }

        let mut varying = Summands::new();
        let mut invariant = Summands::new();
        for operand in chain::summands(arena, top, |id| id == top || self.is_inner_link[id]) {
            let group = if self.varies[operand.term] {
                &mut varying
            } else {
                &mut invariant
            };
            group.push(Summand {
                term: results[&operand.term],
                ..operand
            });
        }
        if invariant.len() < 2 {
            return None;
        }

        varying.push(join(arena, op, invariant)?);
        let whole = join(arena, op, varying)?;
        if whole.is_subtracted {
            return Some(arena.apply(Op::Neg, &[whole.term]));
        }
        Some(whole.term)
    }
}

/// The operation of the chain that `id` could be a link of.
fn associative_operation(arena: &Arena, id: Id, may_round: bool) -> Option<Op> {
    let scalar = arena.scalar(id);
    let has_ring_laws = scalar.is_machine_int() || (may_round && !scalar.is_weak());
    match arena.op(id) {
        Op::Add | Op::Sub => has_ring_laws.then_some(Op::Add),
        Op::Mul => has_ring_laws.then_some(Op::Mul),
        op => op.is_associative().then_some(op),
    }
}

/// The operands joined by `op`. If all are subtracted, then so is the whole: `-a, -b` gives `-(a + b)`.
fn join(arena: &mut Arena, op: Op, operands: Summands) -> Option<Summand> {
    let is_subtracted = operands.iter().all(|operand| operand.is_subtracted);
    let term = if op == Op::Add && !is_subtracted {
        chain::join_summands(arena, operands)?
    } else {
        chain::join(arena, op, operands.iter().map(|operand| operand.term))?
    };
    Some(Summand {
        term,
        is_subtracted,
    })
}
