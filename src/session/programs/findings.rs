//! What the commands on programs answer.

use crate::program::Function;
use crate::program::dataflow::Solution;
use crate::program::equivalence::Judgement;
use crate::program::passes::{Optimized, Pass, Step};
use crate::program::ssa::{Conversion, Departure};
use crate::program::value_table::ValueTable;
use crate::prove::Verdict;
use crate::session::Answer;
use crate::session::answer::Assumed;
use std::rc::Rc;

#[derive(Debug)]
pub enum Finding {
    Call(Call),
    Graph(Rc<Function>),
    Dominators(Rc<Function>),
    Dataflow(Rc<Function>, Solution),
    Ssa(Ssa),
    OutOfSsa(OutOfSsa),
    Numbering(Rc<Function>, Vec<ValueTable>),
    Optimization(Optimization),
    Why(WhyPass),
    Comparison(Comparison),
    Equivalence(Equivalence),
    State(State),
}

impl From<Finding> for Answer {
    fn from(finding: Finding) -> Answer {
        Answer::Program(Box::new(finding))
    }
}

impl Finding {
    /// The function that it shows, if it is about one.
    pub fn function(&self) -> Option<&Function> {
        match self {
            Finding::Graph(function)
            | Finding::Dominators(function)
            | Finding::Dataflow(function, _)
            | Finding::Numbering(function, _) => Some(function),
            Finding::Ssa(found) => Some(&found.function),
            Finding::OutOfSsa(found) => Some(&found.function),
            Finding::Optimization(found) => Some(&found.optimized.result),
            Finding::State(found) => Some(&found.function),
            Finding::Call(_)
            | Finding::Why(_)
            | Finding::Comparison(_)
            | Finding::Equivalence(_) => None,
        }
    }

    /// Whether something that was claimed is wrong.
    pub fn is_failure(&self) -> bool {
        match self {
            Finding::Equivalence(found) => found.judgement.verdict == Verdict::Refuted,
            Finding::Optimization(found) => found.verdicts.contains(&Verdict::Refuted),
            _ => false,
        }
    }
}

/// A run that came to its end.
#[derive(Debug)]
pub struct Call {
    pub printed: Vec<String>,
    /// What was returned, with its type.
    pub result: Option<(String, String)>,
    /// A bare block's outputs, and the arrays that were changed, each with its value at the end.
    pub variables: Vec<(String, String)>,
    pub executed: u64,
}

#[derive(Debug)]
pub struct Ssa {
    pub function: Function,
    pub conversion: Conversion,
}

#[derive(Debug)]
pub struct OutOfSsa {
    pub function: Function,
    pub departure: Departure,
}

#[derive(Debug)]
pub struct Optimization {
    pub optimized: Optimized,
    /// The inputs of a bare block that were not declared.
    pub assumed: Assumed,
    /// One for each step, if they were verified.
    pub verdicts: Vec<Verdict>,
}

/// What one pass does to a function, and what it leaves.
#[derive(Debug)]
pub struct WhyPass {
    pub pass: Pass,
    pub is_disabled: bool,
    /// The function's name.
    pub name: Rc<str>,
    /// Whether its variables have versions in the steps.
    pub has_versions: bool,
    pub steps: Vec<Step>,
    pub held_back: Vec<String>,
}

/// One function under two settings.
#[derive(Debug)]
pub struct Comparison {
    pub sides: [(String, Optimized); 2],
    /// How many steps both traces start with.
    pub shared_steps: usize,
}

#[derive(Debug)]
pub struct Equivalence {
    pub names: [Rc<str>; 2],
    pub judgement: Judgement,
}

/// Where the stepper stands in a function.
#[derive(Debug)]
pub struct State {
    pub function: Rc<Function>,
    /// The number of steps taken so far, and those of them that the command took.
    pub depth: usize,
    pub just_taken: Vec<Step>,
    pub moves: Vec<Step>,
}
