//! From blocks to Bril's instructions: an instruction for each operation, and one for each constant.
//!
//! A literal is free in pleat and costs a `const` in Bril. Each is *materialized* once, in the nearest block that
//! dominates all its uses and is in no loop. So `i = i + 1` in a loop has its `const 1` above the loop.

use super::form::{Argument, Instruction, Module, Routine, write_type};
use super::layout::layout;
use super::operations::{Operation, has_literal, legalize};
use crate::eval::fold_all;
use crate::ir::{Arena, Declared, Id, Op, Scalar, Value};
use crate::program::block::{BlockId, End, PerBlock, Statement, Var};
use crate::program::cost::character;
use crate::program::function::{Function, Language};
use crate::program::graph::Shape;
use crate::program::linking::Program;
use crate::program::ssa::{into_ssa, out_of_ssa};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value as Json;
use std::collections::BTreeMap;

type Result<T> = std::result::Result<T, String>;

pub fn module(program: &Program) -> Result<Module> {
    let routines = program
        .functions()
        .iter()
        .map(|function| routine(function.reachable_part()));
    Ok(Module::of(routines.collect::<Result<_>>()?))
}

fn bril_type(declared: &Declared, language: Language) -> Result<Json> {
    let mut element = declared;
    while let Declared::Array(inner) = element {
        element = inner;
    }
    let is_number = language == Language::Pleat && *element == Declared::Value(Scalar::U32.into());
    let written = write_type(declared).filter(|_| !is_number);
    written.ok_or_else(|| format!("Bril has no {element}: its numbers are i64 and f64"))
}

fn routine(mut function: Function) -> Result<Routine> {
    if function.outputs.is_some() {
        return Err("Bril has functions, and no bare blocks".to_owned());
    }
    if function.blocks.0.iter().any(|block| !block.phis.is_empty()) {
        into_ssa(&mut function);
        out_of_ssa(&mut function);
    }

    let language = function.language;
    let mut routine = Routine {
        name: function.name.to_string(),
        ..Routine::default()
    };
    for &parameter in &function.parameters {
        let name = function.arena.name(parameter).to_owned();
        routine.args.push(Argument {
            name,
            ty: bril_type(function.declared(parameter), language)?,
        });
    }
    routine.result = function
        .result
        .as_ref()
        .map(|result| bril_type(result, language))
        .transpose()?;

    let shape = Shape::of(&function);
    let order = layout(&function, &shape);
    let mut exporter = Exporter {
        code: function.blocks.table(Vec::new()),
        function,
        shape,
        constants: BTreeMap::new(),
        bypassed: FxHashSet::default(),
    };
    for (position, &block) in order.iter().enumerate() {
        for statement in exporter.function.blocks[block].statements.clone() {
            exporter.statement(block, statement)?;
        }
        exporter.terminator(block, order.get(position + 1).copied())?;
    }
    routine.instrs = exporter.finish(&order)?;
    Ok(routine)
}

/// The variable that holds a literal, and a block that dominates its uses.
struct Constant {
    holder: Var,
    home: BlockId,
}

struct Exporter {
    function: Function,
    shape: Shape,
    code: PerBlock<Vec<Instruction>>,
    constants: BTreeMap<Id, Constant>,
    /// The blocks that some jump skips, by a copy of their end. They no longer dominate anything.
    bypassed: FxHashSet<BlockId>,
}

fn instruction(op: &str, args: Vec<String>) -> Instruction {
    Instruction {
        op: op.to_owned(),
        args,
        ..Instruction::default()
    }
}

impl Exporter {
    fn name(&self, variable: Var) -> String {
        self.function.arena.name(variable).to_owned()
    }

    /// `made`, with its result going to `target`.
    fn assigning(&self, target: Var, made: Instruction) -> Result<Instruction> {
        let ty = bril_type(self.function.declared(target), self.function.language)?;
        Ok(Instruction {
            dest: Some(self.name(target)),
            ty: Some(ty),
            ..made
        })
    }

    fn emit(&mut self, block: BlockId, target: Option<Var>, made: Instruction) -> Result<()> {
        let made = match target {
            Some(target) => self.assigning(target, made)?,
            None => made,
        };
        self.code[block].push(made);
        Ok(())
    }

