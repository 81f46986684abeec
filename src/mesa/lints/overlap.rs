//! Finds the rules that an earlier rule of their pass repeats or hides.
//!
//! The first rule that matches an instruction wins. So after `(('iadd', a, 0), a)`, a rule for `('iadd', 'a@32', 0)`
//! is never reached, and one for `('iadd', a, '#b')` never sees `b = 0`.

use super::Entry;
use super::subsumption::{Subsumption, TakenConstant};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlap {
    /// The same rule, word for word.
    Exact,
    /// The same but for the variables' names and the order of commutative sources.
    Renamed,
    /// The earlier rule takes all that the later one matches.
    Shadowed,
}

/// That an earlier rule fires first where a later one's `#` variables have certain values.
#[derive(Clone, Debug)]
pub struct Preemption {
    /// The name of the earlier rule.
    pub rule: String,
    pub constants: Vec<TakenConstant>,
}

/// What the earlier rules of its pass mean for a rule.
pub struct Rivalry<Key> {
    /// The first of them that leaves it nothing to match, and how.
    pub overlap: Option<(Key, Overlap)>,
    pub preemptions: Vec<Preemption>,
}

/// The rules of one pass so far, each with a key by which the caller knows it.
#[derive(Default)]
pub struct Earlier<Key> {
    by_root_family: FxHashMap<&'static str, Vec<(Key, Entry)>>,
}

impl<Key: Copy> Earlier<Key> {
    /// Compares a rule with those before it, and then adds it to them.
    pub fn push(&mut self, key: Key, entry: Entry) -> Rivalry<Key> {
        let rivals = self.by_root_family.entry(entry.root_family).or_default();
        let rivalry = compare(rivals, &entry);
        rivals.push((key, entry));
        rivalry
    }
}

fn compare<Key: Copy>(rivals: &[(Key, Entry)], entry: &Entry) -> Rivalry<Key> {
    let mut rivalry = Rivalry {
        overlap: None,
        preemptions: Vec::new(),
    };
    if let Some(&(key, _)) = rivals
        .iter()
        .find(|(_, rival)| rival.transform == entry.transform)
    {
        rivalry.overlap = Some((key, Overlap::Exact));
        return rivalry;
    }
    if !entry.can_match() {
        return rivalry;
    }

    for (key, rival) in rivals {
        let Some(subsumption) = Subsumption::find(rival, entry) else {
            continue;
        };
        if !is_on_whenever(rival, entry) {
            continue;
        }
        if !subsumption.is_total() {
            rivalry.preemptions.push(Preemption {
                rule: rival.name.clone(),
                constants: subsumption.constants,
            });
        } else if rivalry.overlap.is_none() {
            let is_twin = subsumption.has_same_replacement() && hides(entry, rival);
            let overlap = if is_twin {
                Overlap::Renamed
            } else {
                Overlap::Shadowed
            };
            rivalry.overlap = Some((*key, overlap));
        }
    }
    rivalry
}

/// Whether `first`, if it came first, would take all that `second` matches.
fn hides(first: &Entry, second: &Entry) -> bool {
    is_on_whenever(first, second)
        && Subsumption::find(first, second).is_some_and(|found| found.is_total())
}

/// Whether the condition of `rule` holds for every driver for which that of `other` does.
fn is_on_whenever(rule: &Entry, other: &Entry) -> bool {
    let condition = &rule.transform.condition;
    if condition.is_none() || *condition == other.transform.condition {
        return true;
    }
    match (rule.transform.options(), other.transform.options()) {
        (Some(formula), Some(known)) => formula.follows_from(&known.demands()),
        _ => false,
    }
}
