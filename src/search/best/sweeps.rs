//! Which windows are searched, in which order, and how far.
//!
//! Shallow searches of every part come first, from the leaves up, since they are cheap and make the
//! expression smaller for the deep ones. After any gain the shallow ones start again.

use super::cegis::{self, Outcome};
use super::referee::{Improvement, Referee, Ruling};
use super::window::{Window, cuts};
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
}

impl Tier {
    /// One window gets one part in so many of the whole budget.
    fn share(self, is_whole: bool) -> u64 {
        match (self, is_whole) {
            (Tier::Table | Tier::Shallow, _) => 200,
            (Tier::Wide, false) => 160,
            (Tier::Wide, true) => 16,
            (Tier::Deep, false) => 24,
            (Tier::Deep, true) => 2,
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
        }
    }

    /// Searches until no tier up to `last` gains anything, or the effort is spent.
    pub fn run(&mut self, last: Tier, effort: &mut Effort) {
        let tiers = [Tier::Table, Tier::Shallow, Tier::Wide, Tier::Deep];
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
        if tier == Tier::Table {
            return self.fruitless.insert((target, tier, 0)) && self.by_table(target, effort);
        }
        let Referee {
            arena,
            users,
            prices,
            root,
            ..
        } = &mut self.referee;
        let (mut window, depth) = match tier {
            Tier::Deep => {
                let Some(cut) = cuts(arena, target, MOST_INPUTS - usize::from(!is_whole)).pop()
                else {
                    return false;
                };
                (Window::on_cut(arena, users, target, &cut, prices), DEEPEST)
            }
            _ => (
                Window::on_parts(arena, users, target, prices),
                usize::from(tier == Tier::Wide),
            ),
        };
        effort.charge(4096);
        let is_from_variables =
            is_whole && window.operations(arena).count() == arena.walk(target).len();
        let is_new = self.fruitless.insert((target, tier, window.bound));
        let is_tabled =
            self.tabled.contains(&arena.under_sign_casts(*root)) && !prices.is_limited();
        // A shallower tier has reached all that could be cheaper.
        let is_covered = match tier {
            Tier::Wide => window.bound <= 2,
            Tier::Deep if !is_whole => {
                window.bound <= 3 || is_tabled || self.exhausts_cheaper_forms()
            }
            _ => false,
        };
        if is_covered || !(is_new || (is_whole && tier == Tier::Deep)) {
            return false;
        }

        // The table has already weighed the large forms, which are the slow ones to enumerate.
        let depth = if is_tabled {
            depth.min(usize::from(is_whole))
        } else {
            depth
        };
        let allowance = if is_tabled {
            effort.total() / 200
        } else {
            u64::MAX
        };
        let mut outcome = effort.within(allowance, |effort| {
            cegis::search(&mut self.referee, &mut window, depth, effort)
        });
        if let Some(improvement) = outcome.improvement.take() {
            let note = self.note(improvement);
            self.record(
                Finder::Enumeration,
                improvement,
                vec![(improvement.after, note)],
                effort,
            );
            return true;
        }
        if tier == Tier::Deep && is_from_variables {
            let arena = &*self.referee.arena;
            let constants = window.constants.iter().filter_map(|&id| arena.value(id));
            self.exhausted = Some(Exhausted {
                outcome,
                constants: constants.collect(),
            });
        }
        false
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
            self.steps.push(OutsideStep {
                finder,
                before,
                after,
                assumes: improvement.assumes,
                note,
            });
            before = after;
        }
        self.is_proved &= improvement.verdict == Verdict::Proved;
        self.referee.apply(improvement, effort);
    }
}
