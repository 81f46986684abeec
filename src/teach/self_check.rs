//! Checks an exercise against the answers that its author gave, before any student sees it.

use super::exercise::{Exercise, Fault, Kind, Origin};
use super::judge::Judge;
use crate::diagnostic::{Cancel, Diagnostic, Span, excerpt};

/// What is amiss with an exercise: a `solution:` that fails, a `wrong:` answer that passes, an answer that can be
/// copied from the question, or no solution at all.
pub fn check(exercise: &Exercise, origin: Origin) -> Vec<Fault> {
    let judge = match Judge::new(exercise, origin, Cancel::default()) {
        Ok(judge) => judge,
        Err(fault) => return vec![fault],
    };

    let mut faults = Vec::new();
    for field in exercise.all("solution") {
        let mark = judge.judge(field.value());
        if !mark.is_right() {
            let message = format!("this solution earns no mark: {}", mark.reason);
            faults.push(field.refusal(message));
        }
    }
    for field in exercise.all("wrong") {
        let mark = judge.judge(field.value());
        if mark.is_right() {
            let message = format!("this wrong answer earns the mark: {}", mark.reason);
            faults.push(field.refusal(message));
        }
    }
    faults.extend(copyable_answer(exercise, &judge));
    faults.extend(missing_solution(exercise, &judge));
    faults
}

/// The fault of an exercise whose question shows a right answer.
fn copyable_answer(exercise: &Exercise, judge: &Judge) -> Option<Fault> {
    let shown = judge.copyable_answers();
    let copied = shown.iter().find(|answer| judge.judge(answer).is_right())?;

    let message = format!(
        "`{}` earns the mark, and can be copied from the question",
        excerpt(copied)
    );
    let help = match exercise.kind {
        Kind::Repair => "give it a `covers:` with all the inputs that a good guard allows",
        _ => "ask for more than the question shows",
    };
    Some(fault_at_name(exercise, &message, help))
}

/// The fault of an exercise that has no `solution:`, and that pleat cannot solve by itself.
fn missing_solution(exercise: &Exercise, judge: &Judge) -> Option<Fault> {
    if exercise.field("solution").is_some() {
        return None;
    }
    if let Some(found) = judge.solution()
        && judge.judge(&found).is_right()
    {
        return None;
    }
    let message = "nothing shows that this exercise can be solved";
    Some(fault_at_name(exercise, message, "give it a `solution:`"))
}

fn fault_at_name(exercise: &Exercise, message: &str, help: &str) -> Fault {
    let error = Diagnostic::new(Span::new(0, exercise.name.len()), message);
    exercise.heading.fault(error.help(help))
}
