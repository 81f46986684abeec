//! From a statement's tree to typed nodes, with the session's names, declarations and facts.
//!
//! There are two stages. *Resolving* puts each named expression in place of its name, and adds the
//! facts about the variables: it gives an [`Input`], which is still a tree. *Typing* turns that
//! into nodes, in an arena of the statement's own: it gives a [`Typed`].

use super::Session;
use super::last_result::LAST;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::ir::{Arena, Id};
use crate::syntax::{Annotation, ForeignStatement, Form, Named, Ref, Statement, Tree};
use crate::typing::{Findings, Setting, Typer};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::rc::Rc;

/// The most facts about one variable that a statement uses.
pub(super) const MOST_GIVENS: usize = 256;

/// A statement's expressions, with each name replaced by what it stands for.
#[derive(Clone, Debug, Default)]
pub struct Input {
    pub tree: Tree,
    pub roots: SmallVec<[Ref; 4]>,
    /// The conditions of the facts that bear on the roots.
    pub givens: Vec<Ref>,
    /// The definition of each function of one expression that was expanded.
    pub expanded: Vec<String>,
}

/// A statement's expressions as nodes.
#[derive(Clone, Debug)]
pub struct Typed<T> {
    pub arena: Arena,
    pub findings: Findings,
    pub givens: Vec<Id>,
    /// What the statement took from the typer: mostly the node of its one expression.
    pub roots: T,
}

impl Input {
    /// Copies stored expressions into the tree, as further roots.
    pub(super) fn add_roots(&mut self, expressions: impl IntoIterator<Item = Rc<Named>>) {
        // Each enters as a name that no user can write, which is then inlined like any other.
        let mut uses = FxHashMap::default();
        for expression in expressions {
            let name = format!("stored {}", self.tree.symbols().len());
            let symbol = self.tree.intern(&name);
            uses.insert(symbol, expression);
            let root = self.tree.push(Form::Name(symbol), &[], Span::default());
            self.roots.push(root);
        }
        self.tree.inline(&uses, &mut self.roots);
    }
}

impl<T> Typed<T> {
    /// The same nodes, with `root` as the one expression.
    pub(super) fn with_root(self, root: Id) -> Typed<Id> {
        Typed {
            arena: self.arena,
            findings: self.findings,
            givens: self.givens,
            roots: root,
        }
    }
}

impl Session {
    /// Resolves and types one expression.
    pub fn expression(&mut self, tree: Tree, root: Ref) -> Result<Typed<Id>> {
        let input = self.resolve(tree, &[root])?;
        self.typed(&input, Setting::default(), |typer| {
            typer.root(input.roots[0])
        })
    }

    /// Types all roots of `input`, in one arena.
    pub(super) fn typed_results(&mut self, input: &Input) -> Result<Typed<Vec<Id>>> {
        self.typed(input, Setting::default(), |typer| {
            input.roots.iter().map(|&root| typer.root(root)).collect()
        })
    }

    /// Takes in the declarations that `tree` makes in place, and resolves its names.
    pub(super) fn resolve(&mut self, tree: Tree, roots: &[Ref]) -> Result<Input> {
        self.declare_in_place(&tree);
        self.resolve_names(tree, roots)
    }

    /// Declares each variable that is written as `(x: u8)`.
    pub(super) fn declare_in_place(&mut self, tree: &Tree) {
        for (symbol, annotation, _) in &tree.annotations {
            let Annotation::Type(declared) = annotation else {
                continue;
            };
            // Declaring a variable drops the facts about it, so saying its type again must not.
            let name = tree.name(*symbol);
            if self.scope.variable(name) != Some(declared) {
                self.scope.declare(name, declared.clone());
            }
        }
    }

    /// Resolves the names, and adds the facts. It changes nothing in the session.
    pub(super) fn resolve_names(&self, tree: Tree, roots: &[Ref]) -> Result<Input> {
        let mut input = self.inline_names(tree, roots)?;
        self.scope.add_givens(&mut input, MOST_GIVENS);
        Ok(input)
    }

    /// Resolves the names, and adds no facts.
    pub(super) fn inline_names(&self, tree: Tree, roots: &[Ref]) -> Result<Input> {
        self.cancel.check()?;
        let mut input = Input {
            tree,
            roots: SmallVec::from_slice(roots),
            givens: Vec::new(),
            expanded: Vec::new(),
        };
        // A function of one expression may use named expressions, and they may call such functions.
        self.expand_formulas(&mut input)?;
        if !self.scope.named.is_empty() || input.tree.has_name(LAST) {
            self.check_use_of_last_result(&input.tree)?;
            let uses = input.tree.uses(|name| self.scope.lookup(name));
            input.tree.inline(&uses, &mut input.roots);
            self.expand_formulas(&mut input)?;
        }
        self.check_calls_no_program(&input.tree)?;
        Ok(input)
    }

