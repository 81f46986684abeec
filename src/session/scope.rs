//! The user's variables, named expressions and facts.

use crate::diagnostic::Span;
use crate::ir::{Arena, Declared, Id, Scalar, Type};
use crate::syntax::{self, Annotation, Declaration, Form, Named, Origin, Ref, Tree};
use crate::typing::Declarations;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::rc::Rc;

/// The name of the last simplified result.
pub const LAST: &str = "_";

#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub declarations: Declarations,
    /// When each name was last declared or forgotten.
    declared_at: FxHashMap<Rc<str>, u64>,
    pub named: FxHashMap<String, Rc<Named>>,
    /// By serial number, so in the order in which they were stated.
    pub givens: BTreeMap<u64, Given>,
    /// The serial numbers of the facts about each variable.
    givens_about: FxHashMap<Rc<str>, Vec<u64>>,
    pub last: Option<LastResult>,
    serial: u64,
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
    /// `None` where the text says it.
    pub ty: Option<Type>,
    pub assumed: Vec<(String, Scalar)>,
    /// The expression that it came from, if that reads an array or calls a function only under some condition.
    pub guarded_input: Option<Rc<str>>,
}

impl Scope {
    /// Declares a variable, and forgets what the name stood for and what was given of it.
    pub fn declare(&mut self, name: &str, declared: Declared) {
        match self.declarations.get_mut(name) {
            Some(earlier) => *earlier = declared,
            None => drop(self.declarations.insert(name.to_owned(), declared)),
        }
        self.start_afresh(name);
    }

    /// Makes `name` undeclared, as if it had never been used.
    pub fn forget(&mut self, name: &str) {
        self.declarations.remove(name);
        self.start_afresh(name);
    }

    fn start_afresh(&mut self, name: &str) {
        self.serial += 1;
        match self.declared_at.get_mut(name) {
            Some(serial) => *serial = self.serial,
            None => drop(self.declared_at.insert(name.into(), self.serial)),
        }
        self.named.remove(name);
        for serial in self.givens_about.remove(name).unwrap_or_default() {
            for other in self
                .givens
                .remove(&serial)
                .map(|given| given.variables)
                .unwrap_or_default()
            {
                self.givens_about
                    .entry(other)
                    .and_modify(|serials| serials.retain(|&own| own != serial));
            }
        }
    }

    /// The latest declaration of `name`, if it has had one.
    pub fn declaration(&self, name: &str) -> Option<Declaration> {
        let (name, &serial) = self.declared_at.get_key_value(name)?;
        Some(Declaration {
            serial,
            name: name.clone(),
            declared: self.declarations.get(&**name).cloned(),
        })
    }

    pub fn latest_declarations(&self) -> impl Iterator<Item = Declaration> {
        self.declared_at
            .keys()
            .filter_map(|name| self.declaration(name))
    }

    /// Gives `expression`, which is written `text`, a name. Its type was checked in `checked`, with its names resolved.
    pub fn name(&mut self, name: &str, mut expression: Named, text: &str, checked: Option<&Tree>) {
        self.serial += 1;
        let tree = checked.unwrap_or(&expression.tree);
        let declarations = tree
            .symbols()
            .filter_map(|symbol| self.declaration(tree.name(symbol)))
            .collect();
        expression.origin = Origin {
            name: Some(name.to_owned()),
            text: text.to_owned(),
            serial: self.serial,
            declarations,
        };
        self.named.insert(name.to_owned(), Rc::new(expression));
    }

    /// Whether some fact is about `variable`.
    pub fn has_givens_about(&self, variable: &str) -> bool {
        self.givens_about
            .get(variable)
            .is_some_and(|serials| !serials.is_empty())
    }

    pub fn give(&mut self, given: Given) {
        self.serial += 1;
        for variable in &given.variables {
            self.givens_about
                .entry(variable.clone())
                .or_default()
                .push(self.serial);
        }
        self.givens.insert(self.serial, given);
    }

    /// The expression that `name` stands for.
    pub fn lookup(&self, name: &str) -> Option<Rc<Named>> {
        match self.named.get(name) {
            Some(named) => Some(named.clone()),
            None if name == LAST && !self.declarations.contains_key(LAST) => {
                self.last.as_ref()?.read().map(Rc::new)
            }
            None => None,
        }
    }

    /// Adds to `tree` the facts that bear on its variables, directly or through others, and returns their roots.
    /// It takes at most `most` facts of one variable, and goes on to no further variable once it has as many.
    pub fn add_givens(&self, tree: &mut Tree, roots: &mut [Ref], most: usize) -> Vec<Ref> {
        if self.givens.is_empty() {
            return Vec::new();
        }
        let mut pending: Vec<&str> = tree.symbols().map(|symbol| tree.name(symbol)).collect();
        let (mut seen, mut found) = (FxHashSet::from_iter(pending.clone()), BTreeMap::new());
        let (own, mut at) = (pending.len(), 0);
        while let Some(&variable) = pending.get(at).filter(|_| at < own || found.len() < most) {
            for serial in self
                .givens_about
                .get(variable)
                .into_iter()
                .flatten()
                .rev()
                .take(most)
            {
                let given = found.entry(*serial).or_insert(&self.givens[serial]);
                pending.extend(
                    given
                        .variables
                        .iter()
                        .map(|name| &**name)
                        .filter(|name| seen.insert(name)),
                );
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
    /// The result `root` of simplifying `input`.
    pub fn new(arena: &Arena, input: Id, root: Id, assumed: Vec<(String, Scalar)>) -> LastResult {
        let guarded_input =
            crate::emit::has_guarded_read(arena, input).then(|| syntax::print(arena, input).into());
        LastResult {
            text: syntax::print(arena, root).into(),
            ty: Some(arena.ty(root)),
            assumed,
            guarded_input,
        }
    }

    /// What follows `:remember` to make it the last result again.
    pub fn arguments(&self) -> String {
        let ty = self.ty.map(|ty| format!(" : {ty}")).unwrap_or_default();
        let assumed: Vec<String> = self
            .assumed
            .iter()
            .map(|(name, scalar)| format!("{name}: {scalar}"))
            .collect();
        let with = if assumed.is_empty() { "" } else { " with " };
        let input = self
            .guarded_input
            .as_ref()
            .map(|input| format!(" from {input}"))
            .unwrap_or_default();
        format!("{}{ty}{input}{with}{}", self.text, assumed.join(", "))
    }

    pub fn read(&self) -> Option<Named> {
        let mut tree = Tree::default();
        let (root, _) = syntax::parse_argument(&self.text, 0, &mut tree).ok()?;
        // Alone, a literal of the default type is printed without it.
        let root = self.ty.map_or(root, |ty| {
            tree.push(Form::Conversion(ty.lane()), &[root], Span::default())
        });
        for (name, scalar) in &self.assumed {
            if tree.has_name(name) {
                let symbol = tree.intern(name);
                tree.annotations.push((
                    symbol,
                    Annotation::Assumed((*scalar).into()),
                    Span::default(),
                ));
            }
        }
        let origin = Origin {
            text: self.arguments(),
            ..Origin::default()
        };
        Some(Named {
            tree,
            root,
            uses: FxHashMap::default(),
            origin,
        })
    }
}
