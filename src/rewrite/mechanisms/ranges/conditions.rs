//! Writes a set of an integer's values as one comparison, perhaps under a mask or with one exception.
//!
//! A run with two ends needs only one comparison, by the *range check* idiom: subtracting its start makes all that lies
//! below wrap around to the top, so `x >= 5 && x <= 10` is `x - 5 <= 5` on an unsigned type.

use crate::analysis::piecewise::Stretch;
use crate::ir::{Arena, Id, Op, Type};
use crate::rewrite::mechanisms::common::build;
use crate::rewrite::workspace::Workspace;
use smallvec::SmallVec;

/// The values `from..=to`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    pub from: i128,
    pub to: i128,
}

pub type Runs = SmallVec<[Run; 4]>;

impl Run {
    /// The run in words, where the subject's values are `all`.
    pub fn text_within(self, all: Run) -> String {
        let Run { from, to } = self;
        match (from == all.from, to == all.to) {
            _ if from == to => from.to_string(),
            (true, false) => format!("{to} or less"),
            (false, true) => format!("{from} or more"),
            _ if from + 1 == to => format!("{from} or {to}"),
            _ => format!("from {from} to {to}"),
        }
    }
}

/// The longest runs on which a step function has a wanted value. A value that cannot occur does not end one.
pub fn runs(function: &[Stretch], is_wanted: impl Fn(i128) -> bool) -> Runs {
    let is_wanted = |stretch: &Stretch| is_wanted(stretch.line.offset);
    let mut runs = Runs::new();
    for chunk in function.chunk_by(|a, b| is_wanted(a) == is_wanted(b)) {
        if is_wanted(&chunk[0]) {
            runs.push(Run {
                from: chunk[0].from,
                to: chunk[chunk.len() - 1].to,
            });
        }
    }
    runs
}

/// The condition that the step function has the value `wanted`.
pub fn test(work: &mut Workspace, subject: Id, function: &[Stretch], wanted: i128) -> Option<Id> {
    let inside = runs(function, |value| value == wanted);
    let outside = runs(function, |value| value != wanted);
    if inside.len() + outside.len() <= 3 {
        return simple_test(work, subject, &inside, &outside);
    }
    masked_test(work, subject, function, wanted)
        .or_else(|| twin_test(work, subject, &inside, Op::Le))
        .or_else(|| twin_test(work, subject, &outside, Op::Gt))
        .or_else(|| double_test(work, subject, inside, outside))
}

/// The one comparison that holds on the runs `inside`, and fails on those `outside`, which lie between them.
fn simple_test(work: &mut Workspace, subject: Id, inside: &[Run], outside: &[Run]) -> Option<Id> {
    let mut compare = |op: Op, bound: i128| Some(build::with_constant(work, op, subject, bound));
    match (inside, outside) {
        ([], _) | (_, []) => Some(work.arena.int(Type::BOOL, outside.is_empty().into())),
        ([point], _) if point.from == point.to => compare(Op::Eq, point.from),
        (_, [point]) if point.from == point.to => compare(Op::Ne, point.from),
        ([run], [other]) if run.to < other.from => compare(Op::Lt, run.to + 1),
        ([run], [_]) => compare(Op::Ge, run.from),
        (&[middle], &[below, above]) => range_check(work, subject, [below, middle, above], true),
        (&[below, above], &[middle]) => range_check(work, subject, [below, middle, above], false),
        _ => None,
    }
}

/// A range check by `op` on two runs that differ in one bit, which a mask clears: capital and small letters, in ASCII.
fn twin_test(work: &mut Workspace, subject: Id, runs: &[Run], op: Op) -> Option<Id> {
    let &[first, second] = runs else {
        return None;
    };
    let bit = second.from - first.from;
    let length = first.to - first.from;
    let are_twins = bit.count_ones() == 1 && second.to - first.to == bit && first.from & bit == 0;
    if !are_twins || !(0..bit).contains(&(first.from ^ first.to)) {
        return None;
    }
    let masked = build::with_constant(work, Op::And, subject, !bit);
    let moved = build::offset(work, masked, -first.from);
    let unsigned = work.arena.scalar(subject).unsigned();
    Some(build::compare(work, op, moved, unsigned, length))
}

/// A comparison with one exception, such as `x < 9 && x != 4`.
fn double_test(
    work: &mut Workspace,
    subject: Id,
    mut inside: Runs,
    mut outside: Runs,
) -> Option<Id> {
    let (exception, op, joiner) = if let Some(hole) = take_point(&mut outside, &mut inside) {
        (hole, Op::Ne, Op::LogicAnd)
    } else {
        (take_point(&mut inside, &mut outside)?, Op::Eq, Op::LogicOr)
    };
    let rule = simple_test(work, subject, &inside, &outside)?;
    let exception = build::with_constant(work, op, subject, exception);
    Some(work.arena.apply(joiner, &[rule, exception]))
}

