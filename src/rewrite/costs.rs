//! Cost models: what operations cost, which decides what the late pass does and what saturation
//! looks for. The operator table puts each operation in a [`CostClass`], and a model prices those.

use crate::ir::{Arena, CostClass, Id, Op, Scalar};
use std::ops::{Index, IndexMut};

/// A price for each [`CostClass`], read and set as `costs[class]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Costs([u32; CostClass::ALL.len()]);

impl Costs {
    /// Every operation counts 1, and `fma` the 2 that it stands for.
    pub const OPERATIONS: Costs = {
        let mut prices = [1; CostClass::ALL.len()];
        prices[CostClass::Fma as usize] = 2;
        Costs(prices)
    };

    /// The names that [`Costs::model`] knows.
    pub const MODELS: [&str; 3] = ["ops", "cpu", "gpu"];

    pub fn model(name: &str) -> Option<Costs> {
        match name {
            "ops" => Some(Costs::OPERATIONS),
            "cpu" => Some(Costs(CostClass::ALL.map(cpu_latency))),
            "gpu" => Some(Costs(CostClass::ALL.map(gpu_issue_slots))),
            _ => None,
        }
    }

    /// The cost of `op` with a result of type `scalar`.
    pub fn of_operation(&self, op: Op, scalar: Scalar) -> u64 {
        let price = |op: Op| u64::from(self[op.cost_class(scalar)]);
        match op {
            // No processor has it: it is computed as `a * (1 - t) + b * t`.
            Op::Lerp => 2 * price(Op::Add) + 2 * price(Op::Mul),
            _ => price(op),
        }
    }

    /// The cost of the node `id` without its operands.
    pub fn of_node(&self, arena: &Arena, id: Id) -> u64 {
        if arena.is_operation(id) {
            self.of_operation(arena.op(id), arena.scalar(id))
        } else {
            0
        }
    }

    /// The cost of an expression, in which a shared part counts once.
    pub fn of(&self, arena: &Arena, root: Id) -> u64 {
        let nodes = arena.walk(root);
        nodes.iter().map(|&id| self.of_node(arena, id)).sum()
    }
}

impl Index<CostClass> for Costs {
    type Output = u32;

    fn index(&self, class: CostClass) -> &u32 {
        &self.0[class as usize]
    }
}

impl IndexMut<CostClass> for Costs {
    fn index_mut(&mut self, class: CostClass) -> &mut u32 {
        &mut self.0[class as usize]
    }
}

/// The cycles until the result is ready, in round numbers for a typical CPU.
fn cpu_latency(class: CostClass) -> u32 {
    use CostClass::*;
    match class {
        Add | Logic | Shift | Compare | Select | Convert => 1,
        Count | Mul => 3,
        FloatAdd | FloatMul | Fma | Load => 4,
        FloatDiv => 14,
        Call => 20,
        Div => 24,
        Library => 60,
    }
}

/// The issue slots that the operation takes, in round numbers for a typical GPU.
fn gpu_issue_slots(class: CostClass) -> u32 {
    use CostClass::*;
    match class {
        Add | Logic | Shift | Compare | Select | Convert | FloatAdd | FloatMul | Fma => 1,
        Count | Mul => 4,
        FloatDiv | Library | Load => 8,
        Call => 20,
        Div => 40,
    }
}
