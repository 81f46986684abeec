//! From Bril's instructions to blocks, with a check of each instruction's types.
//!
//! An instruction becomes one statement. `set x y` and `x = get` are copies through a variable `x_shadow`, from which
//! the construction of SSA form makes a phi again.

use super::form::{Instruction, Module, Routine, read_type, unsupported};
use super::operations::Operation;
use super::text::instruction_text;
use crate::diagnostic::{Diagnostic, Result, Span, counted, excerpt};
use crate::ir::{Declared, Id, Ids, Op, Scalar, Type, Value};
use crate::program::block::{BlockId, End, Statement, Var};
use crate::program::function::{Function, Language, Signature};
use crate::program::linking::Program;
use crate::program::reader::MOST_STATEMENTS;
use crate::syntax::is_reserved;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value as Json;

type Signatures<'a> = FxHashMap<&'a str, Signature>;

pub fn program(module: &Module) -> Result<Program> {
    let mut signatures = Signatures::default();
    for routine in &module.functions {
        let parameters = routine
            .args
            .iter()
            .map(|arg| read_type(&arg.ty, routine.span));
        let signature = Signature {
            parameters: parameters.collect::<Result<_>>()?,
            result: routine
                .result
                .as_ref()
                .map(|ty| read_type(ty, routine.span))
                .transpose()?,
        };
        if signatures.insert(&routine.name, signature).is_some() {
            return Err(Diagnostic::new(
                routine.span,
                format!("two functions are called @{}", routine.name),
            ));
        }
    }
    let mut program = Program::default();
    for routine in &module.functions {
        program.define(Importer::function(routine, &signatures)?);
    }
    Ok(program)
}

/// The nearest name that pleat's language allows.
fn legal_name(name: &str) -> String {
    let words = name.split('.').map(|word| match word {
        "" => "_".to_owned(),
        _ => word.replace(|character: char| !character.is_ascii_alphanumeric(), "_"),
    });
    let legal = words.collect::<Vec<_>>().join(".");
    if legal.starts_with(|character: char| character.is_ascii_digit()) || is_reserved(&legal) {
        format!("_{legal}")
    } else {
        legal
    }
}

fn scalar(scalar: Scalar) -> Declared {
    Declared::Value(scalar.into())
}

struct Importer<'a> {
    signatures: &'a Signatures<'a>,
    function: Function,
    variables: FxHashMap<&'a str, Var>,
    shadows: FxHashMap<&'a str, Var>,
    labels: FxHashMap<&'a str, BlockId>,
    /// The names that are parameters, or that some instruction assigns.
    assigned: FxHashSet<&'a str>,
}

impl<'a> Importer<'a> {
    fn function(routine: &'a Routine, signatures: &'a Signatures<'a>) -> Result<Function> {
        if routine.instrs.len() > MOST_STATEMENTS {
            let message = format!(
                "a function may have {MOST_STATEMENTS} instructions, and @{} passes that limit",
                routine.name
            );
            return Err(Diagnostic::new(routine.span, message));
        }
        let signature = &signatures[&*routine.name];
        let mut importer = Importer {
            signatures,
            function: Function::new(&routine.name, Language::Bril),
            variables: FxHashMap::default(),
            shadows: FxHashMap::default(),
            labels: FxHashMap::default(),
            assigned: routine.args.iter().map(|arg| &*arg.name).collect(),
        };
        importer
            .assigned
            .extend(routine.instrs.iter().filter_map(|own| own.dest.as_deref()));
        importer.function.result = signature.result.clone();
        for (arg, declared) in routine.args.iter().zip(&signature.parameters) {
            if importer.variables.contains_key(&*arg.name) {
                return Err(Diagnostic::new(
                    routine.span,
                    format!("two parameters are called `{}`", arg.name),
                ));
            }
            let parameter = importer.variable(&arg.name, declared, routine.span)?;
            importer.function.parameters.push(parameter);
        }

        // JSON has no places, so an error there says which instruction it is about.
        let placed = |instruction: &Instruction, mut error: Diagnostic| {
            if error.span == Span::default() {
                error.message += &format!(
                    ", at `{}` in @{}",
                    excerpt(&instruction_text(instruction)),
                    routine.name
                );
            }
            error
        };
        for instruction in &routine.instrs {
            importer
                .declare(instruction)
                .map_err(|error| placed(instruction, error))?;
        }
        let blocks = importer.make_blocks(routine)?;
        for (instruction, block) in routine.instrs.iter().zip(blocks) {
            if instruction.label.is_none() {
                importer
                    .instruction(instruction, block)
                    .map_err(|error| placed(instruction, error))?;
            }
        }
        Ok(importer.function)
    }

