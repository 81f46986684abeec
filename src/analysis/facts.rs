//! What is known of one node's value, and what follows for an operation from its operands.

use super::float::{self, FloatFacts};
use super::integer::{self, IntFacts};
use crate::eval;
use crate::ir::derived::{self, Machine};
use crate::ir::{Assumptions, Op, Scalar, Value};
use crate::syntax::value_text;

/// Facts about a vector hold for each of its lanes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Facts {
    pub scalar: Scalar,
    pub(super) domain: Domain,
    /// The assumptions that these facts came from.
    pub rests_on: Assumptions,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Domain {
    Int(IntFacts),
    /// Of a float, or of both parts of a complex number.
    Float(FloatFacts),
    /// Weak constants are folded, not analysed.
    Weak,
}

impl Facts {
    pub fn unknown(scalar: Scalar) -> Facts {
        match scalar {
            _ if scalar.is_weak() => Facts::new(scalar, Domain::Weak),
            _ if scalar.part().is_float() => Facts::of_float(scalar, FloatFacts::UNKNOWN),
            _ => Facts::of_int(scalar, IntFacts::unknown(scalar.bits())),
        }
    }

    pub fn exactly(value: Value) -> Facts {
        let (scalar, float) = (value.scalar, |part: Value| {
            FloatFacts::exactly(part.float())
        });
        match scalar {
            _ if scalar.is_weak() => Facts::unknown(scalar),
            _ if scalar.is_complex() => {
                Facts::of_float(scalar, float(value.parts().0).join(float(value.parts().1)))
            }
            _ if scalar.is_float() => Facts::of_float(scalar, float(value)),
            _ => Facts::of_int(scalar, IntFacts::exactly(value)),
        }
    }

    fn new(scalar: Scalar, domain: Domain) -> Facts {
        Facts {
            scalar,
            domain,
            rests_on: Assumptions::NONE,
        }
    }

    pub(super) fn of_int(scalar: Scalar, facts: IntFacts) -> Facts {
        Facts::new(scalar, Domain::Int(facts))
    }

    pub(super) fn of_float(scalar: Scalar, facts: FloatFacts) -> Facts {
        Facts::new(scalar, Domain::Float(facts))
    }

    pub(super) fn of_truth(truth: Option<bool>) -> Facts {
        truth.map_or(Facts::unknown(Scalar::Bool), |truth| {
            Facts::exactly(Value::from_bool(truth))
        })
    }

    pub(super) fn resting_on(self, assumptions: impl Into<Assumptions>) -> Facts {
        Facts {
            rests_on: self.rests_on | assumptions,
            ..self
        }
    }

    pub fn int(&self) -> Option<IntFacts> {
        if let Domain::Int(facts) = self.domain {
            Some(facts)
        } else {
            None
        }
    }

    pub(super) fn float(&self) -> Option<FloatFacts> {
        if let Domain::Float(facts) = self.domain {
            Some(facts)
        } else {
            None
        }
    }

    /// The least and the greatest value of an integer, read with its type's sign.
    pub fn range(&self) -> (i128, i128) {
        self.int()
            .map_or((self.scalar.least(), self.scalar.greatest()), |facts| {
                facts.range(self.scalar.is_signed())
            })
    }

    pub fn is_unknown(&self) -> bool {
        self.domain == Facts::unknown(self.scalar).domain
    }

    pub fn may_be_nan(&self) -> bool {
        self.float().is_some_and(|facts| facts.may_be_nan)
    }

    pub fn may_be_infinite(&self) -> bool {
        self.float().is_some_and(|facts| facts.may_be_infinite())
    }

    /// Whether every finite value of a float is a whole number.
    pub fn is_whole(&self) -> bool {
        self.float().is_some_and(|facts| facts.is_whole)
    }

    /// The one value that the facts leave.
    pub fn constant(&self) -> Option<Value> {
        match self.domain {
            Domain::Int(facts) => facts
                .constant()
                .map(|bits| Value::from_bits(self.scalar, bits.into())),
            Domain::Float(facts) if self.scalar.is_float() => facts
                .constant()
                .map(|value| Value::from_float(self.scalar, value)),
            _ => None,
        }
    }

    pub fn truth(&self) -> Option<bool> {
        self.constant().map(Value::is_true)
    }

    pub fn allows(&self, value: Value) -> bool {
        match self.domain {
            Domain::Int(facts) => facts.allows(value.bits as u64),
            Domain::Float(facts) => !value.any_float(|part| !facts.allows(part)),
            Domain::Weak => true,
        }
    }

