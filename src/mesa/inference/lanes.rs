//! Infers how many lanes of each node NIR reads.
//!
//! An opcode such as `fneg` works lane by lane, so the instruction at a rule's root may have any number of lanes, and
//! passes that number down to its sources. An opcode such as `vec2` or `fdot3` fixes its own. Where a rule mixes the two,
//! its truth depends on the root's lanes: `(('fneg', ('vec2', a, b)), ('fneg', a))` is right if the `fneg` reads one
//! lane of the pair, and wrong if it reads both. Where it does not mix them, one lane stands for any number.

use super::{NodeFacts, source_ports};
use crate::diagnostic::{Diagnostic, Result, counted};
use crate::mesa::nir::helpers::IS_ANY_LANE_NAN;
use crate::mesa::notation::{NodeIndex, Transform};
use crate::rule::Dialect;

/// The numbers of lanes that an instruction may have.
const LANE_COUNTS: [u8; 7] = [1, 2, 3, 4, 5, 8, 16];

/// `facts` with the lanes filled in, once for each number of lanes at the root that can match and may matter. The
/// first is the one that the rule was written for.
pub fn choices(
    transform: &Transform,
    facts: &[NodeFacts],
    dialect: &Dialect,
) -> Result<Vec<Vec<NodeFacts>>> {
    let mut choices = Vec::new();
    for lanes in root_lane_counts(transform, facts) {
        choices.push(with_lanes(transform, facts, lanes));
    }
    for at in 0..facts.len() {
        check_swizzle(transform, &choices[0], at)?;
    }
    choices.retain(|facts| can_match(transform, facts, dialect));
    Ok(choices)
}

/// The lanes that the search gives the variable at `at`: those of its first use.
pub fn matched_lanes(transform: &Transform, facts: &[NodeFacts], at: NodeIndex) -> Option<u8> {
    let binder = transform.binder_of(at)?;
    Some(facts[binder].lanes)
}

/// The lanes that the operation at `at` has to offer, if its opcode fixes them. A swizzle picks one.
fn fixed_lanes(transform: &Transform, facts: &[NodeFacts], at: NodeIndex) -> Option<u8> {
    let lanes = facts[at].opcode?.result.lanes?;
    if transform.nodes[at].swizzle.is_empty() {
        Some(lanes)
    } else {
        Some(1)
    }
}

fn root_lane_counts(transform: &Transform, facts: &[NodeFacts]) -> Vec<u8> {
    if let Some(lanes) = fixed_lanes(transform, facts, transform.search) {
        return vec![lanes];
    }

    // The root can read no more lanes than a vector under it has, and the rule is written for all of those.
    let follows_root = nodes_following_root(transform, facts);
    let narrowest_vector = (0..=transform.search)
        .filter(|&at| follows_root[at])
        .filter_map(|at| fixed_lanes(transform, facts, at))
        .min();
    if let Some(most) = narrowest_vector {
        let widest_first = LANE_COUNTS.into_iter().rev();
        return widest_first.filter(|&lanes| lanes <= most).collect();
    }

    let mut followers = (0..facts.len()).filter(|&at| follows_root[at]);
    if followers.any(|at| mixes_lanes(transform, facts, &follows_root, at)) {
        LANE_COUNTS.to_vec()
    } else {
        vec![1]
    }
}

/// For each node, whether as many lanes of it are read as the root has.
fn nodes_following_root(transform: &Transform, facts: &[NodeFacts]) -> Vec<bool> {
    let mut follows_root = vec![true; facts.len()];
    for (at, node) in transform.nodes.iter().enumerate().rev() {
        if let Some(opcode) = facts[at].opcode {
            for (source, port) in source_ports(node, opcode) {
                follows_root[source] = follows_root[at] && port.lanes.is_none();
            }
        }
    }
    follows_root
}

/// Whether the node at `at`, which follows the root, treats some lanes differently from others.
fn mixes_lanes(
    transform: &Transform,
    facts: &[NodeFacts],
    follows_root: &[bool],
    at: NodeIndex,
) -> bool {
    let node = &transform.nodes[at];
    if let Some(name) = node.variable_name() {
        let mut uses =
            (0..facts.len()).filter(|&other| transform.nodes[other].variable_name() == Some(name));
        if uses.any(|other| !follows_root[other]) {
            return true;
        }
    }
    !node.swizzle.is_empty()
        || node.has_helper(&IS_ANY_LANE_NAN)
        || fixed_lanes(transform, facts, at).is_some()
}

/// Passes the root's number of lanes down both sides.
fn with_lanes(transform: &Transform, facts: &[NodeFacts], root_lanes: u8) -> Vec<NodeFacts> {
    let mut facts = facts.to_vec();
    facts[transform.search].lanes = root_lanes;
    facts[transform.replacement()].lanes = root_lanes;
    for (at, node) in transform.nodes.iter().enumerate().rev() {
        if let Some(opcode) = facts[at].opcode {
            for (source, port) in source_ports(node, opcode) {
                facts[source].lanes = port.lanes.unwrap_or(facts[at].lanes);
            }
        }
    }
    facts
}

/// Whether NIR's matcher can match the search with these lanes.
fn can_match(transform: &Transform, facts: &[NodeFacts], dialect: &Dialect) -> bool {
    for at in 0..=transform.search {
        let read = facts[at].lanes;
        let has_too_few = fixed_lanes(transform, facts, at).is_some_and(|lanes| lanes < read);
        let differs_from_first_use =
            matched_lanes(transform, facts, at).is_some_and(|lanes| lanes != read);
        if has_too_few || (differs_from_first_use && dialect.tests_every_use) {
            return false;
        }
    }
    true
}

/// Checks that a swizzle at `at` picks only lanes that are there.
fn check_swizzle(transform: &Transform, facts: &[NodeFacts], at: NodeIndex) -> Result<()> {
    let node = &transform.nodes[at];
    let Some(&highest) = node.swizzle.iter().max() else {
        return Ok(());
    };
    let available = match facts[at].opcode {
        Some(opcode) => opcode.result.lanes,
        None => matched_lanes(transform, facts, at),
    };

    let message = match available {
        Some(lanes) if highest < lanes => return Ok(()),
        Some(lanes) => {
            let lanes = counted(lanes.into(), "lane");
            format!("the swizzle reads past the {lanes} that the search gives it")
        }
        None => {
            let opcode = node.opcode_name().unwrap_or_default();
            format!("`{opcode}` works lane by lane, so it has no swizzle")
        }
    };
    Err(Diagnostic::new(node.span, message))
}
