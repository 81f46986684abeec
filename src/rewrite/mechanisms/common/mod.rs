//! The normal forms that several mechanisms read an expression into, and the ways to write one back.

pub mod bits;
pub mod bitwise;
pub mod build;
pub mod chains;
pub mod coefficient;
pub mod draft;
pub mod equation;
pub mod horner;
pub mod lookahead;
pub mod order;
pub mod polynomial;
pub mod redraft;
pub mod scaling;
pub mod signed_chain;
pub mod sum;
pub mod unknowns;

use crate::ir::{Assumptions, Id};
use crate::rewrite::workspace::{Proposal, Site, Workspace};

/// What a reader does at a part that has other users too.
///
/// Such a part stays alive whatever happens here, so looking into it pays only if much cancels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shared {
    KeptWhole,
    Opened,
}

impl Shared {
    /// The cheaper reading first.
    pub const BOTH: [Shared; 2] = [Shared::KeptWhole, Shared::Opened];
}

/// Keeps the first of the forms that save most at a site.
pub struct Best {
    site: Site,
    gain: i64,
    proposal: Option<Proposal>,
}

impl Best {
    pub fn at(site: Site) -> Best {
        Best {
            site,
            gain: 0,
            proposal: None,
        }
    }

    /// Returns whether `after` is the best so far. One that saves nothing never is.
    pub fn offer(&mut self, work: &mut Workspace, after: Id, rests_on: Assumptions) -> bool {
        let gain = work.gain(self.site, after);
        if gain <= self.gain {
            return false;
        }
        self.gain = gain;
        self.proposal = Some(Proposal::new(after).assuming(rests_on));
        true
    }

    /// The best form so far.
    pub fn form(&self) -> Option<Id> {
        self.proposal.as_ref().map(|proposal| proposal.after)
    }

    pub fn proposal(self) -> Option<Proposal> {
        self.proposal
    }
}
