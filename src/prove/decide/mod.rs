//! Decides whether a formula can hold, with a portfolio of methods that share one budget.
//!
//! No method is best for every formula. Enumeration suits few input bits, SAT suits logic and
//! shifts, and arithmetic suits products and quotients, on which SAT is weak. So each gets a short
//! try, cheapest first, and SAT on the full circuit gets whatever effort is left. For
//! `(a: u64) % c => a & (c - 1) if popcount(c) == 1`, the first tries fail. Then the guard turns
//! out to leave `c` only 64 values, and each of those cases is easy.
//!
//! Effort is counted in solver conflicts, and other work is converted to them. Each method is
//! sound on its own, so the order and the shares decide only whether an answer is reached.

mod enumeration;
mod guards;

use super::arithmetic;
use super::cases::{Split, structural_split};
use super::circuit::{Bit, Blasted, Detail, blast};
use super::compute::holds;
use super::normal_form::{normalise, normalise_over_conjunctions};
use super::outcome::Method;
use super::sat::{Encoding, Satisfiability};
use super::settings::{Budget, Cancel};
use super::term::{Formula, Kind, Model};

/// An enumeration of so few operations is cheaper than building clauses.
const SMALL_ENUMERATION: u64 = 1 << 19;
const OPERATIONS_PER_CONFLICT: u64 = 1 << 13;
const GATES_PER_CONFLICT: usize = 40;
const TERMS_PER_CONFLICT: usize = 20;
/// The conflicts that a method's first try may take.
const SHORT_TRY: u64 = 1500;
/// The most case splits that may be nested.
const SPLIT_DEPTH_LIMIT: usize = 8;

#[derive(Clone, Debug)]
pub enum Answer {
    /// The formula holds for no input.
    Never(Method),
    /// It holds for this one.
    Holds(Model, Method),
    /// The solver's solution needs an uninterpreted function to have a value that it does not
    /// have. More work on the same circuit cannot tell more.
    Spurious,
    OutOfBudget,
}

impl Answer {
    pub fn is_decided(&self) -> bool {
        matches!(self, Answer::Never(_) | Answer::Holds(..))
    }

    fn unless_out_of_budget(self) -> Option<Answer> {
        match self {
            Answer::OutOfBudget => None,
            answer => Some(answer),
        }
    }
}

pub struct Decider<'a> {
    budget: Budget,
    cancel: Cancel<'a>,
    /// The conflicts that are left.
    effort: u64,
}

