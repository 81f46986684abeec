//! Common-subexpression elimination (CSE), and three-address code.
//!
//! The arena is hash-consed: equal parts are one node already. So finding the common subexpressions is only
//! counting each node's users, and eliminating them is giving those with more than one a name:
//! `(a + b) * (a + b)` becomes `t1 = a + b` and `t1 * t1`. Naming every operation gives three-address code instead.
//!
//! Invariant: a definition uses only earlier ones, and no new name hides one that the expression has.

use crate::ir::{Arena, Id, Op, Table};

/// Expressions as a list of definitions, each in terms of the earlier ones.
#[derive(Clone, Debug)]
pub struct Program {
    /// A variable, and what it stands for.
    pub definitions: Vec<(Id, Id)>,
    pub results: Vec<Id>,
}

/// Names what is computed more than once.
pub fn common_parts(arena: &mut Arena, roots: &[Id]) -> Program {
    let uses = count_uses(arena, roots);
    name_parts(arena, roots, "t", |id| uses[id] > 1)
}

/// How often each node under `roots` is an operand or a root.
pub fn count_uses(arena: &Arena, roots: &[Id]) -> Table<u32> {
    let mut uses = Table::<u32>::default();
    for &root in roots {
        uses[root] += 1;
    }
    for id in arena.walk_all(roots) {
        for &arg in arena.args(id) {
            uses[arg] += 1;
        }
    }
    uses
}

/// Whether a name can stand for `id`: it computes something, and has a type of its own.
pub fn can_be_named(arena: &Arena, id: Id) -> bool {
    let has_type = arena.ty(id).lanes > 0 && !arena.scalar(id).is_weak();
    let computes = !arena.is_literal(id) && !matches!(arena.op(id), Op::Var | Op::Splat);
    has_type && computes
}

/// Names each node under `roots` for which `is_wanted` holds, with `prefix` and a number.
pub fn name_parts(
    arena: &mut Arena,
    roots: &[Id],
    prefix: &str,
    is_wanted: impl Fn(Id) -> bool,
) -> Program {
    let mut definitions = Vec::new();
    let mut last_number = 0;
    let results = arena.transform_all(roots, |arena, old, new| {
        if !is_wanted(old) || !can_be_named(arena, old) {
            return new;
        }
        let name = fresh_name(arena, prefix, &mut last_number);
        let variable = arena.variable(&name, arena.ty(old));
        definitions.push((variable, new));
        variable
    });
    Program {
        definitions,
        results,
    }
}

/// The next numbered name that is not in use.
fn fresh_name(arena: &Arena, prefix: &str, last_number: &mut u64) -> String {
    loop {
        *last_number += 1;
        let name = format!("{prefix}{last_number}");
        if !arena.knows_name(&name) {
            return name;
        }
    }
}
