//! Gives the mark `nsz`, "no signed zeros", its meaning.
//!
//! An instruction with `nsz` may read and give either zero where the other is due. So a search with such marks has a
//! set of values, and the rule is right if the replacement equals one of them. `('frcp(nsz)', a)` at `a = 0.0` may be
//! `inf` or `-inf`.
//!
//! The set is enumerated. Each place where a zero's sign is open gets one bit of a counter, and the search is built
//! again for each count, with the zeros at those places negated. The root needs no bit: if it ignores its zero's sign,
//! it takes that of the replacement.

use super::builder::Builder;
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::{Id, Op, Value};
use crate::mesa::inference::source_ports;
use crate::mesa::nir::{Base, Flag};
use crate::mesa::notation::NodeIndex;
use crate::prove::negated_where_zero;

/// Each doubles the values that the search stands for.
const MOST_OPEN_ZEROS: usize = 6;

/// A lane of a node, whose zero may have either sign.
#[derive(Clone, Copy, PartialEq)]
struct OpenZero {
    at: NodeIndex,
    lane: u8,
}

impl Builder<'_> {
    /// The other values that `nsz` lets the search take, read as `base`. `replacement` is what they are compared with.
    pub fn alternatives(&mut self, base: Base, replacement: Id) -> Result<Vec<Id>> {
        let root = self.transform.search;
        let open_zeros = self.open_zeros();
        if open_zeros.len() > MOST_OPEN_ZEROS {
            let message = format!(
                "its `nsz` marks leave more than the limit of {MOST_OPEN_ZEROS} zeros open"
            );
            return Err(Diagnostic::new(self.transform.search_root().span, message));
        }

        // Count 0 negates nothing, so it gives a new value only if the root's own zero is open.
        let first_count = if self.ignores_zero_sign(root) { 0 } else { 1 };
        let plain_values = self.values.clone();
        let mut alternatives = Vec::new();
        for count in first_count..1 << open_zeros.len() {
            self.rebuild_search(&subset(&open_zeros, count))?;
            let mut value = self.compared_bits(root, base);
            if self.ignores_zero_sign(root) {
                value = self.with_zeros_of(value, replacement);
            }
            alternatives.push(value);
            self.values.clone_from(&plain_values);
        }
        Ok(alternatives)
    }

    /// Builds the search again, with the other sign for these zeros.
    fn rebuild_search(&mut self, negated: &[OpenZero]) -> Result<()> {
        for at in 0..=self.transform.search {
            self.rebuild(at)?;

            let lanes = 0..self.facts[at].lanes;
            let is_negated: Vec<bool> = lanes
                .map(|lane| negated.contains(&OpenZero { at, lane }))
                .collect();
            if is_negated.contains(&true) {
                let float = self.read_as(at, Base::Float);
                self.values[at] = negated_where_zero(&mut self.arena, float, float, &is_negated);
            }
        }
        Ok(())
    }

    /// Whether the result of the node at `at` may be either zero.
    fn ignores_zero_sign(&self, at: NodeIndex) -> bool {
        let node = &self.transform.nodes[at];
        let users_ignore_it = at == self.transform.search && node.has(Flag::OnlyUsedAsFloatNsz);
        self.gives_float(at) && (node.has(Flag::NoSignedZero) || users_ignore_it)
    }

    /// The open zeros below the root, without those that can only change the sign of another open zero.
    fn open_zeros(&self) -> Vec<OpenZero> {
        let mut zeros = Vec::new();
        for (user, node) in self.transform.search_nodes().iter().enumerate() {
            let Some(opcode) = self.facts[user].opcode else {
                continue;
            };
            for (position, (at, port)) in source_ports(node, opcode).enumerate() {
                let is_read_loosely = node.has(Flag::NoSignedZero) && port.is_float();
                let is_open = self.ignores_zero_sign(at) || is_read_loosely;
                let is_absorbed =
                    self.ignores_zero_sign(user) && !self.shows_zero_sign(user, position);
                if is_open && self.may_be_zero(at) && !is_absorbed {
                    zeros.extend((0..self.facts[at].lanes).map(|lane| OpenZero { at, lane }));
                }
            }
        }
        zeros
    }

    fn may_be_zero(&self, at: NodeIndex) -> bool {
        match self.arena.value(self.values[at]) {
            Some(value) => value.bits & !Value::sign_bit(value.scalar) == 0,
            None => true,
        }
    }

    /// Whether the opcode at `at` may turn the sign of a zero at this source into more than the sign of a zero, as a
    /// division does with its divisor.
    fn shows_zero_sign(&self, at: NodeIndex, position: usize) -> bool {
        let operands = &self.operands[at];
        let definition = self
            .arena
            .walk_until(&[self.values[at]], |id| operands.contains(&id));
        for id in definition {
            let op = self.arena.op(id);
            for (place, &arg) in self.arena.args(id).iter().enumerate() {
                // A value from inside the definition may have its sign from any source.
                let may_be_source = arg == operands[position] || !operands.contains(&arg);
                if may_be_source && op.shows_zero_sign(place, self.arena.scalar(arg)) {
                    return true;
                }
            }
        }
        false
    }

    /// `value`, with the zeros of `other` in the lanes where both are zero.
    fn with_zeros_of(&mut self, value: Id, other: Id) -> Id {
        let are_equal = self.arena.apply(Op::Eq, &[value, other]);
        self.arena.apply(Op::Select, &[are_equal, other, value])
    }
}

/// The zeros whose bits are set in `count`.
fn subset(zeros: &[OpenZero], count: usize) -> Vec<OpenZero> {
    let chosen = (0..zeros.len()).filter(|bit| (count >> bit) & 1 == 1);
    chosen.map(|bit| zeros[bit]).collect()
}
