//! `:forget` and `:remember`: what names stand for, beyond what statements can say.

use super::{Command, Takes};
use crate::diagnostic::{Diagnostic, Result, excerpt, listed};
use crate::ir::Type;
use crate::session::answer::Assumed;
use crate::session::arguments::Arguments;
use crate::session::last_result::{LAST, LastResult, Standalone};
use crate::session::{Answer, Session};
use crate::syntax::{self, Tree};

pub const COMMANDS: &[Command] = &[
    Command {
        usage: ":forget NAME, …",
        help: "Takes back a declaration, a function or a named expression, with the facts about it. Names and rules that were defined with it keep their meaning. `:forget _` drops the last result.",
        example: "x: f32; :forget x; :type x",
        takes: Takes::Expression,
        run: forget,
    },
    Command {
        usage: ":remember EXPR [: TYPE] [from EXPR] [with NAME: TYPE, …]",
        help: "Makes an expression the last result, `_`, as it stands; saved scripts use this. Each name in it is a variable. `from` is what it was simplified from, and `with` gives the types of undeclared variables.",
        example: ":remember y + 1.0 with y: f32; :type _",
        takes: Takes::Expression,
        run: remember,
    },
];

fn forget(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let mut names = Vec::new();
    while names.is_empty() || !arguments.is_at_end() {
        let name = arguments.name("a name")?;
        let is_last_result = name.text == LAST && session.scope.last.is_some();
        let is_function =
            session.library.has(name.text) || session.library.formulas.0.contains_key(name.text);
        if !session.scope.has(name.text) && !is_last_result && !is_function {
            let message = format!("`{}` is neither declared nor named", excerpt(name.text));
            return Err(Diagnostic::new(name.span, message).suggest(name.text, session.names()));
        }
        names.push(name.text);
        arguments.symbol(",");
    }

    for name in &names {
        if *name == LAST && !session.scope.has(LAST) {
            session.scope.last = None;
        } else {
            if !session.scope.has(name) {
                session.library.forget(name);
            }
            session.scope.forget(name);
        }
    }
    Ok(Answer::Done(format!("forgot {}", listed(names, "and"))))
}

fn remember(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let result = read_standalone(arguments)?;
    let mut ty = None;
    if arguments.symbol(":") {
        ty = Some(read_type(arguments)?);
    }
    let mut guarded_input = None;
    if arguments.keyword("from") {
        guarded_input = Some(read_standalone(arguments)?);
    }
    let assumed = read_assumed(arguments)?;
    arguments.end()?;

    session.scope.last = Some(LastResult::of_trees(result, guarded_input, ty, assumed));
    Ok(Answer::Done("that is now `_`".to_owned()))
}

fn read_standalone(arguments: &mut Arguments) -> Result<Standalone> {
    let start = arguments.position();
    let mut tree = Tree::default();
    let root = arguments.expression(&mut tree)?;
    if let Some((.., span)) = tree.annotations.first() {
        let error = Diagnostic::new(*span, "nothing can be declared here");
        return Err(error.help("give the type after `with`"));
    }
    let end = arguments.position();
    let text = arguments.text[start..end].trim_end().into();
    Ok(Standalone { tree, root, text })
}

/// Reads `[with NAME: TYPE, …]`.
fn read_assumed(arguments: &mut Arguments) -> Result<Assumed> {
    let mut assumed = Vec::new();
    let mut has_more = arguments.keyword("with");
    while has_more {
        let name = arguments.name("a variable's name")?;
        arguments.require(":")?;
        let ty = read_type(arguments)?;
        if ty.is_vector() {
            let error = Diagnostic::new(name.span, "a vector has to be declared");
            return Err(error.help(format!("write `{}: {ty}` first", name.text)));
        }
        assumed.push((name.text.to_owned(), ty.scalar));
        has_more = arguments.symbol(",");
    }
    Ok(assumed)
}

fn read_type(arguments: &mut Arguments) -> Result<Type> {
    let name = arguments.name("a type")?;
    Type::from_name(name.text).ok_or_else(|| syntax::unknown_type(name.text, name.span))
}
