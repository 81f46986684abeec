//! Scalar evolution: an integer of a loop as a *chain of recurrences*, the notation of `:loop`.
//!
//! `{a, +, b}` is `a` in the first iteration and grows by `b` in each later one, and in `{a, +, b, +, c}` that step
//! grows by `c`. A phi of the header that each iteration adds to is a *basic* induction variable. Sums and products of
//! chains are chains, which gives the *derived* ones: with `i = {0, +, 1}`, `a + i * k` is `{a, +, k}`.
//!
//! Invariant: each term of a chain is an expression that can be computed before the loop, and cannot fail there. All
//! of this is exact in arithmetic that wraps.

use crate::eval::{fold_all, rebuild};
use crate::ir::{Arena, Id, Ids, Op};
use crate::program::block::{BlockId, Var};
use crate::program::function::Function;
use crate::program::graph::{LoopId, Shape};
use crate::program::ssa::Definitions;
use rustc_hash::FxHashMap;

/// The start, the step, the step's step, and so on. A value that does not change has only a start.
pub type Chain = Ids;

/// The most terms of a chain: enough for a sum of squares.
const LONGEST_CHAIN: usize = 4;
/// How many operations deep a value is followed.
const DEEPEST: usize = 48;

/// The chains of one loop, which has one way in and one latch.
pub struct Evolution<'a> {
    shape: &'a Shape,
    id: LoopId,
    pub entrance: BlockId,
    pub latch: BlockId,
    chains: FxHashMap<Id, Option<Chain>>,
}

/// `a + b`, with what is obvious left out.
pub fn plus(arena: &mut Arena, a: Id, b: Id) -> Id {
    match (arena.int_value(a), arena.int_value(b)) {
        (Some(first), Some(second)) => arena.int(arena.ty(a), first + second),
        (Some(0), _) => b,
        (_, Some(0)) => a,
        (Some(_), _) => arena.apply(Op::Add, &[b, a]),
        _ => arena.apply(Op::Add, &[a, b]),
    }
}

/// `a * b`, with what is obvious left out.
pub fn times(arena: &mut Arena, a: Id, b: Id) -> Id {
    match (arena.int_value(a), arena.int_value(b)) {
        (Some(first), Some(second)) => arena.int(arena.ty(a), first.wrapping_mul(second)),
        (Some(0), _) | (_, Some(1)) => a,
        (_, Some(0)) | (Some(1), _) => b,
        (Some(_), _) => arena.apply(Op::Mul, &[b, a]),
        _ => arena.apply(Op::Mul, &[a, b]),
    }
}

fn sum(arena: &mut Arena, one: &Chain, other: &Chain) -> Chain {
    let mut terms = if one.len() >= other.len() {
        one.clone()
    } else {
        other.clone()
    };
    for position in 0..one.len().min(other.len()) {
        terms[position] = plus(arena, one[position], other[position]);
    }
    terms
}

fn scaled(arena: &mut Arena, chain: &Chain, factor: Id) -> Chain {
    chain
        .iter()
        .map(|&term| times(arena, term, factor))
        .collect()
}

fn negated(arena: &mut Arena, chain: &Chain) -> Chain {
    let minus_one = arena.int(arena.ty(chain[0]), -1);
    scaled(arena, chain, minus_one)
}

/// The product, by the rule for differences: the step of `f * g` is `f * step(g) + step(f) * (g + step(g))`.
fn product(arena: &mut Arena, one: &Chain, other: &Chain) -> Chain {
    if let [factor] = other[..] {
        return scaled(arena, one, factor);
    }
    if let [factor] = one[..] {
        return scaled(arena, other, factor);
    }
    let own_step = Chain::from_slice(&one[1..]);
    let other_step = Chain::from_slice(&other[1..]);
    let other_next = sum(arena, other, &other_step);
    let first = product(arena, one, &other_step);
    let second = product(arena, &own_step, &other_next);
    let mut terms = sum(arena, &first, &second);
    terms.insert(0, times(arena, one[0], other[0]));
    terms
}

