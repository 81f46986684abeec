//! The iterative algorithm for dataflow problems, in its round-robin form.
//!
//! Each block starts with the most hopeful fact. A round visits the blocks in the direction of flow: it *meets* the
//! facts that arrive at a block, and carries the result through the block by its *transfer function*. Rounds go on
//! until one changes nothing. Without a loop the first round gets everything right. With one, what the end of the body
//! knows reaches the header only in the next round.
//!
//! Invariant: a fact only moves one way in its lattice, and a lattice has only so many levels, so the rounds end. Ranges
//! have too many, so there a bound that keeps moving is *widened* to its limit, and *narrowed* again afterwards.

use crate::program::block::{BlockId, ENTRY, PerBlock};
use crate::program::function::Function;
use crate::program::graph::Graph;

/// The most facts that the tables of all rounds may hold together.
pub const MOST_FACTS: usize = 4_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Backward,
}

/// A problem in words.
#[derive(Clone, Copy, Debug)]
pub struct Description {
    pub title: &'static str,
    pub meaning: &'static str,
    pub direction: Direction,
    pub lattice: &'static str,
    pub meet: &'static str,
    pub transfer: &'static str,
}

pub trait Problem {
    type Fact: Clone + PartialEq;

    /// Whether the lattice is so tall that the facts at a loop's header have to be widened.
    const WIDENS: bool = false;

    fn description(&self) -> Description;

    /// The most hopeful fact, which changes nothing that it meets.
    fn top(&self) -> Self::Fact;

    /// What flows into the function: at the entry, or backwards at a block that returns.
    fn boundary(&self) -> Self::Fact;

    fn meet(&self, one: Self::Fact, other: &Self::Fact) -> Self::Fact;

    fn transfer(&mut self, block: BlockId, fact: &Self::Fact) -> Self::Fact;

    /// What becomes of `fact` on the edge `from → to`.
    fn along_edge(&mut self, _from: BlockId, _to: BlockId, fact: &Self::Fact) -> Self::Fact {
        fact.clone()
    }

    /// What holds where flow enters `block`, besides what arrives on its edges.
    fn on_arrival(&self, _block: BlockId, fact: Self::Fact) -> Self::Fact {
        fact
    }

    fn widen(&self, _old: &Self::Fact, new: Self::Fact) -> Self::Fact {
        new
    }

    /// The fact as a list, for someone to read.
    fn show(&self, fact: &Self::Fact) -> Vec<String>;

    fn local_sets(&self) -> Option<LocalSets> {
        None
    }

    /// What each short name among the facts stands for.
    fn legend(&self) -> Vec<(String, String)> {
        Vec::new()
    }
}

