//! Bit provenance: where each bit of an integer comes from.
//!
//! Shifts, masks and casts compute nothing. They only connect bits, as wires do. So each bit of their result is a
//! constant, or one bit of one *source*, perhaps flipped. Following the wires through `((x << 4) >> 6) & 1` on a
//! `u8` shows that bit 0 is bit 2 of `x`, and that the others are 0. Two expressions with the same wiring are equal,
//! however differently they are written.
//!
//! Invariant: a wiring is exact for every value of its source. An operation that would mix two bits into one, or
//! bits of two sources, is not looked through: it becomes the source itself.

mod bit_test;

use crate::ir::{Arena, Id, Op, Scalar};

pub use bit_test::BitTest;

/// How many operations deep the wires are followed.
const DEEPEST: u32 = 7;

/// What one bit is connected to. 0 and 1 are the constants, and `2 + 2i` is bit `i` of the source.
/// So `wire ^ 1` is always the opposite of `wire`.
pub type Wire = u8;

pub const ZERO: Wire = 0;
pub const ONE: Wire = 1;

/// The wire that carries this bit of the source.
fn wire_from(bit: usize) -> Wire {
    2 + 2 * bit as Wire
}

fn flipped(wire: Wire) -> Wire {
    wire ^ 1
}

/// Whether a wire carries the opposite of a source bit.
pub fn is_flipped(wire: Wire) -> bool {
    source_bit(wire).is_some() && wire & 1 == 1
}

/// The source bit that a wire carries, flipped or not; `None` for a constant.
pub fn source_bit(wire: Wire) -> Option<usize> {
    usize::from(wire / 2).checked_sub(1)
}

/// The provenance of each bit of an integer or a `bool`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wiring {
    /// `None` for a constant.
    pub source: Option<Id>,
    pub width: usize,
    /// From the lowest bit up. Those past the width are 0.
    pub wires: [Wire; 64],
    /// How many operations lie between the source and the result.
    pub operations: usize,
}

/// An operation that only moves bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    /// A cast to this width, from a type that is signed or not.
    Resize {
        width: usize,
        is_signed: bool,
    },
    Left(usize),
    Right {
        count: usize,
        is_signed: bool,
    },
    /// To the left.
    Rotate(usize),
}

impl Wiring {
    fn new(source: Option<Id>, width: usize, wire_at: impl Fn(usize) -> Wire) -> Wiring {
        let mut wires = [ZERO; 64];
        for (position, wire) in wires[..width].iter_mut().enumerate() {
            *wire = wire_at(position);
        }
        Wiring {
            source,
            width,
            wires,
            operations: 0,
        }
    }

    /// `id` as its own source, or as a constant if it is one.
    pub fn identity(arena: &Arena, id: Id) -> Wiring {
        let width = arena.scalar(id).bits() as usize;
        match arena.value(id) {
            Some(value) => Wiring::of_constant(value.bits as u64, width),
            None => Wiring::new(Some(id), width, wire_from),
        }
    }

    fn of_constant(bits: u64, width: usize) -> Wiring {
        Wiring::new(None, width, |position| (bits >> position & 1) as Wire)
    }

    /// The wiring that gives `at_zero` for a source of 0, and in which each listed bit of the source flips some bits.
    pub fn of_flips(source: Id, scalar: Scalar, at_zero: u64, flips: &[(usize, u64)]) -> Wiring {
        Wiring::new(Some(source), scalar.bits() as usize, |position| {
            let cause = flips
                .iter()
                .find(|(_, flipped)| flipped >> position & 1 == 1);
            let wire = cause.map_or(ZERO, |&(bit, _)| wire_from(bit));
            wire ^ (at_zero >> position & 1) as Wire
        })
    }

    /// The wiring of `id`, followed as far down as it goes.
    pub fn of(arena: &Arena, id: Id) -> Wiring {
        Wiring::within(arena, id, DEEPEST)
    }

    /// Whether `id` is an operation that the wires may lead through. This looks only at its shape.
    pub fn may_open(arena: &Arena, id: Id) -> bool {
        let args = arena.args(id);
        let has_constant = || args.iter().any(|&arg| arena.op(arg) == Op::Const);
        let may_have_zero_bits = |&arg: &Id| {
            matches!(
                arena.op(arg),
                Op::And | Op::Or | Op::Xor | Op::Shl | Op::Shr | Op::Cast | Op::Const
            )
        };

        match arena.op(id) {
            Op::And | Op::Or | Op::Xor | Op::Not | Op::BitReverse => true,
            Op::Cast | Op::Bitcast | Op::UnpackLow | Op::UnpackHigh => true,
            Op::Shl | Op::Shr | Op::Rotl | Op::Rotr => has_constant(),
            Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Gt | Op::Ge => has_constant(),
            Op::Select => arena.op(args[0]).is_comparison() && Wiring::may_open(arena, args[0]),
            Op::Mul => arena.value(args[1]).is_some_and(|factor| {
                factor.bits.is_power_of_two() || matches!(arena.op(args[0]), Op::And | Op::Cast)
            }),
            Op::Neg | Op::Add | Op::Sub => args.iter().all(may_have_zero_bits),
            _ => false,
        }
    }

