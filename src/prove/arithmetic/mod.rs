//! Shows that a formula cannot hold by reasoning about numbers instead of bits.
//!
//! This is symbolic execution. Each comparison, and each place where a value may wrap, is a fork.
//! Along one path through the forks every term is a polynomial, and the branches that were taken
//! are equations and inequalities between polynomials. A path is closed if the formula is false on
//! it, or if its facts contradict each other.
//!
//! For unsigned `a / b > a`, one path has `b = 0`, where the quotient is 0 and the formula is
//! false. The other has `b > 0` and `a = q * b + r` with `q + r <= a`, which contradicts `q > a`.
//!
//! The branches of a fork cover every case, so a formula whose paths are all closed holds for no
//! input. A path that stays open shows nothing: this method proves, and never refutes.

mod facts;
mod fourier_motzkin;
mod integers;
mod path;
mod products;
mod reals;
mod simplex;

use super::polynomial;
use super::settings::Cancel;
use super::term::{Formula, Kind, Sign};
use num_bigint::BigInt;
use path::{Exploration, Path, Stop};

/// Following a path recurses on terms, so deeper formulas are left to other methods.
const DEPTH_LIMIT: usize = 200;
/// The work, in rows and summands, that counts as one solver conflict.
const WORK_PER_CONFLICT: u64 = 25;

/// An unknown number, such as an input or a quotient, by its place among those of a path.
type Atom = u32;
type Monomial = polynomial::Monomial<Atom>;
type Polynomial = polynomial::Polynomial<Atom, BigInt>;

/// Whether `formula` is shown to hold for no input. Takes from `effort` what it uses.
pub fn is_impossible(formula: &Formula, effort: &mut u64, cancel: Cancel) -> bool {
    if depth(formula) > DEPTH_LIMIT {
        return false;
    }
    let usual_sign = if formula.has(is_signed) {
        Sign::Signed
    } else {
        Sign::Unsigned
    };

    let mut exploration = Exploration::new(effort.saturating_mul(WORK_PER_CONFLICT), cancel);
    let are_all_closed = loop {
        let mut path = Path::new(&formula.terms, usual_sign, &mut exploration);
        if path.follow(formula.root) == Stop::GaveUp {
            break false;
        }
        if !exploration.backtrack() {
            break true;
        }
    };

    *effort = effort.saturating_sub(exploration.work / WORK_PER_CONFLICT);
    are_all_closed
}

fn depth(formula: &Formula) -> usize {
    let mut depths = Vec::with_capacity(formula.terms.size());
    for node in formula.terms.nodes() {
        let through_operands = node.args.iter().map(|arg| depths[arg.index()] + 1);
        depths.push(through_operands.max().unwrap_or(0));
    }
    depths[formula.root.index()]
}

/// Whether the operation reads its operands as signed integers.
fn is_signed(kind: Kind) -> bool {
    match kind {
        Kind::Less(sign)
        | Kind::Div(sign)
        | Kind::Rem(sign)
        | Kind::Shr(sign)
        | Kind::Extend(sign)
        | Kind::MulHigh(sign)
        | Kind::FromInt(sign) => sign == Sign::Signed,
        Kind::ProductFits => true,
        _ => false,
    }
}
