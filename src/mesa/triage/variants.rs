//! Variants of a rule's claim, each of which leaves out one kind of input or asks for less.

use crate::eval;
use crate::ir::{Id, Op, Type};
use crate::mesa::lints::{Preemption, TakenConstant};
use crate::mesa::translate::logic::conjunction;
use crate::mesa::translate::{Case, templates};
use crate::prove::Counterexample;
use crate::rule::TypedClaim;
use rustc_hash::FxHashMap;

/// The claim on the inputs for which NIR defines the search.
pub fn where_defined(case: &Case) -> TypedClaim {
    unless(case.claim.clone(), case.search_undefined)
}

/// The same, where the search's conversions also lose nothing.
pub fn where_lossless(case: &Case) -> TypedClaim {
    given(where_defined(case), case.lossless)
}

pub fn without_negative_zero(case: &Case) -> TypedClaim {
    given_of_inputs(where_defined(case), "a != 0.0 || copysign(1.0, a) > 0.0")
}

/// The claim where no input is `-0.0`, a NaN or an infinity.
pub fn on_plain_inputs(case: &Case) -> TypedClaim {
    given_of_inputs(without_negative_zero(case), "fisfinite(a)")
}

/// The claim without the constants that earlier rules take.
pub fn unless_preempted(mut claim: TypedClaim, preemptions: &[Preemption]) -> TypedClaim {
    for preemption in preemptions {
        let is_taken = has_constants(&mut claim, &preemption.constants);
        claim = unless(claim, is_taken);
    }
    claim
}

/// That each of these variables has its bits. `None` unless all of them are scalars, and none is a float.
fn has_constants(claim: &mut TypedClaim, constants: &[TakenConstant]) -> Option<Id> {
    let mut equalities = Vec::new();
    for constant in constants {
        let variable = scalar_variable(claim, &constant.variable)?;
        let ty = claim.arena.ty(variable);
        if ty.scalar.is_float() {
            return None;
        }
        let bits = claim.arena.int(ty, constant.bits);
        equalities.push(claim.arena.apply(Op::Eq, &[variable, bits]));
    }
    conjunction(&mut claim.arena, equalities)
}

fn scalar_variable(claim: &TypedClaim, name: &str) -> Option<Id> {
    let arena = &claim.arena;
    let is_it =
        |&id: &Id| arena.op(id) == Op::Var && arena.name(id) == name && !arena.ty(id).is_vector();
    arena.walk(claim.left).into_iter().find(is_it)
}

pub const NEARLY: &str = "On inputs of either sign from 1/8 to 4, no error above 2% is found.";

/// The claim that [`NEARLY`] states, if the result is a float.
pub fn nearly(case: &Case) -> Option<TypedClaim> {
    let search = case.claim.left;
    let replacement = case.claim.right;
    if !case.claim.arena.scalar(search).is_float() {
        return None;
    }

    let mut claim = given_of_inputs(where_defined(case), "abs(a) >= 0.125 && abs(a) <= 4.0");
    // Shading languages leave a power of a negative number undefined.
    for power in searched_floats(&claim, Op::Pow) {
        let base = claim.arena.arg(power, 0);
        let is_positive = in_all_lanes(&mut claim, "a > 0.0", &[base]);
        claim = given(claim, is_positive);
    }

    let is_finite = in_all_lanes(&mut claim, "abs(a) < inf", &[search]);
    let is_near = "abs(a - b) <= 0.02 * max(abs(a), 1.0)";
    claim.left = in_all_lanes(&mut claim, is_near, &[search, replacement])?;
    claim.right = claim.arena.int(Type::BOOL, 1);
    claim.alternatives.clear();
    Some(given(claim, is_finite))
}

/// The claim that NIR defines the replacement wherever it defines the search: that "it is undefined" equals false.
pub fn stays_defined(case: &Case) -> TypedClaim {
    let mut claim = where_lossless(case);
    let never = claim.arena.int(Type::BOOL, 0);

    // Assumptions such as `no-nan` speak of the values on the left. So the false on the left is written
    // `(search == search) & false`, which keeps the search there.
    let search = claim.left;
    let with_search = in_all_lanes(&mut claim, "a == a", &[search]).unwrap_or(never);
    claim.left = claim.arena.apply(Op::And, &[with_search, never]);
    claim.right = case.replacement_undefined.unwrap_or(never);
    claim.alternatives.clear();
    claim
}

/// The claim at the input of a counterexample. `None` if that is in real numbers, which no constant can hold.
pub fn at_input(mut claim: TypedClaim, counterexample: &Counterexample) -> Option<TypedClaim> {
    let mut values = FxHashMap::default();
    for input in &counterexample.inputs {
        if input.lanes.is_empty() {
            return None;
        }
        let value = eval::lanes_to_node(&mut claim.arena, &input.lanes);
        let variable = claim.arena.variable(&input.expression, input.ty);
        values.insert(variable, value);
    }
    let value_of = |id: Id| values.get(&id).copied();
    Some(claim.map(|arena, root| eval::substitute(arena, root, value_of)))
}

/// The claim with one more condition, if there is one.
fn given(mut claim: TypedClaim, condition: Option<Id>) -> TypedClaim {
    let conditions = claim.condition.into_iter().chain(condition);
    claim.condition = conjunction(&mut claim.arena, conditions);
    claim
}

fn unless(mut claim: TypedClaim, condition: Option<Id>) -> TypedClaim {
    let opposite = condition.map(|condition| claim.arena.apply(Op::Not, &[condition]));
    given(claim, opposite)
}

/// The claim, given that `test` holds of each float variable.
fn given_of_inputs(mut claim: TypedClaim, test: &str) -> TypedClaim {
    for variable in searched_floats(&claim, Op::Var) {
        let holds = in_all_lanes(&mut claim, test, &[variable]);
        claim = given(claim, holds);
    }
    claim
}

/// The floats of the search that are an `op`.
fn searched_floats(claim: &TypedClaim, op: Op) -> Vec<Id> {
    let mut nodes = claim.arena.walk(claim.left);
    nodes.retain(|&id| claim.arena.op(id) == op && claim.arena.scalar(id).is_float());
    nodes
}

/// That `test` holds of `operands` in every lane. `None` if it does not fit their types.
fn in_all_lanes(claim: &mut TypedClaim, test: &str, operands: &[Id]) -> Option<Id> {
    let holds = templates::build(&mut claim.arena, test, operands).ok()?;
    if claim.arena.ty(holds).is_vector() {
        Some(claim.arena.node(Op::All, Type::BOOL, &[holds]))
    } else {
        Some(holds)
    }
}