    /// `root` in Bril's operations.
    fn legal(&mut self, mut root: Id) -> Result<Id> {
        let function = &mut self.function;
        if function.language == Language::Pleat {
            root = fold_all(&mut function.arena, root);
        }
        root = with_wide_index(&mut function.arena, root);
        let legal = legalize(&mut function.arena, root, has_literal);
        let legal = legal.map_err(|node| {
            format!(
                "Bril cannot compute {}, of type {}",
                function.show(node),
                function.arena.ty(node)
            )
        })?;
        if function.language == Language::Pleat {
            let arena = &function.arena;
            let may_divide_by_zero = |id: &Id| {
                arena.op(*id) == Op::Div
                    && arena.scalar(*id).is_int()
                    && arena
                        .int_value(arena.arg(*id, 1))
                        .is_none_or(|divisor| divisor == 0)
            };
            if let Some(division) = arena.walk(legal).into_iter().find(may_divide_by_zero) {
                return Err(format!(
                    "{} is 0 for a divisor of 0, where Bril would stop with an error",
                    function.show(division)
                ));
            }
        }
        Ok(legal)
    }

    /// Emits what computes `root`, and returns the name that holds it. That is `target`, if one is given.
    fn compute(&mut self, block: BlockId, root: Id, target: Option<Var>) -> Result<String> {
        let root = self.legal(root)?;
        if let Some(target) = target.filter(|_| self.function.is_atom(root)) {
            let made = match self.function.arena.value(root) {
                Some(value) => constant(value),
                None => instruction("id", vec![self.name(root)]),
            };
            self.emit(block, Some(target), made)?;
            return Ok(self.name(target));
        }

        let mut holders = FxHashMap::<Id, Var>::default();
        for id in self.function.arena.walk(root) {
            let holder = match self.function.arena.op(id) {
                Op::Var => id,
                Op::Const => self.holder_of_constant(id, block),
                _ => {
                    let holder = target
                        .filter(|_| id == root)
                        .unwrap_or_else(|| self.function.temporary_for(id));
                    let arena = &self.function.arena;
                    let op =
                        Operation::of_node(arena, id).map_or("ptradd", |operation| operation.name);
                    let args = arena
                        .args(id)
                        .iter()
                        .map(|arg| self.name(holders[arg]))
                        .collect();
                    self.emit(block, Some(holder), instruction(op, args))?;
                    holder
                }
            };
            holders.insert(id, holder);
        }
        Ok(self.name(holders[&root]))
    }

    fn holder_of_constant(&mut self, literal: Id, block: BlockId) -> Var {
        let function = &mut self.function;
        let constant = self.constants.entry(literal).or_insert_with(|| {
            let name = match function.arena.int_value(literal) {
                Some(number) if number < 0 => format!("cm{}", -number),
                Some(number) => format!("c{number}"),
                None => "cf".to_owned(),
            };
            Constant {
                holder: function.declare_like(&name, function.type_of(literal)),
                home: block,
            }
        });
        constant.home = self.shape.dominators.common(constant.home, block);
        constant.holder
    }

    fn statement(&mut self, block: BlockId, statement: Statement) -> Result<()> {
        let op = match statement {
            Statement::Assign { target, value } => {
                return self.compute(block, value, Some(target)).map(drop);
            }
            Statement::Undefine(target) => return self.any_value(block, target),
            Statement::Gap => return Ok(()),
            Statement::Load { .. } => "load",
            Statement::Store { .. } => "store",
            Statement::Call { .. } => "call",
            Statement::Print(_) => "print",
            Statement::Allocate { .. } => "alloc",
            Statement::Free(_) => "free",
        };
        let mut made = instruction(op, Vec::new());
        for mut operand in statement.operands() {
            if let Statement::Allocate { .. } = statement {
                operand = widened(&mut self.function.arena, operand);
            }
            made.args.push(self.compute(block, operand, None)?);
        }
        if let Statement::Call { callee, .. } = &statement {
            made.funcs.push(callee.to_string());
        }
        self.emit(block, statement.target(), made)
    }