    /// The wires up to the width.
    pub fn bits(&self) -> &[Wire] {
        &self.wires[..self.width]
    }

    fn within(arena: &Arena, id: Id, depth: u32) -> Wiring {
        if depth > 0
            && Wiring::may_open(arena, id)
            && is_on_integers(arena, id)
            && let Some(mut wiring) = Wiring::through(arena, id, depth - 1)
        {
            if arena.is_operation(id) {
                wiring.operations += 1;
            }
            return wiring;
        }
        Wiring::identity(arena, id)
    }

    /// The wiring of the operation `id`, from those of its operands. It does not count `id` itself.
    fn through(arena: &Arena, id: Id, depth: u32) -> Option<Wiring> {
        let op = arena.op(id);
        let args = arena.args(id);
        let width = arena.scalar(id).bits() as usize;
        let is_signed = arena.scalar(args[0]).is_signed();
        let resize = Motion::Resize { width, is_signed };

        let operand = |position: usize| Wiring::within(arena, args[position], depth);
        let constant = || Some(arena.value(args[1])?.bits);
        let count = || Some(constant()? as usize & (width - 1));
        let moved = |motion: Motion| Some(operand(0).moved(motion));

        match op {
            // A cast to `bool` tests all the bits.
            Op::Cast if width == 1 => None,
            Op::Cast | Op::Bitcast | Op::UnpackLow => moved(resize),
            Op::UnpackHigh => {
                let lowered = moved(Motion::Right {
                    count: width,
                    is_signed,
                })?;
                Some(lowered.moved(resize))
            }
            Op::Shl => moved(Motion::Left(count()?)),
            Op::Mul => operand(0).times(constant()? as u64),
            Op::Shr => moved(Motion::Right {
                count: count()?,
                is_signed,
            }),
            Op::Rotl => moved(Motion::Rotate(count()?)),
            Op::Rotr => moved(Motion::Rotate((width - count()?) % width)),
            Op::Not => Some(operand(0).inverted()),
            Op::BitReverse => Some(operand(0).reversed()),
            Op::Neg => Wiring::of_constant(0, width).plus(&operand(0).inverted(), ONE),
            Op::And => operand(0).combined(&operand(1), and_gate),
            Op::Or => operand(0).combined(&operand(1), or_gate),
            Op::Xor => operand(0).combined(&operand(1), xor_gate),
            Op::Add => operand(0).plus(&operand(1), ZERO),
            Op::Sub => operand(0).plus(&operand(1).inverted(), ONE),
            Op::Select => Wiring::chosen(&operand(0), operand(1), operand(2)),
            _ => BitTest::within(arena, id, depth)?.as_wiring(),
        }
    }

    /// The wiring after `motion`.
    pub fn moved(&self, motion: Motion) -> Wiring {
        let old = self.bits();
        let top = old[self.width - 1];
        let mut moved = Wiring {
            wires: [ZERO; 64],
            ..*self
        };

        match motion {
            Motion::Resize { width, is_signed } => {
                let kept = width.min(self.width);
                moved.width = width;
                moved.wires[..kept].copy_from_slice(&old[..kept]);
                if is_signed {
                    moved.wires[kept..width].fill(top);
                }
            }
            Motion::Left(count) => {
                let kept = self.width.saturating_sub(count);
                moved.wires[self.width - kept..self.width].copy_from_slice(&old[..kept]);
            }
            Motion::Right { count, is_signed } => {
                let kept = self.width.saturating_sub(count);
                moved.wires[..kept].copy_from_slice(&old[self.width - kept..]);
                if is_signed {
                    moved.wires[kept..self.width].fill(top);
                }
            }
            Motion::Rotate(count) => {
                moved.wires = self.wires;
                // Bit 0 comes first in the array, so left and right trade places.
                moved.wires[..self.width].rotate_right(count % self.width);
            }
        }
        moved
    }

    fn inverted(mut self) -> Wiring {
        for wire in &mut self.wires[..self.width] {
            *wire = flipped(*wire);
        }
        self
    }

