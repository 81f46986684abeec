//! A program as LLVM's IR. That is in SSA form too, so blocks and phis carry over as they are.
//!
//! LLVM has no copy, so a table says which of its values each variable stands for. Blocks are written in reverse
//! postorder, which fills the table before it is read, and the inputs of phis are written last.

use super::{Printed, Result, Spellings};
use crate::emit::{Fragments, Target, llvm_extension, llvm_type_name};
use crate::ir::{Declared, Id, Op, Scalar};
use crate::program::block::{BlockId, End, Statement, Var};
use crate::program::function::Function;
use crate::program::graph::Graph;
use crate::program::ssa::into_ssa;
use rustc_hash::FxHashMap;

pub(super) fn write(functions: Vec<Function>, names: &Spellings) -> Result<String> {
    let mut fragments = Fragments::new(Target::Llvm);
    let mut definitions = Vec::new();
    for mut function in functions {
        into_ssa(&mut function);
        let spellings = names.of_variables(&function).into_iter();
        let values = spellings
            .map(|(variable, name)| (variable, format!("%{name}")))
            .collect();
        let mut writer = Writer {
            function,
            names,
            values,
            fragments: &mut fragments,
            lines: Vec::new(),
            temporaries: 0,
        };
        definitions.push(writer.definition()?);
    }
    Ok(definitions.join("\n") + &fragments.needs.into_iter().collect::<String>())
}

fn type_name(declared: &Declared) -> String {
    match declared {
        Declared::Value(ty) => llvm_type_name(ty.scalar),
        _ => "ptr".to_owned(),
    }
}

/// What C's calling convention asks of a value of this type.
fn extension(declared: &Declared) -> &'static str {
    match declared {
        Declared::Value(ty) => llvm_extension(ty.scalar),
        _ => "",
    }
}

fn label(block: BlockId) -> String {
    format!("B.{}", block.0)
}

struct Writer<'a> {
    function: Function,
    names: &'a Spellings,
    values: FxHashMap<Var, String>,
    fragments: &'a mut Fragments,
    lines: Vec<String>,
    temporaries: usize,
}

