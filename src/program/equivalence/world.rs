//! The inputs of a symbolic run, with its memory as expressions.
//!
//! A store is kept with its condition, and a load is a choice among the stores before it: after `b[j] = y`, `a[i]` is
//! `a and b are one && i == j ? y : what a[i] was`. What an element was at the start is a new variable, unless an
//! earlier read had the same address, which is *Ackermann's reduction*.
//!
//! Invariant: two first reads of one element are equal, whichever parameter they go through.

use crate::ir::{Arena, Declared, Id, Op, Scalar, Type};
use crate::program::function::Function;

pub const MOST_NODES: usize = 50_000;

/// Why there are no expressions, as words to follow "because".
pub type Obstacle = &'static str;

/// Which array, as the position of the first parameter that it is passed for, and where in it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Address {
    pub array: Id,
    pub offset: Id,
}

#[derive(Clone, Copy)]
pub enum Symbol {
    Value(Id),
    Pointer(Address),
}

/// An element, and the value that it has or gets.
#[derive(Clone, Copy)]
pub struct Element {
    pub address: Address,
    pub value: Id,
}

/// Something that happens only on some paths.
#[derive(Clone)]
pub struct Conditional<T> {
    pub condition: Id,
    pub action: T,
}

/// The inputs, which both functions of a claim share.
pub struct World {
    pub arena: Arena,
    pub arguments: Vec<Symbol>,
    /// The position and the length of each parameter that is an array.
    pub lengths: Vec<(usize, Id)>,
    /// The elements whose first values have been read.
    pub reads: Vec<Element>,
}

impl World {
    pub fn new(function: &Function) -> Result<World, Obstacle> {
        let mut world = World {
            arena: Arena::default(),
            arguments: Vec::new(),
            lengths: Vec::new(),
            reads: Vec::new(),
        };
        for (position, &parameter) in function.parameters.iter().enumerate() {
            let argument = match function.declared(parameter) {
                Declared::Value(ty) => {
                    Symbol::Value(world.arena.variable(&format!("input{position}"), *ty))
                }
                Declared::Array(element) if matches!(**element, Declared::Value(_)) => {
                    Symbol::Pointer(world.add_array(function, position))
                }
                _ => return Err("there is an array of arrays"),
            };
            world.arguments.push(argument);
        }
        Ok(world)
    }

    fn add_array(&mut self, function: &Function, position: usize) -> Address {
        let type_at = |own: usize| function.declared(function.parameters[own]);
        let mut array = self.number(position);
        for (earlier, argument) in self.arguments.clone().into_iter().enumerate() {
            if let Symbol::Pointer(other) = argument
                && type_at(earlier) == type_at(position)
            {
                let is_same = self
                    .arena
                    .variable(&format!("same{position}_{earlier}"), Type::BOOL);
                array = self.choose(is_same, other.array, array);
            }
        }
        let length = self
            .arena
            .variable(&format!("length{position}"), Scalar::I64.into());
        self.lengths.push((position, length));
        Address {
            array,
            offset: self.arena.int(Scalar::I64.into(), 0),
        }
    }

    pub fn number(&mut self, number: usize) -> Id {
        self.arena.int(Scalar::I32.into(), number as i128)
    }

    pub fn truth(&mut self, truth: bool) -> Id {
        self.arena.int(Type::BOOL, truth.into())
    }

    pub fn and(&mut self, a: Id, b: Id) -> Id {
        let never = self.truth(false);
        self.choose(a, b, never)
    }

    pub fn or(&mut self, a: Id, b: Id) -> Id {
        let always = self.truth(true);
        self.choose(a, always, b)
    }

    pub fn not(&mut self, a: Id) -> Id {
        let [never, always] = [false, true].map(|truth| self.truth(truth));
        self.choose(a, never, always)
    }

    pub fn equal(&mut self, a: Id, b: Id) -> Id {
        if a == b {
            self.truth(true)
        } else {
            self.arena.apply(Op::Eq, &[a, b])
        }
    }

    pub fn choose(&mut self, condition: Id, then: Id, otherwise: Id) -> Id {
        match self.arena.int_value(condition) {
            Some(0) => otherwise,
            Some(_) => then,
            None if then == otherwise => then,
            None => {
                let condition = self.arena.broadcast(condition, self.arena.ty(then).lanes);
                self.arena.apply(Op::Select, &[condition, then, otherwise])
            }
        }
    }

    pub fn choose_symbol(
        &mut self,
        condition: Id,
        then: Symbol,
        otherwise: Option<Symbol>,
    ) -> Symbol {
        match (then, otherwise) {
            (Symbol::Value(a), Some(Symbol::Value(b))) => {
                Symbol::Value(self.choose(condition, a, b))
            }
            (Symbol::Pointer(a), Some(Symbol::Pointer(b))) => Symbol::Pointer(Address {
                array: self.choose(condition, a.array, b.array),
                offset: self.choose(condition, a.offset, b.offset),
            }),
            _ => then,
        }
    }

    fn is_same_element(&mut self, one: Address, other: Address) -> Id {
        let same_array = self.equal(one.array, other.array);
        let same_offset = self.equal(one.offset, other.offset);
        self.and(same_array, same_offset)
    }

    pub fn is_out_of_bounds(&mut self, address: Address) -> Id {
        let zero = self.arena.int(Scalar::I64.into(), 0);
        let mut length = zero;
        for (position, own) in self.lengths.clone() {
            let number = self.number(position);
            let is_it = self.equal(address.array, number);
            length = self.choose(is_it, own, length);
        }
        let is_below = self.arena.apply(Op::Lt, &[address.offset, zero]);
        let is_above = self.arena.apply(Op::Ge, &[address.offset, length]);
        self.or(is_below, is_above)
    }

    fn first_value(&mut self, address: Address, ty: Type) -> Id {
        let mut earlier = self.reads.clone();
        earlier.retain(|read| self.arena.ty(read.value) == ty);
        if let Some(read) = earlier.iter().find(|read| read.address == address) {
            return read.value;
        }
        let mut value = self
            .arena
            .variable(&format!("element{}", self.reads.len()), ty);
        for read in earlier {
            let is_same = self.is_same_element(read.address, address);
            value = self.choose(is_same, read.value, value);
        }
        self.reads.push(Element { address, value });
        value
    }

    /// The element at `address` after `stores`.
    pub fn load(&mut self, stores: &[Conditional<Element>], address: Address, ty: Type) -> Id {
        let mut value = self.first_value(address, ty);
        for store in stores {
            if self.arena.ty(store.action.value) == ty {
                let is_same = self.is_same_element(store.action.address, address);
                let is_hit = self.and(store.condition, is_same);
                value = self.choose(is_hit, store.action.value, value);
            }
        }
        value
    }

    pub fn check_size(&self) -> Result<(), Obstacle> {
        if self.arena.size() > MOST_NODES {
            Err("the functions are too large")
        } else {
            Ok(())
        }
    }
}
