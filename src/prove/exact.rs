//! Evaluates terms over the real numbers: exactly where a value is rational, and between two rationals elsewhere.

use super::compute::{compute, float_type, int_type};
use super::term::{Kind, Model, REAL, Term, Terms};
use crate::ir::{Op, Scalar, Value};
use crate::syntax::value_text;
use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{One, Signed, ToPrimitive, Zero};

/// A number that takes more bits than this counts as unknown.
const SIZE_LIMIT: u64 = 8192;
/// Far more than the math library's relative error.
const MARGIN: f64 = 1e-13;

/// A real number that is known to lie between two others.
#[derive(Clone, Debug, PartialEq)]
pub struct Real {
    low: BigRational,
    high: BigRational,
}

impl From<BigRational> for Real {
    fn from(value: BigRational) -> Real {
        Real {
            low: value.clone(),
            high: value,
        }
    }
}

impl Real {
    fn whole(value: i128) -> Real {
        BigRational::from(BigInt::from(value)).into()
    }

    fn spanning(values: &[BigRational]) -> Option<Real> {
        Some(Real {
            low: values.iter().min()?.clone(),
            high: values.iter().max()?.clone(),
        })
    }

    fn exact(&self) -> Option<&BigRational> {
        (self.low == self.high).then_some(&self.low)
    }

    pub fn is_zero(&self) -> bool {
        self.exact().is_some_and(Zero::is_zero)
    }

    fn is_small(&self) -> bool {
        [&self.low, &self.high]
            .iter()
            .all(|end| end.numer().bits() + end.denom().bits() <= SIZE_LIMIT)
    }

    fn times(&self, other: &Real) -> Option<Real> {
        if let (Some(a), Some(b)) = (self.exact(), other.exact()) {
            return Some((a * b).into());
        }
        Real::spanning(&[
            &self.low * &other.low,
            &self.low * &other.high,
            &self.high * &other.low,
            &self.high * &other.high,
        ])
    }

    fn over(&self, other: &Real) -> Option<Real> {
        if other.low.is_positive() || other.high.is_negative() {
            self.times(&Real {
                low: other.high.recip(),
                high: other.low.recip(),
            })
        } else {
            None
        }
    }

    fn floats(&self) -> Option<[f64; 2]> {
        Some([
            self.low.to_f64()?.next_down(),
            self.high.to_f64()?.next_up(),
        ])
    }

    fn around(low: f64, high: f64) -> Option<Real> {
        let margin = |end: f64| end.abs() * MARGIN + f64::MIN_POSITIVE;
        Some(Real {
            low: BigRational::from_float(low - margin(low))?,
            high: BigRational::from_float(high + margin(high))?,
        })
    }

    fn through_rising(&self, function: fn(f64) -> f64) -> Option<Real> {
        let [low, high] = self.floats()?;
        Real::around(function(low), function(high))
    }

    /// For `sin` and `cos`, which change no faster than their operand.
    fn through_wave(&self, function: fn(f64) -> f64) -> Option<Real> {
        let [low, high] = self.floats()?;
        let (value, reach) = (function(low), high - low + MARGIN);
        Real::around(value - reach, value + reach)
    }

    pub fn nearby_float(&self) -> f64 {
        self.low.to_f64().unwrap_or(f64::NAN)
    }

