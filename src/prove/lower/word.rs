//! One lane's value as terms, and the choice of how to lower an operation on such values.
//!
//! The lowering is a [`Machine`], so the derived operations, such as `clamp`, get their terms from
//! the same definitions that give them their values.

use super::Lowering;
use crate::eval;
use crate::ir::derived::{self, Machine};
use crate::ir::{Op, Scalar, Value};
use crate::prove::term::{REAL, Sign, Term};
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug)]
pub struct Word {
    pub scalar: Scalar,
    /// The value, or the real part of a complex one.
    real: Term,
    /// The imaginary part of a complex value. Any other value has `real` here again.
    imag: Term,
    /// The value, if it is a constant. A weak integer has more bits here than its term has.
    pub known: Option<Value>,
}

impl Word {
    pub(super) fn new(scalar: Scalar, term: Term) -> Word {
        Word::complex(scalar, term, term)
    }

    pub(super) fn complex(scalar: Scalar, real: Term, imag: Term) -> Word {
        Word {
            scalar,
            real,
            imag,
            known: None,
        }
    }

    /// The term of a value that is not complex, or the real part of one that is.
    pub fn term(&self) -> Term {
        self.real
    }

    pub fn imag(&self) -> Term {
        self.imag
    }

    /// The one term, or the two of a complex value.
    pub fn parts(&self) -> impl Iterator<Item = Term> + use<> {
        let count = if self.scalar.is_complex() { 2 } else { 1 };
        [self.real, self.imag].into_iter().take(count)
    }

    pub(super) fn sign(&self) -> Sign {
        Sign::of(self.scalar)
    }

    /// Whether it is a constant with an infinity or a NaN in it.
    pub(super) fn is_not_finite(&self) -> bool {
        self.known.is_some_and(is_not_finite)
    }
}

fn is_not_finite(value: Value) -> bool {
    value.any_float(|part| !part.is_finite())
}

impl Machine for Lowering<'_> {
    type Word = Word;

    fn constant(&mut self, value: Value) -> Word {
        let mut word = if value.scalar.is_complex() {
            let (real, imag) = value.parts();
            let real = self.constant_term(real);
            let imag = self.constant_term(imag);
            Word::complex(value.scalar, real, imag)
        } else {
            Word::new(value.scalar, self.constant_term(value))
        };
        word.known = Some(value);
        word
    }

    fn apply(&mut self, op: Op, result: Scalar, args: &[Word]) -> Word {
        if let Some(value) = self.fold(op, result, args) {
            return self.constant(value);
        }

        let first = args[0];
        if op == Op::Select {
            let real = self.terms.select(first.term(), args[1].real, args[2].real);
            let imag = self.terms.select(first.term(), args[1].imag, args[2].imag);
            return Word::complex(result, real, imag);
        }
        if let Some(what) = self.lacking_model(op, result, args) {
            return Word::new(result, self.refuse(what, result));
        }
        match op {
            Op::Bitcast => return Word::new(result, first.term()),
            Op::Complex => return Word::complex(result, first.term(), args[1].term()),
            Op::Settle => return self.apply(Op::Cast, result, args),
            _ => {}
        }

        if let Some(word) = derived::expand(self, op, first.scalar, result, args) {
            word
        } else if first.scalar.is_complex() {
            self.complex(op, result, args)
        } else if first.scalar.is_float() {
            Word::new(result, self.float(op, result, args))
        } else {
            Word::new(result, self.integer(op, result, args))
        }
    }
}

impl Lowering<'_> {
    /// The term for a constant that is not complex.
    fn constant_term(&mut self, value: Value) -> Term {
        let width = self.width_of(value.scalar);
        if width != REAL {
            return self.terms.constant(width, value.bits as u64);
        }
        // Real numbers have one zero. An infinity or a NaN is lowered to it too, and is marked
        // as undefined by `undefined_lanes`.
        let float = value.float();
        let number = if float.is_finite() && float != 0.0 {
            float
        } else {
            0.0
        };
        self.terms.constant(REAL, number.to_bits())
    }

    /// The evaluator's result, if every operand is a constant.
    fn fold(&self, op: Op, result: Scalar, args: &[Word]) -> Option<Value> {
        let mut values = SmallVec::<[Value; 3]>::new();
        for arg in args {
            values.push(arg.known?);
        }
        let value = eval::apply(op, result, &values);

        // The evaluator rounds, and arithmetic on real numbers must not.
        let has_floats = values.iter().any(|value| value.scalar.part().is_float());
        let may_round = has_floats && !matches!(op, Op::Neg | Op::Real | Op::Imag | Op::Bitcast);
        if self.is_real && (may_round || is_not_finite(value)) {
            return None;
        }
        Some(value)
    }

    /// What it is about these operands that has no model, if anything.
    fn lacking_model(&self, op: Op, result: Scalar, args: &[Word]) -> Option<&'static str> {
        let is_unbounded = |arg: &Word| arg.scalar == Scalar::WeakInt && arg.known.is_none();
        if args.iter().any(is_unbounded) {
            return Some("a weak integer that is no constant");
        }
        let involves_float = args[0].scalar.is_float() || result.is_float();
        if op == Op::Bitcast && self.is_real && involves_float {
            return Some("`bitcast` of a float under real-math");
        }
        None
    }
}
