//! `:type` and `:facts`: an expression's parts, each with its type and what is known of it.

use super::{Command, Takes, typed_argument};
use crate::analysis::Knowledge;
use crate::diagnostic::{Result, excerpt};
use crate::eval;
use crate::ir::{Arena, Assumptions, Id, Op, Scalar, Swizzle, Type};
use crate::session::answer::{Outline, Part};
use crate::session::arguments::Arguments;
use crate::session::input::Typed;
use crate::session::{Answer, Session};
use crate::syntax::{print, swizzle_text, value_text};
use crate::typing::{Findings, Setting, explain_type};
use rustc_hash::FxHashMap;

pub const COMMANDS: &[Command] = &[
    Command {
        usage: ":type [--tree] EXPR",
        help: "Gives an expression's type. With --tree, gives that of every part, with the reason.",
        example: "n: i16; :type --tree abs(fromreal(n)) * 2",
        takes: Takes::Expression,
        run: type_of,
    },
    Command {
        usage: ":facts EXPR",
        help: "Shows the range, the known bits or the float classes of every part. They come from the operations, from `given`, from the assumptions, and inside an arm from its condition.",
        example: "x: u8; :facts (x << 4 | 3) & 15",
        takes: Takes::Expression,
        run: facts,
    },
];

/// An outline is indented by its depth, so a deeper one could not be read.
const DEEPEST: usize = 200;
/// In an expression of more nodes than this, a part is shown by its operation alone.
const LARGEST_PRINTED: usize = 2_000;

/// What an outline says beside each part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Notes {
    Nothing,
    /// Why it has its type.
    Reasons,
    /// What is known of its value.
    Facts,
}

fn type_of(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let wants_tree = arguments.flag(&["tree"])?.is_some();
    let (tree, root) = arguments.last_expression()?;
    let input = session.resolve(tree, &[root])?;
    let typed = session.typed(&input, Setting::default(), |typer| {
        let declared = typer.root_type(input.roots[0])?;
        let node = typer.part(input.roots[0]);
        Ok((declared, node))
    })?;

    let (declared, node) = &typed.roots;
    let mut parts = None;
    if wants_tree && let Some(node) = *node {
        let (outline, _) = outline(session, &typed, node, Notes::Reasons);
        parts = Some(outline);
    }
    Ok(Answer::Type {
        ty: declared.to_string(),
        assumed: typed.findings.assumed,
        parts,
    })
}

fn facts(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let mut typed = typed_argument(session, arguments)?;
    let root = with_weak_parts_computed(&mut typed.arena, typed.roots);
    let (outline, _) = outline(session, &typed, root, Notes::Facts);
    Ok(Answer::Facts(outline))
}

/// Folds weak constants such as `1 << 4`, which have no facts until they are literals.
pub(super) fn with_weak_parts_computed(arena: &mut Arena, root: Id) -> Id {
    arena.transform(root, |arena, _, id| {
        let is_weak = arena.scalar(id).is_weak() || arena.op(id) == Op::Settle;
        if is_weak && let Some((literal, _)) = eval::fold(arena, id) {
            literal
        } else {
            id
        }
    })
}

/// The parts of `root`, and the node of each.
pub(super) fn outline<T>(
    session: &Session,
    typed: &Typed<T>,
    root: Id,
    notes: Notes,
) -> (Outline, Vec<Id>) {
    let mut outliner = Outliner {
        arena: &typed.arena,
        findings: &typed.findings,
        notes,
        knowledge: Knowledge::default(),
        most_parts: session.settings.steps_shown,
        first_positions: FxHashMap::default(),
        parts: Vec::new(),
        nodes: Vec::new(),
    };
    if notes == Notes::Facts {
        outliner.knowledge.assume_all(&typed.arena, &typed.givens);
    }
    outliner.visit(Visit {
        id: root,
        user: None,
        depth: 0,
        promised: session.settings.assumptions.implied(),
    });

    let outline = Outline {
        parts_omitted: typed.arena.walk(root).len() - outliner.first_positions.len(),
        parts: outliner.parts,
    };
    (outline, outliner.nodes)
}

struct Outliner<'a> {
    arena: &'a Arena,
    findings: &'a Findings,
    notes: Notes,
    /// What holds at the part in hand, if the notes are facts.
    knowledge: Knowledge,
    most_parts: usize,
    /// The line on which each node was first listed.
    first_positions: FxHashMap<Id, usize>,
    parts: Vec<Part>,
    nodes: Vec<Id>,
}

