//! Polynomial MBA of degree two: a linear one, plus products of two linear ones.
//!
//! Set the inputs' bits at place 0 and at place 1 together. What the value then has beyond the two
//! settings alone comes from the products, and gives a coefficient for each pair of conjunctions.
//! For `(x & y) * (x | y) + (x & ~y) * (~x & y)` all are 0 but that of `x * y`. Once the products
//! are taken away, the rest has a table.

use super::cone::Cone;
use super::linear;
use super::sum::{Sum, Writer};
use super::table::{Table, input_at};
use crate::diagnostic::listed;
use crate::eval::word::Format;
use crate::ir::{Id, Op};

const MOST_INPUTS: usize = 4;
/// A first factor is looked for among all bitwise functions of at most this many inputs.
const MOST_FOR_ONE_PRODUCT: usize = 3;

/// For two rows, what the products add where one is at place 0 and the other at place 1, halved.
type Pairs = Vec<Vec<i64>>;
type Product = [Table; 2];

/// The cheapest form of `cone`, and how it comes about, if it is of degree two.
pub fn form(cone: &Cone, writer: &mut Writer) -> Option<(Id, String)> {
    if cone.inputs.len() > MOST_INPUTS {
        return None;
    }
    let pairs = pairs(cone);
    let plain = by_conjunctions(&pairs, cone.width);
    let rest = rest(cone, &plain)?;
    let note = in_words(&plain, &rest, writer);

    let mut ways = vec![plain];
    for product in single_products(&pairs, cone.width) {
        ways.extend(
            variants(cone, product)
                .into_iter()
                .map(|product| vec![product]),
        );
    }
    let sums: Vec<Sum> = ways
        .iter()
        .filter_map(|way| sum(cone, way, writer))
        .collect();
    let cheapest = writer.cheapest(sums)?;
    Some((writer.write(&cheapest), note))
}

fn pairs(cone: &Cone) -> Pairs {
    let inputs = cone.inputs.len();
    let value = |low: usize, high: usize| {
        let bits = input_at(inputs, low, 0)
            .into_iter()
            .zip(input_at(inputs, high, 1));
        cone.value(&bits.map(|(low, high)| low | high).collect::<Vec<_>>())
    };
    let excess = |low: usize, high: usize| {
        let together = value(low, high).wrapping_add(value(0, 0));
        let apart = value(low, 0).wrapping_add(value(0, high));
        Format::signed(cone.width).wrap(together.wrapping_sub(apart) as i64) >> 1
    };
    let rows = 0..1 << inputs;
    let row_of = |low: usize| rows.clone().map(|high| excess(low, high)).collect();
    rows.clone().map(row_of).collect()
}

/// The table of the conjunction of `row`, times `coefficient`.
fn conjunction(row: usize, coefficient: i64, rows: usize, width: u32) -> Table {
    let count = |other: usize| if other & row == row { coefficient } else { 0 };
    Table::new((0..rows).map(count), width)
}

/// The coefficient of each product of two conjunctions, by the Möbius transform in both directions.
fn coefficients(pairs: &Pairs, width: u32) -> Vec<(usize, usize, i64)> {
    let transform = |counts: Vec<i64>| Table::new(counts, width).coefficients();
    let by_rows: Pairs = pairs.iter().cloned().map(transform).collect();
    let mut all = Vec::new();
    for first in 1..pairs.len() {
        let column = transform(by_rows.iter().map(|row| row[first]).collect());
        // A square has met itself in both orders.
        all.push((first, first, column[first] >> 1));
        all.extend((first + 1..pairs.len()).map(|second| (first, second, column[second])));
    }
    all.retain(|&(.., coefficient)| coefficient != 0);
    all
}

/// For each conjunction, its product with the sum of those that it meets.
fn by_conjunctions(pairs: &Pairs, width: u32) -> Vec<Product> {
    let rows = pairs.len();
    let coefficients = coefficients(pairs, width);
    let mut products = Vec::new();
    for group in coefficients.chunk_by(|a, b| a.0 == b.0) {
        let count = |row: usize| {
            let within = group
                .iter()
                .filter(|(_, second, _)| row & second == *second);
            within.fold(0_i64, |sum, &(.., coefficient)| {
                sum.wrapping_add(coefficient)
            })
        };
        let first = conjunction(group[0].0, 1, rows, width);
        products.push([first, Table::new((0..rows).map(count), width)]);
    }
    products
}

