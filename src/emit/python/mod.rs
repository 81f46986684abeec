//! A lowered function as Python: one NumPy call for each operation, so that it runs on whole arrays.
//!
//! Every value has a NumPy type, constants too, so NumPy never promotes. There are no branches: `np.where`
//! computes both arms, and an index that only a choice keeps within bounds is clipped to them.

mod expression;

use super::function::Function;
use crate::ir::{Id, Op};
use expression::{Expression, literal, type_name};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// Imports, and then functions that each stand alone, with two blank lines between them.
const HELPERS: &str = include_str!("helpers.py");

pub fn write(function: &Function) -> String {
    let mut writer = Writer {
        function,
        temporaries: FxHashMap::default(),
        helpers: BTreeSet::new(),
    };
    let definition = writer.definition();

    let mut text = "import numpy as np\n\n\n".to_owned();
    for helper in HELPERS.split("\n\n\n") {
        if writer
            .helpers
            .iter()
            .any(|name| helper.starts_with(&format!("def {name}(")))
        {
            text += &format!("{}\n\n\n", helper.trim_end());
        }
    }
    text + &definition
}

struct Writer<'a> {
    function: &'a Function,
    temporaries: FxHashMap<Id, String>,
    /// The helpers that the code calls.
    helpers: BTreeSet<&'static str>,
}

impl Writer<'_> {
    fn definition(&mut self) -> String {
        let function = self.function;
        let arena = &function.arena;
        let mut text = String::new();
        for comment in &function.comments {
            text += &format!("# {comment}\n");
        }
        text += &format!("def {}({}):\n", function.name, self.parameters().join(", "));
        for parameter in &function.parameters {
            let name = arena.name(parameter.variable);
            let ty = type_name(
                parameter
                    .element
                    .unwrap_or(arena.scalar(parameter.variable)),
            );
            text += &format!("    {name} = np.asarray({name}, {ty})\n");
        }

        if !function.body.is_empty() {
            text += "    with np.errstate(all=\"ignore\"):\n";
        }
        for id in function.computed() {
            text += &format!("        {}\n", self.assignment(id));
        }
        let outputs = function
            .outputs
            .iter()
            .map(|output| self.result(&output.parts));
        text + &format!("    return {}\n", outputs.collect::<Vec<_>>().join(", "))
    }

    /// The variables and arrays, and then the user's functions.
    fn parameters(&self) -> Vec<&str> {
        let arena = &self.function.arena;
        let calls = self
            .function
            .computed()
            .filter(|&id| arena.op(id) == Op::Call);
        let callees: BTreeSet<&str> = calls.map(|call| arena.name(arena.arg(call, 0))).collect();
        let variables = self
            .function
            .parameters
            .iter()
            .map(|one| arena.name(one.variable));
        variables.chain(callees).collect()
    }

    fn assignment(&mut self, id: Id) -> String {
        let function = self.function;
        let args: Vec<String> = function
            .arena
            .args(id)
            .iter()
            .map(|&arg| self.value(arg))
            .collect();
        let value = Expression::of(function, id, &args, &mut self.helpers);
        let name = format!("{}{}", function.prefix, self.temporaries.len() + 1);
        let line = format!("{name} = {value}");
        self.temporaries.insert(id, name);
        line
    }

    /// A scalar, or a tuple for a vector. `[()]` makes a scalar of an array with no dimensions.
    fn result(&self, lanes: &[Id]) -> String {
        let lanes: Vec<String> = lanes
            .iter()
            .map(|&lane| format!("{}[()]", self.value(lane)))
            .collect();
        match &lanes[..] {
            [only] => only.clone(),
            _ => format!("({})", lanes.join(", ")),
        }
    }

    fn value(&self, id: Id) -> String {
        let arena = &self.function.arena;
        if let Some(value) = arena.value(id) {
            return literal(value);
        }
        match self.temporaries.get(&id) {
            Some(temporary) => temporary.clone(),
            None => arena.name(id).to_owned(),
        }
    }
}
