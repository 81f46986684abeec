//! `EXPR at NAME = VALUE, …`: values for some variables and iterations for some loops, as `:eval` and `:tree` take them.

use super::check_is_variable;
use crate::diagnostic::{Cancel, Diagnostic, Result, Span, excerpt};
use crate::eval::{self, Environment, Evaluation, FLOAT_ITERATION_LIMIT, Stopped};
use crate::ir::{Arena, Declared, Id, Op, Type, Value};
use crate::session::Session;
use crate::session::arguments::{Arguments, Word};
use crate::session::input::{Input, Typed};
use crate::session::last_result::LAST;
use crate::syntax::{Annotation, Dialect, Ref, Symbol, Tree, print};
use crate::typing::{Setting, Typer};
use rustc_hash::FxHashMap;

/// A float recurrence with unknown terms is written out addition by addition, up to this many.
const MOST_ADDITIONS: u64 = 1000;

/// What `at` gives.
pub(super) struct Bindings {
    /// The value of each variable.
    variables: FxHashMap<Id, Id>,
    /// The iteration of each loop, by the loop's number.
    iterations: FxHashMap<u32, u64>,
    /// The whole command, which errors point at.
    pub span: Span,
    cancel: Cancel,
}

/// `NAME = VALUE` as it was written.
#[derive(Clone, Copy)]
struct Assignment<'a> {
    name: Word<'a>,
    value: Ref,
}

/// Reads and types `EXPR [at NAME = VALUE, …]`.
pub(super) fn read_at(
    session: &mut Session,
    arguments: &mut Arguments,
) -> Result<(Typed<Id>, Bindings)> {
    let mut tree = Tree::default();
    let mut roots = vec![arguments.expression(&mut tree)?];
    let mut assignments = read_assignments(arguments, &mut tree)?;

    roots.extend(assignments.iter().map(|assignment| assignment.value));
    let mut input = session.resolve(tree, &roots)?;
    for (assignment, &resolved) in assignments.iter_mut().zip(&input.roots[1..]) {
        assignment.value = resolved;
        check_is_variable(
            session,
            assignment.name,
            "give values to the variables in it",
        )?;
        // `_` may have lost a variable by being simplified.
        if !input.tree.has_name(LAST) {
            session.warn_if_absent(assignment.name, &input.tree);
        }
    }
    assume_types_from_values(session, &mut input, &assignments)?;

    let mut bindings = Bindings {
        variables: FxHashMap::default(),
        iterations: FxHashMap::default(),
        span: arguments.span(),
        cancel: session.cancel.clone(),
    };
    let typed = session.typed(&input, Setting::default(), |typer| {
        let root = typer.root(input.roots[0])?;
        bindings.add_all(typer, &input.tree, &assignments)?;
        Ok(root)
    })?;
    Ok((typed, bindings))
}

/// Reads `[at NAME = VALUE, …]`, which ends the command.
fn read_assignments<'a>(
    arguments: &mut Arguments<'a>,
    tree: &mut Tree,
) -> Result<Vec<Assignment<'a>>> {
    let mut assignments: Vec<Assignment> = Vec::new();
    let mut has_more = arguments.keyword("at");
    while has_more {
        let name = arguments.name("a variable's name")?;
        if assignments
            .iter()
            .any(|earlier| earlier.name.text == name.text)
        {
            let message = format!("`{}` is given two values", excerpt(name.text));
            return Err(Diagnostic::new(name.span, message));
        }
        arguments.require("=")?;
        let value = arguments.value(tree)?;
        assignments.push(Assignment { name, value });
        has_more = arguments.symbol(",") && !arguments.is_at_end();
    }
    arguments.end()?;
    Ok(assignments)
}

