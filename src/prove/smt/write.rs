//! Writes a goal as a script.
//!
//! SMT-LIB's floats have one NaN and no bits, so a term may be written twice: `t7` for its bits and `f7` for the float.
//! Each is written only if something needs it.

use super::input_name;
use crate::eval::inverse;
use crate::ir::{Op, Value};
use crate::prove::compute::{float_type, int_type};
use crate::prove::lower::Goal;
use crate::prove::term::{Kind, Node, REAL, Sign, Term, Terms, mask};
use num_rational::BigRational;
use num_traits::Signed;
use std::collections::BTreeSet;

/// `notes` has a comment for each input, or is empty.
pub fn script(goal: &Goal, notes: &[String]) -> String {
    let mut writer = Writer {
        terms: &goal.terms,
        wanted: BTreeSet::new(),
        functions: BTreeSet::new(),
    };
    let (failure, mut definitions) = (writer.plain(goal.failure), Vec::new());
    while let Some((term, view)) = writer.wanted.pop_last() {
        definitions.push(writer.definition(term, view));
    }
    let mut lines = vec![
        "; The claim holds if this is unsat.".to_owned(),
        "(set-option :produce-models true)".to_owned(),
        "(set-logic ALL)".to_owned(),
    ];
    for (number, input) in goal.inputs.iter().enumerate() {
        let width = if goal.is_real && input.scalar.is_float() {
            REAL
        } else {
            input.scalar.bits()
        };
        let note = notes
            .get(number)
            .map(|note| format!(" ; {note}"))
            .unwrap_or_default();
        lines.push(format!(
            "(declare-const {} {}){note}",
            input_name(number),
            sort(width)
        ));
    }
    lines.extend(
        writer
            .functions
            .into_iter()
            .chain(definitions.into_iter().rev()),
    );
    lines.extend([format!("(assert {failure})"), "(check-sat)".to_owned()]);
    if !goal.inputs.is_empty() {
        lines.push(format!(
            "(get-value ({}))",
            (0..goal.inputs.len())
                .map(input_name)
                .collect::<Vec<_>>()
                .join(" ")
        ));
    }
    lines.join("\n") + "\n"
}

/// In the order in which they are defined: the bits of an arithmetic result come from its float.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum View {
    Float,
    Plain,
}

struct Writer<'a> {
    terms: &'a Terms,
    wanted: BTreeSet<(Term, View)>,
    /// The declarations of unknown functions.
    functions: BTreeSet<String>,
}

fn sort(width: u32) -> String {
    match width {
        REAL => "Real".to_owned(),
        1 => "Bool".to_owned(),
        _ => format!("(_ BitVec {width})"),
    }
}

fn format_of(width: u32) -> String {
    let precision = float_type(width).precision();
    format!("{} {precision}", width - precision)
}

fn literal(width: u32, bits: u64) -> String {
    match width {
        REAL => {
            let value = BigRational::from_float(f64::from_bits(bits)).unwrap_or_default();
            let size = format!("(/ {}.0 {}.0)", value.numer().abs(), value.denom());
            if value.is_negative() {
                format!("(- {size})")
            } else {
                size
            }
        }
        1 => (bits == 1).to_string(),
        _ => format!("#x{:01$x}", bits & mask(width), width as usize / 4),
    }
}

fn float_of_bits(width: u32, bits: &str) -> String {
    format!("((_ to_fp {}) {bits})", format_of(width))
}

fn by_sign<'a>(sign: Sign, unsigned: &'a str, signed: &'a str) -> &'a str {
    if sign == Sign::Signed {
        signed
    } else {
        unsigned
    }
}

fn extended(sign: Sign, by: u32, word: &str) -> String {
    format!(
        "((_ {} {by}) {word})",
        by_sign(sign, "zero_extend", "sign_extend")
    )
}

/// Whether the operation gives a float, with the canonical NaN.
fn gives_float(kind: Kind) -> bool {
    kind.is_float_arithmetic()
        || matches!(
            kind,
            Kind::FWhole(_)
                | Kind::FConvert
                | Kind::FromInt(_)
                | Kind::Library(_)
                | Kind::ComplexLibrary(..)
        )
}

