//! Makes an expression that a rule matches, by searching for constants that meet its conditions.

use crate::diagnostic::Cancel;
use crate::eval::{self, Evaluation, Trials};
use crate::ir::{Arena, Assumptions, Id, Notation, Op, Value};
use crate::rewrite::simplify::Problem;
use crate::rule::Instance;
use rustc_hash::FxHashMap;

const INPUTS_TRIED: usize = 4_000;

/// An expression that the instance matches: its left side with fitting constants, and its other conditions as facts.
pub fn example(instance: &Instance, assumptions: Assumptions) -> Option<Problem> {
    let mut arena = Arena::default();
    let left = instance.build(&mut arena, instance.left(), &[], 1);
    let mut constants = Vec::new();
    let mut conditions = Vec::new();
    for &part in &instance.conditions {
        let condition = instance.build(&mut arena, part, &[], 1);
        if let Some([variable]) = arena.as_op(condition, Op::IsConst) {
            constants.push(variable);
        } else if is_about_values(&arena, condition) {
            conditions.push(condition);
        }
    }

    let trials = Trials::new(&arena, &[&[left], &conditions[..]].concat());
    let holds = |values: &Evaluation| {
        let mut lanes = conditions
            .iter()
            .flat_map(|&condition| values.value(condition));
        lanes.all(|lane| lane.is_true())
    };
    let ordinary = trials.find(INPUTS_TRIED / 2, |values| {
        holds(values) && are_ordinary(&constants, values)
    });
    let (_, values) = ordinary.or_else(|| trials.find(INPUTS_TRIED, holds))?;

    let mut literals = FxHashMap::default();
    for &variable in &constants {
        literals.insert(
            variable,
            eval::lanes_to_node(&mut arena, values.value(variable)),
        );
    }
    let literal_of = |id: Id| literals.get(&id).copied();
    let root = eval::substitute(&mut arena, left, literal_of);
    let mut givens = Vec::new();
    for condition in conditions {
        let given = eval::substitute(&mut arena, condition, literal_of);
        givens.push(eval::fold_all(&mut arena, given));
    }
    Some(Problem {
        arena,
        root,
        givens,
        assumptions,
        cancel: Cancel::default(),
    })
}

/// Whether a condition can be computed from values, as `c > 0` can, and `const(c)` or `used_once(a)` cannot.
pub fn is_about_values(arena: &Arena, condition: Id) -> bool {
    let mut parts = arena.walk(condition).into_iter();
    parts.all(|part| arena.op(part).notation() != Notation::Condition)
}

/// With 0, 1 or -1 for a constant, or two equal ones, some simpler rule would fire instead.
fn are_ordinary(constants: &[Id], values: &Evaluation) -> bool {
    constants.iter().enumerate().all(|(position, &constant)| {
        let lanes = values.value(constant);
        let is_repeat = constants[..position]
            .iter()
            .any(|&earlier| values.value(earlier) == lanes);
        !is_repeat && !lanes.iter().copied().any(is_special)
    })
}

fn is_special(value: Value) -> bool {
    let is_small = (-1..=1).any(|small| value == Value::whole(value.scalar, small));
    is_small || value.any_float(|float| float == 0.0 || !float.is_finite())
}