    fn expand_formulas(&self, input: &mut Input) -> Result<()> {
        let expanded = self
            .library
            .formulas
            .expand(&mut input.tree, &mut input.roots)?;
        input.expanded.extend(expanded);
        Ok(())
    }

    /// An error if `tree` uses `_` before it has a meaning.
    pub(super) fn check_use_of_last_result(&self, tree: &Tree) -> Result<()> {
        if self.scope.last.is_some() || self.scope.has(LAST) {
            return Ok(());
        }
        let mut parts = tree.refs();
        let Some(used) = parts.find(|&at| name_at(tree, at) == Some(LAST)) else {
            return Ok(());
        };
        let message = "`_` is the last simplified result, and there is none yet";
        Err(Diagnostic::new(tree[used].span, message))
    }

    /// Types `input`, lets `take` pick the nodes that the statement needs, and passes the warnings on.
    pub(super) fn typed<T>(
        &mut self,
        input: &Input,
        setting: Setting,
        take: impl FnOnce(&mut Typer) -> Result<T>,
    ) -> Result<Typed<T>> {
        let mut typed = self.typed_quietly(input, setting, take)?;
        for warning in typed.findings.warnings.drain(..) {
            self.warn(warning);
        }
        Ok(typed)
    }

    /// The same, with the warnings left in the findings.
    pub(super) fn typed_quietly<T>(
        &self,
        input: &Input,
        setting: Setting,
        take: impl FnOnce(&mut Typer) -> Result<T>,
    ) -> Result<Typed<T>> {
        let mut typer = Typer::run(&input.tree, &self.scope.declarations, setting)?;
        self.cancel.check()?;
        let roots = take(&mut typer)?;
        let mut givens = Vec::with_capacity(input.givens.len());
        for &given in &input.givens {
            givens.push(typer.root_condition(given)?);
        }

        typer.findings.expanded.clone_from(&input.expanded);
        // A warning with no place in this statement is about a fact, and came when that was given.
        let warnings = &mut typer.findings.warnings;
        warnings.retain(|warning| warning.span != Span::default());
        Ok(Typed {
            arena: typer.arena,
            findings: typer.findings,
            givens,
            roots,
        })
    }

    /// The type of `text`, if it is an expression. This changes nothing, so a prompt can ask at each key.
    pub fn type_hint(&self, text: &str) -> Option<String> {
        let mut tree = Tree::default();
        let parsed = self.settings.dialect.parse_statement(text, &mut tree);
        let Ok(ForeignStatement::Shared(Statement::Expression(root))) = parsed else {
            return None;
        };
        let typed = self.type_together(tree, &[root], |typer, roots| typer.root_type(roots[0]));
        Some(typed.ok()?.roots.to_string())
    }

    /// The smallest part of an expression in `statement` that holds the byte at `offset`, and its type.
    pub fn type_at(&self, statement: &str, offset: usize) -> Option<(Span, String)> {
        let dialect = self.settings.dialect;
        let mut tree = Tree::default();
        let root = match statement.strip_prefix(':') {
            Some(_) => {
                dialect
                    .parse_argument(statement, statement.find(' ')?, &mut tree)
                    .ok()?
                    .0
            }
            None => match dialect.parse_statement(statement, &mut tree).ok()? {
                ForeignStatement::Shared(Statement::Expression(root) | Statement::Given(root))
                | ForeignStatement::Shared(Statement::Naming { value: root, .. })
                | ForeignStatement::Assignment { value: root, .. } => root,
                _ => return None,
            },
        };
        let holds_offset = |&at: &Ref| (tree[at].span.start..=tree[at].span.end).contains(&offset);
        let length = |&at: &Ref| tree[at].span.end - tree[at].span.start;
        // A part made of literals alone has no type until it meets one, so the part around it is taken.
        let mut has_name = vec![false; tree.size()];
        for at in tree.refs() {
            let mut operands = tree[at].args.iter();
            has_name[at.index()] =
                name_at(&tree, at).is_some() || operands.any(|arg| has_name[arg.index()]);
        }
        let parts = tree.refs().filter(|&at| has_name[at.index()] || at == root);
        let part = parts.filter(holds_offset).min_by_key(length)?;
        let span = tree[part].span;
        let typed = self.type_together(tree, &[root, part], |typer, roots| {
            typer.root_type(roots[1])
        });
        Some((span, typed.ok()?.roots.to_string()))
    }

    /// The names of the variables and named expressions.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let variables = self.scope.declarations.keys();
        let named = self.scope.named.keys();
        variables.chain(named).map(String::as_str)
    }
}

/// The name that stands at `at`, if that part of the tree is a bare name.
pub(super) fn name_at(tree: &Tree, at: Ref) -> Option<&str> {
    match tree[at].form {
        Form::Name(symbol) => Some(tree.name(symbol)),
        _ => None,
    }
}
