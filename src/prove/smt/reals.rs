//! Terms under `real-math`, in SMT-LIB's theories of real and whole numbers.
//!
//! Every rounding is built from `to_int`, which is the floor.

use super::text::{literal, real_literal};
use super::write::Writer;
use crate::prove::term::{Kind, Node, Rounding, Sign, int_type};

impl Writer<'_> {
    /// The expression for `node`, which takes or gives a real number. Its first operand has the
    /// width `from`.
    pub fn real_body(&mut self, node: &Node, from: u32) -> String {
        let operands = self.operands(node, Writer::plain);
        let a = &operands[0];
        let b = &operands[operands.len() - 1];
        match node.kind {
            Kind::Select => format!("(ite {})", operands.join(" ")),
            Kind::FNeg => format!("(- {a})"),
            Kind::FAbs => format!("(ite (< {a} 0.0) (- {a}) {a})"),
            Kind::FAdd => format!("(+ {a} {b})"),
            Kind::FMul => format!("(* {a} {b})"),
            Kind::FDiv => format!("(ite (= {b} 0.0) 0.0 (/ {a} {b}))"),
            Kind::FLess => format!("(< {a} {b})"),
            Kind::FEq | Kind::FSame => format!("(= {a} {b})"),
            Kind::FWhole(rounding) => rounded(rounding, a),
            Kind::FromInt(Sign::Unsigned) => format!("(to_real (bv2nat {a}))"),
            Kind::FromInt(Sign::Signed) => {
                let is_negative = format!("(bvslt {a} {})", literal(from, 0));
                format!("(to_real (ite {is_negative} (- (bv2nat (bvneg {a}))) (bv2nat {a})))")
            }
            Kind::ToInt(sign) => to_integer(a, sign, node.width),
            _ => self.call(node, "Real", &operands),
        }
    }

    /// SMT-LIB has no square root, so that is an uninterpreted function. This says what its call
    /// `root` is, for the operand of `node`.
    pub fn square_root_axiom(&mut self, node: &Node, root: &str) -> String {
        let square = self.plain(node.args[0]);
        let is_root = format!("(and (>= {root} 0.0) (= (* {root} {root}) {square}))");
        format!("(assert (=> (>= {square} 0.0) {is_root}))")
    }
}

fn rounded(rounding: Rounding, real: &str) -> String {
    match rounding {
        Rounding::Floor => format!("(to_real (to_int {real}))"),
        Rounding::Ceil => format!("(- (to_real (to_int (- {real}))))"),
        Rounding::Trunc => format!("(to_real {})", truncated(real)),
        // The floor of `real + 0.5` takes a tie up, so an odd result of a tie comes down again.
        Rounding::Round => {
            let is_tie = format!("(= (to_real up) (+ {real} 0.5))");
            let nearest = format!("(ite {is_tie} (- up (mod up 2)) up)");
            format!("(let ((up (to_int (+ {real} 0.5)))) (to_real {nearest}))")
        }
    }
}

/// The whole part, as an `Int`.
fn truncated(real: &str) -> String {
    format!("(ite (< {real} 0.0) (- (to_int (- {real}))) (to_int {real}))")
}

/// Truncates, and saturates at the ends of the integer type.
fn to_integer(real: &str, sign: Sign, width: u32) -> String {
    let scalar = int_type(sign, width);
    let is_too_low = format!("(<= {real} {})", real_literal(scalar.least() as f64));
    let is_too_high = format!("(>= {real} {}.0)", scalar.greatest());

    let least = literal(width, scalar.least() as u64);
    let greatest = literal(width, scalar.greatest() as u64);
    let in_range = format!("((_ int2bv {width}) {})", truncated(real));
    format!("(ite {is_too_low} {least} (ite {is_too_high} {greatest} {in_range}))")
}
