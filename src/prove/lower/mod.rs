//! Turns a claim into terms: what the user promises, and whether the two sides differ.

mod float;
mod integer;
mod opaque;
mod promises;
mod word;

use super::term::{Formula, Kind, REAL, Term, Terms};
use crate::eval::literal_lanes;
use crate::ir::derived::Machine;
use crate::ir::{Arena, Assumption, Assumptions, Id, Op, Scalar, Swizzle};
use crate::rule::TypedClaim;
pub use opaque::path_of;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};
pub use word::Word;

pub type Words = SmallVec<[Word; 1]>;

/// A condition for each lane of a node. An array, a record or a function has one.
pub type LaneFlags = SmallVec<[Term; 1]>;

/// What an input of the terms stands for.
#[derive(Clone, Debug)]
pub struct Input {
    /// Never complex: such a value is two inputs.
    pub scalar: Scalar,
    pub source: Source,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// One lane of a variable or an opaque read, and one part of that.
    Node { id: Id, lane: usize, part: usize },
    /// The iteration that this loop is in.
    Loop(u32),
    /// Under `real-math`, the sign that `copysign` finds on a zero.
    ZeroSign,
}

/// A claim as terms.
pub struct Goal {
    pub terms: Terms,
    pub inputs: Vec<Input>,
    /// The condition holds, and the left side keeps the promises.
    pub premise: Term,
    /// The premise holds, and the sides differ.
    pub failure: Term,
    /// The lanes of each node of the claim.
    pub words: FxHashMap<Id, Words>,
    /// For each node, the lanes that have no value among the real numbers.
    pub undefined: FxHashMap<Id, LaneFlags>,
    /// For a real number whose sign is read, whether it is -0.0 if it is zero.
    pub zero_signs: FxHashMap<Term, Term>,
    pub is_real: bool,
    /// Whether the terms allow more than the claim does, so that a model of them may be none of the claim.
    pub is_loose: bool,
    sides: [Vec<Term>; 2],
}

struct Lowering<'a> {
    arena: &'a Arena,
    assuming: Assumptions,
    is_real: bool,
    terms: Terms,
    inputs: Vec<Input>,
    words: FxHashMap<Id, Words>,
    reads: opaque::Reads,
    /// The lane of the node in hand that is being lowered.
    lane: usize,
    /// Conditions under which a lane of the node in hand has no value among the real numbers.
    gaps: Vec<(usize, Term)>,
    zero_signs: FxHashMap<Term, Term>,
    is_loose: bool,
    unsupported: Option<String>,
}

impl Goal {
    /// Floats are real numbers if `assuming` has `real-math`. The error names what cannot be modelled.
    pub fn new(claim: &TypedClaim, assuming: Assumptions) -> Result<Goal, String> {
        let (arena, assuming) = (&claim.arena, assuming.implied());
        let has_aggregate = claim
            .roots()
            .into_iter()
            .any(|root| arena.ty(root).lanes == 0);
        if arena.ty(claim.left) != arena.ty(claim.right) || has_aggregate {
            return Err("sides that are not values of one type".to_owned());
        }
        let order = claim.nodes_with_alternatives();
        let has_floats = order.iter().any(|&id| arena.scalar(id).part().is_float());
        let mut lowering = Lowering {
            arena,
            assuming,
            is_real: has_floats && assuming.has(Assumption::RealMath),
            terms: Terms::default(),
            inputs: Vec::new(),
            words: FxHashMap::default(),
            reads: opaque::Reads::default(),
            lane: 0,
            gaps: Vec::new(),
            zero_signs: FxHashMap::default(),
            is_loose: false,
            unsupported: None,
        };
        let mut undefined = FxHashMap::default();
        for id in order {
            let words = lowering.node(id);
            lowering.words.insert(id, words);
            let gap = lowering.undefined(id, &undefined);
            undefined.insert(id, gap);
        }
        let (premise, failure) = lowering.premise_and_failure(claim, &undefined);
        let Lowering {
            terms,
            inputs,
            words,
            zero_signs,
            is_real,
            is_loose,
            unsupported,
            ..
        } = lowering;
        let sides = [claim.left, claim.right]
            .map(|side| words[&side].iter().flat_map(Word::parts).collect());
        let goal = Goal {
            terms,
            inputs,
            premise,
            failure,
            words,
            undefined,
            zero_signs,
            is_real,
            is_loose,
            sides,
        };
        unsupported.map_or(Ok(goal), Err)
    }

    /// The failure, with an input in place of each operation that both sides share, if there is any.
    /// Where that cannot fail, neither can the claim.
    pub fn generalised(&self) -> Option<Formula> {
        let left: FxHashSet<Term> = self.terms.cone(&self.sides[0]).into_iter().collect();
        let is_operation = |term: &Term| {
            !self.terms[*term].args.is_empty() && self.terms[*term].kind != Kind::ToReal
        };
        let shared: FxHashSet<Term> = self
            .terms
            .cone(&self.sides[1])
            .into_iter()
            .filter(|term| left.contains(term))
            .filter(is_operation)
            .collect();
        let cut = |terms: &mut Terms, old: Term, copy: Term| {
            if !shared.contains(&old) {
                return copy;
            }
            terms.make(
                Kind::Input(self.inputs.len() + old.index()),
                terms.width(copy),
                &[],
            )
        };
        (!shared.is_empty()).then(|| Formula::rebuild(&self.terms, self.failure, cut))
    }
}

