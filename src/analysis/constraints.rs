//! Draws facts from conditions that are known to hold, and from the user's promises.

use super::facts::{Domain, Facts};
use super::float::FloatFacts;
use super::integer::{self, IntFacts};
use super::knowledge::Knowledge;
use crate::eval::Hazard;
use crate::ir::{Arena, Assumption, Assumptions, Id, Op, Scalar, Value};

/// How many parts of a guarding condition are read. A chain of `&&` guards each of its links, so reading
/// all of it every time would be quadratic.
const CONDITION_PARTS: usize = 24;
/// How far a fact is carried down from a node to its operands.
const BACKWARD_DEPTH: u32 = 4;

impl Knowledge {
    /// States that `condition` has the value `truth` in this scope. Returns false if it cannot have.
    pub fn assume(&mut self, arena: &Arena, condition: Id, truth: bool) -> bool {
        let is_consistent = self.assume_parts(arena, condition, truth, CONDITION_PARTS);
        self.forget_scoped_facts();
        is_consistent
    }

    /// States the user's `given` facts. Returns false if they cannot all hold.
    pub fn assume_all(&mut self, arena: &Arena, conditions: &[Id]) -> bool {
        // A second round lets each fact profit from those after it.
        (0..2).all(|_| {
            let is_consistent = conditions
                .iter()
                .all(|&condition| self.assume_parts(arena, condition, true, usize::MAX));
            self.forget_scoped_facts();
            is_consistent
        })
    }

    fn assume_parts(&mut self, arena: &Arena, condition: Id, truth: bool, most: usize) -> bool {
        let (mut pending, mut seen) = (vec![(condition, truth)], rustc_hash::FxHashSet::default());
        let mut is_consistent = true;
        while let Some((id, truth)) = pending.pop().filter(|_| seen.len() < most) {
            if !seen.insert((id, truth)) {
                continue;
            }
            is_consistent &= self.state(arena, id, Facts::of_truth(Some(truth)));
            match (arena.op(id), arena.args(id), truth) {
                (Op::Not, &[inner], _) => pending.push((inner, !truth)),
                (Op::All, &[lanes], true)
                | (Op::Any, &[lanes], false)
                | (Op::Splat, &[lanes], _) => pending.push((lanes, truth)),
                (Op::And | Op::LogicAnd, &[a, b], true)
                | (Op::Or | Op::LogicOr, &[a, b], false) => {
                    pending.extend([(a, truth), (b, truth)])
                }
                (Op::Cast, &[number], _) if !arena.scalar(number).is_complex() => {
                    let zero = Facts::exactly(Value::zero(arena.scalar(number)));
                    is_consistent &= self.constrain(arena, number, Op::Eq, !truth, zero);
                }
                (Op::IsNan, &[number], false) => {
                    is_consistent &= self.state(arena, number, not_nan(arena.scalar(number)))
                }
                (Op::IsInf, &[number], false) => {
                    is_consistent &= self.state(arena, number, not_infinite(arena.scalar(number)))
                }
                (op, &[a, b], _) if op.is_comparison() && !arena.scalar(a).is_complex() => {
                    is_consistent &= self.assume_comparison(arena, op, truth, a, b)
                }
                _ => {}
            }
        }
        is_consistent
    }

    fn assume_comparison(&mut self, arena: &Arena, op: Op, truth: bool, a: Id, b: Id) -> bool {
        let mirrored = op.mirrored().unwrap_or(op);
        let of_b = self.facts(arena, b);
        let mut is_consistent = self.constrain(arena, a, op, truth, of_b);
        let of_a = self.facts(arena, a);
        is_consistent &= self.constrain(arena, b, mirrored, truth, of_a);
        if arena.scalar(a).is_machine_int() {
            is_consistent &= self.assume_relation(
                arena,
                if truth {
                    op
                } else {
                    op.negated().unwrap_or(op)
                },
                a,
                b,
            );
        }
        is_consistent
    }

