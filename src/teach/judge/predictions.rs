//! Answers that predict a type or a value.

use super::Judge;
use super::inputs::lanes_text;
use super::reading;
use crate::diagnostic::{Diagnostic, Result, excerpt, listed};
use crate::eval::{Evaluation, Lanes};
use crate::ir::{Arena, Id, Op, Type, Value};
use crate::session::Typed;
use crate::syntax::{self, Form, Statement, Tree, print};
use crate::teach::mark::Mark;

/// An exercise's expression with the value of each part.
pub struct Evaluated {
    arena: Arena,
    root: Id,
    values: Evaluation,
}

impl Evaluated {
    pub fn text(&self) -> String {
        lanes_text(self.values.value(self.root))
    }
}

/// The type of an exercise's expression.
pub struct SubjectType {
    pub ty: Type,
    /// "`x` is u8", for each operand that has a type of its own before any conversion.
    operands: Vec<String>,
}

/// "; note that …" about the operands of `root`, as a nudge that stops short of the solution.
fn nudge(facts: Vec<String>) -> String {
    if facts.is_empty() {
        String::new()
    } else {
        format!("; note that {}", listed(facts, "and"))
    }
}

impl Judge<'_> {
    pub(super) fn subject_type(&self) -> Result<SubjectType> {
        let (tree, mut roots) = self.parsed(&[self.subject()])?;
        let is_telling =
            |at: &syntax::Ref| tree[*at].is_verbatim && !matches!(tree[*at].form, Form::Literal(_));
        roots.extend(tree[roots[0]].args.clone().into_iter().filter(is_telling));
        let texts: Vec<String> = roots
            .iter()
            .map(|&at| excerpt(tree[at].span.of(self.subject())))
            .collect();
        let typed = self.session.type_together(tree, &roots, |typer, roots| {
            let root = typer.root(roots[0])?;
            let mut facts = Vec::new();
            for (&operand, text) in roots.iter().zip(&texts).skip(1) {
                // An operand without a variable may be weak, and have no type of its own.
                let part = typer
                    .part(operand)
                    .filter(|&id| !typer.arena.is_literal(id) && typer.arena.op(id) != Op::Settle);
                if part.is_some() {
                    facts.push(format!("`{text}` is {}", typer.root_type(operand)?));
                }
            }
            Ok(SubjectType {
                ty: typer.arena.ty(root),
                operands: facts,
            })
        })?;
        Ok(typed.roots)
    }

    pub(super) fn mark_type(&self, answer: &str) -> Result<Mark> {
        let SubjectType {
            ty: wanted,
            operands,
        } = self.subject_type()?;
        let name = answer.trim().to_lowercase();
        let Some(found) = Type::from_name(&name) else {
            // The parser knows what other languages call a type.
            let help = match syntax::parse_statement(&format!("x: {name}"), &mut Tree::default()) {
                Ok(Statement::Declaration { declared, .. })
                    if declared.to_string() == wanted.to_string() =>
                {
                    return Ok(Mark::right(format!("the type is {wanted}")));
                }
                Err(Diagnostic {
                    help: Some(help), ..
                }) if name.chars().all(char::is_alphanumeric) => help,
                _ => "write a type's name, such as `u8`, `f32` or `complex64`".to_owned(),
            };
            let message = format!("`{}` is not the name of a type", excerpt(answer.trim()));
            return Err(reading::error(answer, message).help(help));
        };
        if found == wanted {
            return Ok(Mark::right(format!("the type is {wanted}")));
        }
        Ok(Mark::wrong(format!(
            "the type is not {found}{}",
            nudge(operands)
        )))
    }

    /// Evaluates `EXPR [at NAME = VALUE, …]`.
    pub(super) fn subject_value(&self) -> Result<Evaluated> {
        let text = &reading::bare(self.subject());
        let (_, end) = syntax::parse_argument(text, 0, &mut Tree::default())?;
        let Typed {
            mut arena,
            roots: root,
            ..
        } = self.typed(&text[..end])?;
        let input = text[end..].strip_prefix("at").unwrap_or(&text[end..]);
        let values = self.evaluate_at(&mut arena, &[root], text, text.len() - input.len())?;
        Ok(Evaluated {
            arena,
            root,
            values,
        })
    }

    pub(super) fn mark_value(&self, answer: &str) -> Result<Mark> {
        let Evaluated {
            arena,
            root,
            values,
        } = self.subject_value()?;
        let found = self.literal(answer, arena.ty(root))?;
        let wanted = values.value(root);
        let canonical = |lane: &Value| lane.canonical();
        if found.iter().map(canonical).eq(wanted.iter().map(canonical)) {
            return Ok(Mark::right(format!("the value is {}", lanes_text(wanted))));
        }

        let mut facts = Vec::new();
        for &operand in arena.args(root) {
            if arena.is_operation(operand) && arena.op(root) != Op::Settle {
                let text = excerpt(&print(&arena, operand));
                facts.push(format!("`{text}` is {}", lanes_text(values.value(operand))));
            }
        }
        let found = lanes_text(&found);
        Ok(Mark::wrong(format!(
            "the value is not {found}{}",
            nudge(facts)
        )))
    }

    /// The value of `answer`, which may not leave the work to pleat.
    fn literal(&self, answer: &str, ty: Type) -> Result<Lanes> {
        let (tree, _) = self.parsed(&[answer])?;
        let is_imaginary = |&at: &syntax::Ref| match &tree[at].form {
            Form::Literal(literal) => matches!(literal.number, syntax::Number::Imaginary(_)),
            _ => false,
        };
        for node in tree.refs().map(|at| &tree[at]) {
            let is_plain = match node.form {
                Form::Literal(_) => true,
                // `-inf` is a literal to a reader, and `-(1u8)` is a computation.
                Form::Operator(Op::Neg) => ty.scalar.part().is_float(),
                Form::Operator(Op::Add | Op::Sub) => node.args.last().is_some_and(is_imaginary),
                // pleat itself writes `f32(inf)`, but an integer conversion could do the wrapping.
                Form::Call(name) if tree.name(name) == ty.scalar.name() => {
                    ty.scalar.part().is_float()
                }
                Form::Call(name) => matches!(tree.name(name), "vec" | "complex"),
                _ => false,
            };
            if !is_plain {
                let error = Diagnostic::new(node.span, "the answer must be a literal");
                return Err(error.help("work the value out, and write it down"));
            }
        }
        Ok(self.constant(answer, 0, ty)?.lanes)
    }
}
