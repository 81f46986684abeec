//! The columns of the operator table.

use crate::ir::{CostClass, Kinds};

/// One operation's row.
pub(super) struct Row {
    pub spelling: &'static str,
    pub notation: Notation,
    pub signature: Signature,
    pub domain: Kinds,
    pub cost: CostClass,
    /// The class where the result is a float or a complex number.
    pub float_cost: CostClass,
    /// A [`Property::bit`] for each property.
    pub properties: u8,
    pub help: &'static str,
    pub example: &'static str,
}

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Let,
    Choice,
    LogicOr,
    LogicAnd,
    Comparison,
    Or,
    Xor,
    And,
    Shift,
    Sum,
    Product,
    Conversion,
    Prefix,
    Power,
    Atom,
}

/// How an operation is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    Infix(Precedence),
    Prefix,
    /// A call with this many arguments.
    Function(usize),
    /// A term that only a rule's condition may use.
    Condition,
    /// Syntax of its own, or none.
    Special,
}

/// How an operation's type follows from its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signature {
    /// Operands are promoted to one type, which the result has.
    Same,
    /// The same, after integers have been promoted to floats.
    Floating,
    /// Like `Floating`, with a `bool` result.
    FloatTest,
    /// Two operands give a `bool`.
    Comparison,
    /// Operands are conditions.
    Logic,
    /// The result has the first operand's type; the count keeps its own.
    Shift,
    /// A complex operand gives the type of its parts; any other type stays.
    Part,
    /// Typed by a rule of its own.
    Own,
}

/// A law that an operation obeys, or a family that it belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Property {
    /// The first two operands may be swapped.
    Commutative,
    /// On integers and `bool`s, `(a op b) op c` is `a op (b op c)`. Floats may round differently.
    Associative,
    /// Signed and unsigned operands of the same bits give the same bits.
    IgnoresSign,
    /// It treats an integer as a string of bits rather than as a number.
    OnBits,
    /// It has no meaning for a constant without a width: `clz(1)` is 7 in `u8` and 31 in `u32`.
    NeedsWidth,
    /// It divides by its second operand, for the quotient or the remainder.
    Division,
    /// `no-overflow` promises that its result fits, where the type is signed.
    Overflows,
}

impl Property {
    pub const fn bit(self) -> u8 {
        1 << self as u8
    }
}
