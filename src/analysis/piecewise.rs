//! An expression that depends on one integer, as an exact function of it: a line on each of a few stretches.

use super::Facts;
use crate::eval::{self, columns};
use crate::ir::{Arena, Id, Op, Scalar, Value};
use smallvec::{SmallVec, smallvec};

const MOST_OPERATIONS: usize = 14;
const MOST_STRETCHES: usize = 40;
/// A subject with no more values than this can be tried at each.
const FEW_VALUES: i128 = 256;
/// Keeps all arithmetic on lines within 128 bits.
const LARGEST_SLOPE: i128 = 1 << 30;
const LARGEST_OFFSET: i128 = 1 << 96;

/// `⌊(slope · x + offset) / divisor⌋`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line {
    pub slope: i128,
    pub offset: i128,
    pub divisor: i128,
}

/// The function on `from..=to`.
#[derive(Clone, Copy, Debug)]
pub struct Stretch {
    pub from: i128,
    pub to: i128,
    pub line: Line,
}

/// A part that all of an expression depends on, and nothing else.
#[derive(Clone, Debug)]
pub struct Subject {
    pub id: Id,
    /// The operations above it, the root first.
    pub operations: SmallVec<[Id; MOST_OPERATIONS]>,
}

/// Each integer under `root` that every path to a variable leads through, nearest first.
pub fn subjects(arena: &Arena, root: Id) -> SmallVec<[Subject; 2]> {
    let is_open = |id: Id| {
        arena.op(id).needs_only_operands()
            && is_whole(arena.scalar(arena.arg(id, 0)))
            && is_whole(arena.scalar(id))
    };
    let (mut found, mut operations, mut frontier): (_, SmallVec<_>, SmallVec<[Id; 8]>) =
        (SmallVec::new(), SmallVec::new(), smallvec![root]);
    // Users have greater ids than their operands, so the greatest is under none of the others.
    while let Some(at) = (0..frontier.len()).max_by_key(|&at| frontier[at]) {
        let id = frontier.swap_remove(at);
        if frontier.is_empty()
            && id != root
            && arena.scalar(id).is_machine_int()
            && !arena.is_sign_cast(id)
        {
            found.push(Subject {
                id,
                operations: operations.clone(),
            });
        }
        if !is_open(id) || operations.len() == MOST_OPERATIONS || arena.ty(id).is_vector() {
            break;
        }
        operations.push(id);
        for &arg in arena.args(id) {
            if arena.op(arg) != Op::Const && !frontier.contains(&arg) {
                frontier.push(arg);
            }
        }
        if frontier
            .iter()
            .filter(|&&id| arena.op(id) == Op::Var)
            .count()
            > 1
        {
            break;
        }
    }
    found
}

fn is_whole(scalar: Scalar) -> bool {
    scalar == Scalar::Bool || scalar.is_machine_int()
}

impl Line {
    pub fn constant(value: i128) -> Line {
        Line {
            slope: 0,
            offset: value,
            divisor: 1,
        }
    }

    pub fn at(self, x: i128) -> i128 {
        let numerator = self.slope * x + self.offset;
        match i64::try_from(numerator) {
            _ if self.divisor == 1 => numerator,
            // Dividing 128 bits is several times slower.
            Ok(small) => small.div_euclid(self.divisor as i64).into(),
            Err(_) => numerator.div_euclid(self.divisor),
        }
    }

    fn negated(self) -> Line {
        Line {
            slope: -self.slope,
            offset: self.divisor - 1 - self.offset,
            ..self
        }
    }

    fn plus(self, other: Line) -> Result<Line, Obstacle> {
        let (a, b) = if other.divisor == 1 {
            (self, other)
        } else {
            (other, self)
        };
        if b.divisor != 1 {
            return Err(Obstacle::NoLine);
        }
        Line {
            slope: a.slope + b.slope * a.divisor,
            offset: a.offset + b.offset * a.divisor,
            ..a
        }
        .checked()
    }

    fn shifted(self, by: i128) -> Result<Line, Obstacle> {
        self.plus(Line::constant(by))
    }

