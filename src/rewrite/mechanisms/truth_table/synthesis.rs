//! Finds a small expression with a given truth table, of up to four leaves.
//!
//! Three leaves are looked up among the recipes. A fourth is split off by *Shannon expansion*: fixing it at 0 and at 1
//! gives two tables of three leaves, its *cofactors*. If the first is all zeros, the function is `leaf & second`, and
//! `|` and `^` have their like. Each filling of the don't-cares is tried, and each comparison the other way round.

use super::recipes::{Function, INPUTS, Recipes, depends_on, gate, uses_only};
use super::{Leaves, MOST_LEAVES, Rows};
use crate::ir::{Id, Op, Scalar};
use crate::rewrite::mechanisms::absorb_sign::flipped_for_free;
use crate::rewrite::workspace::Workspace;
use smallvec::SmallVec;

/// A truth table that counts only in the `possible` rows.
#[derive(Clone, Copy)]
pub struct Specification {
    pub table: Rows,
    pub possible: Rows,
    /// A bit for each leaf that is an operation which nothing outside the circuit uses.
    pub own_leaves: usize,
}

/// The same, of three leaves.
#[derive(Clone, Copy)]
struct Partial {
    table: Function,
    possible: Function,
}

#[derive(Clone, Copy)]
struct Plan {
    cost: u8,
    /// A bit for each leaf that is replaced by its opposite.
    flips: usize,
    /// The position of the leaf that is not among the three.
    apart: usize,
    function: Function,
    /// What joins that leaf to the function, if it is needed.
    join: Option<Op>,
}

/// What the leaves add to the cost of a plan.
#[derive(Clone, Copy, Default)]
struct Prices {
    /// A leaf that nothing else uses is saved by a plan that does without it.
    of_leaves: [u8; MOST_LEAVES],
    /// A bit for each leaf whose opposite costs no more.
    free_to_flip: usize,
}

impl Prices {
    /// The price of the leaves that `function` needs, whose inputs are all leaves but the one `apart`.
    fn of_inputs(self, function: Function, apart: usize) -> u8 {
        let needed = (0..INPUTS).filter(|&input| depends_on(function, input));
        needed
            .map(|input| self.of_leaves[input + usize::from(input >= apart)])
            .sum()
    }
}

impl Specification {
    pub fn opposite(self) -> Specification {
        Specification {
            table: !self.table,
            ..self
        }
    }

    pub fn smallest(self, work: &mut Workspace, leaves: &[Id]) -> Option<Id> {
        let ty = work.arena.ty(leaves[0]);
        let recipes = match ty.scalar {
            Scalar::Bool => Recipes::for_conditions(),
            _ => Recipes::for_bits(),
        };
        let mut prices = Prices::default();
        let mut opposites = [None; MOST_LEAVES];
        for (position, &leaf) in leaves.iter().enumerate() {
            let is_own = self.own_leaves >> position & 1 == 1;
            if is_own || work.arena.op(leaf) == Op::Const {
                opposites[position] = flipped_for_free(work, leaf);
            }
            prices.free_to_flip |= usize::from(opposites[position].is_some()) << position;
            prices.of_leaves[position] = is_own.into();
        }
        let plan = self.cheapest_plan(recipes, leaves.len(), prices)?;

        let mut inputs = Leaves::from_slice(leaves);
        for (position, input) in inputs.iter_mut().enumerate() {
            if plan.flips >> position & 1 == 1 {
                *input = opposites[position]?;
            }
        }
        if plan.apart >= inputs.len() {
            return Some(recipes.build(&mut work.arena, plan.function, &inputs, ty));
        }
        let apart = inputs.remove(plan.apart);
        let built = recipes.build(&mut work.arena, plan.function, &inputs, ty);
        match plan.join {
            Some(op) => Some(gate(&mut work.arena, op, &[built, apart])),
            None => Some(built),
        }
    }

