//! What statements cost, counted in the instructions of a three-address machine, and which of them can fail.
//!
//! Each operation is an instruction, and so is each load, store, call, print, jump and copy. `a[i]` is one
//! instruction with its address. For Bril this is the count of its own interpreter.

use super::block::{Block, End, Statement};
use super::function::{Function, Language};
use super::graph::Shape;
use crate::ir::{Id, Op, Scalar};
use crate::rewrite::Costs;

impl Function {
    /// The operations under `roots`, of which a shared one counts once.
    pub fn operations(&self, roots: &[Id]) -> usize {
        let nodes = self.arena.walk_all(roots).into_iter();
        nodes.filter(|&id| self.arena.is_operation(id)).count()
    }

    pub fn cost_of(&self, statement: &Statement) -> usize {
        let operations = self.operations(&statement.operands());
        match *statement {
            Statement::Gap => 0,
            Statement::Assign { .. } => operations.max(1),
            Statement::Load { address, .. } | Statement::Store { address, .. }
                if !self.is_variable(address) =>
            {
                operations
            }
            _ => operations + 1,
        }
    }

    pub fn cost_of_end(&self, block: &Block) -> usize {
        if block.falls_through || matches!(block.end, End::Exit(_) | End::Removed) {
            return 0;
        }
        1 + self.operations(block.end.operand().as_slice())
    }

    /// The instructions of one block. Phis cost nothing, since most need no copy in the end.
    pub fn cost_of_block(&self, block: &Block) -> usize {
        let statements = block
            .statements
            .iter()
            .map(|statement| self.cost_of(statement));
        statements.sum::<usize>() + self.cost_of_end(block)
    }

    /// The function's length in instructions.
    pub fn size(&self) -> usize {
        self.blocks
            .0
            .iter()
            .map(|block| self.cost_of_block(block))
            .sum()
    }

    /// Its length, with each operation and element at its price in `costs`. Other instructions count 1.
    pub fn price(&self, costs: &Costs) -> u64 {
        let mut total = self.size() as u64;
        for site in self.blocks.ids().flat_map(|block| self.sites(block)) {
            for id in self.arena.walk_all(&self.operands(site)) {
                if self.arena.is_operation(id) {
                    total = total - 1 + costs.of_node(&self.arena, id);
                }
            }
        }
        total
    }

    /// The instructions of the blocks that are in some loop.
    pub fn size_in_loops(&self) -> usize {
        let shape = Shape::of(self);
        let in_loops = self
            .blocks
            .ids()
            .filter(|&block| shape.loops.around(block).is_some());
        in_loops
            .map(|block| self.cost_of_block(&self.blocks[block]))
            .sum()
    }

    /// Whether the operation at `id` can stop a run. None of pleat's own can.
    pub fn operation_can_fail(&self, id: Id) -> bool {
        if self.language != Language::Bril {
            return false;
        }
        let arena = &self.arena;
        match arena.op(id) {
            Op::Var => self.unassigned.contains(&id),
            Op::Div | Op::Rem if arena.scalar(id).is_int() => arena
                .int_value(arena.arg(id, 1))
                .is_none_or(|divisor| divisor == 0),
            Op::Cast if arena.scalar(id) == Scalar::U32 => arena
                .int_value(arena.arg(id, 0))
                .and_then(character)
                .is_none(),
            _ => false,
        }
    }

    /// Whether evaluating `root` can stop a run.
    pub fn can_fail(&self, root: Id) -> bool {
        self.language == Language::Bril
            && self
                .arena
                .walk(root)
                .into_iter()
                .any(|id| self.operation_can_fail(id))
    }
}

/// The character that has this code point, if any has.
pub fn character(code: i128) -> Option<char> {
    char::from_u32(u32::try_from(code).ok()?)
}
