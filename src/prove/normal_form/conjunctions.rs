//! Bitwise operations as sums of conjunctions, which decides mixed boolean-arithmetic (MBA).
//!
//! `&`, `|`, `^` and `~` do the same at each bit, so an expression of them has a truth table over
//! its *atoms*, the operands that are not bitwise. The Möbius transform of that table gives it as a
//! sum of `&`s of atoms: `a | b` is `a + b - (a & b)`, and `a ^ b` is `a + b - 2 * (a & b)`. With
//! each conjunction as a variable, the normal form can then multiply out.
//!
//! Constant masks sort the bit positions into classes, each with a table of its own. A conjunction
//! counts in full as the first class says, and once more under the mask of each class that differs.
//!
//! Invariant: each sum has the value of its table, whatever was chosen as an atom. A poor choice
//! only costs a proof.

use crate::prove::term::{Formula, Kind, Term, Terms, mask};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

const MOST_ATOMS: usize = 8;
const MOST_CLASSES: usize = 16;

/// In ascending order.
pub type Atoms = SmallVec<[Term; 4]>;

/// A bitwise function. Row `r` has its value where atom `i` is all ones if bit `i` of `r` is set,
/// and else zero.
#[derive(Clone, Debug)]
pub struct TruthTable {
    pub atoms: Atoms,
    pub rows: Vec<u64>,
}

impl TruthTable {
    pub fn constant(bits: u64) -> TruthTable {
        TruthTable {
            atoms: Atoms::new(),
            rows: vec![bits],
        }
    }

    pub fn atom(term: Term, width: u32) -> TruthTable {
        TruthTable {
            atoms: Atoms::from_slice(&[term]),
            rows: vec![0, mask(width)],
        }
    }

    pub fn complement(&self, width: u32) -> TruthTable {
        TruthTable {
            atoms: self.atoms.clone(),
            rows: self.rows.iter().map(|row| row ^ mask(width)).collect(),
        }
    }

    /// `kind` of two functions, unless they have too many atoms.
    pub fn combine(kind: Kind, a: &TruthTable, b: &TruthTable) -> Option<TruthTable> {
        let mut atoms: Atoms = a.atoms.iter().chain(&b.atoms).copied().collect();
        atoms.sort_unstable();
        atoms.dedup();
        if atoms.len() > MOST_ATOMS {
            return None;
        }

        let mut rows = Vec::new();
        for row in 0..1 << atoms.len() {
            let of_a = a.at(&atoms, row);
            let of_b = b.at(&atoms, row);
            rows.push(match kind {
                Kind::And => of_a & of_b,
                Kind::Or => of_a | of_b,
                Kind::Xor => of_a ^ of_b,
                _ => return None,
            });
        }
        Some(TruthTable { atoms, rows }.without_idle_atoms())
    }

    /// The value in a row of a table over other `atoms`. Those of its own that are missing are zero.
    fn at(&self, atoms: &[Term], row: usize) -> u64 {
        let mut own_row = 0;
        for (own_position, atom) in self.atoms.iter().enumerate() {
            if let Ok(position) = atoms.binary_search(atom) {
                own_row |= (row >> position & 1) << own_position;
            }
        }
        self.rows[own_row]
    }

    fn without_idle_atoms(self) -> TruthTable {
        let mut atoms = Atoms::new();
        for (position, &atom) in self.atoms.iter().enumerate() {
            let matters = |row: usize| self.rows[row] != self.rows[row ^ 1 << position];
            if (0..self.rows.len()).any(matters) {
                atoms.push(atom);
            }
        }
        let rows = (0..1 << atoms.len()).map(|row| self.at(&atoms, row));
        TruthTable {
            rows: rows.collect(),
            atoms,
        }
    }

    /// The coefficient of each conjunction, at the bit positions of `class`.
    fn moebius(&self, class: u64) -> Vec<u64> {
        let is_set = |&row: &u64| u64::from(row & class != 0);
        let mut coefficients: Vec<u64> = self.rows.iter().map(is_set).collect();
        for position in 0..self.atoms.len() {
            for row in 0..coefficients.len() {
                if row >> position & 1 == 1 {
                    let without = coefficients[row ^ 1 << position];
                    coefficients[row] = coefficients[row].wrapping_sub(without);
                }
            }
        }
        coefficients
    }
}

