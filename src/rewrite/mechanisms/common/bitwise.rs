//! Reads `&`, `|`, `^` and `~` as a function of up to three integers.
//!
//! Such an expression does the same at each bit, so its truth table, one byte, says all about it.

use crate::diagnostic::listed;
use crate::ir::{Arena, Id, Op, Type};
use crate::rewrite::mechanisms::truth_table::recipes::{COLUMNS, Function, INPUTS, Recipes};
use crate::rewrite::workspace::Workspace;
use smallvec::SmallVec;

/// How many operations of one expression are read.
const MOST_OPERATIONS: u32 = 24;

pub fn is_bitwise(arena: &Arena, id: Id) -> bool {
    matches!(arena.op(id), Op::And | Op::Or | Op::Xor)
}

/// The inputs of some functions, in the order of their columns.
#[derive(Clone, Default)]
pub struct Inputs {
    pub nodes: SmallVec<[Id; INPUTS]>,
}

impl Inputs {
    /// `id` as a function of the inputs, to which it adds its own. If there would be too many, they stay as they are.
    pub fn read(&mut self, arena: &Arena, id: Id) -> Option<Function> {
        let known = self.nodes.len();
        let mut operations_left = MOST_OPERATIONS;
        let function = self.read_within(arena, id, &mut operations_left);
        if function.is_none() {
            self.nodes.truncate(known);
        }
        function
    }

    fn read_within(&mut self, arena: &Arena, id: Id, left: &mut u32) -> Option<Function> {
        let id = arena.under_sign_casts(id);
        *left = left.checked_sub(1)?;
        let mut read = |operand: Id| self.read_within(arena, operand, left);
        match (arena.op(id), arena.args(id)) {
            (Op::And, &[a, b]) => Some(read(a)? & read(b)?),
            (Op::Or, &[a, b]) => Some(read(a)? | read(b)?),
            (Op::Xor, &[a, b]) => Some(read(a)? ^ read(b)?),
            (Op::Not, &[a]) => Some(!read(a)?),
            _ => self.column(arena, id),
        }
    }

    /// A constant is an input like any other, unless all its bits are alike, or it is the `~` of an input.
    fn column(&mut self, arena: &Arena, id: Id) -> Option<Function> {
        if let Some(position) = self.nodes.iter().position(|&input| input == id) {
            return Some(COLUMNS[position]);
        }
        if let Some(value) = arena.value(id) {
            let flipped = value.bits ^ value.scalar.mask();
            if value.bits == 0 {
                return Some(0);
            }
            if flipped == 0 {
                return Some(Function::MAX);
            }
            for (&input, column) in self.nodes.iter().zip(COLUMNS) {
                match arena.value(input) {
                    Some(other) if other.scalar.bits() != value.scalar.bits() => {}
                    Some(other) if other.bits == value.bits => return Some(column),
                    Some(other) if other.bits == flipped => return Some(!column),
                    _ => {}
                }
            }
        }
        let column = *COLUMNS.get(self.nodes.len())?;
        self.nodes.push(id);
        Some(column)
    }

    /// The smallest expression for `function`, in the type `ty`.
    pub fn write(&self, work: &mut Workspace, function: Function, ty: Type) -> Id {
        let mut nodes = self.nodes.clone();
        for node in &mut nodes {
            *node = work.arena.reinterpret(*node, ty.scalar);
        }
        Recipes::for_bits().build(&mut work.arena, function, &nodes, ty)
    }

    pub fn names(&self, work: &Workspace) -> String {
        listed(self.nodes.iter().map(|&input| work.text(input)), "and")
    }

    /// Each row with the bits of the inputs in it, such as "011", in the order of counting.
    pub fn rows(&self) -> Vec<(usize, String)> {
        let width = self.nodes.len();
        let mut rows = Vec::new();
        for number in 0..1_usize << width {
            // The first input is written first, and is the lowest bit of a row.
            let row = (0..width).fold(0, |row, bit| row << 1 | number >> bit & 1);
            rows.push((row, format!("{number:0width$b}")));
        }
        rows
    }
}
