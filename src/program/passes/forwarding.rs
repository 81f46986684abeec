//! Store-to-load forwarding and the elimination of redundant loads: a load whose value is known becomes a copy.
//!
//! From a load, each path is followed backwards to the nearest store to that element, or load of it. In
//! `a[i] = v; x = a[i]` that gives `x = v`. Where paths bring different values, phis merge them, so an element that a
//! loop keeps updating is carried in a variable.
//!
//! Invariant: the search fails at anything that *may* write to the element, as `b[j] = y` may if `a` and `b` are one
//! array. It also fails past the assignment of a variable of the address, since no access of that element is above it.

use super::work::{Work, some_of};
use crate::diagnostic::excerpt;
use crate::ir::Id;
use crate::program::block::{BlockId, Phi, Site, Statement, Var};
use crate::program::facts::{Aliases, Overlap};
use crate::program::function::Function;
use crate::program::graph::Graph;
use crate::program::ssa::Definitions;
use std::collections::BTreeMap;

/// How many statements and blocks one search may pass.
const MOST_LOOKS: usize = 256;

/// What a search finds in one block, going backwards.
#[derive(Clone, Copy)]
enum Found {
    /// A store to the element, or a load of it.
    Source(Site),
    /// The search goes on in the predecessors.
    Nothing,
}

/// Why a search failed.
enum Failure {
    Blocked(Site),
    Unknown,
}

struct Search<'a> {
    graph: &'a Graph,
    definitions: &'a mut Definitions,
    aliases: &'a mut Aliases,
    address: Id,
    looks: usize,
    /// Whether to go on past what may write to the element.
    ignores_writes: bool,
}

pub fn run(work: &mut Work) {
    let graph = Graph::of(&work.function);
    let mut definitions = Definitions::of(&work.function);
    let mut aliases = Aliases::default();
    for &block in &graph.order {
        // Storing a value in a variable first may add statements to the block.
        let mut site = Site { block, position: 0 };
        while let Some(statement) = work.function.statement(site) {
            if let Statement::Load { target, address } = *statement {
                let mut search = Search {
                    graph: &graph,
                    definitions: &mut definitions,
                    aliases: &mut aliases,
                    address,
                    looks: 0,
                    ignores_writes: false,
                };
                search.forward(work, site, target);
            }
            site.position += 1;
        }
    }
}