/// A node, and how the walk came to it.
#[derive(Clone, Copy)]
struct Visit {
    id: Id,
    user: Option<Id>,
    depth: usize,
    /// The assumptions that cover the node here.
    promised: Assumptions,
}

impl Outliner<'_> {
    /// Lists a part before its operands. Its note comes after theirs, since its facts rest on them.
    fn visit(&mut self, visit: Visit) {
        let arena = self.arena;
        let id = visit.id;
        let position = self.parts.len();
        if position >= self.most_parts || visit.depth > DEEPEST {
            return;
        }

        let first_position = *self.first_positions.entry(id).or_insert(position);
        let is_repeat = first_position != position && !arena.args(id).is_empty();
        self.nodes.push(id);
        self.parts.push(bare_part(arena, id, visit.depth));
        if is_repeat {
            self.parts[position].same_as = Some(first_position);
        } else {
            for operand in 0..arena.args(id).len() {
                self.visit_operand(visit, operand);
            }
        }

        match self.notes {
            Notes::Nothing => {}
            Notes::Reasons => {
                self.parts[position].note = explain_type(arena, self.findings, id, visit.user);
            }
            Notes::Facts => self.note_facts(position, visit),
        }
    }

    /// Visits an operand. In an arm of `?:`, or after `&&` or `||`, the condition's value is known.
    fn visit_operand(&mut self, user: Visit, position: usize) {
        let arena = self.arena;
        let mut operand = Visit {
            id: arena.arg(user.id, position),
            user: Some(user.id),
            depth: user.depth + 1,
            promised: user.promised,
        };
        let condition = arena.arg(user.id, 0);
        match arena.op(user.id).guard_of(position) {
            Some(_) if arena.ty(condition).is_vector() => {
                // The lanes that the condition turns away promise nothing.
                operand.promised = Assumptions::NONE;
                self.visit(operand);
            }
            Some(truth) if self.notes == Notes::Facts => {
                self.knowledge.enter_guarded();
                self.knowledge.assume(arena, condition, truth);
                self.visit(operand);
                self.knowledge.leave();
            }
            _ => self.visit(operand),
        }
    }

    fn note_facts(&mut self, position: usize, visit: Visit) {
        let arena = self.arena;
        if arena.is_literal(visit.id) || is_aggregate(arena, visit.id) {
            return;
        }
        self.knowledge.promise(arena, visit.id, visit.promised);
        let facts = self.knowledge.decided_facts(arena, visit.id);

        let part = &mut self.parts[position];
        part.note = facts.describe();
        if !facts.rests_on.is_empty() {
            part.note += &format!(" (assuming {})", facts.rests_on);
        }
        part.facts = Some(facts);
    }
}

/// Whether `id` is an array, a record or a function, whose type the arena does not hold.
fn is_aggregate(arena: &Arena, id: Id) -> bool {
    arena.ty(id) == Type::AGGREGATE
}

/// The line of a node, without its note.
fn bare_part(arena: &Arena, id: Id, depth: usize) -> Part {
    let text = if arena.op(id) == Op::Const || arena.size() > LARGEST_PRINTED {
        label(arena, id)
    } else {
        excerpt(&print(arena, id))
    };
    let ty = if is_aggregate(arena, id) {
        String::new()
    } else {
        arena.ty(id).to_string()
    };
    Part {
        depth,
        text,
        label: label(arena, id),
        ty,
        ..Part::default()
    }
}

/// A node without its operands.
pub fn label(arena: &Arena, id: Id) -> String {
    if let Some(value) = arena.value(id)
        && !value.scalar.is_complex()
    {
        return value_text(value);
    }
    let node = arena[id];
    match node.op {
        Op::Const | Op::Var => print(arena, id),
        Op::Cast | Op::Settle => format!("as {}", node.ty.scalar),
        Op::Not if node.ty.scalar == Scalar::Bool => "!".to_owned(),
        Op::MixedCompare => node.comparison().spelling().to_owned(),
        Op::Field => format!(".{}", arena.name(id)),
        Op::Recurrence => format!("{{+}}<{}>", arena.name(id)),
        Op::Swizzle => swizzle_text(Swizzle(node.detail), node.ty.lanes),
        Op::Index => "[]".to_owned(),
        Op::Call => "call".to_owned(),
        Op::Splat => "broadcast".to_owned(),
        op => op.spelling().to_owned(),
    }
}
