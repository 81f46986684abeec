//! Writes expressions so that they read back.

mod integers;

pub use integers::{Width, integer_literal};

use super::literal::{complex_sum_text, integer_text, value_text};
use super::{Number, brackets};
use crate::diagnostic::Span;
use crate::eval::{Environment, Evaluation};
use crate::ir::{Arena, Id, Op, Precedence, Scalar, Signature, Swizzle, Value};
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::ops::Range;

/// Where a node stands: as which operand of which node, or as the root.
pub type Place = Option<(Id, usize)>;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Printed {
    pub text: String,
    /// Outermost marked parts only, left to right.
    pub marks: Vec<Span>,
}

pub fn print(arena: &Arena, root: Id) -> String {
    print_marked(arena, root, |_, _| false).text
}

/// Like [`print`], but a real constant has no suffix: for where its type is said elsewhere.
pub fn print_untyped(arena: &Arena, root: Id) -> String {
    match arena.value(root) {
        Some(value) if !value.scalar.is_complex() && !arena.ty(root).is_vector() => {
            real_text(arena, value, None, Width::Known)
        }
        _ => print(arena, root),
    }
}

/// Prints `root`, and notes where the nodes for which `is_marked` holds end up.
pub fn print_marked(arena: &Arena, root: Id, is_marked: impl Fn(Place, Id) -> bool) -> Printed {
    let mut printer = Printer {
        arena,
        notes: FxHashMap::default(),
        tasks: Vec::with_capacity(16),
        out: Printed::default(),
    };
    for id in printer.survey(root) {
        let name = printer
            .notes
            .get_mut(&id)
            .and_then(|note| note.name.take())
            .unwrap_or_default();
        printer.out.text.extend(["let ", &name, " = "]);
        printer.write(id, Typing::Anchored, &is_marked, false);
        printer.out.text.push_str(" in ");
        printer.notes.entry(id).or_default().name = Some(name);
    }
    printer.write(root, printer.alone(root), &is_marked, true);
    printer.out
}

/// What a node's text has to do about its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Typing {
    /// A typed operand beside it gives the type.
    Beside,
    /// It may be weak, but has to be of the right kind.
    Weak,
    /// It has to state the type.
    Anchored,
}

#[derive(Clone, Debug, Default)]
struct Note {
    uses: u32,
    /// The size of the node written out as a tree.
    size: u64,
    nesting: u32,
    /// Whether the node can be written with weak literals only.
    can_be_weak: bool,
    name: Option<String>,
}

#[derive(Clone, Copy)]
struct Slot {
    id: Id,
    place: Place,
    /// The operation whose text it stands in, which decides on its brackets.
    beside: Place,
    typing: Typing,
    /// Whether a vector beside it makes a scalar broadcast without being told to.
    is_broadcast: bool,
}

enum Task<'a> {
    Text(Cow<'a, str>),
    Node(Slot),
    EndMark(usize),
}

struct Printer<'a> {
    arena: &'a Arena,
    notes: FxHashMap<Id, Note>,
    /// What is left to write, last first.
    tasks: Vec<Task<'a>>,
    out: Printed,
}

