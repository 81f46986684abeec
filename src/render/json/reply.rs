//! The one object with which `--dialogue` answers a line, however many statements that has.

use super::{Context, object_of};
use crate::diagnostic::Diagnostic;
use crate::session::Report;
use serde_json::{Value, json};

#[derive(Default)]
pub struct Reply {
    answers: Vec<Value>,
    /// Those of the statements that have no answer.
    warnings: Vec<String>,
}

impl Reply {
    pub fn add(&mut self, report: &Report, context: Context) {
        match object_of(report, context) {
            Some(answer) => self.answers.push(answer.into()),
            None => self
                .warnings
                .extend(report.warnings.iter().map(Diagnostic::full_message)),
        }
    }

    /// The last answer, or `ok` if there is none, with the others under `"earlier"`.
    pub fn into_object(mut self) -> Value {
        let mut object = self.answers.pop().unwrap_or_else(|| json!({"kind": "ok"}));
        if !self.warnings.is_empty() {
            let mut warnings: Vec<Value> = self.warnings.into_iter().map(Value::from).collect();
            warnings.extend(object["warnings"].as_array().into_iter().flatten().cloned());
            object["warnings"] = warnings.into();
        }
        if !self.answers.is_empty() {
            object["earlier"] = self.answers.into();
        }
        object
    }
}
