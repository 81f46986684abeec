//! Property tests on random typed expressions, and tests of every built-in rule.
//!
//! They are seeded. `PLEAT_FUZZ_CASES` sets how many expressions each property gets, and `PLEAT_FUZZ_SEED` the first seed.
//! A test gathers all its faults, each as a script that repeats it, and then fails with the shortest.

mod algebra;
mod exhaustive;
mod idioms;
mod logic;
mod mutation;
pub mod random;
mod real_math;
mod rewriting;
mod round_trips;
mod rules;
mod stepping;
mod strength;

use crate::diagnostic::Cancel;
use crate::eval::inputs::mix;
use crate::eval::{Environment, Evaluation, Trials};
use crate::ir::Assumption::{self, *};
use crate::ir::{Arena, Assumptions, Id, Op};
use crate::rewrite::{Detail, Problem, RuleId, RuleSet, Trace, simplify};
use crate::syntax::{print, value_text};
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

const EVERY_STEP: Detail = Detail {
    steps: 10_000,
    needs_whole: true,
    abbreviates: false,
};

/// The seeds of a property that gets `default` expressions in an ordinary run.
pub fn seeds(default: u64) -> Range<u64> {
    let first = number_in_environment("PLEAT_FUZZ_SEED").unwrap_or(0);
    let count = number_in_environment("PLEAT_FUZZ_CASES").unwrap_or(default);
    first..first + count
}

fn number_in_environment(name: &str) -> Option<u64> {
    let text = std::env::var(name).ok()?;
    Some(text.parse().expect("a number"))
}

/// A random problem under some assumptions, none of which lets rounding change.
fn problem_with_promises(seed: u64) -> Problem {
    const PROMISES: [&[Assumption]; 8] = [
        &[],
        &[NoOverflow, NoUndefined],
        &[NoOverflow],
        &[NoUndefined],
        &[NoNan],
        &[NoInf],
        &[NoSignedZero],
        &[NoNan, NoInf, NoSignedZero],
    ];
    // The seed also picks the theme, so it is mixed for each theme to meet each set.
    let mut assumptions = Assumptions::NONE;
    for &promise in PROMISES[mix(!seed) as usize % PROMISES.len()] {
        assumptions |= promise;
    }
    random::problem(seed, assumptions)
}

/// The problem of simplifying `root`, with no facts and no assumptions.
fn problem_of(arena: Arena, root: Id) -> Problem {
    Problem {
        arena,
        root,
        givens: Vec::new(),
        assumptions: Assumptions::NONE,
        cancel: Cancel::default(),
    }
}

/// Simplifies `problem`, and keeps no steps.
fn untraced(problem: &Problem, rules: &RuleSet) -> Trace {
    simplify(problem.clone(), rules, Detail::NONE).unwrap()
}

/// Simplifies `problem`, and keeps every step. A panic names its problem, which a long run would otherwise not tell.
fn traced(problem: &Problem, rules: &RuleSet) -> Trace {
    let run = || simplify(problem.clone(), rules, EVERY_STEP).unwrap();
    match catch_unwind(AssertUnwindSafe(run)) {
        Ok(trace) => trace,
        Err(_) => panic!("that was on {}", script(problem)),
    }
}

/// The whole expression after each step.
fn forms_after_steps(trace: &Trace) -> Vec<Id> {
    trace.steps.kept.iter().map(|step| step.context).collect()
}

fn result_text(trace: &Trace) -> String {
    print(&trace.arena, trace.result)
}

/// The fault of a trace in which rules loop.
fn looping_fault(trace: &Trace, rules: &RuleSet) -> Option<String> {
    if trace.looping.is_empty() {
        return None;
    }
    let names: Vec<&str> = trace.looping.iter().map(|&rule| rules.name(rule)).collect();
    Some(format!("{names:?} loop"))
}

fn built_in(rules: &RuleSet) -> Vec<RuleId> {
    let is_built_in = |rule: &RuleId| matches!(rule, RuleId::BuiltIn(_));
    rules.ids().filter(is_built_in).collect()
}

fn variables(arena: &Arena, roots: &[Id]) -> Vec<Id> {
    let mut nodes = arena.walk_until(roots, |_| false);
    nodes.retain(|&id| arena.op(id) == Op::Var);
    nodes
}

/// A form that is not the same as the expression that it came from.
struct Difference {
    /// Its position among the forms that were compared.
    position: usize,
    how: String,
}

/// The first of `forms` that has another type than the problem's expression, or another value on
/// an input that keeps the problem's facts and promises. It tries this many `inputs`.
fn difference(problem: &Problem, arena: &Arena, forms: &[Id], inputs: usize) -> Option<Difference> {
    let root = problem.root;
    if let Some(position) = forms
        .iter()
        .position(|&form| arena.ty(form) != arena.ty(root))
    {
        let how = format!("its type is {}", arena.ty(forms[position]));
        return Some(Difference { position, how });
    }

    let first_wrong_form = |values: &Evaluation| {
        let is_wrong = |&form: &Id| !values.allows(arena, root, form, problem.assumptions);
        let position = forms.iter().position(is_wrong)?;
        let keeps_facts = problem.givens.iter().all(|&given| values.holds(given));
        if keeps_facts && values.keeps(arena, root, problem.assumptions) {
            Some(position)
        } else {
            None
        }
    };
    let trials = Trials::new(arena, &[&[root], forms, &problem.givens].concat());
    let (input, values) = trials.find(inputs, |values| first_wrong_form(values).is_some())?;
    Some(Difference {
        position: first_wrong_form(&values)?,
        how: format!(
            "it differs at {}",
            input_text(arena, trials.variables(), &input)
        ),
    })
}

fn input_text(arena: &Arena, variables: &[Id], input: &Environment) -> String {
    let mut bindings = Vec::new();
    for variable in variables {
        let lanes: Vec<String> = input.variables[variable]
            .iter()
            .copied()
            .map(value_text)
            .collect();
        bindings.push(format!("{} = {}", arena.name(*variable), lanes.join(" ")));
    }
    format!("{} {:?}", bindings.join(", "), input.iterations)
}

/// A problem as statements that repeat it.
fn script(problem: &Problem) -> String {
    let arena = &problem.arena;
    let mut statements = Vec::new();
    for id in variables(arena, &[&[problem.root], &problem.givens[..]].concat()) {
        statements.push(format!("{}: {}", arena.name(id), arena.ty(id)));
    }
    for &given in &problem.givens {
        statements.push(format!("given {}", print(arena, given)));
    }
    if !problem.assumptions.is_empty() {
        statements.push(format!(":assume {}", problem.assumptions));
    }
    statements.push(print(arena, problem.root));
    statements.join("; ")
}

/// What is wrong, after the script that shows it.
fn fault_in(problem: &Problem, what: &str) -> String {
    format!("{}  —  {what}", script(problem))
}

/// Fails with the shortest few of `faults`, if there are any.
#[track_caller]
pub fn assert_none(mut faults: Vec<String>) {
    const MOST_SHOWN: usize = 40;
    let count = faults.len();
    faults.sort_by_key(String::len);
    faults.truncate(MOST_SHOWN);
    assert!(
        count == 0,
        "{count} faults, the shortest:\n{}",
        faults.join("\n")
    );
}
