//! Horner's scheme, for several unknowns: what some terms have in common is taken out of them, again and again.
//!
//! `a·x² + b·x + c` is `x * (x * a + b) + c`. With several unknowns, the order in which they are taken out matters. Each
//! is tried as the next one, with a greedy choice for the rest, and the cheapest wins.

use super::draft::{Draft, Term};
use super::polynomial::{Monomial, Polynomial, Powers, Ring};
use super::unknowns::Unknowns;
use std::cmp::Reverse;

/// A cheap way to compute `polynomial`: as a square if it is one, and else by Horner's scheme.
pub fn nest<C: Ring>(polynomial: &Polynomial<C>, unknowns: &Unknowns<C>) -> Draft<C> {
    if let Some((factor, root)) = polynomial.as_square() {
        let root = nest(&root, unknowns);
        return root.times(&root).times(&Draft::number(factor));
    }
    let terms: Vec<_> = polynomial.terms().rev().collect();
    Draft::sum(summands(&terms, unknowns, Choice::Cheapest))
}

/// How the next unknown to take out is chosen.
#[derive(Clone, Copy)]
enum Choice {
    Cheapest,
    InMostTerms,
}

fn summands<C: Ring>(
    terms: &[Monomial<C>],
    unknowns: &Unknowns<C>,
    choice: Choice,
) -> Vec<Term<C>> {
    let users = |unknown: usize| terms.iter().filter(|term| term.powers[unknown] > 0).count();
    let shared = (0..unknowns.parts.len()).filter(|&unknown| users(unknown) > 1);
    let chosen = match choice {
        Choice::InMostTerms => shared.min_by_key(|&unknown| Reverse(users(unknown))),
        Choice::Cheapest => shared.min_by_key(|&unknown| {
            Draft::sum(taking_out(unknown, terms, unknowns, Choice::InMostTerms)).operations
        }),
    };
    match chosen {
        Some(unknown) => taking_out(unknown, terms, unknowns, choice),
        None => unrelated(terms, unknowns),
    }
}

/// Takes all that they have in common out of the terms that have `unknown`.
fn taking_out<C: Ring>(
    unknown: usize,
    terms: &[Monomial<C>],
    unknowns: &Unknowns<C>,
    choice: Choice,
) -> Vec<Term<C>> {
    let scalar = unknowns.scalar;
    let has_unknown = |term: &Monomial<C>| term.powers[unknown] > 0;
    let (mut inner, rest): (Vec<_>, Vec<_>) = terms.iter().copied().partition(has_unknown);
    let common = common_powers(&inner);
    let is_subtracted = inner
        .iter()
        .all(|term| term.coefficient.is_negative(scalar));
    for term in &mut inner {
        term.powers = std::array::from_fn(|at| term.powers[at] - common[at]);
        if is_subtracted {
            *term = term.negated(scalar);
        }
    }

    let inner = Draft::sum(summands(&inner, unknowns, choice));
    let factored = product(common, unknowns).times(&inner);
    let mut all = vec![factored.into_term(is_subtracted)];
    all.extend(summands(&rest, unknowns, choice));
    all
}

/// The highest power of each unknown that divides all of `terms`.
pub fn common_powers<C>(terms: &[Monomial<C>]) -> Powers {
    std::array::from_fn(|unknown| {
        let powers = terms.iter().map(|term| term.powers[unknown]);
        powers.min().unwrap_or(0)
    })
}

/// Terms that share a multiplication by `factor`.
struct Group<C> {
    factor: C,
    members: Vec<Term<C>>,
}

/// Terms with no unknown in common. Those whose coefficients have one magnitude share a multiplication.
fn unrelated<C: Ring>(terms: &[Monomial<C>], unknowns: &Unknowns<C>) -> Vec<Term<C>> {
    let scalar = unknowns.scalar;
    let mut groups = Vec::<Group<C>>::new();
    for term in terms {
        let factor = term.coefficient;
        let member = product(term.powers, unknowns);
        let can_share = !factor.is_unit() && !term.is_number();
        let is_alike =
            |group: &&mut Group<C>| group.factor.magnitude(scalar) == factor.magnitude(scalar);
        if can_share && let Some(group) = groups.iter_mut().find(is_alike) {
            group.members.push(member.into_term(group.factor != factor));
        } else {
            let members = vec![member.into_term(false)];
            groups.push(Group { factor, members });
        }
    }

    let mut summands = Vec::new();
    for Group { factor, members } in groups {
        let multiple = Draft::sum(members).times(&Draft::number(factor.magnitude(scalar)));
        summands.push(multiple.into_term(factor.is_negative(scalar)));
    }
    summands
}

/// The powers multiplied together, by square-and-multiply.
fn product<C: Ring>(powers: Powers, unknowns: &Unknowns<C>) -> Draft<C> {
    let mut product = Draft::number(C::ONE);
    for bit in (0..u8::BITS).rev() {
        product = product.times(&product);
        for (unknown, power) in unknowns.parts.iter().zip(powers) {
            if power >> bit & 1 == 1 {
                product = product.times(unknown);
            }
        }
    }
    product
}
