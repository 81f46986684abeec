//! Bit-vectors as whole numbers, which is known as int-blasting.
//!
//! A term has a residue: a polynomial that equals it modulo 2 to its width. Sums need no more than
//! that, so the residue of `a + b` is the sum of theirs. A comparison or a division needs the
//! term's number, which is the residue brought into the type's range, and that forks. For `u8`,
//! the number of `a + b` is `a + b` on one path and `a + b - 256` on the other.
//!
//! A division makes two new unknowns, with `a = q * b + r` and `0 <= r < b`. An operation with no
//! such reading, such as `a ^ b`, is an unknown of which only the range is known.

use super::Polynomial;
use super::facts::{Bounds, Fact};
use super::path::{Branch, Path, Step, Stop};
use crate::prove::term::{Kind, Sign, Term, int_type, mask, signed};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed};
use rustc_hash::FxHashMap;
use std::cmp::Ordering;

/// A residue gets a branch for each number of wraps that it can have, up to this many branches.
const MOST_WRAP_BRANCHES: u32 = 3;

/// What has been worked out of the integers on a path.
#[derive(Default)]
pub struct KnownIntegers {
    residues: FxHashMap<Term, Polynomial>,
    /// The number for each residue, sign and width.
    numbers: FxHashMap<(Polynomial, Sign, u32), Polynomial>,
    /// By dividend and divisor.
    divisions: FxHashMap<(Polynomial, Polynomial), Division>,
    /// 2 to the power of each shift count that is no constant.
    powers_of_two: FxHashMap<Term, Polynomial>,
}

#[derive(Clone)]
struct Division {
    quotient: Polynomial,
    remainder: Polynomial,
}

/// The numbers of an integer type.
pub fn range(sign: Sign, width: u32) -> Bounds {
    let scalar = int_type(sign, width);
    Bounds::new(scalar.least(), scalar.greatest())
}

fn power_of_two(exponent: u32) -> BigInt {
    BigInt::one() << exponent
}

/// Whether the set bits are the lowest ones, as in `0b0111`.
fn is_low_mask(bits: u64) -> bool {
    bits & bits.wrapping_add(1) == 0
}

impl Path<'_, '_> {
    pub fn integers_are_equal(&mut self, a: Term, b: Term) -> Step<bool> {
        let a = self.number(a, self.usual_sign)?;
        let b = self.number(b, self.usual_sign)?;
        self.is_zero(&(&a - &b))
    }

    pub fn integer_is_less(&mut self, sign: Sign, a: Term, b: Term) -> Step<bool> {
        let a = self.number(a, sign)?;
        let b = self.number(b, sign)?;
        self.is_less(&a, &b)
    }

    pub fn product_fits(&mut self, a: Term, b: Term) -> Step<bool> {
        let range = range(Sign::Signed, self.terms.width(a));
        let product = self.exact_product(Sign::Signed, a, b)?;
        if self.is_less(&product, &Polynomial::constant(range.least))? {
            return Ok(false);
        }
        let is_above = self.is_less(&Polynomial::constant(range.greatest), &product)?;
        Ok(!is_above)
    }

    /// The product of the numbers of two terms, before it wraps.
    fn exact_product(&mut self, sign: Sign, a: Term, b: Term) -> Step<Polynomial> {
        let a = self.number(a, sign)?;
        let b = self.number(b, sign)?;
        self.product(&a, &b)
    }

    /// The number that `term` stands for when it is read with `sign`.
    pub fn number(&mut self, term: Term, sign: Sign) -> Step<Polynomial> {
        let width = self.terms.width(term);
        if width == 1 {
            let is_true = self.truth(term)?;
            return Ok(Polynomial::constant(u8::from(is_true)));
        }

        let key = (self.residue(term)?, sign, width);
        if let Some(known) = self.integers.numbers.get(&key) {
            return Ok(known.clone());
        }
        let (residue, ..) = &key;
        let number = self.wrap(residue, sign, width)?;
        self.integers.numbers.insert(key, number.clone());
        Ok(number)
    }

