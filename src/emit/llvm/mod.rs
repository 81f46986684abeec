//! A lowered function as LLVM's IR.
//!
//! That is in static single assignment (SSA) form, as the arena is, so each node is one named value.
//! Where a branch ends, a phi takes the value of the arm that ran.

mod instructions;

use super::fragment::Fragment;
use super::function::{Function, Parameter};
use super::schedule::Statement;
use crate::ir::{Arena, Id, Scalar, Value};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

pub fn write(function: &Function) -> String {
    let mut writer = Writer::new(function);
    for &statement in &function.body {
        writer.statement(statement);
    }
    if let Some(result) = function.returned() {
        writer.line(&format!("ret {}", writer.typed(result)));
    } else {
        for output in &function.outputs {
            for (position, &part) in output.parts.iter().enumerate() {
                writer.store_result(part, &output.name, position);
            }
        }
        writer.line("ret void");
    }

    let mut text = String::new();
    for comment in &function.comments {
        text += &format!("; {comment}\n");
    }
    text += &format!(
        "define {} {{\n{}\n}}\n",
        signature(function),
        writer.lines.join("\n")
    );
    for declaration in &writer.declarations {
        text += &format!("declare {declaration}\n");
    }
    text
}

/// The body alone. `operands` has the text of each parameter, and `needs` gets what has to be declared.
pub fn fragment(
    function: &Function,
    operands: FxHashMap<Id, String>,
    needs: &mut BTreeSet<String>,
) -> Fragment {
    let mut writer = Writer::new(function);
    writer.values = operands;
    for &statement in &function.body {
        writer.statement(statement);
    }
    needs.extend(
        writer
            .declarations
            .iter()
            .map(|declaration| format!("declare {declaration}\n")),
    );
    Fragment {
        value: writer.value(function.outputs[0].parts[0]),
        lines: writer.lines,
    }
}

fn signature(function: &Function) -> String {
    let mut parameters = Vec::new();
    for &one in &function.parameters {
        parameters.push(parameter(&function.arena, one));
    }
    let result = match function.returned().map(|id| function.arena.scalar(id)) {
        Some(scalar) => format!("{}{}", extension(scalar), type_name(scalar)),
        None => {
            parameters.extend(
                function
                    .outputs
                    .iter()
                    .map(|output| format!("ptr %{}", output.name)),
            );
            "void".to_owned()
        }
    };
    format!("{result} @{}({})", function.name, parameters.join(", "))
}

fn parameter(arena: &Arena, Parameter { variable, element }: Parameter) -> String {
    let name = arena.name(variable);
    if element.is_some() {
        return format!("ptr %{name}");
    }
    let scalar = arena.scalar(variable);
    format!("{} {}%{name}", type_name(scalar), extension(scalar))
}

pub fn type_name(scalar: Scalar) -> String {
    match scalar {
        Scalar::F16 => "half".to_owned(),
        Scalar::F32 => "float".to_owned(),
        Scalar::F64 => "double".to_owned(),
        _ => format!("i{}", scalar.bits()),
    }
}

/// What C's calling convention asks of a narrow integer.
pub fn extension(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::I8 | Scalar::I16 => "signext ",
        Scalar::Bool | Scalar::U8 | Scalar::U16 => "zeroext ",
        _ => "",
    }
}

fn literal(value: Value) -> String {
    match value.scalar {
        Scalar::Bool => value.is_true().to_string(),
        Scalar::F16 => format!("0xH{:04X}", value.bits),
        scalar if scalar.is_float() => format!("0x{:016X}", value.float().to_bits()),
        scalar => scalar.signed().wrap(value.int()).to_string(),
    }
}

struct Writer<'a> {
    arena: &'a Arena,
    /// What the names of temporaries start with.
    prefix: &'a str,
    /// The name or the literal that has each operation's value here.
    values: FxHashMap<Id, String>,
    lines: Vec<String>,
    declarations: BTreeSet<String>,
    /// The label of the block in hand.
    block: String,
    /// The branches that have not ended, innermost last.
    branches: Vec<Branch>,
}

struct Branch {
    /// It sets the labels of this branch apart.
    number: usize,
    /// What the phi takes from each arm that has ended: its value and its last block.
    incoming: Vec<String>,
}

impl Writer<'_> {
    fn new(function: &Function) -> Writer<'_> {
        Writer {
            arena: &function.arena,
            prefix: &function.prefix,
            values: FxHashMap::default(),
            lines: Vec::new(),
            declarations: BTreeSet::new(),
            block: String::new(),
            branches: Vec::new(),
        }
    }

    fn statement(&mut self, statement: Statement) {
        match statement {
            Statement::Compute(id) => {
                let value = self.compute(id);
                self.values.insert(id, value);
            }
            Statement::If(choice) => {
                let number = self.lines.len() + 1;
                let condition = self.typed(self.arena.arg(choice, 0));
                self.line(&format!(
                    "br {condition}, label %then.{number}, label %else.{number}"
                ));
                self.start_block(format!("then.{number}"));
                let incoming = Vec::new();
                self.branches.push(Branch { number, incoming });
            }
            Statement::Else(choice) => {
                let branch = self.end_arm(self.arena.arg(choice, 1));
                self.start_block(format!("else.{}", branch.number));
                self.branches.push(branch);
            }
            Statement::End(choice) => {
                let branch = self.end_arm(self.arena.arg(choice, 2));
                self.start_block(format!("end.{}", branch.number));
                let ty = type_name(self.arena.scalar(choice));
                let phi = self.assign(&format!("phi {ty} {}", branch.incoming.join(", ")));
                self.values.insert(choice, phi);
            }
        }
    }

    fn start_block(&mut self, label: String) {
        self.lines.push(format!("{label}:"));
        self.block = label;
    }

    /// Jumps to the end of the innermost branch with the value of `arm`, and takes that branch off the stack.
    fn end_arm(&mut self, arm: Id) -> Branch {
        let mut branch = self.branches.pop().expect("an arm ends after it starts");
        self.line(&format!("br label %end.{}", branch.number));
        branch
            .incoming
            .push(format!("[{}, %{}]", self.value(arm), self.block));
        branch
    }

    /// `out[position] = result`. In memory, C's `bool` is a byte.
    fn store_result(&mut self, result: Id, out: &str, position: usize) {
        let scalar = self.arena.scalar(result);
        let mut value = self.typed(result);
        if scalar == Scalar::Bool {
            let byte = self.assign(&format!("zext {value} to i8"));
            value = format!("i8 {byte}");
        }
        let offset = position * scalar.bits().div_ceil(8) as usize;
        let address = self.assign(&format!("getelementptr i8, ptr %{out}, i64 {offset}"));
        self.line(&format!("store {value}, ptr {address}"));
    }

    /// The literal, the temporary or the parameter that has the value of `id`.
    fn value(&self, id: Id) -> String {
        if let Some(value) = self.arena.value(id) {
            return literal(value);
        }
        match self.values.get(&id) {
            Some(value) => value.clone(),
            None => format!("%{}", self.arena.name(id)),
        }
    }

    /// The same after its type, as in `i32 %x`.
    fn typed(&self, id: Id) -> String {
        format!("{} {}", type_name(self.arena.scalar(id)), self.value(id))
    }

    fn line(&mut self, instruction: &str) {
        self.lines.push(format!("  {instruction}"));
    }

    /// Adds an instruction that gives a value, and returns the name of that.
    fn assign(&mut self, instruction: &str) -> String {
        let name = format!("%{}{}", self.prefix, self.lines.len() + 1);
        self.line(&format!("{name} = {instruction}"));
        name
    }
}
