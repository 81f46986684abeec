//! Coalescing: which variables of the SSA form can share one name, so that no copy is needed between them.
//!
//! Two variables *interfere* if one is live where the other is assigned. Starting from a class for each variable, the
//! classes of a phi's target and input are merged unless some of their members interfere, and then likewise the
//! versions of each variable of the source. `i.2 = phi(i.1, i.3)` with `i.3 = i.2 + 1` becomes just `i = i + 1`,
//! unless `i.2` is still read after that.
//!
//! Invariant: no two members of a class interfere. Only variables that might be merged are ever compared.

use super::{Liveness, Occurrences};
use crate::program::block::{BlockId, ENTRY, End, PerBlock, Statement, Var};
use crate::program::function::Function;
use crate::program::graph::{Graph, Shape};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// Disjoint sets of variables, as a union-find forest.
#[derive(Default)]
struct Classes {
    parents: FxHashMap<Var, Var>,
}

impl Classes {
    fn root(&mut self, mut variable: Var) -> Var {
        while let Some(&parent) = self.parents.get(&variable) {
            if let Some(&grandparent) = self.parents.get(&parent) {
                self.parents.insert(variable, grandparent);
            }
            variable = parent;
        }
        variable
    }

    /// Merges the class of `variable` into that of `other`.
    fn merge_into(&mut self, variable: Var, other: Var) {
        let root = self.root(variable);
        let other_root = self.root(other);
        if root != other_root {
            self.parents.insert(root, other_root);
        }
    }
}

/// For each variable, those that it interferes with.
type Interference = FxHashMap<Var, FxHashSet<Var>>;

/// The name that each variable gets.
pub fn coalesce(function: &Function, shape: &Shape) -> FxHashMap<Var, Var> {
    let occurrences = Occurrences::of_all(function, &shape.graph);
    let wishes = wishes(function, shape, &occurrences);
    let mut interference = interference(function, &shape.graph, &occurrences, &wishes);

    let mut classes = Classes::default();
    for [one, other] in wishes {
        let mut smaller = classes.root(one);
        let mut larger = classes.root(other);
        let degree = |root: Var| interference.get(&root).map_or(0, FxHashSet::len);
        if degree(smaller) > degree(larger) {
            std::mem::swap(&mut smaller, &mut larger);
        }
        if smaller == larger
            || interference
                .get(&smaller)
                .is_some_and(|own| own.contains(&larger))
        {
            continue;
        }
        classes.merge_into(smaller, larger);
        for neighbour in interference.remove(&smaller).unwrap_or_default() {
            interference.entry(neighbour).or_default().remove(&smaller);
            add_edge(&mut interference, neighbour, larger);
        }
    }
    name_classes(function, &occurrences, &mut classes)
}

/// The pairs of variables that should share a name, those whose copy would run most often first.
fn wishes(
    function: &Function,
    shape: &Shape,
    occurrences: &BTreeMap<Var, Occurrences>,
) -> Vec<[Var; 2]> {
    let mut of_phis = Vec::new();
    let mut wishes = Vec::new();
    for &block in &shape.graph.order {
        for phi in &function.blocks[block].phis {
            for (&from, &input) in &phi.inputs {
                if function.is_variable(input) {
                    let depth = shape.loops.depth(from).min(shape.loops.depth(block));
                    let is_renaming = function.origin(input) != function.origin(phi.target);
                    of_phis.push(((Reverse(depth), is_renaming), [phi.target, input]));
                }
            }
        }
        if let End::Exit(held_in) = &function.blocks[block].end {
            let outputs = function.outputs.iter().flatten();
            wishes.extend(outputs.zip(held_in).map(|(&output, &held)| [output, held]));
        }
    }
    of_phis.sort_by_key(|&(priority, _)| priority);
    wishes.extend(of_phis.into_iter().map(|(_, pair)| pair));
    for &variable in occurrences.keys() {
        if function.origin(variable) != variable {
            wishes.push([function.origin(variable), variable]);
        }
    }
    wishes
}

fn add_edge(interference: &mut Interference, one: Var, other: Var) {
    if one != other {
        interference.entry(one).or_default().insert(other);
        interference.entry(other).or_default().insert(one);
    }
}

/// The variables that are live at one point, by *web*: a set that would be one class if every wish were granted.
struct Live<'a> {
    webs: &'a FxHashMap<Var, Var>,
    by_web: FxHashMap<Var, FxHashSet<Var>>,
}

