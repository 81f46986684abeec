//! Strength reduction of induction variables: a value that grows by the same amount in each iteration gets a variable
//! of its own, and an addition takes the place of its multiplication.
//!
//! With `i = {0, +, 1}`, `a + i * k` is `{a, +, k}`. So `p = a` goes before the loop and `p = p + k` at its end. The
//! same goes for the address `&a[i * k]`, if the index has 64 bits and so wraps as an address does. Two variables
//! that have the same recurrence are one.
//!
//! Invariant: only what every iteration computes is replaced, so no iteration does more than it did.

use super::work::Work;
use crate::ir::{Id, Op, Scalar, Table, Type};
use crate::program::block::{BlockId, Phi, Site, Statement, Var};
use crate::program::facts::{Chain, Evolution, plus};
use crate::program::function::Function;
use crate::program::graph::{LoopId, Shape};
use crate::program::ssa::{Definitions, count_reads};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// How many definitions are followed back from one expression.
const DEEPEST: usize = 8;

/// A value that starts at `chain[0]` and grows by `chain[1]`. With an `array`, it is the address at that index.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Progression {
    array: Option<Var>,
    chain: Chain,
}

/// The work in each iteration that replacing an expression would save.
#[derive(Default)]
struct Saving {
    operations: usize,
    has_product: bool,
    /// The variables that nothing would read any more.
    freed: Vec<Var>,
}

struct Reducer<'a> {
    shape: &'a Shape,
    id: LoopId,
    evolution: Evolution<'a>,
    definitions: &'a mut Definitions,
    readers: &'a Table<usize>,
    /// The phi that has each progression.
    variables: FxHashMap<Progression, Var>,
    freed: FxHashSet<Var>,
}

/// There is something to reduce, and nowhere to start it.
struct NoPreheader;

pub fn run(work: &mut Work) {
    let shape = Shape::of(&work.function);
    let mut definitions = Definitions::of(&work.function);
    let readers = count_reads(&work.function);
    let mut lacking = Vec::new();
    for id in Work::loops(&shape) {
        let Some(evolution) = Evolution::of(&shape, id) else {
            continue;
        };
        let mut reducer = Reducer {
            shape: &shape,
            id,
            evolution,
            definitions: &mut definitions,
            readers: &readers,
            variables: FxHashMap::default(),
            freed: FxHashSet::default(),
        };
        reducer.merge_equal_variables(work);
        if reducer.reduce_loop(work).is_err() {
            lacking.push(id);
        }
    }
    if !lacking.is_empty() {
        for id in lacking {
            work.make_preheader(&shape, id);
        }
        run(work);
    }
}

