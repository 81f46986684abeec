//! Comparisons that only test bits, in one normal form: `subject & mask == value`, or its opposite.
//!
//! Following the wires of both sides finds the form. On a `u8`, `(x >> 4) == 3` is `x & 0xf0 == 0x30`, and `x < 16`
//! is `x & 0xf0 == 0`. Two tests of one subject can then often be merged, by merging their masks.

use super::{DEEPEST, Wiring, flipped, source_bit, wire_from};
use crate::ir::{Arena, Id, Op, Scalar};

/// The condition `(subject ^ other) & mask == value`, or its opposite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BitTest {
    pub subject: Id,
    /// The integer that the subject's bits are compared with, if that is no constant.
    pub other: Option<Id>,
    /// With no bits, the two sides are always equal.
    pub mask: u64,
    pub value: u64,
    pub holds_if_equal: bool,
    /// How many operations the test stands for.
    pub operations: usize,
}

/// A comparison as an equation between the high bits of two sides.
struct Equation {
    /// The lowest bit that counts.
    from_bit: usize,
    right: Side,
    holds_if_equal: bool,
}

enum Side {
    Node(Id),
    Bits(u64),
}

impl Equation {
    /// `x op right` as an equation, for an `x` of type `scalar`.
    fn of(arena: &Arena, op: Op, scalar: Scalar, right: Id) -> Option<Equation> {
        if matches!(op, Op::Eq | Op::Ne) {
            return Some(Equation {
                from_bit: 0,
                right: Side::Node(right),
                holds_if_equal: op == Op::Eq,
            });
        }

        // Each order is `x < bound` or its opposite.
        let mut bound = arena.int_value(right)?;
        if matches!(op, Op::Le | Op::Gt) {
            bound += 1;
        }
        let holds_if_below = matches!(op, Op::Lt | Op::Le);
        let width = scalar.bits() as usize;
        let from_bit = bound.trailing_zeros() as usize;

        if scalar.is_signed() {
            // `x < 0` says that the sign bit is set.
            (bound == 0).then_some(Equation {
                from_bit: width - 1,
                right: Side::Bits(u64::MAX),
                holds_if_equal: holds_if_below,
            })
        } else if (bound as u128).is_power_of_two() {
            // `x < 0b0100` says that the high bits are clear.
            Some(Equation {
                from_bit,
                right: Side::Bits(0),
                holds_if_equal: holds_if_below,
            })
        } else if bound > 0 && ((1 << width) - bound as u128).is_power_of_two() {
            // `x >= 0b1100`, in four bits, says that they are set.
            Some(Equation {
                from_bit,
                right: Side::Bits(u64::MAX),
                holds_if_equal: !holds_if_below,
            })
        } else {
            None
        }
    }
}

impl BitTest {
    /// `condition` in the normal form, if it is a comparison that only tests bits.
    pub fn of(arena: &Arena, condition: Id) -> Option<BitTest> {
        let mut test = BitTest::within(arena, condition, DEEPEST)?;
        // `(a ^ b) & mask == 0` is the same test as `a & mask == b & mask`.
        if let (None, Some(operands)) = (test.other, arena.as_op(test.subject, Op::Xor)) {
            let [a, b] = operands.map(|operand| arena.under_sign_casts(operand));
            if arena.ty(a) == arena.ty(b) {
                test.subject = a;
                test.other = Some(b);
            }
        }
        Some(test)
    }

    pub(super) fn within(arena: &Arena, condition: Id, depth: u32) -> Option<BitTest> {
        let mut op = arena.op(condition);
        let &[mut a, mut b] = arena.args(condition) else {
            return None;
        };
        let scalar = arena.scalar(a);
        if !op.is_comparison() || !scalar.is_machine_int() {
            return None;
        }
        if arena.op(a) == Op::Const {
            std::mem::swap(&mut a, &mut b);
            op = op.mirrored()?;
        }
        let equation = Equation::of(arena, op, scalar, b)?;

        let left = Wiring::within(arena, a, depth);
        let subject = left.source?;
        if !arena.scalar(subject).is_machine_int() {
            return None;
        }

        let right = match equation.right {
            Side::Node(id) => Wiring::within(arena, id, depth),
            Side::Bits(bits) => Wiring::of_constant(bits, left.width),
        };
        let other = right.source.filter(|&other| other != subject);
        if other.is_some_and(|other| arena.ty(other) != arena.ty(subject)) {
            return None;
        }

        let of_no_bits = BitTest {
            subject,
            other,
            mask: 0,
            value: 0,
            holds_if_equal: equation.holds_if_equal,
            operations: 1 + left.operations + right.operations,
        };
        of_no_bits.with_equal_bits(&left, &right, equation.from_bit)
    }

