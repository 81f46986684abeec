//! Symbolic execution of a function that has no loops: all its paths at once, as expressions of its inputs.
//!
//! Each block gets the condition under which it is reached, and a phi becomes a choice on those. A store is kept with
//! its condition, and a load is a choice among the stores before it: after `b[j] = y`, `a[i]` is
//! `a and b are one && i == j ? y : what a[i] was`. What an element was at the start is a new variable, unless an
//! earlier read had the same address, which is *Ackermann's reduction*.
//!
//! Invariant: blocks are taken in reverse postorder, so on each path the stores and prints are listed in their order.

use crate::ir::{Arena, Declared, Id, Op, Scalar, Type};
use crate::program::block::{BlockId, ENTRY, End, PerBlock, Statement, Var};
use crate::program::facts::{Guard, plus};
use crate::program::function::{Function, Language, copy_expression};
use crate::program::graph::Graph;
use crate::program::linking::Program;
use crate::program::ssa::into_ssa;
use rustc_hash::FxHashMap;

const MOST_NODES: usize = 50_000;
const DEEPEST_CALL: usize = 16;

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

/// What a function does, besides giving results.
pub struct Behaviour {
    pub fails: Id,
    pub stores: Vec<Conditional<Element>>,
    pub prints: Vec<Conditional<Vec<Id>>>,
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

