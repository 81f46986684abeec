//! A lowered function as C: a declaration for each operation, and an `if` for each guarded read.

mod expression;
mod helpers;

pub use expression::type_name;

use super::fragment::Fragment;
use super::function::{Function, Output, Parameter};
use super::schedule::Statement;
use crate::ir::{Arena, Id, Op};
use expression::{Expression, literal};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

const HEADERS: &str = "#include <math.h>\n#include <stdbool.h>\n#include <stdint.h>\n\n";

pub fn write(function: &Function) -> String {
    let arena = &function.arena;
    let mut text = HEADERS.to_owned();
    text.extend(helpers::definitions(function));
    text.extend(prototypes(function));
    for comment in &function.comments {
        text += &format!("// {comment}\n");
    }
    if function.computed().any(|id| arena.scalar(id).is_float()) {
        text += "// Compile with -ffp-contract=off, so that nothing is fused.\n";
    }
    text + &format!("{} {{\n{}}}\n", signature(function), Body::of(function))
}

/// The body alone, with its last operation left as the value. `operands` has the text of each parameter, and `needs`
/// gets what has to be defined.
pub fn fragment(
    function: &Function,
    operands: FxHashMap<Id, String>,
    needs: &mut BTreeSet<String>,
) -> Fragment {
    needs.extend(helpers::definitions(function));
    let mut body = Body::new(function);
    body.temporaries = operands;
    let result = function.outputs[0].parts[0];
    let mut value = None;
    for &statement in &function.body {
        match statement {
            Statement::Compute(id) if id == result => value = Some(body.expression(id)),
            _ => body.statement(statement),
        }
    }
    Fragment {
        lines: body.text.lines().map(str::to_owned).collect(),
        value: value.unwrap_or_else(|| body.value(result)),
    }
}

/// Those of the user's functions that the code calls.
fn prototypes(function: &Function) -> BTreeSet<String> {
    let arena = &function.arena;
    let mut prototypes = BTreeSet::new();
    for call in function.computed().filter(|&id| arena.op(id) == Op::Call) {
        let result = type_name(arena.scalar(call));
        let name = arena.name(arena.arg(call, 0));
        let arguments = arena.args(call)[1..].iter();
        let types: Vec<String> = arguments.map(|&arg| type_name(arena.scalar(arg))).collect();
        prototypes.insert(format!("{result} {name}({});\n\n", parameter_list(&types)));
    }
    prototypes
}

fn signature(function: &Function) -> String {
    let mut parameters = Vec::new();
    for &one in &function.parameters {
        parameters.push(parameter(&function.arena, one));
    }
    let result = match function.returned() {
        Some(id) => type_name(function.arena.scalar(id)),
        None => {
            for Output { name, parts } in &function.outputs {
                let ty = type_name(function.arena.scalar(parts[0]));
                parameters.push(format!("{ty} {name}[{}]", parts.len()));
            }
            "void".to_owned()
        }
    };
    format!(
        "{result} {}({})",
        function.name,
        parameter_list(&parameters)
    )
}

fn parameter(arena: &Arena, Parameter { variable, element }: Parameter) -> String {
    let name = arena.name(variable);
    match element {
        Some(element) => format!("const {} *{name}", type_name(element)),
        None => format!("{} {name}", type_name(arena.scalar(variable))),
    }
}

fn parameter_list(parameters: &[String]) -> String {
    if parameters.is_empty() {
        "void".to_owned()
    } else {
        parameters.join(", ")
    }
}

struct Body<'a> {
    arena: &'a Arena,
    /// What the names of temporaries start with.
    prefix: &'a str,
    /// The temporary that holds each operation's value here.
    temporaries: FxHashMap<Id, String>,
    /// How many have been declared. A node that is computed in two arms has had two.
    declared: usize,
    depth: usize,
    text: String,
}

impl Body<'_> {
    fn new(function: &Function) -> Body<'_> {
        Body {
            arena: &function.arena,
            prefix: &function.prefix,
            temporaries: FxHashMap::default(),
            declared: 0,
            depth: 1,
            text: String::new(),
        }
    }

    /// The lines between the function's braces.
    fn of(function: &Function) -> String {
        let mut body = Body::new(function);
        for &statement in &function.body {
            body.statement(statement);
        }
        if let Some(result) = function.returned() {
            body.line(&format!("return {};", body.value(result)));
            return body.text;
        }
        for Output { name, parts } in &function.outputs {
            for (position, &part) in parts.iter().enumerate() {
                body.line(&format!("{name}[{position}] = {};", body.value(part)));
            }
        }
        body.text
    }

    fn statement(&mut self, statement: Statement) {
        let arena = self.arena;
        match statement {
            Statement::Compute(id) => {
                let value = self.expression(id);
                let declaration = self.declare(id);
                self.line(&format!("{declaration} = {value};"));
            }
            Statement::If(choice) => {
                let declaration = self.declare(choice);
                self.line(&format!("{declaration};"));
                self.line(&format!("if ({}) {{", self.value(arena.arg(choice, 0))));
                self.depth += 1;
            }
            Statement::Else(choice) => {
                self.end_arm(choice, arena.arg(choice, 1));
                self.line("} else {");
                self.depth += 1;
            }
            Statement::End(choice) => {
                self.end_arm(choice, arena.arg(choice, 2));
                self.line("}");
            }
        }
    }

    fn expression(&self, id: Id) -> String {
        let args: Vec<String> = self
            .arena
            .args(id)
            .iter()
            .map(|&arg| self.value(arg))
            .collect();
        Expression::of(self.arena, id, &args)
    }

    fn end_arm(&mut self, choice: Id, arm: Id) {
        self.line(&format!("{} = {};", self.value(choice), self.value(arm)));
        self.depth -= 1;
    }

    /// The literal, the temporary or the parameter that has the value of `id`.
    fn value(&self, id: Id) -> String {
        if let Some(value) = self.arena.value(id) {
            return literal(value);
        }
        match self.temporaries.get(&id) {
            Some(temporary) => temporary.clone(),
            None => self.arena.name(id).to_owned(),
        }
    }

    /// The declaration of a new temporary for `id`.
    fn declare(&mut self, id: Id) -> String {
        self.declared += 1;
        let name = format!("{}{}", self.prefix, self.declared);
        let declaration = format!("{} {name}", type_name(self.arena.scalar(id)));
        self.temporaries.insert(id, name);
        declaration
    }

    fn line(&mut self, line: &str) {
        const DEEPEST_INDENT: usize = 16;
        let indent = "    ".repeat(self.depth.min(DEEPEST_INDENT));
        self.text += &format!("{indent}{line}\n");
    }
}
