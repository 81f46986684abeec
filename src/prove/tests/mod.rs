//! Holds the prover against the evaluator, against enumeration and against z3.

mod circuits;
mod random;
mod solvers;
mod verdicts;

use super::{Budget, Outcome, Settings, prove};
use crate::ir::{Assumptions, Declared, Scalar, Type};
use crate::rule::{TypedClaim, typed_claims};
use crate::syntax::{Tree, parse_claim};
use crate::typing::Declarations;
use std::sync::Arc;

/// The typings of a claim, which may use `table: i32[]`, `g: fn(f32) -> f32` and `v, w: f32x2`.
fn typed(text: &str) -> (Vec<TypedClaim>, Assumptions) {
    let value = |ty: Type| Declared::Value(ty);
    let declarations = [
        (
            "table",
            Declared::Array(Arc::new(value(Scalar::I32.into()))),
        ),
        (
            "g",
            Declared::Function(Arc::new((
                vec![Scalar::F32.into()],
                value(Scalar::F32.into()),
            ))),
        ),
        ("v", value(Type::new(Scalar::F32, 2))),
        ("w", value(Type::new(Scalar::F32, 2))),
    ];
    let declarations: Declarations = declarations
        .into_iter()
        .map(|(name, declared)| (name.to_owned(), declared))
        .collect();
    let mut tree = Tree::default();
    let typed = parse_claim(text, 0, &mut tree)
        .and_then(|claim| Ok((typed_claims(&tree, &claim, &declarations)?, claim.assuming)));
    typed.unwrap_or_else(|error| panic!("{text}: {}", error.full_message()))
}

fn outcome(text: &str) -> Outcome {
    let (typings, assuming) = typed(text);
    prove(
        &typings,
        assuming,
        &Settings {
            find_holds_with: true,
            ..Settings::new(Budget::STANDARD)
        },
    )
}
