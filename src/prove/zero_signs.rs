//! Spells out the freedom that `no-signed-zero` gives.
//!
//! Each zero of the left side may have either sign, and the right side has to be one of the values that gives. That is
//! "for every input there are signs", and a solver takes only "for every". So the signs are enumerated: for
//! `1.0 / (x + 0.0)` the claim gains one alternative, the same quotient with the sum negated where it is zero.
//! Leaving an alternative out can only cost a proof, never make a false one.

use crate::eval::lanes_to_node;
use crate::ir::{Arena, Assumption, Assumptions, Id, Op, Value};
use crate::rule::TypedClaim;
use std::borrow::Cow;

/// With more zeros than this, only each alone and all together are negated.
const MOST_COMBINED: usize = 4;
const MOST_ALTERNATIVES: usize = 16;
/// The nodes that the alternatives may have in all.
const MOST_NODES: usize = 20_000;

/// One lane of a float that may be a zero whose sign shows.
type Zero = (Id, u8);

pub struct Choices<'a> {
    pub claim: Cow<'a, TypedClaim>,
    /// Whether the claim has an alternative for every choice of signs.
    pub is_complete: bool,
}

impl Choices<'_> {
    pub fn of(claim: &TypedClaim, assuming: Assumptions) -> Choices<'_> {
        let assuming = assuming.implied();
        let nodes = if assuming.has(Assumption::NoSignedZero) {
            claim.arena.walk(claim.left)
        } else {
            Vec::new()
        };
        let zeros = shown_zeros(&claim.arena, &nodes, assuming);
        if zeros.is_empty() {
            return Choices {
                claim: Cow::Borrowed(claim),
                is_complete: true,
            };
        }
        let affordable = MOST_ALTERNATIVES.min(MOST_NODES / nodes.len());
        let choices: Vec<Vec<Zero>> = if zeros.len() <= MOST_COMBINED {
            (1..1 << zeros.len())
                .map(|members| subset(&zeros, members))
                .collect()
        } else {
            std::iter::once(zeros.clone())
                .chain(zeros.iter().map(|&zero| vec![zero]))
                .take(affordable)
                .collect()
        };
        let is_complete = zeros.len() <= MOST_COMBINED && choices.len() <= affordable;
        let mut claim = claim.clone();
        for negated in choices.iter().take(affordable) {
            let alternative = with_negated(&mut claim.arena, claim.left, negated, assuming);
            claim.alternatives.push(alternative);
        }
        Choices {
            claim: Cow::Owned(claim),
            is_complete,
        }
    }
}

fn subset(zeros: &[Zero], members: u32) -> Vec<Zero> {
    (0..zeros.len())
        .filter(|at| members >> at & 1 == 1)
        .map(|at| zeros[at])
        .collect()
}

/// Whether the value of `id` may change by more than a zero's sign when that of the operand at `position` does.
fn shows_sign(arena: &Arena, id: Id, position: usize, assuming: Assumptions) -> bool {
    let operand = arena.arg(id, position);
    let may_be_zero = arena
        .value(operand)
        .is_none_or(|value| value.any_float(|float| float == 0.0));
    let shows = match arena.op(id) {
        // Real numbers have one zero, so no function of them can tell.
        Op::Call => !assuming.has(Assumption::RealMath),
        // Here the sign shows only in that of an infinity.
        Op::Div | Op::Rcp | Op::Rsqrt | Op::Pow if assuming.has(Assumption::NoInf) => false,
        op => op.shows_zero_sign() == Some(position),
    };
    shows && may_be_zero && arena.scalar(operand).is_float()
}

fn shown_zeros(arena: &Arena, nodes: &[Id], assuming: Assumptions) -> Vec<Zero> {
    let mut zeros = Vec::new();
    for &id in nodes {
        for (position, &operand) in arena.args(id).iter().enumerate() {
            if shows_sign(arena, id, position, assuming) {
                zeros.extend((0..arena.ty(operand).lanes).map(|lane| (operand, lane)));
            }
        }
    }
    zeros.sort_unstable();
    zeros.dedup();
    zeros
}

/// `root`, with each of `zeros` negated where its sign shows.
fn with_negated(arena: &mut Arena, root: Id, zeros: &[Zero], assuming: Assumptions) -> Id {
    arena.transform(root, |arena, old, new| {
        let mut operands = arena.operands(new);
        for position in 0..operands.len() {
            let is_negated = |lane: u8| {
                zeros
                    .binary_search(&(arena.arg(old, position), lane))
                    .is_ok()
            };
            let lanes: Vec<bool> = (0..arena.ty(operands[position]).lanes)
                .map(is_negated)
                .collect();
            if !shows_sign(arena, old, position, assuming) || !lanes.contains(&true) {
                continue;
            }
            // Among real numbers a negated zero is the same zero, so `copysign` has its result negated instead.
            if arena.op(old) == Op::Copysign {
                return negated_where_zero(arena, new, operands[position], &lanes);
            }
            operands[position] =
                negated_where_zero(arena, operands[position], operands[position], &lanes);
        }
        arena.with_args(new, &operands)
    })
}

/// `value`, negated in those of `lanes` where `tested` is a zero.
pub fn negated_where_zero(arena: &mut Arena, value: Id, tested: Id, lanes: &[bool]) -> Id {
    let ty = arena.ty(tested);
    let zero = arena.constant(Value::zero(ty.scalar), ty.lanes);
    let is_zero = arena.apply(Op::Eq, &[tested, zero]);
    let lanes: Vec<Value> = lanes.iter().copied().map(Value::from_bool).collect();
    let is_chosen = lanes_to_node(arena, &lanes);
    let is_negated = arena.apply(Op::And, &[is_zero, is_chosen]);
    let negated = arena.apply(Op::Neg, &[value]);
    arena.apply(Op::Select, &[is_negated, negated, value])
}
