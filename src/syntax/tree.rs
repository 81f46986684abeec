//! The abstract syntax tree: an expression as it was written, before it has types.

use super::{Dialect, Foreign, Literal};
use crate::diagnostic::Span;
use crate::ir::{Declared, Kinds, Op, Scalar, Type};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::ops::Index;
use std::rc::Rc;

/// A node of a [`Tree`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Ref(u32);

/// A name in a [`Tree`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol(u32);

impl Ref {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Symbol {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug)]
pub enum Form {
    Literal(Literal),
    Name(Symbol),
    Operator(Op),
    /// `!x`, which unlike `~x` takes a number as a condition.
    LogicNot,
    Call(Symbol),
    /// `x as T`.
    Conversion(Type),
    Bitcast(Type),
    Subscript,
    Lookup(Symbol),
    Recurrence(Symbol),
    Foreign(Dialect, Foreign),
}

impl Form {
    /// The function that it calls, in any dialect.
    pub fn callee(&self) -> Option<Symbol> {
        match *self {
            Form::Call(callee) | Form::Foreign(_, Foreign::Call(callee)) => Some(callee),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct TreeNode {
    pub form: Form,
    pub args: SmallVec<[Ref; 4]>,
    pub span: Span,
    /// Whether the text at `span` says it all, with no use of a `let` or of a named expression.
    pub is_verbatim: bool,
}

/// What `(x: …)` says of a variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Annotation {
    Type(Declared),
    /// Only in rules and claims.
    Kind(Kinds),
    /// The type that the variable was assumed to have in the result that `_` names.
    Assumed(Type),
    Fallback(Fallback),
}

/// What a dialect takes a name for, if the user has not said what it is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fallback {
    /// As for `INT_MAX` in C, and SymPy's `I`.
    Constant(Literal),
    Variable(Scalar),
}

/// The expressions of one statement. Operands come before their users, and a use of a `let` is a
/// reference to its value, so no pass has to recurse or to keep scopes.
#[derive(Clone, Debug, Default)]
pub struct Tree {
    nodes: Vec<TreeNode>,
    names: Vec<Rc<str>>,
    symbols: FxHashMap<Rc<str>, Symbol>,
    pub annotations: Vec<(Symbol, Annotation, Span)>,
    /// What the statement was read as. A named expression in it may be of another dialect.
    pub dialect: Dialect,
    /// How that differs from what the text would mean in pleat's language.
    pub remarks: Vec<&'static str>,
    /// Whether pleat's own reader has passed over an `np.` or a `math.`.
    pub drops_module: bool,
}

impl Tree {
    pub(super) fn remark(&mut self, remark: &'static str) {
        if !self.remarks.contains(&remark) {
            self.remarks.push(remark);
        }
    }

    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    pub(super) fn reserve(&mut self, nodes: usize) {
        self.nodes.reserve(nodes);
    }

    pub fn refs(&self) -> impl DoubleEndedIterator<Item = Ref> + ExactSizeIterator + use<> {
        (0..self.nodes.len() as u32).map(Ref)
    }

    pub fn symbols(&self) -> impl ExactSizeIterator<Item = Symbol> + use<> {
        (0..self.names.len() as u32).map(Symbol)
    }

    pub fn name(&self, symbol: Symbol) -> &str {
        &self.names[symbol.index()]
    }

    pub fn has_name(&self, name: &str) -> bool {
        self.symbols.contains_key(name)
    }

    pub fn intern(&mut self, name: &str) -> Symbol {
        if let Some(&symbol) = self.symbols.get(name) {
            return symbol;
        }
        let name = Rc::<str>::from(name);
        let symbol = Symbol(self.names.len() as u32);
        self.names.push(name.clone());
        self.symbols.insert(name, symbol);
        symbol
    }

    pub fn push(&mut self, form: Form, args: &[Ref], span: Span) -> Ref {
        let is_verbatim = args.iter().all(|&arg| self[arg].is_verbatim);
        self.add(TreeNode {
            form,
            args: SmallVec::from_slice(args),
            span,
            is_verbatim,
        })
    }

    #[inline]
    pub(super) fn add(&mut self, node: TreeNode) -> Ref {
        self.nodes.push(node);
        Ref(self.nodes.len() as u32 - 1)
    }

    pub(super) fn node_mut(&mut self, at: Ref) -> &mut TreeNode {
        &mut self.nodes[at.index()]
    }

    /// Takes out all nodes, and leaves the names.
    pub(super) fn take_nodes(&mut self) -> Vec<TreeNode> {
        std::mem::take(&mut self.nodes)
    }

    /// Takes back the newest node.
    pub(super) fn pop(&mut self) {
        self.nodes.pop();
    }
}

impl Index<Ref> for Tree {
    type Output = TreeNode;

    fn index(&self, at: Ref) -> &TreeNode {
        &self.nodes[at.index()]
    }
}
