//! Symbolic execution of a function that has no loops: all its paths at once, as expressions of its inputs.
//!
//! Each block gets the condition under which it is reached, and a phi becomes a choice on those. So
//! `if c { x = 1 } else { x = 2 }` leaves `c ? 1 : 2`. A call is executed in place.
//!
//! Invariant: blocks are taken in reverse postorder, so on each path the stores and prints are listed in their order.

use super::world::{Address, Conditional, Element, MOST_NODES, Obstacle, Symbol, World};
use crate::ir::{Id, Op, Scalar};
use crate::program::block::{BlockId, ENTRY, End, PerBlock, Statement, Var};
use crate::program::facts::{Guard, plus};
use crate::program::function::{Function, Language, copy_expression};
use crate::program::graph::Graph;
use crate::program::linking::Program;
use crate::program::ssa::into_ssa;
use rustc_hash::FxHashMap;

const DEEPEST_CALL: usize = 16;

/// What a function does, besides giving results.
pub struct Behaviour {
    pub fails: Id,
    pub stores: Vec<Conditional<Element>>,
    pub prints: Vec<Conditional<Vec<Id>>>,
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
        let mut function = callee.reachable_part();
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
