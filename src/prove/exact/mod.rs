//! Evaluates terms over the real numbers, for claims under `real-math`.
//!
//! A rational value is computed exactly, and any other is enclosed in an [`Interval`]. That may be
//! too wide to settle a comparison: `sqrt(2) * sqrt(2) == 2` is then unknown. So conditions follow
//! Kleene's three-valued logic, in which `false && unknown` is false and `true && unknown` is
//! unknown. A condition that comes out true is true of the real numbers.

mod interval;

pub use interval::Interval;

use super::compute::{Operands, compute};
use super::term::{Kind, Model, REAL, Term, Terms, float_type, int_type};
use crate::ir::Value;

#[derive(Clone, Debug, PartialEq)]
pub enum Exact {
    Bits(u64),
    Real(Interval),
}

impl Exact {
    fn truth(value: bool) -> Exact {
        Exact::Bits(value.into())
    }
}

/// The value of each term at one input, by the term's index.
pub struct Values(Vec<Option<Exact>>);

impl Values {
    /// `None` where the term has no value, or it could not be told.
    pub fn get(&self, term: Term) -> Option<&Exact> {
        self.0[term.index()].as_ref()
    }

    pub fn is_true(&self, term: Term) -> bool {
        self.get(term) == Some(&Exact::Bits(1))
    }

    fn is_zero(&self, term: Term) -> bool {
        self.get(term) == Some(&Exact::Bits(0))
    }
}

/// Evaluates the terms of `cone`, in which operands come first.
pub fn evaluate(terms: &Terms, cone: &[Term], model: &Model) -> Values {
    let mut values = Values(vec![None; terms.size()]);
    for &term in cone {
        values.0[term.index()] = match value_of(terms, term, &values, model) {
            Some(Exact::Real(real)) if real.is_too_long() => None,
            value => value,
        };
    }
    values
}

fn value_of(terms: &Terms, term: Term, values: &Values, model: &Model) -> Option<Exact> {
    let node = &terms[term];
    let args = &node.args;
    match node.kind {
        Kind::Const(bits) if node.width == REAL => {
            Interval::of_float(f64::from_bits(bits)).map(Exact::Real)
        }
        Kind::Const(bits) => Some(Exact::Bits(bits)),
        Kind::Input(number) => Some(Exact::Bits(model.get(number))),

        // These have a value even where an operand has none.
        Kind::Select if values.is_true(args[0]) => values.get(args[1]).cloned(),
        Kind::Select if values.is_zero(args[0]) => values.get(args[2]).cloned(),
        Kind::And if args.iter().any(|&arg| values.is_zero(arg)) => Some(Exact::Bits(0)),
        Kind::Or if node.width == 1 && args.iter().any(|&arg| values.is_true(arg)) => {
            Some(Exact::Bits(1))
        }

        kind => {
            let mut bits = Operands::default();
            let mut reals = Vec::new();
            for (position, &arg) in args.iter().enumerate() {
                match values.get(arg)? {
                    Exact::Bits(value) => bits[position] = *value,
                    Exact::Real(value) => reals.push(value),
                }
            }
            match (reals.first(), reals.last()) {
                (Some(a), Some(b)) => on_reals(kind, node.width, a, b),
                _ => on_bits(kind, terms.width(args[0]), node.width, bits),
            }
        }
    }
}

fn on_bits(kind: Kind, from: u32, width: u32, operands: Operands) -> Option<Exact> {
    let first = u128::from(operands[0]);
    let real = match kind {
        Kind::ToReal => Interval::of_float(Value::from_bits(float_type(from), first).float())?,
        Kind::FromInt(sign) => Interval::whole(Value::from_bits(int_type(sign, from), first).int()),
        _ => return Some(Exact::Bits(compute(kind, from, width, operands))),
    };
    Some(Exact::Real(real))
}

/// An operation with one operand ignores `b`.
fn on_reals(kind: Kind, width: u32, a: &Interval, b: &Interval) -> Option<Exact> {
    let real = match kind {
        Kind::FLess => return a.is_less(b).map(Exact::truth),
        Kind::FEq | Kind::FSame => return a.is_equal(b).map(Exact::truth),
        Kind::ToInt(sign) => {
            let integer = a.to_integer(int_type(sign, width))?;
            return Some(Exact::Bits(integer.bits as u64));
        }
        Kind::FNeg => a.negated(),
        Kind::FAbs => a.absolute(),
        Kind::FAdd => a.plus(b),
        Kind::FMul => a.times(b),
        Kind::FDiv => a.over(b)?,
        Kind::FWhole(rounding) => a.rounded(rounding),
        Kind::FSqrt => a.square_root()?,
        Kind::Library(op) => a.library_function(op, b)?,
        _ => return None,
    };
    Some(Exact::Real(real))
}
