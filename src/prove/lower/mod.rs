//! Lowers the typed nodes of a claim to terms.
//!
//! Terms have fewer operations than the language, and no vectors, complex numbers or signs. So a
//! vector becomes a word for each lane, a complex word becomes two terms, and `abs(x)` of an `i32`
//! becomes `x < 0 ? 0 - x : x`. For every input, a node's terms have the value that the evaluator
//! gives the node. What has no model is refused, which makes the verdict `unsupported`.

mod complex;
mod float;
mod goal;
mod integer;
mod opaque;
mod promises;
mod real;
mod recurrence;
mod word;

pub use goal::{Goal, Input, Source};
pub use opaque::Access;
pub use word::Word;

use super::term::{Kind, Part, REAL, Term, Terms};
use crate::eval::literal_lanes;
use crate::ir::derived::Machine;
use crate::ir::{Arena, Assumption, Assumptions, Id, Op, Scalar, Swizzle};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

/// A word for each lane of a node. An array, a record or a function has none.
pub type Words = SmallVec<[Word; 1]>;

/// A condition for each lane of a node. An array, a record or a function has one.
pub type LaneFlags = SmallVec<[Term; 1]>;

struct Lowering<'a> {
    arena: &'a Arena,
    assuming: Assumptions,
    /// Whether floats are lowered to real numbers.
    is_real: bool,
    terms: Terms,
    inputs: Vec<Input>,
    words: FxHashMap<Id, Words>,
    /// For each node, the lanes that have no value among the real numbers.
    undefined: FxHashMap<Id, LaneFlags>,
    reads: opaque::Reads,
    /// The input that holds the iteration of each loop, by the loop's number.
    iterations: FxHashMap<u32, Term>,
    /// The lane that is being lowered.
    lane: usize,
    /// Where the operation of the node that is being lowered has no real value.
    domain_errors: Vec<real::DomainError>,
    zero_signs: FxHashMap<Term, Term>,
    over_approximates: bool,
    /// The first thing that was refused.
    unsupported: Option<String>,
}

impl<'a> Lowering<'a> {
    /// Lowers the nodes of `order`, in which operands come first.
    fn of(arena: &'a Arena, order: &[Id], assuming: Assumptions) -> Lowering<'a> {
        let has_floats = order.iter().any(|&id| arena.scalar(id).part().is_float());
        let mut lowering = Lowering {
            arena,
            assuming,
            is_real: has_floats && assuming.has(Assumption::RealMath),
            terms: Terms::default(),
            inputs: Vec::new(),
            words: FxHashMap::default(),
            undefined: FxHashMap::default(),
            reads: opaque::Reads::default(),
            iterations: FxHashMap::default(),
            lane: 0,
            domain_errors: Vec::new(),
            zero_signs: FxHashMap::default(),
            over_approximates: false,
            unsupported: None,
        };

        for &id in order {
            let words = lowering.node(id);
            lowering.words.insert(id, words);
            let undefined = lowering.undefined_lanes(id);
            lowering.undefined.insert(id, undefined);
        }
        lowering
    }

    fn node(&mut self, id: Id) -> Words {
        let node = self.arena[id];
        let scalar = node.ty.scalar;
        let lanes = usize::from(node.ty.lanes);
        if lanes == 0 {
            return Words::new();
        }

        let mut args = SmallVec::<[Words; 3]>::new();
        for arg in self.arena.args(id) {
            args.push(self.words[arg].clone());
        }
        self.lane = 0;

        match node.op {
            Op::Const => self.literal(id),
            Op::Var => self.new_inputs(id),
            Op::Index | Op::Field | Op::Call => self.read(id),
            Op::Recurrence => self.recurrence(id, &args),
            Op::Splat => smallvec![args[0][0]; lanes],
            Op::Vec => args.into_iter().flatten().collect(),
            Op::Swizzle => {
                let sources = Swizzle(node.detail).lanes(node.ty.lanes);
                sources.map(|lane| args[0][usize::from(lane)]).collect()
            }
            Op::Any => {
                let any = self.terms.any(args[0].iter().map(Word::term));
                smallvec![Word::new(scalar, any)]
            }
            Op::All => {
                let all = self.terms.all(args[0].iter().map(Word::term));
                smallvec![Word::new(scalar, all)]
            }
            Op::Dot => smallvec![self.dot(scalar, &args[0], &args[1])],
            Op::MixedCompare => self.lane_by_lane(node.comparison(), scalar, &args),
            op => self.lane_by_lane(op, scalar, &args),
        }
    }

    fn literal(&mut self, id: Id) -> Words {
        let mut words = Words::new();
        for value in literal_lanes(self.arena, id).unwrap_or_default() {
            words.push(self.constant(value));
        }
        words
    }

    fn dot(&mut self, scalar: Scalar, left: &[Word], right: &[Word]) -> Word {
        let mut products = Vec::new();
        for (&a, &b) in left.iter().zip(right) {
            products.push(self.apply(Op::Mul, scalar, &[a, b]));
        }

        let mut sum = products[0];
        for &product in &products[1..] {
            sum = self.apply(Op::Add, scalar, &[sum, product]);
        }
        sum
    }

    fn lane_by_lane(&mut self, op: Op, result: Scalar, args: &[Words]) -> Words {
        let mut words = Words::new();
        for lane in 0..args[0].len() {
            self.lane = lane;
            let operands: SmallVec<[Word; 3]> = args.iter().map(|arg| arg[lane]).collect();
            words.push(self.apply(op, result, &operands));
        }
        words
    }

    /// New inputs for every lane of `id`.
    fn new_inputs(&mut self, id: Id) -> Words {
        let ty = self.arena.ty(id);
        let mut words = Words::new();
        for lane in 0..usize::from(ty.lanes) {
            let real = self.new_part(id, lane, Part::Real);
            if ty.scalar.is_complex() {
                let imag = self.new_part(id, lane, Part::Imaginary);
                words.push(Word::complex(ty.scalar, real, imag));
            } else {
                words.push(Word::new(ty.scalar, real));
            }
        }
        words
    }

    fn new_part(&mut self, id: Id, lane: usize, part: Part) -> Term {
        let scalar = self.arena.scalar(id).part();
        let bits = self.new_input(scalar, Source::Node { id, lane, part });
        if self.is_real && scalar.is_float() {
            self.terms.make(Kind::ToReal, REAL, &[bits])
        } else {
            bits
        }
    }

    fn new_input(&mut self, scalar: Scalar, source: Source) -> Term {
        let number = self.inputs.len();
        self.inputs.push(Input { scalar, source });
        self.terms.input(number, scalar.bits().min(64))
    }

    /// Notes that `what` has no model, and gives a term of type `result` to go on with.
    fn refuse(&mut self, what: &str, result: Scalar) -> Term {
        if self.unsupported.is_none() {
            self.unsupported = Some(what.to_owned());
        }
        self.terms.constant(self.width_of(result), 0)
    }

    fn refuse_operation(&mut self, op: Op, operand: Scalar, result: Scalar) -> Term {
        self.refuse(&format!("`{}` on {operand}", op.spelling()), result)
    }

    /// The width of the term for a value of type `scalar`, or for one part of it.
    fn width_of(&self, scalar: Scalar) -> u32 {
        if self.is_real && scalar.part().is_float() {
            REAL
        } else {
            scalar.part().bits().min(64)
        }
    }
}