    /// The variable `name`, which has to be of type `declared`.
    fn variable(&mut self, name: &'a str, declared: &Declared, span: Span) -> Result<Var> {
        if let Some(&variable) = self.variables.get(name) {
            let own = self.function.declared(variable);
            if own != declared {
                return Err(Diagnostic::new(
                    span,
                    format!(
                        "`{name}` has the type {}, where {} is needed",
                        named(own),
                        named(declared)
                    ),
                ));
            }
            return Ok(variable);
        }
        let variable = self
            .function
            .declare_like(&legal_name(name), declared.clone());
        self.variables.insert(name, variable);
        if !self.assigned.contains(name) {
            self.function.unassigned.insert(variable);
        }
        Ok(variable)
    }

    /// A variable whose type the instruction leaves open.
    fn known(&mut self, name: &'a str, span: Span) -> Result<Var> {
        match self.variables.get(name) {
            Some(&variable) => Ok(variable),
            None if self.assigned.contains(name) => {
                Err(Diagnostic::new(span, format!("`{name}` has no type here")))
            }
            None => self.variable(name, &scalar(Scalar::I64), span),
        }
    }

    /// Makes the variable that `instruction` assigns, if it says the type.
    fn declare(&mut self, instruction: &'a Instruction) -> Result<()> {
        if let (Some(name), Some(ty)) = (&instruction.dest, &instruction.ty) {
            self.variable(name, &read_type(ty, instruction.span)?, instruction.span)?;
        }
        Ok(())
    }

    /// Cuts the instructions at each label and after each jump, and returns the block of each.
    fn make_blocks(&mut self, routine: &'a Routine) -> Result<Vec<BlockId>> {
        let jumped_to: FxHashSet<&String> =
            routine.instrs.iter().flat_map(|own| &own.labels).collect();
        for label in routine.instrs.iter().filter_map(|own| own.label.as_ref()) {
            self.function.reserve_label(label);
        }
        let first_label = routine.instrs.first().and_then(|own| own.label.as_ref());
        if first_label.is_none_or(|label| jumped_to.contains(label)) {
            self.function.add_block(End::Return(None));
        }

        let mut blocks = Vec::new();
        let mut follows_jump = false;
        for instruction in &routine.instrs {
            if let Some(label) = &instruction.label {
                let name = if legal_name(label) == *label {
                    label.as_str().into()
                } else {
                    self.function.unused_label(0)
                };
                let block = self.function.add_named_block(name, End::Return(None));
                if self.labels.insert(label, block).is_some() {
                    return Err(Diagnostic::new(
                        instruction.span,
                        format!("two blocks of @{} are labelled .{label}", routine.name),
                    ));
                }
            } else if follows_jump {
                self.function.add_block(End::Return(None));
            }
            follows_jump = matches!(&*instruction.op, "jmp" | "br" | "ret");
            blocks.push(BlockId(self.function.blocks.0.len() - 1));
        }

        // Until an instruction says otherwise, each block runs on into the next.
        let count = self.function.blocks.0.len();
        for (position, block) in self.function.blocks.0.iter_mut().enumerate() {
            block.falls_through = true;
            if position + 1 < count {
                block.end = End::Jump(BlockId(position + 1));
            }
        }
        Ok(blocks)
    }

    fn instruction(&mut self, instruction: &'a Instruction, block: BlockId) -> Result<()> {
        if let Some(end) = self.terminator(instruction)? {
            self.function.blocks[block].end = end;
            self.function.blocks[block].falls_through = false;
        } else if instruction.op != "nop" {
            let statement = self.statement(instruction)?;
            if statement.target().is_none() && instruction.dest.is_some() {
                return Err(Diagnostic::new(
                    instruction.span,
                    format!("`{}` gives no value here", instruction.op),
                ));
            }
            self.function.append(block, statement);
        }
        Ok(())
    }

    fn terminator(&mut self, instruction: &'a Instruction) -> Result<Option<End>> {
        let end = match &*instruction.op {
            "jmp" => {
                let [target] = self.targets(instruction)?;
                End::Jump(target)
            }
            "br" => {
                let [then, otherwise] = self.targets(instruction)?;
                End::Branch {
                    condition: self.arguments(instruction, &[scalar(Scalar::Bool)])?[0],
                    then,
                    otherwise,
                }
            }
            "ret" => {
                let result = self.function.result.clone();
                End::Return(self.arguments(instruction, result.as_slice())?.pop())
            }
            _ => return Ok(None),
        };
        Ok(Some(end))
    }

