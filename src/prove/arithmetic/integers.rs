//! Bit-vectors as whole numbers.

use super::facts::{Bounds, Relation, at_most, less};
use super::polynomial::Polynomial;
use super::{Path, Step, Stop};
use crate::prove::compute::int_type;
use crate::prove::term::{Kind, REAL, Sign, Term, mask, signed};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed};

fn range(sign: Sign, width: u32) -> Bounds {
    let scalar = int_type(sign, width);
    (scalar.least().into(), scalar.greatest().into())
}

pub(super) fn ends(sign: Sign, width: u32) -> [Polynomial; 2] {
    <[BigInt; 2]>::from(range(sign, width)).map(Polynomial::constant)
}

fn power_of_two(exponent: u32) -> Polynomial {
    Polynomial::constant(BigInt::one() << exponent)
}

impl Path<'_> {
    pub(super) fn compare_integers(&mut self, kind: Kind, a: Term, b: Term) -> Step<bool> {
        let sign = match kind {
            Kind::Less(sign) => sign,
            Kind::ProductFits => Sign::Signed,
            _ => self.usual_sign,
        };
        let (width, a, b) = (
            self.terms.width(a),
            self.number(a, sign)?,
            self.number(b, sign)?,
        );
        match kind {
            Kind::Less(_) => self.is_less(&a, &b),
            Kind::ProductFits => {
                let (product, [least, greatest]) = (self.product(&a, &b)?, ends(sign, width));
                Ok(!self.is_less(&product, &least)? && !self.is_less(&greatest, &product)?)
            }
            _ => self.is_zero(&(&a - &b)),
        }
    }

    /// The number that `term` stands for, read with `sign`.
    pub(super) fn number(&mut self, term: Term, sign: Sign) -> Step<Polynomial> {
        let width = self.terms.width(term);
        if width == 1 {
            return Ok(Polynomial::constant(u8::from(self.truth(term)?)));
        }
        let key = (self.residue(term)?, sign, width);
        if let Some(known) = self.known.wrapped.get(&key) {
            return Ok(known.clone());
        }
        let number = self.wrap(&key.0, sign, width)?;
        self.known.wrapped.insert(key, number.clone());
        Ok(number)
    }

    /// `residue`, less the multiple of 2 to the width that brings it into range.
    fn wrap(&mut self, residue: &Polynomial, sign: Sign, width: u32) -> Step<Polynomial> {
        let ([least, greatest], modulus) = (ends(sign, width), power_of_two(width));
        let within =
            |number: &Polynomial| vec![at_most(&least, number), at_most(number, &greatest)];
        let bounds = self.facts.bounds(residue).map(|(low, high)| {
            [low, high].map(|end| (end - range(sign, width).0).div_floor(&(BigInt::one() << width)))
        });
        if let Some([low, high]) = bounds
            .as_ref()
            .filter(|[low, high]| high - low <= BigInt::from(2))
        {
            let turns = std::iter::successors(Some(low.clone()), |turn| Some(turn + 1))
                .take_while(|turn| turn <= high);
            let mut numbers: Vec<_> = turns
                .map(|turn| residue - &(&Polynomial::constant(turn) * &modulus))
                .collect();
            let taken = self.fork(numbers.iter().map(within).collect())?;
            return Ok(numbers.swap_remove(taken));
        }
        if self.fork(vec![
            within(residue),
            vec![less(residue, &least)],
            vec![less(&greatest, residue)],
        ])? == 0
        {
            return Ok(residue.clone());
        }
        let (turns, number) = (
            self.facts.unbounded_atom(true),
            self.facts.whole_atom(range(sign, width)),
        );
        self.facts
            .add((&(residue - &number) - &(&turns * &modulus), Relation::Zero));
        Ok(number)
    }

    /// A number that equals `term` modulo 2 to its width.
    fn residue(&mut self, term: Term) -> Step<Polynomial> {
        if let Some(known) = self.known.residues.get(&term) {
            return Ok(known.clone());
        }
        let residue = self.work_out(term)?;
        self.charge(residue.size())?;
        self.known.residues.insert(term, residue.clone());
        Ok(residue)
    }

    fn work_out(&mut self, term: Term) -> Step<Polynomial> {
        let (terms, node) = (self.terms, &self.terms[term]);
        let width = node.width;
        let is_low_mask = |bits: u64| bits & bits.wrapping_add(1) == 0;
        Ok(match (node.kind, &node.args[..]) {
            (Kind::Const(bits), _) if self.usual_sign == Sign::Unsigned => {
                Polynomial::constant(bits)
            }
            (Kind::Const(bits), _) => Polynomial::constant(signed(bits, width)),
            (Kind::Add, &[a, b]) => &self.residue(a)? + &self.residue(b)?,
            (Kind::Sub, &[a, b]) => &self.residue(a)? - &self.residue(b)?,
            (Kind::Not, &[a]) => &Polynomial::constant(-1) - &self.residue(a)?,
            (Kind::Mul, &[a, b]) => {
                let (a, b) = (
                    self.number(a, self.usual_sign)?,
                    self.number(b, self.usual_sign)?,
                );
                self.product(&a, &b)?
            }
            (Kind::Shl, &[a, count]) => {
                let (a, power) = (self.residue(a)?, self.power(count));
                self.product(&a, &power)?
            }
            (Kind::Shr(sign), &[a, count]) => {
                let (a, power) = (self.number(a, sign)?, self.power(count));
                let [quotient, _] = self.floor_division(a, power)?;
                quotient
            }
            (Kind::MulHigh(sign), &[a, b]) => {
                let (a, b) = (self.number(a, sign)?, self.number(b, sign)?);
                let product = self.product(&a, &b)?;
                let [quotient, _] = self.floor_division(product, power_of_two(width))?;
                quotient
            }
            (Kind::And, &[a, b])
                if terms
                    .value(b)
                    .is_some_and(|bits| is_low_mask(bits) || is_low_mask(!bits & mask(width))) =>
            {
                let (bits, a) = (
                    terms.value(b).unwrap_or(0),
                    self.number(a, self.usual_sign)?,
                );
                let low_bits = if is_low_mask(bits) {
                    bits.trailing_ones()
                } else {
                    bits.trailing_zeros()
                };
                let [_, low] = self.floor_division(a.clone(), power_of_two(low_bits))?;
                if is_low_mask(bits) { low } else { &a - &low }
            }
            (Kind::Div(sign) | Kind::Rem(sign), &[a, b]) => {
                let (a, b) = (self.number(a, sign)?, self.number(b, sign)?);
                let [quotient, remainder] = self.truncating_division(a, b)?;
                if node.kind == Kind::Div(sign) {
                    quotient
                } else {
                    remainder
                }
            }
            (Kind::Extend(sign), &[a]) => self.number(a, sign)?,
            (Kind::Truncate | Kind::Binomial(1), &[a]) => self.residue(a)?,
            (Kind::Select, _) => {
                let arm = self.chosen_arm(term)?;
                self.residue(arm)?
            }
            (Kind::ToInt(sign), &[a]) if terms.width(a) == REAL => {
                self.real_to_integer(a, sign, width)?
            }
            (Kind::Popcount | Kind::Clz, _) => self.facts.whole_atom((0.into(), width.into())),
            _ => self.facts.whole_atom(range(self.usual_sign, width)),
        })
    }

    /// 2 to the power of a shift count. Of one that is no constant, only the range is known.
    fn power(&mut self, count: Term) -> Polynomial {
        let width = self.terms.width(count);
        match self.terms.value(count) {
            Some(bits) => power_of_two(bits as u32 % width),
            None => {
                let new = || {
                    self.facts
                        .whole_atom((BigInt::one(), BigInt::one() << (width - 1)))
                };
                self.known
                    .powers_of_two
                    .entry(count)
                    .or_insert_with(new)
                    .clone()
            }
        }
    }

    fn truncating_division(&mut self, a: Polynomial, b: Polynomial) -> Step<[Polynomial; 2]> {
        let zero = Polynomial::default();
        let b_is_negative = match self.fork(vec![
            vec![less(&zero, &b)],
            vec![less(&b, &zero)],
            vec![(b.clone(), Relation::Zero)],
        ])? {
            2 => return Ok([zero.clone(), zero]),
            taken => taken == 1,
        };
        let a_is_negative = self.is_negative(&a)?;
        let negate_if = |negate: bool, value: Polynomial| if negate { -&value } else { value };
        let size = negate_if(a_is_negative, a);
        let [quotient, remainder] =
            self.floor_division(size.clone(), negate_if(b_is_negative, b))?;
        [
            at_most(&zero, &quotient),
            at_most(&(&quotient + &remainder), &size),
        ]
        .into_iter()
        .for_each(|fact| self.facts.add(fact));
        Ok([
            negate_if(a_is_negative != b_is_negative, quotient),
            negate_if(a_is_negative, remainder),
        ])
    }

    /// The quotient and the remainder for a divisor that is positive on this path. Both are below 2 to the 128th.
    fn floor_division(&mut self, a: Polynomial, b: Polynomial) -> Step<[Polynomial; 2]> {
        let key = [a, b];
        if let Some(known) = self.known.divisions.get(&key) {
            return Ok(known.clone());
        }
        let [a, b] = &key;
        let widest = || (-(BigInt::one() << 128u32), BigInt::one() << 128u32);
        let [(a_least, a_greatest), (b_least, b_greatest)] =
            [a, b].map(|value| self.facts.bounds(value).unwrap_or_else(widest));
        if !b_greatest.is_positive() {
            return Err(Stop::Closed);
        }
        let b_least = b_least.max(BigInt::one());
        let least = a_least.div_floor(if a_least.is_negative() {
            &b_least
        } else {
            &b_greatest
        });
        let greatest = a_greatest.div_floor(if a_greatest.is_negative() {
            &b_greatest
        } else {
            &b_least
        });
        let (quotient, remainder) = (
            self.facts.whole_atom((least, greatest)),
            self.facts.whole_atom((0.into(), b_greatest - 1)),
        );
        let multiple = self.product(&quotient, b)?;
        self.facts
            .add((&(a - &multiple) - &remainder, Relation::Zero));
        self.facts.add(less(&remainder, b));
        self.known
            .divisions
            .insert(key, [quotient.clone(), remainder.clone()]);
        Ok([quotient, remainder])
    }
}
