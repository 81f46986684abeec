//! Ways to split a formula into simpler ones, of which one holds wherever it does.

use super::term::{Formula, Kind, Node, Term, Terms};
use rustc_hash::{FxHashMap, FxHashSet};

/// A term, and the constants that it can be.
pub enum Split {
    Value(Term, Vec<u64>),
    /// A shift count, of which only the low bits matter.
    Count(Term),
    /// The bits of an input that a mask selects, and what they can be.
    Bits(Term, u64, Vec<u64>),
}

impl Split {
    pub fn cases(&self, formula: &Formula) -> impl Iterator<Item = Formula> {
        let values = match self {
            Split::Value(_, values) | Split::Bits(_, _, values) => values.clone(),
            Split::Count(count) => (0..formula.terms.width(*count).into()).collect(),
        };
        values.into_iter().map(|value| self.case(formula, value))
    }

    fn case(&self, formula: &Formula, value: u64) -> Formula {
        let (mut copies, mut assumed) = (FxHashMap::default(), None);
        let mut case = Formula::rebuild(&formula.terms, formula.root, |terms, old, copy| {
            let node = &formula.terms[old];
            let changed = match *self {
                Split::Value(term, _) if term == old => {
                    assumed = Some(terms.with_constant(Kind::Eq, copy, value));
                    terms.constant(node.width, value)
                }
                Split::Bits(input, mask, _) if input == old => {
                    let [chosen, rest] =
                        [mask, !mask].map(|mask| terms.with_constant(Kind::And, copy, mask));
                    assumed = Some(terms.with_constant(Kind::Eq, chosen, value));
                    terms.with_constant(Kind::Or, rest, value)
                }
                Split::Count(count) if count == old => {
                    let low_bits = terms.with_constant(Kind::And, copy, u64::from(node.width) - 1);
                    assumed = Some(terms.with_constant(Kind::Eq, low_bits, value));
                    copy
                }
                Split::Count(count) if shift_count(node) == Some(count) => {
                    terms.with_constant(node.kind, copies[&node.args[0]], value)
                }
                _ => copy,
            };
            copies.insert(old, changed);
            changed
        });
        case.root = case.terms.all(assumed.into_iter().chain([case.root]));
        case
    }
}

fn shift_count(node: &Node) -> Option<Term> {
    matches!(node.kind, Kind::Shl | Kind::Shr(_)).then(|| node.args[1])
}

pub fn is_costly(node: &Node) -> bool {
    node.kind.multiplies_integers()
        || node.kind.is_float_arithmetic()
        || node.kind.is_uninterpreted()
}

/// On a select's condition that a costly operation depends on, else on a shift count, else on any select's condition.
/// Where nothing is costly, a solver does better with the selects left in.
pub fn structural_split(formula: &Formula) -> Option<Split> {
    let (terms, cone) = (&formula.terms, formula.cone());
    let condition = |cone: &[Term]| {
        let select = cone
            .iter()
            .map(|&term| &terms[term])
            .find(|node| node.kind == Kind::Select && node.width > 1)?;
        Some(Split::Value(select.args[0], vec![1, 0]))
    };
    let mut counts = cone.iter().filter_map(|&term| shift_count(&terms[term]));
    condition(&under(formula, is_costly))
        .or_else(|| counts.find_map(|count| count_split(terms, count)))
        .or_else(|| condition(&cone).filter(|_| formula.has(is_costly)))
}

/// Fixing the low bits of an input also fixes those of the other counts that are computed from it.
fn count_split(terms: &Terms, count: Term) -> Option<Split> {
    let low = u64::from(terms.width(count)) - 1;
    let (mut pending, mut seen) = (vec![count], FxHashSet::default());
    while let Some(term) = pending.pop() {
        let node = &terms[term];
        match node.kind {
            _ if !seen.insert(term) => {}
            Kind::Const(_) => {}
            Kind::And
                if terms
                    .value(node.args[1])
                    .is_some_and(|mask| mask & low == 0) => {}
            Kind::Input(_) if node.width > 1 => {
                return Some(Split::Bits(term, low, (0..=low).collect()));
            }
            Kind::Not
            | Kind::And
            | Kind::Or
            | Kind::Xor
            | Kind::Add
            | Kind::Sub
            | Kind::Extend(_)
            | Kind::Truncate => pending.extend(&node.args),
            _ => return Some(Split::Count(count)),
        }
    }
    None
}

fn under(formula: &Formula, is_wanted: impl Fn(&Node) -> bool) -> Vec<Term> {
    let wanted: Vec<Term> = formula
        .cone()
        .into_iter()
        .filter(|&term| is_wanted(&formula.terms[term]))
        .collect();
    formula.terms.cone(&wanted)
}

/// Each input of a costly operation that some cheap conditions speak of alone, with those conditions.
pub fn guarded_inputs(formula: &Formula) -> Vec<(Term, Formula)> {
    let terms = &formula.terms;
    // For each term, the inputs under it, as far as one or two; a costly operation counts as two.
    let mut only_input: Vec<Result<Option<Term>, ()>> = vec![Ok(None); terms.size()];
    for term in formula.cone() {
        let own = matches!(terms[term].kind, Kind::Input(_)).then_some(term);
        let join = |found: Option<Term>, arg: &Term| match (found, only_input[arg.index()]?) {
            (Some(a), Some(b)) if a != b => Err(()),
            (a, b) => Ok(a.or(b)),
        };
        only_input[term.index()] = if is_costly(&terms[term]) {
            Err(())
        } else {
            terms[term].args.iter().try_fold(own, join)
        };
    }
    let mut guards = FxHashMap::<Term, Vec<Term>>::default();
    for conjunct in terms.conjuncts(formula.root) {
        if let Ok(Some(input)) = only_input[conjunct.index()] {
            guards.entry(input).or_default().push(conjunct);
        }
    }
    let guarded = under(formula, is_costly)
        .into_iter()
        .filter_map(|input| Some((input, guards.remove(&input)?)));
    let as_formula = |(input, guards): (Term, Vec<Term>)| {
        let mut terms: Terms = terms.clone();
        let root = terms.all(guards);
        (input, Formula { terms, root })
    };
    guarded.take(4).map(as_formula).collect()
}
