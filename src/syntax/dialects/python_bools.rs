//! Python's own `bool` is an integer, and NumPy's is not: `True + True` is 2, and `np.True_ + np.True_` is true.
//!
//! pleat has one `bool`, which acts as NumPy's does. So the reader finds Python's by their form, and puts an `int(…)`
//! around them where the two would differ.

use super::Foreign;
use super::builder::Operand;
use crate::ir::{Op, Scalar};
use crate::syntax::{Form, Ref, Tree};

/// A comparison is searched this far down for a variable, which would make it NumPy's.
const DEEPEST: u32 = 8;

/// The operands of `op`, with each `bool` as an integer if it does arithmetic on Python's own values alone.
pub(super) fn counted<const N: usize>(tree: &mut Tree, op: Op, args: [Ref; N]) -> [Ref; N] {
    let is_bool = |&arg: &Ref| is_own_bool(tree, arg, DEEPEST);
    let is_own = |arg: &Ref| is_bool(arg) || is_own_number(tree, *arg, DEEPEST);
    let is_logic = match op {
        Op::LogicAnd | Op::LogicOr => true,
        Op::And | Op::Or | Op::Xor => args.iter().all(is_bool),
        _ => false,
    };
    if is_logic || !args.iter().any(is_bool) || !args.iter().all(is_own) {
        return args;
    }

    tree.remark("Python's own bool counts as 0 or 1");
    let int = tree.intern("int");
    args.map(|arg| {
        if !is_own_bool(tree, arg, DEEPEST) {
            return arg;
        }
        let span = tree[arg].span;
        Operand::foreign(tree, Foreign::Call(int), &[arg], span).at
    })
}

fn is_own_bool(tree: &Tree, at: Ref, depth: u32) -> bool {
    let Some(depth) = depth.checked_sub(1) else {
        return false;
    };
    let mut args = tree[at].args.iter();
    match &tree[at].form {
        Form::Literal(literal) => literal.suffix == Some(Scalar::Bool),
        Form::LogicNot => true,
        Form::Foreign(_, Foreign::Call(callee)) => {
            matches!(tree.name(*callee), "bool" | "math.isnan" | "math.isinf")
        }
        Form::Foreign(_, Foreign::Operator(op)) if op.is_comparison() => {
            args.all(|&arg| is_own_number(tree, arg, depth))
        }
        Form::Operator(Op::LogicAnd)
        | Form::Foreign(
            _,
            Foreign::Operator(Op::And | Op::Or | Op::Xor | Op::LogicAnd | Op::LogicOr),
        ) => args.all(|&arg| is_own_bool(tree, arg, depth)),
        _ => false,
    }
}

fn is_own_number(tree: &Tree, at: Ref, depth: u32) -> bool {
    let Some(depth) = depth.checked_sub(1) else {
        return false;
    };
    match &tree[at].form {
        Form::Literal(_) | Form::LogicNot => true,
        Form::Foreign(_, Foreign::Call(callee)) => {
            let name = tree.name(*callee);
            matches!(name, "bool" | "int" | "float") || name.starts_with("math.")
        }
        Form::Foreign(_, Foreign::Operator(_)) => {
            let mut args = tree[at].args.iter();
            args.all(|&arg| is_own_number(tree, arg, depth))
        }
        _ => false,
    }
}
