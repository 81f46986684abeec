//! Functions that are short for a formula, and have no node: `arg(z)` is `atan2(imag(z), real(z))`.
//!
//! The formula is typed in the place of the call. So the optimizer, the prover and the emitters
//! know such a function without being told of it.

use super::call::check_arity;
use super::operation::at_least_float;
use super::weak::{Extremes, default_type};
use super::{Operand, Operands, Term, Typer};
use crate::diagnostic::{Result, Span};
use crate::ir::Op;
use crate::syntax::{Form, Ref, Tree, parse_argument};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::Rc;

/// A function of floats or complex numbers.
pub struct Shorthand {
    pub name: &'static str,
    pub help: &'static str,
    pub example: &'static str,
    pub(super) arity: usize,
    formula: &'static str,
}

pub static SHORTHANDS: [Shorthand; 3] = [
    Shorthand {
        name: "arg",
        help: "The angle of a complex number, from -pi to pi: `atan2(imag(z), real(z))`.",
        example: "arg(1.0+1.0j)",
        arity: 1,
        formula: "atan2(imag(a), real(a))",
    },
    Shorthand {
        name: "step",
        help: "`step(edge, x)` is `x < edge ? 0.0 : 1.0`, as in GLSL.",
        example: "step(0.5, 0.75)",
        arity: 2,
        formula: "b < a ? 0.0 : 1.0",
    },
    Shorthand {
        name: "smoothstep",
        help: "`smoothstep(low, high, x)` is `t * t * (3 - 2 * t)` with `t = sat((x - low) / (high - low))`, as in GLSL.",
        example: "smoothstep(0.0, 4.0, 1.0)",
        arity: 3,
        formula: "let t = sat((c - a) / (b - a)) in t * t * (3.0 - 2.0 * t)",
    },
];

/// What a formula calls its operands.
const PARAMETERS: [&str; 3] = ["a", "b", "c"];

struct Parsed {
    tree: Tree,
    root: Ref,
}

fn parsed(formula: &'static str) -> Rc<Parsed> {
    thread_local! {
        static PARSED: RefCell<FxHashMap<&'static str, Rc<Parsed>>> = RefCell::default();
    }
    let parse = || {
        let mut tree = Tree::default();
        let (root, _) = parse_argument(formula, 0, &mut tree).expect("a built-in formula parses");
        Rc::new(Parsed { tree, root })
    };
    PARSED.with_borrow_mut(|known| known.entry(formula).or_insert_with(parse).clone())
}

impl Typer<'_> {
    pub(super) fn call_shorthand(
        &mut self,
        shorthand: &Shorthand,
        operands: &[Operand],
        span: Span,
    ) -> Result<Term> {
        check_arity(shorthand.name, shorthand.arity, operands, span)?;
        let scalar = at_least_float(self.common(operands)?);
        let computed_in = if scalar.is_weak() {
            default_type(scalar, Extremes::ZERO)
        } else {
            scalar
        };

        let promoted = self.promoted(Op::Add, operands, computed_in)?;
        let term = self.write_out(shorthand.formula, &promoted, span)?;
        let result = self.convert(&Operand { term, span }, computed_in.part())?;
        if scalar.is_weak() {
            return Ok(self.weakened(result, span));
        }
        Ok(Term::Typed(result))
    }

    /// Types `formula`, which is in pleat's language, with `operands` for `a`, `b` and `c`.
    /// Errors in it point at `span`.
    pub(super) fn write_out(
        &mut self,
        formula: &'static str,
        operands: &[Operand],
        span: Span,
    ) -> Result<Term> {
        let Parsed { tree, root } = &*parsed(formula);
        let mut parts: Vec<Operand> = Vec::with_capacity(tree.size());
        for at in tree.refs() {
            if let Form::Name(symbol) = tree[at].form
                && let Some(position) = PARAMETERS.iter().position(|&own| own == tree.name(symbol))
            {
                parts.push(operands[position]);
                continue;
            }
            let own: Operands = tree[at].args.iter().map(|arg| parts[arg.index()]).collect();
            let term = self.form(tree, at, &own, span)?;
            parts.push(Operand { term, span });
        }
        Ok(parts[root.index()].term)
    }
}
