//! `:loop`: scalar evolution, which finds a chain of recurrences for each variable of a loop.
//!
//! The recurrence `{a, +, b}<L>` starts at `a` and gains `b` in each iteration of `L`. So a variable
//! has one if what it gains per iteration does not change, or has a recurrence itself. The variables
//! are solved in that order. In `(i = 0, s = 0) { s += 2*i + 1, i += 1 }`:
//!
//! 1. `i` gains 1, so it is `{0, +, 1}<L>`.
//! 2. `s` gains `2*i + 1`, which is `2*{0, +, 1}<L> + 1` and simplifies to `{1, +, 2}<L>`.
//!    So `s` is `{0, +, 1, +, 2}<L>`.
//!
//! Invariant: a recurrence gives the variable's value at the start of each iteration.

mod reading;

use super::{Command, Takes};
use crate::diagnostic::{Result, excerpt, listed};
use crate::eval::substitute;
use crate::ir::{Arena, Assumption, Assumptions, Id, Op};
use crate::rewrite::{self, Detail, Trace};
use crate::session::answer::{Cell, Evolution, Layout, LoopAnalysis, Table};
use crate::session::arguments::Arguments;
use crate::session::last_result::Standalone;
use crate::session::{Answer, Session};
use crate::syntax::{print, print_untyped};
use rustc_hash::FxHashMap;

pub const COMMANDS: &[Command] = &[Command {
    usage: ":loop LOOP (NAME = START, …) { NAME += STEP, … }",
    help: "Derives the recurrence of each variable of a loop, and shows the first iterations. The updates run in order, and may use +=, -=, *= and =. Each variable that has a recurrence then names it.",
    example: ":loop L (i = 0, s = 0) { s += 2*i + 1, i += 1 }",
    takes: Takes::Expression,
    run: analyse,
}];

const ITERATIONS_SHOWN: usize = 6;

/// A variable of the loop.
#[derive(Clone, Copy)]
struct Variable {
    node: Id,
    start: Id,
    /// Its value after an iteration, in terms of the values before that.
    next: Id,
}

/// A variable whose recurrence is still to be found.
#[derive(Clone, Copy)]
struct Unsolved {
    variable: Variable,
    /// What one iteration adds to it, if that can be told.
    change: Option<Id>,
}

struct Loop {
    arena: Arena,
    /// The loop's number in the arena.
    index: u32,
    variables: Vec<Variable>,
    givens: Vec<Id>,
    /// The recurrence of each variable that has been solved.
    solved: FxHashMap<Id, Id>,
}

fn analyse(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let name = arguments.name("the loop's name")?.text;
    let mut body = reading::read(session, arguments, name)?;
    let variables = body.solve_all(session)?;
    let iterations = body.first_iterations(session, name)?;
    body.name_recurrences(session, &variables);
    Ok(Answer::Loop(Box::new(LoopAnalysis {
        name: name.to_owned(),
        variables,
        iterations,
    })))
}

impl Loop {
    /// Solves each variable once those that its change depends on are solved. The rest come last.
    fn solve_all(&mut self, session: &Session) -> Result<Vec<Evolution>> {
        let mut waiting = Vec::new();
        for variable in self.variables.clone() {
            let change = self.change(session, variable)?;
            waiting.push(Unsolved { variable, change });
        }

        let mut evolutions = Vec::new();
        while let Some((position, change)) = self.first_ready(&waiting) {
            let variable = waiting.remove(position).variable;
            evolutions.push(self.solve(session, variable, change)?);
        }
        for unsolved in waiting {
            let reason = self.obstacle(unsolved);
            evolutions.push(self.evolution(unsolved.variable, Err(reason)));
        }
        Ok(evolutions)
    }

    /// What one iteration adds to `variable`, if that can be told.
    fn change(&mut self, session: &Session, variable: Variable) -> Result<Option<Id>> {
        let Variable { node, next, .. } = variable;
        let scalar = self.arena.scalar(node);
        if !Op::Recurrence.domain().has(scalar) {
            return Ok(None);
        }
        match (self.arena.op(next), self.arena.args(next)) {
            (Op::Add, &[own, step] | &[step, own]) if own == node => return Ok(Some(step)),
            (Op::Sub, &[own, step]) if own == node => {
                return Ok(Some(self.arena.apply(Op::Neg, &[step])));
            }
            _ => {}
        }

        // `x + (next - x)` is `next` only where arithmetic is exact.
        if !scalar.is_int() && !session.settings.assumptions.has(Assumption::RealMath) {
            return Ok(None);
        }
        let difference = self.arena.apply(Op::Sub, &[next, node]);
        Ok(Some(self.simplified(session, difference)?))
    }

    /// The position and the change of the first variable that can be solved.
    fn first_ready(&self, waiting: &[Unsolved]) -> Option<(usize, Id)> {
        for (position, unsolved) in waiting.iter().enumerate() {
            if let Some(change) = unsolved.change
                && self.unsolved_in(change).is_empty()
            {
                return Some((position, change));
            }
        }
        None
    }

