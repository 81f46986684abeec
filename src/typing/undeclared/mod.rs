//! Type inference for undeclared variables, by unification.
//!
//! Each undeclared variable starts in a class of its own. An operation that promotes its operands
//! to one type merges their classes, narrows the kinds that the class allows, and binds the class
//! to the type of a typed operand. With `n: u8`, the expression `(a + b) * n < sqrt(c)` puts `a`
//! and `b` in one class, bound to `u8`. The class of `c` stays unbound, and `sqrt` suggests a float.
//!
//! Inference never fails: a demand that contradicts earlier ones is left out. What comes out is
//! only a choice of declarations, and the typer then checks the tree as if the user had made them.

mod class;
mod inference;

pub use class::Class;
pub(super) use class::Member;
pub(super) use inference::classes;
