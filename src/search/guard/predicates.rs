//! The comparisons that a guard is made of, each with the examples that it accepts.
//!
//! Both sides are terms from a bank over the constants. Besides, the claim itself gives predicates:
//! with 0 or all ones for its other variables, it is a condition on the constants that has to hold.

use super::Wish;
use super::examples::{MOST_SHOWN, Shown};
use crate::diagnostic::Cancel;
use crate::ir::{Arena, Assumptions, Id, Op, Scalar, Signature, Value};
use crate::rewrite::{self, Detail, Problem, RuleSet};
use crate::search::enumerate::{Bank, Gate, Number, common_constants, sort_of};
use crate::search::question::{Point, Question, Witness};
use crate::search::{Effort, Prices};
use rustc_hash::FxHashMap;

pub const WORDS: usize = 2 * MOST_SHOWN / 64;
/// The most pairs of terms that are compared on all examples, and that get a first look.
const MOST_COMPARED: usize = 160_000;
const MOST_GLANCED: usize = 6_000_000;
/// The good examples of that first look.
const GLANCE: usize = 12;

/// The sides of a claim with more nodes than this are not in the bank.
const LARGEST_BARRED: usize = 12;

/// A set of examples: the good ones in the first half of its words, and the bad ones in the second.
pub type Set = [u64; WORDS];

/// How large the terms may be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// One operation on each side.
    Plain,
    Far,
}

#[derive(Clone, Copy, Debug)]
pub enum Atom {
    Compare(Gate, Number, Number),
    /// A condition in the bank, or with `true` its negation.
    Test(Number, bool),
    Instance(Id),
}

#[derive(Clone, Copy, Debug)]
pub struct Predicate {
    pub atom: Atom,
    pub accepts: Set,
    /// Its operations, with those past the second counted twice: two short tests read better than one clever one.
    pub weight: usize,
}

pub struct Predicates {
    pub all: Vec<Predicate>,
    pub everything: Set,
    bank: Bank,
    goods: usize,
    /// The terms that are not compared with each other.
    barred: Vec<[Number; 2]>,
    /// The position of the predicate with each set.
    index: FxHashMap<Set, usize>,
}

impl Predicates {
    pub fn enumerate(
        question: &mut Question,
        shown: &Shown,
        wish: &Wish,
        reach: Reach,
        prices: &Prices,
        effort: &mut Effort,
    ) -> Predicates {
        let points: Vec<&Point> = shown.good.iter().chain(&shown.bad).collect();
        let leaves = leaves(question, shown, wish);
        let leaves = question.leaves(&leaves, &points);
        let mut bank = Bank::new(
            &question.claim.arena,
            gates(question, prices),
            &leaves,
            Vec::new(),
        );
        bank.grow(u64::MAX, effort);
        if reach == Reach::Far {
            effort.within(effort.total() / 16, |effort| bank.grow(u64::MAX, effort));
        }

        let mut predicates = Predicates {
            all: Vec::new(),
            everything: [0; WORDS],
            bank,
            goods: shown.good.len(),
            barred: Vec::new(),
            index: FxHashMap::default(),
        };
        predicates.everything = predicates.set_where(|_| true);
        let is_small = question.claim.nodes().len() <= LARGEST_BARRED;
        if question.free.is_empty() && is_small {
            predicates.bar_sides(question, &points);
        }
        predicates.add_tests();
        predicates.add_comparisons(question, prices, effort);
        if reach == Reach::Far && !wish.is_generic && !question.free.is_empty() {
            for instance in instances(question) {
                let accepts =
                    predicates.set_where(|row| question.value_at(instance, points[row]).is_true());
                let operations = question.claim.arena.count_operations(instance);
                predicates.add(Atom::Instance(instance), accepts, operations);
            }
        }
        predicates
    }

    #[inline]
    fn set_where(&self, holds: impl Fn(usize) -> bool) -> Set {
        let mut set = [0; WORDS];
        let (good, bad) = set.split_at_mut(WORDS / 2);
        for (words, rows) in [(good, 0..self.goods), (bad, self.goods..self.bank.rows())] {
            for (word, first) in words.iter_mut().zip(rows.clone().step_by(64)) {
                for row in first..rows.end.min(first + 64) {
                    *word |= u64::from(holds(row)) << (row - first);
                }
            }
        }
        set
    }

