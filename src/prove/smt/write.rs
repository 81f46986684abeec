//! Writes a goal as a script, with a definition for each term.
//!
//! SMT-LIB's floats have one NaN and no bits, so a term may be written twice: `t7` for its bits and
//! `f7` for the float. Each is written only if something needs it. Naming a term puts it on a
//! worklist, and the list is worked off from the miter down to the inputs.

use super::input_name;
use super::text::{float_of_bits, float_sort, literal, sort};
use crate::ir::Value;
use crate::prove::lower::Goal;
use crate::prove::term::{Kind, Node, Part, REAL, Term, Terms, float_type};
use std::collections::BTreeSet;

/// `notes` has a comment for each input, or is empty.
pub fn script(goal: &Goal, notes: &[String]) -> String {
    let mut writer = Writer {
        terms: &goal.terms,
        worklist: BTreeSet::new(),
        declarations: BTreeSet::new(),
    };
    let miter = writer.plain(goal.failure);
    let mut definitions = Vec::new();
    while let Some((term, view)) = writer.worklist.pop_last() {
        definitions.push(match view {
            View::Float => writer.define_float(term),
            View::Plain => writer.define_plain(term),
        });
    }
    definitions.reverse();

    let mut lines = vec![
        "; The claim holds if this is unsat.".to_owned(),
        "(set-option :produce-models true)".to_owned(),
        "(set-logic ALL)".to_owned(),
    ];
    lines.extend(declare_inputs(goal, notes));
    lines.extend(writer.declarations);
    lines.extend(definitions);
    lines.push(format!("(assert {miter})"));
    lines.push("(check-sat)".to_owned());
    if !goal.inputs.is_empty() {
        let names: Vec<String> = (0..goal.inputs.len()).map(input_name).collect();
        lines.push(format!("(get-value ({}))", names.join(" ")));
    }
    lines.join("\n") + "\n"
}

fn declare_inputs(goal: &Goal, notes: &[String]) -> Vec<String> {
    let mut lines = Vec::new();
    for (number, input) in goal.inputs.iter().enumerate() {
        let width = if goal.is_real && input.scalar.is_float() {
            REAL
        } else {
            input.scalar.bits()
        };
        let mut line = format!("(declare-const {} {})", input_name(number), sort(width));
        if let Some(note) = notes.get(number) {
            line += &format!(" ; {note}");
        }
        lines.push(line);
    }
    lines
}

/// A way to write a term. The float comes first, since the bits of a sum are defined from it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum View {
    Float,
    /// As a `Bool`, a bit-vector or a `Real`.
    Plain,
}

pub struct Writer<'a> {
    terms: &'a Terms,
    /// What has been named, and is not yet defined.
    worklist: BTreeSet<(Term, View)>,
    /// Those of the uninterpreted functions.
    declarations: BTreeSet<String>,
}

/// Whether the operation computes a float, and so gives the canonical NaN.
fn computes_float(kind: Kind) -> bool {
    use Kind::*;
    let converts = matches!(kind, FWhole(_) | FConvert | FromInt(_));
    kind.is_float_arithmetic() || converts || matches!(kind, Library(_) | ComplexLibrary(..))
}

/// Whether the operation takes floats to something that is not a float.
fn inspects_floats(kind: Kind) -> bool {
    use Kind::*;
    matches!(kind, FLess | FEq | FSame | IsNan | IsInf | ToInt(_))
}

impl Writer<'_> {
    /// The name of a term as a `Bool`, a bit-vector or a `Real`.
    pub fn plain(&mut self, term: Term) -> String {
        let node = &self.terms[term];
        match node.kind {
            Kind::Const(bits) => literal(node.width, bits),
            Kind::Input(number) => input_name(number),
            // The input under it is declared as a `Real`.
            Kind::ToReal => self.plain(node.args[0]),
            _ => {
                self.worklist.insert((term, View::Plain));
                format!("t{}", term.index())
            }
        }
    }

    /// The name of a term as a float.
    pub fn float(&mut self, term: Term) -> String {
        let kind = self.terms[term].kind;
        let passes_float_on = matches!(kind, Kind::FNeg | Kind::FAbs | Kind::Select);
        if computes_float(kind) || passes_float_on {
            self.worklist.insert((term, View::Float));
            format!("f{}", term.index())
        } else {
            float_of_bits(self.terms.width(term), &self.plain(term))
        }
    }

    /// The name of each operand of `node`, by [`Writer::plain`] or [`Writer::float`].
    pub fn operands(&mut self, node: &Node, name: fn(&mut Self, Term) -> String) -> Vec<String> {
        let mut names = Vec::new();
        for &arg in &node.args {
            names.push(name(self, arg));
        }
        names
    }

    fn define_float(&mut self, term: Term) -> String {
        let node = &self.terms[term];
        let sort = float_sort(node.width);
        let body = self.float_body(node);
        format!("(define-fun f{} () {sort} {body})", term.index())
    }

    fn define_plain(&mut self, term: Term) -> String {
        let node = &self.terms[term];
        let from = self.terms.width(node.args[0]);
        let is_on_reals = from == REAL || node.width == REAL;
        if !is_on_reals && computes_float(node.kind) {
            return self.define_bits_of_float(term);
        }

        let body = if is_on_reals {
            self.real_body(node, from)
        } else if inspects_floats(node.kind) {
            self.inspection_body(node, from)
        } else {
            self.bit_vector_body(node, from)
        };
        let sort = sort(node.width);
        let definition = format!("(define-fun t{} () {sort} {body})", term.index());
        if node.kind == Kind::FSqrt {
            let axiom = self.square_root_axiom(node, &body);
            return format!("{definition}\n{axiom}");
        }
        definition
    }

    /// SMT-LIB has no function from a float to its bits. So they are a new constant, which is
    /// asserted to be the canonical NaN or else to encode the float.
    fn define_bits_of_float(&mut self, term: Term) -> String {
        let width = self.terms.width(term);
        let float = self.float(term);
        let bits = format!("t{}", term.index());
        let nan = Value::from_float(float_type(width), f64::NAN);
        let nan = literal(width, nan.bits as u64);
        let decoded = float_of_bits(width, &bits);

        let declaration = format!("(declare-const {bits} {})", sort(width));
        let link = format!("(ite (fp.isNaN {float}) (= {bits} {nan}) (= {decoded} {float}))");
        format!("{declaration}\n(assert {link})")
    }

    /// Declares an uninterpreted function for `node`, and calls it. All its values are of `sort`.
    pub fn call(&mut self, node: &Node, sort: &str, operands: &[String]) -> String {
        let function = match node.kind {
            Kind::Library(op) => format!("{op:?}"),
            Kind::ComplexLibrary(op, Part::Real) => format!("complex_{op:?}_0"),
            Kind::ComplexLibrary(op, Part::Imaginary) => format!("complex_{op:?}_1"),
            Kind::FSqrt => "root".to_owned(),
            kind => unreachable!("{kind:?} is no uninterpreted function"),
        };
        let name = format!("pleat_{}_{}", function.to_lowercase(), node.width);

        let parameters = vec![sort; operands.len()].join(" ");
        let declaration = format!("(declare-fun {name} ({parameters}) {sort})");
        self.declarations.insert(declaration);
        format!("({name} {})", operands.join(" "))
    }
}
