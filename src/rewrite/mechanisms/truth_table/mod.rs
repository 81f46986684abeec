//! Logic minimization by truth table, for up to four inputs.
//!
//! A bitwise expression does the same at each bit, so sixteen rows say all about it, and so they do for anything that
//! only a few conditions decide. `(a | b) & (~a ^ b)` is 1 only in the row where both are 1, as `a & b` is.
//!
//! `circuit` cuts the expression at its inputs and evaluates it, `synthesis` finds the smallest expression with that
//! table, and `recipes` has the smallest for each table of three inputs.
//!
//! Invariant: both forms agree in each row that can occur. The others are *don't-cares*: `x < 0` and `x > 5` never hold
//! together, so the row with both may have either value.

mod circuit;
mod note;
mod orderings;
mod possible;
pub mod recipes;
mod synthesis;

use super::common::build;
use super::{Mechanism, Stage};
use crate::ir::{Families, Id, Op, Scalar, Value};
use crate::rewrite::workspace::{Proposal, Site, Workspace};
use circuit::{Circuit, Inputs};
use possible::possible_rows;
use smallvec::SmallVec;
use synthesis::Specification;

pub use circuit::is_decided_by_conditions;

pub static MECHANISM: Mechanism = Mechanism::new(
    "truth-table",
    "Two forms with the same truth table are equal.",
    &[Stage::AfterRules
        .on(Op::ALL, simplify)
        .needing(Families::BITWISE.or(Families::LOGIC))],
);

const MOST_LEAVES: usize = 4;

/// A set of rows, with a bit for each. In row `r`, leaf `i` has the value of bit `i` of `r`.
type Rows = u16;
type Leaves = SmallVec<[Id; MOST_LEAVES]>;

/// The rows in which the leaf at `position` has this truth.
fn rows_where(position: usize, truth: bool) -> Rows {
    const COLUMNS: [Rows; MOST_LEAVES] = [0xaaaa, 0xcccc, 0xf0f0, 0xff00];
    if truth {
        COLUMNS[position]
    } else {
        !COLUMNS[position]
    }
}

fn simplify(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let circuit = Circuit::of(&work.arena, site.node)?;
    let values = circuit.table(&work.arena);
    if let Some(proposal) = orderings::one_comparison(work, site, &circuit, &values) {
        return Some(proposal);
    }
    let ty = work.arena.ty(site.node);
    let output = Output::of(circuit.inputs, &values, ty.scalar)?;
    let (possible, rests_on) = possible_rows(work, &circuit.leaves);

    let is_possible = |row: &usize| possible >> row & 1 == 1;
    let mut occurring = (0..values.len()).filter(is_possible).map(|row| values[row]);
    let low = occurring.clone().min_by_key(|value| value.bits)?;
    let high = occurring.clone().max_by_key(|value| value.bits)?;
    if occurring.any(|value| value != low && value != high) {
        return None;
    }

    let after = if low == high {
        work.arena.constant(low, ty.lanes)
    } else {
        let mut table = 0;
        for row in 0..Rows::BITS as usize {
            table |= Rows::from(values[row % values.len()] == high) << row;
        }
        let mut leaves = circuit.leaves.clone();
        if circuit.inputs == Inputs::Bits {
            for leaf in &mut leaves {
                *leaf = work.arena.reinterpret(*leaf, ty.scalar);
            }
        }
        let specification = Specification {
            table,
            possible,
            own_leaves: circuit.own_leaves(work),
        };
        output.write(work, site, &leaves, specification, [low, high])?
    };

    let proposal = work.if_smaller(site, after)?.assuming(rests_on);
    let proposal = proposal.after_rest_of_chain(&work.arena, site, &[Op::And, Op::Or, Op::Xor]);
    Some(proposal.noting(work, |work| {
        let table = note::describe(work, &circuit, &values, possible);
        table + &note::opposites(work, &circuit, after)
    }))
}

/// How an expression's value follows from a function of its leaves.
#[derive(Clone, Copy)]
enum Output {
    Itself,
    Negated,
    /// The function chooses between two constants.
    Choice,
}

impl Output {
    /// Each bit of a sum's terms adds the same multiple of its weight. So a sum that is 0 or -1 in each row is bitwise,
    /// and one that is 0 or 1 is the negation of that.
    fn of(inputs: Inputs, values: &[Value], scalar: Scalar) -> Option<Output> {
        let is_zero_or = |bits: u128| values.iter().all(|own| own.bits == 0 || own.bits == bits);
        match inputs {
            Inputs::Conditions if scalar == Scalar::Bool => Some(Output::Itself),
            Inputs::Conditions => Some(Output::Choice),
            Inputs::Bits if is_zero_or(scalar.mask()) => Some(Output::Itself),
            Inputs::Bits if is_zero_or(1) => Some(Output::Negated),
            Inputs::Bits => None,
        }
    }

    /// An expression that is `high` in the rows of the specification's table, and else `low`.
    fn write(
        self,
        work: &mut Workspace,
        site: Site,
        leaves: &[Id],
        specification: Specification,
        [low, high]: [Value; 2],
    ) -> Option<Id> {
        match self {
            Output::Itself => specification.smallest(work, leaves),
            Output::Negated => {
                let function = specification.smallest(work, leaves)?;
                Some(work.arena.apply(Op::Neg, &[function]))
            }
            Output::Choice => {
                let mut forms = SmallVec::<[Id; 2]>::new();
                if let Some(is_high) = specification.smallest(work, leaves) {
                    forms.push(build::choose(work, is_high, high, low));
                }
                if let Some(is_low) = specification.opposite().smallest(work, leaves) {
                    forms.push(build::choose(work, is_low, low, high));
                }
                forms.into_iter().min_by_key(|&form| -work.gain(site, form))
            }
        }
    }
}