    /// Gives `target` a value without the SSA extension. There is no null pointer, so a pointer gets a freed one.
    fn any_value(&mut self, block: BlockId, target: Var) -> Result<()> {
        if let assignment @ Statement::Assign { .. } = self.function.any_value_for(target) {
            return self.statement(block, assignment);
        }
        let length = self.function.arena.int(Scalar::I64.into(), 1);
        self.statement(block, Statement::Allocate { target, length })?;
        self.statement(block, Statement::Free(target))
    }

    fn terminator(&mut self, block: BlockId, next: Option<BlockId>) -> Result<()> {
        let mut end = self.function.blocks[block].end.clone();
        if let End::Jump(target) = end {
            if next == Some(target) {
                return Ok(());
            }
            // A jump to a lone `br` or `ret` is better replaced by that.
            let there = &self.function.blocks[target];
            if there.is_empty()
                && there
                    .end
                    .operand()
                    .is_none_or(|own| self.function.is_variable(own))
                && !matches!(there.end, End::Jump(_))
            {
                end = there.end.clone();
                self.bypassed.insert(target);
            }
        }
        let (op, labels) = match end {
            End::Jump(target) => ("jmp", vec![target]),
            End::Branch {
                then, otherwise, ..
            } => ("br", vec![then, otherwise]),
            End::Return(None) if next.is_none() => return Ok(()),
            _ => ("ret", Vec::new()),
        };
        let mut made = instruction(op, Vec::new());
        made.labels = labels
            .into_iter()
            .map(|target| self.function.label(target).to_owned())
            .collect();
        if let Some(operand) = end.operand() {
            made.args.push(self.compute(block, operand, None)?);
        }
        self.emit(block, None, made)
    }

    /// The nearest dominator of `block` that is in no loop, and that no jump skips.
    fn place_for_constant(&self, mut block: BlockId) -> BlockId {
        loop {
            let unfit = match self.shape.loops.around(block) {
                Some(around) => self.shape.loops[around].header,
                None if self.bypassed.contains(&block) => block,
                None => return block,
            };
            block = self.shape.dominators.parents[unfit].expect("no jump leads to the entry");
        }
    }

    /// All instructions in order, with the constants and the labels that are needed.
    fn finish(mut self, order: &[BlockId]) -> Result<Vec<Instruction>> {
        let mut constants = self.code.table(Vec::new());
        for (&literal, Constant { holder, home }) in &self.constants {
            let home = self.place_for_constant(*home);
            let value = self
                .function
                .arena
                .value(literal)
                .expect("only literals are constants");
            constants[home].push(self.assigning(*holder, constant(value))?);
        }

        let jumped_to: FxHashSet<String> = self
            .code
            .0
            .iter()
            .flatten()
            .flat_map(|own| own.labels.clone())
            .collect();
        let mut instructions = Vec::new();
        for &block in order {
            let label = self.function.label(block);
            if jumped_to.contains(label) {
                instructions.push(Instruction {
                    label: Some(label.to_owned()),
                    ..Instruction::default()
                });
            }
            instructions.append(&mut constants[block]);
            instructions.append(&mut self.code[block]);
        }
        Ok(instructions)
    }
}

/// An integer as an `i64`.
fn widened(arena: &mut Arena, integer: Id) -> Id {
    match arena.int_value(integer) {
        Some(number) => arena.int(Scalar::I64.into(), number),
        None => arena.cast(integer, Scalar::I64),
    }
}

/// An address with its index as an `i64`, or with none if that is 0. Other expressions stay as they are.
fn with_wide_index(arena: &mut Arena, root: Id) -> Id {
    let Some([array, index]) = arena.as_op(root, Op::Index) else {
        return root;
    };
    let wide = widened(arena, index);
    if arena.int_value(wide) == Some(0) {
        array
    } else {
        arena.with_args(root, &[array, wide])
    }
}

fn constant(value: Value) -> Instruction {
    let value = match value.scalar {
        Scalar::Bool => value.is_true().into(),
        Scalar::F64 => value.float().into(),
        Scalar::U32 => character(value.int()).map(String::from).into(),
        _ => Json::from(value.int() as i64),
    };
    Instruction {
        value: Some(value),
        ..instruction("const", Vec::new())
    }
}
