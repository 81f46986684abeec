//! An expression as a circuit: the operations between its root and a few *leaves*, which are taken as its inputs.

use super::{Leaves, MOST_LEAVES};
use crate::eval::{self, batch};
use crate::ir::{Arena, Id, Op, Scalar, Value};
use crate::rewrite::mechanisms::common::chains::pairs;
use crate::rewrite::workspace::Workspace;
use crate::rule::View;
use smallvec::{SmallVec, smallvec};

const MOST_OPERATIONS: usize = 20;
const MOST_ROWS: usize = 1 << MOST_LEAVES;
/// How far above its conditions an operation may be.
const DEEPEST: u32 = 4;

/// What the leaves of a circuit stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inputs {
    Conditions,
    /// One bit of each of some integers, the same for all.
    Bits,
}

pub struct Circuit {
    pub inputs: Inputs,
    pub leaves: Leaves,
    /// Operands first, and constants among them.
    operations: SmallVec<[Id; 8]>,
    /// The operations that have been reached, which bounds the depth of the reading too.
    reached: usize,
    /// The first operation that was reached.
    root_op: Op,
    /// Whether there is more to it than a chain of `&` or of `|` over different leaves.
    is_promising: bool,
}

impl Circuit {
    /// The circuit of `root`, if it has one that might be made smaller.
    pub fn of(arena: &Arena, root: Id) -> Option<Circuit> {
        let is_bitwise = |id: Id| {
            matches!(arena.op(id), Op::And | Op::Or | Op::Xor | Op::Not)
                || (arena.is_sign_cast(id) && id != root)
        };
        let is_decided = |id: Id| is_decided_by_conditions(arena, id);

        let circuit = if is_decided(root) {
            let is_inside = |id: Id| arena.op(id) == Op::Const || is_decided(id);
            Circuit::cut(arena, root, Inputs::Conditions, &is_inside)?
        } else if !arena.scalar(root).is_machine_int() {
            return None;
        } else if is_bitwise(root) {
            Circuit::cut(arena, root, Inputs::Bits, &is_bitwise)?
        } else if matches!(arena.op(root), Op::Add | Op::Sub) {
            let sums = outer_sums(arena, root)?;
            let is_inside = |id: Id| is_bitwise(id) || sums.contains(&id);
            let circuit = Circuit::cut(arena, root, Inputs::Bits, &is_inside)?;
            // A carry under a bitwise operation would tie the bits together.
            let has_sum_operand = |id: Id| arena.args(id).iter().any(|arg| sums.contains(arg));
            let mut operations = circuit.operations.iter();
            if operations.any(|&id| is_bitwise(id) && has_sum_operand(id)) {
                return None;
            }
            circuit
        } else {
            return None;
        };
        circuit.may_shrink(arena, root).then_some(circuit)
    }

    fn cut(
        arena: &Arena,
        root: Id,
        inputs: Inputs,
        is_inside: &impl Fn(Id) -> bool,
    ) -> Option<Circuit> {
        let mut circuit = Circuit {
            inputs,
            leaves: Leaves::new(),
            operations: SmallVec::new(),
            reached: 0,
            root_op: View::of(arena.op(root)).op,
            is_promising: false,
        };
        circuit.read(arena, root, is_inside).then_some(circuit)
    }

    /// Adds `id` with all under it, and returns whether the circuit is still within its limits.
    fn read(&mut self, arena: &Arena, id: Id, is_inside: &impl Fn(Id) -> bool) -> bool {
        if self.leaves.contains(&id) || self.operations.contains(&id) {
            self.is_promising = true;
            return true;
        }
        if !is_inside(id) {
            self.leaves.push(id);
            return self.leaves.len() <= MOST_LEAVES;
        }

        let op = View::of(arena.op(id)).op;
        let is_link = op == self.root_op && matches!(op, Op::And | Op::Or);
        self.is_promising |= op != Op::Const && !is_link;
        self.reached += 1;
        if self.reached > MOST_OPERATIONS {
            return false;
        }
        for &arg in arena.args(id) {
            if !self.read(arena, arg, is_inside) {
                return false;
            }
        }
        self.operations.push(id);
        true
    }

    fn may_shrink(&self, arena: &Arena, root: Id) -> bool {
        let operations = self.operations.iter();
        let count = operations.filter(|&&id| arena.is_operation(id)).count();
        // One operation can only go where its two conditions are related, as in `(a < b) ^ (b <= a)`.
        let joins_two_conditions = self.inputs == Inputs::Conditions
            && self.leaves.len() == 2
            && arena.args(root).len() == 2;
        let fewest = if joins_two_conditions { 1 } else { 2 };
        (self.is_promising && count >= fewest) || self.compares_a_pair_twice(arena)
    }

