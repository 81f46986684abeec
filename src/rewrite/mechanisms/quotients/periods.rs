//! Gives one form to the many ways of rounding to a multiple, by their *period*.
//!
//! `n % 8 == 0 ? n : n - n % 8 + 8` grows by 8 whenever `n` does, since remainders by 8 do not notice. So its values on one
//! period say all about it. They are 0 at 0, and 8 from 1 to 7: a staircase, which is `(n + 7) / 8 * 8`. So are
//! `n + (-n & 7)` and `((n - 1) | 7) + 1`. The quotient that rounds up, `n / 8 + u32(n % 8 != 0)`, is a staircase that
//! rises by 1. And `floordiv(n, 2) + floordiv(n + 1, 2)` is no staircase but the line `n`.
//!
//! Invariant: growth is counted modulo the width. A dividend that may wrap is followed only where that cannot show,
//! which is in what a power of two leaves of it.

use crate::algebra::digit::{Digit, Rounding};
use crate::algebra::linear::{Linear, decompose};
use crate::analysis::piecewise::{Line, Stretch, subjects};
use crate::analysis::{Facts, Interval};
use crate::ir::{Arena, Id, Op};
use crate::rewrite::mechanisms::common::build;
use crate::rewrite::mechanisms::common::coefficient::wrapped;
use crate::rewrite::mechanisms::common::sum::{Sum, write_linear};
use crate::rewrite::workspace::{Proposal, Site, Workspace};

/// How far below the site a remainder is looked for.
const DEEPEST: u32 = 4;
const MOST_PARTS: u32 = 32;
/// The longest period on which a line is looked for, point by point.
const LONGEST_LINE: i128 = 16;

pub fn round(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    let scalar = arena.scalar(site.node);
    if !scalar.is_machine_int() || is_plain_multiple(arena, site.node) {
        return None;
    }
    let digit = innermost_digit(arena, site.node, DEEPEST)?;
    let number = without_offset(arena, digit.number);
    let known = work.knowledge.facts(arena, number);
    let may_truncate = digit.rounding == Rounding::TowardZero && known.interval().low < 0;
    if may_truncate
        || known.scalar.signed() != scalar.signed()
        || digit.top() > scalar.signed().greatest()
    {
        return None;
    }

    let mut period = Period {
        arena,
        number,
        values: known.interval(),
        length: digit.top(),
        parts_left: MOST_PARTS,
    };
    let rise = period.growth(site.node, 1).filter(|&rise| rise != 0)?;
    let function = period.function(site.node)?;
    if let Some(line) = period.line(&function, rise) {
        return straightened(work, site, number, line, known);
    }
    let stairs = period.staircase(&function, rise)?;
    let after = stairs.write(work, number, known.interval())?;
    let after = work.arena.reinterpret(after, scalar);

    // `n + 5 - (n + 5) % 6` is no longer than `(n + 5) / 6 * 6`, but rounding up should have one form.
    let is_rounding_up = stairs.lead > 0 && stairs.height == 0 && rise == stairs.length;
    let is_sum = matches!(work.arena.op(site.node), Op::Add | Op::Sub);
    let proposal = if is_rounding_up && is_sum {
        work.if_no_larger(site, after)?
    } else {
        work.if_smaller(site, after)?
    };
    let proposal = proposal.assuming(known.rests_on);
    Some(proposal.noting(work, |work| stairs.working(&work.text(number))))
}

/// The site as the line that it follows, where its roundings make up for each other.
fn straightened(
    work: &mut Workspace,
    site: Site,
    number: Id,
    line: Line,
    known: Facts,
) -> Option<Proposal> {
    let ty = work.arena.ty(site.node);
    let mut form = Linear::constant(line.offset);
    form.terms
        .push((work.arena.reinterpret(number, ty.scalar), line.slope));
    let after = write_linear(work, &form, ty)?;
    let proposal = work.if_smaller(site, after)?.assuming(known.rests_on);
    Some(proposal.noting(work, |work| {
        let number = work.text(number);
        format!(
            "Both forms agree for each remainder of {number}, and grow alike with its quotient."
        )
    }))
}

/// Whether `id` is a digit times a constant, or plus one, which has no shorter form unless the digit has an offset.
fn is_plain_multiple(arena: &Arena, id: Id) -> bool {
    let operand = arena.arg(id, 0);
    let has_constant = matches!(arena.args(id), &[_, last] if arena.op(last) == Op::Const);
    let is_product = arena.op(id) == Op::Mul;
    has_constant
        && Digit::of(arena, operand)
            .is_some_and(|digit| is_product || without_offset(arena, digit.number) == digit.number)
}

