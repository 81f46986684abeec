//! Values for variables, and answers that break a rule with them.

use super::Judge;
use super::equality::{self, Equality, FULL};
use super::reading::{self, TypedRule};
use crate::diagnostic::{Diagnostic, Result, Span, excerpt, listed};
use crate::eval::{self, Environment, Evaluation, Lanes, Stopped};
use crate::ir::{Arena, Assumption, Id, Op, Type, Value};
use crate::syntax::{self, Tree, print, print_untyped};
use crate::teach::mark::Mark;

/// A value as it reads beside its type.
pub fn lanes_text(lanes: &[Value]) -> String {
    let mut arena = Arena::default();
    let literal = eval::lanes_to_node(&mut arena, lanes);
    print_untyped(&arena, literal)
}

/// The names that need a value before `roots` have one: variables, and loops.
fn unknowns(arena: &Arena, roots: &[Id]) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for id in arena.walk_until(roots, |_| false) {
        if matches!(arena.op(id), Op::Var | Op::Recurrence)
            && names.iter().all(|name| name != arena.name(id))
        {
            names.push(arena.name(id).to_owned());
        }
    }
    names
}

impl Judge<'_> {
    /// Reads a constant of type `ty` from `start` on, and returns it with the position of what follows.
    pub(super) fn constant(&self, text: &str, start: usize, ty: Type) -> Result<(Lanes, usize)> {
        let mut tree = Tree::default();
        let (root, end) = syntax::parse_argument(text, start, &mut tree)?;
        let span = tree[root].span;
        self.check_names(&tree)?;
        let typed = self.session.type_together(tree, &[root], |typer, roots| {
            typer.root_meeting(roots[0], ty)
        })?;
        let (arena, root) = (&typed.arena, typed.roots);
        let values = Evaluation::run(arena, &arena.walk(root), &Environment::default())
            .map_err(|_| Diagnostic::new(span, "expected a constant, and this reads a variable"))?;
        if arena.ty(root) != ty {
            return Err(Diagnostic::new(
                span,
                format!(
                    "expected a value of type {ty}, and this is {}",
                    arena.ty(root)
                ),
            ));
        }
        Ok((values.value(root).into(), end))
    }

    /// Evaluates `roots` at `NAME = VALUE, …`, read from `start` on. A lone variable's name may be left out.
    pub(super) fn evaluate_at(
        &self,
        arena: &mut Arena,
        roots: &[Id],
        text: &str,
        start: usize,
    ) -> Result<Evaluation> {
        // An input is often written as a condition. Each replacement keeps the length, so that spans stay true.
        let text = &text
            .replace(';', ",")
            .replace("==", "= ")
            .replace("&&", ", ")
            .replace(" and ", ",    ");
        let needed = unknowns(arena, roots);
        let form = needed
            .iter()
            .map(|name| format!("{name} = …"))
            .collect::<Vec<_>>()
            .join(", ");
        let expected = |span: Span, message: String| {
            Diagnostic::new(span, message).help(format!("write `{form}`"))
        };
        let (mut inputs, mut given, mut at) = (Environment::default(), Vec::new(), start);
        while !text[at..].trim().is_empty() {
            let rest = Span::new(
                text.len() - text[at..].trim_start().len(),
                text.trim_end().len(),
            );
            let (name, value_start) = match (text[at..].split_once('='), &needed[..]) {
                (Some((name, _)), _) => (name.trim(), at + name.len() + 1),
                (None, [only]) if given.is_empty() => (&**only, at),
                (None, _) => {
                    return Err(expected(
                        rest,
                        "expected a variable's name and its value".to_owned(),
                    ));
                }
            };
            if given.contains(&name) {
                return Err(expected(rest, format!("`{name}` is given two values")));
            }
            given.push(name);
            let in_loop = arena.loops().iter().position(|own| **own == *name);
            let ty = in_loop
                .map(|_| crate::ir::Scalar::U32.into())
                .or_else(|| self.session.variable_type(name));
            let ty = ty.ok_or_else(|| {
                expected(
                    rest,
                    format!("this exercise has no variable `{}`", excerpt(name)),
                )
            })?;
            let (lanes, end) = self.constant(text, value_start, ty).map_err(|error| {
                let is_at_name = text
                    .get(error.span.end..)
                    .is_some_and(|after| after.trim_start().starts_with('='));
                if is_at_name {
                    expected(error.span, "expected a comma before this".to_owned())
                } else {
                    error
                }
            })?;
            match in_loop {
                Some(index) => drop(
                    inputs
                        .iterations
                        .insert(index as u32, lanes[0].int() as u64),
                ),
                None => drop(inputs.variables.insert(arena.variable(name, ty), lanes)),
            }
            at = end + usize::from(text[end..].starts_with(','));
        }
        let whole = Span::new(start, text.len());
        if let Some(name) = needed.iter().find(|name| !given.contains(&&***name)) {
            return Err(expected(whole, format!("`{name}` has no value")));
        }
        Evaluation::run(arena, &arena.walk_until(roots, |_| false), &inputs).map_err(|stopped| {
            match stopped {
                Stopped::Unknown(id) => Diagnostic::new(
                    whole,
                    format!("`{}` has no value", excerpt(&print(arena, id))),
                ),
                Stopped::TooManyIterations(_) => {
                    Diagnostic::new(whole, "a float recurrence needs too many additions")
                }
                Stopped::Interrupted => Diagnostic::new(whole, "interrupted"),
            }
        })
    }

    /// Refuses a rule that no list of values could be shown to break.
    pub(super) fn check_breakable(&self) -> Result<()> {
        let TypedRule {
            claim, assuming, ..
        } = self.typed_rule(&[])?;
        let roots = [
            claim.left,
            claim.right,
            claim.condition.unwrap_or(claim.left),
        ];
        let is_opaque = claim
            .arena
            .walk_until(&roots, |_| false)
            .into_iter()
            .any(|id| claim.arena.op(id).is_opaque());
        let obstacle = match () {
            _ if is_opaque => "an answer cannot give values to arrays, records or functions",
            _ if assuming.has(Assumption::RealMath) => {
                "under real-math, differing values do not break a rule"
            }
            _ if unknowns(&claim.arena, &roots).is_empty() => {
                "the rule has no variable to give a value to"
            }
            _ => return Ok(()),
        };
        Err(reading::error(self.subject(), obstacle))
    }

    pub(super) fn breaking_input(&self) -> Option<String> {
        let TypedRule {
            claim, assuming, ..
        } = self.typed_rule(&[]).ok()?;
        match self.equality(claim, assuming, FULL) {
            Equality::Fails(found) => Some(equality::input(&found)),
            _ => None,
        }
    }

    pub(super) fn mark_input(&self, answer: &str) -> Result<Mark> {
        let TypedRule {
            mut claim,
            assuming,
            ..
        } = self.typed_rule(&[])?;
        let (left, right) = (claim.left, claim.right);
        let roots: Vec<Id> = [left, right].into_iter().chain(claim.condition).collect();
        let values = self.evaluate_at(
            &mut claim.arena,
            &roots,
            &reading::without_keyword(answer, "at"),
            0,
        )?;
        let [left_value, right_value] = [left, right].map(|side| lanes_text(values.value(side)));
        let broken: Vec<&str> = assuming
            .iter()
            .filter(|&one| !values.keeps(&claim.arena, left, one.into()))
            .map(Assumption::name)
            .collect();
        Ok(
            match claim
                .condition
                .filter(|&condition| !values.value(condition)[0].is_true())
            {
                Some(condition) => Mark::wrong(format!(
                    "`{}` is false there, so the rule does not apply",
                    excerpt(&print(&claim.arena, condition))
                )),
                None if !values.keeps(&claim.arena, left, crate::ir::Assumptions::NONE) => {
                    Mark::wrong(
                        "the left side reads the bits of a NaN there, of which nothing is promised",
                    )
                }
                None if !broken.is_empty() => Mark::wrong(format!(
                    "that input is ruled out by {}, which the rule assumes",
                    listed(broken, "and")
                )),
                None if !values.allows(&claim.arena, left, right, assuming) => {
                    Mark::right(format!(
                        "there the left side is {left_value} and the right side is {right_value}"
                    ))
                }
                None if left_value == right_value => {
                    Mark::wrong(format!("both sides are {left_value} there"))
                }
                None => Mark::wrong(format!(
                    "the sides are {left_value} and {right_value} there, which differ only by the sign of a zero"
                )),
            },
        )
    }
}
