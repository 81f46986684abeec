//! Infers bit sizes by unification, as NIR does, and lists the choices that are left.
//!
//! Nodes that must have the same size go into one class: the uses of a variable, the ports of an opcode that have no
//! size of their own, and the roots of the two sides. A class may also be fixed to one size. In
//! `(('ishl', a, b), a)`, `b` is fixed to 32 bits by the signature of `ishl`, and `a` shares an open class with the
//! shift. Each open class then takes every size that its opcodes allow: here 32, 16, 64 and 8.
//!
//! The replacement has to work for whatever the search matched. So it may not fix a class that the search leaves open,
//! or merge two of them, and each size in it has to follow from the search or from an opcode.

use super::union_find::UnionFind;
use super::{NodeFacts, all_ports};
use crate::diagnostic::{Diagnostic, Result, excerpt};
use crate::ir::{Scalar, Value};
use crate::mesa::nir::{Base, Opcode, Port, Trait};
use crate::mesa::notation::{Form, Literal, Node, NodeIndex, Transform};
use crate::rule::Dialect;

/// In the order in which they are tried, so that a counterexample has the usual size if it can.
pub const SIZES: [u32; 5] = [32, 16, 64, 8, 1];
const SIZING_LIMIT: usize = 1024;

/// Whether a constraint may take sizes away from a class that the search leaves open.
#[derive(Clone, Copy, PartialEq)]
enum Narrowing {
    Allowed,
    Forbidden,
}

pub struct SizeClasses<'a> {
    transform: &'a Transform,
    has_wide_booleans: bool,
    classes: UnionFind,
    /// The size of each class that has one, at the node that names the class.
    fixed: Vec<Option<u32>>,
}

impl<'a> SizeClasses<'a> {
    pub fn unify(
        transform: &'a Transform,
        facts: &[NodeFacts],
        dialect: &Dialect,
    ) -> Result<SizeClasses<'a>> {
        let mut sizes = SizeClasses {
            transform,
            has_wide_booleans: dialect.has_wide_booleans,
            classes: UnionFind::new(facts.len()),
            fixed: vec![None; facts.len()],
        };
        // The NIR of 32-bit booleans did not check its replacements.
        let by_replacement = if dialect.has_wide_booleans {
            Narrowing::Allowed
        } else {
            Narrowing::Forbidden
        };

