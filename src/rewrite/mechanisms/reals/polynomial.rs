//! Polynomials in a few unknowns, which are the parts of an expression that are no sum or product.

use super::draft::{Draft, Shape};
use crate::ir::Scalar;
use crate::rewrite::mechanisms::sum::Factor;
use crate::rewrite::workspace::Workspace;
use std::collections::BTreeMap;

pub const MOST_UNKNOWNS: usize = 12;
const MOST_TERMS: usize = 32;
const HIGHEST_POWER: u8 = 24;
const WIDEST_RATIO: f64 = 1e6;

/// The exponent of each unknown.
pub type Powers = [u8; MOST_UNKNOWNS];

/// The coefficient of each product of powers. None is zero.
#[derive(Clone, Debug, Default)]
pub struct Polynomial(pub BTreeMap<Powers, f64>);

impl Polynomial {
    pub fn number(value: f64) -> Polynomial {
        Polynomial([(Powers::default(), value)].into())
    }

    pub fn is_number(&self) -> bool {
        self.0.keys().all(|powers| *powers == Powers::default())
    }

    /// Adds `other`, multiplied by one term. `None` where the result is too large, leaves the normal numbers, or has a
    /// coefficient in which one part drowns the other: the large part may cancel later, and the small one would be lost.
    pub fn add_multiple(
        &mut self,
        other: &Polynomial,
        (shift, scale): (Powers, f64),
    ) -> Option<()> {
        for (own, &coefficient) in &other.0 {
            let powers: Powers = std::array::from_fn(|at| own[at] + shift[at]);
            let (present, added) = (self.0.remove(&powers).unwrap_or(0.0), coefficient * scale);
            let total = present + added;
            let drowns =
                present != 0.0 && total.abs() > present.abs().min(added.abs()) * WIDEST_RATIO;
            if drowns
                || !added.is_normal()
                || !total.is_finite()
                || powers.iter().any(|&power| power > HIGHEST_POWER)
            {
                return None;
            }
            self.0.extend((total != 0.0).then_some((powers, total)));
        }
        (self.0.len() <= MOST_TERMS).then_some(())
    }

    /// Two sums are multiplied out only if their coefficients have so few digits that no product rounds in `scalar`.
    /// The terms may nearly cancel, and an error in one would then be all that is left.
    pub fn times(&self, other: &Polynomial, scalar: Scalar) -> Option<Polynomial> {
        let digits =
            |value: &f64| f64::MANTISSA_DIGITS - (value.to_bits() | 1 << 52).trailing_zeros();
        let longest =
            |polynomial: &Polynomial| polynomial.0.values().map(digits).max().unwrap_or(0);
        if self.0.len() > 1
            && other.0.len() > 1
            && longest(self) + longest(other) > scalar.precision()
        {
            return None;
        }
        let mut product = Polynomial::default();
        other.0.iter().try_for_each(|(&powers, &coefficient)| {
            product.add_multiple(self, (powers, coefficient))
        })?;
        Some(product)
    }

    /// Long division. `None` if it leaves a remainder.
    pub fn divided_by(&self, divisor: &Polynomial) -> Option<Polynomial> {
        let (mut rest, mut lower, mut quotient) =
            (self.clone(), divisor.clone(), Polynomial::default());
        let (leading_powers, leading) = lower.0.pop_last()?;
        while let Some((powers, coefficient)) = rest.0.pop_last() {
            let scale = coefficient / leading;
            if quotient.0.len() == MOST_TERMS || !scale.is_normal() {
                return None;
            }
            let shift = lowered(&powers, &leading_powers)?;
            rest.add_multiple(&lower, (shift, -scale))?;
            quotient.0.insert(shift, scale);
        }
        Some(quotient)
    }