/// The two sets that say what each block does, in a problem over sets.
#[derive(Clone, Debug)]
pub struct LocalSets {
    /// What the textbooks call them in this problem.
    pub names: [&'static str; 2],
    pub sets: PerBlock<[Vec<String>; 2]>,
}

/// The facts of one block.
#[derive(Clone, Debug)]
pub struct Row {
    pub block: BlockId,
    pub at_start: Vec<String>,
    pub at_end: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Round {
    /// The blocks whose facts changed, in the order of the visit. The first round has them all.
    pub rows: Vec<Row>,
    pub is_narrowing: bool,
}

#[derive(Clone, Debug)]
pub struct Solution {
    pub description: Description,
    pub legend: Vec<(String, String)>,
    pub local_sets: Option<LocalSets>,
    /// The last one changes nothing, unless it is narrowing.
    pub rounds: Vec<Round>,
    /// In the order of the text.
    pub rows: Vec<Row>,
}

pub fn too_large() -> String {
    format!("the tables of this analysis would pass the limit of {MOST_FACTS} facts")
}

struct Solver<'a, P: Problem> {
    function: &'a Function,
    problem: &'a mut P,
    graph: Graph,
    /// The blocks in the direction of flow.
    order: Vec<BlockId>,
    /// Each block's fact where flow enters it, and where flow leaves it.
    arriving: PerBlock<P::Fact>,
    leaving: PerBlock<P::Fact>,
    facts_shown: usize,
}

pub fn solve<P: Problem>(function: &Function, problem: &mut P) -> Result<Solution, String> {
    /// Narrowing need not come to an end, and may stop at any time.
    const MOST_NARROWINGS: usize = 2;

    let description = problem.description();
    let graph = Graph::of(function);
    let mut order = graph.order.clone();
    order.extend(function.unreachable_blocks());
    if description.direction == Direction::Backward {
        order.reverse();
    }
    if problem.show(&problem.top()).len() * order.len() > MOST_FACTS {
        return Err(too_large());
    }
    let start = function.blocks.table(problem.top());
    let mut solver = Solver {
        function,
        problem,
        graph,
        order,
        arriving: start.clone(),
        leaving: start,
        facts_shown: 0,
    };

    let mut rounds: Vec<Round> = Vec::new();
    while rounds.last().is_none_or(|round| !round.rows.is_empty()) {
        let phase = if rounds.is_empty() {
            Phase::First
        } else {
            Phase::Later
        };
        rounds.push(solver.round(phase)?);
    }
    if P::WIDENS {
        for _ in 0..MOST_NARROWINGS {
            rounds.extend(
                Some(solver.round(Phase::Narrowing)?).filter(|round| !round.rows.is_empty()),
            );
        }
    }
    let rows = function
        .block_ids()
        .into_iter()
        .map(|block| solver.row(block))
        .collect();
    Ok(Solution {
        description,
        legend: problem.legend(),
        local_sets: problem.local_sets(),
        rounds,
        rows,
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    First,
    Later,
    Narrowing,
}

impl<P: Problem> Solver<'_, P> {
    fn is_forward(&self) -> bool {
        self.problem.description().direction == Direction::Forward
    }

    fn round(&mut self, phase: Phase) -> Result<Round, String> {
        let mut rows = Vec::new();
        for block in self.order.clone() {
            let mut arriving = self.meet_at(block);
            if P::WIDENS
                && phase == Phase::Later
                && self.graph.is_reachable(block)
                && self.graph.starts_cycle(block)
            {
                arriving = self.problem.widen(&self.arriving[block], arriving);
            }
            if phase == Phase::First || arriving != self.arriving[block] {
                self.leaving[block] = self.problem.transfer(block, &arriving);
                self.arriving[block] = arriving;
                let row = self.row(block);
                self.facts_shown += row.at_start.len() + row.at_end.len();
                rows.push(row);
            }
            self.facts_shown += 1;
            if self.facts_shown > MOST_FACTS {
                return Err(too_large());
            }
        }
        Ok(Round {
            rows,
            is_narrowing: phase == Phase::Narrowing,
        })
    }

    /// The meet of all that flows into `block`.
    fn meet_at(&mut self, block: BlockId) -> P::Fact {
        let is_forward = self.is_forward();
        let sources = if is_forward {
            self.graph.predecessors[block].clone()
        } else {
            self.function.blocks[block].end.successors()
        };
        let is_boundary = if is_forward {
            block == ENTRY
        } else {
            sources.is_empty()
        };
        let mut fact = if is_boundary {
            self.problem.boundary()
        } else {
            self.problem.top()
        };
        for source in sources {
            let [from, to] = if is_forward {
                [source, block]
            } else {
                [block, source]
            };
            let arriving = self.problem.along_edge(from, to, &self.leaving[source]);
            fact = self.problem.meet(fact, &arriving);
        }
        self.problem.on_arrival(block, fact)
    }

    fn row(&self, block: BlockId) -> Row {
        let arriving = self.problem.show(&self.arriving[block]);
        let leaving = self.problem.show(&self.leaving[block]);
        if self.is_forward() {
            Row {
                block,
                at_start: arriving,
                at_end: leaving,
            }
        } else {
            Row {
                block,
                at_start: leaving,
                at_end: arriving,
            }
        }
    }
}