    /// The shortest text that is true of the number.
    pub fn text(&self) -> String {
        let near = self.nearby_float();
        match self.exact() {
            Some(exact) if BigRational::from_float(near).as_ref() == Some(exact) => {
                value_text(Value::from_float(Scalar::F64, near))
            }
            Some(exact) if exact.numer().bits() + exact.denom().bits() <= 256 => exact.to_string(),
            _ => format!("about {:?}", format!("{near:.9e}").parse().unwrap_or(near)),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Exact {
    Bits(u64),
    Real(Real),
}

/// The value of each term of `cone`, by its index; `None` where there is none, or it could not be told.
pub fn evaluate(terms: &Terms, cone: &[Term], model: &Model) -> Vec<Option<Exact>> {
    let mut values = vec![None; terms.size()];
    for &term in cone {
        let args: Vec<Option<&Exact>> = terms[term]
            .args
            .iter()
            .map(|arg| values[arg.index()].as_ref())
            .collect();
        let is_small = |value: &Exact| !matches!(value, Exact::Real(real) if !real.is_small());
        values[term.index()] = apply(terms, term, &args, model).filter(is_small);
    }
    values
}

pub fn is_true(values: &[Option<Exact>], term: Term) -> bool {
    values[term.index()] == Some(Exact::Bits(1))
}

fn apply(terms: &Terms, term: Term, args: &[Option<&Exact>], model: &Model) -> Option<Exact> {
    let node = &terms[term];
    let from = node.args.first().map_or(0, |&first| terms.width(first));
    let (mut bits, mut reals) = ([0; 4], Vec::new());
    let has = |bits: u64| args.contains(&Some(&Exact::Bits(bits)));
    match node.kind {
        Kind::Select => return args[if *args[0]? == Exact::Bits(1) { 1 } else { 2 }].cloned(),
        Kind::And if has(0) => return Some(Exact::Bits(0)),
        Kind::Or if node.width == 1 && has(1) => return Some(Exact::Bits(1)),
        _ => {}
    }
    for (at, &arg) in args.iter().enumerate() {
        match arg? {
            Exact::Bits(value) => bits[at] = *value,
            Exact::Real(value) => reals.push(value),
        }
    }
    let float = |value: f64| BigRational::from_float(value).map(|value| Exact::Real(value.into()));
    match (node.kind, &reals[..]) {
        (Kind::Const(bits), _) if node.width == REAL => float(f64::from_bits(bits)),
        (Kind::Const(bits), _) => Some(Exact::Bits(bits)),
        (Kind::Input(number), _) => Some(Exact::Bits(model.get(number))),
        (Kind::ToReal, _) => float(Value::from_bits(float_type(from), bits[0].into()).float()),
        (Kind::FromInt(sign), _) => Some(Exact::Real(Real::whole(
            int_type(sign, from).wrap(bits[0].into()),
        ))),
        (kind, []) => Some(Exact::Bits(compute(kind, from, node.width, bits))),
        (Kind::FLess, [a, b]) => {
            (a.high < b.low || a.low >= b.high).then(|| Exact::Bits((a.high < b.low).into()))
        }
        (Kind::FEq | Kind::FSame, [a, b]) if a.high < b.low || b.high < a.low => {
            Some(Exact::Bits(0))
        }
        (Kind::FEq | Kind::FSame, [a, b]) => a.exact().and(b.exact()).map(|_| Exact::Bits(1)),
        (Kind::ToInt(sign), [a]) => {
            let scalar = int_type(sign, node.width);
            let [low, high] = [&a.low, &a.high].map(|end| {
                end.to_integer()
                    .clamp(scalar.least().into(), scalar.greatest().into())
            });
            (low == high).then_some(Exact::Bits(
                Value::from_int(scalar, low.to_i128()?).bits as u64,
            ))
        }
        (kind, [a, ..]) => operation(kind, a, reals[reals.len() - 1]).map(Exact::Real),
    }
}

fn operation(kind: Kind, a: &Real, b: &Real) -> Option<Real> {
    match kind {
        Kind::FNeg => Some(Real {
            low: -&a.high,
            high: -&a.low,
        }),
        Kind::FAbs => Real::spanning(&[
            a.low.abs(),
            a.high.abs(),
            BigRational::zero()
                .clamp(a.low.clone(), a.high.clone())
                .abs(),
        ]),
        Kind::FAdd => Some(match (a.exact(), b.exact()) {
            (Some(a), Some(b)) => (a + b).into(),
            _ => Real {
                low: &a.low + &b.low,
                high: &a.high + &b.high,
            },
        }),
        Kind::FMul => a.times(b),
        Kind::FDiv => a.over(b),
        Kind::FWhole(op) => Some(Real {
            low: rounded(op, &a.low),
            high: rounded(op, &a.high),
        }),
        Kind::FSqrt => a
            .exact()
            .and_then(rational_root)
            .or_else(|| a.through_rising(f64::sqrt)),
        Kind::Library(op) => a
            .exact()
            .and_then(|a| rational_result(op, a))
            .or_else(|| library(op, a, b)),
        _ => None,
    }
}

fn rounded(op: Op, value: &BigRational) -> BigRational {
    match op {
        Op::Floor => value.floor(),
        Op::Ceil => value.ceil(),
        Op::Round if *value.denom() != BigInt::from(2) || value.round().numer().is_even() => {
            value.round()
        }
        _ => value.trunc(),
    }
}

fn rational_root(value: &BigRational) -> Option<Real> {
    let root = BigRational::new(value.numer().abs().sqrt(), value.denom().sqrt());
    (&root * &root == *value).then(|| root.into())
}

fn rational_result(op: Op, a: &BigRational) -> Option<Real> {
    let is_power_of_two =
        |whole: &BigInt| whole.is_positive() && whole.magnitude().count_ones() == 1;
    match op {
        Op::Sin | Op::Tan | Op::Atan if a.is_zero() => Some(Real::whole(0)),
        Op::Exp | Op::Cos if a.is_zero() => Some(Real::whole(1)),
        Op::Log if a.is_one() => Some(Real::whole(0)),
        Op::Exp2 if a.is_integer() => Some(
            BigRational::from(BigInt::from(2))
                .pow(a.numer().to_i8()?.into())
                .into(),
        ),
        Op::Log2 if is_power_of_two(a.numer()) && is_power_of_two(a.denom()) => Some(Real::whole(
            i128::from(a.numer().bits()) - i128::from(a.denom().bits()),
        )),
        _ => None,
    }
}

fn library(op: Op, a: &Real, b: &Real) -> Option<Real> {
    let whole_exponent = b
        .exact()
        .filter(|exponent| exponent.is_integer())
        .and_then(|exponent| exponent.numer().to_i8());
    match (op, a.exact(), whole_exponent) {
        (Op::Exp, ..) => a.through_rising(libm::exp),
        (Op::Exp2, ..) => a.through_rising(libm::exp2),
        (Op::Log, ..) => a.through_rising(libm::log),
        (Op::Log2, ..) => a.through_rising(libm::log2),
        (Op::Atan, ..) => a.through_rising(libm::atan),
        (Op::Sin, ..) => a.through_wave(libm::sin),
        (Op::Cos, ..) => a.through_wave(libm::cos),
        (Op::Tan, ..) => a.through_wave(libm::sin)?.over(&a.through_wave(libm::cos)?),
        (Op::Pow, Some(base), Some(exponent)) if !base.is_zero() || exponent >= 0 => {
            Some(base.pow(exponent.into()).into())
        }
        (Op::Pow, ..) => a
            .through_rising(libm::log)?
            .times(b)?
            .through_rising(libm::exp),
        _ => None,
    }
}
