//! The analyses against their definitions, worked out the slow way on random graphs.

use super::random::{Flavour, program};
use super::{read, seeds};
use crate::diagnostic::Cancel;
use crate::program::Function;
use crate::program::block::{BlockId, ENTRY, Statement};
use crate::program::dataflow::Kind;
use crate::program::equivalence::testing::inputs;
use crate::program::graph::{Graph, Shape};
use crate::program::interpret::{Limits, run};
use crate::program::ssa::{Liveness, Occurrences, into_ssa};

/// Whether a path leads from `from` to `to` without entering `avoided`.
fn reaches(function: &Function, from: BlockId, to: BlockId, avoided: BlockId) -> bool {
    let mut is_seen = function.blocks.table(false);
    let mut pending = vec![from];
    while let Some(block) = pending.pop() {
        if block != avoided && !std::mem::replace(&mut is_seen[block], true) {
            pending.extend(function.blocks[block].end.successors());
        }
    }
    is_seen[to]
}

fn random_graph(seed: u64) -> String {
    let mut rng = fastrand::Rng::with_seed(seed);
    let count = rng.usize(1..12);
    let mut text = "fn f(c: bool) {\n".to_owned();
    for label in 0..count {
        let [one, other] = [rng.usize(..count), rng.usize(..count)];
        text += &match rng.usize(..6) {
            0 => format!("L{label}: goto L{one}\n"),
            1 => format!("L{label}: if c goto L{one} else goto L{other}\n"),
            _ => format!("L{label}: if c goto L{one}\n"),
        };
    }
    text + "}"
}

#[test]
fn dominators_frontiers_and_loops_are_what_their_definitions_say() {
    for seed in seeds(300) {
        let program = read(&random_graph(seed));
        let function = program.callee("f");
        let Shape {
            graph,
            dominators,
            loops,
        } = Shape::of(function);
        let frontiers = dominators.frontiers(&graph);
        let dominates = |upper, lower| !reaches(function, ENTRY, lower, upper);
        for &upper in &graph.order {
            let latches: Vec<BlockId> = graph.predecessors[upper]
                .iter()
                .copied()
                .filter(|&own| dominates(upper, own))
                .collect();
            let own_loop = loops.around(upper).filter(|&id| loops[id].header == upper);
            assert_eq!(own_loop.is_some(), !latches.is_empty(), "seed {seed}");
            for &lower in &graph.order {
                assert_eq!(
                    dominators.dominates(upper, lower),
                    dominates(upper, lower),
                    "seed {seed}"
                );
                let is_strict = upper != lower && dominates(upper, lower);
                let is_frontier = !is_strict
                    && graph.predecessors[lower]
                        .iter()
                        .any(|&own| dominates(upper, own));
                assert_eq!(
                    frontiers[upper].contains(&lower),
                    is_frontier,
                    "seed {seed}"
                );
                if let Some(id) = own_loop {
                    let is_inside = lower == upper
                        || latches
                            .iter()
                            .any(|&latch| reaches(function, lower, latch, upper));
                    assert_eq!(loops.contains(id, lower), is_inside, "seed {seed}");
                }
            }
        }
    }
}

#[test]
fn the_solver_and_path_exploration_find_the_same_live_variables() {
    for seed in seeds(40) {
        let program = read(&program(seed, Flavour::Any));
        let mut function = program.callee("f").reachable_part();
        if seed % 2 == 0 {
            into_ssa(&mut function);
            assert!(into_ssa(&mut function).renamed.is_empty(), "seed {seed}");
        }
        let graph = Graph::of(&function);
        let mut live = Liveness::new(&graph);
        let solution = Kind::Live.solve(&function).unwrap();
        for (variable, occurrences) in Occurrences::of_all(&function, &graph) {
            live.explore(&occurrences);
            for row in solution.rows.iter().filter(|row| row.block != ENTRY) {
                assert_eq!(
                    row.at_start.contains(&function.show(variable)),
                    live.is_live_at_start(row.block),
                    "seed {seed}"
                );
            }
        }
    }
}

/// Whether a fact such as `x in 0..=9` allows the value of its variable, or `None` if it is about another.
fn allows(fact: &str, name: &str, value: i128) -> Option<bool> {
    let number = |text: &str| text.parse::<i128>().unwrap();
    let (relation, bound) = fact
        .strip_prefix(name)?
        .strip_prefix(' ')?
        .split_once(' ')?;
    Some(match (relation, bound.split_once("..=")) {
        (_, Some((low, high))) => (number(low)..=number(high)).contains(&value),
        _ if bound == "?" => true,
        ("=", _) => value == number(bound),
        ("<=", _) => value <= number(bound),
        _ => value >= number(bound),
    })
}

#[test]
fn constants_and_ranges_hold_on_every_run() {
    let limits = Limits {
        instructions: 1_000,
        ..Limits::default()
    };
    for seed in seeds(30) {
        let program = read(&program(seed, Flavour::Any));
        let function = program.callee("f");
        let variable = function.blocks[ENTRY]
            .targets()
            .nth(2 + seed as usize % 2)
            .unwrap();
        for kind in [Kind::Constants, Kind::Ranges] {
            for row in kind.solve(function).unwrap().rows.iter().skip(1).step_by(2) {
                // The probe prints the variable twice on one line, which no other statement does.
                let mut probe = (**function).clone();
                probe.append(row.block, Statement::Print([variable, variable][..].into()));
                for input in inputs(function, 12) {
                    let printed = run(&program, &probe, input, limits, &Cancel::default()).printed;
                    for (value, _) in printed.iter().filter_map(|line| line.split_once(' ')) {
                        assert_ne!(row.at_end, ["not reached"], "seed {seed}");
                        let mut verdicts = row.at_end.iter().filter_map(|fact| {
                            allows(fact, &function.show(variable), value.parse().unwrap())
                        });
                        assert!(
                            verdicts.all(|holds| holds),
                            "seed {seed}: {value} against {:?}",
                            row.at_end
                        );
                    }
                }
            }
        }
    }
}