impl<'a> Printer<'a> {
    /// Takes notes on each node, and returns those that get a `let`.
    fn survey(&mut self, root: Id) -> Vec<Id> {
        const DEEPEST: u32 = 9_000;
        const SMALL_TREE: u64 = 300;
        const GROWTH_ALLOWED: u64 = 4;
        let arena = self.arena;
        let order = arena.walk(root);
        self.notes.reserve(order.len());
        for &id in &order {
            let copies = if arena.op(id) == Op::Splat {
                arena.ty(id).lanes.into()
            } else {
                1
            };
            let mut size = 1u64;
            for &arg in arena.args(id) {
                let note = self.notes.entry(arg).or_default();
                note.uses = note.uses.saturating_add(copies);
                size = size.saturating_add(note.size.saturating_mul(copies.into()));
            }
            self.notes.insert(
                id,
                Note {
                    size,
                    ..Note::default()
                },
            );
        }
        let blows_up = self.notes[&root].size > SMALL_TREE.max(GROWTH_ALLOWED * order.len() as u64);
        let mut names = (0..)
            .map(|number| format!("t{number}"))
            .filter(|name| !arena.knows_name(name));
        let mut bound = Vec::new();
        for &id in &order {
            let nesting = (arena.args(id).iter().enumerate())
                .map(|(position, &arg)| {
                    self.notes[&arg].nesting + self.nesting_added(id, position, arg)
                })
                .max()
                .unwrap_or(0);
            let can_be_weak = self.can_be_weak(id);
            let note = self.notes.entry(id).or_default();
            let is_worth_naming =
                (blows_up && note.uses > 1 && note.size > 1) || nesting >= DEEPEST;
            if is_worth_naming && id != root && !arena.op(id).is_invisible() {
                note.name = names.next();
                bound.push(id);
            } else {
                (note.nesting, note.can_be_weak) = (nesting, can_be_weak);
            }
        }
        bound
    }

    /// A chain such as a sum is flat; a prefix operator and its brackets are two levels.
    fn nesting_added(&self, id: Id, position: usize, arg: Id) -> u32 {
        let user = self.arena.op(id);
        let is_nested = match brackets::precedence(user) {
            Precedence::Prefix | Precedence::Power | Precedence::Atom => true,
            Precedence::Choice => position == 1,
            _ => false,
        };
        u32::from(is_nested)
            + u32::from(brackets::are_written(user, position, self.precedence(arg)))
    }

    fn can_be_weak(&self, id: Id) -> bool {
        let arena = self.arena;
        let is_plain_weak = |&arg: &Id| {
            self.notes[&arg].can_be_weak && arena.op(self.visible_or_settle(arg)) != Op::Settle
        };
        match (arena.op(id), arena.args(id)) {
            (Op::Const, _) => arena.scalar(id) != Scalar::Bool,
            (Op::Settle, _) => true,
            (Op::Splat, [lane]) => self.notes[lane].can_be_weak,
            (Op::Select, [_, arms @ ..]) | (Op::Vec, arms) => arms.iter().all(is_plain_weak),
            (Op::Shl | Op::Shr, [value, count]) => {
                is_plain_weak(value) && !self.notes[count].can_be_weak
            }
            _ => false,
        }
    }

    fn visible_or_settle(&self, id: Id) -> Id {
        self.arena.as_op(id, Op::Splat).map_or(id, |[lane]| lane)
    }

    /// How to write a node that nothing gives a type to: weak only where the default type is the right one.
    fn alone(&self, id: Id) -> Typing {
        let arena = self.arena;
        let is_default = match (arena.scalar(id), arena.int_value(id)) {
            (scalar, _) if arena.op(id) == Op::Settle => {
                self.settles_alone_as(arena.arg(id, 0), scalar)
            }
            (Scalar::I64, Some(value)) => !Scalar::I32.holds(value),
            (Scalar::U64, Some(value)) => !Scalar::I64.holds(value),
            (scalar, _) => matches!(scalar, Scalar::I32 | Scalar::F64 | Scalar::Complex128),
        };
        if is_default {
            Typing::Weak
        } else {
            Typing::Anchored
        }
    }

    /// Whether the weak constant `id` is sure to get the type `scalar` where it meets none.
    fn settles_alone_as(&self, id: Id, scalar: Scalar) -> bool {
        let arena = self.arena;
        match (arena.scalar(id), scalar) {
            (Scalar::WeakInt, Scalar::I32) => {
                let values = Evaluation::run(arena, &arena.walk(id), &Environment::default());
                values.is_ok_and(|values| {
                    values.value(id).iter().all(|lane| scalar.holds(lane.int()))
                })
            }
            (own, _) => (own, scalar) == (Scalar::WeakFloat, Scalar::F64),
        }
    }

