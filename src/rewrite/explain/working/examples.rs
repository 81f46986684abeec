//! Both forms on a few small inputs, for a step that no normal form covers. `x / 7` and its multiplication by a
//! magic number both give 14 for `x = 100`. That proves nothing, but a student can work it by hand.

use super::Section;
use crate::eval::{self, Environment, Evaluation};
use crate::ir::{Arena, Assumption, Id, Op, Scalar, Value};
use crate::rewrite::engine::Engine;
use crate::rewrite::engine::guards::Guard;
use crate::rewrite::explain::steps::Change;
use crate::rewrite::simplify::Trace;
use crate::syntax::value_text;
use smallvec::smallvec;

/// Each input gives these to the variables in turn, from one place further on.
const NUMBERS: [i128; 11] = [4, 1, 9, 100, 2, -7, 0, 55, -100, 3, 255];
const MOST_ROWS: usize = 6;
const MOST_VARIABLES: usize = 5;

/// `engine` stands at the site of `change`, a step of `trace`.
pub fn compare(engine: &Engine, trace: &Trace, change: Change) -> Option<Section> {
    let arena = &engine.work.arena;
    let shown = variables(arena, &arena.walk(change.before));
    let is_scalar = |&id: &Id| arena.ty(id).lanes == 1 && !arena.scalar(id).is_complex();
    if !(1..=MOST_VARIABLES).contains(&shown.len())
        || !shown.iter().chain([&change.before]).all(is_scalar)
    {
        return None;
    }

    let mut guards = engine.guards();
    for &condition in &trace.givens {
        guards.push(Guard {
            condition,
            truth: true,
        });
    }
    let mut roots = vec![change.before, change.after, trace.input];
    roots.extend(guards.iter().map(|guard| guard.condition));
    let nodes = arena.walk_all(&roots);

    let caption = "Both forms on some inputs. These are examples, and no proof.";
    let mut section = Section::new("examples", caption, &[]);
    section.columns = shown.iter().map(|&id| arena.name(id).to_owned()).collect();
    section
        .columns
        .extend(["before".to_owned(), "after".to_owned()]);
    for first in 0..NUMBERS.len() {
        let values = Evaluation::run(arena, &nodes, &input(arena, &nodes, first)).ok()?;
        let is_reached = guards
            .iter()
            .all(|guard| values.holds(guard.condition) == guard.truth);
        if !is_reached || !values.keeps(arena, trace.input, trace.assumptions.implied()) {
            continue;
        }
        // Whether a difference is a fault is for the verdict to say.
        let may_round = trace.assumptions.has(Assumption::RealMath);
        if !may_round && !values.allows(arena, change.before, change.after, trace.assumptions) {
            return None;
        }
        let cells = shown.iter().chain([&change.before, &change.after]);
        let row = cells.map(|&id| value_text(values.value(id)[0])).collect();
        if section.rows.len() < MOST_ROWS && !section.rows.contains(&row) {
            section.rows.push(row);
        }
    }
    section.unless_empty()
}

fn variables(arena: &Arena, nodes: &[Id]) -> Vec<Id> {
    let mut variables = nodes.to_vec();
    variables.retain(|&id| arena.op(id) == Op::Var);
    variables
}

fn input(arena: &Arena, nodes: &[Id], first: usize) -> Environment {
    let mut input = Environment::default();
    let numbers = NUMBERS.iter().cycle().skip(first);
    for (variable, &number) in variables(arena, nodes).into_iter().zip(numbers) {
        let ty = arena.ty(variable);
        if ty.lanes == 0 {
            continue;
        }
        let value = match ty.scalar {
            Scalar::Bool => Value::from_bool(number % 2 != 0),
            scalar => eval::convert(Value::from_int(Scalar::I32, number), scalar),
        };
        input
            .variables
            .insert(variable, smallvec![value; ty.lanes.into()]);
    }
    input
}
