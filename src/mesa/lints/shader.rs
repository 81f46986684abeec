//! A model of a shader, with just enough in it to tell which rules fire.
//!
//! NIR runs common subexpression elimination and constant folding between its algebraic passes. Here instructions are
//! hash-consed, so that equal ones are one, and an operation on constants becomes a constant whose value is not known.
//! An instruction's sources have smaller numbers than it has.

use super::Entry;
use super::matcher::Match;
use crate::ir::{Scalar, Value};
use crate::mesa::notation::{Exactness, Form, Literal, Node, NodeIndex};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// The position of an instruction in its [`Shader`].
pub type Instruction = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// The variable at this node of the search that the shader was made from.
    Input(NodeIndex),
    /// A constant with these bits.
    Literal(u64),
    /// The constant that an opcode of this family gives for constant sources.
    Folded(&'static str),
    Operation {
        family: &'static str,
        is_exact: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Definition {
    pub kind: Kind,
    pub size: u32,
    pub sources: Vec<Instruction>,
}

pub struct Shader<'a> {
    /// The rule whose search the shader was made from.
    pub start: &'a Entry,
    /// Every instruction that has been made, live or not.
    pub definitions: Vec<Definition>,
    by_definition: FxHashMap<Definition, Instruction>,
    /// The instructions that the root reaches, users before their sources. The root is first.
    live: Vec<Instruction>,
    /// How often each live instruction is used.
    uses: FxHashMap<Instruction, usize>,
}

impl<'a> Shader<'a> {
    /// The search of `start`, at its first choice of sizes. `None` if it has a swizzle, since lanes are not modelled.
    pub fn of_search(start: &'a Entry) -> Option<Shader<'a>> {
        let mut shader = Shader {
            start,
            definitions: Vec::new(),
            by_definition: FxHashMap::default(),
            live: Vec::new(),
            uses: FxHashMap::default(),
        };
        let sizes = &start.inference.sizings[0];
        let root = shader.build(start, start.transform.search, sizes, &Match::default())?;
        shader.set_root(root);
        Some(shader)
    }

    pub fn root(&self) -> Instruction {
        self.live[0]
    }

    pub fn live_instructions(&self) -> &[Instruction] {
        &self.live
    }

    pub fn use_count(&self, instruction: Instruction) -> usize {
        self.uses[&instruction]
    }

    /// The family of an operation's opcode. `None` for an input or a constant.
    pub fn family(&self, instruction: Instruction) -> Option<&'static str> {
        match self.definitions[instruction].kind {
            Kind::Operation { family, .. } => Some(family),
            _ => None,
        }
    }

    /// The variable that an input stands for, with what the first search says of it.
    pub fn input(&self, instruction: Instruction) -> Option<&'a Node> {
        match self.definitions[instruction].kind {
            Kind::Input(at) => Some(self.start.node(at)),
            _ => None,
        }
    }

    pub fn is_constant(&self, instruction: Instruction) -> bool {
        match self.definitions[instruction].kind {
            Kind::Input(at) => self.start.node(at).is_constant(),
            Kind::Literal(_) | Kind::Folded(_) => true,
            Kind::Operation { .. } => false,
        }
    }

    pub fn is_exact(&self, instruction: Instruction) -> bool {
        matches!(
            self.definitions[instruction].kind,
            Kind::Operation { is_exact: true, .. }
        )
    }

    /// Puts the replacement of `rule` in place of `site`, where its search was `found`. `None` if it has a swizzle.
    pub fn rewrite(&mut self, site: Instruction, rule: &Entry, found: &Match) -> Option<()> {
        let sizes = found.sizes(rule, self)?;
        let replacement = self.build(rule, rule.transform.replacement(), sizes, found)?;

        // Only a later instruction can use the site. Each is defined again, sources first.
        let later: Vec<Instruction> = self
            .live
            .iter()
            .copied()
            .filter(|&user| user > site)
            .collect();
        let mut renamed = FxHashMap::from_iter([(site, replacement)]);
        for user in later.into_iter().rev() {
            let mut definition = self.definitions[user].clone();
            for source in &mut definition.sources {
                if let Some(&new) = renamed.get(source) {
                    *source = new;
                }
            }
            renamed.insert(user, self.define(definition));
        }
        self.set_root(renamed[&self.root()]);
        Some(())
    }

    /// Finds the instructions that `root` reaches, and counts their uses.
    fn set_root(&mut self, root: Instruction) {
        self.live.clear();
        self.uses = FxHashMap::from_iter([(root, 1)]);
        let mut pending = BTreeSet::from([root]);
        while let Some(instruction) = pending.pop_last() {
            self.live.push(instruction);
            // A folded constant keeps its sources only so that it differs from other ones.
            let definition = &self.definitions[instruction];
            if let Kind::Operation { .. } = definition.kind {
                for &source in &definition.sources {
                    *self.uses.entry(source).or_default() += 1;
                    pending.insert(source);
                }
            }
        }
    }

    /// Builds the node of `rule` at `at`. The variables of a search are inputs, and those of a replacement are what
    /// `found` binds them to.
    fn build(
        &mut self,
        rule: &Entry,
        at: NodeIndex,
        sizes: &[u32],
        found: &Match,
    ) -> Option<Instruction> {
        let node = rule.node(at);
        if !node.swizzle.is_empty() {
            return None;
        }

        let size = sizes[at];
        let kind = match &node.form {
            Form::Variable(_) if rule.transform.is_in_search(at) => {
                Kind::Input(rule.transform.binder_of(at)?)
            }
            Form::Variable(variable) => return found.binding(rule, &variable.name),
            Form::Literal(literal) => Kind::Literal(literal_bits(*literal, size)),
            Form::Operation { exactness, .. } => Kind::Operation {
                family: rule.family(at)?,
                // A replacement is wholly exact if anything that was matched is.
                is_exact: *exactness == Exactness::Exact || found.has_exact_instruction(rule, self),
            },
        };

        let mut sources = Vec::new();
        for &source in node.sources() {
            sources.push(self.build(rule, source, sizes, found)?);
        }
        Some(self.define(Definition {
            kind,
            size,
            sources,
        }))
    }

    /// The instruction with this definition, folded if its sources are constants, and made if it is new.
    fn define(&mut self, mut definition: Definition) -> Instruction {
        if let Kind::Operation { family, .. } = definition.kind
            && definition
                .sources
                .iter()
                .all(|&source| self.is_constant(source))
        {
            definition.kind = Kind::Folded(family);
        }
        if let Some(&existing) = self.by_definition.get(&definition) {
            return existing;
        }

        let instruction = self.definitions.len();
        self.definitions.push(definition.clone());
        self.by_definition.insert(definition, instruction);
        instruction
    }
}

/// The bits of a literal at this size.
pub fn literal_bits(literal: Literal, size: u32) -> u64 {
    let bits = match literal {
        Literal::Bool(true) => u64::MAX,
        Literal::Bool(false) => 0,
        Literal::Int(value) => value as u64,
        Literal::Float(value) => {
            let scalar = Scalar::float(size).unwrap_or(Scalar::F64);
            Value::from_float(scalar, value).bits as u64
        }
    };
    let mask = u64::MAX >> (64 - size);
    bits & mask
}