impl Writer<'_> {
    fn definition(&mut self) -> Result<String> {
        let signature = self.signature();
        for &variable in &self.function.unassigned {
            self.values.insert(variable, "zeroinitializer".to_owned());
        }
        let order = Graph::of(&self.function).order;
        let mut bodies = Vec::new();
        for &block in &order {
            for statement in self.function.blocks[block].statements.clone() {
                self.statement(&statement)?;
            }
            self.end(self.function.blocks[block].end.clone())?;
            bodies.push(std::mem::take(&mut self.lines));
        }
        for (block, body) in order.into_iter().zip(bodies) {
            self.lines.push(format!("{}:", label(block)));
            for phi in self.function.blocks[block].phis.clone() {
                let mut inputs = Vec::new();
                for (from, input) in phi.inputs {
                    inputs.push(format!("[{}, %{}]", self.value(input)?, label(from)));
                }
                self.line(format!(
                    "{} = phi {} {}",
                    self.values[&phi.target],
                    self.type_of(phi.target),
                    inputs.join(", ")
                ));
            }
            self.lines.extend(body);
        }
        Ok(format!(
            "define {signature} {{\n{}\n}}\n",
            self.lines.join("\n")
        ))
    }

    fn signature(&self) -> String {
        let function = &self.function;
        let mut parameters = Vec::new();
        for parameter in &function.parameters {
            let declared = function.declared(*parameter);
            parameters.push(format!(
                "{} {}{}",
                type_name(declared),
                extension(declared),
                self.values[parameter]
            ));
        }
        parameters.extend(
            (0..function.outputs.as_ref().map_or(0, Vec::len))
                .map(|number| format!("ptr %out.{number}")),
        );
        let result = function.result.as_ref().map_or("void".to_owned(), |own| {
            format!("{}{}", extension(own), type_name(own))
        });
        format!(
            "{result} @{}({})",
            self.names.of(&function.name),
            parameters.join(", ")
        )
    }

    fn line(&mut self, text: String) {
        self.lines.push(format!("  {text}"));
    }

    /// Adds an instruction that gives a value, and returns the name of that.
    fn assign(&mut self, instruction: String) -> String {
        self.temporaries += 1;
        let name = format!("%t.{}", self.temporaries);
        self.line(format!("{name} = {instruction}"));
        name
    }

    fn type_of(&self, id: Id) -> String {
        type_name(&self.function.type_of(id))
    }

    /// The type of what `address` points at.
    fn element_type(&self, address: Id) -> String {
        match self.function.type_of(address) {
            Declared::Array(element) => type_name(&element),
            _ => unreachable!("an address points into an array"),
        }
    }

    fn value(&mut self, id: Id) -> Result<String> {
        if let Some(value) = self.values.get(&id) {
            return Ok(value.clone());
        }
        if let Some([array, index]) = self.function.arena.as_op(id, Op::Index) {
            let index = self.converted(index, Scalar::I64)?;
            let instruction = format!(
                "getelementptr {}, ptr {}, {index}",
                self.element_type(id),
                self.values[&array]
            );
            return Ok(self.assign(instruction));
        }
        let fragment = self
            .fragments
            .compute(&self.function.arena, id, |variable| {
                self.values[&variable].clone()
            })?;
        self.lines.extend(fragment.lines);
        Ok(fragment.value)
    }

    /// A value after its type, as in `i32 %x`.
    fn typed(&mut self, id: Id) -> Result<String> {
        Ok(format!("{} {}", self.type_of(id), self.value(id)?))
    }

    fn converted(&mut self, id: Id, scalar: Scalar) -> Result<String> {
        let converted = self.function.arena.cast(id, scalar);
        self.typed(converted)
    }

    fn need(&mut self, text: &str) {
        self.fragments.needs.insert(format!("{text}\n"));
    }

    fn statement(&mut self, statement: &Statement) -> Result<()> {
        let instruction = match *statement {
            Statement::Assign { target, value } => {
                let value = self.value(value)?;
                self.values.insert(target, value);
                return Ok(());
            }
            Statement::Undefine(target) => {
                self.values.insert(target, "zeroinitializer".to_owned());
                return Ok(());
            }
            Statement::Gap => return Ok(()),
            Statement::Load { target, address } => {
                format!("load {}, {}", self.type_of(target), self.typed(address)?)
            }
            Statement::Store { address, value } => self.store(value, |own| own.typed(address))?,
            Statement::Call {
                target,
                ref callee,
                ref arguments,
            } => self.call(target, callee, arguments)?,
            Statement::Print(ref values) => self.print(values)?,
            Statement::Allocate { target, length } => {
                self.need("declare ptr @calloc(i64, i64)");
                let size = format!(
                    "ptrtoint (ptr getelementptr ({}, ptr null, i64 1) to i64)",
                    self.element_type(target)
                );
                format!(
                    "call ptr @calloc({}, i64 {size})",
                    self.converted(length, Scalar::I64)?
                )
            }
            Statement::Free(array) => {
                self.need("declare void @free(ptr)");
                format!("call void @free({})", self.typed(array)?)
            }
        };
        match statement.target() {
            Some(target) => self.line(format!("{} = {instruction}", self.values[&target])),
            None => self.line(instruction),
        }
        Ok(())
    }

    /// In memory, C's `bool` is a byte.
    fn store(
        &mut self,
        value: Id,
        address: impl FnOnce(&mut Self) -> Result<String>,
    ) -> Result<String> {
        let is_bool = self.function.type_of(value) == Declared::Value(Scalar::Bool.into());
        let value = if is_bool {
            self.converted(value, Scalar::U8)?
        } else {
            self.typed(value)?
        };
        Ok(format!("store {value}, {}", address(self)?))
    }

    fn call(&mut self, target: Option<Var>, callee: &str, arguments: &[Id]) -> Result<String> {
        let mut texts = Vec::new();
        for &argument in arguments {
            let extension = extension(&self.function.type_of(argument));
            texts.push(format!(
                "{} {extension}{}",
                self.type_of(argument),
                self.value(argument)?
            ));
        }
        let result = target.map_or("void".to_owned(), |own| self.type_of(own));
        Ok(format!(
            "call {result} @{}({})",
            self.names.of(callee),
            texts.join(", ")
        ))
    }

    /// A global that holds `text`, which has no quote or backslash. Its name is made of the text.
    fn string(&mut self, text: &str, ending: &str) -> String {
        let name = format!("@\"text {text}\"");
        let length = text.len() + 1 + usize::from(!ending.is_empty());
        self.need(&format!(
            "{name} = private constant [{length} x i8] c\"{text}{ending}\\00\""
        ));
        format!("ptr {name}")
    }

    fn print(&mut self, values: &[Id]) -> Result<String> {
        self.need("declare i32 @printf(ptr, ...)");
        let kinds = values
            .iter()
            .map(|&value| Printed::of(&self.function, value))
            .collect::<Result<Vec<_>>>()?;
        let mut arguments = vec![self.string(&Printed::format(&kinds), "\\0A")];
        for (kind, &value) in kinds.into_iter().zip(values) {
            arguments.push(match kind {
                Printed::Signed => self.converted(value, Scalar::I64)?,
                Printed::Unsigned => self.converted(value, Scalar::U64)?,
                Printed::Float => self.converted(value, Scalar::F64)?,
                Printed::Truth => {
                    let [yes, no] = ["true", "false"].map(|word| self.string(word, ""));
                    let choice = format!("select {}, {yes}, {no}", self.typed(value)?);
                    format!("ptr {}", self.assign(choice))
                }
            });
        }
        Ok(format!(
            "call i32 (ptr, ...) @printf({})",
            arguments.join(", ")
        ))
    }

    fn end(&mut self, end: End) -> Result<()> {
        let instruction = match end {
            End::Jump(target) => format!("br label %{}", label(target)),
            End::Branch {
                then, otherwise, ..
            } if then == otherwise => format!("br label %{}", label(then)),
            End::Branch {
                condition,
                then,
                otherwise,
            } => {
                format!(
                    "br {}, label %{}, label %{}",
                    self.typed(condition)?,
                    label(then),
                    label(otherwise)
                )
            }
            End::Return(Some(value)) => format!("ret {}", self.typed(value)?),
            End::Return(None) if self.function.result.is_some() => "unreachable".to_owned(),
            End::Return(None) | End::Removed => "ret void".to_owned(),
            End::Exit(outputs) => {
                for (number, output) in outputs.into_iter().enumerate() {
                    let store = self.store(output, |_| Ok(format!("ptr %out.{number}")))?;
                    self.line(store);
                }
                "ret void".to_owned()
            }
        };
        self.line(instruction);
        Ok(())
    }
}
