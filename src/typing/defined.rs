//! Functions that are defined in the pleat language, and expand where they are called.

use super::call::check_arity;
use super::{Operand, Operands, Term, Typer};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::ir::{Kinds, Op, Scalar};
use crate::syntax::{Form, Number, Tree, parse_definition};

const NIR: &str = include_str!("../../rules/nir.defs");

fn definitions() -> impl Iterator<Item = (&'static str, &'static str)> {
    NIR.lines()
        .filter(|line| !line.starts_with('#'))
        .filter_map(|line| Some((line.split_once('(')?.0, line)))
}

pub fn names() -> impl Iterator<Item = &'static str> {
    definitions()
        .map(|(name, _)| name)
        .filter(|name| !name.starts_with('_'))
}

/// The text of the definition of `name`.
pub fn find(name: &str) -> Option<&'static str> {
    definitions()
        .find(|(known, _)| *known == name)
        .map(|(_, text)| text)
}

/// The kind that each parameter names, and whether the result has the first operand's type.
pub(super) fn signature(definition: &'static str) -> (Vec<&'static str>, bool) {
    let parsed = parse_definition(definition, &mut Tree::default());
    parsed.map_or_else(
        |_| Default::default(),
        |parsed| {
            (
                parsed
                    .parameters
                    .iter()
                    .map(|(_, kind)| with_lanes(kind).0)
                    .collect(),
                parsed.result == Some("own"),
            )
        },
    )
}

/// Splits `floatx3` into a kind and a number of lanes.
fn with_lanes(kind: &str) -> (&str, Option<u8>) {
    kind.split_once('x')
        .map_or((kind, None), |(kind, lanes)| (kind, lanes.parse().ok()))
}

/// Whether a parameter of this kind takes the integer type that the call as a whole works in.
pub(super) fn shares_own_type(kind: &str) -> bool {
    matches!(kind, "int" | "signed" | "unsigned" | "bits")
}

impl Typer<'_> {
    pub(super) fn call_defined(
        &mut self,
        name: &str,
        definition: &'static str,
        operands: &[Operand],
        span: Span,
    ) -> Result<Term> {
        let mut body = Tree::default();
        let parsed = parse_definition(definition, &mut body)
            .map_err(|error| Diagnostic { span, ..error })?;
        check_arity(name, parsed.parameters.len(), operands, span)?;
        let sharing: Operands = operands
            .iter()
            .zip(&parsed.parameters)
            .filter(|(_, (_, kind))| shares_own_type(with_lanes(kind).0))
            .map(|(operand, _)| operand.clone())
            .collect();
        let own = match sharing
            .iter()
            .find(|operand| self.weak_of(operand).is_none())
        {
            Some(first) => self.type_of(first)?.scalar,
            None if sharing
                .iter()
                .filter_map(|operand| self.weak_of(operand))
                .all(|weak| weak.fits(Scalar::I32)) =>
            {
                Scalar::I32
            }
            None => self.default_of(&sharing)?,
        };
        let mut arguments = Operands::new();
        for (operand, (_, kind)) in operands.iter().zip(&parsed.parameters) {
            let ((kind, lanes), found) = (with_lanes(kind), self.type_of(operand)?);
            if let Some(lanes) = lanes.filter(|&lanes| lanes != found.lanes) {
                let message = format!("`{name}` takes a vector of {lanes} lanes here, not {found}");
                return Err(Diagnostic::new(operand.span, message));
            }
            arguments.push(Operand {
                term: self.argument(name, kind, own, operand)?,
                span: operand.span,
            });
        }
        let mut parts: Vec<Operand> = Vec::with_capacity(body.size());
        for at in body.refs() {
            let parameter = match body[at].form {
                Form::Name(symbol) => parsed
                    .parameters
                    .iter()
                    .position(|(parameter, _)| *parameter == body.name(symbol)),
                _ => None,
            };
            parts.push(match parameter {
                Some(position) => arguments[position].clone(),
                None => {
                    let operands: Operands = body[at]
                        .args
                        .iter()
                        .map(|arg| parts[arg.index()].clone())
                        .collect();
                    Operand {
                        term: self.form(&body, at, &operands, span)?,
                        span,
                    }
                }
            });
        }
        let result = &parts[parsed.body.index()];
        match parsed.result {
            None => return Ok(result.term.clone()),
            Some("float") => {
                let floats = arguments
                    .iter()
                    .zip(&parsed.parameters)
                    .filter(|(_, (_, kind))| *kind == "float");
                let scalar = self.default_of(
                    &floats
                        .map(|(operand, _)| operand.clone())
                        .collect::<Operands>(),
                )?;
                return self.convert(result, scalar).map(Term::Typed);
            }
            Some(_) => {}
        }
        let id = self.typed(result)?;
        Ok(Term::Typed(
            if self.arena.scalar(id).signed() == own.signed() {
                self.arena.reinterpret(id, own)
            } else {
                self.arena.cast(id, own)
            },
        ))
    }

    /// `operand` as a parameter of `kind` sees it. `rules/nir.defs` lists the kinds.
    fn argument(&mut self, name: &str, kind: &str, own: Scalar, operand: &Operand) -> Result<Term> {
        let found = self.type_of(operand)?.scalar;
        let wrong = |wanted: &str| {
            Diagnostic::new(
                operand.span,
                format!("`{name}` takes {wanted} here, not {found}"),
            )
            .help("convert it first")
        };
        let target = match (kind, Scalar::from_name(kind)) {
            ("bool", _) => return self.condition(operand).map(Term::Typed),
            ("float", _) if found == Scalar::WeakInt => {
                return match self.weak_of(operand).and_then(|weak| weak.value()) {
                    Some(value) => Ok(self
                        .weak_literal(Number::Float(value.int().to_string().into()), operand.span)),
                    None => self.convert(operand, Scalar::F64).map(Term::Typed),
                };
            }
            ("float", _) if !found.is_float() => return Err(wrong("a float")),
            ("count", _) if !found.is_int() => return Err(wrong("an integer")),
            ("float" | "count" | "any", _) => return Ok(operand.term.clone()),
            (_, Some(scalar))
                if scalar.is_float() && (found == scalar || self.can_settle(operand, scalar)) =>
            {
                return self.convert(operand, scalar).map(Term::Typed);
            }
            (_, Some(scalar))
                if scalar.is_float()
                    || !(found == Scalar::WeakInt || found.signed() == scalar.signed()) =>
            {
                return Err(wrong(kind));
            }
            (_, Some(scalar)) => scalar,
            _ if !(if kind == "bits" {
                Op::And.domain()
            } else {
                Kinds::INT
            })
            .has(found) =>
            {
                return Err(wrong("an integer"));
            }
            _ if !Kinds::BITS.has(own) || (!found.is_weak() && found.bits() != own.bits()) => {
                return Err(wrong(&format!("{own}, like its first operand,")));
            }
            ("signed", _) => own.signed(),
            ("unsigned", _) => own.unsigned(),
            _ => own,
        };
        // NIR's integers have no sign, so a literal may be written either way.
        let id = match self.weak_of(operand) {
            Some(weak) if !weak.fits(target) => self.convert(
                operand,
                if weak.extremes.0 < 0 {
                    target.signed()
                } else {
                    target.unsigned()
                },
            )?,
            Some(_) => self.convert(operand, target)?,
            None => self.typed(operand)?,
        };
        Ok(Term::Typed(self.arena.reinterpret(id, target)))
    }
}
