//! The canonical order of a sum's terms: recurrences, then terms by their first variable, then the constant.
//!
//! Hash-consing finds `a + b` twice, but not `a + b` and `b + a`. So sums are always written in one order. It depends
//! on what the terms look like and not on their ids, so the same terms give the same sum in any statement.

use crate::algebra::chain::{self, Summand, Summands};
use crate::ir::{Arena, Id, Op, Type};
use smallvec::SmallVec;
use std::cmp::Ordering;

/// The sum of `summands` in canonical order, except that it starts with one that is added.
pub fn join(arena: &mut Arena, mut summands: Summands) -> Option<Id> {
    sort(arena, &mut summands);
    chain::join_summands(arena, summands)
}

pub fn compare(arena: &Arena, a: Id, b: Id) -> Ordering {
    let by_rank = Rank::of(arena, a).cmp(&Rank::of(arena, b));
    by_rank.then_with(|| compare_shapes(arena, a, b))
}

fn sort(arena: &Arena, summands: &mut Summands) {
    let is_constant = |summand: Summand| arena.op(summand.term) == Op::Const;
    let is_plainly_sorted = match summands[..] {
        [] | [_] => true,
        [first, last] => !is_constant(first) && is_constant(last),
        _ => false,
    };
    if is_plainly_sorted {
        return;
    }

    let mut ranked = SmallVec::<[(Rank, Summand); 8]>::new();
    for &summand in summands.iter() {
        ranked.push((Rank::of(arena, summand.term), summand));
    }
    ranked.sort_by(|(own_rank, own), (other_rank, other)| {
        own_rank
            .cmp(other_rank)
            .then_with(|| compare_shapes(arena, own.term, other.term))
            .then(own.is_subtracted.cmp(&other.is_subtracted))
    });
    *summands = ranked.iter().map(|&(_, summand)| summand).collect();
}

/// What decides most comparisons of two terms.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank<'a> {
    class: Class,
    first_variable: Name<'a>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Class {
    Recurrence,
    /// These stand next to the recurrences, so that one can take them in.
    Invariant,
    Varying,
    Constant,
}

impl Rank<'_> {
    fn of(arena: &Arena, term: Id) -> Rank<'_> {
        let class = match arena.op(term) {
            Op::Recurrence => Class::Recurrence,
            Op::Const => Class::Constant,
            _ if arena.varies_in_any_loop(term) => Class::Varying,
            _ => Class::Invariant,
        };
        Rank {
            class,
            first_variable: Name::new(first_name(arena, term).unwrap_or_default()),
        }
    }
}

/// The leftmost variable or loop of `id`, unless it lies deep.
fn first_name(arena: &Arena, mut id: Id) -> Option<&str> {
    const DEEPEST: usize = 12;
    for _ in 0..DEEPEST {
        if matches!(arena.op(id), Op::Var | Op::Recurrence) {
            return Some(arena.name(id));
        }
        let mut operands = arena.args(id).iter();
        id = *operands.find(|&&arg| arena.op(arg) != Op::Const)?;
    }
    None
}

/// A name that sorts `x2` before `x10`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Name<'a> {
    stem: &'a [u8],
    digit_count: usize,
    digits: &'a [u8],
}

impl Name<'_> {
    fn new(name: &str) -> Name<'_> {
        let digit_count = name.bytes().rev().take_while(u8::is_ascii_digit).count();
        let (stem, digits) = name.as_bytes().split_at(name.len() - digit_count);
        Name {
            stem,
            digit_count,
            digits,
        }
    }
}

/// All of a node but its operands.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Head<'a> {
    op: Op,
    name: Name<'a>,
    value: Option<u128>,
    detail: u32,
    ty: Type,
    arity: usize,
}

impl Head<'_> {
    fn of(arena: &Arena, id: Id) -> Head<'_> {
        let op = arena.op(id);
        // A name's number depends on the statement, so its text is compared instead.
        let is_named = matches!(op, Op::Var | Op::Field | Op::Recurrence);
        Head {
            op,
            name: Name::new(if is_named { arena.name(id) } else { "" }),
            value: arena.value(id).map(|value| value.bits),
            detail: if is_named { 0 } else { arena[id].detail },
            ty: arena.ty(id),
            arity: arena.args(id).len(),
        }
    }
}

/// Orders by the first difference. Equal parts are one node, so only one path has to be followed. Where that is long,
/// as between the terms of a run of `let`, the older part comes first.
fn compare_shapes(arena: &Arena, mut a: Id, mut b: Id) -> Ordering {
    const DEEPEST: usize = 32;
    for _ in 0..DEEPEST {
        let ordering = Head::of(arena, a).cmp(&Head::of(arena, b));
        if ordering.is_ne() {
            return ordering;
        }
        let mut operands = arena.args(a).iter().zip(arena.args(b));
        let Some((&inner_a, &inner_b)) = operands.find(|(a, b)| a != b) else {
            return Ordering::Equal;
        };
        a = inner_a;
        b = inner_b;
    }
    a.cmp(&b)
}
