//! Builds the conditions under which a side is undefined, breaks a promise of its flags, or loses information.
//!
//! A flag binds the one instruction that has it. In `('iand', ('flt(nnan)', a, b), ('flt', a, c))`, `a` and `b` are
//! promised not to be NaN, and `c` is not. A fault spreads from an instruction to its users, like LLVM's poison, lane by
//! lane. Only `bcsel` stops it: a fault in the arm that is not chosen does no harm.

use super::builder::Builder;
use super::logic::{all_lanes, any_lane, conjunction, disjunction};
use super::templates;
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::{Id, Op, Scalar};
use crate::mesa::nir::{Base, Flag, Opcode, Trait, partial};
use crate::mesa::notation::NodeIndex;

#[derive(Clone, Copy)]
enum Fault {
    /// NIR gives the instruction no result, as for a division by zero.
    Undefined,
    /// The instruction does what one of its flags rules out.
    BrokenPromise,
}

impl Builder<'_> {
    /// Whether the side at `root` is undefined for every input, as the fourth byte of a 16-bit value is.
    pub fn is_always_undefined(&mut self, root: NodeIndex) -> Result<bool> {
        let condition = self.undefined_when(root)?;
        // A condition that is the constant false comes as `None`.
        Ok(condition.is_some_and(|condition| self.arena.int_value(condition).is_some()))
    }

    /// When the side at `root` rests on a result that NIR leaves undefined, if it ever does.
    pub fn undefined_when(&mut self, root: NodeIndex) -> Result<Option<Id>> {
        let lanes = self.faulty_lanes(root, Fault::Undefined)?;
        Ok(lanes.map(|lanes| any_lane(&mut self.arena, lanes)))
    }

    /// That each instruction which the search's value rests on keeps the promises of its flags, if any has some.
    pub fn promises_are_kept(&mut self) -> Result<Option<Id>> {
        let Some(lanes) = self.faulty_lanes(self.transform.search, Fault::BrokenPromise)? else {
            return Ok(None);
        };
        let is_broken = any_lane(&mut self.arena, lanes);
        Ok(Some(self.arena.apply(Op::Not, &[is_broken])))
    }

    /// For each lane of the node at `at`, when it rests on such a fault. `None` if it never does.
    fn faulty_lanes(&mut self, at: NodeIndex, fault: Fault) -> Result<Option<Id>> {
        let Some(opcode) = self.facts[at].opcode else {
            return Ok(None);
        };

        let mut causes = self.faults_of_sources(at, opcode, fault)?;
        match fault {
            Fault::Undefined => causes.extend(self.own_undefinedness(at, opcode)?),
            Fault::BrokenPromise => causes.extend(self.own_broken_promises(at, opcode)?),
        }

        for cause in &mut causes {
            // An opcode such as `fdot3` carries a fault from any lane into all of its result.
            if !opcode.is_lanewise() {
                *cause = any_lane(&mut self.arena, *cause);
            }
            *cause = self.arena.broadcast(*cause, self.facts[at].lanes);
        }
        let any_cause = disjunction(&mut self.arena, causes);
        Ok(any_cause.filter(|&cause| self.arena.int_value(cause) != Some(0)))
    }

    fn faults_of_sources(
        &mut self,
        at: NodeIndex,
        opcode: &Opcode,
        fault: Fault,
    ) -> Result<Vec<Id>> {
        let mut causes = Vec::new();
        for (position, &source) in self.transform.nodes[at].sources().iter().enumerate() {
            let Some(mut cause) = self.faulty_lanes(source, fault)? else {
                continue;
            };
            if opcode.is(Trait::Selects) && position > 0 {
                let condition = self.operands[at][0];
                let when_chosen = if position == 1 { "a && b" } else { "!a && b" };
                cause = templates::build(&mut self.arena, when_chosen, &[condition, cause])?;
            }
            causes.push(cause);
        }
        Ok(causes)
    }

    fn own_undefinedness(&mut self, at: NodeIndex, opcode: &Opcode) -> Result<Option<Id>> {
        match partial::undefined_when(&self.function(at, opcode)) {
            Some(test) => templates::build(&mut self.arena, test, &self.operands[at]).map(Some),
            None => Ok(None),
        }
    }

    fn own_broken_promises(&mut self, at: NodeIndex, opcode: &Opcode) -> Result<Vec<Id>> {
        let node = &self.transform.nodes[at];
        let floats = self.floats_at(at, opcode);

        let mut faults = Vec::new();
        for (flag, test) in [(Flag::NoNan, "isnan(a)"), (Flag::NoInf, "isinf(a)")] {
            if node.has(flag) {
                for &float in &floats {
                    faults.push(templates::build(&mut self.arena, test, &[float])?);
                }
            }
        }
        if node.has(Flag::NoSignedWrap) {
            faults.push(self.wraps(at, Base::Int)?);
        }
        if node.has(Flag::NoUnsignedWrap) {
            faults.push(self.wraps(at, Base::Uint)?);
        }
        Ok(faults)
    }

    /// The floats that the operation at `at` reads and gives.
    fn floats_at(&self, at: NodeIndex, opcode: &Opcode) -> Vec<Id> {
        let mut floats = Vec::new();
        for (&operand, port) in self.operands[at].iter().zip(&opcode.sources) {
            if port.is_float() {
                floats.push(operand);
            }
        }
        if self.gives_float(at) {
            floats.push(self.values[at]);
        }
        floats
    }

    pub fn gives_float(&self, at: NodeIndex) -> bool {
        self.facts[at].opcode.is_some() && self.arena.scalar(self.values[at]).is_float()
    }

    /// The lanes in which the true result of the operation at `at`, on integers read as `base`, does not fit.
    pub fn wraps(&mut self, at: NodeIndex, base: Base) -> Result<Id> {
        let node = &self.transform.nodes[at];
        let name = node.opcode_name().unwrap_or_default();
        let Some(test) = partial::wraps_when(name, base) else {
            let message = format!("pleat has no model of wrapping in `{name}`");
            return Err(Diagnostic::new(node.span, message));
        };

        let mut operands = Vec::new();
        for &source in node.sources() {
            operands.push(self.read_as(source, base));
        }
        templates::build(&mut self.arena, test, &operands)
    }

    /// That the search's conversions lose nothing, for those that `is_wanted` picks. `None` if none of them can.
    pub fn conversions_are_lossless(
        &mut self,
        is_wanted: impl Fn(&Opcode) -> bool,
    ) -> Result<Option<Id>> {
        let mut conditions = Vec::new();
        for at in 0..=self.transform.search {
            if let Some(opcode) = self.facts[at].opcode
                && opcode.is(Trait::Numeric)
                && is_wanted(opcode)
            {
                conditions.extend(self.round_trip(self.operands[at][0], self.values[at])?);
            }
        }
        Ok(conjunction(&mut self.arena, conditions))
    }

    /// That converting `result` back gives `source` again. `None` for a widening, of which that always holds.
    fn round_trip(&mut self, source: Id, result: Id) -> Result<Option<Id>> {
        let from = self.arena.scalar(source);
        let to = self.arena.scalar(result);
        if from.is_float() == to.is_float() && from.bits() <= to.bits() {
            return Ok(None);
        }

        let test = if to == Scalar::Bool {
            "false".to_owned()
        } else if from.is_int() && to.is_int() {
            // A rule may widen the result again with either sign.
            format!("{from}(b) == a && signed(b) >= 0")
        } else {
            format!("{from}(b) == a")
        };
        let holds = templates::build(&mut self.arena, &test, &[source, result])?;
        Ok(Some(all_lanes(&mut self.arena, holds)))
    }
}
