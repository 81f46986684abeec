//! Terms on integers and `bool`s, in SMT-LIB's theory of bit-vectors.
//!
//! Most operations have a namesake there. Those that differ at the edges are mended: a zero divisor
//! gives 0, and a shift count is taken modulo the width.

use super::text::{by_sign, extended, extract, literal};
use super::write::Writer;
use crate::eval::inverse;
use crate::prove::term::{Kind, Node, Sign, mask};

impl Writer<'_> {
    /// The expression for `node`, whose first operand has `from` bits.
    pub fn bit_vector_body(&mut self, node: &Node, from: u32) -> String {
        use Kind::*;
        let operands = self.operands(node, Writer::plain);
        let a = &operands[0];
        let b = &operands[operands.len() - 1];
        let width = node.width;

        // One bit is a `Bool`, whose functions lack the prefix.
        let prefix = if from == 1 { "" } else { "bv" };
        let divide = |function: &str| {
            let zero = literal(width, 0);
            format!("(ite (= {b} {zero}) {zero} ({function} {a} {b}))")
        };
        let shift = |function: &str| {
            let count_mask = literal(width, u64::from(width) - 1);
            format!("({function} {a} (bvand {b} {count_mask}))")
        };

        match node.kind {
            Not => format!("({prefix}not {a})"),
            And => format!("({prefix}and {a} {b})"),
            Or => format!("({prefix}or {a} {b})"),
            Xor => format!("({prefix}xor {a} {b})"),
            Add => format!("(bvadd {a} {b})"),
            Sub => format!("(bvsub {a} {b})"),
            Mul => format!("(bvmul {a} {b})"),
            MulHigh(sign) => extract(2 * from - 1, from, &wide_product(sign, from, a, b)),
            ProductFits => {
                let exact = wide_product(Sign::Signed, from, a, b);
                let wrapped = extended(Sign::Signed, from, &format!("(bvmul {a} {b})"));
                format!("(= {exact} {wrapped})")
            }
            Div(sign) => divide(by_sign(sign, "bvudiv", "bvsdiv")),
            Rem(sign) => divide(by_sign(sign, "bvurem", "bvsrem")),
            Shl => shift("bvshl"),
            Shr(sign) => shift(by_sign(sign, "bvlshr", "bvashr")),
            Eq => format!("(= {a} {b})"),
            Less(_) if from == 1 => format!("(and (not {a}) {b})"),
            Less(sign) => format!("({} {a} {b})", by_sign(sign, "bvult", "bvslt")),
            Select => format!("(ite {})", operands.join(" ")),
            Extend(_) if from == 1 => {
                format!("(ite {a} {} {})", literal(width, 1), literal(width, 0))
            }
            Extend(sign) => extended(sign, width - from, a),
            Truncate => extract(width - 1, 0, a),
            OfBits(function) => function.smt_lib(a, width),
            Binomial(k) => binomial(a, k as u64, width),
            FNeg => format!("(bvxor {a} {})", literal(width, 1 << (width - 1))),
            FAbs => format!("(bvand {a} {})", literal(width, mask(width - 1))),

            Const(_) | Input(_) | FAdd | FMul | FDiv | FRem | Fma | FSqrt | FWhole(_) | FLess
            | FEq | FSame | IsNan | IsInf | FConvert | FromInt(_) | ToInt(_) | Library(_)
            | ComplexLibrary(..) | ToReal => {
                unreachable!("{:?} is no operation on bits", node.kind)
            }
        }
    }
}

/// The product of two words of `width` bits, at twice that width.
fn wide_product(sign: Sign, width: u32, a: &str, b: &str) -> String {
    let a = extended(sign, width, a);
    let b = extended(sign, width, b);
    format!("(bvmul {a} {b})")
}

/// C(n, k) modulo 2 to the `width`, for a 64-bit `n`.
///
/// That is `n * (n - 1) * … * (n - k + 1)` over `k!`, and a product that has wrapped cannot be
/// divided. So `k!` is split into twos and an odd part. The product gets a spare bit for each two,
/// which is then shifted out, and the odd part has an inverse to multiply by.
fn binomial(n: &str, k: u64, width: u32) -> String {
    let mut twos = 0;
    let mut odd_part: u64 = 1;
    for factor in 1..=k {
        twos += factor.trailing_zeros();
        odd_part = odd_part.wrapping_mul(factor >> factor.trailing_zeros());
    }

    let wide_n = extended(Sign::Unsigned, twos, n);
    let mut product = wide_n.clone();
    for subtrahend in 1..k {
        let factor = format!("(bvsub {wide_n} (_ bv{subtrahend} {}))", 64 + twos);
        product = format!("(bvmul {product} {factor})");
    }

    let without_twos = extract(twos + width - 1, twos, &product);
    let reciprocal = literal(width, inverse(odd_part));
    format!("(bvmul {without_twos} {reciprocal})")
}
