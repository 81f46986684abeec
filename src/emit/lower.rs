//! Brings an expression down to scalar operations that C and LLVM agree with pleat about: no vector or complex
//! number is left, every shift count is in range, and no division can trap.

use super::guards::with_short_circuits;
use super::names::{Names, Role};
use super::schedule::{Statement, schedule};
use crate::eval;
use crate::ir::derived::{self, Machine};
use crate::ir::{Arena, Id, Ids, Op, Scalar, Swizzle, Type, Value};
use crate::syntax::print;
use rustc_hash::FxHashMap;

/// The changed names that are pointed out.
const MOST_COMMENTS: usize = 100;

/// `Index` reads an array parameter, and `Call` calls a function defined elsewhere.
pub struct Function {
    pub name: String,
    /// The expression, and the names that had to change.
    pub comments: Vec<String>,
    /// What the names of temporaries start with.
    pub prefix: String,
    pub arena: Arena,
    /// Variables, by name. One of no type of its own is an array, and comes with its elements' type.
    pub parameters: Vec<(Id, Option<Scalar>)>,
    pub body: Vec<Statement>,
    /// One for each lane, and two for a complex one.
    pub results: Vec<Id>,
}

impl Function {
    pub fn operations(&self) -> impl Iterator<Item = Id> + Clone {
        self.body.iter().filter_map(|statement| {
            if let Statement::Compute(id) = statement {
                Some(*id)
            } else {
                None
            }
        })
    }
}

pub fn lower(source: &Arena, root: Id, name: &str) -> Result<Function, String> {
    let mut source = source.clone();
    let text = crate::diagnostic::excerpt(&print(&source, root));
    let root = source.transform(root, |arena, _, id| {
        match arena.scalar(id).is_weak() || arena.op(id) == Op::Settle {
            true => eval::fold(arena, id).map_or(id, |(literal, _)| literal),
            false => id,
        }
    });
    let root = with_short_circuits(&mut source, root);
    let nodes = source.walk(root);
    let on_floats = |&id: &Id| {
        source
            .args(id)
            .first()
            .is_some_and(|&arg| source.scalar(arg).part().is_float())
    };
    let names = Names::new(
        name,
        nodes
            .iter()
            .copied()
            .filter(on_floats)
            .map(|id| source.op(id)),
    );
    let mut lowering = Lowering {
        arena: Arena::default(),
        names,
        unsupported: None,
    };
    // Functions are named first, since what links to the code knows them by their names.
    for &id in nodes
        .iter()
        .filter(|&&id| source.op(id) == Op::Call && source.op(source.arg(id, 0)) == Op::Var)
    {
        let types = source.args(id)[1..]
            .iter()
            .chain([&id])
            .map(|&port| source.scalar(port))
            .collect();
        lowering
            .names
            .spelling(source.name(source.arg(id, 0)), &Role::Function(types));
    }
    let mut lanes = FxHashMap::<Id, Ids>::default();
    for id in nodes {
        let operands: Vec<&[Id]> = source.args(id).iter().map(|arg| &lanes[arg][..]).collect();
        let own = lowering.node(&source, id, &operands);
        let own = own
            .filter(|_| lowering.unsupported.is_none())
            .ok_or_else(|| {
                format!(
                    "`{}` cannot be emitted: {}",
                    crate::diagnostic::excerpt(&print(&source, id)),
                    lowering.unsupported.unwrap_or("it has no plain equivalent")
                )
            })?;
        lanes.insert(id, own);
    }
    let Lowering { arena, names, .. } = lowering;
    let results: Vec<Id> = lanes[&root]
        .iter()
        .flat_map(|&lane| {
            arena
                .as_op::<2>(lane, Op::Complex)
                .map_or(vec![lane], Vec::from)
        })
        .collect();
    let all = arena.walk_until(&results, |_| false);
    let elements: FxHashMap<Id, Scalar> = all
        .iter()
        .filter_map(|&id| Some((arena.as_op::<2>(id, Op::Index)?[0], arena.scalar(id))))
        .collect();
    let is_parameter = |id: &&Id| {
        arena.op(**id) == Op::Var && (arena.ty(**id).lanes > 0 || elements.contains_key(id))
    };
    let mut parameters: Vec<_> = all
        .iter()
        .filter(is_parameter)
        .map(|id| (*id, elements.get(id).copied()))
        .collect();
    parameters.sort_by_key(|&(id, _)| arena.name(id));
    let body = schedule(&arena, &results)
        .map_err(|reason| format!("`{text}` cannot be emitted: {reason}"))?;
    let is_used = |spelling: &String| {
        all.iter()
            .any(|&id| arena.op(id) == Op::Var && arena.name(id) == spelling)
    };
    let changes = names
        .changes
        .iter()
        .take(MOST_COMMENTS)
        .filter(|(_, spelling)| is_used(spelling));
    let comments = std::iter::once(text)
        .chain(changes.map(|(name, spelling)| format!("{spelling} is {name}.")))
        .collect();
    let prefix = names.temporary_prefix();
    Ok(Function {
        name: name.to_owned(),
        comments,
        prefix,
        arena,
        parameters,
        body,
        results,
    })
}

