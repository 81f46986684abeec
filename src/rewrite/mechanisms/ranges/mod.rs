//! Rewrites what depends on one integer alone from its exact function, however it was written.
//!
//! The analysis `piecewise` gives that function as lines on stretches of the integer's values. For a condition, that is
//! the set where it holds: `(x >= 5 && x <= 10) || x == 4` holds on 4 to 10, which one comparison can test.
//! `conditions` writes such a set, and `formulas` writes a function with other values.
//!
//! Invariant: the new form agrees with the old on every value that the integer's facts allow.

mod conditions;
mod formulas;
mod signs;

use super::common::chains::{Chain, MOST_PAIRED};
use super::common::{Shared, build};
use super::{Mechanism, Stage};
use crate::analysis::Facts;
use crate::analysis::piecewise::{Stretch, Subject, subjects};
use crate::analysis::wiring::Wiring;
use crate::ir::Op::{
    Add, And, Cast, Const, Eq, Ge, Gt, Le, LogicAnd, LogicOr, Lt, Max, Min, Ne, Not, Or, Select,
    Shl, Shr, Sub, Xor,
};
use crate::ir::{Arena, Families, Id, Ids, Scalar, Type};
use crate::rewrite::workspace::{Proposal, Site, Workspace};
use crate::rule::View;
use conditions::{Run, Runs, runs};
use smallvec::SmallVec;

pub static MECHANISM: Mechanism = Mechanism::new(
    "ranges",
    "An expression in one integer is worked out on each range of its values, and written in the shortest way that agrees.",
    &[
        Stage::AfterRules.on(&[Eq, Ne, Lt, Le, Gt, Ge, LogicAnd, LogicOr], simplify),
        Stage::AfterRules.on(&[And, Or, Xor, Not, Shl, Shr], simplify),
        Stage::AfterRules.on(&[Add, Sub, Min, Max, Cast, Select], simplify),
        Stage::AfterRules.on(&[Select], sort_choices),
        Stage::AfterRules
            .on(&[Lt, Ge, Shr], signs::of_bitwise)
            .needing(Families::BITWISE),
    ],
);

const MOST_SUBJECTS: usize = 4;

/// A form of an expression as a function of one subject.
struct Rewritten {
    after: Id,
    /// The part of `after` that is new, which is all of it unless it is a chain.
    written: Id,
    subject: Id,
    known: Facts,
    /// For a condition: where it holds.
    holds_on: Option<Runs>,
}

fn simplify(work: &mut Workspace, site: Site) -> Option<Proposal> {
    if !is_promising(&work.arena, site.node) {
        return None;
    }
    let found = best_form(work, site.node, |work, after| work.gain(site, after));
    let found = found.or_else(|| merge_in_chain(work, site))?;
    let proposal = Proposal::new(found.after)
        .assuming(found.known.rests_on)
        .after_rest_of_chain(&work.arena, site, &[Add, Sub]);
    Some(proposal.noting(work, |work| found.explain(work)))
}

/// Arithmetic with a constant, on what has many values, is the business of cheaper rewrites.
fn is_promising(arena: &Arena, node: Id) -> bool {
    let args = arena.args(node);
    let has_two_varying = args.len() > 1 && args.iter().all(|&arg| arena.op(arg) != Const);
    arena.ty(node) == Type::BOOL
        || arena.op(node) == Select
        || has_two_varying
        || has_few_values(arena, node)
        || args.iter().any(|&arg| has_few_values(arena, arg))
}

/// Whether `id` is made from a shifted or chosen constant, by moving bits.
fn has_few_values(arena: &Arena, mut id: Id) -> bool {
    const DEEPEST: usize = 4;
    for _ in 0..DEEPEST {
        if let (Shl | Shr, &[first, _]) | (Select, &[_, first, _]) = (arena.op(id), arena.args(id))
            && arena.op(first) == Const
        {
            return true;
        }
        if !Wiring::may_open(arena, id) {
            return false;
        }
        id = arena.arg(id, 0);
    }
    false
}

/// The form of `root` for which `gain` is greatest, if it is above zero.
fn best_form(
    work: &mut Workspace,
    root: Id,
    gain: impl Fn(&mut Workspace, Id) -> i64,
) -> Option<Rewritten> {
    let ty = work.arena.ty(root);
    let mut subjects = subjects(&work.arena, root);
    subjects.retain(|subject| has_work_to_save(&work.arena, subject));

    let mut best = None;
    let mut best_gain = 0;
    for subject in subjects.iter().take(MOST_SUBJECTS) {
        let known = work.knowledge.facts_as_sum(&work.arena, subject.id);
        let Some(function) = subject.function(&work.arena, &known) else {
            continue;
        };
        let written = if ty == Type::BOOL {
            conditions::test(work, subject.id, &function, 1)
        } else {
            formulas::formula(work, subject.id, &function, ty)
        };
        let Some(after) = written.filter(|&after| after != root) else {
            continue;
        };
        let gain = gain(work, after);
        if gain > best_gain {
            best_gain = gain;
            best = Some(Rewritten {
                after,
                written: after,
                subject: subject.id,
                known,
                holds_on: (ty == Type::BOOL).then(|| runs(&function, |value| value == 1)),
            });
        }
    }
    best
}

