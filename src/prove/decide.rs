//! Decides whether a formula can hold, by the cheapest method that can tell.

use super::arithmetic;
use super::cases::{self, Split, is_costly};
use super::circuit::{Bit, Bits, Blasted, Detail, blast};
use super::compute::{Batch, ROWS, holds};
use super::normal::normalise;
use super::outcome::Method;
use super::sat::{Batsat, Encoding, Sat};
use super::settings::{Budget, Cancel};
use super::term::{Formula, Kind, Model, REAL, mask};

/// Enumerations of so few operations are cheaper than building clauses.
const SMALL_ENUMERATION: u64 = 1 << 19;
/// The operations of an enumeration that count as one conflict.
const OPERATIONS_A_CONFLICT: u64 = 1 << 13;
const GATES_A_CONFLICT: usize = 40;
const TERMS_A_CONFLICT: usize = 20;
/// The conflicts that a first look may take.
const GLANCE: u64 = 1500;
/// An input with no more values than this is tried at each: enough for the powers of two of either sign.
const FEW_VALUES: usize = 130;
const MANY_BITS: u32 = 8;
const SPLIT_DEPTH: usize = 8;

#[derive(Clone, Debug)]
pub enum Answer {
    Never(Method),
    Holds(Model, Method),
    /// It holds for some meaning of the unknown functions, so no work on the circuit can tell more.
    Unsure,
    OutOfBudget,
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

    /// `general` gives a formula that holds for some input if this one does, and may be easier to rule out.
    pub fn decide(
        &mut self,
        formula: &Formula,
        general: impl FnOnce() -> Option<Formula>,
    ) -> Answer {
        if formula.is_false() {
            return Answer::Never(Method::Structure);
        }
        let formula = normalise(formula);
        if let Some(answer) = self.at_sight(&formula) {
            return answer;
        }
        if let Some(general) = general().filter(|general| {
            4 * general.cone().len() <= 3 * formula.cone().len() || formula.has(is_costly)
        }) {
            let general = normalise(&general);
            // The more it has shed, the less hope there is for the formula itself.
            let is_far_smaller = 2 * general.cone().len() <= formula.cone().len();
            let allowance = self.effort / 4 * if is_far_smaller { 3 } else { 1 };
            let answer = self
                .at_sight(&general)
                .unwrap_or_else(|| self.within(allowance, |this| this.solve(&general, 0)));
            if let Answer::Never(_) = answer {
                return answer;
            }
        }
        match self.solve(&formula, 0) {
            open @ (Answer::Unsure | Answer::OutOfBudget) => self
                .enumerate(&formula, self.budget.enumeration)
                .unwrap_or(open),
            answer => answer,
        }
    }

    fn at_sight(&mut self, normal: &Formula) -> Option<Answer> {
        if normal.is_false() {
            Some(Answer::Never(Method::Polynomials))
        } else {
            self.enumerate(normal, SMALL_ENUMERATION)
        }
    }

    /// Runs `attempt` with no more than `allowance` of the effort.
    fn within<T>(&mut self, allowance: u64, attempt: impl FnOnce(&mut Self) -> T) -> T {
        let kept = self.effort.saturating_sub(allowance);
        self.effort -= kept;
        let result = attempt(self);
        self.effort += kept;
        result
    }

    fn charge(&mut self, effort: u64) {
        self.effort = self.effort.saturating_sub(effort);
    }

    fn solve(&mut self, formula: &Formula, depth: usize) -> Answer {
        if formula.has(|node| node.width == REAL) {
            return self
                .by_arithmetic(formula, self.effort)
                .unwrap_or(Answer::OutOfBudget);
        }
        self.try_each_method(formula, depth)
            .unwrap_or_else(|| self.by_sat(formula, Detail::Full, self.effort))
    }

