//! Asks a SAT solver whether a circuit's conditions can all hold.

use super::circuit::{Bit, Bits, Circuit, Gate};
use super::settings::Cancel;
use batsat::{Callbacks, ClauseKind, Lit, Solver, SolverInterface, lbool};

/// In a large circuit a conflict takes longer, so this many propagations count as one more.
const PROPAGATIONS_A_CONFLICT: u64 = 400;
/// The conflicts between two looks at the propagations.
const SLICE: u64 = 3000;

/// A variable, by its number, and the value that makes the literal true.
type Literal = (u32, bool);

/// What the prover needs of a SAT solver.
pub trait Sat {
    fn add_clause(&mut self, literals: &[Literal]);

    /// Whether the clauses can hold, or `None` once `effort` is spent. Takes from it what it uses.
    fn solve(&mut self, effort: &mut u64) -> Option<bool>;

    /// A variable's value in the last solution.
    fn value(&self, variable: u32) -> bool;
}

struct Limit<'a> {
    conflicts_left: u64,
    cancel: Cancel<'a>,
    is_cancelled: bool,
}

impl Callbacks for Limit<'_> {
    fn on_new_clause(&mut self, _: &[Lit], kind: ClauseKind) {
        if matches!(kind, ClauseKind::Learnt) {
            self.conflicts_left = self.conflicts_left.saturating_sub(1);
            self.is_cancelled |= (self.cancel)();
        }
    }

    fn stop(&self) -> bool {
        self.conflicts_left == 0 || self.is_cancelled
    }
}

pub struct Batsat<'a> {
    solver: Solver<Limit<'a>>,
    clause: Vec<Lit>,
}

impl Batsat<'_> {
    pub fn new(cancel: Cancel<'_>) -> Batsat<'_> {
        let limit = Limit {
            conflicts_left: 0,
            cancel,
            is_cancelled: false,
        };
        Batsat {
            solver: Solver::new(Default::default(), limit),
            clause: Vec::new(),
        }
    }

    fn work(&self) -> u64 {
        self.solver.num_conflicts() + self.solver.num_propagations() / PROPAGATIONS_A_CONFLICT
    }
}

impl Sat for Batsat<'_> {
    fn add_clause(&mut self, literals: &[Literal]) {
        self.clause.clear();
        self.clause.extend(
            literals
                .iter()
                .map(|&(variable, value)| Lit::new(self.solver.var_of_int(variable), value)),
        );
        self.solver.add_clause_reuse(&mut self.clause);
    }

    fn solve(&mut self, effort: &mut u64) -> Option<bool> {
        while *effort > 0 && !self.solver.cb().is_cancelled {
            let before = self.work();
            self.solver.cb_mut().conflicts_left = effort.div_ceil(3).min(SLICE);
            let answer = self.solver.solve_limited(&[]);
            *effort = effort.saturating_sub(self.work() - before + 1);
            if answer != lbool::UNDEF {
                return Some(answer == lbool::TRUE);
            }
        }
        None
    }

    fn value(&self, variable: u32) -> bool {
        self.solver.get_model().get(variable as usize) == Some(&lbool::TRUE)
    }
}

/// A solver that holds the clauses of those gates that some conditions depend on.
pub struct Encoding<S> {
    pub solver: S,
    /// By gate.
    variables: Vec<Option<u32>>,
}

impl<S: Sat> Encoding<S> {
    /// Demands all of `conditions`. The bits of `watched` get variables even where nothing depends on them.
    pub fn new(solver: S, circuit: &Circuit, conditions: &[Bit], watched: &[Bit]) -> Encoding<S> {
        let gates = circuit.gates();
        let mut is_needed = vec![false; gates.len()];
        conditions
            .iter()
            .chain(watched)
            .for_each(|bit| is_needed[bit.gate()] = true);
        for (at, gate) in gates.iter().enumerate().rev() {
            if is_needed[at] {
                gate.operands()
                    .iter()
                    .for_each(|operand| is_needed[operand.gate()] = true);
            }
        }
        let mut numbers = 0..;
        let variables = is_needed
            .iter()
            .map(|&is_needed| if is_needed { numbers.next() } else { None })
            .collect();
        let mut encoding = Encoding { solver, variables };
        for (at, gate) in gates.iter().enumerate().filter(|(at, _)| is_needed[*at]) {
            encoding.define(Bit::of_gate(at), *gate);
        }
        conditions
            .iter()
            .for_each(|&condition| encoding.demand_any(&[condition]));
        encoding
    }

    fn define(&mut self, out: Bit, gate: Gate) {
        let mut demand =
            |clauses: &[&[Bit]]| clauses.iter().for_each(|clause| self.demand_any(clause));
        match gate {
            Gate::Input => {}
            Gate::False => demand(&[&[!out]]),
            Gate::And([a, b]) => demand(&[&[!out, a], &[!out, b], &[out, !a, !b]]),
            Gate::Xor([a, b]) => {
                demand(&[&[!out, a, b], &[!out, !a, !b], &[out, !a, b], &[out, a, !b]])
            }
            Gate::Choice([c, a, b]) => {
                demand(&[
                    &[!c, !a, out],
                    &[!c, a, !out],
                    &[c, !b, out],
                    &[c, b, !out],
                    &[!a, !b, out],
                    &[a, b, !out],
                ]);
            }
            Gate::Majority([a, b, c]) => {
                [(a, b), (a, c), (b, c)]
                    .into_iter()
                    .for_each(|(x, y)| demand(&[&[!x, !y, out], &[x, y, !out]]));
            }
        }
    }

    /// Demands one of `bits`, which have to be conditions, watched, or under those.
    pub fn demand_any(&mut self, bits: &[Bit]) {
        let literal = |bit: &Bit| {
            (
                self.variables[bit.gate()].expect("the gate is encoded"),
                !bit.is_negated(),
            )
        };
        self.solver.add_clause(
            &bits
                .iter()
                .map(literal)
                .collect::<smallvec::SmallVec<[Literal; 4]>>(),
        );
    }

    /// The value of a word of input bits in the last solution.
    pub fn value(&self, word: &Bits) -> u64 {
        let is_set = |bit: &Bit| {
            self.variables[bit.gate()].is_some_and(|variable| self.solver.value(variable))
        };
        word.iter()
            .rev()
            .fold(0, |value, bit| value << 1 | u64::from(is_set(bit)))
    }
}
