//! Checks a rule's `assuming` clause against the operations that it has matched.
//!
//! Either the user's promise covers an operation, or the analyses show that it needs none. So `a + 1 > a => true`,
//! which assumes `no-overflow`, fires under that assumption, and without it where `a` is `x & 7`.

use super::matcher::Matcher;
use crate::eval::Hazard;
use crate::ir::{Assumption, Assumptions, Id, Value};
use crate::rule::Payload;

impl Matcher<'_> {
    /// What it rests on that the match keeps `assumption`. If it may not, the error is the operation that the user's
    /// promise does not cover, or `None` where they made no such promise.
    pub(super) fn justify(&mut self, assumption: Assumption) -> Result<Assumptions, Option<Id>> {
        let allowed = self.work.assumptions;
        let is_about_floats =
            !matches!(assumption, Assumption::NoOverflow | Assumption::NoUndefined);
        if is_about_floats && allowed.has(Assumption::RealMath) {
            return Ok(assumption.into());
        }
        match assumption {
            Assumption::RealMath => Err(None),
            Assumption::NoSignedZero if allowed.has(assumption) => Ok(assumption.into()),
            Assumption::NoSignedZero => self.keeps_zero_sign().ok_or(None),
            _ => match self.keeps_promise(assumption) {
                Ok(rests_on) => Ok(rests_on),
                Err(uncovered) if allowed.has(assumption) => Err(Some(uncovered)),
                Err(_) => Err(None),
            },
        }
    }

    /// What it rests on that each matched node keeps the promise, or the first that may not.
    fn keeps_promise(&mut self, promise: Assumption) -> Result<Assumptions, Id> {
        // A variable can be NaN or infinite, but only an operation can overflow or be undefined.
        let covers_variables = !matches!(promise, Assumption::NoOverflow | Assumption::NoUndefined);
        let mut rests_on = Assumptions::NONE;
        for (pattern, &bound) in self.instance.pattern.nodes.iter().zip(&self.bindings) {
            let Some(node) = bound else {
                continue;
            };
            if pattern.payload == Payload::Wildcard && !covers_variables {
                continue;
            }
            // Whether a sum overflows depends on its sign.
            if promise == Assumption::NoOverflow
                && Hazard::can_overflow(pattern.op, pattern.ty.scalar)
                && self.work.arena.scalar(node) != pattern.ty.scalar
            {
                return Err(node);
            }
            rests_on |= self
                .work
                .knowledge
                .keeps(&self.work.arena, node, promise)
                .ok_or(node)?;
        }
        Ok(rests_on)
    }

    /// A rule that is right but for the sign of a zero result is exact where neither side can be -0.0.
    fn keeps_zero_sign(&mut self) -> Option<Assumptions> {
        let before = self.site.node;
        let mut nodes = self.instance.pattern.nodes.iter();
        // Such as `1.0 / a`, where the sign of a zero changes more than the sign of a zero.
        let shows_zero_sign = nodes
            .any(|node| (0..2).any(|position| node.op.shows_zero_sign(position, node.ty.scalar)));
        if shows_zero_sign || !self.work.arena.scalar(before).is_float() {
            return None;
        }
        let of_left = self.is_never_negative_zero(before)?;
        let after = self.right_side();
        let of_right = self.is_never_negative_zero(after)?;
        Some(of_left | of_right)
    }

    /// What it rests on that `node` is never -0.0, if that is known.
    fn is_never_negative_zero(&mut self, node: Id) -> Option<Assumptions> {
        let negative_zero = Value::from_float(self.work.arena.scalar(self.site.node), -0.0);
        let facts = self.work.knowledge.facts(&self.work.arena, node);
        if facts.allows(negative_zero) {
            return None;
        }
        Some(facts.rests_on)
    }
}