impl Live<'_> {
    fn add(&mut self, variable: Var) {
        if let Some(&web) = self.webs.get(&variable) {
            self.by_web.entry(web).or_default().insert(variable);
        }
    }

    /// Steps back over an assignment: the variable interferes with all that is live after it, and is dead before it.
    fn pass_assignment(&mut self, target: Var, interference: &mut Interference) {
        let Some(others) = self
            .webs
            .get(&target)
            .and_then(|web| self.by_web.get_mut(web))
        else {
            return;
        };
        others.remove(&target);
        for &other in others.iter() {
            add_edge(interference, target, other);
        }
    }
}

fn interference(
    function: &Function,
    graph: &Graph,
    occurrences: &BTreeMap<Var, Occurrences>,
    wishes: &[[Var; 2]],
) -> Interference {
    let mut all_granted = Classes::default();
    for &[one, other] in wishes {
        all_granted.merge_into(other, one);
    }
    let mut webs = FxHashMap::default();
    for &variable in wishes.iter().flatten() {
        webs.insert(variable, all_granted.root(variable));
    }

    let live_out = live_out(function, graph, occurrences, &webs);
    let mut interference = Interference::default();
    for &block in &graph.order {
        let mut live = Live {
            webs: &webs,
            by_web: FxHashMap::default(),
        };
        for &variable in &live_out[block] {
            live.add(variable);
        }
        walk_back(function, block, &mut live, &mut interference);
    }
    interference
}

/// The variables that are live after each block, of those webs that it assigns a member of. No others matter there.
fn live_out(
    function: &Function,
    graph: &Graph,
    occurrences: &BTreeMap<Var, Occurrences>,
    webs: &FxHashMap<Var, Var>,
) -> PerBlock<Vec<Var>> {
    let mut assigns = FxHashSet::<(Var, BlockId)>::default();
    for (variable, own) in occurrences {
        if let Some(&web) = webs.get(variable) {
            assigns.extend(own.assigned_in.iter().map(|&block| (web, block)));
        }
    }
    let mut live_out = function.blocks.table(Vec::new());
    let mut liveness = Liveness::new(graph);
    for (&variable, own) in occurrences {
        let Some(&web) = webs.get(&variable) else {
            continue;
        };
        for &block in liveness.explore(own) {
            for &from in &graph.predecessors[block] {
                if assigns.contains(&(web, from)) {
                    live_out[from].push(variable);
                }
            }
        }
    }
    live_out
}

/// Finds what interferes in one block, from its end to its start.
fn walk_back(
    function: &Function,
    block: BlockId,
    live: &mut Live,
    interference: &mut Interference,
) {
    for variable in function.phi_reads(block) {
        live.add(variable);
    }
    for site in function.sites(block).rev() {
        if let Some(target) = function.statement(site).and_then(Statement::target) {
            live.pass_assignment(target, interference);
        }
        for variable in function.reads(site) {
            live.add(variable);
        }
    }

    // These are all assigned at once, so they interfere with each other even if they are dead.
    let mut targets: Vec<Var> = function.blocks[block]
        .phis
        .iter()
        .map(|phi| phi.target)
        .collect();
    if block == ENTRY {
        targets.extend(function.parameters.iter().chain(&function.unassigned));
    }
    for &target in &targets {
        live.add(target);
    }
    for target in targets {
        live.pass_assignment(target, interference);
    }
}

/// A class is named after a parameter in it, or else after its oldest member, which is a name of the source if any is.
fn name_classes(
    function: &Function,
    occurrences: &BTreeMap<Var, Occurrences>,
    classes: &mut Classes,
) -> FxHashMap<Var, Var> {
    let mut candidates: Vec<Var> = function
        .parameters
        .iter()
        .chain(&function.unassigned)
        .copied()
        .collect();
    candidates.extend(function.outputs.iter().flatten());
    let mut members: Vec<Var> = occurrences
        .keys()
        .flat_map(|&own| [function.origin(own), own])
        .collect();
    members.sort();
    candidates.extend(members);

    let mut names_of_classes = FxHashMap::default();
    let mut names = FxHashMap::default();
    for variable in candidates {
        let name = *names_of_classes
            .entry(classes.root(variable))
            .or_insert(variable);
        names.insert(variable, name);
    }
    names
}
