//! Guesses at the constants that a cheaper form will need, from those that the expression has.
//!
//! `(x << 3) >> 3` needs the mask `-1 >> 3`, and `(x ^ 5) + 1` may need `~5`. Solving finds the
//! constants of a form's last operations (`holes.rs`), but those further in have to be leaves.

use crate::eval;
use crate::ir::{Op, Scalar, Value};

/// What `own` give when they are converted to `types` or combined, the likeliest first.
pub fn derived(own: &[Value], types: &[Scalar]) -> Vec<Value> {
    let own: Vec<Value> = own
        .iter()
        .copied()
        .filter(|value| value.scalar.is_int())
        .collect();
    let mut derived = Vec::new();
    for &a in &own {
        derived.push(eval::apply(Op::Not, a.scalar, &[a]));
        let integers = types.iter().filter(|scalar| scalar.is_machine_int());
        derived.extend(integers.map(|&scalar| eval::convert(a, scalar)));
    }
    for op in [Op::Xor, Op::Shr, Op::Shl, Op::Or, Op::And, Op::Add, Op::Sub] {
        for &a in &own {
            let is_partner = |b: &&Value| **b != a && b.scalar == a.scalar;
            let partners = own
                .iter()
                .filter(is_partner)
                .filter(|&&b| !op.works_on_bits() || op.is_commutative() || is_count(b));
            derived.extend(partners.map(|&b| eval::apply(op, a.scalar, &[a, b])));
        }
    }
    for &a in &own {
        derived.extend(variants(a));
    }
    derived
}

fn is_count(value: Value) -> bool {
    value.bits < value.scalar.bits().into()
}

/// What one constant gives as a number, as a shift's count, and as a mask.
fn variants(value: Value) -> Vec<Value> {
    let scalar = value.scalar;
    let number = value.int();
    let width = i128::from(scalar.bits());
    let mut numbers = vec![-number, number + 1, number - 1];
    if is_count(value) {
        let all_ones = scalar.mask() as i128;
        numbers.extend([
            width - number,
            1 << number,
            (1 << number) - 1,
            all_ones << number,
            all_ones >> number,
        ]);
    }
    let mut variants: Vec<Value> = numbers
        .into_iter()
        .map(|own| Value::from_int(scalar, own))
        .collect();
    variants.extend([Op::Ctz, Op::Clz].map(|op| eval::apply(op, scalar, &[value])));
    variants
}
