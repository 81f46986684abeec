//! Meets in the middle: joins two entries of the bank's last level without trying every pair.
//!
//! For `+`, `-` and `^`, one operand and the target fix the other, which is looked up. For `&` and
//! `|`, few entries can be an operand at all. For `?:`, an arm has to be right wherever its condition
//! picks it. So a bank of two operations yields forms of five, and of seven with a choice.

use super::form::Form;
use super::goal::{Goal, settled_bits};
use crate::ir::{Op, Scalar};
use crate::search::Effort;
use crate::search::enumerate::{Bank, Gate, Number};
use rustc_hash::FxHashMap;

/// The most operands of `&` and `|`, and the most arms, that are tried with each other.
const MOST_OPERANDS: usize = 1500;
const MOST_ARMS: usize = 192;
const MOST_FOUND: usize = 256;

/// A set of rows.
type Rows = u128;

/// Forms that meet `goal` and cost less than `bound`.
pub fn join(bank: &Bank, goal: &Goal, bound: u64, effort: &mut Effort) -> Vec<Form> {
    let entries = bank.of_sort(goal.sort).count() as u64;
    let mut found = Vec::new();
    for &gate in bank
        .gates
        .iter()
        .filter(|gate| gate.result_sort() == goal.sort)
    {
        let mut pairs = Pairs {
            bank,
            goal,
            gate,
            bound,
            found: Vec::new(),
        };
        let is_of_goal = gate.operand_sorts().last() == Some(&goal.sort);
        let units = entries * (bank.rows() as u64 + 16);
        match gate.op {
            _ if !is_of_goal => {}
            Op::Add | Op::Sub | Op::Xor | Op::Ne if goal.is_exact() && effort.affords(units) => {
                pairs.by_inverse();
            }
            Op::And | Op::Or if effort.affords(units / 4) => effort.charge(pairs.by_bits()),
            Op::Select if effort.affords(units) => effort.charge(pairs.by_arms()),
            _ => {}
        }
        found.append(&mut pairs.found);
    }
    found
}

struct Pairs<'a> {
    bank: &'a Bank,
    goal: &'a Goal,
    gate: Gate,
    bound: u64,
    found: Vec<Form>,
}

impl Pairs<'_> {
    fn offer(&mut self, operands: &[Number]) {
        let form = Form::of_entries(self.gate, operands);
        if self.found.len() < MOST_FOUND && form.cost(self.bank) < self.bound {
            self.found.push(form);
        }
    }

    fn by_inverse(&mut self) {
        let Pairs { bank, goal, .. } = *self;
        let mask = goal.mask();
        let mut wanted = vec![0; bank.rows()];
        for second in bank.of_sort(goal.sort) {
            let rows = wanted.iter_mut().zip(&goal.values).zip(bank.column(second));
            match self.gate.op {
                Op::Add => rows.for_each(|((first, sum), b)| *first = sum.wrapping_sub(*b) & mask),
                Op::Sub => {
                    rows.for_each(|((first, rest), b)| *first = rest.wrapping_add(*b) & mask)
                }
                _ => rows.for_each(|((first, bits), b)| *first = bits ^ b),
            }
            if let Some(first) = bank.find(goal.sort, &wanted)
                && (first <= second || !self.gate.op.is_commutative())
            {
                self.offer(&[first, second]);
            }
        }
    }

    /// Returns the work that it took.
    fn by_bits(&mut self) -> u64 {
        let Pairs { bank, goal, .. } = *self;
        let op = self.gate.op;
        let mut operands = Vec::new();
        for number in bank.of_sort(goal.sort) {
            if let Some(settled @ 1..) = settled_bits(op, bank.column(number), goal) {
                operands.push((number, settled));
            }
        }
        // The cheapest are likeliest, and of the others, those that settle most.
        if operands.len() > MOST_OPERANDS {
            operands[MOST_OPERANDS / 2..].sort_by_key(|&(_, settled)| std::cmp::Reverse(settled));
            operands.truncate(MOST_OPERANDS);
        }

        let to_settle = settled_bits(op, &goal.values, goal).unwrap_or(0);
        for (position, &(second, of_second)) in operands.iter().enumerate() {
            for &(first, of_first) in &operands[..position] {
                let joined = |row: usize| match op {
                    Op::And => bank.column(first)[row] & bank.column(second)[row],
                    _ => bank.column(first)[row] | bank.column(second)[row],
                };
                let is_right = |row: usize| goal.allows(row, joined(row));
                if of_first + of_second >= to_settle && (0..bank.rows()).all(is_right) {
                    self.offer(&[first, second]);
                }
            }
        }
        operands.len().pow(2) as u64
    }

    /// Returns the work that it took.
    fn by_arms(&mut self) -> u64 {
        let bank = self.bank;
        let all_rows = Rows::MAX >> (Rows::BITS as usize - bank.rows());
        let arms = self.arms();
        let arm_for = |rows: Rows| {
            let is_right = |&&(right, _): &&(Rows, Number)| rows & !right == 0;
            arms.iter().find(is_right).map(|&(_, arm)| arm)
        };

        let mut units = 0;
        for condition in bank.of_sort(Scalar::Bool) {
            let column = bank.column(condition);
            let taken = rows_where(bank.rows(), |row| column[row] != 0);
            units += (bank.rows() + arms.len()) as u64;
            if taken != 0
                && taken != all_rows
                && let Some(if_true) = arm_for(taken)
                && let Some(if_false) = arm_for(all_rows & !taken)
            {
                self.offer(&[condition, if_true, if_false]);
            }
        }
        units
    }

    /// The entries that are right in the most rows for their cost, with those rows, cheapest first.
    fn arms(&self) -> Vec<(Rows, Number)> {
        let Pairs { bank, goal, .. } = *self;
        let mut cheapest = FxHashMap::<Rows, Number>::default();
        for number in bank.of_sort(goal.sort) {
            let column = bank.column(number);
            let right = rows_where(bank.rows(), |row| goal.allows(row, column[row]));
            let known = cheapest.entry(right).or_insert(number);
            if bank.cost(&[number]) < bank.cost(&[*known]) {
                *known = number;
            }
        }

        let mut arms: Vec<(Rows, Number)> = cheapest.into_iter().collect();
        let leaves = bank.level(0, goal.sort);
        arms.sort_by_key(|&(right, arm)| (!leaves.contains(&arm), right.count_zeros(), arm));
        arms.truncate(MOST_ARMS);
        arms.sort_by_key(|&(_, arm)| (bank.cost(&[arm]), arm));
        arms
    }
}

fn rows_where(count: usize, holds: impl Fn(usize) -> bool) -> Rows {
    (0..count).fold(0, |rows, row| rows | Rows::from(holds(row)) << row)
}
