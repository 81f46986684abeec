//! Rewriting towards a form that the user asks for, which need not be smaller: expanded, factored or differentiated.
//!
//! It uses the engine's walk and its record of steps, with one mechanism in place of the search for the best move.

use super::{Problem, Run, Trace, simplify_with};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::ir::{Arena, Assumption, Assumptions, Id};
use crate::rewrite::engine::Engine;
use crate::rewrite::engine::moves::Move;
use crate::rewrite::explain::steps::{Detail, Recorder};
use crate::rewrite::mechanisms::differentiate::{self, Derivatives};
use crate::rewrite::mechanisms::{Stage, multiply_out};
use crate::rewrite::rules::{MAIN, RuleSet};
use crate::rewrite::workspace::Site;

/// `problem` with its brackets multiplied out, and whether a limit has left some.
pub fn expand(problem: Problem, rules: &RuleSet, detail: Detail) -> Result<(Trace, bool)> {
    let mut run = by_stage(problem, rules, detail, Stage::Expanding)?;
    let result = run.engine.whole();
    let work = &run.engine.work;
    let is_left = |id: Id| work.ring_laws(id).is_some() && multiply_out::has_brackets(work, id);
    let is_cut_short = work.arena.walk(result).into_iter().any(is_left);
    Ok((run.into_trace(), is_cut_short))
}

pub fn factor(problem: Problem, rules: &RuleSet, detail: Detail) -> Result<Trace> {
    Ok(by_stage(problem, rules, detail, Stage::Factoring)?.into_trace())
}

/// The derivative of `problem` by `variable`, simplified. An error is reported at `span`.
pub fn differentiate(
    mut problem: Problem,
    rules: &RuleSet,
    detail: Detail,
    variable: Id,
    span: Span,
) -> Result<Trace> {
    let mut derivatives = Derivatives::new(&mut problem.arena, problem.root, variable, span)?;
    problem.root = derivatives.pending(&mut problem.arena, problem.root);
    // The user's promises are about the expression, and say nothing of its derivative.
    problem.assumptions = Assumptions::NONE;
    let mut rest = problem.without_arena();

    let run = sweep(problem, rules, detail, |engine, site| {
        Some(Move {
            rule: differentiate::MECHANISM.id(),
            pass: MAIN,
            before: site.node,
            proposal: derivatives.step(&mut engine.work.arena, site.node)?,
            sequel: None,
        })
    })?;
    let recorder = run.recorder.continued();
    let mut first = run.into_trace();

    rest.arena = std::mem::take(&mut first.arena);
    rest.root = first.result;
    rest.assumptions = Assumption::RealMath.into();
    let trace = first.followed_by(simplify_with(rest, rules, recorder)?);
    if has_nan(&trace.arena, trace.result) && !has_nan(&trace.arena, trace.input) {
        let message = "the chain rule gives NaN: a part is constant, at a point where its function has no derivative";
        let help = "simplify the expression under real-math first, and differentiate `_`";
        return Err(Diagnostic::new(span, message).help(help));
    }
    Ok(trace)
}

fn has_nan(arena: &Arena, root: Id) -> bool {
    let mut constants = arena
        .walk(root)
        .into_iter()
        .filter_map(|id| arena.value(id));
    constants.any(|value| value.any_float(f64::is_nan))
}

/// Folds constants, and makes the moves of one stage. Floats count as real numbers, and each step on them says so.
fn by_stage(mut problem: Problem, rules: &RuleSet, detail: Detail, stage: Stage) -> Result<Run> {
    problem.assumptions |= Assumptions::from(Assumption::RealMath);
    sweep(problem, rules, detail, |engine, site| {
        let folding = engine.move_of_stage(rules, site, Stage::Constants);
        folding.or_else(|| engine.move_of_stage(rules, site, stage))
    })
}

/// One sweep, in which each site is rewritten until `find` has no move for it.
fn sweep(
    problem: Problem,
    rules: &RuleSet,
    detail: Detail,
    mut find: impl FnMut(&mut Engine, Site) -> Option<Move>,
) -> Result<Run> {
    let cancel = problem.cancel.clone();
    let budget = problem.budget();
    let recorder = Recorder::new(detail, &problem.arena);
    let mut run = Run::new(problem, recorder, budget);
    while let Some(site) = run.engine.next_site(rules) {
        let mut next = None;
        if run.engine.steps < budget {
            next = find(&mut run.engine, site).map(Move::in_steps);
        }
        if next.is_none() {
            run.engine.leave_site();
        }
        while let Some(made) = next {
            run.make(rules, &made);
            next = made.sequel.map(|sequel| *sequel);
        }
    }
    cancel.check()?;
    Ok(run)
}
