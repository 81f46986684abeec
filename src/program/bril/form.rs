//! A Bril program as its JSON has it.

use crate::diagnostic::{Diagnostic, Result, Span, excerpt};
use crate::ir::{Declared, Scalar};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use std::sync::Arc;

#[derive(Debug, Default, Deserialize, Serialize)]
pub struct Module {
    pub functions: Vec<Routine>,
    #[serde(default, skip_serializing)]
    imports: Vec<Json>,
    #[serde(default, skip_serializing)]
    structs: Vec<Json>,
}

#[derive(Debug, Default, Deserialize, Serialize)]
pub struct Routine {
    pub name: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<Argument>,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub result: Option<Json>,
    #[serde(default)]
    pub instrs: Vec<Instruction>,
    /// Where the name stands, if it came as text.
    #[serde(skip)]
    pub span: Span,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct Argument {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: Json,
}

/// An instruction, or else a label.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Instruction {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub op: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dest: Option<String>,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub ty: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Json>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub funcs: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<String>,
    #[serde(skip)]
    pub span: Span,
}

impl Module {
    pub fn of(functions: Vec<Routine>) -> Module {
        Module {
            functions,
            ..Module::default()
        }
    }
}

pub fn parse(source: &str) -> Result<Module> {
    let module: Module = serde_json::from_str(source).map_err(|error| {
        let line_start: usize = source
            .split_inclusive('\n')
            .take(error.line().saturating_sub(1))
            .map(str::len)
            .sum();
        let at = source.floor_char_boundary(line_start + error.column().saturating_sub(1));
        Diagnostic::new(
            Span::new(at, source.ceil_char_boundary(at + 1)),
            format!("this is not Bril's JSON: {error}"),
        )
    })?;
    if !module.imports.is_empty() {
        return Err(unsupported("import", Span::default()));
    }
    if !module.structs.is_empty() {
        return Err(unsupported("struct", Span::default()));
    }
    Ok(module)
}

pub fn unsupported(extension: &str, span: Span) -> Diagnostic {
    let error = Diagnostic::new(
        span,
        format!("pleat does not read Bril's {extension} extension"),
    );
    error.help("it reads the core, float, memory, char, bitcast and SSA parts")
}

/// Bril's types, each with the one of pleat's that stands for it.
const SCALARS: [(&str, Scalar); 4] = [
    ("int", Scalar::I64),
    ("bool", Scalar::Bool),
    ("float", Scalar::F64),
    ("char", Scalar::U32),
];

pub fn read_type(ty: &Json, span: Span) -> Result<Declared> {
    if let Some(element) = ty.get("ptr") {
        return Ok(Declared::Array(Arc::new(read_type(element, span)?)));
    }
    match SCALARS.iter().find(|(name, _)| ty == name) {
        Some(&(_, scalar)) => Ok(Declared::Value(scalar.into())),
        None if ty == "any" => Err(unsupported("dynamic", span)),
        None => {
            let error =
                Diagnostic::new(span, format!("unknown type `{}`", excerpt(&type_text(ty))));
            Err(error.help("Bril's types are int, bool, float, char and ptr<…>"))
        }
    }
}

pub fn write_type(declared: &Declared) -> Option<Json> {
    match declared {
        Declared::Array(element) => Some(json!({"ptr": write_type(element)?})),
        Declared::Value(ty) => Some(
            SCALARS
                .iter()
                .find(|&&(_, scalar)| *ty == scalar.into())?
                .0
                .into(),
        ),
        _ => None,
    }
}

/// `ptr<int>` for `{"ptr": "int"}`.
pub fn type_text(ty: &Json) -> String {
    match (
        ty.as_str(),
        ty.as_object().and_then(|object| object.iter().next()),
    ) {
        (Some(name), _) => name.to_owned(),
        (_, Some((name, parameter))) => format!("{name}<{}>", type_text(parameter)),
        _ => ty.to_string(),
    }
}
