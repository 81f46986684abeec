//! What lowering hands to the writers of the languages: a function on scalars.

use super::schedule::Statement;
use crate::ir::{Arena, FloatOp, Id, IntOp, Op, Scalar};

pub struct Function {
    pub name: String,
    /// The expression, and the names that had to change.
    pub comments: Vec<String>,
    /// What the names of temporaries start with.
    pub prefix: String,
    pub arena: Arena,
    /// In the order of their names.
    pub parameters: Vec<Parameter>,
    pub body: Vec<Statement>,
    /// One for each expression.
    pub outputs: Vec<Output>,
    /// Whether some read is one that only a choice keeps within bounds.
    pub has_guarded_read: bool,
}

pub struct Output {
    /// The parameter that it goes to, unless it is returned.
    pub name: String,
    /// One for each lane, and two for a complex one where the language has no such type.
    pub parts: Vec<Id>,
}

#[derive(Clone, Copy)]
pub struct Parameter {
    pub variable: Id,
    /// The type of its elements, if it is an array.
    pub element: Option<Scalar>,
}

impl Function {
    /// The nodes that the body computes, but for the choices that are branches.
    pub fn computed(&self) -> impl Iterator<Item = Id> {
        self.body.iter().filter_map(|statement| match statement {
            Statement::Compute(id) => Some(*id),
            Statement::If(_) | Statement::Else(_) | Statement::End(_) => None,
        })
    }

    /// The one scalar that C and LLVM return. Where there are more, they go to parameters.
    pub fn returned(&self) -> Option<Id> {
        match &self.outputs[..] {
            [only] if only.parts.len() == 1 => Some(only.parts[0]),
            _ => None,
        }
    }
}

/// What a computed node does. The writers match on this with no `_` arm, so the compiler names
/// each place that has to spell a new core operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Instruction {
    Select,
    /// Reads an array parameter.
    Load,
    /// Calls a function that is defined elsewhere.
    Call,
    Bitcast,
    Convert,
    Int(IntOp),
    Float(FloatOp),
}

impl Instruction {
    /// `None` if the operation `id` is none that lowering may leave.
    pub fn find(arena: &Arena, id: Id) -> Option<Instruction> {
        let args = arena.args(id);
        match arena.op(id) {
            Op::Select => Some(Instruction::Select),
            Op::Index => Some(Instruction::Load),
            Op::Call => Some(Instruction::Call),
            Op::Bitcast => Some(Instruction::Bitcast),
            Op::Cast => Some(Instruction::Convert),
            op if arena.scalar(args[0]).is_float() => FloatOp::of(op).map(Instruction::Float),
            op => IntOp::of(op).map(Instruction::Int),
        }
    }

    /// For a node that a [`Function`] computes.
    pub fn of(arena: &Arena, id: Id) -> Instruction {
        Instruction::find(arena, id).expect("lowering refuses all else")
    }
}
