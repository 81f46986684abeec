//! An expression as a few lines inside a larger function, for the writers of whole programs.

use super::lower::lower;
use super::{Target, c, llvm};
use crate::ir::{Arena, Id, Op};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// What the names of the temporaries start with. No name that a writer keeps starts so.
const PREFIX: &str = "pleat_";

/// Lines that compute a value, and the text that stands for it after them.
pub struct Fragment {
    pub lines: Vec<String>,
    pub value: String,
}

/// Writes the fragments of one file.
pub struct Fragments {
    target: Target,
    count: usize,
    /// The definitions and declarations that the fragments need at the top level.
    pub needs: BTreeSet<String>,
}

impl Fragments {
    pub fn new(target: Target) -> Fragments {
        Fragments {
            target,
            count: 0,
            needs: BTreeSet::new(),
        }
    }

    /// A scalar expression that reads no array. `operand` gives the text of each variable.
    pub fn compute(
        &mut self,
        arena: &Arena,
        root: Id,
        operand: impl Fn(Id) -> String,
    ) -> Result<Fragment, String> {
        // Lowering respells names, so the variables go through it under plain ones.
        let mut own = Arena::default();
        let mut copies = FxHashMap::<Id, Id>::default();
        let mut texts = FxHashMap::<String, String>::default();
        for id in arena.walk(root) {
            let node = arena[id];
            let copy = if let Some(value) = arena.value(id) {
                own.constant(value, node.ty.lanes)
            } else if node.op == Op::Var {
                let name = format!("v{}", texts.len());
                texts.insert(name.clone(), operand(id));
                own.variable(&name, node.ty)
            } else {
                let args: Vec<Id> = arena.args(id).iter().map(|arg| copies[arg]).collect();
                own.detailed(node.op, node.ty, node.detail, &args)
            };
            copies.insert(id, copy);
        }

        let mut function = lower(&own, &[copies[&root]], self.target, "fragment")?;
        self.count += 1;
        function.prefix = format!("{PREFIX}{}_", self.count);
        let variables = function
            .parameters
            .iter()
            .map(|parameter| parameter.variable);
        let operands = variables
            .map(|variable| (variable, texts[function.arena.name(variable)].clone()))
            .collect();
        Ok(match self.target {
            Target::C => c::fragment(&function, operands, &mut self.needs),
            Target::Llvm => llvm::fragment(&function, operands, &mut self.needs),
            Target::Python => unreachable!("no program is written in Python"),
        })
    }
}
