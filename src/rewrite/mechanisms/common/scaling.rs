//! Places the constant factors and signs of real arithmetic where the fewest are needed, by dynamic programming.
//!
//! Going up, each part is split into a number and its cheapest multiple: `sqrt(4.0 * x)` is 2 times `sqrt(x)`. Going
//! down, a part is asked for itself divided by a number. It can multiply from outside, or hand the number to an operand,
//! and takes whichever needs fewer operations.

use super::draft::{self, Shape};

type Draft = draft::Draft<f64>;
type Term = draft::Term<f64>;

/// A factor stays within this range, so that the product of three is still a normal `f64`.
const SIZES: std::ops::Range<f64> = 1e-100..1e100;

pub fn cheapest(draft: &Draft) -> Draft {
    Scaled::of(draft).divided_by(1.0).positive
}

/// An expression as `factor · bare`, where `bare` is its cheapest multiple.
struct Scaled {
    source: Draft,
    factor: f64,
    bare: Draft,
    /// A square has only one.
    operands: Vec<Scaled>,
}

/// A form of a value and one of its negation. Either may be the cheaper, so both are worked out at once.
struct BothSigns {
    positive: Draft,
    negative: Draft,
}

impl BothSigns {
    fn new(form: impl Fn(bool) -> Draft) -> BothSigns {
        BothSigns {
            positive: form(false),
            negative: form(true),
        }
    }

    fn get(&self, is_negated: bool) -> &Draft {
        if is_negated {
            &self.negative
        } else {
            &self.positive
        }
    }

    fn map(self, outer: impl Fn(&Draft) -> Draft) -> BothSigns {
        BothSigns::new(|is_negated| outer(self.get(is_negated)))
    }
}

fn signed(number: f64, is_negated: bool) -> f64 {
    if is_negated { -number } else { number }
}

impl Scaled {
    fn of(source: &Draft) -> Scaled {
        let operands = match &*source.shape {
            Shape::Whole | Shape::Number(_) | Shape::Power(..) => Vec::new(),
            Shape::Sum(terms) => terms.iter().map(|term| Scaled::of(&term.draft)).collect(),
            Shape::Product(a, b) if a.is(b) => vec![Scaled::of(a)],
            Shape::Product(a, b) | Shape::Quotient(a, b) => vec![Scaled::of(a), Scaled::of(b)],
            Shape::Root(a) => vec![Scaled::of(a)],
        };
        let mut scaled = Scaled {
            source: source.clone(),
            factor: 1.0,
            bare: source.clone(),
            operands,
        };
        if let Some((factor, bare)) = scaled.stripped()
            && SIZES.contains(&factor.abs())
            && (bare.operations < source.operations || bare.as_number().is_some())
        {
            scaled.factor = factor;
            scaled.bare = bare;
        }
        scaled
    }

    /// A number and a form whose product the source is, from those of its operands.
    fn stripped(&self) -> Option<(f64, Draft)> {
        match (&*self.source.shape, &self.operands[..]) {
            (&Shape::Number(value), _) => Some((value, Draft::number(1.0))),
            (Shape::Product(..), [a]) => Some((a.factor * a.factor, a.bare.times(&a.bare))),
            (Shape::Product(..), [a, b]) => Some((a.factor * b.factor, a.bare.times(&b.bare))),
            (Shape::Quotient(..), [a, b]) => Some((a.factor / b.factor, a.bare.over(&b.bare))),
            (Shape::Root(_), [a]) if a.factor > 0.0 => Some((a.factor.sqrt(), a.bare.root())),
            (Shape::Sum(terms), operands) => {
                // Dividing a sum by the factor of one term frees that term of its multiplication.
                let mut ways = Vec::new();
                for operand in operands {
                    let size = operand.factor.abs();
                    let divided = sum_divided_by(terms, operands, size);
                    ways.push((size, divided.positive));
                    ways.push((-size, divided.negative));
                }
                ways.into_iter().min_by_key(|(_, bare)| bare.operations)
            }
            _ => None,
        }
    }

    /// The cheapest forms of the expression divided by `divisor`.
    fn divided_by(&self, divisor: f64) -> BothSigns {
        let ways_inside = self.divided_inside(divisor);
        BothSigns::new(|is_negated| {
            let divisor = signed(divisor, is_negated);
            let outside = self.bare.times(&Draft::number(self.factor / divisor));

            // Of equally cheap ways the first is taken, so what was written stays.
            let mut ways = Vec::new();
            if divisor == 1.0 {
                ways.push(&self.source);
            }
            ways.extend(ways_inside.iter().map(|both| both.get(is_negated)));
            let mut cheapest = &outside;
            for way in ways.into_iter().rev() {
                if way.operations <= cheapest.operations {
                    cheapest = way;
                }
            }
            cheapest.clone()
        })
    }

    /// The ways in which an operand takes `divisor` in.
    fn divided_inside(&self, divisor: f64) -> Vec<BothSigns> {
        if !SIZES.contains(&divisor.abs()) {
            return Vec::new();
        }
        match (&*self.source.shape, &self.operands[..]) {
            (Shape::Sum(terms), operands) => vec![sum_divided_by(terms, operands, divisor)],
            (Shape::Product(..), [a, b]) => vec![
                a.divided_by(divisor / b.factor).map(|a| a.times(&b.bare)),
                b.divided_by(divisor / a.factor).map(|b| a.bare.times(b)),
            ],
            (Shape::Quotient(..), [a, b]) => vec![
                a.divided_by(divisor * b.factor).map(|a| a.over(&b.bare)),
                b.divided_by(a.factor / divisor).map(|b| a.bare.over(b)),
            ],
            (Shape::Root(_), [a]) => {
                let root = a.divided_by(divisor * divisor).positive.root();
                let sign = |is_negated: bool| Draft::number(signed(divisor.signum(), is_negated));
                vec![BothSigns::new(|is_negated| root.times(&sign(is_negated)))]
            }
            _ => Vec::new(),
        }
    }
}

/// Each term is divided, and then added or subtracted, whichever is cheaper.
fn sum_divided_by(terms: &[Term], operands: &[Scaled], divisor: f64) -> BothSigns {
    let divide = |operand: &Scaled| operand.divided_by(divisor);
    let forms: Vec<BothSigns> = operands.iter().map(divide).collect();

    BothSigns::new(|is_negated| {
        let counts_negative = |position: usize| terms[position].is_subtracted != is_negated;
        let written = |position: usize, is_subtracted: bool| {
            let form = forms[position].get(is_subtracted != counts_negative(position));
            form.clone().into_term(is_subtracted)
        };

        let mut chosen = Vec::new();
        for (position, operand) in operands.iter().enumerate() {
            let is_negative = counts_negative(position) != (operand.factor * divisor < 0.0);
            let natural = written(position, is_negative);
            let other = written(position, !is_negative);
            let is_other_cheaper = other.draft.operations < natural.draft.operations;
            chosen.push(if is_other_cheaper { other } else { natural });
        }

        // A sum that starts with a minus costs a negation, unless a term takes the sign in.
        if chosen.iter().all(|term| term.is_subtracted) {
            for (position, term) in chosen.iter_mut().enumerate() {
                let added = written(position, false);
                if added.draft.operations == term.draft.operations {
                    *term = added;
                    break;
                }
            }
        }
        Draft::sum(chosen)
    })
}
