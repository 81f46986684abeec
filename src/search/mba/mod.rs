//! Mixed boolean-arithmetic (MBA): sums and products of bitwise terms, rewritten from their values.
//!
//! A *linear* MBA treats every bit place alike, so its values where each input is 0 or 1 say all
//! about it. They make a table of what one place counts, and any sum with that table is equal to
//! it: `(x ^ y) + 2 * (x & y)` counts 0, 1, 1 and 2, and so does `x + y`. That is the method of
//! SiMBA. With constant masks each place has a table of its own (`masks.rs`), and values at two
//! places at once give the coefficients of products (`products.rs`).
//!
//! The expression is only ever evaluated, so it need not look like any of these: it may be one
//! after its other parts have cancelled. A form is a guess that fits some random values, and the
//! caller has it proved.

mod cone;
mod linear;
mod masks;
mod products;
mod sum;
mod table;

use super::{Effort, Prices};
use crate::ir::{Arena, Id};
use cone::{Cone, Depth};
use sum::Writer;
use table::Table;

/// An expression as a function of some of its parts.
pub struct Reading {
    pub inputs: Vec<Id>,
    /// The forms on the way to the cheapest one, which is last, each with how it comes about.
    pub forms: Vec<(Id, String)>,
}

/// The readings of `target`: as a function of the deepest parts first, and then of nearer ones.
pub fn readings(
    arena: &mut Arena,
    target: Id,
    prices: &Prices,
    effort: &mut Effort,
) -> Vec<Reading> {
    let mut readings = Vec::new();
    let mut tried = Vec::new();
    for depth in [Depth::Ring, Depth::Quadratic, Depth::Linear] {
        let Some(cone) = Cone::of(arena, target, depth) else {
            continue;
        };
        if !cone.is_mixed || tried.contains(&cone.inputs) {
            continue;
        }
        let mut writer = Writer {
            ty: arena.ty(target),
            inputs: cone.inputs.clone(),
            arena,
            prices,
            work: 0,
        };
        if let Some(forms) = forms(&cone, &mut writer) {
            readings.push(Reading {
                inputs: cone.inputs.clone(),
                forms,
            });
        }
        effort.charge(writer.work + cone.work());
        tried.push(cone.inputs);
    }
    readings
}

fn forms(cone: &Cone, writer: &mut Writer) -> Option<Vec<(Id, String)>> {
    let function = |input: &[u64]| cone.value(input);
    let Some(table) = Table::fitting(&function, cone.inputs.len(), cone.width) else {
        let form = masks::form(cone, writer).or_else(|| products::form(cone, writer))?;
        return Some(vec![form]);
    };

    let conjunctions = writer.conjunctions(&table);
    let first = (writer.write(&conjunctions), table.derivation(writer));
    let cheapest = linear::cheapest(&table, writer);
    let last = writer.write(&cheapest);
    if writer.cost(last) >= writer.cost(first.0) {
        return Some(vec![first]);
    }
    Some(vec![first, (last, cheapest.comparison(writer))])
}
