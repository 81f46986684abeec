//! A counterexample as text: the input, and then each side worked out, part by part.

use crate::prove::{Counterexample, Observation};
use crate::render::page::{Page, widest, width};
use crate::render::styled::Style;
use crate::session::ValueStyle;
use crate::session::checking::Proof;

/// The space between a part and its value.
const GAP: usize = 2;
/// A longer value overhangs its column.
const WIDEST_VALUE: usize = 24;

pub fn write(
    page: &mut Page,
    proof: &Proof,
    found: &Counterexample,
    indent: usize,
    values: ValueStyle,
) {
    let writer = Writer {
        proof,
        found,
        values,
    };
    writer.heading(page, indent);
    writer.sides(page, indent + 4);
}

struct Writer<'a> {
    proof: &'a Proof,
    found: &'a Counterexample,
    values: ValueStyle,
}

impl Writer<'_> {
    /// "refuted at x = 1, y = 2".
    fn heading(&self, page: &mut Page, indent: usize) {
        let found = self.found;
        let inputs: Vec<String> = found.inputs.iter().map(|seen| self.input(seen)).collect();
        let inputs = inputs.join(", ");

        let mut pieces = vec![(Style::Bad, "refuted")];
        if !inputs.is_empty() {
            pieces.push((Style::Plain, "at"));
            pieces.push((Style::Plain, &inputs));
        }
        if found.is_real_math {
            pieces.push((Style::Faint, "in exact arithmetic"));
        }
        page.tab(indent).wrap(indent + 2, &pieces);
    }

    /// "x = 1", with the type too if the claim was tried at several.
    fn input(&self, seen: &Observation) -> String {
        let typings = &self.proof.outcome.typings;
        let refuted_types = &typings[self.found.typing].variables;
        let is_generic = typings.iter().any(|one| one.variables != *refuted_types);

        let mut text = seen.expression.clone();
        if is_generic {
            text += &format!(": {}", seen.ty);
        }
        text += &format!(" = {}", seen.value);
        if let Some(pattern) = self.pattern(seen) {
            text += &format!(" {pattern}");
        }
        text
    }

    /// A line for each part of each side. The last of a side is the side itself, and stands out.
    fn sides(&self, page: &mut Page, indent: usize) {
        let Counterexample { left, right, .. } = self.found;
        let all = || left.iter().chain(right);
        // A very long part gets a line of its own.
        let expressions = all().map(|seen| &seen.expression);
        let short = expressions.filter(|text| width(text) <= page.width / 2);
        let value_column = indent + widest(short) + GAP;
        let value_width = widest(all().map(|seen| &seen.value)).min(WIDEST_VALUE);

        for side in [left, right] {
            for (index, seen) in side.iter().enumerate() {
                let is_last = index + 1 == side.len();
                let style = if is_last { Style::Strong } else { Style::Faint };
                page.tab(indent).put(style, &seen.expression);
                if page.column() + GAP > value_column {
                    page.end();
                }
                page.tab(value_column).put(Style::Faint, "is ");
                page.put(style, &format!("{:>value_width$} ", seen.value));
                page.put(Style::Faint, &self.pattern(seen).unwrap_or_default());
                page.end();
            }
        }
    }

    /// A value's bits in brackets, where they help. A float's show its sign and its rounding.
    /// An integer's matter to bitwise operations, and can be read one by one when they are few.
    fn pattern(&self, seen: &Observation) -> Option<String> {
        const FEW_BITS: u32 = 16;
        let scalar = seen.ty.scalar;
        let is_bitwise = scalar.is_int() && self.proof.is_about_bits;
        let is_rounded = scalar.is_float() && !self.found.is_real_math;
        let hex = seen.hex.as_ref();
        let bits = seen.bits.as_ref();

        if self.values == ValueStyle::Bits {
            Some(format!("({})", bits?))
        } else if is_bitwise && scalar.bits() <= FEW_BITS {
            Some(format!("({}, {})", hex?, bits?))
        } else if self.values == ValueStyle::Hex || is_bitwise || is_rounded {
            Some(format!("({})", hex?))
        } else {
            None
        }
    }
}
