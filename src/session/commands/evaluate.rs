//! `:eval`: an expression's value, or what remains of it when only some variables are given.

use super::{Command, Takes};
use crate::diagnostic::{Cancel, Diagnostic, Result, Span, excerpt};
use crate::eval::{self, Environment, Evaluation, FLOAT_ITERATION_LIMIT, Stopped};
use crate::ir::{Arena, Declared, Id, Op, Type, Value};
use crate::session::answer::Evaluated;
use crate::session::arguments::{Arguments, Word};
use crate::session::input::{Input, Typed};
use crate::session::{Answer, Session, ValueStyle};
use crate::syntax::{Annotation, Ref, Tree, print};
use crate::typing::{Setting, Typer};
use rustc_hash::FxHashMap;

pub const COMMANDS: &[Command] = &[Command {
    usage: ":eval [--hex|--bits] EXPR [at NAME = VALUE, …]",
    help: "Computes an expression. A name may also be a loop, and its value an iteration. Where variables remain, the rest is simplified.",
    example: "x: u8; :eval --bits x * 3 at x = 100",
    takes: Takes::Expression,
    run: evaluate,
}];

/// A float recurrence with unknown terms is written out addition by addition, up to this many.
const MOST_ADDITIONS: u64 = 1000;

/// What `at` gives: a node for each variable, and an iteration for each loop.
#[derive(Default)]
pub(super) struct Bindings {
    pub variables: FxHashMap<Id, Id>,
    pub iterations: FxHashMap<u32, u64>,
    pub cancel: Cancel,
}

fn evaluate(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let flag = arguments.flag(&ValueStyle::NAMED.map(|(name, _)| name))?;
    let style = ValueStyle::NAMED
        .iter()
        .find(|(name, _)| Some(*name) == flag)
        .map_or(session.settings.values, |&(_, style)| style);
    let (span, typed) = (arguments.span(), read_at(session, arguments)?);
    let Typed {
        mut arena,
        findings,
        givens,
        roots: (root, bindings),
    } = typed;
    let mut remaining = Vec::new();
    for given in givens {
        let bound = bind(&mut arena, given, &bindings, span)?;
        match value_of(&arena, bound, &bindings, span)? {
            Some(values) if values.value(bound).iter().any(|lane| !lane.is_true()) => {
                session.warn(Diagnostic::new(
                    span,
                    format!(
                        "these values break `given {}`",
                        excerpt(&print(&arena, given))
                    ),
                ));
            }
            Some(_) => {}
            None => remaining.push(bound),
        }
    }
    let (bound, ty) = (bind(&mut arena, root, &bindings, span)?, arena.ty(root));
    if let Some(values) = value_of(&arena, bound, &bindings, span)? {
        session.warn_of_hazards(&arena, &values.hazards(&arena, bound), span);
        return Ok(Answer::Value(Evaluated {
            lanes: values.value(bound).to_vec(),
            ty,
            assumed: findings.assumed,
            style,
        }));
    }
    let simplified = session.simplify(
        Typed {
            arena,
            findings,
            givens: remaining,
            roots: bound,
        },
        span,
    )?;
    Ok(
        match eval::literal_lanes(&simplified.trace.arena, simplified.trace.result) {
            Some(lanes) => Answer::Value(Evaluated {
                lanes: lanes.to_vec(),
                ty,
                assumed: simplified.findings.assumed,
                style,
            }),
            None => Answer::simplified(simplified),
        },
    )
}

