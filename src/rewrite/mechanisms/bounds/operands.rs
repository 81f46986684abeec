//! Tests a `min` or `max` by its operands, since its value is always one of theirs.
//!
//! `min(a * 4, b * 4 + 1) % 4 == 0` passes with the first operand and fails with the second, so it only asks which is
//! less. And `min(x, y) < k` is `x < k || y < k`, which pays if `y < k` is known, or is a matter of a few conditions.

use crate::algebra::chain::{self, Operands};
use crate::ir::{Arena, Assumptions, Id, Op, Type};
use crate::rewrite::mechanisms::common::chains::{Chain, MOST_PAIRED};
use crate::rewrite::mechanisms::common::{Shared, lookahead};
use crate::rewrite::mechanisms::truth_table::is_decided_by_conditions;
use crate::rewrite::workspace::{Proposal, Site, Workspace};

const DEEPEST: u32 = 3;

fn is_extreme(arena: &Arena, id: Id) -> bool {
    matches!(arena.op(id), Op::Min | Op::Max)
}

fn short_chain(work: &Workspace, extreme: Id) -> Option<Chain> {
    let chain = Chain::at(work, Site::root(extreme), Shared::Opened)?;
    (chain.len() <= MOST_PAIRED).then_some(chain)
}

/// An equation whose left side is an extreme, or some bits of one.
struct Equation {
    node: Id,
    /// The operation that takes those bits.
    masking: Option<Id>,
    rests_on: Assumptions,
}

impl Equation {
    /// Its truth with `operand` in the place of the extreme, if the facts decide that.
    fn truth_with(&mut self, work: &mut Workspace, operand: Id, depth: u32) -> Option<bool> {
        let arena = &mut work.arena;
        if is_extreme(arena, operand) && depth > 0 {
            let [a, b] = [0, 1].map(|position| arena.arg(operand, position));
            let truth = self.truth_with(work, a, depth - 1)?;
            return (self.truth_with(work, b, depth - 1)? == truth).then_some(truth);
        }
        let mut left = operand;
        if let Some(masking) = self.masking {
            left = arena.with_args(masking, &[operand, arena.arg(masking, 1)]);
        }
        let case = arena.with_args(self.node, &[left, arena.arg(self.node, 1)]);
        let facts = work.knowledge.facts(arena, case);
        self.rests_on |= facts.rests_on;
        facts.truth()
    }
}

/// An equation that each operand of the extreme decides, as the question which of them wins.
pub fn by_winner(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    let left = arena.arg(site.node, 0);
    let masking = matches!(arena.op(left), Op::And | Op::Rem | Op::Mod).then_some(left);
    let extreme = masking.map_or(left, |masking| arena.arg(masking, 0));
    if !is_extreme(arena, extreme) || !arena.scalar(extreme).is_machine_int() {
        return None;
    }

    let chain = short_chain(work, extreme)?;
    let mut equation = Equation {
        node: site.node,
        masking,
        rests_on: Assumptions::NONE,
    };
    let mut passing = Operands::new();
    let mut failing = Operands::new();
    for &operand in &chain.operands {
        if equation.truth_with(work, operand, DEEPEST)? {
            passing.push(operand);
        } else {
            failing.push(operand);
        }
    }

    let passing = chain::join(&mut work.arena, chain.op, passing);
    let failing = chain::join(&mut work.arena, chain.op, failing);
    let (Some(passing), Some(failing)) = (passing, failing) else {
        let after = work
            .arena
            .int(work.arena.ty(site.node), passing.is_some().into());
        let outcome = if passing.is_some() { "holds" } else { "fails" };
        let proposal = Proposal::new(after).assuming(equation.rests_on);
        return Some(proposal.noting(work, |work| {
            format!(
                "This {outcome} with each operand of {} in its place.",
                work.text(extreme)
            )
        }));
    };
    let wins = if chain.op == Op::Min { Op::Lt } else { Op::Gt };
    let after = work.arena.apply(wins, &[passing, failing]);
    let proposal = work.if_smaller(site, after)?.assuming(equation.rests_on);
    Some(proposal.noting(work, |work| {
        let [passing, failing] = [passing, failing].map(|part| work.text(part));
        format!("By their known bits, this holds with {passing} and fails with {failing}, so it asks which is picked.")
    }))
}

