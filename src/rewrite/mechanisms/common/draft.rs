//! Arithmetic as a small tree outside the arena, so that the many forms which are tried leave no nodes behind.
//!
//! Each draft knows its number of operations, which is all that a search for the cheapest form needs.

use super::Shared;
use super::polynomial::{Effort, Ring};
use crate::algebra::chain::{self, Summand, Summands};
use crate::ir::{Arena, Id, Ids, Op, Type};
use crate::rewrite::explain::sentence::operand_text;
use crate::rewrite::workspace::Workspace;
use std::rc::Rc;

/// A power with a larger exponent stays whole.
const HIGHEST_EXPONENT: i64 = 64;

#[derive(Clone, Debug)]
pub struct Draft<C> {
    pub shape: Rc<Shape<C>>,
    pub operations: usize,
    /// The node that it was read from.
    pub origin: Option<Id>,
}

#[derive(Debug)]
pub enum Shape<C> {
    /// A node that is not looked into.
    Whole,
    Number(C),
    /// A negation is a sum of one term.
    Sum(Vec<Term<C>>),
    Product(Draft<C>, Draft<C>),
    Quotient(Draft<C>, Draft<C>),
    Root(Draft<C>),
    /// Only a draft that was read has one. Its exponent is at least 2.
    Power(Draft<C>, u32),
}

#[derive(Clone, Debug)]
pub struct Term<C> {
    pub draft: Draft<C>,
    pub is_subtracted: bool,
}

impl<C: Ring> Term<C> {
    pub fn sign(&self) -> C {
        if self.is_subtracted {
            C::MINUS_ONE
        } else {
            C::ONE
        }
    }
}

impl<C: Ring> Draft<C> {
    fn new(shape: Shape<C>, operations: usize) -> Self {
        Draft {
            shape: Rc::new(shape),
            operations,
            origin: None,
        }
    }

    pub fn number(value: C) -> Self {
        Draft::new(Shape::Number(value), 0)
    }

    pub fn into_term(self, is_subtracted: bool) -> Term<C> {
        Term {
            draft: self,
            is_subtracted,
        }
    }

    pub fn sum(terms: Vec<Term<C>>) -> Self {
        match &terms[..] {
            [] => return Draft::number(C::ZERO),
            [only] if !only.is_subtracted => return only.draft.clone(),
            _ => {}
        }
        let inside: usize = terms.iter().map(|term| term.draft.operations).sum();
        let needs_negation = terms.iter().all(|term| term.is_subtracted);
        let operations = inside + terms.len() - 1 + usize::from(needs_negation);
        Draft::new(Shape::Sum(terms), operations)
    }

    /// The product, with no operation spent on a 1.
    pub fn times(&self, other: &Self) -> Self {
        match (&*self.shape, &*other.shape) {
            _ if self.is_number(C::ONE) => other.clone(),
            _ if other.is_number(C::ONE) => self.clone(),
            _ if other.is_number(C::MINUS_ONE) => Draft::sum(vec![self.clone().into_term(true)]),
            (Shape::Root(square), _) if self.is(other) => square.clone(),
            (_, Shape::Quotient(above, below)) if above.is_number(C::ONE) => self.over(below),
            (Shape::Quotient(above, below), _) if above.is_number(C::ONE) => other.over(below),
            _ => self.joined(other, Shape::Product),
        }
    }

    /// One operation on two drafts. An operand that stands twice is computed once.
    fn joined(&self, other: &Self, shape: fn(Self, Self) -> Shape<C>) -> Self {
        let second = if self.is(other) { 0 } else { other.operations };
        let operations = self.operations + second + 1;
        Draft::new(shape(self.clone(), other.clone()), operations)
    }

    pub fn over(&self, other: &Self) -> Self {
        if other.is_number(C::ONE) {
            return self.clone();
        }
        let operations = self.operations + other.operations + 1;
        Draft::new(Shape::Quotient(self.clone(), other.clone()), operations)
    }

    pub fn root(&self) -> Self {
        Draft::new(Shape::Root(self.clone()), self.operations + 1)
    }

    pub fn as_number(&self) -> Option<C> {
        match *self.shape {
            Shape::Number(value) => Some(value),
            _ => None,
        }
    }

    fn is_number(&self, value: C) -> bool {
        self.as_number() == Some(value)
    }

    /// Whether the two are known to be one expression.
    pub fn is(&self, other: &Self) -> bool {
        let has_same_origin = self.origin.is_some() && self.origin == other.origin;
        has_same_origin || Rc::ptr_eq(&self.shape, &other.shape)
    }

    /// The text of a draft that was read from the arena, in brackets if a product needs them.
    pub fn text_as_factor(&self, work: &Workspace) -> String {
        self.origin
            .map(|id| operand_text(work, id))
            .unwrap_or_default()
    }