    fn precedence(&self, id: Id) -> Precedence {
        brackets::precedence(self.arena.op(id))
    }

    fn has_brackets(&self, slot: Slot, inner: Precedence) -> bool {
        slot.beside.is_some_and(|(user, position)| {
            brackets::are_written(self.arena.op(user), position, inner)
        })
    }

    fn write(
        &mut self,
        root: Id,
        typing: Typing,
        is_marked: &impl Fn(Place, Id) -> bool,
        is_root: bool,
    ) {
        let mut is_in_mark = false;
        let mut may_mark = is_root;
        self.tasks.push(Task::Node(Slot {
            id: root,
            place: None,
            beside: None,
            typing,
            is_broadcast: false,
        }));
        while let Some(task) = self.tasks.pop() {
            match task {
                Task::Text(text) => self.out.text.push_str(&text),
                Task::EndMark(start) => {
                    self.out.marks.push(Span::new(start, self.out.text.len()));
                    is_in_mark = false;
                }
                Task::Node(slot) => {
                    if may_mark && !is_in_mark && is_marked(slot.place, slot.id) {
                        self.tasks.push(Task::EndMark(self.out.text.len()));
                        is_in_mark = true;
                    }
                    may_mark = true;
                    let first = self.tasks.len();
                    self.expand(slot);
                    self.tasks[first..].reverse();
                }
            }
        }
    }

    fn text(&mut self, text: impl Into<Cow<'a, str>>) {
        self.tasks.push(Task::Text(text.into()));
    }

    /// Adds the pieces of one node to `tasks`, first to last.
    fn expand(&mut self, slot: Slot) {
        let (arena, id) = (self.arena, slot.id);
        let inner = |id: Id, typing: Typing| Slot {
            id,
            place: Some((slot.id, 0)),
            typing,
            ..slot
        };
        match arena.op(id) {
            Op::Var => self.text(arena.name(id)),
            Op::OptionIsOn => self.text(format!("option({})", arena.name(id))),
            Op::Const | Op::Splat if arena.ty(id).is_vector() && !slot.is_broadcast => {
                self.text("vec(");
                for lane in 0..arena.ty(id).lanes {
                    let typing = if lane > 0 && slot.typing == Typing::Anchored {
                        Typing::Beside
                    } else {
                        slot.typing
                    };
                    self.text(if lane > 0 { ", " } else { "" });
                    self.tasks.push(Task::Node(Slot {
                        beside: None,
                        is_broadcast: true,
                        typing,
                        ..slot
                    }));
                }
                self.text(")");
            }
            Op::Const => self.constant(slot),
            Op::Splat => self
                .tasks
                .push(Task::Node(inner(arena.arg(id, 0), slot.typing))),
            Op::Settle if slot.typing != Typing::Anchored || arena.scalar(id).is_weak() => {
                self.tasks
                    .push(Task::Node(inner(arena.arg(id, 0), Typing::Weak)));
            }
            _ => match self.notes[&id].name.clone() {
                Some(name) => self.text(name),
                None => self.bracketed(self.has_brackets(slot, self.precedence(id)), |printer| {
                    printer.operation(slot)
                }),
            },
        }
    }

    fn bracketed(&mut self, is_needed: bool, contents: impl FnOnce(&mut Self)) {
        self.text(if is_needed { "(" } else { "" });
        contents(self);
        self.text(if is_needed { ")" } else { "" });
    }

    fn constant(&mut self, slot: Slot) {
        let Some(value) = self.arena.value(slot.id) else {
            return;
        };
        let user = slot.place.map(|(user, _)| self.arena.op(user));
        let (text, precedence) = constant_text(self.arena, value, slot.typing, slot.place);
        // Without brackets the minus would be part of the literal.
        let joins_minus =
            user == Some(Op::Neg) && precedence == Precedence::Atom && !text.ends_with(')');
        self.bracketed(
            self.has_brackets(slot, precedence) || joins_minus,
            |printer| printer.text(text),
        );
    }

