//! Gives parts of an expression names: the shared ones, or every operation.

use crate::ir::{Arena, Id, Op, Table};

/// An expression as a list of definitions, each in terms of the earlier ones.
#[derive(Clone, Debug)]
pub struct Program {
    /// A variable, and what it stands for.
    pub definitions: Vec<(Id, Id)>,
    pub result: Id,
}

/// How often each node under `root` is an operand.
pub fn count_uses(arena: &Arena, root: Id) -> Table<u32> {
    let mut uses = Table::<u32>::default();
    for id in arena.walk(root) {
        arena.args(id).iter().for_each(|&arg| uses[arg] += 1);
    }
    uses
}

/// Whether a name can stand for `id`: it computes something, and has a type of its own.
pub fn can_be_named(arena: &Arena, id: Id) -> bool {
    let has_type = arena.ty(id).lanes > 0 && !arena.scalar(id).is_weak();
    has_type && !arena.is_literal(id) && !matches!(arena.op(id), Op::Var | Op::Splat)
}

/// Names each node under `root` for which `is_named` holds, with `prefix` and a number.
pub fn name_parts(
    arena: &mut Arena,
    root: Id,
    prefix: &str,
    is_named: impl Fn(Id) -> bool,
) -> Program {
    let (mut definitions, mut numbers) = (Vec::new(), 1..);
    let result = arena.transform(root, |arena, old, new| {
        let name = || {
            numbers
                .by_ref()
                .map(|number: u64| format!("{prefix}{number}"))
                .find(|name| !arena.knows_name(name))
        };
        let Some(name) = (is_named(old) && can_be_named(arena, old))
            .then(name)
            .flatten()
        else {
            return new;
        };
        let variable = arena.variable(&name, arena.ty(old));
        definitions.push((variable, new));
        variable
    });
    Program {
        definitions,
        result,
    }
}

/// Names what is computed more than once.
pub fn common_parts(arena: &mut Arena, root: Id) -> Program {
    let uses = count_uses(arena, root);
    name_parts(arena, root, "t", |id| uses[id] > 1)
}
