//! Functions of one expression, such as `square(x) = x * x`.
//!
//! One is kept as a tree with no types, and a call is replaced by a copy of that tree with the arguments in place of
//! the parameters. So it works for any types, and a literal argument stays weak. An argument is shared, not copied.
//!
//! Invariant: a stored tree calls no other such function, since those were expanded when it was defined.

use super::parser::{Source, parse_expression};
use crate::diagnostic::{Diagnostic, Result, Span, counted};
use crate::syntax::{Form, Ref, Tree};
use std::collections::BTreeMap;
use std::rc::Rc;

/// Each definition can double the size of the last, so expansion has a limit.
const MOST_NODES_ADDED: usize = 1_000_000;

#[derive(Debug)]
pub struct Formula {
    pub name: String,
    /// The whole definition.
    pub text: String,
    /// It is greater than those of the formulas that were there before it.
    serial: usize,
    parameters: Vec<String>,
    tree: Tree,
    root: Ref,
}

#[derive(Clone, Debug, Default)]
pub struct Formulas(pub BTreeMap<String, Rc<Formula>>);

impl Formula {
    /// Reads `name(parameters) = value`, which may call the `earlier` ones.
    pub fn read(
        source: &Source,
        name: Span,
        parameters: &[Span],
        value: Span,
        earlier: &Formulas,
    ) -> Result<Formula> {
        let mut names: Vec<String> = Vec::new();
        for &parameter in parameters {
            let text = source.text(parameter);
            if names.iter().any(|known| known == text) {
                return Err(Diagnostic::new(
                    parameter,
                    format!("two parameters are called `{text}`"),
                ));
            }
            names.push(text.to_owned());
        }

        let mut tree = Tree::default();
        let mut roots = [parse_expression(
            &source.code,
            source.dialect,
            value,
            &mut tree,
        )?];
        earlier.expand(&mut tree, &mut roots)?;
        let own_name = source.text(name);
        if let Some(at) = tree.refs().find(|&at| callee(&tree, at) == Some(own_name)) {
            let error = Diagnostic::new(
                tree[at].span,
                format!("`{own_name}` cannot expand into itself"),
            );
            return Err(error.help("a function that calls itself is written with `fn`"));
        }
        Ok(Formula {
            name: own_name.to_owned(),
            text: source.text(name.to(value)).to_owned(),
            serial: earlier
                .0
                .values()
                .map(|own| own.serial + 1)
                .max()
                .unwrap_or(0),
            parameters: names,
            tree,
            root: roots[0],
        })
    }

    /// A variable that it uses and that is no parameter, if there is one.
    pub fn free_variable(&self) -> Option<&str> {
        for at in self.tree.refs() {
            if let Form::Name(symbol) = self.tree[at].form {
                let name = self.tree.name(symbol);
                if !self.parameters.iter().any(|own| own == name)
                    && !super::typing::is_named_constant(name)
                {
                    return Some(name);
                }
            }
        }
        None
    }

    /// Adds its value for `arguments` to `tree`. Each new node gets the `span` of the call.
    pub fn instantiate(&self, tree: &mut Tree, arguments: &[Ref], span: Span) -> Result<Ref> {
        if arguments.len() != self.parameters.len() {
            let wanted = counted(self.parameters.len(), "argument");
            return Err(Diagnostic::new(
                span,
                format!("`{}` takes {wanted}, not {}", self.name, arguments.len()),
            ));
        }
        if tree.size() + self.tree.size() > MOST_NODES_ADDED {
            let message = format!(
                "expanding `{}` passes the limit of {MOST_NODES_ADDED} operations",
                self.name
            );
            return Err(Diagnostic::new(span, message));
        }

        let mut copies: Vec<Ref> = Vec::with_capacity(self.tree.size());
        for at in self.tree.refs() {
            let node = &self.tree[at];
            if let Form::Name(symbol) = node.form
                && let Some(position) = self
                    .parameters
                    .iter()
                    .position(|own| own == self.tree.name(symbol))
            {
                copies.push(arguments[position]);
                continue;
            }
            let args: Vec<Ref> = node.args.iter().map(|arg| copies[arg.index()]).collect();
            copies.push(tree.push_foreign(&node.form, &self.tree, &args, span));
        }
        Ok(copies[self.root.index()])
    }
}

/// The name that is called at `at`, if a call is there.
fn callee(tree: &Tree, at: Ref) -> Option<&str> {
    Some(tree.name(tree[at].form.callee()?))
}

impl Formulas {
    /// The formula that is called at `at`, if one is.
    pub fn called_at(&self, tree: &Tree, at: Ref) -> Option<&Rc<Formula>> {
        self.0.get(callee(tree, at)?)
    }

    /// Expands each call of a formula, moves `roots` along, and returns the definitions that were used.
    pub fn expand(&self, tree: &mut Tree, roots: &mut [Ref]) -> Result<Vec<String>> {
        let mut used = Vec::new();
        if self.0.is_empty() || tree.refs().all(|at| self.called_at(tree, at).is_none()) {
            return Ok(used);
        }
        tree.rebuild(roots, |tree, form, args, span| {
            let Some(symbol) = form.callee() else {
                return Ok(None);
            };
            let Some(formula) = self.0.get(tree.name(symbol)) else {
                return Ok(None);
            };
            if !used.contains(&formula.text) {
                used.push(formula.text.clone());
            }
            formula.instantiate(tree, args, span).map(Some)
        })?;
        Ok(used)
    }

    /// All of them, the oldest first.
    pub fn in_order(&self) -> impl Iterator<Item = &Rc<Formula>> {
        let mut all: Vec<&Rc<Formula>> = self.0.values().collect();
        all.sort_by_key(|formula| formula.serial);
        all.into_iter()
    }
}
