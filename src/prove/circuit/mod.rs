//! Boolean circuits, as an and-inverter graph (AIG) with structural hashing.
//!
//! In an AIG a negation is a mark on a wire and costs no gate, so `a | b` is `!(!a & !b)`. This
//! one also has gates for exclusive or, the multiplexer and the majority, which give a solver
//! fewer clauses than their AND gates would.
//!
//! Structural hashing is hash-consing for gates. A gate is put in a canonical form and looked up
//! before it is added, so `a ^ !b` and `!(b ^ a)` are one gate. Where the two sides of a claim
//! compute the same thing in the same way, they become the same wires, and the solver is left
//! with the part that differs.
//!
//! Invariants: a gate's operands come before it, and no gate has a constant operand.

mod blast;
mod divider;
mod float;
mod multiplier;
mod parity;
mod shifter;
pub mod words;

pub use blast::{Blasted, Detail, blast};

use parity::Parities;
use rustc_hash::FxHashMap;
use std::ops::Not;

/// A wire: twice the number of a gate, plus one if the gate's output is negated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Bit(u32);

impl Bit {
    /// Gate 0 is the constant, so the two constants sort before every other wire.
    pub const FALSE: Bit = Bit(0);
    pub const TRUE: Bit = Bit(1);

    pub fn constant(value: bool) -> Bit {
        if value { Bit::TRUE } else { Bit::FALSE }
    }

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

    fn without_negation(self) -> Bit {
        Bit::of_gate(self.gate())
    }
}

impl Not for Bit {
    type Output = Bit;

    fn not(self) -> Bit {
        Bit(self.0 ^ 1)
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
    /// A multiplexer: the second operand if the first holds, else the third.
    Mux([Bit; 3]),
    /// Whether at least two operands hold. This is the carry out of a full adder.
    Majority([Bit; 3]),
}

impl Gate {
    pub fn operands(&self) -> &[Bit] {
        match self {
            Gate::False | Gate::Input => &[],
            Gate::And(operands) | Gate::Xor(operands) => operands,
            Gate::Mux(operands) | Gate::Majority(operands) => operands,
        }
    }
}

pub struct Circuit {
    gates: Vec<Gate>,
    shared: FxHashMap<Gate, Bit>,
    parities: Parities,
}

impl Default for Circuit {
    fn default() -> Circuit {
        Circuit {
            gates: vec![Gate::False],
            shared: FxHashMap::default(),
            parities: Parities::default(),
        }
    }
}

impl Circuit {
    pub fn gates(&self) -> &[Gate] {
        &self.gates
    }

    /// A word of new inputs.
    pub fn inputs(&mut self, width: usize) -> Bits {
        let first = self.gates.len();
        self.gates.resize(first + width, Gate::Input);
        let word: Bits = (first..first + width).map(Bit::of_gate).collect();
        for &input in &word {
            self.parities.add_input(input);
        }
        word
    }

    pub fn and(&mut self, a: Bit, b: Bit) -> Bit {
        let first = a.min(b);
        let second = a.max(b);
        if first == Bit::TRUE || first == second {
            second
        } else if first == Bit::FALSE || first == !second {
            Bit::FALSE
        } else {
            self.share(Gate::And([first, second]))
        }
    }

    pub fn or(&mut self, a: Bit, b: Bit) -> Bit {
        !self.and(!a, !b)
    }

    /// In the canonical form, negations move from the operands to the result.
    pub fn xor(&mut self, a: Bit, b: Bit) -> Bit {
        let first = a.min(b).without_negation();
        let second = a.max(b).without_negation();
        let plain = if first == Bit::FALSE {
            second
        } else if first == second {
            Bit::FALSE
        } else {
            self.share_xor([first, second])
        };
        plain.negated_if(a.is_negated() != b.is_negated())
    }

    /// An exclusive or of inputs alone is shared with any other of the same inputs.
    fn share_xor(&mut self, operands: [Bit; 2]) -> Bit {
        let Some(inputs) = self.parities.of_xor(operands) else {
            return self.share(Gate::Xor(operands));
        };
        if let Some(known) = self.parities.wire(inputs) {
            return known;
        }
        let wire = self.share(Gate::Xor(operands));
        self.parities.add(wire, inputs);
        wire
    }

    /// `condition ? then : otherwise`. In the canonical form, neither of the first two is negated.
    pub fn mux(&mut self, condition: Bit, then: Bit, otherwise: Bit) -> Bit {
        if condition.is_negated() {
            self.mux(!condition, otherwise, then)
        } else if condition == Bit::FALSE || then == otherwise {
            otherwise
        } else if then == !otherwise {
            self.xor(condition, otherwise)
        } else if then == Bit::TRUE || then == condition {
            self.or(condition, otherwise)
        } else if then == Bit::FALSE || then == !condition {
            self.and(!condition, otherwise)
        } else if otherwise == Bit::FALSE || otherwise == condition {
            self.and(condition, then)
        } else if otherwise == Bit::TRUE || otherwise == !condition {
            self.or(!condition, then)
        } else if then.is_negated() {
            !self.share(Gate::Mux([condition, !then, !otherwise]))
        } else {
            self.share(Gate::Mux([condition, then, otherwise]))
        }
    }

    /// In the canonical form, the operands are sorted and the first is not negated.
    pub fn majority(&mut self, mut operands: [Bit; 3]) -> Bit {
        // Sorting brings a constant to the front, and two wires of one gate side by side.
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
        let mut all = Bit::TRUE;
        for &bit in bits {
            all = self.and(all, bit);
        }
        all
    }

    pub fn any(&mut self, bits: &[Bit]) -> Bit {
        let mut any = Bit::FALSE;
        for &bit in bits {
            any = self.or(any, bit);
        }
        any
    }

    /// The output of `gate`, which is added only if no equal one exists.
    fn share(&mut self, gate: Gate) -> Bit {
        let gates = &mut self.gates;
        *self.shared.entry(gate).or_insert_with(|| {
            gates.push(gate);
            Bit::of_gate(gates.len() - 1)
        })
    }
}
