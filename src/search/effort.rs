//! How much work a search may do, and who does it.
//!
//! Work is counted in units of about one operation on one value. A job is paid for before it is
//! shared out, and its results come back in order. So the answer is the same on every machine,
//! however many cores it has.

use crate::diagnostic::Cancel;
use crate::ir::Assumptions;
use crate::prove::{self, Attempt, Budget, Settings, Values};
use crate::rule::TypedClaim;
use std::sync::OnceLock;

/// What one of the prover's conflicts counts as. A search may do as much work as a proof.
const UNITS_PER_CONFLICT: u64 = 8_000;
/// What a proof takes for each node before its first conflict.
const UNITS_PER_NODE: u64 = 8_000;
/// Less work than this is not worth waking other threads for.
const WORTH_SHARING: u64 = 1_000_000;

/// Runs tasks, and tells the user how far the work is.
pub trait Crew: Sync {
    /// Calls `task` once with each number below `tasks`, in any order.
    fn share(&self, tasks: usize, task: &(dyn Fn(usize) + Sync)) {
        (0..tasks).for_each(task);
    }

    /// Shows that `percent` of the budget is spent, and what has been found so far.
    fn report(&self, _percent: u64, _status: &str) {}
}

/// One thread, which says nothing.
pub struct Alone;

impl Crew for Alone {}

pub struct Effort<'a> {
    /// The budget for one proof. The search's own is in proportion.
    pub budget: Budget,
    pub cancel: &'a Cancel,
    /// What [`Crew::report`] says has been found.
    pub status: String,
    crew: &'a dyn Crew,
    spent: u64,
    /// The value of `spent` at which the job in hand has to stop.
    limit: u64,
}

impl<'a> Effort<'a> {
    pub fn new(budget: Budget, crew: &'a dyn Crew, cancel: &'a Cancel) -> Effort<'a> {
        Effort {
            budget,
            cancel,
            status: String::new(),
            crew,
            spent: 0,
            limit: budget.conflicts * UNITS_PER_CONFLICT,
        }
    }

    /// All that the search may spend.
    pub fn total(&self) -> u64 {
        self.budget.conflicts * UNITS_PER_CONFLICT
    }

    pub fn left(&self) -> u64 {
        if self.cancel.is_set() {
            return 0;
        }
        self.limit.saturating_sub(self.spent)
    }

    pub fn is_spent(&self) -> bool {
        self.left() == 0
    }

    /// Counts work that has been done, or will be whatever it costs.
    pub fn charge(&mut self, units: u64) {
        let before = self.percent();
        self.spent = self.spent.saturating_add(units);
        if self.percent() != before {
            self.crew.report(self.percent(), &self.status);
        }
    }

    fn percent(&self) -> u64 {
        (self.spent / (self.total() / 100)).min(100)
    }

    /// Pays for a job if there is enough left, and says whether there was.
    pub fn affords(&mut self, units: u64) -> bool {
        let is_affordable = units <= self.left();
        if is_affordable {
            self.charge(units);
        }
        is_affordable
    }

    /// Runs `job` with no more than `allowance` of what is left.
    pub fn within<T>(&mut self, allowance: u64, job: impl FnOnce(&mut Self) -> T) -> T {
        let usual = self.limit;
        self.limit = usual.min(self.spent.saturating_add(allowance));
        let result = job(self);
        self.limit = usual;
        result
    }

    /// The result of each task, in order. `None` if their `units` are too many, or on Ctrl-C.
    pub fn map<T: Send + Sync>(
        &mut self,
        tasks: usize,
        units: u64,
        task: impl Fn(usize) -> T + Sync,
    ) -> Option<Vec<T>> {
        if !self.affords(units) {
            return None;
        }
        let results: Vec<OnceLock<T>> = (0..tasks).map(|_| OnceLock::new()).collect();
        let cancel = self.cancel;
        let run = |number: usize| {
            if !cancel.is_set() {
                results[number].get_or_init(|| task(number));
            }
        };
        let crew = if units < WORTH_SHARING {
            &Alone
        } else {
            self.crew
        };
        crew.share(tasks, &run);
        results.into_iter().map(OnceLock::into_inner).collect()
    }

    /// One part in `parts` of a proof's budget.
    pub fn share(&self, parts: u64) -> Budget {
        Budget {
            conflicts: self.budget.conflicts / parts,
            enumeration: self.budget.enumeration / parts,
            ..self.budget
        }
    }

    /// Puts `claim` to the prover, and pays for that.
    pub fn ask(
        &mut self,
        claim: &TypedClaim,
        assuming: Assumptions,
        budget: Budget,
        values: Values,
    ) -> Attempt {
        let is_cancelled = || self.cancel.is_set();
        let settings = Settings {
            cancel: &is_cancelled,
            ..Settings::new(budget)
        };
        let attempt = prove::attempt(claim, assuming, &settings, values);
        let nodes = claim.nodes().len() as u64;
        self.charge(nodes * UNITS_PER_NODE + attempt.conflicts * UNITS_PER_CONFLICT);
        attempt
    }
}
