//! Finds the instructions of a rule that need a mark.

use super::inference::infer;
use super::transform::{At, Base, Exactness, Form, Transform};
use super::translate::MARKS;
use crate::diagnostic::{excerpt, listed};
use crate::ir::{Assumption, Assumptions};
use crate::rule::Dialect;

/// With more marks than this, no attempt is made to do with fewer.
const MOST_TRIED: usize = 24;

/// Marks to add to a rule, each with its instruction, from the leaves to the root.
#[derive(Clone, Debug, Default)]
pub struct Marking(Vec<(At, &'static str)>);

impl Marking {
    /// The marks that let a rule assume `needed` of every value: `~` at the root, or the others wherever there are floats.
    pub fn everywhere(transform: &Transform, dialect: &Dialect, needed: Assumptions) -> Marking {
        if needed.has(Assumption::RealMath) {
            return Marking(vec![(transform.search, "~")]);
        }
        let facts = infer(transform, dialect)
            .map(|found| found.facts)
            .unwrap_or_default();
        let mut marking = Vec::new();
        for (at, (node, own)) in transform.searched().iter().zip(facts).enumerate() {
            let Some(opcode) = own.opcode else { continue };
            let passes_floats = opcode.result.base.is_none() && own.held_as == Some(Base::Float);
            let computes_floats = opcode
                .sources
                .iter()
                .chain([&opcode.result])
                .any(|port| port.base == Some(Base::Float));
            if passes_floats || computes_floats {
                let lacking = MARKS
                    .into_iter()
                    .filter(|&(mark, assumption)| needed.has(assumption) && !node.has(mark));
                marking.extend(lacking.map(|(mark, _)| (at, mark)));
            }
        }
        Marking(marking)
    }

    /// A part of these marks from which none can go, if `repairs` holds of any. The root's are tried first and go last.
    pub fn fewest(
        mut self,
        transform: &Transform,
        mut repairs: impl FnMut(&Transform) -> bool,
    ) -> Option<Marking> {
        let at_root = Marking(
            self.0
                .iter()
                .copied()
                .filter(|&(at, _)| at == transform.search)
                .collect(),
        );
        if !at_root.0.is_empty() && repairs(&at_root.applied_to(transform)) {
            self = at_root;
        } else if at_root.0.len() == self.0.len() || !repairs(&self.applied_to(transform)) {
            return None;
        }
        let mut next = 0;
        while next < self.0.len() && (2..=MOST_TRIED).contains(&self.0.len()) {
            let mut fewer = self.clone();
            fewer.0.remove(next);
            if repairs(&fewer.applied_to(transform)) {
                self = fewer;
            } else {
                next += 1;
            }
        }
        Some(self)
    }

    pub fn applied_to(&self, transform: &Transform) -> Transform {
        let mut marked = transform.clone();
        for &(at, mark) in &self.0 {
            let node = &mut marked.nodes[at];
            match &mut node.form {
                Form::Operation { exactness, .. } if mark == "~" => *exactness = Exactness::Inexact,
                _ => node.conditions.push(mark.to_owned()),
            }
        }
        marked
    }

    /// Each kind of mark once.
    pub fn names(&self) -> Vec<&'static str> {
        MARKS
            .into_iter()
            .map(|(mark, _)| mark)
            .filter(|mark| self.0.iter().any(|(_, own)| own == mark))
            .collect()
    }

    /// "the mark `nnan` on `('flt', a, c)`".
    pub fn describe(&self, transform: &Transform) -> String {
        let on_one = |marks: &[(At, &str)]| {
            let names: Vec<&str> = marks.iter().map(|&(_, mark)| mark).collect();
            format!(
                "`{}` on `{}`",
                names.join(","),
                excerpt(&transform.text(marks[0].0))
            )
        };
        let noun = if self.0.len() == 1 { "mark" } else { "marks" };
        format!(
            "the {noun} {}",
            listed(self.0.chunk_by(|a, b| a.0 == b.0).map(on_one), "and")
        )
    }
}