/// Reads and types `EXPR [at NAME = VALUE, …]`.
pub(super) fn read_at(
    session: &mut Session,
    arguments: &mut Arguments,
) -> Result<Typed<(Id, Bindings)>> {
    let mut tree = Tree::default();
    let (mut roots, mut names) = (vec![arguments.expression(&mut tree)?], Vec::<Word>::new());
    let mut has_more = arguments.keyword("at");
    while has_more {
        let (name, span) = arguments.name("a variable's name")?;
        if names.iter().any(|(earlier, _)| *earlier == name) {
            return Err(Diagnostic::new(
                span,
                format!("`{}` is given two values", excerpt(name)),
            ));
        }
        names.push((name, span));
        arguments.require("=")?;
        roots.push(arguments.expression(&mut tree)?);
        has_more = arguments.symbol(",") && !arguments.is_at_end();
    }
    arguments.end()?;
    let mut input = session.resolve(tree, &roots)?;
    for &(name, span) in &names {
        if session.scope.named.contains_key(name) {
            return Err(
                Diagnostic::new(span, format!("`{name}` names an expression"))
                    .help("give values to the variables in it"),
            );
        }
        if !input.tree.has_name(name)
            && !session.scope.declarations.contains_key(name)
            && !input.tree.has_name("_")
        {
            let known: Vec<&str> = input
                .tree
                .symbols()
                .map(|symbol| input.tree.name(symbol))
                .collect();
            session.warn(
                Diagnostic::new(
                    span,
                    format!("the expression has no variable `{}`", excerpt(name)),
                )
                .suggest(name, known),
            );
        }
    }
    assume_types_from_values(session, &mut input, &names)?;
    let cancel = session.cancel.clone();
    session.typed(&input, Setting::default(), |typer| {
        let root = typer.root(input.roots[0])?;
        Ok((
            root,
            Bindings {
                cancel,
                ..bindings(typer, &input, &names)?
            },
        ))
    })
}

/// An undeclared variable whose value does not suit the type that it would get takes the value's type.
fn assume_types_from_values(session: &Session, input: &mut Input, names: &[Word]) -> Result<()> {
    if names
        .iter()
        .all(|(name, _)| session.scope.declarations.contains_key(*name))
    {
        return Ok(());
    }
    let retyped = session.typed_quietly(input, Setting::default(), |typer| {
        let mut retyped = Vec::new();
        for (&(name, _), &value) in names.iter().zip(&input.roots[1..]) {
            let Some(&(_, assumed)) = typer.findings.assumed.iter().find(|(own, _)| own == name)
            else {
                continue;
            };
            if typer
                .root_meeting(value, assumed.into())
                .map_or(true, |id| typer.arena.ty(id) != assumed.into())
            {
                let id = typer.root(value)?;
                retyped.push((name, typer.arena.ty(id)));
            }
        }
        Ok(retyped)
    })?;
    for (name, ty) in retyped.roots {
        let symbol = input.tree.intern(name);
        input
            .tree
            .annotations
            .insert(0, (symbol, Annotation::Assumed(ty), Span::default()));
    }
    Ok(())
}

fn bindings(typer: &mut Typer, input: &Input, names: &[Word]) -> Result<Bindings> {
    let mut bindings = Bindings::default();
    let symbols: FxHashMap<&str, _> = input
        .tree
        .symbols()
        .map(|symbol| (input.tree.name(symbol), symbol))
        .collect();
    for (&(name, span), &value) in names.iter().zip(&input.roots[1..]) {
        if let Some(index) = typer.arena.loops().iter().position(|own| **own == *name) {
            bindings
                .iterations
                .insert(index as u32, iteration(typer, input, value)?);
            continue;
        }
        let ty = match symbols.get(name).and_then(|&symbol| typer.variable(symbol)) {
            Some(Declared::Value(ty)) => *ty,
            Some(declared) => {
                return Err(Diagnostic::new(
                    span,
                    format!("`{name}` is declared as {declared}, which `at` cannot give a value"),
                ));
            }
            None => continue,
        };
        let id = typer.root_meeting(value, ty)?;
        if typer.arena.ty(id) != ty {
            let error = Diagnostic::new(
                input.tree[value].span,
                format!(
                    "`{name}` has type {ty}, and this value {}",
                    typer.arena.ty(id)
                ),
            );
            return Err(error.help(format!("convert it, as in `{}(…)`", ty.scalar)));
        }
        bindings
            .variables
            .insert(typer.arena.variable(name, ty), id);
    }
    Ok(bindings)
}

