//! The tree of a rule, which Mesa calls a transform.
//!
//! Both sides lie in one list, in post-order. `(('iadd', a, 0), a)` is the four nodes `a`, `0`, `iadd` and `a`: the
//! search ends at index 2, and the replacement at the end. So a forward loop meets sources before their users, and a
//! backward loop meets users first. No node has two users: a variable has a node for each place where it stands.

use super::Formula;
use crate::diagnostic::Span;
use crate::mesa::nir::{Base, Condition, Flag, Helper, Mark};

/// The position of a node in its [`Transform`].
pub type NodeIndex = usize;

/// Two transforms are equal if they print alike.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Transform {
    pub nodes: Vec<Node>,
    /// The root of the search.
    pub search: NodeIndex,
    /// A condition in C on the driver's options: `'options->lower_fsat'`.
    pub condition: Option<String>,
    /// A condition in C on the values that were matched: `when('a->bit_size > 16')`.
    pub when: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub form: Form,
    /// The 32 of `'a@32'`.
    pub size: Option<u32>,
    /// What stands in brackets: `'fmul(is_used_once,nsz)'`.
    pub conditions: Vec<Condition>,
    /// The lanes that are picked: 1 and 0 for `'v.yx'`. Empty if there is no swizzle.
    pub swizzle: Vec<u8>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    Literal(Literal),
    Variable(Variable),
    Operation {
        /// As it is written. Inference looks it up.
        opcode: String,
        exactness: Exactness,
        sources: Vec<NodeIndex>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub name: String,
    /// Whether it matches only constants, as `'#b'` does.
    pub is_constant: bool,
    /// The `bool` of `'a@bool'`, which matches only what an opcode of that type gave.
    pub base: Option<Base>,
}

/// The Python type decides a literal's bits, whatever the opcode reads: in `('iand', a, 1.0)` the mask is a float's.
#[derive(Clone, Copy, Debug)]
pub enum Literal {
    Bool(bool),
    Int(i128),
    Float(f64),
}

/// A shader can declare an instruction exact, and then only rules that keep its value may change it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exactness {
    Plain,
    /// `'~fadd'`, in a search: the rule may change the value, so it does not match exact instructions.
    Inexact,
    /// `'!fadd'`, in a replacement: the new instruction is exact.
    Exact,
    /// `ignore_exact('fadd', …)`, in a search: it does not matter whether this one is exact.
    Ignored,
}

impl Literal {
    /// Whether it is `0.0` or `-0.0`.
    pub fn is_float_zero(self) -> bool {
        matches!(self, Literal::Float(value) if value == 0.0)
    }
}

/// Literals are equal if they print alike: the two zeros differ, and all NaNs are one.
impl PartialEq for Literal {
    fn eq(&self, other: &Literal) -> bool {
        match (*self, *other) {
            (Literal::Bool(a), Literal::Bool(b)) => a == b,
            (Literal::Int(a), Literal::Int(b)) => a == b,
            (Literal::Float(a), Literal::Float(b)) => {
                a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan())
            }
            _ => false,
        }
    }
}

/// Where a node was written does not count.
impl PartialEq for Node {
    fn eq(&self, other: &Node) -> bool {
        self.form == other.form
            && self.size == other.size
            && self.conditions == other.conditions
            && self.swizzle == other.swizzle
    }
}

impl Node {
    pub fn new(form: Form) -> Node {
        Node {
            form,
            size: None,
            conditions: Vec::new(),
            swizzle: Vec::new(),
            span: Span::default(),
        }
    }

    pub fn sources(&self) -> &[NodeIndex] {
        match &self.form {
            Form::Operation { sources, .. } => sources,
            _ => &[],
        }
    }

    pub fn opcode_name(&self) -> Option<&str> {
        match &self.form {
            Form::Operation { opcode, .. } => Some(opcode),
            _ => None,
        }
    }

    pub fn exactness(&self) -> Option<Exactness> {
        match self.form {
            Form::Operation { exactness, .. } => Some(exactness),
            _ => None,
        }
    }

    pub fn variable(&self) -> Option<&Variable> {
        match &self.form {
            Form::Variable(variable) => Some(variable),
            _ => None,
        }
    }

    pub fn variable_name(&self) -> Option<&str> {
        Some(&self.variable()?.name)
    }

    pub fn literal(&self) -> Option<Literal> {
        match self.form {
            Form::Literal(literal) => Some(literal),
            _ => None,
        }
    }

    /// Whether it is a literal, or a variable with `#`.
    pub fn is_constant(&self) -> bool {
        match &self.form {
            Form::Literal(_) => true,
            Form::Variable(variable) => variable.is_constant,
            Form::Operation { .. } => false,
        }
    }

    pub fn is_inexact(&self) -> bool {
        self.exactness() == Some(Exactness::Inexact)
    }

    pub fn helpers(&self) -> impl Iterator<Item = &'static Helper> {
        self.conditions
            .iter()
            .filter_map(|condition| match condition {
                Condition::Helper(helper) => Some(*helper),
                _ => None,
            })
    }

    pub fn flags(&self) -> impl Iterator<Item = Flag> {
        self.conditions
            .iter()
            .filter_map(|condition| match condition {
                Condition::Flag(flag) => Some(*flag),
                _ => None,
            })
    }

    pub fn has_helper(&self, wanted: &Helper) -> bool {
        self.helpers().any(|helper| helper == wanted)
    }

    pub fn has(&self, flag: Flag) -> bool {
        self.conditions.contains(&Condition::Flag(flag))
    }

    pub fn has_mark(&self, mark: Mark) -> bool {
        match mark.flag() {
            Some(flag) => self.has(flag),
            None => self.is_inexact(),
        }
    }

    pub fn add_mark(&mut self, mark: Mark) {
        if let Some(flag) = mark.flag() {
            self.conditions.push(Condition::Flag(flag));
        } else if let Form::Operation { exactness, .. } = &mut self.form {
            *exactness = Exactness::Inexact;
        }
    }
}

impl Transform {
    pub fn push(&mut self, node: Node) -> NodeIndex {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    /// The root of the replacement.
    pub fn replacement(&self) -> NodeIndex {
        self.nodes.len() - 1
    }

    pub fn search_nodes(&self) -> &[Node] {
        &self.nodes[..=self.search]
    }

    pub fn search_root(&self) -> &Node {
        &self.nodes[self.search]
    }

    pub fn is_in_search(&self, at: NodeIndex) -> bool {
        at <= self.search
    }

    pub fn has_opcode(&self, name: &str) -> bool {
        self.nodes
            .iter()
            .any(|node| node.opcode_name() == Some(name))
    }

    /// Where the variable of this name first stands in the search. That use binds it.
    pub fn first_use(&self, name: &str) -> Option<NodeIndex> {
        let mut nodes = self.search_nodes().iter();
        nodes.position(|node| node.variable_name() == Some(name))
    }

    /// The first use of the variable at `at`. `None` if no variable is there.
    pub fn binder_of(&self, at: NodeIndex) -> Option<NodeIndex> {
        self.first_use(self.nodes[at].variable_name()?)
    }

    /// The condition as a formula, if there is one and pleat can read it.
    pub fn options(&self) -> Option<Formula> {
        Formula::read(self.condition.as_deref()?)
    }
}
