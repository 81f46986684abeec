//! Reads a label: the string that names a variable or an opcode, with all that it says about it.

use super::tokens::word;
use super::{Exactness, Form, Node, NodeIndex, Variable};
use crate::mesa::nir::{Base, Condition};
use nom::bytes::complete::is_not;
use nom::character::complete::{alpha1, char, one_of, u32 as number};
use nom::combinator::{all_consuming, map_opt, opt};
use nom::multi::separated_list1;
use nom::sequence::{delimited, preceded};
use nom::{IResult, Parser};

pub const VARIABLE_SYNTAX: &str = "[#]letters[@type][(helper)][.lanes]";
pub const OPCODE_SYNTAX: &str = "[~!]name[@size][(conditions)][.lane]";

/// The letters for the first four lanes of a vector.
pub const SHORT_LANE_LETTERS: &str = "xyzw";
/// The letters for all sixteen.
pub const LANE_LETTERS: &str = "abcdefghijklmnop";

/// Reads `#a@bool32(helper).x`, of which only the name has to be there.
pub fn variable(label: &str) -> Option<Node> {
    let base = map_opt(alpha1, Base::find);
    let annotation = preceded(char('@'), (opt(base), opt(number)));
    let parts = (opt(char('#')), alpha1, opt(annotation), conditions, swizzle);
    let (_, (hash, name, annotation, conditions, swizzle)) =
        all_consuming(parts).parse(label).ok()?;
    if matches!(name, "True" | "False") {
        return None;
    }

    let (base, size) = annotation.unwrap_or_default();
    let variable = Variable {
        name: name.to_owned(),
        is_constant: hash.is_some(),
        base,
    };
    Some(Node {
        size,
        conditions,
        swizzle,
        ..Node::new(Form::Variable(variable))
    })
}

/// Reads `~fadd@32(nsz).x`. The operation has the exactness `unmarked` if its label has neither `~` nor `!`.
pub fn operation(label: &str, unmarked: Exactness, sources: Vec<NodeIndex>) -> Option<Node> {
    let size = preceded(char('@'), number);
    let parts = (opt(one_of("~!")), word, opt(size), conditions, swizzle);
    let (_, (mark, opcode, size, conditions, swizzle)) = all_consuming(parts).parse(label).ok()?;

    let exactness = match mark {
        Some('~') => Exactness::Inexact,
        Some(_) => Exactness::Exact,
        None => unmarked,
    };
    let form = Form::Operation {
        opcode: opcode.to_owned(),
        exactness,
        sources,
    };
    Some(Node {
        size,
        conditions,
        swizzle,
        ..Node::new(form)
    })
}

/// `(is_used_once,nsz)`, or nothing.
fn conditions(input: &str) -> IResult<&str, Vec<Condition>> {
    let condition = is_not(",)").map(|name: &str| Condition::read(name.trim()));
    let list = delimited(char('('), separated_list1(char(','), condition), char(')'));
    opt(list).map(Option::unwrap_or_default).parse(input)
}

/// `.xy`, or nothing.
fn swizzle(input: &str) -> IResult<&str, Vec<u8>> {
    let lanes = map_opt(alpha1, |letters: &str| letters.chars().map(lane).collect());
    opt(preceded(char('.'), lanes))
        .map(Option::unwrap_or_default)
        .parse(input)
}

fn lane(letter: char) -> Option<u8> {
    let position = SHORT_LANE_LETTERS
        .find(letter)
        .or(LANE_LETTERS.find(letter))?;
    Some(position as u8)
}