    pub fn read(work: &Workspace, root: Id, shared: Shared, effort: Effort) -> Self {
        let mut reader = Reader {
            work,
            root,
            shared,
            operations_left: effort.most_operations_read(),
        };
        reader.read(root)
    }

    /// The draft as a node. `None` if the type cannot hold one of the numbers.
    pub fn build(&self, arena: &mut Arena, ty: Type) -> Option<Id> {
        if self.origin.is_some() {
            return self.origin;
        }
        let mut apply = |op: Op, operands: &[&Self]| {
            let mut args = Ids::new();
            for operand in operands {
                args.push(operand.build(arena, ty)?);
            }
            Some(arena.apply(op, &args))
        };
        match &*self.shape {
            Shape::Whole | Shape::Power(..) => None,
            Shape::Number(value) => Some(arena.constant(value.value(ty.scalar)?, ty.lanes)),
            Shape::Product(a, b) => apply(Op::Mul, &[a, b]),
            Shape::Quotient(a, b) => apply(Op::Div, &[a, b]),
            Shape::Root(a) => apply(Op::Sqrt, &[a]),
            Shape::Sum(terms) => {
                let mut summands = Summands::new();
                for term in terms {
                    summands.push(Summand {
                        term: term.draft.build(arena, ty)?,
                        is_subtracted: term.is_subtracted,
                    });
                }
                chain::join_summands(arena, summands)
            }
        }
    }
}

/// Whether a draft can look into `id`.
pub fn is_arithmetic<C: Ring>(arena: &Arena, id: Id) -> bool {
    match arena.op(id) {
        Op::Pow => whole_exponent::<C>(arena, id).is_some(),
        op => C::OPERATIONS.contains(&op),
    }
}

/// The exponent of the power `id`, if that is a product of a few equal factors.
pub fn whole_exponent<C: Ring>(arena: &Arena, id: Id) -> Option<u32> {
    let [_, exponent] = arena.as_op(id, Op::Pow)?;
    let exponent = C::of_constant(arena.value(exponent)?)?.as_whole()?;
    (2..=HIGHEST_EXPONENT)
        .contains(&exponent)
        .then_some(exponent as u32)
}

struct Reader<'a> {
    work: &'a Workspace,
    root: Id,
    shared: Shared,
    operations_left: usize,
}

impl Reader<'_> {
    fn read<C: Ring>(&mut self, id: Id) -> Draft<C> {
        let mut draft = if self.may_open::<C>(id) {
            self.operations_left -= 1;
            self.open(id)
        } else {
            match self.work.arena.value(id).and_then(C::of_constant) {
                Some(number) => Draft::number(number),
                None => Draft::new(Shape::Whole, 0),
            }
        };
        draft.origin = Some(id);
        draft
    }

    fn may_open<C: Ring>(&self, id: Id) -> bool {
        let is_own = id == self.root || self.work.uses.count(id) <= 1;
        is_arithmetic::<C>(&self.work.arena, id)
            && (is_own || self.shared == Shared::Opened)
            && self.operations_left > 0
    }

    fn open<C: Ring>(&mut self, id: Id) -> Draft<C> {
        let arena = &self.work.arena;
        match (arena.op(id), arena.args(id)) {
            (Op::Pow, &[base, _]) => {
                let exponent = whole_exponent::<C>(arena, id).expect("only such a power is opened");
                let base: Draft<C> = self.read(base);
                let operations = base.operations + 1;
                Draft::new(Shape::Power(base, exponent), operations)
            }
            (Op::Sqrt, &[a]) => self.read(a).root(),
            (op @ (Op::Mul | Op::Div), &[a, b]) => {
                let first = self.read(a);
                let second = if a == b { first.clone() } else { self.read(b) };
                match op {
                    Op::Mul => first.joined(&second, Shape::Product),
                    _ => first.joined(&second, Shape::Quotient),
                }
            }
            (op, operands) => self.open_sum(op, operands),
        }
    }

    /// An addition, a subtraction or a negation, with the sums under it spliced in.
    fn open_sum<C: Ring>(&mut self, op: Op, operands: &[Id]) -> Draft<C> {
        let mut terms = Vec::new();
        let mut operations = 1;
        for (position, &operand) in operands.iter().enumerate() {
            let is_subtracted = op == Op::Neg || (op == Op::Sub && position == 1);
            let draft: Draft<C> = self.read(operand);
            operations += draft.operations;
            let Shape::Sum(inner) = &*draft.shape else {
                terms.push(draft.into_term(is_subtracted));
                continue;
            };
            for term in inner {
                let is_subtracted = term.is_subtracted != is_subtracted;
                terms.push(term.draft.clone().into_term(is_subtracted));
            }
        }
        Draft::new(Shape::Sum(terms), operations)
    }
}