    fn times(self, factor: i128) -> Result<Line, Obstacle> {
        if self.divisor != 1 || factor.abs() > LARGEST_SLOPE {
            return Err(Obstacle::NoLine);
        }
        Line {
            slope: self.slope * factor,
            offset: self.offset * factor,
            ..self
        }
        .checked()
    }

    fn checked(self) -> Result<Line, Obstacle> {
        let is_small = self.slope.abs() <= LARGEST_SLOPE
            && self.offset.abs() <= LARGEST_OFFSET
            && self.divisor <= LARGEST_SLOPE;
        if is_small {
            Ok(self)
        } else {
            Err(Obstacle::NoLine)
        }
    }
}

enum Obstacle {
    /// The function is one line only up to just before this value of the subject.
    BreaksAt(i128),
    NoLine,
}

/// The values of the subject from `from` to `to`.
#[derive(Clone, Copy)]
struct Span {
    from: i128,
    to: i128,
}

impl Span {
    fn range(self, line: Line) -> (i128, i128) {
        let (first, last) = (line.at(self.from), line.at(self.to));
        (first.min(last), first.max(last))
    }

    /// Whether `line` is at least `threshold`.
    fn reaches(self, line: Line, threshold: i128) -> Result<bool, Obstacle> {
        let (low, high) = self.range(line);
        if low >= threshold || high < threshold {
            return Ok(low >= threshold);
        }
        let needed = threshold * line.divisor - line.offset;
        Err(Obstacle::BreaksAt(if line.slope > 0 {
            -(-needed).div_euclid(line.slope)
        } else {
            (-needed).div_euclid(-line.slope) + 1
        }))
    }

    /// `⌊line / size⌋`, where that is one number, or one of so few that each can have a stretch.
    fn block(self, line: Line, size: i128) -> Result<i128, Obstacle> {
        const MOST_BLOCKS: i128 = 4;
        let (low, high) = self.range(line);
        if low >= 0 && high < size {
            return Ok(0);
        }
        let block = low.div_euclid(size);
        if high - low >= MOST_BLOCKS * size {
            Err(Obstacle::NoLine)
        } else {
            self.reaches(line, (block + 1) * size).map(|_| block)
        }
    }

    fn wrapped(self, line: Line, scalar: Scalar) -> Result<Line, Obstacle> {
        let size = 1 << scalar.bits();
        let block = self.block(line.shifted(-scalar.least())?, size)?;
        line.shifted(-block * size)
    }

    fn is_less(self, a: Line, b: Line) -> Result<bool, Obstacle> {
        match b.plus(a.negated()) {
            Ok(difference) => self.reaches(difference, 1),
            Err(_) if (a.slope, a.divisor) == (b.slope, b.divisor) && a.offset >= b.offset => {
                Ok(false)
            }
            Err(_)
                if (a.slope, a.divisor) == (b.slope, b.divisor)
                    && a.offset + a.divisor <= b.offset =>
            {
                Ok(true)
            }
            Err(_) if self.range(a).1 < self.range(b).0 => Ok(true),
            Err(_) if self.range(a).0 >= self.range(b).1 => Ok(false),
            Err(obstacle) => Err(obstacle),
        }
    }

    fn floored(self, line: Line, divisor: i128) -> Result<Line, Obstacle> {
        if divisor <= LARGEST_SLOPE {
            Line {
                divisor: line.divisor * divisor,
                ..line
            }
            .checked()
        } else {
            self.block(line, divisor).map(Line::constant)
        }
    }

    fn truncated(self, line: Line, divisor: i128) -> Result<Line, Obstacle> {
        let quotient = if self.reaches(line, 0)? {
            self.floored(line, divisor.abs())?
        } else {
            self.floored(line.negated(), divisor.abs())?.negated()
        };
        Ok(if divisor < 0 {
            quotient.negated()
        } else {
            quotient
        })
    }

