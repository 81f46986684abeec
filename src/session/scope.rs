//! The user's variables, named expressions and facts.
//!
//! Each declaration, naming and fact gets the next serial number, so `replay` can put them back in order.

use super::input::Input;
use super::last_result::{LAST, LastResult};
use crate::ir::Declared;
use crate::syntax::{Declaration, Named, Origin, Tree};
use crate::typing::Declarations;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::rc::Rc;

#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub declarations: Declarations,
    /// When each name was last declared or forgotten.
    declared_at: FxHashMap<Rc<str>, u64>,
    /// A named expression hides a variable of the same name.
    pub named: FxHashMap<String, Rc<Named>>,
    /// By serial number, so in the order in which they were stated.
    pub givens: BTreeMap<u64, Given>,
    /// The serial numbers of the facts about each variable, oldest first.
    givens_about: FxHashMap<Rc<str>, Vec<u64>>,
    pub last: Option<LastResult>,
    /// The last serial number that was handed out.
    serial: u64,
}

/// A fact that `given` has stated.
#[derive(Clone, Debug)]
pub struct Given {
    pub condition: Rc<Named>,
    /// As pleat prints it, so without the names of expressions.
    pub text: String,
    /// The variables and the loops that it is about.
    pub variables: Vec<Rc<str>>,
}

impl Scope {
    /// Whether `name` is declared, or names an expression.
    pub fn has(&self, name: &str) -> bool {
        self.declarations.contains_key(name) || self.named.contains_key(name)
    }

    /// What the variable `name` is declared as, unless a named expression hides it.
    pub fn variable(&self, name: &str) -> Option<&Declared> {
        if self.named.contains_key(name) {
            return None;
        }
        self.declarations.get(name)
    }

    /// The expression that `name` stands for.
    pub fn lookup(&self, name: &str) -> Option<Rc<Named>> {
        if let Some(named) = self.named.get(name) {
            return Some(named.clone());
        }
        if name == LAST && !self.declarations.contains_key(LAST) {
            return self.last.as_ref().map(LastResult::named);
        }
        None
    }

    /// Declares a variable, and forgets what the name stood for and what was given of it.
    pub fn declare(&mut self, name: &str, declared: Declared) {
        // Scripts declare the same few names again and again, and this way that allocates nothing.
        if let Some(earlier) = self.declarations.get_mut(name) {
            *earlier = declared;
        } else {
            self.declarations.insert(name.to_owned(), declared);
        }
        self.start_afresh(name);
    }

    /// Makes `name` undeclared, as if it had never been used.
    pub fn forget(&mut self, name: &str) {
        self.declarations.remove(name);
        self.start_afresh(name);
    }

    fn start_afresh(&mut self, name: &str) {
        let serial = self.next_serial();
        if let Some(earlier) = self.declared_at.get_mut(name) {
            *earlier = serial;
        } else {
            self.declared_at.insert(name.into(), serial);
        }
        if !self.named.is_empty() {
            self.named.remove(name);
        }
        if !self.givens.is_empty() {
            self.drop_givens_about(name);
        }
    }

    fn next_serial(&mut self) -> u64 {
        self.serial += 1;
        self.serial
    }

    /// The latest declaration of `name`, if it has had one.
    fn declaration(&self, name: &str) -> Option<Declaration> {
        let (name, &serial) = self.declared_at.get_key_value(name)?;
        Some(Declaration {
            serial,
            name: name.clone(),
            declared: self.declarations.get(&**name).cloned(),
        })
    }

    /// The latest declaration of each name that has had one, in no order.
    pub fn latest_declarations(&self) -> impl Iterator<Item = Declaration> {
        let names = self.declared_at.keys();
        names.filter_map(|name| self.declaration(name))
    }

    /// Gives `expression`, which is written `text`, a name. If its type was checked, `checked` is
    /// the tree that was typed, with its names resolved.
    pub fn name(&mut self, name: &str, mut expression: Named, text: &str, checked: Option<&Tree>) {
        let tree = checked.unwrap_or(&expression.tree);
        let declarations = tree
            .symbols()
            .filter_map(|symbol| self.declaration(tree.name(symbol)))
            .collect();
        expression.origin = Origin {
            name: Some(name.to_owned()),
            text: text.to_owned(),
            serial: self.next_serial(),
            declarations,
        };
        self.named.insert(name.to_owned(), Rc::new(expression));
    }

    pub fn give(&mut self, given: Given) {
        let serial = self.next_serial();
        for variable in &given.variables {
            let serials = self.givens_about.entry(variable.clone()).or_default();
            serials.push(serial);
        }
        self.givens.insert(serial, given);
    }

    /// Whether some fact is about `variable`.
    pub fn has_givens_about(&self, variable: &str) -> bool {
        !self.serials_about(variable).is_empty()
    }

    fn serials_about(&self, variable: &str) -> &[u64] {
        self.givens_about.get(variable).map_or(&[], Vec::as_slice)
    }

    fn drop_givens_about(&mut self, variable: &str) {
        for serial in self.givens_about.remove(variable).unwrap_or_default() {
            let Some(given) = self.givens.remove(&serial) else {
                continue;
            };
            for other in &given.variables {
                if let Some(serials) = self.givens_about.get_mut(other) {
                    serials.retain(|&own| own != serial);
                }
            }
        }
    }

    /// Adds to `input` the facts that bear on its variables, at most `most` about each.
    pub fn add_givens(&self, input: &mut Input, most: usize) {
        if self.givens.is_empty() {
            return;
        }
        let givens = self.givens_bearing_on(&input.tree, most).into_values();
        let own_roots = input.roots.len();
        input.add_roots(givens.map(|given| given.condition.clone()));
        input.givens = input.roots.drain(own_roots..).collect();
    }

    /// A breadth-first search from the variables of `tree`: with `given x < y` and `given y < 9`,
    /// both facts bear on `x`. It takes the newest `most` facts about each variable, and once it
    /// has `most` in all, it visits only the tree's own variables.
    fn givens_bearing_on(&self, tree: &Tree, most: usize) -> BTreeMap<u64, &Given> {
        let mut queue: Vec<&str> = tree.symbols().map(|symbol| tree.name(symbol)).collect();
        let mut is_queued: FxHashSet<&str> = queue.iter().copied().collect();
        let own_variables = queue.len();

        let mut found = BTreeMap::new();
        let mut visited = 0;
        while visited < queue.len() && (visited < own_variables || found.len() < most) {
            let newest_first = self.serials_about(queue[visited]).iter().rev();
            for serial in newest_first.take(most) {
                let given = &self.givens[serial];
                if found.insert(*serial, given).is_some() {
                    continue;
                }
                for variable in &given.variables {
                    if is_queued.insert(variable) {
                        queue.push(variable);
                    }
                }
            }
            visited += 1;
        }
        found
    }
}
