//! Divides once, after a `min` or `max`, where several of its operands are divided by the same.
//!
//! Division by a constant is *monotonic*: it never changes the order of two numbers, or always reverses it. So the least
//! quotient is that of the least dividend, and `min(a / 4, b / 4)` is `min(a, b) / 4`, whatever has wrapped in `a` and `b`.

use crate::algebra::chain::{self, Operands};
use crate::algebra::digit::Digit;
use crate::ir::{Arena, Id, Op};
use crate::rewrite::mechanisms::common::Shared;
use crate::rewrite::mechanisms::common::chains::Chain;
use crate::rewrite::workspace::{Proposal, Site, Workspace};

const MOST_OPERANDS: usize = 128;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Order {
    Kept,
    Reversed,
}

/// What the operation `id` does to the order of its first operand's values, if it is a monotonic division.
fn order_under(arena: &Arena, id: Id) -> Option<Order> {
    match arena.op(id) {
        Op::Shr => Some(Order::Kept),
        Op::Div | Op::FloorDiv => match arena.int_value(arena.arg(id, 1))? {
            // Dividing the least value by -1 wraps.
            -1 => None,
            ..0 => Some(Order::Reversed),
            _ => Some(Order::Kept),
        },
        // A mask that clears low bits rounds down.
        Op::And => Digit::of(arena, id)?.high.is_none().then_some(Order::Kept),
        _ => None,
    }
}

pub fn divide_once(work: &mut Workspace, site: Site) -> Option<Proposal> {
    if !work.arena.scalar(site.node).is_machine_int() {
        return None;
    }
    let chain = Chain::at(work, site, Shared::KeptWhole)?;
    if chain.len() > MOST_OPERANDS {
        return None;
    }
    for position in 0..chain.len() - 1 {
        if let Some(order) = order_under(&work.arena, chain.operands[position])
            && let Some(proposal) = with_one_division(work, site, &chain, position, order)
        {
            return Some(proposal);
        }
    }
    None
}

/// The chain with the operand at `first`, and all later ones that are divided alike, as one quotient.
fn with_one_division(
    work: &mut Workspace,
    site: Site,
    chain: &Chain,
    first: usize,
    order: Order,
) -> Option<Proposal> {
    let arena = &mut work.arena;
    let model = chain.operands[first];
    let divisor = arena.arg(model, 1);
    let mut dividends = Operands::new();
    let mut operands = Operands::from_slice(&chain.operands[..first]);
    for &operand in &chain.operands[first..] {
        match arena.as_op(operand, arena.op(model)) {
            Some([dividend, own]) if own == divisor => dividends.push(dividend),
            _ => operands.push(operand),
        }
    }
    if dividends.len() < 2 {
        return None;
    }

    let wants_least = (chain.op == Op::Min) == (order == Order::Kept);
    let inner_op = if wants_least { Op::Min } else { Op::Max };
    let dividend = chain::join(arena, inner_op, dividends)?;
    operands.insert(first, arena.with_args(model, &[dividend, divisor]));
    let after = chain::join(arena, chain.op, operands)?;
    Some(work.if_smaller(site, after)?.noting(work, |work| {
        let divisor = work.text(divisor);
        let action = match work.arena.op(model) {
            Op::Shr => "Shifting by",
            Op::And => "Rounding down with",
            _ => "Dividing by",
        };
        let effect = match order {
            Order::Kept => "keeps",
            Order::Reversed => "reverses",
        };
        format!(
            "{action} {divisor} {effect} the order of numbers, so it can be done once, afterwards."
        )
    }))
}
