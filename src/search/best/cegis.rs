//! The search of one window: enumerate, try on the samples, prove, and learn from each failure.
//!
//! A form that is right in the bank's rows and wrong in another shows that the rows tell too little,
//! and the right form may have been dropped as its twin. So that row is added, and the bank is built
//! again.

use super::candidates::{Candidate, Gatherer};
use super::goal::{Goal, Wrapper};
use super::referee::{Improvement, Referee, Ruling};
use super::rows::{self, MOST_ROWS};
use super::window::Window;
use crate::ir::Value;
use crate::search::Effort;
use crate::search::enumerate::{Bank, Gate, sort_of};

const MOST_RESTARTS: usize = 12;
/// The most rows that one restart adds.
const NEW_ROWS: usize = 10;
/// The most forms of one batch that are tried on all samples, and that go to the prover.
const MOST_TRIED: usize = 600;
const MOST_JUDGED: usize = 10;
/// Past this many operations, the forms that use a part twice are not all tried.
const MOST_EXHAUSTED: usize = 3;

/// What came of searching a window.
#[derive(Default)]
pub struct Outcome {
    pub improvement: Option<Improvement>,
    /// If there is none, no cheaper form has fewer operations than this.
    pub exhausted: usize,
    pub gates: Vec<Gate>,
}

pub struct Search<'a, 'r> {
    referee: &'a mut Referee<'r>,
    window: &'a Window,
    /// The last level of the bank that may be built.
    depth: usize,
    rows: Vec<usize>,
    /// The rows in which forms have failed since the bank was begun.
    misses: Vec<usize>,
    /// Whether a form that had to be ruled out has been passed over.
    has_gap: bool,
    outcome: Outcome,
}

pub fn search(
    referee: &mut Referee,
    window: &mut Window,
    depth: usize,
    effort: &mut Effort,
) -> Outcome {
    let scalar = referee.arena.scalar(window.target);
    for bits in rows::frequent_values(&referee.samples, window) {
        window.add_constant(referee.arena, Value::from_bits(scalar, bits.into()));
    }
    let mut search = Search {
        rows: rows::first_rows(referee.arena, &referee.samples, window),
        referee,
        window,
        depth,
        misses: Vec::new(),
        has_gap: false,
        outcome: Outcome::default(),
    };
    if search.rows.is_empty() {
        return search.outcome;
    }

    for restart in 0..=MOST_RESTARTS {
        let may_restart = restart < MOST_RESTARTS && search.rows.len() < MOST_ROWS;
        let wants_restart = search.round(may_restart, effort);
        if !wants_restart || effort.is_spent() {
            break;
        }
        for row in std::mem::take(&mut search.misses)
            .into_iter()
            .take(NEW_ROWS)
        {
            rows::add(&mut search.rows, row, MOST_ROWS);
        }
    }
    search.outcome
}

impl Search<'_, '_> {
    /// Builds a bank level by level, until a form is found. Returns whether to start again with more rows.
    fn round(&mut self, may_restart: bool, effort: &mut Effort) -> bool {
        let Referee {
            arena,
            samples,
            prices,
            ..
        } = &*self.referee;
        let prices = *prices;
        let target = self.window.target;
        let mut bank = self.window.bank(arena, samples, &self.rows, prices);
        let goal = Goal::new(
            sort_of(arena.scalar(target)),
            samples.values(arena, target, &self.rows),
        );
        let least_price = bank.gates.iter().map(|gate| gate.price).min().unwrap_or(0);
        let bound = self.window.bound;
        self.outcome.gates.clone_from(&bank.gates);
        self.has_gap = false;
        effort.charge(4 * samples.rows() as u64 + 256 * bank.gates.len() as u64);

        loop {
            let before = effort.left();
            let gatherer = Gatherer {
                bank: &bank,
                prices,
                bound,
            };
            let (mut candidates, is_complete) = gatherer.exhaustive(&goal, effort);
            candidates.extend(gatherer.joined(&goal, effort));
            if self.try_all(&gatherer, candidates, effort) {
                return false;
            }
            self.has_gap |= !is_complete;
            let operations = bank.depth() + 1;
            if !self.has_gap {
                let exhausted = operations.min(MOST_EXHAUSTED) + 1;
                self.outcome.exhausted = self.outcome.exhausted.max(exhausted);
            }

            // A restart repeats this level, and has to leave enough for the next.
            let can_repeat = may_restart && 4 * (before - effort.left()) < effort.left();
            if !self.misses.is_empty() && can_repeat {
                return true;
            }
            let may_gain = least_price * (operations as u64 + 1) < bound;
            if !may_gain {
                return false;
            }
            if bank.depth() == self.depth || !bank.grow(bound - least_price, effort) {
                self.try_wrappers(&bank, &goal, effort);
                return false;
            }
        }
    }

    fn try_wrappers(&mut self, bank: &Bank, goal: &Goal, effort: &mut Effort) {
        let gatherer = Gatherer {
            bank,
            prices: self.referee.prices,
            bound: self.window.bound,
        };
        for wrapper in Wrapper::all(bank, goal) {
            let candidates = gatherer.wrapped(goal, wrapper, effort);
            if self.try_all(&gatherer, candidates, effort) || effort.is_spent() {
                return;
            }
        }
    }

    /// Tries the cheapest first, and says whether one was passed.
    fn try_all(
        &mut self,
        gatherer: &Gatherer,
        mut candidates: Vec<Candidate>,
        effort: &mut Effort,
    ) -> bool {
        self.has_gap |= candidates.iter().any(|candidate| candidate.is_exhaustive);
        candidates.sort_by_key(|candidate| candidate.cost);
        let target = self.window.target;
        let mut judged = 0;
        for candidate in candidates.iter().take(MOST_TRIED) {
            // After a counterexample, a form with holes may fit again with other constants.
            while judged < MOST_JUDGED && !effort.cancel.is_set() {
                let referee = &mut *self.referee;
                effort.charge(4 * referee.samples.rows() as u64);
                let form =
                    match gatherer.confirm(candidate, target, referee.arena, &referee.samples) {
                        Ok(form) => form,
                        Err(miss) => {
                            miss.into_iter()
                                .for_each(|row| rows::add(&mut self.misses, row, NEW_ROWS));
                            break;
                        }
                    };
                let after = form.build(gatherer.bank, referee.arena, referee.prices);
                judged += 1;
                match referee.judge(target, after, effort) {
                    Ruling::Passed(improvement) => {
                        self.outcome.improvement = Some(improvement);
                        return true;
                    }
                    Ruling::Wrong(row) => self.misses.insert(0, row),
                    Ruling::Dismissed if effort.is_spent() => return false,
                    Ruling::Dismissed => break,
                }
            }
        }
        false
    }
}