/// A digit that `id` is made from. `n | 7` counts as the remainder that it overwrites.
fn innermost_digit(arena: &Arena, id: Id, depth: u32) -> Option<Digit> {
    use Op::*;
    if let Some(digit) = Digit::of(arena, id).or_else(|| overwritten_digit(arena, id)) {
        let inner = Digit::of(arena, without_offset(arena, digit.number));
        return Some(
            inner
                .filter(|inner| inner.top() == digit.top())
                .unwrap_or(digit),
        );
    }
    let is_followed = matches!(
        arena.op(id),
        Add | Sub | Neg | Mul | Shl | Select | Cast | Eq | Ne | Lt | Le | Gt | Ge
    );
    if depth == 0 || !is_followed {
        return None;
    }
    let mut operands = arena.args(id).iter();
    operands.find_map(|&operand| innermost_digit(arena, operand, depth - 1))
}

fn overwritten_digit(arena: &Arena, id: Id) -> Option<Digit> {
    let [number, mask] = arena.as_op(id, Op::Or)?;
    let length = arena.int_value(mask)? + 1;
    let is_low_mask = length > 1 && length.count_ones() == 1;
    is_low_mask.then(|| Digit::remainder(number, length, Rounding::Down))
}

/// The `n` of `n + 7`, `-n` or `8 - n`.
fn without_offset(arena: &Arena, id: Id) -> Id {
    match (arena.op(id), arena.args(id)) {
        (Op::Add | Op::Sub, &[number, constant]) | (Op::Sub, &[constant, number])
            if arena.op(constant) == Op::Const =>
        {
            number
        }
        (Op::Neg, &[number]) => number,
        _ => id,
    }
}

/// What happens to the parts of an expression when `number` grows by `length`.
struct Period<'a> {
    arena: &'a Arena,
    number: Id,
    /// The values that the number can have.
    values: Interval,
    length: i128,
    parts_left: u32,
}

