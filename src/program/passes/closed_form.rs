//! Final value replacement and loop deletion: a loop that only computes is replaced by its results.
//!
//! After `n` iterations, `{a, +, b, +, c}` is `a + b * C(n, 1) + c * C(n, 2)`, which is Newton's formula. So
//! `for i in 0..n { s += i }` leaves `s + n * (n - 1) / 2`. The even one of the two factors is halved first, so that the
//! result is exact even where the product wraps.
//!
//! Invariant: a loop goes only if it has no effect, is certain to end, and each value that is read after it has a chain.

use super::trip_count::{Exit, TripCount, trip_count};
use super::work::{Work, some_of};
use crate::eval::{binomial, fold_all, inverse};
use crate::ir::{Arena, Id, Op, Scalar};
use crate::program::block::{End, Statement, Var};
use crate::program::facts::{Chain, Evolution, Guards, plus, times};
use crate::program::function::Function;
use crate::program::graph::{LoopId, Shape};
use crate::program::ssa::Definitions;
use rustc_hash::FxHashSet;

/// Why a loop stays.
enum Obstacle {
    /// It is there for its effects, or has a shape that this pass does not read.
    Obvious(String),
    Notable(String),
}

/// A variable that is read after the loop.
struct Output {
    variable: Var,
    chain: Chain,
    value: Id,
}

struct Context {
    shape: Shape,
    guards: Guards,
    definitions: Definitions,
    /// The variables that are read outside the loop that assigns them.
    escaping: FxHashSet<Var>,
}

pub fn run(work: &mut Work) {
    let shape = Shape::of(&work.function);
    let mut loops = Work::loops(&shape);
    loops.retain(|&id| shape.loops[id].height == 1);
    if loops.is_empty() {
        return;
    }
    let definitions = Definitions::of(&work.function);
    let mut context = Context {
        guards: Guards::of(&work.function, &shape.graph, &shape.dominators),
        escaping: escaping(&work.function, &shape, &definitions),
        shape,
        definitions,
    };
    for id in loops {
        let header = context.shape.loops[id].header;
        let stays = |function: &Function, reason: String| {
            format!(
                "The loop at {} stays, because {reason}.",
                function.label(header)
            )
        };
        match replace(work, &context, id) {
            Ok(()) => context.definitions.note_block(&work.function, header),
            Err(Obstacle::Obvious(reason)) => {
                work.hold_if_asked(|function| stays(function, reason))
            }
            Err(Obstacle::Notable(reason)) => work.hold(|function| stays(function, reason)),
        }
    }
}

fn escaping(function: &Function, shape: &Shape, definitions: &Definitions) -> FxHashSet<Var> {
    let mut escaping = FxHashSet::default();
    for &block in &shape.graph.order {
        let of_phis = function.blocks[block]
            .phis
            .iter()
            .flat_map(|phi| phi.inputs.values().copied());
        for variable in function
            .sites(block)
            .flat_map(|site| function.reads(site))
            .chain(of_phis)
        {
            if shape.loops.around(definitions.home(variable)) != shape.loops.around(block) {
                escaping.insert(variable);
            }
        }
    }
    escaping
}

/// The one way out of a loop that has no effect.
fn only_exit(work: &Work, shape: &Shape, id: LoopId) -> Result<Exit, Obstacle> {
    let function = &work.function;
    let own = &shape.loops[id];
    let mut exits = Vec::new();
    for &from in &own.own_blocks {
        if from != own.header && shape.graph.starts_cycle(from) {
            return Err(Obstacle::Obvious("it has a cycle inside it".to_owned()));
        }
        for statement in &function.blocks[from].statements {
            let has_effect = match statement {
                Statement::Call { callee, .. } => work
                    .callees
                    .effects
                    .of_callee(callee)
                    .reason_to_keep()
                    .is_some(),
                _ => matches!(
                    statement,
                    Statement::Store { .. }
                        | Statement::Print(_)
                        | Statement::Free(_)
                        | Statement::Allocate { .. }
                ),
            };
            if has_effect {
                return Err(Obstacle::Obvious(format!(
                    "`{}` has to run",
                    function.source_writer().statement(statement)
                )));
            }
        }
        let outside = function.blocks[from]
            .end
            .successors()
            .into_iter()
            .filter(|&to| !shape.loops.contains(id, to));
        exits.extend(outside.map(|to| Exit { from, to }));
    }
    match exits[..] {
        [] => Err(Obstacle::Notable("it never ends".to_owned())),
        [exit]
            if own
                .latches
                .iter()
                .all(|&latch| shape.dominators.dominates(exit.from, latch)) =>
        {
            Ok(exit)
        }
        _ => Err(Obstacle::Obvious(
            "it has no single test that each iteration makes".to_owned(),
        )),
    }
}

