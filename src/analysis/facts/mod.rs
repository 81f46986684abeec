//! The abstract value of a node: a description of a set of values, which holds every value that the node can have.
//!
//! Descriptions form a lattice, ordered by how many values they allow. Its *top* allows all: nothing is known.
//! The *join* of two is what holds when either does, as for the two arms of a `select`: `0..=3` joined with `8..=9`
//! is `0..=9`. The *meet* is what holds when both do, as when a condition adds to what is known: `0..=9` met with
//! `5..=20` is `5..=9`. A meet that leaves no value, the *bottom*, is `None`.
//!
//! Facts carry the assumptions that they rest on, so that a step which uses them can name those.

mod text;
mod transfer;

use super::float::FloatFacts;
use super::integer::IntFacts;
use super::interval::Interval;
use crate::ir::{Assumptions, Scalar, Value};

pub(super) use transfer::Operands;

/// What is known of a value. Facts about a vector hold for each of its lanes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Facts {
    pub scalar: Scalar,
    pub(super) domain: Domain,
    /// The assumptions that these facts came from.
    pub rests_on: Assumptions,
}

/// The abstract domain that suits a type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Domain {
    /// Of an integer or a `bool`.
    Int(IntFacts),
    /// Of a float, or of both parts of a complex number.
    Float(FloatFacts),
    /// Weak constants are folded, not analysed.
    Weak,
}

impl Facts {
    /// The top of the lattice: any value of the type.
    pub fn unknown(scalar: Scalar) -> Facts {
        if scalar.is_weak() {
            Facts::new(scalar, Domain::Weak)
        } else if scalar.part().is_float() {
            Facts::of_float(scalar, FloatFacts::UNKNOWN)
        } else {
            Facts::of_int(scalar, IntFacts::unknown(scalar.bits()))
        }
    }

    /// The facts of a constant.
    pub fn exactly(value: Value) -> Facts {
        let scalar = value.scalar;
        if scalar.is_weak() {
            Facts::unknown(scalar)
        } else if scalar.is_complex() {
            let (real, imaginary) = value.parts();
            let real = FloatFacts::exactly(real.float());
            let imaginary = FloatFacts::exactly(imaginary.float());
            Facts::of_float(scalar, real.join(imaginary))
        } else if scalar.is_float() {
            Facts::of_float(scalar, FloatFacts::exactly(value.float()))
        } else {
            Facts::of_int(scalar, IntFacts::exactly(value))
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

    /// The facts of a condition that is known to hold, known to fail, or neither.
    pub(super) fn of_truth(truth: Option<bool>) -> Facts {
        match truth {
            Some(truth) => Facts::exactly(Value::from_bool(truth)),
            None => Facts::unknown(Scalar::Bool),
        }
    }

    /// The whole numbers in `interval`, wrapped into the integer type `scalar`.
    pub fn within(scalar: Scalar, interval: Interval) -> Facts {
        Facts::of_int(scalar, IntFacts::within(scalar.bits(), interval))
    }

    /// The integers that have these bits; `None` if a bit is to be both 0 and 1.
    pub(super) fn with_bits(scalar: Scalar, zeros: u64, ones: u64) -> Option<Facts> {
        let bits = IntFacts::with_bits(scalar.bits(), zeros, ones)?;
        Some(Facts::of_int(scalar, bits))
    }

    pub(super) fn not_nan(scalar: Scalar) -> Facts {
        Facts::of_float(scalar, FloatFacts::NUMBER)
    }

    pub(super) fn not_infinite(scalar: Scalar) -> Facts {
        let greatest = Value::greatest(scalar.part()).float();
        Facts::of_float(
            scalar,
            FloatFacts::between(-greatest, greatest).or_nan(true),
        )
    }

    pub(super) fn resting_on(mut self, assumptions: impl Into<Assumptions>) -> Facts {
        self.rests_on |= assumptions;
        self
    }

    pub fn int(&self) -> Option<IntFacts> {
        match self.domain {
            Domain::Int(facts) => Some(facts),
            _ => None,
        }
    }

    pub(super) fn float(&self) -> Option<FloatFacts> {
        match self.domain {
            Domain::Float(facts) => Some(facts),
            _ => None,
        }
    }

    /// The bounds of an integer, read with its type's sign.
    pub fn interval(&self) -> Interval {
        match &self.domain {
            Domain::Int(facts) => facts.interval(self.scalar.is_signed()),
            _ => Interval::of_type(self.scalar),
        }
    }

    /// The least and the greatest value of an integer, read with its type's sign.
    pub fn range(&self) -> (i128, i128) {
        let Interval { low, high } = self.interval();
        (low, high)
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
        match &self.domain {
            Domain::Int(facts) => Some(Value::from_bits(self.scalar, facts.constant()?.into())),
            Domain::Float(facts) if self.scalar.is_float() => {
                Some(Value::from_float(self.scalar, facts.constant()?))
            }
            _ => None,
        }
    }

    /// The value of a condition, if it is known.
    pub fn truth(&self) -> Option<bool> {
        self.constant().map(Value::is_true)
    }

    /// Whether `value` is possible.
    pub fn allows(&self, value: Value) -> bool {
        match &self.domain {
            Domain::Int(facts) => facts.allows(value.bits as u64),
            Domain::Float(facts) => !value.any_float(|part| !facts.allows(part)),
            Domain::Weak => true,
        }
    }

    /// What holds when both hold; `None` if no value fits. It rests on a side's assumptions only if it needs that side.
    pub(super) fn meet(self, other: Facts) -> Option<Facts> {
        let domain = match (self.domain, other.domain) {
            (Domain::Int(a), Domain::Int(b)) => Domain::Int(a.meet(b)?),
            (Domain::Float(a), Domain::Float(b)) => Domain::Float(a.meet(b)?),
            _ => self.domain,
        };

        let other_is_enough = domain == other.domain;
        if other_is_enough && other.rests_on.is_empty() {
            Some(other)
        } else if domain == self.domain {
            Some(self)
        } else if other_is_enough {
            Some(other)
        } else {
            Some(Facts { domain, ..self }.resting_on(other.rests_on))
        }
    }

    /// What holds when either holds.
    pub(super) fn join(self, other: Facts) -> Facts {
        let domain = match (self.domain, other.domain) {
            (Domain::Int(a), Domain::Int(b)) => Domain::Int(a.join(b)),
            (Domain::Float(a), Domain::Float(b)) => Domain::Float(a.join(b)),
            _ => self.domain,
        };
        Facts { domain, ..self }.resting_on(other.rests_on)
    }
}
