//! Rewrites that no pattern can state. Each has a name and a sentence, and makes steps as a rule does.

mod arms;
mod bit_moves;
mod build;
pub(super) mod cases;
mod chains;
mod comparisons;
mod demanded;
mod extremes;
mod facts;
mod float_signs;
mod fold;
mod inversion;
mod lanes;
mod like_terms;
mod numbering;
mod order;
mod products;
mod ranges;
mod reals;
mod recurrences;
mod sign_casts;
mod strength;
mod sum;
mod truth_tables;
mod widths;

pub use chains::bring_together;

use super::rules::LATE_PASS;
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
    /// In the late pass, under a cost model.
    Late,
}

impl Stage {
    pub const COUNT: usize = 5;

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

    pub fn is_folding(&self) -> bool {
        self.attempts
            .iter()
            .all(|attempt| attempt.stage.is_folding())
    }

    pub fn info(&self) -> RuleInfo<'static> {
        let (name, description) = (self.name.into(), self.description.into());
        RuleInfo {
            name,
            description,
            file: "mechanisms".into(),
            pass: if self.attempts[0].stage == Stage::Late {
                LATE_PASS
            } else {
                MAIN_PASS
            }
            .into(),
            ..RuleInfo::default()
        }
    }
}

const fn after_rules(on: &'static [Op], run: Run) -> Attempt {
    Attempt {
        stage: Stage::AfterRules,
        on,
        run,
    }
}

const SUMS: &[Op] = &[Add, Sub, Neg, Not, Mul, Div, Shl];

/// Within a stage, in the order in which they are tried.
pub static MECHANISMS: &[Mechanism] = &[
    Mechanism::new(
        "fold",
        "Computes an operation whose operands are constants, or which one constant operand decides.",
        &[
            Attempt {
                stage: Stage::Constants,
                on: Op::ALL,
                run: fold::constants,
            },
            Attempt {
                stage: Stage::DecidingOperand,
                on: fold::DECIDABLE,
                run: fold::deciding_operand,
            },
        ],
    ),
    Mechanism::new(
        "known-value",
        "Ranges, known bits and the conditions around a part leave it one value.",
        &[Attempt {
            stage: Stage::Facts,
            on: Op::ALL,
            run: facts::known_value,
        }],
    ),
    Mechanism::new(
        "constant-last",
        "A constant goes second, so that equal operations look alike.",
        &[after_rules(
            &[Mul, And, Or, Xor, Min, Max, Eq, Ne, Lt, Le, Gt, Ge],
            order::constant_last,
        )],
    ),
    Mechanism::new(
        "narrow",
        "Computes in the narrowest type that gives the same result, without conversions that lose nothing.",
        &[
            after_rules(&[Cast, Bitcast], widths::of_conversion),
            after_rules(widths::ON_WIDENED, widths::before_widening),
            after_rules(&[Floor, Ceil, Trunc, Round], widths::round_whole),
        ],
    ),
    Mechanism::new(
        "sign-casts",
        "An operation that ignores the sign needs no cast to give it one.",
        &[
            after_rules(&[Cast, Eq, Ne], sign_casts::drop),
            after_rules(&[Shl, Shr, Rotl, Rotr], sign_casts::drop_from_count),
        ],
    ),
    Mechanism::new(
        "lanes",
        "Reads lanes from where they come from.",
        &[after_rules(Op::ALL, lanes::simplify)],
    ),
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
        "factors",
        "Factors can meet in any order: constants merge, equal ones cancel or are squared, and one that several terms have is taken out.",
        &[
            after_rules(&[Mul, Div], products::merge),
            after_rules(&[Add, Sub], products::factor_out),
        ],
    ),
    Mechanism::new(
        "constant-factor",
        "A constant factor or a sign can move through sums, products, quotients and roots, to merge with another.",
        &[after_rules(reals::OPERATIONS, reals::move_constants)],
    ),
    Mechanism::new(
        "polynomial",
        "A polynomial can be multiplied out, and written again as a square or with its common factors taken out.",
        &[after_rules(&[Add, Sub, Mul], reals::multiply_out)],
    ),
    Mechanism::new(
        "fractions",
        "Quotients can go over one divisor, and what divides both sides cancels.",
        &[after_rules(&[Add, Sub, Mul, Div], reals::join_fractions)],
    ),
    Mechanism::new(
        "cancel-terms",
        "In an equation, or an inequality whose sides do not wrap, terms can cancel or change sides.",
        &[after_rules(comparisons::OPERATIONS, comparisons::cancel)],
    ),
    Mechanism::new(
        "bounds",
        "An operand of min or max that never decides can go, and what all of them share can be done afterwards.",
        &[
            after_rules(&[Lt, Le, Gt, Ge], comparisons::prune),
            after_rules(&[Min, Max], extremes::drop_beaten),
            after_rules(&[Min, Max], extremes::take_out_common),
        ],
    ),
    Mechanism::new(
        "truth-table",
        "Two forms with the same truth table are equal.",
        &[after_rules(Op::ALL, truth_tables::simplify)],
    ),
    Mechanism::new(
        "bit-moves",
        "Shifts, masks and conversions that put the same bits in the same places are equal.",
        &[after_rules(bit_moves::MOVES, bit_moves::rewire)],
    ),
    Mechanism::new(
        "demanded-bits",
        "Work on bits that nothing reads can go.",
        &[after_rules(demanded::OPERATIONS, demanded::simplify)],
    ),
    Mechanism::new(
        "bit-tests",
        "Conditions on the bits of one integer make one test under a mask.",
        &[after_rules(bit_moves::TESTS, bit_moves::merge_tests)],
    ),
    Mechanism::new(
        "ranges",
        "What depends on one integer alone can be rewritten from the values for which it holds.",
        &[
            after_rules(ranges::OPERATIONS, ranges::simplify),
            after_rules(&[Select], ranges::sort_choices),
        ],
    ),
    Mechanism::new(
        "absorb-sign",
        "A flip or a negation can go where constants and other signs take it in.",
        &[
            after_rules(
                &[Not, Neg, Select, Sub, Eq, Ne, Lt, Le, Gt, Ge],
                inversion::absorb,
            ),
            after_rules(float_signs::OPERATIONS, float_signs::absorb),
        ],
    ),
    Mechanism::new(
        "arms",
        "An operation can move into or out of both arms of a choice, and a special case that the general one covers can go.",
        &[
            after_rules(Op::ALL, arms::push_in),
            after_rules(&[Select], arms::pull_out),
            after_rules(&[Select], arms::choose_operand),
            after_rules(&[Select], arms::drop_special_case),
        ],
    ),
    Mechanism::new(
        cases::NAME,
        "Where every case simplifies to the same, there is no need to tell them apart.",
        &[
            after_rules(&[Select], cases::by_condition),
            after_rules(&[Eq, Ne, Shl, Shr], cases::by_count),
        ],
    ),
    Mechanism::new(
        "value-number",
        "The same operands in the other order give a value that is computed already.",
        &[
            after_rules(Op::ALL, numbering::reuse),
            after_rules(&[Select], numbering::reuse_opposite),
        ],
    ),
    Mechanism::new(
        "reduce-mul",
        "A product with a constant is a sum of shifts.",
        &[Attempt {
            stage: Stage::Late,
            on: &[Mul],
            run: strength::multiply,
        }],
    ),
    Mechanism::new(
        "reduce-div",
        "Dividing by a constant is multiplying by its reciprocal, scaled to a whole number.",
        &[Attempt {
            stage: Stage::Late,
            on: &[Div, Rem],
            run: strength::divide,
        }],
    ),
];
