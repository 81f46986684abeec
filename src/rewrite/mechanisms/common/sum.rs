//! A sum of multiples of terms, read from an expression and written back with few operations.
//!
//! `(x + y) * 3 - x - y + 1` is read as `2·x + 2·y + 1`, and written as `(x + y) * 2 + 1`. Unlike a [`Linear`] form,
//! which the analyses use, a `Sum` may be of any length, may be of floats, and knows which parts have other users.
//!
//! Invariant: no node is a term twice, and the sum equals all that was added to it, in the ring of its type.

use super::coefficient::{self, Coefficient};
use super::{Shared, order};
use crate::algebra::chain::{ChainReader, Summand, Summands};
use crate::algebra::linear::Linear;
use crate::ir::{Arena, Id, Op, Type, Value};
use crate::rewrite::workspace::Workspace;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// How many operations with other users one sum may look into.
const MOST_SHARED_OPERATIONS: usize = 48;
/// Past this many terms, a term is looked up in a hash table.
const MOST_SEARCHED_IN_ORDER: usize = 16;
/// How deep `has_term` looks, before it answers "maybe".
const DEEPEST_GLANCE: u32 = 7;

#[derive(Clone, Debug)]
pub struct Sum<C> {
    pub ty: Type,
    /// Each term with its coefficient, in the order in which they came. A coefficient may be zero.
    pub terms: SmallVec<[(Id, C); 8]>,
    pub constant: C,
    /// The operations that were read.
    pub operations: usize,
    /// Whether a sum with other users was left as a term.
    pub has_shared_sum: bool,
    /// Whether a sum inside was multiplied out.
    pub has_scaled_sum: bool,
    shared_operations: usize,
    positions: FxHashMap<Id, usize>,
}

/// How a part counts in the sum that is being read.
#[derive(Clone, Copy)]
struct Weight<C> {
    factor: C,
    /// Whether all between it and the root would die with the root.
    is_under_own: bool,
}

impl<C: Coefficient> Sum<C> {
    pub fn new(ty: Type) -> Sum<C> {
        Sum {
            ty,
            terms: SmallVec::new(),
            constant: C::ZERO,
            operations: 0,
            has_shared_sum: false,
            has_scaled_sum: false,
            shared_operations: 0,
            positions: FxHashMap::default(),
        }
    }

    pub fn of(work: &Workspace, root: Id, shared: Shared) -> Sum<C> {
        let mut sum = Sum::new(work.arena.ty(root));
        sum.read(work, root, C::ONE, shared);
        sum
    }

    /// Adds `factor · root`, term by term.
    pub fn read(&mut self, work: &Workspace, root: Id, factor: C, shared: Shared) {
        self.read_aloud(work, root, factor, shared, |_, _| {});
    }

    /// Like [`Sum::read`], and tells `listener` each multiple that it meets: of a term, or of none for a constant.
    pub fn read_aloud(
        &mut self,
        work: &Workspace,
        root: Id,
        factor: C,
        shared: Shared,
        mut listener: impl FnMut(Option<Id>, C),
    ) {
        let scalar = self.ty.scalar;
        let whole = Weight {
            factor,
            is_under_own: true,
        };
        let mut reader = ChainReader::new(root, whole);
        while let Some((id, weight)) = reader.next_part() {
            let factor = weight.factor;
            let is_own = id == root || (weight.is_under_own && work.uses.count(id) <= 1);
            let is_constant = work.arena.op(id) == Op::Const;
            let may_open_shared =
                shared == Shared::Opened && self.shared_operations < MOST_SHARED_OPERATIONS;

            let split = match C::split(&work.arena, id) {
                Some(split) if is_own || is_constant || may_open_shared => split,
                unopened => {
                    self.has_shared_sum |= unopened.is_some();
                    listener(Some(id), factor);
                    self.add(id, factor);
                    continue;
                }
            };

            if !is_constant {
                self.operations += 1;
                self.shared_operations += usize::from(!is_own);
            }
            self.has_scaled_sum |= split.terms.len() > 1 && !factor.is_unit();
            if split.constant != C::ZERO {
                let constant = split.constant.times(factor, scalar);
                listener(None, constant);
                self.constant = self.constant.plus(constant, scalar);
            }
            reader.open(split.terms.iter().map(|&(part, own)| {
                let weight = Weight {
                    factor: own.times(factor, scalar),
                    is_under_own: is_own,
                };
                (part, weight)
            }));
        }
    }

    /// Adds `factor · term`, without looking into the term.
    pub fn add(&mut self, term: Id, factor: C) {
        match self.position(term) {
            Some(position) => {
                let (_, total) = &mut self.terms[position];
                *total = total.plus(factor, self.ty.scalar);
            }
            None => self.terms.push((term, factor)),
        }
    }

    fn position(&mut self, term: Id) -> Option<usize> {
        if self.terms.len() < MOST_SEARCHED_IN_ORDER {
            return self.terms.iter().position(|&(known, _)| known == term);
        }
        for position in self.positions.len()..self.terms.len() {
            let (known, _) = self.terms[position];
            self.positions.insert(known, position);
        }
        self.positions.get(&term).copied()
    }

    pub fn coefficients(&self) -> impl Iterator<Item = C> + Clone {
        self.terms.iter().map(|&(_, factor)| factor)
    }

