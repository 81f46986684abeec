//! `:expand`, `:factor` and `:diff`: rewriting to a form that the user asks for.

use super::{Command, Takes, typed_argument};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::ir::{Arena, Id, Op, Scalar};
use crate::rewrite::{self, Trace};
use crate::session::arguments::{Arguments, Word};
use crate::session::{Answer, Session};
use crate::syntax::Tree;
use crate::typing::Findings;

pub const COMMANDS: &[Command] = &[
    Command {
        usage: ":expand EXPR",
        help: "Multiplies out the brackets of a polynomial, step by step. On integers that is exact; a step on floats assumes real-math.",
        example: ":expand (x + 1) * (x + 2)",
        takes: Takes::Expression,
        run: expand,
    },
    Command {
        usage: ":factor EXPR",
        help: "Writes a polynomial as a product, step by step. On integers that is exact; a step on floats assumes real-math.",
        example: ":factor 2 * x ** 3 - 2 * x",
        takes: Takes::Expression,
        run: factor,
    },
    Command {
        usage: ":diff EXPR wrt NAME",
        help: "Takes the derivative, one law at a time, and simplifies it with floats as real numbers.",
        example: ":diff sin(x) * x ** 3 wrt x",
        takes: Takes::Expression,
        run: differentiate,
    },
];

fn expand(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let typed = typed_argument(session, arguments)?;
    let problem = session.problem(typed.arena, typed.roots, typed.givens);
    let detail = session.settings.optional_detail();
    let (trace, is_cut_short) = rewrite::expand(problem, &session.rules, detail)?;
    if is_cut_short {
        let warning = Diagnostic::new(arguments.span(), "some brackets are left");
        session.warn(warning.help(LIMITS));
    }
    verified(session, trace, typed.findings, arguments.span())
}

const LIMITS: &str =
    "a product may have 500 terms in 12 unknowns, and its type has to hold their coefficients";

fn factor(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let typed = typed_argument(session, arguments)?;
    let problem = session.problem(typed.arena, typed.roots, typed.givens);
    let detail = session.settings.optional_detail();
    let trace = rewrite::factor(problem, &session.rules, detail)?;
    verified(session, trace, typed.findings, arguments.span())
}

/// The answer for a trace whose steps keep the value, with their verdicts if the settings ask for those.
fn verified(session: &mut Session, trace: Trace, findings: Findings, span: Span) -> Result<Answer> {
    let mut found = session.conclude(trace, findings, span);
    if session.settings.verifies {
        found.verdicts = session.verify(&found.trace, span)?;
    }
    Ok(Answer::simplified(found))
}

fn differentiate(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let mut tree = Tree::default();
    let root = arguments.expression(&mut tree)?;
    if !arguments.keyword("wrt") {
        return Err(arguments.expected("`wrt` and a variable"));
    }
    let name = arguments.name("a variable")?;
    arguments.end()?;

    let span = arguments.span();
    let mut typed = session.expression(tree, root)?;
    if typed.arena.scalar(typed.roots) == Scalar::Bool {
        return Err(Diagnostic::new(span, "a condition has no derivative"));
    }
    let variable = variable(session, &mut typed.arena, typed.roots, name)?;
    let problem = session.problem(typed.arena, typed.roots, typed.givens);
    let detail = session.settings.optional_detail();
    let trace = rewrite::differentiate(problem, &session.rules, detail, variable, span)?;
    Ok(Answer::simplified(session.conclude(
        trace,
        typed.findings,
        span,
    )))
}

/// The variable of this name. One that is declared need not stand in the expression.
fn variable(session: &Session, arena: &mut Arena, root: Id, name: Word) -> Result<Id> {
    let mut variables = arena.walk(root);
    variables.retain(|&id| arena.op(id) == Op::Var);
    let error = |what: &str| Diagnostic::new(name.span, format!("`{}` {what}", name.text));

    let standing = variables.iter().find(|&&id| arena.name(id) == name.text);
    let variable = match (standing, session.scope.variable(name.text)) {
        (Some(&id), _) => id,
        (None, Some(declared)) => arena.variable(name.text, declared.node_type()),
        (None, None) => {
            let names = variables.iter().map(|&id| arena.name(id));
            return Err(error("is no variable of this expression").suggest(name.text, names));
        }
    };
    let ty = arena.ty(variable);
    if ty.lanes != 1 || ty.scalar == Scalar::Bool {
        return Err(error("is not one number"));
    }
    Ok(variable)
}