    /// `residue`, less the multiple of 2 to the width that brings it into range.
    fn wrap(&mut self, residue: &Polynomial, sign: Sign, width: u32) -> Step<Polynomial> {
        let range = range(sign, width);
        let modulus = power_of_two(width);

        if let Some(bounds) = self.facts.bounds(residue) {
            let wraps_at = |value: BigInt| (value - &range.least).div_floor(&modulus);
            let fewest_wraps = wraps_at(bounds.least);
            let most_wraps = wraps_at(bounds.greatest);
            if &most_wraps - &fewest_wraps < BigInt::from(MOST_WRAP_BRANCHES) {
                let mut branches = Vec::new();
                let mut wraps = fewest_wraps;
                while wraps <= most_wraps {
                    let number = residue - &Polynomial::constant(&wraps * &modulus);
                    branches.push(Branch::new(range.facts_of(&number), number));
                    wraps += 1;
                }
                return self.fork(branches);
            }
        }

        if self.is_within(residue, &range)? {
            return Ok(residue.clone());
        }
        // The residue wraps an unknown number of times.
        let wraps = self.facts.new_whole();
        let number = self.facts.new_whole_within(range);
        let excess = &wraps * &Polynomial::constant(modulus);
        self.facts.add(Fact::equal(&(residue - &number), &excess));
        Ok(number)
    }

    fn is_within(&mut self, value: &Polynomial, range: &Bounds) -> Step<bool> {
        let least = Polynomial::constant(range.least.clone());
        let greatest = Polynomial::constant(range.greatest.clone());
        self.fork(vec![
            Branch::new(range.facts_of(value), true),
            Branch::new([Fact::less(value, &least)], false),
            Branch::new([Fact::less(&greatest, value)], false),
        ])
    }

    /// A polynomial that equals `term` modulo 2 to its width.
    fn residue(&mut self, term: Term) -> Step<Polynomial> {
        if let Some(known) = self.integers.residues.get(&term) {
            return Ok(known.clone());
        }
        let residue = self.residue_of_operation(term)?;
        self.charge(residue.size())?;
        self.integers.residues.insert(term, residue.clone());
        Ok(residue)
    }

    fn residue_of_operation(&mut self, term: Term) -> Step<Polynomial> {
        let node = &self.terms[term];
        let width = node.width;
        let residue = match (node.kind, &node.args[..]) {
            (Kind::Const(bits), _) => match self.usual_sign {
                Sign::Unsigned => Polynomial::constant(bits),
                Sign::Signed => Polynomial::constant(signed(bits, width)),
            },
            (Kind::Add, &[a, b]) => &self.residue(a)? + &self.residue(b)?,
            (Kind::Sub, &[a, b]) => &self.residue(a)? - &self.residue(b)?,
            (Kind::Not, &[a]) => &Polynomial::constant(-1) - &self.residue(a)?,
            (Kind::Mul, &[a, b]) => self.exact_product(self.usual_sign, a, b)?,
            (Kind::MulHigh(sign), &[a, b]) => {
                let product = self.exact_product(sign, a, b)?;
                let modulus = Polynomial::constant(power_of_two(width));
                self.floor_division(product, modulus)?.quotient
            }
            (Kind::Div(sign), &[a, b]) => self.truncating_division(sign, a, b)?.quotient,
            (Kind::Rem(sign), &[a, b]) => self.truncating_division(sign, a, b)?.remainder,
            (Kind::Shl, &[a, count]) => {
                let shifted = self.residue(a)?;
                let factor = self.shift_factor(count);
                self.product(&shifted, &factor)?
            }
            (Kind::Shr(sign), &[a, count]) => {
                let shifted = self.number(a, sign)?;
                let factor = self.shift_factor(count);
                self.floor_division(shifted, factor)?.quotient
            }
            (Kind::And, &[a, b]) => self.residue_of_and(a, b)?,
            (Kind::Extend(sign), &[a]) => self.number(a, sign)?,
            (Kind::Truncate | Kind::Binomial(1), &[a]) => self.residue(a)?,
            (Kind::Select, _) => {
                let arm = self.chosen_arm(term)?;
                self.residue(arm)?
            }
            (Kind::ToInt(sign), &[a]) if self.terms.is_real(a) => {
                self.real_to_integer(a, range(sign, width))?
            }
            (Kind::OfBits(function), _) if function.is_count() => {
                self.facts.new_whole_within(Bounds::new(0, width))
            }
            _ => self.any_integer(width),
        };
        Ok(residue)
    }

    fn any_integer(&mut self, width: u32) -> Polynomial {
        self.facts.new_whole_within(range(self.usual_sign, width))
    }

    /// `a & 7` is `a mod 8`, and `a & -8` is `a - a mod 8`. Other masks have no reading.
    fn residue_of_and(&mut self, a: Term, b: Term) -> Step<Polynomial> {
        let width = self.terms.width(a);
        match self.terms.value(b) {
            Some(bits) if is_low_mask(bits) => {
                let number = self.number(a, self.usual_sign)?;
                self.low_bits(number, bits.trailing_ones())
            }
            Some(bits) if is_low_mask(!bits & mask(width)) => {
                let number = self.number(a, self.usual_sign)?;
                let cleared = self.low_bits(number.clone(), bits.trailing_zeros())?;
                Ok(&number - &cleared)
            }
            _ => Ok(self.any_integer(width)),
        }
    }

