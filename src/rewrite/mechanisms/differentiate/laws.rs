//! The derivative of each operation, from its operands and their derivatives.
//!
//! At a jump or a corner, as `floor` and `abs` have, there is no derivative, and the law gives that of one side.

use crate::eval;
use crate::ir::Op::{self, *};
use crate::ir::{Arena, Id, Scalar, Type, Value};
use std::f64::consts::{FRAC_2_SQRT_PI, LN_2, LN_10};

pub struct Law {
    pub derivative: Id,
    pub sentence: &'static str,
}

/// Whether a small change in the operands that `vary` changes `id`. A condition or a rounded value only jumps.
pub fn passes_change_on(arena: &Arena, id: Id, varies: impl Fn(Id) -> bool) -> bool {
    let args = arena.args(id);
    let is_rounding = match arena.op(id) {
        Floor | Ceil | Trunc | Round | Sign => true,
        Cast => arena.scalar(id).is_int() && arena.scalar(args[0]).is_float(),
        _ => false,
    };
    !is_rounding && arena.scalar(id) != Scalar::Bool && args.iter().any(|&arg| varies(arg))
}

/// The law for `id`, if pleat has one. `of_operand` gives an operand's derivative, or `None` if it does not vary.
pub fn apply(
    arena: &mut Arena,
    id: Id,
    mut of_operand: impl FnMut(&mut Arena, Id) -> Option<Id>,
) -> Option<Law> {
    let args = arena.operands(id);
    let slopes: std::vec::Vec<Option<Id>> =
        args.iter().map(|&arg| of_operand(arena, arg)).collect();
    let mut writer = Writer {
        ty: arena.ty(id),
        arena,
    };
    let (derivative, sentence) = writer
        .of_arithmetic(id, &args, &slopes)
        .or_else(|| writer.of_choice(id, &args, &slopes))
        .or_else(|| writer.of_function(id, *args.first()?, slopes[0]?))?;
    Some(Law {
        derivative,
        sentence,
    })
}

type Derived = Option<(Id, &'static str)>;

/// Builds nodes of one type.
struct Writer<'a> {
    arena: &'a mut Arena,
    ty: Type,
}