    fn choose_symbol(&mut self, condition: Id, then: Symbol, otherwise: Option<Symbol>) -> Symbol {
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

    fn is_out_of_bounds(&mut self, address: Address) -> Id {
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

/// One call that is being executed.
struct Frame {
    function: Function,
    symbols: FxHashMap<Var, Symbol>,
    /// The condition under which each block is reached.
    reached: PerBlock<Id>,
}

pub struct Executor<'a> {
    pub world: &'a mut World,
    pub behaviour: Behaviour,
    program: &'a Program,
    depth: usize,
    statements_run: usize,
}

impl<'a> Executor<'a> {
    pub fn new(world: &'a mut World, program: &'a Program) -> Executor<'a> {
        let behaviour = Behaviour {
            fails: world.truth(false),
            stores: Vec::new(),
            prints: Vec::new(),
        };
        Executor {
            world,
            behaviour,
            program,
            depth: 0,
            statements_run: 0,
        }
    }

    fn fail_if(&mut self, reached: Id, condition: Id) {
        let fails_here = self.world.and(reached, condition);
        self.behaviour.fails = self.world.or(self.behaviour.fails, fails_here);
    }

    /// The results of a call that is made under `condition`.
    pub fn call(
        &mut self,
        callee: &Function,
        arguments: &[Symbol],
        condition: Id,
    ) -> Result<Vec<Symbol>, Obstacle> {
        if self.depth == DEEPEST_CALL {
            return Err("there is recursion");
        }
        let mut function = callee.clone();
        for block in function.unreachable_blocks() {
            function.remove_block(block);
        }
        let graph = Graph::of(&function);
        if graph.has_cycle() {
            return Err("there is a loop");
        }
        if !into_ssa(&mut function).zeroed.is_empty() || !function.unassigned.is_empty() {
            return Err("a variable may have no value");
        }
        let symbols = function
            .parameters
            .iter()
            .copied()
            .zip(arguments.iter().copied())
            .collect();
        let mut frame = Frame {
            reached: function.blocks.table(condition),
            function,
            symbols,
        };

        self.depth += 1;
        let mut results: Vec<Symbol> = Vec::new();
        for &block in &graph.order {
            if block != ENTRY {
                self.arrive(&mut frame, block, &graph.predecessors[block]);
            }
            for statement in frame.function.blocks[block].statements.clone() {
                self.execute(&mut frame, &statement, block)?;
            }
            self.leave(&mut frame, block, &mut results)?;
        }
        self.depth -= 1;
        Ok(results)
    }

    /// Works out when `block` is reached, and the values of its phis.
    fn arrive(&mut self, frame: &mut Frame, block: BlockId, predecessors: &[BlockId]) {
        let mut reached = self.world.truth(false);
        for &from in predecessors {
            let mut taken = frame.reached[from];
            if let Some(guard) = Guard::of_edge(&frame.function, from, block) {
                let condition = self.value(frame, guard.condition, taken);
                let side = if guard.holds {
                    condition
                } else {
                    self.world.not(condition)
                };
                taken = self.world.and(taken, side);
            }
            reached = self.world.or(reached, taken);
            for phi in frame.function.blocks[block].phis.clone() {
                let input = self.evaluate(frame, phi.inputs[&from], taken);
                let merged =
                    self.world
                        .choose_symbol(taken, input, frame.symbols.get(&phi.target).copied());
                frame.symbols.insert(phi.target, merged);
            }
        }
        frame.reached[block] = reached;
    }

    /// If `block` returns, adds what it returns to `results`.
    fn leave(
        &mut self,
        frame: &mut Frame,
        block: BlockId,
        results: &mut Vec<Symbol>,
    ) -> Result<(), Obstacle> {
        let reached = frame.reached[block];
        let values = match frame.function.blocks[block].end.clone() {
            End::Return(None) if frame.function.result.is_some() => {
                return Err("a function may end without a value");
            }
            End::Return(Some(value)) => vec![value],
            End::Exit(outputs) => outputs,
            End::Branch { condition, .. } => {
                self.evaluate(frame, condition, reached);
                return Ok(());
            }
            _ => return Ok(()),
        };
        let earlier = std::mem::take(results);
        for (position, value) in values.into_iter().enumerate() {
            let own = self.evaluate(frame, value, reached);
            results.push(
                self.world
                    .choose_symbol(reached, own, earlier.get(position).copied()),
            );
        }
        Ok(())
    }

    fn execute(
        &mut self,
        frame: &mut Frame,
        statement: &Statement,
        block: BlockId,
    ) -> Result<(), Obstacle> {
        self.statements_run += 1;
        if self.statements_run > MOST_NODES {
            return Err("the functions are too large");
        }
        self.world.check_size()?;
        let condition = frame.reached[block];
        let operands: Vec<Symbol> = statement
            .operands()
            .into_iter()
            .map(|own| self.evaluate(frame, own, condition))
            .collect();
        let mut result = None;
        match (statement, &operands[..]) {
            (Statement::Gap, _) => {}
            (Statement::Assign { .. }, &[value]) => result = Some(value),
            (Statement::Load { target, .. }, &[Symbol::Pointer(address)]) => {
                self.check_bounds(address, condition);
                let ty = frame.function.arena.ty(*target);
                result = Some(Symbol::Value(self.world.load(
                    &self.behaviour.stores,
                    address,
                    ty,
                )));
            }
            (Statement::Store { .. }, &[Symbol::Pointer(address), Symbol::Value(value)]) => {
                self.check_bounds(address, condition);
                self.behaviour.stores.push(Conditional {
                    condition,
                    action: Element { address, value },
                });
            }
            (Statement::Call { callee, .. }, _) => {
                result = self
                    .call(self.program.callee(callee), &operands, condition)?
                    .pop()
            }
            (Statement::Print(_), _) => {
                let values = operands.iter().map(|operand| match *operand {
                    Symbol::Value(value) => Ok(value),
                    Symbol::Pointer(_) => Err("a pointer is printed"),
                });
                self.behaviour.prints.push(Conditional {
                    condition,
                    action: values.collect::<Result<_, _>>()?,
                });
            }
            _ => return Err("an array is made or freed, or a variable has no value"),
        }
        frame.symbols.extend(statement.target().zip(result));
        Ok(())
    }

    fn check_bounds(&mut self, address: Address, reached: Id) {
        let is_outside = self.world.is_out_of_bounds(address);
        self.fail_if(reached, is_outside);
    }

    fn evaluate(&mut self, frame: &Frame, root: Id, reached: Id) -> Symbol {
        let arena = &frame.function.arena;
        if let Some(&symbol) = frame.symbols.get(&root) {
            return symbol;
        }
        if let Some([array, index]) = arena.as_op(root, Op::Index)
            && let Symbol::Pointer(base) = frame.symbols[&array]
        {
            let index = self.value(frame, index, reached);
            let wide = self.world.arena.cast(index, Scalar::I64);
            let offset = plus(&mut self.world.arena, base.offset, wide);
            return Symbol::Pointer(Address { offset, ..base });
        }
        Symbol::Value(self.value(frame, root, reached))
    }

    /// A pure expression over the inputs. Where Bril would stop in it, that is noted.
    fn value(&mut self, frame: &Frame, root: Id, reached: Id) -> Id {
        let function = &frame.function;
        let translate = |world: &mut World, id: Id| {
            copy_expression(
                &function.arena,
                id,
                &mut world.arena,
                |_, variable| match frame.symbols[&variable] {
                    Symbol::Value(value) => value,
                    Symbol::Pointer(_) => {
                        unreachable!("an address is never part of a larger expression")
                    }
                },
            )
        };
        if function.language == Language::Bril {
            for id in function
                .arena
                .walk(root)
                .into_iter()
                .filter(|&id| function.operation_can_fail(id))
            {
                let cause = translate(
                    self.world,
                    *function
                        .arena
                        .args(id)
                        .last()
                        .expect("what fails here is an operation"),
                );
                let fails = self.bril_error(function.arena.op(id), cause);
                self.fail_if(reached, fails);
            }
        }
        translate(self.world, root)
    }

    /// Whether the divisor `cause` is zero, or else whether the code `cause` is no character.
    fn bril_error(&mut self, op: Op, cause: Id) -> Id {
        let world = &mut *self.world;
        let mut compare = |op: Op, bound: i128| {
            let bound = world.arena.int(Scalar::I64.into(), bound);
            world.arena.apply(op, &[cause, bound])
        };
        if op != Op::Cast {
            return compare(Op::Eq, 0);
        }
        let [is_negative, is_huge] = [
            compare(Op::Lt, 0),
            compare(Op::Gt, u32::from(char::MAX).into()),
        ];
        let [from_surrogates, to_surrogates] = [compare(Op::Ge, 0xd800), compare(Op::Le, 0xdfff)];
        let is_surrogate = world.and(from_surrogates, to_surrogates);
        let is_outside = world.or(is_negative, is_huge);
        world.or(is_outside, is_surrogate)
    }
}
