//! Logic that is written with `&&`, `||` and `!` never comes to be written with `&`, `|` or `^`.

use super::round_trips::parsed;
use super::{assert_none, fault_in, forms_after_steps, problem_of, seeds, traced};
use crate::eval::inputs::mix;
use crate::ir::{Id, Op, Type};
use crate::rewrite::RuleSet;
use crate::syntax::print;
use crate::typing::Declarations;
use fastrand::Rng;

fn formula(rng: &mut Rng, depth: u32) -> String {
    const ATOMS: [&str; 9] = [
        "!p",
        "!q",
        "!r",
        "!!p",
        "!!q",
        "x < y",
        "x == y",
        "x < 0",
        "y % 3 == 0",
    ];
    if depth == 0 {
        return ATOMS[rng.usize(..ATOMS.len())].to_owned();
    }
    let [a, b, c] = [(); 3].map(|()| {
        let depth = rng.u32(..depth);
        formula(rng, depth)
    });
    match rng.u32(..9) {
        0..3 => format!("({a}) && ({b})"),
        3..6 => format!("({a}) || ({b})"),
        6 => format!("!({a})"),
        7 => format!("({a}) != ({b})"),
        _ => format!("({a}) ? ({b}) : ({c})"),
    }
}

#[test]
fn no_step_spells_logic_with_a_bitwise_operator() {
    let rules = RuleSet::new(true);
    let mut faults = Vec::new();
    for seed in seeds(1_000) {
        let text = formula(&mut Rng::with_seed(mix(seed)), 4);
        let read = parsed(&text, &Declarations::default()).unwrap();
        let problem = problem_of(read.arena, read.root);
        let trace = traced(&problem, &rules);

        let arena = &trace.arena;
        let is_bitwise_logic = |id: Id| {
            matches!(arena.op(id), Op::And | Op::Or | Op::Xor) && arena.ty(id) == Type::BOOL
        };
        let has_bitwise_logic = |&form: &Id| arena.walk(form).into_iter().any(is_bitwise_logic);
        if let Some(form) = forms_after_steps(&trace)
            .into_iter()
            .find(has_bitwise_logic)
        {
            faults.push(fault_in(&problem, &format!("gives {}", print(arena, form))));
        }
    }
    assert_none(faults);
}
