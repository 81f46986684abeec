//! Hides what the batch evaluator cannot compute, so that a search sees plain scalars only.
//!
//! In `a[i] * 2 + dot(u, v)`, the element and the dot product each become a variable. A form that
//! is right for any values of those is right for theirs.

use crate::eval::batch::has_column;
use crate::eval::{fold_all, substitute};
use crate::ir::{Arena, Id, Op};
use rustc_hash::FxHashMap;

/// The variables that stand in for parts.
#[derive(Default)]
pub struct StandIns {
    parts: FxHashMap<Id, Id>,
}

impl StandIns {
    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    /// `root` with a variable for each part that has no column. `None` if it is no real scalar itself.
    pub fn hide(&mut self, arena: &mut Arena, root: Id) -> Option<Id> {
        let mut plain = FxHashMap::<Id, Id>::default();
        for id in arena.walk(root) {
            let operands: Option<Vec<Id>> =
                (arena.args(id).iter().map(|arg| plain.get(arg).copied())).collect();
            let ty = arena.ty(id);
            let is_computed =
                !ty.scalar.is_weak() || matches!(arena.op(id), Op::Const | Op::Select);
            if let Some(operands) = operands.filter(|_| has_column(arena, id) && is_computed) {
                plain.insert(id, arena.with_args(id, &operands));
            } else if ty.lanes == 1 && !ty.scalar.is_complex() && !ty.scalar.is_weak() {
                plain.insert(id, arena.variable(&format!("part {}", id.index()), ty));
            }
        }

        let hidden = *plain.get(&root)?;
        let in_use = arena.walk(hidden);
        let is_stand_in = |part: Id, id: Id| arena.op(id) == Op::Var && id != part;
        for (&part, &id) in &plain {
            if is_stand_in(part, id) && in_use.contains(&id) {
                self.parts.insert(id, part);
            }
        }
        Some(hidden)
    }

    /// The same for an expression as it was written, which may have arithmetic on weak constants.
    pub fn hide_written(&mut self, arena: &mut Arena, root: Id) -> Option<Id> {
        let folded = fold_all(arena, root);
        self.hide(arena, folded)
    }

    /// `root` with the parts back in their places.
    pub fn reveal(&self, arena: &mut Arena, root: Id) -> Id {
        if self.is_empty() {
            return root;
        }
        substitute(arena, root, |id| self.parts.get(&id).copied())
    }
}
