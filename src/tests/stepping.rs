//! The stepper on random expressions.

use super::{
    EVERY_STEP, assert_none, difference, fault_in, problem_with_promises, script, seeds, traced,
};
use crate::ir::{Arena, Id};
use crate::rewrite::{RuleId, RuleSet, Step, Stepper};
use crate::syntax::print;
use fastrand::Rng;

/// A step in a form that can be compared across arenas.
fn describe(arena: &Arena, step: &Step) -> String {
    let whole = print(arena, step.context);
    format!("{:?} at {:?} gives {whole}", step.rule, step.path)
}

#[test]
fn taking_the_first_move_each_time_gives_the_normal_trace() {
    let rules = RuleSet::new(true);
    let mut faults = Vec::new();
    for seed in seeds(600) {
        let problem = problem_with_promises(seed);
        let trace = traced(&problem, &rules);
        let steps = trace.steps.kept.iter();
        let expected: Vec<String> = steps.map(|step| describe(&trace.arena, step)).collect();

        let mut stepper = Stepper::new(problem.clone(), &rules);
        let mut taken = Vec::new();
        while taken.len() <= expected.len() {
            let progress = stepper.apply(&rules, 0, EVERY_STEP).unwrap();
            let Some(step) = progress.steps.kept.last() else {
                break;
            };
            taken.push(describe(&stepper.arena, step));
        }
        if taken != expected {
            faults.push(script(&problem));
        }
    }
    assert_none(faults);
}

/// All that the user sees of a stepper.
#[derive(Debug, PartialEq)]
struct View {
    whole: Id,
    depth: usize,
    moves: Vec<Move>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Move {
    rule: RuleId,
    /// The whole expression after it.
    outcome: Id,
}

fn view(stepper: &mut Stepper, rules: &RuleSet) -> View {
    let mut moves = Vec::new();
    for step in stepper.moves(rules, EVERY_STEP).unwrap().kept {
        moves.push(Move {
            rule: step.rule,
            outcome: step.context,
        });
    }
    View {
        whole: stepper.whole(),
        depth: stepper.depth(),
        moves,
    }
}

#[test]
fn any_offered_moves_keep_the_value_and_can_be_taken_back() {
    const MOST_MOVES: usize = 7;
    const INPUTS: usize = 100;
    let rules = RuleSet::new(true);
    let mut faults = Vec::new();
    for seed in seeds(1_200) {
        let problem = problem_with_promises(seed);
        let mut rng = Rng::with_seed(seed);
        let mut stepper = Stepper::new(problem.clone(), &rules);

        // Take moves at random. Each leads where it said that it would.
        let mut earlier_views = Vec::new();
        let mut present = view(&mut stepper, &rules);
        let mut offered = present.moves.clone();
        while !present.moves.is_empty() && earlier_views.len() < MOST_MOVES {
            let choice = rng.usize(..present.moves.len());
            stepper.apply(&rules, choice, EVERY_STEP).unwrap();
            assert_eq!(
                stepper.whole(),
                present.moves[choice].outcome,
                "{}",
                script(&problem)
            );
            earlier_views.push(present);
            present = view(&mut stepper, &rules);
            offered.extend(&present.moves);
        }

        // The moves that were not taken have to be right too.
        let outcomes: Vec<Id> = offered.iter().map(|offer| offer.outcome).collect();
        if let Some(found) = difference(&problem, &stepper.arena, &outcomes, INPUTS) {
            let wrong = offered[found.position];
            let name = rules.name(wrong.rule);
            let outcome = print(&stepper.arena, wrong.outcome);
            let fault = format!("{name} gives {outcome}, and {}", found.how);
            faults.push(fault_in(&problem, &fault));
        }

        // Going back shows each earlier view again.
        while let Some(earlier) = earlier_views.pop() {
            assert!(stepper.back());
            assert_eq!(view(&mut stepper, &rules), earlier, "{}", script(&problem));
        }
        assert!(!stepper.back());
    }
    assert_none(faults);
}
