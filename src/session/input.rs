//! From a statement's tree to typed nodes, with the session's names, declarations and facts.

use super::Session;
use super::scope::LAST;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::ir::{Arena, Id};
use crate::rewrite::Problem;
use crate::syntax::{Annotation, Form, Ref, Tree};
use crate::typing::{Findings, Setting, Typer};

/// How many facts are followed from one variable to the next.
pub(super) const MOST_GIVENS: usize = 256;

/// A statement's expressions, with each name replaced by what it stands for.
#[derive(Clone, Debug)]
pub struct Input {
    pub tree: Tree,
    pub roots: Vec<Ref>,
    pub givens: Vec<Ref>,
}

#[derive(Clone, Debug)]
pub struct Typed<T> {
    pub arena: Arena,
    pub findings: Findings,
    pub givens: Vec<Id>,
    pub roots: T,
}

impl Session {
    /// Takes in the declarations that `tree` makes in place, and resolves its names.
    pub(super) fn resolve(&mut self, tree: Tree, roots: &[Ref]) -> Result<Input> {
        self.declare_in_place(&tree);
        self.resolve_names(tree, roots)
    }

    pub(super) fn declare_in_place(&mut self, tree: &Tree) {
        for (symbol, annotation, _) in &tree.annotations {
            let name = tree.name(*symbol);
            if let Annotation::Type(declared) = annotation
                && (self.scope.declarations.get(name) != Some(declared)
                    || self.scope.named.contains_key(name))
            {
                self.scope.declare(name, declared.clone());
            }
        }
    }

    pub(super) fn resolve_names(&self, tree: Tree, roots: &[Ref]) -> Result<Input> {
        let mut input = self.inline_names(tree, roots)?;
        input.givens = self
            .scope
            .add_givens(&mut input.tree, &mut input.roots, MOST_GIVENS);
        Ok(input)
    }

    /// Resolves the names, and adds no facts.
    pub(super) fn inline_names(&self, mut tree: Tree, roots: &[Ref]) -> Result<Input> {
        self.cancel.check()?;
        let mut roots = roots.to_vec();
        if !self.scope.named.is_empty() || tree.has_name(LAST) {
            self.check_last(&tree)?;
            tree.inline(&tree.uses(|name| self.scope.lookup(name)), &mut roots);
        }
        Ok(Input {
            tree,
            roots,
            givens: Vec::new(),
        })
    }

    pub(super) fn check_last(&self, tree: &Tree) -> Result<()> {
        let has_meaning = self.scope.last.is_some()
            || self.scope.declarations.contains_key(LAST)
            || self.scope.named.contains_key(LAST);
        let is_last =
            |at: &Ref| matches!(tree[*at].form, Form::Name(symbol) if tree.name(symbol) == LAST);
        match tree.refs().find(is_last).filter(|_| !has_meaning) {
            Some(at) => Err(Diagnostic::new(
                tree[at].span,
                "`_` is the last simplified result, and there is none yet",
            )),
            None => Ok(()),
        }
    }

    /// Types `input`, and lets `roots` take out the nodes that it needs.
    pub(super) fn typed<T>(
        &mut self,
        input: &Input,
        setting: Setting,
        roots: impl FnOnce(&mut Typer) -> Result<T>,
    ) -> Result<Typed<T>> {
        let mut typed = self.typed_quietly(input, setting, roots)?;
        std::mem::take(&mut typed.findings.warnings)
            .into_iter()
            .for_each(|warning| self.warn(warning));
        Ok(typed)
    }

    pub(super) fn typed_quietly<T>(
        &self,
        input: &Input,
        setting: Setting,
        roots: impl FnOnce(&mut Typer) -> Result<T>,
    ) -> Result<Typed<T>> {
        let mut typer = Typer::run(&input.tree, &self.scope.declarations, setting)?;
        self.cancel.check()?;
        let roots = roots(&mut typer)?;
        let givens = input
            .givens
            .iter()
            .map(|&given| typer.root_condition(given))
            .collect::<Result<_>>()?;
        // What the facts say about their own text was said when they were given.
        typer
            .findings
            .warnings
            .retain(|warning| warning.span != Span::default());
        Ok(Typed {
            arena: typer.arena,
            findings: typer.findings,
            givens,
            roots,
        })
    }

    /// Resolves and types one expression.
    pub fn expression(&mut self, tree: Tree, root: Ref) -> Result<Typed<Id>> {
        let input = self.resolve(tree, &[root])?;
        self.typed(&input, Setting::default(), |typer| {
            typer.root(input.roots[0])
        })
    }

    pub(super) fn problem(&self, arena: Arena, root: Id, givens: Vec<Id>) -> Problem {
        Problem {
            arena,
            root,
            givens,
            assumptions: self.settings.assumptions,
            cancel: self.cancel.clone(),
        }
    }

    /// The type of `text`, if it is an expression. This changes nothing, so a prompt can ask at each key.
    pub fn type_hint(&self, text: &str) -> Option<String> {
        let mut tree = Tree::default();
        let crate::syntax::Statement::Expression(root) =
            crate::syntax::parse_statement(text, &mut tree).ok()?
        else {
            return None;
        };
        let input = self.resolve_names(tree, &[root]).ok()?;
        let typed = self
            .typed_quietly(&input, Setting::default(), |typer| {
                typer.root_type(input.roots[0])
            })
            .ok()?;
        Some(typed.roots.to_string())
    }

    /// The names of the variables and named expressions.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.scope
            .declarations
            .keys()
            .chain(self.scope.named.keys())
            .map(String::as_str)
    }
}