/// The ways to get `pairs` from one product of a bitwise function and a sum.
fn single_products(pairs: &Pairs, width: u32) -> Vec<Product> {
    let rows = pairs.len();
    let mut products = Vec::new();
    if rows > 1 << MOST_FOR_ONE_PRODUCT {
        return products;
    }
    for function in (2..1_usize << rows).step_by(2) {
        let first = Table::new((0..rows).map(|row| (function >> row & 1) as i64), width);
        let known = function.trailing_zeros() as usize;
        let at_known = pairs[known][known] >> 1;
        let count =
            |row: usize| pairs[known][row].wrapping_sub(first.counts[row].wrapping_mul(at_known));
        let second = Table::new((0..rows).map(count), width);

        let fits = |(a, b): (usize, usize)| {
            let one_way = first.counts[a].wrapping_mul(second.counts[b]);
            one_way.wrapping_add(first.counts[b].wrapping_mul(second.counts[a])) == pairs[a][b]
        };
        if (0..rows * rows)
            .map(|pair| (pair / rows, pair % rows))
            .all(fits)
        {
            products.push([first, second]);
        }
    }
    products
}

/// The same product with constants in its factors, which may take terms from the linear rest.
fn variants(cone: &Cone, [first, second]: Product) -> Vec<Product> {
    let changed = |table: &Table, factor: i64, less: i64| {
        let count = |&count: &i64| count.wrapping_mul(factor).wrapping_sub(less);
        Table::new(table.counts.iter().map(count), table.width)
    };
    let mut variants = Vec::new();
    for (sign, less) in [(1, 0), (-1, -1), (-1, 0), (1, 1), (1, -1)] {
        let product = [changed(&first, sign, less), changed(&second, sign, 0)];
        let Some(rest) = rest(cone, std::slice::from_ref(&product)) else {
            continue;
        };
        let mut constants = vec![0, 1, -1];
        for row in (0..first.counts.len()).filter(|&row| first.counts[row] == 1) {
            constants.push(
                rest.counts[row]
                    .wrapping_sub(rest.counts[0])
                    .wrapping_mul(sign),
            );
        }
        constants.sort_by_key(|constant| (constant.unsigned_abs(), *constant));
        constants.dedup();
        let with_constant = |constant: i64| [product[0].clone(), changed(&product[1], 1, constant)];
        variants.extend(constants.into_iter().map(with_constant));
    }
    variants
}

/// The table of what `cone` has beyond `products`, if that is linear.
fn rest(cone: &Cone, products: &[Product]) -> Option<Table> {
    let rest = |input: &[u64]| {
        let values = products
            .iter()
            .map(|[a, b]| a.value(input).wrapping_mul(b.value(input)));
        values.fold(cone.value(input), u64::wrapping_sub)
    };
    Table::fitting(&rest, cone.inputs.len(), cone.width)
}

fn sum(cone: &Cone, products: &[Product], writer: &mut Writer) -> Option<Sum> {
    let mut sum = Sum::default();
    for product in products {
        let mut coefficient = 1_i64;
        let factors = product.each_ref().map(|table| {
            let factor = linear::cheapest(table, writer);
            // The coefficient of a lone term moves out, where it may be shared or become a sign.
            if let ([(term, own)], 0) = (&factor.terms[..], writer.wrap(factor.constant)) {
                coefficient = coefficient.wrapping_mul(*own);
                return *term;
            }
            writer.write(&factor)
        });
        sum.terms
            .push((writer.arena.apply(Op::Mul, &factors), coefficient));
    }
    Some(sum.plus(&linear::cheapest(&rest(cone, products)?, writer)))
}

fn in_words(products: &[Product], rest: &Table, writer: &mut Writer) -> String {
    let mut multiplied_out = Sum::default();
    for [first, second] in products {
        let (first, _) = writer.conjunctions(first).terms[0];
        for (second, coefficient) in writer.conjunctions(second).terms {
            let product = writer.arena.apply(Op::Mul, &[first, second]);
            multiplied_out.terms.push((product, coefficient));
        }
    }
    let parts = listed(multiplied_out.coefficients_in_words(writer), "and");
    let mut text = format!("Setting bits at two places at once gives the products: {parts}.");
    if rest.counts.iter().any(|&count| count != 0) {
        text += &format!(" The rest is linear. {}", rest.in_words(writer));
    }
    text
}
