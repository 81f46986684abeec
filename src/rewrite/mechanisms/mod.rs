//! Mechanisms: the rewrites that no pattern can state.
//!
//! A rule matches one shape. A mechanism is an algorithm, such as gathering the like terms of a sum of any length. It
//! has a name and a sentence, and makes steps as a rule does. Each is in the file of its name, and `common` has what
//! several of them use.
//!
//! Most follow one plan: read the node into a normal form, write that form in the cheapest way, and propose the
//! result if the reference counts say that it saves an operation.

mod absorb_sign;
mod arms;
mod bit_equations;
mod bit_moves;
mod bit_tests;
mod bitwise_sums;
mod bounds;
mod cancel_terms;
pub(super) mod cases;
pub(super) mod common;
mod constant_factor;
pub(super) mod constant_last;
mod demanded_bits;
pub(super) mod differentiate;
mod factorize;
mod factors;
mod few_bits;
mod fold;
mod fractions;
pub mod known_value;
mod lanes;
mod like_terms;
pub(super) mod mba;
pub(super) mod multiply_out;
mod narrow;
pub(super) mod order_terms;
mod polynomial;
mod quotients;
mod ranges;
mod recurrence;
mod reduce_div;
mod reduce_mul;
mod reduce_pow;
pub(super) mod regroup;
pub(super) mod search;
mod shifts;
mod sign_casts;
pub(super) mod truth_table;
mod value_number;

use super::rules::{LATE_PASS, RuleId};
use super::workspace::{Proposal, Site, Workspace};
use crate::ir::{Families, Op};
use crate::rule::{MAIN_PASS, RuleInfo};

/// What stands for the pass of a mechanism that the optimizer never picks by itself.
const ON_REQUEST: &str = "on-request";

/// Within a stage, they are tried in this order: the cheap and familiar ones first.
pub static MECHANISMS: &[&Mechanism] = &[
    &fold::MECHANISM,
    &known_value::MECHANISM,
    &constant_last::MECHANISM,
    &narrow::MECHANISM,
    &sign_casts::MECHANISM,
    &lanes::MECHANISM,
    &recurrence::MECHANISM,
    &like_terms::MECHANISM,
    &quotients::MECHANISM,
    &bitwise_sums::MECHANISM,
    &order_terms::MECHANISM,
    &regroup::MECHANISM,
    &factors::MECHANISM,
    &constant_factor::MECHANISM,
    &polynomial::MECHANISM,
    &fractions::MECHANISM,
    &cancel_terms::MECHANISM,
    &bounds::MECHANISM,
    &truth_table::MECHANISM,
    &bit_moves::MECHANISM,
    &demanded_bits::MECHANISM,
    &bit_tests::MECHANISM,
    &bit_equations::MECHANISM,
    &ranges::MECHANISM,
    &few_bits::MECHANISM,
    &shifts::MECHANISM,
    &absorb_sign::MECHANISM,
    &arms::MECHANISM,
    &cases::MECHANISM,
    &value_number::MECHANISM,
    &reduce_pow::MECHANISM,
    &reduce_mul::MECHANISM,
    &reduce_div::MECHANISM,
    &multiply_out::MECHANISM,
    &factorize::MECHANISM,
    &differentiate::MECHANISM,
    &mba::MECHANISM,
    &search::MECHANISM,
];

#[derive(Debug)]
pub struct Mechanism {
    pub name: &'static str,
    description: &'static str,
    pub attempts: &'static [Attempt],
    /// For `:why`: what keeps it from a node that looks like its business.
    pub obstacle: fn(&mut Workspace, Site) -> Option<String>,
}

/// One way in which a mechanism applies.
#[derive(Debug)]
pub struct Attempt {
    pub stage: Stage,
    /// The operations at which it is tried.
    pub on: &'static [Op],
    /// It is only tried on an expression that has an operation of one of these families.
    pub needs: Families,
    pub run: Run,
}

impl Attempt {
    const fn needing(self, needs: Families) -> Attempt {
        Attempt { needs, ..self }
    }
}

pub type Run = fn(&mut Workspace, Site) -> Option<Proposal>;

/// When an attempt is made at a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Before all rules.
    Constants,
    /// After the user's rules, before the built-in ones.
    DecidingOperand,
    /// Next, for what a built-in rule would rewrite in a way that is harder to read.
    BeforeRules,
    /// Right after the rules.
    Facts,
    AfterRules,
    /// When nothing else applies anywhere.
    Tidying,
    /// In the late pass, under a cost model.
    Late,
    /// Only for `:expand`, and as a move that the user may choose in the stepper.
    Expanding,
    /// Only for `:factor`.
    Factoring,
}

impl Stage {
    pub const COUNT: usize = 9;

    pub fn is_folding(self) -> bool {
        matches!(self, Stage::Constants | Stage::DecidingOperand)
    }

    const fn on(self, operations: &'static [Op], run: Run) -> Attempt {
        Attempt {
            stage: self,
            on: operations,
            needs: Families::ANY,
            run,
        }
    }
}

impl Mechanism {
    const fn new(
        name: &'static str,
        description: &'static str,
        attempts: &'static [Attempt],
    ) -> Mechanism {
        Mechanism {
            name,
            description,
            attempts,
            obstacle: |_, _| None,
        }
    }

    pub fn id(&self) -> RuleId {
        let is_self = |listed: &&Mechanism| std::ptr::eq(*listed, self);
        let position = MECHANISMS.iter().position(is_self);
        RuleId::Mechanism(position.expect("every mechanism is listed") as u32)
    }

    pub fn is_folding(&self) -> bool {
        let first = self.attempts.first();
        first.is_some_and(|attempt| attempt.stage.is_folding())
    }

    pub fn info(&self) -> RuleInfo<'static> {
        let pass = match self.attempts.first().map(|attempt| attempt.stage) {
            Some(Stage::Late) => LATE_PASS,
            Some(Stage::Expanding | Stage::Factoring) | None => ON_REQUEST,
            Some(_) => MAIN_PASS,
        };
        RuleInfo {
            name: self.name.into(),
            description: self.description.into(),
            file: "mechanisms".into(),
            pass: pass.into(),
            ..RuleInfo::default()
        }
    }
}
