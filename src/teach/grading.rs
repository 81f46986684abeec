//! Marks the answers of a class.
//!
//! Many students give the same answer, so each distinct one is marked once. A mark depends on nothing but the exercise
//! and the answer, so a caller may run [`Grading::mark`] on many threads.

use super::answers::Answers;
use super::exercise::{Exercise, Origin};
use super::judge::Judge;
use super::mark::{Mark, Outcome};
use crate::diagnostic::Cancel;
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
    /// What was amiss with the student's file, such as an answer to an exercise that does not exist.
    pub notes: Vec<String>,
}

impl Score {
    pub fn points(&self) -> u64 {
        let points = self.answers.iter().map(|graded| u64::from(graded.points));
        points.sum()
    }

    pub fn out_of(&self) -> u64 {
        let points = self.answers.iter().map(|graded| u64::from(graded.out_of));
        points.sum()
    }
}

/// An answer to one exercise, whoever gave it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Submission<'a> {
    /// The exercise's position in [`Grading::exercises`].
    exercise: usize,
    answer: &'a str,
}

/// A set of exercises, and a class's answers to them.
pub struct Grading<'a> {
    pub exercises: &'a [&'a Exercise],
    /// Each student's name and answers.
    pub class: &'a [(String, Answers)],
    pub origin: Origin<'a>,
}

impl<'a> Grading<'a> {
    /// The distinct answers of the class.
    pub fn submissions(&self) -> Vec<Submission<'a>> {
        let mut distinct = BTreeSet::new();
        for (_, answers) in self.class {
            for (exercise, answer) in answers.texts.iter().enumerate() {
                distinct.insert(Submission { exercise, answer });
            }
        }
        distinct.into_iter().collect()
    }

    /// Marks one answer in a session of its own, so that no answer can affect another.
    pub fn mark(&self, submission: Submission) -> Mark {
        let exercise = self.exercises[submission.exercise];
        match Judge::new(exercise, self.origin, Cancel::default()) {
            Ok(judge) => judge.judge(submission.answer),
            Err(fault) => Mark::new(Outcome::Undecided, None, fault.diagnostic.full_message()),
        }
    }

    /// Each student's score. `marks` has the mark of each of the [`Grading::submissions`].
    pub fn scores(&self, marks: &BTreeMap<Submission, Mark>) -> Vec<Score> {
        let mut scores = Vec::new();
        for (student, answers) in self.class {
            let mut graded = Vec::new();
            for (exercise, answer) in answers.texts.iter().enumerate() {
                let submission = Submission { exercise, answer };
                graded.push(self.graded(submission, &marks[&submission]));
            }
            scores.push(Score {
                student: student.clone(),
                answers: graded,
                notes: answers.notes.clone(),
            });
        }
        scores
    }

    fn graded(&self, submission: Submission, mark: &Mark) -> Graded {
        let exercise = self.exercises[submission.exercise];
        Graded {
            exercise: exercise.name.clone(),
            answer: submission.answer.to_owned(),
            mark: mark.clone(),
            points: if mark.is_right() { exercise.points } else { 0 },
            out_of: exercise.points,
        }
    }
}
