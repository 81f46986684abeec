//! Finds rules that go on without end, by running a pass on each rule's own search as NIR would.
//!
//! The search becomes a small shader whose variables are arbitrary inputs. It is rewritten from the root down, with
//! equal instructions shared and constant ones folded, until nothing fires or an earlier shader comes back. Where the
//! next step depends on something that a tuple does not tell, such as range analysis, the run ends with no finding.

use super::overlap::Entry;
use super::transform::{At, Base, Exactness, FLOAT_MARKS, Form, Literal, Node};
use crate::diagnostic::Cancel;
use crate::ir::{Scalar, Value};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// A shader that is still being rewritten after this many steps is growing.
const MOST_STEPS: usize = 500;
/// The comparisons that one match may take. Each commutative opcode doubles the orders to try.
const WORK_LIMIT: u32 = 20_000;

/// The rules of each loop in one pass, by their positions in `entries`.
pub fn cycles(entries: &[&Entry], cancel: &Cancel) -> BTreeSet<BTreeSet<usize>> {
    let mut by_opcode = FxHashMap::<&str, Vec<(usize, &Entry)>>::default();
    for (position, &entry) in entries
        .iter()
        .enumerate()
        .filter(|(_, entry)| entry.can_match())
    {
        by_opcode
            .entry(entry.family(entry.transform.search))
            .or_default()
            .push((position, entry));
    }
    let starts = entries
        .iter()
        .take_while(|_| !cancel.is_set())
        .filter(|entry| entry.can_match());
    starts
        .filter_map(|start| Shader::new(start).run(&by_opcode))
        .collect()
}

/// The position of an instruction in its [`Shader`].
type Instruction = usize;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Kind<'a> {
    /// The variable at this node of the first search.
    Input(At),
    Literal(u64),
    /// The result of folding an opcode on constants.
    Folded(&'a str),
    Operation {
        family: &'a str,
        is_exact: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Definition<'a> {
    kind: Kind<'a>,
    size: u32,
    sources: Vec<Instruction>,
}

struct Shader<'a> {
    start: &'a Entry,
    definitions: Vec<Definition<'a>>,
    shared: FxHashMap<Definition<'a>, Instruction>,
    /// The uses of each instruction that the root reaches.
    uses: FxHashMap<Instruction, usize>,
}

/// One way in which a search matches, or may match.
#[derive(Clone, Default)]
struct Match {
    pairs: Vec<(At, Instruction)>,
    is_unsure: bool,
}

impl Match {
    fn bound(&self, rule: &Entry, name: Option<&str>) -> Option<Instruction> {
        self.pairs
            .iter()
            .find(|&&(at, _)| rule.transform.nodes[at].variable() == name)
            .map(|&(_, found)| found)
    }

    fn sizes<'e>(&self, rule: &'e Entry, shader: &Shader) -> Option<&'e [u32]> {
        let fits = |sizes: &&Vec<u32>| {
            self.pairs
                .iter()
                .all(|&(at, found)| sizes[at] == shader.definitions[found].size)
        };
        rule.inference.sizings.iter().find(fits).map(Vec::as_slice)
    }
}

fn literal_bits(literal: Literal, size: u32) -> u64 {
    let bits = match literal {
        Literal::Bool(value) => u64::from(value).wrapping_neg(),
        Literal::Int(value) => value as u64,
        Literal::Float(value) => {
            Value::from_float(Scalar::float(size).unwrap_or(Scalar::F64), value).bits as u64
        }
    };
    bits & u64::MAX >> (64 - size)
}

