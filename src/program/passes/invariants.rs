//! Loop-invariant code motion (LICM): what is the same in every iteration is computed once, in the preheader.
//!
//! An expression is *invariant* if each of its variables is assigned outside the loop. In `s += a[i] * (k * 4)` that
//! is `k * 4`. Hoisting a statement puts its variable outside too, so those that read it can follow. Inner loops come
//! first, so a statement can climb several levels.
//!
//! Invariant: nothing that can fail runs where the program would not have run it. A load or a Bril division moves only
//! if the first iteration is sure to reach it before it prints, and a load only if the loop cannot write to its element.

use super::work::{Work, names};
use crate::analysis::sharing::can_be_named;
use crate::ir::Id;
use crate::program::block::{BlockId, Site, Statement, Var};
use crate::program::facts::Aliases;
use crate::program::function::Function;
use crate::program::graph::{LoopId, Shape};
use crate::program::ssa::Definitions;
use rustc_hash::FxHashMap;

/// A load is compared with no more writes than this.
const MOST_WRITES: usize = 64;

/// Why a statement stays in its loop.
enum Obstacle {
    Changes(Var),
    /// It can fail, and the loop may not reach it.
    MayNotRun,
    /// It can fail, and something that can be seen comes before it.
    Follows(Site),
    MayBeWritten(Site),
    Effect,
}

/// What is known of one loop, while its blocks are read in order.
struct Scan<'a> {
    shape: &'a Shape,
    id: LoopId,
    /// The nearest block that dominates all the ways out of an iteration.
    bottleneck: BlockId,
    writes: Vec<Site>,
    /// The first statement so far that prints, or that may not end.
    barrier: Option<Site>,
}

pub fn run(work: &mut Work) {
    let mut shape = Shape::of(&work.function);
    let lacking = hoist_all(work, &shape);
    if lacking.is_empty() {
        return;
    }
    for id in lacking {
        work.make_preheader(&shape, id);
    }
    shape = Shape::of(&work.function);
    work.log.held_back.retain(|note| note.pass != work.pass);
    hoist_all(work, &shape);
}

/// Hoists from each loop that has a preheader, and returns those that need one.
fn hoist_all(work: &mut Work, shape: &Shape) -> Vec<LoopId> {
    let mut definitions = Definitions::of(&work.function);
    let mut aliases = Aliases::default();
    let mut lacking = Vec::new();
    for id in Work::loops(shape) {
        if hoist_from(work, shape, id, &mut definitions, &mut aliases).is_err() {
            lacking.push(id);
        }
    }
    lacking
}

/// There is something to hoist, and nowhere to put it.
struct NoPreheader;

fn hoist_from(
    work: &mut Work,
    shape: &Shape,
    id: LoopId,
    definitions: &mut Definitions,
    aliases: &mut Aliases,
) -> Result<(), NoPreheader> {
    let blocks = shape.loops.blocks(id, &shape.graph);
    let mut scan = Scan::new(&work.function, shape, id, &blocks);
    let preheader = shape.loops.preheader(id, &shape.graph, &work.function);
    for block in blocks {
        if shape.loops.around(block) != Some(id)
            || (shape.graph.starts_cycle(block) && block != shape.loops[id].header)
        {
            scan.barrier.get_or_insert(work.function.end_of(block));
            continue;
        }
        for site in work.function.sites(block) {
            let statement = work.function.statement(site).cloned();
            if let Some(statement) = &statement
                && *statement != Statement::Gap
            {
                match scan.obstacle(work, definitions, aliases, site, statement) {
                    None => {
                        hoist_statement(work, definitions, site, preheader.ok_or(NoPreheader)?);
                        continue;
                    }
                    Some(obstacle) => scan.explain(work, definitions, site, &obstacle),
                }
            }
            for part in scan.invariant_parts(&work.function, definitions, site) {
                hoist_part(work, definitions, site, part, preheader.ok_or(NoPreheader)?);
            }
            if statement.is_some_and(|own| is_barrier(work, &own)) {
                scan.barrier.get_or_insert(site);
            }
        }
    }
    Ok(())
}