    fn cheapest_plan(self, recipes: &Recipes, leaves: usize, prices: Prices) -> Option<Plan> {
        // With fewer leaves, the one that is set apart is the fourth, which does not exist.
        let first_apart = if leaves == MOST_LEAVES {
            0
        } else {
            MOST_LEAVES - 1
        };
        let mut best: Option<Plan> = None;
        for flips in (0..1 << MOST_LEAVES).filter(|flips| flips & !prices.free_to_flip == 0) {
            let flipped = self.with_flipped(flips);
            for apart in (first_apart..MOST_LEAVES).rev() {
                for (join, rest) in flipped.decompositions(apart) {
                    if join.is_some() && apart >= leaves {
                        continue;
                    }
                    for function in rest.fillings() {
                        let mut cost = recipes.cost(function) + prices.of_inputs(function, apart);
                        if join.is_some() {
                            cost += 1 + prices.of_leaves[apart];
                        }
                        if best.is_none_or(|best| cost < best.cost) && uses_only(function, leaves) {
                            best = Some(Plan {
                                cost,
                                flips,
                                apart,
                                function,
                                join,
                            });
                        }
                    }
                }
            }
        }
        best
    }

    /// The specification in terms of the opposites of the leaves in `flips`.
    fn with_flipped(self, flips: usize) -> Specification {
        let permuted = |rows: Rows| {
            let mut permuted = 0;
            for row in 0..Rows::BITS as usize {
                permuted |= (rows >> (row ^ flips) & 1) << row;
            }
            permuted
        };
        Specification {
            table: permuted(self.table),
            possible: permuted(self.possible),
            ..self
        }
    }

    fn cofactor(self, leaf: usize, value: bool) -> Partial {
        Partial {
            table: cofactor(self.table, leaf, value),
            possible: cofactor(self.possible, leaf, value),
        }
    }

    /// The ways to write the function as `rest` alone, or as `rest op leaf`.
    fn decompositions(self, leaf: usize) -> SmallVec<[(Option<Op>, Partial); 4]> {
        let if_clear = self.cofactor(leaf, false);
        let if_set = self.cofactor(leaf, true);
        let mut ways = SmallVec::new();
        if let Some(rest) = if_clear.merged(if_set) {
            ways.push((None, rest));
        }
        if if_clear.is_all_zeros() {
            ways.push((Some(Op::And), if_set));
        }
        if if_set.opposite().is_all_zeros() {
            ways.push((Some(Op::Or), if_clear));
        }
        if let Some(rest) = if_clear.merged(if_set.opposite()) {
            ways.push((Some(Op::Xor), rest));
        }
        ways
    }
}

impl Partial {
    fn ones(self) -> Function {
        self.table & self.possible
    }

    fn is_all_zeros(self) -> bool {
        self.ones() == 0
    }

    fn opposite(self) -> Partial {
        Partial {
            table: !self.table,
            possible: self.possible,
        }
    }

    /// One function that is both, if they agree wherever both count.
    fn merged(self, other: Partial) -> Option<Partial> {
        if (self.table ^ other.table) & self.possible & other.possible != 0 {
            return None;
        }
        Some(Partial {
            table: self.ones() | other.ones(),
            possible: self.possible | other.possible,
        })
    }

    /// Every function that agrees with it in the possible rows.
    fn fillings(self) -> impl Iterator<Item = Function> {
        let free = !self.possible;
        // Subtracting one and masking steps down through the subsets of a mask.
        let next_subset = move |subset: &Function| Some(subset.checked_sub(1)? & free);
        std::iter::successors(Some(free), next_subset).map(move |subset| self.ones() | subset)
    }
}

/// `table` with one leaf fixed, as a table of the three others.
fn cofactor(table: Rows, leaf: usize, value: bool) -> Function {
    let mut cofactor = 0;
    for row in 0..Function::BITS as usize {
        let lower = row & ((1 << leaf) - 1);
        let upper = (row - lower) << 1;
        let full_row = upper | (usize::from(value) << leaf) | lower;
        cofactor |= ((table >> full_row & 1) as Function) << row;
    }
    cofactor
}
