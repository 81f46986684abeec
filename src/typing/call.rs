//! Finds what `name(…)` means.

use super::{Operand, Term, Typer, defined};
use crate::diagnostic::{Diagnostic, Result, Span, counted, excerpt};
use crate::ir::{Declared, Kinds, Notation, Op, Type, Value};
use crate::syntax::{Number, Ref, Symbol, unknown_type};

/// Functions of an operand's type, which let one rule serve every width: name, help and example.
pub const HELPERS: [(&str, &str, &str); 5] = [
    (
        "bitwidth",
        "The number of bits in the operand's type, as a weak constant.",
        "bitwidth(1u16)",
    ),
    (
        "minval",
        "The least finite value of the operand's type.",
        "minval(1i8)",
    ),
    (
        "maxval",
        "The greatest finite value of the operand's type.",
        "maxval(1.0f16)",
    ),
    (
        "signed",
        "The same bits, as the signed type of the same width.",
        "signed(255u8)",
    ),
    (
        "unsigned",
        "The same bits, as the unsigned type of the same width.",
        "unsigned(-1i8)",
    ),
];

/// Names from NumPy, C and shading languages, and pleat's name for the same function.
const SYNONYMS: [(&str, &str); 16] = [
    ("absolute", "abs"),
    ("fabsf", "abs"),
    ("where", "select"),
    ("clip", "clamp"),
    ("rint", "round"),
    ("power", "pow"),
    ("ln", "log"),
    ("arctan", "atan"),
    ("conjugate", "conj"),
    ("floor_divide", "floordiv"),
    ("sqrtf", "sqrt"),
    ("saturate", "sat"),
    ("mix", "lerp"),
    ("vec2", "vec"),
    ("vec3", "vec"),
    ("vec4", "vec"),
];

/// Every built-in name that can be called, types aside.
pub fn function_names() -> impl Iterator<Item = &'static str> {
    let helpers = HELPERS.iter().map(|(name, ..)| *name);
    Op::functions()
        .map(Op::spelling)
        .chain(["pow", "dble", "cse", "bitcast"])
        .chain(helpers)
        .chain(defined::names())
}

/// pleat's own name for the function `name`.
pub(super) fn canonical_name(name: &str) -> &str {
    SYNONYMS
        .iter()
        .find(|(synonym, _)| *synonym == name)
        .map_or(name, |(_, own)| own)
}

pub(super) fn check_arity(
    name: &str,
    arity: usize,
    operands: &[Operand],
    span: Span,
) -> Result<()> {
    if operands.len() == arity {
        return Ok(());
    }
    let error = Diagnostic::new(
        span,
        format!(
            "`{name}` takes {}, not {}",
            counted(arity, "argument"),
            operands.len()
        ),
    );
    Err(if matches!(name, "min" | "max") && operands.len() > 2 {
        error.help(format!("nest them, as in `{name}({name}(a, b), c)`"))
    } else {
        error
    })
}