    fn try_each_method(&mut self, formula: &Formula, depth: usize) -> Option<Answer> {
        let settled = |answer: Answer| (!matches!(answer, Answer::OutOfBudget)).then_some(answer);
        let multiplies = formula.has(|node| node.kind.multiplies_integers());
        if formula.has(is_costly) {
            if let answer @ (Answer::Never(_) | Answer::Holds(..)) =
                self.by_sat(formula, Detail::Outline, GLANCE.min(self.effort / 8))
            {
                return Some(answer);
            }
            if multiplies && let Some(answer) = self.by_arithmetic(formula, self.effort / 3) {
                return Some(answer);
            }
            if depth < SPLIT_DEPTH
                && let Some(split) = self.few_valued_input(formula)
            {
                return Some(self.by_cases(formula, &split, depth));
            }
        }
        // Shifts by constants are only wires, so a solver should not labour at a count that can be split.
        let split = cases::structural_split(formula).filter(|_| depth < SPLIT_DEPTH);
        let glance = if matches!(split, Some(Split::Bits(..) | Split::Count(_))) {
            GLANCE / 10
        } else {
            GLANCE
        };
        let adds = formula.has(|node| matches!(node.kind, Kind::Add | Kind::Sub));
        settled(self.by_sat(formula, Detail::Full, glance.min(self.effort / 2)))
            .or_else(|| (adds && !multiplies).then(|| self.by_arithmetic(formula, glance))?)
            .or_else(|| self.enumerate(formula, self.effort / 8 * OPERATIONS_A_CONFLICT))
            .or_else(|| {
                let fixed = (depth == 0)
                    .then(|| self.input_with_fixed_bits(formula))
                    .flatten();
                let split = fixed.or(split)?;
                let allowance = if depth == 0 {
                    self.effort / 4 * 3
                } else {
                    self.effort
                };
                settled(self.within(allowance, |this| this.by_cases(formula, &split, depth)))
            })
    }

    fn by_cases(&mut self, formula: &Formula, split: &Split, depth: usize) -> Answer {
        for case in split.cases(formula) {
            self.charge((1 + case.terms.size() / TERMS_A_CONFLICT) as u64);
            if self.effort == 0 || (self.cancel)() {
                return Answer::OutOfBudget;
            }
            let case = normalise(&case);
            match self
                .at_sight(&case)
                .unwrap_or_else(|| self.solve(&case, depth + 1))
            {
                Answer::Never(_) => {}
                answer => return answer,
            }
        }
        Answer::Never(Method::Cases)
    }

    fn by_arithmetic(&mut self, formula: &Formula, allowance: u64) -> Option<Answer> {
        let is_impossible = self.within(allowance, |this| {
            arithmetic::is_impossible(formula, &mut this.effort, this.cancel)
        });
        is_impossible.then_some(Answer::Never(Method::Arithmetic))
    }

    /// Tries every input, if that takes no more than `limit` operations.
    fn enumerate(&mut self, formula: &Formula, limit: u64) -> Option<Answer> {
        let inputs = formula.terms.inputs(formula.root);
        let total_bits: u64 = inputs.iter().map(|&(_, width)| u64::from(width)).sum();
        if total_bits > 40 || formula.has(|node| node.width == REAL) {
            return None;
        }
        let mut batch = Batch::new(&formula.terms, &[formula.root]);
        let operations = batch
            .cost()
            .checked_mul(1 << total_bits)
            .filter(|&cost| cost <= limit.min(self.budget.enumeration))?;
        self.charge(operations / OPERATIONS_A_CONFLICT);
        // Each input is a field of the counter.
        let mut fields = vec![
            (0, 0);
            inputs
                .iter()
                .map(|(number, _)| number + 1)
                .max()
                .unwrap_or(0)
        ];
        let mut offset = 0;
        for (number, width) in inputs {
            fields[number] = (offset, mask(width));
            offset += width;
        }
        for first in (0..1u64 << total_bits).step_by(ROWS) {
            if first.is_multiple_of(1 << 12) && (self.cancel)() {
                return None;
            }
            batch.run(|number, row| (first + row as u64) >> fields[number].0 & fields[number].1);
            if let Some(row) = batch.rows_where(formula.root).next() {
                return Some(Answer::Holds(batch.model(row), Method::Enumeration));
            }
        }
        Some(Answer::Never(Method::Enumeration))
    }

