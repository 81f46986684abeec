//! Monomorphization: a generic claim becomes one typed claim for each choice of types.
//!
//! Inference sorts the variables into classes that must share a type, each with the types that it
//! may have. Every combination is then typed on its own, and those that fail are dropped. In
//! `a << b` the two variables are two classes of eight integer types, which makes 64 typings.
//!
//! A rule means its plain typings, those that need no conversion. So `a + b` is not about an `i8`
//! and an `f32`. Typings with conversions count only where the claim has no other.

use super::TypedClaim;
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::Scalar;
use crate::syntax::{Claim, Tree};
use crate::typing::{Declarations, Setting, Typer};

const TYPING_LIMIT: usize = 20_000;

struct Typing {
    claim: TypedClaim,
    /// Whether no conversion was added to it, and none that is written leaves a type as it is.
    is_plain: bool,
}

/// Each way to type `claim`. There is at least one, or else an error says why not.
pub fn typed_claims(
    tree: &Tree,
    claim: &Claim,
    declarations: &Declarations,
) -> Result<Vec<TypedClaim>> {
    let setting = Setting {
        condition: claim.condition,
        sides: Some((claim.left, claim.right)),
        is_generic: true,
        ..Setting::default()
    };
    let (start, classes) = Typer::start(tree, declarations, setting)?;
    let type_at = |types: &[Scalar]| {
        let mut typer = start.clone();
        typer.finish(&classes, types)?;
        type_claim(typer, tree, claim)
    };

    let choices: Vec<Vec<Scalar>> = classes.iter().map(|class| class.types()).collect();
    let count = choices.iter().map(Vec::len).fold(1, usize::saturating_mul);
    if count > TYPING_LIMIT {
        let message =
            format!("this stands for more than the limit of {TYPING_LIMIT} combinations of types");
        let error = Diagnostic::new(tree[claim.left].span, message);
        return Err(error.help("give some variables one type, as in `(a: i32)`"));
    }

    let mut typings = Vec::new();
    for number in 0..count {
        if let Ok(typing) = type_at(&combination(number, &choices)) {
            typings.push(typing);
        }
    }
    if typings.is_empty() {
        // Of all the errors, the one at the default types is the easiest to read.
        let defaults: Vec<Scalar> = classes.iter().map(|class| class.default_type()).collect();
        typings.push(type_at(&defaults)?);
    }

    if typings.iter().any(|typing| typing.is_plain) {
        typings.retain(|typing| typing.is_plain);
    }
    Ok(typings.into_iter().map(|typing| typing.claim).collect())
}

/// Reads `number` as digits that each pick one of `choices`, the lowest digit first.
fn combination(mut number: usize, choices: &[Vec<Scalar>]) -> Vec<Scalar> {
    let mut types = Vec::new();
    for own in choices {
        types.push(own[number % own.len()]);
        number /= own.len();
    }
    types
}

/// Types `claim` with a typer that knows the type of each variable.
fn type_claim(mut typer: Typer, tree: &Tree, claim: &Claim) -> Result<Typing> {
    let (left, right) = typer.sides(claim.left, claim.right)?;
    let left_type = typer.arena.ty(left);
    let right_type = typer.arena.ty(right);
    if left_type != right_type {
        let message =
            format!("the right side has type {right_type}, and the left side {left_type}");
        let error = Diagnostic::new(tree[claim.right].span, message);
        return Err(error.help("both sides must have one type"));
    }

    let condition = match claim.condition {
        Some(condition) => Some(typer.root_condition(condition)?),
        None => None,
    };
    Ok(Typing {
        is_plain: typer.findings.conversions.is_empty() && !typer.findings.has_idle_conversion,
        claim: TypedClaim::new(typer.arena, left, right, condition),
    })
}
