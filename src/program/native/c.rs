//! A program as C: a variable for each variable, a label for each block, and `goto`.
//!
//! A bare block becomes a function that takes a pointer for each of its outputs.

use super::{Printed, Result, Spellings};
use crate::emit::{Fragments, Target, c_type_name};
use crate::ir::{Declared, Id, Op};
use crate::program::block::{BlockId, End, Statement, Var};
use crate::program::function::Function;
use crate::program::ssa::{into_ssa, out_of_ssa};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

const HEADERS: &str =
    "#include <math.h>\n#include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>\n\n";

pub(super) fn write(functions: Vec<Function>, names: &Spellings) -> Result<String> {
    let mut fragments = Fragments::new(Target::C);
    let mut prototypes = String::new();
    let mut definitions = Vec::new();
    for mut function in functions {
        if function.blocks.0.iter().any(|block| !block.phis.is_empty()) {
            into_ssa(&mut function);
            out_of_ssa(&mut function);
        }
        let variables = names.of_variables(&function);
        let mut writer = Writer {
            function: &function,
            names,
            variables,
            fragments: &mut fragments,
            lines: Vec::new(),
        };
        let signature = writer.signature();
        writer.body()?;
        prototypes += &format!("{signature};\n");
        definitions.push(format!("{signature} {{\n{}\n}}\n", writer.lines.join("\n")));
    }
    let needs: String = fragments.needs.into_iter().collect();
    let remark = "// Compile with -ffp-contract=off, so that nothing is fused.\n";
    Ok(format!(
        "{HEADERS}{needs}{remark}{prototypes}\n{}",
        definitions.join("\n")
    ))
}

fn type_name(declared: &Declared) -> String {
    match declared {
        Declared::Array(element) => format!("{}*", type_name(element)),
        _ => c_type_name(declared.node_type().scalar),
    }
}

struct Writer<'a> {
    function: &'a Function,
    names: &'a Spellings,
    variables: FxHashMap<Var, String>,
    fragments: &'a mut Fragments,
    lines: Vec<String>,
}

