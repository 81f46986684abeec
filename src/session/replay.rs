//! The statements that bring a new session to the same declarations, names and facts.
//!
//! A name keeps the meaning that the names in it had: after `a = 1; b = a + 1; a = 2`, `b` is still `1 + 1`. So the
//! present names alone do not restore a session. What does is its history, less all that nothing rests on any more: each
//! definition that is still in use, the declarations that it was made under, and the present ones, in their first order.

use super::scope::{Given, LAST, Scope};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::ir::Declared;
use crate::syntax::{Declaration, Form, Named};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::rc::Rc;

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
}

pub fn statements(scope: &Scope) -> Result<Vec<String>> {
    let mut replay = Replay::default();
    for event in history(scope).into_values() {
        match event {
            Event::Declare(declaration) => replay.declare(declaration),
            Event::Name(named) => replay.name(named)?,
            Event::Give(given) => {
                let hides_variable = given
                    .variables
                    .iter()
                    .any(|variable| replay.named.contains(&**variable));
                let text = replay.literally(&given.text, hides_variable)?;
                replay.lines.push(format!("given {text}"));
            }
        }
    }
    replay.lines.extend(
        scope
            .last
            .as_ref()
            .map(|last| format!(":remember {}", last.arguments())),
    );
    Ok(replay.lines)
}

/// By serial number.
fn history(scope: &Scope) -> BTreeMap<u64, Event<'_>> {
    let mut events: BTreeMap<u64, Event> = scope
        .givens
        .iter()
        .map(|(&serial, given)| (serial, Event::Give(given)))
        .collect();
    let mut declarations: Vec<Declaration> = scope.latest_declarations().collect();
    let mut pending: Vec<&Named> = scope.named.values().map(Rc::as_ref).collect();
    while let Some(named) = pending.pop() {
        if named.origin.name.is_some()
            && events
                .insert(named.origin.serial, Event::Name(named))
                .is_none()
        {
            declarations.extend_from_slice(&named.origin.declarations);
            pending.extend(named.uses.values().map(Rc::as_ref));
        }
    }
    events.extend(
        declarations
            .into_iter()
            .map(|declaration| (declaration.serial, Event::Declare(declaration))),
    );
    events
}

impl<'a> Replay<'a> {
    fn declare(&mut self, Declaration { name, declared, .. }: Declaration) {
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
        let Named {
            tree, uses, origin, ..
        } = named;
        let name = origin.name.as_deref().unwrap_or_default();
        let last_result = uses.values().find(|used| used.origin.name.is_none());
        self.lines
            .extend(last_result.map(|used| format!(":remember {}", used.origin.text)));
        // `:loop` writes its results in terms of variables, whatever their names have come to stand for.
        let hides_variable = tree.refs().any(|at| match tree[at].form {
            Form::Name(symbol) => {
                !uses.contains_key(&symbol) && self.named.contains(tree.name(symbol))
            }
            _ => false,
        });
        let text = self.literally(&origin.text, hides_variable)?;
        self.lines.push(format!("{name} = {text}"));
        self.named.insert(name);
        Ok(())
    }

    /// What stands for `text` with each name in it a variable. Where a name hides one, that is the last result.
    fn literally<'t>(&mut self, text: &'t str, hides_variable: bool) -> Result<&'t str> {
        if !hides_variable {
            return Ok(text);
        }
        if self.named.contains(LAST) || self.declared.contains_key(LAST) {
            let message = "no script can restore this session, since `_` and one of its variables both name something else";
            return Err(Diagnostic::new(Span::default(), message));
        }
        self.lines.push(format!(":remember {text}"));
        Ok(LAST)
    }
}