impl Writer<'_> {
    fn number(&mut self, value: f64) -> Id {
        let value = eval::convert(Value::from_float(Scalar::F64, value), self.ty.scalar);
        self.arena.constant(value, self.ty.lanes)
    }

    fn op(&mut self, op: Op, args: &[Id]) -> Id {
        let id = self.arena.apply(op, args);
        eval::folded(self.arena, id)
    }

    /// The product, without a factor of 1.
    fn times(&mut self, a: Id, b: Id) -> Id {
        let one = self.number(1.0);
        if a == one {
            b
        } else if b == one {
            a
        } else {
            self.op(Mul, &[a, b])
        }
    }

    fn or_zero(&mut self, slope: Option<Id>) -> Id {
        slope.unwrap_or_else(|| self.number(0.0))
    }

    /// `(a · b)′`, where at least one of them varies.
    fn product(&mut self, [a, b]: [Id; 2], slopes: [Option<Id>; 2]) -> Option<Id> {
        let first = slopes[0].map(|slope| self.times(slope, b));
        let second = slopes[1].map(|slope| self.times(a, slope));
        self.sum(first, second)
    }

    fn sum(&mut self, first: Option<Id>, second: Option<Id>) -> Option<Id> {
        match (first, second) {
            (Some(first), Some(second)) => Some(self.op(Add, &[first, second])),
            _ => first.or(second),
        }
    }

    fn of_arithmetic(&mut self, id: Id, args: &[Id], slopes: &[Option<Id>]) -> Derived {
        const CONSTANT_TERM: &str = "A term that does not change adds nothing to the derivative.";
        const CONSTANT_FACTOR: &str = "A factor that does not change stays, times the derivative of the other, which is 1 for the variable itself.";
        const SUM_RULE: &str = "The sum rule: each term has its own derivative.";

        let op = self.arena.op(id);
        let is_int = self.ty.scalar.is_int();
        Some(match (op, args, slopes) {
            (Add | Sub, _, &[Some(da), Some(db)]) => (self.op(op, &[da, db]), SUM_RULE),
            (Add | Sub, _, &[Some(slope), None]) | (Add, _, &[None, Some(slope)]) => {
                (slope, CONSTANT_TERM)
            }
            (Sub, _, &[None, Some(db)]) => (self.op(Neg, &[db]), CONSTANT_TERM),
            (Neg, _, &[Some(da)]) => (self.op(Neg, &[da]), "A sign stays where it is."),
            (Mul, &[a, b], &[da @ Some(_), db @ Some(_)]) => (
                self.product([a, b], [da, db])?,
                "The product rule: each factor is differentiated in turn, and the other is kept.",
            ),
            (Mul, &[a, b], &[da, db]) => (self.product([a, b], [da, db])?, CONSTANT_FACTOR),
            (Fma, &[a, b, _], &[da, db, dc]) => {
                let of_product = self.product([a, b], [da, db]);
                (
                    self.sum(of_product, dc)?,
                    "The product rule and the sum rule, since fma is a product and a sum.",
                )
            }
            (Div, &[_, b], &[Some(da), None]) if !is_int => (
                self.op(Div, &[da, b]),
                "A divisor that does not change stays a divisor.",
            ),
            (Div, &[a, b], &[da, Some(db)]) if !is_int => {
                let subtracted = self.times(a, db);
                let above = match da {
                    Some(da) => {
                        let first = self.times(da, b);
                        self.op(Sub, &[first, subtracted])
                    }
                    None => self.op(Neg, &[subtracted]),
                };
                let below = self.op(Mul, &[b, b]);
                (
                    self.op(Div, &[above, below]),
                    "The quotient rule: (u / v)′ is (u′ v - u v′) / v².",
                )
            }
            (Pow, &[base, exponent], &[Some(slope), None]) => (
                self.power_rule(base, exponent, slope)?,
                "The power rule: the exponent becomes a factor, and goes down by 1.",
            ),
            (Hypot, &[a, b], &[da, db]) => {
                let first = da.map(|slope| self.times(a, slope));
                let second = db.map(|slope| self.times(b, slope));
                let above = self.sum(first, second)?;
                (
                    self.op(Div, &[above, id]),
                    "The derivative of hypot(u, v) is (u u′ + v v′) / hypot(u, v).",
                )
            }
            (Atan2, &[y, x], &[dy, dx]) => {
                let first = dy.map(|slope| self.times(x, slope));
                let minus_y = self.op(Neg, &[y]);
                let second = dx.map(|slope| self.times(minus_y, slope));
                let above = self.sum(first, second)?;
                let squares = [self.op(Mul, &[x, x]), self.op(Mul, &[y, y])];
                let below = self.op(Add, &squares);
                (
                    self.op(Div, &[above, below]),
                    "The derivative of atan2(v, u) is (u v′ - v u′) / (u² + v²).",
                )
            }
            (Pow, &[base, exponent], &[of_base, Some(of_exponent)]) if !is_int => {
                let logarithm = self.op(Log, &[base]);
                let growth = self.times(id, logarithm);
                let by_exponent = self.times(growth, of_exponent);
                let by_base = of_base.and_then(|slope| self.power_rule(base, exponent, slope));
                (
                    self.sum(by_base, Some(by_exponent))?,
                    "A power grows with its exponent by the logarithm of its base: u ** v is exp(v log u).",
                )
            }
            _ => return None,
        })
    }

    fn power_rule(&mut self, base: Id, exponent: Id, slope: Id) -> Option<Id> {
        let exponent = eval::fold_all(self.arena, exponent);
        // A negative power of an integer is a rounded quotient.
        if self.ty.scalar.is_int() && self.arena.int_value(exponent)? < 0 {
            return None;
        }
        let zero = self.number(0.0);
        if exponent == zero {
            return Some(zero);
        }
        let one = self.number(1.0);
        let lowered = self.op(Sub, &[exponent, one]);
        let power = if lowered == one {
            base
        } else {
            self.op(Pow, &[base, lowered])
        };
        let outer = self.times(exponent, power);
        Some(self.times(outer, slope))
    }

    /// The operations that hand on one of their operands, or its lanes.
    fn of_choice(&mut self, id: Id, args: &[Id], slopes: &[Option<Id>]) -> Derived {
        const CHOSEN: &str = "The derivative is that of the operand which is chosen.";
        let op = self.arena.op(id);
        match (op, args, slopes) {
            (Select, &[condition, ..], &[_, da, db]) => {
                Some((self.choice(condition, da, db), CHOSEN))
            }
            (Min | Max, &[a, b], &[da, db]) => {
                let takes_first = self.op(if op == Min { Le } else { Ge }, &[a, b]);
                Some((self.choice(takes_first, da, db), CHOSEN))
            }
            (Clamp, &[x, low, high], &[dx, of_low, of_high]) => {
                let is_low = self.op(Lt, &[x, low]);
                let raised = self.op(Max, &[x, low]);
                let is_high = self.op(Gt, &[raised, high]);
                let of_raised = self.choice(is_low, of_low, dx);
                Some((self.choice(is_high, of_high, Some(of_raised)), CHOSEN))
            }
            (Sat, &[x], &[dx]) => {
                let is_inside = self.op(Eq, &[id, x]);
                Some((
                    self.choice(is_inside, dx, None),
                    "Outside 0 to 1, sat does not change.",
                ))
            }
            (Cast | Splat | Swizzle | FromReal | Real | Imag | Conj, _, &[Some(slope)]) => Some((
                self.arena.with_args(id, &[slope]),
                "This is linear, so it applies to the derivative too.",
            )),
            (Vec | Complex, _, _) => {
                let mut parts = crate::ir::Ids::new();
                for (&arg, &slope) in args.iter().zip(slopes) {
                    let ty = self.arena.ty(arg);
                    parts.push(
                        slope.unwrap_or_else(|| {
                            self.arena.constant(Value::zero(ty.scalar), ty.lanes)
                        }),
                    );
                }
                Some((
                    self.arena.with_args(id, &parts),
                    "Each part has its own derivative.",
                ))
            }
            _ => None,
        }
    }

    fn choice(&mut self, condition: Id, if_true: Option<Id>, if_false: Option<Id>) -> Id {
        let if_true = self.or_zero(if_true);
        let if_false = self.or_zero(if_false);
        self.op(Select, &[condition, if_true, if_false])
    }

    /// The chain rule, for a function of one `x` whose own derivative is `slope`.
    fn of_function(&mut self, id: Id, x: Id, slope: Id) -> Derived {
        let op = self.arena.op(id);
        // The modulus is the one function of a complex number here that has no complex derivative.
        let is_analytic = self.arena.scalar(x).is_complex() && op != Abs;
        if !self.arena.scalar(x).is_float() && !is_analytic {
            return None;
        }
        let (factor, sentence) = match op {
            Sin => (
                self.op(Cos, &[x]),
                "The derivative of sin is cos, times that of the argument.",
            ),
            Cos => {
                let sine = self.op(Sin, &[x]);
                (
                    self.op(Neg, &[sine]),
                    "The derivative of cos is -sin, times that of the argument.",
                )
            }
            Exp => (id, "exp is its own derivative, times that of the argument."),
            Expm1 => (
                self.op(Exp, &[x]),
                "The derivative of expm1 is exp, times that of the argument.",
            ),
            Sinh => (
                self.op(Cosh, &[x]),
                "The derivative of sinh is cosh, times that of the argument.",
            ),
            Cosh => (
                self.op(Sinh, &[x]),
                "The derivative of cosh is sinh, times that of the argument.",
            ),
            Erf => {
                let square = self.op(Mul, &[x, x]);
                let exponent = self.op(Neg, &[square]);
                let bell = self.op(Exp, &[exponent]);
                let height = self.number(FRAC_2_SQRT_PI);
                (
                    self.times(bell, height),
                    "The derivative of erf(u) is 2 / sqrt(pi) exp(-u²) u′.",
                )
            }
            Exp2 => {
                let logarithm = self.number(LN_2);
                (
                    self.times(id, logarithm),
                    "The derivative of exp2 is itself times log(2), times that of the argument.",
                )
            }
            Abs => (
                self.op(Sign, &[x]),
                "The derivative of abs is the sign, times that of the argument.",
            ),
            Fract => (
                self.number(1.0),
                "Between its jumps, fract changes as its argument does.",
            ),
            Rsqrt => {
                let half = self.number(-0.5);
                let scaled = self.times(half, id);
                (
                    self.op(Div, &[scaled, x]),
                    "The power rule: rsqrt is the power -1/2.",
                )
            }
            _ => return self.by_division(id, x, slope),
        };
        Some((self.times(factor, slope), sentence))
    }

    /// The functions whose derivative is a reciprocal.
    fn by_division(&mut self, id: Id, x: Id, slope: Id) -> Derived {
        let (divisor, sentence) = match self.arena.op(id) {
            Log => (x, "The derivative of log(u) is u′ / u."),
            Log2 => {
                let logarithm = self.number(LN_2);
                (
                    self.times(x, logarithm),
                    "The derivative of log2(u) is u′ / (u log(2)).",
                )
            }
            Log10 => {
                let logarithm = self.number(LN_10);
                (
                    self.times(x, logarithm),
                    "The derivative of log10(u) is u′ / (u log(10)).",
                )
            }
            Log1p => {
                let one = self.number(1.0);
                (
                    self.op(Add, &[x, one]),
                    "The derivative of log1p(u) is u′ / (u + 1).",
                )
            }
            Cbrt => {
                let three = self.number(3.0);
                let square = self.op(Mul, &[id, id]);
                (
                    self.times(three, square),
                    "The derivative of cbrt(u) is u′ / (3 cbrt(u)²).",
                )
            }
            Tanh => {
                let cosh = self.op(Cosh, &[x]);
                (
                    self.op(Mul, &[cosh, cosh]),
                    "The derivative of tanh(u) is u′ / cosh(u)².",
                )
            }
            Sqrt => {
                let two = self.number(2.0);
                (
                    self.times(two, id),
                    "The derivative of sqrt(u) is u′ / (2 sqrt(u)).",
                )
            }
            Rcp => {
                let square = self.op(Mul, &[x, x]);
                (
                    self.op(Neg, &[square]),
                    "The derivative of 1 / u is -u′ / u².",
                )
            }
            Tan => {
                let cosine = self.op(Cos, &[x]);
                (
                    self.op(Mul, &[cosine, cosine]),
                    "The derivative of tan(u) is u′ / cos(u)².",
                )
            }
            op => self.divisor_of_inverse(op, x)?,
        };
        Some((self.op(Div, &[slope, divisor]), sentence))
    }

    /// What the derivative of an inverse trigonometric or hyperbolic function divides by.
    fn divisor_of_inverse(&mut self, op: Op, x: Id) -> Derived {
        let one = self.number(1.0);
        let square = self.op(Mul, &[x, x]);
        Some(match op {
            Atan => (
                self.op(Add, &[one, square]),
                "The derivative of atan(u) is u′ / (1 + u²).",
            ),
            Atanh => (
                self.op(Sub, &[one, square]),
                "The derivative of atanh(u) is u′ / (1 - u²).",
            ),
            Asin => (
                self.root_of(Sub, [one, square]),
                "The derivative of asin(u) is u′ / sqrt(1 - u²).",
            ),
            Acos => {
                let root = self.root_of(Sub, [one, square]);
                (
                    self.op(Neg, &[root]),
                    "The derivative of acos(u) is -u′ / sqrt(1 - u²).",
                )
            }
            Asinh => (
                self.root_of(Add, [square, one]),
                "The derivative of asinh(u) is u′ / sqrt(u² + 1).",
            ),
            Acosh => (
                self.root_of(Sub, [square, one]),
                "The derivative of acosh(u) is u′ / sqrt(u² - 1).",
            ),
            _ => return None,
        })
    }

    fn root_of(&mut self, op: Op, operands: [Id; 2]) -> Id {
        let radicand = self.op(op, &operands);
        self.op(Sqrt, &[radicand])
    }
}
