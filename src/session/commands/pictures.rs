//! `:tree` and `:export`: pictures of expressions and traces.

use super::evaluate::{self, Bindings};
use super::outline::{outline_with_nodes, with_weak_parts_computed};
use super::{Command, Takes};
use crate::diagnostic::{Result, Span};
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

#[derive(Debug)]
pub struct Drawing {
    /// Its notes are facts, or empty.
    pub outline: Outline,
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
    let (may_replace, path) = super::save::path_to_write(arguments)?;
    Ok(Answer::Picture(Picture::Export(Export {
        path: path.to_owned(),
        may_replace,
    })))
}

fn tree(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let (mut has_facts, mut style) = (false, None);
    while let Some(flag) = arguments.flag(&["facts", "hex", "bits"])? {
        has_facts |= flag == "facts";
        style = ValueStyle::NAMED
            .iter()
            .find(|(name, _)| *name == flag)
            .map(|&(_, style)| style)
            .or(style);
    }
    let (span, mut typed) = (arguments.span(), evaluate::read_at(session, arguments)?);
    let (written, bindings) = (typed.roots.0, std::mem::take(&mut typed.roots.1));
    let root = if has_facts {
        with_weak_parts_computed(&mut typed.arena, written)
    } else {
        written
    };
    let (mut outline, nodes) = outline_with_nodes(session, &typed, root, has_facts);
    if !has_facts {
        outline.parts.iter_mut().for_each(|part| part.note.clear());
    }
    let wants_values =
        style.is_some() || !bindings.variables.is_empty() || !bindings.iterations.is_empty();
    let arena = &mut typed.arena;
    let values = if wants_values {
        values(arena, root, &bindings, span)?
    } else {
        Table::default()
    };
    // A literal's label is its value already.
    let is_telling =
        |id: Id| !arena.is_literal(id) || style.is_some() && !arena.scalar(id).is_weak();
    Ok(Answer::Picture(Picture::Tree(Box::new(Drawing {
        is_complete: outline.parts_omitted == 0 && nodes.len() < session.settings.steps_shown,
        outline,
        values: nodes
            .iter()
            .map(|&id| values[id].clone().filter(|_| is_telling(id)))
            .collect(),
        style: style.unwrap_or(session.settings.values),
        operations: arena.count_operations(root),
        unshared_operations: unshared_operations(arena, root),
        assumed: typed.findings.assumed,
    }))))
}

/// The value of each node under `root` that the bindings decide.
fn values(
    arena: &mut Arena,
    root: Id,
    bindings: &Bindings,
    span: Span,
) -> Result<Table<Option<Lanes>>> {
    let (mut values, mut fault) = (Table::<Option<Lanes>>::default(), None);
    arena.transform(root, |arena, written, rebuilt| {
        let bound = match arena.op(written) {
            Op::Var | Op::Recurrence => {
                evaluate::bind(arena, rebuilt, bindings, span).map_err(|error| fault = Some(error))
            }
            _ => Ok(rebuilt),
        };
        let computed = match bound {
            Ok(bound) if bound != rebuilt => eval::fold_all(arena, bound),
            _ => eval::fold(arena, rebuilt).map_or(rebuilt, |(literal, _)| literal),
        };
        values[written] = eval::literal_lanes(arena, computed);
        // What has no value stays as it was written, so that no variable is replaced twice.
        if values[written].is_some() {
            computed
        } else {
            written
        }
    });
    fault.map_or(Ok(values), Err)
}

fn unshared_operations(arena: &Arena, root: Id) -> Option<u64> {
    let mut counts = Table::<u64>::default();
    for id in arena.walk(root) {
        let own = u64::from(arena.is_operation(id));
        counts[id] = arena
            .args(id)
            .iter()
            .try_fold(own, |count, &arg| count.checked_add(counts[arg]))?;
    }
    Some(counts[root])
}