impl Reducer<'_> {
    fn header(&self) -> BlockId {
        self.shape.loops[self.id].header
    }

    fn merge_equal_variables(&mut self, work: &mut Work) {
        let header = self.header();
        let targets: Vec<Var> = work.function.blocks[header]
            .phis
            .iter()
            .map(|phi| phi.target)
            .collect();
        for target in targets {
            let Some(progression) = self.progression(&mut work.function, target) else {
                continue;
            };
            let first = *self.variables.entry(progression.clone()).or_insert(target);
            if first != target {
                let block = &mut work.function.blocks[header];
                block.phis.retain(|phi| phi.target != target);
                block.statements.insert(
                    0,
                    Statement::Assign {
                        target,
                        value: first,
                    },
                );
                self.definitions.note_block(&work.function, header);
                work.step("same-recurrence", |function| {
                    let chain = self.evolution.text(function, &progression.chain);
                    format!(
                        "{} and {} are both {chain}: they start alike and grow alike.",
                        function.show(target),
                        function.show(first)
                    )
                });
            }
        }
    }

    fn progression(&mut self, function: &mut Function, id: Id) -> Option<Progression> {
        let progression = self.progression_within(function, id, DEEPEST)?;
        (progression.chain.len() == 2).then_some(progression)
    }

    fn progression_within(
        &mut self,
        function: &mut Function,
        id: Id,
        depth: usize,
    ) -> Option<Progression> {
        if function.arena.ty(id) != Type::AGGREGATE {
            return Some(Progression {
                array: None,
                chain: self.evolution.chain(function, self.definitions, id)?,
            });
        }
        let inner_depth = depth.checked_sub(1)?;
        let Some([base, index]) = function.arena.as_op(id, Op::Index) else {
            if self.evolution.is_invariant(self.definitions, id) {
                let zero = function.arena.int(Scalar::I64.into(), 0);
                return Some(Progression {
                    array: Some(id),
                    chain: Chain::from_slice(&[zero]),
                });
            }
            return self.progression_within(
                function,
                self.definitions.value(function, id)?,
                inner_depth,
            );
        };
        if function.arena.scalar(index) != Scalar::I64 {
            return None;
        }
        let mut progression = self.progression_within(function, base, inner_depth)?;
        for (position, term) in self
            .evolution
            .chain(function, self.definitions, index)?
            .into_iter()
            .enumerate()
        {
            match progression.chain.get_mut(position) {
                Some(own) => *own = plus(&mut function.arena, *own, term),
                None => progression.chain.push(term),
            }
        }
        Some(progression)
    }

    fn add_saving(&mut self, function: &mut Function, root: Id, depth: usize, saving: &mut Saving) {
        for id in function.arena.walk(root) {
            let is_constant = self
                .evolution
                .chain(function, self.definitions, id)
                .is_some_and(|chain| chain.len() == 1);
            if is_constant {
                continue;
            }
            if function.arena.is_operation(id) {
                saving.operations += 1;
                saving.has_product |= matches!(function.arena.op(id), Op::Mul | Op::Shl);
            } else if let Some(value) = self.definitions.value(function, id)
                && depth > 0
                && self.readers[id] == 1
                && !self.evolution.is_invariant(self.definitions, id)
            {
                saving.freed.push(id);
                self.add_saving(function, value, depth - 1, saving);
            }
        }
    }

    fn reduce_loop(&mut self, work: &mut Work) -> Result<(), NoPreheader> {
        // From the end, so that the largest expressions are met first.
        for &block in self.shape.loops[self.id].own_blocks.iter().rev() {
            if !self.shape.dominators.dominates(block, self.evolution.latch) {
                continue;
            }
            for site in work.function.sites(block).rev() {
                let target = work.function.statement(site).and_then(Statement::target);
                if !target.is_some_and(|own| self.freed.contains(&own)) {
                    self.reduce_site(work, site)?;
                }
            }
        }
        Ok(())
    }

    fn reduce_site(&mut self, work: &mut Work, site: Site) -> Result<(), NoPreheader> {
        let is_assignment = matches!(
            work.function.statement(site),
            Some(Statement::Assign { .. })
        );
        let mut pending = work.function.operands(site).into_vec();
        let mut seen = FxHashSet::default();
        while let Some(id) = pending.pop() {
            if work.function.is_atom(id) || !seen.insert(id) {
                continue;
            }
            // The address of a load or a store costs nothing of its own.
            let is_free = !is_assignment && work.function.arena.op(id) == Op::Index;
            match self
                .progression(&mut work.function, id)
                .filter(|_| !is_free)
            {
                Some(progression) => self.reduce(work, site, id, progression)?,
                None => pending.extend(work.function.arena.args(id)),
            }
        }
        Ok(())
    }

    fn reduce(
        &mut self,
        work: &mut Work,
        site: Site,
        id: Id,
        progression: Progression,
    ) -> Result<(), NoPreheader> {
        let mut saving = Saving::default();
        self.add_saving(&mut work.function, id, DEEPEST, &mut saving);
        // Bril counts instructions, so there one addition for one product gains nothing.
        let pays = saving.operations >= 2 || (saving.has_product && !work.is_bril());
        let (Some(start), Some(step)) = (
            work.sayable(progression.chain[0]),
            work.sayable(progression.chain[1]),
        ) else {
            return Ok(());
        };
        if !pays
            || !work
                .function
                .arena
                .walk_all(&work.function.operands(site))
                .contains(&id)
            || self.is_own_step(&work.function, site)
        {
            return Ok(());
        }

        let known = self.variables.get(&progression).copied();
        let variable = match known {
            Some(variable) => variable,
            None => {
                let preheader = self
                    .shape
                    .loops
                    .preheader(self.id, &self.shape.graph, &work.function)
                    .ok_or(NoPreheader)?;
                self.add_variable(
                    &mut work.function,
                    preheader,
                    progression.array,
                    [start, step],
                )
            }
        };
        work.function
            .substitute_at(site, |own| (own == id).then_some(variable));
        self.freed.extend(saving.freed);
        work.step("strength-reduction", |function| {
            let subject = if progression.array.is_some() { "The index of " } else { "" };
            let chain = self.evolution.text(function, &progression.chain);
            let [part, start, step, name] = [id, start, step, variable].map(|own| function.show(own));
            let remedy = if known.is_some() { "has those values already" } else { "follows it with one addition" };
            format!("{subject}{part} is {chain}: it starts at {start}, and grows by {step} in each iteration. {name} {remedy}.")
        });
        self.variables.insert(progression, variable);
        Ok(())
    }

    /// Whether the statement at `site` gives a phi of the header its next value. Replacing that would only make another.
    fn is_own_step(&self, function: &Function, site: Site) -> bool {
        let Some(&Statement::Assign { target, value }) = function.statement(site) else {
            return false;
        };
        let read = function.variables_in(&[value]);
        function.blocks[self.header()]
            .phis
            .iter()
            .any(|phi| phi.inputs[&self.evolution.latch] == target && read.contains(&phi.target))
            && function.operations(&[value]) == 1
    }

    /// Adds a phi that starts at `start` and grows by `step`, and returns it.
    fn add_variable(
        &mut self,
        function: &mut Function,
        preheader: BlockId,
        array: Option<Var>,
        [start, step]: [Id; 2],
    ) -> Var {
        let first = match array {
            Some(array) if function.arena.int_value(start) == Some(0) => array,
            Some(array) => function
                .arena
                .node(Op::Index, Type::AGGREGATE, &[array, start]),
            None => start,
        };
        let origin = function.declare_like("p", function.type_of(first));
        let first = self.held_in_variable(function, preheader, first, Some(origin));
        let step = self.held_in_variable(function, preheader, step, None);

        let target = function.new_version(origin);
        let value = match array {
            Some(_) => function
                .arena
                .node(Op::Index, Type::AGGREGATE, &[target, step]),
            None => function.arena.apply(Op::Add, &[target, step]),
        };
        let latch = self.evolution.latch;
        let next = self.held_in_variable(function, latch, value, Some(origin));
        let inputs = BTreeMap::from([(preheader, first), (latch, next)]);
        function.blocks[self.header()]
            .phis
            .push(Phi { target, inputs });
        self.definitions.note_phis(function, self.header());
        target
    }

    /// `value` as an atom: itself, or a version of `origin` or a temporary that is assigned at the end of `block`.
    fn held_in_variable(
        &mut self,
        function: &mut Function,
        block: BlockId,
        value: Id,
        origin: Option<Var>,
    ) -> Id {
        if function.is_atom(value) {
            return value;
        }
        let target = match origin {
            Some(origin) => function.new_version(origin),
            None => function.temporary_for(value),
        };
        let site = function.append(block, Statement::Assign { target, value });
        self.definitions.note(function, site);
        target
    }
}