    /// A bitwise operation with a constant is a line wherever the constant's bits are all alike below those that are fixed.
    fn bitwise(self, op: Op, line: Line, constant: i128) -> Result<Line, Obstacle> {
        let alike = if constant & 1 == 0 {
            constant.trailing_zeros()
        } else {
            constant.trailing_ones()
        }
        .min(65);
        let (size, low_ones) = (1 << alike, constant & 1 == 1);
        let base = self.block(line, size)? * size;
        let (start, rest) = (
            eval::exact(op, base, constant).unwrap_or(0),
            line.shifted(-base)?,
        );
        match (op, low_ones) {
            (Op::And, false) | (Op::Or, true) => Ok(Line::constant(start)),
            (Op::Xor, true) => rest.negated().shifted(start),
            _ => rest.shifted(start),
        }
    }

    fn apply(
        self,
        op: Op,
        result: Scalar,
        operand: Scalar,
        args: &[Line],
    ) -> Result<Line, Obstacle> {
        let (a, b, truth) = (args[0], args[args.len() - 1], |holds: bool| {
            Line::constant(holds.into())
        });
        let (constant, count) = (
            (b.slope == 0).then_some(b.offset),
            b.offset as u32 & (operand.bits() - 1),
        );
        let line = match (op, constant) {
            (Op::Select, _) => {
                if self.reaches(a, 1)? {
                    args[1]
                } else {
                    b
                }
            }
            (Op::Add, _) => a.plus(b)?,
            (Op::Sub, _) => a.plus(b.negated())?,
            (Op::Neg, _) => a.negated(),
            (Op::Not, _) => a.negated().shifted(-1)?,
            (Op::Mul | Op::And | Op::Or | Op::Xor, None) if a.slope == 0 => {
                return self.apply(op, result, operand, &[b, a]);
            }
            (Op::Mul, Some(factor)) => a.times(operand.signed().wrap(factor))?,
            (Op::Shl, Some(_)) => a.times(1 << count)?,
            (Op::Shr, Some(_)) => self.floored(a, 1 << count)?,
            (Op::Div, Some(divisor)) if divisor != 0 => self.truncated(a, divisor)?,
            (Op::FloorDiv, Some(divisor)) if divisor > 0 => self.floored(a, divisor)?,
            (Op::Rem | Op::Mod, Some(divisor))
                if divisor > 0 && (op == Op::Mod || self.reaches(a, 0)?) =>
            {
                a.shifted(-self.block(a, divisor)? * divisor)?
            }
            (Op::And | Op::Or | Op::Xor, Some(constant)) => self.bitwise(op, a, constant)?,
            (Op::Min | Op::Max, _) => {
                if self.is_less(a, b)? == (op == Op::Min) {
                    a
                } else {
                    b
                }
            }
            (Op::Abs, _) => {
                if self.reaches(a, 0)? {
                    a
                } else {
                    a.negated()
                }
            }
            (Op::AddSat | Op::SubSat, _) => {
                match a.plus(if op == Op::AddSat { b } else { b.negated() })? {
                    sum if !self.reaches(sum, result.least())? => Line::constant(result.least()),
                    sum if self.reaches(sum, result.greatest() + 1)? => {
                        Line::constant(result.greatest())
                    }
                    sum => sum,
                }
            }
            (Op::Sign, _) => Line::constant(
                i128::from(self.reaches(a, 0)?) + i128::from(self.reaches(a, 1)?) - 1,
            ),
            (Op::Clz, _)
                if self.range(a).0 >= 0
                    && self.range(a).0.leading_zeros() == self.range(a).1.leading_zeros() =>
            {
                Line::constant(
                    eval::apply(op, result, &[Value::from_int(operand, a.at(self.from))]).int(),
                )
            }
            (Op::Lt, _) => truth(self.is_less(a, b)?),
            (Op::Gt, _) => truth(self.is_less(b, a)?),
            (Op::Le, _) => truth(!self.is_less(b, a)?),
            (Op::Ge, _) => truth(!self.is_less(a, b)?),
            (Op::Eq | Op::Ne, _) => {
                truth((self.is_less(a, b)? || self.is_less(b, a)?) == (op == Op::Ne))
            }
            (Op::Cast | Op::Bitcast, _) if result != Scalar::Bool => a,
            _ => return Err(Obstacle::NoLine),
        };
        let (mut line, (mut low, mut high)) = (line.checked()?, self.range(line));
        if low < result.least() || high > result.greatest() {
            line = self.wrapped(line, result)?;
            (low, high) = self.range(line);
        }
        Ok(if low == high {
            Line::constant(low)
        } else {
            line
        })
    }
}

