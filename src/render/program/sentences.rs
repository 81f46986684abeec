//! What is said about a program, in words that the text and the JSON share.

use crate::diagnostic::{counted, excerpt, listed};
use crate::program::Function;
use crate::program::block::BlockId;
use crate::program::ssa::Meeting;
use crate::session::programs::findings::WhyPass;

pub fn labels<'a>(function: &'a Function, blocks: &[BlockId]) -> Vec<&'a str> {
    blocks.iter().map(|&block| function.label(block)).collect()
}

/// Why a variable has a phi in a block, or has none there.
pub fn why_phi(function: &Function, meeting: &Meeting) -> String {
    let name = function.arena.name(meeting.variable);
    let [block, source] = [meeting.block, meeting.frontier_of].map(|own| function.label(own));
    let assigns = if meeting.follows_phi {
        "has a phi for"
    } else {
        "assigns"
    };
    let frontier = if block == source {
        "is in its own dominance frontier".to_owned()
    } else {
        format!("{block} is in its dominance frontier")
    };
    match meeting.phi {
        Some(_) => {
            format!("{source} {assigns} {name}, and {frontier}: there that value meets another.")
        }
        None => format!(
            "{source} {assigns} {name}, and {frontier}, but no path from there reads that value."
        ),
    }
}

impl WhyPass {
    /// What JSON calls the outcome.
    pub(super) fn reason(&self) -> &'static str {
        if self.is_disabled {
            "disabled"
        } else if !self.steps.is_empty() {
            "fires"
        } else if !self.held_back.is_empty() {
            "condition"
        } else {
            "shape"
        }
    }

    /// The outcome, as words to follow the pass's name.
    pub(super) fn summary(&self) -> String {
        let name = format!("`{}`", self.name);
        let outcome = match self
            .steps
            .iter()
            .filter(|step| step.pass == self.pass)
            .count()
        {
            0 if self.held_back.is_empty() => format!(
                "finds nothing in {name} as it is written: there is no {}.",
                self.pass.looks_for()
            ),
            0 => format!("changes nothing in {name} as it is written."),
            count if self.has_versions => format!(
                "makes {} in {name}, on the form that `:ssa` shows.",
                counted(count, "step")
            ),
            count => format!("makes {} in {name}.", counted(count, "step")),
        };
        if self.is_disabled {
            format!(
                "is off, and `:enable {}` turns it on. It then {outcome}",
                self.pass.name()
            )
        } else {
            outcome
        }
    }
}

/// "`square(x) = x * x` is expanded where it is called."
pub fn expansions(definitions: &[String]) -> Option<String> {
    let mut distinct: Vec<String> = definitions
        .iter()
        .map(|text| format!("`{}`", excerpt(text)))
        .collect();
    distinct.sort();
    distinct.dedup();
    match distinct.len() {
        0 => None,
        1 => Some(format!("{} is expanded where it is called.", distinct[0])),
        _ => Some(format!(
            "{} are expanded where they are called.",
            listed(distinct, "and")
        )),
    }
}