/// What is known of the bitwise terms of one formula.
pub struct Conjunctions {
    /// By width, the sets of bit positions that no mask of the formula tells apart.
    classes: FxHashMap<u32, Vec<u64>>,
    /// Of each term that has been a bitwise operation, or an operand of one.
    pub tables: FxHashMap<Term, TruthTable>,
    /// The atoms of each conjunction of two or more.
    pub factors: FxHashMap<Term, Atoms>,
}

impl Conjunctions {
    /// `None` unless `formula` has both bitwise operations and arithmetic on integers.
    pub fn of(formula: &Formula) -> Option<Conjunctions> {
        let terms = &formula.terms;
        let mut classes = FxHashMap::<u32, Vec<u64>>::default();
        for term in formula.cone() {
            let node = &terms[term];
            if node.width < 8 || !matches!(node.kind, Kind::And | Kind::Or | Kind::Xor) {
                continue;
            }
            let whole = vec![mask(node.width)];
            let own = classes.entry(node.width).or_insert(whole);
            if let Some(bits) = terms.value(node.args[1]) {
                refine(own, bits);
            }
        }

        let has_arithmetic = formula.has(|kind| matches!(kind, Kind::Add | Kind::Sub | Kind::Mul));
        if classes.is_empty() || !has_arithmetic {
            return None;
        }
        Some(Conjunctions {
            classes,
            tables: FxHashMap::default(),
            factors: FxHashMap::default(),
        })
    }

    /// Whether a constant is all ones or all zeros in each class. Any other has to be an atom.
    pub fn is_mask(&self, bits: u64, width: u32) -> bool {
        let is_uniform = |&class: &u64| bits & class == 0 || bits & class == class;
        let classes = self.classes.get(&width);
        classes.is_some_and(|classes| classes.iter().all(is_uniform))
    }

    /// `table` as a sum of multiples of terms: constants, atoms and conjunctions.
    pub fn sum(&mut self, terms: &mut Terms, table: &TruthTable, width: u32) -> Vec<(Term, u64)> {
        let whole = vec![mask(width)];
        let classes = self.classes.get(&width).cloned().unwrap_or(whole);
        let usual = table.moebius(classes[0]);

        let mut sum = vec![(terms.constant(width, table.rows[0]), 1)];
        for (number, &class) in classes.iter().enumerate() {
            for (row, coefficient) in table.moebius(class).into_iter().enumerate().skip(1) {
                let excess = coefficient.wrapping_sub(usual[row]);
                if number == 0 && coefficient != 0 {
                    sum.push((self.conjunction(terms, &table.atoms, row), coefficient));
                } else if excess != 0 {
                    let conjunction = self.conjunction(terms, &table.atoms, row);
                    sum.push((terms.with_constant(Kind::And, conjunction, class), excess));
                }
            }
        }
        sum
    }

    /// The `&` of those of `atoms` whose bits are set in `row`, which is not 0.
    pub fn conjunction(&mut self, terms: &mut Terms, atoms: &[Term], row: usize) -> Term {
        let positions = (0..atoms.len()).filter(|position| row >> position & 1 == 1);
        let factors: Atoms = positions.map(|position| atoms[position]).collect();
        let mut conjunction = factors[0];
        for &factor in &factors[1..] {
            conjunction = terms.and(conjunction, factor);
        }
        if factors.len() > 1 {
            self.factors.insert(conjunction, factors);
        }
        conjunction
    }
}

/// Splits each class by `bits`, unless that makes too many.
fn refine(classes: &mut Vec<u64>, bits: u64) {
    let halves = classes
        .iter()
        .flat_map(|class| [class & bits, class & !bits]);
    let refined: Vec<u64> = halves.filter(|&half| half != 0).collect();
    if refined.len() <= MOST_CLASSES {
        *classes = refined;
    }
}
