//! The bank: the expressions found so far, level by level, each with its column of values.

use super::{Gate, Prices, sort_of};
use crate::ir::{Arena, Id, Ids, Op, Scalar};
use crate::search::Effort;
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;
use std::hash::BuildHasher;

/// The most values that a bank holds, which with their entries take about 500 MB.
const MOST_VALUES: u64 = 40_000_000;
/// The work of filing one entry, apart from computing its column.
const UNITS_PER_ENTRY: u64 = 24;

/// An entry's place in the bank.
pub type Number = u32;

/// What a search starts from: a constant, a variable, or a part of the expression.
#[derive(Clone, Debug)]
pub struct Leaf {
    pub node: Id,
    pub values: Vec<u64>,
    /// The operations that would go away, but have to stay if this is used. A bit each.
    pub keeps: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recipe {
    Leaf(Id),
    /// A gate, by its position, and as many operands as it has.
    Gate(u16, [Number; 3]),
}

#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub recipe: Recipe,
    pub sort: Scalar,
    pub is_constant: bool,
    /// Of its own gates.
    price: u64,
    keeps: u64,
}

/// A recipe of level 2, and the entry with its column. It may be that entry's own.
#[derive(Clone, Copy, Debug)]
pub struct Nesting {
    pub recipe: Recipe,
    pub whole: Number,
    /// Its operand of level 1.
    pub part: Number,
}

pub struct Bank {
    pub gates: Vec<Gate>,
    pub entries: Vec<Entry>,
    /// An expression may use a part twice, so here a dropped recipe can still be the cheapest way.
    pub nestings: Vec<Nesting>,
    rows: usize,
    /// The columns, end to end.
    values: Vec<u64>,
    /// For each level and each sort, its entries.
    levels: Vec<[Vec<Number>; Scalar::ALL.len()]>,
    /// The cheapest entry with each column.
    index: HashTable<(u64, Number)>,
    /// The price of the operation that each bit of [`Leaf::keeps`] stands for.
    kept_prices: Vec<u64>,
}

impl Bank {
    /// A bank with level 0. There is at least one leaf.
    pub fn new(arena: &Arena, gates: Vec<Gate>, leaves: &[Leaf], kept_prices: Vec<u64>) -> Bank {
        let mut bank = Bank {
            gates,
            entries: Vec::new(),
            nestings: Vec::new(),
            rows: leaves[0].values.len(),
            values: Vec::new(),
            levels: vec![Default::default()],
            index: HashTable::new(),
            kept_prices,
        };
        for leaf in leaves {
            let entry = Entry {
                recipe: Recipe::Leaf(leaf.node),
                sort: sort_of(arena.scalar(leaf.node)),
                is_constant: arena.is_literal(leaf.node),
                price: 0,
                keeps: leaf.keeps,
            };
            bank.file(entry, &leaf.values);
        }
        bank
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The last level that is built.
    pub fn depth(&self) -> usize {
        self.levels.len() - 1
    }

    pub fn level(&self, level: usize, sort: Scalar) -> &[Number] {
        &self.levels[level][sort as usize]
    }

    /// All entries of a sort, lowest level first.
    pub fn of_sort(&self, sort: Scalar) -> impl Iterator<Item = Number> {
        let levels = self.levels.iter();
        levels.flat_map(move |level| level[sort as usize].iter().copied())
    }

    pub fn entry(&self, number: Number) -> &Entry {
        &self.entries[number as usize]
    }

    #[inline]
    pub fn column(&self, number: Number) -> &[u64] {
        let start = number as usize * self.rows;
        &self.values[start..start + self.rows]
    }

    /// The cheapest entry that has `column`.
    pub fn find(&self, sort: Scalar, column: &[u64]) -> Option<Number> {
        let hash = FxBuildHasher.hash_one((sort, column));
        let is_it = |&(own, number): &(u64, Number)| own == hash && self.column(number) == column;
        Some(self.index.find(hash, is_it)?.1)
    }

    /// The cost of some entries together, counting once each leaf's operations that they keep.
    pub fn cost(&self, numbers: &[Number]) -> u64 {
        let (price, keeps) = self.joined(numbers);
        price + self.price_of_kept(keeps)
    }

    fn joined(&self, numbers: &[Number]) -> (u64, u64) {
        let mut price = 0;
        let mut keeps = 0;
        for (position, &number) in numbers.iter().enumerate() {
            if !numbers[..position].contains(&number) {
                price += self.entry(number).price;
                keeps |= self.entry(number).keeps;
            }
        }
        (price, keeps)
    }

    fn price_of_kept(&self, keeps: u64) -> u64 {
        let bits = crate::eval::batch::each_row(keeps);
        bits.map(|bit| self.kept_prices[bit]).sum()
    }

    /// The gate of a recipe and its operands, unless it is a leaf.
    pub fn parts<'a>(&self, recipe: &'a Recipe) -> Option<(&Gate, &'a [Number])> {
        let Recipe::Gate(gate, operands) = recipe else {
            return None;
        };
        let gate = &self.gates[usize::from(*gate)];
        Some((gate, &operands[..gate.operand_sorts().len()]))
    }

    /// The expression of an entry, as nodes.
    pub fn build(&self, arena: &mut Arena, number: Number, prices: &Prices) -> Id {
        let recipe = &self.entry(number).recipe;
        let Some((gate, operands)) = self.parts(recipe) else {
            let Recipe::Leaf(node) = *recipe else {
                unreachable!("a recipe with no gate is a leaf");
            };
            return node;
        };
        let build = |&operand: &Number| self.build(arena, operand, prices);
        let operands: Ids = operands.iter().map(build).collect();
        gate.build(arena, &operands, prices)
    }

