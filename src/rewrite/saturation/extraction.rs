//! Extraction: chooses the cheapest form of each class of an e-graph.
//!
//! A part that stands twice is computed once, so the cost of a form is over the set of its classes, and not over its
//! tree: `t * t` costs one product more than `t`. The cheapest choice by that measure is NP-hard to find. This is the
//! greedy one, where each class chooses for itself from the leaves up, so it may miss sharing between two classes.

use super::node::{Class, ENode};
use crate::ir::{Arena, Id, Ids, Op};
use crate::rewrite::costs::Costs;
use egg::{CostFunction, EGraph, Extractor, RecExpr};
use rustc_hash::FxHashMap;
use std::cmp::Ordering;
use std::rc::Rc;

/// What one unit of the cost table weighs. Even what is free weighs a little, so that no choice can lead in a circle.
const UNIT: u64 = 1024;
const FREE_WEIGHT: u64 = 1;
const VARIABLE_WEIGHT: u64 = 2;
const OPERATION_WEIGHT: u64 = 3;

pub struct Cheapest {
    /// The cheapest form of each class, in the arena.
    pub forms: FxHashMap<Class, Id>,
    /// That of the root, in egg's terms.
    pub root: RecExpr<ENode>,
}

impl Cheapest {
    pub fn extract(
        graph: &EGraph<ENode, ()>,
        root: Class,
        arena: &mut Arena,
        costs: Costs,
    ) -> Cheapest {
        let extractor = Extractor::new(graph, Pricing { graph, costs });
        let mut forms = FxHashMap::<Class, Id>::default();
        let mut pending: Vec<Class> = graph.classes().map(|class| class.id).collect();
        while let Some(&class) = pending.last() {
            let node = extractor.find_best_node(class);
            let waiting = pending.len();
            pending.extend(
                node.operands
                    .iter()
                    .filter(|operand| !forms.contains_key(operand)),
            );
            if pending.len() == waiting {
                let operands: Ids = node.operands.iter().map(|operand| forms[operand]).collect();
                forms.insert(class, node.build(arena, &operands));
                pending.pop();
            }
        }
        let (_, root) = extractor.find_best(root);
        Cheapest { forms, root }
    }

    /// The cheapest form of each operand of `node`.
    pub fn operands(&self, node: &ENode) -> Ids {
        node.operands
            .iter()
            .map(|operand| self.forms[operand])
            .collect()
    }
}

/// A cost in which a shared part counts once. Only the total is compared.
#[derive(Clone, Debug)]
struct SharedCost {
    total: u64,
    /// The classes that it is over, each with its own weight.
    parts: Rc<[(Class, u64)]>,
}

impl PartialEq for SharedCost {
    fn eq(&self, other: &SharedCost) -> bool {
        self.total == other.total
    }
}

impl PartialOrd for SharedCost {
    fn partial_cmp(&self, other: &SharedCost) -> Option<Ordering> {
        self.total.partial_cmp(&other.total)
    }
}

struct Pricing<'a> {
    graph: &'a EGraph<ENode, ()>,
    costs: Costs,
}

impl Pricing<'_> {
    /// The weight of `node` without its operands.
    fn weight(&self, node: &ENode) -> u64 {
        if node.op == Op::Var {
            return VARIABLE_WEIGHT;
        }
        let Some(&first) = node.operands.first() else {
            return FREE_WEIGHT;
        };
        let from = self.graph[first].nodes[0].ty.scalar;
        let is_sign_cast =
            node.op == Op::Cast && from.is_int() && from.signed() == node.ty.scalar.signed();
        if is_sign_cast || matches!(node.op, Op::Splat | Op::Bitcast) {
            return FREE_WEIGHT;
        }
        OPERATION_WEIGHT + UNIT * self.costs.of_operation(node.op, node.ty.scalar)
    }
}

impl CostFunction<ENode> for Pricing<'_> {
    type Cost = SharedCost;

    fn cost<C: FnMut(Class) -> SharedCost>(&mut self, node: &ENode, mut cost_of: C) -> SharedCost {
        let mut parts = Vec::new();
        for &operand in &node.operands {
            parts.extend_from_slice(&cost_of(operand).parts);
        }
        parts.sort_unstable();
        parts.dedup_by_key(|(class, _)| *class);
        if let Some(class) = self.graph.lookup(node.clone()) {
            parts.push((class, self.weight(node)));
        }
        SharedCost {
            total: parts.iter().map(|(_, weight)| weight).sum(),
            parts: parts.into(),
        }
    }
}