    /// A bit for each leaf that is an operation, and has no user outside the circuit.
    pub fn own_leaves(&self, work: &Workspace) -> usize {
        let arena = &work.arena;
        let mut own = 0;
        for (position, &leaf) in self.leaves.iter().enumerate() {
            let operands = self.operations.iter().flat_map(|&id| arena.args(id));
            let uses_inside = operands.filter(|&&operand| operand == leaf).count();
            if arena.is_operation(leaf) && work.uses.count(leaf) as usize <= uses_inside {
                own |= 1 << position;
            }
        }
        own
    }

    /// Whether two of its leaves compare the same two values.
    fn compares_a_pair_twice(&self, arena: &Arena) -> bool {
        let sides = |leaf: Id| {
            let op = arena.op(leaf);
            let sides: [Id; 2] = arena.as_op(leaf, op).filter(|_| op.is_comparison())?;
            let [a, b] = sides.map(|side| arena.under_sign_casts(side));
            Some([a.min(b), a.max(b)])
        };
        pairs(self.leaves.len()).any(|pair| {
            let first = sides(self.leaves[pair.first]);
            first.is_some() && first == sides(self.leaves[pair.second])
        })
    }

    /// The root's value in each row. A leaf that is 1 in a row has all its bits set.
    pub fn table(&self, arena: &Arena) -> SmallVec<[Value; MOST_ROWS]> {
        let rows = 1 << self.leaves.len();
        self.table_in_one_batch(arena, rows)
            .unwrap_or_else(|| (0..rows).map(|row| self.value_in(arena, row)).collect())
    }

    /// The quick way, for a circuit of integers and conditions.
    fn table_in_one_batch(
        &self,
        arena: &Arena,
        rows: usize,
    ) -> Option<SmallVec<[Value; MOST_ROWS]>> {
        let is_whole = |&id: &Id| arena.scalar(id).is_machine_bits();
        if !self.operations.iter().all(is_whole) {
            return None;
        }
        let mut columns = [[0; MOST_ROWS]; MOST_LEAVES];
        let mut inputs = SmallVec::<[(Id, &[i64]); MOST_LEAVES]>::new();
        for (position, (&leaf, column)) in self.leaves.iter().zip(&mut columns).enumerate() {
            *column = std::array::from_fn(|row| leaf_value(position, row));
            batch::wrap(column, arena.scalar(leaf));
            inputs.push((leaf, &column[..rows]));
        }

        let results = batch::run(arena, self.operations.iter().copied(), &inputs)?;
        let scalar = arena.scalar(*self.operations.last()?);
        let value = |entry: i64| Value::from_int(scalar, entry.into());
        Some(results.into_iter().map(value).collect())
    }

    fn value_in(&self, arena: &Arena, row: usize) -> Value {
        let mut known = SmallVec::<[(Id, Value); MOST_LEAVES + MOST_OPERATIONS]>::new();
        for (position, &leaf) in self.leaves.iter().enumerate() {
            let value = Value::from_int(arena.scalar(leaf), leaf_value(position, row).into());
            known.push((leaf, value));
        }
        for &id in &self.operations {
            let mut args = SmallVec::<[Value; 3]>::new();
            for arg in arena.args(id) {
                let found = known.iter().find(|(own, _)| own == arg);
                args.push(found.expect("operands come first").1);
            }
            let value = match arena.value(id) {
                Some(constant) => constant,
                None => eval::apply(arena.op(id), arena.scalar(id), &args),
            };
            known.push((id, value.canonical()));
        }
        let (_, root) = known[known.len() - 1];
        root
    }
}

/// All ones or all zeros.
fn leaf_value(position: usize, row: usize) -> i64 {
    -((row >> position & 1) as i64)
}

/// Whether constants and conditions alone decide `id`.
pub fn is_decided_by_conditions(arena: &Arena, id: Id) -> bool {
    is_decided_within(arena, id, DEEPEST)
}

fn is_decided_within(arena: &Arena, id: Id, depth: u32) -> bool {
    let is_decided = |&arg: &Id| {
        arena.scalar(arg) == Scalar::Bool
            || arena.op(arg) == Op::Const
            || (depth > 0 && is_decided_within(arena, arg, depth - 1))
    };
    let op = arena.op(id);
    op.needs_only_operands()
        && op != Op::Bitcast
        && !arena.scalar(id).is_weak()
        && arena.args(id).iter().all(is_decided)
}

/// The additions, subtractions, negations and their constants at the top of `root`, if some term is bitwise.
fn outer_sums(arena: &Arena, root: Id) -> Option<SmallVec<[Id; 8]>> {
    const MOST_SUMS: usize = 7;
    let mut sums: SmallVec<[Id; 8]> = smallvec![root];
    let mut has_bitwise_term = false;
    let mut next = 0;
    while let Some(&sum) = sums.get(next) {
        for &arg in arena.args(sum) {
            match arena.op(arg) {
                Op::And | Op::Or | Op::Xor => has_bitwise_term = true,
                Op::Add | Op::Sub | Op::Neg | Op::Const => sums.push(arg),
                _ => {}
            }
        }
        if sums.len() > MOST_SUMS {
            return None;
        }
        next += 1;
    }
    has_bitwise_term.then_some(sums)
}
