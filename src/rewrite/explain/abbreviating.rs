//! Names the long parts that stand several times in a trace, so that each is written once.
//!
//! This is common subexpression elimination, for the reader only. With `t` for `a * b + c * d + e * f`, a line says
//! `t * t + t`, and a sentence "t is not negative". A step inside the part changes how `t` is written, not its value,
//! so the name passes to the new form.
//!
//! Invariant: no name is ever given to a second value.

use super::steps::Change;
use crate::ir::{Arena, Id, Op, Table};
use crate::syntax::{Abbreviation, print_abbreviated, print_definition, print_untyped};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// An expression of fewer characters is easier to read as it is.
const WIDE_WHOLE: u32 = 56;
/// A part of fewer characters gets no name.
const LONG_PART: u32 = 20;
/// A part that has shrunk to fewer characters loses its name.
const SHORT_PART: u32 = 8;
/// A reader keeps no more than this many in mind.
const MOST_NAMES: usize = 12;

/// An expression, and the names of its parts. Each name comes after those that its part uses.
#[derive(Clone, Debug)]
pub struct Abbreviated {
    pub root: Id,
    pub names: Rc<[Abbreviation]>,
}

/// The whole expression on both sides of a step.
#[derive(Clone, Debug)]
pub struct Renaming {
    pub before: Abbreviated,
    pub after: Abbreviated,
}

/// Follows an expression through the steps of one trace.
#[derive(Clone, Debug)]
pub struct Abbreviator {
    present: Abbreviated,
    /// How many names have been tried.
    names_tried: usize,
}

impl Abbreviator {
    pub fn new(arena: &Arena, root: Id) -> Abbreviator {
        let names = Rc::default();
        let mut abbreviator = Abbreviator {
            present: Abbreviated { root, names },
            names_tried: 0,
        };
        abbreviator.move_to(arena, root, &FxHashMap::default());
        abbreviator
    }

    pub fn names(&self) -> &Rc<[Abbreviation]> {
        &self.present.names
    }

    /// Goes on to `whole`, which `change` has led to. `None` if no part has a name on either side.
    pub fn follow(&mut self, arena: &Arena, whole: Id, change: Change) -> Option<Renaming> {
        let before = self.present.clone();
        let mut new_forms = FxHashMap::default();
        if !before.names.is_empty() {
            new_forms = forms_after(arena, before.root, whole, change);
        }
        self.move_to(arena, whole, &new_forms);

        let after = self.present.clone();
        if before.names.is_empty() && after.names.is_empty() {
            return None;
        }
        Some(Renaming { before, after })
    }

    fn move_to(&mut self, arena: &Arena, root: Id, new_forms: &FxHashMap<Id, Id>) {
        let order = arena.walk(root);
        let uses = count_uses(arena, &order);
        let inherited = self.inherited(&uses, new_forms);

        let mut full_widths = Table::<u32>::default();
        for &id in &order {
            full_widths[id] = width(arena, id, &full_widths);
        }
        let is_wide = full_widths[root] >= WIDE_WHOLE;

        let mut names = Vec::new();
        let mut room = MOST_NAMES.saturating_sub(inherited.len());
        let mut widths = Table::<u32>::default();
        for &part in &order {
            widths[part] = width(arena, part, &widths);
            if !can_be_named(arena, part) {
                continue;
            }
            let deserves_name = is_wide && uses[part] > 1 && widths[part] >= LONG_PART;
            let name = match inherited.iter().find(|one| one.part == part) {
                Some(one) if full_widths[part] >= SHORT_PART => one.name.clone(),
                None if deserves_name && room > 0 => {
                    room -= 1;
                    self.fresh_name(arena)
                }
                _ => continue,
            };
            widths[part] = name.len() as u32;
            names.push(Abbreviation { name, part });
        }

        self.present.root = root;
        if *self.present.names != *names {
            self.present.names = names.into();
        }
    }

