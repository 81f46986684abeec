//! Real numbers as quotients of polynomials.

use super::facts::{Relation, at_most, less};
use super::integers::ends;
use super::polynomial::Polynomial;
use super::{Path, Step};
use crate::ir::Op;
use crate::prove::term::{Kind, Sign, Term};
use num_integer::Integer;
use num_rational::BigRational;

/// The divisor is not zero on the path.
#[derive(Clone, Debug)]
pub(super) struct Fraction {
    dividend: Polynomial,
    divisor: Polynomial,
}

impl Fraction {
    fn new(dividend: Polynomial, divisor: Polynomial) -> Fraction {
        let common = dividend.content().gcd(&divisor.content());
        Fraction {
            dividend: dividend.divided(&common),
            divisor: divisor.divided(&common),
        }
    }

    fn negated(&self) -> Fraction {
        Fraction {
            dividend: -&self.dividend,
            divisor: self.divisor.clone(),
        }
    }
}

impl From<Polynomial> for Fraction {
    fn from(dividend: Polynomial) -> Fraction {
        Fraction {
            dividend,
            divisor: Polynomial::constant(1),
        }
    }
}

impl Path<'_> {
    pub(super) fn compare_reals(&mut self, kind: Kind, a: Term, b: Term) -> Step<bool> {
        let (a, b) = (self.real(a)?, self.real(b)?);
        let difference = self.sum(&a, &b.negated())?;
        if kind == Kind::FLess {
            self.is_below_zero(&difference)
        } else {
            self.is_zero(&difference.dividend)
        }
    }

    pub(super) fn real_to_integer(
        &mut self,
        term: Term,
        sign: Sign,
        width: u32,
    ) -> Step<Polynomial> {
        let value = self.real(term)?;
        let (whole, [least, greatest]) = (self.whole(Op::Trunc, &value)?, ends(sign, width));
        Ok(if self.is_less(&whole, &least)? {
            least
        } else if self.is_less(&greatest, &whole)? {
            greatest
        } else {
            whole
        })
    }

    fn real(&mut self, term: Term) -> Step<Fraction> {
        if let Some(known) = self.known.reals.get(&term) {
            return Ok(known.clone());
        }
        let node = &self.terms[term];
        let value = match node.kind {
            Kind::Const(bits) => {
                let (dividend, divisor) = BigRational::from_float(f64::from_bits(bits))
                    .unwrap_or_default()
                    .into_raw();
                Fraction {
                    dividend: Polynomial::constant(dividend),
                    divisor: Polynomial::constant(divisor),
                }
            }
            Kind::Input(_) | Kind::ToReal => self.facts.unbounded_atom(false).into(),
            Kind::FromInt(sign) => self.number(node.args[0], sign)?.into(),
            Kind::Select => {
                let arm = self.chosen_arm(term)?;
                self.real(arm)?
            }
            kind => {
                let operands = node
                    .args
                    .iter()
                    .map(|&arg| self.real(arg))
                    .collect::<Step<Vec<_>>>()?;
                self.operation(kind, operands)?
            }
        };
        self.known.reals.insert(term, value.clone());
        Ok(value)
    }

    /// What has no real value is 0 here. The formula says elsewhere that it is undefined.
    fn operation(&mut self, kind: Kind, operands: Vec<Fraction>) -> Step<Fraction> {
        let (a, b, zero) = (
            &operands[0],
            &operands[operands.len() - 1],
            Polynomial::default(),
        );
        Ok(match kind {
            Kind::FAbs if !self.is_below_zero(a)? => a.clone(),
            Kind::FNeg | Kind::FAbs => a.negated(),
            Kind::FAdd => self.sum(a, b)?,
            Kind::FMul => Fraction::new(
                self.product(&a.dividend, &b.dividend)?,
                self.product(&a.divisor, &b.divisor)?,
            ),
            Kind::FDiv if self.is_zero(&b.dividend)? => zero.into(),
            Kind::FDiv => Fraction::new(
                self.product(&a.dividend, &b.divisor)?,
                self.product(&a.divisor, &b.dividend)?,
            ),
            Kind::FWhole(op) => self.whole(op, a)?.into(),
            Kind::FSqrt if self.is_below_zero(a)? => zero.into(),
            Kind::FSqrt => {
                let root = self.call(kind, &operands)?;
                let square = self.product(&(&root * &root), &a.divisor)?;
                self.facts.add(at_most(&zero, &root));
                self.facts.add((&square - &a.dividend, Relation::Zero));
                root.into()
            }
            _ => {
                let (result, one) = (self.call(kind, &operands)?, Polynomial::constant(1));
                let known = match kind {
                    Kind::Library(Op::Exp | Op::Exp2) => vec![less(&zero, &result)],
                    Kind::Library(Op::Sin | Op::Cos) => {
                        vec![at_most(&-&one, &result), at_most(&result, &one)]
                    }
                    _ => Vec::new(),
                };
                known.into_iter().for_each(|fact| self.facts.add(fact));
                result.into()
            }
        })
    }

    fn sum(&mut self, a: &Fraction, b: &Fraction) -> Step<Fraction> {
        self.charge(a.dividend.size() + b.dividend.size())?;
        if a.divisor == b.divisor {
            return Ok(Fraction::new(&a.dividend + &b.dividend, a.divisor.clone()));
        }
        let dividend =
            &self.product(&a.dividend, &b.divisor)? + &self.product(&b.dividend, &a.divisor)?;
        Ok(Fraction::new(
            dividend,
            self.product(&a.divisor, &b.divisor)?,
        ))
    }

    fn with_positive_divisor(&mut self, value: &Fraction) -> Step<Fraction> {
        let (Fraction { dividend, divisor }, zero) = (value, Polynomial::default());
        let is_positive =
            self.fork(vec![vec![less(&zero, divisor)], vec![less(divisor, &zero)]])? == 0;
        Ok(if is_positive {
            value.clone()
        } else {
            Fraction {
                dividend: -dividend,
                divisor: -divisor,
            }
        })
    }

    fn is_below_zero(&mut self, value: &Fraction) -> Step<bool> {
        let value = self.with_positive_divisor(value)?;
        self.is_negative(&value.dividend)
    }

    /// The unknown result of a function, which is the same for operands that are the same.
    fn call(&mut self, kind: Kind, operands: &[Fraction]) -> Step<Polynomial> {
        for (_, earlier, result) in self
            .known
            .calls
            .clone()
            .into_iter()
            .filter(|call| call.0 == kind)
        {
            let differences = earlier
                .iter()
                .zip(operands)
                .map(|(a, b)| self.sum(a, &b.negated()));
            if differences
                .collect::<Step<Vec<_>>>()?
                .iter()
                .all(|difference| difference.dividend.size() == 0)
            {
                return Ok(result);
            }
        }
        let result = self.facts.unbounded_atom(matches!(kind, Kind::FWhole(_)));
        self.known
            .calls
            .push((kind, operands.to_vec(), result.clone()));
        Ok(result)
    }

    /// `floor`, `ceil`, `trunc` or `round`. Which way a tie rounds is left open.
    fn whole(&mut self, op: Op, value: &Fraction) -> Step<Polynomial> {
        if op == Op::Ceil || op == Op::Trunc && self.is_below_zero(value)? {
            return Ok(-&self.whole(Op::Floor, &value.negated())?);
        }
        let whole = self.call(
            Kind::FWhole(if op == Op::Round { op } else { Op::Floor }),
            std::slice::from_ref(value),
        )?;
        let Fraction { dividend, divisor } = self.with_positive_divisor(value)?;
        let excess = &dividend - &self.product(&whole, &divisor)?;
        let bounds = if op == Op::Round {
            let twice = &excess + &excess;
            [at_most(&-&divisor, &twice), at_most(&twice, &divisor)]
        } else {
            [
                at_most(&Polynomial::default(), &excess),
                less(&excess, &divisor),
            ]
        };
        bounds.into_iter().for_each(|fact| self.facts.add(fact));
        Ok(whole)
    }
}