        for at in 0..facts.len() {
            sizes.unify_label(at)?;
        }
        for (at, node_facts) in facts.iter().enumerate() {
            let Some(opcode) = node_facts.opcode else {
                continue;
            };
            if transform.is_in_search(at) {
                sizes.unify_ports(at, opcode, Narrowing::Allowed)?;
            } else {
                sizes.unify_ports(at, opcode, by_replacement)?;
            }
        }
        sizes.merge(transform.replacement(), transform.search, by_replacement)?;
        sizes.settle_replacement()?;
        Ok(sizes)
    }

    pub fn class_of(&self, at: NodeIndex) -> NodeIndex {
        self.classes.find(at)
    }

    /// Takes in what the node says by itself: its written size, that it is a boolean, or which variable it is.
    fn unify_label(&mut self, at: NodeIndex) -> Result<()> {
        let node = &self.transform.nodes[at];
        if let Some(size) = node.size {
            self.fix(at, size, Narrowing::Allowed)?;
        } else if is_written_as_boolean(node) {
            let size = if self.has_wide_booleans { 32 } else { 1 };
            self.fix(at, size, Narrowing::Allowed)?;
        }
        if let Some(binder) = self.transform.binder_of(at) {
            self.merge(at, binder, Narrowing::Allowed)?;
        }
        Ok(())
    }

    /// Takes in the signature of the operation at `at`.
    fn unify_ports(&mut self, at: NodeIndex, opcode: &Opcode, narrowing: Narrowing) -> Result<()> {
        let mut first_unsized = None;
        for (place, port) in all_ports(&self.transform.nodes[at], at, opcode) {
            if let Some(size) = self.size_of(port) {
                self.fix(place, size, narrowing)?;
            } else if !opcode.is_unsized_conversion {
                let first = *first_unsized.get_or_insert(place);
                self.merge(place, first, narrowing)?;
            }
        }
        Ok(())
    }

    fn size_of(&self, port: Port) -> Option<u32> {
        if self.has_wide_booleans && port.base == Some(Base::Bool) {
            Some(32)
        } else {
            port.size
        }
    }

    /// Deals with the classes that only the replacement has, and that nothing gives a size.
    fn settle_replacement(&mut self) -> Result<()> {
        for at in self.transform.search + 1..self.transform.nodes.len() {
            let class = self.class_of(at);
            if self.transform.is_in_search(class) || self.fixed[class].is_some() {
                continue;
            }
            if !self.has_wide_booleans {
                let error = self.error(at, "has a size that follows from nothing");
                return Err(error.help("give it one, as in `b2f32`"));
            }
            self.fixed[class] = Some(32);
        }
        Ok(())
    }

    /// Gives the class of `at` a size.
    fn fix(&mut self, at: NodeIndex, size: u32, narrowing: Narrowing) -> Result<()> {
        let class = self.class_of(at);
        if let Some(earlier) = self.fixed[class]
            && earlier != size
        {
            return Err(self.error(at, &format!("would have both {earlier} and {size} bits")));
        }
        if narrowing == Narrowing::Forbidden && self.is_open_in_search(class) {
            return Err(self.narrowing_error(at));
        }
        self.fixed[class] = Some(size);
        Ok(())
    }

    /// Makes one class of those of `at` and `other`.
    fn merge(&mut self, at: NodeIndex, other: NodeIndex, narrowing: Narrowing) -> Result<()> {
        let class = self.class_of(at);
        let other_class = self.class_of(other);
        let ties_open_classes = class != other_class
            && self.is_open_in_search(class)
            && self.is_open_in_search(other_class);
        if narrowing == Narrowing::Forbidden && ties_open_classes {
            return Err(self.narrowing_error(at));
        }

        if let Some(size) = self.fixed[class].or(self.fixed[other_class]) {
            self.fix(other, size, narrowing)?;
            self.fix(at, size, narrowing)?;
        }
        self.classes.union(at, other);
        Ok(())
    }

    fn is_open_in_search(&self, class: NodeIndex) -> bool {
        self.transform.is_in_search(class) && self.fixed[class].is_none()
    }

    /// For each legal choice of sizes, the size of each node: the Cartesian product of the classes' sizes.
    pub fn choices(&self, facts: &[NodeFacts]) -> Result<Vec<Vec<u32>>> {
        let legal = self.legal_sizes(facts);
        let classes = (0..facts.len()).filter(|&at| facts[at].size_class == at);

        // A choice has the size of each class at the node that names it.
        let mut choices = vec![vec![0; facts.len()]];
        for class in classes {
            if choices.len() * legal[class].len() > SIZING_LIMIT {
                let what = format!(
                    "stands for more than the limit of {SIZING_LIMIT} combinations of sizes"
                );
                return Err(self.error(self.transform.search, &what));
            }
            let mut extended = Vec::new();
            for &size in &legal[class] {
                for choice in &choices {
                    let mut choice = choice.clone();
                    choice[class] = size;
                    extended.push(choice);
                }
            }
            choices = extended;
        }

        for choice in &mut choices {
            for (at, node_facts) in facts.iter().enumerate() {
                choice[at] = choice[node_facts.size_class];
            }
        }
        Ok(choices)
    }

    /// For each class, the sizes that all of its literals, helpers and opcodes can have.
    fn legal_sizes(&self, facts: &[NodeFacts]) -> Vec<Vec<u32>> {
        let mut legal = Vec::new();
        for fixed in &self.fixed {
            legal.push(match fixed {
                Some(size) => vec![*size],
                None => SIZES.to_vec(),
            });
        }

        for (at, node) in self.transform.nodes.iter().enumerate() {
            let class = facts[at].size_class;
            if let Some(Literal::Float(value)) = node.literal() {
                legal[class].retain(|&size| self.float_fits(at, value, size));
            }
            for helper in node.helpers().filter(|helper| !helper.is_about_shape()) {
                let reads_float = helper.test(facts[at].used_as).base == Base::Float;
                let smallest = if reads_float { 16 } else { 8 };
                legal[class].retain(|&size| size >= smallest);
            }
            if let Some(opcode) = facts[at].opcode {
                for (place, port) in all_ports(node, at, opcode) {
                    // An unsized conversion may read one bit, and never gives one.
                    let is_converted = place == at && opcode.is_unsized_conversion;
                    let sizes = &mut legal[facts[place].size_class];
                    sizes.retain(|&size| match port.base {
                        _ if port.size.is_some() => true,
                        Some(Base::Float) => size >= 16,
                        Some(Base::Bool) => size <= 32,
                        _ => size > 1 || (opcode.is(Trait::OneBit) && !is_converted),
                    });
                }
            }
        }
        legal
    }

    /// Whether the float literal at `at` can have this size. A replacement rounds its literal. A search compares it as
    /// a double, so `0.1` matches at 64 bits only, and a NaN never.
    fn float_fits(&self, at: NodeIndex, value: f64, size: u32) -> bool {
        let Some(scalar) = Scalar::float(size) else {
            return false;
        };
        !self.transform.is_in_search(at) || Value::from_float(scalar, value).float() == value
    }

    fn error(&self, at: NodeIndex, what: &str) -> Diagnostic {
        let message = format!("`{}` {what}", excerpt(&self.transform.text(at)));
        Diagnostic::new(self.transform.nodes[at].span, message)
    }

    fn narrowing_error(&self, at: NodeIndex) -> Diagnostic {
        self.error(at, "does not fit every size that the search allows")
            .help("give the search a size, as in `'a@32'`")
    }
}

/// Whether it is `True`, `False` or `'a@bool'`.
fn is_written_as_boolean(node: &Node) -> bool {
    match &node.form {
        Form::Literal(literal) => matches!(literal, Literal::Bool(_)),
        Form::Variable(variable) => variable.base == Some(Base::Bool),
        Form::Operation { .. } => false,
    }
}
