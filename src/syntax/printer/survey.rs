//! What the printer has to know of an expression before it writes it: which parts get a `let`, and
//! which can be written with weak literals only.
//!
//! An expression is a graph and its text is a tree, so a shared part is written at each use. That
//! can take exponential room: `let t0 = x * x in let t1 = t0 * t0 in …`. Where the tree would be
//! several times the size of the graph, each shared part is therefore named. So is a part that
//! would nest too deeply for the parser.

use super::Abbreviation;
use crate::ir::{Arena, Id, Op, Precedence, Scalar};
use crate::syntax::brackets;
use rustc_hash::FxHashMap;

/// A tree of up to this many nodes is written out, whatever it shares.
const SMALL_TREE: u64 = 300;
/// A larger one may be this many times the size of its graph.
const GROWTH_ALLOWED: u64 = 4;
/// Somewhat less than the parser's limit on nesting.
const DEEPEST: u32 = crate::syntax::builder::NESTING_LIMIT as u32 / 10 * 9;

pub(super) struct Survey<'a> {
    pub arena: &'a Arena,
    /// The parts that have a name already, and so count as variables.
    abbreviations: &'a [Abbreviation],
    /// A note on each node. A small tree needs none.
    notes: FxHashMap<Id, Note>,
    /// The parts that get a `let`, each after those that it uses.
    pub bindings: Vec<Binding>,
}

pub(super) struct Binding {
    pub name: String,
    pub value: Id,
}

#[derive(Clone, Copy, Default)]
struct Note {
    uses: u32,
    /// The size of the node written out as a tree.
    size: u64,
    nesting: u32,
    can_be_weak: bool,
    /// Its position in [`Survey::bindings`].
    binding: Option<usize>,
}

impl<'a> Survey<'a> {
    pub fn of(arena: &'a Arena, root: Id, abbreviations: &'a [Abbreviation]) -> Survey<'a> {
        let mut survey = Survey {
            arena,
            abbreviations,
            notes: FxHashMap::default(),
            bindings: Vec::new(),
        };
        if survey.room_left(root, SMALL_TREE).is_none() {
            let order = arena.walk_until(&[root], |id| survey.abbreviation(id).is_some());
            survey.measure(&order);
            survey.choose_bindings(&order, root);
        }
        survey
    }

    /// The name that an abbreviation or a `let` gives to `id`.
    #[inline]
    pub fn name(&self, id: Id) -> Option<&str> {
        if let Some(name) = self.abbreviation(id) {
            return Some(name);
        }
        let binding = self.notes.get(&id)?.binding?;
        Some(&self.bindings[binding].name)
    }

    fn abbreviation(&self, id: Id) -> Option<&'a str> {
        let found = self.abbreviations.iter().find(|one| one.part == id)?;
        Some(&found.name)
    }

    /// Whether `id` can be written so that it takes the type that it meets, like `c ? 1 : 2`.
    pub fn can_be_weak(&self, id: Id) -> bool {
        match self.notes.get(&id) {
            Some(note) => note.can_be_weak,
            None => self.abbreviation(id).is_none() && self.has_weak_form(id),
        }
    }

    /// The same, worked out from the operands. It recurses only in a small tree, where they have no notes.
    fn has_weak_form(&self, id: Id) -> bool {
        let arena = self.arena;
        let is_weak_operand = |&operand: &Id| {
            let lane = arena
                .as_op(operand, Op::Splat)
                .map_or(operand, |[lane]| lane);
            arena.op(lane) != Op::Settle && self.can_be_weak(operand)
        };
        match arena.op(id) {
            Op::Const => arena.scalar(id) != Scalar::Bool,
            Op::Settle => true,
            Op::Splat => self.can_be_weak(arena.arg(id, 0)),
            Op::Select => arena.args(id)[1..].iter().all(is_weak_operand),
            Op::Vec => arena.args(id).iter().all(is_weak_operand),
            Op::Shl | Op::Shr => {
                is_weak_operand(&arena.arg(id, 0)) && !self.can_be_weak(arena.arg(id, 1))
            }
            _ => false,
        }
    }

    /// What is left of `room` nodes after the tree of `id`, if that fits. `room` bounds the recursion too.
    fn room_left(&self, id: Id, room: u64) -> Option<u64> {
        let mut room = room.checked_sub(1)?;
        if self.abbreviation(id).is_some() {
            return Some(room);
        }
        for _ in 0..copies_of_operands(self.arena, id) {
            for &arg in self.arena.args(id) {
                room = self.room_left(arg, room)?;
            }
        }
        Some(room)
    }

    /// Counts the uses of each node, and its size as a tree.
    fn measure(&mut self, order: &[Id]) {
        self.notes.reserve(order.len());
        for &id in order {
            let copies = copies_of_operands(self.arena, id);
            let mut size = 1u64;
            for &arg in self.arena.args(id) {
                let note = self.notes.entry(arg).or_default();
                note.uses = note.uses.saturating_add(copies.into());
                size = size.saturating_add(note.size.saturating_mul(copies.into()));
            }
            self.notes.entry(id).or_default().size = size;
        }
    }

    fn choose_bindings(&mut self, order: &[Id], root: Id) {
        let arena = self.arena;
        let blows_up = self.notes[&root].size > GROWTH_ALLOWED * order.len() as u64;
        let abbreviations = self.abbreviations;
        let mut free_names = (0..)
            .map(|number| format!("t{number}"))
            .filter(|name| !arena.knows_name(name))
            .filter(|name| abbreviations.iter().all(|one| *one.name != **name));
        for &id in order {
            let mut note = self.notes[&id];
            let nesting = self.nesting(id);
            let is_shared = note.uses > 1 && note.size > 1;
            let is_worth_naming = (blows_up && is_shared) || nesting >= DEEPEST;
            if is_worth_naming && id != root && !arena.op(id).is_invisible() {
                let name = free_names.next().expect("the numbers do not run out");
                note.binding = Some(self.bindings.len());
                self.bindings.push(Binding { name, value: id });
            } else {
                note.nesting = nesting;
                note.can_be_weak = self.has_weak_form(id);
            }
            self.notes.insert(id, note);
        }
    }

    /// How deep the text of `id` nests. A chain such as a sum is flat; `-(…)` is two levels.
    fn nesting(&self, id: Id) -> u32 {
        let user = self.arena.op(id);
        let mut deepest = 0;
        for (position, &arg) in self.arena.args(id).iter().enumerate() {
            let is_inside = match brackets::precedence(user) {
                Precedence::Prefix | Precedence::Power | Precedence::Atom => true,
                Precedence::Choice => position == 1,
                _ => false,
            };
            let has_brackets =
                brackets::are_written(user, position, brackets::precedence(self.arena.op(arg)));
            deepest = deepest
                .max(self.notes[&arg].nesting + u32::from(is_inside) + u32::from(has_brackets));
        }
        deepest
    }
}

/// A broadcast may have to be written as `vec(x, x, x)`.
fn copies_of_operands(arena: &Arena, id: Id) -> u8 {
    if arena.op(id) == Op::Splat {
        arena.ty(id).lanes
    } else {
        1
    }
}
