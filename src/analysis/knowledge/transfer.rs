//! The transfer function of a node: its facts, from those of its operands and from what is stated of it.

use super::Knowledge;
use super::statements::Reach;
use crate::analysis::facts::{Facts, Operands};
use crate::analysis::integer::low_bits;
use crate::analysis::interval::{self, Interval};
use crate::analysis::piecewise::{Stretch, subjects};
use crate::eval::Hazard;
use crate::ir::{Arena, Assumption, Id, Op, Scalar};

impl Knowledge {
    /// The facts of `id` within `reach`, where its operands have the facts `args`.
    pub(super) fn transfer(&self, arena: &Arena, id: Id, args: &[Facts], reach: Reach) -> Facts {
        if let Some(value) = arena.value(id) {
            return Facts::exactly(value);
        }
        let mut facts = by_operation(arena, id, args);
        if let Some(related) = self.of_related_extremes(arena, id) {
            facts = facts.meet(related).unwrap_or(facts);
        }
        if !self.has_statements() {
            return facts;
        }

        // A meet is empty only in a part that no input reaches, and there any facts are right.
        let op = arena.op(id);
        if Hazard::can_overflow(op, facts.scalar)
            && self.stated_exact.contains(&id, reach)
            && let Some(exact) = without_overflow(arena, id, &args[0], &args[args.len() - 1])
        {
            facts = facts.meet(exact).unwrap_or(facts);
        }
        for stated in self.stated_facts.get(&id, reach) {
            facts = facts.meet(stated).unwrap_or(facts);
        }
        facts
    }

    /// The exact range of a difference of two extremes of one integer. Intervals would let `min(x, 4) - min(x, 9)` be
    /// almost anything, since they forget that both sides move together. It is in `-5..=0`.
    fn of_related_extremes(&self, arena: &Arena, id: Id) -> Option<Facts> {
        let sides: [Id; 2] = arena.as_op(id, Op::Sub)?;
        let is_extreme = |side: Id| matches!(arena.op(side), Op::Min | Op::Max);
        if !sides.into_iter().all(is_extreme) {
            return None;
        }
        let subject = subjects(arena, id).into_iter().next()?;
        let known = self.global_facts[subject.id]?;
        let function = subject.function(arena, &known)?;
        let values = function
            .iter()
            .map(Stretch::values)
            .reduce(Interval::join)?;
        Some(Facts::within(arena.scalar(id), values).resting_on(known.rests_on))
    }
}

/// The facts of an operation that is promised not to overflow: its exact results, as far as its type holds them.
pub fn without_overflow(arena: &Arena, id: Id, first: &Facts, last: &Facts) -> Option<Facts> {
    let mut exact = interval::apply(arena.op(id), first.interval(), last.interval())?;
    let is_square = arena.as_op(id, Op::Mul).is_some_and(|[a, b]| a == b);
    if is_square {
        exact.low = exact.low.max(0);
    }
    let facts = Facts::within(first.scalar, exact.meet(Interval::of_type(first.scalar)));
    Some(facts.resting_on(first.rests_on | last.rests_on | Assumption::NoOverflow))
}

/// What the operation itself says of `id`. Of a variable, a read or a call, that is nothing.
fn by_operation(arena: &Arena, id: Id, args: &[Facts]) -> Facts {
    let scalar = arena.scalar(id);
    match arena.op(id) {
        // Each lane of the result is some lane of an operand, and facts hold for every lane.
        Op::Splat | Op::Swizzle | Op::Vec | Op::Any | Op::All => {
            let lanes = args.iter().copied().reduce(Facts::join);
            lanes.unwrap_or(Facts::unknown(scalar))
        }
        Op::MixedCompare => mixed_comparison(arena, id, args),
        Op::Recurrence if scalar.is_int() => recurrence(scalar, args),
        op if op.needs_only_operands() && !args.is_empty() => {
            let operands = match arena.args(id) {
                [first, second, ..] if first == second => Operands::Same,
                _ => Operands::Unrelated,
            };
            Facts::of_operation_on(op, scalar, args, operands)
        }
        _ => Facts::unknown(scalar),
    }
}

/// A comparison of integers of two types, which compares them as whole numbers.
fn mixed_comparison(arena: &Arena, id: Id, args: &[Facts]) -> Facts {
    // A weak constant has no facts, so its value is read from its node.
    let values = |position: usize| match arena.int_value(arena.arg(id, position)) {
        Some(constant) => Interval::point(constant),
        None => args[position].interval(),
    };
    let truth = interval::compare(arena[id].comparison(), values(0), values(1));
    Facts::of_truth(truth).resting_on(args[0].rests_on | args[1].rests_on)
}

/// Steps that are all multiples of 2ⁿ never change the low `n` bits of the start: `{1, +, 4}` always ends in `01`.
fn recurrence(scalar: Scalar, args: &[Facts]) -> Facts {
    let steps = args[1..].iter().filter_map(Facts::int);
    let unchanged_bits = steps.map(|step| step.trailing_zeros()).min().unwrap_or(0);
    let unchanged = low_bits(unchanged_bits);

    let mut facts = Facts::unknown(scalar);
    if let Some(start) = args[0].int() {
        let low = Facts::with_bits(scalar, start.zeros & unchanged, start.ones & unchanged);
        facts = low.unwrap_or(facts);
    }
    for arg in args {
        facts = facts.resting_on(arg.rests_on);
    }
    facts
}
