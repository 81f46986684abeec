//! The functions of Python, `math`, `cmath`, NumPy and SymPy, each with its own meaning.
//!
//! They differ where one would not look. `max(nan, 1.0)` is NaN and `max(1.0, nan)` is 1.0, `np.maximum`
//! gives NaN both ways, and `np.fmax` 1.0 both ways, as pleat's `max` does.

use crate::diagnostic::{Diagnostic, Result, Span, excerpt};
use crate::ir::{Kinds, Op, Scalar, Type};
use crate::typing::call::check_arity;
use crate::typing::{Operand, Operands, Term, Typer};

/// The functions that `math` and NumPy have under pleat's name, and with pleat's meaning.
const SAME_NAME: &str = "acos acosh asin asinh atan atan2 atanh cbrt copysign cos cosh exp exp2 expm1 hypot \
    isinf isnan log log10 log1p log2 sin sinh sqrt tan tanh";

/// Those that only NumPy has.
const SAME_NAME_IN_NUMPY: &str = "abs absolute angle arccos arccosh arcsin arcsinh arctan arctan2 arctanh \
    conj conjugate imag real rint";

#[derive(Clone, Copy)]
pub(super) enum Meaning {
    /// pleat's function of this name.
    Own(&'static str),
    /// Python's operator.
    Operator(Op),
    /// pleat's operation, on one or more operands in pairs.
    Chain(Op),
    /// A formula in `a`, `b` and `c`, with the number of those that it takes.
    Formula(usize, &'static str),
    /// A rounding that leaves an integer as it is.
    Rounding(Op),
    /// The same, to an integer of Python's own.
    ToInteger(Op),
    /// Python's `min` or `max`, which keeps the first operand unless a later one beats it.
    First(Op),
    /// NumPy's `minimum` or `maximum`.
    KeepingNan(Op),
    Clip,
    Where,
    Sign,
    /// With a base, or without.
    Logarithm,
    ToFloat,
}

use Meaning::*;

impl Meaning {
    /// pleat's function that gives the same.
    pub fn own_name(self) -> Option<&'static str> {
        match self {
            Own(name) => Some(name),
            Rounding(op) | Chain(op @ (Op::Min | Op::Max)) | Operator(op @ Op::Abs) => {
                Some(op.spelling())
            }
            _ => None,
        }
    }
}

/// The function that some module has under `name`.
pub(super) fn find(name: &str) -> Option<Meaning> {
    unqualified(name).or(of_numpy(name)).or(of_math(name))
}

fn among(names: &'static str, name: &str) -> Option<Meaning> {
    names.split(' ').find(|own| *own == name).map(Own)
}

/// Python's built-in functions, and SymPy's.
fn unqualified(name: &str) -> Option<Meaning> {
    Some(match name {
        "min" => First(Op::Min),
        "max" => First(Op::Max),
        "pow" => Operator(Op::Pow),
        "int" | "Integer" => ToInteger(Op::Trunc),
        "round" => ToInteger(Op::Round),
        "float" | "Float" => ToFloat,
        "log" => Logarithm,
        "abs" | "Abs" => Operator(Op::Abs),
        "Min" => Chain(Op::Min),
        "Max" => Chain(Op::Max),
        "And" => Chain(Op::LogicAnd),
        "Or" => Chain(Op::LogicOr),
        "Not" => Formula(1, "!a"),
        "Mod" => Operator(Op::Mod),
        "Rational" => Operator(Op::Div),
        "Eq" => Operator(Op::Eq),
        "Ne" => Operator(Op::Ne),
        "ITE" => Own("select"),
        "floor" => Rounding(Op::Floor),
        "ceiling" | "ceil" => Rounding(Op::Ceil),
        "re" => Own("real"),
        "im" => Own("imag"),
        "cot" => Formula(1, "1 / tan(a)"),
        "sec" => Formula(1, "1 / cos(a)"),
        "csc" => Formula(1, "1 / sin(a)"),
        "coth" => Formula(1, "1 / tanh(a)"),
        "sech" => Formula(1, "1 / cosh(a)"),
        "csch" => Formula(1, "1 / sinh(a)"),
        "Heaviside" => Formula(1, "(sign(a) + 1.0) / 2.0"),
        _ => return None,
    })
}

/// Those of `math` and of `cmath`.
fn of_math(name: &str) -> Option<Meaning> {
    Some(match name {
        "floor" => ToInteger(Op::Floor),
        "ceil" => ToInteger(Op::Ceil),
        "trunc" => ToInteger(Op::Trunc),
        "log" => Logarithm,
        "fabs" => Own("abs"),
        "fmod" => Formula(2, "a % b"),
        "isfinite" => Formula(1, "abs(a) < inf"),
        "phase" => Own("arg"),
        "hypot" => Chain(Op::Hypot),
        "degrees" => Formula(1, "a * 57.29577951308232"),
        "radians" => Formula(1, "a * 0.017453292519943295"),
        _ => return among("erf fma pow", name).or(among(SAME_NAME, name)),
    })
}

fn of_numpy(name: &str) -> Option<Meaning> {
    Some(match name {
        "add" => Operator(Op::Add),
        "subtract" => Operator(Op::Sub),
        "multiply" => Operator(Op::Mul),
        "divide" | "true_divide" => Operator(Op::Div),
        "floor_divide" => Operator(Op::FloorDiv),
        "mod" | "remainder" => Operator(Op::Mod),
        "power" | "pow" => Operator(Op::Pow),
        "negative" => Operator(Op::Neg),
        "invert" | "bitwise_not" => Operator(Op::Not),
        "bitwise_and" => Operator(Op::And),
        "bitwise_or" => Operator(Op::Or),
        "bitwise_xor" => Operator(Op::Xor),
        "left_shift" => Operator(Op::Shl),
        "right_shift" => Operator(Op::Shr),
        "equal" => Operator(Op::Eq),
        "not_equal" => Operator(Op::Ne),
        "less" => Operator(Op::Lt),
        "less_equal" => Operator(Op::Le),
        "greater" => Operator(Op::Gt),
        "greater_equal" => Operator(Op::Ge),
        "logical_and" => Formula(2, "a && b"),
        "logical_or" => Formula(2, "a || b"),
        "logical_xor" => Formula(2, "bool(a) != bool(b)"),
        "logical_not" => Formula(1, "!a"),
        "floor" => Rounding(Op::Floor),
        "ceil" => Rounding(Op::Ceil),
        "trunc" => Rounding(Op::Trunc),
        "round" | "around" => Rounding(Op::Round),
        "minimum" => KeepingNan(Op::Min),
        "maximum" => KeepingNan(Op::Max),
        "fmin" => Formula(2, "min(a, b)"),
        "fmax" => Formula(2, "max(a, b)"),
        "fmod" => Formula(2, "a % b"),
        "fabs" => Formula(1, "copysign(a, 1.0)"),
        "square" => Formula(1, "a * a"),
        "isfinite" => Formula(1, "!isnan(a) && !isinf(a)"),
        "signbit" => Formula(1, "copysign(1.0, a) < 0"),
        "bool_" => Own("bool"),
        "clip" => Clip,
        "where" => Where,
        "sign" => Sign,
        _ => return among(SAME_NAME, name).or(among(SAME_NAME_IN_NUMPY, name)),
    })
}

impl Typer<'_> {
    pub(super) fn python_call(
        &mut self,
        name: &str,
        operands: &[Operand],
        span: Span,
    ) -> Result<Term> {
        let unknown = || Diagnostic::new(span, format!("pleat does not know `{}`", excerpt(name)));
        let (module, member) = name.split_once('.').unwrap_or(("", name));
        match module {
            "np" | "numpy" if Type::from_name(member).is_some() => {
                self.call(member, operands, span)
            }
            "np" | "numpy" => {
                let meaning = of_numpy(member).ok_or_else(unknown)?;
                let mut arguments = Operands::from_slice(operands);
                if !self.has_typed_number(operands) {
                    arguments = self.in_64_bits(operands)?;
                }
                self.apply_meaning(meaning, name, &arguments, span)
            }
            "math" | "cmath" => {
                let meaning = of_math(member).ok_or_else(unknown)?;
                let arguments = match meaning {
                    ToInteger(_) => Operands::from_slice(operands),
                    _ if module == "cmath" => self.all_as(operands, Scalar::Complex128)?,
                    _ => self.all_as(operands, Scalar::F64)?,
                };
                let term = self.apply_meaning(meaning, name, &arguments, span)?;
                Ok(self.python_number(term, span))
            }
            _ => match unqualified(member) {
                Some(meaning) => self.apply_meaning(meaning, name, operands, span),
                None => self.call(member, operands, span),
            },
        }
    }