struct Lowering {
    arena: Arena,
    names: Names,
    unsupported: Option<&'static str>,
}

impl Lowering {
    fn variable(&mut self, name: &str, ty: Type) -> Id {
        if ty.scalar.is_complex() {
            let parts = ["re", "im"]
                .map(|part| self.variable(&format!("{name}.{part}"), ty.scalar.part().into()));
            return self.arena.node(Op::Complex, ty, &parts);
        }
        let spelling = self.names.spelling(
            name,
            if ty.lanes > 0 {
                &Role::Value
            } else {
                &Role::Array
            },
        );
        self.arena.variable(&spelling, ty)
    }

    /// A variable for each lane of what is called `name`.
    fn lanes(&mut self, name: &str, ty: Type) -> Ids {
        if ty.is_vector() {
            (0..ty.lanes)
                .map(|lane| self.variable(&format!("{name}.{lane}"), ty.lane()))
                .collect()
        } else {
            [self.variable(name, ty)].into_iter().collect()
        }
    }

    fn node(&mut self, source: &Arena, id: Id, operands: &[&[Id]]) -> Option<Ids> {
        let (node, one) = (source[id], |id: Id| Ids::from_slice(&[id]));
        let (scalar, is_plain) = (
            node.ty.scalar,
            node.ty.lanes == 1 && !node.ty.scalar.is_complex(),
        );
        let is_scalar =
            |lanes: &&[Id]| lanes.len() == 1 && !self.arena.scalar(lanes[0]).is_complex();
        Some(match node.op {
            Op::Const => (0..node.ty.lanes)
                .map(|_| source.value(id).map(|value| self.constant(value)))
                .collect::<Option<_>>()?,
            Op::Var => self.lanes(source.name(id), node.ty),
            Op::Field if self.arena.op(operands[0][0]) == Op::Var => {
                self.lanes(&print(source, id), node.ty)
            }
            Op::Index | Op::Call
                if is_plain
                    && operands.iter().all(is_scalar)
                    && self.arena.op(operands[0][0]) == Op::Var
                    && (node.op == Op::Call || operands.len() == 2) =>
            {
                one(self.arena.node(node.op, node.ty, &operands.concat()))
            }
            Op::Index | Op::Call | Op::Field => {
                return self.refuse(
                    "an array needs scalar elements and one index, and a function scalars",
                );
            }
            Op::Recurrence if scalar.is_int() && operands.len() == 2 => {
                let spelling = self.names.spelling(source.name(id), &Role::Loop);
                let iteration = self.arena.variable(&spelling, Scalar::U64.into());
                let count = self.apply(Op::Cast, scalar, &[iteration]);
                let at = |(&start, &step): (&Id, &Id)| {
                    let gained = self.op(Op::Mul, &[step, count]);
                    self.op(Op::Add, &[start, gained])
                };
                operands[0].iter().zip(operands[1]).map(at).collect()
            }
            Op::Recurrence => {
                return self.refuse("a recurrence has to be of integers, with one step");
            }
            Op::Splat => (0..node.ty.lanes).map(|_| operands[0][0]).collect(),
            Op::Vec => operands.concat().into(),
            Op::Swizzle => Swizzle(node.detail)
                .lanes(node.ty.lanes)
                .map(|lane| operands[0][usize::from(lane)])
                .collect(),
            Op::Any | Op::All => one(operands[0].iter().copied().reduce(|a, b| {
                self.op(if node.op == Op::Any { Op::Or } else { Op::And }, &[a, b])
            })?),
            Op::Dot => {
                let products: Ids = operands[0]
                    .iter()
                    .zip(operands[1])
                    .map(|(&a, &b)| self.op(Op::Mul, &[a, b]))
                    .collect();
                one(products
                    .into_iter()
                    .reduce(|a, b| self.op(Op::Add, &[a, b]))?)
            }
            op => (0..usize::from(node.ty.lanes))
                .map(|lane| {
                    let args: Ids = operands.iter().map(|lanes| lanes[lane]).collect();
                    if op == Op::MixedCompare {
                        self.compare_exactly(node.comparison(), args[0], args[1])
                    } else {
                        self.apply(op, scalar, &args)
                    }
                })
                .collect(),
        })
    }