impl Lowering<'_> {
    fn premise_and_failure(
        &mut self,
        claim: &TypedClaim,
        undefined: &FxHashMap<Id, LaneFlags>,
    ) -> (Term, Term) {
        let mut obstacles = self.broken_promise(claim.left);
        obstacles.extend_from_slice(&undefined[&claim.left]);
        obstacles.extend(
            claim
                .condition
                .iter()
                .flat_map(|condition| &undefined[condition])
                .copied(),
        );
        let obstacle = self.terms.any(obstacles);
        let mut premises = vec![self.terms.not(obstacle)];
        premises.extend(
            claim
                .condition
                .iter()
                .flat_map(|condition| &self.words[condition])
                .map(Word::term),
        );
        let premise = self.terms.all(premises);
        let mut misses = vec![self.differ(claim.left, claim.right)];
        for &alternative in &claim.alternatives {
            let differs = self.differ(alternative, claim.right);
            misses.push(
                self.terms
                    .any(undefined[&alternative].iter().copied().chain([differs])),
            );
        }
        let misses_all = self.terms.all(misses);
        let wrong = self
            .terms
            .any(undefined[&claim.right].iter().copied().chain([misses_all]));
        (premise, self.terms.and(premise, wrong))
    }

    fn differ(&mut self, left: Id, right: Id) -> Term {
        let left = self.words[&left].clone();
        let right = self.words[&right].clone();
        let agree = self.agree(&left, &right, self.assuming.has(Assumption::NoSignedZero));
        self.terms.not(agree)
    }

    /// Whether two values are equal in every lane. All NaNs are, and with `merges_zeros` so are -0.0 and 0.0.
    fn agree(&mut self, left: &[Word], right: &[Word], merges_zeros: bool) -> Term {
        let mut equalities = Vec::new();
        for (a, b) in left.iter().zip(right) {
            if !a.scalar.part().is_float() {
                equalities.push(self.compare_integers(Op::Eq, *a, *b));
                continue;
            }
            for (a, b) in a.parts().zip(b.parts()) {
                let mut same = self.terms.test(Kind::FSame, &[a, b]);
                if merges_zeros && !self.is_real {
                    let equal = self.terms.test(Kind::FEq, &[a, b]);
                    same = self.terms.or(same, equal);
                }
                equalities.push(same);
            }
        }
        self.terms.all(equalities)
    }

    fn node(&mut self, id: Id) -> Words {
        let (arena, node) = (self.arena, self.arena[id]);
        let (scalar, lanes) = (node.ty.scalar, usize::from(node.ty.lanes));
        let args: SmallVec<[Words; 3]> = arena
            .args(id)
            .iter()
            .map(|arg| self.words[arg].clone())
            .collect();
        self.lane = 0;
        match node.op {
            _ if lanes == 0 => Words::new(),
            Op::Const => literal_lanes(arena, id)
                .into_iter()
                .flatten()
                .map(|lane| self.constant(lane))
                .collect(),
            Op::Var => self.fresh(id),
            Op::Index | Op::Field | Op::Call => self.read(id),
            Op::Recurrence => self.recurrence(id, &args),
            Op::Splat => smallvec![args[0][0]; lanes],
            Op::Vec => args.into_iter().flatten().collect(),
            Op::Swizzle => Swizzle(node.detail)
                .lanes(node.ty.lanes)
                .map(|lane| args[0][usize::from(lane)])
                .collect(),
            Op::Any => smallvec![Word::new(
                scalar,
                self.terms.any(args[0].iter().map(Word::term))
            )],
            Op::All => smallvec![Word::new(
                scalar,
                self.terms.all(args[0].iter().map(Word::term))
            )],
            Op::Dot => {
                let products: Vec<Word> = args[0]
                    .iter()
                    .zip(&args[1])
                    .map(|(&a, &b)| self.apply(Op::Mul, scalar, &[a, b]))
                    .collect();
                products
                    .into_iter()
                    .reduce(|sum, next| self.apply(Op::Add, scalar, &[sum, next]))
                    .into_iter()
                    .collect()
            }
            op => (0..lanes)
                .map(|lane| {
                    self.lane = lane;
                    let operands: SmallVec<[Word; 3]> = args.iter().map(|arg| arg[lane]).collect();
                    self.apply(
                        if op == Op::MixedCompare {
                            node.comparison()
                        } else {
                            op
                        },
                        scalar,
                        &operands,
                    )
                })
                .collect(),
        }
    }

    /// New inputs for every lane of `id`.
    fn fresh(&mut self, id: Id) -> Words {
        let ty = self.arena.ty(id);
        let lane_word = |lane: usize| {
            let mut input = |part: usize| {
                let bits = self.input(ty.scalar.part(), Source::Node { id, lane, part });
                if self.is_real && ty.scalar.part().is_float() {
                    self.terms.make(Kind::ToReal, REAL, &[bits])
                } else {
                    bits
                }
            };
            let first = input(0);
            if ty.scalar.is_complex() {
                Word::complex(ty.scalar, first, input(1))
            } else {
                Word::new(ty.scalar, first)
            }
        };
        (0..ty.lanes.into()).map(lane_word).collect()
    }

    fn input(&mut self, scalar: Scalar, source: Source) -> Term {
        self.inputs.push(Input { scalar, source });
        self.terms.make(
            Kind::Input(self.inputs.len() - 1),
            scalar.bits().min(64),
            &[],
        )
    }

    /// Notes that `what` has no model here, and gives a term to go on with.
    fn refuse(&mut self, what: &str, result: Scalar) -> Term {
        self.unsupported.get_or_insert_with(|| what.to_owned());
        self.terms.constant(self.width_of(result), 0)
    }

    fn width_of(&self, scalar: Scalar) -> u32 {
        if self.is_real && scalar.part().is_float() {
            REAL
        } else {
            scalar.part().bits().min(64)
        }
    }
}
