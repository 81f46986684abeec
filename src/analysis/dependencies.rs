//! What an expression reads (its free variables), and which of its parts do not depend on some variables.
//!
//! Both look at the syntax tree, so they answer for the expression as it was written, before any conversion or rewrite.

use crate::ir::{Op, Type};
use crate::syntax::{Form, Ref, Symbol, Tree};

/// How far to look into one kind of compound part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// The part is one dependency.
    Whole,
    /// For calls: the arguments' dependencies, without the function.
    Arguments,
    /// The dependencies of all that the part is made of.
    Descend,
}

/// How far to look into each kind of compound part.
#[derive(Clone, Copy, Debug)]
pub struct Choices {
    /// `f(x)`
    pub calls: Depth,
    /// `a[i]`
    pub subscripts: Depth,
    /// `p.x`
    pub lookups: Depth,
    /// `cse(x + y)`
    pub cses: Depth,
}

impl Default for Choices {
    fn default() -> Choices {
        Choices {
            calls: Depth::Whole,
            subscripts: Depth::Whole,
            lookups: Depth::Whole,
            cses: Depth::Descend,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dependency {
    /// A variable, or a compound part that is taken whole.
    Part(Ref),
    /// A function, without its arguments.
    Function(Symbol),
}

/// What `root` depends on. A dependency that is written twice is listed twice.
pub fn dependencies(
    tree: &Tree,
    root: Ref,
    choices: Choices,
    is_variable: impl Fn(Symbol) -> bool,
) -> Vec<Dependency> {
    let mut found = Vec::new();
    visit_from_root(tree, root, |part| {
        let form = &tree[part].form;
        let depth = match form.callee().map_or(form.clone(), Form::Call) {
            Form::Name(symbol) if is_variable(symbol) => Depth::Whole,
            Form::Call(callee) if tree.name(callee) == "cse" => choices.cses,
            Form::Call(callee) if is_variable(callee) || !is_operator(tree.name(callee)) => {
                if choices.calls == Depth::Descend {
                    found.push(Dependency::Function(callee));
                }
                choices.calls
            }
            Form::Subscript => choices.subscripts,
            Form::Lookup(_) => choices.lookups,
            _ => Depth::Descend,
        };

        if depth == Depth::Whole {
            found.push(Dependency::Part(part));
            return Next::SkipOperands;
        }
        Next::VisitOperands
    });
    found
}

/// Conversions and `select` are written as calls, but count as operators.
fn is_operator(name: &str) -> bool {
    Type::from_name(name).is_some() || Op::function(name) == Some(Op::Select)
}

/// The largest compound parts of `root` in which no name of `varying` occurs, left to right. Only parts for which
/// `is_value` holds are listed.
pub fn constants(
    tree: &Tree,
    root: Ref,
    varying: &[&str],
    is_value: impl Fn(Ref) -> bool,
) -> Vec<Ref> {
    let varies = varying_parts(tree, varying);
    let mut found = Vec::new();
    visit_from_root(tree, root, |part| {
        let is_compound = !tree[part].args.is_empty();
        if is_compound && !varies[part.index()] && is_value(part) {
            found.push(part);
            return Next::SkipOperands;
        }
        Next::VisitOperands
    });
    found.reverse();
    found
}

/// Whether a name of `varying` occurs in each part of the tree.
fn varying_parts(tree: &Tree, varying: &[&str]) -> Vec<bool> {
    let mut varies = Vec::with_capacity(tree.size());
    for part in tree.refs() {
        let has_varying_name = match tree[part].form {
            Form::Name(name) | Form::Recurrence(name) => varying.contains(&tree.name(name)),
            ref form => form
                .callee()
                .is_some_and(|name| varying.contains(&tree.name(name))),
        };
        let has_varying_operand = tree[part].args.iter().any(|arg| varies[arg.index()]);
        varies.push(has_varying_name || has_varying_operand);
    }
    varies
}

#[derive(PartialEq, Eq)]
enum Next {
    VisitOperands,
    SkipOperands,
}

/// Calls `visit` once on each part that is reached, users before their operands.
fn visit_from_root(tree: &Tree, root: Ref, mut visit: impl FnMut(Ref) -> Next) {
    let mut is_reached = vec![false; tree.size()];
    is_reached[root.index()] = true;
    for part in tree.refs().rev() {
        if !is_reached[part.index()] {
            continue;
        }
        if visit(part) == Next::VisitOperands {
            for arg in tree[part].args.iter() {
                is_reached[arg.index()] = true;
            }
        }
    }
}
