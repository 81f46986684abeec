//! Decides conditions: those of rules, and those that the expression has.
//!
//! The cheap ways come first: the condition's own facts, a statement of it in other words, and the samples. Only then
//! is a comparison of integers turned into the difference of its sides, whose bounds may settle it: `i + 1 > i`
//! has the difference 1 wherever `i + 1` does not wrap.

use super::Knowledge;
use crate::algebra::linear::Linear;
use crate::analysis::facts::Facts;
use crate::analysis::interval::{self, Interval};
use crate::analysis::shapes;
use crate::ir::{Arena, Assumptions, Id, Op, Scalar, Type};

/// How many levels of `!`, `&&` and `||` are looked through.
const DEEPEST: u32 = 6;

/// The truth of a condition, and the assumptions that it rests on.
type Decision = (bool, Assumptions);

impl Knowledge {
    /// The facts of `id`, with all that [`Knowledge::decide`] can add for a condition.
    pub fn decided_facts(&mut self, arena: &Arena, id: Id) -> Facts {
        if arena.ty(id) == Type::BOOL
            && let Some((truth, rests_on)) = self.decide(arena, id)
        {
            return Facts::of_truth(Some(truth)).resting_on(rests_on);
        }
        self.facts(arena, id)
    }

    /// Whether `condition` is known to hold or to fail here.
    pub fn decide(&mut self, arena: &Arena, condition: Id) -> Option<Decision> {
        self.decide_within(arena, condition, DEEPEST)
    }

    fn decide_within(&mut self, arena: &Arena, condition: Id, depth: u32) -> Option<Decision> {
        let facts = self.facts(arena, condition);
        if let Some(truth) = facts.truth() {
            return Some((truth, facts.rests_on));
        }
        if depth == 0 {
            return None;
        }

        match (arena.op(condition), arena.args(condition)) {
            (Op::Not, &[inner]) => {
                let (truth, rests_on) = self.decide_within(arena, inner, depth - 1)?;
                Some((!truth, rests_on))
            }
            (op @ (Op::LogicAnd | Op::LogicOr), &[first, second]) => {
                self.decide_short_circuit(arena, op, first, second, depth - 1)
            }
            _ if shapes::holds(arena, condition) => Some((true, Assumptions::NONE)),
            (op, &[a, b]) if op.is_comparison() => self.compare_linearly(arena, op, a, b),
            _ => None,
        }
    }

    /// Decides `first && second` or `first || second`.
    fn decide_short_circuit(
        &mut self,
        arena: &Arena,
        op: Op,
        first: Id,
        second: Id,
        depth: u32,
    ) -> Option<Decision> {
        // The value with which one side decides the whole.
        let decisive = op == Op::LogicOr;
        let of_first = self.decide_within(arena, first, depth);
        if of_first.is_some_and(|(truth, _)| truth == decisive) {
            return of_first;
        }

        // The second side matters only where the first has not decided.
        self.enter_guarded();
        self.assume(arena, first, !decisive);
        let of_second = self.decide_within(arena, second, depth);
        self.leave();

        let (truth, rests_on) = of_second?;
        if truth == decisive {
            return of_second;
        }
        let (_, first_rests_on) = of_first?;
        Some((truth, rests_on | first_rests_on))
    }

    /// Decides the comparison `a op b` by how its sides relate, rather than by the facts of each.
    pub fn compare_linearly(&mut self, arena: &Arena, op: Op, a: Id, b: Id) -> Option<Decision> {
        if let Some(stated) = self.stated_in_other_words(arena, op, a, b) {
            return Some(stated);
        }
        if arena.scalar(a).is_float() && !self.stated_facts.is_empty() {
            let of_a = self.is_nan(arena, a, DEEPEST);
            let rests_on = of_a.or_else(|| self.is_nan(arena, b, DEEPEST))?;
            return Some((op == Op::Ne, rests_on));
        }
        if !arena.scalar(a).is_machine_int() || self.is_seen_both_ways(arena, op, a, b) {
            return None;
        }
        let (difference, form_rests_on) = self.difference(arena, a, b)?;
        let (truth, rests_on) = self.compare_with_zero(arena, op, &difference)?;
        Some((truth, rests_on | form_rests_on))
    }

