//! What can be asked of an operation: the columns of its row, and what follows from them.

use super::{Notation, Op, Property, Row, Signature, TABLE};
use crate::ir::{CostClass, Kinds, Scalar};

impl Op {
    #[inline]
    fn row(self) -> &'static Row {
        &TABLE[self as usize]
    }

    #[inline]
    fn has(self, property: Property) -> bool {
        self.row().properties & property.bit() != 0
    }

    pub fn spelling(self) -> &'static str {
        self.row().spelling
    }

    pub fn notation(self) -> Notation {
        self.row().notation
    }

    pub fn signature(self) -> Signature {
        self.row().signature
    }

    /// The kinds of operand that the operation computes on.
    pub fn domain(self) -> Kinds {
        self.row().domain
    }

    pub fn help(self) -> &'static str {
        self.row().help
    }

    pub fn example(self) -> &'static str {
        self.row().example
    }

    /// The entry of a cost table that prices the operation, for a result of type `result`.
    pub fn cost_class(self, result: Scalar) -> CostClass {
        if result.part().is_float() {
            self.row().float_cost
        } else {
            self.row().cost
        }
    }

    /// The operation that `name(…)` calls.
    pub fn function(name: &str) -> Option<Op> {
        match name {
            "pow" => Some(Op::Pow),
            "dble" => Some(Op::Real),
            _ => Op::functions().find(|op| op.spelling() == name),
        }
    }

    /// The operations that are written as calls.
    pub fn functions() -> impl Iterator<Item = Op> {
        let is_call = |op: &Op| matches!(op.notation(), Notation::Function(_)) || *op == Op::Vec;
        Op::ALL.iter().copied().filter(is_call)
    }

    /// The number of operands, where it is fixed.
    pub fn arity(self) -> Option<usize> {
        match self.notation() {
            Notation::Infix(_) => Some(2),
            Notation::Prefix | Notation::Condition => Some(1),
            Notation::Function(arity) => Some(arity),
            Notation::Special => None,
        }
    }

    /// Whether the first two operands may be swapped.
    #[inline]
    pub fn is_commutative(self) -> bool {
        self.has(Property::Commutative)
    }

    /// Whether a chain of this operation on integers or `bool`s may be regrouped.
    #[inline]
    pub fn is_associative(self) -> bool {
        self.has(Property::Associative)
    }

    /// Whether signed and unsigned operands of the same bits give the same bits.
    #[inline]
    pub fn ignores_sign(self) -> bool {
        self.has(Property::IgnoresSign)
    }

    /// Whether it treats an integer as a string of bits rather than as a number.
    pub fn works_on_bits(self) -> bool {
        self.has(Property::OnBits)
    }

    /// Whether it has no meaning for a constant without a width, like `clz(1)`.
    pub fn needs_width(self) -> bool {
        self.has(Property::NeedsWidth)
    }

    /// Whether it divides by its second operand, for the quotient or the remainder.
    #[inline]
    pub fn is_division(self) -> bool {
        self.has(Property::Division)
    }

    /// Whether `no-overflow` covers it on signed integers.
    #[inline]
    pub fn can_overflow(self) -> bool {
        self.has(Property::Overflows)
    }

    #[inline]
    pub fn is_comparison(self) -> bool {
        self.signature() == Signature::Comparison
    }

    /// The operation that gives the same result with its first two operands swapped.
    pub fn mirrored(self) -> Option<Op> {
        match self {
            Op::Lt => Some(Op::Gt),
            Op::Le => Some(Op::Ge),
            Op::Gt => Some(Op::Lt),
            Op::Ge => Some(Op::Le),
            _ if self.is_commutative() => Some(self),
            _ => None,
        }
    }

    /// The comparison that holds on integers exactly when this one does not.
    pub fn negated(self) -> Option<Op> {
        match self {
            Op::Eq => Some(Op::Ne),
            Op::Ne => Some(Op::Eq),
            Op::Lt => Some(Op::Ge),
            Op::Ge => Some(Op::Lt),
            Op::Le => Some(Op::Gt),
            Op::Gt => Some(Op::Le),
            _ => None,
        }
    }

    /// Whether it is an array element, a field or a call: a value that pleat knows nothing about.
    pub fn is_opaque(self) -> bool {
        matches!(self, Op::Index | Op::Field | Op::Call)
    }

    /// Whether each lane of the result comes from the same lane of the operands.
    pub fn is_lanewise(self) -> bool {
        use Op::*;
        let is_leaf = matches!(self, Const | Var);
        let crosses_lanes = matches!(self, Splat | Vec | Swizzle | Dot | Any | All);
        !is_leaf && !crosses_lanes && !self.is_opaque()
    }

    /// Whether one lane of the operands is all that it takes to compute that lane of the result.
    /// A recurrence also needs its loop's iteration, and a mixed comparison its node's operator.
    pub fn needs_only_operands(self) -> bool {
        self.is_lanewise() && !matches!(self, Op::Recurrence | Op::MixedCompare)
    }

    /// Whether the node has no text of its own: a weak constant taking its type, or a broadcast.
    pub fn is_invisible(self) -> bool {
        matches!(self, Op::Settle | Op::Splat)
    }

    /// Whether -0.0 and 0.0, in the operand at `position` of type `operand`, give results that differ
    /// by more than a zero's sign. A divisor's do: `1.0 / 0.0` is `inf`, and `1.0 / -0.0` is `-inf`.
    pub fn shows_zero_sign(self, position: usize, operand: Scalar) -> bool {
        match self {
            Op::Div | Op::Copysign => position == 1,
            Op::Rcp | Op::Rsqrt | Op::Pow | Op::Bitcast => position == 0,
            Op::Atan2 => true,
            // The sign picks the side of the branch cut.
            Op::Sqrt | Op::Log => operand.is_complex(),
            _ => false,
        }
    }

    /// The value that the first operand must have for C to evaluate the operand at `position`,
    /// or `None` if C always evaluates it. In `a || b`, `b` is evaluated only if `a` is false.
    pub fn guard_of(self, position: usize) -> Option<bool> {
        match (self, position) {
            (Op::Select | Op::LogicAnd, 1) => Some(true),
            (Op::Select, 2) | (Op::LogicOr, 1) => Some(false),
            _ => None,
        }
    }
}
