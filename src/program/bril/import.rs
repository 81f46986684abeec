//! From a Bril program to functions: their variables, and their blocks. `instructions.rs` fills those.

use super::form::{Instruction, Module, Routine, read_type, type_text, write_type};
use super::text::instruction_text;
use crate::diagnostic::{Diagnostic, Result, Span, excerpt};
use crate::ir::{Declared, Scalar};
use crate::program::block::{BlockId, End, Var};
use crate::program::function::{Function, Language, Signature};
use crate::program::graph::check_is_tractable;
use crate::program::linking::Program;
use crate::program::reader::MOST_STATEMENTS;
use crate::syntax::is_reserved;
use rustc_hash::{FxHashMap, FxHashSet};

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
pub fn legal_name(name: &str) -> String {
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

pub fn scalar(scalar: Scalar) -> Declared {
    Declared::Value(scalar.into())
}

pub struct Importer<'a> {
    pub signatures: &'a Signatures<'a>,
    pub function: Function,
    variables: FxHashMap<&'a str, Var>,
    pub shadows: FxHashMap<&'a str, Var>,
    pub labels: FxHashMap<&'a str, BlockId>,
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
        check_is_tractable(&importer.function, routine.span)?;
        Ok(importer.function)
    }

    /// The variable `name`, which has to be of type `declared`.
    pub fn variable(&mut self, name: &'a str, declared: &Declared, span: Span) -> Result<Var> {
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
    pub fn known(&mut self, name: &'a str, span: Span) -> Result<Var> {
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
}

/// A type by Bril's name for it.
fn named(declared: &Declared) -> String {
    type_text(&write_type(declared).unwrap_or_default())
}
