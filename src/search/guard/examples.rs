//! The points that a guard is learnt from, each labelled good or bad.
//!
//! With up to 16 bits of constants they are all the points that there are. Otherwise good ones may be
//! one in billions, so they are looked for where constants are related, and next to those found.
//! Only a few hundred are shown to the learner, and its mistakes on the rest are added to them.

use crate::eval::batch::{self, Batch, Rows};
use crate::eval::inputs::{mix, pick};
use crate::ir::{Assumption, Id, Op, Value};
use crate::search::Effort;
use crate::search::question::{Label, Point, Question, all_points, bits_in};
use rustc_hash::FxHashSet;

const FEW_BITS: u32 = 16;
/// The points that are drawn at first, and in each round of looking around the good ones.
const DRAWN: u64 = 6_000;
const ROUNDS: u64 = 4;
/// The good and the bad points that are shown at first, and how many of each a round of mistakes adds.
const FIRST_SHOWN: usize = 96;
const MORE_SHOWN: usize = 24;
/// The most of each kind that are shown. Together they fill the learner's sets.
pub const MOST_SHOWN: usize = 256;

pub struct Examples {
    points: Vec<Point>,
    labels: Vec<Label>,
    known: FxHashSet<Point>,
    is_every_point: bool,
    /// Whether the first point has to be accepted.
    has_required: bool,
    /// The numbers of the points that the learner sees, oldest first.
    shown: Vec<usize>,
}

/// What the learner sees.
pub struct Shown {
    pub good: Vec<Point>,
    pub bad: Vec<Point>,
}

/// The numbers of the points at which a formula is wrong.
pub struct Mistakes {
    pub accepted: Vec<usize>,
    pub rejected: Vec<usize>,
}

impl Examples {
    pub fn gather(
        question: &mut Question,
        required: Option<&Point>,
        effort: &mut Effort,
    ) -> Examples {
        let mut examples = Examples {
            points: Vec::new(),
            labels: Vec::new(),
            known: FxHashSet::default(),
            is_every_point: bits_in(&question.claim.arena, &question.constants) <= FEW_BITS,
            has_required: required.is_some(),
            shown: Vec::new(),
        };
        examples.take_in(question, Vec::from_iter(required.cloned()), effort);
        if examples.is_every_point {
            examples.take_in(
                question,
                all_points(&question.claim.arena, &question.constants),
                effort,
            );
        } else {
            let points = drawn(question, DRAWN);
            examples.take_in(question, points, effort);
            for _ in 0..ROUNDS {
                let good = examples.numbers(Label::Good);
                examples.look_around(question, &good, DRAWN, effort);
            }
        }

        examples.shown.extend(required.map(|_| 0));
        let mistakes = Mistakes {
            accepted: examples.numbers(Label::Bad),
            rejected: examples.numbers(Label::Good),
        };
        examples.show(&mistakes, FIRST_SHOWN);
        examples
    }

    fn take_in(&mut self, question: &Question, mut points: Vec<Point>, effort: &mut Effort) {
        points.retain(|point| self.known.insert(point.clone()));
        effort.charge(64 * points.len() as u64);
        self.labels.extend(question.label(&points, effort));
        self.points.extend(points);
    }

    /// Takes in `count` points that differ a little from some of those with these numbers.
    fn look_around(
        &mut self,
        question: &mut Question,
        numbers: &[usize],
        count: u64,
        effort: &mut Effort,
    ) {
        if numbers.is_empty() || self.is_every_point {
            return;
        }
        let related = related_terms(question);
        let start = self.points.len() as u64 * count;
        let near = |seed: u64| {
            let origin = &self.points[numbers[(mix(!seed) % numbers.len() as u64) as usize]];
            neighbour(question, &related, origin, seed)
        };
        let points = (start..start + count).map(near).collect();
        self.take_in(question, points, effort);
    }

    fn numbers(&self, label: Label) -> Vec<usize> {
        (0..self.points.len())
            .filter(|&number| self.labels[number] == label)
            .collect()
    }

    pub fn has(&self, label: Label) -> bool {
        self.labels.contains(&label)
    }

    /// Of the points with these numbers, the one that is easiest to read.
    pub fn plainest(&self, numbers: &[usize]) -> Option<Point> {
        let points = numbers.iter().map(|&number| &self.points[number]);
        points.min_by_key(|point| oddness(point)).cloned()
    }

    /// Whether the labels alone show that the claim fails at each point that is not good.
    pub fn are_conclusive(&self, question: &Question) -> bool {
        let is_rounded = question.assuming.implied().has(Assumption::NoSignedZero);
        self.is_every_point
            && !is_rounded
            && (question.has_all_witnesses || !self.has(Label::Vacuous))
    }

    /// Takes in what the prover has found, and shows it. Its witness may unmask other points too.
    pub fn add(
        &mut self,
        question: &mut Question,
        point: Point,
        label: Label,
        effort: &mut Effort,
    ) {
        self.take_in(question, vec![point.clone()], effort);
        let number = self
            .points
            .iter()
            .position(|own| *own == point)
            .expect("it is taken in");
        if label == Label::Bad {
            self.relabel(question, effort);
        }
        self.labels[number] = label;
        self.shown.retain(|&own| own != number);
        self.shown.push(number);
        self.look_around(question, &[number], DRAWN / 8, effort);
    }

    /// Tries the newest witness on the points that have seemed good.
    fn relabel(&mut self, question: &mut Question, effort: &mut Effort) {
        let numbers = self.numbers(Label::Good);
        let points: Vec<Point> = numbers
            .iter()
            .map(|&number| self.points[number].clone())
            .collect();
        let older = question.witnesses.split_off(1);
        for (number, label) in numbers.into_iter().zip(question.label(&points, effort)) {
            if label == Label::Bad {
                self.labels[number] = label;
            }
        }
        question.witnesses.extend(older);
    }

