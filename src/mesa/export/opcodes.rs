//! Chooses the opcode that computes one of pleat's operations.
//!
//! pleat has one `<`, whose operands have types. NIR has `flt`, `ilt` and `ult`, whose sources have none.

use crate::ir::{Arena, Id, Op, Scalar};
use crate::mesa::nir::Opcode;

#[derive(Clone, Copy)]
enum Number {
    Float,
    Signed,
    /// Booleans count as these.
    Unsigned,
}

impl Number {
    fn of(scalar: Scalar) -> Number {
        if scalar.is_float() {
            Number::Float
        } else if scalar.is_signed() {
            Number::Signed
        } else {
            Number::Unsigned
        }
    }
}

/// The opcode for the operation at `id`, if one does all of it. For `>` and `<=` it takes the operands swapped.
pub fn for_node(arena: &Arena, id: Id) -> Option<&'static Opcode> {
    let op = arena.op(id);
    let operands = arena.args(id);
    let operand_type = arena.ty(*operands.first()?);
    let bits = operand_type.scalar.bits();

    let name = match op {
        Op::Cast => conversion_name(operand_type.scalar, arena.scalar(id)),
        Op::Vec if operands.len() == usize::from(arena.ty(id).lanes) => {
            format!("vec{}", operands.len())
        }
        // NIR adds a longer dot product up in another order than pleat does.
        Op::Dot if operand_type.scalar.is_float() && operand_type.lanes == 2 => "fdot2".to_owned(),
        Op::Pack => format!("pack_{}_2x{bits}_split", 2 * bits),
        Op::UnpackLow => format!("unpack_{bits}_2x{}_split_x", bits / 2),
        Op::UnpackHigh => format!("unpack_{bits}_2x{}_split_y", bits / 2),
        Op::BitReverse if bits != 32 => return None,
        _ => return for_op(op, operand_type.scalar),
    };
    Opcode::find(&name)
}

/// `i2f32`, `f2u8` and so on. Between integers, the source's sign decides how it is extended.
fn conversion_name(from: Scalar, to: Scalar) -> String {
    let family = match (Number::of(from), Number::of(to)) {
        (_, Number::Float) if from == Scalar::Bool => "b2f",
        _ if from == Scalar::Bool => "b2i",
        (Number::Float, Number::Float) => "f2f",
        (Number::Float, Number::Signed) => "f2i",
        (Number::Float, Number::Unsigned) => "f2u",
        (Number::Signed, Number::Float) => "i2f",
        (Number::Signed, _) => "i2i",
        (Number::Unsigned, Number::Float) => "u2f",
        (Number::Unsigned, _) => "u2u",
    };
    format!("{family}{}", to.bits())
}

/// The opcode that is `op` on operands of this type, whatever their size.
pub fn for_op(op: Op, operand: Scalar) -> Option<&'static Opcode> {
    use Number::{Float, Signed, Unsigned};

    let name = match (op, Number::of(operand)) {
        (Op::Add, Float) => "fadd",
        (Op::Add, Signed | Unsigned) => "iadd",
        (Op::Sub, Float) => "fsub",
        (Op::Sub, Signed | Unsigned) => "isub",
        (Op::Mul, Float) => "fmul",
        (Op::Mul, Signed | Unsigned) => "imul",
        (Op::Div, Float) => "fdiv",
        (Op::Div, Signed) => "idiv",
        (Op::Div, Unsigned) => "udiv",
        (Op::Rem, Signed) => "irem",
        (Op::Rem, Unsigned) => "umod",
        (Op::Mod, Signed) => "imod",
        (Op::Mod, Unsigned) => "umod",
        (Op::FloorDiv, Unsigned) => "udiv",
        (Op::Pow, Float) => "fpow",
        (Op::Neg, Float) => "fneg",
        (Op::Neg, Signed | Unsigned) => "ineg",
        (Op::Not, _) => "inot",
        (Op::And | Op::LogicAnd, _) => "iand",
        (Op::Or | Op::LogicOr, _) => "ior",
        (Op::Xor, _) => "ixor",
        (Op::Shl, _) => "ishl",
        (Op::Shr, Signed) => "ishr",
        (Op::Shr, Unsigned) => "ushr",
        (Op::Rotl, _) => "urol",
        (Op::Rotr, _) => "uror",
        (Op::Eq, Float) => "feq",
        (Op::Eq, Signed | Unsigned) => "ieq",
        (Op::Ne, Float) => "fneu",
        (Op::Ne, Signed | Unsigned) => "ine",
        (Op::Lt | Op::Gt, Float) => "flt",
        (Op::Lt | Op::Gt, Signed) => "ilt",
        (Op::Lt | Op::Gt, Unsigned) => "ult",
        (Op::Ge | Op::Le, Float) => "fge",
        (Op::Ge | Op::Le, Signed) => "ige",
        (Op::Ge | Op::Le, Unsigned) => "uge",
        (Op::Select, _) => "bcsel",
        (Op::Abs, Float) => "fabs",
        (Op::Abs, Signed) => "iabs",
        (Op::Abs, Unsigned) => "mov",
        (Op::Min, Float) => "fmin",
        (Op::Min, Signed) => "imin",
        (Op::Min, Unsigned) => "umin",
        (Op::Max, Float) => "fmax",
        (Op::Max, Signed) => "imax",
        (Op::Max, Unsigned) => "umax",
        (Op::Sign, Float) => "fsign",
        (Op::Sign, Signed) => "isign",
        (Op::Fma, _) => "ffma",
        (Op::Lerp, _) => "flrp",
        (Op::Sat, _) => "fsat",
        (Op::Sqrt, _) => "fsqrt",
        (Op::Rsqrt, _) => "frsq",
        (Op::Rcp, _) => "frcp",
        (Op::Floor, _) => "ffloor",
        (Op::Ceil, _) => "fceil",
        (Op::Trunc, _) => "ftrunc",
        (Op::Round, _) => "fround_even",
        (Op::Fract, _) => "ffract",
        (Op::Exp2, _) => "fexp2",
        (Op::Log2, _) => "flog2",
        (Op::Sin, _) => "fsin",
        (Op::Cos, _) => "fcos",
        (Op::MulHi, Signed) => "imul_high",
        (Op::MulHi, Unsigned) => "umul_high",
        (Op::AddSat, Signed) => "iadd_sat",
        (Op::AddSat, Unsigned) => "uadd_sat",
        (Op::SubSat, Signed) => "isub_sat",
        (Op::SubSat, Unsigned) => "usub_sat",
        (Op::Popcount, _) => "bit_count",
        (Op::Clz, _) => "uclz",
        (Op::BitReverse, _) => "bitfield_reverse",
        _ => return None,
    };
    Opcode::find(name)
}
