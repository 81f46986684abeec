//! Lowers one operation on scalars. As a [`Machine`], lowering runs the definitions of the derived
//! operations, and so has only the core ones left to deal with.

use super::Lowering;
use crate::emit::function::Instruction;
use crate::eval;
use crate::ir::derived::{self, Machine};
use crate::ir::{FloatOp, Id, IntOp, Op, Scalar, Value};

impl Machine for Lowering {
    type Word = Id;

    fn constant(&mut self, value: Value) -> Id {
        if !value.scalar.is_complex() || self.keeps_complex() {
            return self.arena.constant(value, 1);
        }
        let (real, imaginary) = value.parts();
        let real = self.arena.constant(real, 1);
        let imaginary = self.arena.constant(imaginary, 1);
        self.complex(value.scalar, real, imaginary)
    }

    fn apply(&mut self, op: Op, result: Scalar, args: &[Id]) -> Id {
        let first = args[0];
        let operand = self.arena.scalar(first);
        match op {
            Op::Cast if operand == result => first,
            Op::Cast if result == Scalar::Bool && !operand.is_complex() => {
                self.with(Op::Ne, first, 0)
            }
            Op::LogicAnd => self.op(Op::And, args),
            Op::LogicOr => self.op(Op::Or, args),
            Op::Select => self.select(first, args[1], args[2]),
            Op::Pow if operand.is_complex() => self.complex_power(first, args[1]),
            _ if self.keeps_complex() && (operand.is_complex() || result.is_complex()) => {
                let id = self.arena.node(op, result.into(), args);
                eval::folded(&mut self.arena, id)
            }
            Op::Complex => self.complex(result, first, args[1]),
            Op::Real if operand.is_complex() => self.parts(first)[0],
            Op::Imag if operand.is_complex() => self.parts(first)[1],
            Op::Abs if operand.is_complex() => self.raw(Op::Hypot, result, &self.parts(first)),
            _ => self.compute(op, result, args),
        }
    }
}

impl Lowering {
    /// Folds `op`, or writes it in terms of others, or else keeps it.
    fn compute(&mut self, op: Op, result: Scalar, args: &[Id]) -> Id {
        let values: Option<Vec<Value>> = args.iter().map(|&arg| self.arena.value(arg)).collect();
        if let Some(values) = values {
            return self.constant(eval::apply(op, result, &values));
        }
        let operand = self.arena.scalar(args[0]);
        if let Some(expanded) = derived::expand(self, op, operand, result, args) {
            return expanded;
        }
        let written_out = if operand.is_float() {
            FloatOp::of(op).and_then(|op| self.float(op, operand, args))
        } else {
            IntOp::of(op).and_then(|op| self.integer(op, operand, args))
        };
        written_out.unwrap_or_else(|| self.raw(op, result, args))
    }

    pub(super) fn select(&mut self, condition: Id, then: Id, otherwise: Id) -> Id {
        if let Some(known) = self.arena.value(condition) {
            return if known.is_true() { then } else { otherwise };
        }
        let scalar = self.arena.scalar(otherwise);
        if !scalar.is_complex() || self.keeps_complex() {
            return self.raw(Op::Select, scalar, &[condition, then, otherwise]);
        }
        let [then_real, then_imaginary] = self.parts(then);
        let [other_real, other_imaginary] = self.parts(otherwise);
        let real = self.select(condition, then_real, other_real);
        let imaginary = self.select(condition, then_imaginary, other_imaginary);
        self.complex(scalar, real, imaginary)
    }

    /// A node that only holds two parts together. No code is written for it.
    fn complex(&mut self, scalar: Scalar, mut real: Id, imaginary: Id) -> Id {
        // The arena would make one constant of two, so a cast that does nothing keeps the parts apart.
        if self.arena.op(real) == Op::Const {
            real = self.raw(Op::Bitcast, scalar.part(), &[real]);
        }
        self.arena
            .node(Op::Complex, scalar.into(), &[real, imaginary])
    }

    /// The parts of a complex number. After a refusal there may be none, and anything will do.
    pub(super) fn parts(&self, id: Id) -> [Id; 2] {
        self.arena.as_op(id, Op::Complex).unwrap_or([id; 2])
    }

    /// `op` as an instruction, with no further lowering.
    pub(super) fn raw(&mut self, op: Op, result: Scalar, args: &[Id]) -> Id {
        let id = self.arena.node(op, result.into(), args);
        if Instruction::find(&self.arena, id).is_none() {
            self.refusal.get_or_insert("it has no plain equivalent");
        }
        id
    }

    /// An operation whose result has its operands' type, or a comparison.
    pub(super) fn op(&mut self, op: Op, args: &[Id]) -> Id {
        let scalar = if op.is_comparison() {
            Scalar::Bool
        } else {
            self.arena.scalar(args[args.len() - 1])
        };
        self.apply(op, scalar, args)
    }

    /// `id op constant`.
    pub(super) fn with(&mut self, op: Op, id: Id, constant: i128) -> Id {
        let constant = self.like(id, constant);
        self.op(op, &[id, constant])
    }

    /// `constant`, in the type of `id`.
    pub(super) fn like(&mut self, id: Id, constant: i128) -> Id {
        let value = Value::from_int(Scalar::WeakInt, constant);
        self.constant(eval::convert(value, self.arena.scalar(id)))
    }

    pub(super) fn cast(&mut self, id: Id, scalar: Scalar) -> Id {
        self.apply(Op::Cast, scalar, &[id])
    }
}
