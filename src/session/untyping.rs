//! Untyping: from typed nodes back to a tree, the inverse of what `typing` does.
//!
//! A result, a fact or a recurrence outlives its statement's arena as a tree, which a later
//! statement types along with its own. It is a tree and not a copy of the nodes because it must
//! behave as any named expression does: if its variables are declared anew, it is typed anew.
//!
//! So a constant is left weak wherever an operand beside it gives it its type. With `x: u8`, the
//! nodes of `x + 1` give the tree `x + 1` and not `x + 1u8`, as the printer would write it.
//! Likewise a broadcast is left out wherever a vector beside it brings it back.
//!
//! Invariant: under the same declarations, the tree types to the very nodes that it came from.

use crate::diagnostic::Span;
use crate::ir::{Arena, Id, Notation, Op, Scalar, Signature, Swizzle, Table, Value};
use crate::syntax::{Form, Literal, Number, Place, Ref, Tree, Width, integer_literal, value_text};
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::rc::Rc;

/// A tree that types to the nodes under `root`, and its root. Shared parts stay shared.
pub fn tree_of(arena: &Arena, root: Id) -> (Tree, Ref) {
    let mut untyper = Untyper {
        arena,
        can_be_weak: weak_candidates(arena, root),
        tree: Tree::default(),
    };
    let whole = Use::alone(root);

    // A post-order walk with a stack of its own, since an expression may be a million levels deep.
    let mut built = FxHashMap::<Use, Ref>::default();
    let mut stack = vec![(whole, Visit::Enter)];
    while let Some((part, visit)) = stack.pop() {
        if built.contains_key(&part) {
            continue;
        }
        let operands = untyper.operands(part);
        match visit {
            Visit::Enter => {
                stack.push((part, Visit::Leave));
                for &operand in operands.iter().rev() {
                    stack.push((operand, Visit::Enter));
                }
            }
            Visit::Leave => {
                let refs: Vec<Ref> = operands.iter().map(|operand| built[operand]).collect();
                built.insert(part, untyper.build(part, &refs));
            }
        }
    }
    (untyper.tree, built[&whole])
}

#[derive(Clone, Copy)]
enum Visit {
    Enter,
    Leave,
}

/// A node, with what the place where it is used lets it leave unsaid.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Use {
    id: Id,
    /// Whether it gets its type from what it meets.
    is_weak: bool,
    /// Whether a vector beside it turns a scalar into a vector.
    is_broadcast: bool,
    /// Where it stands, if it is a constant. That bears on its base.
    place: Place,
}

impl Use {
    fn alone(id: Id) -> Use {
        Use {
            id,
            is_weak: false,
            is_broadcast: false,
            place: None,
        }
    }
}

/// For each node under `root`, whether it can be written so that it takes the type that it meets:
/// a number, `c ? 1 : 2`, `vec(1, 2)` or `1 << n`.
fn weak_candidates(arena: &Arena, root: Id) -> Table<bool> {
    let mut can_be_weak = Table::<bool>::default();
    for id in arena.walk(root) {
        let is_weak_operand = |&operand: &Id| {
            let lane = arena
                .as_op(operand, Op::Splat)
                .map_or(operand, |[lane]| lane);
            can_be_weak[operand] && arena.op(lane) != Op::Settle
        };
        can_be_weak[id] = match (arena.op(id), arena.args(id)) {
            (Op::Const, _) => arena.scalar(id) != Scalar::Bool,
            (Op::Settle, _) => true,
            (Op::Splat, &[lane]) => can_be_weak[lane],
            (Op::Select, [_, arms @ ..]) => arms.iter().all(is_weak_operand),
            (Op::Vec, lanes) => lanes.iter().all(is_weak_operand),
            (Op::Shl | Op::Shr, [value, count]) => is_weak_operand(value) && !can_be_weak[*count],
            _ => false,
        };
    }
    can_be_weak
}

struct Untyper<'a> {
    arena: &'a Arena,
    can_be_weak: Table<bool>,
    tree: Tree,
}

