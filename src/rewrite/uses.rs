//! Counts how often each node is used, to tell what a rewrite saves when parts are shared.
//!
//! The counts only decide whether a rewrite is worth making, never whether it is right.

use crate::ir::{Arena, Id, Table};
use smallvec::SmallVec;

#[derive(Clone, Debug, Default)]
pub struct Uses {
    counts: Table<u32>,
    /// The operations that are in use.
    operations: i64,
    has_sign_casts: bool,
    /// Operations whose operands are still to be counted.
    pending: SmallVec<[Id; 16]>,
}

impl Uses {
    pub fn of(arena: &Arena, root: Id) -> Uses {
        let mut uses = Uses::default();
        uses.acquire(arena, root, 1);
        uses
    }

    pub fn count(&self, id: Id) -> u32 {
        self.counts[id]
    }

    /// Whether `id` has one user, and so has the operation under its sign casts.
    pub fn is_unshared(&self, arena: &Arena, id: Id) -> bool {
        self.counts[id] <= 1 && self.counts[arena.under_sign_casts(id)] <= 1
    }

    pub fn counts(&self) -> &Table<u32> {
        &self.counts
    }

    pub fn operations(&self) -> i64 {
        self.operations
    }

    /// Whether a sign cast is or was in use.
    pub fn has_sign_casts(&self) -> bool {
        self.has_sign_casts
    }

    /// Moves `copies` uses from `old` to `new`.
    pub fn replace(&mut self, arena: &Arena, old: Id, new: Id, copies: u32) {
        self.acquire(arena, new, copies);
        self.release(arena, old, copies);
    }

    /// Like `replace`, where `old` already counts as using `operands` in place of its own.
    pub fn rebuild(&mut self, arena: &Arena, old: Id, operands: &[Id], new: Id, copies: u32) {
        self.acquire(arena, new, copies);
        // Counting the old operands in, only to count them out again, would walk all that is under them.
        if self.loses_last_use(arena, old, copies) {
            self.operations -= arena.work(old) as i64;
        } else {
            arena
                .args(old)
                .iter()
                .for_each(|&own| self.acquire(arena, own, 1));
        }
        operands
            .iter()
            .for_each(|&operand| self.release(arena, operand, 1));
    }

    /// The operations that `replace` would save; negative if it would add some.
    pub fn gain(&mut self, arena: &Arena, old: Id, new: Id, copies: u32) -> i64 {
        let (before, copies) = (self.operations, copies.min(self.counts[old]));
        self.replace(arena, old, new, copies);
        let gain = before - self.operations;
        self.replace(arena, new, old, copies);
        gain
    }

    fn acquire(&mut self, arena: &Arena, id: Id, copies: u32) {
        let mut next = self.gains_first_use(arena, id, copies).then_some(id);
        while let Some(id) = next {
            self.operations += arena.work(id) as i64;
            self.has_sign_casts |= arena.is_sign_cast(id);
            for &arg in arena.args(id) {
                if self.gains_first_use(arena, arg, 1) {
                    self.pending.push(arg);
                }
            }
            next = self.pending.pop();
        }
    }

    fn release(&mut self, arena: &Arena, id: Id, copies: u32) {
        let mut next = self.loses_last_use(arena, id, copies).then_some(id);
        while let Some(id) = next {
            self.operations -= arena.work(id) as i64;
            for &arg in arena.args(id) {
                if self.loses_last_use(arena, arg, 1) {
                    self.pending.push(arg);
                }
            }
            next = self.pending.pop();
        }
    }

    /// Counts more uses of `id`, and returns whether it is an operation that had none.
    fn gains_first_use(&mut self, arena: &Arena, id: Id, copies: u32) -> bool {
        let count = &mut self.counts[id];
        *count += copies;
        *count == copies && copies > 0 && !arena.args(id).is_empty()
    }

    fn loses_last_use(&mut self, arena: &Arena, id: Id, copies: u32) -> bool {
        let count = &mut self.counts[id];
        let was_used = *count > 0;
        *count = count.saturating_sub(copies);
        was_used && *count == 0 && !arena.args(id).is_empty()
    }
}