impl Subject {
    /// The root as a function of the subject, on the values that `known` allows, from the least on.
    pub fn function(&self, arena: &Arena, known: &Facts) -> Option<Vec<Stretch>> {
        let (least, greatest) = known.range();
        let (mut stretches, mut pending): (_, SmallVec<[Span; 8]>) = (
            Vec::new(),
            smallvec![Span {
                from: least,
                to: greatest
            }],
        );
        while let Some(span) = pending.pop() {
            match self.line(arena, span) {
                Ok(line) => stretches.push(Stretch {
                    from: span.from,
                    to: span.to,
                    line,
                }),
                Err(Obstacle::BreaksAt(at)) if stretches.len() + pending.len() < MOST_STRETCHES => {
                    pending.extend([Span { from: at, ..span }, Span { to: at - 1, ..span }])
                }
                Err(_) if greatest - least < FEW_VALUES => {
                    self.try_each(arena, span, known, &mut stretches)?
                }
                Err(_) => return None,
            }
        }
        // Known low bits leave only every so many values.
        let (stride, rest) = known.int().map_or((1, 0), |bits| {
            (
                1i128 << (bits.zeros | bits.ones).trailing_ones(),
                i128::from(bits.ones),
            )
        });
        stretches.retain_mut(|stretch| {
            (stretch.from, stretch.to) = (
                stretch.from + ((rest - stretch.from) & (stride - 1)),
                stretch.to - ((stretch.to - rest) & (stride - 1)),
            );
            stretch.from < stretch.to
                || (stretch.from == stretch.to
                    && known.allows(Value::from_int(known.scalar, stretch.from)))
        });
        Some(stretches).filter(|stretches| !stretches.is_empty())
    }

    /// Adds a stretch for each value of `span` that `known` allows.
    fn try_each(
        &self,
        arena: &Arena,
        span: Span,
        known: &Facts,
        stretches: &mut Vec<Stretch>,
    ) -> Option<()> {
        let is_allowed = |&x: &i128| known.allows(Value::from_int(known.scalar, x));
        let inputs: Vec<i64> = (span.from..=span.to)
            .filter(is_allowed)
            .map(|x| x as i64)
            .collect();
        let results = columns::run(
            arena,
            self.operations.iter().rev().copied(),
            &[(self.id, &inputs)],
        )?;
        let result = arena.scalar(self.operations[0]);
        stretches.extend(inputs.iter().zip(results).map(|(&x, value)| {
            let x = columns::number(x, known.scalar);
            Stretch {
                from: x,
                to: x,
                line: Line::constant(columns::number(value, result)),
            }
        }));
        Some(())
    }

    fn line(&self, arena: &Arena, span: Span) -> Result<Line, Obstacle> {
        let own = if span.from == span.to {
            Line::constant(span.from)
        } else {
            Line {
                slope: 1,
                offset: 0,
                divisor: 1,
            }
        };
        let mut lines = [own; MOST_OPERATIONS];
        for (at, &id) in self.operations.iter().enumerate().rev() {
            let line_of = |&arg: &Id| match self.operations[at..]
                .iter()
                .position(|&operation| operation == arg)
            {
                Some(later) => lines[at + later],
                None => arena.int_value(arg).map_or(own, Line::constant),
            };
            let (op, scalar, operands) = (arena.op(id), arena.scalar(id), arena.args(id));
            let mut args = [own; 3];
            args.iter_mut()
                .zip(operands)
                .for_each(|(line, arg)| *line = line_of(arg));
            let args = args.get(..operands.len()).ok_or(Obstacle::NoLine)?;
            lines[at] = if args.iter().all(|line| line.slope == 0) {
                let mut values = [Value::zero(scalar); 3];
                for ((value, line), &arg) in values.iter_mut().zip(args).zip(operands) {
                    *value = Value::from_int(arena.scalar(arg), line.offset);
                }
                Line::constant(eval::apply(op, scalar, &values[..args.len()]).int())
            } else {
                span.apply(op, scalar, arena.scalar(operands[0]), args)?
            };
        }
        Ok(lines[0])
    }
}
