//! Concrete evaluation at a few fixed inputs, to refute a claim before anyone tries to prove it.
//!
//! Most questions that the optimizer asks have the answer no, and one input shows that sooner than any reasoning.
//! If `a + 1 < b` holds at one sample and fails at another, then no analysis can decide it, and none need be run.
//!
//! Invariant: samples only ever spare a search or refuse a rewrite. They never justify one, so they cannot make a
//! result wrong.

use crate::algebra::linear::Linear;
use crate::eval::batch::{self, Column, number};
use crate::eval::{self, inputs};
use crate::ir::{Arena, Id, Op, Scalar};

const COUNT: usize = inputs::SAMPLE_COUNT;
const MOST_OPERANDS: usize = 3;
/// Room for this many nodes is made at once.
const USUAL_NODES: usize = 128;

/// A node's value at each input, as the batch evaluator holds it.
type Words = [i64; COUNT];

/// A set of the inputs, with a bit for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InputSet(u8);

impl InputSet {
    pub const ALL: InputSet = InputSet(u8::MAX);
    pub const NONE: InputSet = InputSet(0);

    /// The inputs, by number, at which `holds` does.
    #[inline]
    fn of(holds: impl Fn(usize) -> bool) -> InputSet {
        let mut bits = 0;
        for input in 0..COUNT {
            bits |= u8::from(holds(input)) << input;
        }
        InputSet(bits)
    }

    pub fn intersection(self, other: InputSet) -> InputSet {
        InputSet(self.0 & other.0)
    }

    pub fn complement(self) -> InputSet {
        InputSet(!self.0)
    }

    pub fn overlaps(self, other: InputSet) -> bool {
        self.0 & other.0 != 0
    }

    fn contains(self, input: usize) -> bool {
        self.0 >> input & 1 == 1
    }

    fn first(self) -> Option<usize> {
        (self != InputSet::NONE).then_some(self.0.trailing_zeros() as usize)
    }
}

/// The ways in which one value was seen to compare with another.
#[derive(Clone, Copy, Default)]
pub struct Orders {
    pub below: bool,
    pub equal: bool,
    pub above: bool,
}

impl Orders {
    fn between<T: Ord>(a: &[T; COUNT], b: &[T; COUNT], among: InputSet) -> Orders {
        let below = InputSet::of(|input| a[input] < b[input]);
        let above = InputSet::of(|input| a[input] > b[input]);
        let equal = below.complement().intersection(above.complement());
        Orders {
            below: below.overlaps(among),
            equal: equal.overlaps(among),
            above: above.overlaps(among),
        }
    }
}

/// The values of the nodes at each input. They are computed when they are first asked for.
#[derive(Clone, Debug, Default)]
pub struct Samples {
    /// By node. `None` for one that is no integer or `bool`, or that depends on a float, a vector or a loop.
    words: Vec<Option<Words>>,
}

impl Samples {
    /// The inputs at which the value of `id` passes `test`; `None` if it has no samples.
    pub fn inputs_where(
        &mut self,
        arena: &Arena,
        id: Id,
        test: impl Fn(i128) -> bool,
    ) -> Option<InputSet> {
        let scalar = arena.scalar(id);
        let words = self.words_of(arena, id)?;
        Some(InputSet::of(|input| test(number(words[input], scalar))))
    }

    /// Whether `id` has two different values `among` these inputs.
    pub fn varies(&mut self, arena: &Arena, id: Id, among: InputSet) -> bool {
        let (Some(words), Some(first)) = (self.words_of(arena, id), among.first()) else {
            return false;
        };
        (first + 1..COUNT).any(|input| among.contains(input) && words[input] != words[first])
    }

    /// How `a` compares with `b` `among` these inputs. Nothing is seen if either has no samples.
    pub fn orders(&mut self, arena: &Arena, a: Id, b: Id, among: InputSet) -> Orders {
        self.evaluate_up_to(arena, a.max(b));
        let (Some(of_a), Some(of_b)) = (&self.words[a.index()], &self.words[b.index()]) else {
            return Orders::default();
        };
        let a_type = arena.scalar(a);
        let b_type = arena.scalar(b);
        // Every word but a `u64`'s is the number that it stands for, and words are quicker to compare.
        if a_type != Scalar::U64 && b_type != Scalar::U64 {
            return Orders::between(of_a, of_b, among);
        }
        let of_a = of_a.map(|word| number(word, a_type));
        let of_b = of_b.map(|word| number(word, b_type));
        Orders::between(&of_a, &of_b, among)
    }

