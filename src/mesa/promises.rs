//! What NIR leaves undefined in a rule, and what the marks on its instructions promise.
//!
//! A mark binds the one instruction that has it. `flt(nnan)` promises that its own sources are not NaN, and says nothing
//! of those of the `flt` beside it. `fmul(nsz)` lets its own zeros have either sign.

use super::building::{Builder, join};
use super::opcodes::{Opcode, undefined_when};
use super::templates;
use super::transform::{At, Base};
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::{Id, Op, Scalar, Value};
use crate::prove::negated_where_zero;

/// Each doubles the values that the search stands for.
const MOST_OPEN_ZEROS: usize = 6;

/// Gives the conditions under which the operation at a node has a fault of its own.
type OwnFaults<'a> = fn(&mut Builder<'a>, At, &'static Opcode) -> Result<Vec<Id>>;

impl<'a> Builder<'a> {
    /// Whether the side at `root` is undefined for every input, as the fourth byte of a 16-bit value is.
    pub fn is_illegal(&mut self, root: At) -> Result<bool> {
        Ok(self
            .undefined(root)?
            .is_some_and(|when| self.arena.int_value(when).is_some()))
    }

    /// When the side at `root` rests on a result that NIR leaves undefined, if it ever does.
    pub fn undefined(&mut self, root: At) -> Result<Option<Id>> {
        let lanes = self.faulty_lanes(root, |builder, at, opcode| {
            let condition = undefined_when(&builder.function(at, opcode));
            condition
                .map(|text| templates::build(&mut builder.arena, text, &builder.operands[at]))
                .into_iter()
                .collect()
        })?;
        Ok(lanes.map(|lanes| self.over_lanes(Op::Any, lanes)))
    }

    /// That each instruction which the search's value rests on keeps what its marks promise.
    pub fn marks_are_kept(&mut self) -> Result<Option<Id>> {
        let Some(lanes) = self.faulty_lanes(self.transform.search, Builder::broken_marks)? else {
            return Ok(None);
        };
        let is_broken = self.over_lanes(Op::Any, lanes);
        Ok(Some(self.arena.apply(Op::Not, &[is_broken])))
    }

    /// The lanes of the node at `at` that rest on a fault. The arm that a `bcsel` leaves out passes none on.
    fn faulty_lanes(&mut self, at: At, own_faults: OwnFaults<'a>) -> Result<Option<Id>> {
        let Some(opcode) = self.facts[at].opcode else {
            return Ok(None);
        };
        let mut causes = Vec::new();
        for (position, &source) in self.transform.nodes[at].sources().iter().enumerate() {
            let Some(mut cause) = self.faulty_lanes(source, own_faults)? else {
                continue;
            };
            if opcode.name == "bcsel" && position > 0 {
                let chosen = if position == 1 { "a && b" } else { "!a && b" };
                cause = templates::build(&mut self.arena, chosen, &[self.operands[at][0], cause])?;
            }
            causes.push(cause);
        }
        causes.extend(own_faults(self, at, opcode)?);
        for cause in &mut causes {
            if !opcode.is_lanewise() {
                *cause = self.over_lanes(Op::Any, *cause);
            }
            *cause = self.arena.broadcast(*cause, self.facts[at].lanes);
        }
        Ok(join(&mut self.arena, Op::LogicOr, causes)
            .filter(|&cause| self.arena.int_value(cause) != Some(0)))
    }

    fn broken_marks(&mut self, at: At, opcode: &'static Opcode) -> Result<Vec<Id>> {
        let node = &self.transform.nodes[at];
        let read = self.operands[at]
            .iter()
            .zip(&opcode.sources)
            .filter(|(_, port)| port.base == Some(Base::Float));
        let mut floats: Vec<Id> = read.map(|(&operand, _)| operand).collect();
        floats.extend(Some(self.values[at]).filter(|_| self.gives_float(at)));
        let mut faults = Vec::new();
        for (_, test) in [("nnan", "isnan(a)"), ("ninf", "isinf(a)")]
            .into_iter()
            .filter(|(mark, _)| node.has(mark))
        {
            for &float in &floats {
                faults.push(templates::build(&mut self.arena, test, &[float])?);
            }
        }
        for (mark, base) in [
            ("no_signed_wrap", Base::Int),
            ("no_unsigned_wrap", Base::Uint),
        ] {
            if node.has(mark) {
                faults.push(self.wraps(at, base)?);
            }
        }
        Ok(faults)
    }

    fn gives_float(&self, at: At) -> bool {
        self.facts[at].opcode.is_some() && self.arena.scalar(self.values[at]).is_float()
    }

    /// The lanes in which the true result of the operation at `at`, on integers read as `base`, does not fit.
    pub fn wraps(&mut self, at: At, base: Base) -> Result<Id> {
        let node = &self.transform.nodes[at];
        let test = match (node.opcode().unwrap_or_default(), base) {
            ("iadd", Base::Uint) => "a > ~b",
            ("iadd", _) => "add_sat(a, b) != a + b",
            ("isub", Base::Uint) => "a < b",
            ("isub", _) => "sub_sat(a, b) != a - b",
            ("imul" | "amul", Base::Uint) => "mulhi(a, b) != 0",
            ("imul" | "amul", _) => "mulhi(a, b) != (a * b) >> (bitwidth(a) - 1)",
            ("ishl", _) => "(a << b) >> b != a",
            ("ineg", Base::Uint) => "a != 0",
            ("ineg" | "iabs", Base::Int) => "a == minval(a)",
            (name, _) => {
                return Err(Diagnostic::new(
                    node.span,
                    format!("pleat has no model of wrapping in `{name}`"),
                ));
            }
        };
        let operands: Vec<Id> = node
            .sources()
            .iter()
            .map(|&source| self.read_as(source, base))
            .collect();
        templates::build(&mut self.arena, test, &operands)
    }

