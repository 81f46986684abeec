//! `:forget` and `:remember`: what names stand for, beyond what statements can say.

use super::{Command, Takes};
use crate::diagnostic::{Diagnostic, Result, excerpt, listed};
use crate::ir::Type;
use crate::session::arguments::Arguments;
use crate::session::scope::LastResult;
use crate::session::{Answer, Session};
use crate::syntax::{self, Tree};
use std::rc::Rc;

pub const COMMANDS: &[Command] = &[
    Command {
        usage: ":forget NAME, …",
        help: "Takes back a declaration or a named expression, with the facts about it. Names and rules that were defined with it keep their meaning.",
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
        let (name, span) = arguments.name("a name")?;
        if !session.scope.declarations.contains_key(name) && !session.scope.named.contains_key(name)
        {
            let error = Diagnostic::new(
                span,
                format!("`{}` is neither declared nor named", excerpt(name)),
            );
            return Err(error.suggest(name, session.names()));
        }
        names.push(name);
        arguments.symbol(",");
    }
    names.iter().for_each(|name| session.scope.forget(name));
    Ok(Answer::Done(format!("forgot {}", listed(names, "and"))))
}

fn remember(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let text = expression_text(arguments)?;
    let ty = arguments
        .symbol(":")
        .then(|| value_type(arguments))
        .transpose()?;
    let guarded_input = arguments
        .keyword("from")
        .then(|| expression_text(arguments))
        .transpose()?;
    let mut assumed = Vec::new();
    let mut has_more = arguments.keyword("with");
    while has_more {
        let (name, span) = arguments.name("a variable's name")?;
        arguments.require(":")?;
        let ty = value_type(arguments)?;
        if ty.is_vector() {
            return Err(Diagnostic::new(span, "a vector has to be declared")
                .help(format!("write `{name}: {ty}` first")));
        }
        assumed.push((name.to_owned(), ty.scalar));
        has_more = arguments.symbol(",");
    }
    arguments.end()?;
    session.scope.last = Some(LastResult {
        text,
        ty,
        assumed,
        guarded_input,
    });
    Ok(Answer::Done("that is now `_`".to_owned()))
}

fn expression_text(arguments: &mut Arguments) -> Result<Rc<str>> {
    let start = arguments.rest();
    let mut tree = Tree::default();
    arguments.expression(&mut tree)?;
    if let Some((.., span)) = tree.annotations.first() {
        return Err(Diagnostic::new(*span, "nothing can be declared here")
            .help("give the type after `with`"));
    }
    Ok(start[..start.len() - arguments.rest().len()]
        .trim_end()
        .into())
}

fn value_type(arguments: &mut Arguments) -> Result<Type> {
    let (name, span) = arguments.name("a type")?;
    Type::from_name(name).ok_or_else(|| syntax::unknown_type(name, span))
}
