//! The typing of `name(…)`: a declared function if there is one, and else a built-in.

use super::builtin::{Builtin, Helper, function_names};
use super::{Operand, Term, Typer, dialects};
use crate::diagnostic::{Diagnostic, Result, Span, counted, excerpt};
use crate::ir::{Declared, Kinds, Op, Predicate, Scalar, Type, Value};
use crate::syntax::{Number, Ref, Symbol, unknown_type};

/// An error unless the function `name` was given `arity` operands.
pub(super) fn check_arity(
    name: &str,
    arity: usize,
    operands: &[Operand],
    span: Span,
) -> Result<()> {
    let given = operands.len();
    if given == arity {
        return Ok(());
    }
    let wanted = counted(arity, "argument");
    let message = format!("`{name}` takes {wanted}, not {given}");
    Err(Diagnostic::new(span, message))
}

impl Typer<'_> {
    /// The kinds that `int(…)` or `float(…)` may convert to, in a rule.
    pub(super) fn generic_conversion(&self, callee: Symbol) -> Option<Kinds> {
        if !self.setting.is_generic {
            return None;
        }
        match self.tree.name(callee) {
            "int" => Some(Kinds::INT),
            "float" => Some(Kinds::FLOAT),
            _ => None,
        }
    }

    /// A call in the user's own text, where their declarations count.
    pub(super) fn call_in_scope(
        &mut self,
        at: Ref,
        callee: Symbol,
        operands: &[Operand],
        span: Span,
    ) -> Result<Term> {
        let name = self.tree.name(callee);
        if let Some(Declared::Function(signature)) = self.variable(callee) {
            let signature = signature.clone();
            let (parameters, result) = &*signature;
            return self.opaque_call(name, parameters, result, operands, span);
        }
        if let Some(&target) = self.conversion_targets.get(&at) {
            check_arity(name, 1, operands, span)?;
            if self.type_of(&operands[0])?.scalar == target {
                self.findings.has_idle_conversion = true;
            }
            return self.explicit_conversion(&operands[0], target.into());
        }
        self.call(name, operands, span)
    }

    /// A call of a built-in name.
    pub(super) fn call(&mut self, name: &str, operands: &[Operand], span: Span) -> Result<Term> {
        match Builtin::find(name) {
            Some(Builtin::Operation(op @ (Op::Min | Op::Max))) if operands.len() > 2 => self
                .fold_left(operands, span, |typer, pair| {
                    typer.operation(op, pair, span)
                }),
            Some(Builtin::Shorthand(shorthand)) => self.call_shorthand(shorthand, operands, span),
            Some(Builtin::Operation(op)) => {
                if let Some(arity) = op.arity() {
                    check_arity(name, arity, operands, span)?;
                }
                self.operation(op, operands, span)
            }
            Some(Builtin::Conversion(ty)) => {
                check_arity(name, 1, operands, span)?;
                self.explicit_conversion(&operands[0], ty)
            }
            Some(Builtin::Helper(helper)) => {
                check_arity(name, 1, operands, span)?;
                self.helper(name, helper, &operands[0], span)
            }
            Some(Builtin::Condition(op)) => {
                check_arity(name, 1, operands, span)?;
                self.condition_term(op, &operands[0], span)
            }
            Some(Builtin::Predicate(predicate)) => {
                check_arity(name, 1, operands, span)?;
                self.predicate(predicate, &operands[0], span)
            }
            Some(Builtin::Defined(text)) => self.call_defined(name, text, operands, span),
            None if self.setting.allows_unknown_names && !self.declarations.contains_key(name) => {
                self.unknown_call(name, operands)
            }
            None => Err(self.unknown_function(name, span)),
        }
    }

    /// Joins one or more `operands` in pairs, from the left.
    pub(super) fn fold_left(
        &mut self,
        operands: &[Operand],
        span: Span,
        mut join: impl FnMut(&mut Self, &[Operand]) -> Result<Term>,
    ) -> Result<Term> {
        let mut joined = operands[0];
        for &operand in &operands[1..] {
            let term = join(self, &[joined, operand])?;
            joined = Operand { term, span };
        }
        Ok(joined.term)
    }

    fn helper(
        &mut self,
        name: &str,
        helper: Helper,
        operand: &Operand,
        span: Span,
    ) -> Result<Term> {
        if helper == Helper::Cse {
            return Ok(operand.term);
        }
        let id = self.typed(operand)?;
        let scalar = self.arena.scalar(id);
        let is_real = !scalar.is_complex();
        let result = match helper {
            Helper::BitWidth => {
                let width = Number::Int(scalar.bits().into());
                return Ok(self.weak_literal(width, span));
            }
            Helper::MinValue if is_real => self.arena.constant(Value::least(scalar), 1),
            Helper::MaxValue if is_real => self.arena.constant(Value::greatest(scalar), 1),
            Helper::Signed if scalar.is_int() => self.arena.reinterpret(id, scalar.signed()),
            Helper::Unsigned if scalar.is_int() => self.arena.reinterpret(id, scalar.unsigned()),
            _ => {
                let message = format!("`{name}` does not apply to {scalar}");
                return Err(Diagnostic::new(span, message));
            }
        };
        Ok(Term::Typed(result))
    }

    /// A test in a rule's condition, such as `const(a)` or `option(NAME)`.
    fn condition_term(&mut self, op: Op, operand: &Operand, span: Span) -> Result<Term> {
        self.check_is_in_rule(op.spelling(), span)?;
        if op != Op::OptionIsOn {
            let id = self.typed(operand)?;
            return Ok(Term::Typed(self.arena.node(op, Type::BOOL, &[id])));
        }
        let Term::OptionName(option) = operand.term else {
            let message = "`option` takes the name of an option";
            return Err(Diagnostic::new(operand.span, message));
        };
        let name = self.arena.intern(self.tree.name(option));
        Ok(Term::Typed(self.arena.detailed(op, Type::BOOL, name, &[])))
    }

    fn predicate(&mut self, predicate: Predicate, operand: &Operand, span: Span) -> Result<Term> {
        self.check_is_in_rule(predicate.name(), span)?;
        let id = self.typed(operand)?;
        let test = self
            .arena
            .detailed(Op::Predicate, Type::BOOL, predicate.detail(), &[id]);
        Ok(Term::Typed(test))
    }

    fn check_is_in_rule(&self, name: &str, span: Span) -> Result<()> {
        if self.setting.is_generic {
            return Ok(());
        }
        let message = format!("`{name}` belongs in a rule's condition");
        Err(Diagnostic::new(span, message))
    }

    fn unknown_function(&self, name: &str, call: Span) -> Diagnostic {
        let span = Span::new(call.start, call.end.min(call.start + name.len()));
        if matches!(name, "int" | "float" | "double" | "long" | "uint") {
            return unknown_type(name, span);
        }
        let shown = excerpt(name);
        let unknown = Diagnostic::new(span, format!("unknown function `{shown}`"));
        if name == "isfinite" {
            return unknown.help("write `abs(x) < inf`");
        }
        if let Some(help) = dialects::hint_for_function(name)
            && !self.declarations.contains_key(name)
        {
            return unknown.help(help);
        }
        if let Some(declared) = self.declarations.get(name) {
            let message = format!("`{shown}` is declared as {declared}, and is not a function");
            let help = match declared {
                Declared::Array(_) => "read an element with `[…]`",
                _ => "write `*` to multiply",
            };
            return Diagnostic::new(span, message).help(help);
        }

        let mut known: Vec<&str> = function_names().collect();
        known.extend(Scalar::ALL.map(Scalar::name));
        for (other, declared) in self.declarations {
            if let Declared::Function(_) = declared {
                known.push(other);
            }
        }
        let help = format!("declare it, as in `{shown}: fn(f64) -> f64`, or see `:help functions`");
        unknown.help(help).suggest(name, known)
    }
}
