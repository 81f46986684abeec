//! Scopes: the places in an expression where more is known than everywhere.
//!
//! Whoever walks an expression opens a scope on the way into a guarded operand, states the guard with
//! [`Knowledge::assume`], and leaves the scope on the way out.

use super::Knowledge;
use super::statements::Reach;
use crate::analysis::samples::InputSet;

#[derive(Clone, Copy, Debug)]
pub struct Scope {
    /// Marks the facts that are cached for this scope. Taking a new stamp forgets them all at once.
    pub stamp: u32,
    /// The depth of the outermost scope whose statements hold here. The first scope is at depth 1.
    outermost_visible: usize,
    /// Whether this scope, or one that it sees, has stated anything.
    pub has_statements: bool,
    /// The samples that break none of those statements.
    pub possible_samples: InputSet,
}

impl Knowledge {
    /// Opens a scope within the present one, for a part that a condition guards.
    pub fn enter_guarded(&mut self) {
        let Some(&outer) = self.scopes.last() else {
            return self.enter_shared();
        };
        let stamp = self.new_stamp();
        self.scopes.push(Scope { stamp, ..outer });
    }

    /// Opens a scope that sees no other, for a part that is used in several places.
    pub fn enter_shared(&mut self) {
        let scope = Scope {
            stamp: self.new_stamp(),
            outermost_visible: self.scopes.len() + 1,
            has_statements: false,
            possible_samples: InputSet::ALL,
        };
        self.scopes.push(scope);
    }

    /// Leaves the innermost scope, and takes back what was stated in it.
    pub fn leave(&mut self) {
        let depth = self.scopes.len();
        if self.scopes.pop().is_some() {
            self.exact_forms.clear();
            self.stated_facts.undo(depth);
            self.stated_exact.undo(depth);
            self.stated_bounds.undo(depth);
        }
    }

    /// Leaves every scope, and works facts out anew from here on, with all that has been stated.
    pub fn refresh(&mut self) {
        while self.is_in_scope() {
            self.leave();
        }
        if self.has_stale_facts {
            self.has_stale_facts = false;
            self.version += 1;
            self.forget_cached_facts();
        }
    }

    pub fn is_in_scope(&self) -> bool {
        !self.scopes.is_empty()
    }

    /// Whether more is known here than everywhere.
    pub fn has_scoped_statements(&self) -> bool {
        self.scopes.last().is_some_and(|scope| scope.has_statements)
    }

    pub(super) fn here(&self) -> Reach {
        match self.scopes.last() {
            Some(scope) => Reach::Scope {
                depth: self.scopes.len(),
                outermost_visible: scope.outermost_visible,
            },
            None => Reach::Everywhere,
        }
    }

    /// Has to follow each statement.
    pub(super) fn note_statement(&mut self) {
        self.exact_forms.clear();
        match self.scopes.last_mut() {
            Some(scope) => scope.has_statements = true,
            None => {
                self.version += 1;
                self.has_stale_facts = true;
            }
        }
    }

    /// Drops the facts that were worked out here, so that the latest statements can sharpen them.
    pub(super) fn forget_cached_facts(&mut self) {
        let stamp = self.new_stamp();
        match self.scopes.last_mut() {
            Some(scope) => scope.stamp = stamp,
            None => self.global_facts.clear(),
        }
    }

    /// A stamp that no cached fact has. What was built on the old facts goes with them.
    fn new_stamp(&mut self) -> u32 {
        self.exact_forms.clear();
        self.last_stamp += 1;
        self.last_stamp
    }
}
