//! Works out what a rule leaves unsaid.
//!
//! `(('fneg', ('fneg', a)), a)` names no type. It stands for floats of 16, 32 and 64 bits, and for vectors of them.
//! Inference looks up each opcode, and then finds for each node its possible sizes (`sizes.rs`), the lanes of it that
//! are read (`lanes.rs`), and whether pleat should hold its bits as a float or an integer (`bases.rs`).

mod bases;
mod lanes;
mod sizes;
mod union_find;
mod validation;

pub use lanes::matched_lanes;

use super::nir::{Base, Opcode, Port};
use super::notation::{Node, NodeIndex, Transform};
use crate::diagnostic::Result;
use crate::rule::Dialect;
use sizes::SizeClasses;

/// What is known of one node.
#[derive(Clone, Copy, Default)]
pub struct NodeFacts {
    pub opcode: Option<&'static Opcode>,
    /// How its user reads it. `None` for a root, and for bits that are only passed on.
    pub used_as: Option<Base>,
    /// For a variable, whether NIR looks at its `#` and its helpers at this use.
    pub is_tested: bool,
    /// How many lanes of it are read.
    pub lanes: u8,
    /// The first of the nodes that must have the same size as this one.
    pub size_class: NodeIndex,
    /// What pleat holds its bits as, if anything says: `Float`, `Bool`, or `Int` for an integer of either sign.
    pub held_as: Option<Base>,
    /// `Int` or `Uint`, if an opcode of the search cares about the sign of some value in its size class.
    pub signedness: Option<Base>,
}

pub struct Inference {
    /// The facts of each node, with one lane everywhere.
    pub facts: Vec<NodeFacts>,
    /// The facts with their lanes, for each number of lanes that the root may have.
    pub by_lanes: Vec<Vec<NodeFacts>>,
    /// For each legal choice of sizes, the size of each node.
    pub sizings: Vec<Vec<u32>>,
}

/// Fails for a rule that NIR would refuse, or that names something which pleat does not know.
pub fn infer(transform: &Transform, dialect: &Dialect) -> Result<Inference> {
    let mut facts = local_facts(transform, dialect)?;

    let size_classes = SizeClasses::unify(transform, &facts, dialect)?;
    for (at, node_facts) in facts.iter_mut().enumerate() {
        node_facts.size_class = size_classes.class_of(at);
    }
    bases::choose(transform, &mut facts);

    let by_lanes = lanes::choices(transform, &facts, dialect)?;
    let sizings = size_classes.choices(&facts)?;
    Ok(Inference {
        facts,
        by_lanes,
        sizings,
    })
}

/// The facts that follow from a node and its user alone.
fn local_facts(transform: &Transform, dialect: &Dialect) -> Result<Vec<NodeFacts>> {
    let mut facts: Vec<NodeFacts> = Vec::new();
    for (at, node) in transform.nodes.iter().enumerate() {
        let opcode = validation::check_node(transform, at)?;
        if let Some(opcode) = opcode {
            for (source, port) in source_ports(node, opcode) {
                facts[source].used_as = port.base;
            }
        }

        let is_tested = match transform.binder_of(at) {
            Some(binder) => at == binder || (dialect.tests_every_use && transform.is_in_search(at)),
            None => false,
        };
        facts.push(NodeFacts {
            opcode,
            is_tested,
            lanes: 1,
            ..NodeFacts::default()
        });
    }
    Ok(facts)
}

/// Each source of an operation, with the port that reads it.
pub fn source_ports(node: &Node, opcode: &Opcode) -> impl Iterator<Item = (NodeIndex, Port)> {
    node.sources()
        .iter()
        .copied()
        .zip(opcode.sources.iter().copied())
}

/// The same, and then the operation itself, which is at `at`, with the port of its result.
fn all_ports(
    node: &Node,
    at: NodeIndex,
    opcode: &Opcode,
) -> impl Iterator<Item = (NodeIndex, Port)> {
    source_ports(node, opcode).chain([(at, opcode.result)])
}
