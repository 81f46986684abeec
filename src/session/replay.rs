//! The statements that bring a new session to the same declarations, names and facts.
//!
//! A name keeps the meaning that the names in it had: after `a = 1; b = a + 1; a = 2`, `b` is still
//! `1 + 1`. So the present names alone do not restore a session. Its history does, and the script
//! replays the part of it that still matters, in the first order: each definition that a present
//! name rests on, the declarations that it was made under, and the present declarations and facts.

use super::last_result::LAST;
use super::scope::{Given, Scope};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::ir::Declared;
use crate::syntax::{Declaration, Form, Named};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::rc::Rc;

/// Something that the session was told.
enum Event<'a> {
    Declare(Declaration),
    Name(&'a Named),
    Give(&'a Given),
}

/// A script, and what a session knows once it has run that.
#[derive(Default)]
struct Replay<'a> {
    lines: Vec<String>,
    declared: FxHashMap<Rc<str>, Declared>,
    named: FxHashSet<&'a str>,
    has_last_result: bool,
}

pub fn statements(scope: &Scope) -> Result<Vec<String>> {
    let mut replay = Replay::default();
    for event in history(scope).into_values() {
        match event {
            Event::Declare(declaration) => replay.declare(declaration),
            Event::Name(named) => replay.name(named)?,
            Event::Give(given) => replay.give(given)?,
        }
        if scope.last.is_none() {
            replay.forget_last_result();
        }
    }
    if let Some(last) = &scope.last {
        replay.remember(&last.remember_arguments());
    }
    Ok(replay.lines)
}

/// The events that the present scope rests on, by serial number.
fn history(scope: &Scope) -> BTreeMap<u64, Event<'_>> {
    let mut events = BTreeMap::new();
    for (&serial, given) in &scope.givens {
        events.insert(serial, Event::Give(given));
    }

    let mut declarations: Vec<Declaration> = scope.latest_declarations().collect();
    let mut pending: Vec<&Named> = scope.named.values().map(Rc::as_ref).collect();
    while let Some(named) = pending.pop() {
        if is_last_result(named) || events.contains_key(&named.origin.serial) {
            continue;
        }
        events.insert(named.origin.serial, Event::Name(named));
        declarations.extend_from_slice(&named.origin.declarations);
        pending.extend(named.uses.values().map(Rc::as_ref));
    }

    for declaration in declarations {
        events.insert(declaration.serial, Event::Declare(declaration));
    }
    events
}

/// Whether `named` is what `_` once stood for. No statement has defined that, so it is no event.
fn is_last_result(named: &Named) -> bool {
    named.origin.name.is_none()
}

impl<'a> Replay<'a> {
    fn declare(&mut self, declaration: Declaration) {
        let Declaration { name, declared, .. } = declaration;
        let was_named = self.named.remove(&*name);
        if !was_named && self.declared.get(&name) == declared.as_ref() {
            return;
        }
        match declared {
            Some(declared) => {
                self.lines.push(format!("{name}: {declared}"));
                self.declared.insert(name, declared);
            }
            None => {
                self.lines.push(format!(":forget {name}"));
                self.declared.remove(&name);
            }
        }
    }

    fn name(&mut self, named: &'a Named) -> Result<()> {
        if let Some(last_result) = named.uses.values().find(|used| is_last_result(used)) {
            self.remember(&last_result.origin.text);
        }
        let mut text = named.origin.text.as_str();
        if self.hides_variable_of(named) {
            text = self.remember_literally(text)?;
        }
        let name = named.origin.name.as_deref().unwrap_or_default();
        let line = format!("{name} = {text}");
        self.lines.push(named.tree.dialect.script_for(&line));
        self.named.insert(name);
        Ok(())
    }

    fn give(&mut self, given: &Given) -> Result<()> {
        let mut text = given.text.as_str();
        let is_hidden = |variable: &Rc<str>| self.named.contains(&**variable);
        if given.variables.iter().any(is_hidden) {
            text = self.remember_literally(text)?;
        }
        self.lines.push(format!("given {text}"));
        Ok(())
    }

    /// Whether a variable of `named` has the name of an expression by now. `:loop` can bring that
    /// about, since it writes its results in terms of variables.
    fn hides_variable_of(&self, named: &Named) -> bool {
        let tree = &named.tree;
        tree.refs().any(|at| match tree[at].form {
            Form::Name(symbol) => {
                !named.uses.contains_key(&symbol) && self.named.contains(tree.name(symbol))
            }
            _ => false,
        })
    }

    fn remember(&mut self, arguments: &str) {
        self.lines.push(format!(":remember {arguments}"));
        self.has_last_result = true;
    }

    /// Drops a `_` that only served to say an earlier statement.
    fn forget_last_result(&mut self) {
        if self.has_last_result {
            self.lines.push(format!(":forget {LAST}"));
            self.has_last_result = false;
        }
    }

    /// Makes `text` the last result, in which each name is a variable, and returns the name for it.
    fn remember_literally(&mut self, text: &str) -> Result<&'static str> {
        if self.named.contains(LAST) || self.declared.contains_key(LAST) {
            let message = "no script can restore this session, since `_` and one of its variables both name something else";
            return Err(Diagnostic::new(Span::default(), message));
        }
        self.remember(text);
        Ok(LAST)
    }
}
