//! Turns one rewrite into a claim with symbolic constants, as Hydra does.
//!
//! Each literal of the left side becomes a constant of the claim. Each of the right side becomes an
//! expression in those: of all that give its value, the one that makes the claim true for the most
//! other values. In `x / 8 => x >> 3`, both `c - 5` and `ctz(c)` give 3, and only `ctz(c)` is right for
//! 16 too. A constant that works for no other value turns back into a literal.
//!
//! A part that both sides have becomes a variable, if the rewrite is right without looking into it.

use super::enumerate::{Bank, Gate, common_constants, sort_of};
use super::guard::drawn;
use super::question::{Label, Point, Question};
use super::{Effort, Prices};
use crate::eval::substitute;
use crate::ir::{Arena, Assumptions, Id, Op, Scalar, Value};
use crate::prove::{Values, Verdict};
use crate::rewrite::Costs;
use crate::rule::TypedClaim;
use rustc_hash::FxHashSet;

const MOST_CONSTANTS: usize = 4;
/// The points on which choices for the right side are compared, and those that tell its terms apart.
const POINTS: u64 = 1500;
const ROWS: usize = 24;
const MOST_CHOICES: usize = 600;
/// A constant is worth a symbol if it works for this many values that are not 0, 1 or all ones.
const FEWEST_VALUES: usize = 3;

/// A claim of which a rewrite is one case.
pub struct Symbolic {
    pub claim: TypedClaim,
    pub constants: Vec<Id>,
    /// Their values in that case.
    pub point: Point,
}

/// The generalizations of `claim`, which holds, from the most general to the claim itself.
pub fn symbolic_forms(
    claim: &TypedClaim,
    assuming: Assumptions,
    effort: &mut Effort,
) -> Vec<Symbolic> {
    let claim = with_shared_parts_as_variables(claim.clone(), assuming, effort);
    let mut literals = claim.arena.walk(claim.left);
    literals.retain(|&id| {
        claim
            .arena
            .value(id)
            .is_some_and(|value| value.scalar.is_machine_int())
    });
    // Where there are too many, the plainest stay as they are.
    let mut by_interest = literals.clone();
    by_interest.sort_by_key(|&id| is_trivial(claim.arena.value(id).expect("it is a literal")));
    by_interest.truncate(MOST_CONSTANTS);
    literals.retain(|literal| by_interest.contains(literal));

    let mut forms = Vec::new();
    while !literals.is_empty() && !effort.is_spent() {
        let Some((form, values)) = with_symbols(&claim, assuming, &literals, effort) else {
            break;
        };
        // Of those that work for the fewest values, the plainest goes first.
        let poorest = (0..literals.len()).min_by_key(|&position| {
            (
                values[position].min(FEWEST_VALUES),
                !is_trivial(form.point[position]),
            )
        });
        let poorest = poorest.expect("there is a literal");
        if values[poorest] >= FEWEST_VALUES {
            forms.push(form);
        }
        literals.remove(poorest);
    }
    forms.push(Symbolic {
        claim,
        constants: Vec::new(),
        point: Point::new(),
    });
    forms
}

fn is_trivial(value: Value) -> bool {
    value.bits <= 1 || value.bits == value.scalar.mask()
}

/// A name that no variable of the claim has.
fn fresh_name(arena: &Arena, nodes: &[Id], names: impl IntoIterator<Item = String>) -> String {
    let is_taken = |name: &str| {
        nodes
            .iter()
            .any(|&id| arena.op(id) == Op::Var && arena.name(id) == name)
    };
    let mut names = names.into_iter();
    names
        .find(|name| !is_taken(name))
        .expect("the names go on for ever")
}

