//! Which windows are searched, in which order, and how far.
//!
//! Shallow searches of every part come first, from the leaves up, since they are cheap and make the
//! expression smaller for the deep ones. After any gain the shallow ones start again.

use super::cegis::{self, Outcome};
use super::referee::{Improvement, Referee, Ruling};
use super::window::{Window, deepest_cut};
use crate::diagnostic::counted;
use crate::ir::{Id, Op, Value};
use crate::prove::Verdict;
use crate::rewrite::{Finder, OutsideStep};
use crate::search::{Effort, mba};
use rustc_hash::FxHashSet;

/// The most inputs of a window that is searched from its inputs alone.
const MOST_INPUTS: usize = 4;
/// The deepest level of a bank. Only a search with few operations can afford it.
const DEEPEST: usize = 5;
/// The derived constants that a shallow bank has, and that a deep one has in each of its turns.
const MANY_CONSTANTS: usize = 40;
const FEW_CONSTANTS: usize = 4;
const MOST_TURNS: usize = 3;

/// A way to search a part, from the cheapest to the costliest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Tier {
    /// As mixed boolean-arithmetic.
    Table,
    /// With one or two new operations on the parts that there are.
    Shallow,
    /// With up to four.
    Wide,
    /// From a few of its parts alone.
    Deep,
    /// The whole again, from other leaves.
    Varied,
}

impl Tier {
    /// One window gets one part in so many of the whole budget.
    fn share(self, is_whole: bool) -> u64 {
        match (self, is_whole) {
            (Tier::Table | Tier::Shallow, _) => 200,
            (Tier::Wide, false) => 160,
            (Tier::Wide, true) => 10,
            (Tier::Deep, false) => 24,
            (Tier::Deep, true) => 2,
            (Tier::Varied, _) => 16,
        }
    }
}

/// How far the whole expression has been searched in vain.
pub struct Exhausted {
    pub outcome: Outcome,
    pub constants: Vec<Value>,
}

pub struct Sweeps<'a> {
    pub referee: Referee<'a>,
    pub steps: Vec<OutsideStep>,
    /// Whether every step is proved.
    pub is_proved: bool,
    pub exhausted: Option<Exhausted>,
    /// The searches that found nothing, each with what a find would have saved.
    fruitless: FxHashSet<(Id, Tier, u64)>,
    /// The parts that are mixed boolean-arithmetic, and that no other sum makes cheaper.
    tabled: FxHashSet<Id>,
    /// Whether the last step is proved, and its form stands only where it put it.
    may_replace_step: bool,
}

