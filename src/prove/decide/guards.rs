//! Finds case splits in a formula's guards, by model enumeration with blocking clauses.
//!
//! A guard is a cheap condition on one input alone, such as `popcount(c) == 1`. To list the values
//! that it allows, the solver is asked for one, that value is forbidden by a blocking clause, and
//! the solver is asked again until there is none. If the list is short, each value is a case, in
//! which a costly operation on that input has a constant operand.
//!
//! A guard may instead allow many values and fix many bits: a float that is a power of two has a
//! fraction of zero. Those bits are its backbone. Either way, the split is made only once the
//! solver has shown that no other value meets the guard.

use super::{Decider, SHORT_TRY};
use crate::prove::cases::{Split, under_costly_operations};
use crate::prove::circuit::{Bits, Detail};
use crate::prove::sat::{Encoding, Satisfiability};
use crate::prove::term::{Formula, Kind, Term, mask};
use rustc_hash::FxHashMap;

/// The most values that an input is split into: enough for the powers of two of either sign.
const VALUE_LIMIT: usize = 130;
/// A backbone of fewer bits is not worth a split.
const LEAST_FIXED_BITS: u32 = 8;
const GUARD_LIMIT: usize = 4;

struct Guard {
    input: Term,
    /// All of the formula's conjuncts that are about that input alone.
    condition: Formula,
}

/// A solver that holds a guard, and the wires of the guard's input.
struct GuardSolver<'a> {
    encoding: Encoding<'a>,
    input: Bits,
}

impl<'a> Decider<'a> {
    /// A split on the input to which a guard leaves the fewest values, if those are few.
    pub(super) fn split_on_few_values(&mut self, formula: &Formula) -> Option<Split> {
        let mut candidates = Vec::new();
        for guard in guards(formula) {
            let Some(mut solver) = self.solver_for(&guard) else {
                continue;
            };
            let found = self.within(4 * SHORT_TRY, |decider| {
                solver.every_value(&mut decider.effort)
            });
            if let Some(values) = found {
                candidates.push((guard.input, values));
            }
        }

        let fewest = candidates
            .into_iter()
            .min_by_key(|(_, values)| values.len());
        fewest.map(|(term, values)| Split::Value { term, values })
    }

    /// A split with one case, for the first input of which a guard fixes many bits.
    pub(super) fn split_on_fixed_bits(&mut self, formula: &Formula) -> Option<Split> {
        for guard in guards(formula) {
            let Some(mut solver) = self.solver_for(&guard) else {
                continue;
            };
            let found = self.within(SHORT_TRY, |decider| solver.backbone(&mut decider.effort));
            if let Some(backbone) = found {
                return Some(Split::Bits {
                    input: guard.input,
                    mask: backbone.mask,
                    values: vec![backbone.value],
                });
            }
        }
        None
    }

    fn solver_for(&mut self, guard: &Guard) -> Option<GuardSolver<'a>> {
        let mut blasted = self.blast(&guard.condition, Detail::Full)?;
        let input = blasted.inputs.pop()?.bits;
        let encoding = Encoding::new(&blasted, &input, self.cancel);
        Some(GuardSolver { encoding, input })
    }
}

/// The bits that are the same in every value that meets a guard.
struct Backbone {
    mask: u64,
    value: u64,
}

impl GuardSolver<'_> {
    /// Every value that meets the guard, if they are few.
    fn every_value(&mut self, effort: &mut u64) -> Option<Vec<u64>> {
        let mut values = Vec::new();
        loop {
            match self.encoding.solve(effort) {
                Satisfiability::Unsatisfiable => return Some(values),
                Satisfiability::Satisfiable if values.len() < VALUE_LIMIT => {}
                Satisfiability::Satisfiable | Satisfiability::Undecided => return None,
            }
            let value = self.encoding.value(&self.input);
            self.encoding.block(&self.input, value, u64::MAX);
            values.push(value);
        }
    }

    /// Takes one value, and keeps asking for another that differs from it in a bit that has not
    /// differed yet. When there is none, those bits are fixed.
    fn backbone(&mut self, effort: &mut u64) -> Option<Backbone> {
        if self.encoding.solve(effort) != Satisfiability::Satisfiable {
            return None;
        }
        let first = self.encoding.value(&self.input);

        let mut unchanged = mask(self.input.len() as u32);
        while unchanged.count_ones() >= LEAST_FIXED_BITS {
            self.encoding.block(&self.input, first, unchanged);
            match self.encoding.solve(effort) {
                Satisfiability::Satisfiable => {
                    let changed = self.encoding.value(&self.input) ^ first;
                    unchanged &= !changed;
                }
                Satisfiability::Unsatisfiable => {
                    return Some(Backbone {
                        mask: unchanged,
                        value: first & unchanged,
                    });
                }
                Satisfiability::Undecided => return None,
            }
        }
        None
    }
}

/// The guards of the first few inputs that a costly operation depends on.
fn guards(formula: &Formula) -> Vec<Guard> {
    let supports = supports(formula);
    let mut conjuncts_about = FxHashMap::<Term, Vec<Term>>::default();
    for conjunct in formula.terms.conjuncts(formula.root) {
        if let Support::OneInput(input) = supports[conjunct.index()] {
            conjuncts_about.entry(input).or_default().push(conjunct);
        }
    }

    let mut guards = Vec::new();
    for input in under_costly_operations(formula) {
        if guards.len() == GUARD_LIMIT {
            break;
        }
        if let Some(conjuncts) = conjuncts_about.remove(&input) {
            let mut terms = formula.terms.clone();
            let root = terms.all(conjuncts);
            let condition = Formula { terms, root };
            guards.push(Guard { input, condition });
        }
    }
    guards
}

/// What a term depends on.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Support {
    NoInput,
    OneInput(Term),
    /// Several inputs, or a costly operation. Such a term is no guard.
    TooMuch,
}

impl Support {
    fn join(self, other: Support) -> Support {
        match (self, other) {
            (Support::NoInput, only) | (only, Support::NoInput) => only,
            _ if self == other => self,
            _ => Support::TooMuch,
        }
    }
}

/// The support of each term, by its index.
fn supports(formula: &Formula) -> Vec<Support> {
    let mut supports = vec![Support::NoInput; formula.terms.size()];
    for term in formula.cone() {
        let node = &formula.terms[term];
        let mut support = match node.kind {
            Kind::Input(_) => Support::OneInput(term),
            kind if kind.is_costly() => Support::TooMuch,
            _ => Support::NoInput,
        };
        for arg in &node.args {
            support = support.join(supports[arg.index()]);
        }
        supports[term.index()] = support;
    }
    supports
}
