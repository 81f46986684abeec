//! The miter: one condition that is true exactly where a claim fails.
//!
//! A miter, in equivalence checking, feeds the same inputs to two circuits and compares their
//! outputs. Here it also holds the premise, which is the claim's condition and its promises. For
//! `x / y * y => x if x % y == 0` it is `x % y == 0 && x / y * y != x`.
//!
//! An input that makes the miter true is a counterexample, and the claim is proved if there is
//! none. Every method of the prover works on this one question.

use super::{LaneFlags, Lowering, Word, Words};
use crate::ir::{Assumption, Assumptions, Id, Op, Scalar};
use crate::prove::term::{Formula, Kind, Part, Term, Terms};
use crate::rule::TypedClaim;
use rustc_hash::{FxHashMap, FxHashSet};

/// What an input of the terms stands for.
#[derive(Clone, Debug)]
pub struct Input {
    /// Never complex: such a value is two inputs.
    pub scalar: Scalar,
    pub source: Source,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// One lane of a variable or of an opaque read, and one part of that lane.
    Node { id: Id, lane: usize, part: Part },
    /// The iteration that the loop of this number is in.
    Loop(u32),
    /// Under `real-math`, the sign that `copysign` finds on a zero.
    ZeroSign,
}

/// A claim as terms.
pub struct Goal {
    pub terms: Terms,
    /// By the input's number.
    pub inputs: Vec<Input>,
    /// The condition holds, and the left side keeps the promises.
    pub premise: Term,
    /// The miter: the premise holds, and the sides differ.
    pub failure: Term,
    /// The lanes of each node of the claim.
    pub words: FxHashMap<Id, Words>,
    /// For each node, the lanes that have no value among the real numbers.
    pub undefined: FxHashMap<Id, LaneFlags>,
    /// For a real number whose sign is read, whether it is -0.0 when it is zero.
    pub zero_signs: FxHashMap<Term, Term>,
    /// Whether floats are real numbers.
    pub is_real: bool,
    /// Whether the miter may hold at inputs where the claim does not fail. A proof still counts.
    pub over_approximates: bool,
    left: Id,
    right: Id,
}

/// Whether a comparison tells -0.0 from 0.0.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Zeros {
    Distinct,
    Equal,
}

impl Goal {
    /// Floats are real numbers if `assuming` has `real-math`. The error names what has no model.
    pub fn new(claim: &TypedClaim, assuming: Assumptions) -> Result<Goal, String> {
        let arena = &claim.arena;
        let is_aggregate = |root: Id| arena.ty(root).lanes == 0;
        let types_differ = arena.ty(claim.left) != arena.ty(claim.right);
        if types_differ || claim.roots().into_iter().any(is_aggregate) {
            return Err("sides that are not values of one type".to_owned());
        }

        let order = claim.nodes_with_alternatives();
        let mut lowering = Lowering::of(arena, &order, assuming.implied());
        let premise = lowering.premise(claim);
        let is_wrong = lowering.right_side_is_wrong(claim);
        let failure = lowering.terms.and(premise, is_wrong);
        if let Some(what) = lowering.unsupported {
            return Err(what);
        }

        Ok(Goal {
            terms: lowering.terms,
            inputs: lowering.inputs,
            premise,
            failure,
            words: lowering.words,
            undefined: lowering.undefined,
            zero_signs: lowering.zero_signs,
            is_real: lowering.is_real,
            over_approximates: lowering.over_approximates,
            left: claim.left,
            right: claim.right,
        })
    }

    /// The terms of every lane and part of a node.
    pub fn terms_of(&self, id: Id) -> impl Iterator<Item = Term> {
        self.words[&id].iter().flat_map(Word::parts)
    }

