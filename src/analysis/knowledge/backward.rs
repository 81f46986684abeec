//! Backward propagation: from what is known of a result to what must hold of its operand.
//!
//! If `x + 3` is in `10..=20`, then `x` is in `7..=17`. If `x & 15` is 5, then the low bits of `x` are `0101`.
//! This is done for operations with one operand that is no constant, and for those that bound both operands alike:
//! where `a | b` is 0, so are `a` and `b`.
//!
//! Invariant: the operand's facts allow every value for which the operation gives a result that is allowed.

use super::Knowledge;
use crate::analysis::facts::{Domain, Facts};
use crate::analysis::float::FloatFacts;
use crate::analysis::integer::{IntFacts, low_bits};
use crate::analysis::interval::Interval;
use crate::ir::{Arena, Id, Op, Scalar, Value};

/// How far a fact is usually carried down from a node.
pub const BACKWARD_DEPTH: u32 = 4;

impl Knowledge {
    /// States `facts` of `id`, and what follows for the nodes up to `depth` levels under it. Returns false if any
    /// of that contradicts what is known.
    pub(super) fn state_backward(
        &mut self,
        arena: &Arena,
        id: Id,
        facts: Facts,
        depth: u32,
    ) -> bool {
        if !self.state(arena, id, facts) {
            return false;
        }
        if depth == 0 {
            return true;
        }

        let known = self.facts(arena, id);
        if let Some(implied) = implied_for_both(arena, id, known) {
            let implied = implied.resting_on(known.rests_on);
            let mut is_consistent = true;
            for &operand in arena.args(id) {
                is_consistent &= self.state_backward(arena, operand, implied, depth - 1);
            }
            return is_consistent;
        }
        match implied_for_operand(arena, id, known) {
            Some((operand, implied)) => self.state_backward(
                arena,
                operand,
                implied.resting_on(known.rests_on),
                depth - 1,
            ),
            None => true,
        }
    }
}

/// What `result` says about each operand of an integer `&`, `|`, `min` or `max`.
fn implied_for_both(arena: &Arena, id: Id, result: Facts) -> Option<Facts> {
    let scalar = result.scalar;
    let has_constant = arena.args(id).iter().any(|&arg| arena.op(arg) == Op::Const);
    if !scalar.is_machine_int() || has_constant {
        return None;
    }
    let bits = result.int()?;
    let Interval { low, high } = result.interval();
    match arena.op(id) {
        Op::And => Facts::with_bits(scalar, 0, bits.ones),
        Op::Or => Facts::with_bits(scalar, bits.zeros, 0),
        Op::Min => Some(Facts::within(scalar, Interval::new(low, scalar.greatest()))),
        Op::Max => Some(Facts::within(scalar, Interval::new(scalar.least(), high))),
        _ => None,
    }
}

/// The one operand of `id` that is no constant, and what `result` says about it.
fn implied_for_operand(arena: &Arena, id: Id, result: Facts) -> Option<(Id, Facts)> {
    let op = arena.op(id);
    let with_constant = |operand: Id, constant: Id| {
        let constant = arena.value(constant)?;
        let implied = undo_with_constant(op, arena.scalar(operand), constant, result)?;
        Some((operand, implied))
    };

    match *arena.args(id) {
        [operand] => Some((operand, undo_unary(op, arena.scalar(operand), result)?)),
        [operand, constant] if arena.op(constant) == Op::Const => with_constant(operand, constant),
        [constant, operand] if op.is_commutative() => with_constant(operand, constant),
        // `c - x` undoes itself.
        [constant, operand] if op == Op::Sub && result.scalar.is_machine_int() => {
            let constant = Facts::exactly(arena.value(constant)?);
            let implied = Facts::of_operation(Op::Sub, result.scalar, &[constant, result]);
            Some((operand, implied))
        }
        _ => None,
    }
}

/// The facts of an `x` of type `scalar`, from those of `op(x)`.
fn undo_unary(op: Op, scalar: Scalar, result: Facts) -> Option<Facts> {
    match (op, result.domain) {
        (Op::Neg, _) | (Op::Not, Domain::Int(_)) => {
            Some(Facts::of_operation(op, scalar, &[result]))
        }
        (Op::Cast, Domain::Int(bits)) if scalar.is_machine_int() => undo_cast(scalar, bits, result),
        // The least value is its own `abs`, so a result that may be negative says nothing.
        (Op::Abs, Domain::Int(_)) if scalar.is_signed() && result.interval().low >= 0 => {
            let largest = result.interval().high;
            Some(Facts::within(scalar, Interval::new(-largest, largest)))
        }
        (Op::Abs, Domain::Float(size)) if scalar.is_float() => {
            let largest = size.high.abs();
            let operand = FloatFacts::between(-largest, largest).or_nan(size.may_be_nan);
            Some(Facts::of_float(scalar, operand))
        }
        _ => None,
    }
}

/// A cast that loses no bits is undone by casting back. One that does still tells the low bits, unless it is to `bool`.
fn undo_cast(scalar: Scalar, bits: IntFacts, result: Facts) -> Option<Facts> {
    if bits.width() >= scalar.bits() {
        Some(Facts::of_operation(Op::Cast, scalar, &[result]))
    } else if result.scalar != Scalar::Bool {
        Facts::with_bits(scalar, bits.zeros, bits.ones)
    } else {
        None
    }
}

/// The facts of an integer `x` of type `scalar`, from those of `x op constant`.
fn undo_with_constant(op: Op, scalar: Scalar, constant: Value, result: Facts) -> Option<Facts> {
    let IntFacts { zeros, ones, .. } = result.int()?;
    let by_inverse = |inverse: Op| {
        let operands = [result, Facts::exactly(constant)];
        Some(Facts::of_operation(inverse, scalar, &operands))
    };
    let constant_bits = constant.bits as u64;

    match op {
        Op::Add => by_inverse(Op::Sub),
        Op::Sub => by_inverse(Op::Add),
        Op::Xor => by_inverse(Op::Xor),
        Op::And => Facts::with_bits(scalar, zeros & constant_bits, ones),
        Op::Or => Facts::with_bits(scalar, zeros, ones & !constant_bits),
        // A remainder has the dividend's bits, below the lowest 1 of the divisor.
        Op::Rem | Op::Mod if constant_bits != 0 => {
            let kept = low_bits(constant_bits.trailing_zeros());
            Facts::with_bits(scalar, zeros & kept, ones & kept)
        }
        _ => None,
    }
}
