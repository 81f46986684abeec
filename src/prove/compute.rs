//! The value of a term at one input.
//!
//! No operation gets its meaning here. Each kind of term is handed to the evaluator, as the
//! operation and the type that it stands for.

use super::term::{Kind, Model, Part, Sign, Term, Terms, float_type, int_type, mask, signed};
use crate::eval::{self, word};
use crate::ir::{IntOp, Op, Scalar, Value};

/// The bits of a term's operands. Entries past its last operand are ignored.
pub type Operands = [u64; 4];

/// The result of `kind`, of `width` bits, where its first operand has `from` bits.
///
/// It is inlined, so that a caller with a constant `kind` pays for that operation alone.
#[inline(always)]
pub fn compute(kind: Kind, from: u32, width: u32, operands: Operands) -> u64 {
    let [a, b, c, _] = operands;
    let (op, sign) = match kind {
        Kind::Not => (IntOp::Not, Sign::Unsigned),
        Kind::And => (IntOp::And, Sign::Unsigned),
        Kind::Or => (IntOp::Or, Sign::Unsigned),
        Kind::Xor => (IntOp::Xor, Sign::Unsigned),
        Kind::Add => (IntOp::Add, Sign::Unsigned),
        Kind::Sub => (IntOp::Sub, Sign::Unsigned),
        Kind::Mul => (IntOp::Mul, Sign::Unsigned),
        Kind::MulHigh(sign) => (IntOp::MulHi, sign),
        Kind::Div(sign) => (IntOp::Div, sign),
        Kind::Rem(sign) => (IntOp::Rem, sign),
        Kind::Shl => (IntOp::Shl, Sign::Unsigned),
        Kind::Shr(sign) => (IntOp::Shr, sign),
        Kind::Eq => (IntOp::Eq, Sign::Unsigned),
        Kind::Less(sign) => (IntOp::Lt, sign),
        Kind::OfBits(function) => (function.op(), Sign::Unsigned),

        Kind::Select => return if a == 1 { b } else { c },
        Kind::Extend(Sign::Unsigned) | Kind::Truncate => return a & mask(width),
        Kind::Extend(Sign::Signed) => return signed(a, from) as u64 & mask(width),
        Kind::Binomial(k) => return eval::binomial(a, k) & mask(width),
        Kind::ProductFits => {
            let overflows = word::overflows(IntOp::Mul, from, signed(a, from), signed(b, from));
            return u64::from(!overflows);
        }
        Kind::FNeg => return a ^ (1 << (from - 1)),
        Kind::FAbs => return a & mask(from - 1),
        _ => return on_floats(kind, from, width, operands).bits as u64,
    };

    let format = word::Format {
        width: from,
        is_signed: sign == Sign::Signed,
    };
    word::apply_to_bits(op, format, a, b)
}

fn on_floats(kind: Kind, from: u32, width: u32, operands: Operands) -> Value {
    let scalar = float_type(from);
    let floats = operands.map(|bits| Value {
        scalar,
        bits: bits.into(),
    });
    let [a, b, c, d] = floats;
    let apply = |op: Op| eval::apply(op, scalar, &floats[..op.arity().unwrap_or(1)]);

    match kind {
        Kind::FAdd => apply(Op::Add),
        Kind::FMul => apply(Op::Mul),
        Kind::FDiv => apply(Op::Div),
        Kind::FRem => apply(Op::Rem),
        Kind::Fma => apply(Op::Fma),
        Kind::FSqrt => apply(Op::Sqrt),
        Kind::FWhole(rounding) => apply(rounding.op()),
        Kind::Library(op) => apply(op),

        Kind::FLess => Value::from_bool(a.float() < b.float()),
        Kind::FEq => Value::from_bool(a.float() == b.float()),
        Kind::FSame => Value::from_bool(a.canonical() == b.canonical()),
        Kind::IsNan => Value::from_bool(a.float().is_nan()),
        Kind::IsInf => Value::from_bool(a.float().is_infinite()),

        Kind::FConvert => eval::convert(a, float_type(width)),
        Kind::ToInt(sign) => eval::convert(a, int_type(sign, width)),
        Kind::FromInt(sign) => {
            let integer = Value::from_bits(int_type(sign, from), operands[0].into());
            eval::convert(integer, float_type(width))
        }

        Kind::ComplexLibrary(op, part) => {
            let complex = [Value::from_parts(a, b), Value::from_parts(c, d)];
            let arity = op.arity().unwrap_or(1);
            let result = eval::apply(op, scalar.complex(), &complex[..arity]);
            part_of(result, part, scalar)
        }
        _ => unreachable!("{kind:?} is not computed from bits"),
    }
}

/// One part, of type `scalar`, of a complex value. A float is its own real part.
fn part_of(value: Value, part: Part, scalar: Scalar) -> Value {
    match part {
        Part::Real => Value::from_bits(scalar, value.bits),
        Part::Imaginary => Value::from_bits(scalar, value.bits >> scalar.bits()),
    }
}

/// The value of each term under `roots`, by the term's index.
pub fn evaluate(terms: &Terms, roots: &[Term], model: &Model) -> Vec<u64> {
    let mut values = vec![0; terms.size()];
    for term in terms.cone(roots) {
        let node = &terms[term];
        values[term.index()] = match node.kind {
            Kind::Const(bits) => bits,
            Kind::Input(number) => model.get(number),
            kind => {
                let mut operands = Operands::default();
                for (operand, arg) in operands.iter_mut().zip(&node.args) {
                    *operand = values[arg.index()];
                }
                compute(kind, terms.width(node.args[0]), node.width, operands)
            }
        };
    }
    values
}

pub fn holds(terms: &Terms, condition: Term, model: &Model) -> bool {
    let values = evaluate(terms, &[condition], model);
    values[condition.index()] == 1
}