    fn negated(&self, set: Set) -> Set {
        std::array::from_fn(|word| self.everything[word] & !set[word])
    }

    fn add(&mut self, atom: Atom, accepts: Set, operations: usize) {
        let accepts_a_good_one = accepts[..WORDS / 2].iter().any(|&word| word != 0);
        if !accepts_a_good_one || accepts == self.everything {
            return;
        }
        let weight = match atom {
            Atom::Instance(_) => operations,
            _ => operations + operations.saturating_sub(2),
        };
        let predicate = Predicate {
            atom,
            accepts,
            weight,
        };
        let position = *self.index.entry(accepts).or_insert(self.all.len());
        match self.all.get_mut(position) {
            Some(rival) if rival.weight > weight => *rival = predicate,
            Some(_) => {}
            None => self.all.push(predicate),
        }
    }

    /// A guard that says that the sides are equal tells nobody anything.
    fn bar_sides(&mut self, question: &Question, points: &[&Point]) {
        let claim = &question.claim;
        let entry = |side: Id| {
            let values = points
                .iter()
                .map(|point| question.value_at(side, point).canonical().bits as u64);
            self.bank.find(
                sort_of(claim.arena.scalar(side)),
                &values.collect::<Vec<_>>(),
            )
        };
        if let (Some(left), Some(right)) = (entry(claim.left), entry(claim.right)) {
            self.barred = vec![[left, right], [right, left]];
        }
    }

    fn add_tests(&mut self) {
        for number in self.bank.of_sort(Scalar::Bool).collect::<Vec<_>>() {
            let accepts = self.set_where(|row| self.bank.column(number)[row] != 0);
            let operations = self.bank.cost(&[number]) as usize;
            self.add(Atom::Test(number, false), accepts, operations);
            self.add(
                Atom::Test(number, true),
                self.negated(accepts),
                operations + 1,
            );
        }
    }

    /// Compares the terms level by level. Of the large pairs, only those are kept that accept every good example.
    fn add_comparisons(&mut self, question: &Question, prices: &Prices, effort: &mut Effort) {
        let mut compared = 0;
        for (high, low) in [(0, 0), (1, 0), (1, 1), (2, 0), (2, 1)] {
            if high > self.bank.depth() {
                continue;
            }
            for scalar in types(question) {
                let sort = sort_of(scalar);
                let [firsts, seconds] =
                    [high, low].map(|level| self.bank.level(level, sort).to_vec());
                let pairs = firsts.len() * seconds.len();
                let is_small = high + low <= 1 || compared + pairs <= MOST_COMPARED;
                if !is_small && (pairs > MOST_GLANCED || !effort.affords(8 * pairs as u64)) {
                    continue;
                }
                let mut budget = MOST_COMPARED / 4;
                for &a in &firsts {
                    for &b in seconds.iter().filter(|&&b| high != low || a < b) {
                        if !is_small && (budget == 0 || !self.may_be_necessary(scalar, a, b)) {
                            continue;
                        }
                        budget = budget.saturating_sub(1);
                        compared += 1;
                        self.compare(scalar, a, b, prices);
                    }
                }
            }
        }
        effort.charge(2 * (compared * self.bank.rows()) as u64);
    }

    /// Whether the first good examples have the terms equal, or in one order and somewhere equal or next to each other.
    fn may_be_necessary(&self, scalar: Scalar, a: Number, b: Number) -> bool {
        let flip = scalar.least() as u64 & scalar.mask() as u64;
        let mut orders = [false; 3];
        for (a, b) in self
            .bank
            .column(a)
            .iter()
            .zip(self.bank.column(b))
            .take(self.goods.min(GLANCE * 4))
        {
            orders[((a ^ flip).cmp(&(b ^ flip)) as i8 + 1) as usize] = true;
            if orders[0] && orders[2] {
                return false;
            }
        }
        // Most such pairs are in that order everywhere, and then reject nothing.
        let bad = self
            .bank
            .column(a)
            .iter()
            .zip(self.bank.column(b))
            .skip(self.goods)
            .take(GLANCE * 2);
        let is_other =
            |(a, b): &(&u64, &u64)| !orders[((*a ^ flip).cmp(&(*b ^ flip)) as i8 + 1) as usize];
        bad.filter(is_other).count() * 2 >= GLANCE
    }

