//! Strength reduction of `x ** n`, by square-and-multiply.
//!
//! Each binary digit of `n`, from the top, squares the product so far, and a 1 multiplies by `x` once more: `x ** 5` is
//! `(x * x) * (x * x) * x`, in three products. It runs in the main pass, so that `polynomial` can then find Horner's
//! form. On integers it is exact; floats round at each product, and so need `real-math`.

use super::reduce_mul::Saving;
use super::{Mechanism, Stage};
use crate::ir::{Op, Value};
use crate::rewrite::workspace::{Proposal, Site, Workspace};

pub static MECHANISM: Mechanism = Mechanism::new(
    "reduce-pow",
    "A whole power is a product, in which squaring doubles the exponent.",
    &[Stage::AfterRules.on(&[Op::Pow], multiply)],
);

const HIGHEST_EXPONENT: f64 = 1024.0;

fn multiply(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let needs = work.ring_laws(site.node)?;
    let [base, exponent] = work.arena.as_op(site.node, Op::Pow)?;
    let exponent = work.arena.value(exponent)?;
    let ty = work.arena.ty(base);
    let signed = if ty.scalar.is_float() {
        exponent.float()
    } else {
        exponent.int() as f64
    };
    let has_reciprocal = signed < 0.0;
    let is_small_and_whole =
        signed.fract() == 0.0 && (2.0..=HIGHEST_EXPONENT).contains(&signed.abs());
    if !is_small_and_whole || (has_reciprocal && !ty.scalar.is_float()) {
        return None;
    }

    let exponent = signed.abs() as u32;
    let mut product = base;
    let mut reached = vec![1];
    for bit in (0..exponent.ilog2()).rev() {
        let so_far = exponent >> (bit + 1);
        product = work.arena.apply(Op::Mul, &[product, product]);
        reached.push(2 * so_far);
        if exponent >> bit & 1 == 1 {
            product = work.arena.apply(Op::Mul, &[product, base]);
            reached.push(2 * so_far + 1);
        }
    }
    if has_reciprocal {
        let one = work.arena.constant(Value::whole(ty.scalar, 1), ty.lanes);
        product = work.arena.apply(Op::Div, &[one, product]);
    }

    let saving = Saving::of(work, site.node, product, base)?;
    Some(Proposal::new(product).assuming(needs).noting(work, |_| {
        let exponents: Vec<String> = reached.iter().map(u32::to_string).collect();
        let exponents = exponents.join(", ");
        format!("By squaring and multiplying, the exponent goes {exponents}. {saving}")
    }))
}
