//! Infers what a rule leaves open: its opcodes, its sizes, and which values are floats.

use super::helpers::{self, Helper};
use super::opcodes::{Opcode, Port};
use super::sizes::{SIZES, Sizes};
use super::transform::{At, Base, Form, Literal, Node, Transform};
use crate::diagnostic::{Diagnostic, Result, excerpt};
use crate::ir::{Scalar, Type};
use crate::rule::Dialect;

/// Nodes in classes, each named by its first node.
#[derive(Clone)]
pub struct Classes(pub Vec<At>);

impl Classes {
    pub fn find(&self, mut at: At) -> At {
        while self.0[at] != at {
            at = self.0[at];
        }
        at
    }

    pub fn join(&mut self, a: At, b: At) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b)] = a.min(b);
    }
}

/// What is known of one node.
#[derive(Clone, Copy, Default)]
pub struct Facts {
    pub opcode: Option<&'static Opcode>,
    /// The port that reads it.
    pub used_as: Option<Base>,
    /// For a variable, whether NIR looks at its `#` and its helper here.
    pub is_tested: bool,
    /// How many lanes of it are read.
    pub lanes: u8,
    /// The first node of the same size.
    pub size_class: At,
    /// What its bits are held as, if anything says: `Float`, `Bool`, or `Int` for either sign.
    pub held_as: Option<Base>,
    /// Whether the search reads values of its size class as signed, if it cares.
    pub is_signed: Option<bool>,
}

pub struct Inference {
    /// Without the lanes.
    pub facts: Vec<Facts>,
    /// The facts again, for each number of lanes that the root may have.
    pub by_lanes: Vec<Vec<Facts>>,
    /// For each legal choice of sizes, the size of each node.
    pub sizings: Vec<Vec<u32>>,
}

pub fn infer(transform: &Transform, dialect: &Dialect) -> Result<Inference> {
    let blank = |at| {
        Ok(Facts {
            opcode: checked(transform, at)?,
            lanes: 1,
            ..Facts::default()
        })
    };
    let mut facts: Vec<Facts> = (0..transform.nodes.len())
        .map(blank)
        .collect::<Result<_>>()?;
    for (at, node) in transform.searched().iter().enumerate() {
        facts[at].is_tested = node
            .variable()
            .is_some_and(|name| dialect.tests_every_use || transform.first_use(name) == Some(at));
    }
    for (at, node) in transform.nodes.iter().enumerate() {
        let ports = facts[at]
            .opcode
            .into_iter()
            .flat_map(|opcode| &opcode.sources);
        node.sources()
            .iter()
            .zip(ports)
            .for_each(|(&source, port)| facts[source].used_as = port.base);
    }
    let mut sizes = Sizes::new(transform, dialect);
    sizes.unify(&facts)?;
    facts
        .iter_mut()
        .enumerate()
        .for_each(|(at, own)| own.size_class = sizes.class_of(at));
    choose_holders(transform, &mut facts);
    Ok(Inference {
        by_lanes: super::lanes::choices(transform, &facts, dialect)?,
        sizings: sizes.choices(&facts)?,
        facts,
    })
}

/// The node's opcode, once it is clear that pleat knows all that the node says.
fn checked(transform: &Transform, at: At) -> Result<Option<&'static Opcode>> {
    let (node, is_searched) = (&transform.nodes[at], at <= transform.search);
    let fault = |message: String| Diagnostic::new(node.span, message);
    if let Some(size) = node.size.filter(|size| !SIZES.contains(size)) {
        return Err(fault(format!("NIR has no size of {size} bits"))
            .help("the sizes are 1, 8, 16, 32 and 64"));
    }
    let is_known = |name: &str| match node.form {
        Form::Variable { .. } => is_searched && Helper::find(name).is_some(),
        _ => {
            helpers::on_operation(name).is_some()
                || (!is_searched && helpers::ON_REPLACEMENTS.contains(&name))
        }
    };
    if let Some(name) = node.conditions.iter().find(|name| !is_known(name)) {
        return Err(match helpers::names().any(|known| known == name) {
            true => fault(format!("the helper `{name}` does not belong here")),
            false => {
                fault(format!("unknown helper `{}`", excerpt(name))).suggest(name, helpers::names())
            }
        });
    }
    match &node.form {
        Form::Operation {
            opcode: name,
            sources,
            ..
        } => {
            let unknown = || {
                fault(format!("unknown opcode `{}`", excerpt(name)))
                    .suggest(name, Opcode::all().map(|own| own.name))
            };
            let opcode = Opcode::find(name).ok_or_else(unknown)?;
            if sources.len() != opcode.sources.len() {
                let wanted = crate::diagnostic::counted(opcode.sources.len(), "source");
                return Err(fault(format!(
                    "`{name}` takes {wanted}, not {}",
                    sources.len()
                )));
            }
            Ok(Some(opcode))
        }
        _ if at == transform.search => Err(fault("a search starts with an opcode".to_owned())),
        Form::Variable { name, .. } if transform.first_use(name).is_none() => {
            Err(fault(format!("the variable `{name}` is not in the search")))
        }
        Form::Variable {
            is_constant: true, ..
        } if !is_searched => Err(fault("`#` belongs in the search".to_owned())),
        Form::Variable { .. } if is_searched && !node.swizzle.is_empty() => Err(fault(
            "a variable's swizzle belongs in the replacement".to_owned(),
        )),
        _ => Ok(None),
    }
}

