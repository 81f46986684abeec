//! A sum of multiples of terms, and the cheapest way to write one.

use super::table::Table;
use crate::diagnostic::{excerpt, listed};
use crate::eval::word::Format;
use crate::ir::{Arena, Id, Op, Type};
use crate::rewrite::recipes::{Function, Recipes};
use crate::search::Prices;
use crate::syntax::print;

#[derive(Clone, Debug, Default)]
pub struct Sum {
    /// Each term with its coefficient, which is not 0.
    pub terms: Vec<(Id, i64)>,
    pub constant: i64,
}

impl Sum {
    pub fn plus(mut self, other: &Sum) -> Sum {
        self.terms.extend(&other.terms);
        self.constant = self.constant.wrapping_add(other.constant);
        self
    }

    /// "2 for x & y", for each term.
    pub fn coefficients_in_words(&self, writer: &Writer) -> Vec<String> {
        let in_words =
            |&(term, coefficient): &(Id, i64)| format!("{coefficient} for {}", writer.text(term));
        self.terms.iter().map(in_words).collect()
    }

    /// Why this sum may take the place of another.
    pub fn comparison(&self, writer: &Writer) -> String {
        let parts = listed(self.coefficients_in_words(writer), "and");
        format!("Other terms make the same table with fewer operations: {parts}.")
    }
}

/// Makes nodes of one type from the inputs of a cone.
pub struct Writer<'a> {
    pub arena: &'a mut Arena,
    pub ty: Type,
    pub inputs: Vec<Id>,
    pub prices: &'a Prices,
    /// The units of work that writing and weighing forms has taken.
    pub work: u64,
}

impl Writer<'_> {
    pub fn text(&self, id: Id) -> String {
        excerpt(&print(self.arena, id))
    }

    pub fn name(&self, input: usize) -> String {
        self.text(self.inputs[input])
    }

    /// The cost of the operations between `root` and the inputs.
    pub fn cost(&mut self, root: Id) -> u64 {
        let nodes = self
            .arena
            .walk_until(&[root], |id| self.inputs.contains(&id));
        self.work += 64 * nodes.len() as u64;
        nodes
            .iter()
            .map(|&id| self.prices.of_node(self.arena, id))
            .sum()
    }

    pub fn cost_of_sum(&mut self, sum: &Sum) -> u64 {
        let root = self.write(sum);
        self.cost(root)
    }

    /// The first of the cheapest of `sums`.
    pub fn cheapest(&mut self, sums: impl IntoIterator<Item = Sum>) -> Option<Sum> {
        sums.into_iter().min_by_key(|sum| self.cost_of_sum(sum))
    }

    pub fn wrap(&self, number: i64) -> i64 {
        Format::signed(self.ty.scalar.bits()).wrap(number)
    }

    pub fn constant(&mut self, number: i64) -> Id {
        self.arena.int(self.ty, number.into())
    }

    pub fn with_constant(&mut self, op: Op, term: Id, number: i64) -> Id {
        let constant = self.constant(number);
        self.arena.apply(op, &[term, constant])
    }

    fn input(&mut self, position: usize) -> Id {
        self.arena
            .reinterpret(self.inputs[position], self.ty.scalar)
    }

    /// The smallest formula for a function of the inputs at these positions.
    pub fn function(&mut self, function: Function, positions: &[usize]) -> Id {
        let inputs: Vec<Id> = positions
            .iter()
            .map(|&position| self.input(position))
            .collect();
        Recipes::for_bits().build(self.arena, function, &inputs, self.ty)
    }

    /// The `&` of the inputs whose bits are set in `row`, which is not 0.
    pub fn conjunction(&mut self, row: usize) -> Id {
        let positions = (0..self.inputs.len()).filter(|input| row >> input & 1 == 1);
        let factors: Vec<Id> = positions.map(|position| self.input(position)).collect();
        let and = |a: Id, b: Id| self.arena.apply(Op::And, &[a, b]);
        factors.into_iter().reduce(and).expect("the row has a bit")
    }

    /// The one sum of conjunctions that has `table`, shortest terms first.
    pub fn conjunctions(&mut self, table: &Table) -> Sum {
        let coefficients = table.coefficients();
        let mut rows: Vec<usize> = (1..coefficients.len()).collect();
        rows.retain(|&row| coefficients[row] != 0);
        rows.sort_by_key(|row| row.count_ones());
        let term = |row: usize| (self.conjunction(row), coefficients[row]);
        Sum {
            terms: rows.into_iter().map(term).collect(),
            constant: self.wrap(coefficients[0].wrapping_neg()),
        }
    }

    /// Terms whose coefficients have one size share a multiplication: `(a - b) * 3`.
    pub fn write(&mut self, sum: &Sum) -> Id {
        let mut groups = Vec::<(i64, Vec<(Id, bool)>)>::new();
        for &(term, coefficient) in &sum.terms {
            let coefficient = self.wrap(coefficient);
            let size = coefficient.wrapping_abs();
            let member = (term, coefficient < 0);
            match groups.iter_mut().find(|(own, _)| *own == size) {
                Some((_, members)) => members.push(member),
                None => groups.push((size, vec![member])),
            }
        }

        let constant = self.wrap(sum.constant);
        let is_all_subtracted = |members: &[(Id, bool)]| members.iter().all(|&(_, minus)| minus);
        let mut needs_start =
            constant == 0 && groups.iter().all(|(_, members)| is_all_subtracted(members));
        let mut parts = Vec::new();
        for (size, mut members) in groups {
            if size == 1 {
                parts.append(&mut members);
                continue;
            }
            let mut is_subtracted = is_all_subtracted(&members);
            if is_subtracted {
                members.iter_mut().for_each(|(_, minus)| *minus = false);
            }
            let inner = self.chain(members, 0);
            // A negative factor spares the negation that a sum with no added part would start with.
            let mut factor = size;
            if std::mem::take(&mut needs_start) {
                factor = size.wrapping_neg();
                is_subtracted = false;
            }
            parts.push((self.with_constant(Op::Mul, inner, factor), is_subtracted));
        }
        self.chain(parts, constant)
    }

    /// The parts added or, where they are marked, subtracted, and then `constant`.
    fn chain(&mut self, mut parts: Vec<(Id, bool)>, mut constant: i64) -> Id {
        let mut whole = match parts.iter().position(|&(_, minus)| !minus) {
            Some(first) => parts.remove(first).0,
            None if parts.is_empty() => return self.constant(constant),
            None if constant == 0 => self.arena.apply(Op::Neg, &[parts.remove(0).0]),
            None if constant == -1 => {
                constant = 0;
                self.arena.apply(Op::Not, &[parts.remove(0).0])
            }
            None => self.constant(std::mem::take(&mut constant)),
        };
        for (part, minus) in parts {
            let op = if minus { Op::Sub } else { Op::Add };
            whole = self.arena.apply(op, &[whole, part]);
        }
        match constant {
            0 => whole,
            1.. => self.with_constant(Op::Add, whole, constant),
            _ => self.with_constant(Op::Sub, whole, constant.wrapping_neg()),
        }
    }
}
