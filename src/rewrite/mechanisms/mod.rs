//! Rewrites that no pattern can state. Each has a name and a sentence, and makes steps as a rule does.

mod chains;
mod facts;
mod fold;
mod lanes;
mod like_terms;
mod numbering;
mod order;
mod recurrences;
mod sign_casts;
mod sum;

use super::workspace::{Proposal, Site, Workspace};
use crate::ir::Op::{self, *};
use crate::rule::{MAIN_PASS, RuleInfo};

pub type Run = fn(&mut Workspace, Site) -> Option<Proposal>;

/// When a mechanism is tried at a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Before all rules.
    Constants,
    /// After the user's rules, before the built-in ones.
    DecidingOperand,
    /// After all rules.
    Facts,
    AfterRules,
}

impl Stage {
    pub const COUNT: usize = 4;

    pub fn is_folding(self) -> bool {
        matches!(self, Stage::Constants | Stage::DecidingOperand)
    }
}

#[derive(Debug)]
pub struct Attempt {
    pub stage: Stage,
    pub on: &'static [Op],
    pub run: Run,
}

#[derive(Debug)]
pub struct Mechanism {
    pub name: &'static str,
    description: &'static str,
    pub attempts: &'static [Attempt],
    /// For `:why`: what keeps it from a node that looks like its business.
    pub obstacle: fn(&mut Workspace, Site) -> Option<String>,
}

impl Mechanism {
    const fn new(name: &'static str, description: &'static str, attempts: &'static [Attempt]) -> Mechanism {
        Mechanism { name, description, attempts, obstacle: |_, _| None }
    }

    pub fn is_folding(&self) -> bool {
        self.attempts.iter().all(|attempt| attempt.stage.is_folding())
    }

    pub fn info(&self) -> RuleInfo<'static> {
        let (name, description) = (self.name.into(), self.description.into());
        RuleInfo { name, description, file: "mechanisms".into(), pass: MAIN_PASS.into(), ..RuleInfo::default() }
    }
}

const fn after_rules(on: &'static [Op], run: Run) -> Attempt {
    Attempt { stage: Stage::AfterRules, on, run }
}

const SUMS: &[Op] = &[Add, Sub, Neg, Not, Mul, Shl];

/// Within a stage, in the order in which they are tried.
pub static MECHANISMS: &[Mechanism] = &[
    Mechanism::new(
        "fold",
        "Computes an operation whose operands are constants, or which one constant operand decides.",
        &[
            Attempt { stage: Stage::Constants, on: Op::ALL, run: fold::constants },
            Attempt { stage: Stage::DecidingOperand, on: fold::DECIDABLE, run: fold::deciding_operand },
        ],
    ),
    Mechanism::new(
        "known-value",
        "Ranges, known bits and the conditions around a part leave it one value.",
        &[Attempt { stage: Stage::Facts, on: Op::ALL, run: facts::known_value }],
    ),
    Mechanism::new(
        "sign-casts",
        "An operation that ignores the sign needs no cast to give it one.",
        &[after_rules(&[Cast, Eq, Ne], sign_casts::drop)],
    ),
    Mechanism::new("lanes", "Reads lanes from where they come from.", &[after_rules(Op::ALL, lanes::simplify)]),
    Mechanism {
        obstacle: recurrences::obstacle,
        ..Mechanism::new(
            "recurrence",
            "Arithmetic on recurrences gives a recurrence.",
            &[after_rules(recurrences::OPERATIONS, recurrences::evolve)],
        )
    },
    Mechanism::new(
        "like-terms",
        "Multiples of one term add up to one multiple.",
        &[after_rules(SUMS, like_terms::gather)],
    ),
    Mechanism::new(
        "order-terms",
        "Terms go in one order, so that equal sums look alike.",
        &[after_rules(&[Add, Sub], order::terms)],
    ),
    Mechanism::new(
        "regroup",
        "The operands of an associative operation can meet in any order.",
        &[after_rules(chains::OPERATIONS, chains::regroup)],
    ),
    Mechanism::new(
        "value-number",
        "The same operands in the other order give a value that is computed already.",
        &[after_rules(Op::ALL, numbering::reuse)],
    ),
];
