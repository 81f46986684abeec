//! Chooses whether pleat holds each value as a float, an integer or a boolean.
//!
//! NIR's values are bare bits, and pleat's have types. Any choice would be right, since a bitcast is put in wherever
//! an opcode reads the bits another way. A good choice needs few of them, so that the rule looks like the expressions
//! that it should match.
//!
//! Values that are only passed on to each other form a class: in `('fneg', ('bcsel', c, a, b))` those are `a`, `b`
//! and the `bcsel`. Each use or result that has a type is evidence about its class, and `fneg` makes these three floats.
//! The search's evidence comes before the replacement's. Where a class is read both ways it is an integer, because
//! every bit of an integer counts, and pleat takes all NaNs to be equal.

use super::union_find::UnionFind;
use super::{NodeFacts, all_ports, source_ports};
use crate::mesa::nir::{Base, Opcode, Trait};
use crate::mesa::notation::{Form, Literal, NodeIndex, Transform};

/// That the node at `at` is read or written as `base`.
struct Evidence {
    at: NodeIndex,
    base: Base,
}

/// What one walk from the roots to the leaves finds.
struct Survey {
    classes: UnionFind,
    /// For each node, whether the search uses it as a truth, directly or through logic such as `iand`.
    is_condition: Vec<bool>,
    evidence: Vec<Evidence>,
}

/// Fills in `held_as` and `signedness`.
pub fn choose(transform: &Transform, facts: &mut [NodeFacts]) {
    let mut survey = Survey::of(transform, facts);
    let booleans = survey.boolean_variables(transform);
    let bases = survey.bases_by_class(transform);
    let signedness = signedness_by_size_class(transform, facts);

    for (at, node) in transform.nodes.iter().enumerate() {
        let is_boolean = node
            .variable_name()
            .is_some_and(|name| booleans.contains(&name));
        facts[at].held_as = if is_boolean {
            Some(Base::Bool)
        } else {
            bases[survey.classes.find(at)]
        };
        facts[at].signedness = signedness[facts[at].size_class];
    }
}

impl Survey {
    fn of(transform: &Transform, facts: &[NodeFacts]) -> Survey {
        let mut survey = Survey {
            classes: UnionFind::new(facts.len()),
            is_condition: vec![false; facts.len()],
            evidence: Vec::new(),
        };
        for at in (0..facts.len()).rev() {
            survey.visit(transform, at, facts[at]);
        }
        survey
            .classes
            .union(transform.search, transform.replacement());
        survey
    }

    fn visit(&mut self, transform: &Transform, at: NodeIndex, facts: NodeFacts) {
        if transform.is_in_search(at) && facts.used_as == Some(Base::Bool) {
            self.is_condition[at] = true;
        }
        if let Some(binder) = transform.binder_of(at) {
            self.classes.union(at, binder);
        }
        if let Some(opcode) = facts.opcode {
            self.visit_ports(transform, at, opcode);
        }

        let base = match &transform.nodes[at].form {
            Form::Literal(Literal::Float(_)) if facts.used_as.is_none() => Some(Base::Float),
            Form::Literal(_) => None,
            Form::Variable(variable) if self.is_condition[at] => variable.base.or(Some(Base::Bool)),
            Form::Variable(variable) => variable.base.or(facts.used_as),
            Form::Operation { .. } => {
                let result = facts.opcode.and_then(|opcode| opcode.result.base);
                result.or(facts.used_as)
            }
        };
        if let Some(base) = base {
            self.evidence.push(Evidence { at, base });
        }
    }

    fn visit_ports(&mut self, transform: &Transform, at: NodeIndex, opcode: &Opcode) {
        let keeps_booleans = opcode.is(Trait::Logic) && opcode.result.size.is_none();
        for (place, port) in all_ports(&transform.nodes[at], at, opcode) {
            let is_passed_on = port.base.is_none();
            if is_passed_on {
                self.classes.union(place, at);
            }
            if self.is_condition[at] && (keeps_booleans || is_passed_on) {
                self.is_condition[place] = true;
            }
        }
    }

    /// The names of the variables that the search uses as truths.
    fn boolean_variables<'a>(&self, transform: &'a Transform) -> Vec<&'a str> {
        let mut names = Vec::new();
        for evidence in &self.evidence {
            if evidence.base == Base::Bool
                && transform.is_in_search(evidence.at)
                && let Some(name) = transform.nodes[evidence.at].variable_name()
            {
                names.push(name);
            }
        }
        names
    }

    /// `Float` or `Int` for each class that there is evidence about. The weightiest evidence decides.
    fn bases_by_class(&mut self, transform: &Transform) -> Vec<Option<Base>> {
        self.evidence.sort_by_key(|evidence| {
            let is_in_replacement = !transform.is_in_search(evidence.at);
            (is_in_replacement, evidence.base == Base::Float)
        });

        let mut bases = vec![None; transform.nodes.len()];
        for evidence in &self.evidence {
            let base = match evidence.base {
                Base::Float => Base::Float,
                _ => Base::Int,
            };
            bases[self.classes.find(evidence.at)].get_or_insert(base);
        }
        bases
    }
}

/// For each size class, how the first opcode of the search that cares about signs reads it: `ult` as `Uint`.
fn signedness_by_size_class(transform: &Transform, facts: &[NodeFacts]) -> Vec<Option<Base>> {
    let mut signedness = vec![None; facts.len()];
    for (at, node) in transform.search_nodes().iter().enumerate() {
        let Some(opcode) = facts[at].opcode else {
            continue;
        };
        if opcode.is(Trait::Signless) {
            continue;
        }
        for (source, port) in source_ports(node, opcode) {
            if let Some(base @ (Base::Int | Base::Uint)) = port.base {
                signedness[facts[source].size_class].get_or_insert(base);
            }
        }
    }
    signedness
}