fn replace(work: &mut Work, context: &Context, id: LoopId) -> Result<(), Obstacle> {
    let Context {
        shape, definitions, ..
    } = context;
    let own = &shape.loops[id];
    let exit = only_exit(work, shape, id)?;
    let has_many_ways =
        || Obstacle::Obvious("it has more than one way in, or more than one way round".to_owned());
    let mut evolution = Evolution::of(shape, id).ok_or_else(has_many_ways)?;
    // The loop before it may just have gone, and with it the block that this one was entered from.
    if !work.function.blocks[evolution.entrance]
        .end
        .successors()
        .contains(&own.header)
    {
        return Err(has_many_ways());
    }

    let mut chains = Vec::new();
    let assigned: Vec<Var> = own
        .own_blocks
        .iter()
        .flat_map(|&block| work.function.blocks[block].targets())
        .collect();
    for variable in assigned
        .into_iter()
        .filter(|own| context.escaping.contains(own))
    {
        let Some(chain) = evolution.chain(&mut work.function, definitions, variable) else {
            let name = work.function.source_writer().short(variable);
            return Err(Obstacle::Obvious(format!(
                "{name} is read after it, and is no sum of its counters"
            )));
        };
        chains.push((variable, chain));
    }
    let guards = context
        .guards
        .on_edge(&work.function, evolution.entrance, own.header);
    let trips = trip_count(
        &mut work.function,
        definitions,
        &mut evolution,
        &guards,
        exit,
    )
    .map_err(Obstacle::Notable)?;

    // The count gets a name, unless it is an atom or is needed at most once.
    let uses: usize = chains.iter().map(|(_, chain)| chain.len() - 1).sum();
    let unsayable =
        || Obstacle::Obvious("Bril cannot compute its results in a few instructions".to_owned());
    let mut statements = Vec::new();
    let mut count = trips.count;
    if uses > 1 && !work.function.is_atom(count) {
        let value = work.sayable(count).ok_or_else(unsayable)?;
        count = work
            .function
            .declare_like("trips", work.function.type_of(value));
        statements.push(Statement::Assign {
            target: count,
            value,
        });
    }
    let mut outputs = Vec::new();
    for (variable, chain) in chains {
        let value = value_after(
            &mut work.function.arena,
            &chain,
            &TripCount { count, ..trips },
        );
        let value = work.sayable(value).ok_or_else(unsayable)?;
        statements.push(Statement::Assign {
            target: variable,
            value,
        });
        outputs.push(Output {
            variable,
            chain,
            value,
        });
    }

    let function = &mut work.function;
    function.rename_predecessor(exit.to, exit.from, own.header);
    for &block in &own.own_blocks {
        let block = &mut function.blocks[block];
        block.phis.clear();
        block.statements.clear();
        block.end = End::Removed;
    }
    function.blocks[own.header].statements = statements;
    function.blocks[own.header].end = End::Jump(exit.to);
    let rule = if outputs.is_empty() {
        "dead-loop"
    } else {
        "final-value"
    };
    work.step(rule, |function| {
        note(function, &evolution, trips.count, &outputs)
    });
    Ok(())
}

fn note(function: &Function, evolution: &Evolution, count: Id, outputs: &[Output]) -> String {
    let opening = format!(
        "The loop has no effect, and it ends: the number of its rounds is {}.",
        function.show(count)
    );
    if outputs.is_empty() {
        return format!("{opening} Nothing that it computes is read after it.");
    }
    let chains = outputs.iter().map(|own| {
        format!(
            "{} is {}",
            function.show(own.variable),
            evolution.text(function, &own.chain)
        )
    });
    let mut note = format!("{opening} In it {}.", some_of(chains.collect()));
    match outputs
        .iter()
        .filter(|own| !function.arena.is_literal(own.value))
        .map(|own| own.chain.len())
        .max()
    {
        Some(3..) => {
            note += " After T rounds, {A, +, B, +, C} is A + B * T + C * T * (T - 1) / 2, where the even factor is halved first."
        }
        Some(2) => note += " After T rounds, {A, +, B} is A + B * T.",
        _ => {}
    }
    note
}

/// The value of `chain` after `trips` iterations.
fn value_after(arena: &mut Arena, chain: &Chain, trips: &TripCount) -> Id {
    let scalar = arena.scalar(chain[0]);
    let mut value = chain[0];
    for (order, &term) in chain.iter().enumerate().skip(1) {
        let coefficient = binomial_of(arena, trips, order, scalar);
        let addend = times(arena, term, coefficient);
        value = plus(arena, value, addend);
    }
    value
}

/// `C(count, order)` for an order of 1 to 3, wrapped into `result`.
fn binomial_of(arena: &mut Arena, trips: &TripCount, order: usize, result: Scalar) -> Id {
    if let Some(count) = arena.value(trips.count) {
        return arena.int(result.into(), binomial(count.bits as u64, order).into());
    }
    let mut n = trips.count;
    let own = arena.scalar(n);
    if !trips.is_small && (order > 1 || result.bits() > own.bits()) {
        n = arena.cast(n, own.unsigned());
    }
    if result.bits() > own.bits() {
        n = arena.cast(
            n,
            if trips.is_small {
                result
            } else {
                result.unsigned()
            },
        );
    }
    let ty = arena.ty(n);
    let [one, two] = [1, 2].map(|number| arena.int(ty, number));
    let mut value = n;
    if order >= 2 {
        // With h = n / 2, the other factor is n - 1 for an even n, and n for an odd one. Both are 2 * (n - h) - 1.
        let half = arena.apply(Op::Div, &[n, two]);
        let rest = arena.apply(Op::Sub, &[n, half]);
        let doubled = arena.apply(Op::Mul, &[rest, two]);
        let odd = arena.apply(Op::Sub, &[doubled, one]);
        value = arena.apply(Op::Mul, &[half, odd]);
    }
    if order == 3 {
        // 3 is odd, so it has an inverse, and multiplying by that is an exact division.
        let factor = arena.apply(Op::Sub, &[n, two]);
        let third = arena.int(ty, inverse(3).into());
        value = arena.apply(Op::Mul, &[value, factor]);
        value = arena.apply(Op::Mul, &[value, third]);
    }
    let value = arena.cast(value, result);
    fold_all(arena, value)
}
