//! Joins predicates by `&&` and `||` into the cheapest formula that parts good examples from bad.
//!
//! It is a beam search, by the number of operations. Three kinds of formula are worth building on: a
//! *sound* one accepts no bad example and wants an `||`, a *complete* one accepts every good example
//! and wants an `&&`, and any other is judged by how much more it likes the good than the bad.

use super::Wish;
use super::examples::Shown;
use super::predicates::{Predicates, Set, WORDS, union};
use crate::ir::{Arena, Id, Op};
use crate::search::question::Point;
use crate::search::{Effort, Prices};
use std::cmp::Reverse;
use std::rc::Rc;

/// The formulas of each kind and size that are built on.
const BEAM: usize = 5;
/// The predicates of each kind and size that are added to them.
const SHORTLIST: usize = 1200;
/// A guard that leaves good values out is worth no more operations than this.
const LONGEST_PART: usize = 6;
/// The percent of the good examples that one more operation has to gain.
const GAIN_PER_OPERATION: usize = 4;

enum Shape {
    Predicate(usize),
    Join(Op, Rc<Shape>, Rc<Shape>),
}

#[derive(Clone)]
pub struct Formula {
    shape: Rc<Shape>,
    accepts: Set,
    /// Whether it accepts every good example and no bad one.
    pub is_exact: bool,
}

impl Formula {
    pub fn build(&self, predicates: &Predicates, arena: &mut Arena, prices: &Prices) -> Id {
        build(&self.shape, predicates, arena, prices)
    }
}

fn build(shape: &Shape, predicates: &Predicates, arena: &mut Arena, prices: &Prices) -> Id {
    match shape {
        Shape::Predicate(position) => predicates.build(*position, arena, prices),
        Shape::Join(op, a, b) => {
            let operands = [a, b].map(|operand| build(operand, predicates, arena, prices));
            arena.apply(*op, &operands)
        }
    }
}

/// The best formulas of one size, for each kind, with their scores.
struct Beams {
    kinds: [Vec<(usize, Formula)>; 3],
    width: usize,
}

const SOUND: usize = 0;
const COMPLETE: usize = 1;
const MIXED: usize = 2;

struct Judge {
    goods: usize,
    bads: usize,
    /// The good examples in which no constant is 0 or all ones. Most claims hold for those others by accident.
    telling: Set,
    needs_first: bool,
}

impl Judge {
    /// The kind of a formula that accepts this set, and its score out of 1,000.
    fn assess(&self, accepts: &Set) -> (usize, usize) {
        let count = |words: &[u64]| {
            words
                .iter()
                .map(|word| word.count_ones() as usize)
                .sum::<usize>()
        };
        let goods = count(&accepts[..WORDS / 2]);
        let bads = count(&accepts[WORDS / 2..]);
        let rejected = 1000 * (self.bads - bads) / self.bads;
        if bads == 0 {
            // A telling example counts four times.
            let telling: Set = std::array::from_fn(|word| accepts[word] & self.telling[word]);
            (
                SOUND,
                1000 * (goods + 3 * count(&telling)) / (self.goods + 3 * count(&self.telling)),
            )
        } else if goods == self.goods {
            (COMPLETE, rejected)
        } else {
            (MIXED, (1000 * goods / self.goods + rejected) / 2)
        }
    }
}

impl Beams {
    fn offer(&mut self, judge: &Judge, accepts: Set, shape: impl FnOnce() -> Rc<Shape>) {
        let (kind, score) = judge.assess(&accepts);
        let beam = &mut self.kinds[kind];
        let position = beam.partition_point(|(own, _)| *own >= score);
        let is_new = || beam.iter().all(|(_, own)| own.accepts != accepts);
        if position < self.width && is_new() {
            let formula = Formula {
                shape: shape(),
                accepts,
                is_exact: kind == SOUND && score == 1000,
            };
            beam.insert(position, (score, formula));
            beam.truncate(self.width);
        }
    }

    fn formulas(&self) -> impl Iterator<Item = (usize, &Formula)> {
        let kinds = self.kinds.iter().enumerate();
        kinds.flat_map(|(kind, beam)| beam.iter().map(move |(_, formula)| (kind, formula)))
    }
}