impl Typer<'_> {
    /// The kinds that `int(…)` or `float(…)` may convert to, in a rule.
    pub(super) fn generic_conversion(&self, callee: Symbol) -> Option<Kinds> {
        match self.tree.name(callee) {
            _ if !self.setting.is_generic => None,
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
        if let Some(Declared::Function(signature)) = self.variable(callee).cloned() {
            return self.opaque_call(name, &signature, operands, span);
        }
        if let Some(&target) = self.conversion_targets.get(&at) {
            check_arity(name, 1, operands, span)?;
            self.findings.has_idle_conversion |= self.type_of(&operands[0])?.scalar == target;
            return self.explicit_conversion(&operands[0], target.into());
        }
        self.call(name, operands, span)
    }

    pub(super) fn call(&mut self, name: &str, operands: &[Operand], span: Span) -> Result<Term> {
        if let Some(op) = Op::function(canonical_name(name)) {
            check_arity(name, op.arity().unwrap_or(operands.len()), operands, span)?;
            return self.operation(op, operands, span);
        }
        if let Some(ty) = Type::from_name(name) {
            check_arity(name, 1, operands, span)?;
            return self.explicit_conversion(&operands[0], ty);
        }
        if name == "cse" || HELPERS.iter().any(|(helper, ..)| *helper == name) {
            check_arity(name, 1, operands, span)?;
            return self.helper(name, &operands[0], span);
        }
        if let Some(&op) = Op::ALL
            .iter()
            .find(|op| op.notation() == Notation::Condition && op.spelling() == name)
        {
            check_arity(name, 1, operands, span)?;
            return self.condition_term(op, &operands[0], span);
        }
        match defined::find(name) {
            Some(definition) => self.call_defined(name, definition, operands, span),
            None => Err(self.unknown_function(name, span)),
        }
    }

    fn helper(&mut self, name: &str, operand: &Operand, span: Span) -> Result<Term> {
        if name == "cse" {
            return Ok(operand.term.clone());
        }
        let id = self.typed(operand)?;
        let scalar = self.arena.scalar(id);
        let constant = match name {
            "bitwidth" => return Ok(self.weak_literal(Number::Int(scalar.bits().into()), span)),
            "minval" if !scalar.is_complex() => Value::least(scalar),
            "maxval" if !scalar.is_complex() => Value::greatest(scalar),
            "signed" | "unsigned" if scalar.is_int() => {
                return Ok(Term::Typed(self.with_sign(id, name == "signed")));
            }
            _ => {
                return Err(Diagnostic::new(
                    span,
                    format!("`{name}` does not apply to {scalar}"),
                ));
            }
        };
        Ok(Term::Typed(self.arena.constant(constant, 1)))
    }

    fn condition_term(&mut self, op: Op, operand: &Operand, span: Span) -> Result<Term> {
        if !self.setting.is_generic {
            return Err(Diagnostic::new(
                span,
                format!("`{}` belongs in a rule's condition", op.spelling()),
            ));
        }
        Ok(Term::Typed(match (op, &operand.term) {
            (Op::OptionIsOn, Term::OptionName(name)) => {
                let name = self.arena.intern(self.tree.name(*name));
                self.arena.detailed(op, Type::BOOL, name, &[])
            }
            (Op::OptionIsOn, _) => {
                return Err(Diagnostic::new(
                    operand.span,
                    "`option` takes the name of an option",
                ));
            }
            _ => {
                let id = self.typed(operand)?;
                self.arena.node(op, Type::BOOL, &[id])
            }
        }))
    }

    fn unknown_function(&self, name: &str, span: Span) -> Diagnostic {
        let (span, shown) = (
            Span::new(span.start, span.end.min(span.start + name.len())),
            excerpt(name),
        );
        if matches!(name, "int" | "float" | "double" | "long" | "uint") {
            return unknown_type(name, span);
        }
        if name == "isfinite" {
            return Diagnostic::new(span, "unknown function `isfinite`")
                .help("write `abs(x) < inf`");
        }
        if let Some(declared) = self.declarations.get(name) {
            let error = Diagnostic::new(
                span,
                format!("`{shown}` is declared as {declared}, and is not a function"),
            );
            return error.help(if matches!(declared, Declared::Array(_)) {
                "read an element with `[…]`"
            } else {
                "write `*` to multiply"
            });
        }
        let declared = self
            .declarations
            .iter()
            .filter(|(_, declared)| matches!(declared, Declared::Function(_)))
            .map(|(name, _)| name.clone());
        let known = function_names()
            .chain(crate::ir::Scalar::ALL.map(|scalar| scalar.name()))
            .map(str::to_owned)
            .chain(declared);
        let error = Diagnostic::new(span, format!("unknown function `{shown}`"));
        error
            .help(format!(
                "declare it, as in `{shown}: fn(f64) -> f64`, or see `:help functions`"
            ))
            .suggest(name, known)
    }
}