    fn refuse<T>(&mut self, reason: &'static str) -> Option<T> {
        self.unsupported = Some(reason);
        None
    }

    /// An operation with its operands' type, or a comparison.
    fn op(&mut self, op: Op, args: &[Id]) -> Id {
        let scalar = if op.is_comparison() {
            Scalar::Bool
        } else {
            self.arena.scalar(args[args.len() - 1])
        };
        self.apply(op, scalar, args)
    }

    fn with(&mut self, op: Op, id: Id, constant: i128) -> Id {
        let constant = self.like(id, constant);
        self.op(op, &[id, constant])
    }

    fn like(&mut self, id: Id, constant: i128) -> Id {
        self.constant(eval::convert(
            Value::from_int(Scalar::WeakInt, constant),
            self.arena.scalar(id),
        ))
    }

    fn raw(&mut self, op: Op, result: Scalar, args: &[Id]) -> Id {
        self.arena.node(op, result.into(), args)
    }

    /// Integers of two types that no one type holds: where one is negative, its sign decides.
    fn compare_exactly(&mut self, op: Op, a: Id, b: Id) -> Id {
        let range = |id: Id| {
            self.arena.int_value(id).map_or(
                (
                    self.arena.scalar(id).least(),
                    self.arena.scalar(id).greatest(),
                ),
                |value| (value, value),
            )
        };
        let (first, second) = (range(a), range(b));
        let at = |a: i128, b: i128| {
            eval::apply(
                op,
                Scalar::Bool,
                &[a, b].map(|value| Value::from_int(Scalar::WeakInt, value)),
            )
        };
        if first.1 < second.0 || second.1 < first.0 {
            return self.constant(at(first.0, second.0));
        }
        let (signed, decided) = if first.0 < 0 {
            (a, at(0, 1))
        } else {
            (b, at(1, 0))
        };
        let wide = [a, b].map(|id| self.apply(Op::Cast, Scalar::U64, &[id]));
        let arms = [
            self.with(Op::Lt, signed, 0),
            self.constant(decided),
            self.op(op, &wide),
        ];
        self.op(Op::Select, &arms)
    }

