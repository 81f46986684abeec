//! Exact linear forms: those that equal a node among the whole numbers, and not only modulo its width.
//!
//! Inequalities need them. On a `u8`, `x + 1` is 0 at 255, so `x + 1 > x` does not follow from the form `1·x + 1`.
//! But for an `x` in `0..=9` nothing wraps, and it does follow. There are two ways to show that a form is exact:
//!
//! - As a whole: all values of the form fit the type. A number that fits, and equals the node modulo the width, is
//!   the node's value. It does not matter if a partial sum wraps on the way.
//! - By operands: this one operation is known or promised not to wrap, and its operands have exact forms.
//!
//! If neither works, the node is its own single term, which is always exact.

use super::Knowledge;
use crate::algebra::linear::{Linear, decompose};
use crate::analysis::interval::{self, Interval};
use crate::ir::{Arena, Assumption, Assumptions, Id, Op};

/// How many operations deep a form is built by operands.
const DEEPEST: u32 = 6;

/// A form, and the assumptions under which it is exact.
pub type ExactForm = (Linear, Assumptions);

impl Knowledge {
    /// A form that equals the integer `id` among the whole numbers.
    pub fn exact_form(&mut self, arena: &Arena, id: Id) -> ExactForm {
        // Only a linear operation is enough work to be worth caching.
        if arena.args(id).is_empty() || decompose(arena, id).is_none() {
            return self.exact_form_within(arena, id, DEEPEST);
        }
        if let Some(form) = self.exact_forms.get(&id) {
            return form.clone();
        }
        let form = self.exact_form_within(arena, id, DEEPEST);
        self.exact_forms.insert(id, form.clone());
        form
    }

    /// `a - b` among the whole numbers, unless that form is too large.
    pub fn difference(&mut self, arena: &Arena, a: Id, b: Id) -> Option<ExactForm> {
        let (a_form, a_rests_on) = self.exact_form(arena, a);
        let (b_form, b_rests_on) = self.exact_form(arena, b);
        Some((a_form.plus(-1, &b_form)?, a_rests_on | b_rests_on))
    }

    /// Whether the operation `id` gives what it would among the whole numbers.
    pub fn is_exact(&mut self, arena: &Arena, id: Id) -> Option<Assumptions> {
        if let Some(rests_on) = self.is_plainly_exact(arena, id) {
            return Some(rests_on);
        }
        if self.is_seen_to_wrap(arena, id) {
            return None;
        }
        let (sum, rests_on) = self.unwrapped_form(arena, id)?;
        Some(self.fits_in(arena, &sum, arena.scalar(id))? | rests_on)
    }

    /// Whether the intervals of its operands, or else a promise, keep the operation `id` from wrapping.
    fn is_plainly_exact(&mut self, arena: &Arena, id: Id) -> Option<Assumptions> {
        if let Some(rests_on) = self.never_wraps(arena, id) {
            return Some(rests_on);
        }
        let is_promised = self.stated_exact.contains(&id, self.here());
        is_promised.then_some(Assumption::NoOverflow.into())
    }

    /// Whether the intervals of its operands keep the operation `id` from wrapping.
    pub(super) fn never_wraps(&mut self, arena: &Arena, id: Id) -> Option<Assumptions> {
        let op = arena.op(id);
        let scalar = arena.scalar(id);
        let first = self.facts(arena, *arena.args(id).first()?);
        let last = self.facts(arena, *arena.args(id).last()?);

        // A larger count would be taken modulo the width.
        let plain_counts = Interval::new(0, i128::from(scalar.bits()) - 1);
        if op == Op::Shl && !plain_counts.contains(last.interval().high) {
            return None;
        }

        let exact = interval::apply(op, first.interval(), last.interval())?;
        let fits = exact.is_within(Interval::of_type(scalar));
        fits.then_some(first.rests_on | last.rests_on)
    }

    /// What the operation `id` would give if it did not wrap, as a form.
    pub(super) fn unwrapped_form(&mut self, arena: &Arena, id: Id) -> Option<ExactForm> {
        self.sum_of_operands(arena, id, DEEPEST)
    }

    fn exact_form_within(&mut self, arena: &Arena, id: Id, depth: u32) -> ExactForm {
        if let Some(constant) = arena.int_value(id) {
            return (Linear::constant(constant), Assumptions::NONE);
        }
        let opened = match arena.as_op(id, Op::Cast) {
            _ if depth == 0 => None,
            Some([inner]) => self.form_of_cast(arena, id, inner, depth),
            None => self.form_of_operation(arena, id, depth),
        };
        opened.unwrap_or_else(|| (Linear::term(id), Assumptions::NONE))
    }

    /// A cast changes no value that its type holds.
    fn form_of_cast(&mut self, arena: &Arena, id: Id, inner: Id, depth: u32) -> Option<ExactForm> {
        if !arena.scalar(inner).is_machine_int() {
            return None;
        }
        let fit_rests_on = self.fits_in(arena, &Linear::term(inner), arena.scalar(id))?;
        let (sum, rests_on) = self.exact_form_within(arena, inner, depth - 1);
        Some((sum, rests_on | fit_rests_on))
    }

    fn form_of_operation(&mut self, arena: &Arena, id: Id, depth: u32) -> Option<ExactForm> {
        decompose(arena, id)?;
        let whole = Linear::wrapping(arena, id);
        let fit = self.fits_in(arena, &whole, arena.scalar(id));
        let Some(rests_on) = fit else {
            return self.form_by_operands(arena, id, depth);
        };
        if whole.is_term(id) {
            return self.form_by_operands(arena, id, depth);
        }

        // Going by operands also looks through casts, and so gives more terms a chance to cancel.
        let has_casts = whole
            .terms
            .iter()
            .any(|&(term, _)| arena.op(term) == Op::Cast);
        if has_casts && let Some(deeper) = self.form_by_operands(arena, id, depth) {
            return Some(deeper);
        }
        Some((whole, rests_on))
    }

    fn form_by_operands(&mut self, arena: &Arena, id: Id, depth: u32) -> Option<ExactForm> {
        let exactness_rests_on = self.is_plainly_exact(arena, id)?;
        let (sum, rests_on) = self.sum_of_operands(arena, id, depth)?;
        Some((sum, rests_on | exactness_rests_on))
    }

    /// The linear operation `id` on the exact forms of its operands, with no wrapping.
    fn sum_of_operands(&mut self, arena: &Arena, id: Id, depth: u32) -> Option<ExactForm> {
        let parts = decompose(arena, id)?;
        // A large unsigned factor is read as negative, which is right only modulo the width.
        if arena.op(id) == Op::Mul && arena.scalar(id).is_unsigned() {
            let (_, factor) = parts.terms()[0];
            if factor < 0 {
                return None;
            }
        }

        let mut sum = Linear::constant(parts.constant);
        let mut rests_on = Assumptions::NONE;
        for &(operand, factor) in parts.terms() {
            let (form, form_rests_on) = self.exact_form_within(arena, operand, depth - 1);
            sum = sum.plus(factor, &form)?;
            rests_on |= form_rests_on;
        }
        Some((sum, rests_on))
    }
}
