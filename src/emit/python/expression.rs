//! One operation as a NumPy expression.

use crate::emit::function::{Function, Instruction};
use crate::ir::{FloatOp, Id, IntOp, Op, Scalar, Value};
use std::collections::BTreeSet;

pub fn type_name(scalar: Scalar) -> String {
    let kind = match scalar {
        Scalar::Bool => return "np.bool_".to_owned(),
        _ if scalar.is_complex() => "complex",
        _ if scalar.is_float() => "float",
        _ if scalar.is_signed() => "int",
        _ => "uint",
    };
    format!("np.{kind}{}", scalar.bits())
}

pub fn literal(value: Value) -> String {
    let number = match value.scalar {
        Scalar::Bool if value.is_true() => return "np.True_".to_owned(),
        Scalar::Bool => return "np.False_".to_owned(),
        scalar if scalar.is_complex() => {
            let (real, imaginary) = value.parts();
            format!(
                "complex({}, {})",
                float_literal(real),
                float_literal(imaginary)
            )
        }
        scalar if scalar.is_float() => float_literal(value),
        _ => value.int().to_string(),
    };
    format!("{}({number})", type_name(value.scalar))
}

fn float_literal(value: Value) -> String {
    let float = value.float();
    // Python reads the digits as an `f64`, so an `f32`'s own will do only if they survive both roundings.
    let short = format!("{:?}", float as f32);
    let survives = short
        .parse::<f64>()
        .is_ok_and(|wide| Value::from_float(value.scalar, wide) == value);
    match float {
        _ if float.is_nan() => "np.nan".to_owned(),
        f64::INFINITY => "np.inf".to_owned(),
        f64::NEG_INFINITY => "-np.inf".to_owned(),
        _ if survives => short,
        _ => format!("{float:?}"),
    }
}

/// An operation whose operands have been spelt.
pub struct Expression<'a> {
    op: Op,
    result: Scalar,
    /// The type of the first operand.
    operand: Scalar,
    args: &'a [String],
    helpers: &'a mut BTreeSet<&'static str>,
}

impl Expression<'_> {
    /// The text that computes `id` from `args`. It adds the helpers that it calls to `helpers`.
    pub fn of(
        function: &Function,
        id: Id,
        args: &[String],
        helpers: &mut BTreeSet<&'static str>,
    ) -> String {
        let arena = &function.arena;
        let mut expression = Expression {
            op: arena.op(id),
            result: arena.scalar(id),
            operand: arena.scalar(arena.arg(id, 0)),
            args,
            helpers,
        };
        let is_complex = expression.operand.is_complex() || expression.result.is_complex();
        if is_complex && !arena.op(id).is_opaque() && arena.op(id) != Op::Select {
            return expression.on_complex_numbers();
        }

        let ty = type_name(expression.result);
        match Instruction::of(arena, id) {
            Instruction::Select => expression.numpy("where"),
            Instruction::Load if function.has_guarded_read => expression.helper("_read"),
            Instruction::Load => format!("{}[{}]", args[0], args[1..].join(", ")),
            Instruction::Call => format!("np.asarray({}({}), {ty})", args[0], args[1..].join(", ")),
            Instruction::Bitcast => format!("{}.view({ty})", args[0]),
            Instruction::Convert => expression.conversion(),
            Instruction::Int(op) => expression.on_integers(op),
            Instruction::Float(op) => expression.on_floats(op),
        }
    }

    fn conversion(&mut self) -> String {
        let ty = type_name(self.result);
        if self.operand.is_float() && self.result.is_int() {
            self.helpers.insert("_saturate");
            return format!("_saturate({}, {ty})", self.args[0]);
        }
        format!("{}.astype({ty})", self.args[0])
    }

    fn on_integers(&mut self, op: IntOp) -> String {
        use IntOp::*;
        let a = &self.args[0];
        let b = &self.args[self.args.len() - 1];
        let symbol = self.op.spelling();
        match op {
            Add | Sub | Mul | And | Or | Xor | Eq | Ne | Lt | Le | Gt | Ge => self.infix(),
            Neg | Not => format!("{symbol}{a}"),
            Shl | Shr => format!("{a} {symbol} {b}.astype({})", type_name(self.result)),
            // `//` rounds down, so the remainder goes first.
            Div if self.result.is_signed() => format!("({a} - np.fmod({a}, {b})) // {b}"),
            Div => format!("{a} // {b}"),
            Rem => self.numpy("fmod"),
            Abs => self.numpy("abs"),
            Min => self.numpy("minimum"),
            Max => self.numpy("maximum"),
            MulHi => self.helper("_mulhi"),
            Popcount => self.helper("_popcount"),
            Clz => self.helper("_clz"),
            Ctz => self.helper("_ctz"),
            BitReverse => self.helper("_bitreverse"),
            Pow | FloorDiv | Mod | AddSat | SubSat | Rotl | Rotr | Sign => {
                unreachable!("lowering writes {op:?} out")
            }
        }
    }

    fn on_floats(&mut self, op: FloatOp) -> String {
        use FloatOp::*;
        let name = self.op.spelling();
        match op {
            Add | Sub | Mul | Div | Eq | Ne | Lt | Le | Gt | Ge => self.infix(),
            Neg => format!("-{}", self.args[0]),
            Rem => self.numpy("fmod"),
            Pow => self.helper("_power"),
            Round => self.numpy("rint"),
            Fma => self.helper("_fma"),
            Erf => self.helper("_erf"),
            Abs | Sqrt | Floor | Ceil | Trunc | Copysign | Cbrt | Hypot => self.numpy(name),
            Exp | Exp2 | Expm1 | Log | Log2 | Log10 | Log1p => self.numpy(name),
            Sin | Cos | Tan | Sinh | Cosh | Tanh => self.numpy(name),
            Asin | Acos | Atan | Atan2 | Asinh | Acosh | Atanh => {
                self.numpy(&format!("arc{}", &name[1..]))
            }
            Min | Max | Sign | IsNan | IsInf => unreachable!("lowering writes {op:?} out"),
        }
    }

    fn on_complex_numbers(&mut self) -> String {
        match self.op {
            Op::Cast | Op::FromReal => self.conversion(),
            Op::Add | Op::Sub | Op::Eq | Op::Ne => self.infix(),
            Op::Neg => format!("-{}", self.args[0]),
            Op::Complex => self.helper("_complex"),
            Op::Mul | Op::Div => {
                self.helpers.insert("_complex");
                self.helper(if self.op == Op::Mul {
                    "_multiply"
                } else {
                    "_divide"
                })
            }
            Op::Pow => self.numpy("power"),
            op => self.numpy(op.spelling()),
        }
    }

    fn infix(&self) -> String {
        format!("{} {} {}", self.args[0], self.op.spelling(), self.args[1])
    }

    fn numpy(&self, name: &str) -> String {
        format!("np.{name}({})", self.args.join(", "))
    }

    fn helper(&mut self, name: &'static str) -> String {
        self.helpers.insert(name);
        format!("{name}({})", self.args.join(", "))
    }
}
