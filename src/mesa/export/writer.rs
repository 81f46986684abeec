//! Writes an expression as the nodes of a tuple, by recursion from its root.
//!
//! NIR's values have no types, so a bitcast or a change of sign is left out. An operation that no single opcode does
//! is spelt with several: `isnan(x)` is `('fneu', x, x)`. A tuple is a tree, so a shared part is written at each use.

use super::{Result, opcodes};
use crate::diagnostic::excerpt;
use crate::eval;
use crate::ir::{Arena, Id, Op, Scalar, Swizzle, Value};
use crate::mesa::nir::Port;
use crate::mesa::notation::{
    DEPTH_LIMIT, Exactness, Form, Literal, NODE_LIMIT, Node, NodeIndex, Transform, Variable,
};
use crate::syntax::print;

pub struct Writer<'a> {
    arena: &'a Arena,
    pub transform: Transform,
    /// For each node of the transform, the expression that it was written for.
    pub origins: Vec<Id>,
    /// How many expressions are being written around the present one.
    depth: usize,
}

impl<'a> Writer<'a> {
    pub fn new(arena: &'a Arena) -> Writer<'a> {
        Writer {
            arena,
            transform: Transform::default(),
            origins: Vec::new(),
            depth: 0,
        }
    }

    /// Adds the nodes of the expression at `id`, and gives the last.
    pub fn write(&mut self, id: Id) -> Result<NodeIndex> {
        if self.depth > DEPTH_LIMIT {
            return Err(format!(
                "the tuple passes the limit of {DEPTH_LIMIT} levels"
            ));
        }
        self.depth += 1;
        let written = self.expression(self.arena.under_sign_casts(id));
        self.depth -= 1;
        written
    }

    fn expression(&mut self, id: Id) -> Result<NodeIndex> {
        let arena = self.arena;
        let args = arena.args(id);
        let is_complex = |&id: &Id| arena.scalar(id).is_complex();
        if is_complex(&id) || args.iter().any(is_complex) {
            return Err("NIR has no complex numbers".to_owned());
        }
        if let Some(value) = arena.value(id) {
            return self.literal(literal_of(value), id);
        }

        match arena.op(id) {
            Op::Var if arena.ty(id).lanes > 0 => self.variable(id),
            Op::Swizzle if arena.op(args[0]) == Op::Var => self.swizzled_variable(id),
            Op::Splat => self.write(args[0]),
            Op::Bitcast if arena.op(args[0]) != Op::Const => self.write(args[0]),
            Op::Settle | Op::Bitcast => self.folded(id),
            Op::Cast if arena.scalar(id) == Scalar::Bool => self.is_nonzero(id),
            Op::IsNan => self.binary(Op::Ne, args[0], args[0], id),
            Op::Gt | Op::Le => self.binary(arena.op(id), args[1], args[0], id),
            Op::Clamp => self.clamp(id),
            Op::Ctz => self.resized_bit_count(id),
            Op::Popcount | Op::Clz if arena.scalar(id).bits() != 32 => self.resized_bit_count(id),
            _ => self.operation(id),
        }
    }

    /// A variable, which has its size written at its first use.
    fn variable(&mut self, id: Id) -> Result<NodeIndex> {
        let name = self.arena.name(id);
        if !name.chars().all(|c| c.is_ascii_alphabetic()) {
            return Err(format!(
                "NIR's variables are named with letters only, and `{name}` is not"
            ));
        }

        let mut node = Node::new(Form::Variable(Variable {
            name: name.to_owned(),
            is_constant: false,
            base: None,
        }));
        if !self.origins.contains(&id) {
            node.size = Some(self.arena.scalar(id).bits());
        }
        self.push(node, id)
    }

    fn swizzled_variable(&mut self, id: Id) -> Result<NodeIndex> {
        let at = self.variable(self.arena.arg(id, 0))?;
        let lanes = Swizzle(self.arena[id].detail).lanes(self.arena.ty(id).lanes);
        self.transform.nodes[at].swizzle = lanes.collect();
        Ok(at)
    }

    /// An expression of constants, as its value.
    fn folded(&mut self, id: Id) -> Result<NodeIndex> {
        let mut scratch = self.arena.clone();
        let folded = eval::fold_all(&mut scratch, id);
        let value = scratch.value(folded).ok_or_else(|| self.refusal(id))?;
        self.literal(literal_of(value), id)
    }

    /// An operation that one opcode does.
    fn operation(&mut self, id: Id) -> Result<NodeIndex> {
        let opcode = opcodes::for_node(self.arena, id).ok_or_else(|| self.refusal(id))?;
        let mut sources = Vec::new();
        for (&operand, &port) in self.arena.args(id).iter().zip(&opcode.sources) {
            sources.push(self.source(operand, port, id)?);
        }
        self.call(opcode.name, sources, id)
    }

    /// An operand of `user`, with the size that its port wants. That matters for a shift, whose count has 32 bits in
    /// NIR. Only the count's low bits are read, so it can be cut or extended.
    fn source(&mut self, operand: Id, port: Port, user: Id) -> Result<NodeIndex> {
        if port.size != Some(32) {
            return self.write(operand);
        }
        if self.arena.op(operand) == Op::Ctz {
            return self.bit_count(operand);
        }

        let at = self.write(operand)?;
        if self.arena.scalar(operand).bits() == 32 || self.arena.op(operand) == Op::Const {
            Ok(at)
        } else {
            self.call("u2u32", vec![at], user)
        }
    }

    fn binary(&mut self, op: Op, left: Id, right: Id, origin: Id) -> Result<NodeIndex> {
        let sources = vec![self.write(left)?, self.write(right)?];
        self.call_op(op, sources, origin)
    }

    /// `bool(x)` as `x != 0`.
    fn is_nonzero(&mut self, id: Id) -> Result<NodeIndex> {
        let operand = self.arena.arg(id, 0);
        let zero = if self.arena.scalar(operand).is_float() {
            Literal::Float(0.0)
        } else {
            Literal::Int(0)
        };
        let sources = vec![self.write(operand)?, self.literal(zero, id)?];
        self.call_op(Op::Ne, sources, id)
    }

    /// `clamp(x, low, high)` as `min(max(x, low), high)`.
    fn clamp(&mut self, id: Id) -> Result<NodeIndex> {
        let args = self.arena.args(id);
        let raised = self.binary(Op::Max, args[0], args[1], id)?;
        let high = self.write(args[2])?;
        self.call_op(Op::Min, vec![raised, high], id)
    }

    /// A count of bits, with as many bits as its operand has, as in pleat.
    fn resized_bit_count(&mut self, id: Id) -> Result<NodeIndex> {
        let count = self.bit_count(id)?;
        match self.arena.scalar(id).bits() {
            32 => Ok(count),
            bits => self.call(&format!("u2u{bits}"), vec![count], id),
        }
    }

    /// `popcount`, `clz` or `ctz`, with 32 bits, as in NIR. NIR's scans give a bit's position, or -1 for zero.
    fn bit_count(&mut self, id: Id) -> Result<NodeIndex> {
        let operand = self.arena.arg(id, 0);
        let bits = i128::from(self.arena.scalar(id).bits());
        match self.arena.op(id) {
            Op::Clz => {
                let top = self.literal(Literal::Int(bits - 1), id)?;
                let highest_set = self.unary("ufind_msb", operand, id)?;
                self.call("isub", vec![top, highest_set], id)
            }
            Op::Ctz => {
                // Read as unsigned, the -1 is the largest value, so the minimum turns it into the width.
                let lowest_set = self.unary("find_lsb", operand, id)?;
                let width = self.literal(Literal::Int(bits), id)?;
                self.call("umin", vec![lowest_set, width], id)
            }
            _ => self.unary("bit_count", operand, id),
        }
    }

    fn unary(&mut self, opcode: &str, operand: Id, origin: Id) -> Result<NodeIndex> {
        let source = self.write(operand)?;
        self.call(opcode, vec![source], origin)
    }

    /// Applies the opcode that is `op` on the type of the first operand of `origin`.
    fn call_op(&mut self, op: Op, sources: Vec<NodeIndex>, origin: Id) -> Result<NodeIndex> {
        let operand = self.arena.scalar(self.arena.arg(origin, 0));
        let opcode = opcodes::for_op(op, operand).ok_or_else(|| self.refusal(origin))?;
        self.call(opcode.name, sources, origin)
    }

    fn call(&mut self, opcode: &str, sources: Vec<NodeIndex>, origin: Id) -> Result<NodeIndex> {
        let form = Form::Operation {
            opcode: opcode.to_owned(),
            exactness: Exactness::Plain,
            sources,
        };
        self.push(Node::new(form), origin)
    }

    fn literal(&mut self, literal: Literal, origin: Id) -> Result<NodeIndex> {
        self.push(Node::new(Form::Literal(literal)), origin)
    }

    fn push(&mut self, node: Node, origin: Id) -> Result<NodeIndex> {
        if self.origins.len() == NODE_LIMIT {
            return Err(format!("the tuple passes the limit of {NODE_LIMIT} parts"));
        }
        self.origins.push(origin);
        Ok(self.transform.push(node))
    }

    fn refusal(&self, id: Id) -> String {
        format!(
            "NIR has no opcode for `{}`",
            excerpt(&print(self.arena, id))
        )
    }
}

fn literal_of(value: Value) -> Literal {
    if value.scalar == Scalar::Bool {
        Literal::Bool(value.is_true())
    } else if value.scalar.is_float() {
        Literal::Float(value.float())
    } else {
        Literal::Int(value.int())
    }
}