    /// Whether one of `operands` has a type to give to a number of Python's. A `bool` has none.
    fn has_typed_number(&self, operands: &[Operand]) -> bool {
        let is_typed_number = |&operand: &Operand| {
            self.weak_of(&operand).is_none() && !self.are_all_of(Kinds::BOOL, &[operand])
        };
        operands.iter().any(is_typed_number)
    }

    fn apply_meaning(
        &mut self,
        meaning: Meaning,
        name: &str,
        operands: &[Operand],
        span: Span,
    ) -> Result<Term> {
        let arity = match meaning {
            Own(_) => operands.len(),
            Operator(op) => op.arity().unwrap_or(1),
            Chain(_) | First(_) => operands.len().max(2),
            Logarithm => operands.len().clamp(1, 2),
            Formula(arity, _) => arity,
            Rounding(_) | ToInteger(_) | Sign | ToFloat => 1,
            KeepingNan(_) => 2,
            Clip | Where => 3,
        };
        check_arity(name, arity, operands, span)?;
        let is_integer = self.are_all_of(Kinds::BITS, operands);

        match meaning {
            Own(own) => self.call(own, operands, span),
            Operator(op) => self.python_operator(op, operands, span),
            Chain(op) => self.fold_left(operands, span, |typer, pair| {
                typer.operation(op, pair, span)
            }),
            Formula(_, formula) => self.write_out(formula, operands, span),
            // NumPy has no `round` of its own for a `bool`, and takes that of `f16`.
            Rounding(Op::Round) if self.are_all_of(Kinds::BOOL, operands) => {
                self.operation(Op::Round, operands, span)
            }
            Rounding(_) if is_integer => Ok(operands[0].term),
            Rounding(op) => self.operation(op, operands, span),
            ToInteger(op) => self.python_integer(op, &operands[0], span),
            ToFloat => {
                let float = self.convert(&operands[0], Scalar::F64)?;
                Ok(self.python_number(Term::Typed(float), span))
            }
            First(op) => self.fold_left(operands, span, |typer, pair| {
                typer.first_extreme(op, pair, span)
            }),
            KeepingNan(op) => self.extreme_keeping_nan(op, operands, span),
            Clip => self.clip(operands, span),
            Where => self.numpy_where(operands, span),
            Sign if is_integer => self.operation(Op::Sign, operands, span),
            Sign => {
                self.remark("np.sign keeps a NaN, and gives 0.0 for -0.0");
                self.write_out("isnan(a) ? a : sign(a) + 0.0", operands, span)
            }
            Logarithm if arity == 2 => self.write_out("log(a) / log(b)", operands, span),
            Logarithm => self.operation(Op::Log, operands, span),
        }
    }

