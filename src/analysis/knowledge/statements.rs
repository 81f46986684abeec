//! A map of statements that knows which scope made each, and can take a scope's statements back.
//!
//! It is a scoped hash table, like a compiler's symbol table: each change that a scope makes goes on an undo log,
//! the *trail*, and leaving the scope plays its part of the trail backward.

use rustc_hash::FxHashMap;
use std::hash::Hash;

/// Where a statement holds, or where a question is asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Everywhere,
    /// In the scope at `depth`, which sees the statements of those from `outermost_visible` inward.
    Scope {
        depth: usize,
        outermost_visible: usize,
    },
}

/// Statements by their subject.
#[derive(Clone, Debug)]
pub struct Statements<Subject, Claim> {
    global: FxHashMap<Subject, Claim>,
    /// The latest that an open scope has stated of each subject.
    scoped: FxHashMap<Subject, Scoped<Claim>>,
    trail: Vec<Change<Subject, Claim>>,
}

#[derive(Clone, Copy, Debug)]
struct Scoped<Claim> {
    claim: Claim,
    /// The depth of the scope that stated it.
    depth: usize,
}

#[derive(Clone, Debug)]
struct Change<Subject, Claim> {
    subject: Subject,
    /// The depth of the scope that made the change.
    depth: usize,
    replaced: Option<Scoped<Claim>>,
}

// A derived `default` would ask for a default subject and claim.
impl<Subject, Claim> Default for Statements<Subject, Claim> {
    fn default() -> Self {
        Statements {
            global: FxHashMap::default(),
            scoped: FxHashMap::default(),
            trail: Vec::new(),
        }
    }
}

impl<Subject: Clone + Eq + Hash, Claim: Copy> Statements<Subject, Claim> {
    pub fn is_empty(&self) -> bool {
        self.global.is_empty() && self.scoped.is_empty()
    }

    /// What is stated of `subject` within `reach`: first what holds everywhere, then what a scope adds.
    pub fn get(
        &self,
        subject: &Subject,
        reach: Reach,
    ) -> impl Iterator<Item = Claim> + use<Subject, Claim> {
        let global = self.global.get(subject).copied();
        let scoped = self.in_scope(subject, reach).copied();
        global.into_iter().chain(scoped)
    }

    pub fn contains(&self, subject: &Subject, reach: Reach) -> bool {
        self.global.contains_key(subject) || self.in_scope(subject, reach).is_some()
    }

    fn in_scope(&self, subject: &Subject, reach: Reach) -> Option<&Claim> {
        let Reach::Scope {
            outermost_visible, ..
        } = reach
        else {
            return None;
        };
        let scoped = self.scoped.get(subject)?;
        (scoped.depth >= outermost_visible).then_some(&scoped.claim)
    }

    pub fn insert(&mut self, subject: Subject, claim: Claim, reach: Reach) {
        let Reach::Scope { depth, .. } = reach else {
            self.global.insert(subject, claim);
            return;
        };
        let replaced = self.scoped.insert(subject.clone(), Scoped { claim, depth });
        self.trail.push(Change {
            subject,
            depth,
            replaced,
        });
    }

    /// Takes back what the innermost scope, which is at `depth`, has stated.
    pub fn undo(&mut self, depth: usize) {
        while let Some(change) = self.trail.pop_if(|change| change.depth == depth) {
            match change.replaced {
                Some(earlier) => self.scoped.insert(change.subject, earlier),
                None => self.scoped.remove(&change.subject),
            };
        }
    }
}