    pub fn shown(&self) -> Shown {
        let latest = |label: Label| {
            let mut numbers = self.shown.clone();
            numbers.retain(|&number| self.labels[number] == label);
            let kept_first =
                usize::from(self.has_required && label == Label::Good).min(numbers.len());
            let excess = numbers.len().saturating_sub(MOST_SHOWN);
            numbers.drain(kept_first..kept_first + excess);
            numbers
                .iter()
                .map(|&number| self.points[number].clone())
                .collect()
        };
        Shown {
            good: latest(Label::Good),
            bad: latest(Label::Bad),
        }
    }

    pub fn show_more(&mut self, mistakes: &Mistakes) {
        self.show(mistakes, MORE_SHOWN);
    }

    /// Shows up to `count` of each kind. A third are the plainest, since edge values are where guards go wrong.
    fn show(&mut self, mistakes: &Mistakes, count: usize) {
        for numbers in [&mistakes.accepted, &mistakes.rejected] {
            let mut numbers = numbers.clone();
            numbers.sort_by_cached_key(|&number| mix((number + self.shown.len()) as u64));
            let at_random = numbers.len().min(count - count / 3);
            numbers[at_random..].sort_by_cached_key(|&number| oddness(&self.points[number]));
            numbers.truncate(count);
            self.shown
                .retain(|number| !numbers.contains(number) || (self.has_required && *number == 0));
            numbers.retain(|number| !self.shown.contains(number));
            self.shown.extend(numbers);
        }
    }

    pub fn mistakes(&self, question: &Question, condition: Id, effort: &mut Effort) -> Mistakes {
        let arena = &question.claim.arena;
        let nodes = arena.walk_all(&[&question.constants[..], &[condition]].concat());
        let block_size = Rows::BITS as usize;
        let mut batch = Batch::new(arena, &nodes, block_size).expect("every node has a column");
        effort.charge((nodes.len() * self.points.len()) as u64);

        let mut mistakes = Mistakes {
            accepted: Vec::new(),
            rejected: Vec::new(),
        };
        for (block, first) in self
            .points
            .chunks(block_size)
            .zip((0..).step_by(block_size))
        {
            for (position, &constant) in question.constants.iter().enumerate() {
                for (entry, point) in batch.column_mut(constant).iter_mut().zip(block) {
                    *entry = batch::entry(point[position]);
                }
            }
            batch.run(block.len());
            for (&holds, number) in batch.column(condition).iter().zip(first..) {
                match (self.labels[number], holds) {
                    (Label::Bad, 1) => mistakes.accepted.push(number),
                    (Label::Good, 0) => mistakes.rejected.push(number),
                    _ => {}
                }
            }
        }
        mistakes
    }
}

/// How often neighbouring bits differ, which is seldom in edge values.
fn oddness(point: &Point) -> u32 {
    let changes =
        |value: &Value| ((value.bits ^ value.bits >> 1) & value.scalar.mask() >> 1).count_ones();
    point.iter().map(changes).sum()
}

fn related_terms(question: &mut Question) -> Vec<Vec<Id>> {
    let constants = question.constants.clone().into_iter();
    constants
        .map(|constant| question.related_terms(constant))
        .collect()
}

/// Points from the generator, in half of which some constants are related to the others.
pub fn drawn(question: &mut Question, count: u64) -> Vec<Point> {
    let related = related_terms(question);
    let mut generator = question.generator(&question.constants);
    let point = |seed: u64| {
        let mut point = Point::from(generator.next_input());
        for change in 0..seed % 3 {
            point = neighbour(question, &related, &point, seed * 3 + change);
        }
        point.iter().map(|value| value.canonical()).collect()
    };
    (0..count).map(point).collect()
}

/// `point` with one constant changed, or with all changed alike, as `seed` decides.
fn neighbour(question: &Question, related: &[Vec<Id>], point: &Point, seed: u64) -> Point {
    let [which, how, place, choice, ..] = mix(seed).to_le_bytes().map(usize::from);
    let mut changed = point.clone();
    if point.is_empty() {
        return changed;
    }
    let position = which % point.len();
    let scalar = point[position].scalar;
    let flipped = |value: Value| {
        Value::from_bits(
            value.scalar,
            value.bits ^ 1 << (place as u32 % value.scalar.bits()),
        )
    };
    let step = |op: Op, value: Value| match value.scalar.is_int() {
        true => crate::eval::apply(op, value.scalar, &[value, Value::from_int(value.scalar, 1)]),
        false => value,
    };
    let op = [Op::Add, Op::Sub, Op::Shl, Op::Shr][choice % 4];

    match (how % 8, &related[position][..]) {
        (0 | 1, terms @ [_, ..]) => {
            changed[position] = question.value_at(terms[choice % terms.len()], point)
        }
        (0 | 2, _) => changed[position] = flipped(point[position]),
        (3, _) => changed[position] = step(op, point[position]),
        (4, _) => changed
            .iter_mut()
            .for_each(|value| *value = step(op, *value)),
        // Each constant in turn is changed or not.
        (5, _) => {
            let chosen = changed
                .iter_mut()
                .enumerate()
                .filter(|(own, _)| (choice >> (own % 8)) & 1 == 1);
            chosen.for_each(|(_, value)| *value = flipped(*value));
        }
        _ => changed[position] = pick(scalar, seed),
    }
    changed.iter().map(|value| value.canonical()).collect()
}
