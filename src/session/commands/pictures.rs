//! `:tree` and `:export`: pictures of expressions and traces.

use super::analyses::unshared_operations;
use super::bindings::{Bindings, read_at, try_transform};
use super::outline::{Notes, outline, with_weak_parts_computed};
use super::save::Destination;
use super::{Command, Takes};
use crate::diagnostic::Result;
use crate::eval::{self, Lanes};
use crate::ir::{Arena, Id, Op, Table};
use crate::session::answer::{Assumed, Outline};
use crate::session::arguments::Arguments;
use crate::session::{Answer, Session, ValueStyle};

pub use super::outline::label;

pub const COMMANDS: &[Command] = &[
    Command {
        usage: ":tree [--facts] [--hex|--bits] EXPR [at NAME = VALUE, …]",
        help: "Draws the typed expression, with each shared part once. With --facts each node shows what is known of it, and with `at` its value.",
        example: "a, b: u8; :tree (a + b) * (a + b) at a = 20, b = 3",
        takes: Takes::Expression,
        run: tree,
    },
    Command {
        usage: ":export [--force] FILE",
        help: "Writes the last trace as a handout. The file's ending picks the format: .md, .tex, .html or .dot. The steps made in the stepper and a :tree count as traces. It replaces a file only with --force.",
        example: "(x + 0) * 1; :export trace.md",
        takes: Takes::Path,
        run: export,
    },
];

#[derive(Debug)]
pub enum Picture {
    Tree(Box<Drawing>),
    /// A request to whoever writes the answers, since only that has the last trace and can render it.
    Export(Export),
}

#[derive(Debug)]
pub struct Export {
    pub path: String,
    pub may_replace: bool,
}

/// An expression to draw as a tree.
#[derive(Debug)]
pub struct Drawing {
    /// Its notes are facts, or empty.
    pub outline: Outline,
    /// Whether the outline was not cut short.
    pub is_complete: bool,
    /// For each part, its value if that was asked for and is known.
    pub values: Vec<Option<Lanes>>,
    pub style: ValueStyle,
    pub operations: usize,
    /// The operations if each use of a shared part were computed anew, or `None` past 2⁶⁴.
    pub unshared_operations: Option<u64>,
    pub assumed: Assumed,
}

fn export(_: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let Destination { path, may_replace } = Destination::read(arguments)?;
    Ok(Answer::Picture(Picture::Export(Export {
        path: path.to_owned(),
        may_replace,
    })))
}

fn tree(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let mut notes = Notes::Nothing;
    let mut style = None;
    while let Some(flag) = arguments.flag(&["facts", "hex", "bits"])? {
        match flag {
            "facts" => notes = Notes::Facts,
            _ => style = ValueStyle::from_name(flag),
        }
    }
    let (mut typed, bindings) = read_at(session, arguments)?;

    let mut root = typed.roots;
    if notes == Notes::Facts {
        root = with_weak_parts_computed(&mut typed.arena, root);
    }
    let (outline, nodes) = outline(session, &typed, root, notes);

    let arena = &mut typed.arena;
    let mut known = Table::default();
    if style.is_some() || !bindings.is_empty() {
        known = known_values(arena, root, &bindings)?;
    }
    let value_to_show = |&id: &Id| {
        // A literal's label is its value, so that is worth repeating only in another style.
        let has_other_form = style.is_some() && !arena.scalar(id).is_weak();
        if arena.is_literal(id) && !has_other_form {
            None
        } else {
            known[id].clone()
        }
    };

    let drawing = Drawing {
        is_complete: outline.parts_omitted == 0 && nodes.len() < session.settings.steps_shown,
        outline,
        values: nodes.iter().map(value_to_show).collect(),
        style: style.unwrap_or(session.settings.values),
        operations: arena.count_operations(root),
        unshared_operations: unshared_operations(arena, root),
        assumed: typed.findings.assumed,
    };
    Ok(Answer::Picture(Picture::Tree(Box::new(drawing))))
}

/// The value of each node under `root` that the bindings decide, by constant folding from the leaves up.
fn known_values(arena: &mut Arena, root: Id, bindings: &Bindings) -> Result<Table<Option<Lanes>>> {
    let mut values = Table::<Option<Lanes>>::default();
    try_transform(arena, root, |arena, written, rebuilt| {
        let bound = match arena.op(written) {
            Op::Var | Op::Recurrence => bindings.bind(arena, rebuilt)?,
            _ => rebuilt,
        };
        let computed = if bound == rebuilt {
            eval::fold(arena, rebuilt).map_or(rebuilt, |(literal, _)| literal)
        } else {
            eval::fold_all(arena, bound)
        };
        values[written] = eval::literal_lanes(arena, computed);

        // What has no value stays as it was written, so that no variable is replaced twice.
        if values[written].is_some() {
            Ok(computed)
        } else {
            Ok(written)
        }
    })?;
    Ok(values)
}