    fn low_bits(&mut self, number: Polynomial, count: u32) -> Step<Polynomial> {
        let modulus = Polynomial::constant(power_of_two(count));
        Ok(self.floor_division(number, modulus)?.remainder)
    }

    /// 2 to the power of a shift count. If that is no constant, only the range is known.
    fn shift_factor(&mut self, count: Term) -> Polynomial {
        let width = self.terms.width(count);
        if let Some(bits) = self.terms.value(count) {
            return Polynomial::constant(power_of_two(bits as u32 % width));
        }
        if let Some(known) = self.integers.powers_of_two.get(&count) {
            return known.clone();
        }
        let bounds = Bounds::new(1, power_of_two(width - 1));
        let factor = self.facts.new_whole_within(bounds);
        self.integers.powers_of_two.insert(count, factor.clone());
        factor
    }

    /// Divides the absolute values, and puts the signs back. A zero divisor gives two zeros.
    fn truncating_division(&mut self, sign: Sign, a: Term, b: Term) -> Step<Division> {
        let zero = Polynomial::zero();
        let a = self.number(a, sign)?;
        let b = self.number(b, sign)?;
        let b_is_negative = match self.sign_of(&b)? {
            Ordering::Less => true,
            Ordering::Greater => false,
            Ordering::Equal => {
                return Ok(Division {
                    quotient: zero.clone(),
                    remainder: zero,
                });
            }
        };
        let a_is_negative = self.is_negative(&a)?;

        let negated_if = |negate: bool, value: Polynomial| if negate { -&value } else { value };
        let dividend = negated_if(a_is_negative, a);
        let divisor = negated_if(b_is_negative, b);
        let Division {
            quotient,
            remainder,
        } = self.floor_division(dividend.clone(), divisor)?;

        // These follow from `a = q * b + r`, but finding them would take a product.
        let sum = &quotient + &remainder;
        self.facts.add(Fact::at_most(&zero, &quotient));
        self.facts.add(Fact::at_most(&sum, &dividend));
        Ok(Division {
            quotient: negated_if(a_is_negative != b_is_negative, quotient),
            remainder: negated_if(a_is_negative, remainder),
        })
    }

    /// Division that rounds down, by a divisor that is positive on this path.
    fn floor_division(&mut self, dividend: Polynomial, divisor: Polynomial) -> Step<Division> {
        let key = (dividend, divisor);
        if let Some(known) = self.integers.divisions.get(&key) {
            return Ok(known.clone());
        }
        let (dividend, divisor) = &key;

        let dividend_bounds = self.bounds_of_operand(dividend);
        let mut divisor_bounds = self.bounds_of_operand(divisor);
        if !divisor_bounds.greatest.is_positive() {
            return Err(Stop::Closed);
        }
        divisor_bounds.least = divisor_bounds.least.max(BigInt::one());

        let quotient_bounds = bounds_of_quotient(&dividend_bounds, &divisor_bounds);
        let remainder_bounds = Bounds::new(0, divisor_bounds.greatest - 1);
        let quotient = self.facts.new_whole_within(quotient_bounds);
        let remainder = self.facts.new_whole_within(remainder_bounds);
        let left_over = dividend - &self.product(&quotient, divisor)?;
        self.facts.add(Fact::equal(&left_over, &remainder));
        self.facts.add(Fact::less(&remainder, divisor));

        let division = Division {
            quotient,
            remainder,
        };
        self.integers.divisions.insert(key, division.clone());
        Ok(division)
    }

    /// No operand of a division is larger than a product of two 64-bit numbers.
    fn bounds_of_operand(&self, value: &Polynomial) -> Bounds {
        let widest = || Bounds::new(-power_of_two(128), power_of_two(128));
        self.facts.bounds(value).unwrap_or_else(widest)
    }
}

/// For a positive divisor. The least divisor takes a quotient farthest from zero.
fn bounds_of_quotient(dividend: &Bounds, divisor: &Bounds) -> Bounds {
    let least = if dividend.least.is_negative() {
        dividend.least.div_floor(&divisor.least)
    } else {
        dividend.least.div_floor(&divisor.greatest)
    };
    let greatest = if dividend.greatest.is_negative() {
        dividend.greatest.div_floor(&divisor.greatest)
    } else {
        dividend.greatest.div_floor(&divisor.least)
    };
    Bounds { least, greatest }
}
