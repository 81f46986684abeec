//! Holds the expression while it is searched, and lets no change in that the prover has not seen.

use super::samples::{Premise, Samples};
use super::window::{self, Users};
use crate::eval::substitute;
use crate::ir::{Arena, Assumptions, Id, Op};
use crate::prove::{Attempt, Values, Verdict};
use crate::rule::TypedClaim;
use crate::search::Effort;
use crate::search::enumerate::Prices;
use rustc_hash::FxHashSet;

/// A change to a part gets one share in this many of a proof's budget, and one to the whole a larger one.
const SHARE_OF_A_PART: u64 = 32;
const SHARE_OF_THE_WHOLE: u64 = 6;
/// The most operations of a form that is worth naming though it is not proved.
const LARGEST_UNPROVED: usize = 12;

/// A part, and a cheaper form that the prover has passed.
#[derive(Clone, Copy, Debug)]
pub struct Improvement {
    pub before: Id,
    pub after: Id,
    pub verdict: Verdict,
    /// Those that the proof needed.
    pub assumes: Assumptions,
    /// The cost of the whole expression with it.
    pub cost: u64,
}

pub enum Ruling {
    Passed(Improvement),
    /// It is wrong in this row of the samples.
    Wrong(usize),
    /// It is no cheaper, or the prover could not tell.
    Dismissed,
}

pub struct Referee<'a> {
    pub arena: &'a mut Arena,
    pub root: Id,
    pub cost: u64,
    pub users: Users,
    pub samples: Samples,
    pub prices: &'a Prices,
    /// Short forms of the whole that passed every test, and were dismissed for want of a proof.
    pub unproved: Vec<Id>,
    premise: Premise,
    /// The changes on which the prover has spent its budget in vain.
    undecided: FxHashSet<(Id, Id)>,
}

impl<'a> Referee<'a> {
    pub fn new(
        arena: &'a mut Arena,
        root: Id,
        premise: Premise,
        prices: &'a Prices,
    ) -> Referee<'a> {
        Referee {
            root,
            cost: prices.of(arena, root),
            users: window::users(arena, root),
            samples: Samples::new(arena, root, premise),
            arena,
            prices,
            unproved: Vec::new(),
            premise,
            undecided: FxHashSet::default(),
        }
    }

    fn whole_with(&mut self, before: Id, after: Id) -> Id {
        substitute(self.arena, self.root, |id| (id == before).then_some(after))
    }

    /// Whether `after` may take the place of the part `before`, and makes the whole cheaper.
    pub fn judge(&mut self, before: Id, after: Id, effort: &mut Effort) -> Ruling {
        let after = self.arena.reinterpret(after, self.arena.scalar(before));
        let whole = self.whole_with(before, after);
        let cost = self.prices.of(self.arena, whole);
        effort.charge(64 * self.users.len() as u64);
        if cost >= self.cost || self.undecided.contains(&(before, after)) {
            return Ruling::Dismissed;
        }

        let is_whole = before == self.arena.under_sign_casts(self.root);
        let share = if is_whole {
            SHARE_OF_THE_WHOLE
        } else {
            SHARE_OF_A_PART
        };
        let mut ask = |left: Id, right: Id, condition: Option<Id>, assuming: Assumptions| {
            let claim = TypedClaim::new(self.arena.clone(), left, right, condition);
            effort.charge(8 * self.arena.size() as u64);
            effort.ask(&claim, assuming, effort.share(share), Values::Raw)
        };
        let mut assumes = Assumptions::NONE;
        let mut attempt = ask(before, after, self.premise.condition, assumes);
        if attempt.verdict != Verdict::Proved && !self.premise.assumptions.is_empty() {
            assumes = self.premise.assumptions;
            attempt = ask(self.premise.input, whole, self.premise.condition, assumes);
        }

        let Attempt { verdict, input, .. } = attempt;
        let is_well_tested = verdict == Verdict::Tested && self.tests_well(before, after);
        if verdict == Verdict::Proved || (is_well_tested && !effort.cancel.is_set()) {
            return Ruling::Passed(Improvement {
                before,
                after,
                verdict,
                assumes,
                cost,
            });
        }
        if verdict == Verdict::Refuted
            && let Some(row) = self
                .samples
                .add(self.arena, self.root, self.premise, &input)
        {
            return Ruling::Wrong(row);
        }
        if verdict == Verdict::Tested
            && !effort.cancel.is_set()
            && self.arena.count_operations(whole) <= LARGEST_UNPROVED
        {
            self.unproved.push(whole);
        }
        self.undecided.insert((before, after));
        Ruling::Dismissed
    }

    /// Whether two forms that differ would do so on many inputs. With a comparison, a division or a
    /// right shift, one input in billions may be the only one, and then nothing but a proof will do.
    fn tests_well(&self, before: Id, after: Id) -> bool {
        use Op::*;
        let arena = &*self.arena;
        let is_smooth = |&id: &Id| match arena.op(id) {
            Shl => arena.is_literal(arena.arg(id, 1)),
            Cast => arena.is_sign_cast(id),
            op => {
                arena.scalar(id).is_int()
                    && matches!(
                        op,
                        Const | Var | Add | Sub | Mul | Neg | Not | And | Or | Xor
                    )
            }
        };
        self.premise.is_empty() && arena.walk_all(&[before, after]).iter().all(is_smooth)
    }

    pub fn apply(&mut self, improvement: Improvement, effort: &mut Effort) {
        self.root = self.whole_with(improvement.before, improvement.after);
        self.cost = improvement.cost;
        self.users = window::users(self.arena, self.root);
        self.samples.evaluate(self.arena, self.root);
        effort.charge((self.users.len() * self.samples.rows()) as u64);
    }
}