    fn circuit(&mut self, formula: &Formula, detail: Detail) -> Option<Blasted> {
        let limit = self
            .budget
            .gates
            .min((self.effort as usize).saturating_mul(GATES_A_CONFLICT));
        let blasted = blast(formula, detail, |gates| gates > limit || (self.cancel)());
        self.charge(
            (blasted
                .as_ref()
                .map_or(limit, |blasted| blasted.circuit.gates().len())
                / GATES_A_CONFLICT) as u64,
        );
        blasted
    }

    fn by_sat(&mut self, formula: &Formula, detail: Detail, allowance: u64) -> Answer {
        let Some(Blasted {
            circuit,
            conditions,
            inputs,
            ..
        }) = self.circuit(formula, detail)
        else {
            return Answer::OutOfBudget;
        };
        if conditions.contains(&Bit::FALSE) {
            return Answer::Never(Method::Sat);
        }
        let mut encoding = Encoding::new(Batsat::new(self.cancel), &circuit, &conditions, &[]);
        match self.within(allowance, |this| encoding.solver.solve(&mut this.effort)) {
            None => Answer::OutOfBudget,
            Some(false) => Answer::Never(Method::Sat),
            Some(true) => {
                let model = inputs
                    .iter()
                    .map(|(number, bits)| (*number, encoding.value(bits)))
                    .collect();
                if holds(&formula.terms, formula.root, &model) {
                    Answer::Holds(model, Method::Sat)
                } else {
                    Answer::Unsure
                }
            }
        }
    }

    fn few_valued_input(&mut self, formula: &Formula) -> Option<Split> {
        let found = cases::guarded_inputs(formula)
            .into_iter()
            .filter_map(|(input, guard)| Some((input, self.values_meeting(&guard)?)));
        found
            .min_by_key(|(_, values)| values.len())
            .map(|(input, values)| Split::Value(input, values))
    }

    /// Every value of its one input for which `guard` holds, if they are few.
    fn values_meeting(&mut self, guard: &Formula) -> Option<Vec<u64>> {
        let ((mut encoding, bits), mut values) = (self.encode_guard(guard)?, Vec::new());
        self.within(4 * GLANCE, |this| {
            while encoding.solver.solve(&mut this.effort)? {
                if values.len() == FEW_VALUES {
                    return None;
                }
                let value = encoding.value(&bits);
                values.push(value);
                encoding.demand_any(&differing(&bits, value, u64::MAX));
            }
            Some(values)
        })
    }

    /// An input of which a guard fixes many bits, as that of a float that is a power of two does.
    fn input_with_fixed_bits(&mut self, formula: &Formula) -> Option<Split> {
        cases::guarded_inputs(formula)
            .into_iter()
            .find_map(|(input, guard)| {
                let (mut encoding, bits) = self.encode_guard(&guard)?;
                self.within(GLANCE, |this| {
                    encoding
                        .solver
                        .solve(&mut this.effort)
                        .filter(|&has_value| has_value)?;
                    let (first, mut fixed) = (encoding.value(&bits), mask(bits.len() as u32));
                    while fixed.count_ones() >= MANY_BITS {
                        encoding.demand_any(&differing(&bits, first, fixed));
                        if !encoding.solver.solve(&mut this.effort)? {
                            return Some(Split::Bits(input, fixed, vec![first & fixed]));
                        }
                        fixed &= !(encoding.value(&bits) ^ first);
                    }
                    None
                })
            })
    }

    /// A solver that holds `guard`, and the bits of its one input.
    fn encode_guard(&mut self, guard: &Formula) -> Option<(Encoding<Batsat<'a>>, Bits)> {
        let Blasted {
            circuit,
            conditions,
            mut inputs,
            ..
        } = self.circuit(guard, Detail::Full)?;
        let (_, bits) = inputs.pop()?;
        Some((
            Encoding::new(Batsat::new(self.cancel), &circuit, &conditions, &bits),
            bits,
        ))
    }
}

/// For each bit that `mask` selects, the condition that it differs from that of `value`.
fn differing(bits: &Bits, value: u64, mask: u64) -> Bits {
    let selected = bits.iter().zip(0..).filter(|(_, at)| mask >> at & 1 == 1);
    selected
        .map(|(bit, at)| bit.negated_if(value >> at & 1 == 1))
        .collect()
}
