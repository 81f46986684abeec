//! A claim that two expressions are equal, with every type settled.

use crate::ir::{Arena, Id};

/// `left => right if condition`, at one choice of types.
#[derive(Clone, Debug)]
pub struct TypedClaim {
    pub arena: Arena,
    pub left: Id,
    pub right: Id,
    pub condition: Option<Id>,
    /// The other values that the left side may take, where a zero's sign is left open.
    /// The right side has to equal the left side or one of these.
    pub alternatives: Vec<Id>,
}

impl TypedClaim {
    pub fn new(arena: Arena, left: Id, right: Id, condition: Option<Id>) -> TypedClaim {
        TypedClaim {
            arena,
            left,
            right,
            condition,
            alternatives: Vec::new(),
        }
    }

    /// The two sides and the condition.
    pub fn roots(&self) -> Vec<Id> {
        let mut roots = vec![self.left, self.right];
        roots.extend(self.condition);
        roots
    }

    /// Every node of the two sides and the condition, operands first.
    pub fn nodes(&self) -> Vec<Id> {
        self.arena.walk_all(&self.roots())
    }

    /// The same, and then those of the alternatives.
    pub fn nodes_with_alternatives(&self) -> Vec<Id> {
        let mut roots = self.roots();
        roots.extend(&self.alternatives);
        self.arena.walk_all(&roots)
    }

    /// The claim with `change` made to each of its expressions.
    pub fn map(mut self, mut change: impl FnMut(&mut Arena, Id) -> Id) -> TypedClaim {
        self.left = change(&mut self.arena, self.left);
        self.right = change(&mut self.arena, self.right);
        if let Some(condition) = &mut self.condition {
            *condition = change(&mut self.arena, *condition);
        }
        for alternative in &mut self.alternatives {
            *alternative = change(&mut self.arena, *alternative);
        }
        self
    }
}
