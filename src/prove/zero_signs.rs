//! Spells out the freedom that `no-signed-zero` gives, by quantifier expansion.
//!
//! Each zero of the left side may have either sign, and the right side has to be one of the values
//! that this gives. So the claim is "for every input there exist signs", and a SAT solver takes
//! only "for every". The "there exist" is therefore expanded into an "or" over the choices of signs.
//! For `1.0 / (x + 0.0)` the claim gains one alternative to its left side: the same quotient, with
//! the sum negated where it is zero.
//!
//! Leaving an alternative out can only cost a proof, and never makes a false one.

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
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Zero {
    node: Id,
    lane: u8,
}

/// A claim with its alternatives.
pub struct Choices<'a> {
    pub claim: Cow<'a, TypedClaim>,
    /// Whether there is an alternative for every choice of signs.
    pub is_complete: bool,
}

impl<'a> Choices<'a> {
    pub fn of(claim: &'a TypedClaim, assuming: Assumptions) -> Choices<'a> {
        let assuming = assuming.implied();
        let mut choices = Choices {
            claim: Cow::Borrowed(claim),
            is_complete: true,
        };
        if !assuming.has(Assumption::NoSignedZero) {
            return choices;
        }

        let nodes = claim.arena.walk(claim.left);
        let zeros = zeros_that_show(&claim.arena, &nodes, assuming);
        let affordable = MOST_ALTERNATIVES.min(MOST_NODES / nodes.len());
        let mut sets = sets_to_negate(&zeros);
        choices.is_complete = zeros.len() <= MOST_COMBINED && sets.len() <= affordable;
        sets.truncate(affordable);

        for set in sets {
            let claim = choices.claim.to_mut();
            let alternative = with_zeros_negated(&mut claim.arena, claim.left, &set, assuming);
            claim.alternatives.push(alternative);
        }
        choices
    }
}

/// Every subset of `zeros` but the empty one, or a selection if those are too many.
fn sets_to_negate(zeros: &[Zero]) -> Vec<Vec<Zero>> {
    let mut sets = Vec::new();
    if zeros.len() > MOST_COMBINED {
        sets.push(zeros.to_vec());
        sets.extend(zeros.iter().map(|&zero| vec![zero]));
        return sets;
    }
    for members in 1..1u32 << zeros.len() {
        let positions = (0..zeros.len()).filter(|position| (members >> position) & 1 == 1);
        sets.push(positions.map(|position| zeros[position]).collect());
    }
    sets
}

/// In sorted order.
fn zeros_that_show(arena: &Arena, nodes: &[Id], assuming: Assumptions) -> Vec<Zero> {
    let mut zeros = Vec::new();
    for &user in nodes {
        for (position, &node) in arena.args(user).iter().enumerate() {
            if shows_sign(arena, user, position, assuming) {
                let lanes = 0..arena.ty(node).lanes;
                zeros.extend(lanes.map(|lane| Zero { node, lane }));
            }
        }
    }
    zeros.sort_unstable();
    zeros.dedup();
    zeros
}

/// Whether the sign of a zero at operand `position` may change `user` by more than a zero's sign.
/// It does in `1.0 / x`, and it does not in `x * y`.
fn shows_sign(arena: &Arena, user: Id, position: usize, assuming: Assumptions) -> bool {
    let operand = arena.arg(user, position);
    let is_zero = |value: Value| value.any_float(|float| float == 0.0);
    let may_be_zero = arena.scalar(operand).is_float() && arena.value(operand).is_none_or(is_zero);
    if !may_be_zero {
        return false;
    }

    match arena.op(user) {
        // Real numbers have one zero, so no function of them can tell.
        Op::Call => !assuming.has(Assumption::RealMath),
        // Here the sign shows only as that of an infinity.
        Op::Div | Op::Rcp | Op::Rsqrt | Op::Pow if assuming.has(Assumption::NoInf) => false,
        op => op.shows_zero_sign(position, arena.scalar(operand)),
    }
}

/// `root`, with each of `zeros` negated where its sign shows. `zeros` is sorted.
fn with_zeros_negated(arena: &mut Arena, root: Id, zeros: &[Zero], assuming: Assumptions) -> Id {
    arena.transform(root, |arena, old, new| {
        let mut operands = arena.operands(new);
        for (position, operand) in operands.iter_mut().enumerate() {
            let lanes = chosen_lanes(arena, arena.arg(old, position), zeros);
            if !lanes.contains(&true) || !shows_sign(arena, old, position, assuming) {
                continue;
            }
            // Among real numbers a negated zero is the same zero, so `copysign` has its result
            // negated instead.
            if arena.op(old) == Op::Copysign {
                return negated_where_zero(arena, new, *operand, &lanes);
            }
            *operand = negated_where_zero(arena, *operand, *operand, &lanes);
        }
        arena.with_args(new, &operands)
    })
}

/// For each lane of `node`, whether it is among `zeros`.
fn chosen_lanes(arena: &Arena, node: Id, zeros: &[Zero]) -> Vec<bool> {
    let is_chosen = |lane: u8| zeros.binary_search(&Zero { node, lane }).is_ok();
    (0..arena.ty(node).lanes).map(is_chosen).collect()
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