    /// States that `id op other` has the value `truth`, for some value of `other`.
    fn constrain(&mut self, arena: &Arena, id: Id, op: Op, truth: bool, other: Facts) -> bool {
        let (own, opposite) = (self.facts(arena, id), op.negated().unwrap_or(op));
        let narrowed = match (own.domain, other.domain) {
            (Domain::Int(own), Domain::Int(bound)) => {
                int_constraint(if truth { op } else { opposite }, other.scalar, own, bound)
                    .map(|facts| Facts::of_int(other.scalar, facts))
            }
            (Domain::Float(_), Domain::Float(bound)) => {
                // A comparison also fails for NaN, except `!=`, which then holds.
                let may_be_nan = truth == (op == Op::Ne);
                if may_be_nan && bound.may_be_nan {
                    return true;
                }
                Some(Facts::of_float(
                    other.scalar,
                    float_constraint(if truth { op } else { opposite }, other.scalar, bound)
                        .or_nan(may_be_nan),
                ))
            }
            _ => return true,
        };
        narrowed.is_some_and(|facts| {
            self.narrow(
                arena,
                id,
                facts.resting_on(own.rests_on | other.rests_on),
                BACKWARD_DEPTH,
            )
        })
    }

    /// States `facts` of `id`, and what follows for its operands.
    pub(super) fn narrow(&mut self, arena: &Arena, id: Id, facts: Facts, depth: u32) -> bool {
        if !self.state(arena, id, facts) {
            return false;
        }
        let known = self.facts(arena, id);
        match implied_for_operand(arena, id, known).filter(|_| depth > 0) {
            Some((operand, implied)) => self.narrow(
                arena,
                operand,
                implied.resting_on(known.rests_on),
                depth - 1,
            ),
            None => true,
        }
    }

    /// States what `assumptions` promise of the operation `id`, which the user wrote and which is evaluated here.
    pub fn promise(&mut self, arena: &Arena, id: Id, assumptions: Assumptions) {
        let (op, scalar, args) = (arena.op(id), arena.scalar(id), arena.args(id));
        if scalar.is_weak() || op == Op::Const {
            return;
        }
        if scalar.part().is_float() {
            for (assumption, facts) in [
                (Assumption::NoNan, not_nan(scalar)),
                (Assumption::NoInf, not_infinite(scalar)),
            ] {
                if assumptions.has(assumption) {
                    self.state(arena, id, facts.resting_on(assumption));
                }
            }
        }
        if assumptions.has(Assumption::NoUndefined)
            && let Some((operand, facts)) = self.defined_operand(arena, id)
        {
            self.narrow(
                arena,
                operand,
                facts.resting_on(Assumption::NoUndefined),
                BACKWARD_DEPTH,
            );
        }
        if assumptions.has(Assumption::NoOverflow)
            && Hazard::can_overflow(op, scalar)
            && self.never_wraps(arena, id).is_none()
        {
            self.state_exact(arena, id);
            self.promise_relation(arena, id);
            let (first, last) = (
                self.facts(arena, args[0]),
                self.facts(arena, args[args.len() - 1]),
            );
            if let Some((low, high)) = integer::exact_range(op, first.range(), last.range()) {
                let unwrapped = IntFacts::between(
                    scalar.bits(),
                    (low.max(scalar.least()), high.min(scalar.greatest())),
                );
                self.state(
                    arena,
                    id,
                    Facts::of_int(scalar, unwrapped)
                        .resting_on(first.rests_on | last.rests_on | Assumption::NoOverflow),
                );
            }
            if matches!(op, Op::Abs | Op::Neg) {
                let negatable =
                    IntFacts::between(scalar.bits(), (-scalar.greatest(), scalar.greatest()));
                self.state(
                    arena,
                    args[0],
                    Facts::of_int(scalar, negatable).resting_on(Assumption::NoOverflow),
                );
            }
        }
    }

