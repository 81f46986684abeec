//! `:explain`: opens one step of the last trace, or of the way that the stepper has come.

use super::{Command, Takes};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::rewrite::{self, Detail, Section, Trace};
use crate::session::answer::{Captioned, Explanation, Layout, Table};
use crate::session::arguments::Arguments;
use crate::session::last_result::LastResult;
use crate::session::{Answer, Session};
use crate::syntax::{print, print_abbreviated, print_definition};
use std::rc::Rc;

pub const COMMANDS: &[Command] = &[Command {
    usage: ":explain [N]",
    help: "Opens step N of the last trace, or of the stepper. It shows the rule with what its variables matched, why its conditions hold, the working (a truth table, the bits, the terms or the ranges) and the prover's verdict. Without N, it opens the last step.",
    example: "x: i32; x >= 1 && x <= 100; :explain 1",
    takes: Takes::Nothing,
    run: explain,
}];

fn explain(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let mut asked = None;
    if !arguments.is_at_end() {
        asked = Some(arguments.number("the number of a step")?);
    }
    arguments.end()?;

    let mut trace = last_trace(session, arguments.span())?;
    let count = trace.steps.kept.len() + trace.steps.omitted;
    let (number, span) = asked.unwrap_or((count.max(1), arguments.span()));
    if !(1..=count).contains(&number) {
        let help = match count {
            0 => "no step has been made".to_owned(),
            _ => format!("the steps go from 1 to {count}"),
        };
        return Err(Diagnostic::new(span, format!("there is no step {number}")).help(help));
    }
    if number > trace.steps.kept.len() {
        trace = with_more_steps(session, &trace, number, span)?;
    }

    let position = number - 1;
    let step = trace.steps.kept[position].clone();
    let working = rewrite::working(&trace, position, &session.rules, &session.cancel)?;
    let outcome = session.outcome_of_step(&trace, position)?;

    let arena = &trace.arena;
    let names = step.names_before();
    let text = |part| print_abbreviated(arena, part, names, |_, _| false).text;
    let mut definitions = Vec::new();
    let mentioned = arena.walk_all(&[step.before, step.after]);
    for one in names.iter().filter(|one| mentioned.contains(&one.part)) {
        let value = print_definition(arena, one.part, names, |_, _| false);
        definitions.push((one.name.clone(), value.text));
    }
    Ok(Answer::Explanation(Box::new(Explanation {
        number,
        input: print(arena, trace.input),
        before: text(step.before),
        after: text(step.after),
        definitions,
        step,
        working: working.into_iter().map(as_table).collect(),
        outcome,
    })))
}

fn as_table(section: Section) -> Captioned {
    let mut table = Table::new(section.kind, &[]).with_layout(Layout::Headed);
    table.columns = section.columns;
    for row in section.rows {
        table.add_row(row);
    }
    Captioned {
        caption: section.caption,
        table,
    }
}

/// The steps that led to `_`.
fn last_trace(session: &mut Session, span: Span) -> Result<Rc<Trace>> {
    if let Some(trace) = session.scope.last.as_ref().and_then(LastResult::trace) {
        return Ok(trace.clone());
    }
    if let Some(stepping) = &mut session.stepping {
        return Ok(Rc::new(stepping.stepper.trace()));
    }
    let error = Diagnostic::new(span, "there is no trace to explain");
    Err(error.help("simplify an expression first"))
}

/// The same run again, with `count` steps kept. A quiet session keeps none, and any other only the first.
fn with_more_steps(
    session: &Session,
    trace: &Trace,
    count: usize,
    span: Span,
) -> Result<Rc<Trace>> {
    let detail = Detail {
        steps: count,
        ..session.settings.detail()
    };
    let again = rewrite::simplify(trace.problem(&session.cancel), &session.rules, detail)?;
    if again.result != trace.result || again.fired != trace.fired || again.steps.kept.len() < count
    {
        let message = format!("step {count} was not kept, and cannot be made again");
        let help = "`:set steps all` keeps every step; then simplify the expression again";
        return Err(Diagnostic::new(span, message).help(help));
    }
    Ok(Rc::new(again))
}
