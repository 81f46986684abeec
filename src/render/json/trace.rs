//! The answers that hold steps: a simplification, a comparison, the stepper's state, and a loop.

use super::listings::rows;
use super::steps::StepList;
use super::{Object, assumed_types, list};
use crate::ir::Arena;
use crate::prove::Verdict;
use crate::render::{Context, search};
use crate::rewrite::{Costs, HeldBack, RuleSet, Steps, Trace};
use crate::session::answer::{Comparison, Evolution, LoopAnalysis, Simplified, State};
use crate::syntax::print;
use serde_json::{Value, json};

/// Adds the fields of a simplification to `object`.
pub fn simplified<'a>(
    object: Object<'a>,
    found: &'a Simplified,
    context: Context<'a>,
) -> Object<'a> {
    let trace = &*found.trace;
    let notes = list(&found.held_back, |note| held_back(note, context.rules));
    let mut object = with_outcome(object, trace, &found.result, context.rules.costs);
    if let Some(best) = &found.best {
        object = search::with_best(object, best);
    }
    with_steps(object, &trace.arena, &trace.steps, &found.verdicts, context)
        .with_any("assumed", assumed_types(&found.findings.assumed))
        .with_any("expanded", &found.findings.expanded[..])
        .with_any("differences", &found.findings.remarks[..])
        .with_any("held_back", notes)
}

/// Adds what went in, what came out, and the size of each.
fn with_outcome<'a>(object: Object<'a>, trace: &Trace, result: &str, costs: Costs) -> Object<'a> {
    let arena = &trace.arena;
    let mut object = object
        .with("input", print(arena, trace.input))
        .with("result", result)
        .with("type", arena.ty(trace.input).to_string())
        .with("ops_before", arena.count_operations(trace.input))
        .with("ops_after", arena.count_operations(trace.result));
    if costs != Costs::OPERATIONS {
        object = object
            .with("cost_before", costs.of(arena, trace.input))
            .with("cost_after", costs.of(arena, trace.result));
    }
    if let Some(search) = trace.search {
        let (stopped, _) = search.reason();
        let fields = json!({"rounds": search.rounds, "nodes": search.nodes, "stopped": stopped});
        object = object.with("saturation", fields);
    }
    object
}

/// Adds the steps, unless the session is quiet.
fn with_steps<'a>(
    object: Object<'a>,
    arena: &'a Arena,
    steps: &'a Steps,
    verdicts: &'a [Verdict],
    context: Context<'a>,
) -> Object<'a> {
    if context.settings.is_quiet {
        return object;
    }
    let kept = StepList {
        arena,
        steps: &steps.kept,
        verdicts,
        context,
    };
    object
        .with_steps("steps", kept)
        .with_any("steps_omitted", steps.omitted)
}

fn held_back(note: &HeldBack, rules: &RuleSet) -> Object<'static> {
    let input: Value = note.breaks_at.iter().flatten().cloned().collect();
    Object::plain()
        .with("rule", rules.name(note.rule))
        .with("needs", note.needs.names())
        .with("before", &*note.before)
        .with("after", &*note.after)
        .with("result", &*note.result)
        .with_any("breaks_at", input)
        .with_any("cause", note.cause.as_deref())
}

pub fn comparison(comparison: &Comparison, context: Context) -> Object<'static> {
    let sides = list(&comparison.sides, |(setting, trace)| {
        let result = print(&trace.arena, trace.result);
        let side = Object::plain().with("setting", &**setting);
        let side = with_outcome(side, trace, &result, context.rules.costs);
        with_steps(side, &trace.arena, &trace.steps, &[], context)
    });
    Object::new("compare")
        .with("shared_steps", comparison.shared_steps)
        .with("sides", sides)
}

pub fn state<'a>(state: &'a State, context: Context<'a>) -> Object<'a> {
    let arena = &state.arena;
    let moves = StepList {
        arena,
        steps: &state.moves.kept,
        verdicts: &[],
        context,
    };
    let mut object = Object::new("state")
        .with("result", print(arena, state.whole))
        .with("type", arena.ty(state.whole).to_string())
        .with("depth", state.depth)
        .with_steps("moves", moves)
        .with_any("moves_omitted", state.moves.omitted);
    if !state.expansions.kept.is_empty() {
        let expansions = StepList {
            arena,
            steps: &state.expansions.kept,
            verdicts: &[],
            context,
        };
        object = object.with_steps("expansions", expansions);
    }
    let object = object.with_any("expansions_omitted", state.expansions.omitted);

    let progress = &state.progress;
    let breakpoint = progress.stopped_before.map(|rule| context.rules.name(rule));
    with_steps(object, arena, &progress.steps, &[], context)
        .with_some("stopped_before", breakpoint)
        .with_any("assumed", assumed_types(&state.assumed))
}

pub fn loop_analysis(found: &LoopAnalysis, context: Context) -> Object<'static> {
    let variables = list(&found.variables, |variable| evolution(variable, context));
    Object::new("loop")
        .with("loop", &*found.name)
        .with("variables", variables)
        .with("iterations", rows(&found.iterations))
}

fn evolution<'a>(variable: &'a Evolution, context: Context<'a>) -> Object<'a> {
    let object = Object::plain()
        .with("name", &*variable.name)
        .with("type", variable.ty.to_string())
        .with("start", &*variable.start)
        .with_any("change", variable.change.as_deref());
    let object = match &variable.recurrence {
        Ok(recurrence) => object.with("recurrence", &**recurrence),
        Err(reason) => object.with("reason", &**reason),
    };
    match &variable.derivation {
        Some(trace) => with_steps(object, &trace.arena, &trace.steps, &[], context),
        None => object,
    }
}