/// An undeclared variable whose value does not suit the type that it would get takes the value's
/// type: in `x + 1 at x = 0.5`, `x` is an `f64` and not an `i32`.
fn assume_types_from_values(
    session: &Session,
    input: &mut Input,
    assignments: &[Assignment],
) -> Result<()> {
    let declarations = &session.scope.declarations;
    let is_declared = |assignment: &Assignment| declarations.contains_key(assignment.name.text);
    if assignments.iter().all(is_declared) {
        return Ok(());
    }

    let trial = session.typed_quietly(input, Setting::default(), |typer| {
        let mut retyped = Vec::new();
        for &assignment in assignments {
            if let Some(ty) = type_from_value(typer, assignment)? {
                retyped.push((assignment.name.text, ty));
            }
        }
        Ok(retyped)
    })?;
    for (name, ty) in trial.roots {
        // The first annotation of a variable counts, so this goes before any that `_` has brought.
        let symbol = input.tree.intern(name);
        let annotation = (symbol, Annotation::Assumed(ty), Span::default());
        input.tree.annotations.insert(0, annotation);
    }
    Ok(())
}

/// The value's own type, if the variable is undeclared and was given another.
fn type_from_value(typer: &mut Typer, assignment: Assignment) -> Result<Option<Type>> {
    let mut assumed = typer.findings.assumed.iter();
    let Some(&(_, scalar)) = assumed.find(|(name, _)| name == assignment.name.text) else {
        return Ok(None);
    };
    if let Ok(value) = typer.root_meeting(assignment.value, scalar.into())
        && typer.arena.ty(value) == scalar.into()
    {
        return Ok(None);
    }
    let value = typer.root(assignment.value)?;
    Ok(Some(typer.arena.ty(value)))
}

impl Bindings {
    pub fn is_empty(&self) -> bool {
        self.variables.is_empty() && self.iterations.is_empty()
    }

    fn add_all(
        &mut self,
        typer: &mut Typer,
        tree: &Tree,
        assignments: &[Assignment],
    ) -> Result<()> {
        let symbols: FxHashMap<&str, Symbol> = tree
            .symbols()
            .map(|symbol| (tree.name(symbol), symbol))
            .collect();
        for &assignment in assignments {
            let name = assignment.name.text;
            if let Some(index) = typer.arena.loops().iter().position(|own| **own == *name) {
                let iteration = typed_iteration(typer, tree, assignment.value)?;
                self.iterations.insert(index as u32, iteration);
            } else if let Some(&symbol) = symbols.get(name)
                && let Some(declared) = typer.variable(symbol).cloned()
            {
                let value = typed_value(typer, tree, assignment, &declared)?;
                let variable = typer.arena.variable(name, typer.arena.ty(value));
                self.variables.insert(variable, value);
            }
        }
        Ok(())
    }

    /// The values under `root`, if it has no unknown part.
    pub fn evaluate(&self, arena: &Arena, root: Id) -> Result<Option<Evaluation>> {
        let inputs = Environment {
            iterations: self.iterations.clone(),
            cancel: Some(self.cancel.clone()),
            ..Environment::default()
        };
        match Evaluation::run(arena, &arena.walk(root), &inputs) {
            Ok(values) => Ok(Some(values)),
            Err(Stopped::Unknown(_)) => Ok(None),
            Err(Stopped::Interrupted) => {
                self.cancel.check()?;
                Ok(None)
            }
            Err(Stopped::TooManyIterations(recurrence)) => {
                Err(self.too_many_additions(arena, recurrence, FLOAT_ITERATION_LIMIT))
            }
        }
    }

    /// `root` with the values in place of the variables, and each recurrence of a given iteration worked out.
    pub fn bind(&self, arena: &mut Arena, root: Id) -> Result<Id> {
        let root = eval::substitute(arena, root, |id| self.variables.get(&id).copied());
        try_transform(arena, root, |arena, _, id| {
            match self.iterations.get(&arena[id].detail) {
                Some(&iteration) if arena.op(id) == Op::Recurrence => {
                    self.at_iteration(arena, id, iteration)
                }
                _ => Ok(id),
            }
        })
    }

