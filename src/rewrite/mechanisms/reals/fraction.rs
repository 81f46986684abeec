//! Brings sums and products of quotients over one divisor, and cancels what divides both sides.

use super::draft::{Draft, Shape};
use super::horner;
use super::polynomial::{Polynomial, Powers, Unknowns};
use crate::rewrite::workspace::Workspace;

const MOST_DIVISORS: usize = 6;

pub struct Fraction {
    pub above: Polynomial,
    /// Factors of the divisors that were written, so none is zero.
    pub below: Vec<Draft>,
}

impl Fraction {
    pub fn of(draft: &Draft, unknowns: &mut Unknowns) -> Option<Fraction> {
        let fraction = match &*draft.shape {
            Shape::Sum(terms) => {
                let zero = Fraction {
                    above: Polynomial::default(),
                    below: Vec::new(),
                };
                terms.iter().try_fold(zero, |sum, (term, is_subtracted)| {
                    sum.plus(
                        Fraction::of(term, unknowns)?,
                        if *is_subtracted { -1.0 } else { 1.0 },
                        unknowns,
                    )
                })?
            }
            Shape::Product(a, b) => {
                let first = Fraction::of(a, unknowns)?;
                let other = if a.is(b) {
                    None
                } else {
                    Some(Fraction::of(b, unknowns)?)
                };
                let second = other.as_ref().unwrap_or(&first);
                let above = first.above.times(&second.above, unknowns.scalar)?;
                Fraction {
                    above,
                    below: [&first.below[..], &second.below].concat(),
                }
            }
            Shape::Quotient(a, b) => Fraction::of(a, unknowns)?.over(b)?,
            _ => Fraction {
                above: unknowns.expand(draft)?,
                below: Vec::new(),
            },
        };
        (fraction.below.len() <= MOST_DIVISORS).then_some(fraction)
    }

    fn over(mut self, divisor: &Draft) -> Option<Fraction> {
        match &*divisor.shape {
            Shape::Product(a, b) => return self.over(a)?.over(b),
            &Shape::Number(value) => {
                self.above = self.above.divided_by(&Polynomial::number(value))?
            }
            _ => self.below.push(divisor.clone()),
        }
        (self.below.len() <= MOST_DIVISORS).then_some(self)
    }

    /// Each side is widened by the divisors that only the other has.
    fn plus(mut self, mut other: Fraction, sign: f64, unknowns: &mut Unknowns) -> Option<Fraction> {
        let mut only_own = self.below.clone();
        for divisor in other.below {
            if let Some(at) = only_own.iter().position(|own| own.is(&divisor)) {
                only_own.remove(at);
                unknowns.has_repeat = true;
            } else {
                self.above = self
                    .above
                    .times(&unknowns.expand(&divisor)?, unknowns.scalar)?;
                self.below.push(divisor);
            }
        }
        for divisor in only_own {
            other.above = other
                .above
                .times(&unknowns.expand(&divisor)?, unknowns.scalar)?;
        }
        self.above
            .add_multiple(&other.above, (Powers::default(), sign))?;
        Some(self)
    }

    /// Also tells whether anything cancelled.
    pub fn in_lowest_terms(&self, unknowns: &mut Unknowns) -> Option<(Draft, bool)> {
        let (mut above, mut below, mut kept) = (self.above.clone(), Draft::number(1.0), 0);
        for divisor in &self.below {
            let expanded = unknowns.expand(divisor)?;
            if let Some(quotient) = above.divided_by(&expanded) {
                above = quotient;
            } else if let Some(quotient) =
                expanded.divided_by(&above).filter(|_| !above.is_number())
            {
                (above, below) = (
                    Polynomial::number(1.0),
                    below.times(&horner::nest(&quotient, unknowns)),
                );
            } else {
                (below, kept) = (below.times(divisor), kept + 1);
            }
        }
        Some((
            horner::nest(&above, unknowns).over(&below),
            kept < self.below.len(),
        ))
    }

    pub fn text(&self, work: &Workspace, unknowns: &Unknowns) -> String {
        let bracketed =
            |text: String, parts: usize| if parts > 1 { format!("({text})") } else { text };
        let below: Vec<String> = self
            .below
            .iter()
            .map(|factor| factor.text_as_factor(work))
            .collect();
        let above = bracketed(unknowns.text(work, &self.above), self.above.0.len());
        format!("{above} / {}", bracketed(below.join(" * "), below.len()))
    }
}
