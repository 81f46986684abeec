//! Case splitting: replaces a formula by several in which some term is a constant.
//!
//! On a condition this is the Shannon expansion: `f(c)` is `(c && f(true)) || (!c && f(false))`.
//! The same goes for any term with few values. The point is what the constant then folds away: in
//! each of the 32 cases of a count `n`, `x << n` is plain wiring in place of a barrel shifter.
//!
//! Each case also says that the term has its value. So the formula holds at an input exactly when
//! one of the cases does, and an input that satisfies a case satisfies the formula.

use super::term::{Formula, Kind, Node, Term, Terms};
use rustc_hash::{FxHashMap, FxHashSet};

pub enum Split {
    /// A term, and the values that it can have.
    Value { term: Term, values: Vec<u64> },
    /// The bits of an input that `mask` selects, and the values that they can have.
    Bits {
        input: Term,
        mask: u64,
        values: Vec<u64>,
    },
    /// A shift count, modulo the width. It becomes a constant in shifts, and stays elsewhere.
    Count(Term),
}

impl Split {
    pub fn cases(&self, formula: &Formula) -> impl Iterator<Item = Formula> {
        let values = match self {
            Split::Value { values, .. } | Split::Bits { values, .. } => values.clone(),
            Split::Count(count) => (0..u64::from(formula.terms.width(*count))).collect(),
        };
        values.into_iter().map(|value| self.case(formula, value))
    }

    fn case(&self, formula: &Formula, value: u64) -> Formula {
        let mut copies = FxHashMap::default();
        let mut conditions = Vec::new();
        let substitute = |terms: &mut Terms, old: Term, copy: Term| {
            let node = &formula.terms[old];
            let replacement = match *self {
                Split::Value { term, .. } if term == old => {
                    conditions.push(terms.with_constant(Kind::Eq, copy, value));
                    terms.constant(node.width, value)
                }
                Split::Bits { input, mask, .. } if input == old => {
                    let selected = terms.with_constant(Kind::And, copy, mask);
                    let rest = terms.with_constant(Kind::And, copy, !mask);
                    conditions.push(terms.with_constant(Kind::Eq, selected, value));
                    terms.with_constant(Kind::Or, rest, value)
                }
                Split::Count(count) if count == old => {
                    let low_bits = terms.with_constant(Kind::And, copy, count_mask(node.width));
                    conditions.push(terms.with_constant(Kind::Eq, low_bits, value));
                    copy
                }
                Split::Count(count) if shift_count(node) == Some(count) => {
                    let shifted = copies[&node.args[0]];
                    terms.with_constant(node.kind, shifted, value)
                }
                _ => copy,
            };
            copies.insert(old, replacement);
            replacement
        };

        let mut case = Formula::rebuild(&formula.terms, formula.root, substitute);
        conditions.push(case.root);
        case.root = case.terms.all(conditions);
        case
    }
}

/// The split that the formula's shape suggests. The first choice is the condition of a select that
/// feeds a costly operation, and the second is a shift count. The last is any select's condition,
/// but where nothing is costly, a solver does better with the selects left in.
pub fn structural_split(formula: &Formula) -> Option<Split> {
    let terms = &formula.terms;
    if let Some(split) = split_first_select(terms, &under_costly_operations(formula)) {
        return Some(split);
    }

    let cone = formula.cone();
    for &term in &cone {
        if let Some(count) = shift_count(&terms[term])
            && let Some(split) = split_count(terms, count)
        {
            return Some(split);
        }
    }

    if formula.has(Kind::is_costly) {
        split_first_select(terms, &cone)
    } else {
        None
    }
}

/// The costly operations of `formula`, and all that they depend on.
pub fn under_costly_operations(formula: &Formula) -> Vec<Term> {
    let mut costly = formula.cone();
    costly.retain(|&term| formula.terms[term].kind.is_costly());
    formula.terms.cone(&costly)
}

fn split_first_select(terms: &Terms, candidates: &[Term]) -> Option<Split> {
    let selects_words = |node: &&Node| node.kind == Kind::Select && node.width > 1;
    let mut nodes = candidates.iter().map(|&term| &terms[term]);
    let select = nodes.find(selects_words)?;
    Some(Split::Value {
        term: select.args[0],
        values: vec![1, 0],
    })
}

fn shift_count(node: &Node) -> Option<Term> {
    match node.kind {
        Kind::Shl | Kind::Shr(_) => Some(node.args[1]),
        _ => None,
    }
}

/// The bits of a shift count that matter.
fn count_mask(width: u32) -> u64 {
    u64::from(width) - 1
}

/// A split that helps to fix `count`, unless nothing unknown reaches its low bits.
///
/// Where those bits come from the low bits of an input, the split is on the input. That fixes the
/// other counts that are computed from it too, such as `32 - n` beside `n`.
fn split_count(terms: &Terms, count: Term) -> Option<Split> {
    use Kind::*;
    let mask = count_mask(terms.width(count));
    let clears_low_bits = |operand: Term| terms.value(operand).is_some_and(|bits| bits & mask == 0);

    let mut seen = FxHashSet::default();
    let mut pending = vec![count];
    while let Some(term) = pending.pop() {
        if !seen.insert(term) {
            continue;
        }
        let node = &terms[term];
        match node.kind {
            Const(_) => {}
            And if clears_low_bits(node.args[1]) => {}
            // The low bits of these depend only on the low bits of their operands.
            Not | And | Or | Xor | Add | Sub | Extend(_) | Truncate => pending.extend(&node.args),
            Input(_) if node.width > 1 => {
                return Some(Split::Bits {
                    input: term,
                    mask,
                    values: (0..=mask).collect(),
                });
            }
            _ => return Some(Split::Count(count)),
        }
    }
    None
}