    /// The other values that `nsz` lets the search take. `compared` reads the search's root as the claim does.
    pub fn with_other_zeros(
        &mut self,
        right: Id,
        compared: impl Fn(&mut Self) -> Id,
    ) -> Result<Vec<Id>> {
        let search = self.transform.search;
        let zeros = self.open_zeros();
        if zeros.len() > MOST_OPEN_ZEROS {
            let message = format!(
                "its `nsz` marks leave more than the limit of {MOST_OPEN_ZEROS} zeros open"
            );
            return Err(Diagnostic::new(self.transform.nodes[search].span, message));
        }
        let plain = self.values.clone();
        let mut alternatives = Vec::new();
        for choice in usize::from(!self.ignores_zero_sign(search))..1 << zeros.len() {
            for at in 0..=search {
                self.rebuild(at)?;
                let is_negated = |lane: u8| {
                    (0..zeros.len()).any(|own| zeros[own] == (at, lane) && choice >> own & 1 == 1)
                };
                let lanes: Vec<bool> = (0..self.facts[at].lanes).map(is_negated).collect();
                if lanes.contains(&true) {
                    let float = self.read_as(at, Base::Float);
                    self.values[at] = negated_where_zero(&mut self.arena, float, float, &lanes);
                }
            }
            let value = compared(self);
            alternatives.push(if self.ignores_zero_sign(search) {
                self.with_zeros_of(value, right)
            } else {
                value
            });
            self.values.clone_from(&plain);
        }
        Ok(alternatives)
    }

    fn ignores_zero_sign(&self, at: At) -> bool {
        let node = &self.transform.nodes[at];
        self.gives_float(at)
            && (node.has("nsz")
                || (at == self.transform.search && node.has("is_only_used_as_float_nsz")))
    }

    /// Each lane below the root whose zero may have either sign, where that can change more than the sign of a zero.
    fn open_zeros(&self) -> Vec<(At, u8)> {
        let mut zeros = Vec::new();
        for (user, node) in self.transform.searched().iter().enumerate() {
            let ports = self.facts[user]
                .opcode
                .into_iter()
                .flat_map(|opcode| &opcode.sources);
            for (position, (&source, port)) in node.sources().iter().zip(ports).enumerate() {
                let is_open = self.ignores_zero_sign(source)
                    || (node.has("nsz") && port.base == Some(Base::Float));
                let value = self.arena.value(self.values[source]);
                let may_be_zero =
                    value.is_none_or(|value| value.bits & !Value::sign_bit(value.scalar) == 0);
                let is_absorbed =
                    self.ignores_zero_sign(user) && !self.shows_zero_sign(user, position);
                if is_open && may_be_zero && !is_absorbed {
                    zeros.extend((0..self.facts[source].lanes).map(|lane| (source, lane)));
                }
            }
        }
        zeros
    }

    /// Whether the opcode at `at`, written out, may turn a zero's sign at this source into more than a zero's sign.
    fn shows_zero_sign(&self, at: At, position: usize) -> bool {
        let (arena, operands) = (&self.arena, &self.operands[at]);
        let own = arena.walk_until(&[self.values[at]], |id| operands.contains(&id));
        let mut shown = own
            .into_iter()
            .filter_map(|id| Some(arena.arg(id, arena.op(id).shows_zero_sign()?)));
        shown.any(|id| id == operands[position] || !operands.contains(&id))
    }

    /// `value`, with the zeros of `other` in the lanes where both are zero.
    fn with_zeros_of(&mut self, value: Id, other: Id) -> Id {
        let are_equal = self.arena.apply(Op::Eq, &[value, other]);
        self.arena.apply(Op::Select, &[are_equal, other, value])
    }

    /// That each conversion for which `is_wanted` holds, and that could lose something, gives back what it was given.
    pub fn lossless(&mut self, is_wanted: impl Fn(&Opcode) -> bool) -> Result<Option<Id>> {
        let mut conditions = Vec::new();
        for at in 0..=self.transform.search {
            if !self.facts[at]
                .opcode
                .is_some_and(|opcode| opcode.is_conversion() && is_wanted(opcode))
            {
                continue;
            }
            let (from, to) = (self.operands[at][0], self.values[at]);
            let (source, target) = (self.arena.scalar(from), self.arena.scalar(to));
            if source.is_float() == target.is_float() && source.bits() <= target.bits() {
                continue;
            }
            // A rule may widen the result again with either sign.
            let test = format!(
                "{source}(b) == a{}",
                if source.is_int() && target.is_int() {
                    " && signed(b) >= 0"
                } else {
                    ""
                }
            );
            let holds = templates::build(
                &mut self.arena,
                if target == Scalar::Bool {
                    "false"
                } else {
                    &test
                },
                &[from, to],
            )?;
            conditions.push(self.over_lanes(Op::All, holds));
        }
        Ok(join(&mut self.arena, Op::LogicAnd, conditions))
    }
}
