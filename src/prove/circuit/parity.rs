//! Knows a wire that is an exclusive or of inputs by the set of those inputs.
//!
//! A SAT solver needs exponentially many conflicts to see that two long chains of exclusive or are
//! equal when they take their inputs in different orders. As sets they are equal at sight. So a
//! word folded onto itself by shifts and `popcount(x) & 1` end in the same wire.
//!
//! Invariant: a set has one wire, which is not negated.

use super::Bit;
use rustc_hash::FxHashMap;

/// One bit for each input. Inputs that find no room are left to the solver.
type InputSet = u128;

#[derive(Default)]
pub struct Parities {
    inputs: u32,
    sets: FxHashMap<Bit, InputSet>,
    wires: FxHashMap<InputSet, Bit>,
}

impl Parities {
    pub fn add_input(&mut self, input: Bit) {
        if self.inputs < InputSet::BITS {
            self.add(input, 1 << self.inputs);
            self.inputs += 1;
        }
    }

    pub fn add(&mut self, wire: Bit, set: InputSet) {
        self.sets.insert(wire, set);
        self.wires.insert(set, wire);
    }

    /// The inputs of `a ^ b`, if both have a set. An input that is in both cancels.
    pub fn of_xor(&self, [a, b]: [Bit; 2]) -> Option<InputSet> {
        Some(self.sets.get(&a)? ^ self.sets.get(&b)?)
    }

    pub fn wire(&self, set: InputSet) -> Option<Bit> {
        self.wires.get(&set).copied()
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Bit, Circuit, Gate};
    use fastrand::Rng;

    /// The value of `wire` in 64 rows, from those of the gates.
    fn rows(wire: Bit, gates: &[u64]) -> u64 {
        if wire.is_negated() {
            !gates[wire.gate()]
        } else {
            gates[wire.gate()]
        }
    }

    #[test]
    fn a_shared_wire_is_the_exclusive_or_of_its_operands() {
        // With few inputs most sets recur, and with many some inputs have no set.
        for width in [3, 7, 128, 140] {
            let mut rng = Rng::with_seed(width as u64);
            let mut circuit = Circuit::default();
            let inputs = circuit.inputs(width);
            let mut wires = [&inputs[..3], &inputs[width - 3..]].concat();
            let mut values = vec![0];
            values.extend(inputs.iter().map(|_| rng.u64(..)));

            for _ in 0..2000 {
                let [a, b] = [(); 2].map(|()| wires[rng.usize(..wires.len())]);
                let a = a.negated_if(rng.bool());
                let wire = circuit.xor(a, b);
                if let Some(&Gate::Xor([first, second])) = circuit.gates().get(values.len()) {
                    values.push(rows(first, &values) ^ rows(second, &values));
                }
                assert_eq!(rows(wire, &values), rows(a, &values) ^ rows(b, &values));
                wires.push(wire);
            }
        }
    }
}