fn with_shared_parts_as_variables(
    mut claim: TypedClaim,
    assuming: Assumptions,
    effort: &mut Effort,
) -> TypedClaim {
    let mut parts = claim.arena.walk(claim.left);
    parts.pop();
    // The largest are tried first.
    for part in parts.into_iter().rev() {
        let arena = &claim.arena;
        let ty = arena.ty(part);
        let is_left_of_use = arena.walk(claim.left).contains(&part);
        if !is_left_of_use
            || !arena.is_operation(part)
            || ty.scalar.is_weak()
            || ty.lanes == 0
            || effort.is_spent()
        {
            continue;
        }
        let letters = ["a", "b", "p", "q"].map(str::to_owned).into_iter();
        let name = fresh_name(
            arena,
            &claim.nodes(),
            letters.chain((1..).map(|number| format!("a{number}"))),
        );
        let mut wider = claim.clone();
        let variable = wider.arena.variable(&name, ty);
        let wider =
            wider.map(|arena, root| substitute(arena, root, |id| (id == part).then_some(variable)));

        let on_left: FxHashSet<Id> = wider.arena.walk(wider.left).into_iter().collect();
        let is_bound = |id: Id| wider.arena.op(id) != Op::Var || on_left.contains(&id);
        let is_rule = wider.nodes().into_iter().all(is_bound);
        if is_rule
            && effort
                .ask(&wider, assuming, effort.share(32), Values::Raw)
                .verdict
                == Verdict::Proved
        {
            claim = wider;
        }
    }
    claim
}

/// The claim with a constant for each of `literals`, and for each of those the number of values that it works for.
fn with_symbols(
    claim: &TypedClaim,
    assuming: Assumptions,
    literals: &[Id],
    effort: &mut Effort,
) -> Option<(Symbolic, Vec<usize>)> {
    let mut claim = claim.clone();
    let point: Point = literals
        .iter()
        .filter_map(|&id| claim.arena.value(id))
        .collect();
    let mut constants = Vec::new();
    for &literal in literals {
        let numbered = (1..).map(|number| format!("c{number}"));
        let names = (literals.len() == 1)
            .then(|| "c".to_owned())
            .into_iter()
            .chain(numbered);
        let name = fresh_name(
            &claim.arena,
            &[claim.nodes(), constants.clone()].concat(),
            names,
        );
        constants.push(claim.arena.variable(&name, claim.arena.ty(literal)));
    }
    claim.left = replaced(&mut claim.arena, claim.left, literals, &constants);
    let names: Vec<String> = constants
        .iter()
        .map(|&id| claim.arena.name(id).to_owned())
        .collect();
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    let mut question = Question::new(&claim, assuming, &names).ok()?;
    question.witnesses.truncate(64);

    let mut points = drawn(&mut question, POINTS);
    points.retain(|point| {
        point.iter().filter(|&&value| is_trivial(value)).count() * 2 <= point.len()
    });
    let right = question.claim.right;
    let mut holes = question.claim.arena.walk(right);
    holes.retain(|&id| {
        question
            .claim
            .arena
            .value(id)
            .is_some_and(|value| value.scalar.is_machine_int())
    });

    let mut best: Option<(usize, Id, Vec<usize>)> = None;
    for choice in choices(&mut question, &holes, &point, &points, effort) {
        question.claim.right = replaced(&mut question.claim.arena, right, &holes, &choice);
        let labels = question.label(&points, effort);
        let good = || {
            points
                .iter()
                .zip(&labels)
                .filter(|(_, label)| **label == Label::Good)
        };
        // A costlier choice has to work for clearly more.
        if best
            .as_ref()
            .is_none_or(|(most, ..)| good().count() * 4 > most * 5)
        {
            let values = |position: usize| {
                let values = good()
                    .map(|(point, _)| point[position])
                    .filter(|&value| !is_trivial(value));
                values.collect::<FxHashSet<_>>().len()
            };
            best = Some((
                good().count(),
                question.claim.right,
                (0..point.len()).map(values).collect(),
            ));
        }
        if effort.is_spent() || good().count() == points.len() {
            break;
        }
    }

    let (_, right, values) = best?;
    question.claim.right = right;
    let claim = question.claim;
    Some((
        Symbolic {
            claim,
            constants,
            point,
        },
        values,
    ))
}

