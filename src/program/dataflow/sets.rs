//! *Gen and kill* problems: a fact is a set, and a block adds some members to it and takes others out.
//!
//! `transfer(x) = gen ∪ (x − kill)`. A *may* problem asks about some path, so sets meet by union and start empty. A
//! *must* problem asks about all paths, so they meet by intersection and start full.

use super::solver::{Description, LocalSets, Problem};
use crate::program::block::{BlockId, PerBlock};
use std::collections::BTreeSet;

/// The members are positions in [`GenKill::names`].
pub type Set = BTreeSet<usize>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Paths {
    Some,
    All,
}

/// What one block does.
#[derive(Clone, Default)]
pub struct Local {
    pub generated: Set,
    pub killed: Set,
    /// What is added where flow enters the block.
    pub on_arrival: Set,
}

impl Local {
    /// Takes in one more statement in the direction of flow, which kills `member`.
    pub fn kill(&mut self, member: usize) {
        self.generated.remove(&member);
        self.killed.insert(member);
    }
}

pub struct GenKill {
    pub description: Description,
    pub paths: Paths,
    pub names: Vec<String>,
    /// What the textbooks call gen and kill in this problem.
    pub set_names: [&'static str; 2],
    pub locals: PerBlock<Local>,
    pub legend: Vec<(String, String)>,
}

impl Problem for GenKill {
    type Fact = Set;

    fn description(&self) -> Description {
        self.description
    }

    fn top(&self) -> Set {
        match self.paths {
            Paths::Some => Set::new(),
            Paths::All => (0..self.names.len()).collect(),
        }
    }

    fn boundary(&self) -> Set {
        Set::new()
    }

    fn meet(&self, one: Set, other: &Set) -> Set {
        match self.paths {
            Paths::Some => &one | other,
            Paths::All => &one & other,
        }
    }

    fn transfer(&mut self, block: BlockId, fact: &Set) -> Set {
        let local = &self.locals[block];
        &local.generated | &(fact - &local.killed)
    }

    fn on_arrival(&self, block: BlockId, fact: Set) -> Set {
        &fact | &self.locals[block].on_arrival
    }

    fn show(&self, fact: &Set) -> Vec<String> {
        fact.iter()
            .map(|&member| self.names[member].clone())
            .collect()
    }

    fn local_sets(&self) -> Option<LocalSets> {
        let sets = self.locals.0.iter().map(|local| {
            [
                self.show(&local.generated),
                self.show(&(&local.killed - &local.generated)),
            ]
        });
        Some(LocalSets {
            names: self.set_names,
            sets: PerBlock(sets.collect()),
        })
    }

    fn legend(&self) -> Vec<(String, String)> {
        self.legend.clone()
    }
}