impl Writer<'_> {
    /// The name of a term as a `Bool`, a bit-vector or a `Real`.
    fn plain(&mut self, term: Term) -> String {
        let node = &self.terms[term];
        match node.kind {
            Kind::Const(bits) => literal(node.width, bits),
            Kind::Input(number) => input_name(number),
            Kind::ToReal => self.plain(node.args[0]),
            _ => {
                self.wanted.insert((term, View::Plain));
                format!("t{}", term.index())
            }
        }
    }

    fn float(&mut self, term: Term) -> String {
        let kind = self.terms[term].kind;
        if !gives_float(kind) && !matches!(kind, Kind::FNeg | Kind::FAbs | Kind::Select) {
            return float_of_bits(self.terms.width(term), &self.plain(term));
        }
        self.wanted.insert((term, View::Float));
        format!("f{}", term.index())
    }

    fn definition(&mut self, term: Term, view: View) -> String {
        let (node, number) = (&self.terms[term], term.index());
        let width = node.width;
        if view == View::Float {
            return format!(
                "(define-fun f{number} () (_ FloatingPoint {}) {})",
                format_of(width),
                self.float_body(node)
            );
        }
        if width != REAL && gives_float(node.kind) {
            let (float, own) = (self.float(term), format!("t{number}"));
            let nan = literal(
                width,
                Value::from_float(float_type(width), f64::NAN).bits as u64,
            );
            let link = format!(
                "(ite (fp.isNaN {float}) (= {own} {nan}) (= {} {float}))",
                float_of_bits(width, &own)
            );
            return format!("(declare-const {own} {})\n(assert {link})", sort(width));
        }
        let from = self.terms.width(node.args[0]);
        let body = match node.kind {
            Kind::FLess | Kind::FEq | Kind::FSame | Kind::IsNan | Kind::IsInf | Kind::ToInt(_)
                if from != REAL =>
            {
                self.body_from_floats(node, from)
            }
            kind if kind != Kind::Select && (from == REAL || width == REAL) => {
                self.real_body(node, from)
            }
            _ => self.bits_body(node, from),
        };
        format!("(define-fun t{number} () {} {body})", sort(width))
    }

    fn operands(&mut self, node: &Node, name: fn(&mut Self, Term) -> String) -> [String; 4] {
        [0, 1, 2, 3].map(|at| {
            node.args
                .get(at)
                .map(|&arg| name(self, arg))
                .unwrap_or_default()
        })
    }

    fn bits_body(&mut self, node: &Node, from: u32) -> String {
        let ([a, b, c, _], width) = (self.operands(node, Writer::plain), node.width);
        let (zero, prefix) = (literal(from, 0), if from == 1 { "" } else { "bv" });
        let bit = |at: u32| format!("((_ extract {at} {at}) {a})");
        let count = || format!("(bvand {b} {})", literal(width, u64::from(width) - 1));
        let wide_product = |sign: Sign| {
            format!(
                "(bvmul {} {})",
                extended(sign, from, &a),
                extended(sign, from, &b)
            )
        };
        match node.kind {
            Kind::Not => format!("({prefix}not {a})"),
            Kind::And => format!("({prefix}and {a} {b})"),
            Kind::Or => format!("({prefix}or {a} {b})"),
            Kind::Xor => format!("({prefix}xor {a} {b})"),
            Kind::Add => format!("(bvadd {a} {b})"),
            Kind::Sub => format!("(bvsub {a} {b})"),
            Kind::Mul => format!("(bvmul {a} {b})"),
            Kind::MulHigh(sign) => format!(
                "((_ extract {} {from}) {})",
                2 * from - 1,
                wide_product(sign)
            ),
            Kind::ProductFits => {
                format!(
                    "(= {} {})",
                    wide_product(Sign::Signed),
                    extended(Sign::Signed, from, &format!("(bvmul {a} {b})"))
                )
            }
            Kind::Div(sign) => format!(
                "(ite (= {b} {zero}) {zero} ({} {a} {b}))",
                by_sign(sign, "bvudiv", "bvsdiv")
            ),
            Kind::Rem(sign) => format!(
                "(ite (= {b} {zero}) {zero} ({} {a} {b}))",
                by_sign(sign, "bvurem", "bvsrem")
            ),
            Kind::Shl => format!("(bvshl {a} {})", count()),
            Kind::Shr(sign) => format!("({} {a} {})", by_sign(sign, "bvlshr", "bvashr"), count()),
            Kind::Eq => format!("(= {a} {b})"),
            Kind::Less(_) if from == 1 => format!("(and (not {a}) {b})"),
            Kind::Less(sign) => format!("({} {a} {b})", by_sign(sign, "bvult", "bvslt")),
            Kind::Select => format!("(ite {a} {b} {c})"),
            Kind::Extend(_) if from == 1 => {
                format!("(ite {a} {} {})", literal(width, 1), literal(width, 0))
            }
            Kind::Extend(sign) => extended(sign, width - from, &a),
            Kind::Truncate => format!("((_ extract {} 0) {a})", width - 1),
            Kind::Popcount => (0..width).fold(zero, |sum, at| {
                format!(
                    "(bvadd {sum} {})",
                    extended(Sign::Unsigned, width - 1, &bit(at))
                )
            }),
            Kind::Clz => (0..width).fold(literal(width, width.into()), |lower, at| {
                format!(
                    "(ite (= {} #b1) {} {lower})",
                    bit(at),
                    literal(width, (width - 1 - at).into())
                )
            }),
            Kind::Reverse => {
                (1..width).fold(bit(0), |high, at| format!("(concat {high} {})", bit(at)))
            }
            Kind::Binomial(k) => binomial(&a, k as u64, width),
            Kind::FNeg => format!("(bvxor {a} {})", literal(width, 1 << (width - 1))),
            Kind::FAbs => format!("(bvand {a} {})", literal(width, mask(width - 1))),
            kind => unreachable!("{kind:?} is no operation on bits"),
        }
    }

    fn body_from_floats(&mut self, node: &Node, from: u32) -> String {
        let [a, b, ..] = self.operands(node, Writer::float);
        match node.kind {
            Kind::FLess => format!("(fp.lt {a} {b})"),
            Kind::FEq => format!("(fp.eq {a} {b})"),
            Kind::IsNan => format!("(fp.isNaN {a})"),
            Kind::IsInf => format!("(fp.isInfinite {a})"),
            Kind::ToInt(sign) => {
                let (width, scalar) = (node.width, int_type(sign, node.width));
                let [low, high] = [scalar.least(), scalar.greatest() + 1].map(|end| {
                    float_of_bits(
                        from,
                        &literal(
                            from,
                            Value::from_float(float_type(from), end as f64).bits as u64,
                        ),
                    )
                });
                let [zero, least, greatest] =
                    [0, scalar.least(), scalar.greatest()].map(|end| literal(width, end as u64));
                let exact = format!(
                    "((_ {} {width}) RTZ {a})",
                    by_sign(sign, "fp.to_ubv", "fp.to_sbv")
                );
                format!(
                    "(ite (fp.isNaN {a}) {zero} (ite (fp.leq {a} {low}) {least} (ite (fp.geq {a} {high}) {greatest} {exact})))"
                )
            }
            _ => format!("(= {a} {b})"),
        }
    }

    fn float_body(&mut self, node: &Node) -> String {
        let format = format_of(node.width);
        match (node.kind, &node.args[..]) {
            (Kind::Select, &[condition, a, b]) => {
                return format!(
                    "(ite {} {} {})",
                    self.plain(condition),
                    self.float(a),
                    self.float(b)
                );
            }
            (Kind::FromInt(sign), &[a]) => {
                return format!(
                    "((_ {} {format}) RNE {})",
                    by_sign(sign, "to_fp_unsigned", "to_fp"),
                    self.plain(a)
                );
            }
            _ => {}
        }
        let operands = self.operands(node, Writer::float);
        let [a, b, c, _] = &operands;
        match node.kind {
            Kind::FNeg => format!("(fp.neg {a})"),
            Kind::FAbs => format!("(fp.abs {a})"),
            Kind::FAdd => format!("(fp.add RNE {a} {b})"),
            Kind::FMul => format!("(fp.mul RNE {a} {b})"),
            Kind::FDiv => format!("(fp.div RNE {a} {b})"),
            Kind::Fma => format!("(fp.fma RNE {a} {b} {c})"),
            Kind::FSqrt => format!("(fp.sqrt RNE {a})"),
            // `fp.rem` rounds the quotient to the nearest. Where that was up, adding the divisor back is exact.
            Kind::FRem => format!(
                "(let ((near (fp.rem (fp.abs {a}) (fp.abs {b})))) \
                 (let ((size (ite (fp.isNegative near) (fp.add RNE near (fp.abs {b})) near))) \
                 (ite (fp.isNegative {a}) (fp.neg size) size)))"
            ),
            Kind::FWhole(op) => {
                let modes = [(Op::Floor, "RTN"), (Op::Ceil, "RTP"), (Op::Trunc, "RTZ")];
                format!(
                    "(fp.roundToIntegral {} {a})",
                    modes
                        .iter()
                        .find(|mode| mode.0 == op)
                        .map_or("RNE", |mode| mode.1)
                )
            }
            Kind::FConvert => format!("((_ to_fp {format}) RNE {a})"),
            _ => self.call(node, &format!("(_ FloatingPoint {format})"), &operands),
        }
    }

    fn call(&mut self, node: &Node, sort: &str, operands: &[String]) -> String {
        let name = match node.kind {
            Kind::Library(op) => format!("{op:?}"),
            Kind::ComplexLibrary(op, part) => format!("complex_{op:?}_{part}"),
            _ => "root".to_owned(),
        };
        let (name, arity) = (
            format!("pleat_{}_{}", name.to_lowercase(), node.width),
            node.args.len(),
        );
        self.functions.insert(format!(
            "(declare-fun {name} ({}) {sort})",
            vec![sort; arity].join(" ")
        ));
        format!("({name} {})", operands[..arity].join(" "))
    }

    fn real_body(&mut self, node: &Node, from: u32) -> String {
        let operands = self.operands(node, Writer::plain);
        let [a, b, ..] = &operands;
        let truncated = format!("(ite (< {a} 0.0) (- (to_int (- {a}))) (to_int {a}))");
        match node.kind {
            Kind::FNeg => format!("(- {a})"),
            Kind::FAbs => format!("(ite (< {a} 0.0) (- {a}) {a})"),
            Kind::FAdd => format!("(+ {a} {b})"),
            Kind::FMul => format!("(* {a} {b})"),
            Kind::FDiv => format!("(ite (= {b} 0.0) 0.0 (/ {a} {b}))"),
            Kind::FLess => format!("(< {a} {b})"),
            Kind::FEq | Kind::FSame => format!("(= {a} {b})"),
            Kind::FWhole(Op::Floor) => format!("(to_real (to_int {a}))"),
            Kind::FWhole(Op::Ceil) => format!("(- (to_real (to_int (- {a}))))"),
            Kind::FWhole(Op::Trunc) => format!("(to_real {truncated})"),
            Kind::FWhole(_) => format!(
                "(let ((up (to_int (+ {a} 0.5)))) (to_real (ite (= (to_real up) (+ {a} 0.5)) (- up (mod up 2)) up)))"
            ),
            Kind::FromInt(Sign::Unsigned) => format!("(to_real (bv2nat {a}))"),
            Kind::FromInt(Sign::Signed) => {
                format!(
                    "(to_real (ite (bvslt {a} {}) (- (bv2nat (bvneg {a}))) (bv2nat {a})))",
                    literal(from, 0)
                )
            }
            Kind::ToInt(sign) => {
                let (width, scalar) = (node.width, int_type(sign, node.width));
                let [least, greatest] =
                    [scalar.least(), scalar.greatest()].map(|end| literal(width, end as u64));
                let (low, high) = (
                    literal(REAL, (scalar.least() as f64).to_bits()),
                    scalar.greatest(),
                );
                format!(
                    "(ite (<= {a} {low}) {least} (ite (>= {a} {high}.0) {greatest} ((_ int2bv {width}) {truncated})))"
                )
            }
            Kind::FSqrt => {
                let root = self.call(node, "Real", &operands);
                // The definition is closed early, to say what the root is.
                format!(
                    "{root})\n(assert (=> (>= {a} 0.0) (and (>= {root} 0.0) (= (* {root} {root}) {a})))"
                )
            }
            _ => self.call(node, "Real", &operands),
        }
    }
}

/// `n` choose `k`: the falling product in enough bits to shift out the twos of `k!`, times the inverse of the rest.
fn binomial(n: &str, k: u64, width: u32) -> String {
    let twos: u32 = (1..=k).map(u64::trailing_zeros).sum();
    let odd = (1..=k).fold(1u64, |odd, factor| {
        odd.wrapping_mul(factor >> factor.trailing_zeros())
    });
    let wide = extended(Sign::Unsigned, twos, n);
    let product = (1..k).fold(wide.clone(), |product, less| {
        format!(
            "(bvmul {product} (bvsub {wide} (_ bv{less} {})))",
            64 + twos
        )
    });
    format!(
        "(bvmul ((_ extract {} {twos}) {product}) {})",
        twos + width - 1,
        literal(width, inverse(odd))
    )
}