    /// Fills in the mask and the value of a test that has none, to say that two wirings agree from `from_bit` up.
    fn with_equal_bits(
        mut self,
        left: &Wiring,
        right: &Wiring,
        from_bit: usize,
    ) -> Option<BitTest> {
        let never_equal = self.negated();
        for position in from_bit..left.width {
            let a = left.wires[position];
            let b = right.wires[position];
            let tested = match (source_bit(a), source_bit(b)) {
                (Some(bit), None) | (None, Some(bit)) if self.other.is_none() => bit,
                (Some(own), Some(bit)) if own == bit && self.other.is_some() => bit,
                // Two constants, or one bit twice: the subject has no say.
                _ if a == b => continue,
                _ if a == flipped(b) => return Some(never_equal),
                _ => return None,
            };

            // The bit has to be 1 if just one of the two wires is flipped, or is the constant 1.
            let bit = 1 << tested;
            let wanted = u64::from((a ^ b) & 1) << tested;
            if self.mask & bit != 0 && self.value & bit != wanted {
                return Some(never_equal);
            }
            self.mask |= bit;
            self.value |= wanted;
        }
        Some(self)
    }

    /// A test of one bit is that bit, or its opposite. The comparison itself is not counted.
    pub(super) fn as_wiring(self) -> Option<Wiring> {
        if !self.mask.is_power_of_two() || self.other.is_some() {
            return None;
        }
        let mut wire = wire_from(self.mask.trailing_zeros() as usize);
        if self.as_equation().value == 0 {
            wire = flipped(wire);
        }

        let mut wiring = Wiring::new(Some(self.subject), 1, |_| wire);
        wiring.operations = self.operations - 1;
        Some(wiring)
    }

    pub fn negated(mut self) -> BitTest {
        self.holds_if_equal = !self.holds_if_equal;
        self
    }

    /// The same test with `==`, if it is of one bit: `x & 4 != 0` is `x & 4 == 4`.
    pub fn as_equation(mut self) -> BitTest {
        if self.mask.is_power_of_two() && !self.holds_if_equal {
            self.value ^= self.mask;
            self.holds_if_equal = true;
        }
        self
    }

    /// The one test that holds where both do, if there is one.
    pub fn and(self, other: BitTest) -> Option<BitTest> {
        let is_same = self.subject == other.subject && self.other == other.other;
        let is_swapped = Some(self.subject) == other.other && self.other == Some(other.subject);
        if !is_same && !is_swapped {
            return None;
        }

        let a = self.as_equation();
        let b = other.as_equation();
        match (a.holds_if_equal, b.holds_if_equal) {
            (true, true) => Some(a.and_equal(b)),
            (true, false) => a.and_unequal(b),
            (false, true) => b.and_unequal(a),
            (false, false) => b.both_unequal(a),
        }
    }

    /// The one test that holds where just one of the two does, if there is one.
    pub fn xor(self, other: BitTest) -> Option<BitTest> {
        let only_first = self.and(other.negated())?;
        let only_second = other.and(self.negated())?;
        let neither = only_first.negated().and(only_second.negated())?;
        Some(neither.negated())
    }

    /// The bits that both test, and compare with different values.
    fn clash(self, other: BitTest) -> u64 {
        (self.value ^ other.value) & self.mask & other.mask
    }

    fn never(self) -> BitTest {
        BitTest {
            mask: 0,
            value: 0,
            holds_if_equal: false,
            ..self
        }
    }

    /// Merges two tests with `==`.
    fn and_equal(mut self, other: BitTest) -> BitTest {
        if self.clash(other) != 0 {
            return self.never();
        }
        self.mask |= other.mask;
        self.value |= other.value;
        self
    }

    /// Merges this test with `==` and another with `!=`.
    fn and_unequal(mut self, other: BitTest) -> Option<BitTest> {
        if self.clash(other) != 0 {
            return Some(self);
        }

        // The other test can hold only through a bit that this one leaves free.
        let free = other.mask & !self.mask;
        if free == 0 {
            return Some(self.never());
        }
        if !free.is_power_of_two() {
            return None;
        }
        self.mask |= free;
        self.value |= !other.value & free;
        Some(self)
    }

    /// Merges two tests with `!=`.
    fn both_unequal(mut self, other: BitTest) -> Option<BitTest> {
        let clash = self.clash(other);
        // What differs in some bits also differs in more bits.
        if clash == 0 && other.mask & !self.mask == 0 {
            return Some(other);
        }
        if clash == 0 && self.mask & !other.mask == 0 {
            return Some(self);
        }

        // Two values that are one bit apart are ruled out together by ignoring that bit.
        if self.mask != other.mask || !clash.is_power_of_two() {
            return None;
        }
        self.mask &= !clash;
        self.value &= !clash;
        Some(self)
    }
}
