//! Values as decimal, hex and bits.

use crate::eval::lanes_to_node;
use crate::ir::{Arena, Value};
use crate::session::ValueStyle;
use crate::syntax::{complex_sum_text, print, value_text};

/// The text of a value whose type is said beside it.
pub fn text(lanes: &[Value]) -> String {
    if let [only] = lanes {
        return lane_text(*only);
    }
    let texts: Vec<String> = lanes.iter().copied().map(lane_text).collect();
    format!("vec({})", texts.join(", "))
}

fn lane_text(value: Value) -> String {
    if !value.scalar.is_complex() {
        return value_text(value);
    }
    if let Some(sum) = complex_sum_text(value) {
        return sum;
    }
    // No sum such as `1.0 + 2.0i` reads back as this value, so the printer writes a call.
    let mut arena = Arena::default();
    let literal = lanes_to_node(&mut arena, &[value]);
    print(&arena, literal)
}

/// The bits of each lane, and of each part of a complex one.
pub fn pattern(lanes: &[Value], style: ValueStyle) -> String {
    let write = if style == ValueStyle::Bits { bits } else { hex };
    let mut texts = Vec::new();
    for &lane in lanes {
        if lane.scalar.is_complex() {
            let (real, imaginary) = lane.parts();
            texts.push(write(real));
            texts.push(write(imaginary));
        } else {
            texts.push(write(lane));
        }
    }
    texts.join(", ")
}

fn hex(value: Value) -> String {
    let digits = value.scalar.bits().div_ceil(4) as usize;
    format!("0x{:0digits$x}", value.bits)
}

/// A float's bits are grouped as sign, exponent and fraction, and an integer's in bytes.
fn bits(value: Value) -> String {
    let scalar = value.scalar;
    let width = scalar.bits() as usize;
    let starts_group = |position: usize| {
        if scalar.is_float() {
            let fraction_bits = scalar.precision() as usize - 1;
            position == 1 || position == width - fraction_bits
        } else {
            position > 0 && position.is_multiple_of(8)
        }
    };

    let mut text = String::from("0b");
    for (position, digit) in format!("{:0width$b}", value.bits).char_indices() {
        if starts_group(position) {
            text.push('_');
        }
        text.push(digit);
    }
    text
}