fn iteration(typer: &mut Typer, input: &Input, value: Ref) -> Result<u64> {
    let id = typer.root(value)?;
    let folded = eval::fold_all(&mut typer.arena, id);
    let count = typer
        .arena
        .int_value(folded)
        .filter(|_| typer.arena.scalar(folded).is_int())
        .and_then(|count| u64::try_from(count).ok());
    count.ok_or_else(|| {
        Diagnostic::new(
            input.tree[value].span,
            "a loop's iteration is a whole number from 0 up",
        )
    })
}

/// The values under `root`, if it has no unknown part.
pub(super) fn value_of(
    arena: &Arena,
    root: Id,
    bindings: &Bindings,
    span: Span,
) -> Result<Option<Evaluation>> {
    let cancel = Some(bindings.cancel.clone());
    let inputs = Environment {
        iterations: bindings.iterations.clone(),
        cancel,
        ..Environment::default()
    };
    match Evaluation::run(arena, &arena.walk(root), &inputs) {
        Ok(values) => Ok(Some(values)),
        Err(Stopped::Unknown(_)) => Ok(None),
        Err(Stopped::Interrupted) => bindings.cancel.check().map(|()| None),
        Err(Stopped::TooManyIterations(id)) => {
            Err(too_many_additions(arena, id, FLOAT_ITERATION_LIMIT, span))
        }
    }
}

fn too_many_additions(arena: &Arena, id: Id, limit: u64, span: Span) -> Diagnostic {
    let error = Diagnostic::new(
        span,
        format!(
            "`{}` needs more than the limit of {limit} additions",
            excerpt(&print(arena, id))
        ),
    );
    error.help("a float recurrence rounds at each one, so it has no closed form")
}

/// `root` with the values in place of the variables, and each recurrence of a given iteration worked out.
pub(super) fn bind(arena: &mut Arena, root: Id, bindings: &Bindings, span: Span) -> Result<Id> {
    let root = eval::substitute(arena, root, |id| bindings.variables.get(&id).copied());
    let mut fault = None;
    let bound = arena.transform(root, |arena, _, id| {
        match bindings.iterations.get(&arena[id].detail) {
            Some(&iteration) if arena.op(id) == Op::Recurrence && fault.is_none() => {
                at_iteration(arena, id, iteration, bindings, span).unwrap_or_else(|error| {
                    fault = Some(error);
                    id
                })
            }
            _ => id,
        }
    });
    fault.map_or(Ok(bound), Err)
}

fn at_iteration(
    arena: &mut Arena,
    id: Id,
    iteration: u64,
    bindings: &Bindings,
    span: Span,
) -> Result<Id> {
    let (mut terms, Type { scalar, lanes }) = (arena.operands(id), arena.ty(id));
    if scalar.is_int() {
        return Ok(terms.iter().zip(eval::binomials(iteration)).skip(1).fold(
            terms[0],
            |sum, (&term, binomial)| {
                let count = arena.constant(Value::from_bits(scalar, binomial.into()), lanes);
                let product = arena.apply(Op::Mul, &[term, count]);
                arena.apply(Op::Add, &[sum, product])
            },
        ));
    }
    if let Some(values) = value_of(arena, id, bindings, span)? {
        return Ok(eval::lanes_to_node(arena, values.value(id)));
    }
    if iteration.saturating_mul(terms.len() as u64 - 1) > MOST_ADDITIONS {
        return Err(too_many_additions(arena, id, MOST_ADDITIONS, span));
    }
    for _ in 0..iteration {
        (1..terms.len()).for_each(|at| terms[at - 1] = arena.apply(Op::Add, &terms[at - 1..=at]));
    }
    Ok(terms[0])
}
