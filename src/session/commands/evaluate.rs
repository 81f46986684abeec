//! `:eval`: an expression's value, or what remains of it when only some variables are given.

use super::bindings::{Bindings, read_at};
use super::{Command, Takes};
use crate::diagnostic::{Diagnostic, Result, excerpt};
use crate::eval;
use crate::ir::{Id, Value};
use crate::session::answer::{Assumed, Evaluated};
use crate::session::arguments::Arguments;
use crate::session::input::Typed;
use crate::session::{Answer, Session, ValueStyle};
use crate::syntax::print;

pub const COMMANDS: &[Command] = &[Command {
    usage: ":eval [--hex|--bits] EXPR [at NAME = VALUE, …]",
    help: "Computes an expression. A name may also be a loop, and its value an iteration. Where variables remain, the rest is simplified.",
    example: "x: u8; :eval --bits x * 3 at x = 100",
    takes: Takes::Expression,
    run: evaluate,
}];

fn evaluate(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let span = arguments.span();
    let flag = arguments.flag(&["decimal", "hex", "bits"])?;
    let chosen_style = flag.and_then(ValueStyle::from_name);
    let style = chosen_style.unwrap_or(session.settings.values);
    let (mut typed, bindings) = read_at(session, arguments)?;

    let ty = typed.arena.ty(typed.roots);
    let answer = |lanes: &[Value], assumed: Assumed| {
        Answer::Value(Evaluated {
            lanes: lanes.to_vec(),
            ty,
            assumed,
            style,
        })
    };

    typed.givens = bind_givens(session, &mut typed, &bindings)?;
    let bound = bindings.bind(&mut typed.arena, typed.roots)?;
    if let Some(values) = bindings.evaluate(&typed.arena, bound)? {
        let hazards = values.hazards(&typed.arena, bound);
        session.warn_of_hazards(&typed.arena, &hazards, span);
        return Ok(answer(values.value(bound), typed.findings.assumed));
    }

    // Variables remain, and yet the value may not depend on them, as in `x * 0`.
    let simplified = session.simplify(typed.with_root(bound), span)?;
    match eval::literal_lanes(&simplified.trace.arena, simplified.trace.result) {
        Some(lanes) => Ok(answer(&lanes, simplified.findings.assumed)),
        None => Ok(Answer::simplified(simplified)),
    }
}

/// Puts the values into the facts, warns of those that are then false, and returns those that are still open.
fn bind_givens(
    session: &mut Session,
    typed: &mut Typed<Id>,
    bindings: &Bindings,
) -> Result<Vec<Id>> {
    let arena = &mut typed.arena;
    let mut open = Vec::new();
    for &given in &typed.givens {
        let bound = bindings.bind(arena, given)?;
        let Some(values) = bindings.evaluate(arena, bound)? else {
            open.push(bound);
            continue;
        };
        if !values.holds(bound) {
            let fact = excerpt(&print(arena, given));
            let message = format!("these values break `given {fact}`");
            session.warn(Diagnostic::new(bindings.span, message));
        }
    }
    Ok(open)
}