impl Writer<'_> {
    fn declaration(&self, variable: Var) -> String {
        format!(
            "{} {}",
            type_name(self.function.declared(variable)),
            self.variables[&variable]
        )
    }

    fn signature(&self) -> String {
        let function = self.function;
        let mut parameters: Vec<String> = function
            .parameters
            .iter()
            .map(|&own| self.declaration(own))
            .collect();
        for &output in function.outputs.iter().flatten() {
            parameters.push(format!(
                "{}* pleat_out_{}",
                type_name(function.declared(output)),
                self.variables[&output]
            ));
        }
        if parameters.is_empty() {
            parameters.push("void".to_owned());
        }
        let result = function
            .result
            .as_ref()
            .map_or("void".to_owned(), type_name);
        format!(
            "{result} {}({})",
            self.names.of(&function.name),
            parameters.join(", ")
        )
    }

    fn line(&mut self, text: String) {
        self.lines.push(format!("    {text}"));
    }

    /// Declares a function of C's library. Its headers would bring in many more names.
    fn need(&mut self, declaration: &str) {
        self.fragments.needs.insert(format!("{declaration};\n"));
    }

    fn body(&mut self) -> Result<()> {
        let function = self.function;
        let order = function.written_order();
        let mut locals: BTreeSet<Var> = order
            .iter()
            .flat_map(|&block| function.blocks[block].targets())
            .collect();
        locals.extend(&function.unassigned);
        for local in locals
            .into_iter()
            .filter(|local| !function.parameters.contains(local))
        {
            self.line(format!("{} = 0;", self.declaration(local)));
        }

        let nexts = || {
            order
                .iter()
                .copied()
                .zip(order.iter().skip(1).copied().map(Some).chain([None]))
        };
        let mut jumped_to = FxHashSet::default();
        for (block, next) in nexts() {
            let end = &function.blocks[block].end;
            if next.is_none_or(|next| *end != End::Jump(next)) {
                jumped_to.extend(end.successors());
            }
        }
        for (block, next) in nexts() {
            if jumped_to.contains(&block) {
                self.lines.push(format!("{}:;", label(block)));
            }
            for statement in &function.blocks[block].statements {
                self.statement(statement)?;
            }
            self.end(&function.blocks[block].end, next)?;
        }
        Ok(())
    }

    fn value(&mut self, id: Id) -> Result<String> {
        if let Some(name) = self.variables.get(&id) {
            return Ok(name.clone());
        }
        if self.function.arena.op(id) == Op::Index {
            return Ok(format!("&{}", self.element(id)?));
        }
        let fragment = self
            .fragments
            .compute(&self.function.arena, id, |variable| {
                self.variables[&variable].clone()
            })?;
        self.lines.extend(fragment.lines);
        Ok(fragment.value)
    }

    fn values(&mut self, ids: &[Id]) -> Result<Vec<String>> {
        ids.iter().map(|&id| self.value(id)).collect()
    }

    fn element(&mut self, address: Id) -> Result<String> {
        Ok(match self.function.arena.as_op(address, Op::Index) {
            Some([array, index]) => format!("{}[{}]", self.value(array)?, self.value(index)?),
            None => format!("*{}", self.value(address)?),
        })
    }

    fn statement(&mut self, statement: &Statement) -> Result<()> {
        let action = match statement {
            Statement::Assign { value, .. } => self.value(*value)?,
            Statement::Load { address, .. } => self.element(*address)?,
            Statement::Store { address, value } => {
                format!("{} = {}", self.element(*address)?, self.value(*value)?)
            }
            Statement::Call {
                callee, arguments, ..
            } => format!(
                "{}({})",
                self.names.of(callee),
                self.values(arguments)?.join(", ")
            ),
            Statement::Print(values) => self.print(values)?,
            Statement::Allocate { target, length } => {
                self.need("void* calloc(size_t, size_t)");
                format!(
                    "calloc({}, sizeof *{})",
                    self.value(*length)?,
                    self.variables[target]
                )
            }
            Statement::Free(array) => {
                self.need("void free(void*)");
                format!("free({})", self.value(*array)?)
            }
            Statement::Undefine(_) | Statement::Gap => return Ok(()),
        };
        match statement.target() {
            Some(target) => self.line(format!("{} = {action};", self.variables[&target])),
            None => self.line(format!("{action};")),
        }
        Ok(())
    }

    fn print(&mut self, values: &[Id]) -> Result<String> {
        self.need("int printf(const char*, ...)");
        let kinds = values
            .iter()
            .map(|&value| Printed::of(self.function, value))
            .collect::<Result<Vec<_>>>()?;
        let mut arguments = vec![format!("\"{}\\n\"", Printed::format(&kinds))];
        for (kind, text) in kinds.into_iter().zip(self.values(values)?) {
            arguments.push(match kind {
                Printed::Truth => format!("({text}) ? \"true\" : \"false\""),
                Printed::Signed => format!("(long long)({text})"),
                Printed::Unsigned => format!("(unsigned long long)({text})"),
                Printed::Float => format!("(double)({text})"),
            });
        }
        Ok(format!("printf({})", arguments.join(", ")))
    }

    fn end(&mut self, end: &End, next: Option<BlockId>) -> Result<()> {
        match *end {
            End::Jump(target) if next == Some(target) => {}
            End::Jump(target) => self.line(format!("goto {};", label(target))),
            End::Branch {
                condition,
                then,
                otherwise,
            } => {
                let condition = self.value(condition)?;
                self.line(format!(
                    "if ({condition}) goto {}; else goto {};",
                    label(then),
                    label(otherwise)
                ));
            }
            End::Return(Some(value)) => {
                let value = self.value(value)?;
                self.line(format!("return {value};"));
            }
            End::Return(None) if self.function.result.is_some() => {
                self.line("return 0;".to_owned())
            }
            End::Return(None) | End::Removed => self.line("return;".to_owned()),
            End::Exit(ref outputs) => {
                for output in outputs {
                    self.line(format!("*pleat_out_{0} = {0};", self.variables[output]));
                }
            }
        }
        Ok(())
    }
}

fn label(block: BlockId) -> String {
    format!("B{}", block.0)
}
