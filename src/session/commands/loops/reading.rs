//! Reads and types `(NAME = START, …) { NAME += STEP, … }`, and runs the updates once, symbolically.

use super::{Loop, Variable};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::eval::substitute;
use crate::ir::{Arena, Id, Op};
use crate::session::Session;
use crate::session::arguments::{Arguments, Word};
use crate::session::input::Typed;
use crate::syntax::{Form, Ref, Tree};
use crate::typing::{Setting, Typer};
use rustc_hash::FxHashMap;

const MOST_ASSIGNMENTS: usize = 100;

/// How a list of assignments is written.
struct List {
    open: &'static str,
    close: &'static str,
    /// What may stand for `=`, with the operation that it applies.
    compound: &'static [(&'static str, Op)],
}

const STARTS: List = List {
    open: "(",
    close: ")",
    compound: &[],
};

const UPDATES: List = List {
    open: "{",
    close: "}",
    compound: &[("+=", Op::Add), ("-=", Op::Sub), ("*=", Op::Mul)],
};

/// An assignment in the tree. For `s += i`, the value is `s + i`.
#[derive(Clone, Copy)]
struct Written<'a> {
    name: Word<'a>,
    variable: Ref,
    value: Ref,
}

/// An assignment in the arena.
#[derive(Clone, Copy)]
struct Assignment {
    variable: Id,
    value: Id,
}

/// Reads what follows the loop's `name`.
pub(super) fn read(session: &mut Session, arguments: &mut Arguments, name: &str) -> Result<Loop> {
    let mut tree = Tree::default();
    let starts = read_list(arguments, &mut tree, &STARTS)?;
    let updates = read_list(arguments, &mut tree, &UPDATES)?;
    arguments.end()?;
    check_names(&starts, &updates)?;

    let outer_scope = session.scope.clone();
    make_variables_local(session, &starts);
    let typed = type_all(session, tree, &[starts.as_slice(), &updates].concat());
    session.scope = outer_scope;
    let typed = typed?;

    let mut arena = typed.arena;
    let (starts, updates) = typed.roots.split_at(starts.len());
    let variables = variables(&mut arena, starts, updates);
    let index = add_loop(&mut arena, name, &variables, arguments.span())?;
    Ok(Loop {
        arena,
        index,
        variables,
        givens: typed.givens,
        solved: FxHashMap::default(),
    })
}

fn read_list<'a>(
    arguments: &mut Arguments<'a>,
    tree: &mut Tree,
    list: &List,
) -> Result<Vec<Written<'a>>> {
    arguments.require(list.open)?;
    let mut assignments = Vec::new();
    while !arguments.symbol(list.close) {
        let name = arguments.name(&format!("a variable's name or `{}`", list.close))?;
        let operation = read_operator(arguments, list)?;
        if assignments.len() == MOST_ASSIGNMENTS {
            let message = format!("this loop passes the limit of {MOST_ASSIGNMENTS} assignments");
            return Err(Diagnostic::new(name.span, message));
        }
        let operand = arguments.expression(tree)?;
        assignments.push(add_assignment(tree, name, operation, operand));
        arguments.symbol(",");
    }
    Ok(assignments)
}

/// Reads `=`, or else an operator such as `+=` and returns its operation.
fn read_operator(arguments: &mut Arguments, list: &List) -> Result<Option<Op>> {
    for &(symbol, op) in list.compound {
        if arguments.symbol(symbol) {
            return Ok(Some(op));
        }
    }
    arguments.require("=")?;
    Ok(None)
}

fn add_assignment<'a>(
    tree: &mut Tree,
    name: Word<'a>,
    operation: Option<Op>,
    operand: Ref,
) -> Written<'a> {
    let symbol = tree.intern(name.text);
    let variable = tree.push(Form::Name(symbol), &[], name.span);
    let span = name.span.to(tree[operand].span);
    let value = match operation {
        Some(op) => tree.push(Form::Operator(op), &[variable, operand], span),
        None => {
            // Nothing uses this comparison. It makes an undeclared variable take its value's type.
            tree.push(Form::Operator(Op::Eq), &[variable, operand], span);
            operand
        }
    };
    Written {
        name,
        variable,
        value,
    }
}

