//! Says in words why a node has its type.

use super::Findings;
use crate::diagnostic::counted;
use crate::ir::{Arena, Id, Kinds, Op, Scalar, Signature};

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
    /// No other operand asked for the type, so this operation did.
    NeedsFloat(Op),
    /// A number stood where a `bool` has to.
    Condition,
    /// A declared function takes another type.
    Parameter,
    /// A function of C's library gives another type than pleat's does.
    Result,
    /// C has no arithmetic below `int`.
    IntegerPromotion,
    /// In C, the operand met one of this type.
    UsualConversion(Scalar),
    /// Python computes in another type than pleat would.
    Python,
}

impl Conversion {
    /// Whether `self` and `other` bring two types to a common one, so that one reason does for both.
    pub fn is_mirror_of(&self, other: &Conversion, arena: &Arena) -> bool {
        let meets = |one: &Conversion, other: &Conversion| {
            let from = arena.scalar(arena.arg(other.node, 0));
            matches!(one.cause, Cause::Promotion(met) if met == from)
        };
        meets(self, other)
            && meets(other, self)
            && arena.scalar(self.node) == arena.scalar(other.node)
    }

    /// Why the conversion is there.
    pub fn explain(&self, arena: &Arena) -> String {
        let from = arena.scalar(arena.arg(self.node, 0));
        let to = arena.scalar(self.node);
        match self.cause {
            Cause::Promotion(other) if other.is_weak() => {
                format!("{from} with a {other} promotes to {to}")
            }
            Cause::Promotion(other) => format!("{from} with {other} promotes to {to}"),
            Cause::NeedsFloat(op @ (Op::FromReal | Op::Complex)) => {
                let name = op.spelling();
                format!("{from} promotes to {to}, so {name} gives {}", to.complex())
            }
            Cause::NeedsFloat(op)
                if op.signature() == Signature::Floating || op.domain() == Kinds::FLOAT =>
            {
                let name = op.spelling();
                format!("{name} needs a float, and {from} promotes to {to}")
            }
            Cause::NeedsFloat(_) => {
                format!("computed in its default type {from}, then promoted to {to}")
            }
            Cause::Condition => "a number used as a condition means != 0".to_owned(),
            Cause::Parameter => format!("the function takes {to}"),
            Cause::Result => format!("C's function gives {to}"),
            Cause::IntegerPromotion if from == Scalar::Bool => {
                "in C a truth value is an int".to_owned()
            }
            Cause::IntegerPromotion => format!("C promotes {from} to int"),
            Cause::UsualConversion(other) => format!("C converts {from} beside {other} to {to}"),
            Cause::Python => format!("Python computes this in {to}"),
        }
    }
}

/// Why `id` has its type. `user` is the operation that it is an operand of.
pub fn explain_type(arena: &Arena, findings: &Findings, id: Id, user: Option<Id>) -> String {
    let conversions = &findings.conversions;
    if let Some(conversion) = conversions.iter().find(|added| added.node == id) {
        return conversion.explain(arena);
    }

    let is_weak = arena.scalar(id).is_weak();
    match arena.op(id) {
        Op::Var => explain_variable(findings, arena.name(id)).to_owned(),
        Op::Const if is_weak => "a literal, with no type of its own yet".to_owned(),
        Op::Const => format!("a literal {}", how_it_settled(arena, id, user)),
        Op::Settle => {
            let how = how_it_settled(arena, id, user);
            format!("a constant, computed exactly, {how}")
        }
        _ if is_weak => "all its operands are weak, so it is too".to_owned(),
        _ => explain_operation(arena, id),
    }
}

fn explain_variable(findings: &Findings, name: &str) -> &'static str {
    if findings.assumed.iter().any(|(assumed, _)| assumed == name) {
        "not declared, so assumed from how it is used"
    } else {
        "declared"
    }
}

/// The end of a sentence on where the constant `id` got its type.
fn how_it_settled(arena: &Arena, id: Id, user: Option<Id>) -> &'static str {
    let ty = arena.ty(id);
    let gives_type =
        |&arg: &Id| arena.ty(arg) == ty && !matches!(arena.op(arg), Op::Const | Op::Settle);
    let has_typed_sibling = user.is_some_and(|user| arena.args(user).iter().any(gives_type));
    if has_typed_sibling && ty.scalar != Scalar::Bool {
        "takes the type of the operand beside it"
    } else {
        "has the type that it names or meets, or else its default"
    }
}

fn explain_operation(arena: &Arena, id: Id) -> String {
    let op = arena.op(id);
    let ty = arena.ty(id);
    let args = arena.args(id);
    let first = args.first().map_or(ty, |&arg| arena.ty(arg));
    match (op, op.signature()) {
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
            format!("{} of {}", counted(ty.lanes.into(), "lane"), ty.scalar)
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
        _ if args.len() == 1 => "the type of its operand".to_owned(),
        _ => format!("its operands are {ty}"),
    }
}
