//! Each integer operation on lines, over a span of values of `x`.
//!
//! Every choice that an operation makes (which side of a `min`, how often a sum wraps) comes down to one question,
//! [`Span::is_at_least`]. If its answer changes within the span, it fails with the place of the change.

use super::line::{LARGEST_SLOPE, Line, Obstacle};
use crate::analysis::interval::Interval;
use crate::eval;
use crate::ir::{Op, Scalar, Value};

/// A line that crosses more blocks than this is given up, rather than split at each.
const MOST_BLOCKS: i128 = 4;

/// The values of `x` from `from` to `to`.
#[derive(Clone, Copy)]
pub struct Span {
    pub from: i128,
    pub to: i128,
}

impl Span {
    /// The line of `op` on operands of type `operand`, of which at least one is no constant.
    pub fn apply(
        self,
        op: Op,
        operand: Scalar,
        result: Scalar,
        args: &[&Line],
    ) -> Result<Line, Obstacle> {
        let mut line = self.unwrapped(op, operand, result, args)?.within_limits()?;
        let mut values = self.values(line);
        if !values.is_within(Interval::of_type(result)) {
            line = self.wrapped(line, result)?;
            values = self.values(line);
        }

        if values.low == values.high {
            return Ok(Line::constant(values.low));
        }
        Ok(line)
    }

    /// A line that equals `op` modulo the width of its result.
    fn unwrapped(
        self,
        op: Op,
        operand: Scalar,
        result: Scalar,
        args: &[&Line],
    ) -> Result<Line, Obstacle> {
        let a = *args[0];
        let b = *args[args.len() - 1];
        let truth = |holds: bool| Ok(Line::constant(holds.into()));
        let choose =
            |is_first: bool, first: Line, second: Line| Ok(if is_first { first } else { second });

        match op {
            Op::Cast | Op::Bitcast if result != Scalar::Bool => Ok(a),
            Op::Add => a.plus(b),
            Op::Sub => a.minus(b),
            Op::Neg => Ok(a.negated()),
            Op::Not => a.negated().plus_constant(-1),
            Op::AddSat => self.saturated(a.plus(b)?, result),
            Op::SubSat => self.saturated(a.minus(b)?, result),
            Op::Select => choose(self.is_at_least(a, 1)?, *args[1], b),
            Op::Min => choose(self.is_less(a, b)?, a, b),
            Op::Max => choose(self.is_less(a, b)?, b, a),
            Op::Abs => choose(self.is_at_least(a, 0)?, a, a.negated()),
            Op::Sign => self.sign(a),
            Op::Clz => self.leading_zeros(a, operand),
            Op::Lt => truth(self.is_less(a, b)?),
            Op::Gt => truth(self.is_less(b, a)?),
            Op::Le => truth(!self.is_less(b, a)?),
            Op::Ge => truth(!self.is_less(a, b)?),
            Op::Eq => truth(!self.differ(a, b)?),
            Op::Ne => truth(self.differ(a, b)?),
            _ if b.is_constant() => self.with_constant(op, operand, a, b.offset),
            _ if a.is_constant() && op.is_commutative() => {
                self.with_constant(op, operand, b, a.offset)
            }
            _ => Err(Obstacle::NoLine),
        }
    }

    /// The operations that give a line only if their second operand is a constant.
    fn with_constant(
        self,
        op: Op,
        operand: Scalar,
        line: Line,
        constant: i128,
    ) -> Result<Line, Obstacle> {
        let shift_count = constant as u32 & (operand.bits() - 1);
        match op {
            Op::Mul => line.times(operand.signed().wrap(constant)),
            Op::Shl => line.times(1 << shift_count),
            Op::Shr => self.floored_quotient(line, 1 << shift_count),
            Op::Div if constant != 0 => self.truncated_quotient(line, constant),
            Op::FloorDiv if constant > 0 => self.floored_quotient(line, constant),
            Op::Mod if constant > 0 => self.remainder(line, constant),
            Op::Rem if constant > 0 && self.is_at_least(line, 0)? => self.remainder(line, constant),
            Op::And | Op::Or | Op::Xor => self.bitwise(op, line, constant),
            _ => Err(Obstacle::NoLine),
        }
    }

    /// The bounds of `line`. It is monotonic, so they are at the ends.
    #[inline]
    fn values(self, line: Line) -> Interval {
        Interval::spanning(line.at(self.from), line.at(self.to))
    }

    /// Whether `line >= threshold`, if that is the same on all of the span.
    fn is_at_least(self, line: Line, threshold: i128) -> Result<bool, Obstacle> {
        let values = self.values(line);
        if values.low >= threshold {
            return Ok(true);
        }
        if values.high < threshold {
            return Ok(false);
        }

        // The line reaches the threshold just where `slope · x >= needed`.
        let needed = threshold * line.divisor - line.offset;
        let first_changed = if line.slope > 0 {
            -(-needed).div_euclid(line.slope)
        } else {
            (-needed).div_euclid(-line.slope) + 1
        };
        Err(Obstacle::BreaksAt(first_changed))
    }