    fn integer(&mut self, op: Op, scalar: Scalar, args: &[Id]) -> Option<Id> {
        let (a, b, width) = (args[0], args[args.len() - 1], i128::from(scalar.bits()));
        let constant = self.arena.int_value(b);
        Some(match op {
            Op::Shl | Op::Shr => {
                let count = self.apply(Op::Cast, scalar, &[b]);
                let count = self.with(Op::And, count, width - 1);
                self.raw(op, scalar, &[a, count])
            }
            Op::Rotl | Op::Rotr => {
                let (bits, count) = (
                    self.apply(Op::Cast, scalar.unsigned(), &[a]),
                    self.apply(Op::Cast, scalar.unsigned(), &[b]),
                );
                let back = self.op(Op::Neg, &[count]);
                let (up, down) = if op == Op::Rotl {
                    (count, back)
                } else {
                    (back, count)
                };
                let halves = [
                    self.op(Op::Shl, &[bits, up]),
                    self.op(Op::Shr, &[bits, down]),
                ];
                let joined = self.op(Op::Or, &halves);
                self.apply(Op::Cast, scalar, &[joined])
            }
            Op::Div | Op::Rem if constant.is_none_or(|divisor| divisor == 0 || divisor == -1) => {
                let (zero, one, is_zero) =
                    (self.like(a, 0), self.like(a, 1), self.with(Op::Eq, b, 0));
                let is_minus_one = scalar.is_signed().then(|| self.with(Op::Eq, b, -1));
                let is_special = is_minus_one.map_or(is_zero, |is_minus_one| {
                    self.op(Op::Or, &[is_zero, is_minus_one])
                });
                let divisor = self.op(Op::Select, &[is_special, one, b]);
                let plain = self.raw(op, scalar, &[a, divisor]);
                // Dividing by 0 or -1 is multiplying by it, and dividing by 1 in their place leaves no remainder.
                let special = if scalar.is_signed() {
                    self.op(Op::Mul, &[a, b])
                } else {
                    zero
                };
                if op == Op::Rem {
                    plain
                } else {
                    self.op(Op::Select, &[is_special, special, plain])
                }
            }
            Op::FloorDiv | Op::Mod => {
                let (quotient, remainder) = (self.op(Op::Div, args), self.op(Op::Rem, args));
                let signs = self.op(Op::Xor, &[remainder, b]);
                let tests = [self.with(Op::Ne, remainder, 0), self.with(Op::Lt, signs, 0)];
                let rounded_up = self.op(Op::And, &tests);
                let arms = if op == Op::Mod {
                    [self.op(Op::Add, &[remainder, b]), remainder]
                } else {
                    [self.with(Op::Sub, quotient, 1), quotient]
                };
                if scalar.is_signed() {
                    self.op(Op::Select, &[rounded_up, arms[0], arms[1]])
                } else {
                    arms[1]
                }
            }
            Op::Sign => {
                let signs = [Op::Gt, Op::Lt]
                    .map(|op| self.with(op, a, 0))
                    .map(|test| self.apply(Op::Cast, scalar, &[test]));
                self.op(Op::Sub, &signs)
            }
            Op::Abs if !scalar.is_signed() => a,
            Op::AddSat | Op::SubSat => {
                let (wrapped, is_sum) = (
                    self.op(if op == Op::AddSat { Op::Add } else { Op::Sub }, args),
                    op == Op::AddSat,
                );
                let goes_down = if is_sum {
                    self.with(Op::Lt, b, 0)
                } else {
                    self.with(Op::Gt, b, 0)
                };
                let went_down = self.op(Op::Lt, &[wrapped, a]);
                let ends = [
                    goes_down,
                    self.like(a, scalar.least()),
                    self.like(a, scalar.greatest()),
                ];
                let arms = [
                    self.op(Op::Xor, &[goes_down, went_down]),
                    self.op(Op::Select, &ends),
                    wrapped,
                ];
                self.op(Op::Select, &arms)
            }
            Op::Pow => self.power(a, b),
            _ => return None,
        })
    }

    /// Squares and multiplies for each bit of the exponent.
    fn power(&mut self, base: Id, exponent: Id) -> Id {
        let scalar = self.arena.scalar(base);
        let (one, zero) = (self.like(base, 1), self.like(base, 0));
        let (mut product, mut square) = (one, base);
        for bit in 0..self
            .arena
            .value(exponent)
            .map_or(self.arena.scalar(exponent).bits(), |value| {
                128 - value.bits.leading_zeros()
            })
        {
            let masked = self.with(Op::And, exponent, 1 << bit);
            let arms = [
                self.with(Op::Ne, masked, 0),
                self.op(Op::Mul, &[product, square]),
                product,
            ];
            (product, square) = (
                self.op(Op::Select, &arms),
                self.op(Op::Mul, &[square, square]),
            );
        }
        if !scalar.is_signed() {
            return product;
        }
        // Only 1 and -1 have a negative power that is not 0, and for them it is the positive one.
        let size = self.op(Op::Abs, &[base]);
        let tests = [self.with(Op::Lt, exponent, 0), self.with(Op::Ne, size, 1)];
        let vanishes = self.op(Op::And, &tests);
        self.op(Op::Select, &[vanishes, zero, product])
    }

