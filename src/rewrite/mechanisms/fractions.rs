//! Rational functions: brings sums and products of quotients over one divisor, and cancels what divides both sides.
//!
//! `(x * x - y * y) / (x - y)` is `x + y`, by long division. The numerator is kept multiplied out, and the denominator
//! as a list of its factors. Rounding changes, so this needs `real-math`.
//!
//! Invariant: each factor of the denominator is a divisor that the user wrote, so none is zero.

use super::common::draft::{Draft, Shape};
use super::common::polynomial::{Effort, Monomial, Polynomial};
use super::common::redraft::{self, Redraft};
use super::common::unknowns::Unknowns;
use super::common::{horner, scaling};
use super::{Mechanism, Stage};
use crate::ir::Op::{Add, Div, Mul, Sub};
use crate::rewrite::workspace::{Proposal, Site, Workspace};

pub static MECHANISM: Mechanism = Mechanism::new(
    "fractions",
    "Quotients can go over one divisor, and what divides both sides cancels.",
    &[Stage::AfterRules.on(&[Add, Sub, Mul, Div], join)],
);

const MOST_DIVISORS: usize = 6;

#[derive(Clone)]
struct Fraction {
    above: Polynomial<f64>,
    below: Vec<Draft<f64>>,
}

struct Working {
    unknowns: Unknowns<f64>,
    joined: Fraction,
    has_cancelled: bool,
}

fn join(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let needs = redraft::real_laws(work, site.node)?;
    let scalar = work.arena.scalar(site.node);
    let (proposal, working) = redraft::best(work, site, |draft| {
        let mut unknowns = Unknowns::new(scalar, Effort::Speculative);
        let joined = Fraction::of(draft, &mut unknowns)?;
        if joined.below.is_empty() {
            return None;
        }
        let (lowest, has_cancelled) = joined.in_lowest_terms(&mut unknowns)?;
        if !unknowns.has_repeat {
            return None;
        }
        Some(Redraft {
            draft: scaling::cheapest(&lowest),
            working: Working {
                unknowns,
                joined,
                has_cancelled,
            },
        })
    })?;

    Some(proposal.assuming(needs).noting(work, |work| {
        let fraction = working.joined.text(work, &working.unknowns);
        if working.has_cancelled {
            format!("As one fraction it is {fraction}, and a factor of both sides cancels.")
        } else {
            format!("As one fraction it is {fraction}.")
        }
    }))
}

impl Fraction {
    fn whole(above: Polynomial<f64>) -> Fraction {
        Fraction {
            above,
            below: Vec::new(),
        }
    }

    fn of(draft: &Draft<f64>, unknowns: &mut Unknowns<f64>) -> Option<Fraction> {
        let fraction = match &*draft.shape {
            Shape::Sum(terms) => {
                let mut sum = Fraction::whole(unknowns.polynomial([]));
                for term in terms {
                    let fraction = Fraction::of(&term.draft, unknowns)?;
                    sum = sum.plus(fraction, term.sign(), unknowns)?;
                }
                sum
            }
            Shape::Product(a, b) => {
                let first = Fraction::of(a, unknowns)?;
                let second = if a.is(b) {
                    first.clone()
                } else {
                    Fraction::of(b, unknowns)?
                };
                Fraction {
                    above: first.above.times(&second.above)?,
                    below: [first.below, second.below].concat(),
                }
            }
            Shape::Quotient(a, b) => Fraction::of(a, unknowns)?.over(b)?,
            _ => Fraction::whole(unknowns.expand(draft)?),
        };
        (fraction.below.len() <= MOST_DIVISORS).then_some(fraction)
    }

    fn over(mut self, divisor: &Draft<f64>) -> Option<Fraction> {
        match &*divisor.shape {
            Shape::Product(a, b) => return self.over(a)?.over(b),
            &Shape::Number(value) => self.above = self.above.divided_by_number(value)?,
            _ => self.below.push(divisor.clone()),
        }
        (self.below.len() <= MOST_DIVISORS).then_some(self)
    }

    /// `self + sign · other`. Each is first widened by the divisors that only the other has.
    fn plus(
        mut self,
        mut other: Fraction,
        sign: f64,
        unknowns: &mut Unknowns<f64>,
    ) -> Option<Fraction> {
        let mut only_own = self.below.clone();
        for divisor in other.below {
            if let Some(position) = only_own.iter().position(|own| own.is(&divisor)) {
                only_own.remove(position);
                unknowns.has_repeat = true;
            } else {
                self.above = self.above.times(&unknowns.expand(&divisor)?)?;
                self.below.push(divisor);
            }
        }
        for divisor in only_own {
            other.above = other.above.times(&unknowns.expand(&divisor)?)?;
        }
        self.above
            .add_multiple(&other.above, Monomial::number(sign))?;
        Some(self)
    }

    /// The fraction as a draft, and whether anything cancelled.
    fn in_lowest_terms(&self, unknowns: &mut Unknowns<f64>) -> Option<(Draft<f64>, bool)> {
        let mut above = self.above.clone();
        let mut below = Draft::number(1.0);
        let mut has_cancelled = false;
        for divisor in &self.below {
            let expanded = unknowns.expand(divisor)?;
            if let Some(quotient) = above.divided_by(&expanded) {
                above = quotient;
                has_cancelled = true;
            } else if !above.is_number()
                && let Some(quotient) = expanded.divided_by(&above)
            {
                above = unknowns.polynomial([Monomial::number(1.0)]);
                below = below.times(&horner::nest(&quotient, unknowns));
                has_cancelled = true;
            } else {
                below = below.times(divisor);
            }
        }
        let above = horner::nest(&above, unknowns);
        Some((above.over(&below), has_cancelled))
    }

    fn text(&self, work: &Workspace, unknowns: &Unknowns<f64>) -> String {
        let mut above = unknowns.text(work, &self.above);
        if self.above.len() > 1 {
            above = format!("({above})");
        }
        let factors = self.below.iter().map(|factor| factor.text_as_factor(work));
        let below = factors.collect::<Vec<_>>().join(" * ");
        if self.below.len() > 1 {
            format!("{above} / ({below})")
        } else {
            format!("{above} / {below}")
        }
    }
}
