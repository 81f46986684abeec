//! Multiplies a polynomial out, so that its terms can cancel, and writes it again with few operations.
//!
//! `(x + 1) * (x + 1) - x * x` is `x * 2 + 1`, and `x * x + 2 * x * y + y * y` is a square. The way there leads through
//! larger forms, which a greedy engine would never pick one by one. So the mechanism finds the end first, and then
//! makes the steps: multiply out, gather the like terms, and factor.
//!
//! Invariant: only the laws of a ring are used. Integers that wrap obey them exactly; floats need `real-math`.

use super::common::draft::{Draft, Shape, is_arithmetic};
use super::common::polynomial::{Effort, Polynomial, Ring};
use super::common::redraft::{self, Redraft};
use super::common::unknowns::{Unknowns, sum_of};
use super::common::{horner, scaling};
use super::{Mechanism, Stage};
use crate::algebra::chain::{ChainReader, Summands};
use crate::diagnostic::listed;
use crate::ir::{Arena, Id, Op};
use crate::rewrite::workspace::{Proposal, Site, Waypoint, Workspace};

pub static MECHANISM: Mechanism = Mechanism::new(
    "polynomial",
    "A polynomial can be multiplied out, and written again as a square or with its common factors taken out.",
    &[Stage::AfterRules.on(&[Op::Add, Op::Sub, Op::Mul], rewrite)],
);

struct Working<C> {
    draft: Draft<C>,
    unknowns: Unknowns<C>,
    expanded: Polynomial<C>,
}

fn rewrite(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let needs = work.ring_laws(site.node)?;
    let proposal = if work.arena.scalar(site.node).is_float() {
        rewrite_as(work, site, |draft| scaling::cheapest(&draft))?
    } else if is_nonlinear(&work.arena, site) {
        rewrite_as::<i64>(work, site, |draft| draft)?
    } else {
        return None;
    };
    Some(proposal.assuming(needs))
}

/// Whether this mechanism writes the sum at `site` as one square.
pub fn finds_square(work: &mut Workspace, site: Site) -> bool {
    let Some(proposal) = rewrite(work, site) else {
        return false;
    };
    let factors = work.arena.as_op(proposal.after, Op::Mul);
    factors.is_some_and(|[first, second]| first == second)
}

/// Whether the integers at `site` have a product of two variable parts. A linear sum is the business of `like-terms`.
fn is_nonlinear(arena: &Arena, site: Site) -> bool {
    let is_sum = |id: Id| matches!(arena.op(id), Op::Add | Op::Sub);
    if site.user.is_some_and(is_sum) {
        return false;
    }
    if let Some([first, second]) = arena.as_op(site.node, Op::Mul) {
        return is_sum(first) && is_sum(second);
    }
    let mut reader = ChainReader::new(site.node, ());
    for _ in 0..Effort::Speculative.most_operations_read() {
        let Some((id, ())) = reader.next_part() else {
            break;
        };
        let is_variable = |&arg: &Id| arena.op(arg) != Op::Const;
        match arena.op(id) {
            Op::Pow => return is_arithmetic::<i64>(arena, id),
            Op::Mul if arena.args(id).iter().all(is_variable) => return true,
            Op::Add | Op::Sub | Op::Neg | Op::Mul => {
                reader.open(arena.args(id).iter().map(|&arg| (arg, ())));
            }
            _ => {}
        }
    }
    false
}

/// `polish` may improve the draft that Horner's scheme gives.
fn rewrite_as<C: Ring>(
    work: &mut Workspace,
    site: Site,
    polish: impl Fn(Draft<C>) -> Draft<C>,
) -> Option<Proposal> {
    let scalar = work.arena.scalar(site.node);
    let (direct, mut working) = redraft::best(work, site, |draft| {
        let mut unknowns = Unknowns::new(scalar, Effort::Speculative);
        let expanded = unknowns.expand(draft)?;
        if !unknowns.has_repeat {
            return None;
        }
        Some(Redraft {
            draft: polish(horner::nest(&expanded, &unknowns)),
            working: Working {
                draft: draft.clone(),
                unknowns,
                expanded,
            },
        })
    })?;
    let steps = working.steps(work, site.node, direct.after);
    Some(steps.unwrap_or(direct))
}

impl<C: Ring> Working<C> {
    /// The way from `start` to `end`. It is `None` if the type cannot hold a coefficient on the way.
    fn steps(&mut self, work: &mut Workspace, start: Id, end: Id) -> Option<Proposal> {
        let ty = work.arena.ty(start);
        let mut forms = Vec::new();

        let (spread, products) = self.term_by_term(work)?;
        let has_like_terms = spread.len() > self.expanded.len();
        if !products.is_empty() {
            forms.push(Waypoint {
                form: sum_of(&mut work.arena, ty, spread),
                note: format!("Multiplied out, {}.", listed(products, "and")),
            });
        }

        let gathering = "The like terms add up, or cancel.";
        let gathered = self.unknowns.write(&mut work.arena, ty, &self.expanded)?;
        let is_factored = self.has_unknown_in_several_terms();
        if has_like_terms && is_factored {
            forms.push(Waypoint {
                form: gathered,
                note: gathering.to_owned(),
            });
        }

        let note = match self.expanded.as_square() {
            _ if has_like_terms && !is_factored => gathering.to_owned(),
            Some((factor, root)) => {
                let root = self.unknowns.text(work, &root);
                let whole = self.unknowns.text(work, &self.expanded);
                let multiple = if factor == C::ONE {
                    ""
                } else {
                    "a multiple of "
                };
                format!("The binomial formula: {whole} is {multiple}the square of {root}.")
            }
            None if !is_factored => "A power is a product of equal factors.".to_owned(),
            None => "Horner's scheme: what several terms have is taken out of them.".to_owned(),
        };
        forms.push(Waypoint { form: end, note });
        Proposal::through(start, forms)
    }

    fn has_unknown_in_several_terms(&self) -> bool {
        (0..self.unknowns.parts.len()).any(|unknown| {
            let users = self
                .expanded
                .terms()
                .filter(|term| term.powers[unknown] > 0);
            users.count() > 1
        })
    }

    /// Each term of the sum multiplied out on its own, and a clause for each that is a product of sums.
    fn term_by_term(&mut self, work: &mut Workspace) -> Option<(Summands, Vec<String>)> {
        let ty = work.arena.ty(self.draft.origin?);
        let terms = match &*self.draft.shape {
            Shape::Sum(terms) => terms.clone(),
            _ => vec![self.draft.clone().into_term(false)],
        };
        let mut summands = Summands::new();
        let mut clauses = Vec::new();
        for term in terms {
            let expanded = self.unknowns.expand(&term.draft)?;
            if expanded.len() > 1 {
                let product = work.text(term.draft.origin?);
                clauses.push(format!(
                    "{product} is {}",
                    self.unknowns.text(work, &expanded)
                ));
            }
            let monomials = expanded.terms().rev();
            for mut summand in self.unknowns.summands(&mut work.arena, ty, monomials)? {
                summand.is_subtracted ^= term.is_subtracted;
                summands.push(summand);
            }
        }
        Some((summands, clauses))
    }
}
