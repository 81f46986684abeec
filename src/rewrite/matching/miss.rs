//! What stopped a rule from firing, for `:why`.

use super::matcher::Bindings;
use crate::ir::{Assumption, Id};
use crate::rule::Part;

#[derive(Clone, Debug)]
pub enum Miss {
    /// `found` is not what `part` asks for, after this many operations had matched.
    Shape {
        matched: u32,
        part: Part,
        found: Id,
        /// What the same part of the pattern matched before, if it stands twice.
        earlier: Option<Id>,
    },
    /// The condition `part` is false, or not known to be true.
    Condition {
        part: Part,
        is_false: bool,
        bindings: Bindings,
    },
    /// The result would have more operations, or be the same.
    NoGain { after: Id },
    Assumption {
        assumption: Assumption,
        /// The operation that the promise does not cover, if the promise was made.
        uncovered: Option<Id>,
    },
    /// The condition `part` asks for an option that is not set.
    Option { part: Part },
}

/// How near a rule came to firing, from the furthest to the nearest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Nearness {
    Shape { matched: u32 },
    Type,
    Condition { part: Part },
    NoGain,
    Assumption,
    Option,
    Fires,
}

impl Nearness {
    /// Not even the pattern's root matched.
    pub const NOWHERE: Nearness = Nearness::Shape { matched: 0 };
}

impl Miss {
    pub fn nearness(&self) -> Nearness {
        match *self {
            Miss::Shape { matched, .. } => Nearness::Shape { matched },
            Miss::Condition { part, .. } => Nearness::Condition { part },
            Miss::NoGain { .. } => Nearness::NoGain,
            Miss::Assumption { .. } => Nearness::Assumption,
            Miss::Option { .. } => Nearness::Option,
        }
    }
}