    fn compare(&mut self, scalar: Scalar, a: Number, b: Number, prices: &Prices) {
        let operations = self.bank.cost(&[a, b]) as usize + 1;
        let is_constant = self.bank.entry(a).is_constant && self.bank.entry(b).is_constant;
        if is_constant || (operations > 1 && self.barred.contains(&[a, b])) {
            return;
        }
        let [first, second] = [a, b].map(|number| self.bank.column(number));
        let flip = scalar.least() as u64 & scalar.mask() as u64;
        let [equal, less, greater] = if scalar.is_float() {
            let float = |bits: u64| Value::from_bits(scalar, bits.into()).float();
            let set_of = |order| {
                self.set_where(|row| {
                    float(first[row]).partial_cmp(&float(second[row])) == Some(order)
                })
            };
            [
                std::cmp::Ordering::Equal,
                std::cmp::Ordering::Less,
                std::cmp::Ordering::Greater,
            ]
            .map(set_of)
        } else {
            let equal = self.set_where(|row| first[row] == second[row]);
            let less = self.set_where(|row| first[row] ^ flip < second[row] ^ flip);
            [equal, less, self.negated(union(equal, less))]
        };

        let sets = [
            (Op::Eq, equal),
            (Op::Ne, self.negated(equal)),
            (Op::Lt, less),
            (Op::Gt, greater),
            (Op::Le, union(less, equal)),
            (Op::Ge, union(greater, equal)),
        ];
        for (op, accepts) in sets {
            self.add(
                Atom::Compare(Gate::new(op, scalar, prices), a, b),
                accepts,
                operations,
            );
        }
    }

    pub fn build(&self, position: usize, arena: &mut Arena, prices: &Prices) -> Id {
        match self.all[position].atom {
            Atom::Compare(gate, a, b) => {
                let operands = [a, b].map(|number| self.bank.build(arena, number, prices));
                gate.build(arena, &operands, prices)
            }
            Atom::Test(number, is_negated) => {
                let test = self.bank.build(arena, number, prices);
                if is_negated {
                    arena.apply(Op::Not, &[test])
                } else {
                    test
                }
            }
            Atom::Instance(condition) => condition,
        }
    }
}

pub fn union(a: Set, b: Set) -> Set {
    std::array::from_fn(|word| a[word] | b[word])
}

/// The types in which terms are compared: those of the constants, and of the claim's own comparisons among them.
fn types(question: &Question) -> Vec<Scalar> {
    let arena = &question.claim.arena;
    let mut types: Vec<Scalar> = question
        .constants
        .iter()
        .map(|&id| arena.scalar(id))
        .collect();
    let sorts: Vec<Scalar> = types.iter().copied().map(sort_of).collect();
    let nodes = question.claim.nodes().into_iter();
    types.extend(
        nodes
            .map(|id| arena.scalar(id))
            .filter(|&scalar| sorts.contains(&sort_of(scalar))),
    );
    let mut distinct = Vec::new();
    for scalar in types {
        if scalar != Scalar::Bool && !distinct.contains(&scalar) {
            distinct.push(scalar);
        }
    }
    distinct
}

