//! Finds constants at which a claim holds for all values of its other variables.
//!
//! No solver takes "there is a `c` such that for all `x`" at once. So the prover is asked in turn for
//! constants that suit a few witnesses, and for a witness that breaks those constants. For
//! `x / 10 => (x * m) >> s` on a byte, a handful of witnesses leave only pairs such as 205 and 11.
//! If no constants suit the witnesses, there are none at all.

use super::question::{Label, Point, Question, Witness, values_in};
use super::{Effort, bisection};
use crate::ir::{Arena, Assumptions, Id, Op, Type};
use crate::prove::{Budget, Values, Verdict};
use crate::rule::TypedClaim;

const MOST_ROUNDS: usize = 200;
/// One question for constants gets one share in so many of a proof's budget.
const SHARE_OF_A_GUESS: u64 = 4;

#[derive(Clone, Debug)]
pub enum Solution {
    /// With the verdict on the claim there.
    Found(Point, Verdict),
    /// It is proved that there is none.
    None,
    Unknown,
}

/// Constants at which the claim holds. Small ones are tried first, with shift counts below their
/// widths. Those read better, and are far easier to find, since a product with them does not wrap.
pub fn solve(question: &mut Question, effort: &mut Effort) -> Solution {
    let bisected = effort.within(effort.left() / 2, |effort| {
        bisection::solve(question, effort)
    });
    if let Some((point, verdict)) = bisected {
        return Solution::Found(point, verdict);
    }

    let counts = plain_counts(question);
    let mut tried = Vec::new();
    for bits in [8, 16, 32, 64] {
        let limits = [counts.clone(), bounds(question, bits)].concat();
        if limits.is_empty() || limits == tried {
            continue;
        }
        tried.clone_from(&limits);
        let solution = effort.within(effort.left() / 2, |effort| {
            solve_where(question, limits, effort)
        });
        if matches!(solution, Solution::Found(..)) {
            return solution;
        }
    }
    solve_where(question, Vec::new(), effort)
}

/// For each integer constant that is wider than `bits`, the condition that it needs no more.
fn bounds(question: &mut Question, bits: u32) -> Vec<Id> {
    let arena = &mut question.claim.arena;
    let mut conditions = Vec::new();
    for &constant in &question.constants {
        let scalar = arena.scalar(constant);
        if scalar.is_int() && scalar.bits() > bits {
            conditions.push(is_within(arena, constant, (1 << bits) - 1));
        }
    }
    conditions
}

/// The condition that `id` has no bit outside `mask`.
fn is_within(arena: &mut Arena, id: Id, mask: i128) -> Id {
    let mask = arena.int(arena.ty(id), mask);
    let masked = arena.apply(Op::And, &[id, mask]);
    arena.apply(Op::Eq, &[masked, id])
}

/// For each constant that is a shift's count, the condition that it is in range.
fn plain_counts(question: &mut Question) -> Vec<Id> {
    let counts = question.counts().into_iter();
    let arena = &mut question.claim.arena;
    counts
        .map(|(count, width)| is_within(arena, count, (width - 1).into()))
        .collect()
}

/// The same, among the points that meet `conditions`.
pub(super) fn solve_where(
    question: &mut Question,
    mut conditions: Vec<Id>,
    effort: &mut Effort,
) -> Solution {
    // Some input has to meet the claim's own condition, or any constants would do.
    conditions.extend(question.claim.condition);
    let mut is_exact = question.is_unconditional();
    for _ in 0..MOST_ROUNDS {
        if effort.is_spent() {
            break;
        }
        let point = match point_where(question, &conditions, effort) {
            Ok(point) => point,
            Err(Verdict::Proved) if is_exact => return Solution::None,
            Err(_) => break,
        };

        let mut witness = breaking_witness(question, &point, effort);
        if witness.is_none() {
            match question.check_at(&point, effort) {
                verdict @ (Verdict::Proved | Verdict::Tested) => {
                    return Solution::Found(point, verdict);
                }
                Verdict::Refuted => witness = Some(question.witnesses[0].clone()),
                Verdict::Unknown | Verdict::Unsupported => is_exact = false,
            }
        }
        let instance = witness.map(|witness| question.instance(&witness));
        match instance.filter(|instance| !conditions.contains(instance)) {
            Some(instance) => conditions.push(instance),
            None => conditions.push(is_other_than(question, &point)),
        }
    }
    Solution::Unknown
}

/// A point that meets `conditions`, or else the verdict on the claim that there is none.
fn point_where(
    question: &mut Question,
    conditions: &[Id],
    effort: &mut Effort,
) -> Result<Point, Verdict> {
    let arena = &mut question.claim.arena;
    let always = arena.int(Type::BOOL, 1);
    let never = arena.int(Type::BOOL, 0);
    let all = arena
        .conjunction(conditions.iter().copied())
        .unwrap_or(always);
    let none_meets = TypedClaim::new(arena.clone(), all, never, None);
    // Mostly there is a point, so the first try spends nothing on showing that there is none.
    let hopeful = Budget {
        has_arithmetic: false,
        ..effort.share(4 * SHARE_OF_A_GUESS)
    };
    for budget in [hopeful, effort.share(SHARE_OF_A_GUESS)] {
        let attempt = effort.ask(&none_meets, Assumptions::NONE, budget, Values::Simplest);
        match attempt.verdict {
            Verdict::Refuted => return Ok(values_in(arena, &attempt.input, &question.constants)),
            Verdict::Proved => return Err(Verdict::Proved),
            _ => {}
        }
    }
    Err(Verdict::Unknown)
}

/// A known witness that breaks the claim at `point`. One that depends on the point rules out more.
fn breaking_witness(
    question: &mut Question,
    point: &Point,
    effort: &mut Effort,
) -> Option<Witness> {
    // Floats are computed as they round, so a difference shows nothing under real-math.
    if question.assuming.has(crate::ir::Assumption::RealMath) {
        return None;
    }
    let all = std::mem::take(&mut question.witnesses);
    let is_literal = |witness: &&Witness| {
        witness
            .iter()
            .all(|&term| question.claim.arena.is_literal(term))
    };
    let (literal, related): (Vec<&Witness>, Vec<&Witness>) = all.iter().partition(is_literal);
    let breaks = |witness: &&Witness| {
        question.witnesses = vec![(*witness).clone()];
        question.label(std::slice::from_ref(point), effort) == [Label::Bad]
    };
    let found = related.into_iter().chain(literal).find(breaks).cloned();
    question.witnesses = all;
    found
}

fn is_other_than(question: &mut Question, point: &Point) -> Id {
    let arena = &mut question.claim.arena;
    let mut equalities = Vec::new();
    for (&constant, &value) in question.constants.iter().zip(point) {
        let literal = arena.constant(value, 1);
        equalities.push(super::question::same(arena, constant, literal, false));
    }
    let always = arena.int(Type::BOOL, 1);
    let is_it = arena.conjunction(equalities).unwrap_or(always);
    arena.apply(Op::Not, &[is_it])
}
