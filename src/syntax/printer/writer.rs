//! Writes the text of an expression from left to right.
//!
//! This is an in-order traversal with a stack of its own, since an expression may be deeper than
//! the thread's. For `a * (b + 1)` it puts `a`, ` * ` and `b + 1` on the stack; when `b + 1` comes
//! off, it writes `(` and puts `b`, ` + `, `1` and `)` there.

use super::constants::ConstantText;
use super::suffixes::{Anchor, Typing};
use super::survey::Survey;
use super::{Place, Printed, swizzle_text};
use crate::diagnostic::Span;
use crate::ir::{Arena, Id, Op, Precedence, Predicate, Scalar, Swizzle, Value};
use crate::syntax::brackets;

/// A node, and what its surroundings ask of its text.
#[derive(Clone, Copy)]
struct Slot {
    id: Id,
    place: Place,
    /// The place of its text, which decides on brackets. It skips the nodes that have no text.
    visible_place: Option<(Op, u32)>,
    typing: Typing,
    /// Whether a vector beside it makes a scalar broadcast without being told to.
    is_broadcast: bool,
}

impl Slot {
    fn root(id: Id, typing: Typing) -> Slot {
        Slot {
            id,
            place: None,
            visible_place: None,
            typing,
            is_broadcast: false,
        }
    }

    fn has_brackets(self, inner: Precedence) -> bool {
        self.visible_place
            .is_some_and(|(user, position)| brackets::are_written(user, position as usize, inner))
    }
}

enum Task<'a> {
    Node(Slot),
    Text(&'a str),
    /// An operator, with a space on each side.
    Infix(Op),
    /// The `.zyx` of this node.
    Swizzle(Id),
    EndMark,
}

pub(super) struct Writer<'a> {
    arena: &'a Arena,
    survey: &'a Survey<'a>,
    is_marked: &'a dyn Fn(Place, Id) -> bool,
    /// What is left to write, last first.
    tasks: Vec<Task<'a>>,
    /// Where the marked part starts that is being written.
    open_mark: Option<usize>,
    out: Printed,
}

