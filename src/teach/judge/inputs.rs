//! Reads values for variables, as in `x = 1, y = -0.0`, and evaluates expressions on them.

use super::Judge;
use crate::diagnostic::{Diagnostic, Result, Span, excerpt};
use crate::eval::{self, Environment, Evaluation, Lanes, Stopped};
use crate::ir::{Arena, Id, Op, Scalar, Type, Value};
use crate::syntax::{self, Tree, print, print_untyped};

/// A value as it reads beside its type.
pub fn lanes_text(lanes: &[Value]) -> String {
    let mut arena = Arena::default();
    let literal = eval::lanes_to_node(&mut arena, lanes);
    print_untyped(&arena, literal)
}

/// The names that need a value before `roots` have one: variables, and loops.
pub fn unknowns(arena: &Arena, roots: &[Id]) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for id in arena.walk_all(roots) {
        if matches!(arena.op(id), Op::Var | Op::Recurrence)
            && names.iter().all(|name| name != arena.name(id))
        {
            names.push(arena.name(id).to_owned());
        }
    }
    names
}

/// A constant that was read from a text.
pub struct Constant {
    pub lanes: Lanes,
    /// The position of what follows it.
    end: usize,
}

impl Judge<'_> {
    /// Reads a constant of type `ty` from `start` on.
    pub(super) fn constant(&self, text: &str, start: usize, ty: Type) -> Result<Constant> {
        let mut tree = Tree::default();
        let (root, end) = syntax::parse_argument(text, start, &mut tree)?;
        let span = tree[root].span;
        self.check_names(&tree)?;
        let typed = self.session.type_together(tree, &[root], |typer, roots| {
            typer.root_meeting(roots[0], ty)
        })?;

        let arena = &typed.arena;
        let root = typed.roots;
        let Ok(values) = Evaluation::run(arena, &arena.walk(root), &Environment::default()) else {
            return Err(Diagnostic::new(
                span,
                "expected a constant, and this reads a variable",
            ));
        };
        if arena.ty(root) != ty {
            let message = format!(
                "expected a value of type {ty}, and this is {}",
                arena.ty(root)
            );
            return Err(Diagnostic::new(span, message));
        }
        let lanes = values.value(root).into();
        Ok(Constant { lanes, end })
    }

    /// Evaluates `roots` at `NAME = VALUE, …`, read from `start` on. A lone variable's name may be left out.
    pub(super) fn evaluate_at(
        &self,
        arena: &mut Arena,
        roots: &[Id],
        text: &str,
        start: usize,
    ) -> Result<Evaluation> {
        let mut reader = InputReader {
            judge: self,
            text: &as_assignments(text),
            position: start,
            needed: unknowns(arena, roots),
            given: Vec::new(),
            environment: Environment::default(),
        };
        while !reader.rest().trim().is_empty() {
            reader.assignment(arena)?;
        }
        let whole = Span::new(start, text.len());
        if let Some(name) = reader
            .needed
            .iter()
            .find(|name| !reader.given.contains(name))
        {
            return Err(reader.error(whole, format!("`{name}` has no value")));
        }

        let message = match Evaluation::run(arena, &arena.walk_all(roots), &reader.environment) {
            Ok(values) => return Ok(values),
            Err(Stopped::Unknown(id)) => format!("`{}` has no value", excerpt(&print(arena, id))),
            Err(Stopped::TooManyIterations(_)) => {
                "a float recurrence needs too many additions".to_owned()
            }
            Err(Stopped::Interrupted) => "interrupted".to_owned(),
        };
        Err(Diagnostic::new(whole, message))
    }
}

/// An input is often written as a condition. Each replacement keeps the length, so that spans stay true.
fn as_assignments(text: &str) -> String {
    text.replace(';', ",")
        .replace("==", "= ")
        .replace("&&", ", ")
        .replace(" and ", ",    ")
}

struct InputReader<'a> {
    judge: &'a Judge<'a>,
    text: &'a str,
    position: usize,
    /// The names that need a value, and those that have one so far.
    needed: Vec<String>,
    given: Vec<String>,
    environment: Environment,
}

impl<'a> InputReader<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.position..]
    }

    /// Reads `NAME = VALUE`, and the comma after it.
    fn assignment(&mut self, arena: &mut Arena) -> Result<()> {
        let first = self.text.len() - self.rest().trim_start().len();
        let span = Span::new(first, self.text.trim_end().len());
        let name = self.name(span)?;
        if self.given.contains(&name) {
            return Err(self.error(span, format!("`{name}` is given two values")));
        }

        if let Some(index) = arena.loops().iter().position(|own| **own == *name) {
            let iteration = self.value(Scalar::U32.into())?[0].int() as u64;
            self.environment.iterations.insert(index as u32, iteration);
        } else if let Some(ty) = self.judge.session.variable_type(&name) {
            let lanes = self.value(ty)?;
            self.environment
                .variables
                .insert(arena.variable(&name, ty), lanes);
        } else {
            return Err(self.error(
                span,
                format!("this exercise has no variable `{}`", excerpt(&name)),
            ));
        }
        self.given.push(name);
        Ok(())
    }

    fn name(&mut self, span: Span) -> Result<String> {
        if let Some((name, _)) = self.rest().split_once('=') {
            self.position += name.len() + "=".len();
            return Ok(name.trim().to_owned());
        }
        match &self.needed[..] {
            [only] if self.given.is_empty() => Ok(only.clone()),
            _ => Err(self.error(span, "expected a variable's name and its value")),
        }
    }

    fn value(&mut self, ty: Type) -> Result<Lanes> {
        let constant = self.judge.constant(self.text, self.position, ty);
        let Constant { lanes, end } = constant.map_err(|error| self.as_missing_comma(error))?;
        self.position = end;
        if self.rest().starts_with(',') {
            self.position += 1;
        }
        Ok(lanes)
    }

    /// In `x = 1 y = 2`, the parser stumbles over the next name.
    fn as_missing_comma(&self, error: Diagnostic) -> Diagnostic {
        let after = self.text.get(error.span.end..).unwrap_or_default();
        if after.trim_start().starts_with('=') {
            return self.error(error.span, "expected a comma before this");
        }
        error
    }

    /// An error whose help shows the form of an answer.
    fn error(&self, span: Span, message: impl Into<String>) -> Diagnostic {
        let blanks: Vec<String> = self
            .needed
            .iter()
            .map(|name| format!("{name} = …"))
            .collect();
        Diagnostic::new(span, message).help(format!("write `{}`", blanks.join(", ")))
    }
}