fn has_work_to_save(arena: &Arena, subject: &Subject) -> bool {
    let operations = subject.operations.iter();
    operations.filter(|&&id| arena.is_operation(id)).count() > 1
}

/// Merges two conditions of a longer chain that are about one subject.
fn merge_in_chain(work: &mut Workspace, site: Site) -> Option<Rewritten> {
    let op = work.arena.op(site.node);
    if !matches!(View::of(op).op, And | Or) || work.arena.ty(site.node) != Type::BOOL {
        return None;
    }
    let chain = Chain::at(work, site, Shared::KeptWhole)?;
    if !(3..=MOST_PAIRED).contains(&chain.len()) {
        return None;
    }
    let mut subjects_of = SmallVec::<[Ids; MOST_PAIRED]>::new();
    for &operand in &chain.operands {
        let own = subjects(&work.arena, operand);
        subjects_of.push(own.iter().map(|subject| subject.id).collect());
    }

    for pair in chain.pairs() {
        let is_common = |subject: &Id| subjects_of[pair.second].contains(subject);
        if !subjects_of[pair.first].iter().any(is_common) {
            continue;
        }
        let joined = work.arena.apply(op, &chain.get(pair));
        let gain_in_chain = |work: &mut Workspace, merged: Id| {
            let after = chain.with_merged(work, pair, merged);
            work.gain(site, after)
        };
        if let Some(mut found) = best_form(work, joined, gain_in_chain) {
            found.after = chain.with_merged(work, pair, found.after);
            return Some(found);
        }
    }
    None
}

/// A choice within a choice, both about one integer, as tests of where that lies from below.
fn sort_choices(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let numbered = NumberedChoice::of(&mut work.arena, site.node)?;
    let subject = subjects(&work.arena, numbered.outer)
        .into_iter()
        .find(|subject| subject.operations.contains(&numbered.inner))?;
    let known = work.knowledge.facts(&work.arena, subject.id);
    let function = subject.function(&work.arena, &known)?;
    if !function.iter().all(|stretch| stretch.line.is_constant()) {
        return None;
    }
    let runs: SmallVec<[&[Stretch]; 3]> = function.chunk_by(|a, b| a.line == b.line).collect();
    if runs.len() > numbered.arms.len() {
        return None;
    }

    let arm = |run: &[Stretch]| numbered.arms[run[0].line.offset as usize];
    let (last, earlier) = runs.split_last()?;
    let mut after = arm(last);
    for run in earlier.iter().rev() {
        let end = run[run.len() - 1].to + 1;
        let is_in_run = build::with_constant(work, Lt, subject.id, end);
        after = work.arena.apply(Select, &[is_in_run, arm(run), after]);
    }
    let proposal = work.if_smaller(site, after)?.assuming(known.rests_on);
    let found = Rewritten {
        after,
        written: after,
        subject: subject.id,
        known,
        holds_on: None,
    };
    Some(proposal.noting(work, |work| found.explain(work)))
}

/// Two nested choices with 0, 1 and 2 in the places of their arms, which makes them a function of the conditions.
struct NumberedChoice {
    outer: Id,
    inner: Id,
    arms: [Id; 3],
}

impl NumberedChoice {
    fn of(arena: &mut Arena, choice: Id) -> Option<NumberedChoice> {
        let mut outer: [Id; 3] = arena.as_op(choice, Select)?;
        let nested = (1..3).find(|&position| arena.op(outer[position]) == Select)?;
        let other = 3 - nested;
        let [condition, if_true, if_false] = arena.as_op(outer[nested], Select)?;
        if arena.ty(outer[0]) != Type::BOOL || arena.ty(condition) != Type::BOOL {
            return None;
        }

        let arms = [if_true, if_false, outer[other]];
        let [zero, one, two] = [0, 1, 2].map(|number| arena.int(Scalar::U8.into(), number));
        let inner = arena.apply(Select, &[condition, zero, one]);
        outer[nested] = inner;
        outer[other] = two;
        Some(NumberedChoice {
            outer: arena.apply(Select, &outer),
            inner,
            arms,
        })
    }
}

impl Rewritten {
    fn explain(&self, work: &Workspace) -> String {
        let mut sentences = Vec::new();
        let subject = work.text(self.subject);
        if let Some((low, high)) = self.known.bounds_text() {
            sentences.push(format!("Here {subject} is in {low}..{high}."));
        }
        sentences.push(self.finding(&subject));
        if self.holds_on.is_some() {
            let trick = conditions::range_check_note(&work.arena, self.subject, self.written);
            sentences.extend(trick);
        }
        sentences.join(" ")
    }

    fn finding(&self, subject: &str) -> String {
        const MOST_RUNS: usize = 4;
        let (from, to) = self.known.range();
        let all = Run { from, to };
        let what = if self.written == self.after {
            "This is"
        } else {
            "Two of these conditions together are"
        };
        match self.holds_on.as_deref() {
            Some([]) => format!("{what} false for every value of {subject}."),
            Some(&[only]) if only == all => format!("{what} true for every value of {subject}."),
            Some(runs) if runs.len() <= MOST_RUNS => {
                let runs: Vec<String> = runs.iter().map(|run| run.text_within(all)).collect();
                format!("{what} true just when {subject} is {}.", runs.join(", or "))
            }
            _ => format!(
                "The two forms agree on each range of the values of {subject}, as :explain shows."
            ),
        }
    }
}
