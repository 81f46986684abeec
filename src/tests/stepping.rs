use super::rewriting::promises;
use super::{EVERY_STEP, assert_none, difference, random, script, seeds};
use crate::rewrite::{RuleSet, Stepper, simplify};
use crate::syntax::print;

#[test]
fn taking_the_first_move_each_time_gives_the_normal_trace() {
    let (rules, mut faults) = (RuleSet::new(true), Vec::new());
    for seed in seeds(600) {
        let problem = random::problem(seed, promises(seed));
        let (trace, mut stepper) = (
            simplify(problem.clone(), &rules, EVERY_STEP).unwrap(),
            Stepper::new(problem.clone(), &rules),
        );
        let expected: Vec<_> = trace
            .steps
            .kept
            .iter()
            .map(|step| {
                (
                    step.rule,
                    step.path.clone(),
                    print(&trace.arena, step.context),
                )
            })
            .collect();
        let mut taken = Vec::new();
        while let Some(step) = stepper
            .apply(&rules, 0, EVERY_STEP)
            .unwrap()
            .steps
            .kept
            .pop()
            .filter(|_| taken.len() <= expected.len())
        {
            taken.push((step.rule, step.path, print(&stepper.arena, step.context)));
        }
        if taken != expected {
            faults.push(script(&problem));
        }
    }
    assert_none(faults);
}

#[test]
fn any_offered_moves_keep_the_value_and_can_be_taken_back() {
    let (rules, mut faults) = (RuleSet::new(true), Vec::new());
    for seed in seeds(1_200) {
        let problem = random::problem(seed, promises(seed));
        let (mut rng, mut stepper) = (
            fastrand::Rng::with_seed(seed),
            Stepper::new(problem.clone(), &rules),
        );
        let state = |stepper: &mut Stepper| {
            (
                stepper.whole(),
                stepper.depth(),
                stepper
                    .moves(&rules, EVERY_STEP)
                    .unwrap()
                    .kept
                    .iter()
                    .map(|step| (step.rule, step.context))
                    .collect::<Vec<_>>(),
            )
        };
        let mut states = vec![state(&mut stepper)];
        while let Some(moves) = states
            .last()
            .map(|(.., moves)| moves.clone())
            .filter(|moves| !moves.is_empty() && states.len() < 8)
        {
            let choice = rng.usize(..moves.len());
            stepper.apply(&rules, choice, EVERY_STEP).unwrap();
            states.push(state(&mut stepper));
            assert_eq!(stepper.whole(), moves[choice].1, "{}", script(&problem));
        }
        let offered: Vec<_> = states
            .iter()
            .flat_map(|(.., moves)| moves.clone())
            .collect();
        if let Some((at, input)) = difference(
            &problem,
            &stepper.arena,
            &offered.iter().map(|&(_, whole)| whole).collect::<Vec<_>>(),
            100,
        ) {
            faults.push(format!(
                "{}  —  {} gives {}, and {input}",
                script(&problem),
                rules.name(offered[at].0),
                print(&stepper.arena, offered[at].1)
            ));
        }
        states.pop();
        while let Some(earlier) = states.pop() {
            assert!(stepper.back());
            assert_eq!(state(&mut stepper), earlier, "{}", script(&problem));
        }
        assert!(!stepper.back());
    }
    assert_none(faults);
}