    /// Multiplies the whole sum by `factor`.
    pub fn scale(&mut self, factor: C) {
        let scalar = self.ty.scalar;
        for (_, own) in &mut self.terms {
            *own = own.times(factor, scalar);
        }
        self.constant = self.constant.times(factor, scalar);
    }

    /// The fewest operations that [`Sum::write`] can need.
    pub fn least_operations(&self) -> usize {
        let mut factors = self.coefficients().filter(|&factor| factor != C::ZERO);
        let summands = factors.clone().count() + usize::from(self.constant != C::ZERO);
        let has_product = factors.any(|factor| !factor.is_unit());
        summands.saturating_sub(1) + usize::from(has_product)
    }

    /// The sum as an expression. Terms whose coefficients have one magnitude share a multiplication.
    /// It is `None` if the type cannot hold a coefficient.
    pub fn write(&self, work: &mut Workspace) -> Option<Id> {
        let scalar = self.ty.scalar;
        let mut terms = SmallVec::<[(Id, C); 8]>::from_slice(&self.terms);
        terms.retain(|(_, factor)| *factor != C::ZERO);
        terms.sort_by_key(|&(_, factor)| factor.magnitude(scalar).key());

        // With nothing to subtract from, one product takes the sign in: `x * -3` and not `-(x * 3)`.
        let are_all_negative = terms.iter().all(|&(_, factor)| factor.is_negative(scalar));
        let mut needs_added_term = are_all_negative && self.constant == C::ZERO;

        let mut summands = Summands::new();
        for group in terms.chunk_by(|(_, a), (_, b)| a.magnitude(scalar) == b.magnitude(scalar)) {
            let mut factor = group[0].1.magnitude(scalar);
            let mut is_subtracted =
                factor != C::ONE && group.iter().all(|&(_, own)| own.is_negative(scalar));
            let members = group.iter().map(|&(term, own)| Summand {
                term,
                is_subtracted: own.is_negative(scalar) != is_subtracted,
            });
            if factor == C::ONE {
                summands.extend(members);
                continue;
            }

            let inner = order::join(&mut work.arena, members.collect())?;
            if is_subtracted && needs_added_term {
                factor = factor.negated(scalar);
                is_subtracted = false;
                needs_added_term = false;
            }
            summands.push(Summand {
                term: multiple(work, inner, factor.value(scalar)?),
                is_subtracted,
            });
        }

        if self.constant != C::ZERO || summands.is_empty() {
            let has_added_term = summands.iter().any(|summand| !summand.is_subtracted);
            summands.push(self.constant_summand(work, has_added_term)?);
        }
        order::join(&mut work.arena, summands)
    }

    /// A negative constant is subtracted, if there is something to subtract it from.
    fn constant_summand(&self, work: &mut Workspace, has_added_term: bool) -> Option<Summand> {
        let scalar = self.ty.scalar;
        let is_subtracted = has_added_term && self.constant.is_negative(scalar);
        let constant = if is_subtracted {
            self.constant.negated(scalar)
        } else {
            // Adding zero turns -0.0 into 0.0.
            self.constant.plus(C::ZERO, scalar)
        };
        let term = work.arena.constant(constant.value(scalar)?, self.ty.lanes);
        Some(Summand {
            term,
            is_subtracted,
        })
    }
}

/// `term · factor`, as the shift that is in use already if there is one.
fn multiple(work: &mut Workspace, term: Id, factor: Value) -> Id {
    let ty = work.arena.ty(term);
    if ty.scalar.is_int() && factor.bits.is_power_of_two() {
        let count = work.arena.int(ty, factor.bits.trailing_zeros().into());
        if let Some(shift) = work.arena.find(Op::Shl, ty, &[term, count])
            && work.uses.count(shift) > 0
        {
            return shift;
        }
    }
    let factor = work.arena.constant(factor, ty.lanes);
    work.arena.node(Op::Mul, ty, &[term, factor])
}

/// `linear` modulo the width of `ty`, as an expression. A term of another integer type is converted.
pub fn write_linear(work: &mut Workspace, linear: &Linear, ty: Type) -> Option<Id> {
    let mut sum = Sum::new(ty);
    for &(term, factor) in &linear.terms {
        let term = work.arena.cast(term, ty.scalar);
        sum.add(term, coefficient::wrapped(factor, ty.scalar));
    }
    sum.constant = coefficient::wrapped(linear.constant, ty.scalar);
    sum.write(work)
}

/// Whether a term of the integer sum `root` may pass `test`. It is far quicker than reading the sum.
pub fn has_term(arena: &Arena, root: Id, test: fn(&Arena, Id) -> bool) -> bool {
    arena.scalar(root).is_machine_int() && has_term_within(arena, root, test, DEEPEST_GLANCE)
}

fn has_term_within(arena: &Arena, id: Id, test: fn(&Arena, Id) -> bool, depth: u32) -> bool {
    match arena.op(id) {
        Op::Const | Op::Var => false,
        Op::Add | Op::Sub | Op::Neg | Op::Not | Op::Mul | Op::Shl | Op::Cast => {
            let is_under = |&operand: &Id| has_term_within(arena, operand, test, depth - 1);
            depth == 0 || arena.args(id).iter().any(is_under)
        }
        _ => test(arena, id),
    }
}