impl<'a> Sweeps<'a> {
    pub fn new(referee: Referee<'a>) -> Sweeps<'a> {
        Sweeps {
            referee,
            steps: Vec::new(),
            is_proved: true,
            exhausted: None,
            fruitless: FxHashSet::default(),
            tabled: FxHashSet::default(),
            may_replace_step: false,
        }
    }

    /// Searches until no tier up to `last` gains anything, or the effort is spent.
    pub fn run(&mut self, last: Tier, effort: &mut Effort) {
        let tiers = [
            Tier::Table,
            Tier::Shallow,
            Tier::Wide,
            Tier::Deep,
            Tier::Varied,
        ];
        let tiers = &tiers[..=last as usize];
        while !effort.is_spent() {
            let operations = self.referee.arena.count_operations(self.referee.root);
            effort.status = format!("best so far: {}", counted(operations, "operation"));
            effort.charge(16 * self.referee.users.len() as u64);
            if !tiers.iter().any(|&tier| self.sweep(tier, effort)) {
                break;
            }
            self.exhausted = None;
        }
    }

    /// Searches the parts until one gains, and says whether one did.
    fn sweep(&mut self, tier: Tier, effort: &mut Effort) -> bool {
        let arena = &*self.referee.arena;
        let mut targets = arena.walk(self.referee.root);
        targets.retain(|&id| arena.is_operation(id) && !arena.scalar(id).is_weak());
        // One step on the whole may do the work of many on its parts.
        if let Some(whole) = targets.pop() {
            targets.insert(0, whole);
        }
        if matches!(tier, Tier::Table | Tier::Deep) && targets.len() > 1 {
            targets[1..].reverse();
        }

        for (position, &target) in targets.iter().enumerate() {
            if effort.is_spent() {
                break;
            }
            let is_whole = position == 0;
            let allowance = effort.total() / tier.share(is_whole);
            if effort.within(allowance, |effort| {
                self.search(target, tier, is_whole, effort)
            }) {
                return true;
            }
        }
        false
    }

    fn search(&mut self, target: Id, tier: Tier, is_whole: bool, effort: &mut Effort) -> bool {
        effort.charge(4096);
        let whole = self.referee.arena.under_sign_casts(self.referee.root);
        if self.tabled.contains(&whole) && !self.referee.prices.is_limited() && tier > Tier::Shallow
        {
            // The table has already weighed the large forms, which are the slow ones to enumerate.
            let allowance = effort.total() / 200;
            return is_whole
                && tier == Tier::Deep
                && effort.within(allowance, |effort| self.by_cut(target, true, effort));
        }
        match tier {
            Tier::Table => {
                self.fruitless.insert((target, tier, 0)) && self.by_table(target, effort)
            }
            Tier::Shallow | Tier::Wide => self.by_parts(target, tier, is_whole, effort),
            Tier::Deep => {
                (is_whole || !self.exhausts_cheaper_forms())
                    && self.by_cut(target, is_whole, effort)
            }
            Tier::Varied => is_whole && self.by_other_leaves(target, effort),
        }
    }

    fn by_parts(&mut self, target: Id, tier: Tier, is_whole: bool, effort: &mut Effort) -> bool {
        let Referee {
            arena,
            users,
            prices,
            ..
        } = &mut self.referee;
        let mut window = Window::on_parts(arena, users, target, prices);
        let is_wide = tier == Tier::Wide;
        // The shallow tier has tried every form of one operation.
        if (is_wide && window.bound <= 2) || !self.fruitless.insert((target, tier, window.bound)) {
            return false;
        }
        let count = if is_wide && !is_whole {
            MANY_CONSTANTS / 2
        } else {
            MANY_CONSTANTS
        };
        window.add_derived_constants(arena, 0, count);
        self.enumerate(&mut window, usize::from(is_wide), effort)
            .is_ok()
    }

    fn cut_window(&mut self, target: Id, inputs: usize) -> Option<Window> {
        let Referee {
            arena,
            users,
            prices,
            ..
        } = &mut self.referee;
        let cut = deepest_cut(arena, target, inputs)?;
        Some(Window::on_cut(arena, users, target, &cut, prices))
    }

    fn by_cut(&mut self, target: Id, is_whole: bool, effort: &mut Effort) -> bool {
        let Some(mut window) = self.cut_window(target, MOST_INPUTS - usize::from(!is_whole)) else {
            return false;
        };
        let is_new = self.fruitless.insert((target, Tier::Deep, window.bound));
        if !is_whole && (window.bound <= 3 || !is_new) {
            return false;
        }
        let Err(outcome) = self.enumerate(&mut window, DEEPEST, effort) else {
            return true;
        };
        let arena = &*self.referee.arena;
        if is_whole && window.is_on_variables(arena) {
            let constants = window.constants.iter().filter_map(|&id| arena.value(id));
            self.exhausted = Some(Exhausted {
                outcome,
                constants: constants.collect(),
            });
        }
        false
    }

    /// A deep bank has room for few leaves, so the parts and a few more constants at a time take turns.
    fn by_other_leaves(&mut self, target: Id, effort: &mut Effort) -> bool {
        let Referee {
            arena,
            users,
            prices,
            ..
        } = &mut self.referee;
        let on_parts = Window::on_parts(arena, users, target, prices);
        if on_parts.bound <= 3
            || !self
                .fruitless
                .insert((target, Tier::Varied, on_parts.bound))
        {
            return false;
        }
        let mut windows = vec![on_parts];
        for turn in 0..MOST_TURNS {
            if let Some(mut window) = self.cut_window(target, MOST_INPUTS)
                && window.add_derived_constants(
                    self.referee.arena,
                    turn * FEW_CONSTANTS,
                    FEW_CONSTANTS,
                )
            {
                windows.push(window);
            }
        }
        let allowance = effort.left() / 2;
        windows.iter_mut().any(|window| {
            effort
                .within(allowance, |effort| self.enumerate(window, 2, effort))
                .is_ok()
        })
    }

    /// Makes the improvement that a search of `window` finds. The error says how far that went.
    fn enumerate(
        &mut self,
        window: &mut Window,
        depth: usize,
        effort: &mut Effort,
    ) -> Result<(), Outcome> {
        let outcome = cegis::search(&mut self.referee, window, depth, effort);
        let Some(improvement) = outcome.improvement else {
            return Err(outcome);
        };
        let forms = vec![(improvement.after, self.note(improvement))];
        self.record(Finder::Enumeration, improvement, forms, effort);
        Ok(())
    }

    fn exhausts_cheaper_forms(&self) -> bool {
        let exhausted = self.exhausted.as_ref();
        exhausted.is_some_and(|whole| whole.outcome.exhausted as u64 >= self.referee.cost)
    }

    fn by_table(&mut self, target: Id, effort: &mut Effort) -> bool {
        for reading in mba::readings(self.referee.arena, target, self.referee.prices, effort) {
            let is_of_variables = reading
                .inputs
                .iter()
                .all(|&id| self.referee.arena.op(id) == Op::Var);
            let &(after, _) = reading.forms.last().expect("a reading has a form");
            if let Ruling::Passed(improvement) = self.referee.judge(target, after, effort) {
                self.record(Finder::Mba, improvement, reading.forms, effort);
                return true;
            }
            if is_of_variables {
                self.tabled.insert(target);
            }
        }
        false
    }

    fn note(&self, improvement: Improvement) -> String {
        let inputs = counted(self.referee.samples.rows(), "sample input");
        match improvement.verdict {
            Verdict::Proved => {
                format!("Found among the forms that agree on {inputs}, and then proved equal.")
            }
            _ => format!(
                "Found among the forms that agree on {inputs}. It is tested, and not proved."
            ),
        }
    }

    /// Makes an improvement, as a step to each of `forms`.
    fn record(
        &mut self,
        finder: Finder,
        improvement: Improvement,
        forms: Vec<(Id, String)>,
        effort: &mut Effort,
    ) {
        let arena = &mut *self.referee.arena;
        let mut before = improvement.before;
        let last = forms.len() - 1;
        for (position, (form, note)) in forms.into_iter().enumerate() {
            let after = arena.reinterpret(form, arena.scalar(before));
            // A later step would rewrite every copy of a form that stands elsewhere too.
            if position < last && self.referee.users.contains_key(&after) {
                continue;
            }
            // A form that the search has bettered at once is not worth a step.
            let is_bettered = |last: &mut OutsideStep| {
                last.after == before
                    && last.finder == Finder::Enumeration
                    && finder == Finder::Enumeration
            };
            let mut assumes = improvement.assumes;
            if self.may_replace_step
                && let Some(last) = self.steps.pop_if(is_bettered)
            {
                before = last.before;
                assumes |= last.assumes;
            }
            self.may_replace_step =
                !self.referee.users.contains_key(&after) && improvement.verdict == Verdict::Proved;
            self.steps.push(OutsideStep {
                finder,
                before,
                after,
                assumes,
                note,
            });
            before = after;
        }
        self.is_proved &= improvement.verdict == Verdict::Proved;
        self.referee.apply(improvement, effort);
    }
}
