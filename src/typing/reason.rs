//! Says in words why a node has its type.

use super::Findings;
use crate::ir::{Arena, Id, Op, Scalar, Signature};

/// A conversion that typing added.
#[derive(Clone, Copy, Debug)]
pub struct Conversion {
    pub node: Id,
    pub(super) cause: Cause,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Cause {
    /// The operand met one of this type.
    Promotion(Scalar),
    NeedsFloat(Op),
    Condition,
    Parameter,
}

impl Conversion {
    pub fn explain(&self, arena: &Arena) -> String {
        let (from, to) = (
            arena.scalar(arena.arg(self.node, 0)),
            arena.scalar(self.node),
        );
        match self.cause {
            Cause::Promotion(other) if other.is_weak() => {
                format!("{from} with a {other} promotes to {to}")
            }
            Cause::Promotion(other) => format!("{from} with {other} promotes to {to}"),
            Cause::NeedsFloat(op @ (Op::FromReal | Op::Complex)) => {
                format!(
                    "{from} promotes to {to}, so {} gives {}",
                    op.spelling(),
                    to.complex()
                )
            }
            Cause::NeedsFloat(op) if op.domain() == crate::ir::Kinds::FLOAT => {
                format!(
                    "{} needs a float, and {from} promotes to {to}",
                    op.spelling()
                )
            }
            Cause::NeedsFloat(_) => {
                format!("computed in its default type {from}, then promoted to {to}")
            }
            Cause::Condition => "a number used as a condition means != 0".to_owned(),
            Cause::Parameter => format!("the function takes {to}"),
        }
    }
}

/// Why `id` has its type. `user` is the operation that it is an operand of.
pub fn explain_type(arena: &Arena, findings: &Findings, id: Id, user: Option<Id>) -> String {
    if let Some(conversion) = findings
        .conversions
        .iter()
        .find(|conversion| conversion.node == id)
    {
        return conversion.explain(arena);
    }
    let (op, ty) = (arena.op(id), arena.ty(id));
    let first = arena.args(id).first().map_or(ty, |&arg| arena.ty(arg));
    match (op, op.signature()) {
        (Op::Var, _)
            if findings
                .assumed
                .iter()
                .any(|(name, _)| name == arena.name(id)) =>
        {
            "not declared, so assumed from how it is used".to_owned()
        }
        (Op::Var, _) => "declared".to_owned(),
        (Op::Const, _) if ty.scalar.is_weak() => {
            "a literal, with no type of its own yet".to_owned()
        }
        (Op::Const | Op::Settle, _) => {
            let is_typed_sibling =
                |&arg: &Id| arena.ty(arg) == ty && !matches!(arena.op(arg), Op::Const | Op::Settle);
            let what = if op == Op::Const {
                "a literal"
            } else {
                "a constant, computed exactly,"
            };
            match user.is_some_and(|user| arena.args(user).iter().any(is_typed_sibling))
                && ty.scalar != Scalar::Bool
            {
                true => format!("{what} takes the type of the operand beside it"),
                false => format!("{what} has the type that it names or meets, or else its default"),
            }
        }
        _ if ty.scalar.is_weak() => "all its operands are weak, so it is too".to_owned(),
        (Op::Cast | Op::Bitcast, _) => "converted, as written".to_owned(),
        (Op::Splat, _) => "a scalar is broadcast to every lane".to_owned(),
        (Op::MixedCompare, _) => {
            "no type holds both sides, so they are compared exactly".to_owned()
        }
        (Op::Select, _) => format!("both arms are {ty}"),
        (Op::Complex | Op::FromReal, _) => {
            format!("{} has two parts of {}", ty.scalar, ty.scalar.part())
        }
        (Op::Pack, _) => "twice as wide as its halves".to_owned(),
        (Op::UnpackLow | Op::UnpackHigh, _) => format!("half as wide as {first}"),
        (Op::Vec | Op::Swizzle, _) => {
            format!(
                "{} of {}",
                crate::diagnostic::counted(ty.lanes.into(), "lane"),
                ty.scalar
            )
        }
        (Op::Index, _) => "the array's element type".to_owned(),
        (Op::Field, _) => "the field's declared type".to_owned(),
        (Op::Call, _) => "the function's declared result".to_owned(),
        (Op::Dot, _) => format!("one sum over the lanes of {first}"),
        (Op::Any | Op::All, _)
        | (_, Signature::Comparison | Signature::FloatTest | Signature::Logic) => {
            "a test gives bool".to_owned()
        }
        (_, Signature::Shift) => "a shift has the type of its left side".to_owned(),
        (_, Signature::Part) if first.scalar.is_complex() => {
            format!("the parts of {} are {}", first.scalar, ty.scalar)
        }
        _ if arena.args(id).len() == 1 => "the type of its operand".to_owned(),
        _ => format!("its operands are {ty}"),
    }
}
