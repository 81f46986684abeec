//! Random typed expressions, built from the root down: each node is asked for at a type, picks an
//! operation that can give that type, and asks for its operands in turn. A seed fixes the expression.

mod themes;

use super::problem_of;
use crate::eval::convert;
use crate::eval::inputs::{mix, pick};
use crate::ir::Op::{self, *};
use crate::ir::Scalar::{self, *};
use crate::ir::{self, Arena, Assumptions, Id, Ids, Kinds, Signature, Type, Value};
use crate::rewrite::Problem;
use fastrand::Rng;
use smallvec::smallvec;
use themes::{ALGEBRAIC, POLYNOMIAL, RATIONAL, SMOOTH, THEMES, Theme};

/// An expression of any theme, now and then with a fact.
pub fn problem(seed: u64, assumptions: Assumptions) -> Problem {
    let theme = &THEMES[seed as usize % THEMES.len()];
    themed(seed, theme, assumptions)
}

/// Sums, products and quotients of floats, with constants that are exact.
pub fn rational_problem(seed: u64, assumptions: Assumptions) -> Problem {
    themed(seed, &RATIONAL, assumptions)
}

/// Float arithmetic with roots, and with constants that round.
pub fn algebraic_problem(seed: u64, assumptions: Assumptions) -> Problem {
    themed(seed, &ALGEBRAIC, assumptions)
}

/// Sums and products of integers.
pub fn polynomial_problem(seed: u64) -> Problem {
    themed(seed, &POLYNOMIAL, Assumptions::NONE)
}

/// The functions of floats that have a derivative almost everywhere.
pub fn smooth_problem(seed: u64) -> Problem {
    themed(seed, &SMOOTH, Assumptions::NONE)
}

fn themed(seed: u64, theme: &'static Theme, assumptions: Assumptions) -> Problem {
    let mut rng = Rng::with_seed(mix(seed));
    let home = theme.scalars[rng.usize(..theme.scalars.len())];
    let mut generator = Generator {
        rng,
        arena: Arena::default(),
        theme,
        home,
        made: vec![],
    };

    let may_compare = theme.decimals.is_empty();
    let is_condition = generator.rng.bool() && may_compare;
    let scalar = if is_condition { Bool } else { home };
    let depth = generator.rng.u32(2..=5);
    let root = generator.node(scalar.into(), depth);

    let mut givens = vec![];
    if generator.one_time_in(6) && may_compare {
        givens.push(generator.comparison(1, 1));
    }
    Problem {
        givens,
        assumptions,
        ..problem_of(generator.arena, root)
    }
}

struct Generator {
    rng: Rng,
    arena: Arena,
    theme: &'static Theme,
    /// The type that the expression mostly computes in.
    home: Scalar,
    /// The operations so far, for later operands to share.
    made: std::vec::Vec<Id>,
}

