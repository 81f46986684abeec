//! Real numbers as rational functions, which are quotients of polynomials.
//!
//! `+ - * /` are done as on fractions, so `a / b / c` and `a / (b * c)` are both `a / (b·c)`. Two
//! numbers are compared by the sign of their difference. Any other function gives a new unknown,
//! with the facts that define or bound it: `sqrt(x)` is an `r` with `r >= 0` and `r·r = x`.
//!
//! On a path, no denominator is zero: a division forks on that first.

use super::Polynomial;
use super::facts::{Bounds, Fact};
use super::path::{Path, Step};
use crate::ir::Op;
use crate::prove::term::{Kind, Rounding, Term};
use num_integer::Integer;
use num_rational::BigRational;
use rustc_hash::FxHashMap;
use std::cmp::Ordering;

/// What has been worked out of the real numbers on a path.
#[derive(Default)]
pub struct KnownReals {
    values: FxHashMap<Term, Fraction>,
    calls: Vec<Call>,
}

/// A use of an uninterpreted function.
#[derive(Clone)]
struct Call {
    function: Kind,
    operands: Vec<Fraction>,
    result: Polynomial,
}

#[derive(Clone, Debug)]
struct Fraction {
    numerator: Polynomial,
    denominator: Polynomial,
}

impl Fraction {
    /// Cancels the common factor of the coefficients, and no more.
    fn new(numerator: Polynomial, denominator: Polynomial) -> Fraction {
        let common = numerator.content().gcd(&denominator.content());
        Fraction {
            numerator: numerator.map_coefficients(|coefficient| coefficient / &common),
            denominator: denominator.map_coefficients(|coefficient| coefficient / &common),
        }
    }

    fn constant(value: f64) -> Fraction {
        let exact = BigRational::from_float(value).unwrap_or_default();
        let (numerator, denominator) = exact.into_raw();
        Fraction {
            numerator: Polynomial::constant(numerator),
            denominator: Polynomial::constant(denominator),
        }
    }

    fn negated(&self) -> Fraction {
        Fraction {
            numerator: -&self.numerator,
            denominator: self.denominator.clone(),
        }
    }
}

impl From<Polynomial> for Fraction {
    fn from(numerator: Polynomial) -> Fraction {
        Fraction {
            numerator,
            denominator: Polynomial::constant(1),
        }
    }
}

impl Path<'_, '_> {
    pub fn real_is_less(&mut self, a: Term, b: Term) -> Step<bool> {
        let difference = self.real_difference(a, b)?;
        self.is_below_zero(&difference)
    }

    pub fn reals_are_equal(&mut self, a: Term, b: Term) -> Step<bool> {
        let difference = self.real_difference(a, b)?;
        self.is_zero(&difference.numerator)
    }

    fn real_difference(&mut self, a: Term, b: Term) -> Step<Fraction> {
        let a = self.real(a)?;
        let b = self.real(b)?;
        self.sum(&a, &b.negated())
    }

    /// Truncates, and saturates at the ends of `range`.
    pub fn real_to_integer(&mut self, term: Term, range: Bounds) -> Step<Polynomial> {
        let value = self.real(term)?;
        let whole = self.round(Rounding::Trunc, &value)?;
        let least = Polynomial::constant(range.least);
        let greatest = Polynomial::constant(range.greatest);
        if self.is_less(&whole, &least)? {
            Ok(least)
        } else if self.is_less(&greatest, &whole)? {
            Ok(greatest)
        } else {
            Ok(whole)
        }
    }

    fn real(&mut self, term: Term) -> Step<Fraction> {
        if let Some(known) = self.reals.values.get(&term) {
            return Ok(known.clone());
        }

        let node = &self.terms[term];
        let value = match node.kind {
            Kind::Const(bits) => Fraction::constant(f64::from_bits(bits)),
            Kind::Input(_) | Kind::ToReal => self.facts.new_real().into(),
            Kind::FromInt(sign) => self.number(node.args[0], sign)?.into(),
            Kind::Select => {
                let arm = self.chosen_arm(term)?;
                self.real(arm)?
            }
            kind => {
                let mut operands = Vec::new();
                for &arg in &node.args {
                    operands.push(self.real(arg)?);
                }
                self.real_operation(kind, &operands)?
            }
        };
        self.reals.values.insert(term, value.clone());
        Ok(value)
    }

    /// What has no real value is 0 here. The formula says elsewhere that it is undefined.
    fn real_operation(&mut self, kind: Kind, operands: &[Fraction]) -> Step<Fraction> {
        let a = &operands[0];
        let b = &operands[operands.len() - 1];
        let value = match kind {
            Kind::FNeg => a.negated(),
            Kind::FAbs if self.is_below_zero(a)? => a.negated(),
            Kind::FAbs => a.clone(),
            Kind::FAdd => self.sum(a, b)?,
            Kind::FMul => Fraction::new(
                self.product(&a.numerator, &b.numerator)?,
                self.product(&a.denominator, &b.denominator)?,
            ),
            Kind::FDiv if self.is_zero(&b.numerator)? => Polynomial::zero().into(),
            Kind::FDiv => Fraction::new(
                self.product(&a.numerator, &b.denominator)?,
                self.product(&a.denominator, &b.numerator)?,
            ),
            Kind::FWhole(rounding) => self.round(rounding, a)?.into(),
            Kind::FSqrt => self.square_root(a)?.into(),
            _ => self.library_function(kind, operands)?.into(),
        };
        Ok(value)
    }

