//! The smallest formula for each of the 256 functions of three inputs, by bottom-up enumeration.
//!
//! A function is its truth table, one byte. The inputs cost nothing. Each round joins the functions found so far by one
//! more operation, so the first formula that gives a function is a smallest one.

use crate::eval::folded;
use crate::ir::{Arena, Id, Op, Type};
use crate::rule::View;
use smallvec::SmallVec;
use std::sync::OnceLock;

/// A truth table of three inputs.
pub type Function = u8;

pub const INPUTS: usize = 3;
/// Each input as a function. In row `r`, input `i` has the value of bit `i` of `r`.
pub const COLUMNS: [Function; INPUTS] = [0xaa, 0xcc, 0xf0];

pub fn depends_on(function: Function, input: usize) -> bool {
    let with_input_set = function >> (1 << input);
    (function ^ with_input_set) & !COLUMNS[input] != 0
}

/// Whether `function` depends on none but its first `count` inputs.
pub fn uses_only(function: Function, count: usize) -> bool {
    (count..INPUTS).all(|input| !depends_on(function, input))
}

#[derive(Clone, Copy, Debug)]
enum Recipe {
    Constant(bool),
    Input(usize),
    /// Only as many operands count as the operation has.
    Gate(Op, [Function; 3]),
}

pub struct Recipes {
    /// By function: its cost and its recipe.
    best: [Option<(u8, Recipe)>; 256],
    /// The functions of each cost.
    levels: Vec<Vec<Function>>,
}

impl Recipes {
    /// Formulas of `&`, `|`, `^` and `~`.
    pub fn for_bits() -> &'static Recipes {
        static RECIPES: OnceLock<Recipes> = OnceLock::new();
        RECIPES.get_or_init(|| Recipes::enumerate(&[Recipes::add_bitwise]))
    }

    /// Conditions also have `==` and `?:`.
    pub fn for_conditions() -> &'static Recipes {
        static RECIPES: OnceLock<Recipes> = OnceLock::new();
        RECIPES.get_or_init(|| Recipes::enumerate(&[Recipes::add_bitwise, Recipes::add_choices]))
    }

    fn enumerate(gates: &[fn(&mut Recipes)]) -> Recipes {
        let mut recipes = Recipes {
            best: [None; 256],
            levels: vec![Vec::new()],
        };
        recipes.best[0] = Some((0, Recipe::Constant(false)));
        recipes.best[0xff] = Some((0, Recipe::Constant(true)));
        for (input, column) in COLUMNS.into_iter().enumerate() {
            recipes.offer(column, Recipe::Input(input));
        }
        loop {
            recipes.levels.push(Vec::new());
            for add in gates {
                add(&mut recipes);
                if recipes.best.iter().all(Option::is_some) {
                    return recipes;
                }
            }
        }
    }

    /// The cost of what this round finds.
    fn round(&self) -> usize {
        self.levels.len() - 1
    }

    fn offer(&mut self, function: Function, recipe: Recipe) {
        let cost = self.round();
        let best = &mut self.best[usize::from(function)];
        if best.is_none() {
            *best = Some((cost as u8, recipe));
            self.levels[cost].push(function);
        }
    }

    /// Each two functions that cost, together, one less than this round's.
    fn operand_pairs(&self) -> Vec<[Function; 2]> {
        let total = self.round() - 1;
        let mut pairs = Vec::new();
        for first_cost in (0..=total).rev() {
            for &a in &self.levels[first_cost] {
                for &b in &self.levels[total - first_cost] {
                    pairs.push([a, b]);
                }
            }
        }
        pairs
    }

    /// The first formula for a function stays, so the plainest gates come first: `~b & a` before `(a & b) ^ a`.
    fn add_bitwise(&mut self) {
        for a in self.levels[self.round() - 1].clone() {
            self.offer(!a, Recipe::Gate(Op::Not, [a, 0, 0]));
        }
        let pairs = self.operand_pairs();
        for &[a, b] in &pairs {
            self.offer(a & b, Recipe::Gate(Op::And, [a, b, 0]));
            self.offer(a | b, Recipe::Gate(Op::Or, [a, b, 0]));
        }
        for &[a, b] in &pairs {
            self.offer(a ^ b, Recipe::Gate(Op::Xor, [a, b, 0]));
        }
    }

    /// One operand of a choice is always an input, which keeps the search small.
    fn add_choices(&mut self) {
        let inputs: [Function; INPUTS] = std::array::from_fn(|input| self.levels[0][input]);
        for [a, b] in self.operand_pairs() {
            self.offer(!(a ^ b), Recipe::Gate(Op::Eq, [a, b, 0]));
            let as_condition = inputs.map(|input| [input, a, b]);
            let as_first_arm = inputs.map(|input| [a, input, b]);
            let as_second_arm = inputs.map(|input| [a, b, input]);
            for &operands in [as_condition, as_first_arm, as_second_arm].as_flattened() {
                let [condition, if_true, if_false] = operands;
                let chosen = (condition & if_true) | (!condition & if_false);
                self.offer(chosen, Recipe::Gate(Op::Select, operands));
            }
        }
    }

    fn get(&self, function: Function) -> (u8, Recipe) {
        self.best[usize::from(function)].expect("every function has a recipe")
    }

    pub fn cost(&self, function: Function) -> u8 {
        let (cost, _) = self.get(function);
        cost
    }

    /// The formula for `function` on `inputs`. It must not depend on an input that is missing.
    pub fn build(&self, arena: &mut Arena, function: Function, inputs: &[Id], ty: Type) -> Id {
        let (_, recipe) = self.get(function);
        match recipe {
            Recipe::Constant(truth) => arena.int(ty, -i128::from(truth)),
            Recipe::Input(position) => inputs[position],
            Recipe::Gate(op, operands) => {
                let mut args = SmallVec::<[Id; 3]>::new();
                for &operand in &operands[..op.arity().unwrap_or(1)] {
                    args.push(self.build(arena, operand, inputs, ty));
                }
                gate(arena, op, &args)
            }
        }
    }
}

/// `op` on `operands`, spelt as logic on conditions.
pub fn gate(arena: &mut Arena, op: Op, operands: &[Id]) -> Id {
    let is_logic = arena.ty(operands[0]) == Type::BOOL;
    let op = if is_logic { View::as_logic(op) } else { op };
    let id = arena.apply(op, operands);
    folded(arena, id)
}
