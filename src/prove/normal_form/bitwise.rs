//! Gives a bitwise term its polynomial, by way of its operands' truth tables.
//!
//! An operand may be bitwise in disguise: `-x - 1` is `~x`, and `x + y - (x & y)` is `x | y`. Taken
//! as a new atom, it would hide what it has in common with other operands. So its polynomial is
//! first compared with those of the functions that it could be.

use super::conjunctions::{Atoms, Conjunctions, TruthTable};
use super::{Normaliser, Polynomial, reduced};
use crate::prove::term::{Term, Terms, mask};
use std::num::Wrapping;
use std::rc::Rc;

/// The most atoms of a function that is recognised by its polynomial.
const MOST_RECOGNISED: usize = 4;

impl Normaliser {
    /// Like `merge_term`, for `&`, `|` and `^`.
    pub(super) fn merge_bitwise(
        &mut self,
        known: &mut Conjunctions,
        terms: &mut Terms,
        term: Term,
    ) -> Term {
        let node = terms[term].clone();
        let a = self.table(known, terms, node.args[0]);
        let b = self.table(known, terms, node.args[1]);
        let Some(table) = TruthTable::combine(node.kind, &a, &b) else {
            return term;
        };
        let polynomial = self.polynomial_of_table(known, terms, &table, node.width);
        let merged = self.representative(terms, term, polynomial);
        known.tables.entry(merged).or_insert(table);
        merged
    }

    fn polynomial_of_table(
        &self,
        known: &mut Conjunctions,
        terms: &mut Terms,
        table: &TruthTable,
        width: u32,
    ) -> Polynomial {
        let mut sum = Polynomial::zero();
        for (term, factor) in known.sum(terms, table, width) {
            for (monomial, coefficient) in self.polynomial(terms, term).summands() {
                sum.add_summand(monomial.clone(), coefficient * Wrapping(factor));
            }
        }
        reduced(sum, width)
    }

    /// The table of an operand, which makes it an atom if it is nothing else.
    fn table(&self, known: &mut Conjunctions, terms: &mut Terms, term: Term) -> TruthTable {
        let width = terms.width(term);
        if let Some(table) = known.tables.get(&term) {
            return table.clone();
        }
        let polynomial = self.polynomial(terms, term);
        let table = match terms.value(term) {
            Some(bits) if known.is_mask(bits, width) => TruthTable::constant(bits),
            _ => self
                .as_complement(known, terms, &polynomial, width)
                .or_else(|| self.recognise(known, terms, &polynomial, width))
                .unwrap_or_else(|| TruthTable::atom(term, width)),
        };
        known.tables.insert(term, table.clone());
        table
    }

    /// The table of `polynomial`, if that is the `~` of a variable or of a term that has one.
    fn as_complement(
        &self,
        known: &mut Conjunctions,
        terms: &mut Terms,
        polynomial: &Polynomial,
        width: u32,
    ) -> Option<TruthTable> {
        let all_ones = Polynomial::constant(Wrapping(u64::MAX));
        let complement = reduced(&all_ones - polynomial, width);
        let table = if let Some(variable) = complement.as_variable() {
            self.table(known, terms, variable)
        } else {
            let other = self.representatives.get(&(Rc::new(complement), width))?;
            known.tables.get(other)?.clone()
        };
        Some(table.complement(width))
    }

    /// The table of `polynomial`, if that is a function of the atoms of the conjunctions in it.
    fn recognise(
        &self,
        known: &mut Conjunctions,
        terms: &mut Terms,
        polynomial: &Polynomial,
        width: u32,
    ) -> Option<TruthTable> {
        let mut all = Atoms::new();
        let mut choices = Vec::new();
        for monomial in polynomial.monomials() {
            if let [variable] = monomial[..]
                && let Some(factors) = known.factors.get(&variable)
            {
                all.extend_from_slice(factors);
                choices = vec![factors.clone()];
            }
        }
        all.sort_unstable();
        all.dedup();
        // Earlier conjunctions may come from inside the atoms of the latest.
        choices.insert(0, all);
        choices.retain(|atoms| (2..=MOST_RECOGNISED).contains(&atoms.len()));

        for atoms in choices {
            for table in tables_with_conjunctions_of(known, terms, polynomial, &atoms, width) {
                if self.polynomial_of_table(known, terms, &table, width) == *polynomial {
                    return Some(table);
                }
            }
        }
        None
    }
}

/// The functions of `atoms` in whose sums the conjunctions have the same coefficients as in
/// `polynomial`. Those coefficients leave open only the rows in which at most one atom is set.
fn tables_with_conjunctions_of(
    known: &mut Conjunctions,
    terms: &mut Terms,
    polynomial: &Polynomial,
    atoms: &Atoms,
    width: u32,
) -> Vec<TruthTable> {
    let count = 1_usize << atoms.len();
    let mut coefficients = vec![Wrapping(0); count];
    for row in (0..count).filter(|row| row.count_ones() > 1) {
        let conjunction = known.conjunction(terms, atoms, row);
        coefficients[row] = polynomial.coefficient(&[conjunction]);
    }

    let mut tables = Vec::new();
    for open_rows in 0..2 * count as u64 {
        let at_zero = Wrapping(open_rows >> atoms.len());
        coefficients[0] = at_zero;
        for position in 0..atoms.len() {
            coefficients[1 << position] = Wrapping(open_rows >> position & 1) - at_zero;
        }
        let value = |row: usize| {
            let subsets = (0..count).filter(|subset| subset & row == *subset);
            let sum: Wrapping<u64> = subsets.map(|subset| coefficients[subset]).sum();
            match sum.0 & mask(width) {
                0 => Some(0),
                1 => Some(mask(width)),
                _ => None,
            }
        };
        if let Some(rows) = (0..count).map(value).collect() {
            let atoms = atoms.clone();
            tables.push(TruthTable { atoms, rows });
        }
    }
    tables
}
