//! Array elements, fields and calls, as uninterpreted functions.
//!
//! Nothing is known of `table[i]` except that equal indices give equal elements. So each read is a
//! new input, unless its operands equal those of an earlier read of the same thing. After
//! `table[i]` has become the input `v0`, `table[j]` becomes `j == i ? v0 : v1`. This is Bryant's
//! nested if-then-else encoding, and it leaves a formula with no functions in it.
//!
//! Any contents of the array can be had by some values of the inputs, so a proof covers them all.

use super::goal::Zeros;
use super::{Lowering, Word, Words};
use crate::ir::derived::Machine;
use crate::ir::{Arena, Id, Op, Scalar, Type};
use crate::prove::term::{Kind, Term};
use rustc_hash::FxHashMap;

/// Each read is compared with earlier ones, so only this many of one thing are remembered.
const RELATED_READS: usize = 24;

/// An opaque read, taken apart. `points[i].x` has the path `points[_].x` and the operand `i`.
pub struct Access {
    pub path: Path,
    pub operands: Vec<Id>,
}

/// What is read, without the operands that pick the element.
#[derive(PartialEq, Eq, Hash)]
pub struct Path {
    /// From the outermost inwards.
    steps: Vec<Step>,
    ty: Type,
}

#[derive(PartialEq, Eq, Hash)]
struct Step {
    op: Op,
    /// The node's detail, which holds the name of a variable or a field.
    detail: u32,
    arity: usize,
}

impl Access {
    pub fn of(arena: &Arena, id: Id) -> Access {
        let mut steps = Vec::new();
        let mut operands = Vec::new();
        let mut node = id;
        loop {
            let args = arena.args(node);
            steps.push(Step {
                op: arena.op(node),
                detail: arena[node].detail,
                arity: args.len(),
            });
            match args.split_first() {
                // Only an array, a record or a function has no lanes.
                Some((&base, rest)) if arena.ty(base).lanes == 0 => {
                    operands.extend(rest);
                    node = base;
                }
                _ => {
                    operands.extend(args);
                    break;
                }
            }
        }

        let ty = arena.ty(id);
        let path = Path { steps, ty };
        Access { path, operands }
    }
}

pub(super) struct Read {
    operands: Words,
    /// The new inputs that it was given.
    inputs: Words,
}

/// The reads so far of each path.
pub(super) type Reads = FxHashMap<Path, Vec<Read>>;

impl Lowering<'_> {
    /// New inputs for `id`, unless its operands equal those of an earlier read.
    pub(super) fn read(&mut self, id: Id) -> Words {
        let access = Access::of(self.arena, id);
        let scalar = self.arena.scalar(id);
        let mut operands = Words::new();
        for operand in &access.operands {
            operands.extend_from_slice(&self.words[operand]);
        }

        let mut reads = self.reads.remove(&access.path).unwrap_or_default();
        let inputs = self.new_inputs(id);
        let mut value = inputs.clone();
        // The earliest read is tested outermost, so that equal reads all get its inputs.
        for earlier in reads.iter().rev() {
            let is_same = if self.arena.op(id) == Op::Recurrence {
                self.have_equal_bits(&operands, &earlier.operands)
            } else {
                self.agree(&operands, &earlier.operands, Zeros::Distinct)
            };
            let is_same = Word::new(Scalar::Bool, is_same);
            for (lane, &earlier_lane) in value.iter_mut().zip(&earlier.inputs) {
                *lane = self.apply(Op::Select, scalar, &[is_same, earlier_lane, *lane]);
            }
        }

        if reads.len() < RELATED_READS {
            reads.push(Read { operands, inputs });
        } else {
            self.over_approximates = true;
        }
        self.reads.insert(access.path, reads);
        value
    }

    /// A recurrence starts with the very bits of its first operand, so it can tell NaNs apart.
    fn have_equal_bits(&mut self, left: &[Word], right: &[Word]) -> Term {
        let left = left.iter().flat_map(Word::parts);
        let right = right.iter().flat_map(Word::parts);
        let mut equalities = Vec::new();
        for (a, b) in left.zip(right) {
            equalities.push(self.terms.test(Kind::Eq, &[a, b]));
        }
        self.terms.all(equalities)
    }
}
