//! Writes a program in C or in LLVM's IR. `emit` spells each expression, and this adds statements and control flow.
//!
//! An array is a bare pointer there, so bounds are not checked. `print` uses `printf`, with 17 digits for a float.

mod c;
mod llvm;

use super::function::{Function, Language};
use super::linking::Program;
use crate::emit::{Target, objection_to_name};
use crate::ir::{Declared, Id, Op, Scalar};
use rustc_hash::{FxHashMap, FxHashSet};

type Result<T> = std::result::Result<T, String>;

pub fn write(program: &Program, target: Target) -> Result<String> {
    let mut names = Spellings::default();
    let mut functions = Vec::new();
    for function in program.functions() {
        check_types(function)?;
        names.add(&function.name);
        functions.push(function.reachable_part());
    }
    match target {
        Target::C => c::write(functions, &names),
        Target::Llvm => llvm::write(functions, &names),
        Target::Python => Err("Python is written only for expressions".to_owned()),
    }
}

/// The type that is left when all the `[]` are taken off.
fn innermost(mut declared: &Declared) -> &Declared {
    while let Declared::Array(element) = declared {
        declared = element;
    }
    declared
}

fn check_types(function: &Function) -> Result<()> {
    let arena = &function.arena;
    let operands = function
        .blocks
        .ids()
        .flat_map(|block| function.sites(block))
        .flat_map(|site| function.operands(site));
    let variables = arena.ids_from(0).filter(|&id| arena.op(id) == Op::Var);
    for declared in operands
        .chain(variables)
        .map(|id| function.type_of(id))
        .chain(function.result.clone())
    {
        let ty = innermost(&declared).node_type();
        if ty.is_vector() || ty.scalar.is_complex() {
            return Err(format!(
                "`{}` has a value of type {ty}, and only real scalars and arrays of them can be emitted",
                function.name
            ));
        }
    }
    Ok(())
}

/// Names that clash with nothing in C, nor with each other.
#[derive(Clone, Default)]
struct Spellings {
    by_name: FxHashMap<String, String>,
    taken: FxHashSet<String>,
}

impl Spellings {
    fn add(&mut self, name: &str) -> String {
        let mut spelling = name.replace(|character: char| !character.is_ascii_alphanumeric(), "_");
        if objection_to_name(&spelling, Target::C).is_some() || LIBRARY_NAMES.contains(&&*spelling)
        {
            spelling = format!("v_{spelling}_");
        }
        while !self.taken.insert(spelling.clone()) {
            spelling.push('_');
        }
        self.by_name.insert(name.to_owned(), spelling.clone());
        spelling
    }

    fn of(&self, name: &str) -> &str {
        &self.by_name[name]
    }

    /// Spellings for the variables of a function, which keep clear of these.
    fn of_variables(&self, function: &Function) -> FxHashMap<Id, String> {
        let mut own = self.clone();
        let variables = function
            .arena
            .ids_from(0)
            .filter(|&id| function.is_variable(id));
        variables
            .map(|variable| (variable, own.add(function.arena.name(variable))))
            .collect()
    }
}

/// What the emitted code declares for itself, besides what every emitted expression avoids.
const LIBRARY_NAMES: [&str; 3] = ["NULL", "size_t", "offsetof"];

/// How `printf` is given one value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Printed {
    Truth,
    Signed,
    Unsigned,
    Float,
}

impl Printed {
    fn of(function: &Function, value: Id) -> Result<Printed> {
        let Declared::Value(ty) = function.type_of(value) else {
            return Err("a pointer is printed, which has no fixed text".to_owned());
        };
        Ok(match ty.scalar {
            Scalar::U32 if function.language == Language::Bril => {
                return Err("a character is printed, which C does only by locale".to_owned());
            }
            Scalar::Bool => Printed::Truth,
            scalar if scalar.is_float() => Printed::Float,
            scalar if scalar.is_signed() => Printed::Signed,
            _ => Printed::Unsigned,
        })
    }

    /// The format of a whole line, without its line break.
    fn format(all: &[Printed]) -> String {
        let each = all.iter().map(|own| match own {
            Printed::Truth => "%s",
            Printed::Signed => "%lld",
            Printed::Unsigned => "%llu",
            Printed::Float => "%.17g",
        });
        each.collect::<Vec<_>>().join(" ")
    }
}
