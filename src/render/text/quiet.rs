//! Answers alone, one a line.

use crate::render::page::Page;
use crate::render::values;
use crate::session::answer::Program;
use crate::session::{Answer, Session, ValueStyle};
use crate::syntax::print;

/// Writes the one line of `answer`, and says whether it has one. A listing is written as always.
pub fn write(page: &mut Page, answer: &Answer, session: &Session) -> bool {
    let line = match answer {
        Answer::Simplified(found) => {
            page.plain(&found.result).end();
            return true;
        }
        Answer::Type {
            ty, parts: None, ..
        } => ty.clone(),
        Answer::Value(found) if found.style == ValueStyle::Decimal => values::text(&found.lanes),
        Answer::Value(found) => values::pattern(&found.lanes, found.style),
        Answer::Dependencies(parts)
        | Answer::Constants {
            constants: parts, ..
        } => parts.join(", "),
        Answer::Programs { programs, .. } => programs
            .iter()
            .map(one_expression)
            .collect::<Vec<_>>()
            .join("; "),
        Answer::Loop(found) => {
            let solved = found.variables.iter().filter_map(|variable| {
                Some(format!(
                    "{} = {}",
                    variable.name,
                    variable.recurrence.as_ref().ok()?
                ))
            });
            solved.collect::<Vec<_>>().join("; ")
        }
        Answer::Proof(proof) => proof.outcome.verdict.name().to_owned(),
        Answer::State(state) => print(&state.arena, state.whole),
        Answer::Why(why) => format!("{}: {}", why.reason.name(), why.message),
        Answer::NearMisses(misses) => misses
            .iter()
            .map(|miss| session.rules.name(miss.rule))
            .collect::<Vec<_>>()
            .join(", "),
        Answer::Expect(found) if found.has_passed => "passed".to_owned(),
        Answer::Expect(found) => format!(
            "failed: expected {}, found {}",
            found.expected, found.found.result
        ),
        Answer::Comparison(found) => found
            .sides
            .iter()
            .map(|(_, trace)| print(&trace.arena, trace.result))
            .collect::<Vec<_>>()
            .join("; "),
        _ => return false,
    };
    page.plain(&line).end();
    true
}

fn one_expression(program: &Program) -> String {
    let omitted = if program.definitions_omitted > 0 {
        format!("… {} more … ", program.definitions_omitted)
    } else {
        String::new()
    };
    program
        .definitions
        .iter()
        .map(|one| format!("let {} = {} in ", one.name, one.value))
        .chain([omitted, program.result.clone()])
        .collect()
}