    /// The miter with cut points: a new input in place of each operation that both sides share.
    /// `None` if they share none.
    ///
    /// `(a * b + c) / 1 => a * b + c` becomes `t / 1 => t`. The new input can take every value
    /// that the operation can, so if this miter cannot hold, neither can the whole.
    pub fn with_cut_points(&self) -> Option<Formula> {
        let shared = self.shared_operations();
        if shared.is_empty() {
            return None;
        }

        let cut = |terms: &mut Terms, old: Term, copy: Term| {
            if shared.contains(&old) {
                let unused_number = self.inputs.len() + old.index();
                terms.input(unused_number, terms.width(copy))
            } else {
                copy
            }
        };
        Some(Formula::rebuild(&self.terms, self.failure, cut))
    }

    fn shared_operations(&self) -> FxHashSet<Term> {
        let under = |side: Id| {
            let roots: Vec<Term> = self.terms_of(side).collect();
            self.terms.cone(&roots)
        };
        let in_left: FxHashSet<Term> = under(self.left).into_iter().collect();

        let mut shared = FxHashSet::default();
        for term in under(self.right) {
            let node = &self.terms[term];
            let is_operation = !node.args.is_empty() && node.kind != Kind::ToReal;
            if is_operation && in_left.contains(&term) {
                shared.insert(term);
            }
        }
        shared
    }
}

impl Lowering<'_> {
    /// The left side keeps the promises and has a value, and the condition has one and holds.
    fn premise(&mut self, claim: &TypedClaim) -> Term {
        let mut exclusions = self.broken_promises(claim.left);
        exclusions.extend_from_slice(&self.undefined[&claim.left]);
        if let Some(condition) = claim.condition {
            exclusions.extend_from_slice(&self.undefined[&condition]);
        }
        let is_excluded = self.terms.any(exclusions);

        let mut premises = vec![self.terms.not(is_excluded)];
        if let Some(condition) = claim.condition {
            premises.extend(self.words[&condition].iter().map(Word::term));
        }
        self.terms.all(premises)
    }

    /// The right side has no value, or one that neither the left side nor an alternative has.
    fn right_side_is_wrong(&mut self, claim: &TypedClaim) -> Term {
        let mut misses = vec![self.differ(claim.left, claim.right)];
        for &alternative in &claim.alternatives {
            let differs = self.differ(alternative, claim.right);
            misses.push(self.or_undefined(differs, alternative));
        }
        let misses_all = self.terms.all(misses);
        self.or_undefined(misses_all, claim.right)
    }

    /// `condition` holds, or some lane of `id` has no value among the real numbers.
    fn or_undefined(&mut self, condition: Term, id: Id) -> Term {
        let mut cases = self.undefined[&id].clone();
        cases.push(condition);
        self.terms.any(cases)
    }

    fn differ(&mut self, left: Id, right: Id) -> Term {
        let zeros = if self.assuming.has(Assumption::NoSignedZero) {
            Zeros::Equal
        } else {
            Zeros::Distinct
        };
        let left = self.words[&left].clone();
        let right = self.words[&right].clone();
        let agree = self.agree(&left, &right, zeros);
        self.terms.not(agree)
    }

    /// Whether two values are the same in every lane. All NaNs count as the same.
    pub(super) fn agree(&mut self, left: &[Word], right: &[Word], zeros: Zeros) -> Term {
        let mut agreements = Vec::new();
        for (&a, &b) in left.iter().zip(right) {
            if a.scalar.part().is_float() {
                for (a, b) in a.parts().zip(b.parts()) {
                    agreements.push(self.floats_agree(a, b, zeros));
                }
            } else {
                agreements.push(self.compare_integers(Op::Eq, a, b));
            }
        }
        self.terms.all(agreements)
    }

    fn floats_agree(&mut self, a: Term, b: Term, zeros: Zeros) -> Term {
        let are_same = self.terms.test(Kind::FSame, &[a, b]);
        if zeros == Zeros::Distinct || self.is_real {
            return are_same;
        }
        let are_equal = self.terms.test(Kind::FEq, &[a, b]);
        self.terms.or(are_same, are_equal)
    }
}
