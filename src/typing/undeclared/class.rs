//! Classes of variables that must have one type, kept in a union-find forest.

use crate::ir::{Kinds, Scalar};
use crate::syntax::{Ref, Symbol};
use crate::typing::weak::weak_kind;

/// Undeclared variables that are combined with each other, and so have one type.
#[derive(Clone, Debug)]
pub struct Class {
    pub(in crate::typing) members: Vec<Member>,
    /// The type of what they are combined with.
    pub(super) bound: Option<Scalar>,
    /// The kinds that their operations allow.
    allowed: Kinds,
    /// The kinds that their uses suggest.
    suggested: Kinds,
    /// Whether a rule named the kinds, so that all of them are meant.
    pub(super) is_annotated: bool,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::typing) enum Member {
    Variable(Symbol),
    /// The result of a rule's `int(…)` or `float(…)`.
    Conversion(Ref),
}

impl Class {
    /// A class with no members, whose type is some one of `allowed`.
    pub(super) fn within(allowed: Kinds) -> Class {
        Class {
            members: Vec::new(),
            bound: None,
            allowed,
            suggested: Kinds::NONE,
            is_annotated: false,
        }
    }

    /// A class of one member, which stands for every type of `annotation` if it has one.
    pub(super) fn of(member: Member, annotation: Option<Kinds>) -> Class {
        Class {
            members: vec![member],
            is_annotated: annotation.is_some(),
            ..Class::within(annotation.unwrap_or(Kinds::ANY))
        }
    }

    /// The type that the class gets in a statement that is not generic.
    pub fn default_type(&self) -> Scalar {
        match self.bound {
            Some(bound) => bound,
            None => Class::default_of(self.kinds()),
        }
    }

    /// Every type that the class stands for in a rule.
    pub fn types(&self) -> Vec<Scalar> {
        match self.bound {
            Some(bound) => vec![bound],
            None => self.kinds().scalars().collect(),
        }
    }

    /// The usual type among `kinds`.
    pub(in crate::typing) fn default_of(kinds: Kinds) -> Scalar {
        for scalar in [Scalar::I32, Scalar::U32, Scalar::F64, Scalar::Complex128] {
            if kinds.has(scalar) {
                return scalar;
            }
        }
        Scalar::Bool
    }

    /// The kinds that are most likely meant: what a use suggests, and else integers.
    pub(super) fn kinds(&self) -> Kinds {
        if self.is_annotated {
            return self.allowed;
        }
        let preferences = [
            self.suggested.intersect(Kinds::BOOL),
            self.suggested.intersect(Kinds::COMPLEX),
            self.suggested.intersect(Kinds::FLOAT),
            Kinds::INT,
            Kinds::FLOAT,
            Kinds::ANY,
        ];
        for preferred in preferences {
            let kinds = preferred.intersect(self.allowed);
            if kinds != Kinds::NONE {
                return kinds;
            }
        }
        Kinds::INT
    }

    pub(super) fn suggest(&mut self, kinds: Kinds) {
        self.suggested = self.suggested | kinds;
    }

    /// Allows only `kinds` from here on, unless that leaves nothing.
    pub(super) fn narrow(&mut self, kinds: Kinds) {
        let allowed = self.allowed.intersect(kinds);
        if allowed != Kinds::NONE {
            self.allowed = allowed;
        }
    }

    /// Binds the class to `scalar`, if it is not bound yet and that type suits it.
    pub(super) fn bind(&mut self, scalar: Scalar) {
        // In `x * 0.5 + i`, the literal says more about `x` than `i` does.
        let wants_float = self.suggested.has(Scalar::F64) && weak_kind(scalar) == Scalar::WeakInt;
        if self.bound.is_none() && self.allowed.has(scalar) && !wants_float {
            self.bound = Some(scalar);
        }
    }

    fn can_merge(&self, other: &Class) -> bool {
        let are_bound_apart = matches!((self.bound, other.bound), (Some(a), Some(b)) if a != b);
        !are_bound_apart && self.allowed.intersect(other.allowed) != Kinds::NONE
    }

    fn absorb(&mut self, other: Class) {
        self.members.extend(other.members);
        self.allowed = self.allowed.intersect(other.allowed);
        self.suggest(other.suggested);
        self.is_annotated |= other.is_annotated;
        let bound = self.bound.or(other.bound);
        self.bound = bound.filter(|&bound| self.allowed.has(bound));
    }
}

/// A class of a [`Forest`]. It stays valid when the class is merged into another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct ClassId(usize);

/// Union-find, with union by size and path halving. Only a class at a root has members.
#[derive(Default)]
pub(super) struct Forest {
    classes: Vec<Class>,
    /// A root is its own parent.
    parents: Vec<usize>,
}

impl Forest {
    pub fn add(&mut self, class: Class) -> ClassId {
        let index = self.classes.len();
        self.classes.push(class);
        self.parents.push(index);
        ClassId(index)
    }

    /// The class that `id` is a part of.
    pub fn find(&mut self, id: ClassId) -> &mut Class {
        let root = self.root(id);
        &mut self.classes[root]
    }

    /// Merges two classes, and returns the result. If no type suits both, that is just `first`.
    pub fn union(&mut self, first: ClassId, second: ClassId) -> ClassId {
        let mut kept = self.root(first);
        let mut absorbed = self.root(second);
        if kept == absorbed || !self.classes[kept].can_merge(&self.classes[absorbed]) {
            return ClassId(kept);
        }
        if self.classes[kept].members.len() < self.classes[absorbed].members.len() {
            std::mem::swap(&mut kept, &mut absorbed);
        }
        let class = std::mem::replace(&mut self.classes[absorbed], Class::within(Kinds::NONE));
        self.classes[kept].absorb(class);
        self.parents[absorbed] = kept;
        ClassId(kept)
    }

    /// The classes that have members.
    pub fn into_classes(mut self) -> Vec<Class> {
        self.classes.retain(|class| !class.members.is_empty());
        self.classes
    }

    fn root(&mut self, ClassId(mut index): ClassId) -> usize {
        while self.parents[index] != index {
            let grandparent = self.parents[self.parents[index]];
            self.parents[index] = grandparent;
            index = grandparent;
        }
        index
    }
}
