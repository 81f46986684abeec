//! What a student is shown of an exercise, and the answers that could be copied from that.

use super::Judge;
use super::inputs::lanes_text;
use super::reading::TypedRule;
use crate::eval::Trials;
use crate::ir::{Id, Op, Value};
use crate::syntax::print;
use crate::teach::exercise::{Field, Kind};
use crate::teach::question::{Question, Sample, joined};

const MOST_SAMPLES: usize = 3;
const INPUTS_TRIED: usize = 2_000;
/// The samples are spread over this many of the first inputs that are found, which are the simplest.
const MOST_FOUND: usize = 12;

impl Judge<'_> {
    pub fn question(&self) -> Question {
        self.exercise.question(&self.samples())
    }

    /// A few inputs that meet `covers`, and never all of them.
    fn samples(&self) -> Vec<Sample> {
        let Some(covers) = self.exercise.field("covers") else {
            return Vec::new();
        };
        let Ok(TypedRule {
            claim, conditions, ..
        }) = self.typed_rule(&[covers.value()])
        else {
            return Vec::new();
        };
        let arena = &claim.arena;
        let mut variables = arena.walk(conditions[0]);
        variables.retain(|&id| arena.op(id) == Op::Var && arena.ty(id).lanes > 0);

        let all: Vec<Id> = conditions.into_iter().chain(claim.condition).collect();
        let mut found: Vec<Vec<Vec<Value>>> = Vec::new();
        Trials::new(arena, &all).find(INPUTS_TRIED, |values| {
            let input = variables
                .iter()
                .map(|&variable| values.value(variable).to_vec())
                .collect();
            if all.iter().all(|&condition| values.holds(condition)) && !found.contains(&input) {
                found.push(input);
            }
            found.len() == MOST_FOUND
        });

        let count = MOST_SAMPLES.min(found.len().saturating_sub(1));
        let mut samples = Vec::new();
        for number in 0..count {
            let input = &found[number * found.len() / count];
            let names = variables
                .iter()
                .map(|&variable| arena.name(variable).to_owned());
            let values = input.iter().map(|lanes| lanes_text(lanes));
            samples.push(names.zip(values).collect());
        }
        samples
    }

    /// What a student could hand in without a thought: each line and each piece of code in the question, the sides of its
    /// rule, and its sample inputs as a condition.
    pub fn copyable_answers(&self) -> Vec<String> {
        let lines = self.question().lines;
        let mut answers: Vec<String> = lines.into_iter().map(|line| line.code).collect();
        if let Some(words) = self.exercise.field("ask").map(Field::prose) {
            let between_backticks = words.split('`').skip(1).step_by(2);
            answers.extend(between_backticks.map(str::to_owned));
        }
        if self.exercise.kind == Kind::Repair
            && let Ok(TypedRule { claim, .. }) = self.typed_rule(&[])
        {
            let [left, right] = [claim.left, claim.right].map(|side| print(&claim.arena, side));
            answers.extend([
                format!("({left}) == ({right})"),
                left,
                right,
                "true".to_owned(),
            ]);
            let samples: Vec<String> = self
                .samples()
                .iter()
                .map(|sample| joined(sample, " == ", " && "))
                .collect();
            if samples.len() > 1 {
                answers.push(samples.join(" || "));
            }
            answers.extend(samples);
        }
        answers
    }
}
