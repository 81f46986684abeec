//! Array elements, fields, calls and recurrences, as terms.

use super::{Lowering, Source, Word, Words};
use crate::ir::derived::Machine;
use crate::ir::{Arena, Id, Op, Scalar, Type, Value};
use crate::prove::term::{Kind, Term};
use rustc_hash::FxHashMap;

/// Each read is compared with those before it, so past this many of one thing they are taken as unrelated.
const RELATED_READS: usize = 24;

/// What is read, without the operands that pick the element: each step's operation, name and operand count.
type Path = Vec<(Op, u32, usize)>;

#[derive(Default)]
pub(super) struct Reads {
    /// For each path, the operands and the value of each read so far.
    earlier: FxHashMap<(Path, Type), Vec<(Words, Words)>>,
    iterations: FxHashMap<u32, Term>,
}

/// What `id` reads, and the nodes that pick the element.
pub fn path_of(arena: &Arena, id: Id) -> (Path, Vec<Id>) {
    let (mut path, mut operands, mut next) = (Path::new(), Vec::new(), Some(id));
    while let Some(step) = next {
        let args = arena.args(step);
        path.push((arena.op(step), arena[step].detail, args.len()));
        next = args
            .first()
            .copied()
            .filter(|&base| arena.ty(base).lanes == 0);
        operands.extend(&args[usize::from(next.is_some())..]);
    }
    (path, operands)
}

impl Lowering<'_> {
    /// A new input, unless the operands equal those of an earlier read.
    pub(super) fn read(&mut self, id: Id) -> Words {
        let ((path, operands), ty) = (path_of(self.arena, id), self.arena.ty(id));
        let operands: Words = operands
            .iter()
            .flat_map(|operand| self.words[operand].clone())
            .collect();
        let key = (path, ty);
        let mut earlier = self.reads.earlier.remove(&key).unwrap_or_default();
        let own = self.fresh(id);
        let mut value = own.clone();
        for (other_operands, other) in earlier.iter().rev() {
            let is_same = if self.arena.op(id) == Op::Recurrence {
                // A recurrence computes with its terms, so even a zero's sign shows.
                let pairs = operands
                    .iter()
                    .flat_map(Word::parts)
                    .zip(other_operands.iter().flat_map(Word::parts));
                let equalities: Vec<Term> = pairs
                    .map(|(a, b)| self.terms.test(Kind::Eq, &[a, b]))
                    .collect();
                self.terms.all(equalities)
            } else {
                self.agree(&operands, other_operands, false)
            };
            let is_same = Word::new(Scalar::Bool, is_same);
            for (lane, &other) in value.iter_mut().zip(other) {
                *lane = self.apply(Op::Select, ty.scalar, &[is_same, other, *lane]);
            }
        }
        if earlier.len() < RELATED_READS {
            earlier.push((operands, own));
        } else {
            self.is_loose = true;
        }
        self.reads.earlier.insert(key, earlier);
        value
    }

    /// In iteration `n`, the sum of each term `k` times `n` choose `k`. Floats round at each step, and have no such form.
    pub(super) fn recurrence(&mut self, id: Id, steps: &[Words]) -> Words {
        let (own_loop, scalar) = (self.arena[id].detail, self.arena.scalar(id));
        let known = self.reads.iterations.get(&own_loop).copied();
        let iteration = known.unwrap_or_else(|| self.input(Scalar::U64, Source::Loop(own_loop)));
        self.reads.iterations.insert(own_loop, iteration);
        if !scalar.is_int() && !self.is_real {
            self.is_loose = true;
            return self.read(id);
        }
        let (mut sums, mut binomial) = (steps[0].clone(), self.constant(Value::whole(scalar, 1)));
        for (k, step) in steps.iter().enumerate().skip(1) {
            binomial = self.next_binomial(binomial, iteration, k);
            for (sum, &term) in sums.iter_mut().zip(step) {
                let product = self.apply(Op::Mul, scalar, &[term, binomial]);
                *sum = self.apply(Op::Add, scalar, &[*sum, product]);
            }
        }
        sums
    }

    /// `iteration` choose `k`, in the type of `previous`, which is `iteration` choose `k - 1`.
    fn next_binomial(&mut self, previous: Word, iteration: Term, k: usize) -> Word {
        let scalar = previous.scalar;
        if scalar.is_int() {
            return Word::new(
                scalar,
                self.terms
                    .make(Kind::Binomial(k), scalar.bits(), &[iteration]),
            );
        }
        let count = self.apply(Op::Cast, scalar, &[Word::new(Scalar::U64, iteration)]);
        let [taken, divisor] =
            [k - 1, k].map(|whole| self.constant(Value::whole(scalar, whole as i32)));
        let factor = self.apply(Op::Sub, scalar, &[count, taken]);
        let product = self.apply(Op::Mul, scalar, &[previous, factor]);
        self.apply(Op::Div, scalar, &[product, divisor])
    }
}
