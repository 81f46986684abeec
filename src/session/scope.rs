//! The user's variables, named expressions and facts.

use crate::diagnostic::Span;
use crate::ir::{Declared, Scalar, Type};
use crate::syntax::{self, Annotation, Form, Named, Ref, Tree};
use crate::typing::Declarations;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::rc::Rc;

/// The name of the last simplified result.
pub const LAST: &str = "_";

#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub declarations: Declarations,
    pub named: FxHashMap<String, Definition>,
    /// By serial number, so in the order in which they were stated.
    pub givens: BTreeMap<u64, Given>,
    /// The serial numbers of the facts about each variable.
    givens_about: FxHashMap<Rc<str>, Vec<u64>>,
    pub last: Option<LastResult>,
    serial: u64,
}

#[derive(Clone, Debug)]
pub struct Definition {
    pub expression: Rc<Named>,
    pub text: String,
    pub serial: u64,
}

#[derive(Clone, Debug)]
pub struct Given {
    pub condition: Rc<Named>,
    /// As pleat prints it, so without the names of expressions.
    pub text: String,
    pub variables: Vec<Rc<str>>,
}

/// Kept as text, so that nothing of its statement's arena lives on.
#[derive(Clone, Debug)]
pub struct LastResult {
    pub text: Rc<str>,
    pub ty: Type,
    pub assumed: Vec<(String, Scalar)>,
}

impl Scope {
    /// Declares a variable, and forgets what the name stood for and what was given of it.
    pub fn declare(&mut self, name: &str, declared: Declared) {
        match self.declarations.get_mut(name) {
            Some(earlier) => *earlier = declared,
            None => drop(self.declarations.insert(name.to_owned(), declared)),
        }
        self.named.remove(name);
        for serial in self.givens_about.remove(name).unwrap_or_default() {
            for other in self.givens.remove(&serial).map(|given| given.variables).unwrap_or_default() {
                self.givens_about.entry(other).and_modify(|serials| serials.retain(|&own| own != serial));
            }
        }
    }

    pub fn name(&mut self, name: &str, expression: Named, text: &str) {
        self.serial += 1;
        self.named.insert(
            name.to_owned(),
            Definition { expression: Rc::new(expression), text: text.to_owned(), serial: self.serial },
        );
    }

    pub fn give(&mut self, given: Given) {
        self.serial += 1;
        for variable in &given.variables {
            self.givens_about.entry(variable.clone()).or_default().push(self.serial);
        }
        self.givens.insert(self.serial, given);
    }

    /// The expression that `name` stands for.
    pub fn lookup(&self, name: &str) -> Option<Rc<Named>> {
        match self.named.get(name) {
            Some(definition) => Some(definition.expression.clone()),
            None if name == LAST && !self.declarations.contains_key(LAST) => self.last.as_ref()?.read().map(Rc::new),
            None => None,
        }
    }

    /// Adds to `tree` the facts that bear on its variables, directly or through others, and returns their roots.
    pub fn add_givens(&self, tree: &mut Tree, roots: &mut [Ref]) -> Vec<Ref> {
        const MOST_FACTS: usize = 256;
        if self.givens.is_empty() {
            return Vec::new();
        }
        let mut pending: Vec<&str> = tree.symbols().map(|symbol| tree.name(symbol)).collect();
        let (mut seen, mut found) = (FxHashSet::from_iter(pending.clone()), BTreeMap::new());
        let (own, mut at) = (pending.len(), 0);
        while let Some(&variable) = pending.get(at).filter(|_| at < own || found.len() < MOST_FACTS) {
            for serial in self.givens_about.get(variable).into_iter().flatten().rev().take(MOST_FACTS) {
                let given = found.entry(*serial).or_insert(&self.givens[serial]);
                pending.extend(given.variables.iter().map(|name| &**name).filter(|name| seen.insert(name)));
            }
            at += 1;
        }
        let (mut uses, mut all_roots) = (FxHashMap::default(), roots.to_vec());
        for (serial, given) in found {
            let symbol = tree.intern(&format!("given {serial}"));
            uses.insert(symbol, given.condition.clone());
            all_roots.push(tree.push(Form::Name(symbol), &[], Span::default()));
        }
        tree.inline(&uses, &mut all_roots);
        let givens = all_roots.split_off(roots.len());
        roots.copy_from_slice(&all_roots);
        givens
    }
}

impl LastResult {
    fn read(&self) -> Option<Named> {
        let mut tree = Tree::default();
        let (root, _) = syntax::parse_argument(&self.text, 0, &mut tree).ok()?;
        // Alone, a literal of the default type is printed without it.
        let root = tree.push(Form::Conversion(self.ty.lane()), &[root], Span::default());
        for (name, scalar) in &self.assumed {
            if tree.has_name(name) {
                let symbol = tree.intern(name);
                tree.annotations.push((symbol, Annotation::Assumed((*scalar).into()), Span::default()));
            }
        }
        Some(Named { tree, root, uses: FxHashMap::default() })
    }
}
