//! Reference counting, which tells what a rewrite saves when parts are shared.
//!
//! A node's count is the number of live operations that use it. A node comes alive with its first use and dies with
//! its last, and either may spread to its operands. In `(a + b) * c + (a + b)`, the sum has two uses, so replacing the
//! product frees one operation and not two.
//!
//! The counts only decide whether a rewrite is worth making, never whether it is right.

use crate::ir::{Arena, Id, Table};
use smallvec::SmallVec;

#[derive(Clone, Debug, Default)]
pub struct Uses {
    counts: Table<u32>,
    /// How many operations are alive.
    operations: i64,
    has_sign_casts: bool,
    /// Operations whose operands are still to be counted.
    pending: SmallVec<[Id; 16]>,
}

impl Uses {
    /// Forgets all counts, and counts the uses under `root`.
    pub fn recount(&mut self, arena: &Arena, root: Id) {
        self.counts.clear();
        self.operations = 0;
        self.has_sign_casts = false;
        self.acquire(arena, root, 1);
    }

    pub fn count(&self, id: Id) -> u32 {
        self.counts[id]
    }

    /// Whether `id` has one user, and so has the operation under its sign casts.
    pub fn is_unshared(&self, arena: &Arena, id: Id) -> bool {
        self.count(id) <= 1 && self.count(arena.under_sign_casts(id)) <= 1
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
        if self.decrement(arena, old, copies) {
            self.operations -= arena.work(old) as i64;
        } else {
            for &operand in arena.args(old) {
                self.acquire(arena, operand, 1);
            }
        }
        for &operand in operands {
            self.release(arena, operand, 1);
        }
    }

    /// The operations that `replace` would save; negative if it would add some.
    pub fn gain(&mut self, arena: &Arena, old: Id, new: Id, copies: u32) -> i64 {
        let before = self.operations;
        let copies = copies.min(self.counts[old]);
        self.replace(arena, old, new, copies);
        let after = self.operations;
        self.replace(arena, new, old, copies);
        before - after
    }

    fn acquire(&mut self, arena: &Arena, id: Id, copies: u32) {
        if self.increment(arena, id, copies) {
            self.pending.push(id);
        }
        while let Some(born) = self.pending.pop() {
            self.operations += arena.work(born) as i64;
            self.has_sign_casts |= arena.is_sign_cast(born);
            for &operand in arena.args(born) {
                if self.increment(arena, operand, 1) {
                    self.pending.push(operand);
                }
            }
        }
    }

    fn release(&mut self, arena: &Arena, id: Id, copies: u32) {
        if self.decrement(arena, id, copies) {
            self.pending.push(id);
        }
        while let Some(dead) = self.pending.pop() {
            self.operations -= arena.work(dead) as i64;
            for &operand in arena.args(dead) {
                if self.decrement(arena, operand, 1) {
                    self.pending.push(operand);
                }
            }
        }
    }

    /// Counts more uses of `id`, and returns whether an operation came alive.
    fn increment(&mut self, arena: &Arena, id: Id, copies: u32) -> bool {
        let count = &mut self.counts[id];
        let was_dead = *count == 0;
        *count += copies;
        was_dead && copies > 0 && !arena.args(id).is_empty()
    }

    /// Counts fewer uses of `id`, and returns whether an operation died.
    fn decrement(&mut self, arena: &Arena, id: Id, copies: u32) -> bool {
        let count = &mut self.counts[id];
        let was_alive = *count > 0;
        *count = count.saturating_sub(copies);
        was_alive && *count == 0 && !arena.args(id).is_empty()
    }
}
