//! One path through a formula's forks, and the depth-first search over all of them.
//!
//! No state is saved at a fork. The search keeps only which branch was taken at each, and the next
//! path starts again from the root and replays those choices. With two forks of two branches, the
//! paths are `[0, 0]`, `[0, 1]`, `[1, 0]` and `[1, 1]`. Following a path is deterministic, so the
//! same choices always lead to the same forks.

use super::Polynomial;
use super::facts::{Fact, Facts};
use super::integers::KnownIntegers;
use super::reals::KnownReals;
use crate::prove::settings::Cancel;
use crate::prove::term::{Kind, Sign, Term, Terms};
use rustc_hash::FxHashMap;
use std::cmp::Ordering;

/// The search gives up at a product of polynomials that is larger than this.
const PRODUCT_SIZE_LIMIT: u64 = 20_000;

/// Why a path ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    /// No input both takes this path and makes the formula true.
    Closed,
    /// The work ran out, or no contradiction was found.
    GaveUp,
}

/// A value on a path that goes on, or why the path ends.
pub type Step<T> = Result<T, Stop>;

struct Fork {
    taken: usize,
    branches: usize,
}

/// What lasts from one path to the next.
pub struct Exploration<'a> {
    /// The choices that the next path starts with. Past them, it takes each first branch.
    forks: Vec<Fork>,
    pub work: u64,
    work_limit: u64,
    cancel: Cancel<'a>,
}

impl<'a> Exploration<'a> {
    pub fn new(work_limit: u64, cancel: Cancel<'a>) -> Exploration<'a> {
        Exploration {
            forks: Vec::new(),
            work: 0,
            work_limit,
            cancel,
        }
    }

    /// Moves to the next branch of the last fork that has one. False if no fork has.
    pub fn backtrack(&mut self) -> bool {
        while let Some(fork) = self.forks.last_mut() {
            if fork.taken + 1 < fork.branches {
                fork.taken += 1;
                return true;
            }
            self.forks.pop();
        }
        false
    }
}

pub struct Path<'a, 'cancel> {
    pub terms: &'a Terms,
    /// How bits are read where either sign would do.
    pub usual_sign: Sign,
    /// The path condition: all that has been assumed so far.
    pub facts: Facts,
    pub integers: KnownIntegers,
    pub reals: KnownReals,
    truths: FxHashMap<Term, bool>,
    exploration: &'a mut Exploration<'cancel>,
    forks_passed: usize,
}

impl<'a, 'cancel> Path<'a, 'cancel> {
    pub fn new(
        terms: &'a Terms,
        usual_sign: Sign,
        exploration: &'a mut Exploration<'cancel>,
    ) -> Self {
        Path {
            terms,
            usual_sign,
            facts: Facts::default(),
            integers: KnownIntegers::default(),
            reals: KnownReals::default(),
            truths: FxHashMap::default(),
            exploration,
            forks_passed: 0,
        }
    }

    /// Follows the path to its end, for the formula `root`.
    pub fn follow(&mut self, root: Term) -> Stop {
        match self.truth(root) {
            Ok(true) => self.seek_contradiction(),
            Ok(false) => Stop::Closed,
            Err(stop) => stop,
        }
    }

    /// Inequalities can be multiplied only where signs are known. So this forks on one sign after
    /// another, until there is a contradiction or no sign is left to try.
    fn seek_contradiction(&mut self) -> Stop {
        let mut tried = Vec::new();
        loop {
            let work = &mut self.exploration.work;
            let Ok(unknown_signs) = self.facts.check_with_products(work) else {
                return Stop::Closed;
            };
            let untried = unknown_signs.iter().find(|value| !tried.contains(*value));

            let forked = if let Some(value) = self.facts.take_disequality() {
                self.sign_of_nonzero(&value)
            } else if let Some(value) = untried {
                tried.push(value.clone());
                self.sign_of(value)
            } else {
                return Stop::GaveUp;
            };
            if let Err(stop) = forked {
                return stop;
            }
        }
    }

    pub fn charge(&mut self, work: u64) -> Step<()> {
        let exploration = &mut *self.exploration;
        exploration.work += work;
        if exploration.work > exploration.work_limit || (exploration.cancel)() {
            return Err(Stop::GaveUp);
        }
        Ok(())
    }

