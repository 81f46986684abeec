//! Case analysis: simplifies a small expression once for each case, and drops the distinction if all cases end alike.
//!
//! In `x >= 0 ? x >> n : i32(u32(x) >> n)`, the second arm simplifies to the first where `x >= 0`, so it serves for
//! both. And `(x << n) >> n << n` is tried with each of the few values that the count can have.
//!
//! Each case runs an engine of its own in a scratch arena, with no assumption, so it cannot disturb the main run.

mod wires;

use super::arms::own_arm_first;
use super::{Mechanism, Stage};
use crate::analysis::Knowledge;
use crate::diagnostic::Cancel;
use crate::eval;
use crate::ir::{Arena, Assumptions, Families, Id, Ids, Op, Scalar, Type, Value};
use crate::rewrite::engine::Engine;
use crate::rewrite::rules::RuleSet;
use crate::rewrite::workspace::{Proposal, Site, Workspace};
use smallvec::SmallVec;
use wires::Wires;

pub static MECHANISM: Mechanism = Mechanism::new(
    "cases",
    "Where every case simplifies to the same, there is no need to tell them apart.",
    &[
        Stage::AfterRules.on(&[Op::Select], by_condition),
        Stage::AfterRules
            .on(&[Op::Eq, Op::Ne, Op::Shl, Op::Shr], by_count)
            .needing(Families::SHIFT),
    ],
);

/// The parts that an expression may have, written as a tree.
const MOST_PARTS: usize = 24;
const MOST_CASES: i128 = 65;
const MOST_STEPS: usize = 40;

type Parts = SmallVec<[Id; MOST_PARTS]>;

/// `c ? x : y` as `y`, where `y` comes to `x` when `c` holds, or the other way round.
fn by_condition(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    let [condition, if_true, if_false] = arena.as_op(site.node, Op::Select)?;
    for truth in [true, false] {
        let [special, general] = own_arm_first(truth, [if_true, if_false]);
        let is_likely = !arena.args(general).is_empty()
            && work
                .knowledge
                .are_seen_to_agree(arena, [special, general], (condition, truth));
        if !is_likely {
            continue;
        }
        parts(arena, site.node)?;

        let mut scratch = Arena::default();
        let [fact, wanted, start] =
            [condition, special, general].map(|id| copy(arena, id, &mut scratch, None));
        let mut knowledge = Knowledge::default();
        knowledge.assume(&scratch, fact, truth);
        let rules = work.case_rules.as_ref()?.get();
        if simplified(rules, &mut scratch, start, knowledge) == wanted {
            return Some(Proposal::new(general).noting(work, |work| {
                let condition = work.text(condition);
                format!(
                    "When {condition} is {truth}, both arms simplify to the same, so the test is not needed."
                )
            }));
        }
    }
    None
}

/// What shifts by counts that all come from one number, where that number makes no difference.
fn by_count(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let source = source_of_counts(&work.arena, site.node)?;
    let known = work.knowledge.facts(&work.arena, source);
    let (least, greatest) = known.range();
    if greatest - least >= MOST_CASES {
        return None;
    }
    let mut values = (least..=greatest)
        .map(|value| Value::from_int(known.scalar, value))
        .filter(|&value| known.allows(value));

    let rules = work.case_rules.clone()?;
    let mut scratch = Arena::default();
    let first = copy(
        &work.arena,
        site.node,
        &mut scratch,
        Some((source, values.next()?)),
    );
    let first_wires = Wires::of(&scratch, first);
    let result = simplified(rules.get(), &mut scratch, first, Knowledge::default());
    parts(&scratch, result)?;
    let after = copy(&scratch, result, &mut work.arena, None);

    // The cheap tests come before the other cases.
    let proposal = work.if_smaller(site, after)?;
    let arena = &work.arena;
    let ends_alike = |value: Value| {
        let case = copy(arena, site.node, &mut scratch, Some((source, value)));
        (first_wires.is_some() && Wires::of(&scratch, case) == first_wires)
            || simplified(rules.get(), &mut scratch, case, Knowledge::default()) == result
    };
    if work.knowledge.are_seen_to_differ(arena, site.node, after) || !values.all(ends_alike) {
        return None;
    }
    Some(proposal.assuming(known.rests_on).noting(work, |work| {
        let source = work.text(source);
        format!("Here {source} is in {least}..{greatest}, and with each of those values the expression simplifies to this.")
    }))
}

