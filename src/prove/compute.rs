//! Evaluates terms, many inputs at a time.

use super::term::{Kind, Model, Sign, Term, Terms, mask, signed};
use crate::eval;
use crate::ir::{Op, Scalar, Value};

pub fn float_type(width: u32) -> Scalar {
    Scalar::float(width).unwrap_or(Scalar::F64)
}

pub fn int_type(sign: Sign, width: u32) -> Scalar {
    Scalar::int(sign == Sign::Signed, width).unwrap_or(Scalar::Bool)
}

/// The result of `kind`, of `width` bits, where its first operand has `from` bits.
#[inline(always)]
pub fn compute(kind: Kind, from: u32, width: u32, args: [u64; 4]) -> u64 {
    use {Kind::*, Sign::*};
    let [a, b, c, _] = args;
    let (x, y, count) = (signed(a, from), signed(b, from), b & u64::from(from - 1));
    let bits = match kind {
        Not => !a,
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        Add => a.wrapping_add(b),
        Sub => a.wrapping_sub(b),
        Mul => a.wrapping_mul(b),
        MulHigh(Unsigned) => ((u128::from(a) * u128::from(b)) >> from) as u64,
        MulHigh(Signed) => ((i128::from(x) * i128::from(y)) >> from) as u64,
        ProductFits => {
            (i128::from(x) * i128::from(y) == signed(a.wrapping_mul(b), from).into()).into()
        }
        Div(_) | Rem(_) if b == 0 => 0,
        Div(Unsigned) => a / b,
        Rem(Unsigned) => a % b,
        Div(Signed) => x.wrapping_div(y) as u64,
        Rem(Signed) => x.wrapping_rem(y) as u64,
        Shl => a << count,
        Shr(Unsigned) => a >> count,
        Shr(Signed) => (x >> count) as u64,
        Eq => (a == b).into(),
        Less(Unsigned) => (a < b).into(),
        Less(Signed) => (x < y).into(),
        Select if a == 1 => b,
        Select => c,
        Extend(Unsigned) | Truncate => a,
        Extend(Signed) => x as u64,
        Popcount => a.count_ones().into(),
        Clz => (a.leading_zeros() - (64 - from)).into(),
        Reverse => a.reverse_bits() >> (64 - from),
        Binomial(k) => eval::binomial(a, k),
        FNeg => a ^ 1 << (from - 1),
        FAbs => a & !(1 << (from - 1)),
        _ => through_evaluator(kind, from, width, args),
    };
    bits & mask(width)
}

fn through_evaluator(kind: Kind, from: u32, width: u32, args: [u64; 4]) -> u64 {
    let (operand, result) = (float_type(from), float_type(width));
    let floats = args.map(|bits| Value {
        scalar: operand,
        bits: bits.into(),
    });
    let apply = |op: Op, result: Scalar, arity: usize| eval::apply(op, result, &floats[..arity]);
    let value = match kind {
        Kind::FAdd => apply(Op::Add, result, 2),
        Kind::FMul => apply(Op::Mul, result, 2),
        Kind::FDiv => apply(Op::Div, result, 2),
        Kind::FRem => apply(Op::Rem, result, 2),
        Kind::Fma => apply(Op::Fma, result, 3),
        Kind::FSqrt => apply(Op::Sqrt, result, 1),
        Kind::FWhole(op) | Kind::Library(op) => apply(op, result, op.arity().unwrap_or(1)),
        Kind::FLess => Value::from_bool(floats[0].float() < floats[1].float()),
        Kind::FEq => Value::from_bool(floats[0].float() == floats[1].float()),
        Kind::FSame => Value::from_bool(floats[0].canonical() == floats[1].canonical()),
        Kind::IsNan => Value::from_bool(floats[0].float().is_nan()),
        Kind::IsInf => Value::from_bool(floats[0].float().is_infinite()),
        Kind::FConvert => apply(Op::Cast, result, 1),
        Kind::ToInt(sign) => apply(Op::Cast, int_type(sign, width), 1),
        Kind::FromInt(sign) => eval::convert(
            Value::from_bits(int_type(sign, from), args[0].into()),
            result,
        ),
        Kind::ComplexLibrary(op, part) => {
            let operands = [
                Value::from_parts(floats[0], floats[1]),
                Value::from_parts(floats[2], floats[3]),
            ];
            let value = eval::apply(op, operands[0].scalar, &operands[..op.arity().unwrap_or(1)]);
            Value::from_bits(result, value.bits >> (part as u32 * width))
        }
        _ => unreachable!("{kind:?} is not computed from bits"),
    };
    value.bits as u64
}

