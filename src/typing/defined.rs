//! Functions that are defined in the pleat language, in `rules/nir.defs`.
//!
//! A call is expanded in line, like a macro with typed parameters. Given
//! `udiv(a: unsigned, b: unsigned) -> own = a / b`, the call `udiv(i, j)` on two `i32` becomes
//! `i32(u32(i) / u32(j))`. NIR's integers have a width and no sign, so each parameter says how it
//! reads its operand. The call's *own type* is that of its first typed integer operand.

use super::call::check_arity;
use super::{Operand, Operands, Term, Typer};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::ir::{Id, Kinds, Scalar};
use crate::syntax::{Form, Number, Ref, Tree, parse_definition};

const NIR: &str = include_str!("../../rules/nir.defs");

/// The name and the line of each definition.
fn definitions() -> impl Iterator<Item = (&'static str, &'static str)> {
    let lines = NIR.lines().filter(|line| !line.starts_with('#'));
    lines.filter_map(|line| {
        let (name, _) = line.split_once('(')?;
        Some((name, line))
    })
}

/// The names to show to users. Those that start with `_` only serve other definitions.
pub fn names() -> impl Iterator<Item = &'static str> {
    let all = definitions().map(|(name, _)| name);
    all.filter(|name| !name.starts_with('_'))
}

/// The text of the definition of `name`.
pub fn find(name: &str) -> Option<&'static str> {
    let (_, text) = definitions().find(|(known, _)| *known == name)?;
    Some(text)
}

/// A line of `rules/nir.defs`, parsed.
pub(super) struct Definition {
    pub parameters: Vec<Parameter>,
    pub returns: Returns,
    pub tree: Tree,
    pub body: Ref,
}

pub(super) struct Parameter {
    name: &'static str,
    pub takes: Takes,
    /// The lanes that it asks for, as `floatx3` does.
    lanes: Option<u8>,
}

/// What a parameter takes, and how it reads that.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Takes {
    /// An integer, as the call's own type.
    Int,
    /// The same, or a `bool`.
    Bits,
    /// An integer as wide as the call's own type, read as signed.
    Signed,
    /// The same, read as unsigned.
    Unsigned,
    /// This type. An integer may have either sign, and `bool` takes any condition.
    Exactly(Scalar),
    /// Any integer, as it is.
    Count,
    Float,
    Any,
}

/// The type of a call's result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Returns {
    /// `-> own`: the call's own type.
    Own,
    /// `-> float`: the type of its float operands.
    Float,
    /// Whatever type the body has.
    Body,
}

impl Takes {
    /// Whether such a parameter has a say in the call's own type, and must be of its width.
    pub fn shares_own_type(self) -> bool {
        matches!(
            self,
            Takes::Int | Takes::Bits | Takes::Signed | Takes::Unsigned
        )
    }
}

impl Parameter {
    /// Reads a parameter such as `a: signed` or `a: floatx3`.
    fn read(name: &'static str, kind: &str) -> Parameter {
        let (kind, lanes) = match kind.split_once('x') {
            Some((kind, lanes)) => (kind, lanes.parse().ok()),
            None => (kind, None),
        };
        let takes = match kind {
            "int" => Takes::Int,
            "bits" => Takes::Bits,
            "signed" => Takes::Signed,
            "unsigned" => Takes::Unsigned,
            "count" => Takes::Count,
            "float" => Takes::Float,
            "any" => Takes::Any,
            _ => Takes::Exactly(Scalar::from_name(kind).expect("any other kind is a type")),
        };
        Parameter { name, takes, lanes }
    }
}

impl Definition {
    /// Parses what [`find`] gave. A test reads every line, so this does not fail.
    pub fn read(text: &'static str) -> Definition {
        let mut tree = Tree::default();
        let parsed = parse_definition(text, &mut tree).expect("each definition parses");
        let mut parameters = Vec::new();
        for &(name, kind) in &parsed.parameters {
            parameters.push(Parameter::read(name, kind));
        }
        let returns = match parsed.result {
            None => Returns::Body,
            Some("own") => Returns::Own,
            Some("float") => Returns::Float,
            Some(other) => panic!("`-> {other}` is neither `-> own` nor `-> float`"),
        };
        Definition {
            parameters,
            returns,
            tree,
            body: parsed.body,
        }
    }

