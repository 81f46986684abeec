//! The size of an expression, in operations.

use super::Arena;
use crate::ir::{Id, Op};

impl Arena {
    /// Whether `id` counts as an operation. Variables, literals and casts that keep the bits do not.
    #[inline]
    pub fn is_operation(&self, id: Id) -> bool {
        match self.op(id) {
            Op::Const | Op::Var | Op::Settle | Op::Splat | Op::Bitcast => false,
            Op::Vec => !self.is_literal(id),
            Op::Cast => !self.is_sign_cast(id),
            _ => true,
        }
    }

    /// The number of distinct operations under `root`.
    pub fn count_operations(&self, root: Id) -> usize {
        let nodes = self.walk(root);
        nodes.iter().filter(|&&id| self.is_operation(id)).count()
    }

    /// The operations that `id` stands for. Fusing saves no work, so `fma` and `lerp` count as
    /// what they compute.
    #[inline]
    pub fn work(&self, id: Id) -> usize {
        match self.op(id) {
            Op::Fma => 2,
            Op::Lerp => 4,
            _ if self.is_operation(id) => 1,
            _ => 0,
        }
    }

    #[cfg(test)]
    pub fn count_work(&self, root: Id) -> usize {
        self.walk(root).into_iter().map(|id| self.work(id)).sum()
    }
}