    /// For each way in which the operands of `gate` can have `operations` together, their lists.
    pub fn operand_lists(&self, gate: &Gate, operations: usize) -> Vec<SmallVec<[&[Number]; 3]>> {
        let mut all = Vec::new();
        for levels in compositions(operations, gate.operand_sorts().len()) {
            if gate.op.is_commutative() && levels[0] < levels[1] {
                continue;
            }
            let sorts = gate.operand_sorts().iter();
            let lists = levels.iter().zip(sorts);
            all.push(
                lists
                    .map(|(&level, &sort)| self.level(level, sort))
                    .collect(),
            );
        }
        all
    }

    /// Builds the next level, without what costs `bound` or more. It says whether there was room and effort for that.
    pub fn grow(&mut self, bound: u64, effort: &mut Effort) -> bool {
        let depth = self.depth();
        let mut count = 0;
        let mut units = 0;
        for gate in &self.gates {
            let lists = self.operand_lists(gate, depth);
            let sizes = lists.iter().map(|lists| combinations(lists));
            let own: u64 = sizes.sum();
            count += own;
            units += own * (UNITS_PER_ENTRY + self.rows as u64 * gate.work());
        }
        let values = count * self.rows as u64;
        if self.values.len() as u64 + values > MOST_VALUES || !effort.affords(units) {
            return false;
        }

        self.values.reserve_exact(values as usize);
        self.levels.push(Default::default());
        for position in 0..self.gates.len() {
            if effort.cancel.is_set() {
                return false;
            }
            for operands in self.operand_choices(&self.gates[position], depth) {
                self.try_recipe(Recipe::Gate(position as u16, operands), bound);
            }
        }
        true
    }

    fn operand_choices(&self, gate: &Gate, operations: usize) -> Vec<[Number; 3]> {
        let mut choices = Vec::new();
        for lists in self.operand_lists(gate, operations) {
            let list = |position: usize| lists.get(position).copied().unwrap_or(&[0]);
            let is_symmetric = gate.op.is_commutative() && std::ptr::eq(list(0), list(1));
            for &a in list(0) {
                for &b in list(1).iter().filter(|&&b| !is_symmetric || a <= b) {
                    choices.extend(list(2).iter().map(|&c| [a, b, c]));
                }
            }
        }
        // An entry may be both operands, and then counts once: `t * t`.
        if let [first, second] = *gate.operand_sorts()
            && first == second
            && operations > 0
        {
            choices.extend(self.level(operations, first).iter().map(|&a| [a, a, 0]));
        }
        choices
    }

    fn try_recipe(&mut self, recipe: Recipe, bound: u64) {
        let Some((&gate, operands)) = self.parts(&recipe) else {
            return;
        };
        let is_constant = |&operand: &Number| self.entry(operand).is_constant;
        let decides = gate.op == Op::Select && is_constant(&operands[0]);
        let (price, keeps) = self.joined(operands);
        let cost = gate.price + price + self.price_of_kept(keeps);
        if decides || operands.iter().all(is_constant) || cost >= bound {
            return;
        }

        let columns: SmallVec<[&[u64]; 3]> = operands.iter().map(|&n| self.column(n)).collect();
        let mut column = SmallVec::<[u64; 64]>::from_elem(0, self.rows);
        gate.apply(&columns, &mut column);
        drop(columns);
        let entry = Entry {
            recipe,
            sort: gate.result_sort(),
            is_constant: false,
            price: gate.price + price,
            keeps,
        };
        let whole = self.file(entry, &column);

        let is_gate = |&&number: &&Number| matches!(self.entry(number).recipe, Recipe::Gate(..));
        if self.depth() == 2
            && let Some(&part) = operands.iter().find(is_gate)
        {
            self.nestings.push(Nesting {
                recipe,
                whole,
                part,
            });
        }
    }

    /// Adds `entry` to the last level, unless one with its column costs no more. Returns whichever stays.
    fn file(&mut self, entry: Entry, column: &[u64]) -> Number {
        let number = self.entries.len() as Number;
        let hash = FxBuildHasher.hash_one((entry.sort, column));
        match self.find(entry.sort, column) {
            Some(rival) if self.cost(&[rival]) <= entry.price + self.price_of_kept(entry.keeps) => {
                return rival;
            }
            Some(rival) => {
                let filed = self.index.find_mut(hash, |&(_, own)| own == rival);
                *filed.expect("it was just found") = (hash, number);
            }
            None => {
                self.index
                    .insert_unique(hash, (hash, number), |&(hash, _)| hash);
            }
        }
        self.entries.push(entry);
        self.values.extend_from_slice(column);
        let depth = self.depth();
        self.levels[depth][entry.sort as usize].push(number);
        number
    }
}

/// The ways to pick one entry from each list.
pub fn combinations(lists: &[&[Number]]) -> u64 {
    lists.iter().map(|list| list.len() as u64).product()
}

/// Every way to write `total` as an ordered sum of `parts` numbers, with the greatest first number first.
fn compositions(total: usize, parts: usize) -> Vec<SmallVec<[usize; 3]>> {
    if parts == 1 {
        return vec![SmallVec::from_slice(&[total])];
    }
    let mut all = Vec::new();
    for first in (0..=total).rev() {
        for mut rest in compositions(total - first, parts - 1) {
            rest.insert(0, first);
            all.push(rest);
        }
    }
    all
}
