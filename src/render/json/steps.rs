//! Steps as JSON. Each is printed as it is written out, and is gone before the next.

use crate::ir::Arena;
use crate::prove::Verdict;
use crate::render::Context;
use crate::rewrite::Step;
use crate::syntax::print;
use serde::{Serialize, Serializer};

/// The steps of a trace, or the moves of the stepper.
pub struct StepList<'a> {
    pub arena: &'a Arena,
    pub steps: &'a [Step],
    /// One for each step, if they were verified.
    pub verdicts: &'a [Verdict],
    pub context: Context<'a>,
}

#[derive(Serialize)]
struct StepFields<'a> {
    rule: &'a str,
    pass: &'a str,
    path: &'a [u32],
    before: String,
    after: String,
    assumes: Vec<&'static str>,
    #[serde(skip_serializing_if = "str::is_empty")]
    note: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    expression: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    verdict: Option<&'static str>,
}

impl StepList<'_> {
    fn fields(&self, index: usize) -> StepFields<'_> {
        let step = &self.steps[index];
        let expression = if self.context.settings.has_full_steps {
            Some(print(self.arena, step.context))
        } else {
            None
        };
        StepFields {
            rule: self.context.rules.name(step.rule),
            pass: &step.pass,
            path: &step.path,
            before: print(self.arena, step.before),
            after: print(self.arena, step.after),
            assumes: step.assumes.names(),
            note: &step.note,
            expression,
            verdict: self.verdicts.get(index).map(|verdict| verdict.name()),
        }
    }
}

impl Serialize for StepList<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq((0..self.steps.len()).map(|index| self.fields(index)))
    }
}
