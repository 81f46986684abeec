//! Sparse conditional constant propagation (SCCP), after Wegman and Zadeck.
//!
//! It is *optimistic*: every variable starts as "no value seen" and every edge as "never taken", and both are revised
//! only on evidence. A phi ignores the edges that are never taken, and a branch on a constant takes only one. So in
//! `x = 1; while … { if x != 1 { x = 2 } }` the `x = 2` is never reached, and `x` stays 1. Plain propagation meets the
//! 1 with the 2 before it looks at the branch, and learns nothing.
//!
//! Invariant: a variable only moves down the lattice, from `Unseen` to one `Constant` to `Varies`. So it changes at
//! most twice, and the time is linear.

use super::work::{Work, some_of};
use crate::eval::{fold_all, substitute};
use crate::ir::{Id, Op, Table};
use crate::program::block::{BlockId, ENTRY, End, PerBlock, Site, Statement, Var};
use crate::program::bril;
use crate::program::function::{Function, Language};
use crate::program::ssa::Definitions;
use rustc_hash::FxHashSet;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Lattice {
    #[default]
    Unseen,
    Constant(Id),
    Varies,
}

impl Lattice {
    fn meet(self, other: Lattice) -> Lattice {
        match (self, other) {
            (Lattice::Unseen, known) | (known, Lattice::Unseen) => known,
            _ if self == other => self,
            _ => Lattice::Varies,
        }
    }
}

/// Something to look at again.
#[derive(Clone, Copy)]
enum Task {
    Edge {
        from: BlockId,
        to: BlockId,
    },
    /// The input that the phi at `site` takes from `from`.
    PhiInput {
        site: Site,
        from: BlockId,
    },
    Site(Site),
}

struct Solver {
    values: Table<Lattice>,
    readers: Table<Vec<Task>>,
    is_reached: PerBlock<bool>,
    taken: FxHashSet<(BlockId, BlockId)>,
    tasks: Vec<Task>,
}

impl Solver {
    fn solve(function: &mut Function) -> Solver {
        let mut solver = Solver {
            values: Table::default(),
            readers: readers(function),
            is_reached: function.blocks.table(false),
            taken: FxHashSet::default(),
            tasks: Vec::new(),
        };
        for &input in function.parameters.iter().chain(&function.unassigned) {
            solver.values[input] = Lattice::Varies;
        }
        solver.reach(function, ENTRY);
        while let Some(task) = solver.tasks.pop() {
            match task {
                Task::Edge { from, to } => solver.take_edge(function, from, to),
                Task::PhiInput { site, from } if solver.taken.contains(&(from, site.block)) => {
                    let phi = &function.blocks[site.block].phis[site.position];
                    let target = phi.target;
                    let value = solver.evaluate(function, phi.inputs[&from]);
                    solver.lower(target, value);
                }
                Task::Site(site) if solver.is_reached[site.block] => solver.visit(function, site),
                _ => {}
            }
        }
        solver
    }

    fn reach(&mut self, function: &Function, block: BlockId) {
        if !std::mem::replace(&mut self.is_reached[block], true) {
            self.tasks
                .extend(function.sites(block).rev().map(Task::Site));
        }
    }

    fn take_edge(&mut self, function: &Function, from: BlockId, block: BlockId) {
        if self.taken.insert((from, block)) {
            self.reach(function, block);
            for position in 0..function.blocks[block].phis.len() {
                self.tasks.push(Task::PhiInput {
                    site: Site { block, position },
                    from,
                });
            }
        }
    }

    fn lower(&mut self, variable: Var, value: Lattice) {
        let met = self.values[variable].meet(value);
        if met != self.values[variable] {
            self.values[variable] = met;
            self.tasks.extend(&self.readers[variable]);
        }
    }

    fn visit(&mut self, function: &mut Function, site: Site) {
        match function.statement(site) {
            Some(&Statement::Assign { target, value }) => {
                let value = self.evaluate(function, value);
                self.lower(target, value);
            }
            Some(statement) => {
                if let Some(target) = statement.target() {
                    self.lower(target, Lattice::Varies);
                }
            }
            None => {
                let mut successors = function.blocks[site.block].end.successors();
                if let End::Branch {
                    condition,
                    then,
                    otherwise,
                } = function.blocks[site.block].end
                {
                    match self.evaluate(function, condition) {
                        Lattice::Unseen => successors.clear(),
                        Lattice::Constant(truth) => {
                            let taken = if function.arena.int_value(truth) == Some(1) {
                                then
                            } else {
                                otherwise
                            };
                            successors.retain(|own| *own == taken);
                        }
                        Lattice::Varies => {}
                    }
                }
                self.tasks
                    .extend(successors.into_iter().map(|to| Task::Edge {
                        from: site.block,
                        to,
                    }));
            }
        }
    }

    fn constant(&self, id: Id) -> Option<Id> {
        match self.values[id] {
            Lattice::Constant(literal) => Some(literal),
            _ => None,
        }
    }

    fn evaluate(&self, function: &mut Function, root: Id) -> Lattice {
        let variables = function.variables_in(&[root]);
        for undecided in [Lattice::Varies, Lattice::Unseen] {
            if variables
                .iter()
                .any(|&variable| self.values[variable] == undecided)
            {
                return undecided;
            }
        }
        let known = substitute(&mut function.arena, root, |id| self.constant(id));
        folded(function, known).map_or(Lattice::Varies, Lattice::Constant)
    }
}