impl<'a> Shader<'a> {
    fn new(start: &'a Entry) -> Shader<'a> {
        Shader {
            start,
            definitions: Vec::new(),
            shared: FxHashMap::default(),
            uses: FxHashMap::default(),
        }
    }

    /// The rules that loop, if it is sure that some do.
    fn run(
        mut self,
        by_opcode: &FxHashMap<&str, Vec<(usize, &'a Entry)>>,
    ) -> Option<BTreeSet<usize>> {
        let start = self.start;
        let mut root = self.build(
            start,
            start.transform.search,
            &start.inference.sizings[0],
            &Match::default(),
        )?;
        let mut roots = Vec::new();
        let mut fired = Vec::new();
        while fired.len() < MOST_STEPS {
            if let Some(first) = roots.iter().position(|&earlier| earlier == root) {
                return Some(fired[first..].iter().copied().collect());
            }
            roots.push(root);
            let order = self.count_uses(root);
            let (site, position, rule, found) = order.iter().find_map(|&site| {
                let Kind::Operation { family, .. } = self.definitions[site].kind else {
                    return None;
                };
                let mut candidates = by_opcode.get(family)?.iter();
                candidates.find_map(|&(position, rule)| {
                    Some((site, position, rule, self.fires(rule, site, root)?))
                })
            })?;
            if found.is_unsure {
                return None;
            }
            let replacement = self.build(
                rule,
                rule.transform.replacement(),
                found.sizes(rule, &self)?,
                &found,
            )?;
            root = self.replace(&order, site, replacement);
            fired.push(position);
        }
        Some(fired[MOST_STEPS / 2..].iter().copied().collect())
    }

    /// Counts the uses under `root`, and lists those instructions with users first.
    fn count_uses(&mut self, root: Instruction) -> Vec<Instruction> {
        self.uses = FxHashMap::from_iter([(root, 1)]);
        let mut pending = BTreeSet::from([root]);
        let mut order = Vec::new();
        while let Some(next) = pending.pop_last() {
            order.push(next);
            if let Kind::Operation { .. } = self.definitions[next].kind {
                for &source in &self.definitions[next].sources {
                    *self.uses.entry(source).or_default() += 1;
                    pending.insert(source);
                }
            }
        }
        order
    }

    /// The first of `order`, with `replacement` in place of `site`.
    fn replace(
        &mut self,
        order: &[Instruction],
        site: Instruction,
        replacement: Instruction,
    ) -> Instruction {
        let mut changed = FxHashMap::from_iter([(site, replacement)]);
        for &user in order.iter().rev().filter(|&&user| user > site) {
            let mut definition = self.definitions[user].clone();
            definition
                .sources
                .iter_mut()
                .for_each(|source| *source = changed.get(source).copied().unwrap_or(*source));
            changed.insert(user, self.define(definition));
        }
        changed[&order[0]]
    }

    fn define(&mut self, mut definition: Definition<'a>) -> Instruction {
        if let Kind::Operation { family, .. } = definition.kind
            && definition
                .sources
                .iter()
                .all(|&source| self.is_constant(source))
        {
            definition.kind = Kind::Folded(family);
        }
        let definitions = &mut self.definitions;
        *self
            .shared
            .entry(definition)
            .or_insert_with_key(|definition| {
                definitions.push(definition.clone());
                definitions.len() - 1
            })
    }

    /// The tuple at `at`, on what `found` binds. `None` for a swizzle, since lanes are not followed here.
    fn build(
        &mut self,
        rule: &'a Entry,
        at: At,
        sizes: &[u32],
        found: &Match,
    ) -> Option<Instruction> {
        let node = &rule.transform.nodes[at];
        if !node.swizzle.is_empty() {
            return None;
        }
        let kind = match &node.form {
            Form::Variable { name, .. } if at <= rule.transform.search => {
                Kind::Input(rule.transform.first_use(name)?)
            }
            Form::Variable { name, .. } => return found.bound(rule, Some(name)),
            Form::Literal(literal) => Kind::Literal(literal_bits(*literal, sizes[at])),
            Form::Operation { exactness, .. } => {
                let is_exact = *exactness == Exactness::Exact || self.matched_exact(rule, found);
                Kind::Operation {
                    family: rule.family(at),
                    is_exact,
                }
            }
        };
        let sources = node
            .sources()
            .iter()
            .map(|&source| self.build(rule, source, sizes, found));
        let sources = sources.collect::<Option<_>>()?;
        Some(self.define(Definition {
            kind,
            size: sizes[at],
            sources,
        }))
    }

    fn input(&self, instruction: Instruction) -> Option<&'a Node> {
        let Kind::Input(at) = self.definitions[instruction].kind else {
            return None;
        };
        Some(&self.start.transform.nodes[at])
    }

    fn is_constant(&self, instruction: Instruction) -> bool {
        match self.definitions[instruction].kind {
            Kind::Input(at) => matches!(
                self.start.transform.nodes[at].form,
                Form::Variable {
                    is_constant: true,
                    ..
                }
            ),
            Kind::Literal(_) | Kind::Folded(_) => true,
            Kind::Operation { .. } => false,
        }
    }

    fn matched_exact(&self, rule: &Entry, found: &Match) -> bool {
        found.pairs.iter().any(|&(at, instruction)| {
            let counts = matches!(rule.transform.nodes[at].form, Form::Operation { exactness, .. } if exactness != Exactness::Ignored);
            counts && matches!(self.definitions[instruction].kind, Kind::Operation { is_exact: true, .. })
        })
    }

    /// The options are those that the first rule asks for. No instruction preserves signed zeros, NaN or infinities.
    fn fires(&self, rule: &Entry, site: Instruction, root: Instruction) -> Option<Match> {
        let goals = vec![(rule.transform.search, site)];
        let mut found = self.solve(rule, root, Match::default(), goals, &mut { WORK_LIMIT })?;
        if rule.transform.searched().iter().any(Node::is_inexact)
            && self.matched_exact(rule, &found)
        {
            return None;
        }
        let Some(formula) = rule.transform.options() else {
            found.is_unsure |= rule.transform.condition.is_some();
            return Some(found);
        };
        let asked = self.start.transform.options();
        let demands = asked
            .as_ref()
            .map(|formula| formula.demands())
            .unwrap_or_default();
        let values: Vec<_> = formula
            .names()
            .into_iter()
            .map(|name| (name, demands.contains(&(name, true))))
            .collect();
        formula.follows_from(&values).then_some(found)
    }

    fn solve(
        &self,
        rule: &Entry,
        root: Instruction,
        mut found: Match,
        mut goals: Vec<(At, Instruction)>,
        work_left: &mut u32,
    ) -> Option<Match> {
        while let Some((at, instruction)) = goals.pop() {
            let Some(left) = work_left.checked_sub(1) else {
                return Some(Match {
                    is_unsure: true,
                    ..found
                });
            };
            *work_left = left;
            match self.accepts(rule, at, instruction, root, &found) {
                Some(true) => found.pairs.push((at, instruction)),
                Some(false) => return None,
                None => {
                    found.pairs.push((at, instruction));
                    found.is_unsure = true;
                }
            }
            let sources = rule.transform.nodes[at].sources().iter().copied();
            let mut operands = self.definitions[instruction].sources.clone();
            if rule.inference.facts[at]
                .opcode
                .is_some_and(|opcode| opcode.is("commutes"))
            {
                let mut in_order = goals.clone();
                in_order.extend(sources.clone().zip(operands.iter().copied()).rev());
                if let Some(found) = self.solve(rule, root, found.clone(), in_order, work_left) {
                    return Some(found);
                }
                operands.swap(0, 1);
            }
            goals.extend(sources.zip(operands).rev());
        }
        found.sizes(rule, self).is_some().then_some(found)
    }

    /// Whether the node at `at` matches `instruction`, its sources aside, where that can be told.
    fn accepts(
        &self,
        rule: &Entry,
        at: At,
        instruction: Instruction,
        root: Instruction,
        found: &Match,
    ) -> Option<bool> {
        let node = &rule.transform.nodes[at];
        let Definition { kind, size, .. } = &self.definitions[instruction];
        match (&node.form, kind) {
            (Form::Operation { .. }, Kind::Operation { family, .. })
                if *family == rule.family(at) =>
            {
                let verdicts = node
                    .conditions
                    .iter()
                    .map(|name| self.operation_meets(name, instruction, root));
                all(verdicts.chain([node.swizzle.is_empty().then_some(true)]))
            }
            // Whether 0.0 matches -0.0 depends on the version.
            (Form::Literal(literal), Kind::Literal(bits)) => {
                let difference = literal_bits(*literal, *size) ^ bits;
                (difference != 1 << (size - 1) || *literal != Literal::Float(0.0))
                    .then_some(difference == 0)
            }
            (Form::Literal(_), Kind::Folded(_)) => None,
            (
                Form::Variable {
                    name,
                    is_constant,
                    base,
                },
                _,
            ) => match found.bound(rule, Some(name)) {
                Some(earlier) => Some(earlier == instruction),
                None if *is_constant && !self.is_constant(instruction) => Some(false),
                None => {
                    let verdicts = node
                        .conditions
                        .iter()
                        .map(|name| self.value_meets(name, instruction));
                    all(verdicts.chain(base.map(|base| self.has_base(base, instruction))))
                }
            },
            _ => Some(false),
        }
    }

    fn operation_meets(
        &self,
        condition: &str,
        instruction: Instruction,
        root: Instruction,
    ) -> Option<bool> {
        let is_asked_of_root = instruction == root
            && self.start.transform.nodes[self.start.transform.search].has(condition);
        match condition {
            "is_used_once" => Some(self.uses[&instruction] == 1),
            _ if is_asked_of_root
                || condition == "many-comm-expr"
                || FLOAT_MARKS.contains(&condition) =>
            {
                Some(true)
            }
            _ => None,
        }
    }

    fn value_meets(&self, helper: &str, instruction: Instruction) -> Option<bool> {
        match self.input(instruction) {
            _ if helper == "is_not_const" => Some(!self.is_constant(instruction)),
            Some(input) if input.has(helper) => Some(true),
            // Analysis knows nothing of an arbitrary input.
            Some(input) if input.conditions.is_empty() && !self.is_constant(instruction) => {
                Some(helper.starts_with("is_not_const") || helper == "is_not_fmul")
            }
            _ => None,
        }
    }

    fn has_base(&self, wanted: Base, instruction: Instruction) -> Option<bool> {
        Some(
            matches!(self.input(instruction)?.form, Form::Variable { base: Some(base), .. } if base == wanted),
        )
    }
}

/// Whether all hold, where that can be told.
fn all(verdicts: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let verdicts: Vec<Option<bool>> = verdicts.collect();
    if verdicts.contains(&Some(false)) {
        Some(false)
    } else {
        verdicts.into_iter().try_fold(true, |_, own| own)
    }
}
