//! Writes an expression so that it can be read at other types than its own, as a rule is.
//!
//! At `u8`, the 7 of `a >> 7` may be meant as it stands or as `bitwidth(a) - 1`, and `i8(a)` may be
//! `signed(a)`. Nothing here knows which is right: the caller proves what it has written.

use crate::ir::{Arena, Id, Op, Scalar, Type, Value};
use crate::syntax::{print, print_marked};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    /// Literals that depend on the width are written in terms of it.
    ByWidth,
    /// Literals are written as they stand, and only their types are left open.
    ByValue,
    /// Just as it is.
    Exact,
}

/// The text of `root`. `variables` are those whose types a literal may be given in terms of, and
/// each of `annotated` gets its annotation where it first stands.
pub fn generic_text(
    arena: &Arena,
    root: Id,
    variables: &[Id],
    annotated: &[(Id, String)],
    spelling: Spelling,
) -> String {
    let mut arena = arena.clone();
    let mut root = root;
    if spelling != Spelling::Exact {
        let respell = |arena: &mut Arena, _, id: Id| respelt(arena, id, variables, spelling);
        root = arena.transform(root, respell);
    }

    let mut text = print(&arena, root);
    let mut edits = Vec::new();
    for (variable, annotation) in annotated {
        let marks = print_marked(&arena, root, |_, id| id == *variable).marks;
        let with_type = format!("({}: {annotation})", arena.name(*variable));
        edits.extend(marks.first().map(|mark| (mark.start, mark.end, with_type)));
    }
    edits.sort();
    for (start, end, with_type) in edits.into_iter().rev() {
        text.replace_range(start..end, &with_type);
    }
    text
}

/// A node that is printed as `id` should be. It is of no use for anything else.
fn respelt(arena: &mut Arena, id: Id, variables: &[Id], spelling: Spelling) -> Id {
    let ty = arena.ty(id);
    if arena.is_sign_cast(id) {
        let name = if ty.scalar.is_signed() {
            "signed"
        } else {
            "unsigned"
        };
        let function = arena.variable(name, Type::AGGREGATE);
        let operand = arena.arg(id, 0);
        return arena.node(Op::Call, ty, &[function, operand]);
    }
    let Some(value) = arena
        .value(id)
        .filter(|value| value.scalar.is_machine_int())
    else {
        return id;
    };

    let is_alike = |&&variable: &&Id| {
        arena.scalar(variable).is_int() && arena.scalar(variable).bits() == ty.scalar.bits()
    };
    let like = variables
        .iter()
        .find(is_alike)
        .filter(|_| spelling == Spelling::ByWidth);
    let Some(&like) = like else {
        return arena.variable(&value.int().to_string(), ty);
    };
    let name = named_as(arena.name(like), arena.scalar(like), ty.scalar);
    let width = i128::from(ty.scalar.bits());
    let top_bit = 1 << (width - 1);
    let call = |arena: &mut Arena, function: &str, argument: &str| {
        arena.variable(&format!("{function}({argument})"), ty)
    };
    let with_one = |arena: &mut Arena, op: Op, first: Id| {
        let one = arena.variable("1", ty);
        arena.apply(op, &[first, one])
    };
    let plain_name = arena.name(like).to_owned();
    match value.int() {
        number if number == width => call(arena, "bitwidth", &plain_name),
        number if number == width - 1 => {
            let width = call(arena, "bitwidth", &plain_name);
            with_one(arena, Op::Sub, width)
        }
        _ if value == Value::greatest(ty.scalar) => call(arena, "maxval", &name),
        number if number == -top_bit => call(arena, "minval", &name),
        number if number == top_bit || number == top_bit - 1 => {
            let greatest = call(arena, "maxval", &name);
            let half = with_one(arena, Op::Shr, greatest);
            if number == top_bit {
                arena.apply(Op::Not, &[half])
            } else {
                half
            }
        }
        number => arena.variable(&number.to_string(), ty),
    }
}

/// The variable `name` of the type `own`, read with the sign of `wanted`.
fn named_as(name: &str, own: Scalar, wanted: Scalar) -> String {
    match wanted.is_signed() {
        _ if own == wanted => name.to_owned(),
        true => format!("signed({name})"),
        false => format!("unsigned({name})"),
    }
}
