//! Writes a polynomial by Horner's scheme: what several terms have is taken out of them, again and again.

use super::draft::{Draft, Term};
use super::polynomial::{Polynomial, Powers, Unknowns};

type Terms = [(Powers, f64)];

pub fn nest(polynomial: &Polynomial, unknowns: &Unknowns) -> Draft {
    if let Some((factor, root)) = polynomial.as_square() {
        let root = nest(&root, unknowns);
        return root.times(&root).times(&Draft::number(factor));
    }
    let terms: Vec<(Powers, f64)> = polynomial
        .0
        .iter()
        .rev()
        .map(|(&powers, &factor)| (powers, factor))
        .collect();
    Draft::sum(
        Writer {
            unknowns: &unknowns.parts,
            looks_ahead: true,
        }
        .summands(&terms),
    )
}

#[derive(Clone, Copy)]
struct Writer<'a> {
    unknowns: &'a [Draft],
    /// Whether it tries each unknown before it picks one. Otherwise it takes the one that most terms have.
    looks_ahead: bool,
}

impl Writer<'_> {
    fn summands(self, terms: &Terms) -> Vec<Term> {
        let users = |&unknown: &usize| {
            terms
                .iter()
                .filter(|(powers, _)| powers[unknown] > 0)
                .count()
        };
        let shared = (0..self.unknowns.len()).filter(|unknown| users(unknown) > 1);
        let chosen = if self.looks_ahead {
            let hasty = Writer {
                looks_ahead: false,
                ..self
            };
            shared.min_by_key(|&unknown| Draft::sum(hasty.taking_out(unknown, terms)).operations)
        } else {
            shared.min_by_key(|unknown| std::cmp::Reverse(users(unknown)))
        };
        chosen.map_or_else(
            || self.unrelated(terms),
            |unknown| self.taking_out(unknown, terms),
        )
    }

    /// Takes all that they have in common out of the terms that have `unknown`.
    fn taking_out(self, unknown: usize, terms: &Terms) -> Vec<Term> {
        let (mut inner, rest): (Vec<_>, Vec<_>) = terms
            .iter()
            .copied()
            .partition(|(powers, _)| powers[unknown] > 0);
        let common: Powers = std::array::from_fn(|at| {
            inner
                .iter()
                .map(|(powers, _)| powers[at])
                .min()
                .unwrap_or(0)
        });
        let is_subtracted = inner.iter().all(|&(_, factor)| factor < 0.0);
        for (powers, factor) in &mut inner {
            *powers = std::array::from_fn(|at| powers[at] - common[at]);
            *factor = if is_subtracted { -*factor } else { *factor };
        }
        let product = self
            .product(&common)
            .times(&Draft::sum(self.summands(&inner)));
        [(product, is_subtracted)]
            .into_iter()
            .chain(self.summands(&rest))
            .collect()
    }

    /// Terms with no unknown in common. Those whose coefficients are of one size share a multiplication.
    fn unrelated(self, terms: &Terms) -> Vec<Term> {
        let mut groups: Vec<(f64, Vec<Term>)> = Vec::new();
        for (powers, factor) in terms {
            let (product, size) = (self.product(powers), factor.abs());
            let is_number = product.as_number().is_some();
            match groups
                .iter_mut()
                .find(|(own, _)| own.abs() == size && size != 1.0 && !is_number)
            {
                Some((own, members)) => members.push((product, own != factor)),
                None => groups.push((*factor, vec![(product, false)])),
            }
        }
        let multiple = |(factor, members): (f64, _)| {
            (
                Draft::sum(members).times(&Draft::number(factor.abs())),
                factor < 0.0,
            )
        };
        groups.into_iter().map(multiple).collect()
    }

    /// The powers multiplied together, by repeated squaring.
    fn product(self, powers: &Powers) -> Draft {
        (0..u8::BITS)
            .rev()
            .fold(Draft::number(1.0), |product, bit| {
                let factors = self
                    .unknowns
                    .iter()
                    .zip(powers)
                    .filter(|&(_, power)| power >> bit & 1 == 1);
                factors.fold(product.times(&product), |product, (unknown, _)| {
                    product.times(unknown)
                })
            })
    }
}
