//! Finds the rules that an earlier rule repeats or hides. It compares the tuples, as NIR's matcher would see them.

use super::inference::{Inference, infer};
use super::options::Formula;
use super::transform::{At, Form, Literal, Node, Transform};
use super::variants::Preemption;
use crate::rule::Dialect;
use rustc_hash::FxHashMap;

/// The comparisons that one pair of rules may take. Each commutative opcode doubles the orders to try.
const WORK_LIMIT: u32 = 20_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlap {
    /// The same text.
    Exact,
    /// The same but for the variables' names and the order of commutative sources.
    Renamed,
    /// The earlier rule takes all that the later one matches.
    Shadowed,
}

pub struct Entry {
    name: String,
    pub(super) transform: Transform,
    text: String,
    pub(super) inference: Inference,
}

/// The rules of one pass so far, by the opcode at their root.
#[derive(Default)]
pub struct Earlier<Key>(FxHashMap<String, Vec<(Key, Entry)>>);

impl Entry {
    pub fn new(name: &str, transform: Transform, dialect: &Dialect) -> Option<Entry> {
        let inference = infer(&transform, dialect)
            .ok()
            .filter(|_| transform.when.is_none())?;
        Some(Entry {
            name: name.to_owned(),
            text: transform.to_string(),
            transform,
            inference,
        })
    }

    pub fn can_match(&self) -> bool {
        !self.inference.sizings.is_empty() && !self.inference.by_lanes.is_empty()
    }

    /// A conversion with no size stands for those with one.
    pub(super) fn family(&self, at: At) -> &str {
        let opcode = self.transform.nodes[at].opcode().unwrap_or_default();
        let stem = opcode.trim_end_matches(|c: char| c.is_ascii_digit());
        if stem.len() == 3 && stem.as_bytes()[1] == b'2' {
            stem
        } else {
            opcode
        }
    }

    /// Whether its condition holds whenever that of `later` does.
    fn is_on_with(&self, later: &Entry) -> bool {
        let [own, other] = [self, later].map(|entry| entry.transform.condition.as_deref());
        let follows =
            || Some(Formula::read(own?)?.follows_from(&other.and_then(Formula::read)?.demands()));
        own.is_none() || own == other || follows() == Some(true)
    }
}

impl<Key: Copy> Earlier<Key> {
    /// Adds a rule, and gives the first earlier one that overlaps it and the constants that earlier ones take from it.
    pub fn add(&mut self, key: Key, entry: Entry) -> (Option<(Key, Overlap)>, Vec<Preemption>) {
        let (transform, mut preemptions) = (&entry.transform, Vec::new());
        let rivals = |at: At| self.0.get(entry.family(at)).into_iter().flatten();
        let exact = rivals(transform.search)
            .find(|(_, rival)| rival.text == entry.text)
            .map(|&(key, _)| (key, Overlap::Exact));
        let mut overlap = exact;
        for (key, rival) in
            rivals(transform.search).filter(|_| exact.is_none() && entry.can_match())
        {
            let Some(found) = Match::find(rival, &entry).filter(|_| rival.is_on_with(&entry))
            else {
                continue;
            };
            if !found.constants.is_empty() {
                preemptions.push((rival.name.clone(), found.constants));
            } else if overlap.is_none() {
                let is_twin = found.has_same_replacement()
                    && entry.is_on_with(rival)
                    && Match::find(&entry, rival).is_some_and(|back| back.constants.is_empty());
                overlap = Some((
                    *key,
                    if is_twin {
                        Overlap::Renamed
                    } else {
                        Overlap::Shadowed
                    },
                ));
            }
        }
        self.0
            .entry(entry.family(transform.search).to_owned())
            .or_default()
            .push((key, entry));
        (overlap, preemptions)
    }
}

/// One way in which the search of `general` matches that of `special`.
#[derive(Clone)]
struct Match<'a> {
    general: &'a Entry,
    special: &'a Entry,
    pairs: Vec<(At, At)>,
    /// The values that constant variables of `special` need for it.
    constants: Vec<(String, i128)>,
}

