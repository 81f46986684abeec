//! Turns one of Bril's instructions into a statement or a terminator, with a check of its types.
//!
//! `set x y` and `x = get` are copies through a variable `x_shadow`, from which the construction of SSA form makes a
//! phi again.

use super::form::{Instruction, read_type, unsupported};
use super::import::{Importer, legal_name, scalar};
use super::operations::Operation;
use crate::diagnostic::{Diagnostic, Result, Span, counted, excerpt};
use crate::ir::{Declared, Id, Ids, Op, Scalar, Type, Value};
use crate::program::block::{BlockId, End, Statement, Var};
use serde_json::Value as Json;

impl<'a> Importer<'a> {
    pub fn instruction(&mut self, instruction: &'a Instruction, block: BlockId) -> Result<()> {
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
