//! Answers that break a wrong rule with a counterexample. Evaluating both sides judges one, with no prover.

use super::Judge;
use super::equality::{self, Equality, FULL};
use super::inputs::{lanes_text, unknowns};
use super::reading::{self, TypedRule};
use crate::diagnostic::{Result, excerpt, listed};
use crate::eval::Evaluation;
use crate::ir::{Assumption, Assumptions, Id};
use crate::rule::TypedClaim;
use crate::syntax::print;
use crate::teach::mark::Mark;

impl Judge<'_> {
    /// Refuses a rule that no list of values could be shown to break.
    pub(super) fn check_breakable(&self) -> Result<()> {
        let TypedRule {
            claim, assuming, ..
        } = self.typed_rule(&[])?;
        let arena = &claim.arena;
        let roots = roots(&claim);
        let obstacle = if arena
            .walk_all(&roots)
            .iter()
            .any(|&id| arena.op(id).is_opaque())
        {
            "an answer cannot give values to arrays, records or functions"
        } else if assuming.has(Assumption::RealMath) {
            "under real-math, differing values do not break a rule"
        } else if unknowns(arena, &roots).is_empty() {
            "the rule has no variable to give a value to"
        } else {
            return Ok(());
        };
        Err(reading::error(self.subject(), obstacle))
    }

    pub(super) fn breaking_input(&self) -> Option<String> {
        let rule = self.typed_rule(&[]).ok()?;
        match self.equality(rule.claim, rule.assuming, FULL) {
            Equality::Fails(found) => Some(equality::input(&found)),
            _ => None,
        }
    }

    pub(super) fn mark_input(&self, answer: &str) -> Result<Mark> {
        let TypedRule {
            mut claim,
            assuming,
            ..
        } = self.typed_rule(&[])?;
        let roots = roots(&claim);
        let input = reading::without_keyword(answer, "at");
        let values = self.evaluate_at(&mut claim.arena, &roots, &input, 0)?;
        if let Some(reason) = exclusion(&claim, assuming, &values) {
            return Ok(Mark::wrong(reason));
        }

        let left = lanes_text(values.value(claim.left));
        let right = lanes_text(values.value(claim.right));
        Ok(
            if !values.allows(&claim.arena, claim.left, claim.right, assuming) {
                Mark::right(format!(
                    "there the left side is {left} and the right side is {right}"
                ))
            } else if left == right {
                Mark::wrong(format!("both sides are {left} there"))
            } else {
                Mark::wrong(format!(
                    "the sides are {left} and {right} there, which differ only by the sign of a zero"
                ))
            },
        )
    }
}

fn roots(claim: &TypedClaim) -> Vec<Id> {
    let mut roots = vec![claim.left, claim.right];
    roots.extend(claim.condition);
    roots
}

/// Why the rule promises nothing on the input that gave `values`, if it does not.
fn exclusion(claim: &TypedClaim, assuming: Assumptions, values: &Evaluation) -> Option<String> {
    let arena = &claim.arena;
    if let Some(condition) = claim.condition
        && !values.value(condition)[0].is_true()
    {
        let condition = excerpt(&print(arena, condition));
        return Some(format!(
            "`{condition}` is false there, so the rule does not apply"
        ));
    }
    if !values.keeps(arena, claim.left, Assumptions::NONE) {
        let reason = "the left side reads the bits of a NaN there, of which nothing is promised";
        return Some(reason.to_owned());
    }

    let is_broken = |&one: &Assumption| !values.keeps(arena, claim.left, one.into());
    let broken: Vec<&str> = assuming
        .iter()
        .filter(is_broken)
        .map(Assumption::name)
        .collect();
    if broken.is_empty() {
        return None;
    }
    let broken = listed(broken, "and");
    Some(format!(
        "that input is ruled out by {broken}, which the rule assumes"
    ))
}