impl Untyper<'_> {
    /// The operands that `part` has in the tree.
    fn operands(&self, part: Use) -> Vec<Use> {
        let arena = self.arena;
        let op = arena.op(part.id);
        let args = arena.args(part.id);
        if op == Op::Splat {
            let lane = Use {
                is_weak: part.is_weak,
                ..Use::alone(args[0])
            };
            return vec![lane];
        }

        let weak = self.weak_positions(part);
        let are_all_uniform = args.iter().all(|&arg| is_uniform(arena, arg));
        let operand = |position: usize| Use {
            id: args[position],
            is_weak: weak.contains(&position) && self.can_be_weak[args[position]],
            // If all operands are uniform, the first has to say how many lanes there are.
            is_broadcast: op.is_lanewise() && (position > 0 || !are_all_uniform),
            place: arena.value(args[position]).and(Some((part.id, position))),
        };
        // The first operand of a call is the function, which the tree has as a name.
        let first = if op == Op::Call { 1 } else { 0 };
        (first..args.len()).map(operand).collect()
    }

    /// The positions of those operands of `user` that need not state their type.
    fn weak_positions(&self, user: Use) -> Range<usize> {
        let arena = self.arena;
        let op = arena.op(user.id);
        let args = arena.args(user.id);
        match op {
            Op::Call => 1..args.len(),
            Op::Index | Op::Field | Op::MixedCompare => 0..0,
            _ if op.signature() == Signature::Shift => {
                // A weak count takes the type of the shifted value.
                let start = if user.is_weak { 0 } else { 1 };
                let has_one_type = arena.scalar(args[1]) == arena.scalar(user.id);
                let end = if has_one_type { 2 } else { 1 };
                start..end
            }
            _ => {
                let first_promoted = if op == Op::Select { 1 } else { 0 };
                let promoted = &args[first_promoted..];
                let has_typed_operand = promoted.iter().any(|&arg| !self.can_be_weak[arg]);
                if has_typed_operand || user.is_weak {
                    first_promoted..args.len()
                } else {
                    0..0
                }
            }
        }
    }

    /// Adds `part` to the tree, where its operands are already.
    fn build(&mut self, part: Use, operands: &[Ref]) -> Ref {
        let arena = self.arena;
        let node = arena[part.id];
        if let Some(value) = arena.value(part.id) {
            let lane = self.constant(value, part);
            return self.in_every_lane(lane, part);
        }
        let form = match node.op {
            Op::Splat => return self.in_every_lane(operands[0], part),
            Op::Swizzle => return self.swizzle(part.id, operands[0]),
            Op::Settle if part.is_weak || node.ty.scalar.is_weak() => return operands[0],
            Op::Settle | Op::Cast => Form::Conversion(node.ty.lane()),
            Op::Bitcast => Form::Bitcast(node.ty.lane()),
            Op::Var => Form::Name(self.tree.intern(arena.name(part.id))),
            Op::Call => Form::Call(self.tree.intern(arena.name(arena.arg(part.id, 0)))),
            Op::Index => Form::Subscript,
            Op::Field => Form::Lookup(self.tree.intern(arena.name(part.id))),
            Op::Recurrence => Form::Recurrence(self.tree.intern(arena.name(part.id))),
            Op::MixedCompare => Form::Operator(node.comparison()),
            Op::Not if node.ty.scalar == Scalar::Bool => Form::LogicNot,
            op => self.operator_or_call(op),
        };
        self.push(form, operands)
    }

    /// `:deps` tells `min(a, b)` from `a + b`, so a function has to be a call in the tree.
    fn operator_or_call(&mut self, op: Op) -> Form {
        let is_operator = matches!(op.notation(), Notation::Infix(_) | Notation::Prefix);
        if is_operator || op == Op::Select {
            Form::Operator(op)
        } else {
            Form::Call(self.tree.intern(op.spelling()))
        }
    }

    /// `vec(lane, lane, …)`, unless `part` is a scalar or is broadcast anyway.
    fn in_every_lane(&mut self, lane: Ref, part: Use) -> Ref {
        let ty = self.arena.ty(part.id);
        if !ty.is_vector() || part.is_broadcast {
            return lane;
        }
        let form = self.operator_or_call(Op::Vec);
        self.push(form, &vec![lane; ty.lanes.into()])
    }

    /// `v.xy`, or `v[5]` for a lane that has no letter.
    fn swizzle(&mut self, id: Id, vector: Ref) -> Ref {
        let node = self.arena[id];
        let mut letters = String::new();
        for lane in Swizzle(node.detail).lanes(node.ty.lanes) {
            let Some(letter) = Swizzle::LETTERS.chars().nth(lane.into()) else {
                let index = self.literal(Number::Int(lane.into()), None);
                return self.push(Form::Subscript, &[vector, index]);
            };
            letters.push(letter);
        }
        let form = Form::Lookup(self.tree.intern(&letters));
        self.push(form, &[vector])
    }

    fn constant(&mut self, value: Value, part: Use) -> Ref {
        let scalar = value.scalar;
        let suffix = if part.is_weak || scalar.is_weak() {
            None
        } else {
            Some(scalar)
        };

        if scalar.is_complex() {
            return self.complex_constant(value, suffix);
        }
        let number = if scalar.is_float() {
            Number::Float(digits(value))
        } else if scalar.is_int() {
            // The tree may be typed anew, so only a suffix fixes the width.
            let width = if part.is_weak {
                Width::Open
            } else {
                Width::Known
            };
            integer_literal(self.arena, value, part.place, width)
        } else {
            Number::Int(value.int())
        };
        self.literal(number, suffix)
    }

    /// `1.0+2.0j` where that sum gives the value. It loses a negative zero, which needs `complex(1.0, -0.0)`.
    fn complex_constant(&mut self, value: Value, suffix: Option<Scalar>) -> Ref {
        let (real, imag) = value.parts();
        let sum = Number::Complex(Rc::new((
            Number::Float(digits(real)),
            Op::Add,
            digits(imag),
        )));
        if sum.value(value.scalar) == value {
            return self.literal(sum, suffix);
        }
        let part_suffix = if real.scalar.is_weak() {
            None
        } else {
            Some(real.scalar)
        };
        let real = self.literal(Number::Float(digits(real)), part_suffix);
        let imag = self.literal(Number::Float(digits(imag)), part_suffix);
        let form = self.operator_or_call(Op::Complex);
        self.push(form, &[real, imag])
    }

    fn literal(&mut self, number: Number, suffix: Option<Scalar>) -> Ref {
        self.push(Form::Literal(Literal { number, suffix }), &[])
    }

    fn push(&mut self, form: Form, operands: &[Ref]) -> Ref {
        self.tree.push(form, operands, Span::default())
    }
}

/// Whether all lanes of `id` are the same by its very form.
fn is_uniform(arena: &Arena, id: Id) -> bool {
    matches!(arena.op(id), Op::Const | Op::Splat)
}

/// A tree holds a float as digits, so that it is rounded once, to the type that it meets.
fn digits(float: Value) -> Rc<str> {
    value_text(float).into()
}
