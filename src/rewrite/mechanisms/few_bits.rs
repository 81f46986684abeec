//! Exhaustive evaluation of what depends on only a few bits of one integer.
//!
//! The low two bits of a product come from the low two bits of its operands. So `(x * x) & 2` has four cases, and it is
//! 0 in each. The backward analysis of `demanded-bits` finds the bits that matter, the expression is evaluated for each
//! setting of those, and the table is written back as a constant, one test, or a few moved bits.
//!
//! Invariant: only constants narrow the demand, never facts, so the table holds for every value of the other bits.

use super::common::{bits, build};
use super::demanded_bits::demand::{KnownBits, all_bits, bits_compared, demand};
use super::{Mechanism, Stage, bit_moves, bit_tests};
use crate::analysis::piecewise::{Subject, subjects};
use crate::analysis::wiring::{BitTest, Wiring};
use crate::eval::batch;
use crate::ir::Op::{
    Add, And, Const, Div, Eq, Ge, Gt, Le, LogicAnd, LogicOr, Lt, Max, Min, Mul, Ne, Or, Rem,
    Select, Shl, Sub, Var, Xor,
};
use crate::ir::{Arena, Families, Id, Scalar, Type, Value};
use crate::rewrite::workspace::{Proposal, Site, Workspace};
use crate::syntax::value_text;
use smallvec::{SmallVec, smallvec};

/// What can drop most bits of an integer.
const MASKS: Families = Families::BITWISE
    .or(Families::SHIFT)
    .or(Families::REMAINDER);

pub static MECHANISM: Mechanism = Mechanism::new(
    "few-bits",
    "What depends on a few bits of one integer is worked out for each setting of those.",
    &[
        Stage::AfterRules
            .on(&[Eq, Ne, Lt, Le, Gt, Ge, LogicAnd, LogicOr], simplify)
            .needing(MASKS),
        Stage::AfterRules
            .on(&[And, Or, Xor, Shl, Add, Sub, Mul, Select], simplify)
            .needing(MASKS),
    ],
);

const MOST_BITS: u32 = 8;

fn simplify(work: &mut Workspace, site: Site) -> Option<Proposal> {
    const DEEPEST: u32 = 3;
    if !drops_most_bits(&work.arena, site.node, DEEPEST) {
        return None;
    }
    let subject = subjects(&work.arena, site.node).pop()?;
    let mask = bits_that_matter(&work.arena, &subject);
    if mask.count_ones() > MOST_BITS || is_plain(&work.arena, &subject) {
        return None;
    }

    let table = Table::of(&work.arena, &subject, mask)?;
    let ty = work.arena.ty(site.node);
    let forms = [table.as_moved_bits(work, ty), table.as_choice(work, ty)];
    let after = forms
        .into_iter()
        .flatten()
        .max_by_key(|&form| work.gain(site, form))?;
    Some(
        work.if_smaller(site, after)?
            .noting(work, |work| table.working(work, ty.scalar)),
    )
}

/// Whether `id` has an operation near its top that reads only a few bits of its operand.
fn drops_most_bits(arena: &Arena, id: Id, depth: u32) -> bool {
    let constant = || arena.value(arena.arg(id, 1));
    let kept = match arena.op(id) {
        Var | Const | Min | Max | Div => return false,
        And => constant().map(|mask| mask.bits.count_ones()),
        Shl => constant().map(|count| count.scalar.bits().saturating_sub(count.bits as u32)),
        Rem => constant()
            .filter(|divisor| divisor.bits.is_power_of_two())
            .map(|divisor| divisor.bits.ilog2()),
        _ => None,
    };
    let is_under = |&operand: &Id| drops_most_bits(arena, operand, depth - 1);
    kept.is_some_and(|kept| kept <= MOST_BITS) || (depth > 0 && arena.args(id).iter().any(is_under))
}

/// Whether it is one operation, or a test of `x & mask` already.
fn is_plain(arena: &Arena, subject: &Subject) -> bool {
    match subject.operations[..] {
        [_] => true,
        [test, masked] => matches!(arena.op(test), Eq | Ne) && arena.op(masked) == And,
        _ => false,
    }
}

fn bits_that_matter(arena: &Arena, subject: &Subject) -> u64 {
    let operations = &subject.operations;
    // Users come before their operands, so each mask is complete when its turn comes.
    let mut masks: SmallVec<[u64; 16]> = smallvec![0; operations.len()];
    masks[0] = all_bits(arena.scalar(operations[0]));
    let mut of_subject = 0;

    for (index, &id) in operations.iter().enumerate() {
        let args = arena.args(id);
        for (position, &operand) in args.iter().enumerate() {
            let scalar = arena.scalar(operand);
            let other = args
                .iter()
                .find_map(|&arg| KnownBits::of_constant(arena, arg));
            let demanded = if let Some(read) = bits_compared(arena, id) {
                read
            } else if arena.scalar(id).is_machine_int() {
                let narrowed = demand(
                    arena,
                    id,
                    args,
                    position,
                    masks[index],
                    other.unwrap_or_default(),
                );
                narrowed.unwrap_or(all_bits(scalar))
            } else {
                all_bits(scalar)
            };
            match operations.iter().position(|&own| own == operand) {
                Some(own) => masks[own] |= demanded,
                None if operand == subject.id => of_subject |= demanded,
                None => {}
            }
        }
    }
    of_subject
}

