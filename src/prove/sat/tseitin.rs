//! The Tseitin encoding, which turns a circuit into clauses.
//!
//! A SAT solver takes conjunctive normal form: a list of clauses, each an "or" of variables and
//! negated variables. Multiplying a circuit out to that form can take exponentially many clauses.
//! Instead each gate gets a variable of its own, and a few clauses that tie it to its operands.
//! `out = a & b` becomes `(!out | a)`, `(!out | b)` and `(out | !a | !b)`.
//!
//! The clauses grow in proportion to the gates, and have a solution exactly when some input makes
//! the circuit's conditions true. Gates that no condition depends on are left out.

use super::{Literal, Satisfiability, Solver};
use crate::prove::circuit::{Bit, Blasted, Gate};
use crate::prove::settings::Cancel;

/// A solver that holds the clauses of a circuit.
pub struct Encoding<'a> {
    solver: Solver<'a>,
    /// The variable of each gate that is encoded.
    variables: Vec<Option<u32>>,
}

impl<'a> Encoding<'a> {
    /// Demands all of the conditions of `blasted`. The `watched` wires get variables even where
    /// no condition depends on them, so that later clauses can name them.
    pub fn new(blasted: &Blasted, watched: &[Bit], cancel: Cancel<'a>) -> Encoding<'a> {
        let gates = blasted.circuit.gates();
        let roots = [&blasted.conditions, watched].concat();
        let mut encoding = Encoding {
            solver: Solver::new(cancel),
            variables: number_gates_under(&roots, gates),
        };

        for (index, &gate) in gates.iter().enumerate() {
            if encoding.variables[index].is_some() {
                encoding.define(Bit::of_gate(index), gate);
            }
        }
        for &condition in &blasted.conditions {
            encoding.add_clause(&[condition]);
        }
        encoding
    }

    /// Adds the clauses which say that `out` is the output of `gate`.
    fn define(&mut self, out: Bit, gate: Gate) {
        match gate {
            Gate::Input => {}
            Gate::False => self.add_clause(&[!out]),
            Gate::And([a, b]) => {
                self.add_clause(&[!out, a]);
                self.add_clause(&[!out, b]);
                self.add_clause(&[out, !a, !b]);
            }
            Gate::Xor([a, b]) => {
                self.add_clause(&[!out, a, b]);
                self.add_clause(&[!out, !a, !b]);
                self.add_clause(&[out, !a, b]);
                self.add_clause(&[out, a, !b]);
            }
            Gate::Mux([condition, then, otherwise]) => {
                self.add_clause(&[!condition, !then, out]);
                self.add_clause(&[!condition, then, !out]);
                self.add_clause(&[condition, !otherwise, out]);
                self.add_clause(&[condition, otherwise, !out]);
                // These two follow from the four above. They give the solver the output as soon
                // as both arms agree.
                self.add_clause(&[!then, !otherwise, out]);
                self.add_clause(&[then, otherwise, !out]);
            }
            Gate::Majority([a, b, c]) => {
                // Any two operands that agree decide the output.
                for [x, y] in [[a, b], [a, c], [b, c]] {
                    self.add_clause(&[!x, !y, out]);
                    self.add_clause(&[x, y, !out]);
                }
            }
        }
    }

    /// Demands that one of `bits` is true. Their gates have to be encoded.
    fn add_clause(&mut self, bits: &[Bit]) {
        let literal = |bit: &Bit| Literal {
            variable: self.variables[bit.gate()].expect("the gate is encoded"),
            value: !bit.is_negated(),
        };
        self.solver.add_clause(bits.iter().map(literal));
    }

    /// Adds a blocking clause: the watched `word` has to differ from `value` in a bit of `mask`.
    pub fn block(&mut self, word: &[Bit], value: u64, mask: u64) {
        let mut differences = Vec::new();
        for (position, bit) in word.iter().enumerate() {
            if (mask >> position) & 1 == 1 {
                let is_set = (value >> position) & 1 == 1;
                differences.push(bit.negated_if(is_set));
            }
        }
        self.add_clause(&differences);
    }

    /// Whether the clauses can hold. Takes from `effort` the conflicts that it uses.
    pub fn solve(&mut self, effort: &mut u64) -> Satisfiability {
        self.solver.solve(effort)
    }

    /// The value of a word of inputs in the last solution. A bit that nothing depends on is 0.
    pub fn value(&self, word: &[Bit]) -> u64 {
        let mut value = 0;
        for (position, bit) in word.iter().enumerate() {
            if let Some(variable) = self.variables[bit.gate()]
                && self.solver.value(variable)
            {
                value |= 1 << position;
            }
        }
        value
    }
}

/// Gives consecutive numbers to the gates that `roots` depend on.
fn number_gates_under(roots: &[Bit], gates: &[Gate]) -> Vec<Option<u32>> {
    let mut is_needed = vec![false; gates.len()];
    for root in roots {
        is_needed[root.gate()] = true;
    }
    for (index, gate) in gates.iter().enumerate().rev() {
        if is_needed[index] {
            for operand in gate.operands() {
                is_needed[operand.gate()] = true;
            }
        }
    }

    let mut numbers = vec![None; gates.len()];
    let mut count = 0;
    for (number, is_needed) in numbers.iter_mut().zip(is_needed) {
        if is_needed {
            *number = Some(count);
            count += 1;
        }
    }
    numbers
}
