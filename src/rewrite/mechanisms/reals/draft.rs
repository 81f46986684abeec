//! Float arithmetic as a small tree outside the arena, so that the many forms which are tried leave no nodes behind.

use crate::ir::{Arena, Id, Op, Type, Value};
use crate::rewrite::mechanisms::order;
use crate::rewrite::mechanisms::sum::Factor;
use crate::rewrite::workspace::Workspace;
use std::rc::Rc;

/// What lies beyond this many operations stays whole.
const MOST_OPERATIONS_READ: usize = 48;

#[derive(Clone, Debug)]
pub struct Draft {
    pub shape: Rc<Shape>,
    pub operations: usize,
    /// The node that it was read from.
    pub origin: Option<Id>,
}

/// A summand, and whether it is subtracted.
pub type Term = (Draft, bool);

#[derive(Debug)]
pub enum Shape {
    /// A node that is not looked into.
    Whole,
    Number(f64),
    /// A negation is a sum of one term.
    Sum(Vec<Term>),
    Product(Draft, Draft),
    Quotient(Draft, Draft),
    Root(Draft),
}

impl Draft {
    fn new(shape: Shape, operations: usize) -> Draft {
        Draft {
            shape: Rc::new(shape),
            operations,
            origin: None,
        }
    }

    pub fn number(value: f64) -> Draft {
        Draft::new(Shape::Number(value), 0)
    }

    pub fn sum(terms: Vec<Term>) -> Draft {
        match &terms[..] {
            [] => Draft::number(0.0),
            [(only, false)] => only.clone(),
            _ => {
                let negations = usize::from(terms.iter().all(|&(_, is_subtracted)| is_subtracted));
                let operations = terms
                    .iter()
                    .map(|(term, _)| term.operations + 1)
                    .sum::<usize>()
                    + negations
                    - 1;
                Draft::new(Shape::Sum(terms), operations)
            }
        }
    }

    pub fn times(&self, other: &Draft) -> Draft {
        match (&*self.shape, &*other.shape) {
            (Shape::Number(1.0), _) => other.clone(),
            (_, Shape::Number(1.0)) => self.clone(),
            (_, Shape::Number(-1.0)) => Draft::sum(vec![(self.clone(), true)]),
            (Shape::Root(inner), _) if self.is(other) => inner.clone(),
            (_, Shape::Quotient(one, divisor)) if one.as_number() == Some(1.0) => {
                self.over(divisor)
            }
            (Shape::Quotient(one, divisor), _) if one.as_number() == Some(1.0) => {
                other.over(divisor)
            }
            _ => {
                let second = if self.is(other) { 0 } else { other.operations };
                Draft::new(
                    Shape::Product(self.clone(), other.clone()),
                    self.operations + second + 1,
                )
            }
        }
    }

    pub fn over(&self, other: &Draft) -> Draft {
        if other.as_number() == Some(1.0) {
            return self.clone();
        }
        Draft::new(
            Shape::Quotient(self.clone(), other.clone()),
            self.operations + other.operations + 1,
        )
    }

    pub fn root(&self) -> Draft {
        Draft::new(Shape::Root(self.clone()), self.operations + 1)
    }

    pub fn as_number(&self) -> Option<f64> {
        if let Shape::Number(value) = *self.shape {
            Some(value)
        } else {
            None
        }
    }

    /// Whether the two are known to be one expression.
    pub fn is(&self, other: &Draft) -> bool {
        Rc::ptr_eq(&self.shape, &other.shape)
            || (self.origin.is_some() && self.origin == other.origin)
    }

    pub fn text_as_factor(&self, work: &Workspace) -> String {
        let text = self
            .origin
            .map_or(String::new(), |origin| work.text(origin));
        if text.contains(' ') && !matches!(*self.shape, Shape::Root(_)) {
            format!("({text})")
        } else {
            text
        }
    }

    pub fn read(work: &Workspace, root: Id, opens_shared: bool) -> Draft {
        Reader {
            work,
            root,
            opens_shared,
            operations_left: MOST_OPERATIONS_READ,
        }
        .read(root)
    }

    /// `None` if the type cannot hold one of the numbers.
    pub fn build(&self, arena: &mut Arena, ty: Type) -> Option<Id> {
        if self.origin.is_some() {
            return self.origin;
        }
        let mut apply = |op: Op, operands: &[&Draft]| {
            let operands: Vec<Id> = operands
                .iter()
                .map(|operand| operand.build(arena, ty))
                .collect::<Option<_>>()?;
            Some(arena.apply(op, &operands))
        };
        match &*self.shape {
            Shape::Whole => None,
            Shape::Number(value) => Some(arena.constant(value.value(ty.scalar)?, ty.lanes)),
            Shape::Product(a, b) => apply(Op::Mul, &[a, b]),
            Shape::Quotient(a, b) => apply(Op::Div, &[a, b]),
            Shape::Root(a) => apply(Op::Sqrt, &[a]),
            Shape::Sum(terms) => {
                let built = terms
                    .iter()
                    .map(|(term, is_subtracted)| Some((term.build(arena, ty)?, *is_subtracted)));
                let summands = built.collect::<Option<_>>()?;
                order::join_as_listed(arena, summands)
            }
        }
    }
}

struct Reader<'a> {
    work: &'a Workspace,
    root: Id,
    opens_shared: bool,
    operations_left: usize,
}

impl Reader<'_> {
    fn read(&mut self, id: Id) -> Draft {
        let arena = &self.work.arena;
        let is_open = (id == self.root || self.opens_shared || self.work.uses.count(id) <= 1)
            && (super::OPERATIONS.contains(&arena.op(id)) || arena.op(id) == Op::Sqrt)
            && self.operations_left > 0;
        self.operations_left -= usize::from(is_open);
        let number = arena
            .value(id)
            .map(Value::float)
            .filter(|value| value.is_normal());
        let draft = match (arena.op(id), arena.args(id)) {
            _ if !is_open => number.map_or_else(|| Draft::new(Shape::Whole, 0), Draft::number),
            (Op::Sqrt, &[a]) => self.read(a).root(),
            (op @ (Op::Mul | Op::Div), &[a, b]) => {
                let first = self.read(a);
                let (second, own) = if a == b {
                    (first.clone(), 0)
                } else {
                    (self.read(b), 1)
                };
                let operations = first.operations + own * second.operations + 1;
                Draft::new(
                    if op == Op::Mul {
                        Shape::Product
                    } else {
                        Shape::Quotient
                    }(first, second),
                    operations,
                )
            }
            (op, operands) => {
                let (mut terms, mut operations) = (Vec::new(), 1);
                for (position, &operand) in operands.iter().enumerate() {
                    let (term, is_subtracted) = (
                        self.read(operand),
                        op == Op::Neg || (op == Op::Sub && position == 1),
                    );
                    operations += term.operations;
                    match &*term.shape {
                        Shape::Sum(inner) => terms.extend(
                            inner
                                .iter()
                                .map(|(own, sign)| (own.clone(), sign ^ is_subtracted)),
                        ),
                        _ => terms.push((term, is_subtracted)),
                    }
                }
                Draft::new(Shape::Sum(terms), operations)
            }
        };
        Draft {
            origin: Some(id),
            ..draft
        }
    }
}
