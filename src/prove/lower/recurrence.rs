//! Chains of recurrences in closed form, by Newton's forward-difference formula.
//!
//! In iteration n, `{a, +, b, +, c}` is `a + b * C(n, 1) + c * C(n, 2)`, where C is the binomial
//! coefficient. So `{0, +, 1, +, 2}` is `n + n * (n - 1)`, which is n squared. The iteration is an
//! input, so a proof covers every iteration at once.
//!
//! This is exact for integers, modulo 2 to the width, and for real numbers. Floats round at each
//! addition and have no closed form, so their recurrences are uninterpreted.

use super::{Lowering, Source, Word, Words};
use crate::ir::derived::Machine;
use crate::ir::{Id, Op, Scalar, Value};
use crate::prove::term::{Kind, Term};

impl Lowering<'_> {
    pub(super) fn recurrence(&mut self, id: Id, differences: &[Words]) -> Words {
        let scalar = self.arena.scalar(id);
        let iteration = self.iteration_of(self.arena[id].detail);
        if !scalar.is_int() && !self.is_real {
            self.over_approximates = true;
            return self.read(id);
        }

        let mut sums = differences[0].clone();
        let mut binomial = self.constant(Value::whole(scalar, 1));
        for (k, difference) in differences.iter().enumerate().skip(1) {
            binomial = self.next_binomial(binomial, iteration, k);
            for (sum, &lane) in sums.iter_mut().zip(difference) {
                let product = self.apply(Op::Mul, scalar, &[lane, binomial]);
                *sum = self.apply(Op::Add, scalar, &[*sum, product]);
            }
        }
        sums
    }

    fn iteration_of(&mut self, loop_number: u32) -> Term {
        if let Some(&iteration) = self.iterations.get(&loop_number) {
            return iteration;
        }
        let iteration = self.new_input(Scalar::U64, Source::Loop(loop_number));
        self.iterations.insert(loop_number, iteration);
        iteration
    }

    /// C(n, k) for the iteration n, in the type of `previous`, which is C(n, k - 1).
    fn next_binomial(&mut self, previous: Word, iteration: Term, k: usize) -> Word {
        let scalar = previous.scalar;
        // Integers that wrap cannot be divided by k afterwards, so they have a term of their own.
        if scalar.is_int() {
            let kind = Kind::Binomial(k);
            return Word::new(scalar, self.terms.make(kind, scalar.bits(), &[iteration]));
        }

        // C(n, k) = C(n, k - 1) * (n - (k - 1)) / k
        let n = self.apply(Op::Cast, scalar, &[Word::new(Scalar::U64, iteration)]);
        let k_minus_one = self.constant(Value::whole(scalar, k as i32 - 1));
        let k = self.constant(Value::whole(scalar, k as i32));
        let factor = self.apply(Op::Sub, scalar, &[n, k_minus_one]);
        let product = self.apply(Op::Mul, scalar, &[previous, factor]);
        self.apply(Op::Div, scalar, &[product, k])
    }
}