/// The constants, and the literals that they may be compared with.
fn leaves(question: &mut Question, shown: &Shown, wish: &Wish) -> Vec<Id> {
    let mut values: Vec<Value> = types(question)
        .into_iter()
        .flat_map(common_constants)
        .collect();
    let arena = &question.claim.arena;
    let shifts = question
        .claim
        .nodes()
        .into_iter()
        .filter(|&id| arena.op(id).signature() == Signature::Shift);
    for id in shifts {
        values.push(Value::from_int(
            arena.scalar(arena.arg(id, 1)),
            arena.scalar(id).bits().into(),
        ));
    }
    values.extend(question.literals_of_claim().into_iter().take(3));
    if let [constant] = question.constants[..] {
        values.push(Value::greatest(arena.scalar(constant)));
        if !wish.is_generic {
            values.extend(ends(&shown.good));
        }
    }

    let sorts: Vec<Scalar> = types(question).into_iter().map(sort_of).collect();
    values.retain(|value| sorts.contains(&sort_of(value.scalar)));
    let literals = values
        .into_iter()
        .map(|value| question.claim.arena.constant(value, 1));
    question
        .constants
        .clone()
        .into_iter()
        .chain(literals)
        .collect()
}

/// The least and the greatest good value of a lone constant.
fn ends(good: &[Point]) -> impl Iterator<Item = Value> {
    let values = good
        .iter()
        .map(|point| point[0])
        .filter(|value| value.scalar.is_int());
    let least = values.clone().min_by_key(|value| value.int());
    least
        .into_iter()
        .chain(values.max_by_key(|value| value.int()))
}

/// The operations of terms. Those that are hard to read come in only if the claim has their like.
pub fn gates(question: &Question, prices: &Prices) -> Vec<Gate> {
    use Op::*;
    use std::vec::Vec;
    let arena = &question.claim.arena;
    let nodes = question.claim.nodes();
    let has = |ops: &[Op]| nodes.iter().any(|&id| ops.contains(&arena.op(id)));
    let mut operations = vec![Popcount, Not, Neg, And, Or, Add, Sub, Xor];
    if has(&[Shl, Shr, Rotl, Rotr, Mul, Div, Rem, Clz, Ctz]) {
        operations.extend([Shl, Shr, Ctz, Clz]);
    }
    for op in [Mul, Div, Rem, Abs, Min, Max] {
        let is_costly = matches!(op, Mul | Div | Rem);
        // With no other variable, these would let a guard say the claim over again.
        if is_costly && question.free.is_empty() {
            continue;
        }
        if has(&[op]) || (is_costly && has(&[Div, Rem])) {
            operations.push(op);
        }
    }

    let types = types(question);
    let mut gates = Vec::new();
    for (position, &scalar) in types.iter().enumerate() {
        let is_new_sort = types[..position]
            .iter()
            .all(|&other| sort_of(other) != sort_of(scalar));
        let own: &[Op] = if scalar.is_float() {
            &[IsNan, IsInf, Neg, Abs]
        } else {
            &operations
        };
        let is_new = |op: &&Op| is_new_sort || !op.ignores_sign();
        gates.extend(
            own.iter()
                .filter(is_new)
                .map(|&op| Gate::new(op, scalar, prices)),
        );
        let wider = types
            .iter()
            .filter(|other| other.is_int() && other.bits() > scalar.bits());
        if scalar.is_int() {
            gates.extend(wider.map(|&other| Gate::cast(scalar, other, prices)));
        }
    }
    gates
}

/// The claim with each of the plainest witnesses, simplified.
fn instances(question: &mut Question) -> Vec<Id> {
    const LARGEST: usize = 10;
    let mut instances = Vec::new();
    for number in [0, -1, 1] {
        let arena = &mut question.claim.arena;
        let literal = |&id: &Id| arena.constant(Value::whole(arena.scalar(id), number), 1);
        let witness: Witness = question.free.iter().map(literal).collect();
        let problem = Problem {
            root: question.instance(&witness),
            arena: question.claim.arena.clone(),
            givens: Vec::new(),
            assumptions: Assumptions::NONE,
            cancel: Cancel::default(),
        };
        if let Ok(trace) = rewrite::simplify(problem, &RuleSet::new(true), Detail::NONE) {
            question.claim.arena = trace.arena;
            instances.push(trace.result);
        }
    }
    let arena = &question.claim.arena;
    let is_plain = |id: Id| !arena.scalar(id).is_weak();
    instances.retain(|&root| {
        arena.count_operations(root) <= LARGEST && arena.walk(root).into_iter().all(is_plain)
    });
    instances
}