    fn operation(&mut self, slot: Slot) {
        use Precedence as P;
        let (arena, id) = (self.arena, slot.id);
        let (node, count, own) = (arena[id], arena.args(id).len(), self.precedence(id));
        let anchor = self.anchor(slot);
        let operand = |printer: &mut Self, position: usize| {
            let slot = printer.operand_slot(slot, position, anchor);
            printer.tasks.push(Task::Node(slot));
        };
        let list = |printer: &mut Self,
                    positions: Range<usize>,
                    [open, between, close]: [&'static str; 3]| {
            printer.text(open);
            for position in positions.clone() {
                printer.text(if position > positions.start {
                    between
                } else {
                    ""
                });
                operand(printer, position);
            }
            printer.text(close);
        };
        const CALL: [&str; 3] = ["(", ", ", ")"];
        match node.op {
            Op::Select => {
                operand(self, 0);
                list(self, 1..2, [" ? ", "", " : "]);
                operand(self, 2);
            }
            Op::Neg | Op::Not => {
                self.text(if node.ty.scalar == Scalar::Bool {
                    "!"
                } else {
                    node.op.spelling()
                });
                operand(self, 0);
            }
            _ if own != P::Atom => {
                operand(self, 0);
                self.text(" ");
                self.text(
                    if node.op == Op::MixedCompare {
                        node.comparison()
                    } else {
                        node.op
                    }
                    .spelling(),
                );
                self.text(" ");
                operand(self, 1);
            }
            Op::Index | Op::Call => {
                operand(self, 0);
                list(
                    self,
                    1..count,
                    if node.op == Op::Index {
                        ["[", ", ", "]"]
                    } else {
                        CALL
                    },
                );
            }
            Op::Field | Op::Swizzle => {
                operand(self, 0);
                self.text(if node.op == Op::Field {
                    format!(".{}", arena.name(id))
                } else {
                    swizzle_text(Swizzle(node.detail), node.ty.lanes)
                });
            }
            Op::Recurrence => {
                list(self, 0..count, ["{", ", +, ", "}"]);
                self.text(format!("<{}>", arena.name(id)));
            }
            op => {
                match op {
                    Op::Cast | Op::Settle => self.text(node.ty.scalar.name()),
                    Op::Bitcast => self.text(format!("bitcast<{}>", node.ty.scalar)),
                    _ => self.text(op.spelling()),
                }
                list(self, 0..count, CALL);
            }
        }
    }

    /// The operands that are promoted to one type.
    fn group(&self, id: Id) -> Range<usize> {
        let (op, count) = (self.arena.op(id), self.arena.args(id).len());
        match op {
            Op::Select => 1..3,
            _ if op.signature() == Signature::Shift => 0..1,
            _ if op.is_opaque() || op == Op::MixedCompare => 0..0,
            _ => 0..count,
        }
    }

    /// What gives the operands of the node in `slot` their type.
    fn anchor(&self, slot: Slot) -> Anchor {
        let (arena, id) = (self.arena, slot.id);
        let (args, group) = (arena.args(id), self.group(id));
        if args[group.clone()]
            .iter()
            .any(|arg| !self.notes[arg].can_be_weak)
        {
            return Anchor::TypedOperand;
        }
        let is_default = |position: usize| self.alone(args[position]) == Typing::Weak;
        if (self.notes[&id].can_be_weak && slot.typing != Typing::Anchored)
            || (arena.op(id) == Op::Recurrence && group.clone().all(is_default))
        {
            return Anchor::Outside;
        }
        Anchor::Suffix(
            group
                .clone()
                .find(|&position| arena.op(args[position]) == Op::Const)
                .unwrap_or(group.start),
        )
    }

