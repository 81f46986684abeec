//! Where each bit of an integer comes from: a constant, or one bit of one other integer, perhaps flipped.

use crate::ir::{Arena, Id, Op, Scalar};

const DEEPEST: u32 = 7;

/// 0 and 1 are constants; `2 + 2i` is bit `i` of the source, and one more is its opposite.
pub type Wire = u8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wiring {
    /// `None` for a constant.
    pub source: Option<Id>,
    pub width: usize,
    pub wires: [Wire; 64],
    /// The operations between the source and the result.
    pub operations: usize,
}

/// An operation that only moves bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    Resize { width: usize, is_signed: bool },
    Left(usize),
    Right { count: usize, is_signed: bool },
    Rotate(usize),
}

/// The source bit that a wire carries.
pub fn source_bit(wire: Wire) -> Option<usize> {
    usize::from(wire / 2).checked_sub(1)
}

impl Wiring {
    fn new(source: Option<Id>, width: usize, wire: impl Fn(usize) -> Wire) -> Wiring {
        let mut wires = [0; 64];
        wires[..width]
            .iter_mut()
            .enumerate()
            .for_each(|(at, own)| *own = wire(at));
        Wiring {
            source,
            width,
            wires,
            operations: 0,
        }
    }

    /// `id` as its own source.
    pub fn identity(arena: &Arena, id: Id) -> Wiring {
        let width = arena.scalar(id).bits() as usize;
        match arena.value(id) {
            Some(value) => Wiring::new(None, width, |at| (value.bits as u64 >> at & 1) as Wire),
            None => Wiring::new(Some(id), width, |at| 2 + 2 * at as Wire),
        }
    }

    pub fn of(arena: &Arena, id: Id) -> Wiring {
        Wiring::within(arena, id, DEEPEST)
    }

    /// Whether `id` is an operation that wiring may look through.
    pub fn may_open(arena: &Arena, id: Id) -> bool {
        let has_constant = || arena.args(id).iter().any(|&arg| arena.op(arg) == Op::Const);
        match arena.op(id) {
            Op::And
            | Op::Or
            | Op::Xor
            | Op::Not
            | Op::Cast
            | Op::Bitcast
            | Op::BitReverse
            | Op::UnpackLow
            | Op::UnpackHigh => true,
            Op::Select => {
                arena.op(arena.arg(id, 0)).is_comparison()
                    && Wiring::may_open(arena, arena.arg(id, 0))
            }
            Op::Shl
            | Op::Shr
            | Op::Rotl
            | Op::Rotr
            | Op::Eq
            | Op::Ne
            | Op::Lt
            | Op::Le
            | Op::Gt
            | Op::Ge => has_constant(),
            Op::Mul => arena
                .value(arena.arg(id, 1))
                .is_some_and(|factor| factor.bits.is_power_of_two()),
            Op::Neg | Op::Add => arena.args(id).iter().all(|&arg| {
                matches!(
                    arena.op(arg),
                    Op::And | Op::Shl | Op::Shr | Op::Cast | Op::Const
                )
            }),
            _ => false,
        }
    }

    fn within(arena: &Arena, id: Id, depth: u32) -> Wiring {
        let is_whole =
            |id: &Id| arena.scalar(*id).is_machine_int() || arena.scalar(*id) == Scalar::Bool;
        let is_open = depth > 0
            && Wiring::may_open(arena, id)
            && is_whole(&id)
            && arena.args(id).iter().all(is_whole);
        let opened = is_open
            .then(|| Wiring::through(arena, id, depth - 1))
            .flatten();
        opened.map_or_else(
            || Wiring::identity(arena, id),
            |wiring| Wiring {
                operations: wiring.operations + usize::from(arena.is_operation(id)),
                ..wiring
            },
        )
    }

