//! Holds the prover against the evaluator, against enumeration and against z3.

mod circuits;
mod grammars;
mod operations;
mod random;
mod solvers;
mod verdicts;

use super::{Budget, Outcome, Settings, prove};
use crate::ir::{Assumptions, Declared, Scalar, Type};
use crate::rule::{TypedClaim, typed_claims};
use crate::syntax::{Tree, parse_claim};
use crate::typing::Declarations;
use std::sync::Arc;

/// A claim at each choice of types that it stands for.
struct Claim {
    typings: Vec<TypedClaim>,
    assuming: Assumptions,
}

impl Claim {
    /// `text` may use the names of [`declarations`].
    fn parse(text: &str) -> Claim {
        let mut tree = Tree::default();
        let parsed = parse_claim(text, 0, &mut tree)
            .unwrap_or_else(|error| panic!("{text}: {}", error.full_message()));
        let typings = typed_claims(&tree, &parsed, &declarations())
            .unwrap_or_else(|error| panic!("{text}: {}", error.full_message()));
        Claim {
            typings,
            assuming: parsed.assuming,
        }
    }

    fn prove(&self, settings: &Settings) -> Outcome {
        prove(&self.typings, self.assuming, settings)
    }
}

/// `table: i32[]`, `g: fn(f32) -> f32` and `v, w: f32x2`.
fn declarations() -> Declarations {
    let element = Declared::Value(Scalar::I32.into());
    let table = Declared::Array(Arc::new(element));
    let result = Declared::Value(Scalar::F32.into());
    let function = Declared::Function(Arc::new((vec![Scalar::F32.into()], result)));
    let vector = Declared::Value(Type::new(Scalar::F32, 2));

    let named = [
        ("table".to_owned(), table),
        ("g".to_owned(), function),
        ("v".to_owned(), vector.clone()),
        ("w".to_owned(), vector),
    ];
    named.into_iter().collect()
}

/// What `:prove` would say of the claim.
fn outcome(text: &str) -> Outcome {
    let settings = Settings {
        find_holds_with: true,
        ..Settings::new(Budget::STANDARD)
    };
    Claim::parse(text).prove(&settings)
}
