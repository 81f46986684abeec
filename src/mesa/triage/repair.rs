//! Says how to repair a rule that stands under more assumptions: which marks it lacks, and on which instructions.
//!
//! `(('fmul', a, 0.0), 0.0)` stands if no value is special. Trying the subsets of that shows that two of the three
//! assumptions are enough, and trying their marks on each instruction gives `'fmul(nsz,nnan)'`.

use super::inquiry::{Inquiry, Standing, no_special_values};
use super::marking::Marking;
use super::variants::where_defined;
use super::{Class, Repair, Triage};
use crate::diagnostic::listed;
use crate::ir::{Assumption, Assumptions};
use crate::prove::Outcome;

/// With more marks than this, no attempt is made to do with fewer.
const MOST_MARKS_TRIED: usize = 24;

impl Inquiry<'_> {
    /// The smallest subset of `enough` under which the rule stands, and how surely. `standing` is that of the whole set,
    /// which has at most three members.
    pub fn fewest_assumptions(
        &self,
        enough: Assumptions,
        standing: Standing,
    ) -> (Assumptions, Standing) {
        let singles = enough.iter().map(Assumptions::from);
        let all_but_one = enough.iter().map(|one| enough.without(one));
        let pairs = all_but_one.filter(|rest| rest.iter().count() == 2);

        for subset in singles.chain(pairs) {
            if subset != enough
                && let Some(standing) = self.ask(subset, where_defined).standing()
            {
                return (subset, standing);
            }
        }
        (enough, standing)
    }

    /// The triage of a rule that has this standing with `needed` assumed of every value. `outcome` learns of that too.
    pub fn repair(
        &self,
        class: Class,
        needed: Assumptions,
        standing: Standing,
        outcome: &mut Outcome,
    ) -> Triage {
        // No assumption of pleat's says all that NIR leaves undefined, so a partial search gets none to offer.
        let scope = if self.is_partial() {
            " where NIR defines the search"
        } else {
            self.record_assumptions(needed, standing, outcome);
            ""
        };

        let everywhere = Marking::everywhere(self.transform, self.dialect, needed);
        let found = if needed.has(Assumption::RealMath) {
            // `~` stands at the root alone, and says just what was assumed.
            Some((everywhere, standing))
        } else {
            self.fewest_marks(everywhere)
        };
        let Some((marking, standing)) = found else {
            let names = listed(needed.names(), "and");
            return class.because(format!(
                "No mark is found to repair it, but assuming {names}, {standing}{scope}."
            ));
        };

        let lacks = marking.describe(self.transform);
        let advice = format!("With {lacks}, {standing}{scope}.");
        let rule = marking.applied_to(self.transform).to_string();
        Triage {
            class,
            marks: marking.names(),
            repair: Some(Repair { lacks, rule }),
            advice,
        }
    }

    fn record_assumptions(&self, needed: Assumptions, standing: Standing, outcome: &mut Outcome) {
        let mut assumed = self.assuming | self.transform.assumptions();
        if needed.has(Assumption::RealMath) {
            // `real-math` implies these.
            assumed = assumed.without(no_special_values());
        }
        match standing {
            Standing::Proved => outcome.holds_with = Some(assumed | needed),
            Standing::Tested => outcome.tested_with = Some(assumed | needed),
        }
    }

    /// A part of `all` with which the rule stands, and from which no mark can go. It is found greedily: each mark in
    /// turn is dropped if the rule stands without it. The leaves' marks are tried first, so the root's tend to stay.
    fn fewest_marks(&self, all: Marking) -> Option<(Marking, Standing)> {
        let (mut marking, mut standing) = self.first_repairing_marks(all)?;
        let mut next = 0;
        while next < marking.count() && (2..=MOST_MARKS_TRIED).contains(&marking.count()) {
            let fewer = marking.without(next);
            if let Some(found) = self.standing_with(&fewer) {
                marking = fewer;
                standing = found;
            } else {
                next += 1;
            }
        }
        Some((marking, standing))
    }

    /// The root's marks if the rule stands with those alone, and otherwise all of them if it stands with those.
    fn first_repairing_marks(&self, all: Marking) -> Option<(Marking, Standing)> {
        let at_root = all.only_at(self.transform.search);
        if at_root.count() > 0
            && let Some(standing) = self.standing_with(&at_root)
        {
            return Some((at_root, standing));
        }
        if at_root.count() == all.count() {
            return None;
        }
        let standing = self.standing_with(&all)?;
        Some((all, standing))
    }

    fn standing_with(&self, marking: &Marking) -> Option<Standing> {
        self.ask_about(&marking.applied_to(self.transform))
            .standing()
    }
}