    fn at_iteration(&self, arena: &mut Arena, recurrence: Id, iteration: u64) -> Result<Id> {
        if arena.scalar(recurrence).is_int() {
            return Ok(closed_form(arena, recurrence, iteration));
        }
        if let Some(values) = self.evaluate(arena, recurrence)? {
            return Ok(eval::lanes_to_node(arena, values.value(recurrence)));
        }

        let mut terms = arena.operands(recurrence);
        let additions = iteration.saturating_mul(terms.len() as u64 - 1);
        if additions > MOST_ADDITIONS {
            return Err(self.too_many_additions(arena, recurrence, MOST_ADDITIONS));
        }
        // In one iteration, each term gains the term after it.
        for _ in 0..iteration {
            for at in 0..terms.len() - 1 {
                terms[at] = arena.apply(Op::Add, &[terms[at], terms[at + 1]]);
            }
        }
        Ok(terms[0])
    }

    fn too_many_additions(&self, arena: &Arena, recurrence: Id, limit: u64) -> Diagnostic {
        let text = excerpt(&print(arena, recurrence));
        let message = format!("`{text}` needs more than the limit of {limit} additions");
        Diagnostic::new(self.span, message)
            .help("a float recurrence rounds at each one, so it has no closed form")
    }
}

/// Newton's forward difference formula: at iteration `n`, `{a, +, b, +, c}` is `a + b * C(n, 1) + c * C(n, 2)`.
fn closed_form(arena: &mut Arena, recurrence: Id, iteration: u64) -> Id {
    let Type { scalar, lanes } = arena.ty(recurrence);
    let terms = arena.operands(recurrence);
    let mut sum = terms[0];
    for (&term, binomial) in terms.iter().zip(eval::binomials(iteration)).skip(1) {
        let count = arena.constant(Value::from_bits(scalar, binomial.into()), lanes);
        let product = arena.apply(Op::Mul, &[term, count]);
        sum = arena.apply(Op::Add, &[sum, product]);
    }
    sum
}

/// Like [`Arena::transform`], for a `rewrite` that can fail. The first error is the result.
pub(super) fn try_transform(
    arena: &mut Arena,
    root: Id,
    mut rewrite: impl FnMut(&mut Arena, Id, Id) -> Result<Id>,
) -> Result<Id> {
    let mut results = FxHashMap::<Id, Id>::default();
    for id in arena.walk(root) {
        let operands: Vec<Id> = arena.args(id).iter().map(|arg| results[arg]).collect();
        let rebuilt = arena.with_args(id, &operands);
        results.insert(id, rewrite(arena, id, rebuilt)?);
    }
    Ok(results[&root])
}

/// The node of a variable's value, which must have the variable's type.
fn typed_value(
    typer: &mut Typer,
    tree: &Tree,
    assignment: Assignment,
    declared: &Declared,
) -> Result<Id> {
    let name = assignment.name.text;
    let &Declared::Value(ty) = declared else {
        let message = format!("`{name}` is declared as {declared}, which `at` cannot give a value");
        return Err(Diagnostic::new(assignment.name.span, message));
    };
    let mut value = typer.root_meeting(assignment.value, ty)?;
    // C's literals have types of their own, so its values are converted, as by an assignment.
    let own = typer.arena.scalar(value);
    if tree.dialect == Dialect::C && (own.is_int() || own.kind() == ty.scalar.kind()) {
        value = typer.arena.cast(value, ty.scalar);
    }
    let found = typer.arena.ty(value);
    if found != ty {
        let message = format!("`{name}` has type {ty}, and this value {found}");
        let error = Diagnostic::new(tree[assignment.value].span, message);
        return Err(error.help(format!("convert it, as in `{}(…)`", ty.scalar)));
    }
    Ok(value)
}

fn typed_iteration(typer: &mut Typer, tree: &Tree, value: Ref) -> Result<u64> {
    let node = typer.root(value)?;
    let folded = eval::fold_all(&mut typer.arena, node);
    if typer.arena.scalar(folded).is_int()
        && let Some(number) = typer.arena.int_value(folded)
        && let Ok(iteration) = u64::try_from(number)
    {
        return Ok(iteration);
    }
    let message = "a loop's iteration is a whole number from 0 up";
    Err(Diagnostic::new(tree[value].span, message))
}
