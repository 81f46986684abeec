//! Linear mixed boolean-arithmetic: sums of multiples of bitwise functions, of up to three integers.
//!
//! An integer is the sum of its bits, each times its place value, and a bitwise function does the same at each place. So
//! such a sum has a table, of what one place counts for each setting of the inputs' bits there. Where `a, b` are 00, 01,
//! 10 and 11, `(a ^ b) + 2 * (a & b)` counts 0, 1, 1 and 2. So does `a + b`, and two sums with one table are equal.
//! A constant `k` is `-k` times all ones, so it counts `-k` in each row.
//!
//! To write a table back, its *Möbius transform* gives it as a sum of conjunctions: `a | b` is `a + b - (a & b)`. Each of
//! the 256 functions is then tried as a term that takes the conjunctions away, and the cheapest sum wins.
//!
//! Invariant: tables are added and multiplied modulo the width, as the sums are.

use super::common::Shared;
use super::common::bitwise::{Inputs, is_bitwise};
use super::common::coefficient::{Coefficient, wrapped};
use super::common::sum::{Sum, has_term};
use super::truth_table::recipes::{COLUMNS, Function, INPUTS, Recipes, depends_on};
use super::{Mechanism, Stage};
use crate::ir::{Arena, Families, Id, Op, Scalar};
use crate::rewrite::workspace::{Proposal, Site, Workspace};
use smallvec::SmallVec;

pub static MECHANISM: Mechanism = Mechanism::new(
    "bitwise-sums",
    "Two sums of bitwise terms are equal if each bit counts the same in both.",
    &[Stage::AfterRules
        .on(&[Op::Add, Op::Sub], simplify)
        .needing(Families::BITWISE)],
);

const ROWS: usize = 1 << INPUTS;
const MOST_TERMS: usize = 256;

/// A number for each row, or for each conjunction, which has the inputs that are 1 in that row.
type Table = [i64; ROWS];

fn simplify(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    let is_sum = |id: Id| matches!(arena.op(id), Op::Add | Op::Sub);
    if site.user.is_some_and(is_sum) || !has_term(arena, site.node, is_bitwise) {
        return None;
    }
    let mut unused = Sum::<i64>::of(work, site.node, Shared::KeptWhole);
    if unused.terms.len() > MOST_TERMS {
        return None;
    }

    let whole = unused.clone();
    for seed in 0..whole.terms.len() {
        let (term, factor) = unused.terms[seed];
        if factor == 0 || !is_bitwise(&work.arena, work.arena.under_sign_casts(term)) {
            continue;
        }
        let Some(cluster) = Cluster::around(&work.arena, &whole, seed) else {
            continue;
        };
        if let Some(proposal) = cluster.rewritten(work, site, whole.clone()) {
            return Some(proposal);
        }
        for &position in &cluster.members {
            unused.terms[position].1 = 0;
        }
    }
    None
}

/// Some terms of a sum that have inputs in common, with the sum's constant.
struct Cluster {
    scalar: Scalar,
    inputs: Inputs,
    /// The positions of the terms.
    members: SmallVec<[usize; 8]>,
    table: Table,
}

impl Cluster {
    /// The term at `seed`, with all that are linked to it by their inputs. `None` if nothing could merge.
    fn around(arena: &Arena, sum: &Sum<i64>, seed: usize) -> Option<Cluster> {
        let scalar = sum.ty.scalar;
        let mut cluster = Cluster {
            scalar,
            inputs: Inputs::default(),
            members: SmallVec::new(),
            table: [sum.constant.negated(scalar); ROWS],
        };
        cluster.admit(arena, sum, seed)?;
        // A term may bring in the input that links an earlier one.
        for _ in 1..INPUTS {
            for position in 0..sum.terms.len() {
                if !cluster.members.contains(&position) {
                    cluster.admit(arena, sum, position);
                }
            }
        }
        let (term, _) = sum.terms[seed];
        let is_nested = |&arg: &Id| is_bitwise(arena, arg) || arena.op(arg) == Op::Not;
        let may_absorb_constant = sum.constant != 0 && arena.args(term).iter().any(is_nested);
        (cluster.members.len() > 1 || may_absorb_constant).then_some(cluster)
    }

    /// Adds a term, if it shares an input with the others and does not bring too many.
    fn admit(&mut self, arena: &Arena, sum: &Sum<i64>, position: usize) -> Option<()> {
        let (term, factor) = sum.terms[position];
        let mut inputs = self.inputs.clone();
        let function = inputs.read(arena, term)?;
        let is_link = |(position, &input): (usize, &Id)| {
            arena.op(input) != Op::Const && depends_on(function, position)
        };
        if !self.members.is_empty() && !self.inputs.nodes.iter().enumerate().any(is_link) {
            return None;
        }
        self.inputs = inputs;
        self.members.push(position);
        self.table = plus_multiple(self.table, factor, table_of(function), self.scalar);
        Some(())
    }

