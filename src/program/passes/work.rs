//! What every pass works with: the function, its surroundings, and the means to make a step.

use super::log::{HeldBack, Log, Rewrites};
use super::simplify::Memo;
use super::{Options, Pass};
use crate::diagnostic::{counted, listed};
use crate::ir::{Id, Notation};
use crate::program::block::{BlockId, Var};
use crate::program::bril;
use crate::program::facts::Effects;
use crate::program::function::{Function, Language};
use crate::program::graph::{LoopId, Shape};
use crate::program::linking::Program;
use crate::program::ssa::{into_ssa, out_of_ssa, remove_lone_phis};
use rustc_hash::FxHashSet;
use std::rc::Rc;

/// Loop passes leave alone a loop with more levels than this inside it, so that their cost stays linear.
const TALLEST_LOOP: usize = 12;

/// The rest of the program.
pub struct Callees<'a> {
    pub program: &'a Program,
    pub effects: &'a Effects,
    /// The functions that have one call, and go away if that is inlined.
    pub called_once: &'a FxHashSet<Rc<str>>,
}

/// Invariant: between passes the function is in SSA form, and has no unreachable block. After each step it runs.
pub struct Work<'a> {
    pub function: Function,
    pub callees: &'a Callees<'a>,
    pub options: &'a Options<'a>,
    pub log: Log,
    /// The pass in hand.
    pub pass: Pass,
    /// The number of steps so far.
    pub changes: usize,
    /// The instructions that passes which copy code may still add.
    pub growth: usize,
    pub simplified: Memo,
}

impl Work<'_> {
    pub fn is_bril(&self) -> bool {
        self.function.language == Language::Bril
    }

    /// Makes what has just been changed a step. `note` says why it is allowed.
    pub fn step(&mut self, rule: &str, note: impl FnOnce(&Function) -> String) {
        self.step_with_rewrites(rule, None, note);
    }

    pub fn step_with_rewrites(
        &mut self,
        rule: &str,
        rewrites: Option<Rewrites>,
        note: impl FnOnce(&Function) -> String,
    ) {
        self.changes += 1;
        if self.log.has_room() {
            let note = note(&self.function);
            self.log
                .record(&mut self.function, self.pass, rule, note, rewrites);
        } else {
            self.log.omitted += 1;
        }
    }

    /// Notes what the pass may not do.
    pub fn hold(&mut self, message: impl FnOnce(&Function) -> String) {
        if self.log.held_back.len() < self.log.detail.steps {
            let note = HeldBack {
                pass: self.pass,
                message: message(&self.function),
            };
            if !self.log.held_back.contains(&note) {
                self.log.held_back.push(note);
            }
        }
    }

    /// The same for what is so obvious that only `:why` says it.
    pub fn hold_if_asked(&mut self, message: impl FnOnce(&Function) -> String) {
        if self.log.detail.explains_everything {
            self.hold(message);
        }
    }

    /// `id` in a form that the function's language can say, if it has one.
    pub fn sayable(&mut self, id: Id) -> Option<Id> {
        if self.is_bril() {
            return bril::legalize(&mut self.function.arena, id, bril::is_exact_constant).ok();
        }
        // A function of the program hides a built-in one of its name.
        let arena = &self.function.arena;
        let is_hidden = |own: Id| {
            let op = arena.op(own);
            matches!(op.notation(), Notation::Function(_))
                && self.callees.program.find(op.spelling()).is_some()
        };
        Some(id).filter(|_| !arena.walk(id).into_iter().any(is_hidden))
    }

    /// Takes `cost` out of the budget for growth, if that much is left.
    pub fn can_afford(&mut self, cost: usize) -> bool {
        let has_enough = cost <= self.growth;
        if has_enough {
            self.growth -= cost;
        }
        has_enough
    }

    fn as_part_of(&mut self, pass: Pass, action: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.pass, pass);
        action(self);
        self.pass = outer;
    }

    pub fn remove_unreachable(&mut self) {
        let blocks = self.function.unreachable_blocks();
        if blocks.is_empty() {
            return;
        }
        for &block in &blocks {
            self.function.remove_block(block);
        }
        self.step("unreachable", |function| {
            format!(
                "No path from the entry leads to {}.",
                labels(function, &blocks)
            )
        });
    }

    /// Brings the function into SSA form, or back into it.
    pub fn enter_ssa(&mut self) {
        let is_repair = self.pass != Pass::Ssa;
        let conversion = into_ssa(&mut self.function);
        if conversion.renamed.is_empty() {
            return;
        }
        if is_repair {
            remove_lone_phis(&mut self.function);
        }
        self.as_part_of(Pass::Ssa, |work| {
            work.step(if is_repair { "repair" } else { "into-ssa" }, |function| {
                let mut note = format!(
                    "Each assignment to {} gets a name of its own",
                    names(function, &conversion.renamed)
                );
                if is_repair {
                    note += " again";
                }
                match conversion
                    .meetings
                    .iter()
                    .filter(|meeting| meeting.phi.is_some())
                    .count()
                {
                    0 => note += ", so that a name stands for one value.",
                    _ => note += ", and a phi picks between them where paths meet.",
                }
                if !conversion.zeroed.is_empty() {
                    note += &format!(
                        " On some path {} had no value, so any will do there.",
                        names(function, &conversion.zeroed)
                    );
                }
                note
            });
        });
    }

    pub fn leave_ssa(&mut self) {
        let before = self.function.blocks.clone();
        let departure = out_of_ssa(&mut self.function);
        if self.function.blocks.0 == before.0 {
            return;
        }
        self.pass = Pass::Ssa;
        self.step("out-of-ssa", |function| departure.describe(function));
    }

    /// The loops that the loop passes work on, each after those inside it.
    pub fn loops(shape: &Shape) -> Vec<LoopId> {
        let mut loops = shape.loops.inner_first();
        loops.retain(|&id| shape.loops[id].height <= TALLEST_LOOP);
        loops
    }

    /// Gives a loop a preheader. That leaves `shape` out of date.
    pub fn make_preheader(&mut self, shape: &Shape, id: LoopId) {
        let header = shape.loops[id].header;
        let preheader = self
            .function
            .insert_before(header, &shape.loops.entrances(id, &shape.graph));
        self.step("preheader", |function| {
            let [own, header] = [preheader, header].map(|block| function.label(block));
            format!("{own} is a preheader: a block that runs once, just before the loop at {header}. It gives code a place to go.")
        });
    }
}