    fn reversed(mut self) -> Wiring {
        self.wires[..self.width].reverse();
        self
    }

    /// A ripple-carry adder, as long as each sum and each carry is one wire: `(x & 4) - 4` is 0 or `…11100`.
    fn plus(self, other: &Wiring, carry: Wire) -> Option<Wiring> {
        let mut carry_out = Some(carry);
        self.combined(other, |a, b| {
            let carry = carry_out?;
            carry_out = majority_gate(a, b, carry);
            let mut wires = [a, b, carry];
            // In order, two wires from one bit are side by side, and can cancel.
            wires.sort_unstable();
            let [low, middle, high] = wires;
            match xor_gate(low, middle) {
                Some(sum) => xor_gate(sum, high),
                None => xor_gate(low, xor_gate(middle, high)?),
            }
        })
    }

    /// A product is the sum of a shifted copy for each bit of the factor.
    fn times(self, factor: u64) -> Option<Wiring> {
        let mut product = Wiring::of_constant(0, self.width);
        for position in (0..self.width).filter(|position| factor >> position & 1 == 1) {
            product = product.plus(&self.moved(Motion::Left(position)), ZERO)?;
        }
        product.operations = self.operations;
        Some(product)
    }

    /// The wiring of a `select`. Each bit has to be the same in both arms, or a constant in each.
    fn chosen(condition: &Wiring, if_true: Wiring, if_false: Wiring) -> Option<Wiring> {
        let test = condition.wires[0];
        let if_true = if_true.where_set(condition.source, test);
        let if_false = if_false.where_set(condition.source, flipped(test));

        let mut chosen = if_true.combined(&if_false, |a, b| match (a, b) {
            _ if a == b => Some(a),
            (ONE, ZERO) => Some(test),
            (ZERO, ONE) => Some(flipped(test)),
            _ => None,
        })?;
        if chosen.source.is_some() && chosen.source != condition.source {
            return None;
        }
        chosen.source = condition.source;
        chosen.operations += condition.operations;
        Some(chosen)
    }

    /// The wiring in an arm that is taken only where the wire `set`, which comes from `source`, is 1.
    fn where_set(mut self, source: Option<Id>, set: Wire) -> Wiring {
        if self.source != source || source_bit(set).is_none() {
            return self;
        }
        for wire in &mut self.wires[..self.width] {
            if *wire == set {
                *wire = ONE;
            } else if *wire == flipped(set) {
                *wire = ZERO;
            }
        }
        self
    }

    /// Joins two wirings bit by bit, if they have no two sources and `gate` makes one wire of each pair.
    fn combined(
        mut self,
        other: &Wiring,
        mut gate: impl FnMut(Wire, Wire) -> Option<Wire>,
    ) -> Option<Wiring> {
        if let (Some(own), Some(other)) = (self.source, other.source)
            && own != other
        {
            return None;
        }

        self.source = self.source.or(other.source);
        self.operations += other.operations;
        for (own, &other) in self.wires[..self.width].iter_mut().zip(&other.wires) {
            *own = gate(*own, other)?;
        }
        Some(self)
    }
}

/// Whether `id` and its operands are all integers or conditions.
fn is_on_integers(arena: &Arena, id: Id) -> bool {
    let is_integer = |id: Id| arena.scalar(id).is_machine_int() || arena.scalar(id) == Scalar::Bool;
    is_integer(id) && arena.args(id).iter().all(|&arg| is_integer(arg))
}

fn and_gate(a: Wire, b: Wire) -> Option<Wire> {
    match (a, b) {
        (ZERO, _) | (_, ZERO) => Some(ZERO),
        (ONE, other) | (other, ONE) => Some(other),
        _ if a == b => Some(a),
        _ if a == flipped(b) => Some(ZERO),
        _ => None,
    }
}

/// By De Morgan's law.
fn or_gate(a: Wire, b: Wire) -> Option<Wire> {
    and_gate(flipped(a), flipped(b)).map(flipped)
}

fn xor_gate(a: Wire, b: Wire) -> Option<Wire> {
    match (a, b) {
        (ZERO, other) | (other, ZERO) => Some(other),
        (ONE, other) | (other, ONE) => Some(flipped(other)),
        _ if a == b => Some(ZERO),
        _ if a == flipped(b) => Some(ONE),
        _ => None,
    }
}

/// What at least two of three wires are: the carry of their sum.
fn majority_gate(a: Wire, b: Wire, c: Wire) -> Option<Wire> {
    for [first, second, third] in [[a, b, c], [a, c, b], [b, c, a]] {
        if first == second {
            return Some(first);
        }
        if first == flipped(second) {
            return Some(third);
        }
    }
    None
}
