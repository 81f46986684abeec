//! The trip count of a loop: how often its back edge is taken, as an expression that can be computed before it.
//!
//! If the loop goes on while `{a, +, 1} < n`, that is `n - a`, or 0 where `a` is past `n` already. The counter cannot
//! wrap on its way, because it meets `n` first. With `<=` it can: for the greatest `n` the loop never ends.
//!
//! Invariant: a count is given only for a loop that is certain to end. It is to be read as unsigned.

use crate::eval::fold_all;
use crate::ir::{Id, Op};
use crate::program::block::{BlockId, End};
use crate::program::facts::{Evolution, Guard, decide};
use crate::program::function::Function;
use crate::program::ssa::{Definitions, Reach};

pub struct TripCount {
    pub count: Id,
    /// Whether it is known to be below the sign bit.
    pub is_small: bool,
}

/// The loop goes on while `{start, +, step} op bound`.
struct Test {
    op: Op,
    start: Id,
    step: i128,
    bound: Id,
}

/// The place where a loop is left.
#[derive(Clone, Copy)]
pub struct Exit {
    pub from: BlockId,
    pub to: BlockId,
}

/// `guards` are those that hold on the way in. The error says why there is no count.
pub fn trip_count(
    function: &mut Function,
    definitions: &Definitions,
    evolution: &mut Evolution,
    guards: &[Guard],
    exit: Exit,
) -> Result<TripCount, String> {
    let no_counter = "its test does not compare a counter with a fixed bound, so it may not end";
    let Test {
        mut op,
        start,
        step,
        mut bound,
    } = read_test(function, definitions, evolution, exit).ok_or(no_counter)?;
    let ty = function.arena.ty(start);
    let holds = |function: &mut Function, op: Op, a: Id, b: Id| {
        let condition = function.arena.apply(op, &[a, b]);
        decide(function, definitions, guards, condition) == Some(true)
    };
    let is_rising = step > 0;
    let may_wrap =
        "its counter may wrap round before it passes the bound, so it may not end".to_owned();

    // `i <= n` is `i < n + 1`, unless `n` is the last value of the type.
    if (op, is_rising) == (Op::Le, true) || (op, is_rising) == (Op::Ge, false) {
        let last = function.arena.int(
            ty,
            if is_rising {
                ty.scalar.greatest()
            } else {
                ty.scalar.least()
            },
        );
        op = if is_rising { Op::Lt } else { Op::Gt };
        if !holds(function, op, bound, last) {
            let [bound, last] = [bound, last].map(|id| function.source_writer().short(id));
            return Err(format!("it never ends if {bound} is {last}"));
        }
        let one = function.arena.int(ty, step.signum());
        bound = function.arena.apply(Op::Add, &[bound, one]);
        bound = fold_all(&mut function.arena, bound);
    }
    if !matches!(
        (op, is_rising),
        (Op::Ne, _) | (Op::Lt, true) | (Op::Gt, false)
    ) {
        return Err(may_wrap);
    }

    let [low, high] = if is_rising {
        [start, bound]
    } else {
        [bound, start]
    };
    if step.abs() != 1 {
        let arena = &mut function.arena;
        let (Some(low), Some(high), false) =
            (arena.int_value(low), arena.int_value(high), op == Op::Ne)
        else {
            return Err(may_wrap);
        };
        let count = ((high - low).max(0) + step.abs() - 1) / step.abs();
        let first = if is_rising { low } else { high };
        if !ty.scalar.holds(first + count * step) {
            return Err(may_wrap);
        }
        return Ok(TripCount {
            count: arena.int(ty, count),
            is_small: ty.scalar.signed().holds(count),
        });
    }

    let zero = function.arena.int(ty, 0);
    let is_ordered = holds(function, Op::Le, low, high);
    let is_small =
        ty.scalar.is_signed() && (is_ordered || op != Op::Ne) && holds(function, Op::Ge, low, zero);
    let arena = &mut function.arena;
    let mut count = if low == zero {
        high
    } else {
        arena.apply(Op::Sub, &[high, low])
    };
    if op != Op::Ne && !is_ordered {
        let runs = arena.apply(Op::Lt, &[low, high]);
        count = arena.apply(Op::Select, &[runs, count, zero]);
    }
    Ok(TripCount {
        count: fold_all(arena, count),
        is_small,
    })
}

fn read_test(
    function: &mut Function,
    definitions: &Definitions,
    evolution: &mut Evolution,
    exit: Exit,
) -> Option<Test> {
    let End::Branch {
        condition,
        otherwise,
        ..
    } = function.blocks[exit.from].end
    else {
        return None;
    };
    let mut condition = definitions
        .expand(function, condition, Reach::Conditions)
        .root;
    let mut goes_on_if = otherwise == exit.to;
    while let Some([opposite]) = function.arena.as_op(condition, Op::Not) {
        condition = opposite;
        goes_on_if = !goes_on_if;
    }
    let mut op = Some(function.arena.op(condition)).filter(|op| op.is_comparison())?;
    let [left, right] = function.arena.as_op(condition, op)?;
    if !goes_on_if {
        op = op.negated()?;
    }

    let mut counter = evolution.chain(function, definitions, left)?;
    let mut bound = evolution.chain(function, definitions, right)?;
    if counter.len() == 1 {
        std::mem::swap(&mut counter, &mut bound);
        op = op.mirrored()?;
    }
    let (&[start, step], &[bound]) = (&counter[..], &bound[..]) else {
        return None;
    };
    // Adding the greatest unsigned value is counting down.
    let step = function
        .arena
        .scalar(step)
        .signed()
        .wrap(function.arena.int_value(step)?);
    (step != 0).then_some(Test {
        op,
        start,
        step,
        bound,
    })
}
