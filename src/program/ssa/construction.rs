//! Construction of pruned SSA form, by the method of Cytron and others: place phis, and then rename.
//!
//! Two values of a variable first meet at the dominance frontier of a block that assigns it, so a phi goes there. A phi
//! is an assignment too, so the frontier is *iterated*. *Pruned* means that no phi is placed where the variable is dead.
//! Then a walk down the dominator tree gives each assignment a new version, and each read the version above it:
//!
//! ```text
//! x = 1; if c { x = 2 }; print x      x.1 = 1; if c { x.2 = 2 }; x.3 = phi(x.1, x.2); print x.3
//! ```
//!
//! Invariant: during the walk, the top of a variable's stack is the nearest version that dominates the place in hand.
//! A variable that is in SSA form already is left alone, so this also repairs the form after a pass has copied code.

use super::{Liveness, Occurrences};
use crate::ir::{Declared, Value};
use crate::program::block::{BlockId, ENTRY, End, PerBlock, Phi, Statement, Var};
use crate::program::function::Function;
use crate::program::graph::{Dominators, Graph, Visit};
use rustc_hash::{FxHashMap, FxHashSet};

/// A block in the iterated frontier of a variable's assignments.
#[derive(Clone, Copy, Debug)]
pub struct Meeting {
    pub variable: Var,
    pub block: BlockId,
    /// The block that has it in its frontier.
    pub frontier_of: BlockId,
    /// Whether that block assigns the variable only by a phi that was placed there.
    pub follows_phi: bool,
    /// The phi's position in the block, unless the variable is dead there.
    pub phi: Option<usize>,
}

/// What [`into_ssa`] did.
#[derive(Clone, Debug, Default)]
pub struct Conversion {
    /// The variables that were split into versions.
    pub renamed: Vec<Var>,
    pub meetings: Vec<Meeting>,
    /// The variables that had no value on some path, and now start as zero. Only Bril allows those.
    pub zeroed: Vec<Var>,
}

/// Brings a function that has no unreachable blocks into SSA form.
pub fn into_ssa(function: &mut Function) -> Conversion {
    let graph = Graph::of(function);
    let dominators = Dominators::of(&graph);
    let frontiers = dominators.frontiers(&graph);
    let mut conversion = Conversion::default();
    let mut live = Liveness::new(&graph);
    for (variable, occurrences) in Occurrences::of_all(function, &graph) {
        if is_in_ssa_form(&occurrences, &dominators) {
            continue;
        }
        conversion.renamed.push(variable);
        live.explore(&occurrences);
        if live.is_live_at_start(ENTRY) {
            conversion.zeroed.push(variable);
        }
        conversion.meetings.extend(place_phis(
            function,
            &graph,
            &frontiers,
            variable,
            &occurrences,
            &live,
        ));
    }

    let starts: Vec<Statement> = conversion
        .zeroed
        .iter()
        .map(|&own| function.any_value_for(own))
        .collect();
    function.blocks[ENTRY].statements.splice(0..0, starts);
    if !conversion.renamed.is_empty() {
        rename(function, &dominators, &conversion.renamed);
    }
    conversion
}

impl Function {
    /// A statement that gives a value to a variable which has none. That can only take an error away.
    pub fn any_value_for(&mut self, target: Var) -> Statement {
        match *self.declared(target) {
            Declared::Value(ty) => {
                let value = self.arena.constant(Value::zero(ty.scalar), ty.lanes);
                Statement::Assign { target, value }
            }
            _ => Statement::Undefine(target),
        }
    }
}

/// Replaces each phi that has one variable as its only input by that. Copying a block for an edge leaves many such.
pub fn remove_lone_phis(function: &mut Function) {
    let order = Graph::of(function).order;
    let mut sources = FxHashMap::<Var, Var>::default();
    for &block in &order {
        for phi in std::mem::take(&mut function.blocks[block].phis) {
            match phi.inputs.first_key_value() {
                Some((_, input)) if phi.inputs.len() == 1 && function.is_variable(*input) => {
                    sources.insert(phi.target, *sources.get(input).unwrap_or(input));
                }
                _ => function.blocks[block].phis.push(phi),
            }
        }
    }
    let rename = |variable: &mut Var| *variable = *sources.get(variable).unwrap_or(variable);
    for block in order {
        for site in function.sites(block) {
            function.substitute_at(site, |id| sources.get(&id).copied());
        }
        let block = &mut function.blocks[block];
        block
            .phis
            .iter_mut()
            .flat_map(|phi| phi.inputs.values_mut())
            .for_each(rename);
        if let End::Exit(outputs) = &mut block.end {
            outputs.iter_mut().for_each(rename);
        }
    }
}

