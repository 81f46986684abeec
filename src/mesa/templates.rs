//! Builds short texts in the pleat language on given operands. Each is typed once for each choice of types.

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

pub const PARAMETERS: [&str; 4] = ["a", "b", "c", "d"];

struct Template {
    arena: Arena,
    /// The root is last.
    order: Vec<Id>,
    /// Whether it is more than one operation, so that nobody wrote its parts.
    is_expansion: bool,
}

type Types = SmallVec<[Type; 4]>;

thread_local! {
    static TYPED: RefCell<FxHashMap<(String, Types), Rc<Template>>> = RefCell::default();
}

/// `text`, with `operands` for `a`, `b`, `c` and `d`.
pub fn build(arena: &mut Arena, text: &str, operands: &[Id]) -> Result<Id> {
    let key = (
        text.to_owned(),
        operands.iter().map(|&operand| arena.ty(operand)).collect(),
    );
    let template = match TYPED.with_borrow(|typed| typed.get(&key).cloned()) {
        Some(template) => template,
        None => {
            let template = Rc::new(Template::new(text, &key.1)?);
            TYPED.with_borrow_mut(|typed| typed.insert(key, template.clone()));
            template
        }
    };
    Ok(template.build(arena, operands))
}

impl Template {
    fn new(text: &str, types: &[Type]) -> Result<Template> {
        let declarations: Declarations = PARAMETERS
            .iter()
            .zip(types)
            .map(|(name, &ty)| ((*name).to_owned(), Declared::Value(ty)))
            .collect();
        let mut tree = Tree::default();
        let (root, _) = syntax::parse_argument(text, 0, &mut tree)?;
        let mut typer = Typer::run(
            &tree,
            &declarations,
            Setting {
                is_generic: true,
                ..Setting::default()
            },
        )?;
        let root = typer.root(root)?;
        let root = eval::fold_all(&mut typer.arena, root);
        let is_expansion = typer.arena.count_operations(root) > 1;
        Ok(Template {
            is_expansion,
            order: typer.arena.walk(root),
            arena: typer.arena,
        })
    }

    fn build(&self, arena: &mut Arena, operands: &[Id]) -> Id {
        let (own, mut built) = (&self.arena, FxHashMap::<Id, Id>::default());
        for &id in &self.order {
            let (node, args): (_, Ids) =
                (own[id], own.args(id).iter().map(|arg| built[arg]).collect());
            let copy = match own.value(id) {
                Some(value) => arena.constant(value, node.ty.lanes),
                None if node.op == Op::Var => {
                    operands[PARAMETERS.partition_point(|name| *name < own.name(id))]
                }
                None if own.is_sign_cast(id) => with_sign(arena, args[0], node.ty.scalar),
                None => {
                    let copy = arena.detailed(node.op, node.ty, node.detail, &args);
                    let copy = eval::fold(arena, copy).map_or(copy, |(literal, _)| literal);
                    let copy = with_plain_count(arena, copy);
                    if self.is_expansion {
                        tidied(arena, copy)
                    } else {
                        copy
                    }
                }
            };
            built.insert(id, copy);
        }
        built[&self.order[self.order.len() - 1]]
    }
}

/// A node without the traces of a definition's being general: what constant operands decide is decided.
fn tidied(arena: &Arena, id: Id) -> Id {
    let constant = |position: usize| arena.int_value(arena.arg(id, position));
    match arena.op(id) {
        Op::Select => constant(0).map_or(id, |truth| arena.arg(id, if truth == 0 { 2 } else { 1 })),
        op @ (Op::LogicAnd | Op::LogicOr) => {
            let decisive = i128::from(op == Op::LogicOr);
            let known = (0..2).find_map(|position| Some((position, constant(position)?)));
            known.map_or(id, |(position, truth)| {
                arena.arg(
                    id,
                    if truth == decisive {
                        position
                    } else {
                        1 - position
                    },
                )
            })
        }
        Op::Shl | Op::Shr if constant(1) == Some(0) => arena.arg(id, 0),
        _ => id,
    }
}