    /// What holds when both hold; `None` if no value fits.
    pub(super) fn meet(self, other: Facts) -> Option<Facts> {
        let domain = match (self.domain, other.domain) {
            (Domain::Int(a), Domain::Int(b)) => Domain::Int(a.meet(b)?),
            (Domain::Float(a), Domain::Float(b)) => Domain::Float(a.meet(b)?),
            _ => self.domain,
        };
        // An assumption is named only where it added something.
        Some(match (domain == self.domain, domain == other.domain) {
            (true, true) if other.rests_on.is_empty() => other,
            (true, _) => self,
            (_, true) => other,
            _ => Facts { domain, ..self }.resting_on(other.rests_on),
        })
    }

    pub(super) fn join(self, other: Facts) -> Facts {
        let domain = match (self.domain, other.domain) {
            (Domain::Int(a), Domain::Int(b)) => Domain::Int(a.join(b)),
            (Domain::Float(a), Domain::Float(b)) => Domain::Float(a.join(b)),
            _ => self.domain,
        };
        Facts { domain, ..self }.resting_on(other.rests_on)
    }

    /// What follows for a lane-wise operation. `are_same` says that its first two operands are one value.
    pub fn transfer(op: Op, result: Scalar, args: &[Facts], are_same: bool) -> Facts {
        let facts = Facts::transfer_plainly(op, result, args, are_same);
        let rests_on = args
            .iter()
            .fold(Assumptions::NONE, |all, arg| all | arg.rests_on);
        if rests_on.is_empty() || facts.is_unknown() {
            return Facts {
                rests_on: Assumptions::NONE,
                ..facts
            };
        }
        let forget = |arg: &Facts| {
            if arg.rests_on.is_empty() {
                *arg
            } else {
                Facts::unknown(arg.scalar)
            }
        };
        let unassumed = Facts::transfer_plainly(
            op,
            result,
            &args
                .iter()
                .map(forget)
                .collect::<smallvec::SmallVec<[Facts; 3]>>(),
            are_same,
        );
        Facts {
            rests_on: if unassumed.domain == facts.domain {
                Assumptions::NONE
            } else {
                rests_on
            },
            ..facts
        }
    }

    fn transfer_plainly(op: Op, result: Scalar, args: &[Facts], are_same: bool) -> Facts {
        let (first, last) = (args[0], args[args.len() - 1]);
        let operand = first.scalar;
        match (op, first.domain, last.domain) {
            (Op::Select, ..) => {
                first.truth().map_or(
                    args[1].join(last),
                    |truth| if truth { args[1] } else { last },
                )
            }
            (Op::Real | Op::Imag, Domain::Float(parts), _) if operand.is_complex() => {
                Facts::of_float(result, parts)
            }
            (Op::Abs, Domain::Float(parts), _) if operand.is_complex() => Facts::of_float(
                result,
                FloatFacts::between(0.0, f64::INFINITY).or_nan(parts.may_be_nan),
            ),
            (Op::Complex, Domain::Float(real), Domain::Float(imag)) => {
                Facts::of_float(result, real.join(imag))
            }
            (Op::Fract, Domain::Float(a), _) => {
                Facts::of_float(result, float::transfer(op, operand, result, a, a, false))
            }
            (_, Domain::Weak, _) | (_, _, Domain::Weak) => Facts::unknown(result),
            _ => derived::expand(&mut Transfer, op, operand, result, args)
                .unwrap_or_else(|| Facts::transfer_core(op, result, first, last, are_same)),
        }
    }

    fn transfer_core(op: Op, result: Scalar, first: Facts, last: Facts, are_same: bool) -> Facts {
        let operand = first.scalar;
        match (first.domain, last.domain) {
            _ if operand.is_complex()
                || op == Op::Fma
                || (op == Op::Bitcast && operand.is_int() != result.is_int()) =>
            {
                Facts::unknown(result)
            }
            (Domain::Int(a), Domain::Int(b)) if op.is_comparison() => {
                Facts::of_truth(integer::compare(op, operand.is_signed(), a, b))
            }
            (Domain::Int(a), _) if op == Op::Cast && result == Scalar::Bool => Facts::of_truth(
                integer::compare(Op::Ne, false, a, IntFacts::exactly(Value::zero(operand))),
            ),
            (Domain::Int(a), _) if result.is_float() => {
                let convert =
                    |value: i128| eval::convert(Value::from_int(operand, value), result).float();
                let range = FloatFacts::between(convert(first.range().0), convert(first.range().1));
                Facts::of_float(
                    result,
                    range.whole_if(true).without_zeros([true, !a.allows(0)]),
                )
            }
            (Domain::Int(a), Domain::Int(b)) => {
                Facts::of_int(result, integer::transfer(op, operand, result, a, b))
            }
            (Domain::Float(a), Domain::Float(b)) if result == Scalar::Bool => {
                Facts::of_truth(float::test(op, a, b))
            }
            (Domain::Float(a), _) if result.is_int() => {
                let convert =
                    |value: f64| eval::convert(Value::from_float(operand, value), result).int();
                let (low, high) = (convert(a.low), convert(a.high));
                Facts::of_int(
                    result,
                    IntFacts::between(
                        result.bits(),
                        if a.may_be_nan {
                            (low.min(0), high.max(0))
                        } else {
                            (low, high)
                        },
                    ),
                )
            }
            (Domain::Float(_), _) if op == Op::Bitcast => first,
            (Domain::Float(a), Domain::Float(b)) => {
                Facts::of_float(result, float::transfer(op, operand, result, a, b, are_same))
            }
            _ => Facts::unknown(result),
        }
    }

