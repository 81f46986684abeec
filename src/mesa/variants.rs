//! Variants of a rule's claim, each of which leaves out one kind of input or asks for less.

use super::building::join;
use super::templates;
use super::translate::Case;
use crate::eval;
use crate::ir::{Id, Op, Type};
use crate::prove::Counterexample;
use crate::rule::TypedClaim;

/// The constants for which an earlier rule fires first: its name, and each variable with its bits.
pub type Preemption = (String, Vec<(String, i128)>);

pub fn given(mut claim: TypedClaim, condition: Option<Id>) -> TypedClaim {
    claim.condition = join(
        &mut claim.arena,
        Op::LogicAnd,
        claim.condition.into_iter().chain(condition),
    );
    claim
}

fn unless(mut claim: TypedClaim, condition: Option<Id>) -> TypedClaim {
    let opposite = condition.map(|condition| claim.arena.apply(Op::Not, &[condition]));
    given(claim, opposite)
}

/// Whether `test` holds of `operands` in every lane.
fn in_all_lanes(claim: &mut TypedClaim, test: &str, operands: &[Id]) -> Option<Id> {
    let holds = templates::build(&mut claim.arena, test, operands).ok()?;
    Some(if claim.arena.ty(holds).is_vector() {
        claim.arena.node(Op::All, Type::BOOL, &[holds])
    } else {
        holds
    })
}

/// The claim, given that `test` holds of the first operand, or else of the node, for each float of the search that is an `op`.
fn given_of_each(mut claim: TypedClaim, op: Op, test: &str) -> TypedClaim {
    for id in claim.arena.walk(claim.left) {
        if claim.arena.op(id) == op && claim.arena.scalar(id).is_float() {
            let tested = claim.arena.args(id).first().copied().unwrap_or(id);
            let holds = in_all_lanes(&mut claim, test, &[tested]);
            claim = given(claim, holds);
        }
    }
    claim
}

pub fn where_defined(case: &Case) -> TypedClaim {
    unless(case.claim.clone(), case.undefined[0])
}

pub fn where_lossless(case: &Case) -> TypedClaim {
    given(where_defined(case), case.lossless)
}

pub fn without_negative_zero(case: &Case) -> TypedClaim {
    given_of_each(
        where_defined(case),
        Op::Var,
        "a != 0.0 || copysign(1.0, a) > 0.0",
    )
}

pub fn on_plain_inputs(case: &Case) -> TypedClaim {
    given_of_each(without_negative_zero(case), Op::Var, "fisfinite(a)")
}

/// The claim without the constants that earlier rules take.
pub fn past(mut claim: TypedClaim, preemptions: &[Preemption]) -> TypedClaim {
    for (_, constants) in preemptions {
        let (variables, arena) = (claim.arena.walk(claim.left), &mut claim.arena);
        let is_taken = |(name, bits): &(String, i128)| {
            let is_named = |&id: &Id| {
                arena.op(id) == Op::Var && arena.name(id) == name && !arena.ty(id).is_vector()
            };
            let variable = variables
                .iter()
                .copied()
                .find(is_named)
                .filter(|&id| !arena.scalar(id).is_float())?;
            let constant = arena.int(arena.ty(variable), *bits);
            Some(arena.apply(Op::Eq, &[variable, constant]))
        };
        let taken: Option<Vec<Id>> = constants.iter().map(is_taken).collect();
        let taken = taken.and_then(|taken| join(arena, Op::LogicAnd, taken));
        claim = unless(claim, taken);
    }
    claim
}

pub const NEARLY: &str = "On inputs of either sign from 1/8 to 4, no error above 2% is found.";

/// What [`NEARLY`] says, for a float result. Shading languages leave a power of a negative number undefined.
pub fn nearly(case: &Case) -> Option<TypedClaim> {
    let claim = given_of_each(
        where_defined(case),
        Op::Var,
        "abs(a) >= 0.125 && abs(a) <= 4.0",
    );
    let mut claim = given_of_each(claim, Op::Pow, "a > 0.0");
    let sides =
        Some([claim.left, claim.right]).filter(|_| claim.arena.scalar(claim.left).is_float())?;
    let is_finite = in_all_lanes(&mut claim, "abs(a) < inf", &sides[..1]);
    claim.left = in_all_lanes(&mut claim, "abs(a - b) <= 0.02 * max(abs(a), 1.0)", &sides)?;
    claim.right = claim.arena.int(Type::BOOL, 1);
    claim.alternatives.clear();
    Some(given(claim, is_finite))
}

/// That NIR defines the replacement wherever it defines the search.
pub fn stays_defined(case: &Case) -> TypedClaim {
    let mut claim = where_lossless(case);
    let (search, never) = (claim.left, claim.arena.int(Type::BOOL, 0));
    // The search stays on the left, so that what is assumed about it counts.
    let computed = in_all_lanes(&mut claim, "a == a", &[search]).unwrap_or(never);
    claim.left = claim.arena.apply(Op::And, &[computed, never]);
    TypedClaim {
        right: case.undefined[1].unwrap_or(never),
        alternatives: Vec::new(),
        ..claim
    }
}

/// The claim at the input of a counterexample.
pub fn at_input(mut claim: TypedClaim, found: &Counterexample) -> Option<TypedClaim> {
    let (arena, mut values) = (&mut claim.arena, Vec::new());
    for input in &found.inputs {
        let value =
            eval::lanes_to_node(arena, Some(&input.lanes).filter(|lanes| !lanes.is_empty())?);
        values.push((arena.variable(&input.expression, input.ty), value));
    }
    let value_of = |id: Id| {
        values
            .iter()
            .find(|(own, _)| *own == id)
            .map(|&(_, value)| value)
    };
    Some(claim.map(|arena, root| eval::substitute(arena, root, value_of)))
}
