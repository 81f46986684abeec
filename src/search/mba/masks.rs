//! Linear MBA with constant masks, in which each bit place has a table of its own.
//!
//! In `5 * (x ^ 3)`, a set bit of `x` adds -5 times its place value at places 0 and 1, and 5 times it
//! at the others. So each conjunction has a coefficient for each place, and places with equal or
//! opposite ones make one term with a mask. That is the method of MSiMBA.
//!
//! At place `p`, a coefficient's top `p` bits are shifted out, and so may be anything.

use super::cone::Cone;
use super::sum::{Sum, Writer};
use super::table::{Table, agree, input_at, row_at};
use crate::diagnostic::listed;
use crate::eval::word::Format;
use crate::ir::{Id, Op};
use crate::rewrite::recipes::{Function, INPUTS};

const MOST_INPUTS: usize = 4;
/// With more terms than this, the expression is unlikely to be one with masks.
const MOST_TERMS: usize = 12;

/// The places at which a term has a coefficient, and those at which it has the opposite one.
#[derive(Clone, Copy)]
struct Band {
    coefficient: i64,
    plus: u64,
    minus: u64,
}

/// The cheapest form of `cone`, and how it comes about, if it is linear at each place.
pub fn form(cone: &Cone, writer: &mut Writer) -> Option<(Id, String)> {
    let inputs = cone.inputs.len();
    if inputs > MOST_INPUTS {
        return None;
    }
    let at_zero = cone.value(&input_at(inputs, 0, 0));
    let table_at = |place: u32| {
        let added = |row: usize| {
            cone.value(&input_at(inputs, row, place))
                .wrapping_sub(at_zero) as i64
        };
        Table::new((0..1 << inputs).map(added), cone.width)
    };
    let tables: Vec<Table> = (0..cone.width).map(table_at).collect();
    let model = |input: &[u64]| {
        let added = tables
            .iter()
            .zip(0..)
            .map(|(table, place)| table.counts[row_at(input, place)]);
        added.fold(at_zero, |sum, count| sum.wrapping_add(count as u64))
    };
    if !agree(&|input| cone.value(input), &model, inputs, cone.width) {
        return None;
    }

    let mut ways = vec![by_conjunctions(&tables, writer)?];
    ways.extend(by_one_function(&tables, writer));
    let written = |way: Vec<(Id, Band)>| {
        let sum = cheapest_sum(&way, at_zero as i64, writer);
        (writer.cost_of_sum(&sum), sum, way)
    };
    let (_, sum, way) = ways
        .into_iter()
        .map(written)
        .min_by_key(|(cost, ..)| *cost)?;
    Some((writer.write(&sum), in_words(&way, writer)))
}

fn by_conjunctions(tables: &[Table], writer: &mut Writer) -> Option<Vec<(Id, Band)>> {
    let coefficients: Vec<Vec<i64>> = tables.iter().map(Table::coefficients).collect();
    let mut way = Vec::new();
    for row in 1..coefficients[0].len() {
        for band in bands(
            coefficients.iter().map(|at_place| at_place[row]),
            tables[0].width,
        )? {
            way.push((writer.conjunction(row), band));
        }
    }
    (way.len() <= MOST_TERMS).then_some(way)
}

/// The way to write tables that are all multiples of one function's.
fn by_one_function(tables: &[Table], writer: &mut Writer) -> Option<Vec<(Id, Band)>> {
    let first = tables
        .iter()
        .find(|table| table.counts.iter().any(|&count| count != 0))?;
    let rows = first.counts.len();
    let some_row = first.counts.iter().position(|&count| count != 0)?;
    let is_multiple = |table: &Table| {
        let expected = |row: usize| {
            if first.counts[row] == 0 {
                0
            } else {
                table.counts[some_row]
            }
        };
        (0..rows).all(|row| table.counts[row] == expected(row))
    };
    if first.inputs() > INPUTS || !tables.iter().all(is_multiple) {
        return None;
    }

    let set_rows = (0..1 << INPUTS).filter(|row| first.counts[row % rows] != 0);
    let function: Function = set_rows.map(|row| 1 << row).sum();
    let term = writer.function(function, &Vec::from_iter(0..first.inputs()));
    let bands = bands(
        tables.iter().map(|table| table.counts[some_row]),
        first.width,
    )?;
    Some(bands.into_iter().map(|band| (term, band)).collect())
}

