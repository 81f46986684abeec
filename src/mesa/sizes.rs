//! Unifies a rule's bit sizes as NIR does, and lists the choices that are left.

use super::helpers::Helper;
use super::inference::{Classes, Facts, ports};
use super::opcodes::Port;
use super::transform::{At, Base, Form, Literal, Transform};
use crate::diagnostic::{Diagnostic, Result, excerpt};
use crate::ir::{Scalar, Value};
use crate::rule::Dialect;

/// In the order in which they are tried, so that a counterexample has the usual size if it can.
pub const SIZES: [u32; 5] = [32, 16, 64, 8, 1];
const SIZING_LIMIT: usize = 1024;

pub struct Sizes<'a> {
    transform: &'a Transform,
    has_wide_booleans: bool,
    classes: Classes,
    /// By class.
    fixed: Vec<Option<u32>>,
}

impl<'a> Sizes<'a> {
    pub fn new(transform: &'a Transform, dialect: &Dialect) -> Sizes<'a> {
        let count = transform.nodes.len();
        let classes = Classes((0..count).collect());
        Sizes {
            transform,
            has_wide_booleans: dialect.has_wide_booleans,
            classes,
            fixed: vec![None; count],
        }
    }

    fn size_of(&self, port: Port) -> Option<u32> {
        if self.has_wide_booleans && port.base == Some(Base::Bool) {
            Some(32)
        } else {
            port.size
        }
    }

    pub fn class_of(&self, at: At) -> At {
        self.classes.find(at)
    }

    pub fn unify(&mut self, facts: &[Facts]) -> Result<()> {
        let (transform, boolean) = (self.transform, if self.has_wide_booleans { 32 } else { 1 });
        for (at, node) in transform.nodes.iter().enumerate() {
            let is_boolean = matches!(
                node.form,
                Form::Literal(Literal::Bool(_))
                    | Form::Variable {
                        base: Some(Base::Bool),
                        ..
                    }
            );
            if let Some(size) = node.size.or(is_boolean.then_some(boolean)) {
                self.fix(at, size, false)?;
            }
            if let Some(first) = node.variable().and_then(|name| transform.first_use(name)) {
                self.join(at, first, false)?;
            }
        }
        // The NIR of 32-bit booleans let a replacement narrow the search.
        let is_strict = !self.has_wide_booleans;
        for (at, node) in transform.nodes.iter().enumerate() {
            let (Some(opcode), mut shared) = (facts[at].opcode, None) else {
                continue;
            };
            let is_strict = is_strict && at > transform.search;
            for (own, port) in ports(node, at, opcode) {
                match self.size_of(port) {
                    Some(size) => self.fix(own, size, is_strict)?,
                    None if opcode.is("converts") => {}
                    None => self.join(own, *shared.get_or_insert(own), is_strict)?,
                }
            }
        }
        self.join(transform.replacement(), transform.search, is_strict)?;
        for at in transform.search + 1..transform.nodes.len() {
            let class = self.classes.find(at);
            if class > transform.search && self.fixed[class].is_none() {
                if is_strict {
                    return Err(self
                        .fault(at, "has a size that follows from nothing")
                        .help("give it one, as in `b2f32`"));
                }
                self.fixed[class] = Some(32);
            }
        }
        Ok(())
    }

    fn fault(&self, at: At, what: &str) -> Diagnostic {
        Diagnostic::new(
            self.transform.nodes[at].span,
            format!("`{}` {what}", excerpt(&self.transform.text(at))),
        )
    }

    fn narrowing(&self, at: At) -> Diagnostic {
        self.fault(at, "does not fit every size that the search allows")
            .help("give the search a size, as in `'a@32'`")
    }

    /// With `keeps_search`, a size that the search leaves open has to stay so.
    fn fix(&mut self, at: At, size: u32, keeps_search: bool) -> Result<()> {
        let class = self.classes.find(at);
        match self.fixed[class].replace(size) {
            Some(own) if own != size => {
                Err(self.fault(at, &format!("would have both {own} and {size} bits")))
            }
            None if keeps_search && class <= self.transform.search => Err(self.narrowing(at)),
            _ => Ok(()),
        }
    }

    fn join(&mut self, at: At, other: At, keeps_search: bool) -> Result<()> {
        let classes = [at, other].map(|own| self.classes.find(own));
        let is_open_in_search =
            |&class: &At| class <= self.transform.search && self.fixed[class].is_none();
        if keeps_search && classes[0] != classes[1] && classes.iter().all(is_open_in_search) {
            return Err(self.narrowing(at));
        }
        if let Some(size) = self.fixed[classes[0]].or(self.fixed[classes[1]]) {
            self.fix(other, size, keeps_search)?;
            self.fix(at, size, keeps_search)?;
        }
        self.classes.join(at, other);
        Ok(())
    }

    /// For each legal choice of sizes, the size of each node.
    pub fn choices(&self, facts: &[Facts]) -> Result<Vec<Vec<u32>>> {
        let mut legal: Vec<Vec<u32>> = self
            .fixed
            .iter()
            .map(|size| size.map_or(SIZES.to_vec(), |size| vec![size]))
            .collect();
        for (at, node) in self.transform.nodes.iter().enumerate() {
            let mut keep = |own: At, test: &dyn Fn(u32) -> bool| {
                legal[facts[own].size_class].retain(|&size| test(size))
            };
            if let Form::Literal(Literal::Float(value)) = node.form {
                // A search compares its literal as a double, which a NaN never equals.
                let matches = |scalar: Scalar| {
                    at > self.transform.search || Value::from_float(scalar, value).float() == value
                };
                keep(at, &|size| Scalar::float(size).is_some_and(matches));
            }
            for helper in node
                .conditions
                .iter()
                .filter_map(|name| Helper::find(name))
                .filter(|own| !own.is_about_shape())
            {
                let reads_float =
                    helper.test(facts[at].used_as.unwrap_or(Base::Uint)).0 == Base::Float;
                keep(at, &|size| size >= if reads_float { 16 } else { 8 });
            }
            let Some(opcode) = facts[at].opcode else {
                continue;
            };
            for (own, port) in ports(node, at, opcode).filter(|(_, port)| port.size.is_none()) {
                let takes_one_bit = opcode.is("one-bit") && !(own == at && opcode.is("converts"));
                keep(own, &|size| match port.base {
                    Some(Base::Float) => size >= 16,
                    Some(Base::Bool) => size <= 32,
                    _ => size > 1 || takes_one_bit,
                });
            }
        }
        let mut sizings = vec![vec![0; facts.len()]];
        for class in (0..facts.len()).filter(|&at| facts[at].size_class == at) {
            if sizings.len() * legal[class].len() > SIZING_LIMIT {
                let what = format!(
                    "stands for more than the limit of {SIZING_LIMIT} combinations of sizes"
                );
                return Err(self.fault(self.transform.search, &what));
            }
            let with_size = |(sizes, size): (&Vec<u32>, u32)| {
                sizes
                    .iter()
                    .zip(facts)
                    .map(|(&own, node)| if node.size_class == class { size } else { own })
                    .collect()
            };
            sizings = legal[class]
                .iter()
                .flat_map(|&size| sizings.iter().map(move |sizes| (sizes, size)))
                .map(with_size)
                .collect();
        }
        Ok(sizings)
    }
}
