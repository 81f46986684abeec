//! Terms on floats, in SMT-LIB's theory of IEEE 754.
//!
//! Each operation there names its rounding mode: `RNE` is to the nearest with ties to even, `RTZ`
//! toward zero, and `RTN` and `RTP` toward negative and positive infinity.

use super::text::{by_sign, float_format, float_of_bits, float_sort, literal};
use super::write::Writer;
use crate::ir::Value;
use crate::prove::term::{Kind, Node, Rounding, Sign, float_type, int_type};

impl Writer<'_> {
    /// The expression for `node`, as a float.
    pub fn float_body(&mut self, node: &Node) -> String {
        let format = float_format(node.width);
        match node.kind {
            Kind::Select => {
                let condition = self.plain(node.args[0]);
                let then = self.float(node.args[1]);
                let otherwise = self.float(node.args[2]);
                format!("(ite {condition} {then} {otherwise})")
            }
            Kind::FromInt(sign) => {
                let function = by_sign(sign, "to_fp_unsigned", "to_fp");
                let integer = self.plain(node.args[0]);
                format!("((_ {function} {format}) RNE {integer})")
            }
            _ => self.body_of_floats_alone(node),
        }
    }

    fn body_of_floats_alone(&mut self, node: &Node) -> String {
        let operands = self.operands(node, Writer::float);
        let function = match node.kind {
            Kind::FNeg => "fp.neg",
            Kind::FAbs => "fp.abs",
            Kind::FAdd => "fp.add RNE",
            Kind::FMul => "fp.mul RNE",
            Kind::FDiv => "fp.div RNE",
            Kind::Fma => "fp.fma RNE",
            Kind::FSqrt => "fp.sqrt RNE",
            Kind::FWhole(Rounding::Floor) => "fp.roundToIntegral RTN",
            Kind::FWhole(Rounding::Ceil) => "fp.roundToIntegral RTP",
            Kind::FWhole(Rounding::Trunc) => "fp.roundToIntegral RTZ",
            Kind::FWhole(Rounding::Round) => "fp.roundToIntegral RNE",
            Kind::FConvert => &format!("(_ to_fp {}) RNE", float_format(node.width)),
            Kind::FRem => return truncated_remainder(&operands[0], &operands[1]),
            _ => return self.call(node, &float_sort(node.width), &operands),
        };
        format!("({function} {})", operands.join(" "))
    }

    /// The expression for a test of floats of `from` bits, or their conversion to an integer.
    pub fn inspection_body(&mut self, node: &Node, from: u32) -> String {
        let operands = self.operands(node, Writer::float);
        let function = match node.kind {
            Kind::FLess => "fp.lt",
            Kind::FEq => "fp.eq",
            Kind::FSame => "=",
            Kind::IsNan => "fp.isNaN",
            Kind::IsInf => "fp.isInfinite",
            Kind::ToInt(sign) => return to_integer(&operands[0], from, sign, node.width),
            kind => unreachable!("{kind:?} does not inspect floats"),
        };
        format!("({function} {})", operands.join(" "))
    }
}

/// C's `fmod`. `fp.rem` rounds its quotient to the nearest. Where that was up, its result is
/// negative, and adding the divisor back is exact.
fn truncated_remainder(a: &str, b: &str) -> String {
    format!(
        "(let ((near (fp.rem (fp.abs {a}) (fp.abs {b})))) \
         (let ((size (ite (fp.isNegative near) (fp.add RNE near (fp.abs {b})) near))) \
         (ite (fp.isNegative {a}) (fp.neg size) size)))"
    )
}

/// Truncates and saturates, and NaN gives 0. SMT-LIB leaves all but the truncation unspecified.
fn to_integer(float: &str, from: u32, sign: Sign, width: u32) -> String {
    let scalar = int_type(sign, width);
    let as_float = |number: i128| {
        let value = Value::from_float(float_type(from), number as f64);
        float_of_bits(from, &literal(from, value.bits as u64))
    };
    let is_too_low = format!("(fp.leq {float} {})", as_float(scalar.least()));
    let is_too_high = format!("(fp.geq {float} {})", as_float(scalar.greatest() + 1));

    let zero = literal(width, 0);
    let least = literal(width, scalar.least() as u64);
    let greatest = literal(width, scalar.greatest() as u64);
    let function = by_sign(sign, "fp.to_ubv", "fp.to_sbv");
    let truncated = format!("((_ {function} {width}) RTZ {float})");

    let saturated =
        format!("(ite {is_too_low} {least} (ite {is_too_high} {greatest} {truncated}))");
    format!("(ite (fp.isNaN {float}) {zero} {saturated})")
}
