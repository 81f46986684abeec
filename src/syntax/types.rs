//! Reads types out of the grammar's tokens, by recursive descent.

use super::grammar::{Rule, Token, Tokens};
use crate::diagnostic::{Diagnostic, Result, Span, excerpt};
use crate::ir::{Declared, Scalar, Type};
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// Types are read, dropped and printed by recursion, and nobody needs deeper ones.
pub(super) const NESTING_LIMIT: usize = 64;

/// Reads the grammar's `type_`.
pub(super) fn declared(tokens: &mut Tokens) -> Result<Declared> {
    declared_at_depth(tokens, 0)
}

/// The scalar or vector type that `name` names.
pub(super) fn value_type(name: Token) -> Result<Type> {
    Type::from_name(name.text).ok_or_else(|| unknown_type(name.text, name.span))
}

pub(super) fn too_deep(at: usize) -> Diagnostic {
    let message = format!("a type may nest {NESTING_LIMIT} levels, and this one passes that limit");
    Diagnostic::new(Span::new(at, at + 1), message)
}

fn declared_at_depth(tokens: &mut Tokens, mut depth: usize) -> Result<Declared> {
    let start = tokens.enter();
    if depth > NESTING_LIMIT {
        return Err(too_deep(start));
    }
    let mut declared = match tokens.peek() {
        Some(Rule::function) => function(tokens, depth + 1)?,
        Some(Rule::record) => record(tokens, depth + 1)?,
        _ => Declared::Value(value_type(tokens.take())?),
    };
    while tokens.take_if(Rule::dimension).is_some() {
        depth += 1;
        if depth > NESTING_LIMIT {
            return Err(too_deep(start));
        }
        declared = Declared::Array(Arc::new(declared));
    }
    tokens.leave();
    Ok(declared)
}

/// `fn(f32, i32) -> f64` is a list of types, of which the last is the result.
fn function(tokens: &mut Tokens, depth: usize) -> Result<Declared> {
    let start = tokens.enter();
    let mut parameters = Vec::new();
    let mut last = declared_at_depth(tokens, depth)?;
    while tokens.peek().is_some() {
        let Declared::Value(parameter) = last else {
            let message = format!("a function takes scalars and vectors, not `{last}`");
            return Err(Diagnostic::new(
                Span::new(start, start + "fn".len()),
                message,
            ));
        };
        parameters.push(parameter);
        last = declared_at_depth(tokens, depth)?;
    }
    tokens.leave();
    Ok(Declared::Function(Arc::new((parameters, last))))
}

fn record(tokens: &mut Tokens, depth: usize) -> Result<Declared> {
    tokens.enter();
    let mut fields = Vec::new();
    let mut names = FxHashSet::default();
    while let Some(name) = tokens.take_if(Rule::name) {
        if !names.insert(name.text) {
            let message = format!("the record has two fields called `{}`", excerpt(name.text));
            return Err(Diagnostic::new(name.span, message));
        }
        fields.push((name.text.to_owned(), declared_at_depth(tokens, depth)?));
    }
    tokens.leave();
    Ok(Declared::Record(Arc::new(fields)))
}

/// The error for a word that names no type.
pub fn unknown_type(name: &str, span: Span) -> Diagnostic {
    let unknown = Diagnostic::new(span, format!("unknown type `{}`", excerpt(name)));
    let sized = match name {
        "int" | "signed" => "`i32` or `i64`",
        "long" => "`i64`",
        "short" => "`i16`",
        "char" | "byte" => "`i8` or `u8`",
        "uint" | "unsigned" | "usize" | "size_t" => "`u32` or `u64`",
        "half" => "`f16`",
        "float" => "`f32` or `f64`",
        "double" => "`f64`",
        "complex" => "`complex64` or `complex128`",
        _ if is_vector_of_scalar(name) => {
            return unknown.help("a vector has 2, 3, 4, 8 or 16 lanes");
        }
        _ => {
            let own_names = Scalar::ALL.map(Scalar::name);
            let known = own_names.into_iter().chain(Scalar::NUMPY_NAMES);
            return unknown
                .help("`:help types` lists the types")
                .suggest(name, known);
        }
    };
    unknown.help(format!("types name their width: write {sized}"))
}

/// Whether `name` is like `f32x5`, whatever its count of lanes.
fn is_vector_of_scalar(name: &str) -> bool {
    name.rsplit_once('x')
        .is_some_and(|(scalar, _)| Scalar::from_name(scalar).is_some())
}
