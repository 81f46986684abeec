//! One instruction as a C expression with no undefined behaviour.
//!
//! Signed overflow is undefined in C, so `a + b` on `i32` is `(int32_t)((uint32_t)a + (uint32_t)b)`.

use crate::emit::function::Instruction;
use crate::ir::{Arena, FloatOp, Id, IntOp, Scalar, Value};

pub fn type_name(scalar: Scalar) -> String {
    match scalar {
        Scalar::Bool => "bool".to_owned(),
        Scalar::F16 => "_Float16".to_owned(),
        Scalar::F32 => "float".to_owned(),
        Scalar::F64 => "double".to_owned(),
        _ if scalar.is_signed() => format!("int{}_t", scalar.bits()),
        _ => format!("uint{}_t", scalar.bits()),
    }
}

pub fn literal(value: Value) -> String {
    let scalar = value.scalar;
    if scalar.is_float() {
        return float_literal(value.float(), scalar);
    }
    let int = value.int();
    match scalar {
        Scalar::Bool => value.is_true().to_string(),
        // C has no negative literals, and this one's size does not fit the type.
        _ if int < 0 && int == scalar.least() => format!("INT{}_MIN", scalar.bits()),
        Scalar::I64 => format!("INT64_C({int})"),
        Scalar::U64 => format!("UINT64_C({int})"),
        Scalar::U32 => format!("{int}u"),
        _ => int.to_string(),
    }
}

fn float_literal(float: f64, scalar: Scalar) -> String {
    let ty = type_name(scalar);
    match float {
        _ if float.is_nan() => format!("({ty})NAN"),
        f64::INFINITY => format!("({ty})INFINITY"),
        f64::NEG_INFINITY => format!("({ty})-INFINITY"),
        _ if scalar == Scalar::F32 => format!("({:?}f)", float as f32),
        _ => format!("({ty}){float:?}"),
    }
}

/// An operation whose operands have been spelt.
pub struct Expression<'a> {
    /// How pleat writes the operator or the function. C mostly agrees.
    symbol: &'static str,
    result: Scalar,
    /// The type of the first operand.
    operand: Scalar,
    args: &'a [String],
}

impl Expression<'_> {
    /// The text that computes `id` from `args`.
    pub fn of(arena: &Arena, id: Id, args: &[String]) -> String {
        let expression = Expression {
            symbol: arena.op(id).spelling(),
            result: arena.scalar(id),
            operand: arena.scalar(arena.arg(id, 0)),
            args,
        };
        match Instruction::of(arena, id) {
            Instruction::Select => format!("{} ? {} : {}", args[0], args[1], args[2]),
            Instruction::Load => format!("{}[{}]", args[0], args[1]),
            Instruction::Call => format!("{}({})", args[0], args[1..].join(", ")),
            Instruction::Bitcast => expression.bitcast(),
            Instruction::Convert => expression.conversion(),
            Instruction::Int(op) => expression.on_integers(op),
            Instruction::Float(op) => expression.on_floats(op),
        }
    }

    fn bitcast(&self) -> String {
        let from = type_name(self.operand);
        let to = type_name(self.result);
        format!("(union {{ {from} from; {to} to; }}){{{}}}.to", self.args[0])
    }

    /// A float that an integer type does not hold saturates, and NaN gives 0.
    fn conversion(&self) -> String {
        let a = &self.args[0];
        let plain = format!("({}){a}", type_name(self.result));
        if !(self.operand.is_float() && self.result.is_int()) {
            return plain;
        }
        let least = literal(Value::least(self.result));
        let greatest = literal(Value::greatest(self.result));
        let low = self.result.least();
        let high = self.result.greatest() + 1;
        format!(
            "{a} != {a} ? 0 : {a} <= {low}.0 ? {least} : {a} >= {high}.0 ? {greatest} : {plain}"
        )
    }

    fn on_integers(&self, op: IntOp) -> String {
        use IntOp::*;
        let a = &self.args[0];
        let b = &self.args[self.args.len() - 1];
        let symbol = self.symbol;
        let ty = type_name(self.result);
        let width = self.result.bits();
        // Unsigned arithmetic wraps, as long as it is not promoted to `int`.
        let wrapping = if width == 64 {
            "(uint64_t)"
        } else {
            "(uint32_t)"
        };
        match op {
            Add | Sub | Mul => format!("({ty})({wrapping}{a} {symbol} {wrapping}{b})"),
            Shl => format!("({ty})({wrapping}{a} << {b})"),
            Neg => format!("({ty})-{wrapping}{a}"),
            Abs => format!("{a} < 0 ? ({ty})-{wrapping}{a} : {a}"),
            Not if self.result == Scalar::Bool => format!("!{a}"),
            Not => format!("({ty})~{a}"),
            Min => format!("{a} < {b} ? {a} : {b}"),
            Max => format!("{a} > {b} ? {a} : {b}"),
            MulHi => self.upper_half_of_product(),
            Popcount | Clz | Ctz | BitReverse => format!("({ty})pleat_{symbol}({a}, {width})"),
            Div | Rem | And | Or | Xor | Shr | Eq | Ne | Lt | Le | Gt | Ge => self.infix(),
            Pow | FloorDiv | Mod | AddSat | SubSat | Rotl | Rotr | Sign => {
                unreachable!("lowering writes {op:?} out")
            }
        }
    }

    fn upper_half_of_product(&self) -> String {
        let a = &self.args[0];
        let b = &self.args[1];
        let ty = type_name(self.result);
        match (self.result.bits(), self.result.is_signed()) {
            // Read as unsigned, a negative factor is 2**64 too large, which adds the other to the upper half.
            (64, true) => {
                format!("({ty})(pleat_mulhi({a}, {b}) - ({a} < 0 ? {b} : 0) - ({b} < 0 ? {a} : 0))")
            }
            (64, false) => format!("pleat_mulhi({a}, {b})"),
            (width, true) => format!("({ty})((int64_t){a} * {b} >> {width})"),
            (width, false) => format!("({ty})((uint64_t){a} * {b} >> {width})"),
        }
    }

    fn on_floats(&self, op: FloatOp) -> String {
        use FloatOp::*;
        match op {
            Add | Sub | Mul | Div | Eq | Ne | Lt | Le | Gt | Ge => self.infix(),
            Neg => format!("-{}", self.args[0]),
            Abs => self.library_call("fabs"),
            Rem => self.library_call("fmod"),
            Pow => self.library_call("pow"),
            // C's `round` takes ties away from zero.
            Round => self.library_call("nearbyint"),
            Fma | Sqrt | Floor | Ceil | Trunc | Copysign => self.library_call(self.symbol),
            Exp | Exp2 | Log | Log2 | Sin | Cos | Tan | Atan => self.library_call(self.symbol),
            Asin | Acos | Atan2 | Sinh | Cosh | Tanh | Asinh | Acosh | Atanh | Log10 | Log1p
            | Expm1 | Cbrt | Hypot | Erf => self.library_call(self.symbol),
            Min | Max | Sign | IsNan | IsInf => unreachable!("lowering writes {op:?} out"),
        }
    }

    fn infix(&self) -> String {
        format!("{} {} {}", self.args[0], self.symbol, self.args[1])
    }

    fn library_call(&self, name: &str) -> String {
        let ending = if self.result == Scalar::F32 { "f" } else { "" };
        format!("{name}{ending}({})", self.args.join(", "))
    }
}
