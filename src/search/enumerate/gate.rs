//! A gate: one operation at one choice of types, computed on columns of bits.
//!
//! A cast that only changes signedness is free, so `i32` and `u32` are one *sort* here, and the
//! sign belongs to the gate: there is one `+` on 32 bits, and there are two `<`.

use super::Prices;
use crate::eval::batch::{self, Column};
use crate::eval::word::{self, Format};
use crate::ir::{Arena, Id, Ids, IntOp, Op, Scalar, Signature, Value};
use crate::rule::{View, with_sign};

/// The type that stands for all with the same values.
pub fn sort_of(scalar: Scalar) -> Scalar {
    if scalar.is_int() {
        scalar.unsigned()
    } else {
        scalar
    }
}

/// The bits of a batch's entry, with zeros above them. All NaNs get the same.
pub fn bits_of(entry: i64, scalar: Scalar) -> u64 {
    if scalar.is_float() {
        return batch::value(entry, scalar).canonical().bits as u64;
    }
    entry as u64 & Format::of(scalar).mask()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gate {
    pub op: Op,
    /// The type in which it computes.
    pub reads: Scalar,
    /// The type of its result.
    pub gives: Scalar,
    /// The sorts of its operands, of which the first `arity` count.
    sorts: [Scalar; 3],
    arity: usize,
    pub price: u64,
}

impl Gate {
    /// `op` on operands of the type `reads`.
    pub fn new(op: Op, reads: Scalar, prices: &Prices) -> Gate {
        let is_test = op.is_comparison() || op.signature() == Signature::FloatTest;
        let gives = if is_test { Scalar::Bool } else { reads };
        let mut sorts = [sort_of(reads); 3];
        if op == Op::Select {
            sorts[0] = Scalar::Bool;
        }
        Gate {
            op,
            reads,
            gives,
            sorts,
            arity: op.arity().unwrap_or(1),
            price: prices.of_operation(op, gives),
        }
    }

    pub fn cast(from: Scalar, to: Scalar, prices: &Prices) -> Gate {
        Gate {
            gives: to,
            ..Gate::new(Op::Cast, from, prices)
        }
    }

    /// The same shift, by a count of another sort.
    pub fn by_count(mut self, count: Scalar) -> Gate {
        self.sorts[1] = sort_of(count);
        self
    }

    pub fn operand_sorts(&self) -> &[Scalar] {
        &self.sorts[..self.arity]
    }

    pub fn result_sort(&self) -> Scalar {
        sort_of(self.gives)
    }

    /// The units of work that one value takes.
    pub fn work(&self) -> u64 {
        match self.op {
            _ if self.reads.is_float() || self.gives.is_float() => 12,
            Op::Div | Op::Rem | Op::FloorDiv | Op::Mod => 4,
            _ => 1,
        }
    }

    /// Fills `out` with the result for each row of `operands`, none of which is shorter.
    pub fn apply(&self, operands: &[&[u64]], out: &mut [u64]) {
        let a = &operands[0][..out.len()];
        let b = &operands[operands.len() - 1][..out.len()];
        if self.op == Op::Select {
            let if_true = &operands[1][..out.len()];
            for row in 0..out.len() {
                out[row] = if a[row] != 0 { if_true[row] } else { b[row] };
            }
        } else if self.reads.is_float() || self.gives.is_float() {
            self.apply_to_floats(operands, out);
        } else if let Some(op) = IntOp::of(self.op) {
            apply_to_integers(op, Format::of(self.reads), a, b, out);
        } else {
            let from = Format::of(self.reads);
            let kept = Format::of(self.gives).mask();
            for row in 0..out.len() {
                out[row] = from.wrap(a[row] as i64) as u64 & kept;
            }
        }
    }

    fn apply_to_floats(&self, operands: &[&[u64]], out: &mut [u64]) {
        for (row, computed) in out.iter_mut().enumerate() {
            let mut words = [[0]; 3];
            for (word, operand) in words.iter_mut().zip(operands) {
                word[0] = batch::entry(Value::from_bits(self.reads, operand[row].into()));
            }
            let columns = words.each_ref().map(|values| Column {
                scalar: self.reads,
                values,
            });
            let mut result = [0];
            batch::apply(self.op, self.gives, &columns[..self.arity], &mut result);
            *computed = bits_of(result[0], self.gives);
        }
    }

    /// The node for this gate on `operands`, which may have either sign, as a person would write it.
    pub fn build(&self, arena: &mut Arena, operands: &[Id], prices: &Prices) -> Id {
        let mut op = self.op;
        let mut args = Ids::from_slice(operands);
        if let [first, second] = args[..]
            && (arena.is_literal(first) || is_variant_of(arena, first, second))
            && let Some(mirrored) = op.mirrored()
        {
            op = mirrored;
            args = Ids::from_slice(&[second, first]);
        }

        let scalar = self.type_to_compute_in(arena, &args);
        for (position, arg) in args.iter_mut().enumerate() {
            let is_count = op.signature() == Signature::Shift && position == 1;
            match arena.int_value(*arg) {
                Some(count) if is_count => {
                    *arg = arena.int(scalar.into(), count & i128::from(scalar.bits() - 1));
                }
                _ if is_count || (op == Op::Select && position == 0) => {}
                _ => *arg = retyped(arena, *arg, scalar),
            }
        }

        match op {
            Op::Cast => arena.cast(args[0], self.gives),
            Op::IsNan | Op::IsInf => arena.node(op, self.gives.into(), &args),
            Op::Add if prices.allows(Op::Sub) => sum(arena, args[0], args[1]),
            _ if scalar == Scalar::Bool => arena.apply(View::as_logic(op), &args),
            _ => arena.apply(op, &args),
        }
    }

    /// Where the sign does not matter, it is that of the first operand that has one of its own.
    fn type_to_compute_in(&self, arena: &Arena, operands: &[Id]) -> Scalar {
        let narrows = self.op == Op::Cast && self.gives.bits() < self.reads.bits();
        let ignores_sign = self.op.ignores_sign() || (narrows && self.gives.is_int());
        if !ignores_sign || !self.reads.is_int() {
            return self.reads;
        }
        let values = match self.op {
            Op::Select => &operands[1..],
            op if op.signature() == Signature::Shift => &operands[..1],
            _ => operands,
        };
        let typed = values.iter().find(|&&id| !arena.is_literal(id));
        typed.map_or(self.reads, |&id| arena.scalar(id))
    }
}

/// Whether `id` is one operation on `original` and perhaps a literal, as in `x & (x - 1)`.
fn is_variant_of(arena: &Arena, id: Id, original: Id) -> bool {
    let operands = arena.args(id);
    !arena.is_literal(original)
        && operands.contains(&original)
        && operands
            .iter()
            .all(|&operand| operand == original || arena.is_literal(operand))
}

/// `id` as `scalar`, which is of its sort. A conversion that may be shared is left as it is.
fn retyped(arena: &mut Arena, id: Id, scalar: Scalar) -> Id {
    let is_from_bool = arena.op(id) == Op::Cast && arena.scalar(arena.arg(id, 0)) == Scalar::Bool;
    if is_from_bool && arena.scalar(id) != scalar {
        return with_sign(arena, id, scalar);
    }
    arena.reinterpret(id, scalar)
}

/// `a + b`, written `x - 1` where it would be `x + 0xffffffff`.
fn sum(arena: &mut Arena, a: Id, b: Id) -> Id {
    let ty = arena.ty(a);
    if let Some(constant) = arena.int_value(b)
        && let negated = ty.scalar.signed().wrap(-constant)
        && negated > 0
    {
        let negated = arena.int(ty, negated);
        return arena.apply(Op::Sub, &[a, negated]);
    }
    arena.apply(Op::Add, &[a, b])
}

fn apply_to_integers(op: IntOp, format: Format, a: &[u64], b: &[u64], out: &mut [u64]) {
    // Each operation gets its own copy of the loop, in which `op` is a constant.
    macro_rules! with_own_loops {
        ([$($signless:ident)*] [$($signed:ident)*]) => {
            match op {
                $(IntOp::$signless => {
                    let unsigned = Format { is_signed: false, ..format };
                    integer_loop(IntOp::$signless, unsigned, a, b, out)
                })*
                $(IntOp::$signed => integer_loop(IntOp::$signed, format, a, b, out),)*
                rare => integer_loop(rare, format, a, b, out),
            }
        };
    }
    with_own_loops!(
        [Add Sub Mul Neg Not And Or Xor Shl Rotl Rotr Eq Ne]
        [Shr Lt Le Min Max AddSat SubSat MulHi Div Rem]
    )
}

#[inline(always)]
fn integer_loop(op: IntOp, format: Format, a: &[u64], b: &[u64], out: &mut [u64]) {
    for row in 0..out.len() {
        out[row] = word::apply_to_bits(op, format, a[row], b[row]);
    }
}
