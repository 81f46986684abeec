//! How many lanes of each node NIR reads.
//!
//! An opcode such as `fneg` works lane by lane, so the instruction at a rule's root may have any number of lanes, and
//! passes that number down to its sources. An opcode such as `vec2` or `fdot3` fixes its own. Where a rule mixes the two,
//! its truth depends on the root's lanes: `fneg(vec2(a, b))` equals `vec2(fneg(a), b)` in one lane, and not in two.

use super::helpers::ANY_LANE;
use super::inference::Facts;
use super::transform::{At, Transform};
use crate::diagnostic::{Diagnostic, Result, counted};
use crate::rule::Dialect;

/// The numbers of lanes that an instruction may have.
const LANE_COUNTS: [u8; 7] = [1, 2, 3, 4, 5, 8, 16];

/// `facts` with the lanes filled in, once for each number of lanes at the root that matches and may matter. The first is
/// the one that the rule was written for.
pub fn choices(
    transform: &Transform,
    facts: &[Facts],
    dialect: &Dialect,
) -> Result<Vec<Vec<Facts>>> {
    let counts = root_lanes(transform, facts);
    let mut choices: Vec<Vec<Facts>> = counts
        .into_iter()
        .map(|lanes| with_lanes(transform, facts, lanes))
        .collect();
    check_swizzles(transform, &choices[0])?;
    choices.retain(|facts| can_match(transform, facts, dialect));
    Ok(choices)
}

/// The lanes that the node at `at` has of its own, if its opcode fixes them. A swizzle picks one.
fn fixed_lanes(transform: &Transform, facts: &[Facts], at: At) -> Option<u8> {
    let lanes = facts[at].opcode?.result.lanes?;
    Some(if transform.nodes[at].swizzle.is_empty() {
        lanes
    } else {
        1
    })
}

fn root_lanes(transform: &Transform, facts: &[Facts]) -> Vec<u8> {
    if let Some(lanes) = fixed_lanes(transform, facts, transform.search) {
        return vec![lanes];
    }
    // No opcode fixes 0 lanes, so that number marks the nodes that have the root's.
    let marked = with_lanes(transform, facts, 0);
    let following: Vec<At> = (0..facts.len())
        .filter(|&at| marked[at].lanes == 0)
        .collect();
    let searched = following.iter().filter(|&&at| at <= transform.search);
    if let Some(most) = searched
        .filter_map(|&at| fixed_lanes(transform, facts, at))
        .min()
    {
        return LANE_COUNTS
            .into_iter()
            .rev()
            .filter(|&lanes| lanes <= most)
            .collect();
    }
    let mixes_lanes = |&at: &At| {
        let node = &transform.nodes[at];
        let mut uses =
            (0..facts.len()).filter(|&other| transform.nodes[other].variable() == node.variable());
        let has_fixed_use = node.variable().is_some() && uses.any(|other| marked[other].lanes > 0);
        has_fixed_use
            || !node.swizzle.is_empty()
            || node.has(ANY_LANE)
            || fixed_lanes(transform, facts, at).is_some()
    };
    if following.iter().any(mixes_lanes) {
        LANE_COUNTS.to_vec()
    } else {
        vec![1]
    }
}

fn with_lanes(transform: &Transform, facts: &[Facts], root_lanes: u8) -> Vec<Facts> {
    let mut facts = facts.to_vec();
    facts[transform.search].lanes = root_lanes;
    facts[transform.replacement()].lanes = root_lanes;
    for (at, node) in transform.nodes.iter().enumerate().rev() {
        let Some(opcode) = facts[at].opcode else {
            continue;
        };
        for (&source, port) in node.sources().iter().zip(&opcode.sources) {
            facts[source].lanes = port.lanes.unwrap_or(facts[at].lanes);
        }
    }
    facts
}

/// The lanes that the search gives the variable at `at`: those of its first use.
pub fn matched_lanes(transform: &Transform, facts: &[Facts], at: At) -> Option<u8> {
    Some(facts[transform.first_use(transform.nodes[at].variable()?)?].lanes)
}

fn can_match(transform: &Transform, facts: &[Facts], dialect: &Dialect) -> bool {
    (0..=transform.search).all(|at| {
        let wanted = facts[at].lanes;
        let has_enough = fixed_lanes(transform, facts, at).is_none_or(|lanes| lanes >= wanted);
        let repeats_alike = matched_lanes(transform, facts, at).is_none_or(|lanes| lanes == wanted);
        has_enough && (repeats_alike || !dialect.tests_every_use)
    })
}

fn check_swizzles(transform: &Transform, facts: &[Facts]) -> Result<()> {
    for (at, node) in transform.nodes.iter().enumerate() {
        let Some(&highest) = node.swizzle.iter().max() else {
            continue;
        };
        let own = facts[at]
            .opcode
            .map_or(matched_lanes(transform, facts, at), |opcode| {
                opcode.result.lanes
            });
        let message = match own {
            Some(lanes) if highest < lanes => continue,
            Some(lanes) => {
                format!(
                    "the swizzle reads past the {} that the search gives it",
                    counted(lanes.into(), "lane")
                )
            }
            None => format!(
                "`{}` works lane by lane, so it has no swizzle",
                node.opcode().unwrap_or_default()
            ),
        };
        return Err(Diagnostic::new(node.span, message));
    }
    Ok(())
}