    /// The inputs at which `sum` is less than `least`; `None` if a term has no samples.
    pub fn inputs_below(&mut self, arena: &Arena, sum: &Linear, least: i128) -> Option<InputSet> {
        let mut totals = [sum.constant; COUNT];
        for &(term, factor) in &sum.terms {
            let words = self.words_of(arena, term)?;
            // A product of two 64-bit numbers is one instruction.
            let factor = i128::from(i64::try_from(factor).ok()?);
            if arena.scalar(term) == Scalar::U64 {
                add_multiples(&mut totals, factor, words.map(|word| word as u64));
            } else {
                add_multiples(&mut totals, factor, *words);
            }
        }
        Some(InputSet::of(|input| totals[input] < least))
    }

    /// The inputs at which the operation `id` wraps; `None` if it has no samples.
    pub fn inputs_that_wrap(&mut self, arena: &Arena, id: Id) -> Option<InputSet> {
        self.evaluate_up_to(arena, id);
        let result = self.column(arena, id)?;
        let first = self.column(arena, *arena.args(id).first()?)?;
        let last = self.column(arena, *arena.args(id).last()?)?;

        let op = arena.op(id);
        Some(InputSet::of(|input| {
            let at_input = |column: Column| number(column.values[input], column.scalar);
            let exact = match op {
                Op::Add => Some(at_input(first) + at_input(last)),
                Op::Sub => Some(at_input(first) - at_input(last)),
                _ => eval::exact(op, at_input(first), at_input(last)),
            };
            exact != Some(at_input(result))
        }))
    }

    #[inline]
    fn words_of(&mut self, arena: &Arena, id: Id) -> Option<&Words> {
        self.evaluate_up_to(arena, id);
        self.words[id.index()].as_ref()
    }

    /// The values of a node that has been evaluated.
    #[inline]
    fn column(&self, arena: &Arena, id: Id) -> Option<Column<'_>> {
        Some(Column {
            scalar: arena.scalar(id),
            values: self.words[id.index()].as_ref()?,
        })
    }

    #[inline]
    fn evaluate_up_to(&mut self, arena: &Arena, id: Id) {
        if id.index() >= self.words.len() {
            self.evaluate_new_nodes(arena, id);
        }
    }

    /// Operands have smaller ids than their users, so going by id finds them ready.
    fn evaluate_new_nodes(&mut self, arena: &Arena, last: Id) {
        if self.words.is_empty() {
            self.words.reserve(USUAL_NODES);
        }
        for id in arena
            .ids_from(self.words.len())
            .take_while(|&id| id <= last)
        {
            self.words.push(self.evaluate(arena, id));
        }
    }

    fn evaluate(&self, arena: &Arena, id: Id) -> Option<Words> {
        let node = &arena[id];
        let scalar = node.ty.scalar;
        let is_integer = scalar.is_machine_int() || scalar == Scalar::Bool;
        if node.ty.lanes != 1 || !is_integer {
            return None;
        }

        match node.op {
            Op::Const => Some([arena.int_value(id)? as i64; COUNT]),
            Op::Var => Some(inputs::sample_words(node.detail, scalar)),
            op if op.needs_only_operands() => self.evaluate_operation(arena, id),
            _ => None,
        }
    }

    fn evaluate_operation(&self, arena: &Arena, id: Id) -> Option<Words> {
        let args = arena.args(id);
        if args.len() > MOST_OPERANDS {
            return None;
        }
        let mut operands = [self.column(arena, *args.first()?)?; MOST_OPERANDS];
        for position in 1..args.len() {
            operands[position] = self.column(arena, args[position])?;
        }

        let mut words = [0; COUNT];
        batch::apply(
            arena.op(id),
            arena.scalar(id),
            &operands[..args.len()],
            &mut words,
        );
        Some(words)
    }
}

#[inline]
fn add_multiples(totals: &mut [i128; COUNT], factor: i128, values: [impl Into<i128>; COUNT]) {
    for (total, value) in totals.iter_mut().zip(values) {
        *total += factor * value.into();
    }
}
