//! The expression around the present site, in the middle of a sweep.
//!
//! The walk rebuilds a node only when all of its operands are done, so between two steps the whole expression exists
//! only as the stack. This puts it together, from the site up, for a step that someone will read.

use super::walk::{Frame, Origin, Role, Walk};
use crate::eval;
use crate::ir::{Arena, Id, Ids};
use crate::syntax::Place;
use rustc_hash::FxHashMap;
use std::rc::Rc;

#[derive(Clone, Copy, Debug)]
pub struct Context {
    pub root: Id,
    /// The node that stands at the site.
    pub changed: Id,
    /// Where it stands; `None` for a shared part, which stands in several places.
    pub place: Option<Place>,
}

/// What parts of the sweep's input have become, beyond the shared parts that are done.
type Updated = FxHashMap<Id, Id>;

impl Walk {
    /// The operand positions that lead to the present site, as the expression is written.
    pub fn path(&self, arena: &Arena) -> Rc<[u32]> {
        let users = &self.stack[..self.stack.len().saturating_sub(1)];
        let written = users
            .iter()
            .filter(|frame| !arena.op(frame.node).is_invisible());
        written.map(|frame| frame.next as u32).collect()
    }

    /// The expression `levels` above the present site, with `replacement` there.
    pub fn context(&self, arena: &mut Arena, replacement: Option<Id>, levels: usize) -> Context {
        let Some((site, users)) = self.stack.split_last() else {
            return Context {
                root: self.root,
                changed: self.root,
                place: Some(None),
            };
        };
        let mut updated = Updated::default();
        let operands = self.present_operands(arena, site, None, &mut updated);
        let mut root = replacement.unwrap_or_else(|| eval::rebuild(arena, site.node, &operands));
        note_if_shared(site, root, &mut updated);

        let mut changed = root;
        let mut changed_role = site.role;
        let mut place = None;
        for user in users.iter().rev().take(levels) {
            let operands = self.present_operands(arena, user, Some(root), &mut updated);
            root = eval::rebuild(arena, user.node, &operands);
            note_if_shared(user, root, &mut updated);
            if place.is_some() {
                continue;
            }
            // A conversion that is not written folds into the constant under it, and takes its place.
            if arena.op(user.node).is_invisible() && arena.is_literal(root) {
                changed = root;
                changed_role = user.role;
            } else {
                place = Some((root, user.next));
            }
        }

        let place = match changed_role {
            Role::Shared(_) => None,
            Role::Single | Role::Revisit => Some(place),
        };
        Context {
            root,
            changed,
            place,
        }
    }

    /// The operands of `frame` as they are now. `in_progress` is the one that the walk is inside.
    fn present_operands(
        &self,
        arena: &mut Arena,
        frame: &Frame,
        in_progress: Option<Id>,
        updated: &mut Updated,
    ) -> Ids {
        let mut operands = frame.operands.clone();
        let mut first_unreached = frame.next;
        if let Some(in_progress) = in_progress {
            operands[frame.next] = in_progress;
            first_unreached += 1;
        }
        let may_be_stale = self.has_changed_shared_part || !updated.is_empty();
        if may_be_stale && frame.origin != Origin::Rewritten {
            for operand in &mut operands[first_unreached..] {
                *operand = self.update(arena, *operand, updated);
            }
        }
        operands
    }

    /// A part that the sweep has not reached yet, with each shared part in it as that has become.
    fn update(&self, arena: &mut Arena, part: Id, updated: &mut Updated) -> Id {
        let is_known = |id: Id| self.shared_results[id].is_some() || updated.contains_key(&id);
        for id in arena.walk_until(&[part], is_known) {
            let operands = arena.args(id).iter();
            let operands: Ids = operands
                .map(|&operand| self.updated(operand, updated))
                .collect();
            updated.insert(id, eval::rebuild(arena, id, &operands));
        }
        self.updated(part, updated)
    }

    fn updated(&self, part: Id, updated: &Updated) -> Id {
        self.shared_results[part].unwrap_or_else(|| updated[&part])
    }
}

/// A shared part changes at all of its uses at once.
fn note_if_shared(frame: &Frame, node: Id, updated: &mut Updated) {
    if let Role::Shared(input) = frame.role {
        updated.insert(input, node);
    }
}
