//! Marks the answers of a class, and checks exercises against their own solutions.

use super::answers::Answers;
use super::exercise::{Exercise, Fault, Kind, Origin};
use super::judge::Judge;
use super::mark::{Mark, Outcome};
use crate::diagnostic::{Cancel, Diagnostic, Span, excerpt};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

/// One answer with its mark.
#[derive(Clone, Debug)]
pub struct Graded {
    pub exercise: String,
    pub answer: String,
    pub mark: Mark,
    pub points: u32,
    pub out_of: u32,
}

/// All that one student earned.
#[derive(Clone, Debug)]
pub struct Score {
    pub student: String,
    pub answers: Vec<Graded>,
    pub notes: Vec<String>,
}

impl Score {
    pub fn points(&self) -> u64 {
        self.answers
            .iter()
            .map(|graded| u64::from(graded.points))
            .sum()
    }

    pub fn out_of(&self) -> u64 {
        self.answers
            .iter()
            .map(|graded| u64::from(graded.out_of))
            .sum()
    }
}

/// Marks each distinct answer once, each in a session of its own, on all cores.
pub fn grade(exercises: &[&Exercise], class: Vec<(String, Answers)>, origin: Origin) -> Vec<Score> {
    let distinct: BTreeSet<(usize, &str)> = class
        .iter()
        .flat_map(|(_, answers)| answers.texts.iter().map(String::as_str).enumerate())
        .collect();
    let mark = |(position, answer): (usize, &str)| match Judge::new(
        exercises[position],
        origin,
        Cancel::default(),
    ) {
        Ok(judge) => judge.judge(answer),
        Err(fault) => Mark::new(Outcome::Undecided, None, fault.diagnostic.full_message()),
    };
    let marks: BTreeMap<(usize, &str), Mark> = distinct
        .into_par_iter()
        .map(|key| (key, mark(key)))
        .collect();
    let graded = |(position, answer): (usize, &String)| {
        let (exercise, mark) = (exercises[position], marks[&(position, &**answer)].clone());
        let points = if mark.is_right() { exercise.points } else { 0 };
        Graded {
            exercise: exercise.name.clone(),
            answer: answer.clone(),
            mark,
            points,
            out_of: exercise.points,
        }
    };
    let score = |(student, answers): &(String, Answers)| Score {
        student: student.clone(),
        answers: answers.texts.iter().enumerate().map(graded).collect(),
        notes: answers.notes.clone(),
    };
    class.iter().map(score).collect()
}

/// What is amiss with an exercise: a solution that fails, a `wrong:` answer or one copied from the question that
/// passes, or no solution at all.
pub fn check(exercise: &Exercise, origin: Origin) -> Vec<Fault> {
    let judge = match Judge::new(exercise, origin, Cancel::default()) {
        Ok(judge) => judge,
        Err(fault) => return vec![fault],
    };
    let mut faults = Vec::new();
    for field in exercise.all("solution") {
        let mark = judge.judge(field.value());
        if !mark.is_right() {
            faults.push(
                field.fault(field.error(format!("this solution earns no mark: {}", mark.reason))),
            );
        }
    }
    for field in exercise.all("wrong") {
        let mark = judge.judge(field.value());
        if mark.is_right() {
            faults.push(
                field.fault(
                    field.error(format!("this wrong answer earns the mark: {}", mark.reason)),
                ),
            );
        }
    }
    let at_name = |message: String| Diagnostic::new(Span::new(0, exercise.name.len()), message);
    if let Some(copied) = judge
        .copyable_answers()
        .into_iter()
        .find(|answer| judge.judge(answer).is_right())
    {
        let error = at_name(format!(
            "`{}` earns the mark, and can be copied from the question",
            excerpt(&copied)
        ));
        let help = match exercise.kind {
            Kind::Repair => "give it a `covers:` with all the inputs that a good guard allows",
            _ => "ask for more than the question shows",
        };
        faults.push(exercise.heading.fault(error.help(help)));
    }
    if exercise.field("solution").is_none()
        && !judge
            .solution()
            .is_some_and(|found| judge.judge(&found).is_right())
    {
        let error = at_name("nothing shows that this exercise can be solved".to_owned());
        faults.push(exercise.heading.fault(error.help("give it a `solution:`")));
    }
    faults
}