/// The nearest number from which a shift count under `root` is computed, and another count or a condition too.
fn source_of_counts(arena: &Arena, root: Id) -> Option<Id> {
    if arena.args(arena.arg(root, 0)).is_empty() {
        return None;
    }
    let mut counts = Ids::new();
    let mut conditions = Ids::new();
    for id in parts(arena, root)? {
        if matches!(arena.op(id), Op::Shl | Op::Shr) && arena.op(arena.arg(id, 1)) != Op::Const {
            counts.push(arena.arg(id, 1));
        } else if id != root && arena.op(id).is_comparison() {
            conditions.push(id);
        }
    }
    let (&first, others) = counts.split_first()?;
    let others = others
        .iter()
        .chain(&conditions)
        .filter(|&&other| other != first);
    let feeds = |source: Id, other: Id| sources(arena, other).any(|own| own == source);
    sources(arena, first).find(|&source| others.clone().any(|&other| feeds(source, other)))
}

/// `id`, and then what it is computed from, by conversions and by operations with constants.
fn sources(arena: &Arena, id: Id) -> impl Iterator<Item = Id> {
    std::iter::successors(Some(id), |&id| {
        let operands = arena.args(id).iter();
        let mut varying = operands.filter(|&&arg| arena.op(arg) != Op::Const);
        match (varying.next(), varying.next()) {
            (Some(&only), None) if arena.scalar(only) != Scalar::Bool => Some(only),
            _ => None,
        }
    })
}

/// The parts of `root`, level by level, if it is small and has only integers and conditions.
fn parts(arena: &Arena, root: Id) -> Option<Parts> {
    let mut parts = Parts::from_slice(&[root]);
    let mut next = 0;
    while let Some(&id) = parts.get(next) {
        let op = arena.op(id);
        let ty = arena.ty(id);
        let is_plain = matches!(op, Op::Var | Op::Const) || op.needs_only_operands();
        let is_whole = ty == Type::BOOL || (ty.lanes == 1 && ty.scalar.is_machine_int());
        if !is_plain || !is_whole || parts.len() + arena.args(id).len() > MOST_PARTS {
            return None;
        }
        for &arg in arena.args(id) {
            parts.push(arg);
        }
        next += 1;
    }
    Some(parts)
}

/// `id` in another arena, perhaps with a constant for one part. It has to be small enough to recurse on.
fn copy(from: &Arena, id: Id, to: &mut Arena, fixed: Option<(Id, Value)>) -> Id {
    let value = match fixed {
        Some((part, value)) if part == id => Some(value),
        _ => from.value(id),
    };
    if let Some(value) = value {
        return to.constant(value, 1);
    }
    if from.op(id) == Op::Var {
        return to.variable(from.name(id), from.ty(id));
    }
    let mut args = from.operands(id);
    for arg in &mut args {
        *arg = copy(from, *arg, to, fixed);
    }
    let copied = to.node(from.op(id), from.ty(id), &args);
    eval::folded(to, copied)
}

/// What the exact ones of `rules` make of `root`.
fn simplified(rules: &RuleSet, arena: &mut Arena, root: Id, knowledge: Knowledge) -> Id {
    let scratch = std::mem::take(arena);
    let mut engine = Engine::new(
        scratch,
        root,
        knowledge,
        Assumptions::NONE,
        Cancel::default(),
    );
    engine.stays_in_main_pass = true;
    while engine.steps < MOST_STEPS
        && let Some(made) = engine.next_move(rules)
    {
        engine.apply(&made);
    }
    let result = engine.whole();
    *arena = engine.work.arena;
    result
}
