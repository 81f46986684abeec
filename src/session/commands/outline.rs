//! `:type` and `:facts`: an expression's parts, each with its type and what is known of it.

use super::{Command, Takes};
use crate::analysis::Knowledge;
use crate::diagnostic::{Result, excerpt};
use crate::ir::{Arena, Assumptions, Id, Op};
use crate::session::answer::{Outline, Part};
use crate::session::arguments::Arguments;
use crate::session::input::Typed;
use crate::session::{Answer, Session};
use crate::syntax::print;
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
/// Past this many nodes, a part is shown by its operation alone.
const LARGEST_PRINTED: usize = 2_000;

fn type_of(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let wants_tree = arguments.flag(&["tree"])?.is_some();
    let (tree, root) = arguments.last_expression()?;
    let input = session.resolve(tree, &[root])?;
    let typed = session.typed(&input, Setting::default(), |typer| {
        Ok((typer.root_type(input.roots[0])?, typer.part(input.roots[0])))
    })?;
    let (declared, root) = &typed.roots;
    let parts = root
        .filter(|_| wants_tree)
        .map(|root| outline(session, &typed, root, false));
    Ok(Answer::Type {
        ty: declared.to_string(),
        assumed: typed.findings.assumed,
        parts,
    })
}

fn facts(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let (tree, root) = arguments.last_expression()?;
    let mut typed = session.expression(tree, root)?;
    typed.roots = with_weak_parts_computed(&mut typed.arena, typed.roots);
    Ok(Answer::Facts(outline(session, &typed, typed.roots, true)))
}

/// Weak constants have no facts until they are computed.
pub(super) fn with_weak_parts_computed(arena: &mut Arena, root: Id) -> Id {
    let is_weak = |arena: &Arena, id: Id| arena.scalar(id).is_weak() || arena.op(id) == Op::Settle;
    arena.transform(root, |arena, _, id| {
        is_weak(arena, id)
            .then(|| crate::eval::fold(arena, id))
            .flatten()
            .map_or(id, |(literal, _)| literal)
    })
}

/// The parts of `root`, with their facts or else with the reasons for their types.
pub(super) fn outline<T>(
    session: &Session,
    typed: &Typed<T>,
    root: Id,
    has_facts: bool,
) -> Outline {
    outline_with_nodes(session, typed, root, has_facts).0
}

/// The same, with the node of each part.
pub(super) fn outline_with_nodes<T>(
    session: &Session,
    typed: &Typed<T>,
    root: Id,
    has_facts: bool,
) -> (Outline, Vec<Id>) {
    let mut knowledge = Knowledge::default();
    knowledge.assume_all(&typed.arena, &typed.givens);
    let mut outliner = Outliner {
        arena: &typed.arena,
        findings: &typed.findings,
        knowledge: has_facts.then_some(knowledge),
        most: session.settings.steps_shown,
        listed: FxHashMap::default(),
        parts: Vec::new(),
        nodes: Vec::new(),
    };
    outliner.visit(root, None, 0, session.settings.assumptions.implied());
    let parts_omitted = typed.arena.walk(root).len() - outliner.listed.len();
    (
        Outline {
            parts_omitted,
            parts: outliner.parts,
        },
        outliner.nodes,
    )
}

struct Outliner<'a> {
    arena: &'a Arena,
    findings: &'a Findings,
    knowledge: Option<Knowledge>,
    most: usize,
    listed: FxHashMap<Id, usize>,
    parts: Vec<Part>,
    nodes: Vec<Id>,
}

impl Outliner<'_> {
    fn visit(&mut self, id: Id, user: Option<Id>, depth: usize, promised: Assumptions) {
        let (arena, position) = (self.arena, self.parts.len());
        if position >= self.most || depth > DEEPEST {
            return;
        }
        let first_position = *self.listed.entry(id).or_insert(position);
        let same_as =
            (first_position != position && !arena.args(id).is_empty()).then_some(first_position);
        let text = match arena.value(id) {
            None if arena.size() <= LARGEST_PRINTED => excerpt(&print(arena, id)),
            _ => label(arena, id),
        };
        let ty = if arena.ty(id).lanes == 0 {
            String::new()
        } else {
            arena.ty(id).to_string()
        };
        self.nodes.push(id);
        self.parts.push(Part {
            depth,
            text,
            label: label(arena, id),
            ty,
            same_as,
            ..Part::default()
        });
        for (at, &arg) in arena
            .args(id)
            .iter()
            .enumerate()
            .filter(|_| same_as.is_none())
        {
            let condition = arena.arg(id, 0);
            match arena.op(id).guard_of(at) {
                Some(_) if arena.ty(condition).is_vector() => {
                    self.visit(arg, Some(id), depth + 1, Assumptions::NONE)
                }
                Some(truth) => {
                    self.knowledge.iter_mut().for_each(|knowledge| {
                        knowledge.enter_guarded();
                        knowledge.assume(arena, condition, truth);
                    });
                    self.visit(arg, Some(id), depth + 1, promised);
                    self.knowledge.iter_mut().for_each(Knowledge::leave);
                }
                None => self.visit(arg, Some(id), depth + 1, promised),
            }
        }
        let part = &mut self.parts[position];
        match &mut self.knowledge {
            None => part.note = explain_type(arena, self.findings, id, user),
            Some(_) if arena.is_literal(id) || arena.ty(id).lanes == 0 => {}
            Some(knowledge) => {
                knowledge.promise(arena, id, promised);
                let facts = knowledge.decided_facts(arena, id);
                let source = if facts.rests_on.is_empty() {
                    String::new()
                } else {
                    format!(" (assuming {})", facts.rests_on)
                };
                (part.note, part.facts) = (facts.describe() + &source, Some(facts));
            }
        }
    }
}

/// A node without its operands.
pub fn label(arena: &Arena, id: Id) -> String {
    let node = arena[id];
    match (node.op, arena.value(id)) {
        (_, Some(value)) if !value.scalar.is_complex() => crate::syntax::value_text(value),
        (Op::Const | Op::Var, _) => print(arena, id),
        (Op::Cast | Op::Settle, _) => format!("as {}", node.ty.scalar),
        (Op::Not, _) if node.ty.scalar == crate::ir::Scalar::Bool => "!".to_owned(),
        (Op::MixedCompare, _) => node.comparison().spelling().to_owned(),
        (Op::Field, _) => format!(".{}", arena.name(id)),
        (Op::Recurrence, _) => format!("{{+}}<{}>", arena.name(id)),
        (Op::Swizzle, _) => {
            crate::syntax::swizzle_text(crate::ir::Swizzle(node.detail), node.ty.lanes)
        }
        (Op::Index, _) => "[]".to_owned(),
        (Op::Call, _) => "call".to_owned(),
        (Op::Splat, _) => "broadcast".to_owned(),
        (op, _) => op.spelling().to_owned(),
    }
}
