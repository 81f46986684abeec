//! Simplifies a small expression once for each case, and drops the distinction where all cases end alike.

use crate::analysis::Knowledge;
use crate::diagnostic::Cancel;
use crate::ir::{Arena, Assumptions, Id, Ids, Op, Scalar, Type, Value};
use crate::rewrite::engine::Engine;
use crate::rewrite::rules::RuleSet;
use crate::rewrite::workspace::{Proposal, Site, Workspace};
use smallvec::SmallVec;

pub const NAME: &str = "cases";

/// The parts that an expression may have, written as a tree.
const MOST_PARTS: usize = 24;
const MOST_CASES: i128 = 65;
const MOST_STEPS: usize = 40;

type Parts = SmallVec<[Id; MOST_PARTS]>;

/// What shifts by amounts that all come from one number, where that number makes no difference.
pub fn by_count(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    let is_compound = |&arg: &Id| !arena.args(arg).is_empty();
    let parts = arena
        .args(site.node)
        .first()
        .filter(|arg| is_compound(arg))
        .and_then(|_| parts(arena, site.node))?;
    let is_shift = |&&id: &&Id| {
        matches!(arena.op(id), Op::Shl | Op::Shr) && arena.op(arena.arg(id, 1)) != Op::Const
    };
    let mut shifts = parts.iter().filter(is_shift);
    let first = *shifts.next()?;
    let source = source_of(arena, arena.arg(first, 1));
    shifts.find(|&&other| {
        arena.arg(other, 1) != arena.arg(first, 1)
            && source_of(arena, arena.arg(other, 1)) == source
    })?;
    let known = work.knowledge.facts(arena, source);
    let (least, greatest) =
        Some(known.range()).filter(|(least, greatest)| greatest - least < MOST_CASES)?;
    let mut values = (least..=greatest)
        .map(|value| Value::from_int(known.scalar, value))
        .filter(|&value| known.allows(value));
    let rules = work.case_rules.clone()?;
    let result_at = |value: Value, arena: &Arena, scratch: &mut Arena| {
        let case = copy(arena, site.node, scratch, Some((source, value)));
        simplified(rules.get(), scratch, case, None)
    };
    let mut scratch = Arena::default();
    let result = result_at(values.next()?, arena, &mut scratch);
    self::parts(&scratch, result)?;
    let after = copy(&scratch, result, &mut work.arena, None);
    let is_promising = work.gain(site, after) > 0
        && !work
            .knowledge
            .are_seen_to_differ(&work.arena, site.node, after);
    let note = |work: &mut Workspace| {
        format!(
            "Here {} is in {least}..{greatest}, and each of those values gives this.",
            work.text(source)
        )
    };
    (is_promising && values.all(|value| result_at(value, &work.arena, &mut scratch) == result))
        .then(|| {
            Proposal::new(after)
                .assuming(known.rests_on)
                .noting(work, note)
        })
}

/// `c ? x : y` as `y`, where `y` comes to `x` when `c` holds, or the other way round.
pub fn by_condition(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let [condition, if_true, if_false] = work.arena.as_op(site.node, Op::Select)?;
    let (truth, general) = [(true, if_true, if_false), (false, if_false, if_true)]
        .into_iter()
        .find_map(|(truth, special, general)| {
            let arena = &work.arena;
            let is_likely = !arena.args(general).is_empty()
                && work
                    .knowledge
                    .are_seen_to_agree(arena, [special, general], (condition, truth));
            is_likely.then(|| parts(arena, site.node))??;
            let mut scratch = Arena::default();
            let [condition, special, own] =
                [condition, special, general].map(|id| copy(arena, id, &mut scratch, None));
            let rules = work.case_rules.as_ref()?.get();
            (simplified(rules, &mut scratch, own, Some((condition, truth))) == special)
                .then_some((truth, general))
        })?;
    Some(Proposal::new(general).noting(work, |work| {
        let (condition, outcome) = (work.text(condition), if truth { "holds" } else { "fails" });
        format!("Where {condition} {outcome}, both arms are the same, so the test is not needed.")
    }))
}

/// The parts of `root`, if it is small and has only integers and conditions.
fn parts(arena: &Arena, root: Id) -> Option<Parts> {
    let (mut parts, mut at) = (Parts::from_slice(&[root]), 0);
    while let Some(&id) = parts.get(at) {
        let (op, ty) = (arena.op(id), arena.ty(id));
        let is_plain = matches!(op, Op::Var | Op::Const) || op.needs_only_operands();
        let is_whole = ty == Type::BOOL || (ty.lanes == 1 && ty.scalar.is_machine_int());
        (is_plain && is_whole && parts.len() + arena.args(id).len() <= MOST_PARTS).then_some(())?;
        arena.args(id).iter().for_each(|&arg| parts.push(arg));
        at += 1;
    }
    Some(parts)
}

/// What `id` is computed from, by conversions and by operations with constants.
fn source_of(arena: &Arena, id: Id) -> Id {
    let mut varying = arena
        .args(id)
        .iter()
        .filter(|&&arg| arena.op(arg) != Op::Const);
    match (varying.next(), varying.next()) {
        (Some(&only), None) if arena.scalar(only) != Scalar::Bool => source_of(arena, only),
        _ => id,
    }
}

/// `id` in another arena, perhaps with a constant for one part. It has to be small enough to recurse on.
fn copy(from: &Arena, id: Id, to: &mut Arena, known: Option<(Id, Value)>) -> Id {
    match known
        .filter(|&(part, _)| part == id)
        .map(|(_, value)| value)
        .or(from.value(id))
    {
        Some(value) => to.constant(value, 1),
        None if from.op(id) == Op::Var => to.variable(from.name(id), from.ty(id)),
        None => {
            let args: Ids = from
                .args(id)
                .iter()
                .map(|&arg| copy(from, arg, to, known))
                .collect();
            to.node(from.op(id), from.ty(id), &args)
        }
    }
}

/// What the exact ones of `rules` make of `root`, where `fact` is all that is known.
fn simplified(rules: &RuleSet, arena: &mut Arena, root: Id, fact: Option<(Id, bool)>) -> Id {
    let mut knowledge = Knowledge::default();
    if let Some((condition, truth)) = fact {
        knowledge.assume(arena, condition, truth);
    }
    let mut engine = Engine::new(
        std::mem::take(arena),
        root,
        knowledge,
        Assumptions::NONE,
        Cancel::default(),
    );
    engine.stays_in_main_pass = true;
    while let Some(made) = engine
        .next_move(rules)
        .filter(|_| engine.steps < MOST_STEPS)
    {
        engine.apply(&made);
    }
    let result = engine.whole();
    *arena = engine.work.arena;
    result
}