    fn rewritten(&self, work: &mut Workspace, site: Site, mut sum: Sum<i64>) -> Option<Proposal> {
        let form = self.cheapest_form(&work.arena);
        let ty = sum.ty;
        sum.constant = 0;
        for &position in &self.members {
            sum.terms[position].1 = 0;
        }
        for (function, factor) in form.terms() {
            let term = self.inputs.write(work, function, ty);
            match work.arena.int_value(term) {
                Some(value) => {
                    let multiple = factor.times(wrapped(value, ty.scalar), ty.scalar);
                    sum.constant = sum.constant.plus(multiple, ty.scalar);
                }
                None => sum.add(term, factor),
            }
        }
        let after = sum.write(work)?;
        let proposal = work.if_smaller(site, after)?;
        Some(proposal.noting(work, |work| self.working(work)))
    }

    fn cheapest_form(&self, arena: &Arena) -> Form {
        let conjunctions = moebius(self.table, self.scalar);
        let mut best = Form {
            special: None,
            conjunctions,
        };
        let mut least_cost = self.cost(arena, &best);
        let rows = 1 << self.inputs.nodes.len();

        for function in 0..=Function::MAX {
            let own = moebius(table_of(function), self.scalar);
            if own[rows..].iter().any(|&factor| factor != 0) {
                continue;
            }
            // Its multiple has to take away the longest conjunction that it has.
            let Some(longest) = (0..rows).rfind(|&row| own[row] != 0 && row.count_ones() > 1)
            else {
                continue;
            };
            if conjunctions[longest].wrapping_rem(own[longest]) != 0 {
                continue;
            }
            let factor = conjunctions[longest].wrapping_div(own[longest]);
            let form = Form {
                special: Some((function, factor)),
                conjunctions: plus_multiple(
                    conjunctions,
                    factor.negated(self.scalar),
                    own,
                    self.scalar,
                ),
            };
            let cost = self.cost(arena, &form);
            if cost < least_cost {
                best = form;
                least_cost = cost;
            }
        }
        best
    }

    /// About how many operations `form` takes.
    fn cost(&self, arena: &Arena, form: &Form) -> usize {
        let mut cost = 0;
        let mut constant = 0;
        let mut has_added_term = false;
        let mut magnitudes = SmallVec::<[i64; ROWS]>::new();
        for (function, factor) in form.terms() {
            if let Some(value) = self.constant_value(arena, function) {
                constant = constant.plus(factor.times(value, self.scalar), self.scalar);
                continue;
            }
            cost += 1 + usize::from(Recipes::for_bits().cost(function));
            has_added_term |= factor != -1;
            let magnitude = factor.magnitude(self.scalar);
            if magnitude != 1 && !magnitudes.contains(&magnitude) {
                magnitudes.push(magnitude);
            }
        }
        let needs_constant_or_negation = constant != 0 || (cost > 0 && !has_added_term);
        cost + magnitudes.len() + usize::from(needs_constant_or_negation)
    }

    /// The value of a function that is all ones, or an input that is a constant.
    fn constant_value(&self, arena: &Arena, function: Function) -> Option<i64> {
        if function == Function::MAX {
            return Some(-1);
        }
        let position = COLUMNS.iter().position(|&column| column == function)?;
        let value = arena.int_value(self.inputs.nodes[position])?;
        Some(wrapped(value, self.scalar))
    }

    /// The table, with the rows in the order of counting.
    fn working(&self, work: &Workspace) -> String {
        let mut settings = Vec::new();
        let mut counts = Vec::new();
        for (row, setting) in self.inputs.rows() {
            settings.push(setting);
            counts.push(self.table[row].to_string());
        }
        let names = self.inputs.names(work);
        format!(
            "Where the bits of {names} are {}, their terms count {} in both forms.",
            settings.join(", "),
            counts.join(", ")
        )
    }
}

/// A sum of conjunctions, and perhaps a multiple of one other function.
struct Form {
    special: Option<(Function, i64)>,
    conjunctions: Table,
}

impl Form {
    /// Each function with its factor, unless that is 0.
    fn terms(&self) -> impl Iterator<Item = (Function, i64)> {
        let conjunctions = (0..ROWS).map(|row| (conjunction(row), self.conjunctions[row]));
        conjunctions
            .chain(self.special)
            .filter(|&(_, factor)| factor != 0)
    }
}

/// The `&` of the inputs that are 1 in `row`.
fn conjunction(row: usize) -> Function {
    let mut function = Function::MAX;
    for (input, column) in COLUMNS.into_iter().enumerate() {
        if row >> input & 1 == 1 {
            function &= column;
        }
    }
    function
}

fn table_of(function: Function) -> Table {
    std::array::from_fn(|row| i64::from(function >> row & 1))
}

fn plus_multiple(table: Table, factor: i64, other: Table, scalar: Scalar) -> Table {
    std::array::from_fn(|row| table[row].plus(other[row].times(factor, scalar), scalar))
}

/// The factors of the conjunctions whose sum has this table. Each input in turn keeps only the difference that it makes.
fn moebius(mut table: Table, scalar: Scalar) -> Table {
    for input in 0..INPUTS {
        let bit = 1 << input;
        for row in (0..ROWS).filter(|row| row & bit != 0) {
            table[row] = table[row].plus(table[row ^ bit].negated(scalar), scalar);
        }
    }
    table
}