    fn targets<const N: usize>(&self, instruction: &Instruction) -> Result<[BlockId; N]> {
        let mut targets = Vec::new();
        for label in &instruction.labels {
            let unknown = || {
                Diagnostic::new(instruction.span, format!("there is no label .{label}"))
                    .suggest(label, self.labels.keys())
            };
            targets.push(*self.labels.get(&**label).ok_or_else(unknown)?);
        }
        targets
            .try_into()
            .map_err(|_| wrong_count(instruction, N, "label", instruction.labels.len()))
    }

    /// The arguments, which have to be of these types.
    fn arguments(&mut self, instruction: &'a Instruction, types: &[Declared]) -> Result<Ids> {
        if instruction.args.len() != types.len() {
            return Err(wrong_count(
                instruction,
                types.len(),
                "argument",
                instruction.args.len(),
            ));
        }
        let pairs = instruction.args.iter().zip(types);
        pairs
            .map(|(name, declared)| self.variable(name, declared, instruction.span))
            .collect()
    }

    /// The type of the argument at `position`.
    fn type_of_argument(
        &mut self,
        instruction: &'a Instruction,
        position: usize,
    ) -> Result<Declared> {
        let Some(name) = instruction.args.get(position) else {
            return Err(Diagnostic::new(
                instruction.span,
                format!("`{}` lacks an argument", instruction.op),
            ));
        };
        let variable = self.known(name, instruction.span)?;
        Ok(self.function.declared(variable).clone())
    }

    /// The type of the first argument, which has to be a pointer, and the type that it points at.
    fn pointer_types(&mut self, instruction: &'a Instruction) -> Result<[Declared; 2]> {
        match self.type_of_argument(instruction, 0)? {
            Declared::Array(element) => Ok([Declared::Array(element.clone()), (*element).clone()]),
            _ => Err(Diagnostic::new(
                instruction.span,
                format!("`{}` takes a pointer first", instruction.op),
            )),
        }
    }

    fn target(&mut self, instruction: &'a Instruction, declared: &Declared) -> Result<Var> {
        match &instruction.dest {
            Some(name) => self.variable(name, declared, instruction.span),
            None => Err(Diagnostic::new(
                instruction.span,
                format!("the value of `{}` has to be assigned", instruction.op),
            )),
        }
    }

    /// The variable that `instruction` assigns, where nothing but its annotation can give the type.
    fn annotated_target(&mut self, instruction: &'a Instruction) -> Result<Var> {
        let Some(ty) = &instruction.ty else {
            return Err(Diagnostic::new(
                instruction.span,
                format!("`{}` needs a destination with a type", instruction.op),
            ));
        };
        self.target(instruction, &read_type(ty, instruction.span)?)
    }

    fn assign(&mut self, instruction: &'a Instruction, value: Id) -> Result<Statement> {
        let target = self.target(instruction, &self.function.type_of(value))?;
        Ok(Statement::Assign { target, value })
    }

    fn statement(&mut self, instruction: &'a Instruction) -> Result<Statement> {
        let span = instruction.span;
        if let Some(operation) = Operation::named(&instruction.op) {
            let args = self.arguments(
                instruction,
                &vec![scalar(operation.operand); operation.arity()],
            )?;
            let value = self
                .function
                .arena
                .node(operation.op, operation.result.into(), &args);
            return self.assign(instruction, value);
        }
        match &*instruction.op {
            "const" => {
                let value = self.function.arena.constant(constant(instruction)?, 1);
                self.assign(instruction, value)
            }
            "id" => {
                let declared = match &instruction.ty {
                    Some(ty) => read_type(ty, span)?,
                    None => self.type_of_argument(instruction, 0)?,
                };
                let value = self.arguments(instruction, &[declared])?[0];
                self.assign(instruction, value)
            }
            "print" => Ok(Statement::Print(
                instruction
                    .args
                    .iter()
                    .map(|name| self.known(name, span))
                    .collect::<Result<_>>()?,
            )),
            "call" => self.call(instruction),
            "alloc" | "free" | "load" | "store" | "ptradd" => self.memory_statement(instruction),
            "undef" => Ok(Statement::Undefine(self.annotated_target(instruction)?)),
            "get" => {
                let target = self.annotated_target(instruction)?;
                let name = instruction.dest.as_deref().unwrap_or_default();
                let value = self.shadow(name, self.function.type_of(target), span)?;
                Ok(Statement::Assign { target, value })
            }
            "set" => {
                let [name, source] = &instruction.args[..] else {
                    return Err(wrong_count(
                        instruction,
                        2,
                        "argument",
                        instruction.args.len(),
                    ));
                };
                let value = self.known(source, span)?;
                Ok(Statement::Assign {
                    target: self.shadow(name, self.function.type_of(value), span)?,
                    value,
                })
            }
            "speculate" | "commit" | "guard" => Err(unsupported("speculation", span)),
            "phi" => Err(unsupported("old SSA (`phi`)", span)),
            "getmbr" | "isnull" => Err(unsupported("struct", span)),
            other => Err(Diagnostic::new(
                span,
                format!("unknown operation `{}`", excerpt(other)),
            )),
        }
    }