    fn through(arena: &Arena, id: Id, depth: u32) -> Option<Wiring> {
        let (op, args, width) = (
            arena.op(id),
            arena.args(id),
            arena.scalar(id).bits() as usize,
        );
        let operand = |at: usize| Wiring::within(arena, args[at], depth);
        let (is_signed, last) = (
            arena.scalar(args[0]).is_signed(),
            arena.value(args[args.len() - 1]),
        );
        let count = || Some(last?.bits as usize & (width - 1));
        if op.is_comparison() {
            let test = BitTest::within(arena, id, depth)
                .filter(|test| test.mask.is_power_of_two() && test.other.is_none())?;
            let wire = 2
                + 2 * test.mask.trailing_zeros() as Wire
                + Wire::from((test.value == 0) == test.holds_if_equal);
            return Some(Wiring {
                operations: test.operations - 1,
                ..Wiring::new(Some(test.subject), 1, |_| wire)
            });
        }
        let first = operand(0);
        Some(match op {
            Op::Cast if width == 1 => return None,
            Op::Cast | Op::Bitcast | Op::UnpackLow => {
                first.moved(Motion::Resize { width, is_signed })
            }
            Op::UnpackHigh => first
                .moved(Motion::Right {
                    count: width,
                    is_signed,
                })
                .moved(Motion::Resize { width, is_signed }),
            Op::Shl => first.moved(Motion::Left(count()?)),
            Op::Mul => first.moved(Motion::Left(last?.bits.trailing_zeros() as usize)),
            Op::Shr => first.moved(Motion::Right {
                count: count()?,
                is_signed,
            }),
            Op::Rotl => first.moved(Motion::Rotate(count()?)),
            Op::Rotr => first.moved(Motion::Rotate((width - count()?) % width)),
            Op::Not => first.map(width, |at| first.wires[at] ^ 1),
            Op::BitReverse => first.map(width, |at| first.wires[width - 1 - at]),
            Op::Neg => {
                let lowest = first
                    .bits()
                    .iter()
                    .position(|&wire| wire != 0)
                    .filter(|&at| first.bits()[at + 1..].iter().all(|&wire| wire == 0))?;
                first.map(width, |at| first.wires[at.min(lowest)])
            }
            Op::Select => {
                // In each arm, the bit that the condition tests is known.
                let condition = first.wires[0];
                let [if_true, if_false] = [(1, 1), (2, 0)].map(|(at, truth): (usize, Wire)| {
                    let arm = operand(at);
                    let is_tested = |wire: Wire| {
                        wire > 1 && wire / 2 == condition / 2 && arm.source == first.source
                    };
                    arm.map(width, |at| {
                        if is_tested(arm.wires[at]) {
                            (arm.wires[at] ^ condition ^ truth) & 1
                        } else {
                            arm.wires[at]
                        }
                    })
                });
                let chosen = if_true.combined(&if_false, |a, b| match (a, b) {
                    _ if a == b => Some(a),
                    (0 | 1, 0 | 1) => Some(condition ^ b),
                    _ => None,
                })?;
                let source = chosen
                    .source
                    .is_none_or(|source| first.source == Some(source))
                    .then_some(first.source)?;
                Wiring {
                    source,
                    operations: chosen.operations + first.operations,
                    ..chosen
                }
            }
            _ => first.combined(&operand(1), |a, b| gate(op, a.min(b), a.max(b)))?,
        })
    }

    pub fn bits(&self) -> &[Wire] {
        &self.wires[..self.width]
    }

    fn map(&self, width: usize, wire: impl Fn(usize) -> Wire) -> Wiring {
        Wiring {
            operations: self.operations,
            ..Wiring::new(self.source, width, wire)
        }
    }

    pub fn moved(&self, motion: Motion) -> Wiring {
        let extended = |at: usize, is_signed: bool| {
            self.bits().get(at).copied().unwrap_or(if is_signed {
                self.wires[self.width - 1]
            } else {
                0
            })
        };
        match motion {
            Motion::Resize { width, is_signed } => self.map(width, |at| extended(at, is_signed)),
            Motion::Left(count) => self.map(self.width, |at| {
                at.checked_sub(count).map_or(0, |from| self.wires[from])
            }),
            Motion::Right { count, is_signed } => {
                self.map(self.width, |at| extended(at + count, is_signed))
            }
            Motion::Rotate(count) => self.map(self.width, |at| {
                self.wires[(at + self.width - count) % self.width]
            }),
        }
    }

    fn combined(
        &self,
        other: &Wiring,
        gate: impl Fn(Wire, Wire) -> Option<Wire>,
    ) -> Option<Wiring> {
        if self
            .source
            .zip(other.source)
            .is_some_and(|(own, other)| own != other)
        {
            return None;
        }
        let mut result = Wiring {
            source: self.source.or(other.source),
            operations: self.operations + other.operations,
            ..*self
        };
        for at in 0..self.width {
            result.wires[at] = gate(self.wires[at], other.wires[at])?;
        }
        Some(result)
    }
}

/// One bit of a bitwise operation, or of a sum without carries, if that is one wire. `low` is no greater than `high`.
fn gate(op: Op, low: Wire, high: Wire) -> Option<Wire> {
    match (op, low) {
        (Op::And, 0) | (Op::Or, 1) => Some(low),
        (Op::And, 1) | (Op::Or | Op::Xor | Op::Add, 0) => Some(high),
        (Op::Xor, 1) => Some(high ^ 1),
        (Op::Xor, _) if low / 2 == high / 2 => Some(low ^ high),
        (Op::And | Op::Or, _) if low == high => Some(low),
        (Op::And | Op::Or, _) if low ^ 1 == high => Some((op == Op::Or).into()),
        _ => None,
    }
}

/// The condition `(subject ^ other) & mask == value`, or its opposite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BitTest {
    pub subject: Id,
    pub other: Option<Id>,
    /// With no bits, the two sides are always equal.
    pub mask: u64,
    pub value: u64,
    pub holds_if_equal: bool,
    pub operations: usize,
}

impl BitTest {
    pub fn of(arena: &Arena, condition: Id) -> Option<BitTest> {
        BitTest::within(arena, condition, DEEPEST)
    }

