//! Available expressions and very busy expressions: one problem, run forward or backward.
//!
//! Computing an expression generates it, and assigning one of its variables kills it. A load counts too, and anything
//! that may write to memory kills that. So `x = x + 1` leaves `x + 1` unavailable after it, and makes it busy before it.
//! An available expression need not be computed again, and a busy one can be computed early at no risk of waste.

use super::sets::{GenKill, Local, Paths};
use super::solver::{Description, Direction, MOST_FACTS, too_large};
use crate::analysis::sharing::can_be_named;
use crate::ir::Id;
use crate::program::block::{BlockId, Site, Statement, Var};
use crate::program::function::Function;
use rustc_hash::FxHashMap;

const AVAILABLE: Description = Description {
    title: "available expressions",
    meaning: "An expression is available where every path has computed it, and has not assigned its variables since.",
    direction: Direction::Forward,
    lattice: "sets of expressions, which start full and only shrink",
    meet: "IN is the intersection of the predecessors' OUT, since it has to hold on all paths",
    transfer: "OUT = gen ∪ (IN − kill)",
};

const BUSY: Description = Description {
    title: "very busy expressions",
    meaning: "An expression is busy where every path goes on to compute it, before it assigns any of its variables.",
    direction: Direction::Backward,
    lattice: "sets of expressions, which start full and only shrink",
    meet: "OUT is the intersection of the successors' IN, since it has to hold on all paths",
    transfer: "IN = gen ∪ (OUT − kill)",
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Computation {
    Operation(Id),
    Load(Id),
}

/// All the expressions of a function, by number.
#[derive(Default)]
struct Universe {
    names: Vec<String>,
    numbers: FxHashMap<Computation, usize>,
    /// The expressions that read each variable.
    readers: FxHashMap<Var, Vec<usize>>,
    loads: Vec<usize>,
}

fn computations(function: &Function, site: Site) -> Vec<Computation> {
    let arena = &function.arena;
    let mut nodes = arena.walk_all(&function.operands(site));
    nodes.retain(|&id| can_be_named(arena, id) && arena.is_operation(id));
    let mut found: Vec<Computation> = nodes.into_iter().map(Computation::Operation).collect();
    if let Some(&Statement::Load { address, .. }) = function.statement(site) {
        found.push(Computation::Load(address));
    }
    found
}

impl Universe {
    fn of(function: &Function) -> Result<Universe, String> {
        let mut universe = Universe::default();
        let mut text_length = 0;
        for site in function
            .block_ids()
            .into_iter()
            .flat_map(|block| function.sites(block))
        {
            for computation in computations(function, site) {
                text_length += universe.add(function, computation);
                if text_length > MOST_FACTS
                    || universe.names.len() * function.blocks.0.len() > MOST_FACTS
                {
                    return Err(too_large());
                }
            }
        }
        Ok(universe)
    }

    /// Returns the length of the text that this adds.
    fn add(&mut self, function: &Function, computation: Computation) -> usize {
        if self.numbers.contains_key(&computation) {
            return 0;
        }
        let number = self.names.len();
        self.numbers.insert(computation, number);
        let (Computation::Operation(root) | Computation::Load(root)) = computation;
        if computation == Computation::Load(root) {
            self.loads.push(number);
            self.names.push(function.writer().element(root));
        } else {
            self.names.push(function.writer().expression(root));
        }
        for variable in function.variables_in(&[root]) {
            self.readers.entry(variable).or_default().push(number);
        }
        self.names[number].len()
    }

    fn kill_readers(&self, variable: Var, local: &mut Local) {
        for &number in self.readers.get(&variable).into_iter().flatten() {
            local.kill(number);
        }
    }

    fn kill_at(&self, function: &Function, site: Site, local: &mut Local) {
        let Some(statement) = function.statement(site) else {
            return;
        };
        if let Some(target) = statement.target() {
            self.kill_readers(target, local);
        }
        if matches!(
            statement,
            Statement::Store { .. } | Statement::Call { .. } | Statement::Free(_)
        ) {
            for &number in &self.loads {
                local.kill(number);
            }
        }
    }

    fn local(&self, function: &Function, block: BlockId, direction: Direction) -> Local {
        let mut local = Local::default();
        let generate = |site: Site, local: &mut Local| {
            local.generated.extend(
                computations(function, site)
                    .iter()
                    .map(|own| self.numbers[own]),
            )
        };
        let kill_by_phis = |local: &mut Local| {
            for phi in &function.blocks[block].phis {
                self.kill_readers(phi.target, local);
            }
        };
        // A statement computes first and assigns afterwards, which going backward is met the other way round.
        match direction {
            Direction::Forward => {
                kill_by_phis(&mut local);
                for site in function.sites(block) {
                    generate(site, &mut local);
                    self.kill_at(function, site, &mut local);
                }
            }
            Direction::Backward => {
                for site in function.sites(block).rev() {
                    self.kill_at(function, site, &mut local);
                    generate(site, &mut local);
                }
                kill_by_phis(&mut local);
            }
        }
        local
    }
}

pub fn problem(function: &Function, direction: Direction) -> Result<GenKill, String> {
    let universe = Universe::of(function)?;
    let mut locals = function.blocks.table(Local::default());
    for block in function.block_ids() {
        locals[block] = universe.local(function, block, direction);
    }
    Ok(GenKill {
        description: if direction == Direction::Forward {
            AVAILABLE
        } else {
            BUSY
        },
        paths: Paths::All,
        names: universe.names,
        set_names: ["gen", "kill"],
        locals,
        legend: Vec::new(),
    })
}