/// Takes a single value out of `runs` that lies between two of `others`, and joins those two.
fn take_point(runs: &mut Runs, others: &mut Runs) -> Option<i128> {
    for position in 0..runs.len() {
        let Run { from, to } = runs[position];
        let before = others
            .windows(2)
            .position(|pair| pair[0].to < from && to < pair[1].from);
        if from == to
            && let Some(before) = before
        {
            others[before].to = others.remove(before + 1).to;
            runs.remove(position);
            return Some(from);
        }
    }
    None
}

/// The condition that has the value `truth` just on the middle one of three runs.
fn range_check(
    work: &mut Workspace,
    subject: Id,
    [below, middle, above]: [Run; 3],
    truth: bool,
) -> Option<Id> {
    let scalar = work.arena.scalar(subject);
    let oriented = |op: Op| if truth { Some(op) } else { op.negated() };
    // With the other sign, the order starts at this value. A run that starts or ends there needs no subtraction.
    let seam = scalar.wrap(scalar.with_other_sign().least());
    let other_sign = scalar.with_other_sign();

    let check = if below.to < seam && seam <= middle.from {
        build::compare(work, oriented(Op::Le)?, subject, other_sign, middle.to)
    } else if middle.to < seam && seam <= above.from {
        build::compare(work, oriented(Op::Ge)?, subject, other_sign, middle.from)
    } else {
        let moved = build::offset(work, subject, -middle.from);
        let length = middle.to - middle.from;
        build::compare(work, oriented(Op::Le)?, moved, scalar.unsigned(), length)
    };
    Some(check)
}

/// How `test`, a condition on `subject`, checks both ends of a run at once. `None` unless it is a range check.
pub fn range_check_note(arena: &Arena, subject: Id, test: Id) -> Option<String> {
    if !matches!(arena.op(test), Op::Lt | Op::Le | Op::Gt | Op::Ge) {
        return None;
    }
    let compared = arena.arg(test, 0);
    let bare = arena.under_sign_casts(compared);
    let scalar = arena.scalar(subject);
    let trick = if compared == subject {
        return None;
    } else if let Some(mask) = mask_under(arena, bare, subject) {
        let bit = (!mask).trailing_zeros();
        return Some(format!(
            "The two ranges differ only in bit {bit}, which the mask clears."
        ));
    } else if bare != arena.under_sign_casts(subject) {
        let amount = arena.int_value(*arena.args(bare).get(1)?)?;
        let (verb, start) = match arena.op(bare) {
            Op::Sub => ("Subtracting", scalar.wrap(amount)),
            Op::Add => ("Adding", scalar.wrap(-amount)),
            _ => return None,
        };
        format!(
            "{verb} {amount} turns {start} into 0, and anything less wraps around to a huge unsigned number"
        )
    } else if scalar.is_signed() {
        "Read as unsigned, a negative number wraps around to a huge one".to_owned()
    } else {
        "Read as signed, the upper half of the numbers wraps around to below 0".to_owned()
    };
    Some(format!("{trick}, so one comparison checks both ends."))
}

/// The mask in `id`, if that is `subject & mask`, perhaps with an offset.
fn mask_under(arena: &Arena, id: Id, subject: Id) -> Option<i128> {
    match (arena.op(id), arena.args(id)) {
        (Op::And, &[masked, mask]) if masked == subject => arena.int_value(mask),
        (Op::Add | Op::Sub, &[moved, _]) => mask_under(arena, moved, subject),
        _ => None,
    }
}

/// `subject & mask == value`, or its opposite, if one side of the function is few values with some bits in common.
fn masked_test(
    work: &mut Workspace,
    subject: Id,
    function: &[Stretch],
    wanted: i128,
) -> Option<Id> {
    const MOST_VALUES: i128 = 256;
    let stretches = |truth: bool| {
        let is_on_side = move |stretch: &&Stretch| (stretch.line.offset == wanted) == truth;
        function.iter().filter(is_on_side)
    };
    let count = |truth: bool| -> i128 {
        let lengths = stretches(truth).map(|stretch| stretch.to - stretch.from + 1);
        lengths.sum()
    };
    let values = |truth: bool| stretches(truth).flat_map(|stretch| stretch.from..=stretch.to);

    let rarer = count(true) <= count(false);
    if count(rarer) > MOST_VALUES {
        return None;
    }
    let all_bits = work.arena.scalar(subject).mask() as i128;
    let example = values(rarer).next()?;
    let mut free_bits = 0;
    for value in values(rarer) {
        free_bits |= (value ^ example) & all_bits;
    }
    let mask = all_bits & !free_bits;

    // No value of the other side may pass the test. If this side has all that pass, there is no need to look.
    let has_all_that_pass = count(rarer) == 1 << free_bits.count_ones();
    let passes = |value: i128| (value ^ example) & mask == 0;
    if !has_all_that_pass && (count(!rarer) > MOST_VALUES || values(!rarer).any(passes)) {
        return None;
    }
    let masked = build::with_constant(work, Op::And, subject, mask);
    let op = if rarer { Op::Eq } else { Op::Ne };
    Some(build::with_constant(work, op, masked, example & mask))
}