    /// Those of a call's `operands` whose parameters take what `is_wanted` asks for.
    pub fn select<T: Copy>(&self, operands: &[T], is_wanted: fn(Takes) -> bool) -> Vec<T> {
        let mut selected = Vec::new();
        for (&operand, parameter) in operands.iter().zip(&self.parameters) {
            if is_wanted(parameter.takes) {
                selected.push(operand);
            }
        }
        selected
    }

    /// The position of the parameter that the part `at` of the body names, if it names one.
    fn parameter_at(&self, at: Ref) -> Option<usize> {
        let Form::Name(symbol) = self.tree[at].form else {
            return None;
        };
        let name = self.tree.name(symbol);
        self.parameters.iter().position(|known| known.name == name)
    }
}

impl Typer<'_> {
    /// Expands a call of the function that `text` defines.
    pub(super) fn call_defined(
        &mut self,
        name: &str,
        text: &'static str,
        operands: &[Operand],
        span: Span,
    ) -> Result<Term> {
        let definition = Definition::read(text);
        check_arity(name, definition.parameters.len(), operands, span)?;
        let own = self.own_type(&definition.select(operands, Takes::shares_own_type))?;

        let mut arguments = Operands::new();
        for (operand, parameter) in operands.iter().zip(&definition.parameters) {
            self.check_argument(name, parameter, own, operand)?;
            arguments.push(Operand {
                term: self.argument(parameter.takes, own, operand)?,
                span: operand.span,
            });
        }

        let result = self.expand_body(&definition, &arguments, span)?;
        let id = match definition.returns {
            Returns::Body => return Ok(result.term),
            Returns::Own => self.as_own_type(&result, own)?,
            Returns::Float => {
                let floats = definition.select(&arguments, |takes| takes == Takes::Float);
                self.convert(&result, self.default_of(&floats)?)?
            }
        };
        Ok(Term::Typed(id))
    }

    /// The call's own type, from the operands that share it.
    fn own_type(&self, sharing: &[Operand]) -> Result<Scalar> {
        for operand in sharing {
            if self.weak_of(operand).is_none() {
                return Ok(self.type_of(operand)?.scalar);
            }
        }
        if self.all_fit(sharing, Scalar::I32) {
            return Ok(Scalar::I32);
        }
        self.default_of(sharing)
    }

    /// Types the body with `arguments` for its parameters. Errors in it point at the call, `span`.
    fn expand_body(
        &mut self,
        definition: &Definition,
        arguments: &[Operand],
        span: Span,
    ) -> Result<Operand> {
        let tree = &definition.tree;
        let mut parts: Vec<Operand> = Vec::with_capacity(tree.size());
        for at in tree.refs() {
            if let Some(position) = definition.parameter_at(at) {
                parts.push(arguments[position]);
                continue;
            }
            let operands: Operands = tree[at].args.iter().map(|arg| parts[arg.index()]).collect();
            let term = self.form(tree, at, &operands, span)?;
            parts.push(Operand { term, span });
        }
        Ok(parts[definition.body.index()])
    }

    fn as_own_type(&mut self, result: &Operand, own: Scalar) -> Result<Id> {
        let id = self.typed(result)?;
        let has_own_width = self.arena.scalar(id).signed() == own.signed();
        if has_own_width {
            Ok(self.arena.reinterpret(id, own))
        } else {
            Ok(self.arena.cast(id, own))
        }
    }

    /// An error unless `parameter`, of the function `name`, takes `operand`.
    fn check_argument(
        &self,
        name: &str,
        parameter: &Parameter,
        own: Scalar,
        operand: &Operand,
    ) -> Result<()> {
        let ty = self.type_of(operand)?;
        if let Some(lanes) = parameter.lanes
            && lanes != ty.lanes
        {
            let message = format!("`{name}` takes a vector of {lanes} lanes here, not {ty}");
            return Err(Diagnostic::new(operand.span, message));
        }

        let found = ty.scalar;
        let has_own_width = Kinds::BITS.has(own) && (found.is_weak() || found.bits() == own.bits());
        let wanted = match parameter.takes {
            Takes::Any => return Ok(()),
            Takes::Float if found.is_float() || found == Scalar::WeakInt => return Ok(()),
            Takes::Float => "a float".to_owned(),
            Takes::Exactly(scalar) if self.passes_for(operand, found, scalar) => return Ok(()),
            Takes::Exactly(scalar) => scalar.to_string(),
            Takes::Count if found.is_int() => return Ok(()),
            Takes::Bits if !Kinds::BITS.has(found) => "an integer".to_owned(),
            Takes::Count | Takes::Int | Takes::Signed | Takes::Unsigned if !found.is_int() => {
                "an integer".to_owned()
            }
            _ if has_own_width => return Ok(()),
            _ => format!("{own}, like its first operand,"),
        };
        let message = format!("`{name}` takes {wanted} here, not {found}");
        Err(Diagnostic::new(operand.span, message).help("convert it first"))
    }

    /// Whether `operand`, of type `found`, will do for a parameter of type `wanted`.
    fn passes_for(&self, operand: &Operand, found: Scalar, wanted: Scalar) -> bool {
        if wanted == Scalar::Bool {
            true
        } else if wanted.is_float() {
            found == wanted || self.can_settle(operand, wanted)
        } else {
            found == Scalar::WeakInt || found.signed() == wanted.signed()
        }
    }

    /// A checked `operand`, as its parameter reads it.
    fn argument(&mut self, takes: Takes, own: Scalar, operand: &Operand) -> Result<Term> {
        let id = match takes {
            Takes::Count | Takes::Any => return Ok(operand.term),
            Takes::Float => return self.float_argument(operand),
            Takes::Exactly(Scalar::Bool) => self.condition(operand)?,
            Takes::Exactly(scalar) if scalar.is_float() => self.convert(operand, scalar)?,
            Takes::Exactly(scalar) => self.integer_argument(operand, scalar)?,
            Takes::Signed => self.integer_argument(operand, own.signed())?,
            Takes::Unsigned => self.integer_argument(operand, own.unsigned())?,
            Takes::Int | Takes::Bits => self.integer_argument(operand, own)?,
        };
        Ok(Term::Typed(id))
    }

    /// An integer constant becomes a weak float, so that `fdiv(1, 2)` is 0.5.
    fn float_argument(&mut self, operand: &Operand) -> Result<Term> {
        if self.type_of(operand)?.scalar != Scalar::WeakInt {
            return Ok(operand.term);
        }
        let Some(value) = self.weak_value(operand) else {
            return Ok(Term::Typed(self.convert(operand, Scalar::F64)?));
        };
        let digits = value.int().to_string();
        Ok(self.weak_literal(Number::Float(digits.into()), operand.span))
    }

    /// The bits of `operand` as a `target`. A literal may be written with either sign.
    fn integer_argument(&mut self, operand: &Operand, target: Scalar) -> Result<Id> {
        let written = match self.weak_of(operand) {
            None => self.type_of(operand)?.scalar,
            Some(weak) if weak.fits(target) => target,
            Some(weak) if weak.extremes.least < 0 => target.signed(),
            Some(_) => target.unsigned(),
        };
        let id = self.convert(operand, written)?;
        Ok(self.arena.reinterpret(id, target))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_body_names_only_its_parameters() {
        for (name, text) in definitions() {
            let definition = Definition::read(text);
            for at in definition.tree.refs() {
                let is_name = matches!(definition.tree[at].form, Form::Name(_));
                assert_eq!(is_name, definition.parameter_at(at).is_some(), "{name}");
            }
        }
    }
}