    /// Whether `id` is NaN here, which the facts of a float cannot say: that is stated of it, or of an operand that
    /// passes a NaN on.
    fn is_nan(&self, arena: &Arena, id: Id, depth: u32) -> Option<Assumptions> {
        use Op::*;
        for (op, operands, truth) in [(IsNan, &[id][..], true), (Eq, &[id, id], false)] {
            if let Some(test) = arena.find(op, Type::BOOL, operands)
                && let Some(facts) = self.stated_facts.get(&test, self.here()).next()
                && facts.truth() == Some(truth)
            {
                return Some(facts.rests_on);
            }
        }
        let passes_nan_on = matches!(
            arena.op(id),
            Neg | Abs | Add | Sub | Mul | Div | Fma | Sqrt | Floor | Ceil | Trunc | Round
        );
        if depth == 0 || !passes_nan_on {
            return None;
        }
        let mut operands = arena.args(id).iter();
        operands.find_map(|&operand| self.is_nan(arena, operand, depth - 1))
    }

    /// Decides `sum op 0`.
    fn compare_with_zero(&mut self, arena: &Arena, op: Op, sum: &Linear) -> Option<Decision> {
        let bounds = self.bounds(arena, sum);
        if let Some(truth) = interval::compare(op, bounds.interval(), Interval::point(0)) {
            return Some((truth, bounds.rests_on));
        }

        // The GCD test: `4·a + 6·b + 1` is odd, so it is never 0.
        if matches!(op, Op::Eq | Op::Ne) && sum.constant % sum.common_factor() != 0 {
            return Some((op == Op::Ne, Assumptions::NONE));
        }

        if !has_terms_to_open(arena, sum) {
            return None;
        }
        // `sum >= 0` settles `<` and `>=`, where the others need `sum >= 1`. It is alike for the negation.
        let least = if matches!(op, Op::Lt | Op::Ge) { 0 } else { 1 };
        if let Some(rests_on) = self.shows_at_least(arena, sum, least) {
            return Some((matches!(op, Op::Gt | Op::Ge | Op::Ne), rests_on));
        }
        let least = if matches!(op, Op::Gt | Op::Le) { 0 } else { 1 };
        let rests_on = self.shows_at_least(arena, &sum.times(-1)?, least)?;
        Some((matches!(op, Op::Lt | Op::Le | Op::Ne), rests_on))
    }

    /// Decides `a < b` by what was stated of `b > a`, `a >= b` or `b <= a`, and likewise for the other comparisons.
    fn stated_in_other_words(&self, arena: &Arena, op: Op, a: Id, b: Id) -> Option<Decision> {
        if self.stated_facts.is_empty() {
            return None;
        }
        let stated = |op: Op, operands: [Id; 2]| {
            let comparison = arena.find(op, arena.ty(a).with(Scalar::Bool), &operands)?;
            let facts = self.stated_facts.get(&comparison, self.here()).next()?;
            Some((facts.truth()?, facts.rests_on))
        };
        if let Some(decision) = stated(op.mirrored()?, [b, a]) {
            return Some(decision);
        }

        // With a NaN, `a < b` and `a >= b` both fail.
        if arena.scalar(a).is_float() && !matches!(op, Op::Eq | Op::Ne) {
            return None;
        }
        let opposite = op.negated()?;
        let (truth, rests_on) = match stated(opposite, [a, b]) {
            Some(decision) => decision,
            None => stated(opposite.mirrored()?, [b, a])?,
        };
        Some((!truth, rests_on))
    }

    /// True if the integer `a` is never above `b`, and false if it is never below.
    pub fn order_of(&mut self, arena: &Arena, a: Id, b: Id) -> Option<Decision> {
        let seen = self.seen_orders(arena, a, b);
        if seen.below && seen.above {
            return None;
        }

        let (gap, form_rests_on) = self.difference(arena, b, a)?;
        if let Some(rests_on) = self.shows_at_least(arena, &gap, 0) {
            return Some((true, rests_on | form_rests_on));
        }
        let rests_on = self.shows_at_least(arena, &gap.times(-1)?, 0)?;
        Some((false, rests_on | form_rests_on))
    }
}

/// Whether the search in `inequalities` could find more about `sum` than its bounds say.
fn has_terms_to_open(arena: &Arena, sum: &Linear) -> bool {
    let can_be_opened = |&(term, _): &(Id, i128)| {
        matches!(
            arena.op(term),
            Op::Min | Op::Max | Op::Div | Op::FloorDiv | Op::Shr | Op::And | Op::Mul
        )
    };
    sum.terms.iter().any(can_be_opened)
}