impl Generator {
    fn one_of<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())]
    }

    fn one_time_in(&mut self, times: u32) -> bool {
        self.rng.u32(..times) == 0
    }

    fn wants_constant(&mut self) -> bool {
        self.rng.u32(..10) < self.theme.constants
    }

    /// An edge value, a run of set bits, or most often a small number.
    fn constant(&mut self, ty: Type) -> Id {
        let scalar = ty.scalar;
        let small = self.rng.i32(-4..10);
        let value = match self.rng.u32(..8) {
            _ if !self.theme.decimals.is_empty() => {
                let decimal = Value::from_float(F64, self.one_of(self.theme.decimals));
                convert(decimal, scalar)
            }
            0 | 1 => pick(scalar, self.rng.u64(..)),
            2 if scalar.is_int() => {
                let from = self.rng.u32(..scalar.bits());
                let to = self.rng.u32(..=scalar.bits());
                Value::from_bits(scalar, (u128::MAX << from) ^ (u128::MAX << to))
            }
            _ => Value::whole(scalar, small),
        };
        self.arena.constant(value, ty.lanes)
    }

    fn variable(&mut self, ty: Type) -> Id {
        const LETTERS: [&str; 4] = ["a", "b", "c", "d"];
        let count = match ty.scalar {
            Bool => 3,
            _ => self.theme.variables,
        };
        let letter = self.one_of(&LETTERS[..count]);
        self.arena.variable(&format!("{letter}_{ty}"), ty)
    }

    /// An expression of type `ty`, with at most `depth` levels of new operations.
    fn node(&mut self, ty: Type, depth: u32) -> Id {
        let mut earlier = self.made.clone();
        earlier.retain(|&id| self.arena.ty(id) == ty);
        if !earlier.is_empty() && self.one_time_in(7) {
            return self.one_of(&earlier);
        }
        if depth == 0 {
            return self.variable(ty);
        }
        let id = self.any_operation(ty, depth - 1);
        self.made.push(id);
        id
    }

    /// Draws operations until one can give the type `ty`.
    fn any_operation(&mut self, ty: Type, depth: u32) -> Id {
        const ATTEMPTS: usize = 20;
        for _ in 0..ATTEMPTS {
            let op = self.one_of(self.theme.operations);
            if ty.scalar == Bool {
                return self.condition(ty, depth);
            }
            if let Some(id) = self.operation(op, ty, depth) {
                return id;
            }
        }
        self.variable(ty)
    }

    /// An operand that is often a constant, or shallower than it may be.
    fn second(&mut self, ty: Type, depth: u32) -> Id {
        let depth = self.rng.u32(..=depth);
        if self.wants_constant() && ty.scalar != Bool {
            self.constant(ty)
        } else {
            self.node(ty, depth)
        }
    }

    /// Two operands, mostly with the simpler one on the right.
    fn pair(&mut self, ty: Type, depth: u32) -> Ids {
        let mut pair: Ids = smallvec![self.node(ty, depth), self.second(ty, depth)];
        if self.one_time_in(4) {
            pair.swap(0, 1);
        }
        pair
    }

    fn nodes(&mut self, count: usize, ty: Type, depth: u32) -> Ids {
        let mut nodes = Ids::new();
        for _ in 0..count {
            nodes.push(self.node(ty, depth));
        }
        nodes
    }

    fn comparison(&mut self, lanes: u8, depth: u32) -> Id {
        let scalar = if self.one_time_in(5) {
            self.one_of(&[self.home.signed(), self.home.unsigned()])
        } else {
            self.home
        };
        let op = if scalar.is_complex() {
            self.one_of(&[Eq, Ne])
        } else {
            self.one_of(&[Eq, Ne, Lt, Le, Gt, Ge])
        };
        let operands = self.pair(Type::new(scalar, lanes), depth);
        self.arena.apply(op, &operands)
    }

    /// A comparison of numbers, or an operation on conditions.
    fn condition(&mut self, ty: Type, depth: u32) -> Id {
        const COMPARISONS_WEIGHT: usize = 5;
        const CONNECTIVES: [Op; 9] = [LogicAnd, LogicAnd, LogicOr, And, Or, Xor, Not, Select, Eq];
        let draw = self.rng.usize(..COMPARISONS_WEIGHT + CONNECTIVES.len());
        if draw < COMPARISONS_WEIGHT || depth == 0 {
            return self.comparison(ty.lanes, depth);
        }
        let op = CONNECTIVES[draw - COMPARISONS_WEIGHT];
        let arity = op.arity().expect("a connective has a fixed arity");
        let operands = self.nodes(arity, ty, depth);
        self.arena.apply(op, &operands)
    }

    /// `op` on new operands, if it can give the type `ty`.
    fn operation(&mut self, op: Op, ty: Type, depth: u32) -> Option<Id> {
        let scalar = ty.scalar;
        let operands: Ids = match op {
            Swizzle => return Some(self.swizzle(ty, depth)),
            Recurrence if scalar.is_int() => return self.recurrence(ty),
            Cast => {
                let from = self.cast_source(scalar)?;
                self.nodes(1, ty.with(from), depth)
            }
            Bitcast if scalar.is_float() => {
                let from = Scalar::int(false, scalar.bits())?;
                self.nodes(1, ty.with(from), depth)
            }
            Bitcast if scalar.is_int() => {
                let from = Scalar::float(scalar.bits())?;
                self.nodes(1, ty.with(from), depth)
            }
            Select => {
                let condition = self.node(ty.with(Bool), depth.min(2));
                smallvec![condition, self.second(ty, depth), self.second(ty, depth)]
            }
            Real | Imag if matches!(scalar, F32 | F64) => {
                self.nodes(1, ty.with(scalar.complex()), depth)
            }
            Complex | FromReal if scalar.is_complex() => {
                self.nodes(op.arity()?, ty.with(scalar.part()), depth)
            }
            Pack if scalar.is_unsigned() => {
                let half = Scalar::int(false, scalar.bits() / 2)?;
                self.pair(ty.with(half), depth)
            }
            UnpackLow | UnpackHigh if scalar.is_unsigned() => {
                let double = Scalar::int(false, scalar.bits() * 2)?;
                self.nodes(1, ty.with(double), depth)
            }
            Vec if ty.is_vector() => self.lanes(ty, depth.min(1)),
            Splat if ty.is_vector() => self.nodes(1, ty.lane(), depth.min(1)),
            Dot if !ty.is_vector() => self.pair(Type::new(scalar, 3), depth),
            _ if keeps_type(op, scalar) => self.operands_of_own_type(op, ty, depth)?,
            _ => return None,
        };
        Some(self.arena.node(op, ty, &operands))
    }

    fn operands_of_own_type(&mut self, op: Op, ty: Type, depth: u32) -> Option<Ids> {
        // Shifts and divisions by a constant have the most rewrites.
        if matches!(op, Shl | Shr | Rotl | Rotr | Div | Rem) && self.wants_constant() {
            return Some(smallvec![self.node(ty, depth), self.constant(ty)]);
        }
        let arity = op.arity()?;
        if arity == 2 {
            return Some(self.pair(ty, depth));
        }
        let mut operands = self.nodes(1, ty, depth);
        for _ in 1..arity {
            operands.push(self.second(ty, depth));
        }
        Some(operands)
    }

    /// A type to convert to `target` from. Conversions lead away from the home type and back to it.
    fn cast_source(&mut self, target: Scalar) -> Option<Scalar> {
        let other = self.one_of(self.theme.scalars);
        let source = if target == self.home {
            self.one_of(&[
                other,
                other,
                other,
                Bool,
                target.signed(),
                target.unsigned(),
            ])
        } else {
            self.home
        };
        let loses_imaginary_part = source.is_complex() && !target.is_complex();
        if source == target || loses_imaginary_part {
            return None;
        }
        Some(source)
    }

    fn lanes(&mut self, ty: Type, depth: u32) -> Ids {
        let mut lanes = Ids::new();
        for _ in 0..ty.lanes {
            lanes.push(self.second(ty.lane(), depth));
        }
        lanes
    }

    fn swizzle(&mut self, ty: Type, depth: u32) -> Id {
        const SOURCE_LANES: u8 = 3;
        let source = self.node(Type::new(ty.scalar, SOURCE_LANES), depth);
        let mut lanes = vec![];
        for _ in 0..ty.lanes {
            lanes.push(self.rng.u8(..SOURCE_LANES));
        }
        let detail = ir::Swizzle::new(lanes).0;
        self.arena.detailed(Swizzle, ty, detail, &[source])
    }

    fn recurrence(&mut self, ty: Type) -> Option<Id> {
        let name = self.one_of(&["L", "L", "M"]);
        let length = self.rng.usize(2..4);
        let own_loop = self.arena.intern_loop(name)?;
        let mut terms = Ids::new();
        for _ in 0..length {
            let term = if self.rng.bool() {
                self.constant(ty)
            } else {
                self.variable(ty)
            };
            terms.push(term);
        }
        Some(self.arena.detailed(Recurrence, ty, own_loop, &terms))
    }
}

/// Whether `op` takes operands of type `scalar`, and gives that type.
fn keeps_type(op: Op, scalar: Scalar) -> bool {
    let gives_own_type = match op.signature() {
        Signature::Same | Signature::Floating | Signature::Shift => true,
        Signature::Part => Kinds::REAL.has(scalar),
        _ => false,
    };
    gives_own_type && op.domain().has(scalar)
}
