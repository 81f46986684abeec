//! Places the constant factors and signs of sums, products, quotients and roots where the fewest are needed.

use super::draft::{Draft, Shape, Term};

/// A factor stays within this range, so that the product of three is still a normal f64.
const SIZES: std::ops::Range<f64> = 1e-100..1e100;

pub fn cheapest(draft: &Draft) -> Draft {
    let [itself, _] = Scaled::of(draft).divided_by(1.0);
    itself
}

/// An expression as `factor · bare`, where `bare` is its cheapest multiple.
struct Scaled {
    source: Draft,
    factor: f64,
    bare: Draft,
    operands: Vec<Scaled>,
}

impl Scaled {
    fn of(source: &Draft) -> Scaled {
        let operands: Vec<Scaled> = match &*source.shape {
            Shape::Whole | Shape::Number(_) => Vec::new(),
            Shape::Sum(terms) => terms.iter().map(|(term, _)| Scaled::of(term)).collect(),
            Shape::Product(a, b) if a.is(b) => vec![Scaled::of(a)],
            Shape::Product(a, b) | Shape::Quotient(a, b) => vec![Scaled::of(a), Scaled::of(b)],
            Shape::Root(a) => vec![Scaled::of(a)],
        };
        let stripped = match (&*source.shape, &operands[..]) {
            (&Shape::Number(value), _) => Some((value, Draft::number(1.0))),
            (Shape::Product(..), [a]) => Some((a.factor * a.factor, a.bare.times(&a.bare))),
            (Shape::Product(..), [a, b]) => Some((a.factor * b.factor, a.bare.times(&b.bare))),
            (Shape::Quotient(..), [a, b]) => Some((a.factor / b.factor, a.bare.over(&b.bare))),
            (Shape::Root(_), [a]) if a.factor > 0.0 => Some((a.factor.sqrt(), a.bare.root())),
            // Dividing a sum by the factor of one term frees that term of its multiplication.
            (Shape::Sum(terms), _) => operands
                .iter()
                .map(|term| term.factor.abs())
                .flat_map(|size| {
                    [size, -size]
                        .into_iter()
                        .zip(sum_divided_by(terms, &operands, size))
                })
                .min_by_key(|(_, bare)| bare.operations),
            _ => None,
        };
        let (factor, bare) = stripped
            .filter(|(factor, _)| SIZES.contains(&factor.abs()))
            .filter(|(_, bare)| bare.operations < source.operations || bare.as_number().is_some())
            .unwrap_or_else(|| (1.0, source.clone()));
        Scaled {
            source: source.clone(),
            factor,
            bare,
            operands,
        }
    }

    /// The cheapest forms of the expression divided by `divisor`, and of their negation.
    fn divided_by(&self, divisor: f64) -> [Draft; 2] {
        let ways_inside = match (&*self.source.shape, &self.operands[..]) {
            _ if !SIZES.contains(&divisor.abs()) => Vec::new(),
            (Shape::Sum(terms), operands) => vec![sum_divided_by(terms, operands, divisor)],
            (Shape::Product(..), [a, b]) => vec![
                a.divided_by(divisor / b.factor).map(|a| a.times(&b.bare)),
                b.divided_by(divisor / a.factor).map(|b| a.bare.times(&b)),
            ],
            (Shape::Quotient(..), [a, b]) => vec![
                a.divided_by(divisor * b.factor).map(|a| a.over(&b.bare)),
                b.divided_by(a.factor / divisor).map(|b| a.bare.over(&b)),
            ],
            (Shape::Root(_), [a]) => {
                let root = a.divided_by(divisor * divisor)[0].root();
                vec![[1.0, -1.0].map(|sign| root.times(&Draft::number(sign * divisor.signum())))]
            }
            _ => Vec::new(),
        };
        [(0, divisor), (1, -divisor)].map(|(side, divisor)| {
            let outside = self.bare.times(&Draft::number(self.factor / divisor));
            let inside = ways_inside.iter().map(|both| &both[side]);
            let ways = (divisor == 1.0)
                .then_some(&self.source)
                .into_iter()
                .chain(inside);
            let best = ways.min_by_key(|way| way.operations);
            best.filter(|best| best.operations <= outside.operations)
                .cloned()
                .unwrap_or(outside)
        })
    }
}

fn sum_divided_by(terms: &[Term], operands: &[Scaled], divisor: f64) -> [Draft; 2] {
    let forms: Vec<[Draft; 2]> = operands
        .iter()
        .map(|term| term.divided_by(divisor))
        .collect();
    [false, true].map(|is_negated| {
        let written = |at: usize, is_subtracted: bool| {
            (
                forms[at][usize::from(is_subtracted ^ terms[at].1 ^ is_negated)].clone(),
                is_subtracted,
            )
        };
        let cheaper = |at: usize| {
            let is_negative = terms[at].1 ^ is_negated ^ (operands[at].factor * divisor < 0.0);
            let [natural, other] =
                [is_negative, !is_negative].map(|is_subtracted| written(at, is_subtracted));
            if other.0.operations < natural.0.operations {
                other
            } else {
                natural
            }
        };
        let mut chosen: Vec<Term> = (0..terms.len()).map(cheaper).collect();
        // A sum that starts with a minus costs a negation, unless a term takes the sign in.
        if chosen.iter().all(|&(_, is_subtracted)| is_subtracted)
            && let Some(at) = (0..terms.len())
                .find(|&at| written(at, false).0.operations == chosen[at].0.operations)
        {
            chosen[at] = written(at, false);
        }
        Draft::sum(chosen)
    })
}