fn is_in_ssa_form(occurrences: &Occurrences, dominators: &Dominators) -> bool {
    let [home] = occurrences.assigned_in[..] else {
        return false;
    };
    let is_below = |&reader: &BlockId| reader != home && dominators.dominates(home, reader);
    occurrences.exposed_in.iter().all(is_below)
}

fn place_phis(
    function: &mut Function,
    graph: &Graph,
    frontiers: &PerBlock<Vec<BlockId>>,
    variable: Var,
    occurrences: &Occurrences,
    live: &Liveness,
) -> Vec<Meeting> {
    let mut meetings = Vec::new();
    let mut met = FxHashSet::default();
    let mut sources = occurrences.assigned_in.clone();
    sources.dedup();
    let assignments = sources.len();
    let mut done = 0;
    while let Some(&source) = sources.get(done) {
        for &block in &frontiers[source] {
            if !met.insert(block) {
                continue;
            }
            let mut phi = None;
            if live.is_live_at_start(block) {
                let inputs = graph.predecessors[block]
                    .iter()
                    .map(|&from| (from, variable))
                    .collect();
                phi = Some(function.blocks[block].phis.len());
                function.blocks[block].phis.push(Phi {
                    target: variable,
                    inputs,
                });
                sources.push(block);
            }
            let follows_phi = done >= assignments;
            meetings.push(Meeting {
                variable,
                block,
                frontier_of: source,
                follows_phi,
                phi,
            });
        }
        done += 1;
    }
    meetings
}

/// For each variable that is being renamed, its versions on the way down from the entry.
struct Versions {
    stacks: FxHashMap<Var, Vec<Var>>,
    /// The variables for which each block has pushed a version.
    pushed: PerBlock<Vec<Var>>,
}

impl Versions {
    /// The version that a read sees. With none above it, that is a parameter's own value.
    fn current(&self, variable: Var) -> Option<Var> {
        self.stacks.get(&variable)?.last().copied()
    }

    /// The name for an assignment to `variable` in `block`.
    fn assign(&mut self, function: &mut Function, block: BlockId, variable: Var) -> Var {
        let Some(stack) = self.stacks.get_mut(&variable) else {
            return variable;
        };
        let version = function.new_version(variable);
        stack.push(version);
        self.pushed[block].push(variable);
        version
    }

    fn leave(&mut self, block: BlockId) {
        for variable in &self.pushed[block] {
            self.stacks.entry(*variable).or_default().pop();
        }
    }
}

fn rename(function: &mut Function, dominators: &Dominators, variables: &[Var]) {
    let mut versions = Versions {
        stacks: variables
            .iter()
            .map(|&variable| (variable, Vec::new()))
            .collect(),
        pushed: function.blocks.table(Vec::new()),
    };
    for &visit in &dominators.tour {
        match visit {
            Visit::Enter(block) => rename_in(function, block, &mut versions),
            Visit::Leave(block) => versions.leave(block),
        }
    }
}

fn rename_in(function: &mut Function, block: BlockId, versions: &mut Versions) {
    for position in 0..function.blocks[block].phis.len() {
        let target = function.blocks[block].phis[position].target;
        function.blocks[block].phis[position].target = versions.assign(function, block, target);
    }
    for site in function.sites(block) {
        function.substitute_at(site, |id| versions.current(id));
        if let Some(target) = function.statement(site).and_then(Statement::target) {
            let version = versions.assign(function, block, target);
            if let Some(own) = function.blocks[block].statements[site.position].target_mut() {
                *own = version;
            }
        }
    }
    if let End::Exit(outputs) = &mut function.blocks[block].end {
        for output in outputs {
            *output = versions.current(*output).unwrap_or(*output);
        }
    }
    for successor in function.blocks[block].end.successors() {
        for phi in &mut function.blocks[successor].phis {
            let input = phi.inputs[&block];
            phi.inputs
                .insert(block, versions.current(input).unwrap_or(input));
        }
    }
}