    /// The number and the sum whose square it multiplies, if the polynomial has that form.
    pub fn as_square(&self) -> Option<(f64, Polynomial)> {
        let (&powers, &factor) = self.0.last_key_value()?;
        if self.0.len() <= 2 || powers.iter().any(|power| power % 2 == 1) {
            return None;
        }
        let mut rest = self.divided_by(&Polynomial::number(factor))?;
        rest.0.remove(&powers)?;
        let leading = powers.map(|power| power / 2);
        let mut root = Polynomial([(leading, 1.0)].into());
        // Each new term t of the root r accounts for 2rt + t² of what is left.
        while let Some((powers, &coefficient)) = rest.0.last_key_value() {
            if root.0.len() >= MOST_UNKNOWNS {
                return None;
            }
            let (shift, scale) = (lowered(powers, &leading)?, coefficient / 2.0);
            let term = Polynomial([(shift, scale)].into());
            rest.add_multiple(&root, (shift, -coefficient))?;
            rest.add_multiple(&term, (shift, -scale))?;
            root.0.insert(shift, scale);
        }
        Some((factor, root))
    }
}

/// One product of powers divided by another, if that leaves no negative exponent.
fn lowered(powers: &Powers, by: &Powers) -> Option<Powers> {
    powers
        .iter()
        .zip(by)
        .all(|(power, by)| power >= by)
        .then(|| std::array::from_fn(|at| powers[at] - by[at]))
}

pub struct Unknowns {
    pub scalar: Scalar,
    pub parts: Vec<Draft>,
    /// Whether one was met twice. Only then can anything merge or cancel.
    pub has_repeat: bool,
}

impl Unknowns {
    pub fn new(scalar: Scalar) -> Unknowns {
        Unknowns {
            scalar,
            parts: Vec::new(),
            has_repeat: false,
        }
    }

    /// `draft`, multiplied out.
    pub fn expand(&mut self, draft: &Draft) -> Option<Polynomial> {
        match &*draft.shape {
            &Shape::Number(value) => Some(Polynomial::number(value)),
            Shape::Sum(terms) => {
                terms
                    .iter()
                    .try_fold(Polynomial::default(), |mut sum, (term, is_subtracted)| {
                        sum.add_multiple(
                            &self.expand(term)?,
                            (Powers::default(), if *is_subtracted { -1.0 } else { 1.0 }),
                        )?;
                        Some(sum)
                    })
            }
            Shape::Product(a, b) => {
                let first = self.expand(a)?;
                self.has_repeat |= a.is(b);
                first.times(
                    &if a.is(b) {
                        first.clone()
                    } else {
                        self.expand(b)?
                    },
                    self.scalar,
                )
            }
            Shape::Quotient(a, b) if b.as_number().is_some() => {
                self.expand(a)?.divided_by(&self.expand(b)?)
            }
            _ => {
                let known = self.parts.iter().position(|part| part.is(draft));
                self.has_repeat |= known.is_some();
                let mut powers = Powers::default();
                *powers.get_mut(known.unwrap_or(self.parts.len()))? = 1;
                self.parts.extend(known.is_none().then(|| draft.clone()));
                Some(Polynomial([(powers, 1.0)].into()))
            }
        }
    }

    pub fn text(&self, work: &Workspace, polynomial: &Polynomial) -> String {
        const MOST_SHOWN: usize = 12;
        let mut text = String::new();
        for (powers, &coefficient) in polynomial.0.iter().rev().take(MOST_SHOWN) {
            let is_plain = coefficient.abs() == 1.0 && *powers != Powers::default();
            let factors = self
                .parts
                .iter()
                .zip(powers)
                .filter(|&(_, &power)| power > 0)
                .map(|(part, &power)| {
                    part.text_as_factor(work)
                        + &if power > 1 {
                            format!(" ** {power}")
                        } else {
                            String::new()
                        }
                });
            let number = (!is_plain).then(|| coefficient.abs().text(self.scalar));
            text += match (text.is_empty(), coefficient < 0.0) {
                (true, false) => "",
                (true, true) => "-",
                (false, false) => " + ",
                (false, true) => " - ",
            };
            text += &number
                .into_iter()
                .chain(factors)
                .collect::<Vec<_>>()
                .join(" * ");
        }
        match polynomial.0.len() {
            0 => 0.0.text(self.scalar),
            1..=MOST_SHOWN => text,
            _ => text + " + …",
        }
    }
}
