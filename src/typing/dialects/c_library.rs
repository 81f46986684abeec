//! The functions of `<math.h>` and `<stdlib.h>`, and gcc's that count bits.

use crate::diagnostic::{Result, Span};
use crate::ir::Scalar::{self, F32, F64, I32, I64, U32, U64};
use crate::typing::call::check_arity;
use crate::typing::reason::Cause;
use crate::typing::{Operand, Operands, Term, Typer};

/// The functions of `<math.h>` that pleat has under the same name.
const SAME_NAME: &str = "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf exp exp2 expm1 \
    floor fma hypot log log10 log1p log2 pow sin sinh sqrt tan tanh trunc";

/// A function of the C library.
pub struct CFunction {
    /// The type that it converts each operand to. `None` for a macro that takes any float.
    pub parameter: Option<Scalar>,
    pub result: Scalar,
    body: Body,
}

#[derive(Clone, Copy)]
enum Body {
    /// pleat's function of this name.
    Own(&'static str),
    /// A formula in `a` and `b`, with the number of those that it takes.
    Formula(usize, &'static str),
}

impl CFunction {
    /// pleat's function that gives the same on operands of the parameter's type.
    pub fn own_name(&self) -> Option<&'static str> {
        match self.body {
            Body::Own(name) if self.parameter == Some(self.result) && name != "cse" => Some(name),
            _ => None,
        }
    }

    pub fn named(name: &str) -> Option<CFunction> {
        let function = |parameter, result, body| {
            Some(CFunction {
                parameter,
                result,
                body,
            })
        };
        if let Some(body) = math_function(name) {
            return function(Some(F64), F64, body);
        }
        if let Some(body) = name.strip_suffix('f').and_then(math_function) {
            return function(Some(F32), F32, body);
        }
        if let Some(stem) = name.strip_prefix("__builtin_") {
            let parameter = if stem.ends_with('l') { U64 } else { U32 };
            return function(Some(parameter), I32, bit_count(stem.trim_end_matches('l'))?);
        }
        match name {
            "abs" => function(Some(I32), I32, Body::Own("abs")),
            "labs" | "llabs" => function(Some(I64), I64, Body::Own("abs")),
            "isnan" => function(None, I32, Body::Own("isnan")),
            // glibc's gives the sign too.
            "isinf" => function(
                None,
                I32,
                Body::Formula(1, "isinf(a) ? (a < 0 ? -1 : 1) : 0"),
            ),
            "isfinite" => function(None, I32, Body::Formula(1, "abs(a) < inf")),
            "signbit" => function(None, I32, Body::Formula(1, "copysign(1.0, a) < 0")),
            "INT32_C" => function(Some(I32), I32, Body::Own("cse")),
            "UINT32_C" => function(Some(U32), U32, Body::Own("cse")),
            "INT64_C" => function(Some(I64), I64, Body::Own("cse")),
            "UINT64_C" => function(Some(U64), U64, Body::Own("cse")),
            _ => None,
        }
    }
}

fn math_function(name: &str) -> Option<Body> {
    Some(match name {
        "fabs" => Body::Own("abs"),
        "fmin" => Body::Formula(2, "min(a, b)"),
        "fmax" => Body::Formula(2, "max(a, b)"),
        "rint" | "nearbyint" => Body::Own("round"),
        "fmod" => Body::Formula(2, "a % b"),
        "fdim" => Body::Formula(2, "a <= b ? 0.0 : a - b"),
        // C's takes ties away from zero.
        "round" => Body::Formula(
            1,
            "abs(a - trunc(a)) == 0.5 ? trunc(a) + sign(a) : round(a)",
        ),
        _ => Body::Own(SAME_NAME.split(' ').find(|own| *own == name)?),
    })
}

fn bit_count(name: &str) -> Option<Body> {
    Some(match name {
        "popcount" => Body::Own("popcount"),
        "clz" => Body::Own("clz"),
        "ctz" => Body::Own("ctz"),
        "parity" => Body::Formula(1, "popcount(a) & 1"),
        "ffs" => Body::Formula(1, "a == 0 ? 0 : ctz(a) + 1"),
        _ => return None,
    })
}

impl Typer<'_> {
    /// A function of the C library, or else one of pleat's.
    pub(super) fn c_call(&mut self, name: &str, operands: &[Operand], span: Span) -> Result<Term> {
        let Some(function) = CFunction::named(name) else {
            return self.call(name, operands, span);
        };
        if matches!(name, "round" | "roundf") {
            self.remark("C's round takes ties away from zero");
        }

        let mut arguments = Operands::from_slice(operands);
        if let Some(parameter) = function.parameter {
            for argument in &mut arguments {
                *argument = self.c_convert(argument, parameter, Cause::Parameter)?;
            }
        }
        let term = match function.body {
            Body::Own(own) => self.call(own, &arguments, span)?,
            Body::Formula(arity, formula) => {
                check_arity(name, arity, operands, span)?;
                self.write_out(formula, &arguments, span)?
            }
        };
        Ok(self
            .c_convert(&Operand { term, span }, function.result, Cause::Result)?
            .term)
    }
}