    /// Assumes the facts of one branch, and gives that branch's outcome. Together the branches
    /// have to cover every case.
    pub fn fork<T>(&mut self, mut branches: Vec<Branch<T>>) -> Step<T> {
        let facts = branches.iter().flat_map(|branch| &branch.facts);
        let size: u64 = facts.map(|fact| fact.polynomial.size()).sum();
        self.charge(size + 1)?;

        let is_excluded = |fact: &Fact| self.facts.plainly_excludes(fact);
        branches.retain(|branch| !branch.facts.iter().any(is_excluded));
        if branches.is_empty() {
            return Err(Stop::Closed);
        }
        let has_choice = branches.len() > 1;
        let taken = if has_choice {
            self.choose(branches.len())
        } else {
            0
        };

        // An earlier path has already checked all but the last of the recorded choices.
        let branch = branches.swap_remove(taken);
        let is_new = has_choice && self.forks_passed == self.exploration.forks.len();
        let needs_check = is_new && !branch.facts.is_empty();
        for fact in branch.facts {
            self.facts.add(fact);
        }
        if needs_check && self.facts.check(&mut self.exploration.work).is_err() {
            return Err(Stop::Closed);
        }
        Ok(branch.outcome)
    }

    /// The recorded choice at the next fork, or the first branch of a new one.
    fn choose(&mut self, branches: usize) -> usize {
        let forks = &mut self.exploration.forks;
        if self.forks_passed == forks.len() {
            forks.push(Fork { taken: 0, branches });
        }
        let taken = forks[self.forks_passed].taken;
        self.forks_passed += 1;
        taken
    }

    pub fn is_less(&mut self, a: &Polynomial, b: &Polynomial) -> Step<bool> {
        self.fork(vec![
            Branch::new([Fact::at_most(b, a)], false),
            Branch::new([Fact::less(a, b)], true),
        ])
    }

    pub fn is_negative(&mut self, value: &Polynomial) -> Step<bool> {
        self.is_less(value, &Polynomial::zero())
    }

    pub fn is_zero(&mut self, value: &Polynomial) -> Step<bool> {
        self.fork(vec![
            Branch::new([Fact::nonzero(value.clone())], false),
            Branch::new([Fact::zero(value.clone())], true),
        ])
    }

    /// How `value` compares with zero.
    pub fn sign_of(&mut self, value: &Polynomial) -> Step<Ordering> {
        self.fork(vec![
            Branch::new([Fact::positive(value.clone())], Ordering::Greater),
            Branch::new([Fact::positive(-value)], Ordering::Less),
            Branch::new([Fact::zero(value.clone())], Ordering::Equal),
        ])
    }

    /// The same for a value that is known not to be zero.
    pub fn sign_of_nonzero(&mut self, value: &Polynomial) -> Step<Ordering> {
        self.fork(vec![
            Branch::new([Fact::positive(value.clone())], Ordering::Greater),
            Branch::new([Fact::positive(-value)], Ordering::Less),
        ])
    }

    pub fn product(&mut self, a: &Polynomial, b: &Polynomial) -> Step<Polynomial> {
        let size = a.size() * b.size();
        self.charge(size)?;
        if size > PRODUCT_SIZE_LIMIT {
            return Err(Stop::GaveUp);
        }
        Ok(a * b)
    }

    /// Whether the condition `term` holds on this path.
    pub fn truth(&mut self, term: Term) -> Step<bool> {
        if let Some(&known) = self.truths.get(&term) {
            return Ok(known);
        }
        self.charge(1)?;

        let node = &self.terms[term];
        let truth = match (node.kind, &node.args[..]) {
            (Kind::Const(bits), _) => bits == 1,
            (Kind::Not, &[a]) => !self.truth(a)?,
            (Kind::And, &[a, b]) => self.truth(a)? && self.truth(b)?,
            (Kind::Or, &[a, b]) => self.truth(a)? || self.truth(b)?,
            (Kind::Xor, &[a, b]) => self.truth(a)? != self.truth(b)?,
            (Kind::Select, _) => {
                let arm = self.chosen_arm(term)?;
                self.truth(arm)?
            }
            (Kind::Eq, &[a, b]) => self.integers_are_equal(a, b)?,
            (Kind::Less(sign), &[a, b]) => self.integer_is_less(sign, a, b)?,
            (Kind::ProductFits, &[a, b]) => self.product_fits(a, b)?,
            (Kind::FLess, &[a, b]) if self.terms.is_real(a) => self.real_is_less(a, b)?,
            (Kind::FEq | Kind::FSame, &[a, b]) if self.terms.is_real(a) => {
                self.reals_are_equal(a, b)?
            }
            // Any other condition may go either way, and gives no fact.
            _ => self.fork(vec![Branch::new([], false), Branch::new([], true)])?,
        };
        self.truths.insert(term, truth);
        Ok(truth)
    }

    pub fn chosen_arm(&mut self, select: Term) -> Step<Term> {
        let args = &self.terms[select].args;
        if self.truth(args[0])? {
            Ok(args[1])
        } else {
            Ok(args[2])
        }
    }
}

/// One way on from a fork: what it assumes, and what the fork then answers.
pub struct Branch<T> {
    facts: Vec<Fact>,
    outcome: T,
}

impl<T> Branch<T> {
    pub fn new(facts: impl Into<Vec<Fact>>, outcome: T) -> Branch<T> {
        Branch {
            facts: facts.into(),
            outcome,
        }
    }
}
