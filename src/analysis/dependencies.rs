//! What an expression reads, and which of its parts do not depend on some variables. Both look at
//! the expression as it was written, before any conversion or rewrite.

use crate::ir::{Op, Type};
use crate::syntax::{Form, Ref, Symbol, Tree};

/// How far to look into one kind of compound part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// The part is one dependency.
    Whole,
    /// For calls: the arguments' dependencies, without the function.
    Arguments,
    Descend,
}

#[derive(Clone, Copy, Debug)]
pub struct Choices {
    pub calls: Depth,
    pub subscripts: Depth,
    pub lookups: Depth,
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
    Part(Ref),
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
    visit_from_root(tree, root, |at| {
        let depth = match tree[at].form {
            Form::Name(symbol) if is_variable(symbol) => Depth::Whole,
            Form::Call(callee) if tree.name(callee) == "cse" => choices.cses,
            Form::Call(callee)
                if is_variable(callee) || !is_operator_in_disguise(tree.name(callee)) =>
            {
                found.extend(
                    (choices.calls == Depth::Descend).then_some(Dependency::Function(callee)),
                );
                choices.calls
            }
            Form::Subscript => choices.subscripts,
            Form::Lookup(_) => choices.lookups,
            _ => Depth::Descend,
        };
        found.extend((depth == Depth::Whole).then_some(Dependency::Part(at)));
        depth != Depth::Whole
    });
    found
}

/// Conversions and `select` are written as calls, and are none.
fn is_operator_in_disguise(name: &str) -> bool {
    Type::from_name(name).is_some() || Op::function(name) == Some(Op::Select)
}

/// The largest compound parts of `root` in which no name of `varying` occurs, left to right.
pub fn constants(
    tree: &Tree,
    root: Ref,
    varying: &[&str],
    is_value: impl Fn(Ref) -> bool,
) -> Vec<Ref> {
    let mut varies = Vec::with_capacity(tree.size());
    for at in tree.refs() {
        let names_one = matches!(tree[at].form, Form::Name(name) | Form::Call(name) | Form::Recurrence(name) if varying.contains(&tree.name(name)));
        varies.push(names_one || tree[at].args.iter().any(|arg| varies[arg.index()]));
    }
    let mut found = Vec::new();
    visit_from_root(tree, root, |at| {
        let is_constant = !varies[at.index()] && !tree[at].args.is_empty() && is_value(at);
        found.extend(is_constant.then_some(at));
        !is_constant
    });
    found.reverse();
    found
}

/// Calls `visit` once on each part that is reached, users first. It says whether to go on into the operands.
fn visit_from_root(tree: &Tree, root: Ref, mut visit: impl FnMut(Ref) -> bool) {
    let mut is_reached = vec![false; tree.size()];
    is_reached[root.index()] = true;
    for at in tree.refs().rev() {
        if is_reached[at.index()] && visit(at) {
            tree[at]
                .args
                .iter()
                .for_each(|arg| is_reached[arg.index()] = true);
        }
    }
}
