//! Conditions that all compare the same two integers, which can only be less, equal or greater.
//!
//! So the table has three rows, and each table of three rows is that of one comparison: `(a < b) == (a > b)` is `a == b`.

use super::circuit::Circuit;
use crate::ir::{Arena, Id, Op, Value};
use crate::rewrite::mechanisms::common::build;
use crate::rewrite::workspace::{Proposal, Site, Workspace};
use crate::syntax::value_text;

/// Each comparison, with its truth where the first operand is less, equal and greater.
const TABLES: [(Op, [bool; 3]); 6] = [
    (Op::Lt, [true, false, false]),
    (Op::Le, [true, true, false]),
    (Op::Eq, [false, true, false]),
    (Op::Ne, [true, false, true]),
    (Op::Ge, [false, true, true]),
    (Op::Gt, [false, false, true]),
];

/// The circuit as one comparison, or a choice by one. `values` has its value in each row.
pub fn one_comparison(
    work: &mut Workspace,
    site: Site,
    circuit: &Circuit,
    values: &[Value],
) -> Option<Proposal> {
    let arena = &work.arena;
    let is_order = |&&leaf: &&Id| matches!(arena.op(leaf), Op::Lt | Op::Le | Op::Gt | Op::Ge);
    let &model = circuit.leaves.iter().find(is_order)?;
    let [a, b] = arena.as_op(model, arena.op(model))?;
    if circuit.leaves.len() < 2 || !arena.scalar(a).is_machine_int() {
        return None;
    }

    let mut rows = [0; 3];
    for (position, &leaf) in circuit.leaves.iter().enumerate() {
        for (row, truth) in rows.iter_mut().zip(table_of(arena, leaf, [a, b])?) {
            *row |= usize::from(truth) << position;
        }
    }
    let outcomes = rows.map(|row| values[row]);
    let low = outcomes.into_iter().min_by_key(|value| value.bits)?;
    let high = outcomes.into_iter().max_by_key(|value| value.bits)?;
    if outcomes.iter().any(|&value| value != low && value != high) {
        return None;
    }

    let wanted = outcomes.map(|value| value == high);
    let (op, _) = TABLES.into_iter().find(|&(_, table)| table == wanted)?;
    let comparison = work.arena.apply(op, &[a, b]);
    let after = build::choose(work, comparison, high, low);
    Some(work.if_smaller(site, after)?.noting(work, |work| {
        let [a, b] = [a, b].map(|side| work.text(side));
        let outcomes = outcomes.map(value_text).join(", ");
        format!(
            "Where {a} is less than, equal to and greater than {b}, both forms give {outcomes}."
        )
    }))
}

/// The table of `leaf`, if it compares `a` and `b`.
fn table_of(arena: &Arena, leaf: Id, [a, b]: [Id; 2]) -> Option<[bool; 3]> {
    let op = arena.op(leaf);
    let (_, mut table) = TABLES.into_iter().find(|&(own, _)| own == op)?;
    let mut operands: [Id; 2] = arena.as_op(leaf, op)?;
    let mut wanted = [a, b];
    if matches!(op, Op::Eq | Op::Ne) {
        operands = operands.map(|operand| arena.under_sign_casts(operand));
        wanted = wanted.map(|operand| arena.under_sign_casts(operand));
    }
    if operands != wanted {
        operands.reverse();
        table.reverse();
    }
    (operands == wanted).then_some(table)
}