/// The cheapest exact formula that is found, or else a short one that accepts no bad example.
pub fn learn(
    predicates: &Predicates,
    shown: &Shown,
    wish: &Wish,
    effort: &mut Effort,
) -> Option<Formula> {
    if shown.good.is_empty() || shown.bad.is_empty() {
        return None;
    }
    let judge = Judge {
        goods: shown.good.len(),
        bads: shown.bad.len(),
        telling: telling(&shown.good),
        needs_first: wish.point.is_some(),
    };
    let shortlists = shortlists(predicates, &judge, wish.most_operations);
    effort.charge(64 * predicates.all.len() as u64);

    let mut by_size = Vec::<Beams>::new();
    for size in 0..=wish.most_operations {
        let mut beams = Beams {
            kinds: Default::default(),
            width: BEAM,
        };
        for (first_size, firsts) in by_size.iter().enumerate() {
            let second_size = size - 1 - first_size;
            let seconds = || {
                shortlists[second_size]
                    .formulas()
                    .chain(by_size[second_size].formulas())
            };
            for first in firsts.formulas() {
                effort.charge(24 * seconds().count() as u64);
                seconds().for_each(|second| join(&mut beams, &judge, first, second));
            }
        }
        for (_, formula) in shortlists[size].formulas() {
            beams.offer(&judge, formula.accepts, || formula.shape.clone());
        }
        if let Some((_, best)) = beams.kinds[SOUND].first().filter(|(_, best)| best.is_exact) {
            return Some(best.clone());
        }
        by_size.push(beams);
    }
    best_part(&by_size, &judge).filter(|_| wish.takes_part)
}

fn join(beams: &mut Beams, judge: &Judge, first: (usize, &Formula), second: (usize, &Formula)) {
    let kinds = [first.0, second.0];
    let [a, b] = [first.1, second.1];
    let shape = |op: Op| move || Rc::new(Shape::Join(op, a.shape.clone(), b.shape.clone()));
    if !kinds.contains(&SOUND) {
        let both = std::array::from_fn(|word| a.accepts[word] & b.accepts[word]);
        beams.offer(judge, both, shape(Op::LogicAnd));
    }
    if !kinds.contains(&COMPLETE) {
        beams.offer(judge, union(a.accepts, b.accepts), shape(Op::LogicOr));
    }
}

/// For each size, the best predicates of each kind.
fn shortlists(predicates: &Predicates, judge: &Judge, longest: usize) -> Vec<Beams> {
    let mut ranked = vec![<[Vec<(usize, usize)>; 3]>::default(); longest + 1];
    for (position, predicate) in predicates.all.iter().enumerate() {
        let (kind, score) = judge.assess(&predicate.accepts);
        if let Some(kinds) = ranked.get_mut(predicate.weight) {
            kinds[kind].push((score, position));
        }
    }

    let beam = |(kind, mut ranks): (usize, Vec<(usize, usize)>)| {
        ranks.sort_by_key(|&(score, _)| Reverse(score));
        ranks.truncate(SHORTLIST);
        let entry = |(score, position): (usize, usize)| {
            let formula = Formula {
                shape: Rc::new(Shape::Predicate(position)),
                accepts: predicates.all[position].accepts,
                is_exact: kind == SOUND && score == 1000,
            };
            (score, formula)
        };
        ranks.into_iter().map(entry).collect()
    };
    let beams = |[sound, complete, mixed]: [Vec<_>; 3]| Beams {
        kinds: [(SOUND, sound), (COMPLETE, complete), (MIXED, mixed)].map(beam),
        width: SHORTLIST,
    };
    ranked.into_iter().map(beams).collect()
}

fn best_part(by_size: &[Beams], judge: &Judge) -> Option<Formula> {
    let mut all = Vec::new();
    for (size, beams) in by_size.iter().enumerate().take(LONGEST_PART + 1) {
        let is_allowed =
            |(_, formula): &&(usize, Formula)| !judge.needs_first || formula.accepts[0] & 1 == 1;
        if let Some((score, formula)) = beams.kinds[SOUND].iter().find(is_allowed) {
            all.push((
                Reverse(score + 10 * GAIN_PER_OPERATION * (LONGEST_PART - size)),
                formula,
            ));
        }
    }
    let (_, best) = all.into_iter().min_by_key(|(worth, _)| *worth)?;
    Some(best.clone())
}

fn telling(good: &[Point]) -> Set {
    let mut set = [0; WORDS];
    for (row, point) in good.iter().enumerate() {
        let is_telling = point
            .iter()
            .all(|value| value.bits != 0 && value.bits != value.scalar.mask());
        set[row / 64] |= u64::from(is_telling) << (row % 64);
    }
    set
}
