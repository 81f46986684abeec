//! `:loop`: derives the recurrence of each variable that a loop updates.

use super::{Command, Takes};
use crate::diagnostic::{Diagnostic, Result, Span, excerpt, listed};
use crate::eval::substitute;
use crate::ir::{Arena, Id, Ids, Op};
use crate::rewrite::{self, Detail, Trace};
use crate::session::answer::{Cell, Evolution, Layout, LoopAnalysis, Table};
use crate::session::arguments::{Arguments, Word};
use crate::session::{Answer, Session};
use crate::syntax::{self, Form, Ref, Tree, print};
use crate::typing::Setting;
use rustc_hash::FxHashMap;

pub const COMMANDS: &[Command] = &[Command {
    usage: ":loop LOOP (NAME = START, …) { NAME += STEP, … }",
    help: "Derives the recurrence of each variable of a loop, and shows the first iterations. The updates run in order, and may use +=, -=, *= and =. Each variable that has a recurrence then names it.",
    example: ":loop L (i = 0, s = 0) { s += 2*i + 1, i += 1 }",
    takes: Takes::Expression,
    run: analyse,
}];

const ITERATIONS_SHOWN: usize = 6;
const MOST_UPDATES: usize = 100;

/// One variable: its node, its first value, and its value after an iteration in terms of those before.
#[derive(Clone, Copy)]
struct Variable {
    node: Id,
    start: Id,
    next: Id,
}

struct Loop {
    arena: Arena,
    index: u32,
    variables: Vec<Variable>,
    givens: Vec<Id>,
}

fn analyse(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let (name, _) = arguments.name("the loop's name")?;
    let mut body = read(session, arguments, name)?;
    let (mut solved, mut evolutions) = (FxHashMap::<Id, Id>::default(), Vec::new());
    let mut waiting = Vec::new();
    for variable in body.variables.clone() {
        waiting.push((variable, body.change(session, variable)?));
    }
    while let Some(ready) = waiting.iter().position(|&(_, change)| {
        change.is_some_and(|change| body.unsolved(change, &solved).is_empty())
    }) {
        let (variable, change) = waiting.remove(ready);
        evolutions.push(body.solve(
            session,
            variable,
            change.unwrap_or(variable.next),
            &mut solved,
        )?);
    }
    for (variable, change) in waiting {
        let reason = match change.map(|change| body.unsolved(change, &solved)) {
            Some(others) if !others.contains(&variable.node) => {
                format!(
                    "it depends on {}, which has none",
                    listed(others.iter().map(|&id| body.arena.name(id)), "and")
                )
            }
            _ => format!(
                "its next value, {}, is not its last plus something apart from it",
                excerpt(&print(&body.arena, variable.next))
            ),
        };
        evolutions.push(body.evolution(variable, None, None, Err(reason)));
    }
    let iterations = body.first_iterations(session, name)?;
    for evolution in &evolutions {
        if let Ok(text) = &evolution.recurrence {
            let (mut tree, typed) = (Tree::default(), format!("{}({text})", evolution.ty.scalar));
            let (root, _) = syntax::parse_argument(&typed, 0, &mut tree)?;
            let named = syntax::Named {
                tree,
                root,
                uses: FxHashMap::default(),
                origin: Default::default(),
            };
            session.scope.name(&evolution.name, named, &typed, None);
        }
    }
    Ok(Answer::Loop(Box::new(LoopAnalysis {
        name: name.to_owned(),
        variables: evolutions,
        iterations,
    })))
}

/// Reads `NAME OPERATOR VALUE, …` between two brackets. Each gives the name's node and its new value.
fn assignments<'a>(
    arguments: &mut Arguments<'a>,
    tree: &mut Tree,
    [open, close]: [&str; 2],
) -> Result<Vec<(Word<'a>, Ref, Ref)>> {
    arguments.require(open)?;
    let mut found = Vec::new();
    while !arguments.symbol(close) {
        let (name, span) = arguments.name(&format!("a variable's name or `{close}`"))?;
        let operator = [("+=", Op::Add), ("-=", Op::Sub), ("*=", Op::Mul)]
            .into_iter()
            .find(|(symbol, _)| open == "{" && arguments.symbol(symbol));
        if operator.is_none() {
            arguments.require("=")?;
        }
        if found.len() == MOST_UPDATES {
            return Err(Diagnostic::new(
                span,
                format!("this loop passes the limit of {MOST_UPDATES} assignments"),
            ));
        }
        let (value, symbol) = (arguments.expression(tree)?, tree.intern(name));
        let (variable, whole) = (
            tree.push(Form::Name(symbol), &[], span),
            span.to(tree[value].span),
        );
        // The comparison is never used. It makes an undeclared variable take its value's type.
        let combined = tree.push(
            Form::Operator(operator.map_or(Op::Eq, |(_, op)| op)),
            &[variable, value],
            whole,
        );
        found.push((
            (name, span),
            variable,
            if operator.is_some() { combined } else { value },
        ));
        arguments.symbol(",");
    }
    Ok(found)
}

