//! Named expressions, and how they take the place of their names in a tree.
//!
//! After `t = x + 1`, the tree of `t * t` gets one copy of the nodes of `x + 1`, which both operands
//! refer to. A name keeps what the names in it stood for, so they form a directed acyclic graph.
//! A script can make that a million deep, so nothing here recurses.

use super::{Annotation, Foreign, Form, Ref, Symbol, Tree};
use crate::diagnostic::Span;
use crate::ir::Declared;
use rustc_hash::FxHashMap;
use std::rc::Rc;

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

/// The root of the copy of each named expression that is in the tree already.
type Copies = FxHashMap<*const Named, Ref>;

impl Tree {
    /// The named expressions that `lookup` has for this tree's variables.
    pub fn uses(
        &self,
        mut lookup: impl FnMut(&str) -> Option<Rc<Named>>,
    ) -> FxHashMap<Symbol, Rc<Named>> {
        let mut is_variable = vec![false; self.symbols().len()];
        for at in self.refs() {
            if let Form::Name(symbol) = self[at].form {
                is_variable[symbol.index()] = true;
            }
        }
        // `(t: u8)` declares `t` anew.
        for (symbol, annotation, _) in &self.annotations {
            if !matches!(annotation, Annotation::Fallback(_)) {
                is_variable[symbol.index()] = false;
            }
        }

        let mut uses = FxHashMap::default();
        for symbol in self.symbols() {
            if is_variable[symbol.index()]
                && let Some(named) = lookup(self.name(symbol))
            {
                uses.insert(symbol, named);
            }
        }
        uses
    }

    /// Puts each named expression in place of its name, once however often it is used, and moves `roots` along.
    pub fn inline(&mut self, uses: &FxHashMap<Symbol, Rc<Named>>, roots: &mut [Ref]) {
        if uses.is_empty() {
            return;
        }
        let own = self.take_nodes();
        let mut copies = Copies::default();
        let mut moved: Vec<Ref> = Vec::with_capacity(own.len());
        for mut node in own {
            if let Form::Name(symbol) = node.form
                && let Some(named) = uses.get(&symbol)
            {
                moved.push(self.copy_with_uses(named, node.span, &mut copies));
                continue;
            }
            for arg in &mut node.args {
                *arg = moved[arg.index()];
                node.is_verbatim &= self[*arg].is_verbatim;
            }
            moved.push(self.add(node));
        }
        for root in roots {
            *root = moved[root.index()];
        }
    }

    /// Copies what `named` uses, and then `named`. The copies get the span of the name, since their text is gone.
    fn copy_with_uses(&mut self, named: &Named, span: Span, copies: &mut Copies) -> Ref {
        let mut pending = vec![named];
        while let Some(&next) = pending.last() {
            let height = pending.len();
            for used in next.uses.values() {
                if !copies.contains_key(&Rc::as_ptr(used)) {
                    pending.push(used);
                }
            }
            if pending.len() > height {
                continue;
            }
            pending.pop();
            if !copies.contains_key(&std::ptr::from_ref(next)) {
                let root = self.copy(next, span, copies);
                copies.insert(next, root);
            }
        }
        copies[&std::ptr::from_ref(named)]
    }

    /// Copies `named`, whose uses are all in `copies`.
    fn copy(&mut self, named: &Named, span: Span, copies: &Copies) -> Ref {
        let from = &named.tree;
        let mut moved: Vec<Ref> = Vec::with_capacity(from.size());
        for at in from.refs() {
            let node = &from[at];
            if let Form::Name(symbol) = node.form
                && let Some(used) = named.uses.get(&symbol)
            {
                moved.push(copies[&Rc::as_ptr(used)]);
                continue;
            }
            let args: Vec<Ref> = node.args.iter().map(|arg| moved[arg.index()]).collect();
            moved.push(self.push_foreign(&node.form, from, &args, span));
        }

        for (symbol, annotation, _) in &from.annotations {
            if matches!(annotation, Annotation::Assumed(_) | Annotation::Fallback(_)) {
                let symbol = self.intern(from.name(*symbol));
                self.annotations.push((symbol, annotation.clone(), span));
            }
        }
        moved[named.root.index()]
    }

    /// Adds a node whose form is one of the tree `from`.
    pub fn push_foreign(&mut self, form: &Form, from: &Tree, args: &[Ref], span: Span) -> Ref {
        let form = self.adopt(form, from);
        let copy = self.push(form, args, span);
        self.node_mut(copy).is_verbatim = false;
        copy
    }

    /// Lets `replace` put other nodes in the place of any, from the leaves up, and moves `roots` along.
    pub fn rebuild<E>(
        &mut self,
        roots: &mut [Ref],
        mut replace: impl FnMut(&mut Tree, &Form, &[Ref], Span) -> Result<Option<Ref>, E>,
    ) -> Result<(), E> {
        let mut moved: Vec<Ref> = Vec::with_capacity(self.size());
        for mut node in self.take_nodes() {
            for arg in &mut node.args {
                *arg = moved[arg.index()];
                node.is_verbatim &= self[*arg].is_verbatim;
            }
            let replacement = replace(self, &node.form, &node.args, node.span)?;
            moved.push(replacement.unwrap_or_else(|| self.add(node)));
        }
        for root in roots {
            *root = moved[root.index()];
        }
        Ok(())
    }

    /// A form of the tree `from`, with this tree's symbol for its name.
    fn adopt(&mut self, form: &Form, from: &Tree) -> Form {
        let mut form = form.clone();
        if let Form::Name(symbol)
        | Form::Call(symbol)
        | Form::Foreign(_, Foreign::Call(symbol))
        | Form::Lookup(symbol)
        | Form::Recurrence(symbol) = &mut form
        {
            *symbol = self.intern(from.name(*symbol));
        }
        form
    }
}

impl Named {
    /// Whether it is made of no more than `most` uses of other names, all told.
    pub fn uses_at_most(&self, most: usize) -> bool {
        let mut pending = vec![self];
        let mut seen = 0;
        while let Some(next) = pending.pop() {
            seen += next.uses.len();
            if seen > most {
                return false;
            }
            pending.extend(next.uses.values().map(Rc::as_ref));
        }
        true
    }
}

impl Drop for Named {
    /// Dropping a long chain of names one inside another would overflow the stack.
    fn drop(&mut self) {
        let mut pending: Vec<Rc<Named>> = self.uses.drain().map(|(_, used)| used).collect();
        while let Some(used) = pending.pop() {
            if let Ok(mut last) = Rc::try_unwrap(used) {
                pending.extend(last.uses.drain().map(|(_, used)| used));
            }
        }
    }
}
