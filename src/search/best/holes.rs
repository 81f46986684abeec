//! Templates with holes: finds the constants of a form's last operations by solving, not by trying.
//!
//! If the target is `a * k + m` for an entry `a`, two rows give `k` and `m`, and the others check
//! them. So a search finds constants of 64 bits that stand nowhere in the expression.

use super::form::Form;
use super::goal::Goal;
use crate::eval::inverse;
use crate::eval::word::{self, Format};
use crate::ir::{IntOp, Op, Scalar};
use crate::search::enumerate::{Gate, Prices};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Template {
    /// `a * k + m`, and its cases such as `m - a`.
    Affine,
    /// `(a & k) ^ m`, and its cases such as `a | m`.
    Masks,
    /// `a >> k`.
    Shift,
    /// `k << a`, `k >> a` or a rotation of `k`.
    Shifted,
    /// `add_sat(a, k)`, `sub_sat(a, k)` or `sub_sat(k, a)`.
    Saturating,
    /// `min(a, k)` or `max(a, k)`.
    Limit,
    /// `a - k < m`, and its cases such as `a == k`.
    Range,
    /// `(a & k) == m`, or `!=`.
    BitTest,
}

/// One operation on what comes before and a constant.
#[derive(Clone, Copy)]
struct Link {
    op: Op,
    reads: Scalar,
    bits: u64,
    is_constant_first: bool,
}

/// The operations that fill a template, innermost first.
pub struct Filling(Vec<Link>);

impl Filling {
    fn of(reads: Scalar, links: &[(Op, u64)]) -> Filling {
        let link = |&(op, bits): &(Op, u64)| Link {
            op,
            reads,
            bits: bits & Format::of(reads).mask(),
            is_constant_first: false,
        };
        Filling(links.iter().map(link).collect())
    }

    fn with_constant_first(mut self) -> Filling {
        self.0[0].is_constant_first = true;
        self
    }

    pub fn around(&self, mut form: Form, prices: &Prices) -> Form {
        for link in &self.0 {
            let gate = Gate::new(link.op, link.reads, prices);
            form = if link.is_constant_first {
                Form::Gate(gate, vec![Form::Constant(link.reads, link.bits), form])
            } else {
                form.with_constant(gate, link.bits)
            };
        }
        form
    }
}

impl Template {
    /// Those that make a value of the sort `result` from one of the sort `operand`.
    pub fn all(operand: Scalar, result: Scalar) -> &'static [Template] {
        use Template::*;
        match result {
            _ if !operand.is_int() => &[],
            Scalar::Bool => &[Range, BitTest],
            _ if result == operand => &[Masks, Affine, Shift, Limit, Shifted, Saturating],
            _ => &[],
        }
    }

    /// Constants with which the template turns `column` into `goal`. `scalar` is the type that is
    /// tried first for the column.
    pub fn fill(self, column: &[u64], scalar: Scalar, goal: &Goal) -> Option<Filling> {
        let mut readings = [scalar, scalar.with_other_sign()].into_iter();
        match self {
            Template::Affine => affine(column, scalar, goal),
            Template::Masks => masks(column, scalar, goal),
            Template::Shift => readings.find_map(|reads| shift(column, reads, goal)),
            Template::Shifted => readings.find_map(|reads| shifted(column, reads, goal)),
            Template::Saturating => readings.find_map(|reads| saturating(column, reads, goal)),
            Template::Limit => readings.find_map(|reads| limit(column, reads, goal)),
            Template::Range => {
                let fillings = readings.filter_map(|reads| range(column, reads, goal));
                fillings.min_by_key(|filling| filling.0.len())
            }
            Template::BitTest => [1, 0]
                .into_iter()
                .find_map(|truth| bit_test(column, scalar, goal, truth)),
        }
    }
}

/// The operand's bits and the goal's, in each row where all of the goal's matter.
fn exact_rows(column: &[u64], goal: &Goal) -> impl Iterator<Item = (u64, u64)> + Clone {
    let rows = (0..column.len()).filter(|&row| goal.care[row] == goal.mask());
    rows.map(|row| (column[row], goal.values[row]))
}

fn fits(column: &[u64], goal: &Goal, function: impl Fn(u64) -> u64) -> bool {
    (0..column.len()).all(|row| goal.allows(row, function(column[row])))
}