impl Period<'_> {
    /// How much `factor · id` grows, if that is the same for all values of the number.
    fn growth(&mut self, id: Id, factor: i128) -> Option<i128> {
        let arena = self.arena;
        self.parts_left = self.parts_left.checked_sub(1)?;
        let wrap = |number: i128| arena.scalar(id).signed().wrap(number);
        if id == self.number {
            return Some(wrap(factor * self.length));
        }
        if arena.is_sign_cast(id) {
            return self.growth(arena.arg(id, 0), factor);
        }
        if let Some(parts) = decompose(arena, id) {
            let mut total = 0;
            for &(term, own) in parts.terms() {
                total += self.growth(term, wrap(factor.wrapping_mul(own)))?;
            }
            return Some(wrap(total));
        }
        if let Some(digit) = Digit::of(arena, id) {
            return self.growth_of_digit(digit, factor).map(wrap);
        }
        if let Some(digit) = overwritten_digit(arena, id) {
            let growth = self.growth(digit.number, 1)?;
            return (growth % digit.top() == 0).then(|| wrap(growth * factor));
        }
        if let Some([condition, if_true, if_false]) = arena.as_op(id, Op::Select) {
            let growth = self.growth(if_true, factor)?;
            let agree = self.growth(condition, 1)? == 0 && self.growth(if_false, factor)? == growth;
            return agree.then_some(growth);
        }

        // Any other operation repeats if its operands do.
        if arena.op(id) != Op::Const && !arena.op(id).needs_only_operands() {
            return None;
        }
        for &operand in arena.args(id) {
            if self.growth(operand, 1)? != 0 {
                return None;
            }
        }
        Some(0)
    }

    fn growth_of_digit(&mut self, digit: Digit, factor: i128) -> Option<i128> {
        let growth = self.growth(digit.number, 1)?;
        if growth == 0 {
            return Some(0);
        }
        let is_of_bits = digit.rounding == Rounding::Down && digit.top().count_ones() == 1;
        let is_exact = self.never_wraps(digit);
        if growth % digit.top() != 0 || !(is_of_bits || is_exact) {
            return None;
        }
        if digit.high.is_some() {
            return Some(0);
        }
        // A wrap takes 2^width / divisor from the quotient, which the factor has to make up to 2^width again.
        let factor = factor * digit.scale;
        let hides_wrap = factor % digit.low == 0;
        (is_exact || hides_wrap).then(|| factor.wrapping_mul(growth / digit.low))
    }

    /// Whether the digit's dividend is a constant plus or minus the number, among the whole numbers, and is rounded down.
    fn never_wraps(&self, digit: Digit) -> bool {
        let dividend = Linear::wrapping(self.arena, digit.number);
        let number = Linear::wrapping(self.arena, self.number);
        let mut allowed = Interval::of_type(self.arena.scalar(digit.number));
        if digit.rounding == Rounding::TowardZero {
            allowed.low = 0;
        }
        [1, -1].into_iter().any(|sign| {
            let offset = dividend.clone().plus(-sign, &number);
            let Some(offset) = offset.filter(|offset| offset.terms.is_empty()) else {
                return false;
            };
            let at = |value: i128| offset.constant + sign * value;
            Interval::spanning(at(self.values.low), at(self.values.high)).is_within(allowed)
        })
    }

    /// `root` on the first whole period that is not negative.
    fn function(&self, root: Id) -> Option<Vec<Stretch>> {
        let start = num_integer::div_ceil(self.values.low.max(0), self.length) * self.length;
        let one_period = Interval::new(start, start + self.length - 1);
        if !one_period.is_within(self.values) {
            return None;
        }
        let subjects = subjects(self.arena, root);
        let subject = subjects.iter().find(|subject| subject.id == self.number)?;
        let known = Facts::within(self.arena.scalar(self.number), one_period);
        subject.function(self.arena, &known)
    }

    fn wrap(&self, number: i128) -> i128 {
        self.arena.scalar(self.number).signed().wrap(number)
    }

    /// The line that the function follows, if it rises evenly.
    fn line(&self, function: &[Stretch], rise: i128) -> Option<Line> {
        if self.length > LONGEST_LINE {
            return None;
        }
        let slope = rise / self.length;
        let offset_at = |stretch: &Stretch, x: i128| {
            self.wrap(stretch.line.at(x).wrapping_sub(slope.wrapping_mul(x)))
        };
        let offset = offset_at(&function[0], function[0].from);
        let is_on_line = |stretch: &Stretch| {
            (stretch.from..=stretch.to).all(|x| offset_at(stretch, x) == offset)
        };
        let line = Line {
            slope,
            offset,
            divisor: 1,
        };
        (rise % self.length == 0 && function.iter().all(is_on_line)).then_some(line)
    }

    /// The function as a staircase, if it is level but for one rise.
    fn staircase(&self, function: &[Stretch], rise: i128) -> Option<Staircase> {
        let start = function[0].from;
        let levels: Vec<&[Stretch]> = function.chunk_by(|a, b| a.line == b.line).collect();
        let lower = function[0].line.offset;
        let lead = match levels[..] {
            _ if !function.iter().all(|stretch| stretch.line.is_constant()) => return None,
            [_] => 0,
            [_, [upper, ..]] if self.wrap(upper.line.offset - lower) == rise => {
                start + self.length - upper.from
            }
            _ => return None,
        };
        Some(Staircase {
            length: self.length,
            rise,
            lead,
            height: self.wrap(lower.wrapping_sub(rise.wrapping_mul(start / self.length))),
        })
    }
}

/// The function `floordiv(n + lead, length) · rise + height`.
#[derive(Clone, Copy)]
struct Staircase {
    length: i128,
    rise: i128,
    lead: i128,
    height: i128,
}

impl Staircase {
    fn write(self, work: &mut Workspace, number: Id, values: Interval) -> Option<Id> {
        let ty = work.arena.ty(number);
        let mut sum = Sum::<i64>::new(ty);
        sum.constant = wrapped(self.height, ty.scalar);
        let dividend = build::offset(work, number, self.lead);

        if self.length.count_ones() == 1 && self.rise % self.length == 0 {
            let multiple = build::with_constant(work, Op::And, dividend, -self.length);
            sum.add(multiple, wrapped(self.rise / self.length, ty.scalar));
        } else if values.high + self.lead <= ty.scalar.greatest() {
            let is_never_negative = values.low + self.lead >= 0;
            let op = if is_never_negative {
                Op::Div
            } else {
                Op::FloorDiv
            };
            let quotient = build::with_constant(work, op, dividend, self.length);
            sum.add(quotient, wrapped(self.rise, ty.scalar));
        } else {
            return None;
        }
        sum.write(work)
    }

    fn working(self, number: &str) -> String {
        let Staircase {
            length,
            rise,
            lead,
            height,
        } = self;
        let at = |from: i128, to: i128| match to - from {
            0 => format!("at {from}"),
            _ => format!("from {from} to {to}"),
        };
        let mut values = format!("{height} {}", at(0, length - lead - 1));
        if lead > 0 {
            values += &format!(" and {} {}", height + rise, at(length - lead, length - 1));
        }
        format!("Both forms grow by {rise} when {number} grows by {length}, and both are {values}.")
    }
}
