//! The user's promises as facts, and the question whether an operation keeps a promise.
//!
//! An assumption such as `no-undefined` is a promise about each operation that the user wrote. It becomes a
//! statement about values: if `a / b` is evaluated here, then `b` is not 0 here. So it outlives the operation, and
//! says nothing of operations that rewriting makes up.

use super::Knowledge;
use super::backward::BACKWARD_DEPTH;
use super::transfer::without_overflow;
use crate::analysis::facts::{Domain, Facts};
use crate::analysis::float::FloatFacts;
use crate::analysis::integer::IntFacts;
use crate::analysis::interval::Interval;
use crate::analysis::samples::InputSet;
use crate::eval::Hazard;
use crate::ir::{Arena, Assumption, Assumptions, Id, Op, Scalar, Value};

/// What C asks of one operand, for an operation to be defined.
struct Requirement {
    operand: Id,
    /// These allow every value that meets the requirement.
    facts: Facts,
}

impl Knowledge {
    /// States what `assumptions` promise of the node `id`, which the user wrote and which is evaluated here.
    pub fn promise(&mut self, arena: &Arena, id: Id, assumptions: Assumptions) {
        let op = arena.op(id);
        let scalar = arena.scalar(id);
        if scalar.is_weak() || op == Op::Const {
            return;
        }

        let is_float = scalar.part().is_float();
        if is_float && assumptions.has(Assumption::NoNan) {
            self.state(
                arena,
                id,
                Facts::not_nan(scalar).resting_on(Assumption::NoNan),
            );
        }
        if is_float && assumptions.has(Assumption::NoInf) {
            self.state(
                arena,
                id,
                Facts::not_infinite(scalar).resting_on(Assumption::NoInf),
            );
        }

        if assumptions.has(Assumption::NoUndefined)
            && let Some(requirement) = requirement_of(arena, id)
        {
            let facts = requirement.facts.resting_on(Assumption::NoUndefined);
            self.state_backward(arena, requirement.operand, facts, BACKWARD_DEPTH);
        }

        // An operation that cannot wrap anyway needs no promise, and steps should not name one.
        if assumptions.has(Assumption::NoOverflow)
            && Hazard::can_overflow(op, scalar)
            && self.never_wraps(arena, id).is_none()
        {
            self.promise_no_overflow(arena, id);
        }
    }

    fn promise_no_overflow(&mut self, arena: &Arena, id: Id) {
        let op = arena.op(id);
        let scalar = arena.scalar(id);
        let args = arena.args(id);

        self.stated_exact.insert(id, (), self.here());
        self.note_statement();
        let wrapping = self.samples.inputs_that_wrap(arena, id);
        self.keep_samples(wrapping.unwrap_or(InputSet::ALL).complement());

        self.bound_by_type(arena, id);

        let first = self.facts(arena, args[0]);
        let last = self.facts(arena, args[args.len() - 1]);
        if let Some(exact) = without_overflow(arena, id, &first, &last) {
            self.state(arena, id, exact);
        }

        // These two overflow just at the least value.
        if matches!(op, Op::Abs | Op::Neg) {
            let negatable = Interval::new(-scalar.greatest(), scalar.greatest());
            let facts = Facts::within(scalar, negatable).resting_on(Assumption::NoOverflow);
            self.state(arena, args[0], facts);
        }
    }

    /// Whether the operation `id` is known to keep what `assumption` promises, and what that knowledge rests on.
    pub fn keeps(&mut self, arena: &Arena, id: Id, assumption: Assumption) -> Option<Assumptions> {
        let facts = self.facts(arena, id);
        let is_float = facts.float().is_some();
        match assumption {
            Assumption::NoNan if is_float => (!facts.may_be_nan()).then_some(facts.rests_on),
            Assumption::NoInf if is_float => (!facts.may_be_infinite()).then_some(facts.rests_on),
            Assumption::NoOverflow if Hazard::can_overflow(arena.op(id), facts.scalar) => {
                self.is_exact(arena, id)
            }
            Assumption::NoUndefined => self.is_defined(arena, id),
            // The assumption says nothing of this operation.
            _ => Some(Assumptions::NONE),
        }
    }

    /// Whether C defines the operation `id` for every value that its operands can have here.
    fn is_defined(&mut self, arena: &Arena, id: Id) -> Option<Assumptions> {
        let Some(requirement) = requirement_of(arena, id) else {
            return Some(Assumptions::NONE);
        };
        let known = self.facts(arena, requirement.operand);
        let is_met = match (known.domain, requirement.facts.domain) {
            (Domain::Int(known), Domain::Int(required)) => known
                .unsigned_interval()
                .is_within(required.unsigned_interval()),
            // The two ends may be out of range themselves.
            (Domain::Float(known), Domain::Float(required)) => {
                !known.may_be_nan && known.low > required.low && known.high < required.high
            }
            _ => false,
        };
        is_met.then_some(known.rests_on)
    }
}

/// What C asks of the last operand of `id`; `None` if it asks nothing.
fn requirement_of(arena: &Arena, id: Id) -> Option<Requirement> {
    let result = arena.scalar(id);
    if !result.is_machine_int() {
        return None;
    }
    let operand = *arena.args(id).last()?;
    let scalar = arena.scalar(operand);

    let facts = match arena.op(id) {
        op if op.is_division() => {
            Facts::of_int(scalar, IntFacts::unknown(scalar.bits()).without(0)?)
        }
        Op::Shl | Op::Shr => Facts::within(scalar, Interval::new(0, i128::from(result.bits()) - 1)),
        Op::Cast if scalar.is_float() => Facts::of_float(scalar, convertible(scalar, result)),
        _ => return None,
    };
    Some(Requirement { operand, facts })
}

/// Bounds on the floats that truncate to a value of the type `integer`: for `u8`, these lie between -1.0 and 256.0.
fn convertible(float: Scalar, integer: Scalar) -> FloatFacts {
    let greatest = Value::greatest(float).float();
    let nearest_finite = |number: i128| {
        let rounded = Value::from_float(float, number as f64).float();
        rounded.clamp(-greatest, greatest)
    };
    FloatFacts::between(
        nearest_finite(integer.least() - 1),
        nearest_finite(integer.greatest() + 1),
    )
}