impl<'a> Match<'a> {
    fn find(general: &'a Entry, special: &'a Entry) -> Option<Match<'a>> {
        let start = Match {
            general,
            special,
            pairs: Vec::new(),
            constants: Vec::new(),
        };
        let marks = |entry: &Entry| entry.transform.tolerance();
        // A marked rule leaves exact instructions to the rules after it.
        if !marks(general).without(marks(special)).is_empty() {
            return None;
        }
        start.solve(
            vec![(general.transform.search, special.transform.search)],
            &mut { WORK_LIMIT },
        )
    }

    fn solve(mut self, mut goals: Vec<(At, At)>, work_left: &mut u32) -> Option<Match<'a>> {
        while let Some((own, other)) = goals.pop() {
            *work_left = work_left.checked_sub(1)?;
            if !self.accepts(own, other) {
                return None;
            }
            self.pairs.push((own, other));
            let (first, second) = (
                self.general.transform.nodes[own].sources(),
                self.special.transform.nodes[other].sources(),
            );
            if self.general.inference.facts[own]
                .opcode
                .is_some_and(|opcode| opcode.is("commutes"))
            {
                let mut swapped = goals.clone();
                swapped.extend(
                    (0..first.len())
                        .rev()
                        .map(|at| (first[at], second[if at < 2 { 1 - at } else { at }])),
                );
                if let Some(found) = self
                    .clone()
                    .solve(swapped, work_left)
                    .filter(|found| found.constants.is_empty())
                {
                    return Some(found);
                }
            }
            goals.extend(first.iter().copied().zip(second.iter().copied()).rev());
        }
        self.covers_sizes().then_some(self)
    }

    fn accepts(&mut self, own: At, other: At) -> bool {
        let (general, special) = (&self.general.transform, &self.special.transform);
        let (node, found) = (&general.nodes[own], &special.nodes[other]);
        let declared = found
            .variable()
            .and_then(|name| special.first_use(name))
            .map_or(found, |at| &special.nodes[at]);
        let has_conditions = |of: &Node| {
            let is_test = |name: &&String| !matches!(name.as_str(), "many-comm-expr" | "contract");
            node.conditions
                .iter()
                .filter(is_test)
                .all(|name| of.has(name))
        };
        let is_constant = matches!(
            declared.form,
            Form::Literal(_)
                | Form::Variable {
                    is_constant: true,
                    ..
                }
        );
        match (&node.form, &found.form) {
            (Form::Operation { .. }, Form::Operation { .. }) => {
                self.general.family(own) == self.special.family(other)
                    && node.swizzle == found.swizzle
                    && has_conditions(found)
            }
            (Form::Literal(wanted), Form::Literal(literal)) => {
                wanted.to_string() == literal.to_string()
            }
            (Form::Literal(Literal::Int(bits)), Form::Variable { name, .. }) if is_constant => {
                let known = self
                    .constants
                    .iter()
                    .find(|(own, _)| own == name)
                    .map(|&(_, bits)| bits);
                self.constants
                    .extend(known.is_none().then(|| (name.clone(), *bits)));
                known.is_none_or(|known| known == *bits)
            }
            (
                Form::Variable {
                    name,
                    is_constant: needs_constant,
                    base,
                },
                _,
            ) => match self.bound(name) {
                Some(_) if *needs_constant || !node.conditions.is_empty() => false,
                Some(earlier) => same(self.special, earlier, self.special, other, &|name| {
                    Some(name.to_owned())
                }),
                None => {
                    let has_type = base.is_none()
                        || matches!(&declared.form, Form::Variable { base: own, .. } if own == base);
                    let is_computed =
                        found.opcode().is_some() && node.conditions == ["is_not_const"];
                    (is_constant || !needs_constant)
                        && has_type
                        && (is_computed || has_conditions(declared))
                }
            },
            _ => false,
        }
    }

    fn bound(&self, name: &str) -> Option<At> {
        self.pairs
            .iter()
            .find(|&&(own, _)| self.general.transform.nodes[own].variable() == Some(name))
            .map(|&(_, other)| other)
    }

    /// Whether each of the special rule's choices of sizes is one of the general rule's.
    fn covers_sizes(&self) -> bool {
        let is_covered = |special: &Vec<u32>| {
            self.general.inference.sizings.iter().any(|general| {
                self.pairs
                    .iter()
                    .all(|&(own, other)| general[own] == special[other])
            })
        };
        self.special.inference.sizings.iter().all(is_covered)
    }

    fn has_same_replacement(&self) -> bool {
        let renamed = |name: &str| {
            Some(
                self.special.transform.nodes[self.bound(name)?]
                    .variable()?
                    .to_owned(),
            )
        };
        same(
            self.general,
            self.general.transform.replacement(),
            self.special,
            self.special.transform.replacement(),
            &renamed,
        )
    }
}

/// Whether two tuples are written alike, once the first one's variables are renamed.
fn same(
    first: &Entry,
    own: At,
    second: &Entry,
    other: At,
    renamed: &dyn Fn(&str) -> Option<String>,
) -> bool {
    let (a, b) = (&first.transform.nodes[own], &second.transform.nodes[other]);
    let in_order = |is_swapped: bool| {
        let partner = |at: usize| b.sources()[if is_swapped && at < 2 { 1 - at } else { at }];
        a.sources()
            .iter()
            .enumerate()
            .all(|(at, &source)| same(first, source, second, partner(at), renamed))
    };
    // Within one search, two tuples that are written alike may still be two instructions.
    let is_replacement = own > first.transform.search;
    a.swizzle == b.swizzle
        && match (&a.form, &b.form) {
            (Form::Literal(a), Form::Literal(b)) => {
                is_replacement && a.to_string() == b.to_string()
            }
            (Form::Variable { name, .. }, _) => {
                renamed(name).as_deref() == b.variable() && b.variable().is_some()
            }
            (Form::Operation { .. }, Form::Operation { .. })
                if is_replacement && a.opcode() == b.opcode() =>
            {
                in_order(false)
                    || (first.inference.facts[own]
                        .opcode
                        .is_some_and(|opcode| opcode.is("commutes"))
                        && in_order(true))
            }
            _ => false,
        }
}