fn is_barrier(work: &Work, statement: &Statement) -> bool {
    match statement {
        Statement::Call { callee, .. } => {
            let summary = work.callees.effects.of_callee(callee);
            summary.prints || summary.may_not_end
        }
        _ => matches!(statement, Statement::Print(_)),
    }
}

/// "Nothing in the loop assigns k".
fn why_invariant(function: &Function, operands: &[Id]) -> String {
    match &function.variables_in(operands)[..] {
        [] => "It reads no variable".to_owned(),
        variables => format!(
            "Nothing in the loop assigns {}",
            names(function, variables).replace(" and ", " or ")
        ),
    }
}

fn hoist_statement(work: &mut Work, definitions: &mut Definitions, site: Site, preheader: BlockId) {
    let statement = work.function.replace(site, Statement::Gap);
    let new_site = work.function.append(preheader, statement.clone());
    definitions.note(&work.function, new_site);
    work.step("hoist", |function| {
        let safety = match statement {
            Statement::Assign { value, .. } if !function.can_fail(value) => "it cannot fail",
            Statement::Load { .. } => {
                "nothing there can write to that element. The first iteration was sure to load it"
            }
            Statement::Call { .. } => {
                "the function only computes. The first iteration was sure to call it"
            }
            _ => "the first iteration was sure to compute it",
        };
        let invariant = why_invariant(function, &statement.operands());
        format!(
            "{invariant}, and {safety}. So it runs once, in {}, before the loop.",
            function.label(preheader)
        )
    });
}

fn hoist_part(
    work: &mut Work,
    definitions: &mut Definitions,
    site: Site,
    part: Id,
    preheader: BlockId,
) {
    let function = &mut work.function;
    let target = function.temporary_for(part);
    let new_site = function.append(
        preheader,
        Statement::Assign {
            target,
            value: part,
        },
    );
    definitions.note(function, new_site);
    function.substitute_at(site, |id| (id == part).then_some(target));
    work.step("hoist", |function| {
        let invariant = why_invariant(function, &[part]);
        format!(
            "{invariant}, and {} cannot fail. So it is computed once, in {}, before the loop.",
            function.show(part),
            function.label(preheader)
        )
    });
}

