//! Tests of Mesa's rules on single tuples. `tests/mesa/` tests whole files, through the command.

mod lints;
mod marks;
mod meaning;
mod notation;
mod opcodes;
mod triage;

use super::notation::{Transform, read};
use super::triage::Judgement;
use crate::ir::Assumptions;
use crate::prove::{Budget, Settings, Verdict};
use crate::rule::Dialect;

fn rule(text: &str) -> Transform {
    read(text, 0).unwrap_or_else(|error| panic!("{text}: {error:?}"))
}

fn judge_in(dialect: &Dialect, text: &str) -> Judgement {
    let settings = Settings::new(Budget::STANDARD);
    let judgement = rule(text).judge(dialect, Assumptions::NONE, &[], &settings);
    judgement.unwrap_or_else(|error| panic!("{text}: {error:?}"))
}

fn judge(text: &str) -> Judgement {
    judge_in(&Dialect::default(), text)
}

fn verdict(text: &str) -> Verdict {
    judge(text).outcome.verdict
}

fn advice(text: &str) -> String {
    judge(text).triage.expect(text).advice
}
