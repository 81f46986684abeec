//! Flattening: reads a tree of one associative operation as the list of its operands.
//!
//! Such a tree is a *chain*, and its inner nodes are *links*. `(a & b) & (c & d)` has three links and the operands
//! `a, b, c, d`. On the way down, each part carries a *weight*, which says how it counts in the whole: a sign in a sum,
//! an exponent in a product. So `a - (b - c)` is `+a, -b, +c`, and `a / (b / c)` is `a¹, b⁻¹, c¹`.
//!
//! Invariant: the operands that have been read and the parts that are pending, each with its weight, together equal
//! the root. So the caller may treat any link as an operand, as it does with one that has other users.
//!
//! Operands come left to right. The reader keeps its own stack, so a chain may be of any depth.

use crate::ir::{Arena, Id, Op};
use smallvec::SmallVec;

pub type Operands = SmallVec<[Id; 8]>;
pub type Summands = SmallVec<[Summand; 8]>;

/// A term of a sum, with its sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Summand {
    pub term: Id,
    pub is_subtracted: bool,
}

/// Hands out the parts of a chain, each with its weight. The caller [opens](ChainReader::open) those that are links.
pub struct ChainReader<Weight> {
    /// The leftmost part is last.
    pending: SmallVec<[(Id, Weight); 8]>,
}

impl<Weight> ChainReader<Weight> {
    #[inline]
    pub fn new(root: Id, weight: Weight) -> Self {
        let mut pending = SmallVec::new();
        pending.push((root, weight));
        ChainReader { pending }
    }

    /// The leftmost part that has not been read.
    #[inline]
    pub fn next_part(&mut self) -> Option<(Id, Weight)> {
        self.pending.pop()
    }

    /// Replaces the part that was just read by `parts`, which are given left to right.
    #[inline]
    pub fn open<Parts>(&mut self, parts: Parts)
    where
        Parts: IntoIterator<Item = (Id, Weight), IntoIter: DoubleEndedIterator>,
    {
        for part in parts.into_iter().rev() {
            self.pending.push(part);
        }
    }
}

/// The operands of the chain at `root`. It is `root` alone if that is no link.
pub fn operands(arena: &Arena, root: Id, is_link: impl Fn(Id) -> bool) -> Operands {
    let mut operands = Operands::new();
    let mut reader = ChainReader::new(root, ());
    while let Some((id, ())) = reader.next_part() {
        if is_link(id) {
            reader.open(arena.args(id).iter().map(|&arg| (arg, ())));
        } else {
            operands.push(id);
        }
    }
    operands
}

/// Like [`operands`], for links with two operands of which some may be subtractions.
pub fn summands(arena: &Arena, root: Id, is_link: impl Fn(Id) -> bool) -> Summands {
    let mut summands = Summands::new();
    let mut reader = ChainReader::new(root, false);
    while let Some((term, is_subtracted)) = reader.next_part() {
        match *arena.args(term) {
            [left, right] if is_link(term) => {
                let flips_right = arena.op(term) == Op::Sub;
                reader.open([(left, is_subtracted), (right, is_subtracted ^ flips_right)]);
            }
            _ => summands.push(Summand {
                term,
                is_subtracted,
            }),
        }
    }
    summands
}

/// The chain `((a op b) op c) op …`. `None` if there are no operands.
pub fn join(arena: &mut Arena, op: Op, operands: impl IntoIterator<Item = Id>) -> Option<Id> {
    operands
        .into_iter()
        .reduce(|chain, operand| arena.apply(op, &[chain, operand]))
}

/// The sum of `summands`, left to right. The first that is added moves to the front, which spares a negation:
/// `-a, +b, +c` gives `b - a + c`. `None` if there are no summands.
pub fn join_summands(arena: &mut Arena, mut summands: Summands) -> Option<Id> {
    if let Some(first_added) = summands.iter().position(|summand| !summand.is_subtracted) {
        summands[..=first_added].rotate_right(1);
    }

    let (first, rest) = summands.split_first()?;
    let mut sum = first.term;
    if first.is_subtracted {
        sum = arena.apply(Op::Neg, &[sum]);
    }
    for summand in rest {
        let op = if summand.is_subtracted {
            Op::Sub
        } else {
            Op::Add
        };
        sum = arena.apply(op, &[sum, summand.term]);
    }
    Some(sum)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::Scalar;

    fn variables(arena: &mut Arena) -> [Id; 3] {
        ["a", "b", "c"].map(|name| arena.variable(name, Scalar::I32.into()))
    }

    #[test]
    fn operands_come_left_to_right_and_stop_where_the_caller_says() {
        let mut arena = Arena::default();
        let [a, b, c] = variables(&mut arena);
        let inner = arena.apply(Op::And, &[b, c]);
        let root = arena.apply(Op::And, &[a, inner]);

        let all = operands(&arena, root, |id| arena.op(id) == Op::And);
        assert_eq!(all[..], [a, b, c]);
        let outermost = operands(&arena, root, |id| id == root);
        assert_eq!(outermost[..], [a, inner]);
    }

    #[test]
    fn a_term_that_is_subtracted_twice_is_added() {
        let mut arena = Arena::default();
        let [a, b, c] = variables(&mut arena);
        let inner = arena.apply(Op::Sub, &[b, c]);
        let root = arena.apply(Op::Sub, &[a, inner]);

        let read = summands(&arena, root, |id| arena.op(id) == Op::Sub);
        let joined = join_summands(&mut arena, read);

        let difference = arena.apply(Op::Sub, &[a, b]);
        assert_eq!(joined, Some(arena.apply(Op::Add, &[difference, c])));
    }
}
