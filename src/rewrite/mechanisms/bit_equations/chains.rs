//! Equations in a chain of `&&`. A chain of `||` is read as one of `&&` on the opposites, by De Morgan's law.

use super::{breach_text, has_bitwise_operand, write};
use crate::ir::{Op, Scalar};
use crate::rewrite::mechanisms::common::Shared;
use crate::rewrite::mechanisms::common::bitwise::Inputs;
use crate::rewrite::mechanisms::common::chains::{Chain, MOST_PAIRED, Pair};
use crate::rewrite::mechanisms::common::equation::Equation;
use crate::rewrite::workspace::{Proposal, Site, Workspace};
use crate::rule::View;

pub fn merge(work: &mut Workspace, site: Site) -> Option<Proposal> {
    if work.arena.scalar(site.node) != Scalar::Bool {
        return None;
    }
    let chain = Chain::at(work, site, Shared::KeptWhole)?;
    if chain.len() > MOST_PAIRED {
        return None;
    }
    chain
        .pairs()
        .find_map(|pair| merge_pair(work, site, &chain, pair))
}

fn merge_pair(work: &mut Workspace, site: Site, chain: &Chain, pair: Pair) -> Option<Proposal> {
    let arena = &work.arena;
    let nodes = chain.get(pair);
    if !nodes.iter().any(|&node| has_bitwise_operand(arena, node)) {
        return None;
    }
    let mut inputs = Inputs::default();
    let first = Equation::read(arena, nodes[0], &mut inputs)?;
    let second = Equation::read(arena, nodes[1], &mut inputs)?;
    let [ty, other_type] = nodes.map(|node| arena.ty(arena.arg(node, 0)));
    if ty.scalar.signed() != other_type.scalar.signed() {
        return None;
    }

    let is_conjunction = View::of(chain.op).op == Op::And;
    let wants_equal = |equation: Equation| equation.holds_if_equal == is_conjunction;
    let never = work
        .arena
        .int(ty.with(Scalar::Bool), (!is_conjunction).into());
    let merged = match (wants_equal(first), wants_equal(second)) {
        (true, true) => {
            let difference = first.difference | second.difference;
            write(
                work,
                &inputs,
                Equation {
                    difference,
                    ..first
                },
                ty,
            )
        }
        (true, false) if second.follows_without(first.difference) => never,
        (false, true) if first.follows_without(second.difference) => never,
        (false, false) if first.follows_without(second.difference) => nodes[0],
        (false, false) if second.follows_without(first.difference) => nodes[1],
        _ => return None,
    };

    let after = chain.with_merged(work, pair, merged);
    Some(work.if_smaller(site, after)?.noting(work, |work| {
        let [first_text, second_text] = nodes.map(|node| work.text(node));
        let [first, second] = [first, second].map(|own| breach_text(work, &inputs, own.difference));
        format!(
            "The sides of {first_text} differ if {first}, and those of {second_text} if {second}."
        )
    }))
}