fn affine(column: &[u64], scalar: Scalar, goal: &Goal) -> Option<Filling> {
    let mask = goal.mask();
    let mut rows = exact_rows(column, goal);
    let (a, target) = rows.next()?;
    // The run with the fewest factors of 2 fixes the most bits of the slope.
    let mut steepest = (0_u64, 0);
    for (other, other_target) in rows {
        let run = other.wrapping_sub(a) & mask;
        if run.trailing_zeros() < steepest.0.trailing_zeros() {
            steepest = (run, other_target.wrapping_sub(target) & mask);
        }
        if run & 1 == 1 {
            break;
        }
    }
    // One point fixes no slope, and 1 is the likeliest.
    let (run, rise) = if steepest.0 == 0 { (1, 1) } else { steepest };
    let twos = run.trailing_zeros();
    let slope = (rise >> twos).wrapping_mul(inverse(run >> twos));
    let slope = Format::signed(scalar.bits() - twos).wrap(slope as i64) as u64 & mask;
    let offset = target.wrapping_sub(a.wrapping_mul(slope)) & mask;
    if slope == 0 || !fits(column, goal, |a| a.wrapping_mul(slope).wrapping_add(offset)) {
        return None;
    }

    if slope == mask {
        return Some(Filling::of(scalar, &[(Op::Sub, offset)]).with_constant_first());
    }
    let mut links = vec![(Op::Mul, slope), (Op::Add, offset)];
    if slope.is_power_of_two() {
        links[0] = (Op::Shl, slope.trailing_zeros().into());
    }
    links.retain(|&(_, bits)| bits != 0);
    Some(Filling::of(scalar, &links))
}

fn masks(column: &[u64], scalar: Scalar, goal: &Goal) -> Option<Filling> {
    // The bits at which an operand's 0 or 1 has been seen to give a 0 or a 1.
    let [
        mut zero_to_zero,
        mut zero_to_one,
        mut one_to_zero,
        mut one_to_one,
    ] = [0; 4];
    for (row, &a) in column.iter().enumerate() {
        let ones = goal.values[row];
        let zeros = goal.care[row] & !ones;
        zero_to_zero |= !a & zeros;
        zero_to_one |= !a & ones;
        one_to_zero |= a & zeros;
        one_to_one |= a & ones;
        if (zero_to_zero & zero_to_one) | (one_to_zero & one_to_one) != 0 {
            return None;
        }
    }

    let flipped = zero_to_one | one_to_zero;
    let links: &[(Op, u64)] = if zero_to_one == 0 {
        &[(Op::And, one_to_one)]
    } else if one_to_zero == 0 {
        &[(Op::Or, zero_to_one)]
    } else if flipped & (zero_to_zero | one_to_one) == 0 {
        &[(Op::Xor, flipped)]
    } else {
        &[(Op::And, zero_to_one ^ one_to_one), (Op::Xor, zero_to_one)]
    };
    Some(Filling::of(scalar, links))
}

fn shift(column: &[u64], reads: Scalar, goal: &Goal) -> Option<Filling> {
    let format = Format::of(reads);
    let length = |bits: u64| {
        let word = format.wrap(bits as i64);
        let is_negative = format.is_signed && word < 0;
        64 - if is_negative { !word } else { word }.leading_zeros()
    };
    let (a, target) = exact_rows(column, goal).find(|&(_, target)| length(target) > 0)?;
    let count = length(a).checked_sub(length(target))?;
    let shifted = |a: u64| (format.number(format.wrap(a as i64)) >> count) as u64;
    fits(column, goal, shifted).then(|| Filling::of(reads, &[(Op::Shr, count.into())]))
}

/// `op` on the operand and `bits`, in either order, if that gives `goal`.
fn tried(column: &[u64], goal: &Goal, link: Link) -> Option<Filling> {
    let op = IntOp::of(link.op)?;
    let format = Format::of(link.reads);
    let applied = |a: u64| match link.is_constant_first {
        true => word::apply_to_bits(op, format, link.bits, a),
        false => word::apply_to_bits(op, format, a, link.bits),
    };
    fits(column, goal, applied).then(|| Filling(vec![link]))
}

/// The constant is the goal's value where the count is 0.
fn shifted(column: &[u64], reads: Scalar, goal: &Goal) -> Option<Filling> {
    let (_, bits) = exact_rows(column, goal).find(|(a, _)| a % u64::from(reads.bits()) == 0)?;
    let link = |op: Op| Link {
        op,
        reads,
        bits,
        is_constant_first: true,
    };
    [Op::Shl, Op::Shr, Op::Rotl, Op::Rotr]
        .into_iter()
        .find_map(|op| tried(column, goal, link(op)))
}

