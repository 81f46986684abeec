//! C's declarations: `unsigned a, b;`, `const float k = 0.5f;`, `int t[16];` and `double f(double);`.

use super::types;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::ir::{Declared, Scalar, Type};
use crate::syntax::dialects::builder::{check_name, unexpected};
use crate::syntax::dialects::statements::value;
use crate::syntax::dialects::tokens::{Kind, Token, Tokens};
use crate::syntax::types::{NESTING_LIMIT, too_deep};
use crate::syntax::{Ref, Tree};
use std::sync::Arc;

/// One of the names that a declaration declares.
#[derive(Debug)]
pub struct Declarator<'a> {
    pub name: &'a str,
    pub declared: Declared,
    pub initializer: Option<Initializer<'a>>,
}

#[derive(Debug)]
pub enum Initializer<'a> {
    Value {
        tree: Tree,
        root: Ref,
        text: &'a str,
    },
    /// An array's `{…}`, which is passed over.
    Elements(Span),
}

pub(in crate::syntax::dialects) fn declaration<'a>(
    tokens: &mut Tokens<'a>,
) -> Result<Vec<Declarator<'a>>> {
    let element = types::of_value(tokens.take())?;
    let mut declarators = Vec::new();
    loop {
        let Shaped {
            name, mut declared, ..
        } = declarator(tokens, element)?;
        if tokens.peek().text == "(" || tokens.peek().kind == Kind::Cast {
            declared = Declared::Function(Arc::new((prototype(tokens)?, declared)));
        }
        let mut initializer = None;
        if tokens.take_if("=") {
            initializer = Some(initializer_of(tokens, &declared)?);
        }
        declarators.push(Declarator {
            name: name.text,
            declared,
            initializer,
        });
        if !tokens.take_if(",") {
            return Ok(declarators);
        }
    }
}

/// A name, with what the signs around it make of the declaration's type.
pub struct Shaped<'a> {
    pub name: Token<'a>,
    pub declared: Declared,
    /// What stands between each pair of square brackets.
    pub lengths: Vec<Span>,
}

/// Reads `x`, `*p` or `t[16]`. To pleat a pointer is an array, and an array's type has no length.
pub fn declarator<'a>(tokens: &mut Tokens<'a>, element: Scalar) -> Result<Shaped<'a>> {
    let mut dimensions = 0;
    while tokens.take_if("*") {
        dimensions += 1;
        // The `const` or `restrict` of the pointer itself.
        if tokens.peek().kind == Kind::TypeName {
            tokens.take();
        }
    }
    if tokens.peek().kind != Kind::Name {
        return Err(unexpected(tokens, "a name"));
    }
    let name = tokens.take();
    check_name(name)?;
    let mut lengths = Vec::new();
    while tokens.peek().text == "[" {
        let brackets = skip_enclosed(tokens, ["[", "]"])?;
        lengths.push(Span::new(brackets.start + 1, brackets.end - 1));
        dimensions += 1;
    }
    if dimensions > NESTING_LIMIT {
        return Err(too_deep(name.span().start));
    }

    let mut declared = Declared::Value(element.into());
    for _ in 0..dimensions {
        declared = Declared::Array(Arc::new(declared));
    }
    Ok(Shaped {
        name,
        declared,
        lengths,
    })
}

/// Reads the parameters of a function that has no body.
fn prototype(tokens: &mut Tokens) -> Result<Vec<Type>> {
    // `(double)` looks just like a cast.
    let first = tokens.take();
    if first.kind == Kind::Cast {
        if !first.text.contains('*') && types::named(first)?.is_none() {
            return Ok(Vec::new());
        }
        return Ok(vec![types::of_cast(first)?.into()]);
    }

    let mut parameters = Vec::new();
    while !tokens.take_if(")") {
        if !parameters.is_empty() && !tokens.take_if(",") {
            return Err(unexpected(tokens, "`,` or `)`"));
        }
        if tokens.peek().kind != Kind::TypeName {
            return Err(unexpected(tokens, "a parameter's type"));
        }
        parameters.push(types::of_value(tokens.take())?.into());
        if tokens.peek().kind == Kind::Name {
            tokens.take();
        }
    }
    Ok(parameters)
}

fn initializer_of<'a>(tokens: &mut Tokens<'a>, declared: &Declared) -> Result<Initializer<'a>> {
    match declared {
        Declared::Value(_) => {
            let start = tokens.position();
            let mut tree = Tree::default();
            let root = value(tokens, &mut tree)?;
            let text = tokens.text_from(start);
            Ok(Initializer::Value { tree, root, text })
        }
        Declared::Array(_) if tokens.peek().text == "{" => {
            Ok(Initializer::Elements(skip_enclosed(tokens, ["{", "}"])?))
        }
        _ => Err(unexpected(tokens, "an array's elements in braces")),
    }
}

/// Passes over the bracket that comes next, and all up to its match.
fn skip_enclosed(tokens: &mut Tokens, [opener, closer]: [&str; 2]) -> Result<Span> {
    let start = tokens.take().span();
    let mut depth = 1;
    loop {
        let token = tokens.take();
        if token.kind == Kind::End {
            return Err(Diagnostic::new(
                start,
                format!("this `{opener}` has no `{closer}`"),
            ));
        }
        depth += usize::from(token.text == opener);
        depth -= usize::from(token.text == closer);
        if depth == 0 {
            return Ok(start.to(token.span()));
        }
    }
}
