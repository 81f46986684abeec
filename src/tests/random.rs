//! Random typed expressions. Each follows a theme, so that the shapes which rewrites look for come up often.

use crate::diagnostic::Cancel;
use crate::eval::edges::pick;
use crate::ir::Op::{self, *};
use crate::ir::Scalar::{self, *};
use crate::ir::{Arena, Assumptions, Id, Ids, Kinds, Type, Value};
use crate::rewrite::Problem;
use fastrand::Rng;

struct Theme {
    scalars: &'static [Scalar],
    /// Those that a type does not have are left out for it.
    operations: &'static [Op],
    variables: usize,
    /// Out of 10.
    constants: u32,
}

const INTEGERS: &[Scalar] = &[I8, I8, U8, U8, I16, U16, I32, I32, U32, I64, U64];
const COMPARISONS: [Op; 6] = [Eq, Ne, Lt, Le, Gt, Ge];

const THEMES: &[Theme] = &[
    Theme {
        scalars: &Scalar::ALL,
        operations: Op::ALL,
        variables: 2,
        constants: 3,
    },
    Theme {
        scalars: INTEGERS,
        operations: Op::ALL,
        variables: 2,
        constants: 4,
    },
    Theme {
        scalars: INTEGERS,
        operations: &[And, Or, Xor, Not, And, Or, Xor, Not, Add, Sub, Neg],
        variables: 4,
        constants: 1,
    },
    Theme {
        scalars: INTEGERS,
        operations: &[
            And, And, Or, Xor, Not, Shl, Shr, Shr, Cast, Cast, Rotl, Select, Neg, Add, Mul,
        ],
        variables: 1,
        constants: 7,
    },
    Theme {
        scalars: INTEGERS,
        operations: &[
            Add, Sub, Min, Max, Div, Mul, Neg, Abs, Select, Shr, And, Xor, Rem, Cast, AddSat,
        ],
        variables: 1,
        constants: 7,
    },
    Theme {
        scalars: &[I8, I8, I16, I32, U8],
        operations: &[Add, Add, Add, Sub, Sub, Mul, Min, Max, Min, Max, Div, Shr],
        variables: 3,
        constants: 5,
    },
    Theme {
        scalars: INTEGERS,
        operations: &[Add, Sub, Mul, Mul, Neg, Shl, Not, Div, Rem],
        variables: 3,
        constants: 3,
    },
    Theme {
        scalars: INTEGERS,
        operations: &[
            Cast, Cast, Cast, Add, Mul, And, Or, Shr, Shl, Div, Rem, Min, Select,
        ],
        variables: 2,
        constants: 3,
    },
    Theme {
        scalars: &[I8, U8, I8, U16],
        operations: &[Select, Select, Shr, Shr, Shl, Sub, And, Cast],
        variables: 2,
        constants: 5,
    },
    Theme {
        scalars: &[F16, F32, F64],
        operations: Op::ALL,
        variables: 2,
        constants: 4,
    },
    Theme {
        scalars: &[F16, F32, F64, I8, U16, I32, Bool],
        operations: &[
            Cast, Cast, Add, Sub, Mul, Div, Neg, Abs, Min, Max, Floor, Select,
        ],
        variables: 2,
        constants: 3,
    },
    Theme {
        scalars: &[F16, F32, F64],
        operations: &[
            Neg, Neg, Neg, Mul, Mul, Div, Add, Sub, Abs, Select, Copysign,
        ],
        variables: 3,
        constants: 3,
    },
    Theme {
        scalars: &[I8, U8, I32],
        operations: &[
            Recurrence, Recurrence, Add, Sub, Mul, Neg, Not, Shl, Cast, Min,
        ],
        variables: 2,
        constants: 5,
    },
    Theme {
        scalars: &[I8, U16, F32],
        operations: &[
            Vec, Vec, Swizzle, Swizzle, Splat, Dot, Add, Mul, Select, And, Min,
        ],
        variables: 2,
        constants: 4,
    },
];

/// Only `+`, `-`, `*` and `/` on floats, for which exact arithmetic tells what `real-math` allows.
const RATIONAL: Theme = Theme {
    scalars: &[F64],
    operations: &[Add, Add, Sub, Mul, Mul, Mul, Div, Neg],
    variables: 3,
    constants: 2,
};

/// Roots too, and constants that round.
const ALGEBRAIC: Theme = Theme {
    scalars: &[F32, F64, F64],
    operations: &[Add, Add, Sub, Sub, Mul, Mul, Mul, Mul, Div, Div, Neg, Sqrt],
    variables: 2,
    constants: 4,
};