fn replaced(arena: &mut Arena, root: Id, old: &[Id], new: &[Id]) -> Id {
    let replacement = |id: Id| {
        old.iter()
            .position(|&own| own == id)
            .map(|position| new[position])
    };
    substitute(arena, root, replacement)
}

/// The ways to fill `holes` with expressions that have their values at `point`, cheapest first.
fn choices(
    question: &mut Question,
    holes: &[Id],
    point: &Point,
    points: &[Point],
    effort: &mut Effort,
) -> Vec<Vec<Id>> {
    if holes.is_empty() {
        return vec![Vec::new()];
    }
    let prices = Prices::new(Costs::OPERATIONS, None);
    let bank = bank(question, holes, point, points, &prices, effort);
    let each = (MOST_CHOICES as f64).powf(1.0 / holes.len() as f64) as usize;
    let arena = &mut question.claim.arena;

    let mut all = vec![(0, Vec::new())];
    for &hole in holes {
        let value = arena.value(hole).expect("it is a literal");
        let mut fitting: Vec<_> = bank.of_sort(sort_of(value.scalar)).collect();
        fitting.retain(|&number| {
            u128::from(bank.column(number)[0]) == value.bits && !bank.entry(number).is_constant
        });
        let mut terms = vec![(0, hole)];
        for number in fitting.into_iter().take(each) {
            let term = bank.build(arena, number, &prices);
            terms.push((bank.cost(&[number]), arena.reinterpret(term, value.scalar)));
        }
        let longer = |(cost, choice): &(u64, Vec<Id>)| {
            let with_term =
                |&(own, term): &(u64, Id)| (cost + own, [&choice[..], &[term]].concat());
            terms.iter().map(with_term).collect::<Vec<_>>()
        };
        all = all.iter().flat_map(longer).take(2 * MOST_CHOICES).collect();
    }
    all.sort_by_key(|(cost, _)| *cost);
    all.into_iter().map(|(_, choice)| choice).collect()
}

/// The terms of up to two operations on the constants. Its first row is `point`.
fn bank(
    question: &mut Question,
    holes: &[Id],
    point: &Point,
    points: &[Point],
    prices: &Prices,
    effort: &mut Effort,
) -> Bank {
    use Op::{
        Add, And, Clz, Ctz, Div, Max, Min, Mul, Neg, Not, Or, Popcount, Rem, Shl, Shr, Sub, Xor,
    };
    let arena = &mut question.claim.arena;
    let mut types: Vec<Scalar> = question
        .constants
        .iter()
        .chain(holes)
        .map(|&id| arena.scalar(id))
        .collect();
    types.sort_unstable();
    types.dedup();

    let mut gates = Vec::new();
    let mut nodes = question.constants.clone();
    for &scalar in &types {
        let operations = [
            Not, Neg, Add, Sub, And, Or, Xor, Shl, Shr, Ctz, Mul, Div, Rem, Min, Max, Clz, Popcount,
        ];
        gates.extend(operations.map(|op| Gate::new(op, scalar, prices)));
        let others = types
            .iter()
            .filter(|&&other| sort_of(other) != sort_of(scalar));
        gates.extend(others.map(|&other| Gate::cast(scalar, other, prices)));
        let width = Value::from_int(scalar, scalar.bits().into());
        let literals = common_constants(scalar).into_iter().chain([width]);
        nodes.extend(literals.map(|value| arena.constant(value, 1)));
    }

    let rows = std::iter::once(point).chain(points.iter().step_by(7).take(ROWS));
    let leaves = question.leaves(&nodes, &Vec::from_iter(rows));
    let mut bank = Bank::new(&question.claim.arena, gates, &leaves, Vec::new());
    while bank.depth() < 2 && bank.grow(u64::MAX, effort) {}
    bank
}
