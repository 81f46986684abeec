//! The embedded SAT solver, with a budget that counts work.
//!
//! The solver is batsat, which uses conflict-driven clause learning (CDCL): it guesses a variable,
//! propagates what follows, and from each conflict learns a clause that rules the mistake out.
//! Conflicts and propagations are the same on every machine, so they are what is charged.

mod tseitin;

pub use tseitin::Encoding;

use super::settings::Cancel;
use batsat::{Callbacks, ClauseKind, Lit, SolverInterface, lbool};

/// In a large circuit a conflict takes longer, so this many propagations count as one more.
const PROPAGATIONS_PER_CONFLICT: u64 = 400;
/// The most conflicts between two looks at the count of propagations.
const CONFLICTS_PER_SLICE: u64 = 3000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Satisfiability {
    Satisfiable,
    Unsatisfiable,
    /// The budget ran out, or the work was cancelled.
    Undecided,
}

/// A variable, and the value of it that makes the literal true.
#[derive(Clone, Copy)]
struct Literal {
    variable: u32,
    value: bool,
}

/// Stops batsat after some conflicts, or when the user cancels.
struct Limit<'a> {
    conflicts_left: u64,
    cancel: Cancel<'a>,
    is_cancelled: bool,
}

impl Callbacks for Limit<'_> {
    fn on_new_clause(&mut self, _: &[Lit], kind: ClauseKind) {
        // The solver learns one clause from each conflict.
        if matches!(kind, ClauseKind::Learnt) {
            self.conflicts_left = self.conflicts_left.saturating_sub(1);
            self.is_cancelled |= (self.cancel)();
        }
    }

    fn stop(&self) -> bool {
        self.conflicts_left == 0 || self.is_cancelled
    }
}

/// All that the prover needs of batsat.
struct Solver<'a> {
    batsat: batsat::Solver<Limit<'a>>,
    /// Room for the clause that is being added.
    clause: Vec<Lit>,
}

impl<'a> Solver<'a> {
    fn new(cancel: Cancel<'a>) -> Solver<'a> {
        let limit = Limit {
            conflicts_left: 0,
            cancel,
            is_cancelled: false,
        };
        Solver {
            batsat: batsat::Solver::new(Default::default(), limit),
            clause: Vec::new(),
        }
    }

    fn add_clause(&mut self, literals: impl Iterator<Item = Literal>) {
        self.clause.clear();
        for literal in literals {
            let variable = self.batsat.var_of_int(literal.variable);
            self.clause.push(Lit::new(variable, literal.value));
        }
        self.batsat.add_clause_reuse(&mut self.clause);
    }

    /// Takes from `effort` the conflicts that it uses.
    fn solve(&mut self, effort: &mut u64) -> Satisfiability {
        // Propagations are charged only after a slice, so a slice gets a part of what is left.
        while *effort > 0 && !self.batsat.cb().is_cancelled {
            let work_before = self.work();
            self.batsat.cb_mut().conflicts_left = effort.div_ceil(3).min(CONFLICTS_PER_SLICE);
            let answer = self.batsat.solve_limited(&[]);
            *effort = effort.saturating_sub(self.work() - work_before + 1);

            if answer == lbool::TRUE {
                return Satisfiability::Satisfiable;
            }
            if answer == lbool::FALSE {
                return Satisfiability::Unsatisfiable;
            }
        }
        Satisfiability::Undecided
    }

    fn work(&self) -> u64 {
        self.batsat.num_conflicts() + self.batsat.num_propagations() / PROPAGATIONS_PER_CONFLICT
    }

    /// A variable's value in the last solution.
    fn value(&self, variable: u32) -> bool {
        self.batsat.get_model().get(variable as usize) == Some(&lbool::TRUE)
    }
}
