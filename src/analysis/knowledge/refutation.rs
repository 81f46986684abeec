//! Questions that the samples answer. "Seen" means at a sample that breaks no statement which holds here.
//!
//! A true answer is a counterexample, and so is certain. A false one says nothing.

use super::Knowledge;
use crate::algebra::linear::Linear;
use crate::analysis::samples::{InputSet, Orders};
use crate::ir::{Arena, Id, Op};

impl Knowledge {
    /// Sets aside, here, the samples that are not among `kept`.
    pub(super) fn keep_samples(&mut self, kept: InputSet) {
        let possible = match self.scopes.last_mut() {
            Some(scope) => &mut scope.possible_samples,
            None => &mut self.possible_samples,
        };
        *possible = possible.intersection(kept);
    }

    fn samples_here(&self) -> InputSet {
        match self.scopes.last() {
            Some(scope) => self.possible_samples.intersection(scope.possible_samples),
            None => self.possible_samples,
        }
    }

    pub(super) fn seen_orders(&mut self, arena: &Arena, a: Id, b: Id) -> Orders {
        self.samples.orders(arena, a, b, self.samples_here())
    }

    pub fn are_seen_to_differ(&mut self, arena: &Arena, a: Id, b: Id) -> bool {
        let seen = self.seen_orders(arena, a, b);
        seen.below || seen.above
    }

    /// Whether `id` is seen to be no constant.
    pub fn is_seen_to_vary(&mut self, arena: &Arena, id: Id) -> bool {
        self.samples.varies(arena, id, self.samples_here())
    }

    /// Whether the comparison `a op b` is seen to hold, and also seen to fail.
    pub fn is_seen_both_ways(&mut self, arena: &Arena, op: Op, a: Id, b: Id) -> bool {
        let seen = self.seen_orders(arena, a, b);
        match op {
            Op::Lt | Op::Ge => seen.below && (seen.equal || seen.above),
            Op::Le | Op::Gt => seen.above && (seen.equal || seen.below),
            Op::Eq | Op::Ne => seen.equal && (seen.below || seen.above),
            _ => false,
        }
    }

    pub(super) fn is_seen_below(&mut self, arena: &Arena, sum: &Linear, least: i128) -> bool {
        let below = self.samples.inputs_below(arena, sum, least);
        below.is_some_and(|inputs| inputs.overlaps(self.samples_here()))
    }

    pub(super) fn is_seen_to_wrap(&mut self, arena: &Arena, id: Id) -> bool {
        let wrapping = self.samples.inputs_that_wrap(arena, id);
        wrapping.is_some_and(|inputs| inputs.overlaps(self.samples_here()))
    }

    /// Whether `a` equals `b` at each sample at which `condition` has this truth, whatever has been stated.
    /// Unlike the other answers here, this is only a hint that a proof is worth trying.
    pub fn are_seen_to_agree(
        &mut self,
        arena: &Arena,
        [a, b]: [Id; 2],
        (condition, truth): (Id, bool),
    ) -> bool {
        let has_truth = |value: i128| (value != 0) == truth;
        let Some(inputs) = self.samples.inputs_where(arena, condition, has_truth) else {
            return false;
        };
        let seen = self.samples.orders(arena, a, b, inputs);
        if seen.below || seen.above {
            return false;
        }

        // Samples seldom meet an equation, so that none disagrees is no sign there.
        seen.equal || !matches!(arena.op(condition), Op::Eq | Op::Ne)
    }
}