    fn float(&mut self, op: Op, scalar: Scalar, args: &[Id]) -> Option<Id> {
        let (a, b) = (args[0], args[args.len() - 1]);
        Some(match op {
            Op::Min | Op::Max => {
                // Equal operands differ at most in the sign of a zero, which their bits settle.
                let bits = [a, b].map(|id| {
                    self.raw(
                        Op::Bitcast,
                        Scalar::int(false, scalar.bits()).unwrap_or(scalar),
                        &[id],
                    )
                });
                let merged = self.op(if op == Op::Min { Op::Or } else { Op::And }, &bits);
                let tests = [
                    self.op(if op == Op::Min { Op::Lt } else { Op::Gt }, args),
                    self.op(Op::Ne, &[b, b]),
                ];
                let is_first = self.op(Op::Or, &tests);
                let arms = [
                    self.op(Op::Eq, args),
                    self.raw(Op::Bitcast, scalar, &[merged]),
                    self.op(Op::Select, &[is_first, a, b]),
                ];
                self.op(Op::Select, &arms)
            }
            Op::Sign => [
                (Op::Eq, a),
                (Op::Lt, self.like(a, -1)),
                (Op::Gt, self.like(a, 1)),
            ]
            .into_iter()
            .fold(self.like(a, 0), |otherwise, (op, value)| {
                let test = self.with(op, a, 0);
                self.op(Op::Select, &[test, value, otherwise])
            }),
            Op::IsNan => self.op(Op::Ne, &[a, a]),
            Op::IsInf => {
                let operands = [
                    self.op(Op::Abs, &[a]),
                    self.constant(Value::from_float(scalar, f64::INFINITY)),
                ];
                self.op(Op::Eq, &operands)
            }
            // Neither language has to have arithmetic on `f16`. A wider type, rounded after each operation, gives the same.
            _ if scalar == Scalar::F16 && !matches!(op, Op::Cast | Op::Bitcast) => {
                let wide = if op == Op::Fma {
                    Scalar::F64
                } else {
                    Scalar::F32
                };
                let widened: Ids = args
                    .iter()
                    .map(|&arg| self.apply(Op::Cast, wide, &[arg]))
                    .collect();
                let result = self.op(op, &widened);
                if op.is_comparison() {
                    result
                } else {
                    self.apply(Op::Cast, scalar, &[result])
                }
            }
            _ => return None,
        })
    }
}

impl Machine for Lowering {
    type Word = Id;

    fn constant(&mut self, value: Value) -> Id {
        if !value.scalar.is_complex() {
            return self.arena.constant(value, 1);
        }
        let parts = <[Value; 2]>::from(value.parts()).map(|part| self.arena.constant(part, 1));
        self.apply(Op::Complex, value.scalar, &parts)
    }

    fn apply(&mut self, op: Op, result: Scalar, args: &[Id]) -> Id {
        let (operand, arena) = (self.arena.scalar(args[0]), &mut self.arena);
        let parts = |arena: &Arena, id: Id| arena.as_op::<2>(id, Op::Complex).unwrap_or([id; 2]);
        match op {
            Op::Cast if operand == result => return args[0],
            Op::Complex => {
                // The arena would make one constant of two, so a cast that does nothing keeps the parts apart.
                let real = if arena.op(args[0]) == Op::Const {
                    arena.node(Op::Bitcast, operand.into(), &args[..1])
                } else {
                    args[0]
                };
                return arena.node(op, result.into(), &[real, args[1]]);
            }
            Op::Real | Op::Imag if operand.is_complex() => {
                return parts(arena, args[0])[usize::from(op == Op::Imag)];
            }
            Op::Abs if operand.is_complex() => {
                return arena.node(op, result.into(), &parts(arena, args[0]));
            }
            Op::Pow if operand.is_complex() => {
                return self
                    .refuse("complex powers are not supported")
                    .unwrap_or(args[0]);
            }
            Op::Select if arena.op(args[0]) == Op::Const => {
                return args[if arena.int_value(args[0]) == Some(1) {
                    1
                } else {
                    2
                }];
            }
            Op::Select if result.is_complex() => {
                let (first, second) = (parts(arena, args[1]), parts(arena, args[2]));
                let chosen = [0, 1].map(|at| self.op(op, &[args[0], first[at], second[at]]));
                return self.apply(Op::Complex, result, &chosen);
            }
            Op::LogicAnd | Op::LogicOr => return self.op(crate::rule::View::of(op).op, args),
            Op::Cast if result == Scalar::Bool && !operand.is_complex() => {
                return self.with(Op::Ne, args[0], 0);
            }
            _ => {}
        }
        if let Some(values) = args
            .iter()
            .map(|&arg| arena.value(arg))
            .collect::<Option<Vec<Value>>>()
        {
            return self.constant(eval::apply(op, result, &values));
        }
        let expanded = if op == Op::Select {
            None
        } else {
            derived::expand(self, op, operand, result, args)
        };
        let lowered = expanded.or_else(|| {
            if operand.is_float() {
                self.float(op, operand, args)
            } else {
                self.integer(op, operand, args)
            }
        });
        lowered.unwrap_or_else(|| self.raw(op, result, args))
    }
}