fn readers(function: &Function) -> Table<Vec<Task>> {
    let mut readers = Table::<Vec<Task>>::default();
    for block in function.block_ids() {
        for (position, phi) in function.blocks[block].phis.iter().enumerate() {
            for (&from, &input) in &phi.inputs {
                readers[input].push(Task::PhiInput {
                    site: Site { block, position },
                    from,
                });
            }
        }
        for site in function.sites(block) {
            for variable in function.reads(site) {
                readers[variable].push(Task::Site(site));
            }
        }
    }
    readers
}

/// The literal that `root` computes, if it has no variables, does not fail, and the language can write the result.
fn folded(function: &mut Function, root: Id) -> Option<Id> {
    if function.arena.is_literal(root) {
        return Some(root);
    }
    if function.can_fail(root) {
        return None;
    }
    let literal = fold_all(&mut function.arena, root);
    let is_writable = match function.language {
        Language::Pleat => function.arena.is_literal(literal),
        Language::Bril => function
            .arena
            .value(literal)
            .is_some_and(bril::is_exact_constant),
    };
    is_writable.then_some(literal)
}

pub fn run(work: &mut Work) {
    let solver = Solver::solve(&mut work.function);
    let mut blocks = work.function.block_ids();
    blocks.retain(|&block| solver.is_reached[block]);
    let definitions = Definitions::of(&work.function);
    let note = |function: &Function, constants: &[Var]| {
        let mut facts = Vec::new();
        for &variable in constants {
            let value = function.show(solver.constant(variable).unwrap_or(variable));
            let is_phi = definitions.phi(function, variable).is_some();
            let how = if is_phi {
                " on every edge that can be taken"
            } else {
                ""
            };
            facts.push(format!("{} is {value}{how}", function.show(variable)));
        }
        some_of(facts)
    };

    for &block in &blocks {
        for position in 0..work.function.blocks[block].phis.len() {
            let constants = propagate_into_phi(
                &mut work.function,
                &solver,
                &definitions,
                Site { block, position },
            );
            if !constants.is_empty() {
                work.step("constant", |function| {
                    format!("{}.", note(function, &constants))
                });
            }
        }
        for site in work.function.sites(block) {
            let mut constants = work.function.variables_in(&work.function.operands(site));
            constants.retain(|variable| solver.constant(*variable).is_some());
            let written = work.function.operands(site);
            work.function.substitute_at(site, |id| solver.constant(id));
            match (fold_operands(work, site, &written), constants.is_empty()) {
                (None, true) => {}
                (None, false) => work.step("constant", |function| {
                    format!("{}.", note(function, &constants))
                }),
                (Some(fold), true) => {
                    work.step("fold", |function| format!("{}.", fold.describe(function)))
                }
                (Some(fold), false) => work.step("fold", |function| {
                    format!(
                        "{}, so {}.",
                        note(function, &constants),
                        fold.describe(function)
                    )
                }),
            }
        }
    }
    for block in blocks {
        replace_constant_phis(work, &solver, block);
        super::branches::fold_constant_branch(work, block);
    }
    work.remove_unreachable();
}

fn replace_constant_phis(work: &mut Work, solver: &Solver, block: BlockId) {
    for position in (0..work.function.blocks[block].phis.len()).rev() {
        let own = &mut work.function.blocks[block];
        let target = own.phis[position].target;
        if let Some(value) = solver.constant(target) {
            own.phis.remove(position);
            own.statements
                .insert(0, Statement::Assign { target, value });
            work.step("constant-phi", |function| {
                format!(
                    "Each edge that can be taken brings {}, so there is nothing to pick.",
                    function.show(value)
                )
            });
        }
    }
}

/// Puts constants in place of the inputs of a phi, and returns those inputs.
fn propagate_into_phi(
    function: &mut Function,
    solver: &Solver,
    definitions: &Definitions,
    site: Site,
) -> Vec<Var> {
    let mut phi = function.blocks[site.block].phis[site.position].clone();
    let mut constants = Vec::new();
    if solver.constant(phi.target).is_some() {
        return constants;
    }
    for input in phi.inputs.values_mut() {
        let Some(literal) = solver.constant(*input) else {
            continue;
        };
        // A variable's own `s = 0` would only have to be put back on the way out of SSA form.
        let is_own_start = function.origin(*input) == function.origin(phi.target)
            && definitions.value(function, *input) == Some(literal);
        if !is_own_start {
            constants.push(std::mem::replace(input, literal));
        }
    }
    function.blocks[site.block].phis[site.position] = phi;
    constants.dedup();
    constants
}

struct Fold {
    before: Id,
    after: Id,
}

impl Fold {
    fn describe(&self, function: &Function) -> String {
        format!(
            "{} is {}",
            function.show(self.before),
            function.show(self.after)
        )
    }
}

/// Computes each operand at `site` that has no variables, and returns the last such as it was `written`.
fn fold_operands(work: &mut Work, site: Site, written: &[Id]) -> Option<Fold> {
    let mut last = None;
    for (number, before) in work.function.operands(site).into_iter().enumerate() {
        let function = &mut work.function;
        if function.arena.is_literal(before)
            || function.arena.op(before) == Op::Index
            || !function.variables_in(&[before]).is_empty()
        {
            continue;
        }
        match folded(function, before) {
            Some(after) => {
                function.set_operand(site, number, after);
                last = Some(Fold {
                    before: written[number],
                    after,
                });
            }
            None if function.can_fail(before) => {
                work.hold(|function| {
                    format!(
                        "{} is not computed, because it is an error in Bril.",
                        function.show(before)
                    )
                });
            }
            None => work.hold(|function| {
                format!(
                    "{} is not computed, because Bril has no exact constant for the result.",
                    function.show(before)
                )
            }),
        }
    }
    last
}
