//! Property tests on random typed expressions, and tests of every built-in rule.
//!
//! They are seeded. `PLEAT_FUZZ_CASES` sets how many expressions each property gets, and `PLEAT_FUZZ_SEED` the first seed.

pub mod random;
mod real_math;
mod rewriting;
mod rules;
mod stepping;

use crate::eval::edges::Trials;
use crate::ir::{Arena, Assumptions, Id};
use crate::rewrite::{Detail, Problem};
use crate::syntax::{print, value_text};

const EVERY_STEP: Detail = Detail {
    steps: 10_000,
    needs_whole: true,
};

/// The seeds of a property that gets `default` expressions in an ordinary run.
pub fn seeds(default: u64) -> std::ops::Range<u64> {
    let setting = |name: &str| {
        std::env::var(name)
            .ok()
            .map(|text| text.parse::<u64>().expect("a number"))
    };
    let first = setting("PLEAT_FUZZ_SEED").unwrap_or(0);
    first..first + setting("PLEAT_FUZZ_CASES").unwrap_or(default)
}

/// The first of `forms` that differs from the problem's expression on an input that keeps its promises, with that input.
pub fn difference(
    problem: &Problem,
    arena: &Arena,
    forms: &[Id],
    inputs: usize,
) -> Option<(usize, String)> {
    let (root, assumptions): (Id, Assumptions) = (problem.root, problem.assumptions);
    if let Some(at) = forms
        .iter()
        .position(|&form| arena.ty(form) != arena.ty(root))
    {
        return Some((at, format!("its type is {}", arena.ty(forms[at]))));
    }
    let trials = Trials::new(arena, &[&[root], forms, &problem.givens].concat());
    let wrong = |values: &crate::eval::Evaluation| {
        let at = forms
            .iter()
            .position(|&form| !values.allows(arena, root, form, assumptions))?;
        let is_promised = problem.givens.iter().all(|&given| values.holds(given))
            && values.keeps(arena, root, assumptions);
        is_promised.then_some(at)
    };
    let (input, values) = trials.find(inputs, |values| wrong(values).is_some())?;
    let lanes = |id: &Id| {
        input.variables[id]
            .iter()
            .map(|&lane| {
                if lane.scalar.is_complex() {
                    format!("{lane:?}")
                } else {
                    value_text(lane)
                }
            })
            .collect::<Vec<_>>()
            .join(" ")
    };
    let bindings: Vec<String> = trials
        .variables()
        .iter()
        .map(|id| format!("{} = {}", arena.name(*id), lanes(id)))
        .collect();
    Some((
        wrong(&values)?,
        format!(
            "it differs at {} {:?}",
            bindings.join(", "),
            input.iterations
        ),
    ))
}

/// A problem as statements that repeat it.
pub fn script(problem: &Problem) -> String {
    let arena = &problem.arena;
    let variables = arena
        .walk_until(&[&[problem.root], &problem.givens[..]].concat(), |_| false)
        .into_iter()
        .filter(|&id| arena.op(id) == crate::ir::Op::Var);
    let mut statements: Vec<String> = variables
        .map(|id| format!("{}: {}", arena.name(id), arena.ty(id)))
        .collect();
    statements.extend(
        problem
            .givens
            .iter()
            .map(|&given| format!("given {}", print(arena, given))),
    );
    statements.extend(
        (!problem.assumptions.is_empty()).then(|| format!(":assume {}", problem.assumptions)),
    );
    statements.push(print(arena, problem.root));
    statements.join("; ")
}

/// Fails with the shortest few of `faults`, if there are any.
#[track_caller]
pub fn assert_none(mut faults: Vec<String>) {
    faults.sort_by_key(String::len);
    assert!(
        faults.is_empty(),
        "{} faults, the shortest:\n{}",
        faults.len(),
        faults[..faults.len().min(40)].join("\n")
    );
}
