use super::{EVERY_STEP, assert_none, difference, random, script, seeds};
use crate::ir::Assumption::{self, *};
use crate::ir::{Arena, Assumptions, Declared, Id, Op};
use crate::rewrite::{Detail, Problem, RuleId, RuleSet, Trace, simplify};
use crate::syntax::{self, Tree, print};
use crate::typing::{Setting, Typer};
use std::collections::BTreeMap;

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

/// The seed is mixed, so that each theme meets each set.
pub fn promises(seed: u64) -> Assumptions {
    PROMISES[crate::eval::edges::mix(!seed) as usize % PROMISES.len()]
        .iter()
        .fold(Assumptions::NONE, |all, &one| all | one)
}

/// Reads `text` under the declarations that `root` needs.
fn read_back(arena: &Arena, root: Id, text: &str) -> Result<(Arena, Id), String> {
    let variables = arena
        .walk(root)
        .into_iter()
        .filter(|&id| arena.op(id) == Op::Var);
    let declarations = variables
        .map(|id| (arena.name(id).to_owned(), Declared::Value(arena.ty(id))))
        .collect();
    let mut tree = Tree::default();
    let (root, _) = syntax::parse_argument(text, 0, &mut tree).map_err(|error| error.message)?;
    let mut typer =
        Typer::run(&tree, &declarations, Setting::default()).map_err(|error| error.message)?;
    let root = typer.root(root).map_err(|error| error.message)?;
    Ok((typer.arena, root))
}

/// The nodes under `root`, without the ids that tell arenas apart.
fn structure(arena: &Arena, root: Id) -> Vec<String> {
    let order = arena.walk(root);
    let describe = |&id: &Id| {
        let operands: Vec<_> = arena
            .args(id)
            .iter()
            .map(|arg| order.iter().position(|own| own == arg))
            .collect();
        let detail = if matches!(arena.op(id), Op::Var | Op::Recurrence) {
            arena.name(id).to_owned()
        } else {
            format!("{:?}", (arena.value(id), arena[id].detail))
        };
        format!("{:?} {} {detail} {operands:?}", arena.op(id), arena.ty(id))
    };
    order.iter().map(describe).collect()
}

#[test]
fn what_is_printed_reads_back() {
    let (rules, mut faults) = (RuleSet::new(true), Vec::new());
    for seed in seeds(3_000) {
        let Trace {
            arena,
            input,
            result,
            ..
        } = simplify(
            random::problem(seed, Assumptions::NONE),
            &rules,
            Detail::NONE,
        )
        .unwrap();
        for root in [input, result] {
            let text = print(&arena, root);
            match read_back(&arena, root, &text) {
                Ok((again, id)) if structure(&again, id) == structure(&arena, root) => {}
                Ok((again, id)) => faults.push(format!(
                    "{text}  reads as  {} : {}, not {}",
                    print(&again, id),
                    again.ty(id),
                    arena.ty(root)
                )),
                Err(message) => faults.push(format!("{text}: {message}")),
            }
        }
    }
    assert_none(faults);
}

/// A panic names its problem, which a long run would otherwise not tell.
pub fn traced(problem: &Problem, rules: &RuleSet) -> Trace {
    let run =
        std::panic::AssertUnwindSafe(|| simplify(problem.clone(), rules, EVERY_STEP).unwrap());
    std::panic::catch_unwind(run).unwrap_or_else(|_| panic!("that was on {}", script(problem)))
}

/// What is wrong with a trace of `problem`, if anything.
fn fault(problem: &Problem, trace: &Trace, rules: &RuleSet) -> Option<String> {
    let (arena, steps) = (&trace.arena, &trace.steps.kept);
    let forms: Vec<Id> = steps
        .iter()
        .map(|step| step.context)
        .chain([trace.result])
        .collect();
    let mut assumes = Assumptions::NONE;
    for step in steps {
        assumes |= step.assumes;
    }
    let reason = match difference(problem, arena, &forms, 200) {
        Some((at, input)) => format!(
            "{} gives {}, and {input}",
            steps
                .get(at)
                .map_or("the end", |step| rules.name(step.rule)),
            print(arena, forms[at])
        ),
        None if !trace.looping.is_empty() => {
            format!(
                "{:?} loop",
                trace
                    .looping
                    .iter()
                    .map(|&rule| rules.name(rule))
                    .collect::<Vec<_>>()
            )
        }
        None if steps.last().map_or(trace.input, |step| step.context) != trace.result => {
            "the last step is not the result".to_owned()
        }
        None if !assumes.without(problem.assumptions.implied()).is_empty() => {
            format!("it assumes {assumes}")
        }
        None if arena.loops().is_empty()
            && arena.count_work(trace.result) > arena.count_work(trace.input) =>
        {
            format!("it grows to {}", print(arena, trace.result))
        }
        None => return None,
    };
    Some(format!("{}  —  {reason}", script(problem)))
}