impl Search<'_> {
    fn forward(&mut self, work: &mut Work, site: Site, target: Var) {
        match self.all_paths(work, site) {
            Ok(ends) => self.replace(work, site, target, &ends),
            Err(Failure::Blocked(write)) if work.log.detail.steps > 0 => {
                self.looks = 0;
                self.ignores_writes = true;
                if self.all_paths(work, site).is_ok() {
                    work.hold(|function| blocked(function, self.address, write));
                }
            }
            Err(_) => {}
        }
    }

    /// Looks at the statements of a block above `site`.
    fn look_above(&mut self, work: &mut Work, site: Site) -> Result<Found, Failure> {
        let function = &mut work.function;
        for position in (0..site.position).rev() {
            self.looks += 1;
            if self.looks > MOST_LOOKS {
                return Err(Failure::Unknown);
            }
            let here = Site { position, ..site };
            let statement = function.blocks[site.block].statements[position].clone();
            if let Statement::Load { address, .. } | Statement::Store { address, .. } = statement
                && self
                    .aliases
                    .overlap(function, self.definitions, address, self.address)
                    == Overlap::Same
            {
                return Ok(Found::Source(here));
            }
            if !self.ignores_writes
                && self.aliases.may_write(
                    function,
                    self.definitions,
                    work.callees.effects,
                    &statement,
                    self.address,
                )
            {
                return Err(Failure::Blocked(here));
            }
        }
        Ok(Found::Nothing)
    }

    fn all_paths(&mut self, work: &mut Work, load: Site) -> Result<Paths, Failure> {
        let mut paths = Paths {
            first: self.look_above(work, load)?,
            at_ends: BTreeMap::new(),
        };
        let mut pending = Vec::new();
        if let Found::Nothing = paths.first {
            pending.push(load.block);
        }
        while let Some(block) = pending.pop() {
            let predecessors = &self.graph.predecessors[block];
            self.looks += predecessors.len();
            if predecessors.is_empty() || self.looks > MOST_LOOKS {
                return Err(Failure::Unknown);
            }
            for &from in predecessors {
                if paths.at_ends.contains_key(&from) {
                    continue;
                }
                let found = self.look_above(work, work.function.end_of(from))?;
                paths.at_ends.insert(from, found);
                if let Found::Nothing = found {
                    pending.push(from);
                }
            }
        }
        Ok(paths)
    }

    fn replace(&mut self, work: &mut Work, load: Site, target: Var, paths: &Paths) {
        let function = &mut work.function;
        let all_found = paths.at_ends.values().chain([&paths.first]);
        let mut sources: Vec<Site> = all_found.filter_map(Found::source).collect();
        sources.retain(|&source| source != load);
        let described: Vec<Statement> = sources
            .iter()
            .filter_map(|&source| function.statement(source).cloned())
            .collect();

        let mut values: Vec<Id> = sources
            .iter()
            .map(|&source| value_at(function, source))
            .collect();
        values.dedup();
        let value = match values[..] {
            [only] if function.is_atom(only) || sources.len() == 1 => only,
            _ => self.merge(function, load, target, paths),
        };
        function.replace(load, Statement::Assign { target, value });
        work.step("forward", |function| {
            let writer = function.writer();
            let each = described.iter().map(|source| format!("`{}`", excerpt(&writer.statement(source))));
            let which = if described.len() == 1 { "by" } else { "on each path, by one of" };
            let element = writer.element(self.address);
            format!("The value of {element} is known {which} {}, and nothing in between can write to it.", some_of(each.collect()))
        });
    }

    /// Adds a phi to each block that the search went through, and returns the one of the load's block.
    fn merge(&mut self, function: &mut Function, load: Site, target: Var, paths: &Paths) -> Var {
        let mut at_starts = BTreeMap::from([(load.block, function.new_version(target))]);
        let mut at_ends = BTreeMap::new();
        for (&block, found) in &paths.at_ends {
            let mut value = match found.source() {
                Some(source) => value_at(function, source),
                None => *at_starts
                    .entry(block)
                    .or_insert_with(|| function.new_version(target)),
            };
            if !function.is_atom(value) {
                let copy = function.new_version(target);
                let site = function.append(
                    block,
                    Statement::Assign {
                        target: copy,
                        value,
                    },
                );
                self.definitions.note(function, site);
                value = copy;
            }
            at_ends.insert(block, value);
        }
        for (&block, &target) in &at_starts {
            let inputs = self.graph.predecessors[block]
                .iter()
                .map(|&from| (from, at_ends[&from]))
                .collect();
            function.blocks[block].phis.push(Phi { target, inputs });
            self.definitions.note_phis(function, block);
        }
        at_starts[&load.block]
    }
}

/// What a search found above the load in its own block, and from the end of each block that it reached.
struct Paths {
    first: Found,
    at_ends: BTreeMap<BlockId, Found>,
}

impl Found {
    fn source(&self) -> Option<Site> {
        match *self {
            Found::Source(site) => Some(site),
            Found::Nothing => None,
        }
    }
}

/// The value that the element has after the store or the load at `source`.
fn value_at(function: &Function, source: Site) -> Id {
    match function.statement(source) {
        Some(&(Statement::Store { value, .. } | Statement::Load { target: value, .. })) => value,
        _ => unreachable!("a source is a store or a load"),
    }
}

fn blocked(function: &Function, address: Id, write: Site) -> String {
    let writer = function.source_writer();
    let mut message = format!(
        "{} is loaded again, because `{}` may write to it",
        writer.element(address),
        writer.site(write)
    );
    if let Some(&Statement::Store { address: other, .. }) = function.statement(write)
        && let (&[array, index], &[other_array, other_index]) =
            (function.arena.args(address), function.arena.args(other))
    {
        let mut conditions = Vec::new();
        if array != other_array {
            conditions.push(format!(
                "{} and {} are one array",
                writer.short(array),
                writer.short(other_array)
            ));
        }
        if index != other_index {
            conditions.push(format!(
                "{} equals {}",
                writer.short(index),
                writer.short(other_index)
            ));
        }
        message += &format!(": it does if {}", conditions.join(", and "));
    }
    message + "."
}