    fn shadow(&mut self, name: &'a str, declared: Declared, span: Span) -> Result<Var> {
        let make = || {
            self.function
                .declare_like(&format!("{}_shadow", legal_name(name)), declared.clone())
        };
        let shadow = *self.shadows.entry(name).or_insert_with(make);
        if *self.function.declared(shadow) != declared {
            return Err(Diagnostic::new(
                span,
                format!("the shadow variable `{name}` has two types"),
            ));
        }
        Ok(shadow)
    }

    fn call(&mut self, instruction: &'a Instruction) -> Result<Statement> {
        let [name] = &instruction.funcs[..] else {
            return Err(wrong_count(
                instruction,
                1,
                "function",
                instruction.funcs.len(),
            ));
        };
        let Some(signature) = self.signatures.get(&**name) else {
            let error = Diagnostic::new(instruction.span, format!("there is no function @{name}"));
            return Err(error.suggest(name, self.signatures.keys()));
        };
        let arguments = self.arguments(instruction, &signature.parameters)?;
        let target = match &signature.result {
            Some(result) if instruction.dest.is_none() => {
                Some(self.function.declare_like("unused", result.clone()))
            }
            Some(result) => Some(self.target(instruction, result)?),
            None => None,
        };
        Ok(Statement::Call {
            target,
            callee: name.as_str().into(),
            arguments,
        })
    }

    fn memory_statement(&mut self, instruction: &'a Instruction) -> Result<Statement> {
        if instruction.op == "alloc" {
            let target = self.annotated_target(instruction)?;
            if !matches!(self.function.declared(target), Declared::Array(_)) {
                return Err(Diagnostic::new(instruction.span, "`alloc` gives a pointer"));
            }
            return Ok(Statement::Allocate {
                target,
                length: self.arguments(instruction, &[scalar(Scalar::I64)])?[0],
            });
        }
        let [pointer, element] = self.pointer_types(instruction)?;
        match &*instruction.op {
            "free" => Ok(Statement::Free(self.arguments(instruction, &[pointer])?[0])),
            "load" => {
                let address = self.arguments(instruction, &[pointer])?[0];
                Ok(Statement::Load {
                    target: self.target(instruction, &element)?,
                    address,
                })
            }
            "store" => {
                let args = self.arguments(instruction, &[pointer, element])?;
                Ok(Statement::Store {
                    address: args[0],
                    value: args[1],
                })
            }
            _ => {
                let args = self.arguments(instruction, &[pointer, scalar(Scalar::I64)])?;
                let value = self.function.arena.node(Op::Index, Type::AGGREGATE, &args);
                self.assign(instruction, value)
            }
        }
    }
}

/// A type by Bril's name for it.
fn named(declared: &Declared) -> String {
    super::form::type_text(&super::form::write_type(declared).unwrap_or_default())
}

fn wrong_count(instruction: &Instruction, wanted: usize, noun: &str, given: usize) -> Diagnostic {
    Diagnostic::new(
        instruction.span,
        format!(
            "`{}` takes {} here, not {given}",
            instruction.op,
            counted(wanted, noun)
        ),
    )
}

fn constant(instruction: &Instruction) -> Result<Value> {
    let is_float = instruction.ty.as_ref().is_some_and(|ty| ty == "float");
    let value = match &instruction.value {
        Some(Json::Bool(truth)) => Some(Value::from_bool(*truth)),
        Some(Json::Number(number)) if is_float || (instruction.ty.is_none() && number.is_f64()) => {
            number
                .as_f64()
                .map(|number| Value::from_float(Scalar::F64, number))
        }
        Some(Json::Number(number)) => number
            .as_i64()
            .map(|number| Value::from_int(Scalar::I64, number.into())),
        Some(Json::String(text)) => text
            .parse::<char>()
            .ok()
            .map(|own| Value::from_int(Scalar::U32, u32::from(own).into())),
        _ => None,
    };
    value.ok_or_else(|| Diagnostic::new(instruction.span, "this constant is no value of its type"))
}
