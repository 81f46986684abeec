//! Nodes that are printed, or turned back into a tree, type to the same nodes again.

use super::{assert_none, random, seeds, untraced, variables};
use crate::diagnostic::Result;
use crate::ir::{Arena, Assumptions, Declared, Id, Op, Scalar, Type};
use crate::rewrite::RuleSet;
use crate::session::untyping::tree_of;
use crate::syntax::{self, Ref, Tree, print};
use crate::typing::{Declarations, Setting, Typer};

/// An expression in an arena of its own.
pub struct Expression {
    pub arena: Arena,
    pub root: Id,
}

/// Declares each variable under `root` as what `retype` makes of its type.
fn declarations(arena: &Arena, root: Id, retype: fn(Type) -> Type) -> Declarations {
    let mut declarations = Declarations::default();
    for id in variables(arena, &[root]) {
        let ty = retype(arena.ty(id));
        declarations.insert(arena.name(id).to_owned(), Declared::Value(ty));
    }
    declarations
}

fn typed(tree: &Tree, root: Ref, declarations: &Declarations) -> Result<Expression> {
    let mut typer = Typer::run(tree, declarations, Setting::default())?;
    let root = typer.root(root)?;
    let arena = typer.arena;
    Ok(Expression { arena, root })
}

pub fn parsed(text: &str, declarations: &Declarations) -> Result<Expression> {
    let mut tree = Tree::default();
    let (root, _) = syntax::parse_argument(text, 0, &mut tree)?;
    typed(&tree, root, declarations)
}

/// Prints `root`, and reads that text under the declarations that it needs.
pub fn read_back(arena: &Arena, root: Id) -> Result<Expression> {
    parsed(&print(arena, root), &declarations(arena, root, |ty| ty))
}

/// The nodes under `root`, without the ids that tell arenas apart.
fn structure(arena: &Arena, root: Id) -> Vec<String> {
    let order = arena.walk(root);
    let position = |operand: &Id| order.iter().position(|id| id == operand);
    let mut lines = Vec::new();
    for &id in &order {
        let detail = match arena.op(id) {
            Op::Var | Op::Field | Op::Recurrence => arena.name(id).to_owned(),
            _ => format!("{:?} {}", arena.value(id), arena[id].detail),
        };
        let operands: Vec<_> = arena.args(id).iter().map(position).collect();
        lines.push(format!(
            "{:?} {} {detail} {operands:?}",
            arena.op(id),
            arena.ty(id)
        ));
    }
    lines
}

/// What is wrong with `again`, which should be the same as `root`.
fn fault(arena: &Arena, root: Id, again: Result<Expression>) -> Option<String> {
    let text = format!("{} : {}", print(arena, root), arena.ty(root));
    let again = match again {
        Ok(again) => again,
        Err(error) => return Some(format!("{text}  gives the error  {}", error.message)),
    };
    if structure(&again.arena, again.root) == structure(arena, root) {
        return None;
    }
    let found = print(&again.arena, again.root);
    Some(format!(
        "{text}  comes back as  {found} : {}",
        again.arena.ty(again.root)
    ))
}

/// Fails if `check` finds a fault in a random expression or in what that simplifies to.
fn check_inputs_and_results(cases: u64, check: impl Fn(&Arena, Id) -> Option<String>) {
    let rules = RuleSet::new(true);
    let mut faults = Vec::new();
    for seed in seeds(cases) {
        let trace = untraced(&random::problem(seed, Assumptions::NONE), &rules);
        faults.extend(check(&trace.arena, trace.input));
        faults.extend(check(&trace.arena, trace.result));
    }
    assert_none(faults);
}

#[test]
fn what_is_printed_reads_back() {
    check_inputs_and_results(3_000, |arena, root| {
        fault(arena, root, read_back(arena, root))
    });
}

#[test]
fn what_is_untyped_types_back() {
    check_inputs_and_results(3_000, |arena, root| {
        let (tree, whole) = tree_of(arena, root);
        let again = typed(&tree, whole, &declarations(arena, root, |ty| ty));
        fault(arena, root, again)
    });
}

/// A saved script holds `_` as text, and has to mean what the session did.
#[test]
fn under_new_declarations_a_tree_means_what_its_text_does() {
    fn retype(ty: Type) -> Type {
        match ty.scalar {
            Scalar::I32 => ty.with(Scalar::I16),
            Scalar::U32 => ty.with(Scalar::I32),
            Scalar::I8 => ty.with(Scalar::F32),
            Scalar::F64 => ty.with(Scalar::F32),
            _ => ty,
        }
    }
    check_inputs_and_results(2_000, |arena, root| {
        let declarations = declarations(arena, root, retype);
        let from_text = parsed(&print(arena, root), &declarations).ok()?;
        let (tree, whole) = tree_of(arena, root);
        fault(
            &from_text.arena,
            from_text.root,
            typed(&tree, whole, &declarations),
        )
    });
}

/// Random expressions have no arrays, records, calls or weak constants.
#[test]
fn reads_and_weak_constants_are_untyped_too() {
    let mut declarations = Declarations::default();
    for statement in [
        "a: u8[]",
        "p: {id: i16, q: f32[]}",
        "f: fn(u8, f32x2) -> u8",
        "x: u8",
        "n: i64",
        "w: u64",
        "v: f32x8",
        "z: complex64",
    ] {
        let parsed = syntax::parse_statement(statement, &mut Tree::default());
        let Ok(syntax::Statement::Declaration { names, declared }) = parsed else {
            panic!("{statement} is no declaration");
        };
        declarations.insert(names[0].0.to_owned(), declared);
    }

    let mut faults = Vec::new();
    for text in [
        "a[1] + a[n, 1 << 40] * f(3, 1.5)",
        "p.q[p.id + 1] * 0.1 + v[5] + v.y",
        "x + (3 - 2) * 4 + (x > 1 ? 1 + 1 : 7)",
        "x << 300 | 1 << x",
        "f32(1 / 2 + 0.5) + sqrt(2) + bool(1 + 1)",
        "n < w || x < 300 || x == -1",
        "z * (1 + 2j) * (2j * 3j) + complex(1.0f32, -0.0)",
        "dot(vec(1, 1), v.xy) + dot(v.xy, 2)",
    ] {
        let Expression { arena, root } = parsed(text, &declarations).expect(text);
        let (tree, whole) = tree_of(&arena, root);
        faults.extend(fault(&arena, root, typed(&tree, whole, &declarations)));
    }
    assert_none(faults);
}
