//! What a form has to compute, and the smaller goals that are left once its last operation is chosen.
//!
//! If the target is to be `X & x`, then `X` has to agree with it only in the bits where `x` is 1.
//! If it is to be `X + y`, then `X` is the target less `y`. Working back from the target like this
//! reaches one operation further than the bank does.

use super::form::Form;
use crate::eval::word::Format;
use crate::ir::{Op, Scalar};
use crate::search::enumerate::{Bank, Gate, Number};

/// Partners of `&` and `|` are tried in the order of how much of the target they settle.
const MOST_PARTNERS: usize = 3;

#[derive(Clone, Debug)]
pub struct Goal {
    pub sort: Scalar,
    /// Zero in the bits that do not matter.
    pub values: Vec<u64>,
    /// The bits that matter, in each row.
    pub care: Vec<u64>,
}

impl Goal {
    pub fn new(sort: Scalar, values: Vec<u64>) -> Goal {
        Goal {
            sort,
            care: vec![Format::of(sort).mask(); values.len()],
            values,
        }
    }

    pub fn mask(&self) -> u64 {
        Format::of(self.sort).mask()
    }

    /// Whether every bit matters.
    pub fn is_exact(&self) -> bool {
        self.care.iter().all(|&care| care == self.mask())
    }

    #[inline]
    pub fn allows(&self, row: usize, bits: u64) -> bool {
        bits & self.care[row] == self.values[row]
    }

    /// The first row in which `column` is wrong.
    pub fn first_miss(&self, column: &[u64]) -> Option<usize> {
        (0..column.len()).find(|&row| !self.allows(row, column[row]))
    }
}

/// A last operation, with all of its operands but one.
#[derive(Clone, Copy, Debug)]
pub struct Wrapper {
    pub gate: Gate,
    pub partner: Option<Number>,
    /// Whether the open operand is the second, as in `y - X`.
    pub is_open_last: bool,
}

impl Wrapper {
    /// The wrappers that might give `goal`, which is exact, the most promising first.
    pub fn all(bank: &Bank, goal: &Goal) -> Vec<Wrapper> {
        let mut conversions = Vec::new();
        let mut masks = Vec::new();
        let mut inverses = Vec::new();
        for &gate in bank
            .gates
            .iter()
            .filter(|gate| gate.result_sort() == goal.sort)
        {
            let wrapper = |partner: Option<Number>, is_open_last: bool| Wrapper {
                gate,
                partner,
                is_open_last,
            };
            let leaves = bank.level(0, goal.sort).iter().copied();
            let variables = leaves.filter(|&leaf| !bank.entry(leaf).is_constant);
            match gate.op {
                _ if gate.reads.is_float() || gate.gives.is_float() => {}
                Op::Cast => conversions.push(wrapper(None, false)),
                Op::And | Op::Or => {
                    let partners = partners(bank, goal, gate.op);
                    masks.extend(partners.map(|partner| wrapper(Some(partner), false)));
                }
                Op::Not | Op::Neg => inverses.push(wrapper(None, false)),
                Op::Add | Op::Xor => inverses.extend(variables.map(|v| wrapper(Some(v), false))),
                Op::Sub => {
                    let both_ways = |v: Number| [wrapper(Some(v), true), wrapper(Some(v), false)];
                    inverses.extend(variables.flat_map(both_ways));
                }
                _ => {}
            }
        }
        [conversions, masks, inverses].concat()
    }

    pub fn cost(&self, bank: &Bank) -> u64 {
        self.gate.price + bank.cost(self.partner.as_slice())
    }

    /// What the open operand has to be, if anything would do. `partner` has the other's values.
    pub fn open_goal(&self, goal: &Goal, partner: &[u64]) -> Option<Goal> {
        let mut open = Goal::new(self.gate.operand_sorts()[0], goal.values.clone());
        let mask = open.mask();
        for (row, &target) in goal.values.iter().enumerate() {
            let other = partner.get(row).copied().unwrap_or(0);
            let (value, care) = match self.gate.op {
                Op::And => (target, other),
                Op::Or => (target, !other),
                Op::Cast => (target, goal.mask()),
                Op::Not => (!target, mask),
                Op::Neg => (target.wrapping_neg(), mask),
                Op::Xor => (target ^ other, mask),
                Op::Add => (target.wrapping_sub(other), mask),
                _ if self.is_open_last => (other.wrapping_sub(target), mask),
                _ => (target.wrapping_add(other), mask),
            };
            open.care[row] = care & mask;
            open.values[row] = value & care & mask;
        }

        let mut operands = vec![&open.values[..]];
        if self.partner.is_some() {
            operands.insert(usize::from(!self.is_open_last), partner);
        }
        let mut wrapped = vec![0; goal.values.len()];
        self.gate.apply(&operands, &mut wrapped);
        (wrapped == goal.values).then_some(open)
    }

    pub fn wrap(&self, open: Form) -> Form {
        let mut operands = vec![open];
        if let Some(partner) = self.partner {
            operands.insert(usize::from(!self.is_open_last), Form::Entry(partner));
        }
        Form::Gate(self.gate, operands)
    }
}

/// The bits of `column` that settle the result of `op`, which is `&` or `|`, if they all settle it rightly.
pub fn settled_bits(op: Op, column: &[u64], goal: &Goal) -> Option<u32> {
    let mut settled = 0;
    for (row, &bits) in column.iter().enumerate() {
        let care = goal.care[row];
        let (deciding, wrong) = match op {
            Op::And => (!bits & care, !bits & goal.values[row]),
            _ => (bits & care, bits & care & !goal.values[row]),
        };
        if wrong != 0 {
            return None;
        }
        settled += deciding.count_ones();
    }
    Some(settled)
}

/// The best partners of `op` among the leaves, and then among the entries of one operation.
fn partners(bank: &Bank, goal: &Goal, op: Op) -> impl Iterator<Item = Number> {
    let mut all = Vec::new();
    for level in 0..=bank.depth().min(1) {
        let mut ranked = Vec::new();
        for &number in bank.level(level, goal.sort) {
            if let Some(settled @ 1..) = settled_bits(op, bank.column(number), goal) {
                ranked.push((std::cmp::Reverse(settled), number));
            }
        }
        ranked.sort_unstable();
        all.extend(ranked.iter().take(MOST_PARTNERS).map(|&(_, number)| number));
    }
    all.into_iter()
}