pub fn ports(node: &Node, at: At, opcode: &'static Opcode) -> impl Iterator<Item = (At, Port)> {
    node.sources()
        .iter()
        .copied()
        .zip(opcode.sources.iter().copied())
        .chain([(at, opcode.result)])
}

/// NIR's values are bare bits, and pleat's have types. Values that are only passed on take the type of what they meet,
/// in the search if that says anything. Where they meet both, they are integers, whose every bit counts.
fn choose_holders(transform: &Transform, facts: &mut [Facts]) {
    let mut classes = Classes((0..facts.len()).collect());
    let mut is_condition = vec![false; facts.len()];
    let mut evidence: Vec<(At, Base)> = Vec::new();
    for (at, node) in transform.nodes.iter().enumerate().rev() {
        let own = facts[at];
        is_condition[at] |= at <= transform.search && own.used_as == Some(Base::Bool);
        match &node.form {
            Form::Literal(Literal::Float(_)) if own.used_as.is_none() => {
                evidence.push((at, Base::Float))
            }
            Form::Literal(_) => {}
            Form::Variable { name, base, .. } => {
                classes.join(at, transform.first_use(name).unwrap_or(at));
                evidence.extend(
                    base.or(is_condition[at].then_some(Base::Bool))
                        .or(own.used_as)
                        .map(|base| (at, base)),
                );
            }
            Form::Operation { .. } => {
                let Some(opcode) = own.opcode else { continue };
                evidence.extend(opcode.result.base.or(own.used_as).map(|base| (at, base)));
                let keeps_booleans = opcode.is("logic") && opcode.result.size.is_none();
                for (source, port) in ports(node, at, opcode) {
                    is_condition[source] |=
                        is_condition[at] && (keeps_booleans || port.base.is_none());
                    if port.base.is_none() {
                        classes.join(source, at);
                    }
                }
            }
        }
    }
    classes.join(transform.search, transform.replacement());
    let is_boolean_variable =
        |&&(at, base): &&(At, Base)| base == Base::Bool && at <= transform.search;
    let booleans: Vec<&str> = evidence
        .iter()
        .filter(is_boolean_variable)
        .filter_map(|&(at, _)| transform.nodes[at].variable())
        .collect();
    evidence.sort_by_key(|&(at, base)| (at > transform.search, base == Base::Float));
    let mut held = vec![None; facts.len()];
    for (at, base) in evidence {
        held[classes.find(at)].get_or_insert(if base == Base::Float { base } else { Base::Int });
    }
    let mut signs = vec![None; facts.len()];
    for (at, node) in transform.searched().iter().enumerate() {
        let Some(opcode) = facts[at].opcode.filter(|opcode| !opcode.is("signless")) else {
            continue;
        };
        for (&source, port) in node.sources().iter().zip(&opcode.sources) {
            if let Some(base @ (Base::Int | Base::Uint)) = port.base {
                signs[facts[source].size_class].get_or_insert(base == Base::Int);
            }
        }
    }
    for (at, own) in facts.iter_mut().enumerate() {
        let is_boolean = transform.nodes[at]
            .variable()
            .is_some_and(|name| booleans.contains(&name));
        own.held_as = if is_boolean {
            Some(Base::Bool)
        } else {
            held[classes.find(at)]
        };
        own.is_signed = signs[own.size_class];
    }
}

/// The type that holds `size` bits as `base`.
pub fn holder(base: Base, size: u32, lanes: u8) -> Type {
    let float = Scalar::float(size).filter(|_| base == Base::Float);
    let int = Scalar::int(base == Base::Int, size).filter(|_| base != Base::Bool);
    Type::new(float.or(int).unwrap_or(Scalar::Bool), lanes)
}
