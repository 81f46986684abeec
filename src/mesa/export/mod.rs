//! Writes pleat's expressions and rules as Mesa's tuples, for `:nir`.
//!
//! `a - b + b => a` on integers becomes `(('iadd', ('isub', a, b), b), a)`. Each typing of the rule is first written
//! with its sizes, as `'a@32'`. The sizes are then dropped if the typings cover all that NIR would allow without them.

mod conditions;
mod opcodes;
mod writer;

use super::inference::infer;
use super::nir::Mark;
use super::notation::Transform;
use super::triage::Marking;
use crate::eval;
use crate::ir::{Arena, Assumption, Assumptions, Id};
use crate::rule::{Dialect, TypedClaim};
use writer::Writer;

/// The error says what NIR cannot express.
type Result<T> = std::result::Result<T, String>;

/// A claim, as Mesa's rules.
pub struct Exported {
    pub rules: Vec<Transform>,
    /// Why some of the claim's types are left out, if any are.
    pub obstacle: Option<String>,
}

/// An expression as one tuple.
pub fn expression(arena: &Arena, root: Id) -> Result<String> {
    let mut writer = Writer::new(arena);
    let root = writer.write(root)?;
    Ok(writer.transform.text(root))
}

/// A claim as rules: one for each set of its typings that NIR can say in one.
pub fn claim(typings: &[TypedClaim], assuming: Assumptions) -> Result<Exported> {
    let mut sized_rules = Vec::new();
    let mut obstacle = None;
    for typing in typings {
        match sized_rule(typing, assuming) {
            Ok(rule) => sized_rules.extend(rule),
            Err(error) => obstacle = obstacle.or(Some(error)),
        }
    }
    if sized_rules.is_empty() {
        return Err(obstacle.unwrap_or_else(|| "its condition is false at every type".to_owned()));
    }

    let mut rules = Vec::new();
    for sized in &sized_rules {
        let rule = generalized(sized, &sized_rules).unwrap_or_else(|| sized.clone());
        if !rules.contains(&rule) {
            rules.push(rule);
        }
    }
    Ok(Exported { rules, obstacle })
}

/// `rule` without its sizes, if it is among the `claimed` rules at each size that NIR would then allow.
fn generalized(rule: &Transform, claimed: &[Transform]) -> Option<Transform> {
    let mut general = rule.clone();
    for node in &mut general.nodes {
        node.size = None;
    }

    // pleat has no integers of one bit, so a claim about integers is not expected to cover those.
    let has_booleans = rule.nodes.iter().any(|node| node.size == Some(1));
    for sizes in infer(&general, &Dialect::default()).ok()?.sizings {
        let is_of_one_bit_integers = sizes.contains(&1) && !has_booleans;
        if !is_of_one_bit_integers && !claimed.contains(&resized(rule, &sizes)) {
            return None;
        }
    }
    Some(general)
}

/// `rule`, with these sizes in place of those that it writes.
fn resized(rule: &Transform, sizes: &[u32]) -> Transform {
    let mut resized = rule.clone();
    for (node, &size) in resized.nodes.iter_mut().zip(sizes) {
        if node.size.is_some() {
            node.size = Some(size);
        }
    }
    resized
}

/// One typing as a rule. `None` where the types alone make its condition false.
fn sized_rule(claim: &TypedClaim, assuming: Assumptions) -> Result<Option<Transform>> {
    let mut writer = Writer::new(&claim.arena);
    writer.transform.search = writer.write(claim.left)?;
    writer.write(claim.right)?;
    if writer.transform.search_root().opcode_name().is_none() {
        return Err("a search in NIR starts with an opcode".to_owned());
    }
    let mut rule = marked(writer.transform, assuming)?;

    let mut arena = claim.arena.clone();
    let parts = claim
        .condition
        .map(|condition| conditions::conjuncts(&arena, condition));
    let mut open_conditions = Vec::new();
    for part in parts.into_iter().flatten() {
        let part = eval::fold_all(&mut arena, part);
        match arena.int_value(part) {
            Some(0) => return Ok(None),
            Some(_) => {}
            None => open_conditions.push(part),
        }
    }
    conditions::place(&mut rule, &writer.origins, arena, open_conditions)?;
    Ok(Some(rule))
}

/// `rule`, with the marks that stand for these assumptions.
fn marked(mut rule: Transform, assuming: Assumptions) -> Result<Transform> {
    for assumption in assuming.iter() {
        if !Mark::ALL.iter().any(|mark| mark.assumption() == assumption) {
            return Err(format!("NIR has no mark for {}", assumption.name()));
        }
    }
    if assuming.has(Assumption::RealMath) {
        rule.nodes[rule.search].add_mark(Mark::Inexact);
    }
    let others = assuming.without(Assumption::RealMath);
    Ok(Marking::everywhere(&rule, &Dialect::default(), others).applied_to(&rule))
}
