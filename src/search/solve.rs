//! Finds constants at which a claim holds for all values of its other variables.
//!
//! No solver takes "there is a `c` such that for all `x`" at once. So the prover is asked in turn for
//! constants that suit a few witnesses, and for a witness that breaks those constants. For
//! `x / 10 => (x * m) >> s` on a byte, a handful of witnesses leave only pairs such as 205 and 11.
//! If no constants suit the witnesses, there are none at all.

use super::Effort;
use super::question::{Label, Point, Question, Witness, values_in};
use crate::ir::{Assumptions, Id, Op, Signature, Type};
use crate::prove::{Values, Verdict};
use crate::rule::TypedClaim;

const MOST_ROUNDS: usize = 200;
/// One question for constants gets one share in so many of a proof's budget. It is asked briefly
/// first, since the prover spends a part of any budget on showing that there are none.
const SHARES_OF_A_GUESS: [u64; 2] = [64, 4];

#[derive(Clone, Debug)]
pub enum Solution {
    /// With the verdict on the claim there.
    Found(Point, Verdict),
    /// It is proved that there is none.
    None,
    Unknown,
}

/// Constants at which the claim holds. Shift counts are kept below their widths where that is possible.
pub fn solve(question: &mut Question, effort: &mut Effort) -> Solution {
    let counts = plain_counts(question);
    if !counts.is_empty() {
        let half = effort.left() / 3 * 2;
        let solution = effort.within(half, |effort| solve_where(question, counts, effort));
        if matches!(solution, Solution::Found(..)) {
            return solution;
        }
    }
    solve_where(question, Vec::new(), effort)
}

/// For each constant that is a shift's count, the condition that it is in range.
fn plain_counts(question: &mut Question) -> Vec<Id> {
    let mut conditions = Vec::new();
    for id in question.claim.nodes() {
        let arena = &mut question.claim.arena;
        if arena.op(id).signature() == Signature::Shift
            && question.constants.contains(&arena.arg(id, 1))
        {
            let count = arena.arg(id, 1);
            let greatest = arena.int(arena.ty(count), (arena.scalar(id).bits() - 1).into());
            let masked = arena.apply(Op::And, &[count, greatest]);
            conditions.push(arena.apply(Op::Eq, &[masked, count]));
        }
    }
    conditions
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
    for share in SHARES_OF_A_GUESS {
        let attempt = effort.ask(&none_meets, Assumptions::NONE, share, Values::Simplest);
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