impl<'a> Decider<'a> {
    pub fn new(budget: Budget, cancel: Cancel<'a>) -> Decider<'a> {
        Decider {
            budget,
            cancel,
            effort: budget.conflicts,
        }
    }

    /// The conflicts that have been spent.
    pub fn spent(&self) -> u64 {
        self.budget.conflicts - self.effort
    }

    /// `abstraction` may give a simpler formula that holds for some input if this one does.
    pub fn decide(
        &mut self,
        formula: &Formula,
        abstraction: impl FnOnce() -> Option<Formula>,
    ) -> Answer {
        if formula.is_false() {
            return Answer::Never(Method::Structure);
        }
        let mut formula = normalise(formula);
        if let Some(answer) = self.decide_if_trivial(&formula) {
            return answer;
        }
        if let Some(mut merged) = normalise_over_conjunctions(&formula) {
            // A part that has turned out to be constant may be a mask.
            if let Some(again) = normalise_over_conjunctions(&merged) {
                merged = again;
            }
            if merged.is_false() {
                return Answer::Never(Method::Conjunctions);
            }
            if 4 * merged.size() <= 3 * formula.size() {
                formula = merged;
            }
        }
        if let Some(abstraction) = abstraction()
            && let Some(method) = self.rule_out_abstraction(&abstraction, &formula)
        {
            return Answer::Never(method);
        }

        let answer = self.solve(&formula, 0);
        if answer.is_decided() {
            return answer;
        }
        let last_resort = self.by_enumeration(&formula, self.budget.enumeration);
        last_resort.unwrap_or(answer)
    }

    /// The answer for a normalised formula that is false, or has very few inputs.
    fn decide_if_trivial(&mut self, formula: &Formula) -> Option<Answer> {
        if formula.is_false() {
            return Some(Answer::Never(Method::Polynomials));
        }
        self.by_enumeration(formula, SMALL_ENUMERATION)
    }

    /// The method that shows that `abstraction` never holds. That it holds would say nothing of
    /// `formula`, so it is tried only where it promises to be much easier.
    fn rule_out_abstraction(&mut self, abstraction: &Formula, formula: &Formula) -> Option<Method> {
        let is_a_quarter_smaller = 4 * abstraction.size() <= 3 * formula.size();
        if !is_a_quarter_smaller && !formula.has(Kind::is_costly) {
            return None;
        }
        let abstraction = normalise(abstraction);

        // The more it has shed, the less hope there is for the formula itself.
        let is_half_the_size = 2 * abstraction.size() <= formula.size();
        let quarter = self.effort / 4;
        let allowance = if is_half_the_size {
            3 * quarter
        } else {
            quarter
        };
        let answer = match self.decide_if_trivial(&abstraction) {
            Some(answer) => answer,
            None => self.within(allowance, |decider| decider.solve(&abstraction, 0)),
        };
        match answer {
            Answer::Never(method) => Some(method),
            _ => None,
        }
    }

    /// Runs `attempt` with no more than `allowance` of the effort.
    fn within<T>(&mut self, allowance: u64, attempt: impl FnOnce(&mut Self) -> T) -> T {
        let reserved = self.effort.saturating_sub(allowance);
        self.effort -= reserved;
        let result = attempt(self);
        self.effort += reserved;
        result
    }

    fn charge(&mut self, effort: u64) {
        self.effort = self.effort.saturating_sub(effort);
    }

    /// Decides a normalised formula, which is a case inside `depth` splits.
    fn solve(&mut self, formula: &Formula, depth: usize) -> Answer {
        if formula.has_real_numbers() {
            let answer = self.by_arithmetic(formula, self.effort);
            return answer.unwrap_or(Answer::OutOfBudget);
        }
        if formula.has(Kind::is_costly)
            && let Some(answer) = self.avoid_costly_circuits(formula, depth)
        {
            return answer;
        }
        if let Some(answer) = self.try_each_method(formula, depth) {
            return answer;
        }
        self.by_sat(formula, Detail::Full, self.effort)
    }

    /// The methods that need no circuit for a multiplier or a divider of two unknowns.
    fn avoid_costly_circuits(&mut self, formula: &Formula, depth: usize) -> Option<Answer> {
        let by_outline = self.by_sat(formula, Detail::Outline, SHORT_TRY.min(self.effort / 8));
        if by_outline.is_decided() {
            return Some(by_outline);
        }

        if formula.has(Kind::multiplies_integers)
            && let Some(answer) = self.by_arithmetic(formula, self.effort / 3)
        {
            return Some(answer);
        }

        if depth < SPLIT_DEPTH_LIMIT
            && let Some(split) = self.split_on_few_values(formula)
        {
            return Some(self.by_cases(formula, &split, depth));
        }
        None
    }

    /// Gives SAT, arithmetic, enumeration and cases each a part of the effort.
    fn try_each_method(&mut self, formula: &Formula, depth: usize) -> Option<Answer> {
        let structural = if depth < SPLIT_DEPTH_LIMIT {
            structural_split(formula)
        } else {
            None
        };
        // A shift by a constant is only wiring, so a count that can be split is not worth labour.
        let allowance = match structural {
            Some(Split::Bits { .. } | Split::Count(_)) => SHORT_TRY / 10,
            Some(Split::Value { .. }) | None => SHORT_TRY,
        };

        let by_sat = self.by_sat(formula, Detail::Full, allowance.min(self.effort / 2));
        if let Some(answer) = by_sat.unless_out_of_budget() {
            return Some(answer);
        }

        // With a product in it, the formula has had its turn at arithmetic.
        let adds = formula.has(|kind| matches!(kind, Kind::Add | Kind::Sub));
        if adds
            && !formula.has(Kind::multiplies_integers)
            && let Some(answer) = self.by_arithmetic(formula, allowance)
        {
            return Some(answer);
        }

        let operations = self.effort / 8 * OPERATIONS_PER_CONFLICT;
        if let Some(answer) = self.by_enumeration(formula, operations) {
            return Some(answer);
        }

        let by_cases = if depth == 0 {
            // The outermost split leaves a quarter of the effort for SAT's last try.
            let split = self.split_on_fixed_bits(formula).or(structural)?;
            let allowance = self.effort / 4 * 3;
            self.within(allowance, |decider| {
                decider.by_cases(formula, &split, depth)
            })
        } else {
            self.by_cases(formula, &structural?, depth)
        };
        by_cases.unless_out_of_budget()
    }

    fn by_cases(&mut self, formula: &Formula, split: &Split, depth: usize) -> Answer {
        for case in split.cases(formula) {
            self.charge(1 + (case.terms.size() / TERMS_PER_CONFLICT) as u64);
            if self.effort == 0 || (self.cancel)() {
                return Answer::OutOfBudget;
            }

            let case = normalise(&case);
            let answer = match self.decide_if_trivial(&case) {
                Some(answer) => answer,
                None => self.solve(&case, depth + 1),
            };
            if !matches!(answer, Answer::Never(_)) {
                return answer;
            }
        }
        Answer::Never(Method::Cases)
    }

    fn by_arithmetic(&mut self, formula: &Formula, allowance: u64) -> Option<Answer> {
        if !self.budget.has_arithmetic {
            return None;
        }
        let is_impossible = self.within(allowance, |decider| {
            arithmetic::is_impossible(formula, &mut decider.effort, decider.cancel)
        });
        if is_impossible {
            Some(Answer::Never(Method::Arithmetic))
        } else {
            None
        }
    }

    /// The solver gets `allowance`. Building the circuit is charged besides.
    fn by_sat(&mut self, formula: &Formula, detail: Detail, allowance: u64) -> Answer {
        let Some(blasted) = self.blast(formula, detail) else {
            return Answer::OutOfBudget;
        };
        if blasted.conditions.contains(&Bit::FALSE) {
            return Answer::Never(Method::Sat);
        }

        let mut encoding = Encoding::new(&blasted, &[], self.cancel);
        match self.within(allowance, |decider| encoding.solve(&mut decider.effort)) {
            Satisfiability::Undecided => return Answer::OutOfBudget,
            Satisfiability::Unsatisfiable => return Answer::Never(Method::Sat),
            Satisfiability::Satisfiable => {}
        }

        let mut model = Model::default();
        for input in &blasted.inputs {
            model.set(input.number, encoding.value(&input.bits));
        }
        if holds(&formula.terms, formula.root, &model) {
            Answer::Holds(model, Method::Sat)
        } else {
            Answer::Spurious
        }
    }

    /// The formula's circuit, if the budget has room for it.
    fn blast(&mut self, formula: &Formula, detail: Detail) -> Option<Blasted> {
        let affordable = (self.effort as usize).saturating_mul(GATES_PER_CONFLICT);
        let limit = self.budget.gates.min(affordable);
        let blasted = blast(formula, detail, |gates| gates > limit || (self.cancel)());

        let gates = match &blasted {
            Some(blasted) => blasted.circuit.gates().len(),
            None => limit,
        };
        self.charge((gates / GATES_PER_CONFLICT) as u64);
        blasted
    }
}