/// The value of each term under `roots`, by the term's index.
pub fn evaluate(terms: &Terms, roots: &[Term], model: &Model) -> Vec<u64> {
    let mut values = vec![0; terms.size()];
    for term in terms.cone(roots) {
        let node = &terms[term];
        values[term.index()] = match node.kind {
            Kind::Const(bits) => bits,
            Kind::Input(number) => model.get(number),
            kind => {
                let args =
                    [0, 1, 2, 3].map(|at| node.args.get(at).map_or(0, |arg| values[arg.index()]));
                compute(kind, terms.width(node.args[0]), node.width, args)
            }
        };
    }
    values
}

pub fn holds(terms: &Terms, condition: Term, model: &Model) -> bool {
    evaluate(terms, &[condition], model)[condition.index()] == 1
}

/// The inputs that a [`Batch`] evaluates at once.
pub const ROWS: usize = 64;

type Column = [u64; ROWS];

struct Step {
    kind: Kind,
    from: u32,
    width: u32,
    args: [usize; 4],
    result: usize,
}

/// Terms compiled to loops over columns of values.
pub struct Batch {
    steps: Vec<Step>,
    columns: Vec<Column>,
    places: Vec<usize>,
    /// Each input's number and column.
    inputs: Vec<(usize, usize)>,
}

impl Batch {
    pub fn new(terms: &Terms, roots: &[Term]) -> Batch {
        let mut batch = Batch {
            steps: vec![],
            columns: vec![],
            places: vec![0; terms.size()],
            inputs: vec![],
        };
        for (result, term) in terms.cone(roots).into_iter().enumerate() {
            let node = &terms[term];
            batch.places[term.index()] = result;
            batch.columns.push([terms.value(term).unwrap_or(0); ROWS]);
            match (node.kind, node.args.first()) {
                (Kind::Input(number), _) => batch.inputs.push((number, result)),
                (kind, Some(&first)) => {
                    let args = [0, 1, 2, 3]
                        .map(|at| batch.places[node.args.get(at).unwrap_or(&first).index()]);
                    batch.steps.push(Step {
                        kind,
                        from: terms.width(first),
                        width: node.width,
                        args,
                        result,
                    });
                }
                _ => {}
            }
        }
        batch
    }

    /// The work that one row takes, in integer operations.
    pub fn cost(&self) -> u64 {
        let cost = |step: &Step| match step.kind {
            Kind::Library(_) | Kind::ComplexLibrary(..) | Kind::FRem | Kind::Binomial(_) => 60,
            kind if kind.is_float_arithmetic() => 30,
            Kind::FWhole(_) | Kind::FConvert | Kind::FromInt(_) | Kind::ToInt(_) => 30,
            Kind::FLess
            | Kind::FEq
            | Kind::FSame
            | Kind::IsNan
            | Kind::IsInf
            | Kind::Div(_)
            | Kind::Rem(_) => 8,
            _ => 1,
        };
        self.steps.iter().map(cost).sum::<u64>() + 1
    }

    /// Evaluates every row. `input` gives the bits for an input's number and a row.
    pub fn run(&mut self, input: impl Fn(usize, usize) -> u64) {
        for &(number, place) in &self.inputs {
            self.columns[place] = std::array::from_fn(|row| input(number, row));
        }
        for step in &self.steps {
            let (earlier, rest) = self.columns.split_at_mut(step.result);
            let [a, b, c, d] = step.args.map(|arg| &earlier[arg]);
            // A loop for each common kind, so that the choice is made once a column.
            macro_rules! specialise {
                ($($kind:ident $(($sign:ident))?),*) => {
                    match step.kind {
                        $(Kind::$kind $((Sign::$sign))? => specialise!(@ Kind::$kind $((Sign::$sign))?),)*
                        other => specialise!(@ other),
                    }
                };
                (@ $kind:expr) => {{
                    let mut row = 0;
                    while row < ROWS {
                        rest[0][row] = compute($kind, step.from, step.width, [a[row], b[row], c[row], d[row]]);
                        row += 1;
                    }
                }};
            }
            specialise! {
                Not, And, Or, Xor, Add, Sub, Mul, Shl, Shr(Unsigned), Shr(Signed), Eq, Less(Unsigned), Less(Signed),
                Select, Extend(Unsigned), Extend(Signed), Truncate
            }
        }
    }

    /// The rows of the last run in which `condition` held.
    pub fn rows_where(&self, condition: Term) -> impl Iterator<Item = usize> {
        self.columns[self.places[condition.index()]]
            .iter()
            .enumerate()
            .filter(|(_, bit)| **bit == 1)
            .map(|(row, _)| row)
    }

    pub fn model(&self, row: usize) -> Model {
        self.inputs
            .iter()
            .map(|&(number, place)| (number, self.columns[place][row]))
            .collect()
    }
}
