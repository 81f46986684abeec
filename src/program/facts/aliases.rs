//! Alias analysis: whether two addresses can name the same element.
//!
//! An address is traced back to a base and an offset. With one base, the offsets decide: `a[i]` and `a[i + 1]` differ
//! by a constant. With two, the *objects* do: arrays of different types are apart, and so is a new array from all that
//! existed before it. Two parameters may be one array, so `a[i]` and `b[j]` may be one element.
//!
//! Invariant: `Same` and `Apart` are certain, for addresses that are computed from the same values of their variables.

use super::Effects;
use crate::algebra::linear::Linear;
use crate::ir::{Declared, Id, Op, Scalar};
use crate::program::block::{Statement, Var};
use crate::program::function::Function;
use crate::program::ssa::{Definition, Definitions, Reach};
use rustc_hash::{FxHashMap, FxHashSet};

/// How many definitions are followed back from one address.
const MOST_HOPS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlap {
    Same,
    Apart,
    Unknown,
}

/// The array that an address points into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Object {
    /// One that the `alloc` of this variable made.
    Allocation(Var),
    /// One that existed when the function started.
    Parameter,
    Unknown,
}

#[derive(Clone, Debug)]
struct Location {
    base: Var,
    /// It equals the offset from `base`, modulo the width of `scalar`.
    offset: Linear,
    scalar: Scalar,
    object: Object,
}

#[derive(Default)]
pub struct Aliases {
    locations: FxHashMap<Id, Location>,
}

impl Aliases {
    fn locate(
        &mut self,
        function: &mut Function,
        definitions: &Definitions,
        address: Id,
    ) -> &Location {
        self.locations
            .entry(address)
            .or_insert_with(|| trace(function, definitions, address))
    }

    /// The variable of the `alloc` that `address` is known to point into.
    pub fn allocation(
        &mut self,
        function: &mut Function,
        definitions: &Definitions,
        address: Id,
    ) -> Option<Var> {
        match self.locate(function, definitions, address).object {
            Object::Allocation(variable) => Some(variable),
            _ => None,
        }
    }

    /// Whether two addresses can be in one array.
    pub fn may_share_array(
        &mut self,
        function: &mut Function,
        definitions: &Definitions,
        one: Id,
        other: Id,
    ) -> bool {
        let objects =
            [one, other].map(|address| self.locate(function, definitions, address).object);
        let are_apart = match objects {
            [Object::Allocation(first), Object::Allocation(second)] => first != second,
            [Object::Allocation(_), Object::Parameter]
            | [Object::Parameter, Object::Allocation(_)] => true,
            _ => false,
        };
        !are_apart && function.type_of(one) == function.type_of(other)
    }

    pub fn overlap(
        &mut self,
        function: &mut Function,
        definitions: &Definitions,
        one: Id,
        other: Id,
    ) -> Overlap {
        if one == other {
            return Overlap::Same;
        }
        if !self.may_share_array(function, definitions, one, other) {
            return Overlap::Apart;
        }
        let first = &self.locations[&one];
        let second = &self.locations[&other];
        if first.base != second.base || first.scalar != second.scalar {
            return Overlap::Unknown;
        }
        let is_zero = |number: i128| first.scalar.wrap(number) == 0;
        match first.offset.clone().plus(-1, &second.offset) {
            Some(difference) if difference.terms.iter().all(|&(_, factor)| factor == 0) => {
                if is_zero(difference.constant) {
                    Overlap::Same
                } else {
                    Overlap::Apart
                }
            }
            _ => Overlap::Unknown,
        }
    }

    /// Whether a callee can get at `address`. There are no globals, so it would have to be through an argument.
    pub fn is_passed(
        &mut self,
        function: &mut Function,
        definitions: &Definitions,
        arguments: &[Id],
        address: Id,
    ) -> bool {
        for &argument in arguments {
            if let Declared::Array(element) = function.type_of(argument)
                && (matches!(*element, Declared::Array(_))
                    || self.may_share_array(function, definitions, argument, address))
            {
                return true;
            }
        }
        false
    }

    /// Whether `statement` may change the element at `address`, or free it.
    pub fn may_write(
        &mut self,
        function: &mut Function,
        definitions: &Definitions,
        effects: &Effects,
        statement: &Statement,
        address: Id,
    ) -> bool {
        match statement {
            Statement::Store { address: own, .. } => {
                self.overlap(function, definitions, *own, address) != Overlap::Apart
            }
            Statement::Free(array) => self.may_share_array(function, definitions, *array, address),
            Statement::Call {
                callee, arguments, ..
            } => {
                effects.of_callee(callee).writes
                    && self.is_passed(function, definitions, arguments, address)
            }
            _ => false,
        }
    }
}

/// Follows copies and `&p[i]` back to a base.
fn trace(function: &mut Function, definitions: &Definitions, address: Id) -> Location {
    let mut base = address;
    let mut index: Option<Id> = None;
    for _ in 0..MOST_HOPS {
        let value = if function.is_variable(base) {
            definitions.value(function, base)
        } else {
            Some(base)
        };
        let Some(value) = value else {
            break;
        };
        let arena = &mut function.arena;
        let Some([inner, mut own]) = arena.as_op(value, Op::Index) else {
            base = value;
            continue;
        };
        if let Some(number) = arena.int_value(own) {
            own = arena.int(Scalar::I64.into(), number);
        }
        // Offsets add up in 64 bits, and narrower indices would wrap sooner.
        index = match index {
            None => Some(own),
            Some(sum) if arena.scalar(sum) == Scalar::I64 && arena.scalar(own) == Scalar::I64 => {
                Some(arena.apply(Op::Add, &[own, sum]))
            }
            Some(_) => break,
        };
        base = inner;
    }

    let index = index.unwrap_or_else(|| function.arena.int(Scalar::I64.into(), 0));
    let expanded = definitions.expand(function, index, Reach::Values).root;
    Location {
        base,
        offset: Linear::wrapping(&function.arena, expanded),
        scalar: function.arena.scalar(index),
        object: object_of(function, definitions, base),
    }
}

/// The object that all the sources of `pointer` agree on, through phis too.
fn object_of(function: &Function, definitions: &Definitions, pointer: Var) -> Object {
    let mut found = None;
    let mut seen = FxHashSet::default();
    let mut pending = vec![pointer];
    while let Some(next) = pending.pop() {
        if !seen.insert(next) {
            continue;
        }
        if seen.len() > MOST_HOPS {
            return Object::Unknown;
        }
        if let Some(phi) = definitions.phi(function, next) {
            pending.extend(phi.inputs.values());
            continue;
        }
        let object = match definitions.statement(function, next) {
            Some(&Statement::Assign { value, .. }) => {
                pending.extend(function.arena.args(value).first().or(Some(&value)));
                continue;
            }
            Some(Statement::Allocate { .. }) => Object::Allocation(next),
            None if definitions.of_variable(next) == Definition::Outside
                && function.parameters.contains(&next) =>
            {
                Object::Parameter
            }
            _ => Object::Unknown,
        };
        if found
            .replace(object)
            .is_some_and(|earlier| earlier != object)
        {
            return Object::Unknown;
        }
    }
    found.unwrap_or(Object::Unknown)
}