    fn python_integer(&mut self, rounding: Op, operand: &Operand, span: Span) -> Result<Term> {
        let scalar = self.type_of(operand)?.scalar;
        if scalar == Scalar::WeakInt {
            return Ok(operand.term);
        }
        let mut whole = *operand;
        // The conversion truncates.
        if !Kinds::BITS.has(scalar) && rounding != Op::Trunc {
            whole.term = self.operation(rounding, &[whole], span)?;
        }
        let wide = if scalar == Scalar::U64 {
            scalar
        } else {
            Scalar::I64
        };
        let integer = self.convert(&whole, wide)?;
        Ok(self.python_number(Term::Typed(integer), span))
    }

    fn first_extreme(&mut self, op: Op, pair: &[Operand], span: Span) -> Result<Term> {
        if self.are_all_of(Kinds::BITS, pair) {
            return self.operation(op, pair, span);
        }
        self.remark("Python's min and max keep the first operand unless a later one beats it");
        let formula = if op == Op::Min {
            "b < a ? b : a"
        } else {
            "b > a ? b : a"
        };
        self.write_out(formula, pair, span)
    }

    fn extreme_keeping_nan(&mut self, op: Op, pair: &[Operand], span: Span) -> Result<Term> {
        let common = self.default_of(pair)?;
        let may_be_nan = |typer: &Self, operand: &Operand| {
            let is_number = typer
                .weak_value(operand)
                .is_some_and(|value| !value.any_float(f64::is_nan));
            !is_number && !typer.are_all_of(Kinds::BITS, &[*operand])
        };
        let formula = match (may_be_nan(self, &pair[0]), may_be_nan(self, &pair[1])) {
            (false, false) => return self.operation(op, pair, span),
            (true, false) => "isnan(a) ? a : c",
            (false, true) => "isnan(b) ? b : c",
            (true, true) => "isnan(a) || isnan(b) ? nan : c",
        };
        self.remark("NumPy's minimum, maximum and clip keep a NaN");
        let mut operands = self.promoted(op, pair, common)?;
        let term = self.operation(op, &operands, span)?;
        operands.push(Operand { term, span });
        self.write_out(formula, &operands, span)
    }

    /// `np.clip` leaves out a Python integer that is no bound for the type, as 4550 is none for a `u8`.
    fn clip(&mut self, operands: &[Operand], span: Span) -> Result<Term> {
        let mut kept = self.in_64_bits(&operands[..1])?;
        let own = self.type_of(&kept[0])?.scalar;
        let mut bounds = Vec::new();
        for (op, &bound) in [Op::Max, Op::Min].into_iter().zip(&operands[1..]) {
            let is_idle = match self.weak_value(&bound) {
                Some(value) if value.scalar.is_int() && own.is_machine_int() => match op {
                    Op::Max => value.int() < own.least(),
                    _ => value.int() > own.greatest(),
                },
                _ => false,
            };
            if is_idle {
                self.remark("np.clip ignores a bound outside the type");
            } else {
                bounds.push((op, bound));
            }
        }

        kept.extend(bounds.iter().map(|&(_, bound)| bound));
        let common = self.common(&kept)?;
        let mut clipped = kept[0];
        if own != common {
            clipped = self.promoted(Op::Clamp, &kept, common)?[0];
        }
        for (op, bound) in bounds {
            clipped.term = self.extreme_keeping_nan(op, &[clipped, bound], span)?;
        }
        Ok(clipped.term)
    }

    /// Unlike `a if c else b`, it never gives a number of Python's own.
    fn numpy_where(&mut self, operands: &[Operand], span: Span) -> Result<Term> {
        let mut arguments = Operands::from_slice(operands);
        let arms = &operands[1..];
        if !self.has_typed_number(arms) {
            arguments[1..].copy_from_slice(&self.in_64_bits(arms)?);
        }
        self.operation(Op::Select, &arguments, span)
    }
}
