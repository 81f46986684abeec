//! Reassociation of `&`, `|`, `^`, `min`, `max` and `*`: brings together the operands of a chain that can merge.
//!
//! A rule sees only neighbours, so `a & a => a` misses `a & b & a`. These operations are associative and commutative,
//! so the chain is a bag of operands: one that repeats counts once or cancels, and the constants fold into one.
//! For any other rule, and in sums too, `pairs` puts the two operands side by side.

mod pairs;

use super::common::Shared;
use super::common::chains::Chain;
use super::{Mechanism, Stage};
use crate::algebra::chain::{self, Operands};
use crate::eval;
use crate::ir::Op::{self, *};
use crate::ir::{Arena, Assumptions, Id, Value};
use crate::rewrite::workspace::{Proposal, Site, Workspace};
use crate::rule::View;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use pairs::bring_together;

pub static MECHANISM: Mechanism = Mechanism::new(
    "regroup",
    "The operands of an associative operation can meet in any order.",
    &[Stage::AfterRules.on(OPERATIONS, merge_operands)],
);

const OPERATIONS: &[Op] = &[And, Or, Xor, LogicAnd, LogicOr, Min, Max, Mul];

/// How often each operand stands in a chain.
type Counts = FxHashMap<Id, usize>;

fn merge_operands(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let ty = work.arena.ty(site.node);
    if ty.scalar.is_weak() || !has_link_below(&work.arena, site.node) {
        return None;
    }
    let op = View::of(work.arena.op(site.node)).op;
    let needs = match op {
        Mul => work.ring_laws(site.node)?,
        _ => Assumptions::NONE,
    };
    let chain = Chain::at(work, site, Shared::Opened)?;
    let mut counts = Counts::default();
    for &operand in &chain.operands {
        *counts.entry(operand).or_default() += 1;
    }
    if let Some(decided) = complement(work, &chain, &counts) {
        return Some(decided);
    }

    let mut kept = Operands::new();
    let mut constants = SmallVec::<[Value; 2]>::new();
    let mut repeated = None;
    for &operand in &chain.operands {
        if let Some(value) = work.arena.value(operand) {
            constants.push(value);
        } else if op == Mul {
            kept.push(operand);
        } else if let Some(count) = counts.remove(&operand) {
            if count > 1 {
                repeated = Some(operand);
            }
            if op != Xor || count % 2 == 1 {
                kept.push(operand);
            }
        }
    }
    if repeated.is_none() && constants.len() < 2 {
        return None;
    }

    let fold = |a: Value, b: Value| eval::apply(op, ty.scalar, &[a, b]);
    if let Some(constant) = constants.into_iter().reduce(fold) {
        if op == Mul && has_left_the_reals(constant) {
            return None;
        }
        kept.push(work.arena.constant(constant, ty.lanes));
    }
    let after = match chain::join(&mut work.arena, chain.op, kept) {
        Some(joined) => joined,
        None => work.arena.int(ty, 0),
    };
    let proposal = work.if_smaller(site, after)?.assuming(needs);
    Some(proposal.noting(work, |work| {
        match repeated {
            Some(id) if op == Xor => format!(
                "{} stands twice, and xor with the same value twice changes nothing.",
                work.text(id)
            ),
            Some(id) => format!("{} counts once, however often it stands.", work.text(id)),
            None => {
                "The commutative and associative laws bring the constants together, and they fold."
                    .to_owned()
            }
        }
    }))
}

/// Whether `id` is the end of a chain of more than two operands.
fn has_link_below(arena: &Arena, id: Id) -> bool {
    let op = View::of(arena.op(id)).op;
    let is_link = |&arg: &Id| View::of(arena.op(arg)).op == op;
    arena.args(id).iter().any(is_link)
}

/// The law of complements: `a & ~a` is 0 and `a | ~a` is all ones, whatever else is in the chain.
fn complement(work: &mut Workspace, chain: &Chain, counts: &Counts) -> Option<Proposal> {
    let value = match View::of(chain.op).op {
        And => 0,
        Or => -1,
        _ => return None,
    };
    for &operand in &chain.operands {
        if let Some([inner]) = work.arena.as_op(operand, Not)
            && counts.contains_key(&inner)
        {
            let after = work.arena.int(work.arena.ty(operand), value);
            return Some(Proposal::new(after).noting(work, |work| {
                let inner = work.text(inner);
                format!("It has both {inner} and {}.", work.text(operand))
            }));
        }
    }
    None
}

/// Whether a product of floats has overflowed or underflowed, which `real-math` does not excuse.
fn has_left_the_reals(product: Value) -> bool {
    let scalar = product.scalar;
    if !scalar.is_float() {
        return false;
    }
    let magnitude = product.bits & !Value::sign_bit(scalar);
    let least_normal = 1 << (scalar.precision() - 1);
    !product.float().is_finite() || magnitude < least_normal
}
