//! Turns one of Mesa's rules into a rule for pleat's optimizer.
//!
//! pleat's patterns have types and NIR's do not, so one tuple becomes many patterns. `(('ishl', a, 0), a)` gets one
//! for each size, with a signed `a` and with an unsigned one.

use super::builder::{Builder, Reading};
use super::conditions::{Purpose, option_condition};
use super::logic::conjunction;
use super::{NO_SIZE_FITS, fingerprint, infer_if_modelled};
use crate::diagnostic::{Result, excerpt};
use crate::ir::Assumptions;
use crate::mesa::inference::{Inference, NodeFacts};
use crate::mesa::nir::{Base, Trait};
use crate::mesa::notation::{Formula, Transform};
use crate::rule::{self, Dialect, Rule, RuleInfo, TypedClaim};
use crate::syntax::print;
use rustc_hash::FxHashSet;

impl Transform {
    /// The rule for the optimizer, with `info` completed. Its description is the rule as algebra. A rule that cannot
    /// fire on pleat's expressions has no patterns, and its `obstacle` says why.
    pub fn compile(&self, dialect: &Dialect, mut info: RuleInfo<'static>) -> Result<Rule> {
        let inference = infer_if_modelled(self, dialect)?;
        let options = self.options();
        let mut typings = self.typings(&inference, options.as_ref())?;

        info.assuming = self.assumptions();
        info.text = self.to_string().into();
        info.dialect = Some(dialect.clone());
        let option_names = options.iter().flat_map(Formula::names);
        info.options = option_names.map(|name| (name.to_owned(), false)).collect();
        let description = typings.first().map(|claim| algebra(claim, info.assuming));
        info.description = description.unwrap_or_default().into();

        let mut obstacle = self.obstacle(&inference.facts, options.as_ref(), &typings);
        if obstacle.is_some() {
            typings.clear();
        }
        let mut rule = rule::from_nir(typings, info);
        if obstacle.is_none() && rule.instances.is_empty() {
            obstacle = Some("once its opcodes are written out, it changes nothing".to_owned());
        }
        rule.info.obstacle = obstacle;
        Ok(rule)
    }

    /// The rule at each choice of lanes, sizes and types.
    fn typings(&self, inference: &Inference, options: Option<&Formula>) -> Result<Vec<TypedClaim>> {
        // A rule on scalars applies to vectors lane by lane anyway.
        let by_lanes = match inference.by_lanes.first() {
            Some(facts) if facts[self.search].lanes == 1 => &inference.by_lanes[..1],
            _ => &inference.by_lanes[..],
        };
        let readings = readings_to_match(&inference.facts);

        let mut typings = Vec::new();
        let mut seen = FxHashSet::default();
        for facts in by_lanes {
            for sizes in &inference.sizings {
                for &reading in &readings {
                    let mut builder = Builder::run(self, facts, sizes, reading)?;
                    if builder.is_always_undefined(self.search)?
                        || builder.is_always_undefined(self.replacement())?
                    {
                        // That comes of the sizes, so no other reading does better.
                        break;
                    }
                    let claim = builder.into_typing(options)?;
                    if seen.insert(fingerprint(&claim)) {
                        typings.push(claim);
                    }
                }
            }
        }
        Ok(typings)
    }

    /// Why the rule must not or cannot fire on pleat's expressions.
    fn obstacle(
        &self,
        facts: &[NodeFacts],
        options: Option<&Formula>,
        typings: &[TypedClaim],
    ) -> Option<String> {
        let mut searched_opcodes = facts[..=self.search]
            .iter()
            .filter_map(|facts| facts.opcode);
        if let Some(opcode) = searched_opcodes.find(|opcode| opcode.is(Trait::Relaxed)) {
            let name = opcode.name;
            return Some(format!(
                "pleat's expressions have no `{name}`, only the plain operation"
            ));
        }
        if let Some(condition) = &self.condition
            && options.is_none()
        {
            return Some(format!(
                "pleat cannot read the condition `{}`",
                excerpt(condition)
            ));
        }
        if typings.is_empty() {
            return Some(NO_SIZE_FITS.to_owned());
        }
        None
    }
}

/// With signed integers, with unsigned ones, and with floats if some value may be of any type.
fn readings_to_match(facts: &[NodeFacts]) -> Vec<Reading> {
    let unsigned = Reading {
        signedness: Base::Uint,
        ..Reading::PLAIN
    };
    let mut readings = vec![Reading::PLAIN, unsigned];
    if facts.iter().any(|facts| facts.held_as.is_none()) {
        readings.push(Reading {
            passes_floats: true,
            ..Reading::PLAIN
        });
    }
    readings
}

impl Builder<'_> {
    fn into_typing(mut self, options: Option<&Formula>) -> Result<TypedClaim> {
        let base = self.common_base();
        let left = self.read_as(self.transform.search, base);
        let right = self.read_as(self.transform.replacement(), base);

        let mut conditions = self.conditions(Purpose::Matching)?;
        if let Some(formula) = options {
            conditions.push(option_condition(&mut self.arena, formula));
        }
        let condition = conjunction(&mut self.arena, conditions);
        Ok(TypedClaim::new(self.arena, left, right, condition))
    }
}

/// A claim in the pleat language, for the user to read.
fn algebra(claim: &TypedClaim, assuming: Assumptions) -> String {
    let left = print(&claim.arena, claim.left);
    let right = print(&claim.arena, claim.right);
    let mut text = format!("{left} => {right}");
    if let Some(condition) = claim.condition {
        text += &format!(" if {}", print(&claim.arena, condition));
    }
    if !assuming.is_empty() {
        text += &format!(" assuming {assuming}");
    }
    text
}
