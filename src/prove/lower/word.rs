//! One lane's value as terms, and the operations that do not depend on its kind.

use super::Lowering;
use crate::eval;
use crate::ir::derived::{self, Machine};
use crate::ir::{Op, Scalar, Value};
use crate::prove::term::{Kind, REAL, Sign, Term};
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug)]
pub struct Word {
    pub scalar: Scalar,
    /// A real value is the first of these alone.
    terms: [Term; 2],
    /// A constant's value. A weak integer has more bits than its term.
    pub known: Option<Value>,
}

impl Word {
    pub(super) fn new(scalar: Scalar, term: Term) -> Word {
        Word::complex(scalar, term, term)
    }

    pub(super) fn complex(scalar: Scalar, real: Term, imag: Term) -> Word {
        Word {
            scalar,
            terms: [real, imag],
            known: None,
        }
    }

    pub fn term(&self) -> Term {
        self.terms[0]
    }

    pub fn parts(&self) -> impl Iterator<Item = Term> + use<> {
        self.terms
            .into_iter()
            .take(1 + usize::from(self.scalar.is_complex()))
    }

    pub(super) fn sign(&self) -> Sign {
        sign_of(self.scalar)
    }
}

pub(super) fn sign_of(scalar: Scalar) -> Sign {
    if scalar.is_signed() {
        Sign::Signed
    } else {
        Sign::Unsigned
    }
}

impl Machine for Lowering<'_> {
    type Word = Word;

    fn constant(&mut self, value: Value) -> Word {
        let (real, imag) = if value.scalar.is_complex() {
            value.parts()
        } else {
            (value, value)
        };
        let width = self.width_of(value.scalar);
        let terms = [real, imag].map(|part| match width {
            REAL if part.float().is_finite() => {
                self.terms.constant(REAL, (part.float() + 0.0).to_bits())
            }
            REAL => self.terms.constant(REAL, 0),
            _ => self.terms.constant(width, part.bits as u64),
        });
        Word {
            scalar: value.scalar,
            terms,
            known: Some(value),
        }
    }

    fn apply(&mut self, op: Op, result: Scalar, args: &[Word]) -> Word {
        if let Some(value) = self.folded(op, result, args) {
            return self.constant(value);
        }
        let first = args[0];
        match op {
            Op::Select => {
                let terms = [0, 1].map(|at| {
                    self.terms
                        .select(first.term(), args[1].terms[at], args[2].terms[at])
                });
                return Word {
                    scalar: result,
                    terms,
                    known: None,
                };
            }
            _ if args
                .iter()
                .any(|arg| arg.scalar == Scalar::WeakInt && arg.known.is_none()) =>
            {
                return Word::new(
                    result,
                    self.refuse("a weak integer that is no constant", result),
                );
            }
            Op::Bitcast if self.is_real && (first.scalar.is_float() || result.is_float()) => {
                return Word::new(
                    result,
                    self.refuse("`bitcast` of a float under real-math", result),
                );
            }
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
    /// The result, where the operands are constants. Arithmetic on real numbers must not round, and is left alone.
    fn folded(&self, op: Op, result: Scalar, args: &[Word]) -> Option<Value> {
        let values = args
            .iter()
            .map(|arg| arg.known)
            .collect::<Option<SmallVec<[Value; 3]>>>()?;
        let has_floats = values.iter().any(|value| value.scalar.part().is_float());
        let value = eval::apply(op, result, &values);
        let is_exact = matches!(op, Op::Neg | Op::Real | Op::Imag | Op::Bitcast) || !has_floats;
        (!self.is_real || is_exact && !value.any_float(|part| !part.is_finite())).then_some(value)
    }

    fn complex(&mut self, op: Op, result: Scalar, args: &[Word]) -> Word {
        let [real, imag] = args[0].terms;
        match op {
            Op::Real => Word::new(result, real),
            Op::Imag => Word::new(result, imag),
            Op::Abs if self.is_real => {
                let squares = [real, imag].map(|part| self.terms.op(Kind::FMul, &[part, part]));
                let sum = self.terms.op(Kind::FAdd, &squares);
                Word::new(result, self.terms.op(Kind::FSqrt, &[sum]))
            }
            Op::Abs => {
                // `hypot` starts by dropping the signs.
                let sizes = [real, imag].map(|part| self.terms.op(Kind::FAbs, &[part]));
                Word::new(result, self.terms.op(Kind::ComplexLibrary(op, 0), &sizes))
            }
            _ => match args[1].known.and_then(small_whole_number) {
                Some(exponent) => self.whole_power(args[0], exponent),
                None if self.is_real => Word::new(
                    result,
                    self.refuse("a complex power under real-math", result),
                ),
                None => {
                    let parts = [args[0].terms, args[1].terms].concat();
                    let [real, imag] =
                        [0, 1].map(|part| self.terms.op(Kind::ComplexLibrary(op, part), &parts));
                    Word::complex(result, real, imag)
                }
            },
        }
    }

    /// Squares and multiplies, in the evaluator's order.
    pub(super) fn whole_power(&mut self, mut base: Word, exponent: i32) -> Word {
        let (scalar, mut rest, mut product) = (base.scalar, exponent.unsigned_abs(), None);
        while rest != 0 {
            if rest & 1 == 1 {
                product = Some(product.map_or(base, |product| {
                    self.apply(Op::Mul, scalar, &[product, base])
                }));
            }
            base = self.apply(Op::Mul, scalar, &[base, base]);
            rest >>= 1;
        }
        let one = self.constant(Value::whole(scalar, 1));
        let product = product.unwrap_or(one);
        if exponent < 0 {
            self.apply(Op::Div, scalar, &[one, product])
        } else {
            product
        }
    }
}

/// A float or complex exponent for which multiplying out is cheap.
pub(super) fn small_whole_number(value: Value) -> Option<i32> {
    let (real, imag) = if value.scalar.is_complex() {
        value.parts()
    } else {
        (value, Value::zero(value.scalar))
    };
    (imag.float() == 0.0 && real.float().fract() == 0.0 && real.float().abs() <= 64.0)
        .then(|| real.float() as i32)
}
