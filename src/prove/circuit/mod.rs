//! Boolean circuits in which equal gates are one gate.

mod blast;
mod float;
mod rounding;
mod words;

pub use blast::{Blasted, Detail, blast};

use rustc_hash::FxHashMap;
use std::ops::Not;

/// A gate's output, or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Bit(u32);

impl Bit {
    pub const FALSE: Bit = Bit(0);
    pub const TRUE: Bit = Bit(1);

    pub fn of_gate(gate: usize) -> Bit {
        Bit(2 * gate as u32)
    }

    pub fn gate(self) -> usize {
        self.0 as usize / 2
    }

    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn is_constant(self) -> bool {
        self.gate() == 0
    }

    pub fn negated_if(self, negate: bool) -> Bit {
        Bit(self.0 ^ u32::from(negate))
    }
}

impl Not for Bit {
    type Output = Bit;

    fn not(self) -> Bit {
        self.negated_if(true)
    }
}

/// A word, lowest bit first.
pub type Bits = Vec<Bit>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gate {
    False,
    Input,
    And([Bit; 2]),
    Xor([Bit; 2]),
    /// The second if the first holds, else the third.
    Choice([Bit; 3]),
    Majority([Bit; 3]),
}

impl Gate {
    pub fn operands(&self) -> &[Bit] {
        match self {
            Gate::False | Gate::Input => &[],
            Gate::And(operands) | Gate::Xor(operands) => operands,
            Gate::Choice(operands) | Gate::Majority(operands) => operands,
        }
    }
}

pub struct Circuit {
    gates: Vec<Gate>,
    shared: FxHashMap<Gate, Bit>,
}

impl Default for Circuit {
    fn default() -> Circuit {
        Circuit {
            gates: vec![Gate::False],
            shared: FxHashMap::default(),
        }
    }
}

impl Circuit {
    /// Operands come before the gates that use them.
    pub fn gates(&self) -> &[Gate] {
        &self.gates
    }

    pub fn inputs(&mut self, width: usize) -> Bits {
        let first = self.gates.len();
        self.gates.resize(first + width, Gate::Input);
        (first..first + width).map(Bit::of_gate).collect()
    }

    pub fn and(&mut self, a: Bit, b: Bit) -> Bit {
        match (a.min(b), a.max(b)) {
            (Bit::TRUE, other) => other,
            (a, b) if a == Bit::FALSE || a == !b => Bit::FALSE,
            (a, b) if a == b => a,
            (a, b) => self.share(Gate::And([a, b])),
        }
    }

    pub fn or(&mut self, a: Bit, b: Bit) -> Bit {
        !self.and(!a, !b)
    }

    pub fn xor(&mut self, a: Bit, b: Bit) -> Bit {
        let negate = a.is_negated() != b.is_negated();
        let (a, b) = (a.negated_if(a.is_negated()), b.negated_if(b.is_negated()));
        let plain = match (a.min(b), a.max(b)) {
            (Bit::FALSE, other) => other,
            (a, b) if a == b => Bit::FALSE,
            (a, b) => self.share(Gate::Xor([a, b])),
        };
        plain.negated_if(negate)
    }

    pub fn choose(&mut self, condition: Bit, then: Bit, otherwise: Bit) -> Bit {
        match () {
            _ if condition.is_negated() => self.choose(!condition, otherwise, then),
            _ if condition == Bit::FALSE || then == otherwise => otherwise,
            _ if then == !otherwise => self.xor(condition, otherwise),
            _ if then == Bit::TRUE || then == condition => self.or(condition, otherwise),
            _ if then == Bit::FALSE || then == !condition => self.and(!condition, otherwise),
            _ if otherwise == Bit::FALSE || otherwise == condition => self.and(condition, then),
            _ if otherwise == Bit::TRUE || otherwise == !condition => self.or(!condition, then),
            _ if then.is_negated() => !self.share(Gate::Choice([condition, !then, !otherwise])),
            _ => self.share(Gate::Choice([condition, then, otherwise])),
        }
    }

    pub fn majority(&mut self, mut operands: [Bit; 3]) -> Bit {
        operands.sort();
        match operands {
            [a, b, c] if a == b || b == c => b,
            [a, b, c] if a == !b => c,
            [a, b, c] if b == !c => a,
            [Bit::FALSE, b, c] => self.and(b, c),
            [Bit::TRUE, b, c] => self.or(b, c),
            [a, b, c] if a.is_negated() => !self.share(Gate::Majority([!a, !b, !c])),
            _ => self.share(Gate::Majority(operands)),
        }
    }

    pub fn all(&mut self, bits: &[Bit]) -> Bit {
        bits.iter().fold(Bit::TRUE, |all, &bit| self.and(all, bit))
    }

    pub fn any(&mut self, bits: &[Bit]) -> Bit {
        bits.iter().fold(Bit::FALSE, |any, &bit| self.or(any, bit))
    }

    fn share(&mut self, gate: Gate) -> Bit {
        let gates = &mut self.gates;
        *self.shared.entry(gate).or_insert_with(|| {
            gates.push(gate);
            Bit::of_gate(gates.len() - 1)
        })
    }
}
