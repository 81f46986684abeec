//! What operations cost, which decides what the late pass does and what saturation looks for.

use crate::ir::{Arena, Id, Op, Scalar};

/// A kind of operation, with what it covers, and its cost on a CPU and on a GPU.
struct Entry(&'static str, &'static str, u32, u32);

/// The figures are round numbers for typical hardware: a CPU's latencies in cycles, and a GPU's issue slots.
const ENTRIES: [Entry; 16] = [
    Entry("add", "integer +, - and negation", 1, 1),
    Entry("logic", "&, |, ^, ~ and conditions", 1, 1),
    Entry("shift", "shifts and rotations", 1, 1),
    Entry("compare", "comparisons", 1, 1),
    Entry("select", "?:, min, max, abs and the like", 1, 1),
    Entry("convert", "conversions, packing and moving lanes", 1, 1),
    Entry("count", "popcount, clz, ctz and bitreverse", 3, 4),
    Entry("mul", "integer * and mulhi", 3, 4),
    Entry("div", "integer /, % and **", 24, 40),
    Entry("fadd", "float +, - and rounding", 4, 1),
    Entry("fmul", "float *", 4, 1),
    Entry("fma", "fma", 4, 1),
    Entry("fdiv", "float / and %, sqrt, rcp and rsqrt", 14, 8),
    Entry("libm", "exp, log, sin, ** and the like", 60, 8),
    Entry("load", "array elements and fields", 4, 8),
    Entry("call", "opaque functions", 20, 20),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Costs([u32; ENTRIES.len()]);

impl Costs {
    /// Every operation counts 1, and `fma` the 2 that it stands for.
    pub const OPERATIONS: Costs = Costs([1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 1, 1, 1, 1]);
    pub const MODELS: [&str; 3] = ["ops", "cpu", "gpu"];

    pub fn model(name: &str) -> Option<Costs> {
        match name {
            "ops" => Some(Costs::OPERATIONS),
            "cpu" => Some(Costs(ENTRIES.map(|entry| entry.2))),
            "gpu" => Some(Costs(ENTRIES.map(|entry| entry.3))),
            _ => None,
        }
    }

    /// Each kind of operation: its name, its cost, and what it covers.
    pub fn entries(&self) -> impl Iterator<Item = (&'static str, u32, &'static str)> {
        ENTRIES
            .iter()
            .zip(self.0)
            .map(|(entry, cost)| (entry.0, cost, entry.1))
    }

    /// Sets a cost by name, and says whether there is one of that name.
    pub fn set(&mut self, name: &str, cost: u32) -> bool {
        ENTRIES
            .iter()
            .position(|entry| entry.0 == name)
            .map(|at| self.0[at] = cost)
            .is_some()
    }

    pub fn get(&self, name: &str) -> u32 {
        self.entries()
            .find(|(own, ..)| *own == name)
            .map_or(0, |(_, cost, _)| cost)
    }

    /// The cost of `op` with a result of type `scalar`.
    pub fn of_operation(&self, op: Op, scalar: Scalar) -> u64 {
        use Op::*;
        let is_float = scalar.part().is_float();
        let name = match op {
            Lerp => return 2 * (self.of_operation(Add, scalar) + self.of_operation(Mul, scalar)),
            Add | Sub | Floor | Ceil | Trunc | Round | Fract | Recurrence if is_float => "fadd",
            Mul | Dot if is_float => "fmul",
            Div | Rem | Sqrt | Rcp | Rsqrt if is_float => "fdiv",
            Pow | Exp | Exp2 | Log | Log2 | Sin | Cos | Tan | Atan if is_float => "libm",
            Fma => "fma",
            Add | Sub | Neg | AddSat | SubSat | Recurrence => "add",
            And | Or | Xor | Not | LogicAnd | LogicOr | Any | All | Copysign | Conj => "logic",
            Shl | Shr | Rotl | Rotr => "shift",
            Eq | Ne | Lt | Le | Gt | Ge | MixedCompare | IsNan | IsInf => "compare",
            Select | Abs | Min | Max | Clamp | Sign | Sat => "select",
            Popcount | Clz | Ctz | BitReverse => "count",
            Mul | MulHi | Dot => "mul",
            Div | Rem | FloorDiv | Mod | Pow => "div",
            Index | Field => "load",
            Call => "call",
            _ => "convert",
        };
        self.get(name).into()
    }

    pub fn of_node(&self, arena: &Arena, id: Id) -> u64 {
        if arena.is_operation(id) {
            self.of_operation(arena.op(id), arena.scalar(id))
        } else {
            0
        }
    }

    /// The cost of an expression, in which a shared part counts once.
    pub fn of(&self, arena: &Arena, root: Id) -> u64 {
        arena
            .walk(root)
            .into_iter()
            .map(|id| self.of_node(arena, id))
            .sum()
    }
}
