//! The optimizer on random variations of idioms, most of which are near misses.
//!
//! Operations drawn one by one would seldom spell `n / 6 * 6 + n % 6`. So each theme here is a small grammar, with the
//! mechanism that it has to reach. Its types are narrow, so that the inputs that are tried often wrap, and
//! can often be tried in full. `PLEAT_FUZZ_MECHANISM` picks the themes of one mechanism.

mod arithmetic;
mod bits;

use super::exhaustive::{fault_on_any_input, input_bits};
use super::rewriting::trace_fault;
use super::round_trips::parsed;
use super::{assert_none, fault_in, problem_of, seeds, traced};
use crate::eval::inputs::mix;
use crate::ir::{Assumption, Assumptions, Declared, Scalar};
use crate::rewrite::{Problem, RuleSet};
use crate::typing::Declarations;
use fastrand::Rng;
use rustc_hash::FxHashMap;

/// A capital letter stands for one of its alternatives, which `,,` separates. `E` is the expression, and `G` a fact.
type Productions = &'static [(char, &'static str)];

/// These letters stand for the same throughout one expression.
const FIXED: &str = "DMNS";

const COMMON: Productions = &[
    (
        'G',
        "true,, true,, x >= 0 && x < 6,, x > 0 && x < 50 && y >= 0 && y < 4,, y >= 0 && y < 7 && x >= 0 && x < 12,, y != 0",
    ),
    ('V', "x,, x,, y,, z"),
    ('K', "1,, 2,, 3,, 4,, 6,, 7,, 8,, 12,, 100"),
    ('D', "2,, 3,, 4,, 6,, 8"),
    ('P', "+,, +,, -"),
    ('C', "<,, <=,, >,, >=,, ==,, !="),
    ('X', "min,, max"),
];

struct Theme {
    mechanism: &'static str,
    scalars: &'static [Scalar],
    /// Half of the expressions have it, and some step has to use it.
    assumption: Option<Assumption>,
    productions: Productions,
}

const INTEGERS: &[Scalar] = &[
    Scalar::I8,
    Scalar::I8,
    Scalar::U8,
    Scalar::U8,
    Scalar::I16,
    Scalar::I64,
    Scalar::U64,
];

struct Expansion<'a> {
    theme: &'a Theme,
    rng: Rng,
    fixed: FxHashMap<char, String>,
}

impl Expansion<'_> {
    fn text(&mut self, letter: char) -> String {
        if let Some(text) = self.fixed.get(&letter) {
            return text.clone();
        }
        let mut productions = self.theme.productions.iter().chain(COMMON);
        let Some((_, alternatives)) = productions.find(|&&(own, _)| own == letter) else {
            return letter.to_string();
        };
        let alternatives: Vec<&str> = alternatives.split(",, ").collect();
        let mut text = String::new();
        for part in alternatives[self.rng.usize(..alternatives.len())].chars() {
            text += &self.text(part);
        }
        if FIXED.contains(letter) {
            self.fixed.insert(letter, text.clone());
        }
        text
    }
}

/// `None` if the text has no type, as when a constant is too large.
fn problem(theme: &Theme, seed: u64) -> Option<Problem> {
    let mut expansion = Expansion {
        theme,
        rng: Rng::with_seed(mix(seed)),
        fixed: FxHashMap::default(),
    };
    let scalar = theme.scalars[expansion.rng.usize(..theme.scalars.len())];
    let mut declarations = Declarations::default();
    for name in ["x", "y", "z"] {
        declarations.insert(name.to_owned(), Declared::Value(scalar.into()));
    }
    for name in ["p", "q"] {
        declarations.insert(name.to_owned(), Declared::Value(Scalar::Bool.into()));
    }

    // The fact is read as a condition, so that it gets into the same arena.
    let fact = expansion.text('G');
    let expression = expansion.text('E');
    let both = parsed(
        &format!("({fact}) ? ({expression}) : ({expression})"),
        &declarations,
    )
    .ok()?;
    let &[fact, root, _] = both.arena.args(both.root) else {
        return None;
    };
    if both.arena.scalar(root).is_weak() {
        return None;
    }
    let assumption = theme.assumption.filter(|_| expansion.rng.bool());
    Some(Problem {
        givens: vec![fact],
        assumptions: assumption.map_or(Assumptions::NONE, Assumptions::from),
        ..problem_of(both.arena, root)
    })
}

/// What is wrong with the steps on the idioms of `theme`.
fn faults_of(theme: &Theme, rules: &RuleSet) -> Vec<String> {
    const ENOUGH: usize = 3;
    let mechanism = rules.find(theme.mechanism).expect(theme.mechanism);
    let mut faults = Vec::new();
    let mut steps = 0;
    let mut steps_that_assume = 0;
    for problem in seeds(600).filter_map(|seed| problem(theme, seed)) {
        let trace = traced(&problem, rules);
        let own_steps = trace
            .steps
            .kept
            .iter()
            .filter(|step| step.rule == mechanism);
        steps += own_steps.clone().count();
        steps_that_assume += own_steps
            .clone()
            .filter(|step| !step.assumes.is_empty())
            .count();

        // All values of two variables take long, and so are kept for the theme's own mechanism.
        let most_bits = if own_steps.count() > 0 { 17 } else { 10 };
        let mut fault = trace_fault(&problem, &trace, rules);
        if fault.is_none() && input_bits(&problem) <= most_bits {
            fault = fault_on_any_input(&problem, &trace);
        }
        if let Some(fault) = fault {
            faults.push(fault_in(&problem, &fault));
        }
    }

    let lacks_assuming = theme.assumption.is_some() && steps_that_assume < ENOUGH;
    if steps < ENOUGH || lacks_assuming {
        faults.push(format!(
            "{:?} hardly reaches {}",
            theme.productions[0], theme.mechanism
        ));
    }
    faults
}

#[test]
fn every_step_on_an_idiom_keeps_the_value() {
    let rules = RuleSet::new(true);
    let wanted = std::env::var("PLEAT_FUZZ_MECHANISM").ok();
    let mut faults = Vec::new();
    for theme in arithmetic::THEMES.iter().chain(bits::THEMES) {
        if wanted
            .as_ref()
            .is_none_or(|wanted| wanted == theme.mechanism)
        {
            faults.append(&mut faults_of(theme, &rules));
        }
    }
    assert_none(faults);
}