    fn within(arena: &Arena, condition: Id, depth: u32) -> Option<BitTest> {
        let (op, &[a, b]) = (arena.op(condition), arena.args(condition)) else {
            return None;
        };
        let scalar = arena.scalar(a);
        if !op.is_comparison() || !scalar.is_machine_int() {
            return None;
        }
        let (op, a, b) = if arena.op(a) == Op::Const {
            (op.mirrored()?, b, a)
        } else {
            (op, a, b)
        };
        let width = scalar.bits() as usize;
        // An order against these constants looks only at the bits from `lowest` up.
        let (lowest, wanted, holds_if_equal) = match (
            op,
            arena
                .int_value(b)
                .map(|bound| bound + i128::from(matches!(op, Op::Le | Op::Gt))),
        ) {
            (Op::Eq | Op::Ne, _) => (0, None, op == Op::Eq),
            (_, Some(0)) if scalar.is_signed() => {
                (width - 1, Some(1), matches!(op, Op::Lt | Op::Le))
            }
            (_, Some(bound)) if scalar.is_unsigned() && (bound as u128).is_power_of_two() => (
                bound.trailing_zeros() as usize,
                Some(0),
                matches!(op, Op::Lt | Op::Le),
            ),
            (_, Some(bound))
                if scalar.is_unsigned()
                    && ((1 << width) - bound as u128).is_power_of_two()
                    && bound > 0 =>
            {
                (
                    bound.trailing_zeros() as usize,
                    Some(1),
                    matches!(op, Op::Gt | Op::Ge),
                )
            }
            _ => return None,
        };
        let (left, right) = (
            Wiring::within(arena, a, depth),
            wanted.map_or_else(
                || Wiring::within(arena, b, depth),
                |wire| Wiring::new(None, width, |_| wire),
            ),
        );
        let other = right.source.filter(|&other| Some(other) != left.source);
        let subject = left.source.filter(|&subject| {
            arena.scalar(subject).is_machine_int()
                && other.is_none_or(|other| arena.ty(other) == arena.ty(subject))
        })?;
        let mut test = BitTest {
            subject,
            other,
            mask: 0,
            value: 0,
            holds_if_equal,
            operations: 1 + left.operations + right.operations,
        };
        let never_equal = BitTest {
            holds_if_equal: !holds_if_equal,
            ..test
        };
        for at in lowest..width {
            let (low, high) = (
                left.wires[at].min(right.wires[at]),
                left.wires[at].max(right.wires[at]),
            );
            let bit = match (source_bit(low), source_bit(high)) {
                (None, Some(bit)) if other.is_none() => bit,
                (Some(own), Some(bit)) if own == bit && other.is_some() => bit,
                (own, bit) if own == bit && low == high => continue,
                (own, bit) if own == bit => return Some(never_equal),
                _ => return None,
            };
            let value = u64::from((low ^ high) & 1) << bit;
            if test.mask >> bit & 1 == 1 && test.value & 1 << bit != value {
                return Some(never_equal);
            }
            (test.mask, test.value) = (test.mask | 1 << bit, test.value | value);
        }
        Some(test)
    }

    pub fn negated(self) -> BitTest {
        BitTest {
            holds_if_equal: !self.holds_if_equal,
            ..self
        }
    }

    /// A test of one bit can be said as an equation either way.
    fn as_equation(self) -> BitTest {
        if self.mask.is_power_of_two() && !self.holds_if_equal {
            BitTest {
                value: self.value ^ self.mask,
                holds_if_equal: true,
                ..self
            }
        } else {
            self
        }
    }

    /// The one test that holds where both do, if there is one.
    pub fn and(self, other: BitTest) -> Option<BitTest> {
        let is_swapped = (Some(self.subject), self.other) == (other.other, Some(other.subject));
        if (self.subject, self.other) != (other.subject, other.other) && !is_swapped {
            return None;
        }
        let (a, b) = (self.as_equation(), other.as_equation());
        let (a, b) = if a.holds_if_equal { (a, b) } else { (b, a) };
        let (clash, only_b) = ((a.value ^ b.value) & a.mask & b.mask, b.mask & !a.mask);
        let never = BitTest {
            mask: 0,
            value: 0,
            holds_if_equal: false,
            ..a
        };
        match (a.holds_if_equal, b.holds_if_equal) {
            (true, true) if clash != 0 => Some(never),
            (true, true) => Some(BitTest {
                mask: a.mask | b.mask,
                value: a.value | b.value,
                ..a
            }),
            (true, false) if clash != 0 => Some(a),
            (true, false) if only_b == 0 => Some(never),
            (true, false) if only_b.is_power_of_two() => Some(BitTest {
                mask: a.mask | only_b,
                value: a.value | !b.value & only_b,
                ..a
            }),
            (false, false) if clash == 0 && only_b == 0 => Some(b),
            (false, false) if clash == 0 && a.mask & !b.mask == 0 => Some(a),
            (false, false) if a.mask == b.mask && clash.is_power_of_two() => Some(BitTest {
                mask: a.mask & !clash,
                value: a.value & !clash,
                ..a
            }),
            _ => None,
        }
    }
}