/// The constant follows from a row that has not saturated.
fn saturating(column: &[u64], reads: Scalar, goal: &Goal) -> Option<Filling> {
    let ends = [reads.least(), reads.greatest()].map(|end| end as u64 & goal.mask());
    let (a, target) = exact_rows(column, goal).find(|(_, target)| !ends.contains(target))?;
    let ways = [
        (Op::AddSat, target.wrapping_sub(a), false),
        (Op::SubSat, a.wrapping_sub(target), false),
        (Op::SubSat, target.wrapping_add(a), true),
    ];
    ways.into_iter().find_map(|(op, bits, is_constant_first)| {
        let bits = bits & goal.mask();
        tried(
            column,
            goal,
            Link {
                op,
                reads,
                bits,
                is_constant_first,
            },
        )
    })
}

fn limit(column: &[u64], reads: Scalar, goal: &Goal) -> Option<Filling> {
    let key = |bits: u64| bits ^ reads.least() as u64 & goal.mask();
    let (a, limit) = exact_rows(column, goal).find(|(a, target)| a != target)?;
    let is_upper = key(limit) < key(a);
    let limited = |a: u64| {
        if (key(a) > key(limit)) == is_upper {
            limit
        } else {
            a
        }
    };
    let op = if is_upper { Op::Min } else { Op::Max };
    fits(column, goal, limited).then(|| Filling::of(reads, &[(op, limit)]))
}

fn range(column: &[u64], reads: Scalar, goal: &Goal) -> Option<Filling> {
    // With the sign bit flipped, signed numbers are in the order of unsigned ones.
    let flip = reads.least() as u64 & Format::of(reads).mask();
    let keys_where = |truth: u64| {
        let rows = exact_rows(column, goal).filter(move |&(_, target)| target == truth);
        rows.map(move |(a, _)| a ^ flip)
    };
    // For false and for true, the least and the greatest key.
    let mut spans = [(u64::MAX, 0); 2];
    for (a, truth) in exact_rows(column, goal) {
        let (least, greatest) = &mut spans[truth as usize];
        *least = (a ^ flip).min(*least);
        *greatest = (a ^ flip).max(*greatest);
    }
    let [when_false, when_true] = spans;
    if when_false.0 > when_false.1 || when_true.0 > when_true.1 {
        return None;
    }
    if when_true.1 < when_false.0 {
        return Some(Filling::of(reads, &[(Op::Lt, (when_true.1 + 1) ^ flip)]));
    }
    if when_false.1 < when_true.0 {
        return Some(Filling::of(reads, &[(Op::Lt, when_false.1 ^ flip)]).with_constant_first());
    }

    for (truth, (least, greatest)) in [(1, when_true), (0, when_false)] {
        if keys_where(1 - truth).any(|key| (least..=greatest).contains(&key)) {
            continue;
        }
        if least == greatest {
            let op = if truth == 1 { Op::Eq } else { Op::Ne };
            return Some(Filling::of(reads, &[(op, least ^ flip)]));
        }
        let moved = (Op::Add, (least ^ flip).wrapping_neg());
        let mut filling = Filling::of(
            reads.unsigned(),
            &[moved, (Op::Lt, greatest - least + truth)],
        );
        filling.0[1].is_constant_first = truth == 0;
        return Some(filling);
    }
    None
}

/// The test that is `truth` just where some bits of the operand have one pattern.
fn bit_test(column: &[u64], scalar: Scalar, goal: &Goal, truth: u64) -> Option<Filling> {
    let rows = exact_rows(column, goal);
    let (pattern, _) = rows.clone().find(|&(_, target)| target == truth)?;
    let mut fixed = Format::of(scalar).mask();
    for (a, _) in rows.clone().filter(|&(_, target)| target == truth) {
        fixed &= !(a ^ pattern);
    }
    let mut others = rows.filter(|&(_, target)| target != truth);
    if others.any(|(a, _)| (a ^ pattern) & fixed == 0) {
        return None;
    }
    let op = if truth == 1 { Op::Eq } else { Op::Ne };
    Some(Filling::of(
        scalar,
        &[(Op::And, fixed), (op, pattern & fixed)],
    ))
}
