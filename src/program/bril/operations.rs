//! Bril's pure operations as pleat's, and *legalization*: pleat's in terms of the few that Bril has.
//!
//! The expression optimizer may give `x << 2`, `-x` or `a != b`. Bril says those as `x * 4`, `0 - x` and `!(a == b)`.
//! What it cannot say at all, such as `x & 7`, is refused, and the optimizer does without that rewrite.

use crate::ir::Scalar::{Bool, F64, I64, U32};
use crate::ir::{Arena, Id, Op, Scalar, Value};
use crate::program::cost::character;

/// One of Bril's operations on values.
pub struct Operation {
    pub name: &'static str,
    pub op: Op,
    pub operand: Scalar,
    pub result: Scalar,
}

const fn row(name: &'static str, op: Op, operand: Scalar, result: Scalar) -> Operation {
    Operation {
        name,
        op,
        operand,
        result,
    }
}

const OPERATIONS: &[Operation] = &[
    row("add", Op::Add, I64, I64),
    row("sub", Op::Sub, I64, I64),
    row("mul", Op::Mul, I64, I64),
    row("div", Op::Div, I64, I64),
    row("eq", Op::Eq, I64, Bool),
    row("lt", Op::Lt, I64, Bool),
    row("le", Op::Le, I64, Bool),
    row("gt", Op::Gt, I64, Bool),
    row("ge", Op::Ge, I64, Bool),
    row("not", Op::Not, Bool, Bool),
    row("and", Op::LogicAnd, Bool, Bool),
    row("or", Op::LogicOr, Bool, Bool),
    row("fadd", Op::Add, F64, F64),
    row("fsub", Op::Sub, F64, F64),
    row("fmul", Op::Mul, F64, F64),
    row("fdiv", Op::Div, F64, F64),
    row("feq", Op::Eq, F64, Bool),
    row("flt", Op::Lt, F64, Bool),
    row("fle", Op::Le, F64, Bool),
    row("fgt", Op::Gt, F64, Bool),
    row("fge", Op::Ge, F64, Bool),
    row("ceq", Op::Eq, U32, Bool),
    row("clt", Op::Lt, U32, Bool),
    row("cle", Op::Le, U32, Bool),
    row("cgt", Op::Gt, U32, Bool),
    row("cge", Op::Ge, U32, Bool),
    row("char2int", Op::Cast, U32, I64),
    row("int2char", Op::Cast, I64, U32),
    row("float2bits", Op::Bitcast, F64, I64),
    row("bits2float", Op::Bitcast, I64, F64),
];

impl Operation {
    pub fn named(name: &str) -> Option<&'static Operation> {
        OPERATIONS.iter().find(|own| own.name == name)
    }

    /// The one that computes the node `id`.
    pub fn of_node(arena: &Arena, id: Id) -> Option<&'static Operation> {
        let args = arena.args(id);
        let fits = |own: &&Operation| {
            own.op == arena.op(id)
                && arena.ty(id) == own.result.into()
                && args.iter().all(|&arg| arena.ty(arg) == own.operand.into())
        };
        OPERATIONS.iter().find(fits)
    }

    pub fn arity(&self) -> usize {
        if matches!(self.op, Op::Not | Op::Cast | Op::Bitcast) {
            1
        } else {
            2
        }
    }
}

/// Whether Bril has a `const` for `value`.
pub fn has_literal(value: Value) -> bool {
    match value.scalar {
        I64 | Bool => true,
        F64 => value.float().is_finite(),
        U32 => character(value.int()).is_some(),
        _ => false,
    }
}

/// Whether the optimizer may make a `const` of `value`. Bril's reference interpreter reads numbers as doubles, so it
/// would round an integer of more than 53 bits.
pub fn is_exact_constant(value: Value) -> bool {
    has_literal(value) && (value.scalar != I64 || value.int().unsigned_abs() <= 1 << 53)
}

/// An expression of Bril's operations that equals `root` wherever it does not divide by zero. The error is a node
/// that Bril cannot compute. `allows` says which constants may appear.
pub fn legalize(arena: &mut Arena, root: Id, allows: fn(Value) -> bool) -> Result<Id, Id> {
    let legal = arena.transform(root, |arena, _, id| in_bril_terms(arena, id).unwrap_or(id));
    let is_legal = |id: Id| match arena.op(id) {
        Op::Var | Op::Index => true,
        Op::Const => !arena.ty(id).is_vector() && arena.value(id).is_some_and(allows),
        _ => Operation::of_node(arena, id).is_some(),
    };
    match arena.walk(legal).into_iter().find(|&id| !is_legal(id)) {
        Some(illegal) => Err(illegal),
        None => Ok(legal),
    }
}

/// Another way to say the operation at `id`, if Bril needs one and has one.
fn in_bril_terms(arena: &mut Arena, id: Id) -> Option<Id> {
    let ty = arena.ty(id);
    let args = arena.operands(id);
    let said = match (arena.op(id), ty.scalar, &args[..]) {
        (Op::Neg, I64, &[x]) => {
            let zero = arena.int(ty, 0);
            arena.apply(Op::Sub, &[zero, x])
        }
        (Op::Not, I64, &[x]) => {
            let ones = arena.int(ty, -1);
            arena.apply(Op::Sub, &[ones, x])
        }
        (Op::Neg, F64, &[x]) => {
            let minus_one = arena.constant(Value::whole(F64, -1), ty.lanes);
            arena.apply(Op::Mul, &[x, minus_one])
        }
        (Op::Shl, I64, &[x, count]) => {
            let factor = arena.int(ty, 1 << arena.int_value(count)?.rem_euclid(64));
            arena.apply(Op::Mul, &[x, factor])
        }
        (Op::Rem, I64, &[a, b]) => {
            let quotient = arena.apply(Op::Div, &[a, b]);
            let product = arena.apply(Op::Mul, &[quotient, b]);
            arena.apply(Op::Sub, &[a, product])
        }
        (Op::And, Bool, _) => arena.apply(Op::LogicAnd, &args),
        (Op::Or, Bool, _) => arena.apply(Op::LogicOr, &args),
        (Op::Ne, Bool, _) => {
            let equal = arena.apply(Op::Eq, &args);
            arena.apply(Op::Not, &[equal])
        }
        _ => return None,
    };
    Some(said)
}
