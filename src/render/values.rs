//! Values as decimal, hex and bits.

use crate::eval::lanes_to_node;
use crate::ir::{Arena, Scalar, Value};
use crate::session::ValueStyle;
use crate::syntax::{print, value_text};

/// The text of a value whose type is said beside it.
pub fn text(lanes: &[Value]) -> String {
    let lane = |&value: &Value| match value
        .scalar
        .is_complex()
        .then(|| crate::syntax::complex_sum_text(value))
        .flatten()
    {
        Some(sum) => sum,
        None if value.scalar.is_complex() => {
            let mut arena = Arena::default();
            let literal = lanes_to_node(&mut arena, &[value]);
            print(&arena, literal)
        }
        None => value_text(value),
    };
    match lanes {
        [only] => lane(only),
        _ => format!(
            "vec({})",
            lanes.iter().map(lane).collect::<Vec<_>>().join(", ")
        ),
    }
}

/// The bits of each lane, and of each part of a complex one.
pub fn pattern(lanes: &[Value], style: ValueStyle) -> String {
    let parts = lanes.iter().flat_map(|&lane| {
        if lane.scalar.is_complex() {
            <[Value; 2]>::from(lane.parts()).to_vec()
        } else {
            vec![lane]
        }
    });
    parts
        .map(|part| {
            if style == ValueStyle::Bits {
                bits(part)
            } else {
                hex(part)
            }
        })
        .collect::<Vec<_>>()
        .join(", ")
}

fn hex(value: Value) -> String {
    format!(
        "0x{:01$x}",
        value.bits,
        value.scalar.bits().div_ceil(4) as usize
    )
}

/// A float's bits are grouped as sign, exponent and fraction, and an integer's in bytes.
fn bits(value: Value) -> String {
    let (scalar, width) = (value.scalar, value.scalar.bits() as usize);
    let digits = format!("{:0width$b}", value.bits);
    let is_cut = |at: usize| {
        if scalar.is_float() {
            at == 1 || at == width + 1 - scalar.precision() as usize
        } else {
            at > 0 && at.is_multiple_of(8) && scalar != Scalar::Bool
        }
    };
    digits
        .chars()
        .enumerate()
        .fold("0b".to_owned(), |text, (at, digit)| {
            format!("{text}{}{digit}", if is_cut(at) { "_" } else { "" })
        })
}