/// A comparison of an extreme with a constant, as two inequalities of which one is simple.
pub fn split_comparison(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let test = BoundTest::at(work, site)?;
    let chain = short_chain(work, test.extreme)?;
    for (position, &operand) in chain.operands.iter().enumerate() {
        let is_float = work.arena.scalar(operand).is_float();
        // `prune` drops an integer operand that the facts decide.
        if is_float || is_decided_by_conditions(&work.arena, operand) {
            let rest = chain.without(work, position)?;
            if let Some(proposal) = test.split(work, site, operand, rest) {
                return Some(proposal);
            }
        }
    }
    None
}

/// The inequality `extreme op bound`.
struct BoundTest {
    op: Op,
    extreme: Id,
    bound: Id,
    rests_on: Assumptions,
}

impl BoundTest {
    fn at(work: &mut Workspace, site: Site) -> Option<BoundTest> {
        let arena = &work.arena;
        let mut op = arena.op(site.node);
        let [mut extreme, mut bound] = arena.as_op(site.node, op)?;
        if arena.op(extreme) == Op::Const {
            std::mem::swap(&mut extreme, &mut bound);
            op = op.mirrored()?;
        }
        if !is_extreme(arena, extreme)
            || arena.op(bound) != Op::Const
            || arena.ty(site.node) != Type::BOOL
        {
            return None;
        }

        let mut rests_on = never_nan(work, bound)?;
        if matches!(op, Op::Eq | Op::Ne) {
            // What is never above the bound equals it as soon as it is not below.
            let is_least = work.arena.op(extreme) == Op::Min;
            let within = if is_least { Op::Le } else { Op::Ge };
            let is_within = work.arena.apply(within, &[extreme, bound]);
            let facts = work.knowledge.facts(&work.arena, is_within);
            if facts.truth() != Some(true) {
                return None;
            }
            rests_on |= facts.rests_on;
            let reaches = within.mirrored()?;
            op = if op == Op::Eq {
                reaches
            } else {
                reaches.negated()?
            };
        }
        Some(BoundTest {
            op,
            extreme,
            bound,
            rests_on,
        })
    }

    /// The test of `operand`, simplified, and that of the `rest` of the extreme's operands.
    fn split(&self, work: &mut Workspace, site: Site, operand: Id, rest: Id) -> Option<Proposal> {
        let own = work.arena.apply(self.op, &[operand, self.bound]);
        let simple = simplified_test(work, site, own)?;
        let mut rests_on = self.rests_on | simple.assumes;
        let needs_one =
            (work.arena.op(self.extreme) == Op::Min) == matches!(self.op, Op::Lt | Op::Le);

        let mut of_rest = work.arena.apply(self.op, &[rest, self.bound]);
        // An extreme passes over a NaN, which fails every inequality.
        if !needs_one {
            rests_on |= never_nan(work, operand)?;
            match never_nan(work, rest) {
                Some(needs) => rests_on |= needs,
                None => {
                    let fails = work.arena.apply(self.op.negated()?, &[rest, self.bound]);
                    of_rest = work.arena.apply(Op::Not, &[fails]);
                }
            }
        }
        let joiner = if needs_one { Op::LogicOr } else { Op::LogicAnd };
        let after = match work.arena.value(simple.after) {
            Some(truth) if truth.is_true() == needs_one => simple.after,
            Some(_) => of_rest,
            None => work.arena.apply(joiner, &[of_rest, simple.after]),
        };
        let proposal = work.if_smaller(site, after)?.assuming(rests_on);
        Some(proposal.noting(work, |work| {
            let how_many = if needs_one {
                "one operand"
            } else {
                "each operand"
            };
            let [own, simple] = [own, simple.after].map(|part| work.text(part));
            format!("This holds just if {how_many} passes the test, and {own} is {simple}.")
        }))
    }
}

/// The comparison `test`, where the facts or a few conditions decide it.
fn simplified_test(work: &mut Workspace, site: Site, test: Id) -> Option<Proposal> {
    let facts = work.knowledge.facts(&work.arena, test);
    if let Some(truth) = facts.truth() {
        let constant = work.arena.int(Type::BOOL, truth.into());
        return Some(Proposal::new(constant).assuming(facts.rests_on));
    }
    if !is_decided_by_conditions(&work.arena, work.arena.arg(test, 0)) {
        return None;
    }
    lookahead::simplified(work, site, test)
}

fn never_nan(work: &mut Workspace, id: Id) -> Option<Assumptions> {
    if !work.arena.scalar(id).is_float() {
        return Some(Assumptions::NONE);
    }
    let facts = work.knowledge.facts(&work.arena, id);
    (!facts.may_be_nan()).then_some(facts.rests_on)
}