fn read(session: &mut Session, arguments: &mut Arguments, name: &str) -> Result<Loop> {
    let mut tree = Tree::default();
    let starts = assignments(arguments, &mut tree, ["(", ")"])?;
    let updates = assignments(arguments, &mut tree, ["{", "}"])?;
    arguments.end()?;
    let names: Vec<&str> = starts.iter().map(|((name, _), ..)| *name).collect();
    if let Some((at, ((name, span), ..))) = starts
        .iter()
        .enumerate()
        .find(|(at, ((name, _), ..))| names[..*at].contains(name))
    {
        return Err(Diagnostic::new(
            *span,
            format!(
                "`{name}` starts twice, the second time as variable {}",
                at + 1
            ),
        ));
    }
    if let Some(((name, span), ..)) = updates.iter().find(|((name, _), ..)| !names.contains(name)) {
        return Err(Diagnostic::new(*span, format!("`{name}` has no start"))
            .help(format!("give it one in the brackets, as in `({name} = 0)`"))
            .suggest(name, &names));
    }
    let all: Vec<_> = starts.iter().chain(&updates).collect();
    // The loop's variables are its own, whatever their names stood for and whatever was given of them.
    let outer = session.scope.clone();
    for name in &names {
        let declared = session.scope.declarations.get(*name).cloned();
        session.scope.named.remove(*name);
        declared
            .into_iter()
            .for_each(|declared| session.scope.declare(name, declared));
    }
    let input = session.resolve(
        tree,
        &all.iter()
            .flat_map(|&&(_, variable, value)| [variable, value])
            .collect::<Vec<_>>(),
    );
    let typed = input.and_then(|input| {
        session.typed(&input, Setting::default(), |typer| {
            let pairs = all
                .iter()
                .zip(input.roots.chunks(2))
                .map(|(((name, span), ..), roots)| {
                    let variable = typer.root(roots[0])?;
                    let (ty, value) = (
                        typer.arena.ty(variable),
                        typer.root_meeting(roots[1], typer.arena.ty(variable))?,
                    );
                    let error = || {
                        Diagnostic::new(
                            *span,
                            format!(
                                "`{name}` has type {ty}, and its new value {}",
                                typer.arena.ty(value)
                            ),
                        )
                        .help(format!("declare `{name}`, or convert the value"))
                    };
                    if typer.arena.ty(value) == ty {
                        Ok((variable, value))
                    } else {
                        Err(error())
                    }
                });
            pairs.collect::<Result<Vec<(Id, Id)>>>()
        })
    });
    session.scope = outer;
    let typed = typed?;
    let (mut arena, (starts, updates)) = (typed.arena, typed.roots.split_at(starts.len()));
    let mut run = |assignments: &[(Id, Id)]| {
        let mut values = FxHashMap::<Id, Id>::default();
        for &(variable, value) in assignments {
            values.insert(
                variable,
                substitute(&mut arena, value, |id| values.get(&id).copied()),
            );
        }
        values
    };
    let (first, next) = (run(starts), run(updates));
    let variables: Vec<Variable> = starts
        .iter()
        .map(|&(node, _)| Variable {
            node,
            start: first[&node],
            next: *next.get(&node).unwrap_or(&node),
        })
        .collect();
    let fault = |message: String| Diagnostic::new(Span::new(0, arguments.text.len()), message);
    if arena.loops().iter().any(|own| **own == *name) {
        return Err(fault(format!(
            "the starts and updates cannot use a recurrence of {name} itself"
        )));
    }
    if variables.iter().any(|variable| {
        arena
            .walk(variable.start)
            .iter()
            .any(|id| first.contains_key(id))
    }) {
        return Err(fault(
            "a start can use only the variables that start before it".to_owned(),
        ));
    }
    let index = arena.intern_loop(name).ok_or_else(|| {
        fault(format!(
            "this passes the limit of {} loops",
            Arena::MAX_LOOPS
        ))
    })?;
    Ok(Loop {
        arena,
        index,
        variables,
        givens: typed.givens,
    })
}

impl Loop {
    /// The expressions here are not the user's own, so they promise nothing but `real-math`.
    fn simplify(&mut self, session: &Session, root: Id, detail: Detail) -> Result<Trace> {
        let mut problem = session.problem(self.arena.clone(), root, self.givens.clone());
        problem.assumptions = problem
            .assumptions
            .iter()
            .filter(|&assumption| assumption == crate::ir::Assumption::RealMath)
            .fold(Default::default(), |all, one| all | one);
        let trace = rewrite::simplify(problem, &session.rules, detail)?;
        self.arena.clone_from(&trace.arena);
        Ok(trace)
    }