impl crate::program::ssa::Departure {
    pub fn describe(&self, function: &Function) -> String {
        let mut note =
            "Versions that are never live at the same time share one name again".to_owned();
        note += &match self.copies {
            0 => ", so no copy is needed.".to_owned(),
            1 => ". The rest takes one copy.".to_owned(),
            count => format!(". The rest takes {count} copies."),
        };
        if !self.split_edges.is_empty() {
            let blocks = labels(function, &self.split_edges);
            note += &format!(
                " A copy must run on its own edge only, so that edge gets a block: {blocks}."
            );
        }
        if !self.swaps.is_empty() {
            let swaps = names(function, &self.swaps);
            note += &format!(
                " Phis that read each other act at once, as a swap does, so a value is saved in {swaps}."
            );
        }
        note
    }
}

/// "a, b and c", with no more than fit in a sentence.
pub fn some_of(mut items: Vec<String>) -> String {
    const MOST_LISTED: usize = 6;
    if items.len() > MOST_LISTED {
        let others = counted(items.len() - (MOST_LISTED - 1), "other");
        items.truncate(MOST_LISTED - 1);
        items.push(others);
    }
    listed(items, "and")
}

pub fn names(function: &Function, variables: &[Var]) -> String {
    some_of(
        variables
            .iter()
            .map(|&variable| function.show(variable))
            .collect(),
    )
}

pub fn labels(function: &Function, blocks: &[BlockId]) -> String {
    some_of(
        blocks
            .iter()
            .map(|&block| function.label(block).to_owned())
            .collect(),
    )
}