    /// The bits from the top, as `0`, `1` or `?`, if any is known.
    pub fn bit_pattern(&self) -> Option<String> {
        let facts = self
            .int()
            .filter(|facts| facts.zeros | facts.ones != 0 && facts.width() > 1)?;
        let bit = |at: u32| {
            if facts.ones >> at & 1 == 1 {
                '1'
            } else if facts.zeros >> at & 1 == 1 {
                '0'
            } else {
                '?'
            }
        };
        Some((0..facts.width()).rev().map(bit).collect())
    }

    /// The bounds as text, where they say more than the type does.
    pub fn bounds_text(&self) -> Option<(String, String)> {
        match self.domain {
            Domain::Int(_) if self.range() != (self.scalar.least(), self.scalar.greatest()) => {
                Some((self.range().0.to_string(), self.range().1.to_string()))
            }
            Domain::Float(facts) if facts.low > f64::NEG_INFINITY || facts.high < f64::INFINITY => {
                let text = |value: f64| value_text(Value::from_float(self.scalar.part(), value));
                Some((text(facts.low), text(facts.high)))
            }
            _ => None,
        }
    }

    /// The classes that a float is known to be in.
    pub fn classes(&self) -> Vec<&'static str> {
        let Some(facts) = self.float() else {
            return Vec::new();
        };
        let classes = [
            (!facts.may_be_nan, "not NaN"),
            (!facts.may_be_infinite(), "not infinite"),
            (facts.low >= 0.0, "not negative"),
            (facts.high <= 0.0, "not positive"),
            (!facts.has_zero(), "not zero"),
            (facts.may_be_zero == [false, true], "not -0.0"),
            (facts.is_whole, "whole"),
        ];
        classes
            .into_iter()
            .filter(|(holds, _)| *holds)
            .map(|(_, class)| class)
            .collect()
    }

    /// The facts in a few words, to follow "is"; empty if nothing is known.
    pub fn describe(&self) -> String {
        if let Some(value) = self.constant() {
            return value_text(value);
        }
        let mut parts = Vec::new();
        let is_plain_finite = self.float().is_some_and(|facts| {
            facts.high == Value::greatest(self.scalar.part()).float() && facts.low == -facts.high
        });
        let bounds = self.bounds_text().filter(|_| !is_plain_finite);
        let is_said_by_bounds = |class: &&str| {
            bounds.is_some() && matches!(*class, "not infinite" | "not negative" | "not positive")
        };
        let classes = self.classes().into_iter().filter(|class| {
            !is_said_by_bounds(class)
                && (*class != "not -0.0" || self.float().is_some_and(|facts| facts.low < 0.0))
        });
        let classes: Vec<String> = classes.map(str::to_owned).collect();
        parts.extend(bounds.map(|(low, high)| format!("in {low}..{high}")));
        if let Some(facts) = self.int() {
            let by_range = IntFacts::between(facts.width(), self.range());
            if (by_range.zeros, by_range.ones) != (facts.zeros, facts.ones) {
                if self.range()
                    == IntFacts::with_bits(facts.width(), facts.zeros, facts.ones)
                        .map_or(self.range(), |bits| bits.range(self.scalar.is_signed()))
                {
                    parts.clear();
                }
                parts.extend(
                    self.bit_pattern()
                        .map(|bits| format!("0b{}", shortened(&bits))),
                );
            } else if by_range.allows(0) && !facts.allows(0) {
                parts.push("not zero".to_owned());
            }
        }
        parts.extend(classes);
        parts.join(", ")
    }
}

/// A bit pattern with a long leading run written as `0…0`.
fn shortened(bits: &str) -> String {
    let first = &bits[..1];
    let rest = bits.trim_start_matches(first);
    if bits.len() - rest.len() > 8 {
        format!("{first}…{first}{rest}")
    } else {
        bits.to_owned()
    }
}

struct Transfer;

impl Machine for Transfer {
    type Word = Facts;

    fn constant(&mut self, value: Value) -> Facts {
        Facts::exactly(value)
    }

    fn apply(&mut self, op: Op, result: Scalar, operands: &[Facts]) -> Facts {
        if op == Op::Cast && operands[0].scalar == result {
            operands[0]
        } else {
            Facts::transfer_plainly(op, result, operands, false)
        }
    }
}