    fn sum(&mut self, a: &Fraction, b: &Fraction) -> Step<Fraction> {
        self.charge(a.numerator.size() + b.numerator.size())?;
        if a.denominator == b.denominator {
            let numerator = &a.numerator + &b.numerator;
            return Ok(Fraction::new(numerator, a.denominator.clone()));
        }
        let from_a = self.product(&a.numerator, &b.denominator)?;
        let from_b = self.product(&b.numerator, &a.denominator)?;
        let denominator = self.product(&a.denominator, &b.denominator)?;
        Ok(Fraction::new(&from_a + &from_b, denominator))
    }

    fn with_positive_denominator(&mut self, value: &Fraction) -> Step<Fraction> {
        if self.sign_of_nonzero(&value.denominator)? == Ordering::Greater {
            return Ok(value.clone());
        }
        Ok(Fraction {
            numerator: -&value.numerator,
            denominator: -&value.denominator,
        })
    }

    fn is_below_zero(&mut self, value: &Fraction) -> Step<bool> {
        let value = self.with_positive_denominator(value)?;
        self.is_negative(&value.numerator)
    }

    fn square_root(&mut self, value: &Fraction) -> Step<Polynomial> {
        if self.is_below_zero(value)? {
            return Ok(Polynomial::zero());
        }
        let root = self.call(Kind::FSqrt, std::slice::from_ref(value))?;
        let scaled_square = self.product(&(&root * &root), &value.denominator)?;
        self.facts.add(Fact::at_most(&Polynomial::zero(), &root));
        self.facts
            .add(Fact::equal(&scaled_square, &value.numerator));
        Ok(root)
    }

    /// Of the library's functions, only the range of a few is known.
    fn library_function(&mut self, function: Kind, operands: &[Fraction]) -> Step<Polynomial> {
        let result = self.call(function, operands)?;
        match function {
            Kind::Library(Op::Exp | Op::Exp2 | Op::Cosh) => {
                self.facts.add(Fact::positive(result.clone()))
            }
            Kind::Library(Op::Sin | Op::Cos | Op::Tanh | Op::Erf) => {
                for fact in Bounds::new(-1, 1).facts_of(&result) {
                    self.facts.add(fact);
                }
            }
            _ => {}
        }
        Ok(result)
    }

    /// The unknown result of a function, which is that of an earlier call with the same operands.
    fn call(&mut self, function: Kind, operands: &[Fraction]) -> Step<Polynomial> {
        for earlier in self.reals.calls.clone() {
            if earlier.function == function && self.are_identical(&earlier.operands, operands)? {
                return Ok(earlier.result);
            }
        }

        let result = match function {
            Kind::FWhole(_) => self.facts.new_whole(),
            _ => self.facts.new_real(),
        };
        self.reals.calls.push(Call {
            function,
            operands: operands.to_vec(),
            result: result.clone(),
        });
        Ok(result)
    }

    /// Whether each pair is the same rational function, whatever the facts are.
    fn are_identical(&mut self, left: &[Fraction], right: &[Fraction]) -> Step<bool> {
        let mut are_identical = true;
        for (a, b) in left.iter().zip(right) {
            let difference = self.sum(a, &b.negated())?;
            are_identical &= difference.numerator.is_zero();
        }
        Ok(are_identical)
    }

    fn round(&mut self, rounding: Rounding, value: &Fraction) -> Step<Polynomial> {
        match rounding {
            Rounding::Floor => self.floor(value),
            Rounding::Ceil => Ok(-&self.floor(&value.negated())?),
            Rounding::Trunc if self.is_below_zero(value)? => self.round(Rounding::Ceil, value),
            Rounding::Trunc => self.floor(value),
            Rounding::Round => self.nearest(value),
        }
    }

    /// A whole number with `0 <= value - whole < 1`.
    fn floor(&mut self, value: &Fraction) -> Step<Polynomial> {
        let whole = self.call(Kind::FWhole(Rounding::Floor), std::slice::from_ref(value))?;
        let Fraction {
            numerator: excess,
            denominator,
        } = self.excess_over(&whole, value)?;
        self.facts.add(Fact::at_most(&Polynomial::zero(), &excess));
        self.facts.add(Fact::less(&excess, &denominator));
        Ok(whole)
    }

    /// A whole number with `-1 <= 2 * (value - whole) <= 1`. Which way a tie goes is left open.
    fn nearest(&mut self, value: &Fraction) -> Step<Polynomial> {
        let whole = self.call(Kind::FWhole(Rounding::Round), std::slice::from_ref(value))?;
        let excess = self.excess_over(&whole, value)?;
        let twice = &excess.numerator + &excess.numerator;
        self.facts.add(Fact::at_most(&-&excess.denominator, &twice));
        self.facts.add(Fact::at_most(&twice, &excess.denominator));
        Ok(whole)
    }

    /// `value - whole`, with a positive denominator.
    fn excess_over(&mut self, whole: &Polynomial, value: &Fraction) -> Step<Fraction> {
        let mut excess = self.with_positive_denominator(value)?;
        excess.numerator = &excess.numerator - &self.product(whole, &excess.denominator)?;
        Ok(excess)
    }
}