/// An error unless each variable starts exactly once.
fn check_names(starts: &[Written], updates: &[Written]) -> Result<()> {
    let mut started: Vec<&str> = Vec::new();
    for start in starts {
        let Word { text: name, span } = start.name;
        if started.contains(&name) {
            let number = started.len() + 1;
            let message = format!("`{name}` starts twice, the second time as variable {number}");
            return Err(Diagnostic::new(span, message));
        }
        started.push(name);
    }
    for update in updates {
        let Word { text: name, span } = update.name;
        if !started.contains(&name) {
            return Err(Diagnostic::new(span, format!("`{name}` has no start"))
                .help(format!("give it one in the brackets, as in `({name} = 0)`"))
                .suggest(name, &started));
        }
    }
    Ok(())
}

/// The loop's variables keep their declared types, but not what their names stood for or what was given of them.
fn make_variables_local(session: &mut Session, starts: &[Written]) {
    let scope = &mut session.scope;
    for start in starts {
        let name = start.name.text;
        scope.named.remove(name);
        if let Some(declared) = scope.declarations.get(name).cloned() {
            scope.declare(name, declared);
        }
    }
}

fn type_all(
    session: &mut Session,
    tree: Tree,
    written: &[Written],
) -> Result<Typed<Vec<Assignment>>> {
    let mut roots = Vec::new();
    for assignment in written {
        roots.push(assignment.variable);
        roots.push(assignment.value);
    }
    let input = session.resolve(tree, &roots)?;

    session.typed(&input, Setting::default(), |typer| {
        let mut assignments = Vec::new();
        for (assignment, roots) in written.iter().zip(input.roots.chunks(2)) {
            let resolved = Written {
                name: assignment.name,
                variable: roots[0],
                value: roots[1],
            };
            assignments.push(type_assignment(typer, resolved)?);
        }
        Ok(assignments)
    })
}

fn type_assignment(typer: &mut Typer, written: Written) -> Result<Assignment> {
    let variable = typer.root(written.variable)?;
    let ty = typer.arena.ty(variable);
    let value = typer.root_meeting(written.value, ty)?;
    let found = typer.arena.ty(value);
    if found != ty {
        let Word { text: name, span } = written.name;
        let message = format!("`{name}` has type {ty}, and its new value {found}");
        let help = format!("declare `{name}`, or convert the value");
        return Err(Diagnostic::new(span, message).help(help));
    }
    Ok(Assignment { variable, value })
}

fn variables(arena: &mut Arena, starts: &[Assignment], updates: &[Assignment]) -> Vec<Variable> {
    let first_values = run(arena, starts);
    let next_values = run(arena, updates);
    let variable = |start: &Assignment| {
        let node = start.variable;
        Variable {
            node,
            start: first_values[&node],
            next: next_values.get(&node).copied().unwrap_or(node),
        }
    };
    starts.iter().map(variable).collect()
}

/// Each variable's value after the assignments, in terms of the values before them all.
/// After `i += 1, s += i`, `s` is `s + (i + 1)`.
fn run(arena: &mut Arena, assignments: &[Assignment]) -> FxHashMap<Id, Id> {
    let mut values = FxHashMap::<Id, Id>::default();
    for assignment in assignments {
        let value = substitute(arena, assignment.value, |id| values.get(&id).copied());
        values.insert(assignment.variable, value);
    }
    values
}

/// Gives the loop its number in the arena, unless it is defined in terms of itself.
fn add_loop(arena: &mut Arena, name: &str, variables: &[Variable], span: Span) -> Result<u32> {
    if arena.loops().iter().any(|own| **own == *name) {
        let message = format!("the starts and updates cannot use a recurrence of {name} itself");
        return Err(Diagnostic::new(span, message));
    }
    // Each variable that starts earlier has been replaced by its start, so none may be left.
    let is_variable = |id: Id| variables.iter().any(|variable| variable.node == id);
    for variable in variables {
        if arena.walk(variable.start).into_iter().any(is_variable) {
            let message = "a start can use only the variables that start before it";
            return Err(Diagnostic::new(span, message));
        }
    }
    arena.intern_loop(name).ok_or_else(|| {
        let message = format!("this passes the limit of {} loops", Arena::MAX_LOOPS);
        Diagnostic::new(span, message)
    })
}