    /// The present names whose parts are still in use, as they were or else in their new forms.
    fn inherited(&self, uses: &Table<u32>, new_forms: &FxHashMap<Id, Id>) -> Vec<Abbreviation> {
        let (mut kept, gone): (Vec<_>, Vec<_>) = self
            .names()
            .iter()
            .cloned()
            .partition(|one| uses[one.part] > 0);
        for Abbreviation { name, part } in gone {
            if let Some(&part) = new_forms.get(&part)
                && uses[part] > 0
            {
                kept.push(Abbreviation { name, part });
            }
        }
        kept
    }

    /// `t`, `t2`, `t3` and so on, but for those that the user has taken.
    fn fresh_name(&mut self, arena: &Arena) -> Rc<str> {
        loop {
            self.names_tried += 1;
            let name = match self.names_tried {
                1 => "t".to_owned(),
                number => format!("t{number}"),
            };
            if !arena.knows_name(&name) {
                return name.into();
            }
        }
    }
}

impl Abbreviated {
    /// `root` as text that reads back, with a `let` for each of the named parts that it repeats.
    pub fn with_lets(&self, arena: &Arena) -> String {
        let uses = count_uses(arena, &arena.walk(self.root));
        let mut repeated = self.names.to_vec();
        repeated.retain(|one| uses[one.part] > 1);

        let mut text = String::new();
        for one in &repeated {
            let value = print_definition(arena, one.part, &repeated, |_, _| false);
            text += &format!("let {} = {} in ", one.name, value.text);
        }
        text + &print_abbreviated(arena, self.root, &repeated, |_, _| false).text
    }
}

/// A part as a sentence mentions it: abbreviated, and with no suffix if it is a constant.
pub fn mention(arena: &Arena, id: Id, names: &[Abbreviation]) -> String {
    if names.is_empty() || arena.is_literal(id) {
        return print_untyped(arena, id);
    }
    print_abbreviated(arena, id, names, |_, _| false).text
}

/// What `change` has made of each part of `old_root` that it lies in.
fn forms_after(arena: &Arena, old_root: Id, new_root: Id, change: Change) -> FxHashMap<Id, Id> {
    let mut holds_change = Table::<bool>::default();
    for id in arena.walk(old_root) {
        holds_change[id] =
            id == change.before || arena.args(id).iter().any(|&arg| holds_change[arg]);
    }

    let mut forms = FxHashMap::from_iter([(change.before, change.after)]);
    let mut pending = vec![(old_root, new_root)];
    while let Some((old, new)) = pending.pop() {
        let old_operands = arena.args(old);
        let new_operands = arena.args(new);
        let is_alike = arena.op(old) == arena.op(new) && old_operands.len() == new_operands.len();
        if old != new && is_alike && holds_change[old] && !forms.contains_key(&old) {
            forms.insert(old, new);
            pending.extend(
                old_operands
                    .iter()
                    .copied()
                    .zip(new_operands.iter().copied()),
            );
        }
    }
    forms
}

fn count_uses(arena: &Arena, nodes: &[Id]) -> Table<u32> {
    let mut uses = Table::<u32>::default();
    for &id in nodes {
        for &operand in arena.args(id) {
            uses[operand] += 1;
        }
    }
    uses
}

/// Whether `id` is an operation that is written, and that gives a value rather than an array or a record.
fn can_be_named(arena: &Arena, id: Id) -> bool {
    let is_operation = !arena.args(id).is_empty() && !arena.is_literal(id);
    is_operation && !arena.op(id).is_invisible() && arena.ty(id).lanes > 0
}

/// About how many characters `id` takes, if its operands take `widths`.
fn width(arena: &Arena, id: Id, widths: &Table<u32>) -> u32 {
    const CONSTANT: usize = 2;
    /// The spaces around an operator, or the brackets of a call.
    const PUNCTUATION: usize = 2;
    let own = match arena.op(id) {
        Op::Var | Op::Field => arena.name(id).len(),
        Op::Const => CONSTANT,
        op if op.is_invisible() => 0,
        op => op.spelling().len() + PUNCTUATION,
    };
    let operands = arena.args(id).iter().map(|&operand| widths[operand]);
    operands.fold(own as u32, u32::saturating_add)
}