    /// Whether `a < b`, if that is the same on all of the span.
    fn is_less(self, a: Line, b: Line) -> Result<bool, Obstacle> {
        if let Ok(difference) = b.minus(a) {
            return self.is_at_least(difference, 1);
        }

        // Two rounded lines have no line for their difference. But rounding moves each by less than 1, so it only
        // matters where they are close.
        let gap = a.unrounded_gap_to(b)?;
        if self.is_at_least(gap, a.divisor * (b.divisor - 1) + 1)? {
            return Ok(true);
        }
        if !self.is_at_least(gap, b.divisor)? {
            return Ok(false);
        }
        // Parallel lines stay close for ever. Others soon part, and until then are taken step by step.
        if gap.is_constant() {
            return Err(Obstacle::NoLine);
        }
        Ok(self.level(a)? < self.level(b)?)
    }

    /// The one value that `line` has on the span.
    fn level(self, line: Line) -> Result<i128, Obstacle> {
        let first = line.at(self.from);
        // One of these fails with the place of the next step, if there is one.
        self.is_at_least(line, first)?;
        self.is_at_least(line, first + 1)?;
        Ok(first)
    }

    fn differ(self, a: Line, b: Line) -> Result<bool, Obstacle> {
        Ok(self.is_less(a, b)? || self.is_less(b, a)?)
    }

    /// With the numbers cut into blocks of `size`, the one block that `line` stays in: `⌊line / size⌋`.
    fn block(self, line: Line, size: i128) -> Result<i128, Obstacle> {
        let values = self.values(line);
        if values.low >= 0 && values.high < size {
            return Ok(0);
        }
        if values.high - values.low >= MOST_BLOCKS * size {
            return Err(Obstacle::NoLine);
        }

        let block = values.low.div_euclid(size);
        // This fails with the place where the line enters the next block, if it does.
        self.is_at_least(line, (block + 1) * size)?;
        Ok(block)
    }

    /// `line` modulo the width of `scalar`, read with its sign.
    fn wrapped(self, line: Line, scalar: Scalar) -> Result<Line, Obstacle> {
        let size = 1 << scalar.bits();
        let wraps = self.block(line.plus_constant(-scalar.least())?, size)?;
        line.plus_constant(-wraps * size)
    }

    fn saturated(self, line: Line, scalar: Scalar) -> Result<Line, Obstacle> {
        if !self.is_at_least(line, scalar.least())? {
            Ok(Line::constant(scalar.least()))
        } else if self.is_at_least(line, scalar.greatest() + 1)? {
            Ok(Line::constant(scalar.greatest()))
        } else {
            Ok(line)
        }
    }

    fn sign(self, line: Line) -> Result<Line, Obstacle> {
        if !self.is_at_least(line, 0)? {
            Ok(Line::constant(-1))
        } else if self.is_at_least(line, 1)? {
            Ok(Line::constant(1))
        } else {
            Ok(Line::constant(0))
        }
    }

    /// The count is a constant if the highest set bit stays where it is.
    fn leading_zeros(self, line: Line, scalar: Scalar) -> Result<Line, Obstacle> {
        let Interval { low, high } = self.values(line);
        if low < 0 || low.leading_zeros() != high.leading_zeros() {
            return Err(Obstacle::NoLine);
        }
        let count = eval::apply(Op::Clz, scalar, &[Value::from_int(scalar, low)]);
        Ok(Line::constant(count.int()))
    }

    /// `⌊line / divisor⌋`, for a positive divisor.
    fn floored_quotient(self, mut line: Line, divisor: i128) -> Result<Line, Obstacle> {
        if divisor > LARGEST_SLOPE {
            return self.block(line, divisor).map(Line::constant);
        }
        line.divisor *= divisor;
        line.within_limits()
    }

    /// `line / divisor`, rounded toward zero.
    fn truncated_quotient(self, line: Line, divisor: i128) -> Result<Line, Obstacle> {
        let quotient = if self.is_at_least(line, 0)? {
            self.floored_quotient(line, divisor.abs())?
        } else {
            self.floored_quotient(line.negated(), divisor.abs())?
                .negated()
        };
        Ok(if divisor < 0 {
            quotient.negated()
        } else {
            quotient
        })
    }

    /// `line` modulo a positive divisor.
    fn remainder(self, line: Line, divisor: i128) -> Result<Line, Obstacle> {
        line.plus_constant(-self.block(line, divisor)? * divisor)
    }

    /// `line & constant`, or the same with `|` or `^`.
    ///
    /// The constant ends in a run of equal bits. In a block of that many bits, the higher bits of the line are fixed,
    /// and the low ones are all kept, all flipped or all lost. So `x & 7` is `x - 8` on `8..=15`.
    fn bitwise(self, op: Op, line: Line, constant: i128) -> Result<Line, Obstacle> {
        // A block this long holds every value of any type that is on one side of 0.
        const LONGEST_RUN: u32 = 65;
        let ends_in_ones = constant & 1 == 1;
        let run = if ends_in_ones {
            constant.trailing_ones()
        } else {
            constant.trailing_zeros()
        };

        let size = 1 << run.min(LONGEST_RUN);
        let block_start = self.block(line, size)? * size;
        let at_block_start = eval::exact(op, block_start, constant).ok_or(Obstacle::NoLine)?;
        let low_bits = line.plus_constant(-block_start)?;
        match op {
            Op::And if !ends_in_ones => Ok(Line::constant(at_block_start)),
            Op::Or if ends_in_ones => Ok(Line::constant(at_block_start)),
            Op::Xor if ends_in_ones => low_bits.negated().plus_constant(at_block_start),
            _ => low_bits.plus_constant(at_block_start),
        }
    }
}