/// An expression's value for each setting of the bits `mask` of `subject`.
struct Table {
    subject: Id,
    mask: u64,
    /// In ascending order of their settings.
    rows: Vec<Row>,
}

#[derive(Clone, Copy)]
struct Row {
    setting: u64,
    value: u64,
}

impl Table {
    fn of(arena: &Arena, subject: &Subject, mask: u64) -> Option<Table> {
        // Subtracting a mask and masking steps up through its subsets.
        let next_subset =
            |&subset: &u64| (subset != mask).then(|| subset.wrapping_sub(mask) & mask);
        let settings: Vec<u64> = std::iter::successors(Some(0), next_subset).collect();
        let mut column: Vec<i64> = settings.iter().map(|&setting| setting as i64).collect();
        batch::wrap(&mut column, arena.scalar(subject.id));

        let operands_first = subject.operations.iter().rev().copied();
        let values = batch::run(arena, operands_first, &[(subject.id, &column)])?;
        let result_bits = all_bits(arena.scalar(subject.operations[0]));
        let row = |(setting, value): (u64, i64)| Row {
            setting,
            value: value as u64 & result_bits,
        };
        Some(Table {
            subject: subject.id,
            mask,
            rows: settings.into_iter().zip(values).map(row).collect(),
        })
    }

    /// The table as shifts and masks, if each bit of its values is a constant or follows one bit of the subject.
    fn as_moved_bits(&self, work: &mut Workspace, ty: Type) -> Option<Id> {
        if ty.scalar == Scalar::Bool {
            return None;
        }
        let at_zero = self.rows[0].value;
        // For each bit of the subject, the bits of the value that it flips.
        let mut flips = SmallVec::<[(usize, u64); MOST_BITS as usize]>::new();
        let mut all_flipped = 0;
        for row in self.rows.iter().filter(|row| row.setting.is_power_of_two()) {
            let flipped = row.value ^ at_zero;
            if flipped & all_flipped != 0 {
                return None;
            }
            all_flipped |= flipped;
            flips.push((row.setting.trailing_zeros() as usize, flipped));
        }
        for row in &self.rows {
            let set = flips
                .iter()
                .filter(|&&(bit, _)| row.setting >> bit & 1 == 1);
            if set.fold(at_zero, |value, (_, flipped)| value ^ flipped) != row.value {
                return None;
            }
        }
        let wiring = Wiring::of_flips(self.subject, ty.scalar, at_zero, &flips);
        bit_moves::shortest(work, self.subject, &wiring, ty)
    }

    /// The table as a constant, or as one test that chooses between two.
    fn as_choice(&self, work: &mut Workspace, ty: Type) -> Option<Id> {
        let values = self.rows.iter().map(|row| row.value);
        let low = values.clone().min()?;
        let high = values.clone().max()?;
        if low == high {
            return Some(work.arena.int(ty, low.into()));
        }
        if values.clone().any(|value| value != low && value != high) {
            return None;
        }

        let test = self
            .test_for(high)
            .or_else(|| Some(self.test_for(low)?.negated()))?;
        let is_high = bit_tests::write(work, test);
        let [high, low] = [high, low].map(|bits| Value::from_bits(ty.scalar, bits.into()));
        Some(build::choose(work, is_high, high, low))
    }

    /// The test under a mask that passes just the rows with this value, if there is one.
    fn test_for(&self, value: u64) -> Option<BitTest> {
        let rows = self.rows.iter().filter(|row| row.value == value);
        let example = rows.clone().next()?.setting;
        let free = rows
            .clone()
            .fold(0, |free, row| free | (row.setting ^ example));
        (rows.count() == 1 << free.count_ones()).then_some(BitTest {
            subject: self.subject,
            other: None,
            mask: self.mask & !free,
            value: example & !free,
            holds_if_equal: true,
            operations: 0,
        })
    }

    fn working(&self, work: &Workspace, scalar: Scalar) -> String {
        const MOST_ROWS_LISTED: usize = 8;
        let subject = work.text(self.subject);
        if self.mask == 0 {
            return format!("No bit of {subject} reaches the result.");
        }
        let reads = format!(
            "This reads only {} of {subject}",
            bits::mask_text(self.mask)
        );
        if self.rows.len() > MOST_ROWS_LISTED {
            return format!(
                "{reads}, and both forms agree in all {} cases.",
                self.rows.len()
            );
        }
        let width = self.mask.count_ones() as usize;
        let mut settings = Vec::new();
        let mut values = Vec::new();
        for (number, row) in self.rows.iter().enumerate() {
            settings.push(format!("{number:0width$b}"));
            values.push(value_text(Value::from_bits(scalar, row.value.into())));
        }
        format!(
            "{reads}. At {}, both forms give {}.",
            settings.join(", "),
            values.join(", ")
        )
    }
}