impl<'a> Evolution<'a> {
    pub fn of(shape: &'a Shape, id: LoopId) -> Option<Evolution<'a>> {
        let [entrance] = shape.loops.entrances(id, &shape.graph)[..] else {
            return None;
        };
        let [latch] = shape.loops[id].latches[..] else {
            return None;
        };
        Some(Evolution {
            shape,
            id,
            entrance,
            latch,
            chains: FxHashMap::default(),
        })
    }

    /// Whether `variable` gets its value outside the loop.
    pub fn is_invariant(&self, definitions: &Definitions, variable: Var) -> bool {
        !self
            .shape
            .loops
            .contains(self.id, definitions.home(variable))
    }

    pub fn chain(
        &mut self,
        function: &mut Function,
        definitions: &Definitions,
        id: Id,
    ) -> Option<Chain> {
        self.chain_at(function, definitions, id, 0)
    }

    /// `{0, +, k}<B1>`.
    pub fn text(&self, function: &Function, chain: &Chain) -> String {
        let terms: Vec<String> = chain.iter().map(|&term| function.show(term)).collect();
        format!(
            "{{{}}}<{}>",
            terms.join(", +, "),
            function.label(self.shape.loops[self.id].header)
        )
    }

    fn chain_at(
        &mut self,
        function: &mut Function,
        definitions: &Definitions,
        id: Id,
        depth: usize,
    ) -> Option<Chain> {
        if let Some(known) = self.chains.get(&id) {
            return known.clone();
        }
        if depth > DEEPEST || function.arena.ty(id).lanes != 1 || function.operation_can_fail(id) {
            return None;
        }
        // A value that turns out to depend on itself finds this, and so has no chain.
        self.chains.insert(id, None);
        let chain = if function.is_variable(id) {
            self.chain_of_variable(function, definitions, id, depth + 1)
        } else {
            self.chain_of_operation(function, definitions, id, depth + 1)
        };
        let chain = chain.filter(|chain| chain.len() <= LONGEST_CHAIN);
        self.chains.insert(id, chain.clone());
        chain
    }

    fn chain_of_variable(
        &mut self,
        function: &mut Function,
        definitions: &Definitions,
        variable: Var,
        depth: usize,
    ) -> Option<Chain> {
        if self.is_invariant(definitions, variable) {
            return Some(Chain::from_slice(&[literal_or_itself(
                function,
                definitions,
                variable,
            )]));
        }
        if let Some(value) = definitions.value(function, variable) {
            return self.chain_at(function, definitions, value, depth);
        }
        let phi = definitions.phi(function, variable)?;
        if definitions.home(variable) != self.shape.loops[self.id].header
            || !function.arena.scalar(variable).is_machine_int()
        {
            return None;
        }
        let start = literal_or_itself(function, definitions, *phi.inputs.get(&self.entrance)?);
        let next = *phi.inputs.get(&self.latch)?;
        let mut terms = Chain::from_slice(&[start]);
        for Addend { term, is_negated } in
            self.addends_beside(function, definitions, next, variable)?
        {
            let mut own = self.chain_at(function, definitions, term, depth)?;
            if is_negated {
                own = negated(&mut function.arena, &own);
            }
            own.insert(0, function.arena.int(function.arena.ty(start), 0));
            terms = sum(&mut function.arena, &terms, &own);
        }
        Some(terms)
    }

    fn chain_of_operation(
        &mut self,
        function: &mut Function,
        definitions: &Definitions,
        id: Id,
        depth: usize,
    ) -> Option<Chain> {
        let mut operands = Vec::new();
        for arg in function.arena.operands(id) {
            operands.push(self.chain_at(function, definitions, arg, depth)?);
        }
        let arena = &mut function.arena;
        if operands.iter().all(|chain| chain.len() == 1) {
            let starts: Ids = operands.iter().map(|chain| chain[0]).collect();
            let rebuilt = rebuild(arena, id, &starts);
            let is_integer = arena.scalar(id).is_machine_int();
            return Some(Chain::from_slice(&[if is_integer {
                fold_all(arena, rebuilt)
            } else {
                rebuilt
            }]));
        }
        if !arena.scalar(id).is_machine_int() {
            return None;
        }
        match (arena.op(id), &operands[..]) {
            (Op::Add, [one, other]) => Some(sum(arena, one, other)),
            (Op::Sub, [one, other]) => {
                let opposite = negated(arena, other);
                Some(sum(arena, one, &opposite))
            }
            (Op::Neg, [only]) => Some(negated(arena, only)),
            (Op::Mul, [one, other]) => Some(product(arena, one, other)),
            (Op::Shl, [value, count]) if count.len() == 1 => {
                let shift = arena
                    .int_value(count[0])?
                    .rem_euclid(arena.scalar(id).bits().into());
                let factor = arena.int(arena.ty(id), 1 << shift);
                Some(scaled(arena, value, factor))
            }
            _ => None,
        }
    }

    /// The other terms of the sum `next`, if it has `phi` as one term: `phi + a - b` gives `a`, and `b` negated.
    fn addends_beside(
        &self,
        function: &Function,
        definitions: &Definitions,
        next: Id,
        phi: Var,
    ) -> Option<Vec<Addend>> {
        let arena = &function.arena;
        let mut addends = Vec::new();
        let mut pending = vec![Addend {
            term: next,
            is_negated: false,
        }];
        let mut looked_at = 0;
        while let Some(Addend { term, is_negated }) = pending.pop() {
            looked_at += 1;
            if looked_at > DEEPEST {
                return None;
            }
            if let (op @ (Op::Add | Op::Sub), &[a, b]) = (arena.op(term), arena.args(term)) {
                pending.push(Addend {
                    term: b,
                    is_negated: is_negated != (op == Op::Sub),
                });
                pending.push(Addend {
                    term: a,
                    is_negated,
                });
            } else if let Some(value) = definitions
                .value(function, term)
                .filter(|_| !self.is_invariant(definitions, term))
            {
                pending.push(Addend {
                    term: value,
                    is_negated,
                });
            } else {
                addends.push(Addend { term, is_negated });
            }
        }
        let position = addends
            .iter()
            .position(|own| own.term == phi && !own.is_negated)?;
        addends.remove(position);
        Some(addends)
    }
}

/// The literal that `atom` is assigned, or else `atom`.
fn literal_or_itself(function: &Function, definitions: &Definitions, atom: Id) -> Id {
    definitions
        .value(function, atom)
        .filter(|&value| function.arena.is_literal(value))
        .unwrap_or(atom)
}

struct Addend {
    term: Id,
    is_negated: bool,
}
