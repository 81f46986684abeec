//! The types that a declaration can give: those of values, arrays, records and functions.

use super::Type;
use std::fmt;
use std::sync::Arc;

/// What a declaration can say of a name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Declared {
    Value(Type),
    /// An array of such elements.
    Array(Arc<Declared>),
    /// Each field with its name.
    Record(Arc<Vec<(String, Declared)>>),
    /// The parameters and the result.
    Function(Arc<(Vec<Type>, Declared)>),
}

impl Declared {
    /// The type of a node that stands for such a thing.
    pub fn node_type(&self) -> Type {
        match self {
            Declared::Value(ty) => *ty,
            _ => Type::AGGREGATE,
        }
    }
}

impl fmt::Display for Declared {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Declared::Value(ty) => ty.fmt(out),
            Declared::Array(element) => write!(out, "{element}[]"),
            Declared::Record(fields) => {
                let fields: Vec<String> = fields
                    .iter()
                    .map(|(name, ty)| format!("{name}: {ty}"))
                    .collect();
                write!(out, "{{{}}}", fields.join(", "))
            }
            Declared::Function(signature) => {
                let (parameters, result) = &**signature;
                let parameters: Vec<String> = parameters.iter().map(Type::to_string).collect();
                write!(out, "fn({}) -> {result}", parameters.join(", "))
            }
        }
    }
}