struct Generator {
    rng: Rng,
    arena: Arena,
    theme: &'static Theme,
    /// If there are any, they are the only constants, and the expression is plain arithmetic.
    decimals: &'static [f64],
    /// The type that the expression mostly computes in.
    home: Scalar,
    made: std::vec::Vec<Id>,
}

pub fn problem(seed: u64, assumptions: Assumptions) -> Problem {
    themed(
        seed,
        &THEMES[seed as usize % THEMES.len()],
        &[],
        assumptions,
    )
}

pub fn rational_problem(seed: u64, assumptions: Assumptions) -> Problem {
    themed(
        seed,
        &RATIONAL,
        &[0.5, 1.0, 2.0, -1.0, 4.0, -2.0, 0.25],
        assumptions,
    )
}

pub fn algebraic_problem(seed: u64, assumptions: Assumptions) -> Problem {
    themed(
        seed,
        &ALGEBRAIC,
        &[1.0, 1.0, -1.0, 2.0, 3.0, -6.0, 0.5, 0.1, -0.7, 1.11, 331.4],
        assumptions,
    )
}

fn themed(
    seed: u64,
    theme: &'static Theme,
    decimals: &'static [f64],
    assumptions: Assumptions,
) -> Problem {
    let mut rng = Rng::with_seed(crate::eval::edges::mix(seed));
    let home = theme.scalars[rng.usize(..theme.scalars.len())];
    let mut generator = Generator {
        rng,
        arena: Arena::default(),
        theme,
        decimals,
        home,
        made: std::vec::Vec::new(),
    };
    let is_real = !decimals.is_empty();
    let scalar = if generator.rng.bool() && !is_real {
        Bool
    } else {
        home
    };
    let depth = generator.rng.u32(2..=5);
    let root = generator.node(scalar.into(), depth);
    let givens = (generator.rng.u32(..6) == 0 && !is_real)
        .then(|| generator.comparison(1, 1))
        .into_iter()
        .collect();
    Problem {
        arena: generator.arena,
        root,
        givens,
        assumptions,
        cancel: Cancel::default(),
    }
}