    /// The loop's variables in `change` that have no recurrence yet.
    fn unsolved_in(&self, change: Id) -> Vec<Id> {
        let is_variable = |id: Id| self.variables.iter().any(|variable| variable.node == id);
        let mut nodes = self.arena.walk(change);
        nodes.retain(|&id| is_variable(id) && !self.solved.contains_key(&id));
        nodes
    }

    fn solve(&mut self, session: &Session, variable: Variable, change: Id) -> Result<Evolution> {
        let in_recurrences =
            substitute(&mut self.arena, change, |id| self.solved.get(&id).copied());
        let derivation = self.trace(session, in_recurrences, session.settings.optional_detail())?;

        let gain = derivation.result;
        let recurrence = match self.chain(variable.start, gain) {
            Some(chain) => {
                let chain = self.simplified(session, chain)?;
                self.solved.insert(variable.node, chain);
                Ok(print(&self.arena, chain))
            }
            None => {
                let gain = excerpt(&print(&self.arena, gain));
                Err(format!("what it gains, {gain}, is no recurrence"))
            }
        };
        Ok(Evolution {
            change: Some(print_untyped(&self.arena, change)),
            derivation: Some(derivation),
            ..self.evolution(variable, recurrence)
        })
    }

    /// The recurrence `{start, +, gain}`, with a recurrence in `gain` spliced in.
    /// `None` if `gain` changes in any other way.
    fn chain(&mut self, start: Id, gain: Id) -> Option<Id> {
        let arena = &mut self.arena;
        let mut terms = vec![start];
        if arena.op(gain) == Op::Recurrence && arena[gain].detail == self.index {
            terms.extend_from_slice(arena.args(gain));
        } else {
            terms.push(gain);
        }
        if terms[1..]
            .iter()
            .any(|&step| arena.varies_in(step, self.index))
        {
            return None;
        }
        Some(arena.detailed(Op::Recurrence, arena.ty(gain), self.index, &terms))
    }

    /// Why a variable could not be solved.
    fn obstacle(&self, Unsolved { variable, change }: Unsolved) -> String {
        if let Some(change) = change {
            let needed = self.unsolved_in(change);
            if !needed.contains(&variable.node) {
                let names = listed(needed.iter().map(|&id| self.arena.name(id)), "and");
                return format!("it depends on {names}, which has none");
            }
        }
        let next = excerpt(&print(&self.arena, variable.next));
        format!("its next value, {next}, is not its last plus something apart from it")
    }

    /// What to tell of `variable`, without how it was derived.
    fn evolution(
        &self,
        variable: Variable,
        recurrence: std::result::Result<String, String>,
    ) -> Evolution {
        Evolution {
            name: self.arena.name(variable.node).to_owned(),
            ty: self.arena.ty(variable.node),
            start: print_untyped(&self.arena, variable.start),
            change: None,
            derivation: None,
            recurrence,
        }
    }

    /// Runs the updates themselves, so that the table is a check on the recurrences.
    fn first_iterations(&mut self, session: &Session, name: &str) -> Result<Table> {
        let variables = self.variables.clone();
        let mut columns = vec![name];
        columns.extend(
            variables
                .iter()
                .map(|variable| self.arena.name(variable.node)),
        );
        let mut table = Table::new("iterations", &columns).with_layout(Layout::Headed);

        let mut earlier = FxHashMap::<Id, Id>::default();
        for iteration in 0..ITERATIONS_SHOWN {
            let mut values = FxHashMap::default();
            let mut row = vec![Cell::Count(iteration)];
            for variable in &variables {
                let value = if iteration == 0 {
                    variable.start
                } else {
                    substitute(&mut self.arena, variable.next, |id| {
                        earlier.get(&id).copied()
                    })
                };
                let value = self.simplified(session, value)?;
                values.insert(variable.node, value);
                row.push(print_untyped(&self.arena, value).into());
            }
            table.add_row(row);
            earlier = values;
        }
        Ok(table)
    }

    /// Makes each solved variable's name stand for its recurrence, in the order of `evolutions`.
    fn name_recurrences(&mut self, session: &mut Session, evolutions: &[Evolution]) {
        for Evolution { name, ty, .. } in evolutions {
            let variable = self.arena.variable(name, *ty);
            let Some(&recurrence) = self.solved.get(&variable) else {
                continue;
            };
            let mut expression = Standalone::of_node(&self.arena, recurrence);
            expression.convert_to(*ty);
            let text = format!("{}({})", ty.scalar, expression.text);
            session
                .scope
                .name(name, expression.into_named(), &text, None);
        }
    }

    fn simplified(&mut self, session: &Session, root: Id) -> Result<Id> {
        Ok(self.trace(session, root, Detail::NONE)?.result)
    }

    /// Simplifies `root`, and keeps the nodes that this makes. Assumptions are promises about the
    /// user's own expressions, so of them only `real-math` holds for those that are made here.
    fn trace(&mut self, session: &Session, root: Id, detail: Detail) -> Result<Trace> {
        let mut problem = session.problem(self.arena.clone(), root, self.givens.clone());
        problem.assumptions = if problem.assumptions.has(Assumption::RealMath) {
            Assumption::RealMath.into()
        } else {
            Assumptions::NONE
        };
        let trace = rewrite::simplify(problem, &session.rules, detail)?;
        self.arena.clone_from(&trace.arena);
        Ok(trace)
    }
}