    /// The operand that could make `id` undefined in C, and what is known of it where it does not.
    fn defined_operand(&mut self, arena: &Arena, id: Id) -> Option<(Id, Facts)> {
        let (scalar, &last) = (arena.scalar(id), arena.args(id).last()?);
        let own = arena.scalar(last);
        let facts = match arena.op(id) {
            _ if !scalar.is_machine_int() => return None,
            Op::Div | Op::Rem | Op::FloorDiv | Op::Mod => {
                Facts::of_int(own, IntFacts::unknown(own.bits()).without(0)?)
            }
            Op::Shl | Op::Shr => Facts::of_int(
                own,
                IntFacts::between(own.bits(), (0, i128::from(scalar.bits()) - 1)),
            ),
            Op::Cast if own.is_float() => {
                let inside = |beyond: i128| {
                    Value::from_float(own, beyond as f64)
                        .float()
                        .clamp(Value::least(own).float(), Value::greatest(own).float())
                };
                Facts::of_float(
                    own,
                    FloatFacts::between(inside(scalar.least() - 1), inside(scalar.greatest() + 1)),
                )
            }
            _ => return None,
        };
        Some((last, facts))
    }

    /// Whether the operation `id` is known to keep what `assumption` promises, and what that knowledge rests on.
    pub fn keeps(&mut self, arena: &Arena, id: Id, assumption: Assumption) -> Option<Assumptions> {
        let facts = self.facts(arena, id);
        match assumption {
            Assumption::NoNan if facts.float().is_some() => {
                (!facts.may_be_nan()).then_some(facts.rests_on)
            }
            Assumption::NoInf if facts.float().is_some() => {
                (!facts.may_be_infinite()).then_some(facts.rests_on)
            }
            Assumption::NoOverflow if Hazard::can_overflow(arena.op(id), facts.scalar) => {
                self.is_exact(arena, id)
            }
            Assumption::NoUndefined => {
                let Some((operand, needed)) = self.defined_operand(arena, id) else {
                    return Some(Assumptions::NONE);
                };
                let known = self.facts(arena, operand);
                let is_defined = match (known.domain, needed.domain) {
                    (Domain::Float(known), Domain::Float(needed)) => {
                        !known.may_be_nan && known.low > needed.low && known.high < needed.high
                    }
                    (Domain::Int(known), Domain::Int(needed)) => {
                        known.range(false).0 >= needed.range(false).0
                            && known.range(false).1 <= needed.range(false).1
                    }
                    _ => false,
                };
                is_defined.then_some(known.rests_on)
            }
            _ => Some(Assumptions::NONE),
        }
    }
}

fn not_nan(scalar: Scalar) -> Facts {
    Facts::of_float(
        scalar,
        FloatFacts::between(f64::NEG_INFINITY, f64::INFINITY),
    )
}

fn not_infinite(scalar: Scalar) -> Facts {
    let greatest = Value::greatest(scalar.part()).float();
    Facts::of_float(
        scalar,
        FloatFacts::between(-greatest, greatest).or_nan(true),
    )
}

/// What is left of `own` where it stands in the relation `op` to some value of `bound`.
fn int_constraint(op: Op, scalar: Scalar, own: IntFacts, bound: IntFacts) -> Option<IntFacts> {
    let (low, high) = bound.range(scalar.is_signed());
    let (low, high) = match op {
        Op::Eq => return Some(bound),
        Op::Ne => return bound.constant().map_or(Some(own), |bits| own.without(bits)),
        Op::Lt => (scalar.least(), high - 1),
        Op::Le => (scalar.least(), high),
        Op::Gt => (low + 1, scalar.greatest()),
        _ => (low, scalar.greatest()),
    };
    (low <= high).then(|| IntFacts::between(scalar.bits(), (low, high)))
}