    /// What one iteration adds to `variable`, if that can be told.
    fn change(&mut self, session: &Session, variable: Variable) -> Result<Option<Id>> {
        let (arena, Variable { node, next, .. }) = (&mut self.arena, variable);
        let scalar = arena.scalar(node);
        Ok(match (arena.op(next), arena.args(next)) {
            _ if !Op::Recurrence.domain().has(scalar) => None,
            (Op::Add, &[own, step] | &[step, own]) if own == node => Some(step),
            (Op::Sub, &[own, step]) if own == node => Some(arena.apply(Op::Neg, &[step])),
            _ if scalar.is_int()
                || session
                    .settings
                    .assumptions
                    .has(crate::ir::Assumption::RealMath) =>
            {
                let difference = arena.apply(Op::Sub, &[next, node]);
                Some(self.simplify(session, difference, Detail::NONE)?.result)
            }
            _ => None,
        })
    }

    /// The loop's variables in `change` that have no recurrence yet.
    fn unsolved(&self, change: Id, solved: &FxHashMap<Id, Id>) -> Vec<Id> {
        let is_unsolved = |id: &Id| {
            self.variables.iter().any(|variable| variable.node == *id) && !solved.contains_key(id)
        };
        self.arena
            .walk(change)
            .into_iter()
            .filter(is_unsolved)
            .collect()
    }

    fn solve(
        &mut self,
        session: &Session,
        variable: Variable,
        change: Id,
        solved: &mut FxHashMap<Id, Id>,
    ) -> Result<Evolution> {
        let in_recurrences = substitute(&mut self.arena, change, |id| solved.get(&id).copied());
        let derivation =
            self.simplify(session, in_recurrences, session.settings.optional_detail())?;
        let (arena, step) = (&self.arena, derivation.result);
        let is_chain = arena.op(step) == Op::Recurrence && arena[step].detail == self.index;
        let steps = if is_chain {
            arena.operands(step)
        } else {
            Ids::from_slice(&[step])
        };
        let recurrence = if steps.iter().any(|&term| arena.varies_in(term, self.index)) {
            Err(format!(
                "what it gains, {}, is no recurrence",
                excerpt(&print(arena, step))
            ))
        } else {
            let chain = self.arena.detailed(
                Op::Recurrence,
                arena.ty(step),
                self.index,
                &[&[variable.start], &steps[..]].concat(),
            );
            let chain = self.simplify(session, chain, Detail::NONE)?.result;
            solved.insert(variable.node, chain);
            Ok(print(&self.arena, chain))
        };
        Ok(self.evolution(variable, Some(change), Some(derivation), recurrence))
    }

    fn evolution(
        &self,
        variable: Variable,
        change: Option<Id>,
        derivation: Option<Trace>,
        recurrence: std::result::Result<String, String>,
    ) -> Evolution {
        let (arena, text) = (&self.arena, |id: Id| syntax::print_untyped(&self.arena, id));
        Evolution {
            name: arena.name(variable.node).to_owned(),
            ty: arena.ty(variable.node),
            start: text(variable.start),
            change: change.map(text),
            derivation,
            recurrence,
        }
    }

    /// Runs the updates themselves, so that the table is a check on the recurrences.
    fn first_iterations(&mut self, session: &Session, name: &str) -> Result<Table> {
        let variables = self.variables.clone();
        let (mut rows, mut values) = (Vec::new(), FxHashMap::<Id, Id>::default());
        for iteration in 0..ITERATIONS_SHOWN {
            let mut next = FxHashMap::default();
            for variable in &variables {
                let value = if iteration == 0 {
                    variable.start
                } else {
                    substitute(&mut self.arena, variable.next, |id| {
                        values.get(&id).copied()
                    })
                };
                next.insert(
                    variable.node,
                    self.simplify(session, value, Detail::NONE)?.result,
                );
            }
            values = next;
            let cells = variables
                .iter()
                .map(|variable| syntax::print_untyped(&self.arena, values[&variable.node]).into());
            rows.push([Cell::Count(iteration)].into_iter().chain(cells).collect());
        }
        let columns: Vec<&str> = [name]
            .into_iter()
            .chain(
                variables
                    .iter()
                    .map(|variable| self.arena.name(variable.node)),
            )
            .collect();
        Ok(Table {
            layout: Layout::Headed,
            ..Table::new("iterations", &columns, rows)
        })
    }
}