    fn operand_slot(&self, user: Slot, position: usize, anchor: Anchor) -> Slot {
        let arena = self.arena;
        let (op, args) = (arena.op(user.id), arena.args(user.id));
        let id = args[position];
        let typing = match anchor {
            _ if !self.group(user.id).contains(&position) => match op {
                Op::Index => self.alone(id),
                Op::Call => Typing::Beside,
                _ if op.signature() == Signature::Shift
                    && arena.scalar(id) == arena.scalar(user.id) =>
                {
                    Typing::Beside
                }
                _ => Typing::Anchored,
            },
            Anchor::Outside => Typing::Weak,
            Anchor::Suffix(suffixed) if suffixed == position => Typing::Anchored,
            _ => Typing::Beside,
        };
        let is_uniform = |arg: &Id| matches!(arena.op(*arg), Op::Const | Op::Splat);
        let is_broadcast = op.is_lanewise()
            && arena.ty(id).is_vector()
            && (position > 0 || !args.iter().all(is_uniform));
        Slot {
            id,
            place: Some((user.id, position)),
            beside: Some((user.id, position)),
            typing,
            is_broadcast,
        }
    }
}

#[derive(Clone, Copy)]
enum Anchor {
    TypedOperand,
    /// The whole operation stays weak.
    Outside,
    /// The operand at this position states the type.
    Suffix(usize),
}

pub fn swizzle_text(swizzle: Swizzle, count: u8) -> String {
    let letters: Option<String> = swizzle
        .lanes(count)
        .map(|lane| Swizzle::LETTERS.chars().nth(lane.into()))
        .collect();
    letters.map_or_else(
        || format!("[{}]", swizzle.0),
        |letters| format!(".{letters}"),
    )
}

fn real_text(arena: &Arena, value: Value, place: Place, width: Width) -> String {
    if value.scalar.is_int()
        && let Number::Bits(bits, base) = integer_literal(arena, value, place, width)
    {
        return integer_text(bits, base);
    }
    if value.scalar.is_float()
        && let Some(digits) = arena.bases.of_hex_float(value.float())
    {
        return digits.to_owned();
    }
    value_text(value)
}

fn constant_text(
    arena: &Arena,
    value: Value,
    typing: Typing,
    place: Place,
) -> (String, Precedence) {
    let is_lane = place.is_some_and(|(user, _)| matches!(arena.op(user), Op::Vec | Op::Dot));
    let scalar = value.scalar;
    let is_anchored = typing == Typing::Anchored && scalar != Scalar::Bool && !scalar.is_weak();
    let mut precedence = Precedence::Atom;
    let mut text = if scalar.is_complex() {
        let (real, imag) = value.parts();
        match complex_sum_text(value) {
            _ if typing == Typing::Beside && imag.bits == 0 && !scalar.is_weak() && !is_lane => {
                return constant_text(arena, real, typing, None);
            }
            Some(sum) if is_anchored => return (format!("{scalar}({sum})"), precedence),
            Some(sum) => {
                precedence = if real.bits == 0 && imag.float() >= 0.0 {
                    precedence
                } else {
                    Precedence::Sum
                };
                return (sum, precedence);
            }
            // Some readers take `complex(1.0, 2.0)` as typed, so the parts state their type even beside a typed operand.
            None => {
                return (
                    format!(
                        "complex({}, {})",
                        constant_text(arena, real, Typing::Anchored, None).0,
                        value_text(imag)
                    ),
                    precedence,
                );
            }
        }
    } else if scalar == Scalar::WeakInt && value.int() == i128::MIN {
        return (format!("{} - 1", i128::MIN + 1), Precedence::Sum);
    } else {
        let width = if typing == Typing::Weak {
            Width::Open
        } else {
            Width::Known
        };
        real_text(arena, value, place, width)
    };
    if is_anchored && value.any_float(|float| !float.is_finite()) {
        return (format!("{scalar}({text})"), precedence);
    }
    if is_anchored {
        text.push_str(scalar.name());
    }
    if text.starts_with('-') {
        precedence = Precedence::Prefix;
    }
    (text, precedence)
}