impl<'a> Writer<'a> {
    pub fn new(survey: &'a Survey<'a>, is_marked: &'a dyn Fn(Place, Id) -> bool) -> Writer<'a> {
        const USUAL_DEPTH: usize = 16;
        const USUAL_LENGTH: usize = 64;
        Writer {
            arena: survey.arena,
            survey,
            is_marked,
            tasks: Vec::with_capacity(USUAL_DEPTH),
            open_mark: None,
            out: Printed {
                text: String::with_capacity(USUAL_LENGTH),
                marks: Vec::new(),
            },
        }
    }

    /// Writes each `let` of the survey, and then `root`.
    pub fn write(mut self, root: Id, typing: Typing) -> Printed {
        for binding in &self.survey.bindings {
            self.out.text.extend(["let ", &binding.name, " = "]);
            let slot = Slot::root(binding.value, Typing::Anchored);
            self.operation(slot);
            self.run_tasks();
            self.write_text(" in ");
        }
        self.tasks.push(Task::Node(Slot::root(root, typing)));
        self.run_tasks();
        self.out
    }

    fn run_tasks(&mut self) {
        while let Some(task) = self.tasks.pop() {
            match task {
                Task::Node(slot) => self.node(slot),
                Task::Text(text) => self.write_text(text),
                Task::Infix(op) => {
                    self.out.text.push(' ');
                    self.write_text(op.spelling());
                    self.out.text.push(' ');
                }
                Task::Swizzle(id) => {
                    let node = self.arena[id];
                    self.write_text(&swizzle_text(Swizzle(node.detail), node.ty.lanes));
                }
                Task::EndMark => {
                    let start = self.open_mark.take().expect("a mark ends after it starts");
                    self.out.marks.push(Span::new(start, self.out.text.len()));
                }
            }
        }
    }

    fn write_text(&mut self, text: &str) {
        self.out.text.push_str(text);
    }

    /// Writes how the text of a node starts, and leaves the rest as tasks.
    fn node(&mut self, slot: Slot) {
        let arena = self.arena;
        let id = slot.id;
        if self.open_mark.is_none() && (self.is_marked)(slot.place, id) {
            self.open_mark = Some(self.out.text.len());
            self.tasks.push(Task::EndMark);
        }

        let op = arena.op(id);
        if matches!(op, Op::Const | Op::Splat) && arena.ty(id).is_vector() && !slot.is_broadcast {
            return self.uniform_vector(slot);
        }
        if let Some(value) = arena.value(id) {
            return self.constant(value, slot);
        }
        match op {
            Op::Var => self.write_text(arena.name(id)),
            Op::OptionIsOn => self
                .out
                .text
                .extend([op.spelling(), "(", arena.name(id), ")"]),
            Op::Splat => self.only_operand(slot, slot.typing),
            Op::Settle if slot.typing != Typing::Anchored || arena.scalar(id).is_weak() => {
                self.only_operand(slot, Typing::Weak);
            }
            _ => match self.survey.name(id) {
                Some(name) => self.write_text(name),
                None => self.operation(slot),
            },
        }
    }

    /// For a node that has no text of its own.
    fn only_operand(&mut self, slot: Slot, typing: Typing) {
        self.tasks.push(Task::Node(Slot {
            id: self.arena.arg(slot.id, 0),
            place: Some((slot.id, 0)),
            typing,
            ..slot
        }));
    }

    /// `vec(x, x, x)`, for a constant or a broadcast that nothing beside it makes a vector.
    fn uniform_vector(&mut self, slot: Slot) {
        let first = Slot {
            visible_place: None,
            is_broadcast: true,
            ..slot
        };
        let mut later = first;
        if slot.typing == Typing::Anchored {
            later.typing = Typing::Beside;
        }
        self.write_text("vec(");
        self.tasks.push(Task::Text(")"));
        for _ in 1..self.arena.ty(slot.id).lanes {
            self.tasks.push(Task::Node(later));
            self.tasks.push(Task::Text(", "));
        }
        self.tasks.push(Task::Node(first));
    }

    fn constant(&mut self, value: Value, slot: Slot) {
        let constant = ConstantText::of(self.arena, value, slot.typing, slot.place);
        let is_negated = slot
            .place
            .is_some_and(|(user, _)| self.arena.op(user) == Op::Neg);
        if slot.has_brackets(constant.precedence) || (is_negated && constant.would_take_minus()) {
            self.out.text.extend(["(", &constant.text, ")"]);
        } else {
            self.write_text(&constant.text);
        }
    }

    fn operation(&mut self, slot: Slot) {
        if slot.has_brackets(brackets::precedence(self.arena.op(slot.id))) {
            self.out.text.push('(');
            self.tasks.push(Task::Text(")"));
        }
        let first = self.tasks.len();
        self.plan_operation(slot.id, Anchor::of(self.survey, slot.id, slot.typing));
        self.tasks[first..].reverse();
    }

    /// Adds the pieces of an operation to the tasks, first to last.
    fn plan_operation(&mut self, id: Id, anchor: Anchor) {
        let arena = self.arena;
        let node = arena[id];
        match node.op {
            Op::Select => {
                self.plan_operand(id, 0, anchor);
                self.plan_text(" ? ");
                self.plan_operand(id, 1, anchor);
                self.plan_text(" : ");
                self.plan_operand(id, 2, anchor);
            }
            Op::Neg | Op::Not => {
                let is_logic = node.ty.scalar == Scalar::Bool;
                self.plan_text(if is_logic { "!" } else { node.op.spelling() });
                self.plan_operand(id, 0, anchor);
            }
            Op::MixedCompare => self.plan_infix(id, node.comparison(), anchor),
            op if brackets::precedence(op) != Precedence::Atom => self.plan_infix(id, op, anchor),
            Op::Index => {
                self.plan_operand(id, 0, anchor);
                self.plan_list(id, 1, &SUBSCRIPTS, anchor);
            }
            Op::Call => {
                self.plan_operand(id, 0, anchor);
                self.plan_list(id, 1, &ARGUMENTS, anchor);
            }
            Op::Field => {
                self.plan_operand(id, 0, anchor);
                self.plan_text(".");
                self.plan_text(arena.name(id));
            }
            Op::Swizzle => {
                self.plan_operand(id, 0, anchor);
                self.tasks.push(Task::Swizzle(id));
            }
            Op::Recurrence => {
                self.plan_list(id, 0, &TERMS, anchor);
                self.tasks
                    .extend(["<", arena.name(id), ">"].map(Task::Text));
            }
            Op::Bitcast => {
                self.tasks
                    .extend(["bitcast<", node.ty.scalar.name(), ">"].map(Task::Text));
                self.plan_list(id, 0, &ARGUMENTS, anchor);
            }
            Op::Cast | Op::Settle => {
                self.plan_text(node.ty.scalar.name());
                self.plan_list(id, 0, &ARGUMENTS, anchor);
            }
            Op::Predicate => {
                self.plan_text(Predicate::of_detail(node.detail).name());
                self.plan_list(id, 0, &ARGUMENTS, anchor);
            }
            function => {
                self.plan_text(function.spelling());
                self.plan_list(id, 0, &ARGUMENTS, anchor);
            }
        }
    }

    fn plan_text(&mut self, text: &'a str) {
        self.tasks.push(Task::Text(text));
    }

    fn plan_infix(&mut self, id: Id, operator: Op, anchor: Anchor) {
        self.plan_operand(id, 0, anchor);
        self.tasks.push(Task::Infix(operator));
        self.plan_operand(id, 1, anchor);
    }

    /// The operands of `id` from position `first` on.
    fn plan_list(&mut self, id: Id, first: usize, punctuation: &Punctuation, anchor: Anchor) {
        self.plan_text(punctuation.open);
        for position in first..self.arena.args(id).len() {
            if position > first {
                self.plan_text(punctuation.between);
            }
            self.plan_operand(id, position, anchor);
        }
        self.plan_text(punctuation.close);
    }

    fn plan_operand(&mut self, user: Id, position: usize, anchor: Anchor) {
        let arena = self.arena;
        let op = arena.op(user);
        let operands = arena.args(user);
        let id = operands[position];
        // If all operands are uniform, the first has to say how many lanes there are.
        let is_uniform = |&operand: &Id| matches!(arena.op(operand), Op::Const | Op::Splat);
        let is_broadcast = arena.ty(id).is_vector()
            && op.is_lanewise()
            && (position > 0 || !operands.iter().all(is_uniform));
        self.tasks.push(Task::Node(Slot {
            id,
            place: Some((user, position)),
            visible_place: Some((op, position as u32)),
            typing: anchor.typing(arena, user, position),
            is_broadcast,
        }));
    }
}

struct Punctuation {
    open: &'static str,
    between: &'static str,
    close: &'static str,
}

const ARGUMENTS: Punctuation = Punctuation {
    open: "(",
    between: ", ",
    close: ")",
};
const SUBSCRIPTS: Punctuation = Punctuation {
    open: "[",
    between: ", ",
    close: "]",
};
const TERMS: Punctuation = Punctuation {
    open: "{",
    between: ", +, ",
    close: "}",
};
