//! Builds what a search asks besides its shape: `#`, helpers, flags and the driver's options.
//!
//! The prover and the optimizer need different parts. Of `('imul(is_used_once)', a, '#b(is_odd)')`, the prover may
//! assume that `b` is odd. The optimizer has to check that too, and also that `b` is a constant and that the product
//! has one use.

use super::builder::Builder;
use super::logic::{all_lanes, any_lane, conjunction, disjunction, negation};
use super::templates;
use crate::diagnostic::Result;
use crate::ir::{Arena, Id, Op, Type};
use crate::mesa::nir::helpers::IS_ANY_LANE_NAN;
use crate::mesa::nir::{Base, Flag, Helper};
use crate::mesa::notation::{Formula, NodeIndex};

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// Only what is about values, and so bears on the rule's truth.
    Proving,
    /// All that has to hold for the rule to fire.
    Matching,
}

impl Builder<'_> {
    /// The conditions on the nodes of the search.
    pub fn conditions(&mut self, purpose: Purpose) -> Result<Vec<Id>> {
        let mut conditions = Vec::new();
        for at in 0..=self.transform.search {
            if self.facts[at].is_tested {
                conditions.extend(self.variable_conditions(at, purpose)?);
            } else if self.facts[at].opcode.is_some() && purpose == Purpose::Matching {
                conditions.extend(self.flag_conditions(at)?);
            }
        }
        Ok(conditions)
    }

    fn variable_conditions(&mut self, at: NodeIndex, purpose: Purpose) -> Result<Vec<Id>> {
        let node = &self.transform.nodes[at];
        let must_be_constant =
            node.is_constant() || node.helpers().any(|helper| helper.needs_constant);
        let variable = self.variable(at);

        // Any value can be a constant. The prover would take `const(a)` for one more input, and waste trials on it.
        let is_constant = if must_be_constant && purpose == Purpose::Proving {
            self.arena.int(Type::BOOL, 1)
        } else {
            self.arena.node(Op::IsConst, Type::BOOL, &[variable])
        };

        let mut conditions = Vec::new();
        if must_be_constant {
            conditions.push(is_constant);
        }
        for helper in node.helpers() {
            if purpose == Purpose::Matching || !helper.is_about_shape() {
                conditions.push(self.helper_condition(at, helper, is_constant)?);
            }
        }
        Ok(conditions)
    }

    /// `is_constant` takes the place of any `const(a)` in the helper's test. That question is about the variable
    /// itself, and not about the conversion through which the test reads it.
    fn helper_condition(&mut self, at: NodeIndex, helper: &Helper, is_constant: Id) -> Result<Id> {
        let test = helper.test(self.facts[at].used_as);
        let tested = if helper.is_about_shape() {
            self.variable(at)
        } else {
            self.read_as(at, test.base)
        };

        let holds = templates::build(&mut self.arena, test.text, &[tested])?;
        let holds = self
            .arena
            .transform(holds, |arena, _, id| match arena.op(id) {
                Op::IsConst => is_constant,
                _ => id,
            });
        if *helper == IS_ANY_LANE_NAN {
            Ok(any_lane(&mut self.arena, holds))
        } else {
            Ok(all_lanes(&mut self.arena, holds))
        }
    }

    fn flag_conditions(&mut self, at: NodeIndex) -> Result<Vec<Id>> {
        let node = &self.transform.nodes[at];
        let mut conditions = Vec::new();

        // No operation of pleat's makes this promise, so analysis has to show that it is kept.
        if node.has(Flag::NoUnsignedWrap) {
            let wrapping_lanes = self.wraps(at, Base::Uint)?;
            let wraps = any_lane(&mut self.arena, wrapping_lanes);
            conditions.push(negation(&mut self.arena, wraps));
        }

        let operation = self.arena.under_sign_casts(self.values[at]);
        for flag in node.flags() {
            conditions.push(templates::build(
                &mut self.arena,
                flag.test(),
                &[operation],
            )?);
        }
        Ok(conditions)
    }
}

/// A formula over the driver's options, as a condition over pleat's.
pub fn option_condition(arena: &mut Arena, formula: &Formula) -> Id {
    match formula {
        Formula::Option(name) => {
            let name = arena.intern(name);
            arena.detailed(Op::OptionIsOn, Type::BOOL, name, &[])
        }
        Formula::Not(inner) => {
            let inner = option_condition(arena, inner);
            negation(arena, inner)
        }
        Formula::All(parts) => {
            let parts = option_conditions(arena, parts);
            conjunction(arena, parts).unwrap_or_else(|| arena.int(Type::BOOL, 1))
        }
        Formula::Any(parts) => {
            let parts = option_conditions(arena, parts);
            disjunction(arena, parts).unwrap_or_else(|| arena.int(Type::BOOL, 0))
        }
    }
}

fn option_conditions(arena: &mut Arena, formulas: &[Formula]) -> Vec<Id> {
    let mut conditions = Vec::new();
    for formula in formulas {
        conditions.push(option_condition(arena, formula));
    }
    conditions
}