/// Groups the places by what a term adds at each. The low ones come first, since they tell most.
fn bands(added: impl Iterator<Item = i64>, width: u32) -> Option<Vec<Band>> {
    let format = Format::signed(width);
    let mut bands = Vec::<Band>::new();
    for (place, added) in added.enumerate().filter(|&(_, added)| added != 0) {
        let fits = |coefficient: i64| format.wrap(coefficient << place) == added;
        if let Some(band) = bands.iter_mut().find(|band| fits(band.coefficient)) {
            band.plus |= 1 << place;
        } else if let Some(band) = bands
            .iter_mut()
            .find(|band| fits(band.coefficient.wrapping_neg()))
        {
            band.minus |= 1 << place;
        } else if fits(added >> place) {
            bands.push(Band {
                coefficient: added >> place,
                plus: 1 << place,
                minus: 0,
            });
        } else {
            return None;
        }
    }
    Some(bands)
}

/// Each band can be spelt in several ways, which differ by a constant. They are chosen one by one.
fn cheapest_sum(way: &[(Id, Band)], at_zero: i64, writer: &mut Writer) -> Sum {
    let mut sum = Sum {
        terms: Vec::new(),
        constant: at_zero,
    };
    for &(term, band) in way {
        let spellings = spellings(term, band, sum.constant, writer);
        let longer: Vec<Sum> = spellings.iter().map(|own| sum.clone().plus(own)).collect();
        sum = writer.cheapest(longer).expect("a band has a spelling");
    }
    sum
}

/// Sums that are 0 at zero, and add what `band` says. One of them may take `constant` away.
fn spellings(term: Id, band: Band, constant: i64, writer: &mut Writer) -> Vec<Sum> {
    let width = writer.ty.scalar.bits();
    let all = Format::signed(width).mask();
    // Where the product has no bits left, a mask may have any.
    let shifted_out = all & !(all >> band.coefficient.trailing_zeros());
    let used = band.plus | band.minus;
    let opposite = band.coefficient.wrapping_neg();

    let mut sums = Vec::new();
    for (coefficient, flipped) in [(band.coefficient, band.minus), (opposite, band.plus)] {
        // With an odd coefficient, flipping the top bit only changes the constant.
        let top = (all & !shifted_out) ^ (all & !shifted_out) >> 1;
        for flipped in [flipped, flipped ^ (top & used)] {
            let mut forms = Vec::new();
            let masked = if used | shifted_out == all {
                term
            } else {
                writer.with_constant(Op::And, term, used as i64)
            };
            if flipped == 0 {
                forms.push((masked, 0));
                forms.push((writer.with_constant(Op::Or, term, !used as i64), !used));
            } else {
                forms.push((
                    writer.with_constant(Op::Xor, masked, flipped as i64),
                    flipped,
                ));
            }
            // Bits outside the mask can stand for a constant.
            if coefficient == 1 && constant as u64 & used == flipped && masked != term {
                forms.push((
                    writer.with_constant(Op::Xor, masked, constant),
                    constant as u64,
                ));
            }
            sums.extend(forms.into_iter().map(|(form, at_zero)| Sum {
                terms: vec![(form, coefficient)],
                constant: coefficient.wrapping_mul(at_zero as i64).wrapping_neg(),
            }));
        }
    }
    // A positive coefficient reads better.
    sums.sort_by_key(|sum| sum.terms[0].1 < 0);
    sums
}

fn in_words(way: &[(Id, Band)], writer: &Writer) -> String {
    let mut parts = Vec::new();
    for &(
        term,
        Band {
            coefficient,
            plus,
            minus,
        },
    ) in way
    {
        let term = writer.text(term);
        parts.push(format!("{coefficient} for {term} at the places {plus:#x}"));
        if minus != 0 {
            parts.push(format!(
                "{} for {term} at {minus:#x}",
                coefficient.wrapping_neg()
            ));
        }
    }
    let parts = listed(parts, "and");
    format!(
        "With masks, each bit place has its own table. Setting one bit at a time gives {parts}."
    )
}
