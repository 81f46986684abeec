//! Basic blocks: runs of statements that are entered at the top and left at the bottom.
//!
//! The arena holds only pure expressions, so whatever depends on the order of execution is a statement here:
//! `s += a[i] * k` is the load `t1 = a[i]`, and then the assignment `s = s + t1 * k`.
//!
//! An *address* is a variable that points into an array, or the node `Index(p, i)`, which stands for `&p[i]` and
//! reads nothing. That node is never part of a larger expression.

use crate::ir::{Id, Ids};
use smallvec::{SmallVec, smallvec};
use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};
use std::rc::Rc;

/// A variable, as the leaf that reads it.
pub type Var = Id;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BlockId(pub usize);

/// Where a function starts. No edge leads to it.
pub const ENTRY: BlockId = BlockId(0);

/// A value for each block of a function.
#[derive(Clone, Debug, Default)]
pub struct PerBlock<T>(pub Vec<T>);

impl<T> PerBlock<T> {
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<T> {
        (0..self.0.len()).map(BlockId)
    }

    /// A table of the same blocks, with `value` for each.
    pub fn table<U: Clone>(&self, value: U) -> PerBlock<U> {
        PerBlock(vec![value; self.0.len()])
    }
}

impl<T> Index<BlockId> for PerBlock<T> {
    type Output = T;

    fn index(&self, block: BlockId) -> &T {
        &self.0[block.0]
    }
}

impl<T> IndexMut<BlockId> for PerBlock<T> {
    fn index_mut(&mut self, block: BlockId) -> &mut T {
        &mut self.0[block.0]
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    pub name: Rc<str>,
    /// They all read their inputs before any of them assigns.
    pub phis: Vec<Phi>,
    pub statements: Vec<Statement>,
    pub end: End,
    /// Whether `end` was never written: control runs on into the next block, or off the end of the function.
    pub falls_through: bool,
}

/// `target = phi(B1: x, B2: y)` takes the input of the block that control came from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Phi {
    pub target: Var,
    /// A variable or a literal for each predecessor.
    pub inputs: BTreeMap<BlockId, Id>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Statement {
    Assign {
        target: Var,
        value: Id,
    },
    Load {
        target: Var,
        address: Id,
    },
    Store {
        address: Id,
        value: Id,
    },
    Call {
        target: Option<Var>,
        callee: Rc<str>,
        arguments: Ids,
    },
    Print(Ids),
    Allocate {
        target: Var,
        length: Id,
    },
    Free(Id),
    /// Gives the variable a value that may be copied and not otherwise used.
    Undefine(Var),
    /// No statement. A pass leaves one behind, or makes room with one, so that its neighbours keep their positions.
    Gap,
}

/// The terminator: where control goes after a block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum End {
    Jump(BlockId),
    Branch {
        condition: Id,
        then: BlockId,
        otherwise: BlockId,
    },
    Return(Option<Id>),
    /// The end of a bare block, with the variable that holds each of its outputs.
    Exit(Vec<Var>),
    /// The block is no longer part of the function. It stays in the list so that the others keep their ids.
    Removed,
}

/// The place of a statement. The position after a block's last statement is that of its terminator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub block: BlockId,
    pub position: usize,
}

impl Statement {
    /// The variable that it assigns.
    pub fn target(&self) -> Option<Var> {
        match *self {
            Statement::Assign { target, .. }
            | Statement::Load { target, .. }
            | Statement::Allocate { target, .. }
            | Statement::Undefine(target) => Some(target),
            Statement::Call { target, .. } => target,
            _ => None,
        }
    }

    pub fn target_mut(&mut self) -> Option<&mut Var> {
        match self {
            Statement::Assign { target, .. }
            | Statement::Load { target, .. }
            | Statement::Allocate { target, .. }
            | Statement::Undefine(target) => Some(target),
            Statement::Call { target, .. } => target.as_mut(),
            _ => None,
        }
    }

    /// The expressions that it evaluates.
    pub fn operands(&self) -> Ids {
        match self {
            Statement::Assign { value: operand, .. }
            | Statement::Load {
                address: operand, ..
            }
            | Statement::Allocate {
                length: operand, ..
            }
            | Statement::Free(operand) => smallvec![*operand],
            Statement::Store { address, value } => smallvec![*address, *value],
            Statement::Call { arguments, .. } | Statement::Print(arguments) => arguments.clone(),
            Statement::Undefine(_) | Statement::Gap => Ids::new(),
        }
    }

    pub fn operands_mut(&mut self) -> SmallVec<[&mut Id; 4]> {
        match self {
            Statement::Assign { value: operand, .. }
            | Statement::Load {
                address: operand, ..
            }
            | Statement::Allocate {
                length: operand, ..
            }
            | Statement::Free(operand) => smallvec![operand],
            Statement::Store { address, value } => smallvec![address, value],
            Statement::Call { arguments, .. } | Statement::Print(arguments) => {
                arguments.iter_mut().collect()
            }
            Statement::Undefine(_) | Statement::Gap => SmallVec::new(),
        }
    }
}

impl End {
    /// The blocks that can come next, each once.
    pub fn successors(&self) -> SmallVec<[BlockId; 2]> {
        match *self {
            End::Jump(target) => smallvec![target],
            End::Branch {
                then, otherwise, ..
            } if then == otherwise => smallvec![then],
            End::Branch {
                then, otherwise, ..
            } => smallvec![then, otherwise],
            _ => SmallVec::new(),
        }
    }

    pub fn targets_mut(&mut self) -> SmallVec<[&mut BlockId; 2]> {
        match self {
            End::Jump(target) => smallvec![target],
            End::Branch {
                then, otherwise, ..
            } => smallvec![then, otherwise],
            _ => SmallVec::new(),
        }
    }

    /// The expression that it evaluates. An output is none: it has to stay a variable.
    pub fn operand(&self) -> Option<Id> {
        match *self {
            End::Branch { condition, .. } => Some(condition),
            End::Return(value) => value,
            _ => None,
        }
    }

    pub fn operand_mut(&mut self) -> Option<&mut Id> {
        match self {
            End::Branch { condition, .. } => Some(condition),
            End::Return(value) => value.as_mut(),
            _ => None,
        }
    }
}

impl Block {
    pub fn is_removed(&self) -> bool {
        self.end == End::Removed
    }

    /// Whether it does nothing but pass control on.
    pub fn is_empty(&self) -> bool {
        self.phis.is_empty()
            && self
                .statements
                .iter()
                .all(|statement| *statement == Statement::Gap)
    }

    /// The variables that its phis and statements assign, in order.
    pub fn targets(&self) -> impl Iterator<Item = Var> {
        let of_phis = self.phis.iter().map(|phi| phi.target);
        of_phis.chain(self.statements.iter().filter_map(Statement::target))
    }
}
