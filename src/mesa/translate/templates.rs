//! Builds expressions from templates: short texts in the pleat language, with `a`, `b`, `c` and `d` for operands.
//!
//! The meanings of NIR's opcodes and helpers are written this way. `build(arena, "isnan(a)", &[x])` is `isnan(x)`.
//! Mesa has thousands of rules, so a text is parsed and typed once for each choice of types, and copied from then on.

use super::logic::{absorbing_truth, fold_if_constant};
use crate::diagnostic::Result;
use crate::eval;
use crate::ir::{Arena, Declared, Id, Ids, Op, Type};
use crate::rule::{with_plain_count, with_sign};
use crate::syntax::{self, Tree};
use crate::typing::{Declarations, Setting, Typer};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::cell::RefCell;
use std::rc::Rc;

/// In alphabetical order.
pub const PARAMETERS: [&str; 4] = ["a", "b", "c", "d"];

#[derive(PartialEq, Eq, Hash)]
struct Key {
    text: String,
    operand_types: SmallVec<[Type; 4]>,
}

struct Template {
    arena: Arena,
    root: Id,
    /// The nodes under the root, operands first.
    order: Vec<Id>,
    /// Whether it has more than one operation. Then its parts come from a definition and not from the rule's author,
    /// and may be simplified.
    is_expansion: bool,
}

thread_local! {
    static CACHE: RefCell<FxHashMap<Key, Rc<Template>>> = RefCell::default();
}

/// `text`, with `operands` for `a`, `b`, `c` and `d`.
pub fn build(arena: &mut Arena, text: &str, operands: &[Id]) -> Result<Id> {
    let key = Key {
        text: text.to_owned(),
        operand_types: operands.iter().map(|&operand| arena.ty(operand)).collect(),
    };
    Ok(cached(key)?.instantiate(arena, operands))
}

fn cached(key: Key) -> Result<Rc<Template>> {
    if let Some(template) = CACHE.with_borrow(|cache| cache.get(&key).cloned()) {
        return Ok(template);
    }
    let template = Rc::new(Template::new(&key.text, &key.operand_types)?);
    CACHE.with_borrow_mut(|cache| cache.insert(key, template.clone()));
    Ok(template)
}

impl Template {
    fn new(text: &str, types: &[Type]) -> Result<Template> {
        let mut tree = Tree::default();
        let (root, _) = syntax::parse_argument(text, 0, &mut tree)?;

        let parameters = PARAMETERS.into_iter().zip(types);
        let declarations: Declarations = parameters
            .map(|(name, &ty)| (name.to_owned(), Declared::Value(ty)))
            .collect();
        let setting = Setting {
            is_generic: true,
            ..Setting::default()
        };
        let mut typer = Typer::run(&tree, &declarations, setting)?;
        let root = typer.root(root)?;

        let mut arena = typer.arena;
        let root = eval::fold_all(&mut arena, root);
        Ok(Template {
            root,
            order: arena.walk(root),
            is_expansion: arena.count_operations(root) > 1,
            arena,
        })
    }

    /// Copies the template into `arena`.
    fn instantiate(&self, arena: &mut Arena, operands: &[Id]) -> Id {
        let mut copies = FxHashMap::<Id, Id>::default();
        for &id in &self.order {
            let copy = if let Some(value) = self.arena.value(id) {
                arena.constant(value, self.arena.ty(id).lanes)
            } else if self.arena.op(id) == Op::Var {
                let name = self.arena.name(id);
                operands[PARAMETERS.partition_point(|parameter| *parameter < name)]
            } else {
                let args: Ids = self.arena.args(id).iter().map(|arg| copies[arg]).collect();
                self.copy_operation(arena, id, &args)
            };
            copies.insert(id, copy);
        }
        copies[&self.root]
    }

    fn copy_operation(&self, arena: &mut Arena, id: Id, args: &[Id]) -> Id {
        let node = self.arena[id];
        if self.arena.is_sign_cast(id) {
            return with_sign(arena, args[0], node.ty.scalar);
        }

        let copy = arena.detailed(node.op, node.ty, node.detail, args);
        let copy = fold_if_constant(arena, copy);
        let copy = with_plain_count(arena, copy);
        if self.is_expansion {
            specialized(arena, copy)
        } else {
            copy
        }
    }
}

/// The operand that a node comes down to if a constant operand decides it, and otherwise the node. Definitions are
/// general, so `extract_u8(x, 0)` would otherwise keep an `x >> 0`.
fn specialized(arena: &Arena, id: Id) -> Id {
    match (arena.op(id), arena.args(id)) {
        (Op::Select, &[condition, if_true, if_false]) => match arena.int_value(condition) {
            Some(0) => if_false,
            Some(_) => if_true,
            None => id,
        },
        (op @ (Op::LogicAnd | Op::LogicOr), &[left, right]) => {
            let absorbing = absorbing_truth(op);
            match (arena.int_value(left), arena.int_value(right)) {
                (Some(truth), _) if truth == absorbing => left,
                (Some(_), _) => right,
                (None, Some(truth)) if truth == absorbing => right,
                (None, Some(_)) => left,
                (None, None) => id,
            }
        }
        (Op::Shl | Op::Shr, &[value, count]) if arena.int_value(count) == Some(0) => value,
        _ => id,
    }
}
