//! A rule at one choice of types, in the form that the matcher runs. `flatten` has an example.

use super::{Key, Language};
use crate::ir::{Op, Type, Value};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use std::sync::Arc;

/// The number of a node in an [`Instance`]: first the pattern's nodes, then the others.
pub type Part = u16;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PatternNode {
    pub op: Op,
    pub ty: Type,
    pub args: SmallVec<[Part; 4]>,
    pub payload: Payload,
}

/// What a node has besides its operation, type and operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Payload {
    /// A variable of the rule, which matches any expression. Its name is kept elsewhere, so that
    /// `a + 0` and `b + 0` are equal patterns.
    Wildcard,
    /// The `detail` of an operation's node, which for most is 0.
    Detail(u32),
    Constant(Box<Value>),
    /// The name of a function, a field or an option.
    Name(Box<str>),
}

/// The left side of a rule: operands first, the root last.
#[derive(Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Pattern {
    pub nodes: Vec<PatternNode>,
}

/// A rule at one choice of types.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Instance {
    pub pattern: Arc<Pattern>,
    /// The nodes of the right side and the conditions that the pattern does not have.
    pub others: Vec<PatternNode>,
    /// The root of the right side.
    pub right: Part,
    /// All of these have to hold.
    pub conditions: SmallVec<[Part; 4]>,
    /// The variables' names, in the order of their nodes, with a space between.
    pub variables: Box<str>,
    /// Whether it is about scalars only, and so applies to vectors lane by lane.
    pub is_lanewise: bool,
    pub language: Language,
}

impl Instance {
    /// The root of the left side.
    pub fn left(&self) -> Part {
        self.pattern.nodes.len() as Part - 1
    }

    #[inline]
    pub fn node(&self, part: Part) -> &PatternNode {
        let part = usize::from(part);
        match self.pattern.nodes.get(part) {
            Some(node) => node,
            None => &self.others[part - self.pattern.nodes.len()],
        }
    }

    pub fn key(&self) -> Key {
        let root = self.node(self.left());
        let first_operand = root.args.first().map(|&arg| self.node(arg).ty.scalar);
        Key::new(root.op, root.ty.scalar, first_operand)
    }

    /// Each variable's node and name.
    pub fn variables(&self) -> impl Iterator<Item = (Part, &str)> {
        let is_wildcard = |&part: &Part| self.node(part).payload == Payload::Wildcard;
        let wildcards = (0..=self.left()).filter(is_wildcard);
        wildcards.zip(self.variables.split(' '))
    }

    /// Whether `part` only reads an integer's bits with the other signedness.
    #[inline]
    pub fn is_sign_cast(&self, part: Part) -> bool {
        let node = self.node(part);
        node.op == Op::Cast
            && node.ty.scalar.is_int()
            && self.node(node.args[0]).ty.scalar.signed() == node.ty.scalar.signed()
    }

    /// `part` without the sign casts around it.
    pub fn under_sign_casts(&self, mut part: Part) -> Part {
        while self.is_sign_cast(part) {
            part = self.node(part).args[0];
        }
        part
    }

    /// Whether one of the conditions is `const(part)`.
    pub fn must_be_constant(&self, part: Part) -> bool {
        self.conditions.iter().any(|&condition| {
            let node = self.node(condition);
            node.op == Op::IsConst && node.args[0] == part
        })
    }

    /// The options that the conditions mention, and whether each has to be on.
    pub(super) fn options(&self) -> Vec<(String, bool)> {
        let mut options = Vec::new();
        for (node, part) in self.others.iter().zip(self.left() + 1..) {
            if node.op == Op::OptionIsOn
                && let Payload::Name(name) = &node.payload
            {
                let must_be_on = self.conditions.contains(&part);
                options.push((name.to_string(), must_be_on));
            }
        }
        options
    }
}
