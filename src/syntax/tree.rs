//! An expression as it was written.

use super::Literal;
use crate::diagnostic::Span;
use crate::ir::{Declared, Kinds, Op, Type};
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
}

/// The expressions of one statement. Operands come before their users, and a use of a `let` is a
/// reference to its value, so no pass has to recurse or to keep scopes.
#[derive(Clone, Debug, Default)]
pub struct Tree {
    nodes: Vec<TreeNode>,
    names: Vec<Rc<str>>,
    symbols: FxHashMap<Rc<str>, Symbol>,
    pub annotations: Vec<(Symbol, Annotation, Span)>,
}

/// An expression with a name, and what the names in it stood for when it got that name.
#[derive(Debug)]
pub struct Named {
    pub tree: Tree,
    pub root: Ref,
    pub uses: FxHashMap<Symbol, Rc<Named>>,
    pub origin: Origin,
}

/// What it takes to define a [`Named`] again. Serial numbers put all that a session was told in order.
#[derive(Debug, Default)]
pub struct Origin {
    /// `None` for what has no name of its own, such as the last result.
    pub name: Option<String>,
    pub text: String,
    pub serial: u64,
    /// How the names in it were declared then.
    pub declarations: Vec<Declaration>,
}

#[derive(Clone, Debug)]
pub struct Declaration {
    pub serial: u64,
    pub name: Rc<str>,
    /// `None` for a name that was forgotten.
    pub declared: Option<Declared>,
}

impl Tree {
    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    pub(super) fn reserve(&mut self, nodes: usize) {
        self.nodes.reserve(nodes);
    }

    pub fn refs(&self) -> impl DoubleEndedIterator<Item = Ref> + use<> {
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
        let (name, symbol) = (Rc::<str>::from(name), Symbol(self.names.len() as u32));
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

    pub(super) fn add(&mut self, node: TreeNode) -> Ref {
        self.nodes.push(node);
        Ref(self.nodes.len() as u32 - 1)
    }

    pub(super) fn node_mut(&mut self, at: Ref) -> &mut TreeNode {
        &mut self.nodes[at.index()]
    }

    /// Takes back the newest node.
    pub(super) fn pop(&mut self) {
        self.nodes.pop();
    }

    /// The named expressions that `lookup` has for this tree's variables.
    pub fn uses(
        &self,
        mut lookup: impl FnMut(&str) -> Option<Rc<Named>>,
    ) -> FxHashMap<Symbol, Rc<Named>> {
        let mut is_variable = vec![false; self.names.len()];
        for node in &self.nodes {
            if let Form::Name(symbol) = node.form {
                is_variable[symbol.index()] = true;
            }
        }
        // `(t: u8)` declares `t` anew.
        for (symbol, ..) in &self.annotations {
            is_variable[symbol.index()] = false;
        }
        let variables = self.symbols().filter(|symbol| is_variable[symbol.index()]);
        variables
            .filter_map(|symbol| Some((symbol, lookup(self.name(symbol))?)))
            .collect()
    }

    /// Puts each named expression in place of its name, once however often it is used, and moves `roots` along.
    pub fn inline(&mut self, uses: &FxHashMap<Symbol, Rc<Named>>, roots: &mut [Ref]) {
        if uses.is_empty() {
            return;
        }
        let own = std::mem::take(&mut self.nodes);
        let mut inlined = FxHashMap::<*const Named, Ref>::default();
        let mut moved: Vec<Ref> = Vec::with_capacity(own.len());
        for mut node in own {
            moved.push(match node.form {
                Form::Name(symbol) if uses.contains_key(&symbol) => {
                    self.copy_named(&uses[&symbol], node.span, &mut inlined)
                }
                _ => {
                    node.args
                        .iter_mut()
                        .for_each(|arg| *arg = moved[arg.index()]);
                    let at = self.push(node.form, &node.args, node.span);
                    self.node_mut(at).is_verbatim &= node.is_verbatim;
                    at
                }
            });
        }
        roots
            .iter_mut()
            .for_each(|root| *root = moved[root.index()]);
    }

    /// Copies `named` and what it uses. The copies get the span of the name, since their text is gone.
    fn copy_named(
        &mut self,
        named: &Named,
        span: Span,
        inlined: &mut FxHashMap<*const Named, Ref>,
    ) -> Ref {
        let mut pending = vec![named];
        while let Some(&next) = pending.last() {
            let waiting = pending.len();
            pending.extend(
                next.uses
                    .values()
                    .map(|used| &**used)
                    .filter(|&used| !inlined.contains_key(&(used as *const Named))),
            );
            if pending.len() > waiting {
                continue;
            }
            pending.pop();
            if inlined.contains_key(&(next as *const Named)) {
                continue;
            }
            let mut copies: Vec<Ref> = Vec::with_capacity(next.tree.size());
            for node in &next.tree.nodes {
                copies.push(match node.form {
                    Form::Name(symbol) if next.uses.contains_key(&symbol) => {
                        inlined[&Rc::as_ptr(&next.uses[&symbol])]
                    }
                    _ => {
                        let args: Vec<Ref> =
                            node.args.iter().map(|arg| copies[arg.index()]).collect();
                        let form = self.adopt(&node.form, &next.tree);
                        let at = self.push(form, &args, span);
                        self.node_mut(at).is_verbatim = false;
                        at
                    }
                });
            }
            for (symbol, annotation, _) in &next.tree.annotations {
                if matches!(annotation, Annotation::Assumed(_)) {
                    let symbol = self.intern(next.tree.name(*symbol));
                    self.annotations.push((symbol, annotation.clone(), span));
                }
            }
            inlined.insert(next, copies[next.root.index()]);
        }
        inlined[&(named as *const Named)]
    }

    fn adopt(&mut self, form: &Form, from: &Tree) -> Form {
        let mut form = form.clone();
        if let Form::Name(symbol)
        | Form::Call(symbol)
        | Form::Lookup(symbol)
        | Form::Recurrence(symbol) = &mut form
        {
            *symbol = self.intern(from.name(*symbol));
        }
        form
    }
}

impl Index<Ref> for Tree {
    type Output = TreeNode;

    fn index(&self, at: Ref) -> &TreeNode {
        &self.nodes[at.index()]
    }
}

impl Named {
    /// Whether it is made of no more than `most` uses of other names, all told.
    pub fn uses_at_most(&self, most: usize) -> bool {
        let (mut pending, mut seen) = (vec![self], 0);
        while let Some(next) = pending.pop().filter(|_| seen <= most) {
            seen += next.uses.len();
            pending.extend(next.uses.values().map(|used| &**used));
        }
        seen <= most
    }
}

impl Drop for Named {
    /// A script can chain names a million deep, and dropping them one inside another would overflow the stack.
    fn drop(&mut self) {
        let mut pending: Vec<Rc<Named>> = self.uses.drain().map(|(_, used)| used).collect();
        while let Some(used) = pending.pop() {
            if let Ok(mut last) = Rc::try_unwrap(used) {
                pending.extend(last.uses.drain().map(|(_, used)| used));
            }
        }
    }
}
