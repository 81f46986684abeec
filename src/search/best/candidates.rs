//! Gathers the forms that are right in the bank's rows, and tries them on all the samples.

use super::form::Form;
use super::goal::{Goal, Wrapper};
use super::holes::Template;
use super::samples::Samples;
use super::{pairs, sieve};
use crate::ir::{Arena, Id, Scalar};
use crate::search::Effort;
use crate::search::enumerate::{Bank, Number, Prices, sort_of};

/// The most forms with holes that one goal gives.
const MOST_FILLED: usize = 400;

pub struct Candidate {
    pub cost: u64,
    /// Whether it is among the forms that the search has to rule out, in order to call itself complete.
    pub is_exhaustive: bool,
    shape: Shape,
    wrapper: Option<Wrapper>,
}

enum Shape {
    Whole(Form),
    /// Its constants are solved for again on all the samples, which fix them better.
    Holes(Template, Number),
}

/// Looks for forms in one bank.
pub struct Gatherer<'a> {
    pub bank: &'a Bank,
    pub prices: &'a Prices,
    pub bound: u64,
}

impl Gatherer<'_> {
    /// The forms of at most one operation more than the bank has, and whether those are all.
    pub fn exhaustive(&self, goal: &Goal, effort: &mut Effort) -> (Vec<Candidate>, bool) {
        let mut forms = self.entries(goal);
        let sifted = sieve::sift(self.bank, goal, self.bound, effort);
        let is_complete = sifted.is_some();
        forms.extend(sifted.unwrap_or_default());
        let candidate = |form| Candidate {
            is_exhaustive: true,
            ..self.whole(form, None)
        };
        (forms.into_iter().map(candidate).collect(), is_complete)
    }

    /// Some larger forms, and some with other constants.
    pub fn joined(&self, goal: &Goal, effort: &mut Effort) -> Vec<Candidate> {
        let forms = pairs::join(self.bank, goal, self.bound, effort);
        let mut found = self.filled(goal, None, effort);
        found.extend(forms.into_iter().map(|form| self.whole(form, None)));
        found
    }

    /// The forms whose last operation is `wrapper`.
    pub fn wrapped(&self, goal: &Goal, wrapper: Wrapper, effort: &mut Effort) -> Vec<Candidate> {
        let bank = self.bank;
        let partner = wrapper
            .partner
            .map_or(&[][..], |number| bank.column(number));
        // The partner may be used inside too, so only the gate is sure to add to the cost.
        let bound = self.bound.saturating_sub(wrapper.gate.price);
        let is_in_reach = wrapper.cost(bank) < self.bound;
        let Some(open) = wrapper.open_goal(goal, partner).filter(|_| is_in_reach) else {
            return Vec::new();
        };

        let mut forms = Vec::new();
        let least_price = bank.gates.iter().map(|gate| gate.price).min().unwrap_or(0);
        if wrapper.cost(bank) + least_price * (bank.depth() as u64 + 1) < self.bound {
            forms = sieve::sift(bank, &open, bound, effort).unwrap_or_default();
            forms.extend(pairs::join(bank, &open, bound, effort));
        }
        let mut found = self.filled(&open, Some(wrapper), effort);
        found.extend(
            forms
                .into_iter()
                .map(|form| self.whole(form, Some(wrapper))),
        );
        found.retain(|candidate| candidate.cost < self.bound);
        found
    }

    fn entries(&self, goal: &Goal) -> Vec<Form> {
        let bank = self.bank;
        let found = bank.find(goal.sort, &goal.values);
        let found = found.filter(|&number| bank.cost(&[number]) < self.bound);
        found.into_iter().map(Form::Entry).collect()
    }

    fn whole(&self, form: Form, wrapper: Option<Wrapper>) -> Candidate {
        Candidate {
            cost: wrap(wrapper, form.clone()).cost(self.bank),
            is_exhaustive: false,
            shape: Shape::Whole(form),
            wrapper,
        }
    }

    fn filled(&self, goal: &Goal, wrapper: Option<Wrapper>, effort: &mut Effort) -> Vec<Candidate> {
        let bank = self.bank;
        let mut found = Vec::new();
        if !effort.affords(bank.entries.len() as u64 * bank.rows() as u64 * 3) {
            return found;
        }
        for (entry, number) in bank.entries.iter().zip(0..) {
            if entry.is_constant || found.len() >= MOST_FILLED {
                continue;
            }
            for &template in Template::all(entry.sort, goal.sort) {
                let Some(form) = self.fill(template, number, bank.column(number), goal) else {
                    continue;
                };
                let candidate = Candidate {
                    shape: Shape::Holes(template, number),
                    ..self.whole(form, wrapper)
                };
                if candidate.cost < self.bound {
                    found.push(candidate);
                }
            }
        }
        found
    }

    fn fill(
        &self,
        template: Template,
        number: Number,
        column: &[u64],
        goal: &Goal,
    ) -> Option<Form> {
        let filling = template.fill(column, self.usual_type(self.bank.entry(number).sort), goal)?;
        Some(filling.around(Form::Entry(number), self.prices))
    }

    /// The type in which the expression has values of this sort.
    fn usual_type(&self, sort: Scalar) -> Scalar {
        let mut types = self.bank.gates.iter().map(|gate| gate.reads);
        types.find(|&reads| sort_of(reads) == sort).unwrap_or(sort)
    }

    /// The candidate's form, if that equals `target` on all the samples. The error is a row where it does not, if one is known.
    pub fn confirm(
        &self,
        candidate: &Candidate,
        target: Id,
        arena: &Arena,
        samples: &Samples,
    ) -> Result<Form, Option<usize>> {
        let rows: Vec<usize> = (0..samples.rows()).collect();
        let values = |form: &Form, rows: &[usize]| form.values(self.bank, arena, samples, rows);
        let sort = sort_of(arena.scalar(target));
        let form = match &candidate.shape {
            Shape::Whole(form) => form.clone(),
            &Shape::Holes(template, number) => {
                let mut goal = Goal::new(sort, samples.values(arena, target, &rows));
                if let Some(wrapper) = candidate.wrapper {
                    let partner = wrapper.partner.map(|n| values(&Form::Entry(n), &rows));
                    goal = wrapper
                        .open_goal(&goal, &partner.unwrap_or_default())
                        .ok_or(None)?;
                }
                let column = values(&Form::Entry(number), &rows);
                self.fill(template, number, &column, &goal).ok_or(None)?
            }
        };

        let form = wrap(candidate.wrapper, form);
        // The latest rows are counterexamples, and likeliest to be so again.
        for block in rows.rchunks(128) {
            let goal = Goal::new(sort, samples.values(arena, target, block));
            if let Some(miss) = goal.first_miss(&values(&form, block)) {
                return Err(Some(block[miss]));
            }
        }
        Ok(form)
    }
}

fn wrap(wrapper: Option<Wrapper>, form: Form) -> Form {
    match wrapper {
        Some(wrapper) => wrapper.wrap(form),
        None => form,
    }
}
