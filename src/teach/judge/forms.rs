//! Tells whether two expressions have the same form, even if they are in different arenas.
//!
//! This is value numbering: a node's number stands for its operation and the numbers of its operands.
//! Commutative operands are sorted first, so a student's `1 + x` gets the number of the stepper's `x + 1`.

use crate::ir::{Arena, Id, Op, Type};
use rustc_hash::FxHashMap;

/// Equal for two expressions just when their forms are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Form(usize);

#[derive(PartialEq, Eq, Hash)]
struct Key {
    op: Op,
    ty: Type,
    detail: Detail,
    operands: Vec<Form>,
}

/// What the operation leaves open. A name's number means nothing in another arena.
#[derive(PartialEq, Eq, Hash)]
enum Detail {
    Bits(u128),
    Name(String),
    Other(u32),
}

pub struct Forms {
    ignores_order: bool,
    numbers: FxHashMap<Key, Form>,
}

impl Forms {
    /// The order of commutative operands is a matter of spelling, unless it is all that tells `start` from `goal`.
    pub fn telling_apart(start_arena: &Arena, start: Id, goal_arena: &Arena, goal: Id) -> Forms {
        let mut forms = Forms {
            ignores_order: true,
            numbers: FxHashMap::default(),
        };
        forms.ignores_order = forms.of(start_arena, start) != forms.of(goal_arena, goal);
        forms
    }

    pub fn of(&mut self, arena: &Arena, root: Id) -> Form {
        let mut forms = FxHashMap::<Id, Form>::default();
        for id in arena.walk(root) {
            let operands = arena.args(id).iter().map(|arg| forms[arg]).collect();
            let key = self.key(arena, id, operands);
            let unused = Form(self.numbers.len());
            let form = *self.numbers.entry(key).or_insert(unused);
            forms.insert(id, form);
        }
        forms[&root]
    }

    fn key(&self, arena: &Arena, id: Id, mut operands: Vec<Form>) -> Key {
        let mut op = arena.op(id);
        if self.ignores_order
            && let Some(mirrored) = op.mirrored()
            && operands[0] > operands[1]
        {
            operands.swap(0, 1);
            op = mirrored;
        }
        let detail = match arena.value(id) {
            Some(value) => Detail::Bits(value.bits),
            None if matches!(op, Op::Var | Op::Field | Op::Recurrence) => {
                Detail::Name(arena.name(id).to_owned())
            }
            None => Detail::Other(arena[id].detail),
        };
        Key {
            op,
            ty: arena.ty(id),
            detail,
            operands,
        }
    }
}