impl<'a> Scan<'a> {
    fn new(function: &Function, shape: &'a Shape, id: LoopId, blocks: &[BlockId]) -> Scan<'a> {
        let own = &shape.loops[id];
        let mut bottleneck = own.latches[0];
        let mut writes = Vec::new();
        for &block in blocks {
            if shape.loops.is_exiting(id, block, function)
                || function.blocks[block]
                    .end
                    .successors()
                    .contains(&own.header)
            {
                bottleneck = shape.dominators.common(bottleneck, block);
            }
            let may_write = |site: &Site| {
                matches!(
                    function.statement(*site),
                    Some(Statement::Store { .. } | Statement::Free(_) | Statement::Call { .. })
                )
            };
            writes.extend(function.sites(block).filter(may_write));
        }
        Scan {
            shape,
            id,
            bottleneck,
            writes,
            barrier: None,
        }
    }

    fn changes(&self, definitions: &Definitions, variable: Var) -> bool {
        self.shape
            .loops
            .contains(self.id, definitions.home(variable))
    }

    fn obstacle(
        &self,
        work: &mut Work,
        definitions: &Definitions,
        aliases: &mut Aliases,
        site: Site,
        statement: &Statement,
    ) -> Option<Obstacle> {
        let can_fail = match statement {
            Statement::Assign { value, .. } => work.function.can_fail(*value),
            Statement::Load { .. } => true,
            Statement::Call { callee, .. } if work.callees.effects.of_callee(callee).is_pure() => {
                true
            }
            _ => return Some(Obstacle::Effect),
        };
        if let Some(variable) = work
            .function
            .reads(site)
            .into_iter()
            .find(|&own| self.changes(definitions, own))
        {
            return Some(Obstacle::Changes(variable));
        }
        if let Statement::Load { address, .. } = *statement {
            for (number, &write) in self.writes.iter().enumerate() {
                let other = work.function.statement(write)?.clone();
                if number >= MOST_WRITES
                    || aliases.may_write(
                        &mut work.function,
                        definitions,
                        work.callees.effects,
                        &other,
                        address,
                    )
                {
                    return Some(Obstacle::MayBeWritten(write));
                }
            }
        }
        if !can_fail {
            return None;
        }
        if !self.shape.dominators.dominates(site.block, self.bottleneck) {
            return Some(Obstacle::MayNotRun);
        }
        self.barrier.map(Obstacle::Follows)
    }

    /// The largest parts of the expressions at `site` that are invariant and cannot fail.
    fn invariant_parts(
        &self,
        function: &Function,
        definitions: &Definitions,
        site: Site,
    ) -> Vec<Id> {
        let arena = &function.arena;
        let operands = function.operands(site);
        let mut is_invariant = FxHashMap::default();
        for id in arena.walk_all(&operands) {
            let changes = function.is_variable(id) && self.changes(definitions, id);
            let own = !changes
                && !function.operation_can_fail(id)
                && arena.args(id).iter().all(|arg| is_invariant[arg]);
            is_invariant.insert(id, own);
        }
        let mut parts = Vec::new();
        arena.walk_until(&operands, |id| {
            let is_part = is_invariant[&id] && can_be_named(arena, id);
            if is_part && !parts.contains(&id) && function.operations(&[id]) > 0 {
                parts.push(id);
            }
            is_part
        });
        // A part that is also inside another has to move after it.
        parts.sort_by(|one, other| other.cmp(one));
        parts
    }

    fn explain(&self, work: &mut Work, definitions: &Definitions, site: Site, obstacle: &Obstacle) {
        let header = self.shape.loops[self.id].header;
        let message = |function: &Function| {
            let writer = function.source_writer();
            let subject = match function.statement(site) {
                Some(&Statement::Load { address, .. }) => {
                    format!("The load of {}", writer.element(address))
                }
                _ => format!("`{}`", writer.site(site)),
            };
            let reason = match *obstacle {
                Obstacle::Changes(variable) => {
                    format!(
                        "{} changes in {}",
                        writer.short(variable),
                        function.label(changing_block(function, definitions, variable))
                    )
                }
                Obstacle::MayNotRun => {
                    "it can fail, and the loop may be left before it has run".to_owned()
                }
                Obstacle::Follows(other) if function.statement(other).is_none() => {
                    format!(
                        "it can fail, and the loop at {} comes first and may not end",
                        function.label(other.block)
                    )
                }
                Obstacle::Follows(other) => format!(
                    "it can fail, and `{}` has to come first",
                    writer.site(other)
                ),
                Obstacle::MayBeWritten(other) => {
                    format!("`{}` may write to the same element", writer.site(other))
                }
                Obstacle::Effect => "each time that it runs has an effect".to_owned(),
            };
            format!(
                "{subject} stays in the loop at {}, because {reason}.",
                function.label(header)
            )
        };
        let is_load = matches!(work.function.statement(site), Some(Statement::Load { .. }));
        match obstacle {
            Obstacle::Changes(_) | Obstacle::Effect if !is_load => work.hold_if_asked(message),
            _ => work.hold(message),
        }
    }
}

/// The block that gives `variable` its next value. For a phi, that is where its last input is assigned.
fn changing_block(function: &Function, definitions: &Definitions, variable: Var) -> BlockId {
    let inputs = definitions
        .phi(function, variable)
        .into_iter()
        .flat_map(|phi| phi.inputs.values());
    let assigned = inputs.filter(|&&input| definitions.statement(function, input).is_some());
    let homes = assigned
        .map(|&input| definitions.home(input))
        .filter(|&home| home >= definitions.home(variable));
    homes.max().unwrap_or(definitions.home(variable))
}