#[test]
fn every_step_keeps_the_type_and_the_value() {
    let (rules, mut faults, mut fired) = (
        RuleSet::new(true),
        Vec::new(),
        BTreeMap::<RuleId, usize>::new(),
    );
    let seeds = seeds(14_000);
    let is_full_run = seeds.end - seeds.start >= 14_000;
    for seed in seeds {
        let problem = random::problem(seed, promises(seed));
        let trace = traced(&problem, &rules);
        faults.extend(fault(&problem, &trace, &rules));
        trace
            .fired
            .iter()
            .for_each(|(&rule, count)| *fired.entry(rule).or_default() += count);
    }
    assert_none(faults);
    let mechanisms = rules
        .ids()
        .filter(|rule| {
            matches!(rule, RuleId::Mechanism(_)) && is_full_run && rules.info(*rule).pass == "main"
        })
        .filter(|&rule| !super::real_math::MECHANISMS.contains(&rules.name(rule)));
    assert_none(
        mechanisms
            .filter(|rule| fired.get(rule).is_none_or(|&count| count < 5))
            .map(|rule| format!("{} is hardly tested", rules.name(rule)))
            .collect(),
    );
}

#[test]
fn a_result_does_not_simplify_further_and_does_not_depend_on_who_looks() {
    let (rules, mut faults) = (RuleSet::new(true), Vec::new());
    for seed in seeds(4_000) {
        let problem = Problem {
            givens: Vec::new(),
            ..random::problem(seed, Assumptions::NONE)
        };
        let [quiet, traced] = [Detail::NONE, EVERY_STEP]
            .map(|detail| simplify(problem.clone(), &rules, detail).unwrap());
        let text = print(&quiet.arena, quiet.result);
        let Ok((arena, root)) = read_back(&quiet.arena, quiet.result, &text) else {
            continue;
        };
        let again = simplify(
            Problem {
                arena,
                root,
                ..problem.clone()
            },
            &rules,
            Detail::NONE,
        )
        .unwrap();
        for (how, other) in [("when traced", &traced), ("again", &again)] {
            if print(&other.arena, other.result) != text {
                faults.push(format!(
                    "{}  —  gives {text}, and {how} {}",
                    script(&problem),
                    print(&other.arena, other.result)
                ));
            }
        }
    }
    assert_none(faults);
}

#[test]
fn saturation_keeps_the_value_and_is_never_worse() {
    let (greedy, mut rules, mut faults, mut better) =
        (RuleSet::new(true), RuleSet::new(true), Vec::new(), 0);
    rules.saturates = true;
    for seed in seeds(500) {
        let problem = random::problem(seed, promises(seed));
        let [plain, trace] = [&greedy, &rules].map(|rules| traced(&problem, rules));
        let [before, after] = [&plain, &trace].map(|trace| trace.arena.count_work(trace.result));
        better += usize::from(after < before);
        faults
            .extend(fault(&problem, &trace, &rules).or_else(|| {
                (after > before).then(|| format!("{}  —  is worse", script(&problem)))
            }));
    }
    assert_none(faults);
    assert!(better > 0);
}

#[test]
fn cheaper_forms_of_multiplication_and_division_keep_the_value() {
    let (mut rules, mut faults) = (RuleSet::new(true), Vec::new());
    let mut costs = crate::rewrite::Costs::model("cpu").unwrap();
    assert!(costs.set("mul", 40) && costs.set("div", 1000));
    rules.set_costs(costs);
    for scalar in crate::ir::Kinds::INT.scalars() {
        let constants = (0..40)
            .map(|seed| crate::eval::edges::pick(scalar, seed).int())
            .chain(if scalar.bits() == 8 { 2..256 } else { 2..30 });
        for (constant, op) in
            constants.flat_map(|constant| [Op::Mul, Op::Div, Op::Rem].map(|op| (constant, op)))
        {
            let mut arena = Arena::default();
            let operands = [
                arena.variable("x", scalar.into()),
                arena.int(scalar.into(), constant),
            ];
            let root = arena.apply(op, &operands);
            let problem = Problem {
                arena,
                root,
                givens: Vec::new(),
                assumptions: Assumptions::NONE,
                cancel: Default::default(),
            };
            let Trace { arena, result, .. } =
                simplify(problem.clone(), &rules, Detail::NONE).unwrap();
            let has_division = arena
                .walk(result)
                .iter()
                .any(|&id| matches!(arena.op(id), Op::Div | Op::Rem))
                && scalar.wrap(constant) != scalar.least();
            // The errors of a rounded reciprocal are largest just below the last multiple.
            let last_multiple =
                scalar.greatest() - scalar.greatest() % scalar.wrap(constant).abs().max(1);
            let inputs = (-130..130)
                .flat_map(|near| [near, last_multiple + near, near - last_multiple])
                .map(|x| crate::ir::Value::from_int(scalar, x));
            let order = arena.walk_until(&[root, result], |_| false);
            let is_wrong = |x: crate::ir::Value| {
                let variables = [(operands[0], smallvec::smallvec![x])]
                    .into_iter()
                    .collect();
                !crate::eval::Evaluation::run(
                    &arena,
                    &order,
                    &crate::eval::Environment {
                        variables,
                        ..Default::default()
                    },
                )
                .unwrap()
                .allows(&arena, root, result, Assumptions::NONE)
            };
            if has_division || inputs.into_iter().any(is_wrong) {
                faults.push(format!(
                    "{}  —  gives {}",
                    script(&problem),
                    print(&arena, result)
                ));
            }
        }
    }
    assert_none(faults);
}