impl Generator {
    fn one_of<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())]
    }

    fn constant(&mut self, ty: Type) -> Id {
        let (scalar, small) = (ty.scalar, self.rng.i32(-4..10));
        let value = match self.rng.u32(..8) {
            _ if !self.decimals.is_empty() => Value::from_float(scalar, self.one_of(self.decimals)),
            0 | 1 => pick(scalar, self.rng.u64(..)),
            2 if scalar.is_int() => {
                let (from, to) = (
                    self.rng.u32(..scalar.bits()),
                    self.rng.u32(..=scalar.bits()),
                );
                Value::from_bits(scalar, (u128::MAX << from) ^ (u128::MAX << to))
            }
            _ => Value::whole(scalar, small),
        };
        self.arena.constant(value, ty.lanes)
    }

    fn variable(&mut self, ty: Type) -> Id {
        let count = if ty.scalar == Bool {
            3
        } else {
            self.theme.variables
        };
        let letter = ["a", "b", "c", "d"][self.rng.usize(..count)];
        self.arena.variable(&format!("{letter}_{ty}"), ty)
    }

    fn node(&mut self, ty: Type, depth: u32) -> Id {
        let earlier: std::vec::Vec<Id> = self
            .made
            .iter()
            .copied()
            .filter(|&id| self.arena.ty(id) == ty)
            .collect();
        if !earlier.is_empty() && self.rng.u32(..7) == 0 {
            return self.one_of(&earlier);
        }
        if depth == 0 {
            return self.variable(ty);
        }
        let id = (0..20)
            .find_map(|_| self.operation(ty, depth - 1))
            .unwrap_or_else(|| self.variable(ty));
        self.made.push(id);
        id
    }

    /// An operand that is often a constant, or shallower than it may be.
    fn second(&mut self, ty: Type, depth: u32) -> Id {
        let depth = self.rng.u32(..=depth);
        if self.rng.u32(..10) < self.theme.constants && ty.scalar != Bool {
            self.constant(ty)
        } else {
            self.node(ty, depth)
        }
    }

    fn pair(&mut self, ty: Type, depth: u32) -> [Id; 2] {
        let pair = [self.node(ty, depth), self.second(ty, depth)];
        if self.rng.u32(..4) == 0 {
            [pair[1], pair[0]]
        } else {
            pair
        }
    }

    fn comparison(&mut self, lanes: u8, depth: u32) -> Id {
        let scalar = if self.rng.u32(..5) == 0 {
            self.one_of(&[self.home.signed(), self.home.unsigned()])
        } else {
            self.home
        };
        let op = self.one_of(&COMPARISONS[..if scalar.is_complex() { 2 } else { 6 }]);
        let operands = self.pair(Type::new(scalar, lanes), depth);
        self.arena.apply(op, &operands)
    }

    fn condition(&mut self, ty: Type, depth: u32) -> Id {
        let op = self.one_of(&[
            Lt, Lt, Lt, Lt, Lt, LogicAnd, LogicAnd, LogicOr, And, Or, Xor, Not, Select, Eq,
        ]);
        if op == Lt || depth == 0 {
            return self.comparison(ty.lanes, depth);
        }
        let operands: Ids = (0..op.arity().unwrap_or(0))
            .map(|_| self.node(ty, depth))
            .collect();
        self.arena.apply(op, &operands)
    }

    fn operation(&mut self, ty: Type, depth: u32) -> Option<Id> {
        let (scalar, op) = (ty.scalar, self.one_of(self.theme.operations));
        if scalar == Bool {
            return Some(self.condition(ty, depth));
        }
        let operands: Ids = match op {
            Cast => {
                let other = self.one_of(self.theme.scalars);
                let from = if scalar == self.home {
                    self.one_of(&[
                        other,
                        other,
                        other,
                        Bool,
                        scalar.signed(),
                        scalar.unsigned(),
                    ])
                } else {
                    self.home
                };
                (from != scalar && (!from.is_complex() || scalar.is_complex()))
                    .then(|| [self.node(ty.with(from), depth)].into_iter().collect())?
            }
            Bitcast => {
                let from = if scalar.is_float() {
                    Scalar::int(false, scalar.bits())
                } else {
                    Scalar::float(scalar.bits()).filter(|_| scalar.is_int())
                }?;
                [self.node(ty.with(from), depth)].into_iter().collect()
            }
            Select => [self.node(ty.with(Bool), depth.min(2))]
                .into_iter()
                .chain([self.second(ty, depth), self.second(ty, depth)])
                .collect(),
            Real | Imag if matches!(scalar, F32 | F64) => {
                [self.node(ty.with(scalar.complex()), depth)]
                    .into_iter()
                    .collect()
            }
            Complex | FromReal if scalar.is_complex() => (0..op.arity()?)
                .map(|_| self.node(ty.with(scalar.part()), depth))
                .collect(),
            Pack if scalar.is_unsigned() => self
                .pair(ty.with(Scalar::int(false, scalar.bits() / 2)?), depth)
                .into_iter()
                .collect(),
            UnpackLow | UnpackHigh if scalar.is_unsigned() => {
                [self.node(ty.with(Scalar::int(false, scalar.bits() * 2)?), depth)]
                    .into_iter()
                    .collect()
            }
            Vec if ty.is_vector() => (0..ty.lanes)
                .map(|_| self.second(ty.lane(), depth.min(1)))
                .collect(),
            Splat if ty.is_vector() => [self.node(ty.lane(), depth.min(1))].into_iter().collect(),
            Dot if !ty.is_vector() => self.pair(Type::new(scalar, 3), depth).into_iter().collect(),
            Swizzle => {
                let (source, lanes) = (
                    self.node(Type::new(scalar, 3), depth),
                    crate::ir::Swizzle::new((0..ty.lanes).map(|_| self.rng.u8(..3))),
                );
                return Some(self.arena.detailed(op, ty, lanes.0, &[source]));
            }
            Recurrence if scalar.is_int() => {
                let (name, length) = (self.one_of(&["L", "L", "M"]), self.rng.usize(2..4));
                let (index, terms): (_, Ids) = (
                    self.arena.intern_loop(name)?,
                    (0..length)
                        .map(|_| {
                            if self.rng.bool() {
                                self.constant(ty)
                            } else {
                                self.variable(ty)
                            }
                        })
                        .collect(),
                );
                return Some(self.arena.detailed(op, ty, index, &terms));
            }
            _ if !is_plain(op, scalar) => return None,
            Shl | Shr | Rotl | Rotr | Div | Rem if self.rng.u32(..10) < self.theme.constants => {
                [self.node(ty, depth), self.constant(ty)]
                    .into_iter()
                    .collect()
            }
            _ if op.arity() == Some(2) => self.pair(ty, depth).into_iter().collect(),
            _ => (0..op.arity()?)
                .map(|at| {
                    if at == 0 {
                        self.node(ty, depth)
                    } else {
                        self.second(ty, depth)
                    }
                })
                .collect(),
        };
        Some(self.arena.node(op, ty, &operands))
    }
}

/// Whether `op` takes operands of type `scalar`, and gives that type.
fn is_plain(op: Op, scalar: Scalar) -> bool {
    use crate::ir::Signature;
    let is_part = op.signature() == Signature::Part && Kinds::REAL.has(scalar);
    op.domain().has(scalar)
        && (is_part
            || matches!(
                op.signature(),
                Signature::Same | Signature::Floating | Signature::Shift
            ))
}
