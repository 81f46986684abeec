//! The pretty-printer: from nodes to text.
//!
//! Invariant: under the same declarations, the text reads back to the same nodes, types included.
//!
//! | File | Decides |
//! | --- | --- |
//! | `survey.rs` | Which parts get a `let`. |
//! | `suffixes.rs` | Which literals state their type. |
//! | `constants.rs`, `integers.rs` | How a constant is spelt, and in which base. |
//! | `../brackets.rs` | Which operands get brackets. |
//! | `writer.rs` | The order of the pieces, and where marked parts end up. |

mod constants;
mod integers;
mod suffixes;
mod survey;
mod writer;

pub use integers::{Width, integer_literal};

use crate::diagnostic::Span;
use crate::ir::{Arena, Id, Swizzle};
use std::rc::Rc;
use suffixes::Typing;
use survey::Survey;
use writer::Writer;

/// Where a node stands: as which operand of which node, or as the root.
pub type Place = Option<(Id, usize)>;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Printed {
    pub text: String,
    /// Outermost marked parts only, left to right.
    pub marks: Vec<Span>,
}

/// A name that the reader has been told for a part, as in "where t = a * b + c".
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Abbreviation {
    pub name: Rc<str>,
    pub part: Id,
}

pub fn print(arena: &Arena, root: Id) -> String {
    print_marked(arena, root, |_, _| false).text
}

/// Like [`print`], but a real constant has no suffix: for where its type is said elsewhere.
pub fn print_untyped(arena: &Arena, root: Id) -> String {
    match arena.value(root) {
        Some(value) if !value.scalar.is_complex() && !arena.ty(root).is_vector() => {
            constants::real_text(arena, value, None, Width::Known)
        }
        _ => print(arena, root),
    }
}

/// Prints `root`, and notes where the nodes for which `is_marked` holds end up.
pub fn print_marked(arena: &Arena, root: Id, is_marked: impl Fn(Place, Id) -> bool) -> Printed {
    print_abbreviated(arena, root, &[], is_marked)
}

/// Like [`print_marked`], with its name in place of each abbreviated part.
pub fn print_abbreviated(
    arena: &Arena,
    root: Id,
    abbreviations: &[Abbreviation],
    is_marked: impl Fn(Place, Id) -> bool,
) -> Printed {
    let survey = Survey::of(arena, root, abbreviations);
    Writer::new(&survey, &is_marked).write(root, Typing::alone(arena, root))
}

/// What a name for `part` stands for: `part` itself is written out, and the parts in it are abbreviated.
pub fn print_definition(
    arena: &Arena,
    part: Id,
    abbreviations: &[Abbreviation],
    is_marked: impl Fn(Place, Id) -> bool,
) -> Printed {
    let mut others = abbreviations.to_vec();
    others.retain(|other| other.part != part);
    let survey = Survey::of(arena, part, &others);
    Writer::new(&survey, &is_marked).write(part, Typing::Anchored)
}

/// `.zyx`, or `[5]` for a lane that has no letter.
pub fn swizzle_text(swizzle: Swizzle, count: u8) -> String {
    let mut text = ".".to_owned();
    for lane in swizzle.lanes(count) {
        match Swizzle::LETTERS.chars().nth(lane.into()) {
            Some(letter) => text.push(letter),
            None => return format!("[{lane}]"),
        }
    }
    text
}