/// The numbers that stand in the relation `op` to some number of `bound`.
fn float_constraint(op: Op, scalar: Scalar, bound: FloatFacts) -> FloatFacts {
    // The zeros compare equal, so a bound of either admits both, or neither.
    let (low, high) = (
        if bound.low == 0.0 { -0.0 } else { bound.low },
        if bound.high == 0.0 { 0.0 } else { bound.high },
    );
    let next_up = |value: f64| match Value::from_float(scalar, value).bits {
        _ if value == 0.0 => Value::from_bits(scalar, 1).float(),
        _ if value == f64::INFINITY => value,
        bits => Value::from_bits(scalar, if value > 0.0 { bits + 1 } else { bits - 1 }).float(),
    };
    match op {
        Op::Eq => FloatFacts::between(low, high).whole_if(bound.is_whole),
        Op::Lt => FloatFacts::between(f64::NEG_INFINITY, -next_up(-high)),
        Op::Le => FloatFacts::between(f64::NEG_INFINITY, high),
        Op::Gt => FloatFacts::between(next_up(low), f64::INFINITY),
        Op::Ge => FloatFacts::between(low, f64::INFINITY),
        _ => FloatFacts::between(f64::NEG_INFINITY, f64::INFINITY)
            .without_zeros([low == 0.0 && high == 0.0; 2]),
    }
}

/// What `known` of `id` says about its one operand that is no constant.
fn implied_for_operand(arena: &Arena, id: Id, known: Facts) -> Option<(Id, Facts)> {
    let (operand, constant) = match *arena.args(id) {
        [operand] => (operand, None),
        [operand, constant] if arena.op(constant) == Op::Const => (operand, arena.value(constant)),
        [constant, operand] if arena.op(id).is_commutative() => {
            (operand, Some(arena.value(constant)?))
        }
        [constant, operand] if arena.op(id) == Op::Sub && known.scalar.is_machine_int() => {
            let undone = Facts::transfer(
                Op::Sub,
                known.scalar,
                &[Facts::exactly(arena.value(constant)?), known],
                false,
            );
            return Some((operand, undone));
        }
        _ => return None,
    };
    let (op, scalar) = (arena.op(id), arena.scalar(operand));
    let undo = |op: Op| {
        Facts::transfer(
            op,
            scalar,
            &[known, constant.map_or(known, Facts::exactly)][..arena.args(id).len()],
            false,
        )
    };
    let (width, mask) = (
        scalar.bits(),
        constant.map_or(0, |constant| constant.bits as u64),
    );
    let implied = match (op, known.domain) {
        (Op::Neg, _) | (Op::Not | Op::Xor, Domain::Int(_)) => undo(op),
        (Op::Add, Domain::Int(_)) => undo(Op::Sub),
        (Op::Sub, Domain::Int(_)) => undo(Op::Add),
        (Op::And, Domain::Int(bits)) => Facts::of_int(
            scalar,
            IntFacts::with_bits(width, bits.zeros & mask, bits.ones)?,
        ),
        (Op::Or, Domain::Int(bits)) => Facts::of_int(
            scalar,
            IntFacts::with_bits(width, bits.zeros, bits.ones & !mask)?,
        ),
        (Op::Cast, Domain::Int(bits)) if scalar.is_machine_int() && bits.width() >= width => {
            undo(Op::Cast)
        }
        (Op::Cast, Domain::Int(bits)) if scalar.is_machine_int() && bits.width() > 1 => {
            Facts::of_int(scalar, IntFacts::with_bits(width, bits.zeros, bits.ones)?)
        }
        (Op::Rem | Op::Mod, Domain::Int(bits)) if mask != 0 => {
            let kept = (1 << mask.trailing_zeros()) - 1;
            Facts::of_int(
                scalar,
                IntFacts::with_bits(width, bits.zeros & kept, bits.ones & kept)?,
            )
        }
        (Op::Abs, Domain::Int(bits)) if scalar.is_signed() && known.range().0 >= 0 => {
            Facts::of_int(
                scalar,
                IntFacts::between(bits.width(), (-known.range().1, known.range().1)),
            )
        }
        (Op::Abs, Domain::Float(size)) if scalar.is_float() => Facts::of_float(
            scalar,
            FloatFacts::between(-size.high.abs(), size.high.abs()).or_nan(size.may_be_nan),
        ),
        _ => return None,
    };
    Some((operand, implied))
}
